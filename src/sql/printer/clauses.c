/* clauses.c: printing queries, their clauses and FROM items. */
#include "sql/printer/printer.h"

static void print_limits(qr_printer *p, const qr_node *query)
{
    const qr_node *limit = QR_CHILD(query, QR_QUERY_LIMIT),
                  *offset = QR_CHILD(query, QR_QUERY_OFFSET);
    if (limit && (query->flags & QR_FLAG_WITH_TIES)) {
        qr_print_value(p, " OFFSET ", offset);
        put(p, offset ? " ROWS FETCH FIRST " : " FETCH FIRST ");
        qr_print_operand(p, limit, QR_LEVEL_ATOM);
        put(p, " ROWS WITH TIES");
    } else if (has(p, QR_HAS_OFFSET_FIRST)) {
        qr_print_value(p, " OFFSET ", offset);
        qr_print_value(p, " LIMIT ", limit);
    } else {
        if (offset && !limit && p->dialect->no_limit)
            qr_putf(&p->out, " LIMIT %s", p->dialect->no_limit);
        qr_print_value(p, " LIMIT ", limit);
        qr_print_value(p, " OFFSET ", offset);
    }
}

static void print_enclosed_arm(qr_printer *p, const qr_node *arm)
{
    print_within(p, has(p, QR_HAS_FLAT_SETS) ? "SELECT * FROM (" : "(", arm, ")");
}

void qr_print_query(qr_printer *p, const qr_node *query)
{
    const qr_node *body = QR_CHILD(query, QR_QUERY_BODY);
    print_within(p, "", QR_CHILD(query, QR_QUERY_WITH), " ");
    if (body->kind == QR_NODE_QUERY)
        print_enclosed_arm(p, body);
    else
        qr_print_node(p, body);
    print_within(p, " ORDER BY ", QR_CHILD(query, QR_QUERY_ORDER), "");
    print_limits(p, query);
}

void qr_print_set(qr_printer *p, const qr_node *set)
{
    bool binds_tighter = *set->text == 'I' && !has(p, QR_HAS_FLAT_SETS);
    QR_EACH (arm, set->children) {
        bool is_first = arm == set->children.items;
        if (!is_first)
            qr_putf(&p->out, " %s ", set->text);
        if ((*arm)->kind == QR_NODE_QUERY ||
            ((*arm)->kind == QR_NODE_SET && (!is_first || (binds_tighter && *(*arm)->text != 'I'))))
            print_enclosed_arm(p, *arm);
        else
            qr_print_node(p, *arm);
    }
}

void qr_print_cte(qr_printer *p, const qr_node *cte)
{
    put_name(p, cte->text);
    print_within(p, "(", QR_CHILD(cte, QR_CTE_COLUMNS), ")");
    put(p, " AS ");
    put_if(p, cte, QR_FLAG_MATERIALIZED, "MATERIALIZED ");
    put_if(p, cte, QR_FLAG_NOT_MATERIALIZED, "NOT MATERIALIZED ");
    print_within(p, "(", QR_CHILD(cte, QR_CTE_QUERY), ")");
}

void qr_print_select(qr_printer *p, const qr_node *select)
{
    put(p, "SELECT ");
    put_if(p, select, QR_FLAG_DISTINCT, "DISTINCT ");
    print_within(p, "ON (", QR_CHILD(select, QR_SELECT_DISTINCT_ON), ") ");
    qr_print_node(p, QR_CHILD(select, QR_SELECT_ITEMS));
    print_within(p, " FROM ", QR_CHILD(select, QR_SELECT_FROM), "");
    qr_print_value(p, " WHERE ", QR_CHILD(select, QR_SELECT_WHERE));
    print_within(p, " GROUP BY ", QR_CHILD(select, QR_SELECT_GROUP), "");
    put_if(p, select, QR_FLAG_WITH_ROLLUP, " WITH ROLLUP");
    qr_print_value(p, " HAVING ", QR_CHILD(select, QR_SELECT_HAVING));
    print_within(p, " WINDOW ", QR_CHILD(select, QR_SELECT_WINDOWS), "");
    qr_print_value(p, " QUALIFY ", QR_CHILD(select, QR_SELECT_QUALIFY));
}

void qr_print_window(qr_printer *p, const qr_node *window)
{
    static const char *const leads[] = {"", "PARTITION BY ", "ORDER BY ", ""};
    if (window->text) {
        put_name(p, window->text);
        put(p, " AS ");
    }
    put(p, "(");
    size_t start = p->out.length;
    const qr_node *base = QR_CHILD(window, QR_WINDOW_BASE);
    char quote = p->dialect->name_quote;
    if (base && qr_word_listed(" groups range rows ", base->text)) /* it would start a frame */
        qr_putf(&p->out, "%c%s%c", quote, base->text, quote);
    else
        print_within(p, "", base, "");
    for (size_t slot = QR_WINDOW_PARTITION; slot < QR_COUNT(leads); slot++) {
        if (QR_CHILD(window, slot) && p->out.length > start)
            put(p, " ");
        print_within(p, leads[slot], QR_CHILD(window, slot), "");
    }
    put(p, ")");
}

void qr_print_source(qr_printer *p, const qr_node *source)
{
    put_if(p, source, QR_FLAG_LATERAL, "LATERAL ");
    if (source->kind == QR_NODE_TABLE) {
        print_within(p, "", QR_CHILD(source, QR_FROM_CATALOG), ".");
        print_within(p, "", QR_CHILD(source, QR_FROM_SCHEMA), ".");
        put_name(p, source->text);
    }
    qr_print_value(p, "", QR_CHILD(source, QR_FROM_BODY));
    put_if(p, source, QR_FLAG_ORDINALITY, " WITH ORDINALITY");
    print_within(p, " AS ", QR_CHILD(source, QR_FROM_ALIAS), "");
    print_within(p, "(", QR_CHILD(source, QR_FROM_COLUMNS), ")");
}

static bool has_condition(const qr_node *join)
{
    return QR_CHILD(join, QR_JOIN_ON) || QR_CHILD(join, QR_JOIN_USING);
}

static void put_join_words(qr_printer *p, const qr_node *join)
{
    static const char *const sides[] = {" ", " LEFT ", " RIGHT ", " FULL "};
    bool is_comma = (join->flags & QR_FLAG_COMMA) && !has_condition(join);
    put_if(p, join, QR_FLAG_NATURAL, " NATURAL");
    put_if(p, join, QR_FLAG_ASOF, " ASOF");
    put_if(p, join, QR_FLAG_SEMI, join->flags & QR_FLAG_NEGATED ? " ANTI" : " SEMI");
    if ((join->flags & QR_FLAG_CROSS) || is_comma)
        put(p, " CROSS");
    put(p, sides[!!(join->flags & QR_FLAG_LEFT) + 2 * !!(join->flags & QR_FLAG_RIGHT)]);
    put(p, "JOIN ");
}

/* Where a comma binds more loosely than JOIN, it can be written only at the top of FROM. */
void qr_print_join(qr_printer *p, const qr_node *join, bool comma_fits)
{
    bool flat = has(p, QR_HAS_FLAT_JOINS);
    bool is_comma = (join->flags & QR_FLAG_COMMA) && (comma_fits || flat) && !has_condition(join);
    const qr_node *left = QR_CHILD(join, QR_JOIN_LEFT), *right = QR_CHILD(join, QR_JOIN_RIGHT);
    if (left->kind == QR_NODE_JOIN)
        qr_print_join(p, left, is_comma);
    else
        qr_print_node(p, left);
    if (is_comma)
        put(p, ", ");
    else
        put_join_words(p, join);
    if (right->kind == QR_NODE_JOIN) {
        bool enclosed = flat || !is_comma;
        put(p, enclosed ? "(" : "");
        qr_print_join(p, right, false);
        put(p, enclosed ? ")" : "");
    } else {
        qr_print_node(p, right);
    }
    qr_print_value(p, " ON ", QR_CHILD(join, QR_JOIN_ON));
    print_within(p, " USING (", QR_CHILD(join, QR_JOIN_USING), ")");
}

void qr_print_star(qr_printer *p, const qr_node *star)
{
    print_within(p, "", QR_CHILD(star, QR_STAR_SCHEMA), ".");
    print_within(p, "", QR_CHILD(star, QR_STAR_TABLE), ".");
    put(p, "*");
    print_within(p, " EXCLUDE (", QR_CHILD(star, QR_STAR_EXCLUDE), ")");
    print_within(p, " REPLACE (", QR_CHILD(star, QR_STAR_REPLACE), ")");
}

void qr_print_sort(qr_printer *p, const qr_node *sort)
{
    qr_print_value(p, "", QR_CHILD(sort, 0));
    put_if(p, sort, QR_FLAG_ASCENDING, " ASC");
    put_if(p, sort, QR_FLAG_DESCENDING, " DESC");
    put_if(p, sort, QR_FLAG_NULLS_FIRST, " NULLS FIRST");
    put_if(p, sort, QR_FLAG_NULLS_LAST, " NULLS LAST");
}
