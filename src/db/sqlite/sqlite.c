/* sqlite.c: SQLite files, opened so that nothing on disk is changed or created. */
#include "db/sqlite/sqlite.h"

#include "db/url.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADER_BYTES 100
#define MAX_VALUE_BYTES (256 * QR_MIB)
#define MAX_LOCK_WAIT_MS 10000
#define STEPS_BETWEEN_CHECKS 1000

typedef struct {
    sqlite3 *handle;
    const qr_address *address;
    qr_stop stop;
    bool is_trusted; /* running this driver's own statements */
    /* Set when the files are read without locks, which is sound only while they stay like this. */
    char *unlocked_version;
} connection;

static const char *sqlite_data_version(const qr_address *address, qr_arena *arena)
{
    qr_buffer out = {arena};
    qr_put_file_version(&out, address->path);
    qr_put_file_version(&out, qr_format(arena, "%s-wal", address->path));
    return out.bytes;
}

bool qr_sqlite_fail(const qr_call *call, qr_error *err)
{
    const connection *self = call->connection;
    const char *message = sqlite3_errmsg(self->handle);
    switch (sqlite3_errcode(self->handle)) {
    case SQLITE_AUTH:
    case SQLITE_READONLY:
        return qr_fail(err, QR_ERR_READ_ONLY, "only reading is allowed: %s", message);
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        qr_fail(err, QR_ERR_NOT_DATABASE, "%s is damaged: %s", call->address->path, message);
        return qr_hint(err, "Restore it from a copy, or try the .recover command of sqlite3.");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        qr_fail(err, QR_ERR_FILE, "cannot read %s: %s", call->address->path,
                strerror(sqlite3_system_errno(self->handle)));
        return qr_hint(err, "Check that this user may read the file.");
    case SQLITE_BUSY:
        qr_fail(err, QR_ERR_TIMEOUT, "another program keeps %s locked", call->address->path);
        return qr_hint(err, "Try again when it has finished writing.");
    case SQLITE_TOOBIG:
        return qr_fail(err, QR_ERR_LIMIT, "a value is larger than %zu MiB",
                       MAX_VALUE_BYTES / QR_MIB);
    case SQLITE_NOMEM:
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    default:
        return qr_fail(err, QR_ERR_QUERY, "%s", message);
    }
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

bool qr_sqlite_prepare(qr_call *call, const char *sql, sqlite3_stmt **statement, const char **rest,
                       qr_error *err)
{
    const connection *self = call->connection;
    if (sqlite3_prepare_v2(self->handle, sql, -1, statement, rest) != SQLITE_OK)
        return qr_sqlite_fail(call, err);
    qr_arena_defer(call->scratch, finalize, *statement);
    return true;
}

/* Virtual tables prepare a few writes and pragmas of their own on first use, even to be read. A
 * caller's statement that does the same is refused by prepare_query. */
static bool is_module_setup(int action, const char *name, const char *detail)
{
    if (action == SQLITE_PRAGMA)
        return !detail && (qr_equal(name, "data_version") || qr_equal(name, "page_size"));
    return (action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_DELETE) &&
           (qr_equal(name, "sqlite_master") || qr_ends_with(name, "_node") ||
            qr_ends_with(name, "_rowid") || qr_ends_with(name, "_parent"));
}

static int authorize(void *context, int action, const char *name, const char *detail,
                     const char *database, const char *view)
{
    (void)database, (void)view;
    const connection *self = context;
    bool is_reading = action == SQLITE_SELECT || action == SQLITE_READ ||
                      action == SQLITE_RECURSIVE ||
                      (action == SQLITE_FUNCTION && !qr_equal(detail, "load_extension") &&
                       !qr_equal(detail, "fts3_tokenizer"));
    return is_reading || self->is_trusted || is_module_setup(action, name, detail) ? SQLITE_OK
                                                                                   : SQLITE_DENY;
}

static int should_stop(void *context)
{
    return qr_stop_due(((connection *)context)->stop);
}

static int wait_for_lock(void *context, int tries)
{
    qr_error ignored;
    return tries < MAX_LOCK_WAIT_MS / QR_STOP_POLL_MS &&
           qr_stop_sleep(((connection *)context)->stop, QR_STOP_POLL_MS, &ignored);
}

static bool open_file(qr_call *call, const char *options, qr_error *err)
{
    connection *self = call->connection;
    const char *uri = qr_format(call->scratch, "file:%s?mode=ro%s",
                                qr_url_encode_path(call->scratch, call->address->path), options);
    sqlite3_close(self->handle);
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    return sqlite3_open_v2(uri, &self->handle, flags, NULL) == SQLITE_OK ||
           qr_sqlite_fail(call, err);
}

/* Reads through SQLite: closing a descriptor of our own would drop the process's locks. */
static bool read_header(sqlite3 *handle, unsigned char header[HEADER_BYTES])
{
    sqlite3_file *file;
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file->pMethods->xRead(file, header, HEADER_BYTES, 0) == SQLITE_OK &&
           memcmp(header, "SQLite format 3", 16) == 0;
}

static bool check_header(const qr_call *call, bool *uses_log, qr_error *err)
{
    const connection *self = call->connection;
    unsigned char header[HEADER_BYTES];
    if (!read_header(self->handle, header)) {
        qr_fail(err, QR_ERR_NOT_DATABASE, "%s is not a database", call->address->path);
        return qr_hint(err, "Give a SQLite, DuckDB, CSV or Parquet file, or a database URL.");
    }
    uint32_t application = 0;
    for (size_t i = 68; i < 72; i++)
        application = application << 8 | header[i];
    if (application == QR_SQLITE_APPLICATION_ID) {
        qr_fail(err, QR_ERR_NOT_DATABASE, "%s is querent's own state", call->address->path);
        return qr_hint(err, "It cannot be queried. Name another database.");
    }
    *uses_log = header[18] == 2;
    return true;
}

/* A reader of a write-ahead-log database creates the -wal and -shm files and cannot remove them.
 * While no other program has made them, read without them and watch for changes instead. */
static bool avoid_side_files(qr_call *call, qr_error *err)
{
    connection *self = call->connection;
    const char *version = sqlite_data_version(call->address, call->scratch);
    bool has_log = access(qr_format(call->scratch, "%s-wal", call->address->path), F_OK) == 0;
    if (has_log && access(qr_format(call->scratch, "%s-shm", call->address->path), F_OK) == 0)
        return true;
    self->unlocked_version = strdup(version);
    if (!self->unlocked_version)
        qr_out_of_memory();
    if (!open_file(call, has_log ? "&vfs=unix-none" : "&immutable=1", err))
        return false;
    /* Exclusive mode keeps the log's index in memory. */
    return sqlite3_exec(self->handle, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL) ==
               SQLITE_OK ||
           qr_sqlite_fail(call, err);
}

static bool sqlite_connect(qr_call *call, qr_error *err)
{
    connection *self = call->connection = calloc(1, sizeof *self);
    if (!self)
        qr_out_of_memory();
    self->address = call->address;
    self->stop = call->stop;

    bool uses_log = false;
    if (!open_file(call, "", err) || !check_header(call, &uses_log, err) ||
        (uses_log && !avoid_side_files(call, err)))
        return false;
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_limit(self->handle, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    sqlite3_limit(self->handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(self->handle, authorize, self);
    sqlite3_progress_handler(self->handle, STEPS_BETWEEN_CHECKS, should_stop, self);
    sqlite3_busy_handler(self->handle, wait_for_lock, self);

    sqlite3_stmt *loads_schema;
    return qr_sqlite_prepare(call, "SELECT 1 FROM sqlite_schema", &loads_schema, NULL, err);
}

static void sqlite_disconnect(void *context)
{
    connection *self = context;
    sqlite3_close(self->handle);
    free(self->unlocked_version);
    free(self);
}

static bool check_unchanged(void *context, qr_error *err)
{
    const connection *self = context;
    if (!self->unlocked_version)
        return true;
    qr_arena arena = qr_arena_make(QR_MIB);
    bool is_same = qr_equal(self->unlocked_version, sqlite_data_version(self->address, &arena));
    qr_arena_release(&arena);
    return is_same ||
           qr_fail(err, QR_ERR_CONNECTION, "%s changed while it was read", self->address->path);
}

static bool sqlite_is_usable(void *context)
{
    const connection *self = context;
    int has_moved = 0;
    sqlite3_file_control(self->handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    qr_error ignored;
    return !has_moved && qr_protect(check_unchanged, context, &ignored);
}

qr_type qr_sqlite_type(const char *declared_type)
{
    /* The first part that the declared type contains decides. */
    static const struct {
        const char *part;
        qr_type type;
    } parts[] = {
        {"interval", QR_TYPE_UNKNOWN},   {"point", QR_TYPE_UNKNOWN},
        {"int", QR_TYPE_INTEGER},        {"char", QR_TYPE_TEXT},
        {"clob", QR_TYPE_TEXT},          {"text", QR_TYPE_TEXT},
        {"string", QR_TYPE_TEXT},        {"blob", QR_TYPE_BYTES},
        {"binary", QR_TYPE_BYTES},       {"real", QR_TYPE_FLOAT},
        {"floa", QR_TYPE_FLOAT},         {"doub", QR_TYPE_FLOAT},
        {"num", QR_TYPE_DECIMAL},        {"dec", QR_TYPE_DECIMAL},
        {"money", QR_TYPE_DECIMAL},      {"bool", QR_TYPE_BOOLEAN},
        {"datetime", QR_TYPE_TIMESTAMP}, {"timestamp", QR_TYPE_TIMESTAMP},
        {"date", QR_TYPE_DATE},          {"time", QR_TYPE_TIME},
        {"uuid", QR_TYPE_UUID},          {"json", QR_TYPE_JSON},
    };
    for (size_t i = 0; declared_type && i < QR_COUNT(parts); i++)
        if (strcasestr(declared_type, parts[i].part))
            return parts[i].type;
    return QR_TYPE_UNKNOWN;
}

/* `spelling` holds the text of a value that SQLite does not spell as we do. */
static qr_value read_value(sqlite3_stmt *statement, int column, qr_buffer *spelling)
{
    int storage = sqlite3_column_type(statement, column);
    qr_buffer_cut(spelling, 0);
    if (storage == SQLITE_NULL)
        return (qr_value){0};
    if (storage == SQLITE_FLOAT) {
        qr_put_double(spelling, sqlite3_column_double(statement, column));
        return (qr_value){spelling->bytes, spelling->length, QR_TYPE_FLOAT};
    }
    if (storage == SQLITE_BLOB) {
        const void *bytes = sqlite3_column_blob(statement, column);
        qr_put_hex(spelling, bytes, sqlite3_column_bytes(statement, column));
        return (qr_value){spelling->bytes, spelling->length, QR_TYPE_BYTES};
    }
    const char *text = (const char *)sqlite3_column_text(statement, column);
    if (!text)
        qr_out_of_memory();
    return (qr_value){text, sqlite3_column_bytes(statement, column),
                      storage == SQLITE_INTEGER ? QR_TYPE_INTEGER : QR_TYPE_TEXT};
}

static bool prepare_query(qr_call *call, const char *sql, sqlite3_stmt **statement, qr_error *err)
{
    connection *self = call->connection;
    self->stop = call->stop;
    const char *rest;
    if (!qr_sqlite_prepare(call, sql, statement, &rest, err))
        return false;
    if (rest[strspn(rest, "; \t\r\n")])
        return qr_fail(err, QR_ERR_READ_ONLY, "only one statement is allowed");
    return (sqlite3_stmt_readonly(*statement) && sqlite3_column_count(*statement) > 0) ||
           qr_fail(err, QR_ERR_READ_ONLY, "only reading is allowed");
}

static bool fetch_rows(qr_call *call, sqlite3_stmt *statement, qr_rows *rows, qr_error *err)
{
    /* The first step may find that the schema has changed, and the columns with it. */
    int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        return qr_sqlite_fail(call, err);
    int count = sqlite3_column_count(statement);
    qr_value *values = QR_NEW_ARRAY(call->scratch, qr_value, count);
    qr_buffer *spellings = QR_NEW_ARRAY(call->scratch, qr_buffer, count);
    for (int i = 0; i < count; i++) {
        qr_rows_add_column(rows, sqlite3_column_name(statement, i),
                           qr_sqlite_type(sqlite3_column_decltype(statement, i)));
        spellings[i].arena = call->scratch;
    }
    for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
        for (int i = 0; i < count; i++)
            values[i] = read_value(statement, i, &spellings[i]);
        if (!qr_rows_add(rows, values))
            return true;
    }
    return status == SQLITE_DONE || qr_sqlite_fail(call, err);
}

static bool sqlite_query(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    sqlite3_stmt *statement;
    bool ok = prepare_query(call, sql, &statement, err) && fetch_rows(call, statement, rows, err);
    return check_unchanged(call->connection, err) && ok;
}

static bool sqlite_validate(qr_call *call, const char *sql, qr_error *err)
{
    sqlite3_stmt *statement;
    return prepare_query(call, sql, &statement, err);
}

static bool sqlite_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    connection *self = call->connection;
    self->stop = call->stop;
    self->is_trusted = true;
    bool ok = qr_sqlite_describe(call, progress, schema, err);
    self->is_trusted = false;
    return check_unchanged(self, err) && ok;
}

static bool sqlite_claims(const char *path)
{
    sqlite3 *handle;
    unsigned char header[HEADER_BYTES];
    bool is_sqlite = sqlite3_open_v2(path, &handle, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                     read_header(handle, header);
    sqlite3_close(handle);
    return is_sqlite;
}

const qr_driver qr_driver_sqlite = {
    .schemes = {"sqlite", "sqlite3"},
    .dialect = &qr_dialect_sqlite,
    .claims = sqlite_claims,
    .connect = sqlite_connect,
    .disconnect = sqlite_disconnect,
    .is_usable = sqlite_is_usable,
    .describe = sqlite_describe,
    .query = sqlite_query,
    .validate = sqlite_validate,
    .data_version = sqlite_data_version,
};
