/* inspect.h: questions about a bound tree, for the passes that reason about joins and groups. */
#pragma once

#include "sql/tree.h"

/* The passes leave a longer FROM clause alone, since their work grows faster than its length. */
#define QR_MAX_INSPECTED_ITEMS 32

/* The first node of this kind, at any depth; NULL when there is none. */
qr_node *qr_node_find(qr_node *node, qr_node_kind kind);

/* The operands of a condition's ANDs; none when it is NULL. */
qr_nodes qr_conjuncts(qr_arena *arena, qr_node *condition);
/* What a FROM clause joins, from left to right. */
qr_nodes qr_from_items(qr_arena *arena, qr_node *from);

/* A column of a FROM item. */
typedef struct {
    qr_node *item; /* NULL for none */
    const qr_output *output;
} qr_field;

/* The field that an expression is, looking through a select-list alias; none for anything else. */
qr_field qr_field_of(const qr_node *expression);
/* The field of this name, when just one of `items` has it. */
qr_field qr_field_named(qr_nodes items, const char *name);
/* The field that a SELECT's result column is, unchanged. `items` are its FROM items. */
qr_field qr_result_field(const qr_node *select, qr_nodes items, size_t position);

/* Two fields that a join makes equal. */
typedef struct {
    qr_field left, right; /* as written */
} qr_equality;
typedef QR_LIST(qr_equality) qr_equalities;

/* Those among a condition's conjuncts. */
qr_equalities qr_equalities_in(qr_arena *arena, qr_node *condition);
/* Those of a join's ON, USING or NATURAL. */
qr_equalities qr_equalities_of(qr_arena *arena, const qr_node *join);

/* Whether a node is a call that aggregates the rows of a group, and not those of a window. */
bool qr_is_aggregate(const qr_dialect *dialect, const qr_node *node);
/* Whether GROUP BY lists this field: as itself, by an alias or by its position. */
bool qr_groups_by(const qr_node *select, const qr_node *item, const qr_output *output);
