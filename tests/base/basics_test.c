/* basics_test.c: arenas, text, maps, files and deadlines. */
#include "support/test.h"

#include "base/files.h"
#include "base/map.h"
#include "base/stop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void count_release(void *counter)
{
    ++*(int *)counter;
}

static bool allocate_forever(void *arena, qr_error *err)
{
    (void)err;
    while (qr_alloc(arena, 100, 1) != arena)
        continue;
    return true;
}

static void an_arena_past_its_limit_is_an_error_and_still_cleans_up(void **state)
{
    (void)state;
    int released = 0;
    qr_error err;
    qr_arena arena = qr_arena_make(QR_MIB);
    qr_arena_defer(qr_arena_child(&arena), count_release, &released);
    assert_fails(qr_protect(allocate_forever, &arena, &err), err, QR_ERR_LIMIT);
    qr_arena_release(&arena);
    assert_int_equal(released, 1);
}

static void folding_drops_case_and_accents(void **state)
{
    (void)state;
    qr_arena arena = qr_arena_make(QR_MIB);
    assert_string_equal(qr_fold(&arena, "São PAULO Straße"), "sao paulo strasse");
    assert_string_equal(qr_fold(&arena, "東京 \xff"), "東京 ?");
    qr_arena_release(&arena);
}

static void edit_distance_counts_a_swap_once(void **state)
{
    (void)state;
    assert_int_equal(qr_edit_distance("Total", "totla", 3), 1);
    assert_int_equal(qr_edit_distance("kitten", "sitting", 3), 3);
    assert_int_equal(qr_edit_distance("kitten", "sitting", 1), 2);
    assert_int_equal(qr_edit_distance("", "ab", 3), 2);
}

static void a_long_message_stays_valid_text(void **state)
{
    (void)state;
    qr_error err;
    qr_fail(&err, QR_ERR_INPUT, "%510s%s", "", "東京");
    assert_true(qr_utf8_valid(err.message, strlen(err.message)));
}

static void a_map_finds_every_key(void **state)
{
    (void)state;
    qr_arena arena = qr_arena_make(QR_MIB);
    qr_map map = {.caseless = true};
    for (int i = 0; i < 1000; i++) {
        char *key = qr_format(&arena, "Key%d", i);
        *qr_map_at(&arena, &map, key) = key;
    }
    for (int i = 0; i < 1000; i++)
        assert_string_equal(qr_map_get(&map, qr_format(&arena, "kEY%d", i)),
                            qr_format(&arena, "Key%d", i));
    assert_null(qr_map_get(&map, "key1000"));
    qr_arena_release(&arena);
}

static void files_are_private_capped_and_trimmed(void **state)
{
    (void)state;
    char folder[] = "/tmp/querent-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    qr_arena arena = qr_arena_make(QR_MIB);
    qr_error err;
    const char *path = qr_format(&arena, "%s/note", folder), *text;
    assert_ok(qr_file_write(path, "\xEF\xBB\xBFhello", 8, &err), err);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
    assert_ok(qr_file_read_text(&arena, path, 8, &text, &err), err);
    assert_string_equal(text, "hello");
    assert_fails(qr_file_read_text(&arena, path, 7, &text, &err), err, QR_ERR_LIMIT);
    qr_strings paths;
    assert_ok(qr_folder_list(&arena, folder, &paths, &err), err);
    assert_true(paths.count == 1 && qr_is_among(paths, path));
    assert_fails(qr_folder_list(&arena, path, &paths, &err), err, QR_ERR_FILE);
    assert_ok(qr_folder_list(&arena, qr_format(&arena, "%s/none", folder), &paths, &err), err);
    assert_int_equal(paths.count, 0);
    qr_folder_trim(&arena, folder, 8);
    assert_int_equal(access(path, F_OK), 0);
    qr_folder_trim(&arena, folder, 7);
    assert_fails(qr_file_read_text(&arena, path, 8, &text, &err), err, QR_ERR_NOT_FOUND);
    rmdir(folder);
    qr_arena_release(&arena);
}

static void a_stop_tells_cancelling_from_timing_out(void **state)
{
    (void)state;
    atomic_bool cancelled = false;
    qr_error err;
    qr_stop stop = {&cancelled};
    assert_true(qr_stop_check(stop, &err));
    assert_fails(qr_stop_sleep(qr_stop_within(stop, 1), 60000, &err), err, QR_ERR_TIMEOUT);
    cancelled = true;
    assert_fails(qr_stop_check(stop, &err), err, QR_ERR_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_past_its_limit_is_an_error_and_still_cleans_up),
        cmocka_unit_test(folding_drops_case_and_accents),
        cmocka_unit_test(edit_distance_counts_a_swap_once),
        cmocka_unit_test(a_long_message_stays_valid_text),
        cmocka_unit_test(a_map_finds_every_key),
        cmocka_unit_test(files_are_private_capped_and_trimmed),
        cmocka_unit_test(a_stop_tells_cancelling_from_timing_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
