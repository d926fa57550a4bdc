/* shapes.c: the few shapes of SQL that a policy is made of. */
#include "sql/policy/parts.h"

qr_node *qr_select_from(qr_arena *arena, qr_strings columns, qr_node *from, qr_node *where)
{
    qr_node *items = qr_node_make(arena, QR_NODE_LIST, NULL);
    QR_EACH (name, columns)
        qr_node_append(arena, items,
                       QR_NODE(arena, QR_NODE_ITEM, NULL, qr_node_column(arena, NULL, *name)));
    if (!columns.count)
        qr_node_append(
            arena, items,
            QR_NODE(arena, QR_NODE_ITEM, NULL, qr_node_make(arena, QR_NODE_NUMBER, "1")));
    qr_node *select = QR_NODE(arena, QR_NODE_SELECT, NULL, items, from, where);
    return QR_NODE(arena, QR_NODE_QUERY, NULL, NULL, select);
}

qr_strings qr_column_names(qr_arena *arena, const qr_table *table)
{
    qr_strings names = {0};
    QR_EACH (column, table->columns)
        QR_PUSH(arena, names, column->name);
    return names;
}

qr_node *qr_inline_cte(qr_arena *arena, const qr_dialect *dialect, const char *name, qr_node *query)
{
    qr_node *cte = QR_NODE(arena, QR_NODE_CTE, name, NULL, query);
    if (qr_dialect_has(dialect, QR_HAS_CTE_HINTS))
        cte->flags = QR_FLAG_NOT_MATERIALIZED;
    return cte;
}

qr_node *qr_entry_rows(qr_arena *arena, const qr_entry *entry)
{
    if (entry->restricted)
        return qr_node_table(arena, NULL, entry->rows_name, NULL);
    return qr_node_table(arena, entry->stored->schema, entry->stored->name, NULL);
}

void qr_turn_into_subquery(qr_arena *arena, qr_node *table, qr_node *query)
{
    QR_CHILD(table, QR_FROM_ALIAS) = qr_node_name(arena, qr_node_source_name(table));
    QR_CHILD(table, QR_FROM_SCHEMA) = NULL;
    QR_CHILD(table, QR_FROM_BODY) = query;
    table->kind = QR_NODE_DERIVED;
    table->text = NULL;
}

static qr_walk_step qualify_table(qr_node *node, void *arena)
{
    if (node->kind == QR_NODE_TABLE && node->table)
        QR_CHILD(node, QR_FROM_SCHEMA) = qr_node_name(arena, node->table->schema);
    return QR_WALK_INTO;
}

void qr_qualify_tables(qr_arena *arena, qr_node *tree)
{
    qr_node_walk(tree, qualify_table, arena);
}
