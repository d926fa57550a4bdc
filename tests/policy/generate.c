/* generate.c: a grammar of queries, run backwards.
 *
 * Aliases, CTEs and output columns borrow the names of real tables and columns, hidden ones too, to
 * catch a rewrite that lets one capture another. Each random choice is a statement of its own,
 * because C leaves the order of a call's arguments open.
 */
#include "policy/generate.h"

#include "policy/company.h"
#include "policy/random.h"

typedef struct {
    const char *name;
    qr_strings columns;
} relation;
typedef QR_LIST(relation) relations;

typedef struct scope {
    relations sources;
    const struct scope *outer;
} scope;

typedef struct {
    qr_arena *arena;
    qr_buffer out;
    dice dice;
    sql_features features;
    relations ctes;    /* innermost last */
    qr_strings unborn; /* CTEs being defined, whose names each engine reads in its own way */
    int depth, alias_count;
    bool harmless; /* write nothing that could fail */
} generator;

typedef enum {
    NUMBER,
    TEXT
} kind;

static qr_strings put_query(generator *g, const scope *outer, qr_strings shape);
static void put_condition(generator *g, const scope *in);

static void put(generator *g, const char *text)
{
    qr_put(&g->out, text);
}

static bool may(generator *g, size_t percent)
{
    return chance(&g->dice, percent);
}

static bool may_nest(generator *g, size_t percent)
{
    return g->depth < 3 && may(g, percent / (size_t)g->depth);
}

static kind kind_of(const char *column)
{
    return qr_equal(column, "name") ? TEXT : NUMBER;
}

static bool holds(qr_strings names, const char *name)
{
    QR_EACH (held, names)
        if (qr_equal(*held, name))
            return true;
    return false;
}

static const relation *named(relations all, const char *name)
{
    for (size_t i = all.count; i-- > 0;)
        if (qr_equal(all.items[i].name, name))
            return &all.items[i];
    return NULL;
}

static const char *borrowed_name(generator *g)
{
    static const char *const others[] = {"grants", "regions", "qr_1", "qr_2", "qr_row"};
    return may(g, 40) ? ONE_OF(&g->dice, others)
                      : company_relations[roll(&g->dice, company_relation_count)].name;
}

/* Output columns: the first is always a number. */
static qr_strings random_shape(generator *g, size_t most)
{
    static const char *const names[] = {"id", "amount", "region_id", "staff_id", "salary", "name"};
    qr_strings shape = {0};
    for (size_t tries = 1 + roll(&g->dice, most); tries > 0; tries--) {
        const char *name = names[roll(&g->dice, QR_COUNT(names) - !shape.count)];
        if (!holds(shape, name))
            QR_PUSH(g->arena, shape, name);
    }
    return shape;
}

/* Expressions */

static void put_literal(generator *g, kind wanted)
{
    static const char *const texts[] = {"'ann'", "'bo'", "'cy'", "'di'", "'zed'"};
    if (wanted == TEXT)
        put(g, ONE_OF(&g->dice, texts));
    else
        qr_putf(&g->out, "%d", (int)roll(&g->dice, 10) - 1);
}

static size_t count_holders(const scope *in, const char *column)
{
    size_t count = 0;
    QR_EACH (source, in->sources)
        count += holds(source->columns, column);
    return count;
}

static const char *column_of(generator *g, const relation *source, kind wanted)
{
    if (wanted == TEXT)
        return holds(source->columns, "name") ? "name" : NULL;
    for (;;) {
        const char *column = source->columns.items[roll(&g->dice, source->columns.count)];
        if (kind_of(column) == NUMBER)
            return column;
    }
}

static void put_column_of(generator *g, const relation *source)
{
    qr_putf(&g->out, "%s.%s", source->name, column_of(g, source, NUMBER));
}

static const relation *any_source(generator *g, const scope *in)
{
    return &in->sources.items[roll(&g->dice, in->sources.count)];
}

static void put_column(generator *g, const scope *in, kind wanted)
{
    const relation *source = any_source(g, in);
    const char *column = column_of(g, source, wanted);
    if (!column)
        put_literal(g, wanted);
    else if (roll(&g->dice, 1000) == 0)
        qr_putf(&g->out, "%s.%s", source->name, may(g, 50) ? "salary" : "costs");
    else if (count_holders(in, column) == 1 && may(g, 40))
        put(g, column);
    else
        qr_putf(&g->out, "%s.%s", source->name, column);
}

static void put_aggregate(generator *g, const scope *in)
{
    static const char *const calls[] = {"count(", "count(DISTINCT ", "min(", "max(", "sum("};
    if (may(g, 30)) {
        put(g, "count(*)");
        return;
    }
    put(g, ONE_OF(&g->dice, calls));
    put_column(g, in, NUMBER);
    put(g, ")");
}

static relation put_source(generator *g, const scope *beside);
static void put_where(generator *g, const scope *in);

static void put_scalar_subquery(generator *g, const scope *outer)
{
    qr_buffer before = g->out;
    scope in = {.outer = outer};
    g->depth++;
    g->out = (qr_buffer){g->arena};
    relation source = put_source(g, &in);
    QR_PUSH(g->arena, in.sources, source);
    put_where(g, &in);
    const char *from = qr_buffer_text(&g->out);
    g->out = before;
    put(g, "(SELECT ");
    put_aggregate(g, &in);
    qr_putf(&g->out, " FROM %s)", from);
    g->depth--;
}

static void put_value(generator *g, const scope *in, kind wanted)
{
    size_t form = g->harmless || wanted == TEXT ? 0 : roll(&g->dice, 10);
    const relation *source = any_source(g, in);
    if (form == 9 && may_nest(g, 100)) {
        put_scalar_subquery(g, in);
    } else if (form >= 7 && holds(source->columns, "amount")) {
        qr_putf(&g->out, "abs(-%s.amount - 1)", source->name);
    } else if (form == 6) {
        put(g, "coalesce(");
        put_column(g, in, NUMBER);
        put(g, ", 3)");
    } else if (form == 5 && may(g, 30)) {
        put(g, "CASE WHEN ");
        put_condition(g, in);
        put(g, " THEN 1 ELSE 2 END");
    } else {
        put_column(g, in, wanted);
    }
}

static void put_operator(generator *g)
{
    static const char *const operators[] = {" = ", " = ", " <> ", " < ", " <= ", " > ", " >= "};
    put(g, ONE_OF(&g->dice, operators));
}

static void put_subquery_test(generator *g, const scope *in)
{
    qr_strings shape = random_shape(g, 1);
    if (may(g, 50)) {
        put(g, may(g, 30) ? "NOT EXISTS (" : "EXISTS (");
    } else {
        put_value(g, in, NUMBER);
        put(g, may(g, 30) ? " NOT IN (" : " IN (");
    }
    put_query(g, in, shape);
    put(g, ")");
}

static void put_test(generator *g, const scope *in)
{
    kind of = may(g, 20) ? TEXT : NUMBER;
    size_t form = roll(&g->dice, 12);
    if (form == 0) {
        put_literal(g, of);
        put_operator(g);
    }
    put_value(g, in, of);
    if (form == 1 || form == 2) {
        put(g, may(g, 50) ? " IS NULL" : " IS NOT NULL");
    } else if (form == 3 || form == 4) {
        put(g, may(g, 25) ? " NOT IN (" : " IN (");
        put_literal(g, of);
        put(g, ", ");
        put_literal(g, of);
        put(g, may(g, 10) ? ", NULL)" : ")");
    } else if (form == 5) {
        put(g, may(g, 25) ? " NOT BETWEEN " : " BETWEEN ");
        put_literal(g, of);
        put(g, of == TEXT ? " AND 'di'" : " AND 9");
    } else if (form == 6 && of == TEXT) {
        put(g, " LIKE '%n%'");
    } else if (form == 7) {
        put_operator(g);
        put_value(g, in, of);
    } else if (form != 0) {
        put_operator(g);
        put_literal(g, of);
    }
}

static void put_condition(generator *g, const scope *in)
{
    if (may_nest(g, 25)) {
        put_subquery_test(g, in);
    } else if (may(g, 15)) {
        put(g, may(g, 25) ? "NOT (" : "(");
        put_test(g, in);
        put(g, " OR ");
        put_condition(g, in);
        put(g, ")");
    } else {
        put_test(g, in);
    }
}

static void put_where(generator *g, const scope *in)
{
    const char *word = " WHERE ";
    if (in->outer && may(g, 65)) {
        const relation *outside = any_source(g, in->outer);
        if (!named(in->sources, outside->name)) {
            put(g, word);
            put_column(g, in, NUMBER);
            put(g, " = ");
            put_column_of(g, outside);
            word = " AND ";
        }
    }
    for (size_t percent = 65; may(g, percent); percent = 30, word = " AND ") {
        put(g, word);
        put_condition(g, in);
    }
}

/* FROM */

static relation put_table(generator *g)
{
    const company_relation *table = &company_relations[roll(&g->dice, company_relation_count)];
    relation source = {table->name};
    for (size_t i = 0; i < QR_COUNT(table->columns) && table->columns[i]; i++)
        QR_PUSH(g->arena, source.columns, table->columns[i]);
    if (named(g->ctes, table->name) || holds(g->unborn, table->name) || may(g, 10))
        put(g, "@.");
    if (roll(&g->dice, 1000) == 0)
        put(g, may(g, 50) ? "grants" : "well_paid_count");
    else
        put(g, table->name);
    return source;
}

static void put_alias(generator *g, const scope *beside, relation *source)
{
    if (source->name && !named(beside->sources, source->name) && may(g, 40))
        return;
    source->name = borrowed_name(g);
    if (may(g, 75) || named(beside->sources, source->name))
        source->name = qr_format(g->arena, "t%d", ++g->alias_count);
    qr_putf(&g->out, " AS %s", source->name);
}

static relation put_source(generator *g, const scope *beside)
{
    relation source = {0};
    const char *cte = g->ctes.count ? g->ctes.items[roll(&g->dice, g->ctes.count)].name : NULL;
    if (cte && !holds(g->unborn, cte) && may(g, 50)) {
        source = *named(g->ctes, cte);
        put(g, cte);
    } else if (may_nest(g, 18)) {
        put(g, "(");
        source.columns = put_query(g, NULL, random_shape(g, 4));
        put(g, ")");
    } else {
        source = put_table(g);
    }
    put_alias(g, beside, &source);
    return source;
}

static void put_lateral_join(generator *g, scope *in)
{
    put(g, may(g, 50) ? " JOIN LATERAL (" : " LEFT JOIN LATERAL (");
    relation source = {.columns = put_query(g, in, random_shape(g, 3))};
    put(g, ")");
    put_alias(g, in, &source);
    put(g, " ON TRUE");
    QR_PUSH(g->arena, in->sources, source);
}

/* True when it is a join USING (id). */
static bool put_join(generator *g, scope *in)
{
    static const char *const joins[] = {" JOIN ",      " JOIN ",       " LEFT JOIN ",
                                        " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "};
    put(g, joins[roll(&g->dice, QR_COUNT(joins) - !g->features.full_joins)]);
    const relation left = *any_source(g, in), right = put_source(g, in);
    bool merges = count_holders(in, "id") == 1 && holds(right.columns, "id") && may(g, 15);
    QR_PUSH(g->arena, in->sources, right);
    if (merges) {
        put(g, " USING (id)");
        return true;
    }
    put(g, " ON ");
    bool backwards = may(g, 50);
    put_column_of(g, backwards ? &right : &left);
    put(g, " = ");
    put_column_of(g, backwards ? &left : &right);
    if (may(g, 35)) {
        put(g, " AND ");
        put_condition(g, in);
    }
    return false;
}

/* True when it ends with a join USING (id). */
static bool put_from(generator *g, scope *in)
{
    relation first = put_source(g, in);
    QR_PUSH(g->arena, in->sources, first);
    for (size_t percent = 55 / (size_t)g->depth; may(g, percent); percent /= 2) {
        if (g->features.lateral_joins && may_nest(g, 8))
            put_lateral_join(g, in);
        else if (put_join(g, in))
            return true;
    }
    if (may(g, 8)) {
        put(g, ", ");
        relation last = put_source(g, in);
        QR_PUSH(g->arena, in->sources, last);
    }
    return false;
}

/* Queries */

static void put_items(generator *g, const scope *in, qr_strings shape)
{
    QR_EACH (name, shape) {
        put(g, name == shape.items ? "" : ", ");
        if (kind_of(*name) == NUMBER && !in->outer && !g->harmless && may(g, 4)) {
            put(g, "rank() OVER (ORDER BY ");
            put_value(g, in, NUMBER);
            put(g, ")");
        } else {
            put_value(g, in, kind_of(*name));
        }
        qr_putf(&g->out, " AS %s", *name);
    }
}

static void put_grouped(generator *g, const scope *in, qr_strings shape, const char *from)
{
    const relation *source = any_source(g, in);
    const char *key = qr_format(g->arena, "%s.%s", source->name, column_of(g, source, NUMBER));
    bool by_key = may(g, 60);
    QR_EACH (name, shape) {
        put(g, name == shape.items ? "" : ", ");
        if (kind_of(*name) == TEXT)
            put_literal(g, TEXT);
        else if (by_key && may(g, 40))
            put(g, key);
        else
            put_aggregate(g, in);
        qr_putf(&g->out, " AS %s", *name);
    }
    put(g, from);
    if (by_key)
        qr_putf(&g->out, " GROUP BY %s", key);
    if (by_key && may(g, 30)) {
        put(g, " HAVING count(*)");
        put_operator(g);
        if (may_nest(g, 40))
            put_scalar_subquery(g, NULL);
        else
            put_literal(g, NUMBER);
    }
}

/* An empty shape leaves the columns free. */
static void put_select(generator *g, const scope *outer, qr_strings shape)
{
    scope in = {.outer = outer};
    qr_buffer before = g->out;
    g->out = (qr_buffer){g->arena};
    put(g, " FROM ");
    if (put_from(g, &in) && may(g, 50))
        qr_putf(&g->out, " WHERE id >= %zu", roll(&g->dice, 9));
    else
        put_where(g, &in);
    const char *from = qr_buffer_text(&g->out);
    g->out = before;

    put(g, may(g, 12) ? "SELECT DISTINCT " : "SELECT ");
    if (shape.count && may(g, 25)) {
        put_grouped(g, &in, shape, from);
        return;
    }
    if (!shape.count && may(g, 50))
        put(g, "*");
    else if (!shape.count && may(g, 70))
        qr_putf(&g->out, "%s.*", any_source(g, &in)->name);
    else if (!shape.count)
        put_value(g, &in, NUMBER);
    else
        put_items(g, &in, shape);
    put(g, from);
}

static void put_recursive_body(generator *g, relation *cte)
{
    QR_PUSH(g->arena, cte->columns, "id");
    QR_PUSH(g->arena, cte->columns, "amount");
    qr_putf(&g->out,
            " (id, amount) AS (SELECT id, amount FROM @.staff WHERE id < %d UNION ALL"
            " SELECT s.id, s.amount FROM @.staff AS s JOIN %s AS up ON s.boss_id = up.id)",
            (int)roll(&g->dice, 6), cte->name);
}

static void put_with(generator *g)
{
    bool recursive = g->depth == 1 && may(g, 10);
    size_t first = g->unborn.count;
    for (size_t tries = 1 + roll(&g->dice, 2); tries > 0; tries--) {
        const char *name = borrowed_name(g);
        if (!holds((qr_strings){g->unborn.items + first, g->unborn.count - first}, name))
            QR_PUSH(g->arena, g->unborn, name);
    }
    put(g, recursive ? "WITH RECURSIVE " : "WITH ");
    for (size_t i = first; i < g->unborn.count; i++) {
        relation cte = {g->unborn.items[i]};
        qr_putf(&g->out, "%s%s", i == first ? "" : ", ", cte.name);
        if (recursive && i == first) {
            put_recursive_body(g, &cte);
        } else {
            put(g, " AS (");
            cte.columns = put_query(g, NULL, random_shape(g, 4));
            put(g, ")");
        }
        QR_PUSH(g->arena, g->ctes, cte);
        g->unborn.items[i] = "";
    }
    g->unborn.count = first;
    put(g, " ");
}

static qr_strings put_query(generator *g, const scope *outer, qr_strings shape)
{
    static const char *const operations[] = {" UNION ", " UNION ALL ", " INTERSECT ", " EXCEPT "};
    size_t cte_count = g->ctes.count;
    g->depth++;
    if (!outer && (g->depth == 1 || g->features.inner_withs) && may_nest(g, 25))
        put_with(g);
    put_select(g, outer, shape);
    if (shape.count && may(g, 12)) {
        put(g, ONE_OF(&g->dice, operations));
        put_select(g, outer, shape);
    }
    if (shape.count && !outer && may(g, 15)) {
        for (size_t i = 1; i <= shape.count; i++)
            qr_putf(&g->out, "%s%zu%s", i == 1 ? " ORDER BY " : ", ", i, may(g, 30) ? " DESC" : "");
        qr_putf(&g->out, " LIMIT %zu", 1 + roll(&g->dice, 8));
    }
    g->depth--;
    g->ctes.count = cte_count;
    return shape;
}

const char *generate_query(qr_arena *arena, sql_features features, uint64_t seed)
{
    generator g = {.arena = arena, .out = {arena}, .features = features};
    g.dice.state = seed * 0x9E3779B97F4A7C15U;
    g.harmless = may(&g, 20);
    put_query(&g, NULL, may(&g, 25) ? (qr_strings){0} : random_shape(&g, 4));
    return qr_buffer_text(&g.out);
}
