/* roles_test.c: under a role, the catalog is that of a copy without the forbidden data. */
#include "fixture.h"

static const char company[] =
    "CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, team TEXT, age INT, illness TEXT);"
    "INSERT INTO staff VALUES (1, 'Ada Byron', 'Red', 30, 'Gout'), (2, 'Bob Marsh', 'Blue', 60, "
    "'Flu'),"
    "  (3, 'Cy Young', 'Red', 40, NULL);"
    "CREATE TABLE trip (traveller INT REFERENCES staff, city TEXT);"
    "INSERT INTO trip VALUES (1, 'Oslo'), (2, 'Lima');"
    "CREATE TABLE payroll (bank TEXT); INSERT INTO payroll VALUES ('Coutts');"
    "CREATE TABLE office (city TEXT); INSERT INTO office VALUES ('Bern');"
    "CREATE VIEW names AS SELECT name FROM staff";

static void become_manager(fixture *f, const char *team)
{
    static qr_pair rows[] = {{"staff", "team = :team"}};
    static const char *hide[] = {"staff.illness", "payroll"};
    static const qr_role manager = {"manager", {rows, 1}, {hide, 2}};
    f->role = &manager;
    f->attributes = (qr_pairs){0};
    QR_PUSH(&f->arena, f->attributes, {"team", team});
    open_catalog(f);
}

static const char *everything_told(fixture *f)
{
    static const char *const questions[] = {"Ada Byron or Bob Marsh", "Marhs in Lima or Oslo",
                                            "Gout at Coutts", "bank illness of the Blue team"};
    qr_buffer out = {&f->arena};
    QR_EACH (table, f->view.schema->tables) {
        QR_EACH (column, table->columns) {
            const qr_profile *profile = qr_catalog_profile(f->catalog, table, column);
            qr_putf(&out, "%s %d %s %s\n", qr_join(&f->arena, profile->values, ","),
                    profile->complete, profile->most ? profile->most : "",
                    looked_up(f, table->name, column->name, "bob marsh"));
        }
    }
    for (size_t i = 0; i < QR_COUNT(questions); i++)
        qr_putf(&out, "%s | %s\n", matched(f, questions[i]), ranked(f, questions[i], 3));
    return out.bytes;
}

static void a_role_is_told_what_a_filtered_copy_would_tell(void **state)
{
    fixture *f = *state;
    f->embedder = "scripted";
    given(state, company);
    assert_holds(everything_told(f), "Bob Marsh");
    become_manager(f, "Blue");
    become_manager(f, "Red");
    const char *under_role = everything_told(f);
    assert_holds(under_role, "trip.city=Oslo");

    f->role = NULL;
    f->attributes = (qr_pairs){0};
    given(state, "DELETE FROM staff WHERE id = 2; DELETE FROM trip WHERE traveller = 2;"
                 "ALTER TABLE staff DROP illness; DROP TABLE payroll");
    assert_string_equal(under_role, everything_told(f));
}

static void a_row_that_leaves_the_view_leaves_the_catalog(void **state)
{
    fixture *f = given(state, company);
    become_manager(f, "Red");
    assert_string_equal(matched(f, "trips to Oslo"), "trip.city=Oslo");
    execute(f, "UPDATE staff SET team = 'Blue' WHERE id = 1");
    open_catalog(f);
    assert_string_equal(matched(f, "Ada Byron's trips to Oslo"), "");
}

static void a_draft_made_from_all_rows_is_not_shown_to_a_role(void **state)
{
    fixture *f = given(state, company);
    for (size_t i = 0; i < f->schema.tables.count; i++)
        QR_PUSH(&f->arena, scripted.replies, "city: Such as Lima");
    assert_ok(qr_catalog_describe(f->catalog, NULL, true, (qr_stop){0}, f->progress, &f->err),
              f->err);
    assert_string_equal(profile_of(f, "trip", "city")->description, "Such as Lima");
    become_manager(f, "Red");
    assert_null(profile_of(f, "trip", "city")->description);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_role_is_told_what_a_filtered_copy_would_tell),
        TEST(a_row_that_leaves_the_view_leaves_the_catalog),
        TEST(a_draft_made_from_all_rows_is_not_shown_to_a_role),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
