/* attach.c: give the policy's CTEs to the query that reads them.
 *
 * DuckDB takes a CTE that a correlated subquery reads to be correlated itself, and then refuses the
 * outer joins around it. MariaDB loses sight of outer CTEs inside the WITH of a subquery. Trino
 * holds every CTE of a WITH RECURSIVE to the rules for recursion. There the CTEs are written out at
 * each use, but for the heaviest.
 */
#include "sql/policy/parts.h"

typedef struct {
    qr_node *query;
    size_t weight; /* how many tables it names */
} written;

typedef struct {
    qr_arena *arena;
    qr_map by_name; /* written */
    size_t weight;
} writer;

static qr_walk_step write_out_table(qr_node *node, void *context)
{
    writer *w = context;
    if (node->kind != QR_NODE_TABLE)
        return QR_WALK_INTO;
    const written *cte =
        QR_CHILD(node, QR_FROM_SCHEMA) ? NULL : qr_map_get(&w->by_name, node->text);
    w->weight += cte ? cte->weight : 1;
    if (cte)
        qr_turn_into_subquery(w->arena, node, cte->query);
    return QR_WALK_PAST;
}

/* The CTE's query, with the CTE's names for its columns. */
static qr_node *query_of(qr_arena *arena, const qr_node *cte)
{
    qr_node *columns = QR_CHILD(cte, QR_CTE_COLUMNS);
    if (!columns)
        return QR_CHILD(cte, QR_CTE_QUERY);
    qr_strings names = {0};
    QR_EACH (name, columns->children)
        QR_PUSH(arena, names, (*name)->text);
    qr_node *from = QR_NODE(arena, QR_NODE_DERIVED, NULL, qr_node_name(arena, cte->text), columns,
                            QR_CHILD(cte, QR_CTE_QUERY));
    return qr_select_from(arena, names, from, NULL);
}

/* Returns the CTEs that remain. */
static qr_nodes write_out(qr_arena *arena, qr_nodes ctes, qr_node *query)
{
    writer w = {arena};
    qr_nodes remaining = {0};
    QR_EACH (shared, ctes) {
        qr_node *cte = qr_node_copy(arena, *shared);
        w.weight = 0;
        qr_node_walk(cte, write_out_table, &w);
        if (w.weight > QR_MAX_INLINE_WEIGHT || cte->flags & QR_FLAG_MATERIALIZED) {
            QR_PUSH(arena, remaining, cte);
            continue;
        }
        written *entry = QR_NEW(arena, written);
        *entry = (written){query_of(arena, cte), QR_MAX(w.weight, 1)};
        *qr_map_at(arena, &w.by_name, cte->text) = entry;
    }
    qr_node_walk(query, write_out_table, &w);
    return remaining;
}

void qr_attach_ctes(qr_arena *arena, const qr_dialect *dialect, qr_nodes ctes, qr_node *query)
{
    if (qr_dialect_has(dialect, QR_HAS_FRAGILE_CTES))
        ctes = write_out(arena, ctes, query);
    if (!ctes.count)
        return;
    qr_node **with = &QR_CHILD(query, QR_QUERY_WITH);
    if (!*with)
        *with = qr_node_make(arena, QR_NODE_WITH, NULL);
    QR_EACH (cte, (*with)->children)
        QR_PUSH(arena, ctes, *cte);
    (*with)->children = ctes;
}
