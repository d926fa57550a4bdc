/* store.c: opening the catalog's file, and transactions on it. */
#include "catalog/store.h"

#include "base/files.h"
#include "base/map.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#define FOLDER "catalogs"
#define MAX_FOLDER_BYTES (4 * (uint64_t)QR_GIB)
#define BUSY_TIMEOUT_MS 10000

/* A table's `shape` is a digest of its name and columns, so a table that changes is a new one. */
static const char layout[] =
    "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
    "CREATE TABLE IF NOT EXISTS samples (id INTEGER PRIMARY KEY, shape TEXT UNIQUE,"
    "  data_version TEXT, sampled_at INTEGER, digest TEXT);"
    "CREATE TABLE IF NOT EXISTS profiles (sample INTEGER PRIMARY KEY, json TEXT);"
    "CREATE TABLE IF NOT EXISTS drafts (shape TEXT PRIMARY KEY, json TEXT);"
    "CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB);"
    "CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, place INTEGER, text TEXT,"
    "  whole TEXT, words TEXT);"
    "CREATE INDEX IF NOT EXISTS texts_by_whole ON texts (whole);"
    "CREATE VIRTUAL TABLE IF NOT EXISTS phrases USING fts5(words, content = texts,"
    "  content_rowid = id, tokenize = ascii, columnsize = 0);"
    "CREATE TABLE IF NOT EXISTS vocabulary (edge TEXT, length INTEGER, word TEXT,"
    "  PRIMARY KEY (edge, length, word)) WITHOUT ROWID;";

struct qr_store {
    pthread_mutex_t lock;
    qr_arena *arena;
    sqlite3 *db;
    const char *path;
    qr_map statements;
    int failure; /* the first in this transaction */
};

bool qr_locked(pthread_mutex_t *lock, qr_work *work, void *context, qr_error *err)
{
    pthread_mutex_lock(lock);
    bool ok = qr_protect(work, context, err);
    pthread_mutex_unlock(lock);
    return ok;
}

static const char *path_prefix(qr_arena *arena, const char *label)
{
    return qr_format(arena, "%s/%s-", qr_path(arena, QR_FOLDER_CACHE, FOLDER),
                     qr_digest_text(arena, label));
}

static bool is_damage(int status)
{
    return status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
}

static int connect_to(qr_store *store, const char *path)
{
    sqlite3_close(store->db);
    int status =
        sqlite3_open_v2(path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (status != SQLITE_OK)
        return status;
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    return sqlite3_exec(store->db, layout, NULL, NULL, NULL);
}

/* SQLite would create the file for all to read. Its journal takes the file's permissions. */
static int connect_privately(qr_store *store)
{
    int descriptor = open(store->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0) {
        close(descriptor);
        qr_folder_trim(store->arena, qr_path(store->arena, QR_FOLDER_CACHE, FOLDER),
                       MAX_FOLDER_BYTES);
    }
    int status = connect_to(store, store->path);
    return status == SQLITE_OK && sqlite3_db_readonly(store->db, NULL) ? SQLITE_READONLY : status;
}

static bool connect_on_disk(qr_store *store, qr_error *err)
{
    if (!qr_file_make_parents(store->path, err))
        return false;
    int status = connect_privately(store);
    if (is_damage(status) && unlink(store->path) == 0)
        status = connect_privately(store);
    return status == SQLITE_OK ||
           qr_fail(err, QR_ERR_FILE, "cannot write %s: %s", store->path, sqlite3_errstr(status));
}

static void close_store(void *thing)
{
    qr_store *store = thing;
    for (size_t i = 0; i < store->statements.capacity; i++)
        sqlite3_finalize(store->statements.slots[i].value);
    sqlite3_close(store->db);
    pthread_mutex_destroy(&store->lock);
}

bool qr_store_open(qr_arena *arena, const char *label, const char *view_key, qr_progress progress,
                   qr_store **opened, qr_error *err)
{
    qr_store *store = *opened = QR_NEW(arena, qr_store);
    *store = (qr_store){.lock = PTHREAD_MUTEX_INITIALIZER, .arena = qr_arena_child(arena)};
    qr_arena_defer(arena, close_store, store);
    /* Another version of querent may learn other things, so it has a file of its own. */
    const char *owner = qr_format(arena, "%s\n%s\n%s", QR_VERSION, layout, view_key);
    store->path = qr_format(arena, "%s%s", path_prefix(arena, label), qr_digest_text(arena, owner));
    if (connect_on_disk(store, err))
        return true;

    qr_progress_notice(progress, "What is learned about the database will not be kept: %s.",
                       err->message);
    int status = connect_to(store, ":memory:");
    return status == SQLITE_OK ||
           qr_fail(err, QR_ERR_UNSUPPORTED, "cannot make a catalog: %s", sqlite3_errmsg(store->db));
}

bool qr_store_remove(qr_arena *arena, const char *label, qr_error *err)
{
    return qr_files_remove(arena, path_prefix(arena, label), err);
}

static void note(qr_store *store, int status)
{
    if (!store->failure && status != SQLITE_ROW && status != SQLITE_DONE)
        store->failure = status;
}

sqlite3_stmt *qr_store_query(qr_store *store, const char *sql, const char *types, ...)
{
    void **slot = qr_map_at(store->arena, &store->statements, sql);
    sqlite3_stmt *statement = *slot;
    if (!statement)
        note(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL));
    if (!(*slot = statement))
        return NULL;

    sqlite3_reset(statement);
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i') {
            note(store, sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t)));
        } else if (types[i] == 's') {
            const char *text = va_arg(arguments, const char *);
            note(store, sqlite3_bind_text(statement, i + 1, text, -1, SQLITE_STATIC));
        } else {
            const void *bytes = va_arg(arguments, const void *);
            size_t length = va_arg(arguments, size_t);
            note(store, sqlite3_bind_blob64(statement, i + 1, bytes, length, SQLITE_STATIC));
        }
    }
    va_end(arguments);
    return statement;
}

bool qr_store_next(qr_store *store, sqlite3_stmt *rows)
{
    if (store->failure)
        return false;
    int status = sqlite3_step(rows);
    note(store, status);
    return status == SQLITE_ROW;
}

const char *qr_store_text(sqlite3_stmt *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows, column);
    return text ? text : "";
}

json_t *qr_store_json(qr_arena *arena, sqlite3_stmt *rows, int column)
{
    json_t *json = json_loads(qr_store_text(rows, column), 0, NULL);
    return json ? qr_json_keep(arena, json) : NULL;
}

static bool report_failure(qr_store *store, qr_error *err)
{
    qr_fail(err, QR_ERR_FILE, "cannot use the catalog in %s: %s", store->path,
            sqlite3_errstr(store->failure));
    if (is_damage(store->failure) && unlink(store->path) == 0)
        return qr_hint(err, "It has been discarded. Try again.");
    return qr_hint(err, "Check the disk's free space, or delete that file: it is only a cache.");
}

static bool transact(qr_store *store, const char *begin, qr_work *work, void *context,
                     qr_error *err)
{
    pthread_mutex_lock(&store->lock);
    store->failure = sqlite3_exec(store->db, begin, NULL, NULL, NULL);
    bool ok = qr_protect(work, context, err);
    /* A statement left in the middle of its rows would keep other processes from writing. */
    for (size_t i = 0; i < store->statements.capacity; i++)
        sqlite3_reset(store->statements.slots[i].value);
    if (ok && !store->failure)
        store->failure = sqlite3_exec(store->db, "COMMIT", NULL, NULL, NULL);
    if (store->failure)
        ok = report_failure(store, err);
    if (!ok)
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&store->lock);
    return ok;
}

bool qr_store_read(qr_store *store, qr_work *work, void *context, qr_error *err)
{
    return transact(store, "BEGIN", work, context, err);
}

bool qr_store_write(qr_store *store, qr_work *work, void *context, qr_error *err)
{
    return transact(store, "BEGIN IMMEDIATE", work, context, err);
}
