/* files.h: CSV, TSV and Parquet files as tables, each a view of one Parquet file. */
#pragma once

#include "db/duckdb/session.h"

typedef struct {
    const char *path, *table;
    const char *parquet; /* the file itself, or what a CSV file was converted to */
    const char *problem; /* why the file is left out, or NULL */
} qr_data_file;
typedef QR_LIST(qr_data_file) qr_data_files;

/* Whether this is a folder, or a file whose name says that it holds one table. */
bool qr_is_data_path(const char *path);
/* The file at `path`, or those in that folder, in order. Only `path` and `table` are set. */
qr_data_files qr_data_files_list(qr_arena *arena, const char *path);
/* Makes each file a table. In a folder, a file that cannot be read is left out. */
QR_CHECKED bool qr_data_files_attach(qr_duckdb *duck, const qr_call *call, qr_arena *arena,
                                     qr_data_files *files, qr_error *err);
/* Completes what qr_duckdb_describe found, and reports what was left out. */
QR_CHECKED bool qr_data_files_describe(qr_duckdb *duck, const qr_call *call, qr_data_files files,
                                       qr_progress progress, qr_schema *schema, qr_error *err);
