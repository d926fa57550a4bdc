/* describe_test.c: descriptions by a model and by people. */
#include "fixture.h"

static const char two_tables[] = "CREATE TABLE a (k TEXT, v INT); INSERT INTO a VALUES ('Oslo', 1);"
                                 "CREATE TABLE b (w TEXT); INSERT INTO b VALUES ('Mango')";

static bool describe(fixture *f, bool with_values, const char *reply)
{
    QR_PUSH(&f->arena, scripted.replies, reply);
    return qr_catalog_describe(f->catalog, NULL, with_values, (qr_stop){0}, f->progress, &f->err);
}

static void write_notes(fixture *f, const char *text)
{
    const char *path;
    assert_ok(qr_catalog_notes_file(f->catalog, &f->arena, &path, &f->err), f->err);
    open_catalog(f); /* the file as it is first made is valid */
    assert_ok(qr_file_write(path, text, strlen(text), &f->err), f->err);
}

static void drafts_are_kept_and_a_failed_run_resumes(void **state)
{
    fixture *f = given(state, two_tables);
    assert_null(profile_of(f, "a", "k")->description);
    assert_fails(describe(f, true, "a: Towns\n- **k** (text): A town (or city)\nz: No such column"),
                 f->err, QR_ERR_PROVIDER);
    assert_string_equal(profile_of(f, "a", "k")->description, "A town (or city)");
    assert_true(profile_of(f, "a", "k")->drafted);
    assert_null(profile_of(f, "a", "v")->description);

    f->refresh = true;
    open_catalog(f);
    assert_ok(describe(f, true, "b: Groceries"), f->err);
    assert_string_equal(qr_catalog_description(f->catalog, table_named(f, "a")), "Towns");
    assert_string_equal(ranked(f, "list the groceries", 1), "b");
}

static void values_are_shown_only_when_allowed(void **state)
{
    fixture *f = given(state, two_tables);
    assert_false(describe(f, false, "a: Towns"));
    assert_true(describe(f, true, "b: Groceries"));
    assert_null(strstr(scripted.prompts.bytes, "Oslo"));
    assert_holds(scripted.prompts.bytes, "\"Mango\"");
}

static void a_line_that_was_cut_off_is_dropped(void **state)
{
    fixture *f = given(state, two_tables);
    scripted.cut_off = true;
    assert_false(describe(f, true, "a: Towns\nk: The name of"));
    assert_string_equal(profile_of(f, "a", NULL)->description, "Towns");
    assert_null(profile_of(f, "a", "k")->description);
}

static void what_people_wrote_wins_and_outlives_the_cache(void **state)
{
    fixture *f = given(state, two_tables);
    assert_false(describe(f, true, "a: Towns\nk: A town\nv: A number"));
    write_notes(f,
                "main.a:\n  columns:\n    K: Depot\n    gone: Dropped\nb:\n  description: Stock\n");
    open_catalog(f);
    assert_string_equal(profile_of(f, "a", "k")->description, "Depot");
    assert_false(profile_of(f, "a", "k")->drafted);
    assert_string_equal(profile_of(f, "a", "v")->description, "A number");

    assert_ok(qr_catalog_forget(&f->arena, qr_db_label(f->db), &f->err), f->err);
    f->refresh = true;
    given(state, "ALTER TABLE a ADD extra INT");
    assert_string_equal(profile_of(f, "a", "k")->description, "Depot");
    assert_string_equal(ranked(f, "what is in stock", 1), "b");
}

static void a_mistake_in_the_notes_is_named_by_line(void **state)
{
    fixture *f = given(state, two_tables);
    write_notes(f, "a:\n  descripton: Towns\n");
    assert_fails(try_catalog(f, (qr_stop){0}), f->err, QR_ERR_INPUT);
    assert_holds(f->err.message, ".yaml:2: expected \"description\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(drafts_are_kept_and_a_failed_run_resumes),
        TEST(values_are_shown_only_when_allowed),
        TEST(a_line_that_was_cut_off_is_dropped),
        TEST(what_people_wrote_wins_and_outlives_the_cache),
        TEST(a_mistake_in_the_notes_is_named_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
