/* engine.c: an engine's life, and its models. */
#include "engine/state.h"

#include <stdlib.h>

#define SETTINGS_BYTES (256 * QR_MIB)
/* A database takes about five places, and each further view of it three. */
#define DATABASE_SHELF_PLACES 512

typedef struct {
    qr_engine *engine;
    const qr_engine_options *options;
} opening;

static bool set_up(void *context, qr_error *err)
{
    const opening *job = context;
    qr_engine *engine = job->engine;
    engine->models = qr_shelf_make(&engine->arena, SIZE_MAX);
    engine->databases = qr_shelf_make(&engine->arena, DATABASE_SHELF_PLACES);
    return qr_config_load(&engine->arena, job->options->config_path, job->options->overrides,
                          &engine->config, err);
}

bool qr_engine_open(const qr_engine_options *options, qr_engine **engine, qr_error *err)
{
    *engine = calloc(1, sizeof **engine);
    if (!*engine)
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    (*engine)->arena = qr_arena_make(SETTINGS_BYTES);
    if (qr_protect(set_up, &(opening){*engine, options}, err))
        return true;
    qr_engine_close(*engine);
    *engine = NULL;
    return false;
}

void qr_engine_close(qr_engine *engine)
{
    if (engine)
        qr_arena_release(&engine->arena);
    free(engine);
}

const qr_settings *qr_engine_settings(const qr_engine *engine)
{
    return engine->config.general;
}

typedef struct {
    qr_engine *engine;
    const qr_request *request;
    qr_arena scratch;
    const char *spec;
    qr_loan loan;
} model_search;

static void close_model(void *model)
{
    qr_model_close(model);
}

static bool open_model(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const model_search *job = context;
    qr_model *model;
    if (!qr_model_open(job->spec, job->request->stop, job->request->sink.progress, &model, err))
        return false;
    qr_arena_defer(arena, close_model, model);
    *thing = model;
    return true;
}

static bool find_model(void *context, qr_error *err)
{
    model_search *job = context;
    job->spec = qr_setting_text(
        qr_target_settings(&job->engine->config, &job->scratch, job->request), "model");
    qr_recipe recipe = {job->spec ? job->spec : "", "", open_model, job};
    return qr_shelf_borrow(job->engine->models, &recipe, &job->scratch, job->request->stop,
                           &job->loan, err);
}

bool qr_engine_model(qr_engine *engine, const qr_request *request, qr_model **model, qr_error *err)
{
    model_search job = {engine, request, qr_arena_make(QR_REQUEST_BYTES)};
    bool ok = qr_protect(find_model, &job, err);
    *model = job.loan.thing; /* the shelf of models never lets go */
    qr_arena_release(&job.scratch);
    return ok;
}
