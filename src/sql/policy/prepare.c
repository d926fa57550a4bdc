/* prepare.c: keep a query meaning what it means once its tables have become subqueries.
 *
 * Every CTE gets a name of ours. The caller then has no name with which to shadow one that the
 * policy reads, and if an engine scopes CTEs otherwise than the binder does, the query fails where
 * it might have reached a stored table.
 */
#include "sql/inspect.h"
#include "sql/policy/parts.h"
#include "sql/print.h"

typedef struct {
    qr_arena *arena;
    const qr_schema *schema;
    size_t *name_count;
    qr_usage usage;
} preparer;

static const char *new_name(const preparer *p, const char *kind)
{
    return qr_format(p->arena, QR_OWN_PREFIX "%s%zu", kind, ++*p->name_count);
}

/* Where a result column is called by its text, that text would show the policy. */
static void keep_label(const preparer *p, qr_node *item)
{
    if (!item->text && QR_CHILD(item, 0)->flags & QR_FLAG_WHOLE_ROW)
        item->text = QR_CHILD(item, 0)->text; /* its table may be about to get an alias */
    if (item->text || !qr_dialect_has(p->schema->dialect, QR_HAS_TEXT_LABELS) ||
        QR_CHILD(item, 0)->kind == QR_NODE_STAR || !qr_node_find(item, QR_NODE_TABLE))
        return;
    const char *label = qr_print(p->arena, p->schema->dialect, item);
    size_t most = p->schema->dialect->max_label_bytes;
    item->text = most ? qr_copy_bytes(p->arena, label, qr_utf8_prefix(label, most)) : label;
}

/* A subquery has no schema, so a table that was told apart by its schema needs an alias. */
static void give_own_alias(const preparer *p, qr_node *table)
{
    if (table && table->kind == QR_NODE_TABLE && !QR_CHILD(table, QR_FROM_ALIAS))
        QR_CHILD(table, QR_FROM_ALIAS) = qr_node_name(p->arena, new_name(p, "table"));
}

static void prepare_table(const preparer *p, qr_node *table)
{
    if (table->table) {
        if (qr_schema_tables_named(p->schema, table->text).count > 1)
            give_own_alias(p, table);
        return;
    }
    QR_CHILD(table, QR_FROM_ALIAS) = qr_node_name(p->arena, qr_node_source_name(table));
    table->text = table->source->text;
}

static void note_usage(preparer *p, qr_node *node)
{
    qr_node_kind kind = node->kind;
    if (kind == QR_NODE_COLUMN || kind == QR_NODE_NAME)
        *qr_map_at(p->arena, &p->usage.names, node->text) = node;
    p->usage.all |= (kind == QR_NODE_STAR && node->outputs) ||
                    (kind == QR_NODE_COLUMN && node->flags & QR_FLAG_WHOLE_ROW) ||
                    (kind == QR_NODE_JOIN && node->flags & QR_FLAG_NATURAL) ||
                    (kind == QR_NODE_TABLE && QR_CHILD(node, QR_FROM_COLUMNS));
}

static qr_walk_step prepare_node(qr_node *node, void *context)
{
    preparer *p = context;
    note_usage(p, node);
    if (node->kind == QR_NODE_ITEM)
        keep_label(p, node);
    if (node->kind == QR_NODE_WITH)
        QR_EACH (cte, node->children)
            (*cte)->text = new_name(p, "with");
    if (node->kind == QR_NODE_TABLE)
        prepare_table(p, node);
    if ((node->kind == QR_NODE_COLUMN && QR_CHILD(node, QR_COLUMN_SCHEMA)) ||
        (node->kind == QR_NODE_STAR && QR_CHILD(node, QR_STAR_SCHEMA)))
        give_own_alias(p, node->source);
    return QR_WALK_INTO;
}

static qr_walk_step use_alias(qr_node *node, void *context)
{
    (void)context;
    bool is_star = node->kind == QR_NODE_STAR;
    if ((!is_star && node->kind != QR_NODE_COLUMN) || !node->source ||
        node->source->kind != QR_NODE_TABLE)
        return QR_WALK_INTO;
    qr_node *qualifier = QR_CHILD(node, is_star ? QR_STAR_TABLE : QR_COLUMN_TABLE);
    if (qualifier)
        qualifier->text = qr_node_source_name(node->source);
    else if (node->flags & QR_FLAG_WHOLE_ROW)
        node->text = qr_node_source_name(node->source);
    QR_CHILD(node, is_star ? QR_STAR_SCHEMA : QR_COLUMN_SCHEMA) = NULL;
    return QR_WALK_INTO;
}

/* PostgreSQL lets a query that groups by a table's primary key select its other columns, but knows
 * of no key in a subquery. Grouping by those columns as well makes the same groups. */

typedef struct {
    const preparer *p;
    qr_node *select;
    qr_node *table;
} grouping;

static qr_walk_step stop_at_output(qr_node *node, void *output)
{
    return qr_field_of(node).output == output ? QR_WALK_STOP : QR_WALK_INTO;
}

/* A column of a ROLLUP is NULL in some groups, and must stay so. */
static bool is_in_grouping_set(const qr_node *select, const qr_output *output)
{
    QR_EACH (term, QR_CHILD(select, QR_SELECT_GROUP)->children)
        if ((*term)->kind == QR_NODE_GROUPS && !qr_node_walk(*term, stop_at_output, (void *)output))
            return true;
    return false;
}

static void group_by(const grouping *g, const qr_output *output)
{
    /* These have no equality: they could not be grouped by, but may be there to be aggregated. */
    if (qr_word_listed(" json json[] point xml ", output->column->declared_type) ||
        qr_groups_by(g->select, g->table, output) || is_in_grouping_set(g->select, output))
        return;
    qr_node *column = qr_node_column(g->p->arena, qr_node_source_name(g->table), output->name);
    column->source = g->table;
    column->output = output;
    qr_node_append(g->p->arena, QR_CHILD(g->select, QR_SELECT_GROUP), column);
}

static qr_walk_step group_by_dependent(qr_node *node, void *context)
{
    const grouping *g = context;
    if (node == QR_CHILD(g->select, QR_SELECT_FROM) ||
        node == QR_CHILD(g->select, QR_SELECT_WHERE) ||
        node == QR_CHILD(g->select, QR_SELECT_GROUP))
        return QR_WALK_PAST;
    if (node->kind == QR_NODE_STAR && node->outputs && (!node->source || node->source == g->table))
        QR_EACH (output, *g->table->outputs)
            group_by(g, output);
    if (node->kind != QR_NODE_COLUMN || node->source != g->table)
        return QR_WALK_INTO;
    if (node->flags & QR_FLAG_WHOLE_ROW)
        qr_node_append(g->p->arena, QR_CHILD(g->select, QR_SELECT_GROUP), node);
    else if (node->output)
        group_by(g, node->output);
    return QR_WALK_INTO;
}

static bool groups_by_key(const qr_node *select, const qr_node *item)
{
    const qr_table *table = item->kind == QR_NODE_TABLE ? item->table : NULL;
    if (!table || !table->primary_key.count)
        return false;
    QR_EACH (name, table->primary_key) {
        size_t position = qr_table_column(table, *name) - table->columns.items;
        if (!qr_groups_by(select, item, &item->outputs->items[position]))
            return false;
    }
    return true;
}

static void complete_groups(const preparer *p, qr_node *select, qr_node *order)
{
    qr_node *terms = select->kind == QR_NODE_SELECT ? QR_CHILD(select, QR_SELECT_GROUP) : NULL;
    if (!terms)
        return;
    qr_nodes items = qr_from_items(p->arena, QR_CHILD(select, QR_SELECT_FROM));
    QR_EACH (item, items)
        if (groups_by_key(select, *item)) {
            grouping g = {p, select, *item};
            qr_node_walk(select, group_by_dependent, &g);
            qr_node_walk(order, group_by_dependent, &g);
        }
}

static qr_walk_step complete_all_groups(qr_node *node, void *context)
{
    if (node->kind == QR_NODE_QUERY)
        complete_groups(context, QR_CHILD(node, QR_QUERY_BODY), QR_CHILD(node, QR_QUERY_ORDER));
    if (node->kind == QR_NODE_SET)
        QR_EACH (arm, node->children)
            complete_groups(context, *arm, NULL);
    return QR_WALK_INTO;
}

qr_usage qr_prepare_query(qr_arena *arena, const qr_schema *schema, qr_node *query,
                          size_t *name_count)
{
    preparer p = {arena, schema, name_count, {.names.caseless = true}};
    qr_node_walk(query, prepare_node, &p);
    qr_node_walk(query, use_alias, NULL);
    if (qr_dialect_has(schema->dialect, QR_HAS_KEY_GROUPING))
        qr_node_walk(query, complete_all_groups, &p);
    return p.usage;
}
