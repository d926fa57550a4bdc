/* files.c: finding data files, naming their tables, and showing them to DuckDB. */
#include "db/duckdb/files.h"

#include "base/files.h"
#include "db/duckdb/csv.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILES 10000

static const char *file_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

static bool has_extension(const char *path, const char *extension)
{
    return qr_equal_caseless(strrchr(path, '.'), extension);
}

static bool is_kind(const char *path, mode_t kind)
{
    struct stat file;
    return stat(path, &file) == 0 && (file.st_mode & S_IFMT) == kind;
}

static bool is_data_file(const char *path)
{
    return (has_extension(path, ".csv") || has_extension(path, ".tsv") ||
            has_extension(path, ".parquet")) &&
           is_kind(path, S_IFREG);
}

bool qr_is_data_path(const char *path)
{
    return is_data_file(path) || is_kind(path, S_IFDIR);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const qr_data_file *)a)->path, ((const qr_data_file *)b)->path);
}

/* sales.csv is "sales". Beside sales.parquet, they are "sales_csv" and "sales_parquet". */
static void name_tables(qr_arena *arena, qr_data_files files)
{
    qr_map last_named = {.caseless = true}, taken = {.caseless = true};
    qr_map is_shared = {.caseless = true};
    QR_EACH (file, files) {
        const char *name = file_name(file->path), *dot = strrchr(name, '.');
        char *stem = qr_copy_bytes(arena, name, dot > name ? (size_t)(dot - name) : strlen(name));
        qr_utf8_scrub(stem, strlen(stem));
        file->table = stem;
        *qr_map_at(arena, &is_shared, stem) = qr_map_get(&last_named, stem);
        *qr_map_at(arena, &last_named, stem) = file;
    }
    QR_EACH (file, files) {
        if (qr_map_get(&is_shared, file->table))
            file->table = qr_format(arena, "%s_%s", file->table, strrchr(file->path, '.') + 1);
        file->table = qr_duckdb_unique_name(arena, &taken, file->table);
    }
}

qr_data_files qr_data_files_list(qr_arena *arena, const char *path)
{
    qr_data_files files = {0};
    qr_arena *listing = qr_arena_child(arena);
    if (is_data_file(path))
        QR_PUSH(arena, files, (qr_data_file){path});
    qr_strings paths = qr_folder_paths(listing, path);
    QR_EACH (inside, paths) {
        bool is_spreadsheet_lock = strrchr(*inside, '/')[1] == '~';
        if (!is_spreadsheet_lock && is_data_file(*inside))
            QR_PUSH(arena, files, (qr_data_file){qr_copy(arena, *inside)});
    }
    qr_arena_release(listing);
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_path);
    name_tables(arena, files);
    return files;
}

static const char *quoted_pattern(qr_arena *arena, const qr_data_file *file)
{
    return qr_duckdb_quote(arena, qr_duckdb_pattern(arena, file->parquet));
}

static bool attach(qr_duckdb *duck, const qr_call *call, qr_arena *arena, qr_data_file *file,
                   qr_error *err)
{
    file->parquet = file->path;
    if (!has_extension(file->path, ".parquet") &&
        !qr_csv_convert(call, arena, file->path, &file->parquet, err))
        return false;
    qr_buffer sql = {call->scratch};
    qr_put(&sql, "CREATE VIEW ");
    qr_put_name(&sql, &qr_dialect_duckdb, file->table);
    qr_putf(&sql, " AS FROM read_parquet(%s, hive_partitioning = false)",
            quoted_pattern(call->scratch, file));
    if (qr_duckdb_run(duck, sql.bytes, err))
        return true;
    qr_fail(err, QR_ERR_NOT_DATABASE, "cannot read %s: %s", file_name(file->path), err->message);
    return qr_hint(err, "Check that it is a whole Parquet file.");
}

bool qr_data_files_attach(qr_duckdb *duck, const qr_call *call, qr_arena *arena,
                          qr_data_files *files, qr_error *err)
{
    qr_data_files found = qr_data_files_list(arena, call->address->path);
    if (!found.count || found.count > MAX_FILES) {
        qr_fail(err, found.count ? QR_ERR_LIMIT : QR_ERR_NOT_DATABASE,
                "the folder %s holds %s .csv, .tsv or .parquet files", call->address->path,
                found.count ? "more than 10,000" : "no");
        return qr_hint(err, "Give one file, or a folder with one file for each table.");
    }
    size_t attached = 0;
    QR_EACH (file, found) {
        if (!qr_address_wants(call->address, "main", file->table))
            continue;
        if (attach(duck, call, arena, file, err)) {
            attached++;
        } else if (err->code == QR_ERR_USAGE || qr_stop_due(call->stop)) {
            return false;
        } else {
            file->parquet = NULL;
            file->problem = qr_format(arena, "%s. %s", err->message, err->hint);
        }
        QR_PUSH(arena, *files, *file);
    }
    return attached || !files->count;
}

static void apply_note(qr_table *table, const char *key, const char *note, qr_progress progress)
{
    if (qr_starts_with(key, QR_CSV_NOTICE))
        qr_progress_notice(progress, "%s", note);
    if (!qr_starts_with(key, QR_CSV_COMMENT))
        return;
    QR_EACH (column, table->columns)
        if (qr_equal(column->name, key + strlen(QR_CSV_COMMENT)))
            column->comment = note;
}

static bool describe_file(qr_duckdb *duck, const qr_call *call, const qr_data_file *file,
                          qr_progress progress, qr_table *table, qr_error *err)
{
    const char *pattern = quoted_pattern(call->scratch, file);
    qr_buffer sql = {call->scratch};
    qr_putf(&sql, "SELECT '', CAST(num_rows AS VARCHAR) FROM parquet_file_metadata(%s)", pattern);
    if (file->parquet != file->path)
        qr_putf(&sql, " UNION ALL SELECT decode(key), decode(value) FROM parquet_kv_metadata(%s)",
                pattern);
    qr_result facts;
    if (!qr_duckdb_select(duck, call, sql.bytes, &facts, err))
        return false;
    table->kind = QR_TABLE;
    table->definition = NULL;
    QR_EACH (row, facts.rows) {
        if (*(*row)[0].text)
            apply_note(table, (*row)[0].text, (*row)[1].text, progress);
        else
            table->row_estimate = strtoll((*row)[1].text, NULL, 10);
    }
    return true;
}

bool qr_data_files_describe(qr_duckdb *duck, const qr_call *call, qr_data_files files,
                            qr_progress progress, qr_schema *schema, qr_error *err)
{
    qr_map tables = {0};
    QR_EACH (table, schema->tables)
        *qr_map_at(call->scratch, &tables, table->name) = table;
    QR_EACH (file, files) {
        qr_table *table = qr_map_get(&tables, file->table);
        if (!table)
            qr_progress_notice(progress, "Skipped a file: %s", file->problem);
        else if (!describe_file(duck, call, file, progress, table, err))
            return false;
    }
    return true;
}
