/* store.h: the private SQLite file that holds one view's catalog.
 *
 * Statements run inside qr_store_read or qr_store_write. A statement that fails does nothing and
 * returns no rows, and the transaction then fails as a whole, so callers check once.
 */
#pragma once

#include "base/json.h"
#include "base/stop.h"

#include <pthread.h>
#include <sqlite3.h>
#include <string.h>

static inline char *qr_digest_text(qr_arena *arena, const char *text)
{
    return qr_digest(arena, text, strlen(text));
}

typedef struct qr_store qr_store;
typedef bool qr_work(void *context, qr_error *err);

/* Runs `work` holding the lock, which is released even when memory runs out. */
QR_CHECKED bool qr_locked(pthread_mutex_t *lock, qr_work *work, void *context, qr_error *err);

/* Closed with the arena. A damaged file is replaced. Where no file can be written, the store is in
 * memory and a notice says so. */
QR_CHECKED bool qr_store_open(qr_arena *arena, const char *label, const char *view_key,
                              qr_progress progress, qr_store **store, qr_error *err);
/* Deletes the files of all the views of a database. */
QR_CHECKED bool qr_store_remove(qr_arena *arena, const char *label, qr_error *err);

/* One thread at a time is inside a transaction. They do not nest. */
QR_CHECKED bool qr_store_read(qr_store *store, qr_work *work, void *context, qr_error *err);
QR_CHECKED bool qr_store_write(qr_store *store, qr_work *work, void *context, qr_error *err);

/* `sql` is a constant. Each letter of `types` takes an argument for the next parameter: 's' a
 * string, 'i' an int64_t, 'b' a pointer to bytes and a size_t. None is copied. */
sqlite3_stmt *qr_store_query(qr_store *store, const char *sql, const char *types, ...);
bool qr_store_next(qr_store *store, sqlite3_stmt *rows);
#define qr_store_run(store, ...) qr_store_next(store, qr_store_query(store, __VA_ARGS__))
/* A column of the current row, "" for NULL; good until the next row. */
const char *qr_store_text(sqlite3_stmt *rows, int column);
/* NULL when it is not JSON. */
json_t *qr_store_json(qr_arena *arena, sqlite3_stmt *rows, int column);
