/* databases.c: onboarding, and changes to the saved databases. */
#include "engine/databases.h"

#include "base/files.h"
#include "engine/state.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define MAX_NAME_BYTES 64
/* A smaller schema goes into a prompt whole, and needs no vectors to choose from it. */
#define TABLES_WORTH_EMBEDDING 20

static bool make_report(qr_arena *arena, const char *name, const char *message, json_t **report)
{
    *report = qr_json_keep(arena, json_pack("{ss sO sO}", "status", "ok", "database",
                                            qr_json_string(arena, name), "message",
                                            qr_json_string(arena, message)));
    return true;
}

static bool check_caller(const qr_caller *caller, qr_error *err)
{
    if (caller->unrestricted && !caller->role)
        return true;
    qr_fail(err, QR_ERR_POLICY, "the saved databases cannot be changed under a role");
    return qr_hint(err, "Leave the role out.");
}

static bool check_name(const char *name, qr_error *err)
{
    size_t length = strlen(name);
    bool valid =
        length && length <= MAX_NAME_BYTES && qr_utf8_valid(name, length) && !strchr("-.", *name);
    for (const unsigned char *c = (const unsigned char *)name; valid && *c; c++)
        valid = *c >= 0x80 || isalnum(*c) || strchr("_-.", *c);
    if (valid)
        return true;
    /* It is not quoted, because it may well be the URL. */
    qr_fail(err, QR_ERR_USAGE, "that is not a name for a database");
    return qr_hint(err, "The name comes before the URL: up to %d letters, digits, _, - and dots.",
                   MAX_NAME_BYTES);
}

static bool check_free(const qr_config *config, qr_arena *arena, const qr_saved *saved,
                       const qr_target *added, qr_error *err)
{
    qr_known known = qr_targets_known(config, arena, saved);
    QR_EACH (other, known.targets) {
        if (!qr_equal(other->name, added->name) || other->origin == QR_FROM_SAMPLE)
            continue;
        if (other->origin == QR_FROM_SETTINGS) {
            qr_fail(err, QR_ERR_INPUT, "\"%s\" is defined in %s", added->name, config->path);
            return qr_hint(err, "Choose another name, or run \"querent refresh %s\".", added->name);
        }
        if (!qr_equal(qr_db_identity(arena, &other->options),
                      qr_db_identity(arena, &added->options))) {
            qr_fail(err, QR_ERR_INPUT, "\"%s\" is the name of another database, %s", added->name,
                    qr_url_shown(arena, other->options.url));
            return qr_hint(err, "Choose another name, or run \"querent remove %s\".", added->name);
        }
    }
    return true;
}

static bool check_schemas(const qr_source *source, qr_strings schemas, qr_error *err)
{
    QR_EACH (name, schemas) {
        bool found = false;
        QR_EACH (table, source->view->schema->tables)
            found = found || qr_equal_caseless(table->schema, *name);
        if (!found) {
            qr_fail(err, QR_ERR_NOT_FOUND, "the account can read no table in a schema \"%s\"",
                    *name);
            return qr_hint(err, "Check its spelling, and the account's rights.");
        }
    }
    return true;
}

static void review_account(const qr_source *source)
{
    qr_progress progress = source->request->sink.progress;
    bool can_write = false;
    qr_error err;
    if (!qr_db_can_write(source->opened->connection->db, qr_source_stop(source), &can_write, &err))
        qr_progress_notice(progress, "Could not tell whether this account can write: %s.",
                           err.message);
    else if (can_write)
        qr_progress_notice(progress, "This account can write to the database. querent only reads, "
                                     "but a read-only account is safer.");
    if (!source->view->schema->tables.count)
        qr_progress_notice(progress, "This account can read no tables.");
}

static bool describe(qr_source *source, qr_catalog *catalog, qr_error *err)
{
    const qr_request *request = source->request;
    qr_model *model;
    if (!qr_engine_model(source->engine, request, &model, err))
        return false;
    bool with_values = !qr_model_describe(model)->hosted ||
                       qr_setting_flag(qr_source_settings(source), "ask.share_values");
    return qr_catalog_describe(catalog, model, with_values, request->stop, request->sink.progress,
                               err);
}

/* The steps that a first question does not need, then the report. */
static bool enrich(qr_source *source, qr_catalog *catalog, const qr_onboarding *options,
                   const char *verb, json_t **report, qr_error *err)
{
    const qr_request *request = source->request;
    const qr_schema *schema = source->view->schema;
    size_t count = schema->tables.count;
    if ((count > TABLES_WORTH_EMBEDDING &&
         !qr_catalog_embed(catalog, request->stop, request->sink.progress, err)) ||
        (options->describe && !describe(source, catalog, err)))
        return false;
    qr_buffer message = {source->arena};
    qr_putf(&message, "%s %s: %s, %zu table%s.", verb, source->name, schema->dialect->name, count,
            count == 1 ? "" : "s");
    const char *notes;
    if (!request->caller.role) {
        if (!qr_catalog_notes_file(catalog, source->arena, &notes, err))
            return false;
        qr_putf(&message, " To describe them in your own words, edit %s", notes);
    }
    return make_report(source->arena, source->name, message.bytes, report);
}

/* One change to the saved databases, under their lock. */
typedef struct change {
    qr_engine *engine;
    qr_arena *arena;
    const qr_request *request;
    bool (*apply)(struct change *job, qr_saved *saved, qr_error *err);
    qr_saved_database database; /* the one added or removed */
    const char *default_name;   /* afterwards */
} change;

static bool change_saved(change *job, qr_error *err)
{
    qr_arena *lock = qr_arena_child(job->arena);
    qr_saved saved;
    bool ok = check_caller(&job->request->caller, err) &&
              qr_saved_lock(lock, job->request->stop, err) &&
              qr_saved_read(job->arena, &saved, err) && job->apply(job, &saved, err);
    if (ok) {
        /* Written down, the default stays the same when the settings file gains a database. */
        const qr_target *usual = qr_targets_known(&job->engine->config, job->arena, &saved).usual;
        job->default_name = usual->name;
        saved.default_name = usual->origin == QR_FROM_SAMPLE ? NULL : usual->name;
        ok = qr_saved_write(job->arena, &saved, err);
    }
    qr_arena_release(lock);
    return ok;
}

static bool apply_add(change *job, qr_saved *saved, qr_error *err)
{
    const qr_config *config = &job->engine->config;
    qr_target target = qr_target_of_saved(config, &job->database);
    if (!check_free(config, job->arena, saved, &target, err))
        return false;
    qr_saved_database *earlier = qr_saved_find(saved, job->database.name);
    if (earlier)
        *earlier = job->database;
    else
        QR_PUSH(job->arena, saved->databases, job->database);
    return true;
}

static bool check_savable(const char *text, qr_error *err)
{
    if (!text || qr_utf8_valid(text, strlen(text)))
        return true;
    qr_fail(err, QR_ERR_INPUT, "the database's address or password is not UTF-8 text");
    return qr_hint(err, "Rename the file, or write such bytes as %%XX in a URL.");
}

bool qr_database_add(qr_engine *engine, qr_arena *arena, const qr_request *request,
                     const qr_onboarding *options, json_t **report, qr_error *err)
{
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return qr_fail_file(err, "find", "the working folder");
    change job = {engine, arena, request, apply_add,
                  .database = {request->database, qr_db_url_anchor(arena, options->url, here),
                               .schemas = options->schemas}};
    qr_target target = qr_target_of_saved(&engine->config, &job.database);
    qr_saved saved;
    qr_source source;
    if (!check_caller(&request->caller, err) || !check_name(request->database, err) ||
        !qr_saved_read(arena, &saved, err) ||
        !check_free(&engine->config, arena, &saved, &target, err) ||
        !qr_source_open_target(engine, arena, request, &target, &source, err) ||
        !check_schemas(&source, target.options.schemas, err))
        return false;
    review_account(&source);

    job.database.password = source.opened->connection->typed_password;
    job.database.label = qr_db_label(source.opened->connection->db);
    qr_catalog *catalog;
    if (!check_savable(job.database.url, err) || !check_savable(job.database.password, err) ||
        !qr_source_learn(&source, &catalog, err) || !change_saved(&job, err))
        return false;
    return enrich(&source, catalog, options, "Added", report, err) ||
           qr_explain(err, err->code, "%s is saved and can be used, but", source.name);
}

bool qr_database_refresh(qr_engine *engine, qr_arena *arena, const qr_request *request,
                         const qr_onboarding *options, json_t **report, qr_error *err)
{
    engine->generation++;
    qr_source source;
    qr_catalog *catalog;
    if (!qr_source_open(engine, arena, request, &source, err))
        return false;
    review_account(&source);
    return qr_source_learn(&source, &catalog, err) &&
           enrich(&source, catalog, options, "Refreshed", report, err);
}

static bool find_changed(const change *job, const qr_saved *saved, qr_target *target, qr_error *err)
{
    qr_known known = qr_targets_known(&job->engine->config, job->arena, saved);
    return qr_target_named(&job->engine->config, job->arena, &known, job->request->database, target,
                           err);
}

static bool apply_use(change *job, qr_saved *saved, qr_error *err)
{
    qr_target target;
    if (!find_changed(job, saved, &target, err))
        return false;
    saved->default_name = target.name;
    if (qr_equal(qr_targets_known(&job->engine->config, job->arena, saved).usual->name,
                 target.name))
        return true;
    qr_fail(err, QR_ERR_INPUT, "the sample is the default only while there is no other database");
    return qr_hint(err, "Ask it with -d sample.");
}

bool qr_database_use(qr_engine *engine, qr_arena *arena, const qr_request *request, json_t **report,
                     qr_error *err)
{
    change job = {engine, arena, request, apply_use};
    return change_saved(&job, err) &&
           make_report(arena, request->database,
                       qr_format(arena, "The default database is %s.", job.default_name), report);
}

static bool apply_remove(change *job, qr_saved *saved, qr_error *err)
{
    qr_saved_database *database = qr_saved_find(saved, job->request->database);
    if (database) {
        job->database = *database;
        qr_saved_database *end = saved->databases.items + --saved->databases.count;
        memmove(database, database + 1, (end - database) * sizeof *database);
        return true;
    }
    qr_target target;
    if (!find_changed(job, saved, &target, err))
        return false;
    qr_fail(err, QR_ERR_INPUT, "\"%s\" was not saved by \"querent add\"", target.name);
    return target.origin == QR_FROM_SAMPLE
               ? qr_hint(err,
                         "Once another database is added, the sample is no longer the default.")
               : qr_hint(err, "Delete it from %s.", job->engine->config.path);
}

bool qr_database_remove(qr_engine *engine, qr_arena *arena, const qr_request *request,
                        json_t **report, qr_error *err)
{
    change job = {engine, arena, request, apply_remove};
    return change_saved(&job, err) && qr_catalog_forget(arena, job.database.label, err) &&
           qr_db_forget(arena, job.database.label, err) &&
           make_report(arena, request->database,
                       qr_format(arena, "Removed %s. The default database is %s.",
                                 request->database, job.default_name),
                       report);
}
