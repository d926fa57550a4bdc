/* duckdb_test.c: DuckDB databases, Parquet files and folders. */
#include "files/fixture.h"
#include "files/load.h"

#include <stdlib.h>
#include <unistd.h>

static const char *open_database(fixture *f, const char *sql)
{
    const char *path = fixture_path(f, "shop.duckdb");
    load_duckdb(path, sql);
    assert_ok(fixture_open(f, path), f->err);
    return path;
}

static const char *write_parquet(fixture *f, const char *name, const char *query)
{
    const char *path = fixture_write(f, name, "");
    load_duckdb(NULL, qr_format(&f->arena, "COPY (%s) TO $$%s$$ (FORMAT parquet)", query, path));
    return path;
}

static void values_are_exact(void **state)
{
    static const char *const values[][2] = {
        {"170141183460469231731687303715884105727",
         "integer: 170141183460469231731687303715884105727"},
        {"-0.50::DECIMAL(2, 2)", "decimal: -0.50"},
        {"0.1::FLOAT", "float: 0.1"},
        {"'-inf'::DOUBLE", "float: -Infinity"},
        {"'\\x00\\xFF'::BLOB", "bytes: \\x00ff"},
        {"TIMESTAMP_NS '2024-03-01 10:00:00.123456789'",
         "timestamp: 2024-03-01T10:00:00.123456789"},
        {"TIMESTAMPTZ '2024-03-01 10:00:00+01'", "timestamptz: 2024-03-01T09:00:00+00:00"},
        {"INTERVAL '14 months 3 days 90.5 seconds'", "interval: P1Y2M3DT1M30.5S"},
        {"'b'::ENUM('a', 'b')", "text: b"},
        {"[12345678901234567890.12, NULL]", "array: [12345678901234567890.12,null]"},
        {"[[1, 2], []]::INT[][2]", "array: [[1,2],[]]"},
        {"['a\"b', 'NULL']", "array: [\"a\\\"b\",\"NULL\"]"},
        {"{'a b': 'nan'::DOUBLE, 'c': {'d': [true]}}",
         "json: {\"a b\":\"NaN\",\"c\":{\"d\":[true]}}"},
        {"MAP {1: DATE '2024-03-01'}", "json: {\"1\":\"2024-03-01\"}"},
        {"(1, 'x')", "array: [1,\"x\"]"},
        {"'{\"n\": 1.10}'::JSON", "json: {\"n\": 1.10}"},
        {"union_value(n := 2)", "text: 2"},
        {"[]", "array: []"},
    };
    fixture *f = *state;
    open_database(f, "SELECT 1");
    for (size_t i = 0; i < QR_COUNT(values); i++)
        assert_string_equal(fixture_value(f, values[i][0]), values[i][1]);
    assert_string_equal(fixture_rows(f, "SELECT NULL AS a, '' AS a, 1 AS a"), "NULL |  | 1");
}

static void rows_keep_their_order_under_the_cap(void **state)
{
    fixture *f = *state;
    open_database(f, "CREATE TABLE t AS SELECT range AS n FROM range(300000)");
    const size_t caps[] = {0, 3, 200000};
    for (size_t i = 0; i < QR_COUNT(caps); i++) {
        qr_result result;
        assert_ok(fixture_query(f, "SELECT n FROM t ORDER BY -n", (qr_limits){.max_rows = caps[i]},
                                &result),
                  f->err);
        assert_int_equal(result.rows.count, caps[i] ? caps[i] : 300000);
        for (size_t row = 0; row < result.rows.count; row++)
            assert_int_equal(strtol(result.rows.items[row]->text, NULL, 10), 299999 - row);
    }
}

static void describes_keys_views_and_generated_columns(void **state)
{
    fixture *f = *state;
    open_database(
        f, "CREATE SCHEMA \"a b\";"
           "CREATE TABLE \"a b\".p (x INT, y INT, PRIMARY KEY (y, x), z INT UNIQUE);"
           "CREATE TABLE \"a b\".q (a INT DEFAULT 3, b INT NOT NULL, mood ENUM('ok', 'won''t'),"
           "  FOREIGN KEY (b, a) REFERENCES \"a b\".p (y, x), twice AS (a * 2));"
           "COMMENT ON COLUMN \"a b\".q.a IS 'first'; CREATE MACRO len(x) AS 1;"
           "CREATE VIEW \"v AS w\" (\"n) AS\") AS SELECT x AS n FROM \"a b\".p");
    qr_schema schema = fixture_describe(f);
    const qr_table *p = qr_schema_table(&schema, "a b", "p"),
                   *q = qr_schema_table(&schema, "a b", "q");
    assert_string_equal(schema.catalog, "shop");
    assert_int_equal(schema.tables.count, 3);
    assert_string_equal(qr_join(&f->arena, schema.functions, ","), "len");
    assert_string_equal(qr_join(&f->arena, p->primary_key, ","), "y,x");
    assert_string_equal(qr_join(&f->arena, *p->unique_keys.items, ","), "z");
    assert_int_equal(p->foreign_keys.count, 0);
    assert_string_equal(qr_join(&f->arena, q->foreign_keys.items->columns, ","), "b,a");
    assert_string_equal(qr_join(&f->arena, q->foreign_keys.items->parent_columns, ","), "y,x");
    assert_string_equal(qr_join(&f->arena, qr_table_column(q, "mood")->labels, ","), "ok,won't");
    assert_string_equal(qr_table_column(q, "a")->comment, "first");
    assert_true(qr_table_column(q, "b")->not_null);
    assert_null(qr_table_column(q, "a")->generation);
    assert_contains(qr_table_column(q, "twice")->generation, "a * 2");
    assert_string_equal(qr_schema_table(&schema, "main", "v AS w")->definition,
                        "SELECT x AS n FROM \"a b\".p");
}

/* What the guard refuses, sent straight to the driver. */
static void assert_confined(fixture *f, const char *own_file)
{
    const char *other = fixture_write(f, "other.csv", "n\n1\n"), *made = fixture_path(f, "made");
    const char *const statements[] = {
        qr_format(&f->arena, "FROM '%s'", other),
        qr_format(&f->arena, "FROM read_text('%s')", other),
        qr_format(&f->arena, "FROM glob('%s/*')", f->folder),
        qr_format(&f->arena, "COPY t TO '%s'", made),
        qr_format(&f->arena, "COPY (SELECT 2 AS n) TO '%s' (USE_TMP_FILE false)", own_file),
        qr_format(&f->arena, "EXPORT DATABASE '%s'", made),
        qr_format(&f->arena, "ATTACH '%s'", made),
        "CREATE TEMP TABLE u (n INT)",
        "SELECT 1; DROP TABLE t",
        "SET enable_external_access = true",
        "LOAD json",
    };
    qr_result result;
    for (size_t i = 0; i < QR_COUNT(statements); i++)
        if (fixture_query(f, statements[i], (qr_limits){0}, &result))
            fail_msg("%s was let through", statements[i]);
    assert_int_not_equal(access(made, F_OK), 0);
    assert_string_equal(fixture_rows(f, "FROM t"), "1");
    assert_string_equal(
        fixture_rows(f, "SELECT name FROM duckdb_settings() WHERE value = 'true' AND name IN "
                        "('autoinstall_known_extensions', 'autoload_known_extensions', "
                        "'enable_external_access', 'lock_configuration')"),
        "lock_configuration");
}

static void queries_reach_no_other_file(void **state)
{
    fixture *f = *state;
    assert_confined(f, open_database(f, "CREATE TABLE t AS SELECT 1 AS n"));
    const char *files[] = {fixture_write(f, "t.csv", "n\n1\n"),
                           write_parquet(f, "t.parquet", "SELECT 1 AS n")};
    for (size_t i = 0; i < QR_COUNT(files); i++) {
        assert_ok(fixture_open(f, files[i]), f->err);
        assert_confined(f, files[i]);
    }
}

static void errors_do_not_quote_the_query(void **state)
{
    fixture *f = *state;
    open_database(f, "CREATE TABLE t AS SELECT 'x' AS word, 1 AS secret");
    const char *queries[] = {"SELECT word::INT FROM t WHERE secret = 1", "SELECT secrets2 FROM t"};
    for (size_t i = 0; i < QR_COUNT(queries); i++) {
        qr_result result;
        assert_fails(fixture_query(f, queries[i], (qr_limits){0}, &result), f->err, QR_ERR_QUERY);
        assert_null(strchr(f->err.message, '\n'));
    }
}

static void a_folder_has_a_plain_table_for_each_file(void **state)
{
    fixture *f = *state;
    fixture_write(f, "year=2024/Order Lines.CSV", "id,price\n1,0.10\n1,0.20\n");
    fixture_write(f, "year=2024/same.tsv", "n\tm\n1\t2\n");
    fixture_write(f, "year=2024/broken.csv", "a,b\n1\n");
    fixture_write(f, "year=2024/cut.parquet", "PAR1");
    fixture_write(f, "year=2024/notes.txt", "a,b\n");
    fixture_write(f, "year=2024/.hidden.csv", "a,b\n");
    write_parquet(f, "year=2024/same.parquet", "SELECT 1 AS n");
    write_parquet(f, "year=2024/it's[1].parquet", "SELECT 1 AS id, 'Ann' AS name");
    write_parquet(f, "year=2024/it1.parquet", "SELECT 2 AS id");
    assert_ok(fixture_open(f, fixture_path(f, "year=2024")), f->err);

    qr_buffer tables = {&f->arena};
    qr_schema schema = fixture_describe(f);
    QR_EACH (table, schema.tables) {
        assert_int_equal(table->kind, QR_TABLE);
        qr_putf(&tables, "%s %zux%d, ", table->name, table->columns.count,
                (int)table->row_estimate);
    }
    assert_string_equal(tables.bytes,
                        "Order Lines 2x2, it's[1] 2x1, it1 1x1, same_parquet 1x1, same_tsv 2x1, ");
    assert_contains(f->notices.bytes, "Skipped a file: broken.csv, row 2");
    assert_contains(f->notices.bytes, "Skipped a file: cannot read cut.parquet");
    assert_string_equal(
        fixture_rows(
            f,
            "SELECT name, sum(price) FROM \"Order Lines\" JOIN \"it's[1]\" USING (id) GROUP BY 1"),
        "Ann | 0.30");

    fixture_write(f, "year=2024/new.csv", "n\n7\n");
    assert_string_equal(fixture_rows(f, "FROM new"), "7");
}

static void wrong_files_are_named(void **state)
{
    fixture *f = *state;
    assert_fails(fixture_open(f, f->folder), f->err, QR_ERR_NOT_DATABASE);
    assert_fails(fixture_open(f, fixture_write(f, "a.duckdb", "hello")), f->err,
                 QR_ERR_NOT_DATABASE);
    assert_fails(fixture_open(f, fixture_write(f, "a.parquet", "hello")), f->err,
                 QR_ERR_NOT_DATABASE);
    const char *absent = fixture_path(f, "absent.duckdb");
    assert_fails(fixture_open(f, qr_format(&f->arena, "duckdb://%s", absent)), f->err,
                 QR_ERR_NOT_FOUND);
    assert_int_not_equal(access(absent, F_OK), 0);
}

static void a_database_is_known_by_its_content(void **state)
{
    fixture *f = *state;
    const char *path = fixture_path(f, "shop.db");
    load_duckdb(path, "CREATE TABLE t AS SELECT 1");
    assert_ok(fixture_open(f, path), f->err);
    assert_ptr_equal(qr_db_dialect(f->db), &qr_dialect_duckdb);
}

static void a_runaway_is_refused_but_not_a_total_or_a_peek(void **state)
{
    fixture *f = *state;
    open_database(f, "CREATE TABLE t AS SELECT range AS n FROM range(200000)");
    qr_result result;
    assert_fails(fixture_query(f, "SELECT sum(a.n * b.n) FROM t a, t b",
                               (qr_limits){.check_cost = true}, &result),
                 f->err, QR_ERR_TOO_COSTLY);
    assert_string_equal(fixture_rows(f, "SELECT count(*) FROM t a JOIN t b USING (n)"), "200000");
    assert_string_equal(
        fixture_rows(f, "SELECT count(*) FROM t, (SELECT max(n) m FROM t) WHERE n < m"), "199999");
    assert_string_equal(fixture_rows(f, "SELECT a.n * 0 FROM t a, t b LIMIT 1"), "0");
}

static void ordinary_queries_survive_the_guard(void **state)
{
    fixture *f = *state;
    const char *tables;
    assert_ok(qr_file_read_text(&f->arena, "tables.sql", QR_MIB, &tables, &f->err), f->err);
    open_database(f, tables);
    fixture_compare_with_guard(f, "queries_duckdb.sql");
    fixture_compare_with_guard(f, "queries_common.sql");
}

static void a_missing_library_says_how_to_get_it(void **state)
{
    fixture *f = *state;
    const char *chosen = qr_copy(&f->arena, qr_env("QUERENT_DUCKDB_LIBRARY"));
    setenv("QUERENT_DUCKDB_LIBRARY", fixture_path(f, "libduckdb.so"), 1);
    bool opened = fixture_open(f, fixture_write(f, "t.csv", "n\n1\n"));
    setenv("QUERENT_DUCKDB_LIBRARY", chosen ? chosen : "", 1);
    assert_fails(opened, f->err, QR_ERR_UNSUPPORTED);
    assert_contains(f->err.hint, "scripts/install-duckdb");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(values_are_exact),
        FIXTURE_TEST(rows_keep_their_order_under_the_cap),
        FIXTURE_TEST(describes_keys_views_and_generated_columns),
        FIXTURE_TEST(queries_reach_no_other_file),
        FIXTURE_TEST(errors_do_not_quote_the_query),
        FIXTURE_TEST(a_folder_has_a_plain_table_for_each_file),
        FIXTURE_TEST(wrong_files_are_named),
        FIXTURE_TEST(a_database_is_known_by_its_content),
        FIXTURE_TEST(a_runaway_is_refused_but_not_a_total_or_a_peek),
        FIXTURE_TEST(ordinary_queries_survive_the_guard),
        FIXTURE_TEST(a_missing_library_says_how_to_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
