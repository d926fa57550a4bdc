/* guard.h: the one way from SQL text to text that a database may receive. */
#pragma once

#include "sql/parse.h"
#include "sql/policy.h"

typedef enum {
    QR_WARN_QUOTED_STRING,    /* a double-quoted word was taken as a string */
    QR_WARN_FAN_OUT,          /* a join multiplies rows under SUM, AVG or COUNT */
    QR_WARN_CROSS_JOIN,       /* a join with no condition */
    QR_WARN_INTEGER_DIVISION, /* a ratio of integers loses its fraction */
    QR_WARN_EQUALS_NULL,      /* = NULL is never true */
    QR_WARN_NOT_IN_NULLABLE,  /* one NULL makes NOT IN match nothing */
} qr_warning_kind;

typedef struct {
    qr_warning_kind kind;
    struct qr_node *node; /* where in the tree, so that repair can act on it */
    const char *message;
} qr_warning;
typedef QR_LIST(qr_warning) qr_warnings;

typedef struct {
    struct qr_node *tree; /* bound against the view's schema, before any policy */
    const char *sql;      /* that tree printed: what the caller is shown */
    const char *run_sql;  /* with the policy applied: for the database alone */
    qr_warnings warnings;
} qr_query;

/* Parse, bind, lint, apply the policy, print. */
QR_CHECKED bool qr_guard(qr_arena *arena, const qr_view *view, const char *sql, qr_query *query,
                         qr_error *err);
