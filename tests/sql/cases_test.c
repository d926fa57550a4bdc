/* cases_test.c: runs the files in cases/ against the shop's schema. Their lines are:
 *
 *   == title         starts a case, in every dialect
 *   in: NAME...      narrows it to these dialects, from here on
 *   allow: SQL       must pass the guard, and print as a fixed point
 *   keep: SQL        the same, and print as written
 *   print: SQL       how the latest must print
 *   warn: TEXT       part of its first warning
 *   CODE: SQL        must be refused with that error code, such as read_only
 *   at: TEXT         what the latest error points at
 *   says: TEXT       part of its message or hint
 *
 * In SQL, ¶ is a line break. A case with a refusal must allow a neighbour in the same dialect.
 */
#include "fixture.h"

#include "base/files.h"
#include "support/test.h"

#include <string.h>

typedef struct {
    qr_arena *arena;
    qr_view view;
    bool applies, allowed, refused;
    const char *sql;
    qr_query query;
    qr_error err;
} runner;

static const char *with_line_breaks(qr_arena *arena, const char *text)
{
    qr_buffer out = {arena};
    for (const char *mark; (mark = strstr(text, "¶")); text = mark + strlen("¶"))
        qr_putf(&out, "%.*s\n", (int)(mark - text), text);
    qr_put(&out, text);
    return out.bytes;
}

/* These return what went wrong, or NULL. */

static const char *run_statement(runner *r, const char *key, const char *sql)
{
    r->sql = sql;
    if (!check_fixed_point(r->arena, &r->view, sql, &r->err))
        return r->err.message;
    bool ok = qr_guard(r->arena, &r->view, sql, &r->query, &r->err);
    const char *outcome =
        ok ? qr_format(r->arena, "allowed as %s", r->query.sql)
           : qr_format(r->arena, "%s: %s", qr_code_name(r->err.code), r->err.message);
    if (qr_equal(key, "allow") || qr_equal(key, "keep")) {
        r->allowed = true;
        return ok && (qr_equal(key, "allow") || qr_equal(r->query.sql, sql)) ? NULL : outcome;
    }
    r->refused = true;
    return !ok && qr_equal(qr_code_name(r->err.code), key) && r->err.where.end ? NULL : outcome;
}

static const char *run_line(runner *r, const char *key, const char *value)
{
    if (qr_equal(key, "print"))
        return qr_equal(r->query.sql, value) ? NULL : qr_format(r->arena, "%s", r->query.sql);
    if (qr_equal(key, "warn"))
        return r->query.warnings.count && strstr(r->query.warnings.items[0].message, value)
                   ? NULL
                   : "no such warning";
    if (qr_equal(key, "at")) {
        qr_span span = r->err.where;
        const char *text = qr_copy_bytes(r->arena, r->sql + span.start, span.end - span.start);
        return qr_equal(text, value) ? NULL : text;
    }
    if (qr_equal(key, "says")) {
        const char *said = qr_format(r->arena, "%s. %s", r->err.message, r->err.hint);
        return strstr(said, value) ? NULL : said;
    }
    return run_statement(r, key, value);
}

static size_t run_file(qr_arena *arena, const char *path, const qr_dialect *dialect)
{
    runner r = {arena, shop_view(arena, dialect)};
    const char *text;
    assert_ok(qr_file_read_text(arena, path, QR_MIB, &text, &r.err), r.err);
    size_t number = 0, failures = 0;
    for (char *rest = qr_format(arena, "%s==", text); rest;) {
        char *line = strsep(&rest, "\n"), *colon = strchr(line, ':');
        const char *failure = NULL;
        number++;
        if (qr_starts_with(line, "==")) {
            failure = r.refused && !r.allowed ? "the case above allows no neighbour" : NULL;
            r = (runner){arena, r.view, .applies = true};
        } else if (qr_starts_with(line, "in:")) {
            r.applies = strcasestr(line, dialect->name);
        } else if (*line && r.applies) {
            assert_non_null(colon);
            failure = run_line(&r, qr_copy_bytes(arena, line, colon - line),
                               with_line_breaks(arena, qr_trim(arena, colon + 1)));
        }
        if (failure) {
            print_error("%s:%zu: %s\n    %s: %s\n", path, number, line, dialect->name, failure);
            failures++;
        }
    }
    return failures;
}

static void cases_hold(void **state)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    size_t failures = 0;
    for (size_t i = 0; i < DIALECT_COUNT; i++)
        failures += run_file(&arena, *state, all_dialects[i]);
    qr_arena_release(&arena);
    assert_int_equal(failures, 0);
}

#define CASES(name)                                        \
    {                                                      \
        name, cases_hold, NULL, NULL, "cases/" name ".txt" \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASES("hostile"),
        CASES("grammar"),
        CASES("names"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
