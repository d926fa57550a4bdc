/* tree.c: making, walking, copying and comparing nodes. */
#include "sql/tree.h"

static const uint8_t slot_counts[] = {
    [QR_NODE_QUERY] = QR_QUERY_OFFSET + 1,
    [QR_NODE_CTE] = QR_CTE_QUERY + 1,
    [QR_NODE_SELECT] = QR_SELECT_DISTINCT_ON + 1,
    [QR_NODE_STAR] = QR_STAR_REPLACE + 1,
    [QR_NODE_WINDOW] = QR_WINDOW_FRAME + 1,
    [QR_NODE_FRAME] = 3,
    [QR_NODE_BOUND] = 1,
    [QR_NODE_TABLE] = QR_FROM_CATALOG + 1,
    [QR_NODE_DERIVED] = QR_FROM_CATALOG + 1,
    [QR_NODE_TABLE_FUNCTION] = QR_FROM_CATALOG + 1,
    [QR_NODE_JOIN] = QR_JOIN_USING + 1,
    [QR_NODE_COLUMN] = QR_COLUMN_SCHEMA + 1,
    [QR_NODE_LIKE] = 3,
    [QR_NODE_CASE] = QR_CASE_ELSE + 1,
    [QR_NODE_CALL] = QR_CALL_OVER + 1,
    [QR_NODE_FIELD] = 1,
};

qr_node *qr_node_with(qr_arena *arena, qr_node_kind kind, const char *text,
                      qr_node *const *children, size_t count)
{
    size_t slots = QR_MAX(count, slot_counts[kind]);
    qr_node *node = qr_alloc(arena, 1, sizeof *node + slots * sizeof(qr_node *));
    node->kind = kind;
    node->text = text;
    node->children = (qr_nodes){(qr_node **)(node + 1), slots, slots};
    for (size_t i = 0; i < count; i++)
        QR_CHILD(node, i) = children[i];
    return node;
}

qr_node *qr_node_make(qr_arena *arena, qr_node_kind kind, const char *text)
{
    return qr_node_with(arena, kind, text, NULL, 0);
}

qr_node *qr_node_append(qr_arena *arena, qr_node *parent, qr_node *child)
{
    if (!parent)
        return QR_NODE(arena, QR_NODE_LIST, NULL, child);
    QR_PUSH(arena, parent->children, child);
    return parent;
}

qr_node *qr_node_name(qr_arena *arena, const char *text)
{
    return text ? qr_node_make(arena, QR_NODE_NAME, text) : NULL;
}

qr_node *qr_node_column(qr_arena *arena, const char *table, const char *name)
{
    return QR_NODE(arena, QR_NODE_COLUMN, name, qr_node_name(arena, table));
}

qr_node *qr_node_table(qr_arena *arena, const char *schema, const char *name, const char *alias)
{
    qr_node *table = qr_node_make(arena, QR_NODE_TABLE, name);
    QR_CHILD(table, QR_FROM_ALIAS) = qr_node_name(arena, alias);
    QR_CHILD(table, QR_FROM_SCHEMA) = qr_node_name(arena, schema);
    return table;
}

qr_node *qr_node_and(qr_arena *arena, qr_node *left, qr_node *right)
{
    if (!left || !right)
        return left ? left : right;
    if (left->kind == QR_NODE_AND)
        return qr_node_append(arena, left, right);
    return QR_NODE(arena, QR_NODE_AND, NULL, left, right);
}

qr_nodes qr_node_children(const qr_node *node)
{
    return node ? node->children : (qr_nodes){0};
}

const char *qr_node_text(const qr_node *node)
{
    return node ? node->text : NULL;
}

const char *qr_node_source_name(const qr_node *from_item)
{
    if (QR_CHILD(from_item, QR_FROM_ALIAS))
        return QR_CHILD(from_item, QR_FROM_ALIAS)->text;
    if (from_item->kind == QR_NODE_TABLE_FUNCTION)
        return QR_CHILD(from_item, QR_FROM_BODY)->text;
    return from_item->text;
}

bool qr_node_walk(qr_node *node, qr_walk_step (*visit)(qr_node *node, void *context), void *context)
{
    if (!node)
        return true;
    qr_walk_step step = visit(node, context);
    if (step != QR_WALK_INTO)
        return step == QR_WALK_PAST;
    for (size_t i = 0; i < node->children.count; i++)
        if (!qr_node_walk(QR_CHILD(node, i), visit, context))
            return false;
    return true;
}

qr_node *qr_node_copy(qr_arena *arena, const qr_node *node)
{
    if (!node)
        return NULL;
    qr_node *copy =
        qr_node_with(arena, node->kind, node->text, node->children.items, node->children.count);
    copy->flags = node->flags;
    copy->span = node->span;
    copy->height = node->height;
    copy->type = node->type;
    copy->table = node->table;
    copy->column = node->column;
    QR_EACH (child, copy->children)
        *child = qr_node_copy(arena, *child);
    return copy;
}

bool qr_node_equal(const qr_node *a, const qr_node *b)
{
    const uint32_t spelling = QR_FLAG_ASCENDING | QR_FLAG_DOUBLE_QUOTED | QR_FLAG_WHOLE_ROW |
                              QR_FLAG_POSTFIX | QR_FLAG_SPELLED;
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || ((a->flags ^ b->flags) & ~spelling) ||
        a->children.count != b->children.count ||
        !(a->kind == QR_NODE_STRING ? qr_equal : qr_equal_caseless)(a->text, b->text))
        return false;
    for (size_t i = 0; i < a->children.count; i++)
        if (!qr_node_equal(QR_CHILD(a, i), QR_CHILD(b, i)))
            return false;
    return true;
}
