/* driver.c: DuckDB databases, and CSV, TSV and Parquet files, in this process.
 *
 * Once connected, DuckDB can reach only the files that are its tables, loads no extension, and
 * takes no new setting. Each call runs in a read-only transaction.
 */
#include "base/files.h"
#include "db/duckdb/csv.h"
#include "db/duckdb/files.h"
#include "db/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    qr_duckdb duck;
    qr_arena arena;
    const qr_address *address;
    const char *version; /* of the files when they were opened */
    qr_data_files files;
    bool is_broken;
} connection;

static bool duckdb_claims(const char *path)
{
    if (qr_is_data_path(path) || qr_equal_caseless(strrchr(path, '.'), ".duckdb"))
        return true;
    char head[12] = ""; /* a checksum, then the magic number */
    FILE *file = fopen(path, "rb");
    bool is_read = file && fread(head, sizeof head, 1, file) == 1;
    if (file)
        fclose(file);
    return is_read && memcmp(head + 8, "DUCK", 4) == 0;
}

static const char *duckdb_data_version(const qr_address *address, qr_arena *arena)
{
    qr_arena *scratch = qr_arena_child(arena);
    qr_buffer state = {scratch};
    qr_put_file_version(&state, address->path);
    qr_put_file_version(&state, qr_format(scratch, "%s.wal", address->path));
    qr_data_files files = qr_data_files_list(scratch, address->path);
    if (files.count) /* a folder changes with any file in it, a table or not */
        qr_buffer_cut(&state, 0);
    QR_EACH (file, files)
        qr_csv_put_version(&state, address, file->path);
    const char *version = qr_digest(arena, state.bytes, state.length);
    qr_arena_release(scratch);
    return version;
}

static bool lock_down(connection *self, const qr_call *call, qr_error *err)
{
    qr_arena *scratch = call->scratch;
    qr_buffer sql = {scratch};
    if (call->address->time_zone)
        qr_putf(&sql, "SET TimeZone = %s; ", qr_duckdb_quote(scratch, call->address->time_zone));
    qr_put(&sql, "SET allowed_paths = [");
    QR_EACH (file, self->files)
        if (file->parquet)
            qr_putf(&sql, "%s, %s, ", qr_duckdb_quote(scratch, file->parquet),
                    qr_duckdb_quote(scratch, qr_duckdb_pattern(scratch, file->parquet)));
    qr_put(&sql, "]; SET enable_external_access = false; SET lock_configuration = true");
    return qr_duckdb_run(&self->duck, sql.bytes, err);
}

static bool duckdb_connect(qr_call *call, qr_error *err)
{
    connection *self = call->connection = calloc(1, sizeof *self);
    if (!self)
        qr_out_of_memory();
    self->arena = qr_arena_make(256 * QR_MIB);
    self->address = call->address;
    self->version = duckdb_data_version(call->address, &self->arena);

    const char *path = call->address->path;
    if (access(path, R_OK) != 0)
        return qr_fail_file(err, "read", path);
    if (!qr_is_data_path(path))
        return qr_duckdb_open(&self->duck, call->scratch, path, err) && lock_down(self, call, err);
    /* Converting a large file happens once, and could never finish under a query's time limit. */
    qr_call patient = *call;
    patient.stop.deadline_ms = 0;
    return qr_duckdb_open(&self->duck, call->scratch, NULL, err) &&
           qr_data_files_attach(&self->duck, &patient, &self->arena, &self->files, err) &&
           lock_down(self, call, err);
}

static void duckdb_disconnect(void *context)
{
    connection *self = context;
    qr_duckdb_close(&self->duck);
    qr_arena_release(&self->arena);
    free(self);
}

typedef struct {
    const connection *self;
    qr_arena scratch;
} check;

static bool is_current(void *context, qr_error *err)
{
    (void)err;
    check *c = context;
    QR_EACH (file, c->self->files)
        if (file->parquet && access(file->parquet, R_OK) != 0)
            return false;
    return qr_equal(c->self->version, duckdb_data_version(c->self->address, &c->scratch));
}

static bool duckdb_is_usable(void *context)
{
    check c = {context, qr_arena_make(256 * QR_MIB)};
    bool is_usable = !c.self->is_broken && qr_protect(is_current, &c, &(qr_error){0});
    qr_arena_release(&c.scratch);
    return is_usable;
}

static void roll_back(void *context)
{
    connection *self = context;
    self->is_broken = !qr_duckdb_run(&self->duck, "ROLLBACK", &(qr_error){0});
}

/* The transaction and the watch both end with the call. */
static bool begin(const qr_call *call, qr_error *err)
{
    connection *self = call->connection;
    qr_arena_defer(call->scratch, roll_back, self);
    return qr_duckdb_run(&self->duck, "BEGIN TRANSACTION READ ONLY", err) &&
           qr_duckdb_watch(&self->duck, call->scratch, call->stop, err);
}

static bool duckdb_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    connection *self = call->connection;
    return begin(call, err) && qr_duckdb_describe(&self->duck, call, schema, err) &&
           qr_data_files_describe(&self->duck, call, self->files, progress, schema, err);
}

static double estimated_rows(const json_t *node)
{
    const char *rows = qr_json_text(json_object_get(node, "extra_info"), "Estimated Cardinality");
    return rows ? (double)strtoull(rows, NULL, 10) : 0;
}

static const qr_plan_format plan_format = {
    .limits = " LIMIT STREAMING_LIMIT ",
    .streams = " PROJECTION FILTER UNION HASH_JOIN ",
    .pairs = " CROSS_PRODUCT NESTED_LOOP_JOIN BLOCKWISE_NL_JOIN ",
    .estimated_rows = estimated_rows,
};

static bool check_cost(qr_duckdb *duck, qr_arena *scratch, const char *sql, qr_error *err)
{
    qr_duckdb_cursor *cursor;
    const char *explain = qr_format(scratch, "EXPLAIN (FORMAT JSON) %s", sql);
    if (!qr_duckdb_start(duck, scratch, explain, &cursor, err) || !qr_duckdb_fetch(cursor, err))
        return false;
    qr_value text = qr_duckdb_text(qr_duckdb_column(duck, cursor->chunk, 1), 0);
    json_t *plan;
    return qr_json_parse(scratch, text.text, text.length, "DuckDB's plan", &plan, err) &&
           qr_plan_check(scratch, &plan_format, json_array_get(plan, 0), err);
}

static bool duckdb_query(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    qr_duckdb *duck = &((connection *)call->connection)->duck;
    qr_duckdb_cursor *prepared;
    return begin(call, err) && qr_duckdb_prepare_query(duck, call->scratch, sql, &prepared, err) &&
           (!rows->limits.check_cost || check_cost(duck, call->scratch, sql, err)) &&
           qr_duckdb_collect(prepared, call->scratch, sql, rows, err);
}

static bool duckdb_validate(qr_call *call, const char *sql, qr_error *err)
{
    qr_duckdb *duck = &((connection *)call->connection)->duck;
    qr_duckdb_cursor *prepared;
    return begin(call, err) && qr_duckdb_prepare_query(duck, call->scratch, sql, &prepared, err);
}

const qr_driver qr_driver_duckdb = {
    .schemes = {"duckdb"},
    .dialect = &qr_dialect_duckdb,
    .claims = duckdb_claims,
    .connect = duckdb_connect,
    .disconnect = duckdb_disconnect,
    .is_usable = duckdb_is_usable,
    .describe = duckdb_describe,
    .query = duckdb_query,
    .validate = duckdb_validate,
    .data_version = duckdb_data_version,
};
