/* shape.c: difficulty, structure and ordering of queries. */
#include "eval/shape.h"

#include "eval/sort.h"

#include <stdlib.h>
#include <string.h>

static qr_walk_step stop_at_use_of(qr_node *node, void *cte)
{
    return node->kind == QR_NODE_TABLE && node->source == cte ? QR_WALK_STOP : QR_WALK_INTO;
}

static int level_of(qr_node *node)
{
    if (node->kind == QR_NODE_CTE) /* by use: the word RECURSIVE is neither needed nor enough */
        return qr_node_walk(node, stop_at_use_of, node) ? 4 : 5;
    if (node->kind == QR_NODE_CALL && QR_CHILD(node, QR_CALL_OVER))
        return 4;
    if (node->kind == QR_NODE_QUERY || node->kind == QR_NODE_SET)
        return 3;
    bool groups = node->kind == QR_NODE_SELECT && QR_CHILD(node, QR_SELECT_GROUP);
    return groups || node->kind == QR_NODE_JOIN ? 2 : 1;
}

static qr_walk_step raise_level(qr_node *node, void *context)
{
    int *level = context, own = level_of(node);
    *level = QR_MAX(*level, own);
    return QR_WALK_INTO;
}

int qr_query_level(qr_node *query)
{
    int level = 1;
    QR_EACH (part, query->children)
        qr_node_walk(*part, raise_level, &level);
    return level;
}

/* In `(SELECT ... ORDER BY x)`, the query that orders is the inner one. */
static const qr_node *unwrap(const qr_node *query)
{
    while (!QR_CHILD(query, QR_QUERY_ORDER) &&
           QR_CHILD(query, QR_QUERY_BODY)->kind == QR_NODE_QUERY)
        query = QR_CHILD(query, QR_QUERY_BODY);
    return query;
}

qr_row_order qr_query_row_order(const qr_node *query)
{
    return QR_CHILD(unwrap(query), QR_QUERY_ORDER) ? QR_SAME_ORDER : QR_ANY_ORDER;
}

static bool is_inner_join(const qr_node *node)
{
    return node && node->kind == QR_NODE_JOIN &&
           !(node->flags & ~(uint32_t)(QR_FLAG_CROSS | QR_FLAG_COMMA));
}

static void add_parts(qr_arena *arena, const qr_node *node, qr_strings *parts)
{
    QR_EACH (child, node->children) {
        if (is_inner_join(node) && is_inner_join(*child))
            add_parts(arena, *child, parts);
        else
            QR_PUSH(arena, *parts, qr_query_structure(arena, *child));
    }
}

static bool order_is_free(const qr_node *node)
{
    if (node->kind == QR_NODE_LIST) {
        qr_node_kind member = node->children.count ? QR_CHILD(node, 0)->kind : QR_NODE_LIST;
        return member == QR_NODE_ITEM || member == QR_NODE_CTE;
    }
    return node->kind == QR_NODE_AND || node->kind == QR_NODE_OR || is_inner_join(node) ||
           (node->kind == QR_NODE_COMPARE && qr_equal(node->text, "="));
}

static const char *digest_parts(qr_arena *arena, const qr_node *node)
{
    qr_strings parts = {0};
    add_parts(arena, node, &parts);
    if (order_is_free(node))
        qr_sort_texts(parts);
    const char *text = qr_join(arena, parts, ",");
    return qr_digest(arena, text, strlen(text));
}

static const char *leaf_structure(qr_arena *arena, const qr_node *node)
{
    if (node->kind == QR_NODE_NUMBER || node->kind == QR_NODE_STRING)
        return "value";
    if (node->kind == QR_NODE_NAME || node->kind == QR_NODE_STAR)
        return "";
    if (node->kind == QR_NODE_TABLE)
        return node->table ? qr_format(arena, "%s.%s", node->table->schema, node->table->name)
                           : "cte";
    if (node->kind == QR_NODE_COLUMN)
        return node->column ? qr_format(arena, "%s.%s", node->table->name, node->column->name)
                            : "computed";
    return NULL;
}

const char *qr_query_structure(qr_arena *arena, const qr_node *node)
{
    if (!node)
        return "";
    const char *leaf = leaf_structure(arena, node);
    if (leaf)
        return leaf;
    bool named = node->text && node->kind != QR_NODE_ITEM && node->kind != QR_NODE_CTE;
    uint32_t spelling = QR_FLAG_ASCENDING | QR_FLAG_CROSS | QR_FLAG_COMMA | QR_FLAG_POSTFIX;
    return qr_format(arena, "%d %s %x(%s)", node->kind, named ? qr_lower(arena, node->text) : "",
                     node->flags & ~spelling, digest_parts(arena, node));
}

static bool read_count(const qr_node *node, size_t *count)
{
    char *end = NULL;
    if (node->kind == QR_NODE_NUMBER)
        *count = strtoul(node->text, &end, 10);
    return end && !*end;
}

/* Whether a sort key is one of the query's columns already, by position, name or expression. */
static bool find_output(const qr_node *query, const qr_node *key, size_t *column)
{
    if (read_count(key, column))
        return --*column < query->outputs->count;
    bool by_name = key->kind == QR_NODE_COLUMN && !QR_CHILD(key, QR_COLUMN_TABLE);
    for (*column = 0; by_name && *column < query->outputs->count; ++*column)
        if (qr_equal_caseless(query->outputs->items[*column].name, key->text))
            return true;
    for (*column = 0; *column < query->outputs->count; ++*column) {
        const qr_node *item = query->outputs->items[*column].item;
        if (item && qr_node_equal(QR_CHILD(item, 0), key))
            return true;
    }
    return false;
}

bool qr_query_unlimited(qr_arena *arena, const qr_node *query, qr_unlimited *unlimited)
{
    const qr_node *order = QR_CHILD(query, QR_QUERY_ORDER);
    const qr_node *offset = QR_CHILD(query, QR_QUERY_OFFSET);
    *unlimited = (qr_unlimited){.tree = qr_node_copy(arena, query)};
    if ((!order && !QR_CHILD(query, QR_QUERY_LIMIT)) || unwrap(query) != query ||
        (offset && !read_count(offset, &unlimited->offset)))
        return false;
    QR_CHILD(unlimited->tree, QR_QUERY_LIMIT) = QR_CHILD(unlimited->tree, QR_QUERY_OFFSET) = NULL;
    unlimited->tree->flags &= ~(uint32_t)QR_FLAG_WITH_TIES;

    qr_node *body = QR_CHILD(unlimited->tree, QR_QUERY_BODY);
    size_t width = query->outputs->count;
    qr_nodes sorts = qr_node_children(order);
    QR_EACH (sort, sorts) {
        size_t column;
        if (!find_output(query, QR_CHILD(*sort, 0), &column)) {
            if (body->kind != QR_NODE_SELECT || body->flags & QR_FLAG_DISTINCT)
                return false;
            qr_node *key = qr_node_copy(arena, QR_CHILD(*sort, 0));
            qr_node_append(arena, QR_CHILD(body, QR_SELECT_ITEMS),
                           QR_NODE(arena, QR_NODE_ITEM, NULL, key));
            column = width++;
        }
        QR_PUSH(arena, unlimited->keys, column);
    }
    return true;
}
