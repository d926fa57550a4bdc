/* shape.h: what scoring reads from the bound tree of a query. */
#pragma once

#include "eval/compare.h"
#include "sql/tree.h"

/* By its hardest part: 1 one table, 2 joins or groups, 3 subqueries or set operations, 4 common
 * table expressions or window functions, 5 recursion. */
int qr_query_level(qr_node *query);
qr_row_order qr_query_row_order(const qr_node *query);

/* The same text for queries that differ only in literal values, aliases, and the order of output
 * columns, conditions and inner joins. */
const char *qr_query_structure(qr_arena *arena, const qr_node *node);

/* A query without its LIMIT and OFFSET, and with its sort keys among its columns:
 *
 *   SELECT name FROM city ORDER BY size DESC LIMIT 3
 *   => SELECT name, size FROM city ORDER BY size DESC
 */
typedef struct {
    qr_node *tree; /* not bound */
    QR_LIST(size_t) keys;
    size_t offset;
} qr_unlimited;

/* False when the query has no ties to break, or showing its keys would change its rows. */
bool qr_query_unlimited(qr_arena *arena, const qr_node *query, qr_unlimited *unlimited);
