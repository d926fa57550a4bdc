/* cases_test.c: runs files of cases on one engine.
 *
 *   test_policy_cases ENGINE FILE...
 *
 * A file opens with `create:` statements and a role. Each case starts at "== title" with that role,
 * or with one of its own if it gives any of `rows:`, `hide:` and `show:`. Then each `sql:` is
 * checked by the lines after it. An indented line continues the one before.
 */
#include "policy/engines.h"
#include "sql/print.h"

#include <regex.h>
#include <stdio.h>

typedef struct {
    qr_role role;
    qr_pairs attributes;
    qr_strings functions;
} caller;

typedef struct {
    fixture *f;
    qr_arena *arena;
    const engine *on;
    qr_strings statements;
    database *base; /* made at the first case */
    const char *title;
    caller usual, now;
    bool has_own_role;

    /* The last `sql:`. */
    bool ok;
    qr_view view;
    qr_query query;
    qr_result result;
    qr_error err;
    size_t check_count, failure_count;
} runner;

static void expect(runner *r, bool holds, const char *expected, const char *actual)
{
    r->check_count++;
    if (holds)
        return;
    r->failure_count++;
    (void)printf("FAILED: %s\n  expected: %s\n  got:      %s\n  ran:      %s\n", r->title, expected,
                 actual, r->query.run_sql ? r->query.run_sql : "nothing");
}

static void expect_text(runner *r, const char *expected, const char *actual)
{
    expect(r, qr_equal(expected, actual), expected, actual);
}

static qr_pair split(const runner *r, const char *text, char separator)
{
    const char *middle = strchr(text, separator);
    assert_non_null(middle);
    return (qr_pair){qr_trim(r->arena, qr_copy_bytes(r->arena, text, middle - text)),
                     qr_trim(r->arena, middle + 1)};
}

static bool make_view(runner *r)
{
    return qr_view_make(r->arena, &r->base->schema, &r->now.role, r->now.attributes,
                        r->now.functions, &r->view, &r->err);
}

static void run(runner *r, const char *sql)
{
    r->query = (qr_query){0};
    r->ok = make_view(r) &&
            database_ask(r->arena, r->base, &r->view, sql, &r->query, &r->result, &r->err);
}

static const char *failure(const runner *r)
{
    return qr_format(r->arena, "%s: %s (%s)", qr_code_name(r->err.code), r->err.message,
                     r->err.hint);
}

static void check_rows(runner *r, const char *expected)
{
    if (!r->ok)
        expect_text(r, expected, failure(r));
    else if (!r->result.rows.count)
        expect_text(r, expected, "nothing");
    else
        expect_text(r, expected, qr_join(r->arena, result_lines(r->arena, &r->result), "; "));
}

static void check_columns(runner *r, const char *expected)
{
    expect_text(r, expected, r->ok ? result_header(r->arena, &r->result) : failure(r));
}

static void check_error(runner *r, const char *part)
{
    expect(r, !r->ok && strstr(failure(r), part), part, r->ok ? "success" : failure(r));
}

static void check_never_says(runner *r, const char *word)
{
    expect(r, !r->ok && !strcasestr(failure(r), word), "no such word", failure(r));
}

static void check_warnings(runner *r, const char *expected)
{
    static const char *const kinds[] = {
        [QR_WARN_QUOTED_STRING] = "quoted string",       [QR_WARN_FAN_OUT] = "fan-out",
        [QR_WARN_CROSS_JOIN] = "no condition",           [QR_WARN_EQUALS_NULL] = "equals null",
        [QR_WARN_INTEGER_DIVISION] = "integer division", [QR_WARN_NOT_IN_NULLABLE] = "not in",
    };
    qr_strings found = {0};
    QR_EACH (warning, r->query.warnings)
        QR_PUSH(r->arena, found,
                qr_format(r->arena, "%s: %s", kinds[warning->kind],
                          qr_print(r->arena, r->base->schema.dialect, warning->node)));
    expect_text(r, expected,
                !r->ok        ? failure(r)
                : found.count ? qr_join(r->arena, found, "; ")
                              : "nothing");
}

static bool scans(runner *r, const char *sql, const char **plan)
{
    regex_t full_scan;
    *plan = r->on->plan(r->f, r->base, sql);
    assert_int_equal(regcomp(&full_scan, r->on->full_scan, REG_EXTENDED | REG_NEWLINE), 0);
    bool found = regexec(&full_scan, *plan, 0, NULL, 0) == 0;
    regfree(&full_scan);
    return found;
}

static void check_plan(runner *r, const char *expected)
{
    const char *plan = failure(r);
    bool holds = r->ok && scans(r, r->query.run_sql, &plan) == qr_equal(expected, "full scan");
    expect(r, holds, expected, plan);
}

static void put_names(qr_buffer *out, const char *label, qr_strings names)
{
    if (names.count)
        qr_putf(out, " %s(%s)", label, qr_join(out->arena, names, ", "));
}

/* Such as "a(id, b_id) key(id) refers(b_id) filtered". */
static void check_table(runner *r, const char *expected)
{
    qr_buffer out = {r->arena};
    assert_ok(make_view(r), r->err);
    qr_tables found = qr_schema_tables_named(r->view.schema, split(r, expected, '(').name);
    QR_EACH (each, found) {
        const qr_table *table = *each;
        qr_strings names = {0};
        QR_EACH (column, table->columns)
            QR_PUSH(r->arena, names, column->name);
        put_names(&out, table->name, names);
        put_names(&out, "key", table->primary_key);
        QR_EACH (key, table->unique_keys)
            put_names(&out, "unique", *key);
        QR_EACH (key, table->foreign_keys)
            put_names(&out, "refers", key->columns);
        if (qr_view_filters(&r->view, table))
            qr_put(&out, table->row_estimate < 0 ? " filtered" : " filtered, with an estimate");
    }
    expect_text(r, expected, qr_trim(r->arena, qr_buffer_text(&out)));
}

static void start_case(runner *r, const char *title)
{
    if (!r->base) {
        r->base = database_create(r->f, r->on, "policy_cases", r->statements);
        r->usual = r->now;
    }
    r->title = title;
    r->now = r->usual;
    r->has_own_role = false;
}

static qr_role *own_role(runner *r)
{
    if (!r->has_own_role)
        r->now.role = (qr_role){.name = "tester"};
    r->has_own_role = true;
    return &r->now.role;
}

static void add_statement(runner *r, const char *sql)
{
    QR_PUSH(r->arena, r->statements, sql);
}

static void add_rule(runner *r, const char *text)
{
    qr_role *role = own_role(r);
    QR_PUSH(r->arena, role->rows, split(r, text, ':'));
}

static void add_hidden(runner *r, const char *name)
{
    qr_role *role = own_role(r);
    QR_PUSH(r->arena, role->hide, name);
}

static void add_shown(runner *r, const char *name)
{
    qr_role *role = own_role(r);
    QR_PUSH(r->arena, role->show, name);
}

static void add_function(runner *r, const char *name)
{
    QR_PUSH(r->arena, r->now.functions, name);
}

static void set_attribute(runner *r, const char *text)
{
    qr_pairs attributes = {0};
    QR_PUSH(r->arena, attributes, split(r, text, '='));
    QR_EACH (other, r->now.attributes)
        if (!qr_equal(other->name, attributes.items[0].name))
            QR_PUSH(r->arena, attributes, *other);
    r->now.attributes = attributes;
}

static void obey(runner *r, const char *line)
{
    static const struct {
        const char *prefix;
        void (*act)(runner *r, const char *text);
    } commands[] = {
        {"create:", add_statement},  {"==", start_case},      {"rows:", add_rule},
        {"hide:", add_hidden},       {"show:", add_shown},    {"function:", add_function},
        {"set:", set_attribute},     {"sql:", run},           {"gives:", check_rows},
        {"columns:", check_columns}, {"error:", check_error}, {"never says:", check_never_says},
        {"plan:", check_plan},       {"table:", check_table}, {"warns:", check_warnings},
    };
    for (size_t i = 0; i < QR_COUNT(commands); i++)
        if (qr_starts_with(line, commands[i].prefix)) {
            commands[i].act(r, qr_trim(r->arena, line + strlen(commands[i].prefix)));
            return;
        }
    if (*line && *line != '#')
        fail_msg("cannot read the line \"%s\"", line);
}

static const engine *chosen;
static const char *path;

static void run_file(void **state)
{
    fixture *f = *state;
    runner r = {f, &f->arena, chosen, .now.role.name = "tester"};
    qr_buffer file = {&f->arena};
    assert_ok(qr_file_read(path, QR_MIB, &file, &r.err), r.err);
    char *text = file.bytes;
    for (char *joint = text; (joint = strstr(joint, "\n "));)
        memmove(joint, joint + 2, strlen(joint + 2) + 1);
    for (const char *line; (line = strsep(&text, "\n"));)
        obey(&r, line);
    assert_int_equal(r.failure_count, 0);
    assert_true(r.check_count > 0);
}

int main(int count, char **arguments)
{
    int failed = count < 3;
    for (int i = 2; i < count; i++) {
        chosen = engine_named(arguments[1]);
        path = arguments[i];
        const struct CMUnitTest tests[] = {{path, run_file, fixture_set_up, fixture_tear_down}};
        failed |= cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failed;
}
