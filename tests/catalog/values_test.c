/* values_test.c: matching a question's words to stored values, and the live look-up. */
#include "fixture.h"

static const char shop[] =
    "CREATE TABLE place (city TEXT, country TEXT, continent TEXT, code TEXT, zip TEXT);"
    "INSERT INTO place VALUES ('São Paulo', 'Brazil', 'South America', 'IN', '90210'),"
    "  ('New York', 'USA', 'North America', 'OR', '10'), ('York', 'France', 'Asia', 'A', '2020');"
    "CREATE TABLE song (title TEXT, band TEXT, kind TEXT);"
    "INSERT INTO song VALUES ('Stairway to Heaven', 'Led Zeppelin', 'ballad'),"
    "  ('Total', 'AC/DC', 'city'), ('Amen', 'The Who', 'Director'), ('It''s 100%', 'McCoy ', "
    "'hymn')";

static void check(void **state, const char *const cases[][2], size_t count)
{
    fixture *f = given(state, shop);
    for (size_t i = 0; i < count; i++)
        if (!qr_equal(matched(f, cases[i][0]), cases[i][1]))
            fail_msg("%s: got \"%s\"", cases[i][0], matched(f, cases[i][0]));
}

static void values_are_found_however_they_are_written(void **state)
{
    static const char *const cases[][2] = {
        {"who lives in sao paulo?", "place.city=São Paulo"},
        {"people of New York", "place.city=New York"},
        {"how long is stairway to heaven", "song.title=Stairway to Heaven"},
        {"songs by acdc", "song.band=AC/DC"},
        {"songs by mccoy", "song.band=McCoy "},
        {"count the ballads", "song.kind=ballad"},
        {"Asian cities", "place.continent=Asia"},
        {"south american cities", "place.continent=South America"},
        {"brazilian or French", "place.country=Brazil; place.country=France"},
        {"in the United States", "place.country=USA"},
        {"songs by led zepelin", "song.band=Led Zeppelin"},
        {"cities of Vrazil", "place.country=Brazil"},
        {"songs by Zeppelin", "song.band=Led Zeppelin"},
        {"titles that contain 'heaven'", "song.title=Stairway to Heaven"},
        {"Led Zeppelin's songs", "song.band=Led Zeppelin"},
        {"in the US", "place.country=USA"},
        {"who is at 90210", "place.zip=90210"},
    };
    check(state, cases, QR_COUNT(cases));
}

static void ordinary_words_match_only_when_marked(void **state)
{
    static const char *const cases[][2] = {
        {"Total songs in a year or two", ""},
        {"the song \"total\"", "song.title=Total"},
        {"places in OR", "place.code=OR"},
        {"WHAT IS IN A SONG OR PLACE", ""},
        {"who is the who", ""},
        {"songs by The Who", "song.band=The Who"},
        {"the top 10 of 2020", ""},
        {"the zip '2020'", "place.zip=2020"},
        {"which city is largest", ""},
        {"songs whose kind is city", "song.kind=city"},
        {"is there a men only band", ""},
        {"who directed it", ""},
        {"\"\" '' ' * NEAR( \xFF", ""},
        {"", ""},
    };
    check(state, cases, QR_COUNT(cases));
}

static void a_match_says_where_and_how_well(void **state)
{
    fixture *f = given(state, shop);
    qr_matches matches = qr_catalog_match_values(f->catalog, &f->arena, "Zeppelin in SAO PAULO");
    assert_int_equal(matches.count, 2);
    assert_true(matches.items[0].score == 1 && matches.items[1].score < 0.8);
    assert_int_equal(matches.items[0].words.start, 12);
    assert_int_equal(matches.items[0].words.end, 21);
}

static void the_live_database_has_the_last_word(void **state)
{
    fixture *f = given(state, shop);
    execute(f, "INSERT INTO place (city) VALUES ('Oslo'), ('Bern'), ('BERN')");
    assert_string_equal(looked_up(f, "place", "city", "Oslo"), "present");
    assert_string_equal(looked_up(f, "place", "city", "sao paulo"), "spelled São Paulo");
    assert_string_equal(looked_up(f, "song", "band", "mccoy"), "spelled McCoy ");
    assert_string_equal(looked_up(f, "place", "city", "bern"), "near BERN, Bern");
    assert_string_equal(looked_up(f, "place", "city", "Olso"), "near Oslo");
    assert_string_equal(looked_up(f, "place", "country", "United States"), "near USA");
    assert_string_equal(looked_up(f, "song", "title", "It's 100%"), "present");
    assert_string_equal(looked_up(f, "place", "city", "x' OR 1 = 1 --"), "absent");
}

static void a_column_too_big_to_compare_is_searched(void **state)
{
    fixture *f =
        given(state, "CREATE TABLE t (name TEXT); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL"
                     " SELECT i + 1 FROM n WHERE i < 25000) INSERT INTO t SELECT 'P' || i FROM n;"
                     "INSERT INTO t VALUES ('Zoë Müller')");
    assert_string_equal(looked_up(f, "t", "name", "zoe muller"), "spelled Zoë Müller");
    assert_string_equal(looked_up(f, "t", "name", "Zoe Mueller"), "near Zoë Müller");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_are_found_however_they_are_written),
        TEST(ordinary_words_match_only_when_marked),
        TEST(a_match_says_where_and_how_well),
        TEST(the_live_database_has_the_last_word),
        TEST(a_column_too_big_to_compare_is_searched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
