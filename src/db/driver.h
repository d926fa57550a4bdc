/* driver.h: what a driver provides, and what all drivers share.
 *
 * A driver is a constant table and a line in drivers.c. The pool (db.c) lends a connection to one
 * thread for one call, and looks after everything around that call:
 * - `call->scratch` is released when it ends, so a statement handed to qr_arena_defer(scratch) is
 *   freed even if an allocation unwinds; a connection whose call unwound is then disconnected;
 * - a call that loses its connection (QR_ERR_CONNECTION) is repeated once, on a new one;
 * - a call that fails once its stop is due is reported as a timeout or as cancelled.
 */
#pragma once

#include "db/db.h"

typedef struct {
    const char *name, *value;
} qr_parameter;

/* Where a database is: the URL taken apart and decoded, with the options applied. Absent parts are
 * NULL. It lasts as long as the qr_db. */
typedef struct {
    const struct qr_driver *driver;
    const char *path; /* for drivers that read files: absolute, and known to exist */
    const char *host, *port, *user, *password;
    const char *database;             /* all of the URL's path, without its first slash */
    QR_LIST(qr_parameter) parameters; /* after the `?` */
    qr_strings schemas, exclude;
    const char *time_zone;
} qr_address;

typedef struct {
    const qr_address *address;
    void *connection; /* the driver's own */
    qr_arena *arena;  /* for what the call returns */
    qr_arena *scratch;
    qr_stop stop;
} qr_call;

/* A result being filled, under its limits. */
typedef struct {
    qr_arena *arena;
    qr_result *result;
    qr_limits limits;
    size_t used_bytes;
    /* Set beside QR_ERR_TOO_COSTLY when the estimate rests on guesses: the query gets a short try.
     */
    bool is_cost_doubtful;
} qr_rows;

typedef struct qr_driver {
    const char *schemes[4]; /* without any "+library"; the first is the one shown */
    const qr_dialect *dialect;
    const char *default_port; /* or NULL */
    /* Only for drivers that read files: whether this file or folder, named without a scheme, is
     * its kind. */
    bool (*claims)(const char *path);

    /* Sets call->connection. If it is set and this fails or unwinds, disconnect is called. */
    bool (*connect)(qr_call *call, qr_error *err);
    void (*disconnect)(void *connection);
    /* Optional, asked before and after each call: false to have the connection replaced. */
    bool (*is_usable)(void *connection);
    /* Optional, for drivers whose connections learn parts of the address elsewhere (the
     * environment, a service file): fills them in, from call->arena. The result is only used for
     * the label. */
    void (*complete_address)(const qr_call *call, qr_address *address);

    /* Fills search_path and tables, leaving out those that qr_address_wants refuses. A foreign key
     * may be spelled in any case and lack parent_columns; those that lead nowhere are dropped
     * later. */
    bool (*describe)(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err);
    bool (*query)(qr_call *call, const char *sql, qr_rows *rows, qr_error *err);
    bool (*validate)(qr_call *call, const char *sql, qr_error *err);
    /* Optional, where there are accounts. */
    bool (*can_write)(qr_call *call, bool *can_write, qr_error *err);
    /* Optional; see qr_db_data_version. */
    const char *(*data_version)(const qr_address *address, qr_arena *arena);
} qr_driver;

extern const qr_driver qr_driver_sqlite, qr_driver_postgres, qr_driver_mysql, qr_driver_duckdb,
    qr_driver_trino;

/* drivers.c */

/* Fails with QR_ERR_UNSUPPORTED, naming the engine. */
QR_CHECKED bool qr_driver_for_scheme(const char *scheme, const qr_driver **driver, qr_error *err);
const qr_driver *qr_driver_for_path(const char *path);

/* address.c */

QR_CHECKED bool qr_address_parse(qr_arena *arena, const qr_db_options *options, qr_address *address,
                                 qr_error *err);
/* The last parameter of that name, or NULL. */
const char *qr_address_parameter(const qr_address *address, const char *name);
/* Whether a table is in the chosen schemas and not excluded. */
bool qr_address_wants(const qr_address *address, const char *schema, const char *table);
const char *qr_address_label(qr_arena *arena, const qr_address *address);
/* Appends what tells one state of a file from another: its identity, size and time. */
void qr_put_file_version(qr_buffer *out, const char *path);

/* rows.c */

/* A column of QR_TYPE_UNKNOWN takes the type of its values in the end. */
void qr_rows_add_column(qr_rows *rows, const char *name, qr_type type);
/* Copies a row, mending invalid UTF-8; its values need no final NUL. False when the row is past the
 * limits: it is left out, the result is marked as truncated, and the driver stops fetching. */
QR_CHECKED bool qr_rows_add(qr_rows *rows, const qr_value *values);
/* Sets the type of each column that has none, once the rows are complete. */
void qr_rows_settle_types(qr_result *result);

/* values.c: the engine-neutral spellings of db.h. */

/* The shortest digits that read back as the same number: 0.1, 3.0, 1e+21, NaN, -Infinity. */
void qr_put_double(qr_buffer *out, double number);
void qr_put_float(qr_buffer *out, float number);
/* \x and hexadecimal digits. */
void qr_put_hex(qr_buffer *out, const void *bytes, size_t length);
/* "2024-03-01 10:00:00.500+01" => "2024-03-01T10:00:00.5+01:00". Times and dates alike. */
void qr_put_iso_time(qr_buffer *out, const char *text, size_t length);
/* A value as an element of a JSON array: numbers, booleans, JSON and arrays bare, the rest quoted.
 */
void qr_put_json_value(qr_buffer *out, qr_value value);
/* A member of a JSON object. The key becomes a string, whatever its type. */
void qr_put_json_member(qr_buffer *out, qr_value key, qr_value value);
/* In ISO 8601, each part with its own sign: P1Y2M3DT4H5M6.5S, P-1Y-2M, PT0S. */
void qr_put_interval(qr_buffer *out, int64_t months, int64_t days, int64_t microseconds);

/* schema_finish.c */

/* Indexes the tables, and respells or drops each foreign key so that it keeps schema.h's promise.
 */
void qr_schema_finish(const qr_call *call, qr_schema *schema);
/* A foreign key that this account cannot follow. Roles then need a rule for its table. */
qr_foreign_key qr_unreadable_key(const char *parent_table);

/* cost.c */

/* Refuses, with QR_ERR_TOO_COSTLY, a plan that would go through `work_rows` rows, when that is both
 * huge and out of all proportion to the `input_rows` of the tables that it reads. */
QR_CHECKED bool qr_cost_check(double work_rows, double input_rows, qr_error *err);
