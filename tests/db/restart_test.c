/* restart_test.c: pools outlive a restart, of servers that are this test's own. */
#include "db/servers.h"
#include "db/summary.h"

#include <stdio.h>
#include <stdlib.h>

#define SCRIPT "../../scripts/test-servers"

static void stop_servers(void *unused)
{
    (void)unused;
    assert_int_equal(system(SCRIPT " stop"), 0);
}

/* The script prints lines of "export NAME=VALUE". */
static void start_servers(fixture *f)
{
    qr_arena_defer(&f->arena, stop_servers, NULL);
    FILE *output = popen(SCRIPT " start", "r");
    char name[64], value[512];
    while (fscanf(output, " export %63[^=]=%511s", name, value) == 2)
        setenv(name, value, true);
    assert_int_equal(pclose(output), 0);
}

static void pools_recover(void **state)
{
    fixture *f = *state;
    setenv("QUERENT_SERVERS_FOLDER", qr_format(&f->arena, "%s-servers", f->folder), true);
    setenv("QUERENT_SERVERS_PORT", "15442", true);
    start_servers(f);

    const char *servers[] = {POSTGRES, PGBOUNCER, MYSQL_SERVER};
    qr_db *pools[QR_COUNT(servers)];
    for (size_t i = 0; i < QR_COUNT(servers); i++) {
        qr_db_options options = {server_database(&f->arena, servers[i])};
        assert_ok(qr_db_open(&options, (qr_stop){0}, &pools[i], &f->err), f->err);
    }
    assert_int_equal(system(SCRIPT " restart"), 0);
    for (size_t i = 0; i < QR_COUNT(servers); i++) {
        qr_db_close(f->db);
        f->db = pools[i];
        assert_string_equal(fixture_rows(f, "SELECT 1"), "1");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(pools_recover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
