/* trino_test.c: the Trino driver against the server that scripts/test-trino starts. */
#include "files/fixture.h"
#include "files/load.h"

#include <pthread.h>
#include <stdio.h>

#define ENDLESS "SELECT sum(a.tax * b.tax) FROM sf1.lineitem a, sf1.lineitem b"

static const char *url_of(fixture *f, const char *place)
{
    return qr_format(&f->arena, "trino://test@%s/%s", qr_env("QUERENT_TEST_TRINO"), place);
}

static fixture *open_at(void **state, const char *place)
{
    fixture *f = *state;
    assert_ok(fixture_open(f, url_of(f, place)), f->err);
    return f;
}

static void values_are_exact(void **state)
{
    static const char *const values[][2] = {
        {"-9223372036854775807 - 1", "integer: -9223372036854775808"},
        {"DECIMAL '12345678901234567890.123456789012345670'",
         "decimal: 12345678901234567890.123456789012345670"},
        {"1e0 / 3", "float: 0.3333333333333333"},
        {"REAL '0.1'", "float: 0.1"},
        {"-infinity()", "float: -Infinity"},
        {"X'00FF'", "bytes: \\x00ff"},
        {"TIMESTAMP '2024-03-01 10:00:00.123456789012'",
         "timestamp: 2024-03-01T10:00:00.123456789012"},
        {"TIMESTAMP '2024-03-01 10:00:00.500 -03:30'", "timestamptz: 2024-03-01T10:00:00.5-03:30"},
        {"TIMESTAMP '2024-03-01 10:00:00 UTC'", "timestamptz: 2024-03-01T10:00:00+00:00"},
        {"TIMESTAMP '2024-03-01 10:00:00 Europe/Paris'",
         "timestamptz: 2024-03-01T10:00:00[Europe/Paris]"},
        {"INTERVAL '-14' MONTH", "interval: P-1Y-2M"},
        {"INTERVAL '3 04:05:06.5' DAY TO SECOND", "interval: P3DT4H5M6.5S"},
        {"ARRAY[1.50, NULL]", "array: [1.50,null]"},
        {"MAP(ARRAY[1], ARRAY[nan()])", "json: {\"1\":\"NaN\"}"},
        {"CAST(ROW(1, ARRAY['a\"']) AS ROW(n INT, words ARRAY(VARCHAR)))",
         "json: {\"n\":1,\"words\":[\"a\\\"\"]}"},
        {"ROW(true, DATE '2024-03-01')", "json: [true,\"2024-03-01\"]"},
        {"JSON '{\"n\": 12345678901234567890123}'", "json: {\"n\":12345678901234567890123}"},
        {"'Émile 烤'", "text: Émile 烤"},
        {"current_timezone()", "text: UTC"},
    };
    fixture *f = open_at(state, "tpch");
    for (size_t i = 0; i < QR_COUNT(values); i++)
        assert_string_equal(fixture_value(f, values[i][0]), values[i][1]);
    assert_string_equal(fixture_rows(f, "SELECT NULL AS a, '' AS a, 1 AS a"), "NULL |  | 1");
}

static fixture *open_shop(void **state)
{
    static const char *const statements[] = {
        "CREATE SCHEMA IF NOT EXISTS shop",
        "DROP TABLE IF EXISTS shop.\"order lines\"",
        "CREATE TABLE shop.\"order lines\" (id BIGINT, price DECIMAL(9, 2) COMMENT 'net')",
        "COMMENT ON TABLE shop.\"order lines\" IS 'sold'",
        "INSERT INTO shop.\"order lines\" VALUES (1, 0.10)",
        "CREATE OR REPLACE VIEW shop.ids AS SELECT id FROM shop.\"order lines\"",
    };
    for (size_t i = 0; i < QR_COUNT(statements); i++)
        load_trino(url_of(*state, "memory"), statements[i]);
    return open_at(state, "memory/shop");
}

static void describes_the_schema_or_the_whole_catalog(void **state)
{
    fixture *f = open_shop(state);
    qr_schema schema = fixture_describe(f);
    const qr_table *lines = qr_schema_table(&schema, "shop", "order lines");
    assert_int_equal(schema.tables.count, 2);
    assert_string_equal(*schema.search_path.items, "shop");
    assert_string_equal(lines->comment, "sold");
    assert_string_equal(qr_table_column(lines, "price")->comment, "net");
    assert_int_equal(qr_table_column(lines, "price")->type, QR_TYPE_DECIMAL);
    assert_int_equal(qr_schema_table(&schema, "shop", "ids")->kind, QR_VIEW);
    assert_contains(qr_schema_table(&schema, "shop", "ids")->definition, "SELECT id");

    schema = fixture_describe(open_at(state, "tpch"));
    assert_int_equal(qr_schema_table(&schema, "sf100", "lineitem")->columns.count, 16);
    assert_int_equal(qr_schema_table(&schema, "tiny", "region")->columns.count, 3);
}

static void the_transaction_refuses_writes(void **state)
{
    fixture *f = open_shop(state);
    qr_result result;
    bool can_write;
    assert_ok(qr_db_can_write(f->db, (qr_stop){0}, &can_write, &f->err), f->err);
    assert_true(can_write);
    assert_false(
        fixture_query(f, "INSERT INTO \"order lines\" VALUES (2, 2)", (qr_limits){0}, &result));
    assert_false(fixture_query(f, "DROP TABLE \"order lines\"", (qr_limits){0}, &result));
    assert_string_equal(fixture_rows(f, "SELECT * FROM \"order lines\""), "1 | 0.10");

    const char *viewer =
        qr_format(&f->arena, "trino://viewer@%s/memory/shop", qr_env("QUERENT_TEST_TRINO"));
    assert_ok(fixture_open(f, viewer), f->err);
    assert_ok(qr_db_can_write(f->db, (qr_stop){0}, &can_write, &f->err), f->err);
    assert_false(can_write);
}

static void assert_nothing_is_left(fixture *f)
{
    const char *running =
        "SELECT count(*) FROM system.runtime.queries WHERE source = 'querent' AND "
        "query LIKE '%line' || 'item%' AND state NOT IN ('FINISHED', 'FAILED')";
    assert_string_equal(fixture_rows(f, running), "0");
    assert_string_equal(
        fixture_rows(f,
                     "SELECT count(*) FROM system.runtime.transactions "
                     "WHERE read_only AND contains(catalogs, 'tpch') AND NOT auto_commit_context"),
        "0");
}

static void *cancel_soon(void *flag)
{
    qr_error err;
    atomic_store((atomic_bool *)flag, qr_stop_sleep((qr_stop){0}, 1500, &err));
    return NULL;
}

static void a_stopped_or_capped_query_ends_on_the_server(void **state)
{
    fixture *f = open_at(state, "tpch/tiny");
    qr_result result;
    assert_fails(
        fixture_query(f, ENDLESS, (qr_limits){qr_stop_within((qr_stop){0}, 1500)}, &result), f->err,
        QR_ERR_TIMEOUT);
    assert_nothing_is_left(f);

    atomic_bool cancelled = false;
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_soon, &cancelled);
    bool ok = fixture_query(f, ENDLESS, (qr_limits){{&cancelled}}, &result);
    pthread_join(thread, NULL);
    assert_fails(ok, f->err, QR_ERR_CANCELLED);
    assert_nothing_is_left(f);

    assert_ok(
        fixture_query(f, "SELECT * FROM sf100.lineitem", (qr_limits){.max_rows = 10}, &result),
        f->err);
    assert_true(result.truncated && result.rows.count == 10);
    assert_nothing_is_left(f);
}

static void a_runaway_is_refused_but_not_a_total_or_a_peek(void **state)
{
    fixture *f = open_at(state, "tpch/tiny");
    qr_result result;
    assert_fails(fixture_query(f, ENDLESS, (qr_limits){.check_cost = true}, &result), f->err,
                 QR_ERR_TOO_COSTLY);
    assert_string_equal(fixture_rows(f, "SELECT a.tax * 0 FROM lineitem a, lineitem b LIMIT 1"),
                        "0.0");
    /* Six billion rows: honest, so it runs until its time is up. */
    qr_limits limits = {qr_stop_within((qr_stop){0}, 2000), .check_cost = true};
    assert_fails(fixture_query(f, "SELECT sum(tax) FROM sf1000.lineitem", limits, &result), f->err,
                 QR_ERR_TIMEOUT);
}

static void ordinary_queries_survive_the_guard(void **state)
{
    fixture *f = open_at(state, "tpch/tiny");
    fixture_compare_with_guard(f, "queries_trino.sql");
    fixture_compare_with_guard(f, "queries_common.sql");
}

static bool log_in(fixture *f, const char *secret, const char *options)
{
    return fixture_open(f, qr_format(&f->arena, "trino://reader:%s@%s/tpch/tiny?%s", secret,
                                     qr_env("QUERENT_TEST_TRINO_TLS"), options));
}

static void logs_in_over_tls_with_a_password_or_a_token(void **state)
{
    fixture *f = *state;
    const char *password = qr_env("QUERENT_TEST_TRINO_PASSWORD");
    const char *trust = qr_format(&f->arena, "sslrootcert=%s", qr_env("QUERENT_TEST_TRINO_CA"));
    const char *token = qr_format(&f->arena, "auth=token&%s", trust);
    assert_ok(log_in(f, password, trust), f->err);
    assert_string_equal(fixture_rows(f, "SELECT current_user, (SELECT count(*) FROM nation)"),
                        "reader | 25");
    assert_ok(log_in(f, qr_env("QUERENT_TEST_TRINO_TOKEN"), token), f->err);
    assert_string_equal(fixture_rows(f, "SELECT current_user"), "reader");

    assert_fails(log_in(f, "guess", trust), f->err, QR_ERR_LOGIN);
    assert_null(strstr(f->err.message, "guess"));
    assert_fails(log_in(f, "guess", token), f->err, QR_ERR_LOGIN);
    assert_fails(log_in(f, password, "ssl=false"), f->err, QR_ERR_INPUT);
    assert_fails(log_in(f, password, ""), f->err, QR_ERR_CONNECTION);
    assert_contains(f->err.message, "certificate");
}

static void a_wrong_url_is_explained(void **state)
{
    fixture *f = *state;
    assert_fails(fixture_open(f, url_of(f, "")), f->err, QR_ERR_INPUT);
    assert_fails(fixture_open(f, url_of(f, "tpch?tls=1")), f->err, QR_ERR_INPUT);
    const char *const places[][2] = {{"tpcx", "'tpcx'"}, {"tpch/huge", "no schema \"huge\""}};
    for (size_t i = 0; i < QR_COUNT(places); i++) {
        qr_schema schema;
        open_at(state, places[i][0]);
        assert_false(
            qr_db_describe(f->db, &f->arena, (qr_stop){0}, (qr_progress){0}, &schema, &f->err));
        assert_contains(f->err.message, places[i][1]);
    }
}

int main(void)
{
    if (!qr_env("QUERENT_TEST_TRINO")) {
        fputs("No Trino server. First run: eval \"$(scripts/test-trino start)\"\n", stderr);
        return 1;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(values_are_exact),
        FIXTURE_TEST(describes_the_schema_or_the_whole_catalog),
        FIXTURE_TEST(the_transaction_refuses_writes),
        FIXTURE_TEST(a_stopped_or_capped_query_ends_on_the_server),
        FIXTURE_TEST(a_runaway_is_refused_but_not_a_total_or_a_peek),
        FIXTURE_TEST(ordinary_queries_survive_the_guard),
        FIXTURE_TEST(logs_in_over_tls_with_a_password_or_a_token),
        FIXTURE_TEST(a_wrong_url_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
