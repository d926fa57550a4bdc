/* rank_test.c: choosing tables and columns, by the indexes and by a model. */
#include "fixture.h"

static const char firm[] =
    "CREATE TABLE audit (stamp TEXT);"
    "CREATE TABLE author (id INTEGER PRIMARY KEY, surname TEXT, born INT);"
    "CREATE TABLE book (id INTEGER PRIMARY KEY, title TEXT, pages INT);"
    "CREATE TABLE employee (wage INT);"
    "CREATE TABLE site (zipcode TEXT, town TEXT); INSERT INTO site VALUES ('1', 'Tromsø');"
    "CREATE TABLE vehicle (plate TEXT);"
    "CREATE TABLE x1 (a INT REFERENCES author, b INT REFERENCES book, share INT)";

static void tables_are_found_by_names_and_values(void **state)
{
    fixture *f = given(state, firm);
    assert_string_equal(ranked(f, "the highest wages", 1), "employee");
    assert_string_equal(ranked(f, "list each zip code", 1), "site");
    assert_string_equal(ranked(f, "what is in tromso", 1), "site");
    assert_string_equal(ranked(f, "?", 2), "audit author");
    assert_string_equal(ranked(f, "wages", 0), "");
    assert_string_equal(ranked(f, "plates", 99), "vehicle audit author book employee site x1");
}

static void a_table_that_is_named_whole_leads(void **state)
{
    fixture *f = given(
        state,
        "CREATE TABLE artist (id INT, name TEXT); CREATE TABLE artist_tag (artist INT, tag TEXT)");
    assert_string_equal(ranked(f, "how many artists", 1), "artist");
    assert_string_equal(ranked(f, "how many artist tags", 1), "artist_tag");
}

static void the_table_between_two_is_included(void **state)
{
    fixture *f = given(state, firm);
    assert_string_equal(ranked(f, "book titles by author and their wage", 4),
                        "book author x1 employee");
    assert_string_equal(ranked(f, "book titles by author", 2), "book author");
}

static const char *embedded_by(fixture *f, const char *embedder)
{
    f->embedder = embedder;
    scripted.embedded_texts = (qr_buffer){&f->arena};
    open_catalog(f);
    assert_string_equal(ranked(f, "our lorries", 1), "vehicle");
    return qr_buffer_text(&scripted.embedded_texts);
}

static void vectors_are_kept_until_the_embedder_or_the_table_changes(void **state)
{
    fixture *f = given(state, firm);
    const char *all = embedded_by(f, "one");
    assert_holds(all, "\nsite: zipcode, town\n");
    assert_string_equal(embedded_by(f, "one"), "table\nour lorries\n");
    assert_string_equal(embedded_by(f, "two"), all);
    execute(f, "ALTER TABLE audit ADD UserName TEXT");
    assert_string_equal(embedded_by(f, "two"), "table\naudit: stamp, user name\nour lorries\n");
}

static void a_missing_embedder_is_reported_and_words_serve(void **state)
{
    fixture *f = *state;
    f->embedder = "missing";
    given(state, firm);
    assert_string_equal(qr_buffer_text(&f->notices), "");
    assert_string_equal(ranked(f, "the highest wages", 1), "employee");
    assert_holds(qr_buffer_text(&f->notices),
                 "words alone, not by meaning: the hub is out of reach");
}

static const char *names_of(fixture *f, qr_columns columns)
{
    qr_strings names = {0};
    QR_EACH (column, columns)
        QR_PUSH(&f->arena, names, (*column)->name);
    return qr_join(&f->arena, names, ",");
}

static void a_wide_table_keeps_its_keys_and_what_is_asked(void **state)
{
    fixture *f = *state;
    qr_buffer sql = {&f->arena};
    qr_put(&sql, "CREATE TABLE owner (id INTEGER PRIMARY KEY); CREATE TABLE wide (");
    for (size_t i = 0; i < 300; i++)
        qr_putf(&sql, "reading_%zu REAL,", i);
    qr_put(&sql, "max_temp REAL, region TEXT, owner_id INT, id INTEGER PRIMARY KEY);"
                 "INSERT INTO wide (region) VALUES ('Lapland')");
    given(state, sql.bytes);
    const char *question = "temperature and reading 217 in Lapland";
    const qr_table *wide = table_named(f, "wide");
    assert_string_equal(
        names_of(f, qr_catalog_pick_columns(f->catalog, &f->arena, wide, question, 5)),
        "reading_217,max_temp,region,owner_id,id");
    assert_int_equal(qr_catalog_pick_columns(f->catalog, &f->arena, wide, question, 999).count,
                     304);
}

static const char *chosen(fixture *f, const char *reply)
{
    QR_PUSH(&f->arena, scripted.replies, reply);
    const qr_table *candidates[] = {table_named(f, "author"), table_named(f, "book"),
                                    table_named(f, "site")};
    qr_choices choices;
    assert_ok(qr_catalog_choose_tables(f->catalog, &f->arena, NULL, "who wrote what",
                                       (qr_tables){candidates, 3}, (qr_stop){0}, &choices, &f->err),
              f->err);
    qr_buffer out = {&f->arena};
    QR_EACH (choice, choices)
        qr_putf(&out, "%s(%s)", choice->table->name, names_of(f, choice->columns));
    return qr_buffer_text(&out);
}

static void a_model_chooses_and_joins_are_added(void **state)
{
    fixture *f = given(state, firm);
    assert_string_equal(chosen(f, "<think>\nsite: town\n</think>Sure:\n1. **Author**: `surname`\n"
                                  "- book: title, isbn\npayroll: bank"),
                        "author(id,surname)book(id,title)x1(a,b)");
    assert_string_equal(chosen(f, "site"), "site(zipcode,town)");
    assert_string_equal(chosen(f, "I cannot say."),
                        "author(id,surname,born)book(id,title,pages)site(zipcode,town)");
    assert_null(strstr(scripted.prompts.bytes, "Troms"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tables_are_found_by_names_and_values),
        TEST(a_table_that_is_named_whole_leads),
        TEST(the_table_between_two_is_included),
        TEST(vectors_are_kept_until_the_embedder_or_the_table_changes),
        TEST(a_missing_embedder_is_reported_and_words_serve),
        TEST(a_wide_table_keeps_its_keys_and_what_is_asked),
        TEST(a_model_chooses_and_joins_are_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
