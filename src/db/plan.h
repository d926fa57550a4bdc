/* plan.h: the cost check for plans in JSON whose nodes have a "name" and "children". */
#pragma once

#include "base/json.h"

/* Each list holds names of nodes, with a space on both sides of each. */
typedef struct {
    const char *limits;  /* stop reading once they have enough rows */
    const char *streams; /* pass on the rows of their first child as these arrive */
    const char *pairs;   /* stream too, trying each row of one child with each of the other */
    double (*estimated_rows)(const json_t *node); /* that it yields; 0 when unknown */
} qr_plan_format;

/* Fails as qr_cost_check does. What the engine cannot estimate is left to the timeout. */
QR_CHECKED bool qr_plan_check(qr_arena *scratch, const qr_plan_format *format, const json_t *root,
                              qr_error *err);
