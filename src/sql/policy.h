/* policy.h: what one caller may see of a database. */
#pragma once

#include "sql/tree.h"

/* A role as the settings give it. */
typedef struct {
    const char *name;
    qr_pairs rows;   /* table, then its condition, such as "Department = :department" */
    qr_strings hide; /* "Table" or "Table.Column", with or without a schema */
    qr_strings show; /* views, generated columns and functions to trust as they are stored */
} qr_role;

/* A database as one caller sees it. Stages above see no other schema. */
typedef struct {
    const qr_schema *schema;    /* only what is visible */
    qr_strings extra_functions; /* allowed by the administrator */
    const char *key;            /* identifies role, rules and attributes; "" when unrestricted */
    struct qr_policy *policy;   /* NULL when unrestricted */
} qr_view;

/* `role` NULL is the unrestricted view. Fails closed, with QR_ERR_POLICY. The view points into
 * `schema`, which must outlive it; it never changes, so threads may share it. */
QR_CHECKED bool qr_view_make(qr_arena *arena, const qr_schema *schema, const qr_role *role,
                             qr_pairs attributes, qr_strings extra_functions, qr_view *view,
                             qr_error *err);
/* Whether rows of this table (one of view->schema's) may be withheld from the caller. */
bool qr_view_filters(const qr_view *view, const qr_table *table);

/* The query to run in place of one that is bound against a restricted view's schema. It names what
 * is hidden, so it is for the database alone. `query` is left as it was. */
QR_CHECKED bool qr_policy_apply(qr_arena *arena, const qr_view *view, const qr_node *query,
                                qr_node **rewritten, qr_error *err);
/* The same for the unrestricted view, where a star must not reach columns that the account itself
 * cannot read. Nearly always, `rewritten` is just `query`. */
QR_CHECKED bool qr_keep_to_readable(qr_arena *arena, const qr_schema *schema, qr_node *query,
                                    qr_node **rewritten, qr_error *err);
