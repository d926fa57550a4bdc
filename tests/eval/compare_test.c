/* compare_test.c: which results count as the same. */
#include "eval/compare.h"
#include "eval/predictions.h"
#include "support/test.h"

#include <string.h>

static qr_arena arena;

/* From a JSON list of rows, with at least one row. */
static qr_result rows(const char *text)
{
    qr_error err;
    json_t *list;
    assert_ok(qr_json_parse(&arena, text, strlen(text), "rows", &list, &err), err);
    json_t *prediction =
        qr_json_keep(&arena, json_pack("{sOsO}", "columns", json_array_get(list, 0), "rows", list));
    qr_answer answer;
    assert_ok(qr_prediction_answer(NULL, &arena, NULL, prediction, &answer, &err), err);
    return answer.result;
}

static bool same(const char *reference, const char *answer, qr_row_order order)
{
    qr_result a = rows(reference), b = rows(answer);
    bool forwards = qr_same_rows(&arena, &a, &b, order);
    assert_int_equal(forwards, qr_same_rows(&arena, &b, &a, order));
    return forwards;
}

static void rows_are_multisets(void **state)
{
    (void)state;
    assert_true(same("[[1],[2],[2]]", "[[2],[1],[2]]", QR_ANY_ORDER));
    assert_false(same("[[1],[2],[2]]", "[[2],[1],[2]]", QR_SAME_ORDER));
    assert_false(same("[[1],[2],[2]]", "[[1],[1],[2]]", QR_ANY_ORDER));
    assert_false(same("[[1],[2],[2]]", "[[1],[2]]", QR_ANY_ORDER));
}

static void columns_move_whole(void **state)
{
    (void)state;
    assert_true(same("[[1,\"a\"],[2,\"b\"]]", "[[\"a\",1],[\"b\",2]]", QR_SAME_ORDER));
    assert_false(same("[[1,\"a\"],[2,\"b\"]]", "[[\"b\",1],[\"a\",2]]", QR_ANY_ORDER));
    assert_false(same("[[1,2],[3,4]]", "[[1,2],[4,3]]", QR_ANY_ORDER));
    assert_false(same("[[1,1]]", "[[1]]", QR_ANY_ORDER));
    assert_false(same("[[1,1,2]]", "[[1,2,2]]", QR_ANY_ORDER));
    /* The first two columns hold the same values, and only the third tells them apart. */
    assert_true(same("[[1,2,7],[2,1,8]]", "[[1,2,8],[2,1,7]]", QR_ANY_ORDER));
}

static void numbers_have_a_tolerance_unless_whole(void **state)
{
    (void)state;
    assert_true(same("[[0.3]]", "[[0.30000000000000004]]", QR_ANY_ORDER));
    assert_true(same("[[5]]", "[[5.0]]", QR_ANY_ORDER));
    assert_true(same("[[5]]", "[[4.9999999999]]", QR_ANY_ORDER));
    assert_true(same("[[0]]", "[[-1e-12]]", QR_ANY_ORDER));
    assert_true(
        same("[[0.1,\"b\"],[0.10000001,\"a\"]]", "[[0.1,\"a\"],[0.10000001,\"b\"]]", QR_ANY_ORDER));
    assert_false(same("[[3.14]]", "[[3.14159]]", QR_ANY_ORDER));
    assert_false(same("[[10000000]]", "[[10000001.0]]", QR_ANY_ORDER));
    assert_false(same("[[9007199254740992]]", "[[9007199254740993]]", QR_ANY_ORDER));
}

static void text_and_null_are_exact(void **state)
{
    (void)state;
    assert_true(same("[[null]]", "[[null]]", QR_ANY_ORDER));
    assert_false(same("[[null]]", "[[\"\"]]", QR_ANY_ORDER));
    assert_false(same("[[null]]", "[[0]]", QR_ANY_ORDER));
    assert_false(same("[[\"a\"]]", "[[\"A\"]]", QR_ANY_ORDER));
    assert_false(same("[[\"1\"]]", "[[1]]", QR_ANY_ORDER));
    assert_false(same("[[\"a\\u0000b\"]]", "[[\"a\\u0000c\"]]", QR_ANY_ORDER));
}

static void many_equal_columns_need_no_search(void **state)
{
    (void)state;
    qr_buffer zeros = {&arena};
    for (int i = 0; i < 200; i++)
        qr_put(&zeros, "0,");
    const char *reference = qr_format(&arena, "[[%s1]]", zeros.bytes);
    assert_true(same(reference, qr_format(&arena, "[[1,%s0]]", zeros.bytes + 2), QR_ANY_ORDER));
    assert_false(same(reference, qr_format(&arena, "[[%s2]]", zeros.bytes), QR_ANY_ORDER));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_multisets),
        cmocka_unit_test(columns_move_whole),
        cmocka_unit_test(numbers_have_a_tolerance_unless_whole),
        cmocka_unit_test(text_and_null_are_exact),
        cmocka_unit_test(many_equal_columns_need_no_search),
    };
    arena = qr_arena_make(QR_GIB);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    qr_arena_release(&arena);
    return failures;
}
