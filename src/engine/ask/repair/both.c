/* both.c: "both", asked of a column that holds one value a row.
 *
 *   SELECT team FROM wins WHERE year = 2020 AND year = 2021
 *   => SELECT team FROM wins WHERE year = 2020 INTERSECT SELECT team FROM wins WHERE year = 2021
 */
#include "engine/ask/repair/repair.h"

#include <stdlib.h>

static bool says_both(const qr_links *links)
{
    QR_EACH (word, links->words)
        if (qr_equal(word->text, "both"))
            return true;
    return false;
}

static bool tests_column(const qr_node *node)
{
    return node->kind == QR_NODE_COMPARE && QR_CHILD(node, 0)->kind == QR_NODE_COLUMN &&
           (QR_CHILD(node, 1)->kind == QR_NODE_STRING || QR_CHILD(node, 1)->kind == QR_NODE_NUMBER);
}

/* Whether no row can pass both. */
static bool exclude_each_other(const qr_node *a, const qr_node *b)
{
    if (!tests_column(a) || !tests_column(b) || !qr_node_equal(QR_CHILD(a, 0), QR_CHILD(b, 0)))
        return false;
    const qr_node *first = QR_CHILD(a, 1), *second = QR_CHILD(b, 1);
    if (qr_equal(a->text, "=") && qr_equal(b->text, "="))
        return !qr_equal(first->text, second->text);
    double gap = strtod(first->text, NULL) - strtod(second->text, NULL);
    return first->kind == QR_NODE_NUMBER && second->kind == QR_NODE_NUMBER &&
           !qr_equal(a->text, "<>") && !qr_equal(b->text, "<>") &&
           ((*a->text == '>' && *b->text == '<' && gap > 0) ||
            (*a->text == '<' && *b->text == '>' && gap < 0));
}

/* `x IN (a, b)` and `x = a OR x = b`, as their two halves. */
static bool split_either(qr_arena *arena, qr_node *node, qr_node *halves[2])
{
    bool in = node->kind == QR_NODE_IN && !(node->flags & QR_FLAG_NEGATED) &&
              QR_CHILD(node, 1)->kind == QR_NODE_LIST;
    const qr_node *pair = in ? QR_CHILD(node, 1) : node;
    if ((!in && node->kind != QR_NODE_OR) || pair->children.count != 2)
        return false;
    for (size_t i = 0; i < 2; i++)
        halves[i] = in ? QR_NODE(arena, QR_NODE_COMPARE, "=", QR_CHILD(node, 0), QR_CHILD(pair, i))
                       : QR_CHILD(pair, i);
    return exclude_each_other(halves[0], halves[1]);
}

/* Finds the two conditions, and takes them out of `parts`. */
static bool take_halves(const qr_repair *repair, qr_nodes parts, qr_node *halves[2])
{
    for (size_t i = 0; i < parts.count; i++) {
        if (says_both(repair->asking->links) &&
            split_either(repair->arena, parts.items[i], halves)) {
            parts.items[i] = NULL;
            return true;
        }
        for (size_t j = 0; j < i; j++) {
            if (exclude_each_other(parts.items[j], parts.items[i])) {
                halves[0] = parts.items[j];
                halves[1] = parts.items[i];
                parts.items[i] = parts.items[j] = NULL;
                return true;
            }
        }
    }
    return false;
}

bool qr_repair_both(qr_repair *repair, qr_node *query)
{
    qr_arena *arena = repair->arena;
    qr_node *select = QR_CHILD(query, QR_QUERY_BODY), *halves[2];
    if (select->kind != QR_NODE_SELECT || QR_CHILD(query, QR_QUERY_ORDER) ||
        QR_CHILD(select, QR_SELECT_HAVING) ||
        qr_node_find(QR_CHILD(select, QR_SELECT_ITEMS), QR_NODE_CALL))
        return false;
    qr_nodes parts = qr_conjuncts(arena, qr_node_copy(arena, QR_CHILD(select, QR_SELECT_WHERE)));
    if (!take_halves(repair, parts, halves))
        return false;
    /* "Both France and Spain", of a result that shows the country, means either. */
    qr_nodes shown =
        qr_nodes_of(arena, QR_CHILD(select, QR_SELECT_ITEMS), QR_NODE_COLUMN, QR_THIS_QUERY);
    QR_EACH (column, shown)
        if ((*column)->column == QR_CHILD(halves[0], 0)->column)
            return false;
    if (!shown.count)
        return false;

    qr_node *set = qr_node_make(arena, QR_NODE_SET, "INTERSECT");
    for (size_t i = 0; i < 2; i++) {
        qr_node *arm = qr_node_copy(arena, select), *where = qr_node_copy(arena, halves[i]);
        QR_EACH (part, parts)
            where = qr_node_and(arena, where, qr_node_copy(arena, *part));
        QR_CHILD(arm, QR_SELECT_WHERE) = where;
        qr_node_append(arena, set, arm);
    }
    QR_CHILD(query, QR_QUERY_BODY) = set;
    qr_repair_note(repair, 0.5, "asked for each of two values in turn");
    return true;
}
