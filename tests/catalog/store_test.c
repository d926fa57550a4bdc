/* store_test.c: what is kept on disk, and when it is learned again. */
#include "fixture.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char two_tables[] = "CREATE TABLE a (city TEXT); INSERT INTO a VALUES ('New Oslo');"
                                 "CREATE TABLE b (fruit TEXT); INSERT INTO b VALUES ('Mango')";

/* The one catalog file, or NULL. */
static const char *catalog_file(fixture *f)
{
    glob_t files;
    if (glob(qr_path(&f->arena, QR_FOLDER_CACHE, "catalogs/*"), 0, NULL, &files) != 0)
        return NULL;
    assert_int_equal(files.gl_pathc, 1);
    const char *path = qr_copy(&f->arena, files.gl_pathv[0]);
    globfree(&files);
    return path;
}

static void a_known_database_is_not_sampled_unless_refreshed(void **state)
{
    fixture *f = given(state, two_tables);
    open_catalog(f);
    assert_int_equal(f->steps, 0);
    assert_string_equal(matched(f, "any mango"), "b.fruit=Mango");
    f->refresh = true;
    open_catalog(f);
    assert_int_equal(f->steps, 2);
    assert_string_equal(matched(f, "any mango"), "b.fruit=Mango");
}

static void changed_rows_and_tables_are_noticed(void **state)
{
    fixture *f = given(state, two_tables);
    given(state, "UPDATE a SET city = 'Old Lima'");
    assert_string_equal(matched(f, "Oslo or Lima"), "a.city=Old Lima");
    given(state, "DROP TABLE a; ALTER TABLE b RENAME fruit TO food");
    assert_string_equal(matched(f, "Lima or Mango"), "b.food=Mango");
}

static void the_file_is_private_and_can_be_forgotten(void **state)
{
    fixture *f = given(state, two_tables);
    struct stat status;
    assert_int_equal(stat(catalog_file(f), &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
    assert_ok(qr_catalog_forget(&f->arena, "another database", &f->err), f->err);
    assert_non_null(catalog_file(f));
    assert_ok(qr_catalog_forget(&f->arena, qr_db_label(f->db), &f->err), f->err);
    assert_null(catalog_file(f));
}

static void a_damaged_file_is_replaced(void **state)
{
    fixture *f = given(state, two_tables);
    assert_ok(qr_file_write(catalog_file(f), two_tables, sizeof two_tables, &f->err), f->err);
    open_catalog(f);
    assert_string_equal(matched(f, "any mango"), "b.fruit=Mango");
    FILE *file = fopen(catalog_file(f), "r+");
    assert_int_equal(fseek(file, 4096, SEEK_SET), 0); /* past what opening the file reads */
    assert_true(fputs(two_tables, file) >= 0 && fclose(file) == 0);
    open_catalog(f);
    assert_string_equal(matched(f, "any mango"), "b.fruit=Mango");
    assert_int_equal(truncate(catalog_file(f), 6000), 0);
    open_catalog(f);
    assert_string_equal(matched(f, "any mango"), "b.fruit=Mango");
}

static void without_a_cache_folder_it_works_and_says_so(void **state)
{
    fixture *f = *state;
    assert_ok(qr_file_write(qr_path(&f->arena, QR_FOLDER_CACHE, ""), "", 0, &f->err), f->err);
    given(state, two_tables);
    assert_holds(qr_buffer_text(&f->notices), "will not be kept");
    assert_string_equal(matched(f, "any mango"), "b.fruit=Mango");
}

static atomic_bool cancelled;

static void cancel_at_the_second_table(void *context, const char *task, uint64_t done,
                                       uint64_t total)
{
    (void)context, (void)task, (void)total;
    cancelled = done == 1;
}

static void a_cancelled_run_keeps_its_work(void **state)
{
    fixture *f = *state;
    execute(f, two_tables);
    qr_progress usual = f->progress;
    f->progress = (qr_progress){cancel_at_the_second_table};
    assert_fails(try_catalog(f, (qr_stop){&cancelled}), f->err, QR_ERR_CANCELLED);
    f->progress = usual;
    open_catalog(f);
    assert_int_equal(f->steps, 1);
}

static fixture *given_many_tables(void **state)
{
    fixture *f = *state;
    qr_buffer sql = {&f->arena};
    for (size_t i = 0; i < 600; i++)
        qr_putf(&sql, "CREATE TABLE filler%zu (x INT);", i);
    qr_put(&sql, two_tables);
    return given(state, sql.bytes);
}

static void a_big_new_database_is_sampled_as_questions_need_it(void **state)
{
    fixture *f = given_many_tables(state);
    assert_int_equal(f->steps, 0);
    assert_int_equal(profile_of(f, "b", "fruit")->values.count, 0);
    assert_string_equal(ranked(f, "which fruit", 1), "b");
    assert_int_equal(f->steps, 1);
    assert_string_equal(profile_of(f, "b", "fruit")->values.items[0], "Mango");
}

static void clearing_the_cache_does_not_fail_an_open_catalog(void **state)
{
    fixture *f = given_many_tables(state);
    assert_int_equal(unlink(catalog_file(f)), 0);
    assert_string_equal(ranked(f, "which fruit", 1), "b");
    assert_holds(qr_buffer_text(&f->notices), "values are not known");
}

static void *ask_repeatedly(void *context)
{
    fixture own = *(const fixture *)context;
    own.arena = qr_arena_make(QR_GIB);
    own.progress = (qr_progress){0};
    bool right = true;
    for (size_t i = 0; i < 20; i++)
        right = right && qr_starts_with(ranked(&own, "which fruit", 1 + i), "b") &&
                qr_equal(matched(&own, "any mango"), "b.fruit=Mango") &&
                profile_of(&own, "b", "fruit")->values.count == 1;
    qr_arena_release(&own.arena);
    return right ? context : NULL;
}

static void threads_share_a_catalog(void **state)
{
    fixture *f = given_many_tables(state);
    pthread_t threads[4];
    for (size_t i = 0; i < QR_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, ask_repeatedly, f), 0);
    for (size_t i = 0; i < QR_COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_known_database_is_not_sampled_unless_refreshed),
        TEST(changed_rows_and_tables_are_noticed),
        TEST(the_file_is_private_and_can_be_forgotten),
        TEST(a_damaged_file_is_replaced),
        TEST(without_a_cache_folder_it_works_and_says_so),
        TEST(a_cancelled_run_keeps_its_work),
        TEST(a_big_new_database_is_sampled_as_questions_need_it),
        TEST(clearing_the_cache_does_not_fail_an_open_catalog),
        TEST(threads_share_a_catalog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
