/* mysql_test.c: what is particular to MySQL and MariaDB. */
#include "db/servers.h"
#include "db/summary.h"

static const char *url;

static fixture *opened(void **state, const char *sql)
{
    fixture *f = *state;
    url = server_database(&f->arena, MYSQL_SERVER);
    server_load(url, sql);
    assert_ok(fixture_open(f, url), f->err);
    return f;
}

static void gives_exact_values(void **state)
{
    fixture *f =
        opened(state, "CREATE TABLE t (big bigint unsigned, padded int(5) zerofill, bits bit(9), "
                      "id uuid, data json,"
                      " mood enum('sad'), latin varchar(9) CHARSET latin1, exact varchar(9) "
                      "COLLATE utf8mb4_bin, span time(3), seen timestamp NULL);"
                      "SET time_zone = '+02:00'; INSERT INTO t VALUES (18446744073709551615, 70, "
                      "305, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',"
                      " '{\"a\": 1.10}', 'sad', 'é', 'Ab', '-100:00:00.5', '2024-03-01 10:00:00')");
    assert_values(f, {"big FROM t", "integer: 18446744073709551615"},
                  {"padded FROM t", "integer: 70"}, {"bits FROM t", "integer: 305"},
                  {"max(bits) FROM t", "integer: 305"}, {"coalesce(bits) FROM t", "integer: 305"},
                  {"b FROM (SELECT DISTINCT bits AS b FROM t) AS s", "integer: 305"},
                  {"id FROM t", "uuid: a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
                  {"data FROM t", "json: {\"a\": 1.10}"}, {"mood FROM t", "text: sad"},
                  {"latin FROM t", "text: é"}, {"exact FROM t", "text: Ab"},
                  {"span FROM t", "time: -100:00:00.5"},
                  {"seen FROM t", "timestamp: 2024-03-01T08:00:00"});
}

static void nothing_is_cut_short_in_silence(void **state)
{
    fixture *f = opened(state, "DO 0");
    assert_string_equal(
        fixture_rows(
            f, "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
               " SELECT count(*), length(group_concat(repeat('x', 999))) FROM n"),
        "3000 | 2999999");
}

static void the_session_is_plain_and_read_only(void **state)
{
    fixture *f = opened(state, "CREATE SEQUENCE s");
    assert_string_equal(fixture_rows(f, "SELECT @@sql_mode, @@character_set_client"), " | utf8mb4");
    qr_result result;
    assert_fails(fixture_query(f, "SELECT nextval(s)", (qr_limits){0}, &result), f->err,
                 QR_ERR_READ_ONLY);
    assert_fails(fixture_query(f, "SET tx_read_only = 0", (qr_limits){0}, &result), f->err,
                 QR_ERR_READ_ONLY);
    assert_ok(fixture_query(f, "SELECT @@max_statement_time BETWEEN 1 AND 61",
                            (qr_limits){qr_stop_within((qr_stop){0}, 60000)}, &result),
              f->err);
    assert_string_equal(result.rows.items[0]->text, "1");
}

static void describes_enums_comments_and_broken_views(void **state)
{
    fixture *f = opened(state, "CREATE TABLE `a b` (mood enum('it''s', 'a,b', 'c\\\\d', '') "
                               "COMMENT 'Today', n int, twice int AS (n * 2)) COMMENT 'People';"
                               "CREATE TABLE gone (a int); CREATE VIEW broken AS SELECT a FROM "
                               "gone; DROP TABLE gone; CREATE SEQUENCE s");
    writer_run(writer_open(&f->arena, url), "LOCK TABLES `a b` WRITE");
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "a b");
    const qr_table *table = schema.tables.items;
    assert_string_equal(table->comment, "People");
    assert_string_equal(table->columns.items[0].comment, "Today");
    assert_string_equal(qr_join(&f->arena, table->columns.items[0].labels, "|"), "it's|a,b|c\\d|");
    assert_string_equal(table->columns.items[2].generation, "`n` * 2");
    assert_contains(f->notices.bytes, ".broken");
}

static void describes_the_chosen_databases(void **state)
{
    fixture *f = opened(state, "CREATE TABLE here (a int)");
    const char *other = server_database(&f->arena, MYSQL_SERVER);
    server_load(other, "CREATE TABLE there (a int)");
    qr_db_close(f->db);
    qr_db_options options = {url, .schemas = {(const char *[]){strrchr(other, '/') + 1}, 1}};
    assert_ok(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err);
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "there");
    assert_fails(fixture_open(f, qr_format(&f->arena, "%s?local_infile=1", url)), f->err,
                 QR_ERR_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(gives_exact_values),
        FIXTURE_TEST(nothing_is_cut_short_in_silence),
        FIXTURE_TEST(the_session_is_plain_and_read_only),
        FIXTURE_TEST(describes_enums_comments_and_broken_views),
        FIXTURE_TEST(describes_the_chosen_databases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
