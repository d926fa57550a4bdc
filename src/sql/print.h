/* print.h: from a tree to text that means, on the dialect's engine, exactly what the tree means. */
#pragma once

#include "sql/tree.h"

/* Any node, bound or not, on one line. */
const char *qr_print(qr_arena *arena, const qr_dialect *dialect, const qr_node *node);
