/* values_test.c: the spellings that all drivers share. */
#include "db/driver.h"
#include "files/fixture.h"

#include <math.h>
#include <stdlib.h>

static const char *spell(fixture *f, double number)
{
    qr_buffer out = {&f->arena};
    qr_put_double(&out, number);
    return out.bytes;
}

static void floats_are_short(void **state)
{
    const struct {
        double number;
        const char *text;
    } cases[] = {
        {0, "0.0"},
        {-0.0, "-0.0"},
        {100, "100.0"},
        {-49.62, "-49.62"},
        {0.1 + 0.2, "0.30000000000000004"},
        {1e20, "100000000000000000000.0"},
        {1e21, "1e+21"},
        {1e-6, "0.000001"},
        {1.5e-7, "1.5e-7"},
        {5e-324, "5e-324"},
        {NAN, "NaN"},
        {-INFINITY, "-Infinity"},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++)
        assert_string_equal(spell(*state, cases[i].number), cases[i].text);
}

static void floats_read_back_the_same(void **state)
{
    uint64_t bits = 1;
    for (int i = 0; i < 20000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        double number;
        memcpy(&number, &bits, sizeof number);
        number = i % 2 ? number : (double)(bits >> 20) / 1000;
        assert_true(isnan(number) || strtod(spell(*state, number), NULL) == number);
    }
}

static void times_are_iso_8601(void **state)
{
    fixture *f = *state;
    const char *cases[][2] = {
        {"2024-03-01 10:00:00.500+01", "2024-03-01T10:00:00.5+01:00"},
        {"2024-03-01 10:00:00.000000", "2024-03-01T10:00:00"},
        {"2024-03-01 10:00:00-03:30", "2024-03-01T10:00:00-03:30"},
        {"0044-03-15 12:00:00 BC", "0044-03-15T12:00:00 BC"},
        {"-12:30:00.10", "-12:30:00.1"},
        {"2024-03-01", "2024-03-01"},
        {"-infinity", "-infinity"},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        qr_buffer out = {&f->arena};
        qr_put_iso_time(&out, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(out.bytes, cases[i][1]);
    }
}

static void only_work_out_of_proportion_is_refused(void **state)
{
    fixture *f = *state;
    assert_ok(qr_cost_check(1e13, 1e12, &f->err), f->err);
    assert_ok(qr_cost_check(1e8, 100, &f->err), f->err);
    assert_fails(qr_cost_check(1e10, 2e5, &f->err), f->err, QR_ERR_TOO_COSTLY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(floats_are_short),
        FIXTURE_TEST(floats_read_back_the_same),
        FIXTURE_TEST(times_are_iso_8601),
        FIXTURE_TEST(only_work_out_of_proportion_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
