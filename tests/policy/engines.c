/* engines.c: how to make a database on each engine, and how to read its plans. */
#include "policy/engines.h"

#include "db/driver.h"
#include "db/servers.h"
#include "files/load.h"

#include <libpq-fe.h>
#include <mysql.h>
#include <stdio.h>
#include <stdlib.h>

static const char *load(fixture *f, const char *url, qr_strings statements)
{
    qr_arena *scratch = qr_arena_child(&f->arena);
    writer_run(writer_open(scratch, url), qr_join(scratch, statements, "; "));
    qr_arena_release(scratch);
    return url;
}

static const char *create_sqlite(fixture *f, const char *name, qr_strings statements)
{
    return load(f, fixture_path(f, qr_format(&f->arena, "%s.sqlite", name)), statements);
}

static const char *plan_sqlite(fixture *f, const database *base, const char *sql)
{
    qr_result result;
    sql = qr_format(&f->arena, "EXPLAIN QUERY PLAN %s", sql);
    assert_ok(qr_db_query(base->db, &f->arena, sql, (qr_limits){0}, &result, &f->err), f->err);
    return qr_join(&f->arena, result_lines(&f->arena, &result), "\n");
}

static const char *create_duckdb(fixture *f, const char *name, qr_strings statements)
{
    const char *path = fixture_path(f, qr_format(&f->arena, "%s.duckdb", name));
    load_duckdb(path, qr_join(&f->arena, statements, "; "));
    return path;
}

static const char *create_postgres(fixture *f, const char *name, qr_strings statements)
{
    (void)name;
    QR_PUSH(&f->arena, statements, "ANALYZE");
    return load(f, server_database(&f->arena, POSTGRES), statements);
}

static const char *plan_postgres(fixture *f, const database *base, const char *sql)
{
    PGconn *connection = PQconnectdb(base->url);
    PGresult *result = PQexec(connection, qr_format(&f->arena, "EXPLAIN %s", sql));
    assert_string_equal(PQerrorMessage(connection), "");
    qr_buffer out = {&f->arena};
    for (int row = 0; row < PQntuples(result); row++)
        qr_putf(&out, "%s\n", PQgetvalue(result, row, 0));
    PQclear(result);
    PQfinish(connection);
    return qr_buffer_text(&out);
}

static const char *create_mysql(fixture *f, const char *name, qr_strings statements)
{
    (void)name;
    return load(f, server_database(&f->arena, MYSQL_SERVER), statements);
}

/* Each table that it reads, and how. */
static const char *plan_mysql(fixture *f, const database *base, const char *sql)
{
    qr_address to;
    assert_ok(qr_address_parse(&f->arena, &(qr_db_options){base->url}, &to, &f->err), f->err);
    MYSQL *connection = mysql_init(NULL);
    if (!mysql_real_connect(connection, to.host, to.user, to.password, to.database,
                            strtoul(to.port, NULL, 10), NULL, 0) ||
        mysql_query(connection, qr_format(&f->arena, "EXPLAIN %s", sql)) != 0)
        fail_msg("%s", mysql_error(connection));
    MYSQL_RES *result = mysql_store_result(connection);
    qr_buffer out = {&f->arena};
    for (MYSQL_ROW row; (row = mysql_fetch_row(result));)
        if (row[2] && row[3])
            qr_putf(&out, "%s %s\n", row[2], row[3]);
    mysql_free_result(result);
    mysql_close(connection);
    return qr_buffer_text(&out);
}

static const char *create_trino(fixture *f, const char *name, qr_strings statements)
{
    const char *at = qr_env("QUERENT_TEST_TRINO");
    if (!at)
        fail_msg("No Trino server. First run: eval \"$(scripts/test-trino start)\"");
    const char *url = qr_format(&f->arena, "trino://test@%s/memory/%s", at, name);
    load_trino(url, qr_format(&f->arena, "DROP SCHEMA IF EXISTS %s CASCADE", name));
    load_trino(url, qr_format(&f->arena, "CREATE SCHEMA %s", name));
    QR_EACH (sql, statements)
        load_trino(url, *sql);
    return url;
}

static const engine engines[] = {
    {"sqlite",
     create_sqlite,
     {.full_joins = true, .inner_withs = true},
     .has_keys = true,
     .query_count = 4000,
     .plan = plan_sqlite,
     .full_scan = "SCAN (qr_row|main\\.)|AUTOMATIC.*qr_row"},
    {"postgres",
     create_postgres,
     {.full_joins = true, .inner_withs = true, .lateral_joins = true},
     .has_keys = true,
     .query_count = 1000,
     .plan = plan_postgres,
     .full_scan = "Seq Scan|rows=[0-9]{4}"},
    {"mysql", create_mysql, .has_keys = true, .query_count = 1000, .plan = plan_mysql,
     .full_scan = "^[^<].* (ALL|index)$"},
    {"duckdb",
     create_duckdb,
     {.full_joins = true, .inner_withs = true, .lateral_joins = true},
     .has_keys = true,
     .query_count = 500},
    {"trino", create_trino, {.full_joins = true, .inner_withs = true}, .query_count = 60},
};

const engine *engine_named(const char *name)
{
    for (size_t i = 0; i < QR_COUNT(engines); i++)
        if (qr_equal(engines[i].name, name))
            return &engines[i];
    (void)fprintf(stderr, "There is no engine called %s\n", name);
    exit(2);
}

static void close_database(void *db)
{
    qr_db_close(db);
}

database *database_create(fixture *f, const engine *on, const char *name, qr_strings statements)
{
    database *base = QR_NEW(&f->arena, database);
    base->url = on->create(f, name, statements);
    assert_ok(qr_db_open(&(qr_db_options){base->url}, (qr_stop){0}, &base->db, &f->err), f->err);
    qr_arena_defer(&f->arena, close_database, base->db);
    assert_ok(
        qr_db_describe(base->db, &f->arena, (qr_stop){0}, (qr_progress){0}, &base->schema, &f->err),
        f->err);
    return base;
}

bool database_ask(qr_arena *arena, const database *base, const qr_view *view, const char *sql,
                  qr_query *query, qr_result *result, qr_error *err)
{
    qr_limits limits = {qr_stop_within((qr_stop){0}, 60000)}; /* so that a hang is a failure */
    return qr_guard(arena, view, sql, query, err) &&
           qr_db_query(base->db, arena, query->run_sql, limits, result, err);
}

qr_strings result_lines(qr_arena *arena, const qr_result *result)
{
    qr_strings lines = {0};
    QR_EACH (row, result->rows) {
        qr_strings values = {0};
        for (size_t i = 0; i < result->columns.count; i++)
            QR_PUSH(arena, values, (*row)[i].text ? (*row)[i].text : "NULL");
        QR_PUSH(arena, lines, qr_join(arena, values, " | "));
    }
    return lines;
}

const char *result_header(qr_arena *arena, const qr_result *result)
{
    qr_strings names = {0};
    QR_EACH (column, result->columns)
        QR_PUSH(arena, names, column->name);
    return qr_join(arena, names, " | ");
}
