/* lint.h: notice SQL that runs, but probably answers another question than the one meant. */
#pragma once

#include "sql/guard.h"
#include "sql/tree.h"

/* Adds to `warnings` what it finds in a bound query. The node of each is
 *   QR_WARN_FAN_OUT           the aggregate's CALL
 *   QR_WARN_CROSS_JOIN        the JOIN whose two sides nothing relates
 *   QR_WARN_INTEGER_DIVISION  the BINARY "/"
 *   QR_WARN_EQUALS_NULL       the COMPARE
 *   QR_WARN_NOT_IN_NULLABLE   the IN, whose subquery or list may hold a NULL */
void qr_lint(qr_arena *arena, const qr_schema *schema, qr_node *query, qr_warnings *warnings);
