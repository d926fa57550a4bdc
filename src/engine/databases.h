/* databases.h: adding, choosing, refreshing and removing databases.
 *
 * Each takes the database's name from the request, needs a qr_protect around it, and gives a
 * report, which `arena` owns: {"status": "ok", "database", "message"}. All but a refresh need an
 * unrestricted caller.
 */
#pragma once

#include "engine/engine.h"

typedef struct {
    const char *url;    /* when adding */
    qr_strings schemas; /* when adding; empty for all */
    bool describe;      /* have the model describe the tables and columns */
} qr_onboarding;

/* Connects, learns and remembers. Adding the same database under its name again updates it. */
QR_CHECKED bool qr_database_add(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                const qr_onboarding *options, json_t **report, qr_error *err);
QR_CHECKED bool qr_database_refresh(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                    const qr_onboarding *options, json_t **report, qr_error *err);
/* Makes it the default. */
QR_CHECKED bool qr_database_use(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                json_t **report, qr_error *err);
/* Forgets its address and what was learned from it. */
QR_CHECKED bool qr_database_remove(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                   json_t **report, qr_error *err);
