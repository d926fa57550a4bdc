/* reports.h: what the engine can say about databases and itself, as JSON that `arena` owns.
 *
 * Like everything that allocates, these need a qr_protect around them.
 */
#pragma once

#include "engine/engine.h"

/* {"database", "dialect", "tables": [{"schema", "name", "kind", "comment", "columns"}]}, as the
 * caller may see them. With a question in request->text, best first. `top` 0 is the usual number:
 * all, or 15 for a question. */
QR_CHECKED bool qr_report_schema(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                 size_t top, json_t **report, qr_error *err);

/* {"databases": [{"name", "url", "default", "source", "roles"}]}. Connects to none. */
QR_CHECKED bool qr_report_databases(qr_engine *engine, qr_arena *arena, json_t **report,
                                    qr_error *err);

/* {"status": "ok" or "error", "version", "settings", "hardware", "model", "databases"}, trying the
 * request's database or else all of them. Loads and downloads no local model. */
QR_CHECKED bool qr_report_health(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                 json_t **report, qr_error *err);
