/* readable.c: a star means the columns that the account may read, as the schema lists them.
 *
 *   SELECT * FROM staff
 *   => SELECT * FROM (SELECT id, name FROM hr.staff) staff
 */
#include "sql/bind.h"
#include "sql/policy/parts.h"

static bool is_partly_readable(const qr_node *node)
{
    return node->kind == QR_NODE_TABLE && node->table && node->table->partly_readable;
}

static qr_walk_step note_partly_readable(qr_node *node, void *found)
{
    *(bool *)found |= is_partly_readable(node);
    return QR_WALK_INTO;
}

static qr_walk_step list_columns(qr_node *node, void *arena)
{
    if (!is_partly_readable(node))
        return QR_WALK_INTO;
    const qr_table *table = node->table;
    qr_node *stored = qr_node_table(arena, table->schema, table->name, NULL);
    qr_turn_into_subquery(arena, node,
                          qr_select_from(arena, qr_column_names(arena, table), stored, NULL));
    return QR_WALK_PAST;
}

bool qr_keep_to_readable(qr_arena *arena, const qr_schema *schema, qr_node *query,
                         qr_node **rewritten, qr_error *err)
{
    bool found = false;
    *rewritten = query;
    qr_node_walk(query, note_partly_readable, &found);
    if (!found)
        return true;
    qr_node *copy = qr_node_copy(arena, query);
    if (!qr_bind(arena, copy, &(qr_binding){.schema = schema, .row_ids = true}, err))
        return false;
    if (qr_prepare_query(arena, schema, copy, &(size_t){0}).all) {
        qr_node_walk(copy, list_columns, arena);
        *rewritten = copy;
    }
    return true;
}
