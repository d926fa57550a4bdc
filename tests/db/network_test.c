/* network_test.c: accounts, TLS and bad networks, on PostgreSQL and on MariaDB. */
#include "db/relay.h"
#include "db/servers.h"
#include "db/summary.h"
#include "sql/guard.h"

static const char *server;

static void a_missing_or_wrong_password_is_a_login_error(void **state)
{
    fixture *f = *state;
    const char *user, *password;
    const char *url = server_account(&f->arena, server_database(&f->arena, server), &user);
    qr_db_options options = {qr_db_url_redact(&f->arena, url, &password)};
    assert_fails(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err, QR_ERR_LOGIN);
    options.password = "hunter2";
    assert_fails(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err, QR_ERR_LOGIN);
    assert_contains(f->err.message, user);
    assert_null(strstr(f->err.message, "hunter2"));

    assert_fails(fixture_open(f, qr_format(&f->arena, "%s/missing", qr_env(server))), f->err,
                 QR_ERR_CONNECTION);
    assert_contains(f->err.message, "missing");
}

static void describes_only_what_the_account_may_read(void **state)
{
    fixture *f = *state;
    const char *user, *admin = server_database(&f->arena, server);
    const char *url = server_account(&f->arena, admin, &user);
    server_load(admin,
                qr_format(&f->arena,
                          "CREATE TABLE closed (id int PRIMARY KEY); CREATE TABLE partly (id int "
                          "PRIMARY KEY, shown int, salary int);"
                          "CREATE TABLE plain (id int PRIMARY KEY, closed int, FOREIGN KEY "
                          "(closed) REFERENCES closed (id));"
                          "GRANT SELECT ON plain TO %1$s; GRANT SELECT (shown) ON partly TO %1$s",
                          user));
    assert_ok(fixture_open(f, url), f->err);
    assert_string_equal(qr_db_label(f->db), qr_db_url_redact(&f->arena, url, NULL));
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "partly plain");
    assert_string_equal(table_summary(f, table_named(&schema, "partly")),
                        qr_equal(server, POSTGRES) ? "shown integer"
                                                   : "shown integer;  -> (unknown)()");
    assert_string_equal(table_summary(f, table_named(&schema, "plain")),
                        "id integer!, closed integer; key id; closed -> closed(id)");

    bool can_write;
    assert_ok(qr_db_can_write(f->db, (qr_stop){0}, &can_write, &f->err), f->err);
    assert_false(can_write);
    server_load(admin, qr_format(&f->arena, "GRANT UPDATE (salary) ON partly TO %s", user));
    assert_ok(qr_db_can_write(f->db, (qr_stop){0}, &can_write, &f->err), f->err);
    assert_true(can_write);
}

/* Connects as an account that has these grants, in which %1$s is its name. */
static qr_schema describe_staff(fixture *f, const char *grants)
{
    const char *user, *admin = server_database(&f->arena, server);
    const char *url = server_account(&f->arena, admin, &user);
    server_load(
        admin,
        "CREATE TABLE staff (id int PRIMARY KEY, team int);"
        "CREATE TABLE pay (staff int, amount int, FOREIGN KEY (staff) REFERENCES staff (id));"
        "INSERT INTO staff VALUES (1, 1), (2, 2); INSERT INTO pay VALUES (1, 10), (2, 20)");
    server_load(admin, qr_format(&f->arena, grants, user));
    assert_ok(fixture_open(f, url), f->err);
    return fixture_describe(f);
}

static void assert_pay_needs_a_rule(fixture *f, const char *grants)
{
    qr_schema schema = describe_staff(f, grants);
    qr_pair rules[] = {{"staff", "team = 1"}, {"pay", "amount < 15"}};
    qr_view view;
    qr_role role = {"lead", {rules, 1}};
    assert_fails(
        qr_view_make(&f->arena, &schema, &role, (qr_pairs){0}, (qr_strings){0}, &view, &f->err),
        f->err, QR_ERR_POLICY);
    assert_contains(f->err.hint, "\"pay\"");
    for (size_t count = 0; count <= 2; count += 2) {
        role.rows.count = count;
        assert_ok(
            qr_view_make(&f->arena, &schema, &role, (qr_pairs){0}, (qr_strings){0}, &view, &f->err),
            f->err);
    }
}

static void a_key_from_an_unreadable_column_opens_no_rows(void **state)
{
    assert_pay_needs_a_rule(*state,
                            "GRANT SELECT ON staff TO %1$s; GRANT SELECT (amount) ON pay TO %1$s");
}

static void a_key_to_an_unreadable_column_opens_no_rows(void **state)
{
    assert_pay_needs_a_rule(*state,
                            "GRANT SELECT (team) ON staff TO %1$s; GRANT SELECT ON pay TO %1$s");
}

static void a_star_means_the_readable_columns(void **state)
{
    fixture *f = *state;
    qr_schema schema = describe_staff(f, "GRANT SELECT (amount) ON pay TO %1$s");
    const char *queries[] = {"SELECT * FROM pay WHERE amount = 20",
                             "WITH most AS (SELECT p.* FROM pay p) SELECT max(amount) FROM most"};
    const qr_role *roles[] = {NULL, &(qr_role){"anyone"}};
    for (size_t i = 0; i < QR_COUNT(roles); i++)
        for (size_t j = 0; j < QR_COUNT(queries); j++) {
            qr_view view;
            qr_query query;
            assert_ok(qr_view_make(&f->arena, &schema, roles[i], (qr_pairs){0}, (qr_strings){0},
                                   &view, &f->err),
                      f->err);
            assert_ok(qr_guard(&f->arena, &view, queries[j], &query, &f->err), f->err);
            assert_string_equal(fixture_rows(f, query.run_sql), "20");
        }
}

static void verifies_the_certificate_and_the_host(void **state)
{
    fixture *f = *state;
    const char *url = server_database(&f->arena, server);
    qr_db_options options = {qr_format(&f->arena, "%s?sslmode=verify-full", url),
                             .host = "localhost"};
    assert_fails(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err, QR_ERR_CONNECTION);
    options.url = qr_format(&f->arena, "%s&sslrootcert=%s", options.url, qr_env("QUERENT_TEST_CA"));
    assert_fails(fixture_open(f, options.url), f->err, QR_ERR_CONNECTION); /* not for 127.0.0.1 */
    assert_ok(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err);
    assert_contains(
        fixture_rows(f, qr_equal(server, POSTGRES)
                            ? "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
                            : "SELECT variable_value FROM information_schema.session_status WHERE "
                              "variable_name = 'ssl_version'"),
        "TLS");
}

static relay *open_through_relay(fixture *f)
{
    relay *network = relay_start(&f->arena, server_database(&f->arena, server));
    assert_ok(fixture_open(f, network->url), f->err);
    return network;
}

static void a_silent_connection_ends_at_the_deadline(void **state)
{
    fixture *f = *state;
    relay *network = open_through_relay(f);
    network->is_silent = true;
    qr_result result;
    assert_fails(
        fixture_query(f, "SELECT 1", (qr_limits){qr_stop_within((qr_stop){0}, 50)}, &result),
        f->err, QR_ERR_TIMEOUT);
    qr_db *second;
    assert_fails(qr_db_open(&(qr_db_options){network->url}, qr_stop_within((qr_stop){0}, 50),
                            &second, &f->err),
                 f->err, QR_ERR_CONNECTION);
    assert_contains(f->err.message, "does not answer");
    network->is_silent = false;
    assert_string_equal(fixture_rows(f, "SELECT 1"), "1");
}

static void a_dropped_connection_is_replaced(void **state)
{
    fixture *f = *state;
    relay *network = open_through_relay(f);
    network->should_drop = true;
    assert_string_equal(fixture_rows(f, "SELECT 1"), "1");
    assert_false(network->should_drop);
}

static void a_query_takes_few_round_trips(void **state)
{
    fixture *f = *state;
    relay *network = open_through_relay(f);
    network->round_trips = 0;
    qr_result result;
    assert_ok(fixture_query(f, "SELECT 1 UNION SELECT 2",
                            (qr_limits){.max_rows = 1, .check_cost = true}, &result),
              f->err);
    assert_in_range(network->round_trips, 1, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_missing_or_wrong_password_is_a_login_error),
        FIXTURE_TEST(describes_only_what_the_account_may_read),
        FIXTURE_TEST(a_key_from_an_unreadable_column_opens_no_rows),
        FIXTURE_TEST(a_key_to_an_unreadable_column_opens_no_rows),
        FIXTURE_TEST(a_star_means_the_readable_columns),
        FIXTURE_TEST(verifies_the_certificate_and_the_host),
        FIXTURE_TEST(a_silent_connection_ends_at_the_deadline),
        FIXTURE_TEST(a_dropped_connection_is_replaced),
        FIXTURE_TEST(a_query_takes_few_round_trips),
    };
    server = POSTGRES;
    int failures = cmocka_run_group_tests_name("postgres", tests, NULL, NULL);
    server = MYSQL_SERVER;
    return failures + cmocka_run_group_tests_name("mariadb", tests, NULL, NULL);
}
