/* db.h: read-only access to one database, through a pool that threads may share. */
#pragma once

#include "base/stop.h"
#include "sql/schema.h"

/* The `PRAGMA application_id` of querent's own SQLite files ("QRNT"), which it refuses to query. */
#define QR_SQLITE_APPLICATION_ID 0x51524e54

typedef struct qr_db qr_db;

typedef struct {
    const char *url; /* a URL, a file or a folder */
    /* Each of these, when not NULL, replaces that part of the URL. */
    const char *host, *port, *user, *password, *database;
    qr_strings schemas;    /* to describe; empty for all that the account may read */
    qr_strings exclude;    /* tables to leave out, as "name" or "schema.name"; `*` is a wildcard */
    const char *time_zone; /* of the connection; NULL for the server's */
} qr_db_options;

/* A value in exact, engine-neutral text: numbers with the database's digits (or NaN, Infinity,
 * -Infinity), true and false, ISO 8601 dates and times, bytes as \x and hexadecimal, arrays as
 * JSON. Always valid UTF-8 and NUL-terminated, though text may hold NUL bytes too. */
typedef struct {
    const char *text; /* NULL for SQL NULL */
    uint32_t length;
    qr_type type; /* this value's own, which in SQLite may differ from its column's */
} qr_value;

typedef struct {
    const char *name;
    qr_type type;
} qr_result_column;

typedef struct {
    QR_LIST(qr_result_column) columns;
    QR_LIST(qr_value *) rows; /* each has columns.count values */
    bool truncated;           /* there were more rows than the limits allow */
} qr_result;

typedef struct {
    qr_stop stop;     /* the server is told the deadline too, and a stopped query is cancelled */
    size_t max_rows;  /* 0 for no cap */
    size_t max_bytes; /* 0 for no cap */
    bool check_cost;  /* refuse what the engine expects to run away: QR_ERR_TOO_COSTLY */
} qr_limits;

/* Connects once, to prove that it can. Never creates a file. Copies the options. */
QR_CHECKED bool qr_db_open(const qr_db_options *options, qr_stop stop, qr_db **db, qr_error *err);
void qr_db_close(qr_db *db);

const qr_dialect *qr_db_dialect(const qr_db *db);
/* Says which database and account this is, without any secret; files by absolute path. */
const char *qr_db_label(const qr_db *db);
/* `url` as it may be shown, and its password (NULL when it has none). */
const char *qr_db_url_redact(qr_arena *arena, const char *url, const char **password);
/* The same URL, with a relative file path in it made absolute against `folder`. */
const char *qr_db_url_anchor(qr_arena *arena, const char *url, const char *folder);
/* Equal for two spellings of one database, whatever the account; NULL for a bad address. Does not
 * connect. */
const char *qr_db_identity(qr_arena *arena, const qr_db_options *options);
/* Deletes the copies of a database's files that are in the cache. `label` is its qr_db_label. */
QR_CHECKED bool qr_db_forget(qr_arena *arena, const char *label, qr_error *err);

/* What the account may read, indexed, with declared keys only. What is skipped is a notice. */
QR_CHECKED bool qr_db_describe(qr_db *db, qr_arena *arena, qr_stop stop, qr_progress progress,
                               qr_schema *schema, qr_error *err);
/* Changes whenever the data may have, where that is cheap to know (files); otherwise "". */
const char *qr_db_data_version(qr_db *db, qr_arena *arena);
QR_CHECKED bool qr_db_can_write(qr_db *db, qr_stop stop, bool *can_write, qr_error *err);

/* Runs one query in a read-only transaction. `sql` is text that the guard printed. */
QR_CHECKED bool qr_db_query(qr_db *db, qr_arena *arena, const char *sql, qr_limits limits,
                            qr_result *result, qr_error *err);
/* Has the database check the query without running it. */
QR_CHECKED bool qr_db_validate(qr_db *db, const char *sql, qr_stop stop, qr_error *err);
