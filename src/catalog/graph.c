/* graph.c: the tables as a graph of joins. */
#include "catalog/ranking.h"

#define MAX_BRIDGES 2

bool qr_numbers_have(qr_numbers numbers, size_t number)
{
    QR_EACH (item, numbers)
        if (*item == number)
            return true;
    return false;
}

static void group_by_schema(qr_arena *arena, const qr_schema *schema, qr_graph *graph)
{
    qr_map first_in = {0};
    for (size_t i = 0; i < graph->table_count; i++) {
        size_t **first = (size_t **)qr_map_at(arena, &first_in, schema->tables.items[i].schema);
        graph->group[i] = *first ? **first : graph->group_count++;
        *first = &graph->group[i];
    }
}

static void group_by_joins(qr_arena *arena, qr_graph *graph)
{
    bool *seen = QR_NEW_ARRAY(arena, bool, graph->table_count);
    qr_numbers pending = {0};
    graph->group_count = 0;
    for (size_t start = 0; start < graph->table_count; start++) {
        if (seen[start])
            continue;
        QR_PUSH(arena, pending, start);
        while (pending.count) {
            size_t table = pending.items[--pending.count];
            if (seen[table])
                continue;
            seen[table] = true;
            graph->group[table] = graph->group_count;
            QR_EACH (neighbour, graph->neighbours[table])
                QR_PUSH(arena, pending, *neighbour);
        }
        graph->group_count++;
    }
}

qr_graph qr_graph_make(qr_arena *arena, const qr_catalog *catalog)
{
    const qr_schema *schema = catalog->view->schema;
    size_t count = catalog->table_count;
    qr_graph graph = {count, QR_NEW_ARRAY(arena, qr_numbers, count),
                      QR_NEW_ARRAY(arena, size_t, count)};
    QR_EACH (table, schema->tables) {
        QR_EACH (key, table->foreign_keys) {
            const qr_table *parent = qr_schema_table(schema, key->parent_schema, key->parent_table);
            if (!parent || parent == table)
                continue;
            size_t from = qr_table_number(catalog, table), to = qr_table_number(catalog, parent);
            QR_PUSH(arena, graph.neighbours[from], to);
            QR_PUSH(arena, graph.neighbours[to], from);
        }
    }
    group_by_schema(arena, schema, &graph);
    if (graph.group_count == 1)
        group_by_joins(arena, &graph);
    return graph;
}

typedef struct {
    bool reached;
    size_t steps, from;
    float worth; /* of the tables on the way */
} visit;

/* Searches breadth first, and gives the chosen table that is best reached, or `start`. */
static size_t search(const qr_graph *graph, qr_arena *arena, const float *scores, size_t start,
                     qr_numbers chosen, visit *visits)
{
    qr_numbers queue = {0};
    QR_PUSH(arena, queue, start);
    visits[start].reached = true;
    for (size_t i = 0; i < queue.count && visits[queue.items[i]].steps <= MAX_BRIDGES; i++) {
        size_t table = queue.items[i];
        visit onward = {true, visits[table].steps + 1, table,
                        visits[table].worth + (scores ? scores[table] : 0)};
        QR_EACH (neighbour, graph->neighbours[table]) {
            visit *known = &visits[*neighbour];
            if (!known->reached)
                QR_PUSH(arena, queue, *neighbour);
            if (!known->reached || (known->steps == onward.steps && known->worth < onward.worth))
                *known = onward;
        }
    }
    size_t best = start;
    QR_EACH (table, chosen)
        if (visits[*table].reached && (best == start || visits[*table].steps < visits[best].steps))
            best = *table;
    return best;
}

void qr_graph_add_joined(const qr_graph *graph, qr_arena *arena, const float *scores, size_t table,
                         size_t limit, qr_numbers *chosen)
{
    if (qr_numbers_have(*chosen, table))
        return;
    visit *visits = QR_NEW_ARRAY(arena, visit, graph->table_count);
    size_t end = search(graph, arena, scores, table, *chosen, visits);
    QR_PUSH(arena, *chosen, table);
    if (end == table || chosen->count + visits[end].steps - 1 > limit)
        return;
    for (size_t bridge = visits[end].from; bridge != table; bridge = visits[bridge].from)
        QR_PUSH(arena, *chosen, bridge);
}
