/* load.c: the drivers' own plumbing, without their read-only fences. */
#include "files/load.h"

#include "db/duckdb/session.h"
#include "db/trino/client.h"
#include "support/test.h"

void load_duckdb(const char *path, const char *sql)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    qr_duckdb duck = {0};
    qr_error err;
    assert_ok(qr_duckdb_open(&duck, &arena, NULL, &err), err);
    if (path)
        sql = qr_format(&arena, "ATTACH %s AS file; USE file; %s", qr_duckdb_quote(&arena, path),
                        sql);
    assert_ok(qr_duckdb_run(&duck, sql, &err), err);
    qr_duckdb_close(&duck);
    qr_arena_release(&arena);
}

void load_trino(const char *url, const char *sql)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    qr_address address;
    qr_trino trino = {0};
    qr_error err;
    assert_ok(qr_address_parse(&arena, &(qr_db_options){url}, &address, &err), err);
    assert_ok(qr_trino_open(&trino, &address, &err), err);
    assert_ok(qr_trino_run(&(qr_call){&address, &trino, &arena, &arena}, sql, NULL, &err), err);
    qr_trino_close(&trino);
    qr_arena_release(&arena);
}
