/* tree_test.c: what other layers rely on: tokens, bindings, copies, and editing a tree. */
#include "fixture.h"

#include "sql/bind.h"
#include "sql/lexer.h"
#include "sql/print.h"
#include "support/test.h"

static qr_arena arena = {.limit_bytes = QR_GIB};
static qr_error err;

static int release(void **state)
{
    (void)state;
    qr_arena_release(&arena);
    return 0;
}

static qr_node *parsed(const qr_dialect *dialect, const char *sql)
{
    qr_node *tree = NULL;
    assert_ok(qr_parse(&arena, dialect, sql, &tree, &err), err);
    return tree;
}

static qr_node *bound(const qr_dialect *dialect, const char *sql)
{
    qr_node *tree = parsed(dialect, sql);
    qr_binding binding = {shop_view(&arena, dialect).schema};
    assert_ok(qr_bind(&arena, tree, &binding, &err), err);
    return tree;
}

static qr_node *clause(const qr_node *query, size_t slot)
{
    return QR_CHILD(QR_CHILD(query, QR_QUERY_BODY), slot);
}

static qr_node *selected(const qr_node *query, size_t index)
{
    return QR_CHILD(QR_CHILD(clause(query, QR_SELECT_ITEMS), index), 0);
}

/* The result's columns as "name:type ...". */
static const char *outputs(const qr_dialect *dialect, const char *sql)
{
    const qr_node *query = bound(dialect, sql);
    qr_strings parts = {0};
    QR_EACH (output, *query->outputs)
        QR_PUSH(&arena, parts,
                qr_format(&arena, "%s:%s", output->name, qr_type_name(output->type)));
    return qr_join(&arena, parts, " ");
}

static void an_unfinished_query_has_tokens(void **state)
{
    (void)state;
    qr_tokens tokens = qr_lex(&arena, &qr_dialect_sqlite, "SELECT [a b] /* c */ >= 'Os");
    assert_int_equal(tokens.count, 4);
    assert_int_equal(tokens.items[1].kind, QR_TOKEN_QUOTED_NAME);
    assert_string_equal(tokens.items[1].text, "a b");
    assert_int_equal(tokens.items[2].span.start, 21);
    assert_int_equal(tokens.items[3].kind, QR_TOKEN_UNFINISHED);
    assert_string_equal(tokens.items[3].text, "'Os");
}

static void only_an_expression_takes_parameters(void **state)
{
    (void)state;
    qr_node *rule;
    assert_ok(qr_parse_expression(&arena, &qr_dialect_postgres, "id = :Who::int", &rule, &err),
              err);
    assert_int_equal(QR_CHILD(QR_CHILD(rule, 1), 0)->kind, QR_NODE_PARAMETER);
    assert_string_equal(qr_print(&arena, &qr_dialect_postgres, rule), "id = :Who::int");
    assert_fails(qr_parse_expression(&arena, &qr_dialect_postgres, "1) OR (1", &rule, &err), err,
                 QR_ERR_SYNTAX);
}

static void a_column_is_followed_to_its_table(void **state)
{
    (void)state;
    qr_node *query = bound(&qr_dialect_sqlite,
                           "WITH c(n) AS (SELECT total FROM orders) SELECT n, n + 1 FROM c AS d");
    const qr_node *from = clause(query, QR_SELECT_FROM), *column = selected(query, 0);
    assert_ptr_equal(from->source, QR_CHILD(QR_CHILD(query, QR_QUERY_WITH), 0));
    assert_null(from->table);
    assert_ptr_equal(column->source, from);
    assert_string_equal(column->table->name, "orders");
    assert_string_equal(column->column->name, "total");
    assert_null(query->outputs->items[1].column);
}

static void a_merged_column_comes_from_the_side_that_is_kept(void **state)
{
    (void)state;
    const char *sql = "SELECT id FROM orders %s JOIN customers USING (id)";
    qr_node *left = bound(&qr_dialect_postgres, qr_format(&arena, sql, "LEFT"));
    qr_node *right = bound(&qr_dialect_postgres, qr_format(&arena, sql, "RIGHT"));
    assert_string_equal(selected(left, 0)->source->text, "orders");
    assert_string_equal(selected(right, 0)->source->text, "customers");
}

static void results_have_names_and_types(void **state)
{
    (void)state;
    const char *sums = "SELECT count(*), id / 2 AS half, max(total) * 2 AS top FROM orders";
    assert_string_equal(outputs(&qr_dialect_postgres, sums),
                        "count:integer half:integer top:decimal");
    assert_string_equal(outputs(&qr_dialect_mysql, sums),
                        "count(*):integer half:decimal top:decimal");
    const char *join =
        "SELECT * FROM archive.orders JOIN (SELECT 'a' AS x, 1 AS total) t USING (total)";
    assert_string_equal(outputs(&qr_dialect_sqlite, join), "id:integer total:decimal x:text");
    assert_string_equal(outputs(&qr_dialect_postgres, join), "total:decimal id:integer x:text");
}

static void a_failed_tree_can_be_edited_and_bound_again(void **state)
{
    (void)state;
    const qr_dialect *dialect = &qr_dialect_postgres;
    qr_node *query = parsed(dialect, "SELECT price FROM orders o, customers");
    qr_binding binding = {shop_view(&arena, dialect).schema};
    assert_fails(qr_bind(&arena, query, &binding, &err), err, QR_ERR_NO_COLUMN);
    assert_ptr_equal(binding.culprit, selected(query, 0));

    qr_node **from = &QR_CHILD(binding.culprit_select, QR_SELECT_FROM);
    qr_node *on = QR_NODE(&arena, QR_NODE_COMPARE, "=", qr_node_column(&arena, NULL, "order_id"),
                          qr_node_column(&arena, "o", "id"));
    *from =
        QR_NODE(&arena, QR_NODE_JOIN, NULL, *from, qr_node_table(&arena, NULL, "items", NULL), on);
    assert_ok(qr_bind(&arena, query, &binding, &err), err);
    assert_string_equal(
        qr_print(&arena, dialect, query),
        "SELECT price FROM orders AS o CROSS JOIN customers JOIN items ON order_id = o.id");
}

static void a_copy_is_equal_and_separate(void **state)
{
    (void)state;
    qr_node *query = parsed(&qr_dialect_sqlite, "SELECT Name, 'a' FROM t ORDER BY (1) ASC");
    qr_node *copy = qr_node_copy(&arena, query);
    assert_true(
        qr_node_equal(copy, parsed(&qr_dialect_sqlite, "select name,'a' from T order by 1")));
    selected(copy, 1)->text = "A";
    assert_false(qr_node_equal(copy, query));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unfinished_query_has_tokens),
        cmocka_unit_test(only_an_expression_takes_parameters),
        cmocka_unit_test(a_column_is_followed_to_its_table),
        cmocka_unit_test(a_merged_column_comes_from_the_side_that_is_kept),
        cmocka_unit_test(results_have_names_and_types),
        cmocka_unit_test(a_failed_tree_can_be_edited_and_bound_again),
        cmocka_unit_test(a_copy_is_equal_and_separate),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
