/* repair.h: mending a model's query without asking the model again.
 *
 * For any model, repair only does what has one possible meaning: the one table that has the column,
 * this dialect's spelling of a function, a value's stored case. A steered model's query is also
 * completed by guessing along the keys. A value that the data lacks is never swapped for another.
 */
#pragma once

#include "engine/ask/asking.h"
#include "sql/bind.h"
#include "sql/inspect.h"

typedef struct {
    const qr_asking *asking;
    qr_arena *arena;
    qr_node *tree;
    qr_strings done;   /* what was changed, for the trace */
    double guesswork;  /* how much of that was a guess, as a penalty */
    qr_strings absent; /* a sentence for each compared value that its column lacks */
} qr_repair;

/* Gives the mended SQL, or `sql` itself when nothing was or could be done. Fails only when the
 * request was stopped. */
QR_CHECKED bool qr_repair_sql(const qr_asking *asking, const char **sql, qr_repair *repair,
                              qr_error *err);

/* The passes, for repair.c. Each returns whether it changed the tree. */
void qr_repair_note(qr_repair *repair, double guesswork, const char *format, ...) QR_PRINTF(3, 4);
/* The nodes of one kind under `node`, parents first. */
typedef enum {
    QR_THIS_QUERY, /* not those in subqueries */
    QR_ALL_QUERIES,
} qr_depth;
qr_nodes qr_nodes_of(qr_arena *arena, qr_node *node, qr_node_kind kind, qr_depth depth);

/* dialect.c: `culprit` is what qr_check refused. */
bool qr_repair_dialect(qr_repair *repair, qr_node *culprit);
/* names.c: after qr_bind failed. */
bool qr_repair_name(qr_repair *repair, const qr_binding *binding, qr_code code);
/* joins.c. */
bool qr_repair_joins(qr_repair *repair, qr_node *select, bool conditions_bound);
bool qr_repair_drop_unused(qr_repair *repair, qr_node *query);
/* Mends `x IN (SELECT y ...)` where x is missing, or x and y stand for different things. */
bool qr_repair_membership(qr_repair *repair, qr_node *select, const qr_node *unknown);
/* Joins from the SELECT's tables to `table` along keys. NULL when there is no short way. */
qr_node *qr_join_table(qr_repair *repair, qr_node *select, const qr_table *table);
/* How many joins that would take; -1 when there is no short way. */
int qr_join_distance(qr_repair *repair, qr_node *select, const qr_table *table);
/* groups.c: on a bound tree. */
bool qr_repair_groups(qr_repair *repair, qr_node *query);
/* both.c: on a bound tree. */
bool qr_repair_both(qr_repair *repair, qr_node *query);
/* negation.c: on a bound tree. */
bool qr_repair_negation(qr_repair *repair, qr_node *query);
/* values.c: on a bound tree. */
bool qr_repair_values(qr_repair *repair);
