/* fixture.c: what the tests of the SQL front end and its fuzzer share. */
#include "fixture.h"

#include "sql/print.h"

#include <string.h>

const qr_dialect *const all_dialects[] = {&qr_dialect_sqlite, &qr_dialect_postgres,
                                          &qr_dialect_mysql, &qr_dialect_duckdb, &qr_dialect_trino};

static const struct {
    const char *schema, *name, *columns;
} tables[] = {
    {"main", "customers", "id,name,city,tags,data"},
    {"main", "orders", "id,customer_id,total,placed,status,action"},
    {"main", "items", "order_id,product,quantity,price"},
    {"main", "Odd Names", "First Name,order,end,rows,MixedCase"},
    {"main", "pg_notes", "note"},
    {"archive", "orders", "id,total"},
    {"archive", "refunds", "id,amount"},
};

static qr_column column_named(qr_arena *arena, const char *name)
{
    qr_column column = {name, "text", QR_TYPE_TEXT};
    if (qr_ends_with(name, "id") || qr_equal(name, "quantity"))
        column = (qr_column){name, "integer", QR_TYPE_INTEGER};
    if (qr_equal(name, "total") || qr_equal(name, "price"))
        column = (qr_column){name, "numeric", QR_TYPE_DECIMAL};
    if (qr_equal(name, "status")) {
        column.declared_type = "order_status";
        QR_PUSH(arena, column.labels, "open");
    }
    return column;
}

qr_view shop_view(qr_arena *arena, const qr_dialect *dialect)
{
    qr_schema *schema = QR_NEW(arena, qr_schema);
    schema->dialect = dialect;
    schema->catalog = "shop";
    QR_PUSH(arena, schema->search_path, "main");
    QR_PUSH(arena, schema->functions, "sign");
    QR_PUSH(arena, schema->functions, "tax_rate");
    for (size_t i = 0; i < QR_COUNT(tables); i++) {
        qr_table table = {tables[i].schema, tables[i].name};
        for (char *rest = qr_copy(arena, tables[i].columns); rest;)
            QR_PUSH(arena, table.columns, column_named(arena, strsep(&rest, ",")));
        QR_PUSH(arena, schema->tables, table);
    }
    qr_schema_index(arena, schema);
    qr_view view = {.schema = schema, .key = ""};
    QR_PUSH(arena, view.extra_functions, "tax_rate");
    return view;
}

static bool check_same(const char *first, const char *second, qr_error *err)
{
    return qr_equal(first, second) ||
           qr_fail(err, QR_ERR_SYNTAX, "printed as\n%s\nand then as\n%s", first, second);
}

/* Printing adds spaces and parentheses, which may take a query past a limit. */
static bool excuse(const char *printed, qr_error *err)
{
    return err->code == QR_ERR_LIMIT || qr_fail(err, err->code, "%s in\n%s", err->message, printed);
}

bool check_fixed_point(qr_arena *arena, const qr_view *view, const char *sql, qr_error *err)
{
    const qr_dialect *dialect = view->schema->dialect;
    qr_node *tree;
    if (!qr_parse(arena, dialect, sql, &tree, err))
        return true;
    const char *printed = qr_print(arena, dialect, tree);
    if (!qr_parse(arena, dialect, printed, &tree, err))
        return excuse(printed, err);
    if (!check_same(printed, qr_print(arena, dialect, tree), err))
        return false;

    qr_query first, second;
    if (!qr_guard(arena, view, sql, &first, err))
        return true;
    if (!qr_guard(arena, view, first.sql, &second, err))
        return excuse(first.sql, err);
    return check_same(first.sql, second.sql, err);
}
