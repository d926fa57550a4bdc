/* engines.h: scratch databases on each engine. Any error fails the test. */
#pragma once

#include "files/fixture.h"
#include "policy/generate.h"
#include "sql/guard.h"

typedef struct {
    const char *url;
    qr_db *db;
    qr_schema schema;
} database;

typedef struct {
    const char *name;
    /* Makes a database, called `name` if it needs one, from these statements, and gives its URL. */
    const char *(*create)(fixture *f, const char *name, qr_strings statements);
    sql_features features;
    bool has_keys;
    const char *(*plan)(fixture *f, const database *base, const char *sql);
    const char *full_scan; /* a regular expression for a line of it that reads a whole table */
    size_t query_count;    /* of the property test */
} engine;

const engine *engine_named(const char *name);

/* It is closed with the fixture. */
database *database_create(fixture *f, const engine *on, const char *name, qr_strings statements);
/* Guards and runs a query. */
bool database_ask(qr_arena *arena, const database *base, const qr_view *view, const char *sql,
                  qr_query *query, qr_result *result, qr_error *err);

/* Each row as its values with " | " between. */
qr_strings result_lines(qr_arena *arena, const qr_result *result);
const char *result_header(qr_arena *arena, const qr_result *result);
