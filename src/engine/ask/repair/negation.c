/* negation.c: "not", asked of rows that a table has many of.
 *
 * A maker that does not make drives is not one that makes something else:
 *
 *   FROM maker JOIN product ON ... WHERE product.name <> 'drive'
 *   => FROM maker WHERE maker.id NOT IN (SELECT maker.id FROM maker JOIN product ON ...
 *                                        WHERE product.name = 'drive')
 */
#include "engine/ask/fit/fit.h"
#include "engine/ask/repair/repair.h"

/* The one FROM item that the result shows, when it shows plain columns. */
static qr_node *shown_item(qr_node *select)
{
    qr_node *shown = NULL;
    qr_nodes items = qr_node_children(QR_CHILD(select, QR_SELECT_ITEMS));
    QR_EACH (item, items) {
        const qr_node *value = QR_CHILD(*item, 0);
        if (value->kind != QR_NODE_COLUMN || (shown && value->source != shown))
            return NULL;
        shown = value->source;
    }
    return shown;
}

static bool has_many(qr_nodes items, const qr_table *table)
{
    QR_EACH (item, items)
        if ((*item)->table && (*item)->table != table)
            QR_EACH (key, (*item)->table->foreign_keys)
                if (qr_equal(key->parent_table, table->name))
                    return true;
    return false;
}

bool qr_repair_negation(qr_repair *repair, qr_node *query)
{
    qr_arena *arena = repair->arena;
    qr_node *select = QR_CHILD(query, QR_QUERY_BODY);
    if (query != repair->tree || select->kind != QR_NODE_SELECT ||
        QR_CHILD(select, QR_SELECT_GROUP) || QR_CHILD(query, QR_QUERY_LIMIT) ||
        !qr_wording_has(arena, repair->asking->links, QR_WORDING_LACKS))
        return false;
    qr_node *test = QR_CHILD(select, QR_SELECT_WHERE), *from = QR_CHILD(select, QR_SELECT_FROM);
    qr_node *shown = shown_item(select);
    bool unequal = test && test->kind == QR_NODE_COMPARE && qr_equal(test->text, "<>");
    bool unlisted = test && test->kind == QR_NODE_IN && test->flags & QR_FLAG_NEGATED &&
                    QR_CHILD(test, 1)->kind == QR_NODE_LIST;
    if ((!unequal && !unlisted) || !shown || !shown->table ||
        shown->table->primary_key.count != 1 || QR_CHILD(test, 0)->kind != QR_NODE_COLUMN ||
        QR_CHILD(test, 0)->source == shown || !has_many(qr_from_items(arena, from), shown->table))
        return false;

    test->text = unequal ? "=" : test->text;
    test->flags &= ~QR_FLAG_NEGATED;
    qr_node *key =
        qr_node_column(arena, qr_node_source_name(shown), shown->table->primary_key.items[0]);
    qr_node *items =
        qr_node_append(arena, NULL, QR_NODE(arena, QR_NODE_ITEM, NULL, qr_node_copy(arena, key)));
    qr_node *having = QR_NODE(arena, QR_NODE_QUERY, NULL, NULL,
                              QR_NODE(arena, QR_NODE_SELECT, NULL, items, from, test));
    QR_CHILD(select, QR_SELECT_FROM) = qr_node_copy(arena, shown);
    QR_CHILD(select, QR_SELECT_WHERE) = QR_NODE(arena, QR_NODE_IN, NULL, key, having);
    QR_CHILD(select, QR_SELECT_WHERE)->flags = QR_FLAG_NEGATED;
    qr_repair_note(repair, 0, "left out each row of %s that has such a match", shown->table->name);
    return true;
}
