/* load.h: the ways in which tests write to DuckDB and Trino. They fail the test on any error. */
#pragma once

/* Runs statements on a database file, which is created if need be; NULL is one in memory. No qr_db
 * may have the file open. */
void load_duckdb(const char *path, const char *sql);
/* Runs one statement, outside any transaction, at a trino:// URL. */
void load_trino(const char *url, const char *sql);
