/* fixture.c: see fixture.h. */
#include "files/fixture.h"

#include "sql/guard.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

int fixture_set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    f->arena = qr_arena_make(QR_GIB);
    snprintf(f->folder, sizeof f->folder, "%s/querent-XXXXXX",
             qr_env("TMPDIR") ? qr_env("TMPDIR") : "/tmp");
    return !mkdtemp(f->folder) || setenv("QUERENT_HOME", fixture_path(f, "home"), 1) != 0;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

int fixture_tear_down(void **state)
{
    fixture *f = *state;
    qr_db_close(f->db);
    int status = nftw(f->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    qr_arena_release(&f->arena);
    free(f);
    return status;
}

const char *fixture_path(fixture *f, const char *name)
{
    return qr_format(&f->arena, "%s/%s", f->folder, name);
}

const char *fixture_write(fixture *f, const char *name, const char *text)
{
    const char *path = fixture_path(f, name);
    assert_ok(qr_file_make_parents(path, &f->err), f->err);
    assert_ok(qr_file_write(path, text, strlen(text), &f->err), f->err);
    return path;
}

bool fixture_open(fixture *f, const char *url)
{
    qr_db_close(f->db);
    return qr_db_open(&(qr_db_options){url, .time_zone = "UTC"}, (qr_stop){0}, &f->db, &f->err);
}

static void keep_notice(void *notices, const char *text)
{
    qr_putf(notices, "notice: %s\n", text);
}

qr_schema fixture_describe(fixture *f)
{
    qr_schema schema;
    f->notices = (qr_buffer){&f->arena};
    qr_progress progress = {.notice = keep_notice, .context = &f->notices};
    assert_ok(qr_db_describe(f->db, &f->arena, (qr_stop){0}, progress, &schema, &f->err), f->err);
    return schema;
}

bool fixture_query(fixture *f, const char *sql, qr_limits limits, qr_result *result)
{
    return qr_db_query(f->db, &f->arena, sql, limits, result, &f->err);
}

const char *fixture_rows(fixture *f, const char *sql)
{
    qr_result result;
    qr_buffer out = {&f->arena};
    assert_ok(fixture_query(f, sql, (qr_limits){.check_cost = true}, &result), f->err);
    QR_EACH (row, result.rows) {
        qr_put(&out, row > result.rows.items ? "\n" : "");
        for (size_t i = 0; i < result.columns.count; i++)
            qr_putf(&out, "%s%s", i ? " | " : "", (*row)[i].text ? (*row)[i].text : "NULL");
    }
    return qr_buffer_text(&out);
}

const char *fixture_value(fixture *f, const char *expression)
{
    qr_result result;
    const char *sql = qr_format(&f->arena, "SELECT %s", expression);
    assert_ok(fixture_query(f, sql, (qr_limits){0}, &result), f->err);
    qr_value value = **result.rows.items;
    return qr_format(&f->arena, "%s: %s", qr_type_name(result.columns.items->type),
                     value.text ? value.text : "NULL");
}

static bool survives_guard(fixture *f, const qr_view *view, const char *sql)
{
    qr_query query;
    const char *expected = fixture_rows(f, sql);
    if (!qr_guard(&f->arena, view, sql, &query, &f->err) ||
        !qr_db_validate(f->db, query.run_sql, (qr_stop){0}, &f->err)) {
        print_error("%s\n  fails: %s\n", sql, f->err.message);
        return false;
    }
    bool is_same = qr_equal(fixture_rows(f, query.run_sql), expected);
    if (!is_same)
        print_error("%s\n  gives other rows as: %s\n", sql, query.run_sql);
    return is_same;
}

void fixture_compare_with_guard(fixture *f, const char *file)
{
    qr_schema schema = fixture_describe(f);
    qr_view view;
    const char *text;
    assert_ok(
        qr_view_make(&f->arena, &schema, NULL, (qr_pairs){0}, (qr_strings){0}, &view, &f->err),
        f->err);
    assert_ok(qr_file_read_text(&f->arena, file, QR_MIB, &text, &f->err), f->err);
    size_t failures = 0;
    for (char *rest = qr_trim(&f->arena, text), *sql; (sql = strsep(&rest, "\n"));)
        failures += !survives_guard(f, &view, sql);
    assert_int_equal(failures, 0);
}
