/* joins.c: join conditions, written by the program from the keys.
 *
 *   FROM singer JOIN concert
 *   => FROM singer JOIN appearance ON appearance.singer_id = singer.id
 *                  JOIN concert ON concert.id = appearance.concert_id
 */
#include "engine/ask/repair/repair.h"

#include <math.h>

enum {
    MAX_HOPS = 4
};

/* The last join on the best known way to a table. */
typedef struct {
    const qr_table *from;
    const qr_foreign_key *key;
    bool to_parent;
    int hops;
    double cost;
} route;

static const qr_table *parent_of(const qr_schema *schema, const qr_foreign_key *key)
{
    return qr_schema_table(schema, key->parent_schema, key->parent_table);
}

static qr_node *item_for(qr_nodes items, const qr_table *table)
{
    QR_EACH (item, items)
        if ((*item)->table == table)
            return *item;
    return NULL;
}

static void relax(const qr_repair *repair, route *routes, const qr_table *to, route step,
                  qr_nodes wanted)
{
    const qr_asking *asking = repair->asking;
    const qr_table *tables = asking->schema->tables.items, *child = step.to_parent ? step.from : to;
    const route *before = &routes[step.from - tables];
    if (before->hops >= MAX_HOPS || isinf(before->cost))
        return;
    /* Prefer the keys and tables that the question or the query speaks of. Going up to a parent and
     * down to another child pairs rows that merely share it. */
    const qr_column *column = qr_table_column(child, step.key->columns.items[0]);
    step.hops = before->hops + 1;
    step.cost = before->cost + 1 + 0.2 * step.key->inferred - 0.3 * !!item_for(wanted, to) +
                0.6 * (before->to_parent && !step.to_parent) -
                0.3 * qr_link_strength(asking->links, to, NULL) -
                0.2 * qr_link_strength(asking->links, child, column);
    if (step.cost < routes[to - tables].cost)
        routes[to - tables] = step;
}

/* The best way from the items that are there to every table, by the table's place in the schema. */
static route *find_routes(const qr_repair *repair, qr_nodes present, qr_nodes wanted)
{
    const qr_schema *schema = repair->asking->schema;
    route *routes = QR_NEW_ARRAY(repair->arena, route, schema->tables.count);
    for (size_t i = 0; i < schema->tables.count; i++)
        routes[i].cost = item_for(present, &schema->tables.items[i]) ? 0 : INFINITY;
    for (int round = 0; round < MAX_HOPS; round++) {
        QR_EACH (child, schema->tables) {
            QR_EACH (key, child->foreign_keys) {
                const qr_table *parent = parent_of(schema, key);
                if (!parent)
                    continue;
                relax(repair, routes, parent, (route){child, key, true}, wanted);
                relax(repair, routes, child, (route){parent, key, false}, wanted);
            }
        }
    }
    return routes;
}

static qr_node *key_condition(qr_arena *arena, const qr_foreign_key *key, const qr_node *child,
                              const qr_node *parent)
{
    qr_node *condition = NULL;
    for (size_t i = 0; i < key->columns.count; i++) {
        qr_node *left = qr_node_column(arena, qr_node_source_name(child), key->columns.items[i]);
        qr_node *right =
            qr_node_column(arena, qr_node_source_name(parent), key->parent_columns.items[i]);
        condition =
            qr_node_and(arena, condition, QR_NODE(arena, QR_NODE_COMPARE, "=", left, right));
    }
    return condition;
}

/* A FROM clause under construction. */
typedef struct {
    qr_node *from;
    qr_nodes present;
    qr_nodes wanted; /* items to reuse, with their aliases, when the way leads through them */
    uint32_t flags;  /* of the joins to add */
} chain;

static qr_node *extend(qr_repair *repair, chain *c, const route *routes, const qr_table *table)
{
    qr_arena *arena = repair->arena;
    const route *step = &routes[table - repair->asking->schema->tables.items];
    if (!step->from)
        return item_for(c->present, table);
    const qr_node *near = extend(repair, c, routes, step->from);
    qr_node *item = item_for(c->wanted, table);
    if (!item) {
        qr_strings path = repair->asking->schema->search_path;
        bool plain = path.count && qr_equal(path.items[0], table->schema);
        item = qr_node_table(arena, plain ? NULL : table->schema, table->name, NULL);
        item->table = table;
    }
    qr_node *on = step->to_parent ? key_condition(arena, step->key, near, item)
                                  : key_condition(arena, step->key, item, near);
    c->from = QR_NODE(arena, QR_NODE_JOIN, NULL, c->from, item, on);
    c->from->flags = c->flags;
    QR_PUSH(arena, c->present, item);
    return item;
}

int qr_join_distance(qr_repair *repair, qr_node *select, const qr_table *table)
{
    const route *routes = find_routes(
        repair, qr_from_items(repair->arena, QR_CHILD(select, QR_SELECT_FROM)), (qr_nodes){0});
    const route *last = &routes[table - repair->asking->schema->tables.items];
    return isinf(last->cost) ? -1 : last->hops;
}

qr_node *qr_join_table(qr_repair *repair, qr_node *select, const qr_table *table)
{
    chain c = {QR_CHILD(select, QR_SELECT_FROM),
               qr_from_items(repair->arena, QR_CHILD(select, QR_SELECT_FROM))};
    qr_node *item = extend(repair, &c, find_routes(repair, c.present, c.wanted), table);
    QR_CHILD(select, QR_SELECT_FROM) = c.from;
    return item;
}

static bool pairs_columns(const qr_node *condition)
{
    return condition->kind == QR_NODE_COMPARE && qr_equal(condition->text, "=") &&
           QR_CHILD(condition, 0)->kind == QR_NODE_COLUMN &&
           QR_CHILD(condition, 1)->kind == QR_NODE_COLUMN;
}

/* The column that this one refers to, or itself. */
static const qr_column *referent(const qr_schema *schema, const qr_node *node)
{
    QR_EACH (key, node->table->foreign_keys)
        for (size_t i = 0; i < key->columns.count && parent_of(schema, key); i++)
            if (qr_equal(key->columns.items[i], node->column->name))
                return qr_table_column(parent_of(schema, key), key->parent_columns.items[i]);
    return node->column;
}

/* Two keys that stand for different things, or a column paired with its own table. */
static bool is_misjoined(const qr_schema *schema, const qr_node *condition)
{
    const qr_node *left = QR_CHILD(condition, 0), *right = QR_CHILD(condition, 1);
    if (!left->column || !right->column)
        return false;
    const qr_column *a = referent(schema, left), *b = referent(schema, right);
    return left->source == right->source ||
           (a != b && a != right->column && b != left->column &&
            (qr_is_key(left->table, left->column) || qr_is_key(right->table, right->column)));
}

static bool needs_condition(qr_arena *arena, const qr_schema *schema, qr_node *join)
{
    qr_nodes parts = qr_conjuncts(arena, QR_CHILD(join, QR_JOIN_ON));
    bool paired = !parts.count;
    QR_EACH (part, parts) {
        if (pairs_columns(*part) && is_misjoined(schema, *part))
            return true;
        paired |= pairs_columns(*part);
    }
    return !paired;
}

static bool is_plain(qr_nodes items)
{
    QR_EACH (item, items)
        if (!(*item)->table || item_for(items, (*item)->table) != *item)
            return false;
    return items.count > 1;
}

/* What the old conditions said besides pairing columns: filters, which stay. */
static qr_node *find_filters(qr_arena *arena, qr_nodes joins)
{
    qr_node *filters = NULL;
    QR_EACH (join, joins) {
        qr_nodes parts = qr_conjuncts(arena, QR_CHILD(*join, QR_JOIN_ON));
        QR_EACH (part, parts)
            if (!pairs_columns(*part) && (*part)->kind != QR_NODE_NULL)
                filters = qr_node_and(arena, filters, *part);
    }
    return filters;
}

/* Conditions in WHERE that pair two tables would now say the same twice, or something wrong. */
static qr_node *without_pairings(qr_arena *arena, qr_node *where)
{
    qr_node *kept = NULL;
    qr_nodes parts = qr_conjuncts(arena, where);
    QR_EACH (part, parts)
        if (!pairs_columns(*part) || !QR_CHILD(*part, 0)->column || !QR_CHILD(*part, 1)->column ||
            !qr_is_key(QR_CHILD(*part, 0)->table, QR_CHILD(*part, 0)->column) ||
            !qr_is_key(QR_CHILD(*part, 1)->table, QR_CHILD(*part, 1)->column))
            kept = qr_node_and(arena, kept, *part);
    return kept;
}

bool qr_repair_joins(qr_repair *repair, qr_node *select, bool conditions_bound)
{
    qr_arena *arena = repair->arena;
    const qr_schema *schema = repair->asking->schema;
    qr_nodes items = qr_from_items(arena, QR_CHILD(select, QR_SELECT_FROM));
    qr_nodes joins =
        qr_nodes_of(arena, QR_CHILD(select, QR_SELECT_FROM), QR_NODE_JOIN, QR_THIS_QUERY);
    bool needed = !conditions_bound;
    uint32_t outer = 0;
    QR_EACH (join, joins) {
        needed |= conditions_bound && needs_condition(arena, schema, *join);
        outer |= (*join)->flags & (QR_FLAG_LEFT | QR_FLAG_RIGHT);
    }
    QR_EACH (item, items) /* binding may have stopped before it */
        if ((*item)->kind == QR_NODE_TABLE && !(*item)->table && !(*item)->source &&
            qr_schema_tables_named(schema, (*item)->text).count == 1)
            (*item)->table = qr_schema_tables_named(schema, (*item)->text).items[0];
    qr_node *filters = find_filters(arena, joins);
    if (!needed || !is_plain(items) || outer & QR_FLAG_RIGHT || (outer && filters))
        return false;

    chain c = {items.items[0], .wanted = items, .flags = outer};
    QR_PUSH(arena, c.present, items.items[0]);
    QR_EACH (item, items)
        if (!extend(repair, &c, find_routes(repair, c.present, items), (*item)->table))
            return false;
    QR_CHILD(select, QR_SELECT_FROM) = c.from;
    QR_CHILD(select, QR_SELECT_WHERE) =
        qr_node_and(arena, without_pairings(arena, QR_CHILD(select, QR_SELECT_WHERE)), filters);
    qr_repair_note(repair, 0.3 * (c.present.count - items.count),
                   "joined the tables along their keys");
    return true;
}

static bool has_item(qr_nodes items, const qr_node *item)
{
    QR_EACH (each, items)
        if (*each == item)
            return true;
    return false;
}

/* The subquery's only result column, when it is a plain one. */
static qr_node *listed_column(const qr_node *in, qr_node **select)
{
    const qr_node *query = QR_CHILD(in, 1);
    if (query->kind != QR_NODE_QUERY || QR_CHILD(query, QR_QUERY_BODY)->kind != QR_NODE_SELECT)
        return NULL;
    *select = QR_CHILD(query, QR_QUERY_BODY);
    qr_nodes items = qr_node_children(QR_CHILD(*select, QR_SELECT_ITEMS));
    qr_node *column = items.count == 1 ? QR_CHILD(items.items[0], 0) : NULL;
    return column && column->kind == QR_NODE_COLUMN && QR_CHILD(*select, QR_SELECT_FROM) ? column
                                                                                         : NULL;
}

/* film WHERE actor_id NOT IN (SELECT id FROM actor ...)
 * => film WHERE film.id NOT IN (SELECT film.id FROM actor JOIN role ON ... JOIN film ON ...) */
bool qr_repair_membership(qr_repair *repair, qr_node *select, const qr_node *unknown)
{
    qr_arena *arena = repair->arena;
    qr_nodes tests =
        qr_nodes_of(arena, QR_CHILD(select, QR_SELECT_WHERE), QR_NODE_IN, QR_THIS_QUERY);
    qr_nodes outer = qr_from_items(arena, QR_CHILD(select, QR_SELECT_FROM));
    QR_EACH (in, tests) {
        qr_node *inner, *left = QR_CHILD(*in, 0), *right = listed_column(*in, &inner);
        if (!right || left->kind != QR_NODE_COLUMN || !outer.count)
            continue;
        const qr_table *table = outer.items[0]->table;
        if (left == unknown && table && table->primary_key.count == 1) {
            *left = *qr_node_column(arena, qr_node_source_name(outer.items[0]),
                                    table->primary_key.items[0]);
            qr_repair_note(repair, 0.5, "tested the key of %s", table->name);
            return true;
        }
        qr_nodes items = qr_from_items(arena, QR_CHILD(inner, QR_SELECT_FROM));
        if (unknown || !left->column || !right->column || QR_CHILD(inner, QR_SELECT_GROUP) ||
            (has_item(items, right->source) &&
             !is_misjoined(repair->asking->schema,
                           QR_NODE(arena, QR_NODE_COMPARE, "=", left, right))) ||
            qr_join_distance(repair, inner, left->table) < 0)
            continue;
        const qr_node *item = qr_join_table(repair, inner, left->table);
        *right = *qr_node_column(arena, qr_node_source_name(item), left->column->name);
        qr_repair_note(repair, 0.5, "listed %s.%s in the subquery", left->table->name,
                       left->column->name);
        return true;
    }
    return false;
}

static size_t count_uses(qr_arena *arena, qr_node *within, const qr_node *item)
{
    size_t uses = 0;
    qr_nodes columns = qr_nodes_of(arena, within, QR_NODE_COLUMN, QR_ALL_QUERIES);
    QR_EACH (column, columns)
        uses += (*column)->source == item;
    return uses;
}

/* Whether a table at the end of a join does nothing but repeat or drop rows unasked. */
static bool is_unused(qr_repair *repair, qr_node *query, qr_node *join, const qr_node *item)
{
    qr_node *on = QR_CHILD(join, QR_JOIN_ON);
    if (!item->table || !on || !pairs_columns(on) ||
        qr_link_strength(repair->asking->links, item->table, NULL) >= 0.3 ||
        !repair->asking->links->english ||
        count_uses(repair->arena, query, item) != count_uses(repair->arena, on, item))
        return false;
    qr_nodes stars = qr_nodes_of(repair->arena, query, QR_NODE_STAR, QR_THIS_QUERY);
    return !stars.count; /* COUNT(*) may be counting its rows */
}

bool qr_repair_drop_unused(qr_repair *repair, qr_node *query)
{
    qr_nodes joins = qr_nodes_of(repair->arena, query, QR_NODE_JOIN, QR_THIS_QUERY);
    QR_EACH (join, joins) {
        for (int side = QR_JOIN_RIGHT; side >= QR_JOIN_LEFT; side--) {
            const qr_node *item = QR_CHILD(*join, side);
            if (!is_unused(repair, query, *join, item))
                continue;
            qr_repair_note(repair, 0.5, "left out %s, which nothing used", item->text);
            **join = *QR_CHILD(*join, !side);
            return true;
        }
    }
    return false;
}
