/* view_test.c: views of schemas that no database would hand over as they are: inferred keys, keys
 * that lead out of the schema, and great depth. */
#include "files/fixture.h"
#include "sql/guard.h"

static qr_schema *new_schema(fixture *f)
{
    qr_schema *schema = QR_NEW(&f->arena, qr_schema);
    schema->dialect = &qr_dialect_sqlite;
    QR_PUSH(&f->arena, schema->search_path, "main");
    return schema;
}

/* Good until the next one is added. */
static qr_table *add_table(fixture *f, qr_schema *schema, const char *name)
{
    qr_table table = {"main", name, .row_estimate = 50};
    QR_PUSH(&f->arena, table.columns, {"id", "INTEGER", QR_TYPE_INTEGER});
    QR_PUSH(&f->arena, table.columns, {"other", "INTEGER", QR_TYPE_INTEGER});
    QR_PUSH(&f->arena, schema->tables, table);
    return &schema->tables.items[schema->tables.count - 1];
}

static qr_foreign_key *refer(fixture *f, qr_table *table, const char *parent)
{
    qr_foreign_key key = {.parent_schema = "main", .parent_table = parent};
    QR_PUSH(&f->arena, key.columns, "other");
    QR_PUSH(&f->arena, key.parent_columns, "id");
    QR_PUSH(&f->arena, table->foreign_keys, key);
    return &table->foreign_keys.items[table->foreign_keys.count - 1];
}

static void add_view(fixture *f, qr_schema *schema, const char *name, const char *definition)
{
    qr_table *view = add_table(f, schema, name);
    view->kind = QR_VIEW;
    view->definition = definition;
}

static const char *numbered(fixture *f, size_t number)
{
    return qr_format(&f->arena, "t%zu", number);
}

/* Under a role that restricts t0 by the attribute `me`, and opens the table `open` if given. */
static bool make_view(fixture *f, qr_schema *schema, const char *me, const char *open,
                      qr_view *view)
{
    qr_role role = {"tester"};
    qr_pairs attributes = {0};
    QR_PUSH(&f->arena, role.rows, {"t0", "id = :me"});
    if (open)
        QR_PUSH(&f->arena, role.rows, {open, "true"});
    QR_PUSH(&f->arena, attributes, {"me", me});
    qr_schema_index(&f->arena, schema);
    return qr_view_make(&f->arena, schema, &role, attributes, (qr_strings){0}, view, &f->err);
}

static size_t rewritten_length(fixture *f, const qr_view *view, const char *table)
{
    qr_query query;
    const char *sql = qr_format(&f->arena, "SELECT abs(id) FROM %s WHERE id = 1", table);
    assert_ok(qr_guard(&f->arena, view, sql, &query, &f->err), f->err);
    return strlen(query.run_sql);
}

static void an_inferred_join_to_a_restricted_table_needs_a_rule(void **state)
{
    fixture *f = *state;
    qr_schema *schema = new_schema(f);
    add_table(f, schema, "t0");
    add_table(f, schema, "free");
    refer(f, add_table(f, schema, "beside"), "free")->inferred = true;
    refer(f, add_table(f, schema, "child"), "t0");
    refer(f, add_table(f, schema, "guess"), "child")->inferred = true;
    qr_view view;
    assert_fails(make_view(f, schema, "1", NULL, &view), f->err, QR_ERR_POLICY);
    assert_contains(f->err.hint, "\"guess\"");
    assert_ok(make_view(f, schema, "1", "guess", &view), f->err);
    assert_false(qr_view_filters(&view, qr_schema_table(view.schema, "main", "guess")));
}

static void a_key_that_leads_out_of_the_schema_needs_a_rule(void **state)
{
    fixture *f = *state;
    qr_schema *schema = new_schema(f);
    add_table(f, schema, "t0");
    refer(f, add_table(f, schema, "orphan"), "excluded");
    qr_view view;
    assert_fails(make_view(f, schema, "1", NULL, &view), f->err, QR_ERR_POLICY);
    assert_ok(make_view(f, schema, "1", "orphan", &view), f->err);
    assert_int_equal(qr_schema_table(view.schema, "main", "orphan")->foreign_keys.count, 0);
}

static void estimates_and_cache_keys_follow_the_restriction(void **state)
{
    fixture *f = *state;
    qr_schema *schema = new_schema(f);
    add_table(f, schema, "t0");
    add_table(f, schema, "free");
    qr_view mine, again, yours;
    assert_ok(make_view(f, schema, "1", NULL, &mine), f->err);
    assert_ok(make_view(f, schema, "1", NULL, &again), f->err);
    assert_ok(make_view(f, schema, "2", NULL, &yours), f->err);
    assert_int_equal(mine.schema->tables.items[0].row_estimate, -1);
    assert_int_equal(mine.schema->tables.items[1].row_estimate, 50);
    assert_string_equal(mine.key, again.key);
    assert_string_not_equal(mine.key, yours.key);
}

static void text_grows_in_step_with_a_chain_of_diamonds(void **state)
{
    fixture *f = *state;
    qr_schema *schema = new_schema(f);
    add_table(f, schema, "t0");
    for (size_t i = 1; i <= 10000; i++) {
        qr_table *table = add_table(f, schema, numbered(f, i));
        refer(f, table, numbered(f, i - 1));
        refer(f, table, numbered(f, i - 1));
    }
    qr_view view;
    assert_ok(make_view(f, schema, "1", NULL, &view), f->err);
    assert_in_range(rewritten_length(f, &view, "t10000"), 10000 * 100, 10000 * 300);
}

static void views_nest_to_their_limit_and_share_their_text(void **state)
{
    fixture *f = *state;
    qr_schema *schema = new_schema(f);
    for (size_t i = 201; i > 0; i--)
        add_view(f, schema, numbered(f, i),
                 qr_format(&f->arena, "SELECT * FROM t%zu UNION SELECT * FROM t%zu", i - 1, i - 1));
    add_table(f, schema, "t0");
    add_view(f, schema, "ping", "SELECT * FROM pong");
    add_view(f, schema, "pong", "SELECT * FROM ping");
    qr_view view;
    assert_ok(make_view(f, schema, "1", NULL, &view), f->err);
    assert_in_range(rewritten_length(f, &view, "t200"), 200 * 50, 200 * 300);
    assert_null(qr_schema_table(view.schema, "main", "t201"));
    assert_null(qr_schema_table(view.schema, "main", "ping"));
    assert_null(qr_schema_table(view.schema, "main", "pong"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_inferred_join_to_a_restricted_table_needs_a_rule),
        FIXTURE_TEST(a_key_that_leads_out_of_the_schema_needs_a_rule),
        FIXTURE_TEST(estimates_and_cache_keys_follow_the_restriction),
        FIXTURE_TEST(text_grows_in_step_with_a_chain_of_diamonds),
        FIXTURE_TEST(views_nest_to_their_limit_and_share_their_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
