/* bind.h: give every name in a query the meaning that the engine will give it. */
#pragma once

#include "sql/tree.h"

#define QR_MAX_FROM_ITEMS 256 /* in one SELECT */
#define QR_MAX_COLUMNS 4096   /* of one SELECT */

typedef struct {
    /* Given. */
    const qr_schema *schema;
    bool row_ids; /* whether SQLite's and DuckDB's rowid may be used */

    /* Found. */
    qr_nodes quoted_strings; /* double-quoted words that became STRING nodes */
    qr_node *culprit;        /* after a failure: the node at fault */
    qr_node *culprit_select; /* the SELECT around it, or NULL; its FROM items are bound first */
} qr_binding;

/* Fills in the bindings that tree.h describes, and may be called again after any edit. A failure
 * leaves the tree partly bound and fit to edit and print.
 *
 * The tree is changed so that the engine cannot read it another way: where case matters, names
 * take the spelling of what they refer to; a table that something else could shadow gets its
 * schema; and an unnamed expression that is referred to gets that name as its alias. */
QR_CHECKED bool qr_bind(qr_arena *arena, qr_node *query, qr_binding *binding, qr_error *err);
