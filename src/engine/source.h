/* source.h: one request's database, as its caller may see it. For the engine's stages and eval. */
#pragma once

#include "base/settings.h"
#include "catalog/catalog.h"
#include "engine/engine.h"
#include "engine/shelf.h"
#include "sql/guard.h"

typedef struct {
    qr_engine *engine;
    qr_arena *arena;
    const qr_request *request;
    const char *name;
    const qr_view *view;
    struct qr_opened *opened; /* the engine's own record of this database and view */
} qr_source;

/* Finds the request's database, connects and reads its schema, reusing what the engine holds.
 * What it gives lasts as long as `arena`, even if the schema changes meanwhile. Sets `name` as soon
 * as that is known. */
QR_CHECKED bool qr_source_open(qr_engine *engine, qr_arena *arena, const qr_request *request,
                               qr_source *source, qr_error *err);
QR_CHECKED bool qr_source_catalog(qr_source *source, qr_catalog **catalog, qr_error *err);
/* Runs a guarded query under the settings' limits; for a check_only request, only validates it. */
QR_CHECKED bool qr_source_run(qr_source *source, const qr_query *query, qr_result *result,
                              qr_error *err);
/* For scoring: runs it under the time limit and this cap alone. */
QR_CHECKED bool qr_source_run_up_to(qr_source *source, const qr_query *query, size_t max_rows,
                                    qr_result *result, qr_error *err);
/* What `make` derives from this view (and its catalog), made once for all requests and threads, and
 * again when the view or the data has changed. `name` tells the things of one view apart. */
QR_CHECKED bool qr_source_keep(qr_source *source, const char *name, qr_maker make, void *context,
                               void **thing, qr_error *err);
/* The settings, with this database's own on top. */
const qr_settings *qr_source_settings(const qr_source *source);

/* The model that the settings name for the request's database, opened once and owned by the engine.
 */
QR_CHECKED bool qr_engine_model(qr_engine *engine, const qr_request *request, qr_model **model,
                                qr_error *err);

/* Makes the answer a failure with this error, which may be its own. Returns false. */
bool qr_answer_fail(qr_answer *answer, const qr_error *err);
/* Adds the time since `start_ms` to a stage of the answer. */
void qr_answer_time(qr_arena *arena, qr_answer *answer, const char *stage, double start_ms);
/* Makes this query and its rows the answer, with their warnings and a sentence. */
void qr_answer_set_result(qr_arena *arena, qr_answer *answer, const qr_query *query,
                          const qr_result *result);
