/* words_test.c: splitting, stemming and singulars. */
#include "fixture.h"

#include "catalog/words.h"

static const char *split(fixture *f, const char *text)
{
    qr_words words = qr_words_split(&f->arena, text);
    qr_strings texts = {0};
    QR_EACH (word, words)
        QR_PUSH(&f->arena, texts, word->text);
    return qr_join(&f->arena, texts, "|");
}

static void names_split_however_they_are_written(void **state)
{
    assert_string_equal(split(*state, "OrderID, XMLFile userIDs"), "order|id|xml|file|user|ids");
    assert_string_equal(split(*state, "line_total2020 (K-12)"), "line|total|2020|k|12");
    assert_string_equal(split(*state, "ÉmileZola Jose\xCC\x81"), "emile|zola|jose");
    assert_string_equal(split(*state, "Заказы 東京"), "заказы|東|京");
    assert_string_equal(split(*state, "a\xFF"
                                      "b \xE2"),
                        "a|b");
    assert_string_equal(split(*state, " ?! "), "");
}

static void a_word_knows_its_stem_place_and_worth(void **state)
{
    fixture *f = *state;
    qr_words words = qr_words_split(&f->arena, "The highest Paying cities");
    assert_true(words.items[0].common);
    assert_true(!words.items[1].common && qr_word_asks(&f->arena, &words.items[1]));
    assert_string_equal(words.items[2].stem, "pay");
    assert_int_equal(words.items[2].where.start, 12);
    assert_int_equal(words.items[2].where.end, 18);
    assert_false(qr_word_asks(&f->arena, &words.items[3]));
}

static void plurals_meet_their_singulars(void **state)
{
    static const char *const pairs[][2] = {
        {"city", "cities"},  {"movie", "movies"},  {"address", "addresses"}, {"status", "statuses"},
        {"house", "houses"}, {"batch", "batches"}, {"box", "boxes"},         {"hero", "heroes"},
        {"shoe", "shoes"},   {"cat", "cats"},      {"woman", "women"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < QR_COUNT(pairs); i++)
        assert_string_equal(qr_word_singular(&f->arena, pairs[i][0]),
                            qr_word_singular(&f->arena, pairs[i][1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_split_however_they_are_written),
        TEST(a_word_knows_its_stem_place_and_worth),
        TEST(plurals_meet_their_singulars),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
