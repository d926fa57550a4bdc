/* session.c: opening DuckDB with nothing switched on, running statements, and stopping them. */
#include "db/duckdb/session.h"

#include "base/files.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT_BYTES 240
#define NS_PER_S 1000000000L

/* DuckDB goes on to quote the query and to suggest names, either of which a role may hide. */
static bool fail_with(qr_error *err, const char *problem)
{
    static const char *const endings[] = {"\n\nLINE ", "\nCandidate ", "\n\tCandidate ",
                                          "\nDid you mean", "\nPossible "};
    problem = problem ? problem : "DuckDB failed without giving a reason";
    size_t length = strlen(problem);
    for (size_t i = 0; i < QR_COUNT(endings); i++) {
        const char *ending = strstr(problem, endings[i]);
        length = ending ? QR_MIN(length, (size_t)(ending - problem)) : length;
    }
    qr_code code = qr_starts_with(problem, "Out of Memory") ? QR_ERR_LIMIT : QR_ERR_QUERY;
    if (length <= 2 * KEPT_BYTES)
        return qr_fail(err, code, "%.*s", (int)length, problem);
    /* The cause may follow a long value. */
    return qr_fail(err, code, "%.*s ... %.*s", KEPT_BYTES, problem, KEPT_BYTES,
                   problem + length - KEPT_BYTES);
}

static bool fail_to_open(const char *path, const char *problem, qr_error *err)
{
    if (path && strstr(problem, "Could not set lock")) {
        qr_fail(err, QR_ERR_CONNECTION, "another program has %s open for writing", path);
        return qr_hint(err, "Close it there, or have it open the file read-only.");
    }
    qr_fail(err, QR_ERR_NOT_DATABASE, "DuckDB cannot open %s: %s", path ? path : "a database",
            problem);
    return qr_hint(err, "Give a DuckDB database, a .csv, .tsv or .parquet file, or a folder.");
}

bool qr_duckdb_open(qr_duckdb *duck, qr_arena *scratch, const char *path, qr_error *err)
{
    /* Left alone, DuckDB would spill into the working folder or beside the user's file. It makes
     * this folder when it needs it, and removes it again. */
    const char *spill = qr_path(scratch, QR_FOLDER_CACHE,
                                qr_format(scratch, "spill/%d-%p", getpid(), (void *)duck));
    const qr_parameter settings[] = {
        {"access_mode", path ? "read_only" : "read_write"},
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"allow_community_extensions", "false"},
        {"allow_persistent_secrets", "false"},
        {"enable_external_file_cache", "false"},
        {"temp_directory", qr_file_make_parents(spill, err) ? spill : ""},
    };
    if (!qr_duckdb_load(scratch, &duck->api, err))
        return false;

    const qr_duckdb_library *api = &duck->api;
    void *config = NULL;
    char *problem = NULL;
    bool ok = api->create_config(&config) == 0;
    for (size_t i = 0; ok && i < QR_COUNT(settings); i++)
        ok = api->set_config(config, settings[i].name, settings[i].value) == 0;
    /* With the prefix, a file of another kind is an error, not a reason to load an extension. */
    ok = ok && api->open_ext(path ? qr_format(scratch, "duckdb:%s", path) : NULL, &duck->database,
                             config, &problem) == 0;
    ok = ok && api->connect(duck->database, &duck->connection) == 0;
    if (!ok)
        fail_to_open(path, problem ? problem : "it refuses querent's settings", err);
    api->free(problem);
    api->destroy_config(&config);
    return ok;
}

void qr_duckdb_close(qr_duckdb *duck)
{
    if (duck->connection)
        duck->api.disconnect(&duck->connection);
    if (duck->database)
        duck->api.close(&duck->database);
}

typedef struct {
    qr_duckdb *duck;
    qr_stop stop;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool has_thread, is_over;
} watcher;

/* Interrupts again and again, since each new statement forgets an earlier interrupt. */
static void *keep_watch(void *context)
{
    watcher *w = context;
    pthread_mutex_lock(&w->lock);
    while (!w->is_over) {
        if (qr_stop_due(w->stop))
            w->duck->api.interrupt(w->duck->connection);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += QR_STOP_POLL_MS * (NS_PER_S / 1000);
        until.tv_sec += until.tv_nsec / NS_PER_S;
        until.tv_nsec %= NS_PER_S;
        pthread_cond_timedwait(&w->changed, &w->lock, &until);
    }
    pthread_mutex_unlock(&w->lock);
    return NULL;
}

static void end_watch(void *context)
{
    watcher *w = context;
    pthread_mutex_lock(&w->lock);
    w->is_over = true;
    pthread_cond_signal(&w->changed);
    pthread_mutex_unlock(&w->lock);
    if (w->has_thread)
        pthread_join(w->thread, NULL);
    pthread_cond_destroy(&w->changed);
    pthread_mutex_destroy(&w->lock);
}

bool qr_duckdb_watch(qr_duckdb *duck, qr_arena *arena, qr_stop stop, qr_error *err)
{
    watcher *w = QR_NEW(arena, watcher);
    *w = (watcher){duck, stop, .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
    qr_arena_defer(arena, end_watch, w);
    w->has_thread = pthread_create(&w->thread, NULL, keep_watch, w) == 0;
    return w->has_thread || qr_fail(err, QR_ERR_MEMORY, "cannot start a thread");
}

bool qr_duckdb_run(qr_duckdb *duck, const char *sql, qr_error *err)
{
    qr_duckdb_result result = {0};
    bool ok = duck->api.query(duck->connection, sql, &result) == 0 ||
              fail_with(err, duck->api.result_error(&result));
    duck->api.destroy_result(&result);
    return ok;
}

const char *qr_duckdb_quote(qr_arena *arena, const char *text)
{
    qr_buffer out = {arena};
    qr_put_string(&out, &qr_dialect_duckdb, text);
    return out.bytes;
}

const char *qr_duckdb_pattern(qr_arena *arena, const char *path)
{
    qr_buffer out = {arena};
    for (; *path; path++)
        qr_putf(&out, strchr("*?[", *path) ? "[%c]" : "%c", *path);
    return out.bytes;
}

const char *qr_duckdb_unique_name(qr_arena *arena, qr_map *taken, const char *name)
{
    char *unique = qr_copy(arena, name);
    for (int number = 2; qr_map_get(taken, unique); number++)
        unique = qr_format(arena, "%s_%d", name, number);
    *qr_map_at(arena, taken, unique) = unique;
    return unique;
}

static void close_cursor(void *context)
{
    qr_duckdb_cursor *cursor = context;
    const qr_duckdb_library *api = &cursor->duck->api;
    api->destroy_data_chunk(&cursor->chunk);
    api->destroy_result(&cursor->result);
    api->destroy_prepare(&cursor->statement);
}

bool qr_duckdb_prepare(qr_duckdb *duck, qr_arena *arena, const char *sql, qr_duckdb_cursor **cursor,
                       qr_error *err)
{
    *cursor = QR_NEW(arena, qr_duckdb_cursor);
    (*cursor)->duck = duck;
    qr_arena_defer(arena, close_cursor, *cursor);
    return duck->api.prepare(duck->connection, sql, &(*cursor)->statement) == 0 ||
           fail_with(err, duck->api.prepare_error((*cursor)->statement));
}

bool qr_duckdb_start(qr_duckdb *duck, qr_arena *arena, const char *sql, qr_duckdb_cursor **cursor,
                     qr_error *err)
{
    return qr_duckdb_prepare(duck, arena, sql, cursor, err) &&
           (duck->api.execute_prepared_streaming((*cursor)->statement, &(*cursor)->result) == 0 ||
            fail_with(err, duck->api.result_error(&(*cursor)->result)));
}

bool qr_duckdb_fetch(qr_duckdb_cursor *cursor, qr_error *err)
{
    const qr_duckdb_library *api = &cursor->duck->api;
    api->destroy_data_chunk(&cursor->chunk);
    cursor->chunk = api->fetch_chunk(cursor->result);
    cursor->row_count = cursor->chunk ? api->data_chunk_get_size(cursor->chunk) : 0;
    const char *problem = api->result_error(&cursor->result);
    return !problem || fail_with(err, problem);
}

qr_duckdb_vector qr_duckdb_vector_of(const qr_duckdb *duck, void *handle)
{
    return (qr_duckdb_vector){handle, duck->api.vector_get_data(handle),
                              duck->api.vector_get_validity(handle)};
}

qr_duckdb_vector qr_duckdb_column(const qr_duckdb *duck, void *chunk, size_t column)
{
    return qr_duckdb_vector_of(duck, duck->api.data_chunk_get_vector(chunk, column));
}

bool qr_duckdb_is_null(qr_duckdb_vector vector, uint64_t row)
{
    return vector.validity && !(vector.validity[row / 64] >> (row % 64) & 1);
}

qr_value qr_duckdb_text(qr_duckdb_vector vector, uint64_t row)
{
    if (qr_duckdb_is_null(vector, row))
        return (qr_value){NULL, 0, QR_TYPE_TEXT};
    const qr_duckdb_string *string = (const qr_duckdb_string *)vector.data + row;
    bool is_near = string->near.length <= sizeof string->near.bytes;
    return (qr_value){is_near ? string->near.bytes : string->far.bytes, string->near.length,
                      QR_TYPE_TEXT};
}
