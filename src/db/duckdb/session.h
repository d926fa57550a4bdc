/* session.h: one DuckDB instance in this process, and statements on it.
 *
 * What takes an arena here lasts until that arena is released, which must come before the session
 * is closed.
 */
#pragma once

#include "db/driver.h"
#include "db/duckdb/library.h"

typedef struct {
    qr_duckdb_library api;
    void *database, *connection;
} qr_duckdb;

/* A database file, read-only, or an empty database in memory for NULL. Close it even on failure. */
QR_CHECKED bool qr_duckdb_open(qr_duckdb *duck, qr_arena *scratch, const char *path, qr_error *err);
void qr_duckdb_close(qr_duckdb *duck);
/* Interrupts whatever the session runs once `stop` is due. */
QR_CHECKED bool qr_duckdb_watch(qr_duckdb *duck, qr_arena *arena, qr_stop stop, qr_error *err);
/* Statements of our own, whose rows are not wanted. */
QR_CHECKED bool qr_duckdb_run(qr_duckdb *duck, const char *sql, qr_error *err);
const char *qr_duckdb_quote(qr_arena *arena, const char *text);
/* The pattern that matches this path alone: DuckDB expands wildcards in the names of files. */
const char *qr_duckdb_pattern(qr_arena *arena, const char *path);
/* `name`, or else name_2, name_3...: the first that is not yet in `taken`, to which it is added. */
const char *qr_duckdb_unique_name(qr_arena *arena, qr_map *taken, const char *name);

/* A statement whose rows arrive a chunk at a time. */
typedef struct {
    qr_duckdb *duck;
    void *statement, *chunk;
    qr_duckdb_result result;
    uint64_t row_count; /* of the chunk; 0 at the end */
} qr_duckdb_cursor;

QR_CHECKED bool qr_duckdb_prepare(qr_duckdb *duck, qr_arena *arena, const char *sql,
                                  qr_duckdb_cursor **cursor, qr_error *err);
/* Prepares and executes. */
QR_CHECKED bool qr_duckdb_start(qr_duckdb *duck, qr_arena *arena, const char *sql,
                                qr_duckdb_cursor **cursor, qr_error *err);
QR_CHECKED bool qr_duckdb_fetch(qr_duckdb_cursor *cursor, qr_error *err);

/* One column of a chunk. */
typedef struct {
    void *handle;
    const void *data;
    const uint64_t *validity;
} qr_duckdb_vector;

qr_duckdb_vector qr_duckdb_vector_of(const qr_duckdb *duck, void *handle);
qr_duckdb_vector qr_duckdb_column(const qr_duckdb *duck, void *chunk, size_t column);
bool qr_duckdb_is_null(qr_duckdb_vector vector, uint64_t row);
/* A VARCHAR or a BLOB, without a final NUL. */
qr_value qr_duckdb_text(qr_duckdb_vector vector, uint64_t row);

/* select.c */

/* Fails with QR_ERR_READ_ONLY unless `sql` is one query. */
QR_CHECKED bool qr_duckdb_prepare_query(qr_duckdb *duck, qr_arena *scratch, const char *sql,
                                        qr_duckdb_cursor **cursor, qr_error *err);
/* Runs a query that qr_duckdb_prepare_query has passed. */
QR_CHECKED bool qr_duckdb_collect(const qr_duckdb_cursor *prepared, qr_arena *scratch,
                                  const char *sql, qr_rows *rows, qr_error *err);
/* Both, for a query of our own. */
QR_CHECKED bool qr_duckdb_select(qr_duckdb *duck, const qr_call *call, const char *sql,
                                 qr_result *result, qr_error *err);
/* The family of a type as DuckDB spells it. */
qr_type qr_duckdb_type_named(const char *name);

/* describe.c */

QR_CHECKED bool qr_duckdb_describe(qr_duckdb *duck, const qr_call *call, qr_schema *schema,
                                   qr_error *err);
