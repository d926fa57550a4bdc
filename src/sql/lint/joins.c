/* joins.c: joins that relate nothing, and joins that repeat the rows being totalled.
 *
 *   SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id
 *
 * Starting from the tables that an aggregate reads, we collect those of which a key is then fixed:
 * by a join, a constant or the GROUP BY. A table that is left over may repeat the rows, and we say
 * so when it hangs on a key of a fixed one. Where no keys are known, nothing is said.
 */
#include "sql/lint/linter.h"

#include <string.h>

#define MAX_EQUALITIES 128
#define MAX_AGGREGATES 16

/* A set of FROM items, by position. */
typedef uint64_t item_set;
#define ITEM(position) ((item_set)1 << (position))
#define OUTER_ROW ITEM(QR_MAX_INSPECTED_ITEMS)

typedef QR_LIST(const qr_output *) key;
typedef QR_LIST(key) keys;

typedef struct {
    const qr_linter *linter;
    qr_node *select;
    qr_nodes items;
    keys *keys_of; /* each item's; an empty key means that it has one row at most */
    uint32_t join_flags;
    qr_equalities equalities;
    QR_LIST(qr_field) constants; /* fields that a condition gives one value */
    QR_LIST(item_set) links;     /* items that one condition relates */
    size_t aggregate_count;
} joins;

static item_set set_of(const joins *j, const qr_node *item)
{
    for (size_t i = 0; i < j->items.count; i++)
        if (j->items.items[i] == item)
            return ITEM(i);
    return 0;
}

/* The items that an expression or a FROM item reads, or is. */
static item_set reads(const joins *j, const qr_node *node)
{
    if (!node)
        return 0;
    item_set found = set_of(j, node);
    if (node->kind == QR_NODE_COLUMN || (node->kind == QR_NODE_STAR && node->source)) {
        const qr_node *item = qr_field_of(node).item;
        found = set_of(j, item ? item : node->source);
        return found ? found : OUTER_ROW;
    }
    QR_EACH (child, node->children)
        found |= reads(j, *child);
    return node->kind == QR_NODE_QUERY ? found & ~OUTER_ROW : found;
}

/* Keys */

static void add_table_key(const joins *j, const qr_node *item, qr_strings names, keys *found)
{
    key columns = {0};
    QR_EACH (name, names) {
        const qr_column *column = qr_table_column(item->table, *name);
        if (!column)
            return;
        QR_PUSH(j->linter->arena, columns,
                &item->outputs->items[column - item->table->columns.items]);
    }
    if (columns.count)
        QR_PUSH(j->linter->arena, *found, columns);
}

/* Keys that are seldom declared but usually hold: a thing's name, and the ends of a link. */
static void add_likely_keys(const joins *j, const qr_node *item, keys *found)
{
    const qr_table *table = item->table;
    qr_strings names = {0};
    if (!found->count && table->foreign_keys.count > 1) {
        QR_EACH (reference, table->foreign_keys)
            QR_EACH (name, reference->columns)
                QR_PUSH(j->linter->arena, names, *name);
    } else if (found->count) {
        QR_EACH (column, table->columns)
            if (!names.count && column->type == QR_TYPE_TEXT &&
                (strcasestr(column->name, "name") || strcasestr(column->name, "title")))
                QR_PUSH(j->linter->arena, names, column->name);
    }
    add_table_key(j, item, names, found);
}

static qr_walk_step stop_at_aggregate(qr_node *node, void *dialect)
{
    if (qr_is_aggregate(dialect, node))
        return QR_WALK_STOP;
    return node->kind == QR_NODE_QUERY ? QR_WALK_PAST : QR_WALK_INTO;
}

static bool has_one_row(const joins *j, const qr_node *query)
{
    const qr_node *select = QR_CHILD(query, QR_QUERY_BODY);
    if (qr_equal(qr_node_text(QR_CHILD(query, QR_QUERY_LIMIT)), "1"))
        return true;
    if (select->kind == QR_NODE_VALUES)
        return select->children.count == 1;
    return select->kind == QR_NODE_SELECT && !QR_CHILD(select, QR_SELECT_GROUP) &&
           (!QR_CHILD(select, QR_SELECT_FROM) ||
            !qr_node_walk(QR_CHILD(select, QR_SELECT_ITEMS), stop_at_aggregate,
                          (void *)j->linter->dialect));
}

static void add_group_key(const joins *j, const qr_node *item, const qr_node *select, keys *found)
{
    size_t term_count = qr_node_children(QR_CHILD(select, QR_SELECT_GROUP)).count;
    key columns = {0};
    for (size_t i = 0; i < item->outputs->count && columns.count < term_count; i++) {
        qr_field field = qr_result_field(select, (qr_nodes){0}, i);
        if (field.item && qr_groups_by(select, field.item, field.output))
            QR_PUSH(j->linter->arena, columns, &item->outputs->items[i]);
    }
    if (term_count && columns.count == term_count)
        QR_PUSH(j->linter->arena, *found, columns);
}

static const qr_node *query_of(const qr_node *item)
{
    if (item->kind == QR_NODE_DERIVED)
        return QR_CHILD(item, QR_FROM_BODY);
    return item->kind == QR_NODE_TABLE && item->source ? QR_CHILD(item->source, QR_CTE_QUERY)
                                                       : NULL;
}

static keys find_keys(const joins *j, const qr_node *item)
{
    keys found = {0};
    const qr_node *query = query_of(item);
    if (query && has_one_row(j, query)) {
        QR_PUSH(j->linter->arena, found, {0});
    } else if (query && QR_CHILD(query, QR_QUERY_BODY)->kind == QR_NODE_SELECT) {
        add_group_key(j, item, QR_CHILD(query, QR_QUERY_BODY), &found);
    } else if (item->kind == QR_NODE_TABLE && item->table) {
        add_table_key(j, item, item->table->primary_key, &found);
        QR_EACH (names, item->table->unique_keys)
            add_table_key(j, item, *names, &found);
    }
    return found;
}

typedef enum {
    BY_JOINS,     /* only equalities with the given items fix a field */
    BY_CONSTANTS, /* constants do too */
    BY_GROUPS,    /* and so does GROUP BY */
} reach;

static bool is_same(qr_field a, qr_field b)
{
    return a.item == b.item && a.output == b.output;
}

static bool has_one_value(const joins *j, qr_field field, reach by)
{
    QR_EACH (constant, j->constants)
        if (by >= BY_CONSTANTS && is_same(*constant, field))
            return true;
    return by >= BY_GROUPS && qr_groups_by(j->select, field.item, field.output);
}

static bool is_fixed(const joins *j, qr_field field, item_set fixed, reach by)
{
    QR_EACH (equal, j->equalities) {
        if (!is_same(equal->left, field) && !is_same(equal->right, field))
            continue;
        qr_field other = is_same(equal->left, field) ? equal->right : equal->left;
        if (set_of(j, other.item) & fixed || has_one_value(j, other, by))
            return true;
    }
    return has_one_value(j, field, by);
}

static bool has_fixed_key(const joins *j, size_t position, item_set fixed, reach by)
{
    QR_EACH (candidate, j->keys_of[position]) {
        size_t count = 0;
        QR_EACH (output, *candidate)
            count += is_fixed(j, (qr_field){j->items.items[position], *output}, fixed, by);
        if (count == candidate->count)
            return true;
    }
    return false;
}

/* The items that have one row at most for each combination of rows of `fixed`. */
static item_set closure(const joins *j, item_set fixed, reach by)
{
    for (item_set before = ~fixed; before != fixed;) {
        before = fixed;
        for (size_t i = 0; i < j->items.count; i++)
            if (!(fixed & ITEM(i)) && has_fixed_key(j, i, fixed, by))
                fixed |= ITEM(i);
    }
    return fixed;
}

/* Fan-out */

/* A table outside `fixed` that is on the many side of a join with one inside; NULL for none. */
static const qr_node *repeater_of(const joins *j, item_set fixed)
{
    for (size_t many = 0; many < j->items.count; many++) {
        const qr_node *item = j->items.items[many];
        if (fixed & ITEM(many) || !item->table || item->table->kind != QR_TABLE)
            continue;
        for (size_t one = 0; one < j->items.count; one++)
            if (fixed & ITEM(one) && has_fixed_key(j, one, ITEM(many), BY_JOINS) &&
                !has_fixed_key(j, one, 0, BY_JOINS))
                return item;
    }
    return NULL;
}

/* count(*) is sound if the rows that it counts are those of some one table. */
static const qr_node *repeater_of_all(const joins *j)
{
    const qr_node *repeater = NULL;
    for (size_t i = 0; i < j->items.count; i++) {
        item_set fixed = closure(j, ITEM(i), BY_GROUPS);
        repeater = repeater_of(j, fixed);
        if (!repeater)
            break;
    }
    return repeater;
}

/* The items whose values an aggregate takes, leaving out those that it only tests. */
static item_set takes(const joins *j, const qr_node *value)
{
    if (!value || (value->type == QR_TYPE_BOOLEAN && value->kind != QR_NODE_COLUMN))
        return 0;
    if (value->kind == QR_NODE_COLUMN || value->kind == QR_NODE_QUERY)
        return reads(j, value) & ~OUTER_ROW;
    item_set found = 0;
    for (size_t i = value->kind == QR_NODE_CASE || value->kind == QR_NODE_WHEN;
         i < value->children.count; i++)
        found |= takes(j, QR_CHILD(value, i));
    return found;
}

static bool is_grouped(const joins *j, const qr_node *value)
{
    qr_field field = qr_field_of(value);
    return field.item && qr_groups_by(j->select, field.item, field.output);
}

static void check_aggregate(const joins *j, qr_node *call)
{
    bool counts = qr_equal_caseless(call->text, "count");
    const qr_node *value = QR_CHILD(QR_CHILD(call, QR_CALL_ARGUMENTS), 0);
    item_set read = takes(j, value);
    /* Counting a column of the very row that makes the group is a way to count its matches. */
    if (counts && (is_grouped(j, value) || !(read & ~closure(j, 0, BY_GROUPS))))
        read = 0;
    const qr_node *repeater =
        read ? repeater_of(j, closure(j, read, BY_GROUPS)) : repeater_of_all(j);
    if (repeater)
        qr_warn(j->linter, QR_WARN_FAN_OUT, call,
                qr_format(j->linter->arena,
                          "%s takes a row once for each matching row of %s. %s before joining, or "
                          "filter with EXISTS.",
                          qr_lint_quote(j->linter, call), repeater->table->name,
                          counts ? "Count DISTINCT keys, aggregate" : "Aggregate"));
}

static qr_walk_step check_aggregates(qr_node *node, void *context)
{
    joins *j = context;
    if (qr_is_aggregate(j->linter->dialect, node) && !(node->flags & QR_FLAG_DISTINCT) &&
        QR_CHILD(node, QR_CALL_ARGUMENTS) && qr_word_listed(" avg count sum total ", node->text) &&
        j->aggregate_count++ < MAX_AGGREGATES)
        check_aggregate(j, node);
    return node->kind == QR_NODE_QUERY ? QR_WALK_PAST : QR_WALK_INTO;
}

/* Missing conditions */

static item_set linked_to(const joins *j, item_set items)
{
    for (item_set before = 0; before != items;) {
        before = items;
        QR_EACH (link, j->links)
            items |= *link & items ? *link : 0;
    }
    return items;
}

static const char *first_name(const joins *j, item_set items)
{
    const char *name = qr_node_source_name(j->items.items[__builtin_ctzll(items)]);
    return name ? name : "a subquery";
}

/* Returns the items under `from`, but for those in `single`, which multiply nothing. */
static item_set check_conditions(const joins *j, qr_node *from, item_set single)
{
    if (from->kind != QR_NODE_JOIN)
        return set_of(j, from) & ~single;
    item_set left = check_conditions(j, QR_CHILD(from, QR_JOIN_LEFT), single);
    item_set right = check_conditions(j, QR_CHILD(from, QR_JOIN_RIGHT), single);
    const qr_node *on = QR_CHILD(from, QR_JOIN_ON);
    bool is_deliberate = (from->flags & QR_FLAG_CROSS && !(from->flags & QR_FLAG_COMMA)) ||
                         QR_CHILD(from, QR_JOIN_USING) || (on && !reads(j, on));
    if (left && right && !is_deliberate && !(linked_to(j, left) & right))
        qr_warn(j->linter, QR_WARN_CROSS_JOIN, from,
                qr_format(j->linter->arena,
                          "No condition relates %s to %s, so every row of one is paired with every "
                          "row of the other.",
                          first_name(j, left), first_name(j, right)));
    return left | right;
}

/* Reading the SELECT */

static void add_link(joins *j, item_set items)
{
    QR_EACH (link, j->links)
        if (*link & items) {
            *link |= items;
            return;
        }
    if (items)
        QR_PUSH(j->linter->arena, j->links, items);
}

static void add_condition(joins *j, qr_node *condition)
{
    qr_nodes conjuncts = qr_conjuncts(j->linter->arena, condition);
    QR_EACH (test, conjuncts) {
        add_link(j, reads(j, *test));
        if ((*test)->kind != QR_NODE_COMPARE || !qr_equal((*test)->text, "="))
            continue;
        for (size_t side = 0; side < 2; side++) {
            qr_field field = qr_field_of(QR_CHILD(*test, side));
            if (field.item && !(reads(j, QR_CHILD(*test, 1 - side)) & ~OUTER_ROW))
                QR_PUSH(j->linter->arena, j->constants, field);
        }
    }
}

static void add_equalities(joins *j, qr_equalities equalities)
{
    QR_EACH (equal, equalities) {
        QR_PUSH(j->linter->arena, j->equalities, *equal);
        add_link(j, set_of(j, equal->left.item) | set_of(j, equal->right.item));
    }
}

/* a = b and b = c give a = c. */
static void add_implied_equalities(joins *j)
{
    size_t written = j->equalities.count;
    for (size_t first = 0; first < written; first++)
        for (size_t second = 0; second < first && j->equalities.count < MAX_EQUALITIES; second++) {
            qr_equality a = j->equalities.items[first], b = j->equalities.items[second];
            if (is_same(a.right, b.left) || is_same(a.right, b.right))
                a = (qr_equality){a.right, a.left};
            if (is_same(a.left, b.right))
                b = (qr_equality){b.right, b.left};
            if (is_same(a.left, b.left) && a.right.item != b.right.item)
                QR_PUSH(j->linter->arena, j->equalities, {a.right, b.right});
        }
}

static void add_from(joins *j, qr_node *from)
{
    if (from->kind != QR_NODE_JOIN) {
        add_link(j, reads(j, from) & ~OUTER_ROW); /* a lateral item reads its neighbours */
        return;
    }
    j->join_flags |= from->flags;
    add_from(j, QR_CHILD(from, QR_JOIN_LEFT));
    add_from(j, QR_CHILD(from, QR_JOIN_RIGHT));
    add_condition(j, QR_CHILD(from, QR_JOIN_ON));
    add_equalities(j, qr_equalities_of(j->linter->arena, from));
}

void qr_lint_joins(const qr_linter *linter, qr_node *select, qr_node *order)
{
    qr_node *from = select->kind == QR_NODE_SELECT ? QR_CHILD(select, QR_SELECT_FROM) : NULL;
    if (!from || from->kind != QR_NODE_JOIN)
        return;
    joins j = {linter, select, qr_from_items(linter->arena, from)};
    if (j.items.count > QR_MAX_INSPECTED_ITEMS)
        return;
    add_from(&j, from);
    add_condition(&j, QR_CHILD(select, QR_SELECT_WHERE));
    add_equalities(&j, qr_equalities_in(linter->arena, QR_CHILD(select, QR_SELECT_WHERE)));
    size_t term_count = qr_node_children(QR_CHILD(select, QR_SELECT_GROUP)).count;
    if (j.equalities.count + j.constants.count + term_count > MAX_EQUALITIES)
        return;
    j.keys_of = QR_NEW_ARRAY(linter->arena, keys, j.items.count);
    for (size_t i = 0; i < j.items.count; i++)
        j.keys_of[i] = find_keys(&j, j.items.items[i]);

    check_conditions(&j, from, closure(&j, 0, BY_CONSTANTS));
    if (j.join_flags & (QR_FLAG_SEMI | QR_FLAG_ASOF)) /* these match once at most */
        return;
    add_implied_equalities(&j);
    for (size_t i = 0; i < j.items.count; i++)
        if (j.items.items[i]->table)
            add_likely_keys(&j, j.items.items[i], &j.keys_of[i]);
    qr_node_walk(QR_CHILD(select, QR_SELECT_ITEMS), check_aggregates, &j);
    qr_node_walk(QR_CHILD(select, QR_SELECT_HAVING), check_aggregates, &j);
    qr_node_walk(order, check_aggregates, &j);
}
