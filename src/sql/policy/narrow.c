/* narrow.c: find the tests that may be repeated inside a barrier, where the indexes are.
 *
 *   FROM orders o JOIN items i ON i.order_id = o.id WHERE o.id = 7 AND abs(i.total) > 5
 *   => orders: id = 7
 *      items:  order_id IN (SELECT id FROM <visible orders> WHERE id = 7)
 *
 * The query keeps its own conditions, so a test need only pass every row that could matter. One
 * that rejects NULL does so on any side of an outer join below it: the row that is padded with
 * NULLs in place of the missing one is rejected as well. ON filters only the side that its join
 * does not keep.
 */
#include "sql/inspect.h"
#include "sql/policy/parts.h"

#define MAX_HOPS 3
/* Each is copied to every table that it reaches. */
#define MAX_NARROWINGS 16
#define MAX_ROUTED_NODES 1000
#define ROUTE_NODES 10 /* about what one hop adds */

typedef struct {
    qr_input *from, *to;
    const qr_output *key, *column; /* of `from`, and of `to` */
} route;

typedef struct {
    qr_arena *arena;
    const qr_policy *policy;
    const qr_dialect *dialect;
    qr_narrow_mode mode;
    qr_nodes items;
    qr_inputs inputs; /* one for each of `items` */
    uint32_t join_flags;
    bool blends_columns; /* a bare name may take its value from either side of a join */
    QR_LIST(route) routes;
} planner;

/* The inputs that a condition filters. */
typedef struct {
    size_t first, end;
} range;

static qr_input *input_of(const planner *p, range within, const qr_node *item)
{
    for (size_t i = within.first; i < within.end; i++)
        if (p->items.items[i] == item)
            return &p->inputs.items[i];
    return NULL;
}

static range everything(const planner *p)
{
    return (range){0, p->items.count};
}

static void narrow(const planner *p, qr_input *input, const qr_output *output, qr_narrowing test)
{
    bool pads_rows = p->join_flags & (QR_FLAG_LEFT | QR_FLAG_RIGHT);
    bool is_computed = output->column && output->column->generation;
    if (!input || is_computed || (test.keeps_null && pads_rows) ||
        input->narrowings.count >= MAX_NARROWINGS)
        return;
    test.column = output - input->item->outputs->items;
    if (test.column < input->item->outputs->count)
        QR_PUSH(p->arena, input->narrowings, test);
}

static bool leads_key(const qr_output *output)
{
    const qr_table *table = output->table;
    if (!table || !output->column)
        return false;
    QR_EACH (key, table->unique_keys)
        if (qr_equal(key->items[0], output->column->name))
            return true;
    return table->primary_key.count && qr_equal(table->primary_key.items[0], output->column->name);
}

/* Tests against constants and outer rows */

typedef struct {
    const planner *p;
    qr_field subject;
    qr_narrowing narrowing;
} candidate;

static bool is_subject(const candidate *c, const qr_node *node)
{
    return node->kind == QR_NODE_COLUMN && node->source == c->subject.item &&
           node->output == c->subject.output &&
           (QR_CHILD(node, QR_COLUMN_TABLE) || !c->p->blends_columns);
}

static bool is_outer_value(const candidate *c, const qr_node *node)
{
    const planner *p = c->p;
    qr_field outer = qr_field_of(node);
    if (!outer.item || input_of(p, everything(p), outer.item) ||
        !qr_dialect_has(p->dialect, QR_HAS_CORRELATED_FROM))
        return false;
    const char *qualifier = qr_node_text(QR_CHILD(node, QR_COLUMN_TABLE));
    /* Without an index, a test for each outer row would be slower than the hash that it rules out.
     */
    bool prevents_hash = p->mode == QR_NARROW_MEMBERSHIP &&
                         qr_dialect_has(p->dialect, QR_HAS_HASHED_SUBQUERIES) &&
                         !leads_key(c->subject.output);
    return qualifier && !qr_starts_with(qr_lower(p->arena, qualifier), QR_OWN_PREFIX) &&
           !prevents_hash && qr_are_comparable(p->dialect, c->subject.output->type, node->type);
}

static bool is_operand(candidate *c, const qr_node *node)
{
    const qr_dialect *dialect = c->p->dialect;
    qr_type type = c->subject.output->type;
    if (node->kind == QR_NODE_LIST) {
        QR_EACH (member, node->children)
            if (!qr_is_safe_operand(dialect, type, *member))
                return false;
        return true;
    }
    if (qr_is_safe_operand(dialect, type, node) || qr_is_safe_bound(dialect, type, node))
        return true;
    c->narrowing.correlated = true;
    return is_outer_value(c, node);
}

static bool is_test(candidate *c, const qr_node *node)
{
    qr_node_kind kind = node->kind;
    if (kind == QR_NODE_OR || kind == QR_NODE_AND) {
        QR_EACH (operand, node->children)
            if (!is_test(c, *operand))
                return false;
        return true;
    }
    bool compares = kind == QR_NODE_COMPARE && qr_word_listed(" = < <= > >= ", node->text);
    if (node->flags & QR_FLAG_NEGATED || node->children.count < 2)
        return false;
    c->narrowing.pinpoints &= kind == QR_NODE_IN || (compares && qr_equal(node->text, "="));
    const qr_node *left = QR_CHILD(node, 0), *right = QR_CHILD(node, 1);
    if (!left || !right)
        return false;
    if (compares && is_subject(c, right))
        return is_operand(c, left);
    if (!is_subject(c, left))
        return false;
    if (kind == QR_NODE_IS && qr_equal(node->text, "IS") && right->kind == QR_NODE_NULL)
        return c->narrowing.keeps_null = true;
    if (kind == QR_NODE_LIKE)
        return qr_is_safe_pattern(node);
    if (kind == QR_NODE_BETWEEN)
        return is_operand(c, right) && is_operand(c, QR_CHILD(node, 2));
    return (compares || kind == QR_NODE_IN) && is_operand(c, right);
}

static qr_node *with_hole(candidate *c, const qr_node *node)
{
    if (!node)
        return NULL;
    c->narrowing.size++;
    if (is_subject(c, node))
        return qr_node_make(c->p->arena, QR_NODE_PARAMETER, "column");
    qr_node *copy = qr_node_with(c->p->arena, node->kind, node->text, node->children.items,
                                 node->children.count);
    copy->flags = node->flags;
    QR_EACH (child, copy->children)
        *child = with_hole(c, *child);
    return copy;
}

static qr_walk_step find_subject(qr_node *node, void *context)
{
    candidate *c = context;
    c->subject = qr_field_of(node);
    if (c->subject.item && input_of(c->p, everything(c->p), c->subject.item))
        return QR_WALK_STOP;
    return node->kind == QR_NODE_QUERY ? QR_WALK_PAST : QR_WALK_INTO;
}

static void add_tests(const planner *p, qr_node *condition, range filtered)
{
    qr_nodes conjuncts = qr_conjuncts(p->arena, condition);
    QR_EACH (conjunct, conjuncts) {
        candidate c = {p, .narrowing.pinpoints = true};
        if (qr_node_walk(*conjunct, find_subject, &c) || !is_test(&c, *conjunct))
            continue;
        c.narrowing.test = with_hole(&c, *conjunct);
        narrow(p, input_of(p, filtered, c.subject.item), c.subject.output, c.narrowing);
    }
}

/* Tests that follow a join */

static void add_route(planner *p, qr_field from, qr_field to, range filtered)
{
    route r = {input_of(p, everything(p), from.item), input_of(p, filtered, to.item), from.output,
               to.output};
    if (r.from && r.to && from.item->kind == QR_NODE_TABLE && from.item->table &&
        from.item->table->kind == QR_TABLE && from.output->column &&
        !from.output->column->generation &&
        qr_are_comparable(p->dialect, from.output->type, to.output->type))
        QR_PUSH(p->arena, p->routes, r);
}

static void add_routes(planner *p, qr_equalities equalities, range filtered)
{
    if (p->blends_columns || !qr_dialect_has(p->dialect, QR_HAS_INDEXES))
        return;
    QR_EACH (equal, equalities) {
        add_route(p, equal->right, equal->left, filtered);
        /* In SQLite the left operand's collation decides, so text cannot change sides. */
        if (!qr_dialect_has(p->dialect, QR_HAS_LEFT_COLLATION) ||
            qr_type_is_number(equal->left.output->type))
            add_route(p, equal->left, equal->right, filtered);
    }
}

/* In how few hops the input is pinpointed; past MAX_HOPS when it is not. */
static int distance(const qr_input *input)
{
    int hops = MAX_HOPS + 1;
    QR_EACH (narrowing, input->narrowings)
        if (narrowing->pinpoints && !narrowing->correlated)
            hops = QR_MIN(hops, narrowing->hops);
    return hops;
}

static bool is_pinpointed_by_key(const qr_input *input)
{
    QR_EACH (narrowing, input->narrowings)
        if (narrowing->pinpoints && leads_key(&input->item->outputs->items[narrowing->column]))
            return true;
    return false;
}

/* PostgreSQL misjudges how few rows a chain of IN leaves, but looks an array up in an index. With
 * no index to use, a long array would be searched anew for every row. */
static qr_node *is_among(const planner *p, route r, qr_node *keys)
{
    qr_node *hole = qr_node_make(p->arena, QR_NODE_PARAMETER, "column");
    if (!qr_dialect_has(p->dialect, QR_HAS_ARRAYS) ||
        !(leads_key(r.column) || is_pinpointed_by_key(r.from)))
        return QR_NODE(p->arena, QR_NODE_IN, NULL, hole, keys);
    qr_node *array = QR_NODE(p->arena, QR_NODE_ARRAY, NULL, keys);
    array->flags = QR_FLAG_OF_QUERY;
    return QR_NODE(p->arena, QR_NODE_COMPARE, "=", hole,
                   QR_NODE(p->arena, QR_NODE_QUANTIFIED, "ANY", array));
}

static void follow_route(const planner *p, route r, int hops)
{
    qr_narrowings movable = {0};
    size_t size = 0;
    QR_EACH (narrowing, r.from->narrowings)
        if (!narrowing->correlated && narrowing->hops < hops) {
            QR_PUSH(p->arena, movable, *narrowing);
            size += narrowing->size;
        }
    if (size > MAX_ROUTED_NODES)
        return;
    const qr_table *table = r.from->item->table;
    /* Only visible rows may choose which rows of the other side get evaluated. */
    qr_node *rows = qr_entry_rows(p->arena, qr_entry_of_visible(p->policy, table));
    qr_node *keys = qr_select_from(p->arena, (qr_strings){&(const char *){r.key->column->name}, 1},
                                   rows, qr_narrowings_condition(p->arena, movable, table));
    qr_node *test = is_among(p, r, keys);
    narrow(
        p, r.to, r.column,
        (qr_narrowing){.test = test, .pinpoints = true, .size = size + ROUTE_NODES, .hops = hops});
}

static void follow_routes(const planner *p)
{
    for (int hops = 1; hops <= MAX_HOPS; hops++)
        QR_EACH (r, p->routes)
            if (distance(r->from) == hops - 1 && !is_pinpointed_by_key(r->to) &&
                (distance(r->to) > MAX_HOPS || is_pinpointed_by_key(r->from)))
                follow_route(p, *r, hops);
}

/* Returns the inputs under `from`, the first of which is number `first`. */
static range add_join_tests(planner *p, const qr_node *from, size_t first)
{
    if (from->kind != QR_NODE_JOIN)
        return (range){first, first + 1};
    range left = add_join_tests(p, QR_CHILD(from, QR_JOIN_LEFT), first);
    range right = add_join_tests(p, QR_CHILD(from, QR_JOIN_RIGHT), left.end);
    range filtered = {from->flags & QR_FLAG_LEFT ? right.first : left.first,
                      from->flags & QR_FLAG_RIGHT ? left.end : right.end};
    add_tests(p, QR_CHILD(from, QR_JOIN_ON), filtered);
    add_routes(p, qr_equalities_of(p->arena, from), filtered);
    return (range){left.first, right.end};
}

/* Tests on the results of a SELECT */

static qr_walk_step stop_at_summary(qr_node *node, void *context)
{
    const planner *p = context;
    bool summarises = node->kind == QR_NODE_CALL &&
                      qr_dialect_function(p->dialect, node->text) != QR_FUNCTION_SCALAR;
    return summarises ? QR_WALK_STOP : QR_WALK_INTO;
}

static qr_walk_step stop_at_other_rows(qr_node *node, void *context)
{
    (void)context;
    bool reads_other_rows = node->kind == QR_NODE_GROUPS ||
                            (node->kind == QR_NODE_CALL && QR_CHILD(node, QR_CALL_OVER));
    return reads_other_rows ? QR_WALK_STOP : QR_WALK_INTO;
}

/* Whether testing this field before the SELECT leaves the same results as testing them after. */
static bool passes_through(const planner *p, const qr_node *select, qr_field field)
{
    qr_node *items = QR_CHILD(select, QR_SELECT_ITEMS), *groups = QR_CHILD(select, QR_SELECT_GROUP);
    if (p->blends_columns || select->flags & QR_FLAG_WITH_ROLLUP ||
        QR_CHILD(select, QR_SELECT_QUALIFY) || QR_CHILD(select, QR_SELECT_DISTINCT_ON) ||
        !qr_node_walk(items, stop_at_other_rows, NULL) ||
        !qr_node_walk(groups, stop_at_other_rows, NULL))
        return false;
    /* Texts that one collation puts in a group, a test may tell apart. */
    if ((groups || select->flags & QR_FLAG_DISTINCT) && field.output->type != QR_TYPE_INTEGER)
        return false;
    if (groups)
        return qr_groups_by(select, field.item, field.output);
    return !QR_CHILD(select, QR_SELECT_HAVING) && qr_node_walk(items, stop_at_summary, (void *)p);
}

static void add_wanted(const planner *p, const qr_node *select, qr_narrowings wanted)
{
    QR_EACH (narrowing, wanted) {
        qr_field field = qr_result_field(select, p->items, narrowing->column);
        if (field.item && !narrowing->correlated && passes_through(p, select, field))
            narrow(p, input_of(p, everything(p), field.item), field.output, *narrowing);
    }
}

static void survey_joins(planner *p, const qr_node *from)
{
    if (from->kind != QR_NODE_JOIN)
        return;
    p->join_flags |= from->flags;
    p->blends_columns |= from->flags & QR_FLAG_RIGHT &&
                         (from->flags & QR_FLAG_NATURAL || QR_CHILD(from, QR_JOIN_USING));
    survey_joins(p, QR_CHILD(from, QR_JOIN_LEFT));
    survey_joins(p, QR_CHILD(from, QR_JOIN_RIGHT));
}

qr_inputs qr_narrow_inputs(qr_arena *arena, const qr_policy *policy, const qr_node *select,
                           qr_narrowings wanted, qr_narrow_mode mode)
{
    qr_node *from = QR_CHILD(select, QR_SELECT_FROM), *where = QR_CHILD(select, QR_SELECT_WHERE);
    planner p = {arena, policy, policy->visible.dialect, mode, qr_from_items(arena, from)};
    QR_EACH (item, p.items)
        QR_PUSH(arena, p.inputs, {*item});
    if (!from || mode == QR_NARROW_NOT || p.items.count > QR_MAX_INSPECTED_ITEMS)
        return p.inputs;
    survey_joins(&p, from);
    if (p.join_flags & (QR_FLAG_SEMI | QR_FLAG_ASOF))
        return p.inputs;

    add_wanted(&p, select, wanted);
    add_tests(&p, where, everything(&p));
    add_routes(&p, qr_equalities_in(arena, where), everything(&p));
    add_join_tests(&p, from, 0);
    follow_routes(&p);
    return p.inputs;
}

static qr_walk_step fill_hole(qr_node *node, void *column)
{
    if (node->kind == QR_NODE_PARAMETER)
        *node = *(qr_node *)column;
    return QR_WALK_INTO;
}

qr_node *qr_narrowings_condition(qr_arena *arena, qr_narrowings narrowings, const qr_table *table)
{
    qr_node *condition = NULL;
    QR_EACH (narrowing, narrowings) {
        qr_node *test = qr_node_copy(arena, narrowing->test);
        qr_node_walk(test, fill_hole,
                     qr_node_column(arena, NULL, table->columns.items[narrowing->column].name));
        condition = qr_node_and(arena, condition, test);
    }
    return condition;
}
