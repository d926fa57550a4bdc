/* linter.h: what the checks share. */
#pragma once

#include "sql/inspect.h"
#include "sql/lint.h"

typedef struct {
    qr_arena *arena;
    const qr_dialect *dialect;
    qr_warnings *warnings;
} qr_linter;

void qr_warn(const qr_linter *linter, qr_warning_kind kind, qr_node *node, const char *message);
/* A node's text, cut short enough to quote in a message. */
const char *qr_lint_quote(const qr_linter *linter, const qr_node *node);

/* joins.c: `order` is the ORDER BY that belongs to the SELECT, or NULL. */
void qr_lint_joins(const qr_linter *linter, qr_node *select, qr_node *order);
