/* describe.c: tables, views, columns and keys, from DuckDB's catalog functions. */
#include "db/duckdb/session.h"

#include <stdlib.h>
#include <string.h>

/* A quoted name or a bare one, as a regular expression. */
#define NAME "(\"[^\"]*\"|[^\" ])+"
#define OWN "database_name = current_database()"

static const char columns_sql[] =
    "WITH tables AS ("
    "  SELECT table_oid, comment, NULL AS definition, estimated_size, sql"
    "  FROM duckdb_tables() WHERE " OWN " AND NOT internal"
    "  UNION ALL"
    "  SELECT view_oid, comment, regexp_replace(sql,"
    "    '(?s)^CREATE VIEW " NAME " (\\((\"[^\"]*\"|[^\")])*\\) )?AS (.*);\\s*$', '\\4'), -1, ''"
    "  FROM duckdb_views() WHERE " OWN " AND NOT internal) "
    "SELECT schema_name, table_name, tables.comment, definition, estimated_size, column_name,"
    "  data_type, is_nullable, columns.comment,"
    /* The catalog shows a generated column's expression as a default, inside a cast. */
    "  CASE WHEN contains(sql, ' GENERATED ALWAYS AS(') AND starts_with(column_default, 'CAST(')"
    "    AND NOT contains(sql, 'DEFAULT(' || column_default || ')') THEN column_default END, "
    "database_name "
    "FROM tables JOIN duckdb_columns() columns USING (table_oid) WHERE " OWN " "
    "ORDER BY schema_name, table_name, column_index";
enum {
    SCHEMA,
    TABLE,
    COMMENT,
    DEFINITION,
    ROWS,
    COLUMN,
    TYPE,
    NULLABLE,
    REMARK,
    GENERATION,
    CATALOG
};

static const char keys_sql[] =
    "SELECT schema_name, table_name, constraint_type, referenced_table,"
    "  generate_subscripts(constraint_column_names, 1), unnest(constraint_column_names),"
    "  unnest(referenced_column_names) "
    "FROM duckdb_constraints() "
    "WHERE " OWN " AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') "
    "ORDER BY schema_name, table_name, constraint_index, 5";
enum {
    KIND = TABLE + 1,
    PARENT,
    POSITION,
    KEY_COLUMN,
    PARENT_COLUMN
};

static const char macros_sql[] =
    "SELECT DISTINCT function_name FROM duckdb_functions() WHERE NOT internal ORDER BY 1";

/* ENUM('new', 'won''t fix') */
static qr_strings labels_of(qr_arena *arena, const char *type)
{
    qr_strings labels = {0};
    if (!qr_starts_with(type, "ENUM("))
        return labels;
    for (const char *at = type; (at = strchr(at, '\'')); at += *at != '\0') {
        qr_buffer label = {arena};
        for (at++; *at && (*at != '\'' || at[1] == '\''); at++) {
            at += *at == '\'';
            qr_put_char(&label, *at);
        }
        QR_PUSH(arena, labels, qr_buffer_text(&label));
    }
    return labels;
}

static void add_column(qr_arena *arena, qr_schema *schema, const qr_value *row)
{
    qr_table *last = schema->tables.count ? &schema->tables.items[schema->tables.count - 1] : NULL;
    if (!last || !qr_equal(last->schema, row[SCHEMA].text) ||
        !qr_equal(last->name, row[TABLE].text)) {
        qr_table table = {
            .schema = row[SCHEMA].text,
            .name = row[TABLE].text,
            .kind = row[DEFINITION].text ? QR_VIEW : QR_TABLE,
            .comment = row[COMMENT].text,
            .definition = row[DEFINITION].text,
            .row_estimate = row[ROWS].text ? strtoll(row[ROWS].text, NULL, 10) : -1,
        };
        QR_PUSH(arena, schema->tables, table);
    }
    qr_column column = {
        .name = row[COLUMN].text,
        .declared_type = row[TYPE].text,
        .type = qr_duckdb_type_named(row[TYPE].text),
        .not_null = qr_equal(row[NULLABLE].text, "false"),
        .comment = row[REMARK].text,
        .generation = row[GENERATION].text,
        .labels = labels_of(arena, row[TYPE].text),
    };
    QR_PUSH(arena, schema->tables.items[schema->tables.count - 1].columns, column);
}

static void add_key_column(qr_arena *arena, qr_table *table, const qr_value *row)
{
    bool is_first = qr_equal(row[POSITION].text, "1");
    qr_strings *columns = &table->primary_key;
    if (qr_equal(row[KIND].text, "UNIQUE")) {
        if (is_first)
            QR_PUSH(arena, table->unique_keys, (qr_strings){0});
        columns = &table->unique_keys.items[table->unique_keys.count - 1];
    } else if (qr_equal(row[KIND].text, "FOREIGN KEY")) {
        /* DuckDB allows no key across schemas. */
        if (is_first)
            QR_PUSH(
                arena, table->foreign_keys,
                (qr_foreign_key){.parent_schema = table->schema, .parent_table = row[PARENT].text});
        qr_foreign_key *key = &table->foreign_keys.items[table->foreign_keys.count - 1];
        QR_PUSH(arena, key->parent_columns, row[PARENT_COLUMN].text);
        columns = &key->columns;
    }
    QR_PUSH(arena, *columns, row[KEY_COLUMN].text);
}

bool qr_duckdb_describe(qr_duckdb *duck, const qr_call *call, qr_schema *schema, qr_error *err)
{
    qr_result columns, keys, macros;
    if (!qr_duckdb_select(duck, call, columns_sql, &columns, err) ||
        !qr_duckdb_select(duck, call, keys_sql, &keys, err) ||
        !qr_duckdb_select(duck, call, macros_sql, &macros, err))
        return false;
    QR_EACH (row, macros.rows)
        QR_PUSH(call->arena, schema->functions, (*row)->text);
    schema->catalog = columns.rows.count ? (*columns.rows.items)[CATALOG].text : NULL;
    QR_PUSH(call->arena, schema->search_path, "main");
    QR_EACH (row, columns.rows)
        if (qr_address_wants(call->address, (*row)[SCHEMA].text, (*row)[TABLE].text))
            add_column(call->arena, schema, *row);

    qr_schema indexed = *schema;
    qr_schema_index(call->scratch, &indexed);
    QR_EACH (row, keys.rows) {
        const qr_table *table = qr_schema_table(&indexed, (*row)[SCHEMA].text, (*row)[TABLE].text);
        if (table)
            add_key_column(call->arena, &schema->tables.items[table - indexed.tables.items], *row);
    }
    return true;
}
