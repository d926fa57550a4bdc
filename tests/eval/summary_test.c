/* summary_test.c: the arithmetic of summaries and comparisons. */
#include "eval/summary.h"
#include "support/test.h"

#include <string.h>

static qr_arena arena;

/* A record for each letter: Right, Wrong or Broken. The nth takes n seconds, and the first is cold.
 */
static qr_records records(const char *verdicts)
{
    qr_records all = {0};
    for (int i = 0; verdicts[i]; i++) {
        json_t *score = verdicts[i] == 'B' ? json_pack("{ss}", "broken", "no such table")
                                           : json_pack("{sb}", "correct", verdicts[i] == 'R');
        json_t *record =
            json_pack("{ss si sb so s{ss ss si s[ss]}}", "id", qr_format(&arena, "q%d", i),
                      "seconds", i + 1, "warm", i > 0, "score", score, "case", "database", "d",
                      "question", "?", "level", 1 + i % 2, "tags", "twice", "twice");
        QR_PUSH(&arena, all, qr_json_keep(&arena, record));
    }
    return all;
}

/* By a path such as "rates.correct.count". */
static double at(const json_t *value, const char *path)
{
    char *rest = qr_copy(&arena, path);
    while (rest)
        value = json_object_get(value, strsep(&rest, "."));
    assert_true(json_is_number(value));
    return json_number_value(value);
}

static void broken_cases_count_towards_nothing(void **state)
{
    (void)state;
    json_t *summary = qr_summarise(&arena, records("RWRRB"));
    assert_int_equal(at(summary, "rates.correct.count"), 3);
    assert_int_equal(at(summary, "rates.correct.of"), 4);
    assert_int_equal(at(summary, "rates.right_refusal.of"), 0);
    assert_int_equal(at(summary, "by_level.2.rates.correct.count"), 1);
    assert_int_equal(at(summary, "by_tag.twice.cases"), 4);
    assert_int_equal(json_array_size(json_object_get(summary, "broken")), 1);
    assert_float_equal(at(summary, "seconds.all.p50"), 2.5, 1e-6);
    assert_float_equal(at(summary, "seconds.all.p90"), 3.7, 1e-6);
    assert_float_equal(at(summary, "seconds.warm.mean"), 3, 1e-6);
}

static void mcnemar_is_the_two_sided_binomial(void **state)
{
    (void)state;
    assert_float_equal(qr_mcnemar_p(0, 0), 1, 1e-7);
    assert_float_equal(qr_mcnemar_p(4, 4), 1, 1e-7);
    assert_float_equal(qr_mcnemar_p(6, 0), 2.0 / 64, 1e-7);
    assert_float_equal(qr_mcnemar_p(2, 8), 2.0 * (1 + 10 + 45) / 1024, 1e-7);
    assert_float_equal(qr_mcnemar_p(5098, 4902), 0.05117, 1e-4);
}

static void only_cases_that_both_runs_scored_are_paired(void **state)
{
    (void)state;
    qr_error err;
    json_t *difference;
    assert_ok(qr_compare_runs(&arena, records("WWRRBR"), records("RRWRR"), &difference, &err), err);
    assert_int_equal(json_array_size(json_object_get(difference, "gained")), 2);
    assert_string_equal(qr_json_text(json_array_get(json_object_get(difference, "lost"), 0), "id"),
                        "q2");
    assert_int_equal(at(difference, "after.rates.correct.of"), 4);
    assert_int_equal(at(difference, "unpaired"), 3);
    assert_fails(qr_compare_runs(&arena, records("B"), records("R"), &difference, &err), err,
                 QR_ERR_INPUT);

    qr_records other = records("R");
    json_object_set_new(json_object_get(other.items[0], "case"), "question", json_string("!"));
    assert_fails(qr_compare_runs(&arena, records("R"), other, &difference, &err), err,
                 QR_ERR_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_cases_count_towards_nothing),
        cmocka_unit_test(mcnemar_is_the_two_sided_binomial),
        cmocka_unit_test(only_cases_that_both_runs_scored_are_paired),
    };
    arena = qr_arena_make(QR_GIB);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    qr_arena_release(&arena);
    return failures;
}
