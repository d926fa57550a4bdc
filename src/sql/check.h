/* check.h: refuse the functions, types and collations that are not on a dialect's lists, and the
 * constructs that it lacks. */
#pragma once

#include "sql/tree.h"

/* Any tree, bound or not. A call that might reach a user's function is given the engine's schema.
 * After a failure `culprit` is the node at fault. */
QR_CHECKED bool qr_check(qr_arena *arena, const qr_schema *schema, qr_strings extra_functions,
                         qr_node *tree, qr_node **culprit, qr_error *err);
