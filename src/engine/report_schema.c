/* report_schema.c: the tables that a caller may see. */
#include "engine/reports.h"
#include "engine/source.h"

#include <string.h>

#define USUAL_TOP 15

static bool has_name(qr_strings names, const char *name, size_t *at)
{
    for (*at = 0; *at < names.count; ++*at)
        if (qr_equal(names.items[*at], name))
            return true;
    return false;
}

/* Declared keys come before inferred ones. A key to a table that is left out is not shown. */
static json_t *reference_json(qr_arena *arena, const qr_schema *schema, const qr_table *table,
                              const qr_column *column)
{
    size_t at;
    QR_EACH (key, table->foreign_keys)
        if (has_name(key->columns, column->name, &at) &&
            qr_schema_table(schema, key->parent_schema, key->parent_table))
            return qr_json_keep(arena,
                                json_pack("{sO sO sO sb}", "schema",
                                          qr_json_string(arena, key->parent_schema), "table",
                                          qr_json_string(arena, key->parent_table), "column",
                                          qr_json_string(arena, key->parent_columns.items[at]),
                                          "inferred", key->inferred));
    return json_null();
}

static json_t *column_json(qr_arena *arena, const qr_schema *schema, const qr_table *table,
                           const qr_column *column)
{
    return json_pack("{sO ss sO sb sb sO sO}", "name", qr_json_string(arena, column->name), "type",
                     qr_type_name(column->type), "declared_type",
                     qr_json_string(arena, column->declared_type), "nullable", !column->not_null,
                     "primary_key", qr_is_among(table->primary_key, column->name), "references",
                     reference_json(arena, schema, table, column), "comment",
                     qr_json_string(arena, column->comment));
}

static json_t *table_json(qr_arena *arena, const qr_schema *schema, const qr_table *table)
{
    static const char *const kinds[] = {
        [QR_TABLE] = "table", [QR_VIEW] = "view", [QR_MATERIALISED_VIEW] = "materialised view"};
    json_t *columns = qr_json_keep(arena, json_array());
    QR_EACH (column, table->columns)
        qr_json_append(columns, column_json(arena, schema, table, column));
    return json_pack("{sO sO ss sO sO}", "schema", qr_json_string(arena, table->schema), "name",
                     qr_json_string(arena, table->name), "kind", kinds[table->kind], "comment",
                     qr_json_string(arena, table->comment), "columns", columns);
}

static bool choose_tables(qr_source *source, size_t top, qr_tables *tables, qr_error *err)
{
    const qr_request *request = source->request;
    if (!request->text) {
        QR_EACH (table, source->view->schema->tables)
            if (!top || tables->count < top)
                QR_PUSH(source->arena, *tables, table);
        return true;
    }
    qr_catalog *catalog;
    return qr_source_catalog(source, &catalog, err) &&
           qr_catalog_rank_tables(catalog, source->arena, request->text, top ? top : USUAL_TOP,
                                  request->stop, request->sink.progress, tables, err);
}

static bool has_several_schemas(const qr_schema *schema)
{
    QR_EACH (table, schema->tables)
        if (!qr_equal(table->schema, schema->tables.items[0].schema))
            return true;
    return false;
}

bool qr_report_schema(qr_engine *engine, qr_arena *arena, const qr_request *request, size_t top,
                      json_t **report, qr_error *err)
{
    qr_source source;
    qr_tables tables = {0};
    if ((request->text && !qr_question_check(request->text, err)) ||
        !qr_source_open(engine, arena, request, &source, err) ||
        !choose_tables(&source, top, &tables, err))
        return false;
    json_t *list = qr_json_keep(arena, json_array());
    QR_EACH (table, tables)
        qr_json_append(list, table_json(arena, source.view->schema, *table));
    *report = qr_json_keep(
        arena, json_pack("{sO ss sb sO}", "database", qr_json_string(arena, source.name), "dialect",
                         source.view->schema->dialect->name, "several_schemas",
                         has_several_schemas(source.view->schema), "tables", list));
    return true;
}
