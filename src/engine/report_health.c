/* report_health.c: which databases querent knows, and whether they and the model can be used. */
#include "engine/reports.h"
#include "engine/state.h"
#include "model/library.h"
#include "model/suggest.h"

#include <unistd.h>

static bool read_known(qr_engine *engine, qr_arena *arena, qr_known *known, qr_error *err)
{
    qr_saved saved;
    if (!qr_saved_read(arena, &saved, err))
        return false;
    *known = qr_targets_known(&engine->config, arena, &saved);
    return true;
}

bool qr_report_databases(qr_engine *engine, qr_arena *arena, json_t **report, qr_error *err)
{
    static const char *const sources[] = {
        [QR_FROM_SETTINGS] = "settings", [QR_FROM_SAVED] = "saved", [QR_FROM_SAMPLE] = "bundled"};
    qr_known known;
    if (!read_known(engine, arena, &known, err))
        return false;
    json_t *list = qr_json_keep(arena, json_array());
    QR_EACH (target, known.targets) {
        qr_strings roles = {0};
        if (target->configured)
            QR_EACH (role, target->configured->roles)
                QR_PUSH(arena, roles, role->name);
        const char *url = target->options.url ? qr_url_shown(arena, target->options.url) : NULL;
        qr_json_append(
            list, json_pack("{sO sO sb ss sO}", "name", qr_json_string(arena, target->name), "url",
                            qr_json_string(arena, url), "default", target == known.usual, "source",
                            sources[target->origin], "roles", qr_json_strings(arena, roles)));
    }
    *report = qr_json_keep(arena, json_pack("{sO}", "databases", list));
    return true;
}

typedef struct {
    qr_engine *engine;
    qr_arena *arena;
    qr_request request;
    bool healthy;
} check_up;

static json_t *state_json(qr_arena *arena, const char *name, const char *state, const char *detail)
{
    return qr_json_keep(arena, json_pack("{sO ss sO}", "name", qr_json_string(arena, name), "state",
                                         state, "detail", qr_json_string(arena, detail)));
}

static json_t *failure_json(check_up *job, const char *name, const qr_error *err)
{
    job->healthy = false;
    qr_error error = qr_answer_failure(err).error;
    json_t *state = state_json(job->arena, name, "error", error.message);
    json_object_set_new(state, "error_code", json_string(qr_code_name(error.code)));
    json_object_set_new(state, "hint", json_string(error.hint));
    return state;
}

static json_t *check_model(check_up *job)
{
    qr_arena *arena = job->arena;
    const char *spec =
        qr_setting_text(qr_target_settings(&job->engine->config, arena, &job->request), "model");
    const char *name = spec ? spec : "default";
    qr_error err;
    if (spec && qr_model_is_hosted(spec)) {
        qr_model *model;
        return qr_engine_model(job->engine, &job->request, &model, &err)
                   ? state_json(arena, name, "hosted", "not contacted")
                   : failure_json(job, name, &err);
    }
    qr_model_file file;
    if (qr_library_find(arena, spec, &file, &err))
        return state_json(arena, file.name, "ok", file.path);
    bool fetchable = !spec || qr_starts_with(spec, "hf:") || access(spec, F_OK) == 0;
    if (err.code == QR_ERR_NOT_FOUND && fetchable)
        return state_json(arena, name, "not fetched",
                          "the first question, or \"querent model pull\", fetches it");
    return failure_json(job, name, &err);
}

static json_t *suggestion_json(qr_arena *arena, qr_hardware hardware)
{
    const qr_suggested_model *best = qr_model_suggest(hardware);
    if (!best)
        return json_null();
    return qr_json_keep(
        arena, json_pack("{ss ss ss}", "name", best->spec, "detail",
                         qr_format(arena, "the best that fits here: %.1f GB, reported at %s",
                                   best->gigabytes, best->reported),
                         "setting", qr_format(arena, "model: %s", best->spec)));
}

static json_t *check_database(check_up *job, const qr_target *target)
{
    qr_source source;
    qr_error err;
    if (!qr_source_open_target(job->engine, job->arena, &job->request, target, &source, &err))
        return failure_json(job, target->name, &err);
    /* The connection and the schema may have been kept from when the server was still up. */
    qr_query probe;
    if (!qr_guard(job->arena, source.view, "SELECT 1", &probe, &err) ||
        !qr_source_run(&source, &probe, &(qr_result){0}, &err))
        return failure_json(job, target->name, &err);
    const qr_schema *schema = source.view->schema;
    return state_json(job->arena, target->name, "ok",
                      qr_format(job->arena, "%s, %zu table%s", schema->dialect->name,
                                schema->tables.count, schema->tables.count == 1 ? "" : "s"));
}

bool qr_report_health(qr_engine *engine, qr_arena *arena, const qr_request *request,
                      json_t **report, qr_error *err)
{
    check_up job = {engine, arena, *request, .healthy = true};
    qr_known known = {.targets = {&(qr_target){0}, 1}};
    if (request->database
            ? !qr_target_find(&engine->config, arena, request, known.targets.items, err)
            : !read_known(engine, arena, &known, err))
        return false;
    json_t *model = check_model(&job), *databases = qr_json_keep(arena, json_array());
    QR_EACH (target, known.targets) {
        qr_json_append(databases, json_incref(check_database(&job, target)));
        if (!qr_stop_check(request->stop, err))
            return false;
    }
    qr_hardware hardware = qr_model_hardware(arena);
    *report = qr_json_keep(
        arena,
        json_pack("{ss ss sO sO sO sO sO}", "status", job.healthy ? "ok" : "error", "version",
                  QR_VERSION, "settings", qr_json_string(arena, engine->config.path), "hardware",
                  qr_json_string(arena, hardware.description), "model", model, "suggested_model",
                  suggestion_json(arena, hardware), "databases", databases));
    return true;
}
