/* property_test.c: under a role, a database answers random queries as its filtered copy does.
 *
 *   test_policy_property ENGINE      QUERENT_POLICY_QUERIES and QUERENT_POLICY_SEED change the run
 */
#include "policy/company.h"
#include "policy/engines.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_REPORTS 5

typedef struct {
    database *base;
    qr_view view;
} side;

typedef struct {
    bool refused, failed; /* by the guard, and by it or the database */
    const char *rows;     /* sorted; NULL after a failure */
    const char *text;     /* all that the caller sees */
    const char *run_sql;
} outcome;

typedef struct {
    side role, open; /* the whole database, with and without the role */
    side copy;
    side referee; /* the copy on another engine, for when an engine gets its own copy wrong */
} sides;

typedef struct {
    size_t answered, with_rows, refused, unsupported, wrong_on_copy;
    size_t different, unguarded_different;
} tally;

static const engine *chosen;

static size_t setting(const char *variable, size_t otherwise)
{
    const char *value = getenv(variable);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *in_schema(qr_arena *arena, const char *sql, const char *schema)
{
    qr_buffer out = {arena};
    for (; *sql; sql++)
        if (*sql == '@')
            qr_put(&out, schema);
        else
            qr_put_char(&out, *sql);
    return qr_buffer_text(&out);
}

static outcome ask(qr_arena *arena, const side *s, const char *pattern)
{
    const char *sql = in_schema(arena, pattern, s->base->schema.search_path.items[0]);
    /* Where the two sides' schemas differ in name, so do the texts that mention it. */
    bool is_same_text = !strchr(pattern, '@');
    qr_query query = {0};
    qr_result result;
    qr_error err;
    bool ok = database_ask(arena, s->base, &s->view, sql, &query, &result, &err);
    if (!ok && err.code == QR_ERR_CONNECTION) {
        (void)printf("%s\nran as: %s\n", sql, query.run_sql);
        fail_msg("%s", err.message);
    }
    if (!ok)
        return (outcome){.refused = !query.run_sql,
                         .failed = true,
                         .text = is_same_text || query.run_sql
                                     ? qr_format(arena, "%s %s", err.message, err.hint)
                                     : qr_code_name(err.code),
                         .run_sql = query.run_sql};

    qr_strings lines = result_lines(arena, &result);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, by_text);
    const char *rows = qr_join(arena, lines, "\n");
    /* DuckDB calls a subquery's column by its own rendering of the text, which we do not copy. */
    bool is_same_label = is_same_text && !qr_equal(chosen->name, "duckdb");
    bool has_label = result.columns.count > 1 || !strstr(result.columns.items[0].name, "SELECT");
    if (is_same_label || has_label)
        QR_PUSH(arena, lines, result_header(arena, &result));
    QR_EACH (warning, query.warnings)
        if (is_same_text)
            QR_PUSH(arena, lines, warning->message);
    return (outcome){.rows = rows, .text = qr_join(arena, lines, "\n"), .run_sql = query.run_sql};
}

static bool is_wrong_on_copy(qr_arena *arena, const sides *all, const char *sql, outcome on_copy,
                             outcome under_role)
{
    const char *right = ask(arena, &all->referee, sql).rows;
    return right && qr_equal(under_role.rows, right) && !qr_equal(on_copy.rows, right);
}

static void compare(qr_arena *arena, const sides *all, size_t seed, tally *count)
{
    const char *sql = generate_query(arena, chosen->features, seed);
    outcome expected = ask(arena, &all->copy, sql);
    if (expected.failed && !expected.refused) {
        count->unsupported++;
        return;
    }
    count->answered += !expected.failed;
    count->refused += expected.refused;
    count->with_rows += expected.rows && *expected.rows;
    if (seed % 16 == 0)
        count->unguarded_different += !qr_equal(ask(arena, &all->open, sql).text, expected.text);

    outcome actual = ask(arena, &all->role, sql);
    if (qr_equal(actual.text, expected.text))
        return;
    if (is_wrong_on_copy(arena, all, sql, expected, actual))
        count->wrong_on_copy++;
    else if (count->different++ < MAX_REPORTS)
        (void)printf("seed %zu: %s\nran as: %s\non the copy:\n%.600s\nunder the role:\n%.600s\n\n",
                     seed, sql, actual.run_sql, expected.text, actual.text);
}

static database *create(fixture *f, const engine *on, const char *name, company_part part)
{
    database *base =
        database_create(f, on, name, company_statements(&f->arena, part, on->has_keys));
    if (!on->has_keys)
        company_add_keys(&f->arena, &base->schema);
    return base;
}

static side side_of(qr_arena *arena, database *base, const qr_role *role)
{
    side s = {base};
    qr_error err;
    assert_ok(qr_view_make(arena, &base->schema, role, company_attributes(arena), (qr_strings){0},
                           &s.view, &err),
              err);
    return s;
}

static void a_role_answers_as_the_filtered_copy(void **state)
{
    fixture *f = *state;
    qr_role manager = company_role(&f->arena);
    database *whole = create(f, chosen, "policy_real", WHOLE_DATABASE);
    database *copy = create(f, chosen, "policy_copy", FILTERED_COPY);
    const char *other = qr_equal(chosen->name, "sqlite") ? "duckdb" : "sqlite";
    database *referee = create(f, engine_named(other), "referee", FILTERED_COPY);
    sides all = {side_of(&f->arena, whole, &manager), side_of(&f->arena, whole, NULL),
                 side_of(&f->arena, copy, NULL), side_of(&f->arena, referee, NULL)};
    assert_int_equal(all.role.view.schema->tables.count, company_relation_count);

    size_t first = setting("QUERENT_POLICY_SEED", 0);
    size_t total = setting("QUERENT_POLICY_QUERIES", chosen->query_count);
    tally count = {0};
    qr_arena *scratch = qr_arena_child(&f->arena);
    for (size_t seed = first; seed < first + total; seed++) {
        compare(scratch, &all, seed, &count);
        qr_arena_release(scratch);
    }

    print_message("%s: %zu answered (%zu with rows), %zu refused; on the copy, the engine failed "
                  "%zu and got %zu wrong; %zu differences\n",
                  chosen->name, count.answered, count.with_rows, count.refused, count.unsupported,
                  count.wrong_on_copy, count.different);
    assert_int_equal(count.different, 0);
    /* The comparison means something: most queries find rows, and most notice a missing policy. */
    assert_true(count.unsupported <= total / 4);
    assert_true(count.with_rows >= total * 2 / 5);
    assert_true(count.unguarded_different >= total / 16 / 3);
}

int main(int count, char **arguments)
{
    chosen = engine_named(count > 1 ? arguments[1] : "sqlite");
    const struct CMUnitTest tests[] = {FIXTURE_TEST(a_role_answers_as_the_filtered_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
