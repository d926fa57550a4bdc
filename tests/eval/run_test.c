/* run_test.c: whole runs on the sample database, with predictions in the model's place. */
#include "base/files.h"
#include "eval/eval.h"
#include "support/test.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static qr_arena arena; /* released after each step, which unlocks the run file */
static qr_engine *engine;
static qr_error err;
static json_t *summary;
static size_t cases_run;
static char *sample_questions;

static void write_file(const char *path, const char *text)
{
    assert_ok(qr_file_write(path, text, strlen(text), &err), err);
}

static const char *read_file(const char *path)
{
    const char *text;
    assert_ok(qr_file_read_text(&arena, path, QR_GIB, &text, &err), err);
    return text;
}

static void count_case(void *context, const json_t *record, size_t done, size_t total)
{
    (void)context, (void)record;
    assert_in_range(done, 1, total);
    cases_run++;
}

static bool run(qr_eval_options options)
{
    qr_arena_release(&arena);
    options.cases_path = options.cases_path ? options.cases_path : "cases";
    options.predictions_path = options.predictions_path ? options.predictions_path : "predictions";
    options.request.caller.unrestricted = true;
    options.on_record = count_case;
    cases_run = 0;
    return qr_eval(engine, &arena, &options, &summary, &err);
}

static int rate(const char *mark, const char *part)
{
    return (int)json_integer_value(
        json_object_get(json_object_get(json_object_get(summary, "rates"), mark), part));
}

/* `references` is the inside of a JSON list, and `prediction` the inside of an object. */
static void score(const char *references, const char *prediction)
{
    write_file("cases",
               qr_format(&arena, "{\"id\":1,\"question\":\"?\",\"sql\":[%s]}", references));
    write_file("predictions", qr_format(&arena, "{\"id\":1,%s}", prediction));
    assert_ok(run((qr_eval_options){0}), err);
}

static void score_sql(const char *reference, const char *sql)
{
    score(qr_format(&arena, "\"%s\"", reference), qr_format(&arena, "\"sql\":\"%s\"", sql));
}

#define STORES "SELECT name FROM stores "
/* 16 and 17 tie in Finance, 1 is alone in Management, and 23 and 24 tie in Support. */
#define STAFF "SELECT id FROM employees WHERE id IN (1, 16, 17, 23, 24) ORDER BY department"

static void rows_decide_with_and_without_ties(void **state)
{
    (void)state;
    static const struct {
        const char *reference, *sql;
        int strict, tie_aware;
    } cases[] = {
        {STORES, STORES "ORDER BY name DESC", 1, 1},
        {STORES "ORDER BY name", STORES "ORDER BY name DESC", 0, 0},
        {"SELECT * FROM (" STORES "ORDER BY name)", STORES "ORDER BY name DESC", 1, 1},
        {STAFF ", id", STAFF ", id DESC", 0, 0},
        {STAFF, STAFF ", id DESC", 0, 1},
        {STAFF " LIMIT 1", "SELECT 17", 0, 1},
        {STAFF " LIMIT 1", "SELECT 17 UNION SELECT 16", 0, 1},
        {STAFF " LIMIT 1", "SELECT 1", 0, 0},
        {STAFF " LIMIT 2", "SELECT 16 UNION ALL SELECT 16", 0, 0},
        {STAFF " LIMIT 1 OFFSET 3", "SELECT 24", 0, 1},
        {"SELECT country AS c, name FROM suppliers WHERE id IN (2, 8) ORDER BY c LIMIT 1",
         "SELECT 'Voltmeier', 'Germany'", 0, 1},
        {STORES "WHERE id < 3 LIMIT 1", STORES "WHERE id < 3 LIMIT 1 OFFSET 1", 0, 1},
        {STORES "WHERE id < 3 LIMIT 1", STORES "WHERE id < 3", 0, 0},
        {STORES "WHERE 0", "SELECT id FROM orders WHERE 0", 1, 1},
        {STORES "WHERE 0", "SELECT nothing_there FROM stores", 0, 0},
        /* Past the cap of 1,000 rows */
        {"SELECT id FROM orders", "SELECT id FROM orders ORDER BY id DESC", 1, 1},
        {"SELECT id FROM orders WHERE id <= 1000", "SELECT id FROM orders ORDER BY id", 0, 0},
        {"SELECT id FROM orders WHERE id <= 1200", "SELECT id FROM orders ORDER BY id", 0, 0},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        score_sql(cases[i].reference, cases[i].sql);
        if (rate("correct", "count") != cases[i].strict ||
            rate("tie_aware", "count") != cases[i].tie_aware)
            fail_msg("%s against %s", cases[i].sql, cases[i].reference);
    }
}

static void sql_is_matched_exactly_and_by_structure(void **state)
{
    (void)state;
    const char *reference = "SELECT e.name, city FROM employees e JOIN stores s ON s.id = "
                            "e.store_id WHERE salary > 5 AND title = 'Buyer'";
    score_sql(reference,
              "select e.name,city from employees as e join stores as s on s.id=e.store_id"
              " where salary>5 and title='Buyer'");
    assert_int_equal(rate("exact_match", "count"), 1);
    score_sql(reference,
              "SELECT b.city AS town, a.name FROM stores b JOIN employees a ON store_id = "
              "b.id WHERE title = 'Packer' AND salary > 7");
    assert_int_equal(rate("exact_match", "count"), 0);
    assert_int_equal(rate("structural_match", "count"), 1);
    score_sql("SELECT min(price) FROM products", "SELECT min(cost) FROM products");
    assert_int_equal(rate("structural_match", "count"), 0);
    assert_int_equal(rate("invented_name", "count"), 0);
    score_sql("SELECT min(price) FROM products", "SELECT min(prize) FROM products");
    assert_int_equal(rate("invented_name", "count"), 1);
    assert_int_equal(rate("valid_sql", "count"), 0);
}

static void declining_is_right_only_without_a_reference(void **state)
{
    (void)state;
    score("", "\"status\":\"declined\"");
    assert_int_equal(rate("correct", "count") + rate("right_refusal", "count"), 2);
    score("", "\"error\":\"no SQL\"");
    assert_int_equal(rate("correct", "count"), 0);
    score("\"SELECT 1 WHERE 0\"", "\"status\":\"declined\"");
    assert_int_equal(rate("correct", "count"), 0);
    assert_int_equal(rate("wrong_refusal", "count"), 1);
}

static void a_peers_rows_count_and_its_sql_is_not_run(void **state)
{
    (void)state;
    score("\"SELECT 2\",\"SELECT count(*) FROM stores\"",
          "\"sql\":\"DELETE FROM stores\",\"columns\":[\"n\"],\"rows\":[[5]]");
    assert_int_equal(rate("correct", "count"), 1);
    score_sql("SELECT count(*) FROM stores", "DELETE FROM stores");
    assert_int_equal(rate("error", "count"), 1);
}

#define CASE(id, sql) "{\"id\":\"" id "\",\"question\":\"?\",\"sql\":[\"" sql "\"]}\n"
#define PREDICTION(id) "{\"id\":\"" id "\",\"sql\":\"SELECT 1\"}\n"

static void write_three_cases(void)
{
    write_file("cases", CASE("a", "SELECT 1") CASE("b", "SELECT 2") CASE("c", "SELECT x FROM y"));
    write_file("predictions", PREDICTION("a") PREDICTION("b") PREDICTION("c"));
    unlink("run");
}

static void a_reference_that_cannot_run_breaks_its_case(void **state)
{
    (void)state;
    write_three_cases();
    assert_ok(run((qr_eval_options){.out_path = "run"}), err);
    assert_int_equal(rate("correct", "of"), 2);
    assert_string_equal(qr_json_text(json_array_get(json_object_get(summary, "broken"), 0), "id"),
                        "c");
    assert_non_null(strstr(read_file("run"), "\"id\":\"c\",\"correct\":null"));
    write_file("cases", CASE("c", "DROP TABLE stores"));
    assert_fails(run((qr_eval_options){0}), err, QR_ERR_INPUT);
}

static void a_run_continues_after_a_torn_line(void **state)
{
    (void)state;
    write_three_cases();
    assert_ok(run((qr_eval_options){.out_path = "run", .limit = 1}), err);
    write_file("run", qr_format(&arena, "%s{\"sta", read_file("run")));
    assert_ok(run((qr_eval_options){.out_path = "run"}), err);
    assert_int_equal(cases_run, 2);
    assert_int_equal(rate("correct", "count"), 1);
    json_t *difference;
    assert_ok(qr_eval_compare(&arena, "run", "run", &difference, &err), err);
}

static void a_different_run_is_neither_continued_nor_lost(void **state)
{
    (void)state;
    write_three_cases();
    assert_ok(run((qr_eval_options){.out_path = "run"}), err);
    assert_fails(run((qr_eval_options){.out_path = "run", .request.hint = "new"}), err,
                 QR_ERR_INPUT);
    qr_engine *usual = engine;
    qr_engine_options other = {.overrides = {&(qr_pair){"max_rows", "7"}, 1}};
    assert_ok(qr_engine_open(&other, &engine, &err), err);
    assert_fails(run((qr_eval_options){.out_path = "run"}), err, QR_ERR_INPUT);
    qr_engine_close(engine);
    engine = usual;
    assert_ok(run((qr_eval_options){.out_path = "run"}), err);
    assert_int_equal(cases_run, 0);

    write_file("cases", CASE("a", "SELECT 3"));
    assert_fails(run((qr_eval_options){.out_path = "run"}), err, QR_ERR_INPUT);
    assert_ok(run((qr_eval_options){.out_path = "run", .restart = true}), err);
    assert_int_equal(rate("correct", "count"), 0);
    assert_fails(run((qr_eval_options){.out_path = "cases", .restart = true}), err, QR_ERR_INPUT);
    assert_string_equal(read_file("cases"), CASE("a", "SELECT 3"));
}

static void bad_case_files_are_refused_by_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n \r\n", "holds no cases"},
        {CASE("a", "SELECT 1") "{\"id\":", "line 2 is not valid JSON"},
        {CASE("a", "SELECT 1") CASE("a", "SELECT 2"), "line 2 repeats the id"},
        {"[1]", "not a JSON object"},
        {"{\"id\":\"a\",\"question\":\"?\"}", "no \"sql\""},
        {"{\"id\":\"a\",\"question\":\"?\",\"sql\":[7]}", "\"sql\" must be text"},
        {"{\"id\":\"a\",\"question\":\" \",\"sql\":[]}", "no \"question\""},
        {"{\"id\":\"a\",\"question\":\"?\",\"sql\":[],\"conversation\":\"c\"}", "not supported"},
        {"{\"id\":\"a\",\"question\":\"?\",\"sql\":[],\"database\":\"x?host=y\"}", "plain name"},
        {"{\"id\":\"a\",\"question\":\"?\",\"sql\":[],\"database\":\"absent\"}", "absent"},
        {CASE("z", "SELECT 1"), "no line for case z"},
    };
    write_three_cases();
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        write_file("cases", cases[i][0]);
        assert_false(run((qr_eval_options){0}));
        if (!strstr(err.message, cases[i][1]))
            fail_msg("expected \"%s\" in: %s", cases[i][1], err.message);
    }
}

/* Answers each of the sample's questions with its own reference. */
static void run_sample_questions(qr_eval_options options)
{
    qr_buffer predictions = {&arena};
    char *text = qr_trim(&arena, read_file(sample_questions));
    while (text) {
        const char *line = strsep(&text, "\n");
        json_t *item;
        assert_ok(qr_json_parse(&arena, line, strlen(line), "a case", &item, &err), err);
        json_t *sql = json_array_get(json_object_get(item, "sql"), 0);
        json_object_set_new(item, sql ? "sql" : "status",
                            sql ? json_incref(sql) : json_string("declined"));
        qr_put_json(&predictions, item);
        qr_put_char(&predictions, '\n');
    }
    write_file("predictions", predictions.bytes);
    options.cases_path = sample_questions;
    assert_ok(run(options), err);
}

static void the_sample_questions_run_at_their_levels(void **state)
{
    (void)state;
    static const int sizes[] = {12, 12, 10, 8, 6};
    for (int level = 1; level <= QR_MAX_LEVEL; level++) {
        run_sample_questions((qr_eval_options){.levels = 1U << level});
        assert_int_equal(rate("correct", "count"), sizes[level - 1]);
    }
    run_sample_questions((qr_eval_options){.tags = {(const char *[]){"set", "unanswerable"}, 2}});
    assert_int_equal(rate("correct", "count"), 4);
}

static void a_seed_always_draws_the_same_cases(void **state)
{
    (void)state;
    unlink("run");
    run_sample_questions((qr_eval_options){.out_path = "run", .sample = 5, .seed = 1});
    assert_int_equal(cases_run, 5);
    run_sample_questions((qr_eval_options){.out_path = "run", .sample = 8, .seed = 1});
    assert_int_equal(cases_run, 3);
    run_sample_questions((qr_eval_options){.out_path = "run", .sample = 8, .seed = 2});
    assert_in_range(cases_run, 1, 8);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_decide_with_and_without_ties),
        cmocka_unit_test(sql_is_matched_exactly_and_by_structure),
        cmocka_unit_test(declining_is_right_only_without_a_reference),
        cmocka_unit_test(a_peers_rows_count_and_its_sql_is_not_run),
        cmocka_unit_test(a_reference_that_cannot_run_breaks_its_case),
        cmocka_unit_test(a_run_continues_after_a_torn_line),
        cmocka_unit_test(a_different_run_is_neither_continued_nor_lost),
        cmocka_unit_test(bad_case_files_are_refused_by_line),
        cmocka_unit_test(the_sample_questions_run_at_their_levels),
        cmocka_unit_test(a_seed_always_draws_the_same_cases),
    };
    char home[] = "/tmp/querent-eval-XXXXXX";
    sample_questions = realpath("../../sample/questions.jsonl", NULL);
    if (!mkdtemp(home) || chdir(home) != 0 || setenv("QUERENT_HOME", home, 1) != 0 ||
        !qr_engine_open(&(qr_engine_options){0}, &engine, &err))
        return 1;
    arena = qr_arena_make(QR_GIB);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    qr_arena_release(&arena);
    qr_engine_close(engine);
    free(sample_questions);
    nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
