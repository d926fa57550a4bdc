/* cases_test.c: runs the files in cases/ against the shop. Their lines are:
 *
 *   == title       starts a case
 *   reply: TEXT    a model's reply, to take the SQL out of
 *   ask: TEXT      the question that the case's queries answer
 *   trusted: SQL   a query to repair, from a capable model
 *   steered: SQL   the same from a small one
 *   revised: SQL   the same again, edited to fit the question first
 *   sql: SQL       what must come of the latest: "none", "unchanged", or the text
 *   rows: ROWS     what it must give, as "a, b; c, d"
 *   error: CODE    or how it must fail
 *   absent: TEXT   what repair must say of a value
 *
 * ¶ is a line break.
 */
#include "fixture.h"

#include "base/files.h"
#include "engine/ask/extract.h"
#include "engine/ask/repair/repair.h"
#include "engine/ask/revise.h"
#include "support/test.h"

#include <string.h>

typedef struct {
    qr_arena *arena;
    qr_asking *asking;
    const char *given, *sql;
    qr_repair repair;
} runner;

/* The rows, or the error's code. */
static const char *run(runner *r)
{
    qr_query query;
    qr_result result;
    qr_error err;
    if (!r->sql)
        return "no SQL";
    if (!qr_guard(r->arena, r->asking->source.view, r->sql, &query, &err) ||
        !qr_source_run(&r->asking->source, &query, &result, &err))
        return qr_code_name(err.code);
    qr_strings rows = {0};
    QR_EACH (row, result.rows) {
        qr_strings values = {0};
        for (size_t i = 0; i < result.columns.count; i++)
            QR_PUSH(r->arena, values, (*row)[i].text ? (*row)[i].text : "NULL");
        QR_PUSH(r->arena, rows, qr_join(r->arena, values, ", "));
    }
    return qr_join(r->arena, rows, "; ");
}

/* Gives what should equal `value`. */
static const char *run_line(runner *r, const char *key, const char *value)
{
    qr_error err;
    if (qr_equal(key, "sql") && qr_equal(value, "unchanged"))
        return qr_equal(r->sql, r->given) ? value : r->sql;
    if (qr_equal(key, "sql"))
        return r->sql ? r->sql : "none";
    if (qr_equal(key, "rows") || qr_equal(key, "error"))
        return run(r);
    if (qr_equal(key, "absent"))
        return qr_join(r->arena, r->repair.absent, " ");

    r->given = r->sql = value;
    if (qr_equal(key, "ask")) {
        r->asking = ask_shop(r->arena, value);
    } else if (qr_equal(key, "reply")) {
        r->sql = qr_extract_sql(r->arena, r->asking->schema->dialect, value);
    } else {
        assert_true(qr_word_listed(" trusted steered revised ", key));
        r->asking->steered = !qr_equal(key, "trusted");
        qr_offer revised =
            qr_equal(key, "revised") ? qr_revise(r->asking, (qr_offer){value, -3}) : (qr_offer){0};
        r->sql = revised.text ? revised.text : value;
        assert_ok(qr_repair_sql(r->asking, &r->sql, &r->repair, &err), err);
    }
    return value;
}

static void cases_hold(void **state)
{
    const char *path = *state, *text;
    qr_arena arena = qr_arena_make(QR_GIB);
    runner r = {&arena};
    qr_error err;
    assert_ok(qr_file_read_text(&arena, path, QR_MIB, &text, &err), err);
    size_t number = 0, failures = 0;
    for (char *rest = qr_copy(&arena, text), *line; (line = strsep(&rest, "\n"));) {
        number++;
        if (!r.asking || qr_starts_with(line, "=="))
            r.asking = ask_shop(&arena, "?");
        if (!*line || qr_starts_with(line, "=="))
            continue;
        const char *key = strsep(&line, ":");
        char *value = qr_trim(&arena, line);
        for (char *mark; (mark = strstr(value, "¶"));)
            value = qr_format(&arena, "%.*s\n%s", (int)(mark - value), value, mark + strlen("¶"));
        const char *got = run_line(&r, key, value);
        if (!qr_equal(got, value)) {
            print_error("%s:%zu: wanted %s\n    got %s\n    from %s\n", path, number, value, got,
                        r.sql ? r.sql : r.given);
            failures++;
        }
    }
    qr_arena_release(&arena);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"extract", cases_hold, NULL, NULL, "cases/extract.txt"},
        {"repair", cases_hold, NULL, NULL, "cases/repair.txt"},
        {"revise", cases_hold, NULL, NULL, "cases/revise.txt"},
    };
    return cmocka_run_group_tests(tests, open_shop, close_shop);
}
