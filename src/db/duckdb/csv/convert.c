/* convert.c: from a CSV file to its Parquet file in the cache, made again when the file changes.
 *
 *   COPY (SELECT tidy(c0, 0)::DATE AS day, ... FROM read_csv(...)) TO ...
 *
 * `tidy` is ours, and respells a cell under its column's reading. Rows stream through.
 */
#include "db/duckdb/csv.h"

#include "base/files.h"
#include "db/duckdb/csv/sheet.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Raise it when a file would now be read differently. */
#define FOLDER "tables"
#define RULES_VERSION 1
#define READER_BYTES (100 * QR_MIB)
#define GROUP_BYTES (16 * QR_MIB)
#define MAX_UNUSED_S (30 * 24 * 60 * 60)

static void put_identity(qr_buffer *out, const qr_address *address, const char *path)
{
    qr_putf(out, "%s\n", path);
    QR_EACH (option, address->parameters)
        qr_putf(out, "%s=%s\n", option->name, option->value);
}

void qr_csv_put_version(qr_buffer *out, const qr_address *address, const char *path)
{
    put_identity(out, address, path);
    qr_putf(out, "%d ", RULES_VERSION);
    qr_put_file_version(out, path);
}

/* A callback can ask DuckDB for its context only through the library, which is in that context. */
static _Thread_local const qr_sheet *tidied_sheet;

static void tidy(void *info, void *input, void *output)
{
    (void)info;
    const qr_sheet *sheet = tidied_sheet;
    const qr_duckdb_library *api = &sheet->duck.api;
    qr_duckdb_vector texts = qr_duckdb_column(&sheet->duck, input, 0);
    const uint64_t *index = qr_duckdb_column(&sheet->duck, input, 1).data;
    api->vector_ensure_validity_writable(output);
    for (uint64_t row = 0, count = api->data_chunk_get_size(input); row < count; row++) {
        qr_reading reading = sheet->columns.items[index[row]].reading;
        qr_value text = qr_cell_trim(qr_duckdb_text(texts, row));
        qr_cell cell;
        if (!text.length || (reading != QR_AS_TEXT && qr_sheet_is_missing(sheet, text)))
            api->validity_set_row_invalid(api->vector_get_validity(output), row);
        else if (reading != QR_AS_TEXT && qr_cell_read(text, reading, &cell))
            api->vector_assign_string_element_len(output, row, cell.text, cell.length);
        else
            api->vector_assign_string_element_len(output, row, text.text, text.length);
    }
}

static bool register_tidy(qr_sheet *sheet, qr_error *err)
{
    const qr_duckdb_library *api = &sheet->duck.api;
    void *function = api->create_scalar_function();
    void *text = api->create_logical_type(QR_DUCKDB_VARCHAR);
    void *index = api->create_logical_type(QR_DUCKDB_UBIGINT);
    api->scalar_function_set_name(function, "tidy");
    api->scalar_function_add_parameter(function, text);
    api->scalar_function_add_parameter(function, index);
    api->scalar_function_set_return_type(function, text);
    api->scalar_function_set_function(function, tidy);
    bool ok = api->register_scalar_function(sheet->duck.connection, function) == 0;
    api->destroy_logical_type(&text);
    api->destroy_logical_type(&index);
    api->destroy_scalar_function(&function);
    tidied_sheet = sheet;
    return ok || qr_fail(err, QR_ERR_UNSUPPORTED, "DuckDB refuses querent's function for cells");
}

static void put_note(qr_buffer *notes, const char *key, const char *text)
{
    char *valid = qr_copy(notes->arena, text); /* it may name the file */
    qr_utf8_scrub(valid, strlen(valid));
    qr_putf(notes, ", %s: %s", qr_duckdb_quote(notes->arena, key),
            qr_duckdb_quote(notes->arena, valid));
}

static const char *copy_sql(const qr_sheet *sheet, const char *target)
{
    qr_arena *arena = sheet->arena;
    qr_buffer sql = {arena}, notes = {arena};
    qr_map names = {.caseless = true};
    qr_put(&sql, "COPY (SELECT ");
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const qr_sheet_column *column = &sheet->columns.items[i];
        if (!*column->name && !column->values)
            continue;
        const char *name = qr_duckdb_unique_name(
            arena, &names, *column->name ? column->name : qr_format(arena, "column_%zu", i + 1));
        if (column->type)
            qr_putf(&sql, "tidy(c%zu, %zu)::%s AS ", i, i, column->type);
        else
            qr_putf(&sql, "nfc_normalize(tidy(c%zu, %zu)) AS ", i, i);
        qr_put_name(&sql, &qr_dialect_duckdb, name);
        qr_put(&sql, ", ");
        if (column->comment)
            put_note(&notes, qr_format(arena, QR_CSV_COMMENT "%s", name), column->comment);
    }
    for (size_t i = 0; i < sheet->notices.count; i++)
        put_note(&notes, qr_format(arena, QR_CSV_NOTICE "%zu", i), sheet->notices.items[i]);
    size_t group_rows = QR_DUCKDB_CHUNK_ROWS * QR_MAX(1, GROUP_BYTES / sheet->chunk_bytes);
    qr_putf(&sql,
            "FROM (%s LIMIT %zu OFFSET %zu)) TO %s "
            "(FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE %zu, KV_METADATA {maker: "
            "'querent'%s})",
            sheet->rows_sql, sheet->data_rows, sheet->header_row, qr_duckdb_quote(arena, target),
            group_rows, qr_buffer_text(&notes));
    return sql.bytes;
}

static void remove_file(void *path)
{
    unlink(path);
}

static bool make_temporary(qr_arena *arena, const char **path, qr_error *err)
{
    char *name = qr_path(arena, QR_FOLDER_CACHE, "tables/unfinished-XXXXXX");
    if (!qr_file_make_parents(name, err))
        return false;
    int file = mkstemp(name);
    if (file < 0)
        return qr_fail_file(err, "create", name);
    close(file);
    qr_arena_defer(arena, remove_file, name);
    *path = name;
    return true;
}

static void close_sheet(void *sheet)
{
    qr_duckdb_close(&((qr_sheet *)sheet)->duck);
}

/* The strict reader keeps what it has read until memory is short, so memory is set to what the rows
 * need. It can use only one thread, and with one, `tidy` runs on ours. */
static bool ration(qr_sheet *sheet, qr_error *err)
{
    size_t rows_bytes = 6 * QR_MAX(GROUP_BYTES, sheet->chunk_bytes);
    size_t limit_bytes = READER_BYTES + sheet->most_fields * QR_MIB + rows_bytes;
    const char *sql =
        qr_format(sheet->arena, "SET threads = 1; SET memory_limit = '%zuB'", limit_bytes);
    return qr_duckdb_run(&sheet->duck, sql, err);
}

static bool convert(qr_sheet *sheet, const char *parquet, qr_error *err)
{
    qr_arena *arena = sheet->arena;
    const char *unfinished = NULL;
    qr_arena_defer(arena, close_sheet, sheet);
    return qr_sheet_read_options(sheet, err) && make_temporary(arena, &sheet->copy, err) &&
           make_temporary(arena, &unfinished, err) && qr_sheet_copy_text(sheet, err) &&
           qr_duckdb_open(&sheet->duck, arena, NULL, err) && ration(sheet, err) &&
           qr_duckdb_watch(&sheet->duck, arena, sheet->stop, err) && qr_sheet_survey(sheet, err) &&
           qr_sheet_choose_types(sheet, err) && register_tidy(sheet, err) &&
           qr_duckdb_run(&sheet->duck, copy_sql(sheet, unfinished), err) &&
           (rename(unfinished, parquet) == 0 || qr_fail_file(err, "write", parquet));
}

/* Removes earlier conversions of this file, and any that nobody has used for long. */
static void clear_out(qr_arena *arena, const char *folder, const char *identity,
                      const char *current)
{
    qr_strings paths = qr_folder_paths(arena, folder);
    QR_EACH (path, paths) {
        const char *name = strrchr(*path, '/') + 1;
        struct stat file;
        bool is_unused = stat(*path, &file) == 0 && time(NULL) - file.st_mtime > MAX_UNUSED_S;
        if (is_unused || (qr_starts_with(name, identity) && !qr_equal(name, current)))
            unlink(*path);
    }
}

/* How the names of all of one database's conversions begin. */
static const char *name_prefix(qr_arena *arena, const char *label)
{
    return qr_format(arena, "%s-", qr_digest(arena, label, strlen(label)));
}

bool qr_db_forget(qr_arena *arena, const char *label, qr_error *err)
{
    return qr_files_remove(arena,
                           qr_format(arena, "%s/%s", qr_path(arena, QR_FOLDER_CACHE, FOLDER),
                                     name_prefix(arena, label)),
                           err);
}

bool qr_csv_convert(const qr_call *call, qr_arena *arena, const char *path, const char **parquet,
                    qr_error *err)
{
    qr_arena *scratch = qr_arena_child(call->scratch);
    qr_buffer text = {scratch};
    put_identity(&text, call->address, path);
    const char *identity =
        qr_format(scratch, "%s%s", name_prefix(scratch, qr_address_label(scratch, call->address)),
                  qr_digest(scratch, text.bytes, text.length));
    qr_csv_put_version(&text, call->address, path);
    const char *name =
        qr_format(scratch, "%s-%s.parquet", identity, qr_digest(scratch, text.bytes, text.length));
    const char *folder = qr_path(scratch, QR_FOLDER_CACHE, FOLDER);
    *parquet = qr_format(arena, "%s/%s", folder, name);

    bool ok = utimensat(AT_FDCWD, *parquet, NULL, 0) == 0;
    if (!ok) {
        qr_sheet *sheet = QR_NEW(scratch, qr_sheet);
        *sheet = (qr_sheet){scratch, call->address, path, strrchr(path, '/') + 1, call->stop};
        clear_out(scratch, folder, identity, name);
        ok = convert(sheet, *parquet, err);
    }
    qr_arena_release(scratch);
    return ok;
}
