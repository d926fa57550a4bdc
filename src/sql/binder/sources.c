/* sources.c: binding FROM: tables, CTEs, subqueries, table functions, and the joins between them.
 */
#include "sql/binder/binder.h"

#include "sql/parse.h"

#include <string.h>

typedef struct {
    const qr_with *with;
    size_t index;
    bool has_namesake; /* some CTE has the name, whether or not it can be seen from here */
} cte_match;

static bool can_see(const qr_binder *binder, const qr_with *with, size_t index)
{
    if (with->states[index] == QR_CTE_BOUND || qr_binder_has(binder, QR_HAS_OPEN_WITH))
        return true;
    return (with->node->flags & QR_FLAG_RECURSIVE) &&
           (with->states[index] == QR_CTE_BINDING || qr_binder_has(binder, QR_HAS_FORWARD_WITH));
}

static cte_match find_cte(qr_binder *binder, const qr_with *with, const char *name,
                          qr_same_name *same)
{
    cte_match match = {0};
    for (; with; with = with->outer) {
        for (size_t i = with->node->children.count; i-- > 0; binder->steps++) {
            if (!same(QR_CHILD(with->node, i)->text, name))
                continue;
            if (can_see(binder, with, i))
                return (cte_match){with, i, true};
            match.has_namesake = true;
        }
    }
    return match;
}

static bool use_cte(qr_binder *binder, qr_node *table, cte_match match)
{
    qr_node *cte = QR_CHILD(match.with->node, match.index);
    if (match.with->states[match.index] == QR_CTE_WAITING) {
        size_t height = cte->height + match.with->node->height + table->height;
        if ((binder->forward_height += height) > QR_MAX_DEPTH) {
            qr_binder_fail(binder, QR_ERR_LIMIT, table, "too many CTEs refer to later ones");
            return qr_hint(binder->err, "Define each one before it is used.");
        }
        if (!qr_bind_cte(binder, match.with, match.index))
            return false;
        binder->forward_height -= height;
    }
    if (!cte->outputs) {
        qr_binder_fail(binder, QR_ERR_NO_TABLE, table, "\"%s\" is defined in terms of itself",
                       cte->text);
        return qr_hint(binder->err, "Give the CTE a name of its own, or, to recurse, refer to it "
                                    "only in the last SELECT of a UNION.");
    }
    table->text = cte->text;
    table->source = cte;
    table->outputs = cte->outputs;
    return true;
}

/* The table in the given schema, or the first on the search path, or the only one anywhere. */
static const qr_table *find_table(const qr_schema *schema, const char *schema_name,
                                  const char *name, qr_same_name *same)
{
    qr_tables namesakes = qr_schema_tables_named(schema, name);
    qr_strings places = schema_name ? (qr_strings){&schema_name, 1} : schema->search_path;
    QR_EACH (place, places)
        QR_EACH (table, namesakes)
            if (same((*table)->schema, *place) && same((*table)->name, name))
                return *table;
    return !schema_name && namesakes.count == 1 && same(namesakes.items[0]->name, name)
               ? namesakes.items[0]
               : NULL;
}

static qr_relation *relation_of_table(qr_binder *binder, const qr_table *table)
{
    void **slot = qr_map_at(binder->arena, &binder->relations, table->name);
    qr_relation *relation = *slot;
    if (relation && relation->outputs.count && relation->outputs.items[0].table == table)
        return relation;
    *slot = relation = QR_NEW(binder->arena, qr_relation);
    relation->outputs.capacity = table->columns.count;
    relation->outputs.items = QR_NEW_ARRAY(binder->arena, qr_output, table->columns.count);
    QR_EACH (column, table->columns)
        qr_relation_add(binder, relation, (qr_output){column->name, column->type, table, column});
    return relation;
}

/* Without its schema, the engine might find something else first: a CTE that we hold to be out of
 * sight, one of its own tables, or a table that is hidden from this caller. */
static bool needs_schema(qr_binder *binder, const qr_scope *scope, const qr_table *table)
{
    qr_strings path = binder->binding->schema->search_path;
    const char *prefix = binder->dialect->system_prefix;
    return !path.count || !qr_equal(path.items[0], table->schema) ||
           (prefix && qr_starts_with(table->name, prefix)) ||
           find_cte(binder, scope->with, table->name, qr_equal_caseless).has_namesake;
}

static bool drop_catalog(qr_binder *binder, qr_node *table)
{
    qr_node **catalog = &QR_CHILD(table, QR_FROM_CATALOG);
    if (*catalog && !qr_equal_caseless((*catalog)->text, binder->binding->schema->catalog)) {
        qr_binder_fail(binder, QR_ERR_NO_TABLE, table, "catalog \"%s\" is out of reach",
                       (*catalog)->text);
        return qr_hint(binder->err, "Name a table as table or schema.table.");
    }
    *catalog = NULL;
    return true;
}

static bool bind_table(qr_binder *binder, const qr_scope *scope, qr_node *node)
{
    if (!drop_catalog(binder, node))
        return false;
    qr_node **schema = &QR_CHILD(node, QR_FROM_SCHEMA);
    qr_same_name *const cte_ways[] = {qr_binder_same_name(binder), qr_equal_caseless};
    qr_same_name *const table_ways[] = {qr_equal, qr_equal_caseless};
    for (size_t way = 0; way < QR_COUNT(table_ways) && !node->table; way++) {
        cte_match match = find_cte(binder, *schema ? NULL : scope->with, node->text, cte_ways[way]);
        if (match.with)
            return use_cte(binder, node, match);
        node->table =
            find_table(binder->binding->schema, qr_node_text(*schema), node->text, table_ways[way]);
    }
    if (!node->table)
        return qr_fail_no_table(binder, scope, node);
    node->text = node->table->name;
    if (*schema || needs_schema(binder, scope, node->table))
        *schema = qr_node_name(binder->arena, node->table->schema);
    node->outputs = &relation_of_table(binder, node->table)->outputs;
    return true;
}

static bool bind_derived(qr_binder *binder, const qr_scope *scope, qr_node *node)
{
    bool lateral =
        (node->flags & QR_FLAG_LATERAL) || qr_binder_has(binder, QR_HAS_IMPLICIT_LATERAL);
    const qr_scope beside = {.outer = scope->outer, .with = scope->with};
    qr_node *query = QR_CHILD(node, QR_FROM_BODY);
    if (!qr_bind_query(binder, lateral ? scope : &beside, query))
        return false;
    node->outputs = query->outputs;
    return true;
}

static void note_guess(qr_binder *binder, qr_node *function, const char *name)
{
    if (qr_binder_has(binder, QR_HAS_FIELDS) || QR_CHILD(function, QR_FROM_COLUMNS))
        return;
    void **functions = qr_map_at(binder->arena, &binder->guesses, name);
    *functions = qr_node_append(binder->arena, *functions, function);
}

/*   SELECT n.n FROM unnest(list) AS n
 *   => SELECT n.n FROM unnest(list) AS n(n) */
void qr_confirm_guesses(qr_binder *binder, const char *name)
{
    qr_node *functions = qr_map_get(&binder->guesses, name);
    if (!functions)
        return;
    QR_EACH (function, functions->children)
        QR_CHILD(*function, QR_FROM_COLUMNS) =
            qr_node_append(binder->arena, NULL, qr_node_name(binder->arena, name));
    functions->children.count = 0;
}

static bool bind_table_function(qr_binder *binder, const qr_scope *scope, qr_from_item *source)
{
    qr_node *node = source->node, *call = QR_CHILD(node, QR_FROM_BODY);
    if (!qr_bind_expression(binder, scope, call))
        return false;
    const qr_table_function *known = qr_dialect_table_function(binder->dialect, call->text);
    const char *columns = known ? known->columns : "?";
    const char *own_name = known ? known->name : call->text;
    qr_relation *relation = QR_NEW(binder->arena, qr_relation);
    if (*columns == '?' || *columns == '*') {
        size_t count =
            *columns == '*' ? qr_node_children(QR_CHILD(call, QR_CALL_ARGUMENTS)).count : 1;
        const char *alias = qr_node_text(QR_CHILD(node, QR_FROM_ALIAS));
        for (size_t i = 0; i < count; i++)
            qr_relation_add(binder, relation, (qr_output){count == 1 && alias ? alias : own_name});
        if (count == 1 && alias)
            note_guess(binder, node, alias);
    } else {
        for (size_t length; (length = strcspn(columns, " ")); columns += length + !!columns[length])
            qr_relation_add(binder, relation,
                            (qr_output){qr_copy_bytes(binder->arena, columns, length)});
    }
    if (node->flags & QR_FLAG_ORDINALITY)
        qr_relation_add(binder, relation, (qr_output){"ordinality", QR_TYPE_INTEGER});
    if (known && !QR_CHILD(node, QR_FROM_ALIAS))
        call->text = own_name;
    source->unlisted = known ? known->hidden_columns : NULL;
    node->outputs = &relation->outputs;
    return true;
}

static bool check_name_is_free(qr_binder *binder, const qr_scope *scope, const qr_from_item *added)
{
    if (!added->name || qr_binder_has(binder, QR_HAS_REPEATED_ALIASES))
        return true;
    qr_same_name *same = qr_binder_has(binder, QR_HAS_CASED_ALIASES) ? qr_equal : qr_equal_caseless;
    QR_EACH (source, scope->sources) {
        const qr_node *a = source->node, *b = added->node;
        bool schemas_differ = a->table && b->table && a->table != b->table &&
                              !QR_CHILD(a, QR_FROM_ALIAS) && !QR_CHILD(b, QR_FROM_ALIAS);
        if (same(source->name, added->name) && !schemas_differ) {
            qr_binder_fail(binder, QR_ERR_AMBIGUOUS, added->node, "\"%s\" appears twice in FROM",
                           added->name);
            return qr_hint(binder->err, "Give each its own alias.");
        }
    }
    return true;
}

static bool bind_source(qr_binder *binder, qr_scope *scope, qr_node *node)
{
    if (scope->sources.count == QR_MAX_FROM_ITEMS)
        return qr_binder_fail(binder, QR_ERR_LIMIT, node, "FROM has more than %d tables",
                              QR_MAX_FROM_ITEMS);
    qr_from_item source = {.node = node};
    if (!(node->kind == QR_NODE_TABLE     ? bind_table(binder, scope, node)
          : node->kind == QR_NODE_DERIVED ? bind_derived(binder, scope, node)
                                          : bind_table_function(binder, scope, &source)))
        return false;
    source.name = qr_node_source_name(node);
    source.relation =
        qr_relation_rename(binder, qr_relation_of(node), QR_CHILD(node, QR_FROM_COLUMNS));
    node->outputs = &source.relation->outputs;
    if (node->table && node->table->kind == QR_TABLE && binder->binding->row_ids)
        source.unlisted = binder->dialect->row_ids;
    if (!check_name_is_free(binder, scope, &source))
        return false;
    QR_PUSH(binder->arena, scope->sources, source);
    return qr_binder_spend(binder, node, scope->sources.count);
}

static qr_merge *merge_of(qr_binder *binder, qr_match match)
{
    qr_outputs outputs = match.source->relation->outputs;
    if (!match.source->merges) {
        match.source->merges = QR_NEW_ARRAY(binder->arena, qr_merge, outputs.count);
        binder->steps += outputs.count;
    }
    return &match.source->merges[match.output - outputs.items];
}

static void merge(qr_binder *binder, const qr_node *join, qr_match left, qr_match right)
{
    qr_merge *kept = merge_of(binder, left), *dropped = merge_of(binder, right);
    kept->join = join;
    dropped->dropped = true;
    if ((join->flags & (QR_FLAG_LEFT | QR_FLAG_RIGHT)) == QR_FLAG_RIGHT) {
        kept->giver = dropped->giver ? dropped->giver : right.source->node;
        kept->given = dropped->giver ? dropped->given : right.output;
    }
}

static bool find_shared(qr_binder *binder, qr_from_items side, qr_node *name, qr_match *match)
{
    *match = qr_sources_find(binder, side, name->text, qr_binder_same_name(binder));
    if (!match->output)
        *match = qr_sources_find(binder, side, name->text, qr_equal_caseless);
    if (!match->output)
        return qr_fail_no_column(binder, &(qr_scope){.sources = side}, name);
    if (match->rival && !qr_binder_has(binder, QR_HAS_FLAT_JOINS))
        return qr_fail_ambiguous(binder, name, *match);
    if (qr_binder_has(binder, QR_HAS_FOLDED_NAMES))
        name->text = match->output->name;
    return true;
}

static bool merge_columns(qr_binder *binder, qr_node *join, qr_from_items left, qr_from_items right)
{
    qr_nodes names = qr_node_children(QR_CHILD(join, QR_JOIN_USING));
    QR_EACH (name, names) {
        qr_match kept, dropped;
        if (!find_shared(binder, left, *name, &kept) ||
            !find_shared(binder, right, *name, &dropped) ||
            !qr_binder_spend(binder, join, left.count))
            return false;
        merge(binder, join, kept, dropped);
    }
    if (!(join->flags & QR_FLAG_NATURAL))
        return true;
    QR_EACH (source, right) {
        QR_EACH (output, source->relation->outputs) {
            if (!output->name)
                continue;
            qr_match kept =
                qr_sources_find(binder, left, output->name, qr_binder_same_name(binder));
            if (kept.output)
                merge(binder, join, kept, (qr_match){.source = source, .output = output});
            if (!qr_binder_spend(binder, join, left.count))
                return false;
        }
    }
    return true;
}

static qr_from_items slice(const qr_scope *scope, size_t first, size_t end)
{
    return (qr_from_items){scope->sources.items + first, end - first};
}

bool qr_bind_from(qr_binder *binder, qr_scope *scope, qr_node *from)
{
    if (from->kind != QR_NODE_JOIN)
        return bind_source(binder, scope, from);
    size_t first = scope->sources.count;
    if (!qr_bind_from(binder, scope, QR_CHILD(from, QR_JOIN_LEFT)))
        return false;
    size_t middle = scope->sources.count;
    if (!qr_bind_from(binder, scope, QR_CHILD(from, QR_JOIN_RIGHT)))
        return false;
    size_t end = scope->sources.count;
    if (!merge_columns(binder, from, slice(scope, first, middle), slice(scope, middle, end)))
        return false;
    if (qr_binder_has(binder, QR_HAS_FLAT_JOINS))
        return true;

    const qr_scope joined = {.outer = qr_binder_has(binder, QR_HAS_IMPLICIT_LATERAL) ? scope
                                                                                     : scope->outer,
                             .with = scope->with,
                             .sources = slice(scope, first, end)};
    if (!qr_bind_expression(binder, &joined, QR_CHILD(from, QR_JOIN_ON)))
        return false;
    if (from->flags & QR_FLAG_SEMI) /* its right side is out of sight from here on */
        for (size_t i = middle; i < end; i++)
            scope->sources.items[i] = (qr_from_item){
                scope->sources.items[i].node, .relation = QR_NEW(binder->arena, qr_relation)};
    return true;
}

bool qr_bind_late_conditions(qr_binder *binder, const qr_scope *scope, qr_node *from)
{
    if (!from || from->kind != QR_NODE_JOIN || !qr_binder_has(binder, QR_HAS_FLAT_JOINS))
        return true;
    return qr_bind_late_conditions(binder, scope, QR_CHILD(from, QR_JOIN_LEFT)) &&
           qr_bind_late_conditions(binder, scope, QR_CHILD(from, QR_JOIN_RIGHT)) &&
           qr_bind_expression(binder, scope, QR_CHILD(from, QR_JOIN_ON));
}
