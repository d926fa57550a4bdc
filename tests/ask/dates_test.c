/* dates_test.c: the days that a phrase stands for. */
#include "support/test.h"

#include "engine/ask/dates.h"

static void assert_period(qr_date today, const char *week_start, const char *question,
                          const char *expected)
{
    qr_arena arena = qr_arena_make(QR_MIB);
    qr_periods periods = qr_periods_find(&arena, question, today, week_start);
    qr_strings found = {0};
    QR_EACH (period, periods)
        QR_PUSH(&arena, found,
                qr_format(&arena, "%s %s", qr_date_text(&arena, period->first),
                          qr_date_text(&arena, period->after)));
    assert_string_equal(qr_format(&arena, "%s: %s", question, qr_join(&arena, found, ", ")),
                        qr_format(&arena, "%s: %s", question, expected));
    qr_arena_release(&arena);
}

static const qr_date sunday = {2024, 3, 31};

static void phrases_become_ranges(void **state)
{
    (void)state;
    static const qr_pair cases[] = {
        {"today's orders", "2024-03-31 2024-04-01"},
        {"Yesterday?", "2024-03-30 2024-03-31"},
        {"last month", "2024-02-01 2024-03-01"},
        {"last month in Paris", "2024-02-01 2024-03-01"},
        {"the past month", "2024-02-29 2024-04-01"},
        {"the last three months", "2023-12-31 2024-04-01"},
        {"the last 30 days", "2024-03-01 2024-04-01"},
        {"the next 2 weeks", "2024-03-31 2024-04-15"},
        {"last quarter", "2023-10-01 2024-01-01"},
        {"next quarter", "2024-04-01 2024-07-01"},
        {"year-to-date", "2024-01-01 2024-04-01"},
        {"this year against last year", "2024-01-01 2025-01-01, 2023-01-01 2024-01-01"},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++)
        assert_period(sunday, "monday", cases[i].name, cases[i].value);
}

static void weeks_start_as_set(void **state)
{
    (void)state;
    assert_period(sunday, "monday", "this week", "2024-03-25 2024-04-01");
    assert_period(sunday, "sunday", "this week", "2024-03-31 2024-04-07");
    assert_period(sunday, "saturday", "last week", "2024-03-23 2024-03-30");
    assert_period((qr_date){2025, 1, 1}, "monday", "last week", "2024-12-23 2024-12-30");
}

static void other_phrases_are_left_to_the_model(void **state)
{
    (void)state;
    static const char *const questions[] = {"their last name",
                                            "the last 3 orders",
                                            "the last week of the course",
                                            "the last month in 2020",
                                            "the last 2 days before they left",
                                            "shipped the next day",
                                            "in the last years",
                                            "last"};
    for (size_t i = 0; i < QR_COUNT(questions); i++)
        assert_period(sunday, "monday", questions[i], "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phrases_become_ranges),
        cmocka_unit_test(weeks_start_as_set),
        cmocka_unit_test(other_phrases_are_left_to_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
