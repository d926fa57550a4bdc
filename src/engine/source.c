/* source.c: opening a request's database from what the engine keeps.
 *
 * Each of these is made from the one before it, and again when that one or its own cause changes:
 *
 *   connection   the address
 *   reading      the schema as just read: when a file has changed, or every so often on a server
 *   schema       the first reading that had this content
 *   view         the role and its attributes
 *   catalog      the data in a file
 */
#include "engine/sample.h"
#include "engine/state.h"
#include "model/embedder.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    qr_schema schema;
    const char *digest;
} reading;

typedef struct {
    qr_source *source;
    const qr_role_settings *role;
    qr_loan last; /* what the next thing is made from */
} opening;

const qr_settings *qr_source_settings(const qr_source *source)
{
    return source->opened->target.settings;
}

qr_stop qr_source_stop(const qr_source *source)
{
    return qr_stop_within(source->request->stop,
                          qr_setting_number(qr_source_settings(source), "timeout") * 1e3);
}

/* Texts are put with their lengths, so that no two sequences of them look alike. */
static void put_part(qr_buffer *out, const char *text)
{
    if (text)
        qr_putf(out, "%zu:%s", strlen(text), text);
    qr_put_char(out, ',');
}

static void put_parts(qr_buffer *out, qr_strings texts)
{
    QR_EACH (text, texts)
        put_part(out, *text);
    qr_put_char(out, ';');
}

static const char *connection_key(qr_arena *arena, const qr_db_options *options)
{
    const char *parts[] = {options->url,      options->host,     options->port,     options->user,
                           options->password, options->database, options->time_zone};
    qr_buffer out = {arena};
    put_parts(&out, (qr_strings){parts, QR_COUNT(parts)});
    put_parts(&out, options->schemas);
    put_parts(&out, options->exclude);
    return qr_digest(arena, out.bytes, out.length);
}

static void put_table(qr_buffer *out, const qr_table *table)
{
    put_parts(out, (qr_strings){(const char *[]){table->schema, table->name, table->comment,
                                                 table->definition},
                                4});
    qr_put_char(out, (char)table->kind);
    qr_put_char(out, table->partly_readable);
    QR_EACH (column, table->columns) {
        put_parts(out, (qr_strings){(const char *[]){column->name, column->declared_type,
                                                     column->comment, column->generation},
                                    4});
        put_parts(out, column->labels);
        qr_put_char(out, column->not_null);
    }
    put_parts(out, table->primary_key);
    QR_EACH (key, table->unique_keys)
        put_parts(out, *key);
    QR_EACH (key, table->foreign_keys) {
        put_parts(out, key->columns);
        put_part(out, key->parent_schema);
        put_part(out, key->parent_table);
        put_parts(out, key->parent_columns);
    }
}

/* Row estimates are left out, because they drift while the schema stays the same. */
static const char *schema_digest(qr_arena *arena, const qr_schema *schema)
{
    qr_buffer out = {qr_arena_child(arena)};
    put_parts(&out, schema->search_path);
    put_parts(&out, schema->functions);
    QR_EACH (table, schema->tables)
        put_table(&out, table);
    const char *digest = qr_digest(arena, out.bytes, out.length);
    qr_arena_release(out.arena);
    return digest;
}

static void close_db(void *db)
{
    qr_db_close(db);
}

static bool make_connection(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const qr_source *source = ((opening *)context)->source;
    const qr_sink *sink = &source->request->sink;
    qr_db_options options = source->opened->target.options;
    qr_connection *connection = *thing = QR_NEW(arena, qr_connection);
    qr_progress_step(sink->progress, "Connecting", 0, 0);
    if (!qr_db_open(&options, qr_source_stop(source), &connection->db, err)) {
        const char *in_url = NULL;
        qr_db_url_redact(source->arena, options.url, &in_url);
        if (err->code != QR_ERR_LOGIN || in_url || options.password || !sink->password)
            return false;
        options.password = connection->typed_password =
            sink->password(sink->progress.context, arena, source->name, source->request->stop);
        if (!options.password ||
            !qr_db_open(&options, qr_source_stop(source), &connection->db, err))
            return false;
    }
    qr_arena_defer(arena, close_db, connection->db);
    connection->opened_ms = qr_now_ms();
    return true;
}

static bool make_reading(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const opening *job = context;
    const qr_source *source = job->source;
    qr_progress progress = source->request->sink.progress;
    qr_progress_step(progress, "Reading the schema", 0, 0);
    if (job->role) /* the driver's reports name tables that may be hidden */
        progress = (qr_progress){0};
    qr_loan_share(job->last, arena);
    reading *read = *thing = QR_NEW(arena, reading);
    if (!qr_db_describe(source->opened->connection->db, arena, qr_source_stop(source), progress,
                        &read->schema, err)) {
        if (job->role && err->code == QR_ERR_QUERY)
            qr_fail(err, QR_ERR_QUERY, "cannot read the schema of %s", source->name);
        return false;
    }
    read->digest = schema_digest(arena, &read->schema);
    qr_catalog_infer_joins(arena, &read->schema);
    return true;
}

static bool make_schema(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    (void)err;
    const opening *job = context;
    qr_loan_share(job->last, arena);
    *thing = &((reading *)job->last.thing)->schema;
    return true;
}

static bool make_view(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const opening *job = context;
    qr_loan_share(job->last, arena);
    qr_role *role = NULL;
    qr_pairs attributes = {0};
    if (job->role) {
        role = QR_NEW(arena, qr_role);
        *role = (qr_role){job->role->name, job->role->rows, job->role->hide, job->role->show};
        QR_EACH (pair, job->source->request->caller.attributes)
            QR_PUSH(arena, attributes, {qr_copy(arena, pair->name), qr_copy(arena, pair->value)});
    }
    *thing = QR_NEW(arena, qr_view);
    return qr_view_make(arena, job->last.thing, role, attributes,
                        qr_setting_list(qr_source_settings(job->source), "functions"), *thing, err);
}

static bool borrow(opening *job, const char *kind, const char *key, const char *version,
                   qr_maker make, qr_error *err)
{
    const qr_source *source = job->source;
    qr_recipe recipe = {qr_format(source->arena, "%s %s", kind, key), version, make, job};
    return qr_shelf_borrow(source->engine->databases, &recipe, source->arena, source->request->stop,
                           &job->last, err);
}

/* Changes whenever the schema should be read again. */
static const char *reading_version(const qr_source *source)
{
    const struct qr_opened *opened = source->opened;
    double period_ms = qr_setting_number(opened->target.settings, "schema_check_seconds") * 1e3;
    uint64_t periods = (uint64_t)((qr_now_ms() - opened->connection->opened_ms) / period_ms);
    return qr_format(source->arena, "%u %s %" PRIu64, source->engine->generation,
                     opened->data_version, *opened->data_version ? 0 : periods);
}

static const char *view_key(const opening *job, const char *database_key)
{
    const qr_source *source = job->source;
    const qr_database_settings *configured = source->opened->target.configured;
    qr_buffer out = {source->arena};
    put_part(&out, database_key);
    put_part(&out, configured ? configured->name : NULL);
    if (job->role) {
        put_part(&out, job->role->name);
        QR_EACH (pair, source->request->caller.attributes) {
            put_part(&out, pair->name);
            put_part(&out, pair->value);
        }
    }
    return out.bytes;
}

static const char *last_serial(const opening *job)
{
    return qr_format(job->source->arena, "%" PRIu64, job->last.serial);
}

static bool open_view(opening *job, qr_error *err)
{
    qr_source *source = job->source;
    struct qr_opened *opened = source->opened;
    const char *key = connection_key(source->arena, &opened->target.options);
    if (!borrow(job, "connection", key, "", make_connection, err))
        return false;
    opened->connection = job->last.thing;
    opened->data_version = qr_db_data_version(opened->connection->db, source->arena);

    key = last_serial(job);
    opened->view_key = view_key(job, key);
    if (!borrow(job, "reading", key, reading_version(source), make_reading, err) ||
        !borrow(job, "schema", key, ((reading *)job->last.thing)->digest, make_schema, err) ||
        !borrow(job, "view", opened->view_key, last_serial(job), make_view, err))
        return false;
    opened->view = job->last;
    source->view = job->last.thing;
    return true;
}

bool qr_source_open_target(qr_engine *engine, qr_arena *arena, const qr_request *request,
                           const qr_target *target, qr_source *source, qr_error *err)
{
    *source = (qr_source){engine, arena, request, target->name,
                          .opened = QR_NEW(arena, struct qr_opened)};
    source->opened->target = *target;
    if (target->configured && target->configured->problem) {
        *err = *target->configured->problem;
        return false;
    }
    opening job = {source};
    return qr_target_role(target, arena, &request->caller, &job.role, err) &&
           (target->origin != QR_FROM_SAMPLE || qr_sample_prepare(arena, err)) &&
           open_view(&job, err);
}

bool qr_source_open(qr_engine *engine, qr_arena *arena, const qr_request *request,
                    qr_source *source, qr_error *err)
{
    *source = (qr_source){0};
    qr_target target;
    return qr_target_find(&engine->config, arena, request, &target, err) &&
           qr_source_open_target(engine, arena, request, &target, source, err);
}

typedef struct {
    const qr_source *source;
    qr_maker make;
    void *context;
} deriving;

static bool make_derived(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const deriving *job = context;
    const struct qr_opened *opened = job->source->opened;
    qr_loan_share(opened->view, arena);
    if (opened->catalog.entry)
        qr_loan_share(opened->catalog, arena);
    return job->make(job->context, arena, thing, err);
}

static bool borrow_derived(const qr_source *source, const char *name, deriving job, qr_loan *loan,
                           qr_error *err)
{
    const struct qr_opened *opened = source->opened;
    qr_recipe recipe = {qr_format(source->arena, "derived %s %s", opened->view_key, name),
                        qr_format(source->arena, "%" PRIu64 " %" PRIu64 " %u %s",
                                  opened->view.serial, opened->catalog.serial,
                                  source->engine->generation, opened->data_version),
                        make_derived, &job};
    return qr_shelf_borrow(source->engine->databases, &recipe, source->arena, source->request->stop,
                           loan, err);
}

static void close_catalog(void *catalog)
{
    qr_catalog_close(catalog);
}

typedef struct {
    const qr_source *source;
    bool refresh;
} cataloguing;

static bool make_catalog(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const cataloguing *job = context;
    const qr_source *source = job->source;
    const char *embedder = qr_setting_text(qr_source_settings(source), "embedder");
    qr_catalog_options options = {source->opened->connection->db, source->view,
                                  embedder ? embedder : QR_DEFAULT_EMBEDDER, job->refresh};
    if (qr_equal(embedder, "none"))
        options.embedder = NULL;
    qr_catalog *catalog;
    if (!qr_catalog_open(&options, source->request->stop, source->request->sink.progress, &catalog,
                         err))
        return false;
    qr_arena_defer(arena, close_catalog, catalog);
    *thing = catalog;
    return true;
}

static bool borrow_catalog(cataloguing job, qr_catalog **catalog, qr_error *err)
{
    qr_loan *loan = &job.source->opened->catalog;
    if (!loan->entry &&
        !borrow_derived(job.source, "", (deriving){job.source, make_catalog, &job}, loan, err))
        return false;
    *catalog = loan->thing;
    return true;
}

bool qr_source_catalog(qr_source *source, qr_catalog **catalog, qr_error *err)
{
    return borrow_catalog((cataloguing){source}, catalog, err);
}

bool qr_source_learn(qr_source *source, qr_catalog **catalog, qr_error *err)
{
    source->engine->generation++;
    return borrow_catalog((cataloguing){source, .refresh = true}, catalog, err);
}

bool qr_source_keep(qr_source *source, const char *name, qr_maker make, void *context, void **thing,
                    qr_error *err)
{
    qr_catalog *catalog;
    qr_loan loan;
    if (!qr_source_catalog(source, &catalog, err) ||
        !borrow_derived(source, name, (deriving){source, make, context}, &loan, err))
        return false;
    *thing = loan.thing;
    return true;
}

static bool drop_result(qr_result *result, qr_error *err)
{
    *result = (qr_result){0};
    err->where = (qr_span){0}; /* it points into run_sql, which the caller never sees */
    return false;
}

bool qr_source_run(qr_source *source, const qr_query *query, qr_result *result, qr_error *err)
{
    const qr_settings *settings = qr_source_settings(source);
    qr_db *db = source->opened->connection->db;
    qr_limits limits = {qr_source_stop(source), (size_t)qr_setting_number(settings, "max_rows"),
                        (size_t)qr_setting_number(settings, "max_result_mib") * QR_MIB,
                        .check_cost = true};
    *result = (qr_result){0};
    bool ok = source->request->check_only
                  ? qr_db_validate(db, query->run_sql, limits.stop, err)
                  : qr_db_query(db, source->arena, query->run_sql, limits, result, err);
    return ok || drop_result(result, err);
}

bool qr_source_run_up_to(qr_source *source, const qr_query *query, size_t max_rows,
                         qr_result *result, qr_error *err)
{
    return qr_db_query(source->opened->connection->db, source->arena, query->run_sql,
                       (qr_limits){qr_source_stop(source), max_rows}, result, err) ||
           drop_result(result, err);
}
