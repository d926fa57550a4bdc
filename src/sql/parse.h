/* parse.h: from text to a tree. Only queries have a grammar; everything else is refused, with
 * its position and the reason.
 *
 * Constructs of other dialects are parsed where that is unambiguous, so that they can be repaired;
 * qr_check refuses them.
 */
#pragma once

#include "sql/tree.h"

#define QR_MAX_SQL_BYTES (256 * QR_KIB)
/* Of the tree, and of parentheses. A list, or a chain of AND, OR or UNION, is one level. */
#define QR_MAX_DEPTH 1000

/* One query, with or without a final semicolon. */
QR_CHECKED bool qr_parse(qr_arena *arena, const qr_dialect *dialect, const char *sql,
                         qr_node **query, qr_error *err);
/* One expression, which may hold `:name` parameters. */
QR_CHECKED bool qr_parse_expression(qr_arena *arena, const qr_dialect *dialect, const char *sql,
                                    qr_node **expression, qr_error *err);
