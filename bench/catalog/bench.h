/* bench.h: what the catalog's benchmarks share. Any failure ends the program. */
#pragma once

#include "base/json.h"
#include "catalog/catalog.h"

#include <stdio.h>

extern const qr_progress with_notices;
extern qr_error failure;
/* For a call that was given `&failure`. */
void must(bool ok);

typedef struct {
    qr_db *db;
    qr_schema schema;
    qr_view view;
    qr_catalog *catalog;
} database;

/* Connects and reads the schema. Closed with the arena. */
database *open_database(qr_arena *arena, const char *url);
/* Infers joins and opens the catalog. */
void open_catalog(qr_arena *arena, database *base, const char *embedder, bool refresh);
/* The path of a new SQLite file, in a folder that is removed at the end. */
const char *make_sqlite(qr_arena *arena, const char *name, const char *script);
/* The lines of a JSONL file, as an array. */
json_t *read_lines(qr_arena *arena, const char *path);

const char *join_text(qr_arena *arena, const qr_table *table, const qr_foreign_key *key);

typedef QR_LIST(double) timings;
void print_timings(const char *what, timings all_ms);

/* Each has at least one argument, and NULL after the last. */
void bench_retrieval(qr_arena *arena, char **arguments);
void bench_values(qr_arena *arena, char **arguments);
void bench_joins(qr_arena *arena, char **arguments);
void bench_scale(qr_arena *arena, char **arguments);
void bench_onboard(qr_arena *arena, char **arguments);
