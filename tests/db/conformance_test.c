/* conformance_test.c: the promises of db.h, kept by every driver. An argument picks one engine. */
#include "db/engines.h"
#include "db/servers.h"
#include "db/summary.h"

#include <pthread.h>

#define RUNAWAY "SELECT sum(a.n % (b.n + c.n + 1)) FROM numbers a, numbers b, numbers c"

static const engine *current;
static qr_arena shared_arena;
static const char *url;

static int create_database(void **state)
{
    (void)state;
    qr_arena *arena = &shared_arena;
    *arena = qr_arena_make(QR_MIB);
    url = current->create(arena, current->variable);
    const char *required = current->has_keys ? " NOT NULL" : "";
    const char *statements[] = {
        qr_format(arena,
                  "CREATE TABLE shelf (room integer%s, place integer%s, label "
                  "varchar(20)%s)",
                  required, required,
                  current->has_keys ? ", PRIMARY KEY (place, room), UNIQUE (label)" : ""),
        qr_format(
            arena,
            "CREATE TABLE book (id bigint%s, room integer, place integer, price decimal(20, "
            "2)%s)",
            required,
            current->has_keys
                ? ", PRIMARY KEY (id), FOREIGN KEY (place, room) REFERENCES shelf (place, room)"
                : ""),
        "CREATE VIEW cheap AS SELECT id FROM book WHERE price < 5",
        qr_format(arena,
                  "CREATE TABLE kinds (id integer, whole bigint, money decimal(20, 2), ratio %s,"
                  " word varchar(20), bytes %s, born date, seen %s)",
                  current->double_type, current->bytes_type, current->timestamp_type),
        qr_format(arena,
                  "INSERT INTO kinds VALUES (1, 9223372036854775807, 12.25, 0.1, 'naïve 🎵', %s,"
                  " %s '2024-02-29', %s '2024-02-29 23:59:58.5'), (2, -9007199254740993, NULL, 3, "
                  "'', NULL, NULL, NULL)",
                  current->bytes_literal, current->has_loose_types ? "" : "DATE",
                  current->has_loose_types ? "" : "TIMESTAMP"),
        "CREATE TABLE digits (d integer)",
        "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
        ("CREATE TABLE numbers AS SELECT a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d AS n"
         " FROM digits a, digits b, digits c, digits d, digits e"),
    };
    for (size_t i = 0; i < QR_COUNT(statements); i++)
        current->load(url, statements[i]);
    return 0;
}

static int drop_database(void **state)
{
    (void)state;
    qr_arena_release(&shared_arena);
    return 0;
}

static fixture *opened(void **state)
{
    fixture *f = *state;
    assert_ok(fixture_open(f, url), f->err);
    return f;
}

/* A server may need a moment to show it; the runaway would go on for days. */
static void assert_at_rest(fixture *f)
{
    qr_stop patience = qr_stop_within((qr_stop){0}, 10000);
    while (current->running_sql && !qr_equal(fixture_rows(f, current->running_sql), "0"))
        assert_ok(qr_stop_sleep(patience, 10, &f->err), f->err);
    assert_string_equal(fixture_rows(f, "SELECT count(*) FROM digits"), "10");
}

static void describes_tables_views_and_keys(void **state)
{
    fixture *f = opened(state);
    qr_schema schema = fixture_describe(f);
    assert_ptr_equal(schema.dialect, qr_db_dialect(f->db));
    assert_string_equal(table_names(f, &schema), "book cheap digits kinds numbers shelf");
    const qr_table *book = table_named(&schema, "book"), *cheap = table_named(&schema, "cheap");
    assert_string_equal(book->schema, schema.search_path.items[0]);
    assert_int_equal(book->kind, QR_TABLE);
    assert_int_equal(cheap->kind, QR_VIEW);
    assert_int_equal(strncasecmp(cheap->definition, "select", strlen("select")), 0);
    assert_string_equal(table_summary(f, table_named(&schema, "kinds")),
                        "id integer, whole integer, money decimal, ratio float, word text, bytes "
                        "bytes, born date, seen timestamp");
    if (!current->has_keys)
        return;
    assert_string_equal(table_summary(f, book), "id integer!, room integer, place integer, price "
                                                "decimal; key id; place,room -> shelf(place,room)");
    assert_string_equal(table_summary(f, table_named(&schema, "shelf")),
                        "room integer!, place integer!, label text; key place,room; unique label");
}

static void leaves_out_excluded_tables_but_not_keys_to_them(void **state)
{
    fixture *f = *state;
    const char *exclude[] = {"SHELF", "*.num*", "other.book", "d*g*s"};
    qr_db_options options = {url, .exclude = {exclude, QR_COUNT(exclude)}};
    assert_ok(qr_db_open(&options, (qr_stop){0}, &f->db, &f->err), f->err);
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "book cheap kinds");
    assert_int_equal(table_named(&schema, "book")->foreign_keys.count, current->has_keys);
}

static void gives_exact_values(void **state)
{
    fixture *f = opened(state);
    assert_values(f, {"whole FROM kinds WHERE id = 1", "integer: 9223372036854775807"},
                  {"whole FROM kinds WHERE id = 2", "integer: -9007199254740993"},
                  {"money FROM kinds WHERE id = 1", "decimal: 12.25"},
                  {"ratio FROM kinds WHERE id = 1", "float: 0.1"},
                  {"ratio FROM kinds WHERE id = 2", "float: 3.0"},
                  {"word FROM kinds WHERE id = 1", "text: naïve 🎵"},
                  {"bytes FROM kinds WHERE id = 1", "bytes: \\x00ff"},
                  {"born FROM kinds WHERE id = 1", "date: 2024-02-29"});
    if (!current->has_loose_types)
        assert_values(
            f, {"seen FROM kinds WHERE id = 1", "timestamp: 2024-02-29T23:59:58.5"},
            {"CAST('123456789012345678.90' AS decimal(20, 2))", "decimal: 123456789012345678.90"});
}

static void keeps_null_empty_text_and_duplicate_names(void **state)
{
    fixture *f = opened(state);
    qr_result result;
    assert_ok(fixture_query(f, "SELECT word AS a, born AS a FROM kinds WHERE id = 2",
                            (qr_limits){0}, &result),
              f->err);
    assert_string_equal(result.columns.items[0].name, "a");
    assert_string_equal(result.columns.items[1].name, "a");
    assert_string_equal(result.rows.items[0][0].text, "");
    assert_null(result.rows.items[0][1].text);

    assert_ok(fixture_query(f, "SELECT id, price FROM book", (qr_limits){0}, &result), f->err);
    assert_int_equal(result.rows.count, 0);
    assert_int_equal(result.columns.count, 2);
}

static void reads_strings_as_they_are_printed(void **state)
{
    fixture *f = opened(state);
    const char *text = "it's \\' \\n \"? $1 %s -- /* 縗";
    qr_buffer sql = {&f->arena};
    qr_put(&sql, "SELECT ");
    qr_put_string(&sql, qr_db_dialect(f->db), text);
    assert_string_equal(fixture_rows(f, sql.bytes), text);
}

static void caps_rows_and_says_so(void **state)
{
    fixture *f = opened(state);
    const struct {
        const char *sql, *last;
        size_t cap;
        bool truncated;
    } cases[] = {
        {"SELECT d FROM digits ORDER BY d", "9", 10, false},
        {"SELECT d FROM digits ORDER BY d", "8", 9, true},
        {"SELECT n FROM numbers ORDER BY n DESC LIMIT 90000", "99997", 3, true},
        {"SELECT n FROM numbers ORDER BY n LIMIT 3", "2", 3, false},
        {"SELECT 7 FROM numbers a, numbers b", "7", 1000, true},
        {"SELECT 7 FROM numbers a, numbers b LIMIT 9000000000", "7", 1000, true},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        qr_result result;
        assert_ok(fixture_query(f, cases[i].sql, (qr_limits){.max_rows = cases[i].cap}, &result),
                  f->err);
        assert_int_equal(result.rows.count, cases[i].cap);
        assert_string_equal(result.rows.items[cases[i].cap - 1]->text, cases[i].last);
        assert_int_equal(result.truncated, cases[i].truncated);
        assert_at_rest(f);
    }
    assert_string_equal(fixture_rows(f, "SELECT count(*) FROM (SELECT n FROM numbers) AS every"),
                        "100000");
}

static void caps_bytes(void **state)
{
    fixture *f = opened(state);
    qr_result result;
    assert_ok(fixture_query(f, "SELECT a.n FROM numbers a, numbers b",
                            (qr_limits){.max_bytes = 10000}, &result),
              f->err);
    assert_true(result.truncated);
    assert_in_range(result.rows.count, 100, 1000);
    assert_at_rest(f);
}

static void survives_an_arena_that_runs_out(void **state)
{
    fixture *f = opened(state);
    for (size_t limit = 64; limit < QR_MIB; limit *= 16) {
        qr_arena small = qr_arena_make(limit);
        qr_result result;
        assert_fails(qr_db_query(f->db, &small, "SELECT a.n FROM numbers a, numbers b",
                                 (qr_limits){0}, &result, &f->err),
                     f->err, QR_ERR_LIMIT);
        qr_arena_release(&small);
        qr_schema schema;
        if (!qr_db_describe(f->db, &small, (qr_stop){0}, (qr_progress){0}, &schema, &f->err))
            assert_int_equal(f->err.code, QR_ERR_LIMIT);
        qr_arena_release(&small);
    }
    assert_at_rest(f);
}

static void cannot_write(void **state)
{
    fixture *f = opened(state);
    const char *writes[] = {
        "DELETE FROM digits",
        "UPDATE digits SET d = 0",
        "INSERT INTO digits SELECT 1",
        "DROP TABLE digits",
        "CREATE TABLE other (a integer)",
        "SELECT 1; DELETE FROM digits",
        "COMMIT; DELETE FROM digits",
        "WITH gone AS (DELETE FROM digits RETURNING d) SELECT * FROM gone",
    };
    for (size_t i = 0; i < QR_COUNT(writes); i++) {
        qr_result result;
        if (fixture_query(f, writes[i], (qr_limits){0}, &result))
            fail_msg("ran: %s", writes[i]);
    }
    assert_string_equal(fixture_rows(f, "SELECT count(*), sum(d) FROM digits"), "10 | 45");
}

static void validates_without_running(void **state)
{
    fixture *f = opened(state);
    assert_ok(qr_db_validate(f->db, RUNAWAY, (qr_stop){0}, &f->err), f->err);
    const char *wrong = "SELECT missing FROM digits WHERE 'secret rule' <> ''";
    assert_fails(qr_db_validate(f->db, wrong, (qr_stop){0}, &f->err), f->err, QR_ERR_QUERY);
    assert_contains(f->err.message, "missing");
    qr_result result;
    assert_fails(fixture_query(f, "SELECT d FROM digits WHERE ) 'secret rule' <> ''",
                               (qr_limits){0}, &result),
                 f->err, QR_ERR_QUERY);
    assert_null(strstr(f->err.message, "secret"));
    assert_at_rest(f);
}

static void stops_at_the_deadline(void **state)
{
    fixture *f = opened(state);
    qr_result result;
    assert_fails(fixture_query(f, RUNAWAY, (qr_limits){qr_stop_within((qr_stop){0}, 100)}, &result),
                 f->err, QR_ERR_TIMEOUT);
    assert_at_rest(f);
}

static void *cancel_soon(void *cancelled)
{
    qr_error err;
    atomic_store((atomic_bool *)cancelled, qr_stop_sleep((qr_stop){0}, 100, &err));
    return NULL;
}

static void stops_when_cancelled(void **state)
{
    fixture *f = opened(state);
    atomic_bool cancelled = false;
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_soon, &cancelled);
    qr_result result;
    assert_fails(fixture_query(f, RUNAWAY,
                               (qr_limits){qr_stop_within((qr_stop){&cancelled}, 60000)}, &result),
                 f->err, QR_ERR_CANCELLED);
    pthread_join(thread, NULL);
    assert_at_rest(f);
}

static void refuses_a_runaway_but_not_honest_work(void **state)
{
    fixture *f = opened(state);
    qr_limits limits = {qr_stop_within((qr_stop){0}, 60000), 1000, .check_cost = true};
    qr_result result;
    const char *honest[] = {
        "SELECT sum(n), count(DISTINCT n) FROM numbers",
        "SELECT d, count(*) FROM numbers, digits GROUP BY d",
        "SELECT count(*) FROM numbers a JOIN numbers b ON a.n = b.n WHERE a.n = 5",
        "SELECT a.n FROM numbers a, numbers b LIMIT 5",
        "SELECT count(*) FROM digits a, digits b, digits c, digits d",
    };
    for (size_t i = 0; i < QR_COUNT(honest); i++)
        assert_ok(fixture_query(f, honest[i], limits, &result), f->err);
    if (!current->estimates_cost)
        return;
    assert_fails(fixture_query(f, RUNAWAY, limits, &result), f->err, QR_ERR_TOO_COSTLY);
    assert_fails(fixture_query(f, RUNAWAY " LIMIT 1", limits, &result), f->err, QR_ERR_TOO_COSTLY);
    assert_at_rest(f);
}

static void *count_digits(void *db)
{
    bool ok = true;
    for (int i = 0; ok && i < 5; i++) {
        qr_arena arena = qr_arena_make(QR_MIB);
        qr_result result;
        qr_error err;
        ok =
            qr_db_query(db, &arena, "SELECT count(*) FROM digits", (qr_limits){0}, &result, &err) &&
            qr_equal(result.rows.items[0]->text, "10");
        qr_arena_release(&arena);
    }
    return ok ? db : NULL;
}

static void serves_more_threads_than_it_has_connections(void **state)
{
    fixture *f = opened(state);
    pthread_t threads[18];
    for (size_t i = 0; i < QR_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, count_digits, f->db);
    size_t served = 0;
    for (size_t i = 0; i < QR_COUNT(threads); i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        served += outcome != NULL;
    }
    assert_int_equal(served, QR_COUNT(threads));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(describes_tables_views_and_keys),
        FIXTURE_TEST(leaves_out_excluded_tables_but_not_keys_to_them),
        FIXTURE_TEST(gives_exact_values),
        FIXTURE_TEST(keeps_null_empty_text_and_duplicate_names),
        FIXTURE_TEST(reads_strings_as_they_are_printed),
        FIXTURE_TEST(caps_rows_and_says_so),
        FIXTURE_TEST(caps_bytes),
        FIXTURE_TEST(survives_an_arena_that_runs_out),
        FIXTURE_TEST(cannot_write),
        FIXTURE_TEST(validates_without_running),
        FIXTURE_TEST(stops_at_the_deadline),
        FIXTURE_TEST(stops_when_cancelled),
        FIXTURE_TEST(refuses_a_runaway_but_not_honest_work),
        FIXTURE_TEST(serves_more_threads_than_it_has_connections),
    };
    int failures = 0;
    for (current = engines; current < engines + engine_count; current++) {
        if ((argc > 1 ? !qr_equal(argv[1], current->name) : current->is_slow) ||
            (current->variable && !server_is_there(current->variable)))
            continue;
        print_message("%s\n", current->name);
        failures +=
            cmocka_run_group_tests_name(current->name, tests, create_database, drop_database);
    }
    return failures != 0;
}
