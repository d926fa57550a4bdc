/* postgres_test.c: what is particular to PostgreSQL. */
#include "db/driver.h"
#include "db/servers.h"
#include "db/summary.h"

#include <stdlib.h>

static const char *url;

static fixture *opened(void **state, const char *sql)
{
    fixture *f = *state;
    url = server_database(&f->arena, POSTGRES);
    server_load(url, sql);
    assert_ok(fixture_open(f, url), f->err);
    return f;
}

static void set_for_database(fixture *f, const char *setting)
{
    server_load(url,
                qr_format(&f->arena, "ALTER DATABASE %s SET %s", strrchr(url, '/') + 1, setting));
    assert_ok(fixture_open(f, url), f->err);
}

static void gives_exact_values_whatever_the_server_prefers(void **state)
{
    fixture *f =
        opened(state, "CREATE TYPE mood AS ENUM ('sad', 'so so'); CREATE DOMAIN age AS int");
    const char *settings[] = {"DateStyle = 'German'",
                              "IntervalStyle = 'sql_standard'",
                              "bytea_output = 'escape'",
                              "extra_float_digits = -5",
                              "standard_conforming_strings = off",
                              "client_encoding = 'LATIN1'",
                              "TimeZone = 'Asia/Tokyo'",
                              "transform_null_equals = on"};
    for (size_t i = 0; i < QR_COUNT(settings); i++)
        set_for_database(f, settings[i]);
    assert_values(
        f, {"'é\\n'", "text: é\\n"}, {"coalesce(1 = NULL, true)", "boolean: true"},
        {"'NaN'::numeric", "decimal: NaN"}, {"'-inf'::float8", "float: -Infinity"},
        {"0.1::float8 + 0.2", "float: 0.30000000000000004"}, {"0.1::float4", "float: 0.1"},
        {"'2024-03-01 10:00+02'::timestamptz", "timestamptz: 2024-03-01T08:00:00+00:00"},
        {"'2024-03-01'::date", "date: 2024-03-01"},
        {"'1 day 90 min'::interval", "interval: P1DT1H30M"}, {"'ab'::bytea", "bytes: \\x6162"},
        {"'so so'::mood", "text: so so"}, {"3::age", "integer: 3"},
        {"'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid",
         "uuid: a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
        {"'{\"a\": 1.10}'::jsonb", "json: {\"a\": 1.10}"},
        {"'[0:1][1:2]={{1,NULL},{3,4}}'::int[]", "array: [[1,null],[3,4]]"},
        {"ARRAY['NULL', NULL, '', 'a,\"}\\']", "array: [\"NULL\",null,\"\",\"a,\\\"}\\\\\"]"},
        {"'{sad,so so}'::mood[]", "array: [\"sad\",\"so so\"]"}, {"'{1}'::age[]", "array: [1]"},
        {"'{NaN,1}'::float8[]", "array: [\"NaN\",1.0]"}, {"ARRAY[true]", "array: [true]"},
        {"ARRAY['{\"a\":1}'::json]", "array: [{\"a\":1}]"}, {"'{}'::text[]", "array: []"});
}

static void describes_partitions_enums_and_comments(void **state)
{
    fixture *f = opened(
        state, "CREATE TYPE mood AS ENUM ('sad', 'it''s \"ok\"'); CREATE DOMAIN feeling AS mood; "
               "CREATE DOMAIN deep AS feeling;"
               "CREATE TABLE person (id int PRIMARY KEY, mood deep, tags text[], home point,"
               " twice int GENERATED ALWAYS AS (id * 2) STORED);"
               "COMMENT ON TABLE person IS 'People'; COMMENT ON COLUMN person.mood IS 'Today';"
               "CREATE TABLE sale (id int PRIMARY KEY, person int) PARTITION BY RANGE (id);"
               "CREATE TABLE sale_1 PARTITION OF sale FOR VALUES FROM (0) TO (10);"
               "CREATE TABLE sale_2 PARTITION OF sale FOR VALUES FROM (10) TO (20);"
               "ALTER TABLE sale_1 ADD FOREIGN KEY (person) REFERENCES person;"
               "ALTER TABLE sale_2 ADD FOREIGN KEY (person) REFERENCES person;"
               "CREATE TABLE refund (sale int REFERENCES sale); INSERT INTO sale VALUES (1), (11); "
               "ANALYZE;"
               "CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM sale;"
               "CREATE TABLE base (a int); CREATE TABLE heir () INHERITS (base)");
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "base heir person refund sale total");
    const qr_table *person = table_named(&schema, "person"), *sale = table_named(&schema, "sale");
    assert_string_equal(table_summary(f, person),
                        "id integer!, mood text, tags array, home unknown, twice integer; key id");
    assert_string_equal(person->comment, "People");
    assert_string_equal(person->columns.items[1].comment, "Today");
    assert_string_equal(qr_join(&f->arena, person->columns.items[1].labels, "|"),
                        "sad|it's \"ok\"");
    assert_string_equal(person->columns.items[4].generation, "(id * 2)");
    assert_string_equal(table_summary(f, sale),
                        "id integer!, person integer; key id; person -> person(id)");
    assert_int_equal(sale->kind, QR_TABLE);
    assert_int_equal(sale->row_estimate, 2);
    assert_string_equal(table_summary(f, table_named(&schema, "refund")),
                        "sale integer; sale -> sale(id)");
    assert_int_equal(table_named(&schema, "total")->kind, QR_MATERIALISED_VIEW);
    assert_int_equal(table_named(&schema, "heir")->kind, QR_MATERIALISED_VIEW);
}

static void describes_around_a_locked_table(void **state)
{
    fixture *f =
        opened(state, "CREATE TABLE busy (a int, b int GENERATED ALWAYS AS (a) STORED);"
                      "CREATE VIEW over AS SELECT a FROM busy; CREATE VIEW other AS SELECT 1 AS a");
    writer_run(writer_open(&f->arena, url), "BEGIN; LOCK busy");
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "busy other over");
    assert_null(table_named(&schema, "over")->definition);
    assert_string_equal(table_named(&schema, "other")->definition, "SELECT 1 AS a");
    assert_contains(f->notices.bytes, "public.over: a table is locked");
}

static void bare_names_mean_what_the_server_means(void **state)
{
    fixture *f = opened(state, "CREATE SCHEMA \"My.Schema\"; CREATE TABLE \"My.Schema\".t AS "
                               "SELECT 1 AS a; CREATE TABLE t AS SELECT 2 AS a");
    set_for_database(f, "search_path = missing, \"My.Schema\", public");
    assert_string_equal(qr_join(&f->arena, fixture_describe(f).search_path, " "),
                        "My.Schema public");
    assert_string_equal(fixture_rows(f, "SELECT a FROM t"), "1");

    qr_db_close(f->db);
    qr_db_options options = {url, .schemas = {(const char *[]){"public"}, 1}};
    assert_ok(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err);
    assert_string_equal(qr_join(&f->arena, fixture_describe(f).search_path, " "), "My.Schema");
}

static void lists_the_functions_that_a_bare_name_reaches(void **state)
{
    fixture *f = opened(state, "CREATE FUNCTION age(int) RETURNS int RETURN 1; CREATE SCHEMA s;"
                               "CREATE FUNCTION s.far() RETURNS int RETURN 1");
    assert_string_equal(qr_join(&f->arena, fixture_describe(f).functions, " "), "age");
}

static void shares_a_pooled_session_without_mixing(void **state)
{
    fixture *f = *state;
    url = server_database(&f->arena, PGBOUNCER);
    server_load(url, "CREATE TABLE t AS SELECT 'real' AS a");
    assert_ok(fixture_open(f, url), f->err);
    server_load(url, "CREATE TEMP TABLE t AS SELECT 'temporary' AS a; SET search_path = pg_temp");
    assert_string_equal(fixture_rows(f, "SELECT a FROM t"), "real");
    server_load(
        url, "DO $$ BEGIN ASSERT (SELECT a FROM t) = 'temporary' AND current_setting('jit') = 'on'"
             " AND current_setting('transaction_read_only') = 'off'; END $$");
}

static void functions_cannot_write_and_the_servers_timeout_stays(void **state)
{
    fixture *f = opened(state, "CREATE SEQUENCE s");
    qr_result result;
    qr_limits limits = {qr_stop_within((qr_stop){0}, 60000)};
    assert_fails(fixture_query(f, "SELECT nextval('s')", limits, &result), f->err,
                 QR_ERR_READ_ONLY);
    assert_ok(fixture_query(
                  f, "SELECT current_setting('statement_timeout')::interval BETWEEN '1s' AND '61s'",
                  limits, &result),
              f->err);
    assert_string_equal(result.rows.items[0]->text, "true");
    set_for_database(f, "statement_timeout = '5s'");
    assert_ok(fixture_query(f, "SELECT current_setting('statement_timeout')", limits, &result),
              f->err);
    assert_string_equal(result.rows.items[0]->text, "5s");
}

static void reads_password_and_service_files(void **state)
{
    fixture *f = opened(state, "");
    const char *user;
    qr_address at;
    assert_ok(qr_address_parse(&f->arena, &(qr_db_options){server_account(&f->arena, url, &user)},
                               &at, &f->err),
              f->err);
    setenv("PGPASSFILE",
           fixture_write(f, "pgpass", qr_format(&f->arena, "*:*:*:%s:p@ss/w\\:rd\n", user)), true);
    setenv("PGSERVICEFILE",
           fixture_write(f, "services",
                         qr_format(&f->arena, "[shop]\nhost=%s\nport=%s\nuser=%s\ndbname=%s\n",
                                   at.host, at.port, user, at.database)),
           true);
    assert_ok(fixture_open(f, "postgresql://?service=shop"), f->err);
    assert_string_equal(qr_db_label(f->db), qr_address_label(&f->arena, &at));
    unsetenv("PGPASSFILE");
    unsetenv("PGSERVICEFILE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(gives_exact_values_whatever_the_server_prefers),
        FIXTURE_TEST(describes_partitions_enums_and_comments),
        FIXTURE_TEST(describes_around_a_locked_table),
        FIXTURE_TEST(bare_names_mean_what_the_server_means),
        FIXTURE_TEST(lists_the_functions_that_a_bare_name_reaches),
        FIXTURE_TEST(shares_a_pooled_session_without_mixing),
        FIXTURE_TEST(functions_cannot_write_and_the_servers_timeout_stays),
        FIXTURE_TEST(reads_password_and_service_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
