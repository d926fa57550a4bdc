/* limits_test.c: long queries pass, and deep or explosive ones meet a limit rather than a crash. */
#include "fixture.h"

#include "support/test.h"

/* start, `opening` count times, middle, `closing` count times, end. In `opening`, the first %zu is
 * the repetition's number from 1, and the second is the number before. */
typedef struct {
    qr_code expected;
    size_t count;
    const char *start, *opening, *middle, *closing, *end;
} shape;

static const shape shapes[] = {
    {QR_OK, 30000, "SELECT id FROM orders WHERE id IN (", "%zu, ", "0)"},
    {QR_OK, 10000, "SELECT id FROM orders WHERE ", "id = %zu OR ", "FALSE"},
    {QR_OK, 5000, "", "SELECT %zu AS n FROM orders UNION ALL ", "SELECT 0 ORDER BY n"},
    {QR_OK, 5000, "SELECT CASE id ", "WHEN %zu THEN total ", "END FROM orders"},
    {QR_OK, 10000, "VALUES ", "(%zu, 'a'), ", "(0, 'a')"},
    {QR_OK, 4000, "SELECT c1 FROM (SELECT ", "id AS c%zu, ", "1 FROM orders) t"},
    {QR_OK, 2000, "WITH c0 AS (SELECT id FROM orders)", ", c%zu AS (SELECT id FROM c%zu)",
     " SELECT 1"},
    {QR_OK, 900, "SELECT ", "total + ", "0 FROM orders"},
    {QR_OK, 200, "SELECT id FROM orders o0", " JOIN orders o%zu USING (id)", ""},
    {QR_OK, 300, "", "SELECT id FROM (", "SELECT id FROM orders", ") t"},
    {QR_OK, 240, "SELECT ", "(SELECT ", "id", ")", " FROM orders"},
    {QR_OK, 490, "SELECT ", "abs(", "1", ")"},

    {QR_ERR_LIMIT, 200000, "SELECT ", "1,", "1"},
    {QR_ERR_LIMIT, 100000, "SELECT ", "(", "1", ")"},
    {QR_ERR_LIMIT, 100000, "SELECT ", "1+", "1"},
    {QR_ERR_LIMIT, 100000, "SELECT ", "- ", "1"},
    {QR_ERR_LIMIT, 50000, "SELECT ", "NOT ", "1"},
    {QR_ERR_LIMIT, 100000, "SELECT a", ".a", ""},
    {QR_ERR_LIMIT, 10000, "SELECT ", "CASE WHEN 1 THEN ", "1", " END"},
    {QR_ERR_LIMIT, 5000, "SELECT 1", " UNION SELECT 1 EXCEPT SELECT 1", ""},
    {QR_ERR_LIMIT, 10000, "", "SELECT * FROM (", "SELECT 1", ") t"},
    {QR_ERR_LIMIT, 50000, "SELECT CAST(1 AS char(", "1,", "1))"},
    {QR_ERR_LIMIT, 4000, "SELECT ", "id, ", "1 AS id FROM orders ORDER BY id", ", id"},
    {QR_ERR_LIMIT, 300, "SELECT 1 FROM orders", ", orders o%zu", ""},
    {QR_ERR_LIMIT, 60, "WITH c0 AS (SELECT 1)", ", c%zu AS (SELECT *, * FROM c%zu)", " SELECT 1"},
};

static const char *text_of(qr_arena *arena, const shape *form)
{
    qr_buffer sql = {arena};
    qr_put(&sql, form->start);
    for (size_t i = 0; i < form->count; i++)
        qr_putf(&sql, form->opening, i + 1, i);
    qr_put(&sql, form->middle);
    for (size_t i = 0; form->closing && i < form->count; i++)
        qr_put(&sql, form->closing);
    qr_put(&sql, form->end ? form->end : "");
    return sql.bytes;
}

static void expect(const qr_dialect *dialect, const shape *form)
{
    qr_arena arena = qr_arena_make(64 * QR_MIB);
    qr_view view = shop_view(&arena, dialect);
    qr_query query;
    qr_error err = {0};
    bool ok = qr_guard(&arena, &view, text_of(&arena, form), &query, &err);
    qr_arena_release(&arena);
    if ((ok ? QR_OK : err.code) != form->expected)
        fail_msg("%s: %s%s...: %s", dialect->name, form->start, form->opening,
                 ok ? "allowed" : err.message);
}

static void each_shape_passes_or_meets_a_limit(void **state)
{
    (void)state;
    for (size_t i = 0; i < QR_COUNT(shapes); i++) {
        expect(&qr_dialect_sqlite, &shapes[i]);
        expect(&qr_dialect_postgres, &shapes[i]);
    }
}

static void references_to_later_ctes_are_bounded(void **state)
{
    (void)state;
    const char *link = "c%2$zu AS (SELECT * FROM c%1$zu), ";
    expect(&qr_dialect_sqlite, &(shape){QR_OK, 30, "WITH ", link, "c30 AS (SELECT 1) SELECT 1"});
    expect(&qr_dialect_sqlite,
           &(shape){QR_ERR_LIMIT, 5000, "WITH ", link, "z AS (SELECT 1) SELECT 1"});
}

static void text_must_be_utf8(void **state)
{
    (void)state;
    expect(&qr_dialect_mysql, &(shape){QR_ERR_INPUT, 0, "SELECT '\xbf", "", "'"});
    expect(&qr_dialect_mysql, &(shape){QR_OK, 0, "SELECT '\xc2\xbf", "", "'"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_passes_or_meets_a_limit),
        cmocka_unit_test(references_to_later_ctes_are_bounded),
        cmocka_unit_test(text_must_be_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
