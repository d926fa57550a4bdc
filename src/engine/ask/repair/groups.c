/* groups.c: aggregates that the query does not group for.
 *
 *   SELECT city FROM t WHERE COUNT(*) > 2  =>  SELECT city FROM t GROUP BY city HAVING COUNT(*) > 2
 */
#include "engine/ask/repair/repair.h"

typedef struct {
    const qr_dialect *dialect;
    qr_arena *arena;
    bool aggregates;
    qr_nodes loose; /* columns outside any aggregate */
} survey;

static qr_walk_step visit(qr_node *node, void *context)
{
    survey *found = context;
    if (qr_is_aggregate(found->dialect, node)) {
        found->aggregates = true;
        return QR_WALK_PAST;
    }
    if (node->kind == QR_NODE_COLUMN && node->source && node->source->kind != QR_NODE_ITEM)
        QR_PUSH(found->arena, found->loose, node);
    return node->kind == QR_NODE_QUERY ? QR_WALK_PAST : QR_WALK_INTO;
}

static survey look(const qr_repair *repair, qr_node *node)
{
    survey found = {repair->asking->schema->dialect, repair->arena};
    qr_node_walk(node, visit, &found);
    return found;
}

static bool move_to_having(qr_repair *repair, qr_node *select)
{
    qr_node **where = &QR_CHILD(select, QR_SELECT_WHERE),
            **having = &QR_CHILD(select, QR_SELECT_HAVING);
    if (!look(repair, *where).aggregates)
        return false;
    qr_nodes parts = qr_conjuncts(repair->arena, *where);
    QR_EACH (part, parts) {
        survey found = look(repair, *part);
        if (found.aggregates && found.loose.count)
            return false; /* price > AVG(price) wants a subquery */
    }
    qr_node *kept = NULL;
    QR_EACH (part, parts) {
        qr_node **target = look(repair, *part).aggregates ? having : &kept;
        *target = qr_node_and(repair->arena, *target, *part);
    }
    *where = kept;
    qr_repair_note(repair, 0.5, "moved a condition on an aggregate to HAVING");
    return true;
}

static bool is_grouped_by(const qr_node *select, const qr_node *column)
{
    qr_nodes keys = qr_node_children(QR_CHILD(select, QR_SELECT_GROUP));
    QR_EACH (key, keys) {
        if ((*key)->kind != QR_NODE_COLUMN || !(*key)->source ||
            (*key)->source->kind == QR_NODE_ITEM)
            return true; /* too intricate to judge */
        if ((*key)->source == column->source && qr_equal_caseless((*key)->text, column->text))
            return true;
    }
    return false;
}

static bool complete_group(qr_repair *repair, qr_node *query, qr_node *select)
{
    qr_node **group = &QR_CHILD(select, QR_SELECT_GROUP), *order = QR_CHILD(query, QR_QUERY_ORDER);
    survey shown = look(repair, QR_CHILD(select, QR_SELECT_ITEMS));
    bool grouped = *group, changed = false;
    bool ranks = look(repair, order).aggregates ||
                 look(repair, QR_CHILD(select, QR_SELECT_HAVING)).aggregates;
    /* With loose typing, a column beside a GROUP BY, MIN or MAX comes from a fitting row. */
    bool loose = qr_dialect_has(shown.dialect, QR_HAS_LOOSE_TYPES);
    qr_nodes calls =
        qr_nodes_of(repair->arena, QR_CHILD(select, QR_SELECT_ITEMS), QR_NODE_CALL, QR_THIS_QUERY);
    bool extreme = calls.count == 1 && qr_word_listed(" min max ", calls.items[0]->text);
    if (grouped ? loose : !(ranks || (shown.aggregates && !(loose && extreme))))
        return false;
    qr_nodes items = qr_node_children(QR_CHILD(select, QR_SELECT_ITEMS));
    QR_EACH (item, items) {
        qr_node *value = QR_CHILD(*item, 0);
        survey found = look(repair, value);
        if (found.aggregates || !found.loose.count || is_grouped_by(select, found.loose.items[0]))
            continue;
        *group = qr_node_append(repair->arena, *group, qr_node_copy(repair->arena, value));
        changed = true;
        break;
    }
    if (changed)
        qr_repair_note(repair, grouped ? 0 : 1, "completed GROUP BY");
    return changed;
}

/* Two customers may share a name, and their orders are not one customer's. */
static bool part_namesakes(qr_repair *repair, qr_node *select)
{
    qr_node **group = &QR_CHILD(select, QR_SELECT_GROUP);
    const qr_node *from = QR_CHILD(select, QR_SELECT_FROM),
                  *first = *group ? QR_CHILD(*group, 0) : NULL;
    const qr_table *table = repair->asking->links->subject;
    if (!table || !first || first->kind != QR_NODE_COLUMN || first->table != table ||
        !first->column || first->source->kind != QR_NODE_TABLE || !from ||
        from->kind != QR_NODE_JOIN || table->primary_key.count != 1 ||
        !qr_is_label(repair->arena, table, first->column))
        return false;
    QR_EACH (key, (*group)->children)
        if (qr_equal_caseless((*key)->text, table->primary_key.items[0]))
            return false;
    qr_node_append(repair->arena, *group,
                   qr_node_column(repair->arena, qr_node_source_name(first->source),
                                  table->primary_key.items[0]));
    qr_repair_note(repair, 0, "grouped by the key of %s", table->name);
    return true;
}

bool qr_repair_groups(qr_repair *repair, qr_node *query)
{
    qr_node *select = QR_CHILD(query, QR_QUERY_BODY);
    return select->kind == QR_NODE_SELECT &&
           (move_to_having(repair, select) || complete_group(repair, query, select) ||
            part_namesakes(repair, select));
}
