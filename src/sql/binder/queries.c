/* queries.c: binding a query clause by clause, each in the scope that the engine gives it. */
#include "sql/binder/binder.h"

#include "sql/print.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_LABEL_BYTES = 128,
};

bool qr_binder_fail(qr_binder *binder, qr_code code, qr_node *culprit, const char *format, ...)
{
    char message[sizeof binder->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    binder->binding->culprit = culprit;
    binder->binding->culprit_select = binder->select;
    return qr_fail_at(binder->err, code, culprit->span, "%s", message);
}

bool qr_binder_spend(qr_binder *binder, qr_node *node, size_t steps)
{
    if ((binder->steps += steps) <= QR_MAX_BIND_STEPS)
        return true;
    qr_binder_fail(binder, QR_ERR_LIMIT, node, "the query involves too many names");
    return qr_hint(binder->err, "Select fewer columns, or split it into smaller queries.");
}

static const char *label(qr_binder *binder, const qr_node *node)
{
    if (node->kind == QR_NODE_COLUMN || node->kind == QR_NODE_FIELD)
        return node->text;
    if (node->kind == QR_NODE_COLLATE)
        return label(binder, QR_CHILD(node, 0));
    if (qr_binder_has(binder, QR_HAS_CALL_LABELS)) {
        if (node->kind == QR_NODE_CALL)
            return qr_lower(binder->arena, node->text);
        if (node->kind == QR_NODE_CAST || node->kind == QR_NODE_SUBSCRIPT)
            return label(binder, QR_CHILD(node, 0));
        if (node->kind == QR_NODE_QUERY && node->outputs->count)
            return node->outputs->items[0].name;
    }
    if (qr_binder_has(binder, QR_HAS_TEXT_LABELS) && node->kind != QR_NODE_STAR &&
        node->span.end - node->span.start <= MAX_LABEL_BYTES)
        return qr_print(binder->arena, binder->dialect, node);
    return NULL;
}

const char *qr_item_label(qr_binder *binder, const qr_node *item)
{
    return label(binder, QR_CHILD(item, 0));
}

static bool bind_item(qr_binder *binder, qr_scope *scope, qr_node *item)
{
    qr_node *value = QR_CHILD(item, 0);
    if (value->kind == QR_NODE_STAR) {
        if (!scope->from) {
            qr_binder_fail(binder, QR_ERR_NO_TABLE, value, "there is no table for * to stand for");
            return qr_hint(binder->err, "Add FROM and a table.");
        }
        if (!qr_bind_star(binder, scope, value))
            return false;
        QR_EACH (output, *value->outputs) {
            qr_output passed = *output;
            passed.item = item;
            qr_relation_add(binder, scope->items, passed);
        }
    } else {
        if (!qr_bind_expression(binder, scope, value))
            return false;
        item->type = value->type;
        const char *name = item->text ? item->text : label(binder, value);
        qr_relation_add(binder, scope->items,
                        (qr_output){name, value->type, value->table, value->column, item});
    }
    return scope->items->outputs.count <= QR_MAX_COLUMNS ||
           qr_binder_fail(binder, QR_ERR_LIMIT, item, "a SELECT has more than %d columns",
                          QR_MAX_COLUMNS);
}

/* A key of GROUP BY may be an alias in every dialect, when it stands alone. */
static bool bind_grouping(qr_binder *binder, qr_scope *scope, qr_node *key)
{
    if (key &&
        (key->kind == QR_NODE_LIST || key->kind == QR_NODE_GROUPS || key->kind == QR_NODE_ROW)) {
        QR_EACH (part, key->children)
            if (!bind_grouping(binder, scope, *part))
                return false;
        return true;
    }
    scope->aliases_visible =
        qr_binder_has(binder, QR_HAS_ALIASES_IN_GROUPS) || (key && key->kind == QR_NODE_COLUMN);
    return qr_bind_expression(binder, scope, key);
}

/* A key of ORDER BY or DISTINCT ON that stands alone is an alias before it is a column. */
static bool bind_sort_keys(qr_binder *binder, qr_scope *scope, const qr_node *list)
{
    scope->aliases_visible = qr_binder_has(binder, QR_HAS_ALIASES_IN_SORTS);
    scope->items_settle_ties = true;
    qr_nodes keys = qr_node_children(list);
    QR_EACH (entry, keys) {
        qr_node *key = (*entry)->kind == QR_NODE_SORT ? QR_CHILD(*entry, 0) : *entry;
        if (key->kind == QR_NODE_COLLATE && scope->aliases_visible)
            key = QR_CHILD(key, 0);
        if (qr_bind_alias(binder, scope, key))
            continue;
        bool elsewhere = scope->aliases_visible;
        scope->aliases_visible |= key->kind == QR_NODE_COLUMN;
        if (!qr_bind_expression(binder, scope, key))
            return false;
        scope->aliases_visible = elsewhere;
    }
    return true;
}

static bool bind_clause(qr_binder *binder, qr_scope *scope, qr_node *clause, qr_feature aliases)
{
    scope->aliases_visible = qr_binder_has(binder, aliases);
    return qr_bind_expression(binder, scope, clause);
}

static bool bind_select(qr_binder *binder, const qr_scope *outer, qr_node *select, qr_node *order)
{
    qr_scope scope = {outer, outer->with, .items = QR_NEW(binder->arena, qr_relation)};
    qr_node *around = binder->select, *from = QR_CHILD(select, QR_SELECT_FROM);
    binder->select = select;
    if (from && !qr_bind_from(binder, &scope, from))
        return false;
    scope.from = from;
    scope.aliases_visible = qr_binder_has(binder, QR_HAS_ALIASES_IN_ITEMS);
    QR_EACH (item, QR_CHILD(select, QR_SELECT_ITEMS)->children)
        if (!bind_item(binder, &scope, *item))
            return false;
    select->outputs = &scope.items->outputs;

    if (!qr_bind_expression(binder, &scope, QR_CHILD(select, QR_SELECT_WINDOWS)))
        return false;
    scope.aliases_visible = qr_binder_has(binder, QR_HAS_ALIASES_IN_WHERE);
    if (!qr_bind_late_conditions(binder, &scope, from) ||
        !qr_bind_expression(binder, &scope, QR_CHILD(select, QR_SELECT_WHERE)))
        return false;
    /* Only MySQL, whose aliases start at GROUP BY, settles ties there. */
    scope.items_settle_ties =
        qr_binder_has(binder, QR_HAS_ALIASES_IN_GROUPS) && !scope.aliases_visible;
    if (!bind_grouping(binder, &scope, QR_CHILD(select, QR_SELECT_GROUP)) ||
        !bind_clause(binder, &scope, QR_CHILD(select, QR_SELECT_HAVING),
                     QR_HAS_ALIASES_IN_GROUPS) ||
        !bind_clause(binder, &scope, QR_CHILD(select, QR_SELECT_QUALIFY),
                     QR_HAS_ALIASES_IN_SORTS) ||
        !bind_sort_keys(binder, &scope, QR_CHILD(select, QR_SELECT_DISTINCT_ON)) ||
        !bind_sort_keys(binder, &scope, order))
        return false;
    binder->select = around;
    return true;
}

static bool bind_values(qr_binder *binder, const qr_scope *outer, qr_node *values)
{
    QR_EACH (row, values->children)
        if (!qr_bind_expression(binder, outer, *row))
            return false;
    const qr_dialect *dialect = binder->dialect;
    qr_relation *relation = QR_NEW(binder->arena, qr_relation);
    int number = dialect->values_base;
    QR_EACH (value, QR_CHILD(values, 0)->children)
        qr_relation_add(
            binder, relation,
            (qr_output){qr_format(binder->arena, "%s%d", dialect->values_prefix, number++),
                        (*value)->type});
    values->outputs = &relation->outputs;
    return true;
}

static void publish(qr_binder *binder, qr_node *cte, const qr_node *body)
{
    cte->outputs =
        &qr_relation_rename(binder, qr_relation_of(body), QR_CHILD(cte, QR_CTE_COLUMNS))->outputs;
}

/* Adds an arm's columns to those of a set operation. */
static void combine(qr_binder *binder, qr_relation *all, const qr_node *set, const qr_node *arm)
{
    bool by_name = qr_ends_with(set->text, "BY NAME"), is_first = !all->outputs.count;
    for (size_t i = 0; i < arm->outputs->count; i++) {
        qr_output output = arm->outputs->items[i];
        if (by_name && output.name) {
            if (!qr_relation_find(binder, all, output.name, qr_equal_caseless, NULL))
                qr_relation_add(binder, all, (qr_output){output.name, .item = output.item});
        } else if (is_first) {
            qr_relation_add(binder, all, output);
        } else if (i < all->outputs.count && qr_starts_with(set->text, "UNION")) {
            qr_output *merged = &all->outputs.items[i];
            merged->type = qr_common_type(merged->type, output.type);
            if (merged->column != output.column)
                *merged = (qr_output){merged->name, merged->type, .item = merged->item};
        }
    }
}

static bool bind_body(qr_binder *binder, const qr_scope *outer, qr_node *body, qr_node *cte);

/* Where an engine does not take a CTE's own name for the CTE, it takes it for a table. So the CTE
 * gets its columns, and with them its name, only for the arms in which the engine recurses. */
static bool bind_set(qr_binder *binder, const qr_scope *outer, qr_node *set, qr_node *cte)
{
    bool any_arm = qr_binder_has(binder, QR_HAS_RECURSIVE_ARMS);
    if (!qr_equal(set->text, "UNION") && !qr_equal(set->text, "UNION ALL"))
        cte = NULL;
    qr_relation *all = QR_NEW(binder->arena, qr_relation);
    set->outputs = &all->outputs;
    for (size_t i = 0; i < set->children.count; i++) {
        if (cte && i == (any_arm ? 1 : set->children.count - 1))
            publish(binder, cte, set);
        if (!bind_body(binder, outer, QR_CHILD(set, i), any_arm && !i ? cte : NULL))
            return false;
        combine(binder, all, set, QR_CHILD(set, i));
    }
    return true;
}

static bool bind_body(qr_binder *binder, const qr_scope *outer, qr_node *body, qr_node *cte)
{
    if (body->kind == QR_NODE_SELECT)
        return bind_select(binder, outer, body, NULL);
    if (body->kind == QR_NODE_SET)
        return bind_set(binder, outer, body, cte);
    if (body->kind == QR_NODE_VALUES)
        return bind_values(binder, outer, body);
    if (body->kind == QR_NODE_QUERY)
        return qr_bind_query(binder, outer, body);
    return qr_binder_fail(binder, QR_ERR_SYNTAX, body, "this is not a query");
}

static bool yields(const qr_output *output, const qr_node *key)
{
    const qr_node *value = output->item ? QR_CHILD(output->item, 0) : NULL;
    if (key->kind != QR_NODE_COLUMN)
        return qr_node_equal(value, key);
    const char *qualifier = qr_node_text(QR_CHILD(key, QR_COLUMN_TABLE));
    if (value && value->kind == QR_NODE_COLUMN && qr_equal_caseless(value->text, key->text))
        return !qualifier || (value->source && value->source->outputs &&
                              qr_equal_caseless(qr_node_source_name(value->source), qualifier));
    return (!qualifier || (value && value->kind == QR_NODE_STAR)) &&
           qr_equal_caseless(output->name, key->text);
}

/* The position, from 1, at which some arm selects the key; 0 when none does. */
static size_t position_in_arms(qr_binder *binder, const qr_node *body, const qr_node *key)
{
    size_t position = 0;
    if (body->kind == QR_NODE_SET) {
        for (size_t i = 0; i < body->children.count && !position; i++)
            position = position_in_arms(binder, QR_CHILD(body, i), key);
        return position;
    }
    binder->steps += body->outputs->count * (1 + key->span.end - key->span.start);
    for (; position < body->outputs->count && binder->steps < QR_MAX_BIND_STEPS; position++)
        if (yields(&body->outputs->items[position], key))
            return position + 1;
    return 0;
}

/*   SELECT a.x FROM a UNION SELECT y FROM b ORDER BY a.x
 *   => ... ORDER BY 1 */
static bool bind_set_order(qr_binder *binder, const qr_scope *outer, qr_node *body, qr_node *order)
{
    qr_scope scope = {outer, outer->with, .items = qr_relation_of(body), .aliases_visible = true,
                      .sorts_result = true};
    qr_nodes sorts = qr_node_children(order);
    QR_EACH (sort, sorts) {
        qr_node **key = &QR_CHILD(*sort, 0);
        if ((*key)->kind == QR_NODE_COLLATE)
            key = &QR_CHILD(*key, 0);
        if ((*key)->kind == QR_NODE_NUMBER || qr_bind_alias(binder, &scope, *key))
            continue;
        bool by_position = body->kind != QR_NODE_SET || !qr_ends_with(body->text, "BY NAME");
        size_t position = by_position ? position_in_arms(binder, body, *key) : 0;
        if (position)
            *key = qr_node_make(binder->arena, QR_NODE_NUMBER,
                                qr_format(binder->arena, "%zu", position));
        if (!qr_binder_spend(binder, *sort, 0) || !qr_bind_expression(binder, &scope, *key))
            return false;
    }
    return true;
}

static bool bind_with(qr_binder *binder, qr_with *with)
{
    qr_nodes ctes = with->node->children;
    qr_map names = {.caseless = !qr_binder_has(binder, QR_HAS_FOLDED_NAMES)};
    QR_EACH (cte, ctes) {
        void **seen = qr_map_at(binder->arena, &names, (*cte)->text);
        if (*seen) {
            qr_binder_fail(binder, QR_ERR_AMBIGUOUS, *cte, "WITH defines \"%s\" twice",
                           (*cte)->text);
            return qr_hint(binder->err, "Give each CTE its own name.");
        }
        *seen = *cte;
    }
    with->states = qr_alloc(binder->arena, ctes.count, sizeof *with->states);
    for (size_t i = 0; i < ctes.count; i++)
        if (with->states[i] == QR_CTE_WAITING && !qr_bind_cte(binder, with, i))
            return false;
    return true;
}

/* `cte` is the CTE that this query defines, or NULL. */
static bool bind_query(qr_binder *binder, const qr_scope *outer, qr_node *query, qr_node *cte)
{
    qr_with with = {outer->with, QR_CHILD(query, QR_QUERY_WITH), outer};
    const qr_scope scope = {outer, with.node ? &with : outer->with};
    if (with.node && !bind_with(binder, &with))
        return false;

    qr_node *body = QR_CHILD(query, QR_QUERY_BODY), *order = QR_CHILD(query, QR_QUERY_ORDER);
    if (body->kind == QR_NODE_SELECT
            ? !bind_select(binder, &scope, body, order)
            : !bind_body(binder, &scope, body, cte) || !bind_set_order(binder, &scope, body, order))
        return false;
    query->outputs = body->outputs;
    query->type = body->outputs->count == 1 ? body->outputs->items[0].type : QR_TYPE_UNKNOWN;
    return qr_bind_expression(binder, &scope, QR_CHILD(query, QR_QUERY_LIMIT)) &&
           qr_bind_expression(binder, &scope, QR_CHILD(query, QR_QUERY_OFFSET));
}

bool qr_bind_query(qr_binder *binder, const qr_scope *outer, qr_node *query)
{
    return bind_query(binder, outer, query, NULL);
}

bool qr_bind_cte(qr_binder *binder, const qr_with *with, size_t index)
{
    qr_node *cte = QR_CHILD(with->node, index), *query = QR_CHILD(cte, QR_CTE_QUERY);
    with->states[index] = QR_CTE_BINDING;
    if (!bind_query(binder, &(qr_scope){with->scope, with}, query, cte))
        return false;
    publish(binder, cte, query);
    with->states[index] = QR_CTE_BOUND;
    return qr_binder_spend(binder, cte, 0);
}

static qr_walk_step unbind(qr_node *node, void *context)
{
    (void)context;
    *node = (qr_node){node->kind,     node->flags & ~QR_FLAG_WHOLE_ROW,
                      node->span,     node->text,
                      node->children, node->height};
    return QR_WALK_INTO;
}

bool qr_bind(qr_arena *arena, qr_node *query, qr_binding *binding, qr_error *err)
{
    *binding = (qr_binding){binding->schema, binding->row_ids};
    qr_binder binder = {arena, binding->schema->dialect, binding, err};
    qr_node_walk(query, unbind, NULL);
    bool bound = qr_bind_query(&binder, &(qr_scope){0}, query);
    return qr_binder_spend(&binder, query, 0) && bound;
}
