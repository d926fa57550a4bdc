/* front.c: the SQL front end as a filter, for the scripts in this folder.
 *
 * Reads {"schemas": {NAME: {TABLE: [COLUMN...]}}, "queries": [{"dialect", "sql", "schema"}...]}.
 * Writes a line for each query: {"sql": printed, "seconds": CPU time} or {"stage", "error"}.
 * A query without a schema is parsed, checked and printed, but not bound.
 */
#include "base/files.h"
#include "base/json.h"
#include "sql/check.h"
#include "sql/guard.h"
#include "sql/print.h"

#include <stdio.h>
#include <time.h>

static const qr_dialect *dialect_named(const char *name)
{
    const qr_dialect *const all[] = {&qr_dialect_sqlite, &qr_dialect_postgres, &qr_dialect_mysql,
                                     &qr_dialect_duckdb, &qr_dialect_trino};
    for (size_t i = 0; i < QR_COUNT(all); i++)
        if (qr_equal_caseless(all[i]->name, name))
            return all[i];
    return NULL;
}

static qr_schema *read_schema(qr_arena *arena, json_t *tables)
{
    qr_schema *schema = QR_NEW(arena, qr_schema);
    QR_PUSH(arena, schema->search_path, "main");
    const char *name;
    json_t *columns;
    json_object_foreach (tables, name, columns) {
        qr_table table = {.schema = "main", .name = name};
        for (size_t i = 0; i < json_array_size(columns); i++)
            QR_PUSH(arena, table.columns,
                    (qr_column){json_string_value(json_array_get(columns, i)), ""});
        QR_PUSH(arena, schema->tables, table);
    }
    qr_schema_index(arena, schema);
    return schema;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static json_t *answer(qr_arena *scratch, const qr_schema *schema, const char *sql)
{
    qr_error err;
    qr_node *tree, *culprit;
    qr_query query = {0};
    double start = cpu_seconds();
    bool guarded = schema->tables.count && qr_guard(scratch, &(qr_view){schema}, sql, &query, &err);
    if (guarded)
        return json_pack("{ss sf}", "sql", query.run_sql, "seconds", cpu_seconds() - start);
    if (!qr_parse(scratch, schema->dialect, sql, &tree, &err))
        return json_pack("{ss ss}", "stage", "parse", "error", err.message);
    if (!qr_check(scratch, schema, (qr_strings){0}, tree, &culprit, &err))
        return json_pack("{ss ss}", "stage", "check", "error", err.message);
    if (schema->tables.count)
        return json_pack("{ss ss}", "stage", "bind", "error", err.message);
    return json_pack("{ss}", "sql", qr_print(scratch, schema->dialect, tree));
}

static bool run(void *context, qr_error *err)
{
    qr_arena *arena = context, *scratch = qr_arena_child(arena);
    qr_buffer text = {arena};
    json_t *input, *tables;
    if (!qr_file_read("-", QR_GIB, &text, err) ||
        !qr_json_parse(arena, text.bytes, text.length, "the input", &input, err))
        return false;
    qr_map schemas = {0};
    const char *name;
    json_object_foreach (json_object_get(input, "schemas"), name, tables)
        *qr_map_at(arena, &schemas, name) = read_schema(arena, tables);

    const json_t *queries = json_object_get(input, "queries");
    for (size_t i = 0; i < json_array_size(queries); i++) {
        const json_t *query = json_array_get(queries, i);
        name = qr_json_text(query, "schema");
        const qr_schema *known = name ? qr_map_get(&schemas, name) : NULL;
        qr_schema schema = known ? *known : (qr_schema){0};
        schema.dialect = dialect_named(qr_json_text(query, "dialect"));
        if (!schema.dialect || !qr_json_text(query, "sql"))
            return qr_fail(err, QR_ERR_INPUT, "query %zu needs a dialect and its sql", i);
        qr_buffer line = {scratch};
        qr_put_json(&line,
                    qr_json_keep(scratch, answer(scratch, &schema, qr_json_text(query, "sql"))));
        puts(line.bytes);
        qr_arena_release(scratch);
    }
    return true;
}

int main(void)
{
    qr_arena arena = qr_arena_make(4 * QR_GIB);
    qr_error err;
    bool ok = qr_protect(run, &arena, &err);
    if (!ok)
        (void)fprintf(stderr, "%s\n", err.message);
    qr_arena_release(&arena);
    return !ok;
}
