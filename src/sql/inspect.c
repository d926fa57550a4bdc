/* inspect.c: questions about a bound tree. */
#include "sql/inspect.h"

#include <stdlib.h>

qr_node *qr_node_find(qr_node *node, qr_node_kind kind)
{
    if (!node || node->kind == kind)
        return node;
    qr_node *found = NULL;
    for (size_t i = 0; !found && i < node->children.count; i++)
        found = qr_node_find(QR_CHILD(node, i), kind);
    return found;
}

static void add_conjuncts(qr_arena *arena, qr_node *condition, qr_nodes *found)
{
    if (condition && condition->kind == QR_NODE_AND)
        QR_EACH (operand, condition->children)
            add_conjuncts(arena, *operand, found);
    else if (condition)
        QR_PUSH(arena, *found, condition);
}

qr_nodes qr_conjuncts(qr_arena *arena, qr_node *condition)
{
    qr_nodes found = {0};
    add_conjuncts(arena, condition, &found);
    return found;
}

static void add_from_items(qr_arena *arena, qr_node *from, qr_nodes *found)
{
    if (from && from->kind == QR_NODE_JOIN) {
        add_from_items(arena, QR_CHILD(from, QR_JOIN_LEFT), found);
        add_from_items(arena, QR_CHILD(from, QR_JOIN_RIGHT), found);
    } else if (from) {
        QR_PUSH(arena, *found, from);
    }
}

qr_nodes qr_from_items(qr_arena *arena, qr_node *from)
{
    qr_nodes found = {0};
    add_from_items(arena, from, &found);
    return found;
}

qr_field qr_field_of(const qr_node *expression)
{
    qr_node *source = expression->kind == QR_NODE_COLUMN ? expression->source : NULL;
    if (source && source->kind == QR_NODE_ITEM)
        return qr_field_of(QR_CHILD(source, 0));
    bool is_from_item =
        source && (source->kind == QR_NODE_TABLE || source->kind == QR_NODE_DERIVED ||
                   source->kind == QR_NODE_TABLE_FUNCTION);
    if (!is_from_item || !expression->output || expression->flags & QR_FLAG_WHOLE_ROW)
        return (qr_field){0};
    return (qr_field){source, expression->output};
}

qr_field qr_field_named(qr_nodes items, const char *name)
{
    qr_field found = {0};
    size_t count = 0;
    QR_EACH (item, items)
        QR_EACH (output, *(*item)->outputs)
            if (name && qr_equal_caseless(output->name, name)) {
                found = (qr_field){*item, output};
                count++;
            }
    return count == 1 ? found : (qr_field){0};
}

qr_field qr_result_field(const qr_node *select, qr_nodes items, size_t position)
{
    qr_nodes list = qr_node_children(QR_CHILD(select, QR_SELECT_ITEMS));
    QR_EACH (item, list) {
        qr_node *value = QR_CHILD(*item, 0);
        size_t width = value->kind == QR_NODE_STAR ? value->outputs->count : 1;
        if (position >= width) {
            position -= width;
            continue;
        }
        if (value->kind != QR_NODE_STAR)
            return qr_field_of(value);
        if (QR_CHILD(value, QR_STAR_REPLACE))
            break;
        return qr_field_named(value->source ? (qr_nodes){&value->source, 1} : items,
                              value->outputs->items[position].name);
    }
    return (qr_field){0};
}

static void add_equality(qr_arena *arena, qr_field left, qr_field right, qr_equalities *found)
{
    if (left.item && right.item && left.item != right.item)
        QR_PUSH(arena, *found, {left, right});
}

qr_equalities qr_equalities_in(qr_arena *arena, qr_node *condition)
{
    qr_equalities found = {0};
    qr_nodes conjuncts = qr_conjuncts(arena, condition);
    QR_EACH (test, conjuncts)
        if ((*test)->kind == QR_NODE_COMPARE && qr_equal((*test)->text, "="))
            add_equality(arena, qr_field_of(QR_CHILD(*test, 0)), qr_field_of(QR_CHILD(*test, 1)),
                         &found);
    return found;
}

qr_equalities qr_equalities_of(qr_arena *arena, const qr_node *join)
{
    qr_equalities found = qr_equalities_in(arena, QR_CHILD(join, QR_JOIN_ON));
    qr_nodes names = qr_node_children(QR_CHILD(join, QR_JOIN_USING));
    if (!names.count && !(join->flags & QR_FLAG_NATURAL))
        return found;
    qr_nodes left = qr_from_items(arena, QR_CHILD(join, QR_JOIN_LEFT));
    qr_nodes right = qr_from_items(arena, QR_CHILD(join, QR_JOIN_RIGHT));
    QR_EACH (name, names)
        add_equality(arena, qr_field_named(left, (*name)->text),
                     qr_field_named(right, (*name)->text), &found);
    for (size_t i = 0; !names.count && i < right.count; i++)
        QR_EACH (output, *right.items[i]->outputs)
            add_equality(arena, qr_field_named(left, output->name),
                         (qr_field){right.items[i], output}, &found);
    return found;
}

bool qr_is_aggregate(const qr_dialect *dialect, const qr_node *node)
{
    if (node->kind != QR_NODE_CALL || QR_CHILD(node, QR_CALL_OVER) ||
        qr_dialect_function(dialect, node->text) != QR_FUNCTION_AGGREGATE)
        return false;
    return qr_node_children(QR_CHILD(node, QR_CALL_ARGUMENTS)).count < 2 ||
           !qr_word_listed(" max min ", node->text);
}

bool qr_groups_by(const qr_node *select, const qr_node *item, const qr_output *output)
{
    qr_nodes terms = qr_node_children(QR_CHILD(select, QR_SELECT_GROUP));
    QR_EACH (term, terms) {
        qr_field field =
            (*term)->kind == QR_NODE_NUMBER
                ? qr_result_field(select, (qr_nodes){0}, strtoul((*term)->text, NULL, 10) - 1)
                : qr_field_of(*term);
        if (field.item == item && field.output == output)
            return true;
    }
    return false;
}
