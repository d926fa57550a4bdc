/* engine_test.c: what a long-lived engine keeps, and the answer object's values. */
#include "support/test.h"

#include "base/files.h"
#include "engine/source.h"

#include <ftw.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 4
#define ROUNDS 50

static qr_arena arena;
static qr_engine *engine;
static char *home;
static qr_error err;

static void change_database(const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(qr_format(&arena, "%s/hr.db", home), &db), SQLITE_OK);
    sqlite3_busy_timeout(db, 60000);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static int set_up(void **state)
{
    (void)state;
    arena = qr_arena_make(QR_REQUEST_BYTES);
    home = mkdtemp(qr_format(&arena, "%s/querent-XXXXXX", P_tmpdir));
    setenv("QUERENT_HOME", home, 1);
    change_database("CREATE TABLE staff (name TEXT, team TEXT);"
                    "INSERT INTO staff VALUES ('Ada', 'a'), ('Bo', 'b')");
    const char *settings =
        "databases: {hr: {url: hr.db, roles: {lead: {rows: {staff: 'team = :team'}}}}}";
    assert_ok(qr_file_write(qr_path(&arena, QR_FOLDER_SETTINGS, QR_SETTINGS_FILE), settings,
                            strlen(settings), &err),
              err);
    assert_ok(qr_engine_open(&(qr_engine_options){0}, &engine, &err), err);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    qr_engine_close(engine); /* before the arena that still borrows from it */
    int failed = nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    qr_arena_release(&arena);
    return failed;
}

static qr_source open_source(void)
{
    static const qr_request request = {.caller.unrestricted = true};
    qr_source source;
    assert_ok(qr_source_open(engine, &arena, &request, &source, &err), err);
    return source;
}

static void a_view_lasts_until_the_schema_changes(void **state)
{
    (void)state;
    const qr_view *first = open_source().view;
    assert_ptr_equal(open_source().view, first);
    change_database("INSERT INTO staff VALUES ('Cy', 'a')");
    assert_ptr_equal(open_source().view, first);

    change_database("ALTER TABLE staff ADD COLUMN age INTEGER");
    assert_int_equal(open_source().view->schema->tables.items[0].columns.count, 3);
    assert_int_equal(first->schema->tables.items[0].columns.count, 2);
}

static bool count_making(void *context, qr_arena *own, void **thing, qr_error *error)
{
    int *count = context;
    *thing = QR_NEW(own, int);
    return ++*count > 1 || qr_fail(error, QR_ERR_QUERY, "the first try fails");
}

static void a_kept_thing_is_made_again_after_a_failure_or_a_change(void **state)
{
    (void)state;
    int count = 0;
    void *thing;
    for (int round = 0; round < 4; round++) {
        if (round == 3)
            change_database("DELETE FROM staff");
        qr_source source = open_source();
        assert_int_equal(qr_source_keep(&source, "x", count_making, &count, &thing, &err),
                         round > 0);
    }
    assert_int_equal(count, 3);
}

static void a_zeroed_caller_is_refused(void **state)
{
    (void)state;
    qr_answer answer;
    assert_fails(qr_run_sql(engine, &arena, &(qr_request){.text = "SELECT 1"}, &answer),
                 answer.error, QR_ERR_POLICY);
}

/* Gives NULL unless an answer was wrong. Teams that do not exist crowd the engine's shelf. */
static void *ask_as_leads(void *seed)
{
    for (int round = 0; round < 4 * ROUNDS; round++) {
        qr_arena own = qr_arena_make(QR_REQUEST_BYTES);
        const char *teams[] = {"a", "b", qr_format(&own, "%p-%d", seed, round)};
        const char *names[] = {"Ada", "Bo", NULL};
        int turn = QR_MIN(round % 8, 2);
        qr_request request = {{.role = "lead", .attributes = {&(qr_pair){"team", teams[turn]}, 1}},
                              .text = "SELECT max(name) FROM staff"};
        qr_answer answer;
        bool right = qr_run_sql(engine, &own, &request, &answer) &&
                     qr_equal(answer.result.rows.items[0][0].text, names[turn]);
        qr_arena_release(&own);
        if (!right)
            return seed;
    }
    return NULL;
}

static void threads_keep_their_own_views_while_the_schema_changes(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, ask_as_leads, QR_NEW(&arena, char));
    for (int round = 0; round < ROUNDS; round++)
        change_database(qr_format(&arena, "PRAGMA synchronous = OFF; CREATE TABLE t%d (a)", round));
    for (int i = 0; i < THREADS; i++) {
        void *wrong;
        pthread_join(threads[i], &wrong);
        assert_null(wrong);
    }
}

static void values_keep_their_digits_in_valid_json(void **state)
{
    (void)state;
    static const struct {
        qr_type type;
        const char *text, *json;
    } cases[] = {
        {QR_TYPE_DECIMAL, "123456789012345678901234567890.10", "123456789012345678901234567890.10"},
        {QR_TYPE_DECIMAL, "+007.50", "7.50"},
        {QR_TYPE_DECIMAL, "-.5", "-0.5"},
        {QR_TYPE_DECIMAL, "5.", "5"},
        {QR_TYPE_DECIMAL, "$1.00", "\"$1.00\""},
        {QR_TYPE_INTEGER, "000", "0"},
        {QR_TYPE_INTEGER, "", "\"\""},
        {QR_TYPE_FLOAT, "1e+21", "1e+21"},
        {QR_TYPE_FLOAT, "1e", "\"1e\""},
        {QR_TYPE_FLOAT, "NaN", "\"NaN\""},
        {QR_TYPE_FLOAT, "-Infinity", "\"-Infinity\""},
        {QR_TYPE_BOOLEAN, "true", "true"},
        {QR_TYPE_BOOLEAN, "maybe", "\"maybe\""},
        {QR_TYPE_JSON, "{\"a \\\" \\\\\":\n [1.10, 99999999999999999999]}",
         "{\"a \\\" \\\\\":[1.10,99999999999999999999]}"},
        {QR_TYPE_JSON, "1],[2", "\"1],[2\""},
        {QR_TYPE_ARRAY, "[1, null]", "[1,null]"},
        {QR_TYPE_TEXT, "12", "\"12\""},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        qr_value *row = &(qr_value){cases[i].text, strlen(cases[i].text), cases[i].type};
        qr_answer answer = {.result = {{&(qr_result_column){"a", cases[i].type}, 1}, {&row, 1}}};
        qr_buffer out = {&arena};
        qr_put_answer(&out, &answer, NULL);
        if (!strstr(out.bytes, qr_format(&arena, "\"rows\":[[%s]],", cases[i].json)))
            fail_msg("%s gave %s", cases[i].text, out.bytes);
    }
}

#define ENGINE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_view_lasts_until_the_schema_changes),
        ENGINE_TEST(a_kept_thing_is_made_again_after_a_failure_or_a_change),
        ENGINE_TEST(a_zeroed_caller_is_refused),
        ENGINE_TEST(threads_keep_their_own_views_while_the_schema_changes),
        ENGINE_TEST(values_keep_their_digits_in_valid_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
