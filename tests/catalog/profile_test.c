/* profile_test.c: what sampling learns about columns. */
#include "fixture.h"

#include <stdlib.h>

#define COUNT_TO(n) \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " #n ") "

static void values_come_commonest_first_with_ranges(void **state)
{
    fixture *f = given(state, "CREATE TABLE t (colour TEXT, size INT, day DATE);"
                              "INSERT INTO t VALUES ('red', 9, '2021-03-01'), ('blue', 100, NULL),"
                              "  ('blue', -3, '2020-12-31'), (NULL, 'n/a', '2022-01-01')");
    const qr_profile *colour = profile_of(f, "t", "colour");
    assert_string_equal(qr_join(&f->arena, colour->values, " "), "blue red");
    assert_true(colour->complete);
    assert_null(colour->least);
    assert_string_equal(profile_of(f, "t", "size")->least, "-3");
    assert_string_equal(profile_of(f, "t", "size")->most, "100");
    assert_string_equal(profile_of(f, "t", "day")->least, "2020-12-31");
    assert_string_equal(profile_of(f, "t", "day")->most, "2022-01-01");
}

static void date_formats_are_recognised(void **state)
{
    static const char *const cases[][3] = {
        {"31/12/2020", "1/2/2021", "DD/MM/YYYY"},
        {"12/31/2020 9:05 PM", "1/2/2021 11:00 AM", "MM/DD/YYYY HH:MI AM"},
        {"03/04/2020", "01/02/2021", "DD/MM/YYYY or MM/DD/YYYY"},
        {"2020-12-31T10:00:00.5Z", "2021-01-02T00:00:00+01:00", "YYYY-MM-DDTHH:MI:SS"},
        {"20201231", "20210102", "YYYYMMDD"},
        {"Dec 31, 2020", "May 2, 2021", "Mon DD, YYYY"},
        {"55501231", "12345678", NULL},
        {"2020-13-01", "soon", NULL},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        fixture *f = *state;
        given(state, qr_format(&f->arena,
                               "CREATE TABLE t%zu (d TEXT); INSERT INTO t%zu VALUES ('%s'), ('%s')",
                               i, i, cases[i][0], cases[i][1]));
        const char *format = profile_of(f, qr_format(&f->arena, "t%zu", i), "d")->date_format;
        assert_string_equal(format ? format : "none", cases[i][2] ? cases[i][2] : "none");
    }
}

static void json_keys_are_listed(void **state)
{
    fixture *f =
        given(state, "CREATE TABLE t (doc TEXT); INSERT INTO t VALUES"
                     " ('{\"a\": 1, \"b\": {\"c\": 2}}'), ('{\"a\": 3, \"d\": 4}'), ('{no')");
    assert_string_equal(qr_join(&f->arena, profile_of(f, "t", "doc")->json_keys, " "), "a b b.c d");
}

static void passwords_bytes_and_prose_are_not_kept(void **state)
{
    fixture *f =
        given(state, "CREATE TABLE t (PasswordHash TEXT, photo BLOB, essay TEXT, nul TEXT);"
                     "INSERT INTO t VALUES ('hunter', x'00', hex(zeroblob(200)), 'a' || char(0))");
    const qr_table *table = table_named(f, "t");
    QR_EACH (column, table->columns) {
        assert_int_equal(profile_of(f, "t", column->name)->values.count, 0);
        assert_false(profile_of(f, "t", column->name)->complete);
    }
    assert_string_equal(matched(f, "Who has 'hunter'?"), "");
}

static void a_long_table_is_sampled_from_end_to_end(void **state)
{
    fixture *f = given(
        state, "CREATE TABLE keyed (id INTEGER PRIMARY KEY, era TEXT);" COUNT_TO(
                   60000) "INSERT INTO keyed SELECT i, iif(i > 50000, 'modern', 'ancient') FROM n;"
                          "CREATE TABLE keyless AS SELECT era FROM keyed");
    assert_string_equal(matched(f, "the modern ones"), "keyed.era=modern; keyless.era=modern");
    assert_false(profile_of(f, "keyed", "era")->complete);
    assert_in_range(strtol(profile_of(f, "keyed", "id")->most, NULL, 10), 55000, 60000);
}

static void odd_names_are_sampled(void **state)
{
    fixture *f = given(state, "CREATE TABLE \"order.\"\"x\" (\"select\" TEXT, \"名 前\" TEXT);"
                              "INSERT INTO \"order.\"\"x\" VALUES ('Oslo', '東京')");
    assert_string_equal(matched(f, "Oslo 在東京的"), "order.\"x.select=Oslo; order.\"x.名 前=東京");
}

static void a_slow_or_failing_table_is_skipped_and_reported_once(void **state)
{
    fixture *f = given(state, "CREATE TABLE t (city TEXT); INSERT INTO t VALUES ('Oslo');"
                              "CREATE VIEW broken AS SELECT json(city) AS j FROM t;"
                              "CREATE VIEW slow AS " COUNT_TO(1e15) "SELECT max(i) AS top FROM n");
    assert_holds(qr_buffer_text(&f->notices), "main.broken: ");
    assert_holds(qr_buffer_text(&f->notices), "main.slow: it is locked or slow");
    assert_string_equal(matched(f, "in Oslo"), "t.city=Oslo");
    assert_false(profile_of(f, "slow", "top")->complete);
    open_catalog(f);
    assert_int_equal(f->steps, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_come_commonest_first_with_ranges),
        TEST(date_formats_are_recognised),
        TEST(json_keys_are_listed),
        TEST(passwords_bytes_and_prose_are_not_kept),
        TEST(a_long_table_is_sampled_from_end_to_end),
        TEST(odd_names_are_sampled),
        TEST(a_slow_or_failing_table_is_skipped_and_reported_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
