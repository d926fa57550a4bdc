/* predictions.h: answers that another system gave, so that one comparison scores every system.
 *
 * A prediction that brings its "rows" or its "error" is taken at its word, and its SQL never
 * reaches a database from here. One that brings only "sql" is run through the guard.
 */
#pragma once

#include "engine/engine.h"

/* Fails only when the prediction is malformed. */
QR_CHECKED bool qr_prediction_answer(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                     const json_t *prediction, qr_answer *answer, qr_error *err);
