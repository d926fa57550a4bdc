/* engines.c: see engines.h. */
#include "db/engines.h"

#include "base/files.h"
#include "db/servers.h"
#include "files/load.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void remove_file(void *path)
{
    unlink(path);
}

static const char *new_file(qr_arena *arena, const char *variable)
{
    (void)variable;
    char *path = qr_format(arena, "%s/querent-conformance-XXXXXX",
                           qr_env("TMPDIR") ? qr_env("TMPDIR") : "/tmp");
    assert_int_equal(close(mkstemp(path)), 0);
    unlink(path);
    qr_arena_defer(arena, remove_file, path);
    return path;
}

static void drop_schema(void *url)
{
    char sql[128];
    snprintf(sql, sizeof sql, "DROP SCHEMA %s CASCADE", strrchr(url, '/') + 1);
    load_trino(url, sql);
}

static const char *new_trino_schema(qr_arena *arena, const char *variable)
{
    const char *name = qr_format(arena, "conformance_%d", getpid());
    char *url = qr_format(arena, "trino://test@%s/memory/%s", qr_env(variable), name);
    load_trino(url, qr_format(arena, "CREATE SCHEMA %s", name));
    qr_arena_defer(arena, drop_schema, url);
    return url;
}

#define POSTGRES_TRAITS                                                                          \
    .create = server_database, .load = server_load, .bytes_type = "bytea",                       \
    .bytes_literal = "'\\x00ff'", .timestamp_type = "timestamp",                                 \
    .double_type = "double precision", .has_keys = true, .estimates_cost = true,                 \
    .running_sql = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"    \
                   " AND state <> 'idle' AND pid <> pg_backend_pid() AND query LIKE '%numbers%'" \
                   " AND query NOT LIKE '%pg_stat_activity%' AND backend_type NOT LIKE 'auto%'"

const engine engines[] = {
    {
        .name = "sqlite",
        .create = new_file,
        .load = server_load,
        .bytes_type = "blob",
        .bytes_literal = "x'00ff'",
        .timestamp_type = "timestamp",
        .double_type = "double",
        .has_keys = true,
        .has_loose_types = true,
    },
    {.name = "postgres", .variable = POSTGRES, POSTGRES_TRAITS},
    {.name = "pgbouncer", .variable = PGBOUNCER, POSTGRES_TRAITS},
    {
        .name = "mariadb",
        .variable = MYSQL_SERVER,
        .create = server_database,
        .load = server_load,
        .bytes_type = "blob",
        .bytes_literal = "x'00ff'",
        .timestamp_type = "datetime(6)",
        .double_type = "double",
        .running_sql = "SELECT count(*) FROM information_schema.processlist"
                       " WHERE db = database() AND info IS NOT NULL AND id <> connection_id()",
        .has_keys = true,
        .estimates_cost = true,
    },
    {
        .name = "duckdb",
        .create = new_file,
        .load = load_duckdb,
        .bytes_type = "blob",
        .bytes_literal = "'\\x00\\xff'",
        .timestamp_type = "timestamp",
        .double_type = "double",
        .has_keys = true,
        .estimates_cost = true,
    },
    {
        .name = "trino",
        .variable = "QUERENT_TEST_TRINO",
        .create = new_trino_schema,
        .load = load_trino,
        .bytes_type = "varbinary",
        .bytes_literal = "x'00ff'",
        .timestamp_type = "timestamp(6)",
        .double_type = "double",
        .running_sql =
            "SELECT count(*) FROM system.runtime.queries WHERE query LIKE '%num' || 'bers%'"
            " AND state NOT IN ('FINISHED', 'FAILED')",
        .estimates_cost = true,
        .is_slow = true,
    },
};
const size_t engine_count = QR_COUNT(engines);
