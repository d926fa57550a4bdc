/* describe.c: what a PostgreSQL account may read, from the system catalogs. */
#include "db/postgres/postgres.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

/* Printing a definition locks its tables until the transaction ends, and locks are few. */
#define DEFINITIONS_PER_TRANSACTION 250

#define LISTED_KINDS \
    "c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition AND c.oid >= 16384"

/* Foreign and inheriting tables may show another table's rows, as materialised views do. */
static const char tables_sql[] =
    "SELECT c.oid, n.nspname, c.relname,"
    " CASE WHEN c.relkind = 'v' THEN 1 WHEN c.relkind IN ('m', 'f') OR (c.relkind = 'r' AND"
    "  c.oid IN (SELECT unnest(ARRAY[inhrelid, inhparent]) FROM pg_inherits)) THEN 2 ELSE 0 END,"
    " d.description,"
    " CASE WHEN c.relkind = 'p' THEN parts.total WHEN c.reltuples >= 0 THEN c.reltuples "
    "END::bigint,"
    " pg_table_is_visible(c.oid), has_table_privilege(c.oid, 'SELECT')"
    " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
    " LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, c.tableoid, 0)"
    " LEFT JOIN (SELECT pg_partition_root(oid)::oid AS root, sum(reltuples::float8) AS total FROM "
    "pg_class"
    "  WHERE relispartition AND relkind = 'r' AND reltuples >= 0 GROUP BY 1) parts ON parts.root = "
    "c.oid"
    " WHERE " LISTED_KINDS " AND c.relpersistence <> 't' AND c.relispopulated"
    " AND n.nspname <> 'information_schema'"
    " AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')"
    " AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e' AND classid = "
    "'pg_class'::regclass)"
    " ORDER BY n.nspname, c.relname";
enum {
    TABLE_IS_VISIBLE = QR_TABLE_FIELDS,
    TABLE_IS_GRANTED_WHOLE
};

static const char columns_sql[] =
    "WITH RECURSIVE domains(oid, base) AS (SELECT oid, typbasetype FROM pg_type WHERE typtype = 'd'"
    "  UNION ALL SELECT d.oid, t.typbasetype FROM domains d JOIN pg_type t ON t.oid = d.base AND "
    "t.typtype = 'd'),"
    " bases AS (SELECT * FROM domains WHERE base NOT IN (SELECT oid FROM domains)),"
    " enums AS (SELECT enumtypid, json_agg(enumlabel ORDER BY enumsortorder) AS labels FROM "
    "pg_enum GROUP BY 1)"
    " SELECT c.oid, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull::int, "
    "d.description,"
    "  CASE WHEN a.attgenerated <> '' THEN '' END, t.oid, t.typcategory, enums.labels"
    " FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid"
    " LEFT JOIN bases ON bases.oid = a.atttypid"
    " JOIN pg_type t ON t.oid = coalesce(bases.base, a.atttypid)"
    " LEFT JOIN enums ON enums.enumtypid = t.oid"
    " LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, c.tableoid, "
    "a.attnum)"
    " WHERE " LISTED_KINDS " AND a.attnum > 0 AND NOT a.attisdropped"
    " AND has_column_privilege(c.oid, a.attnum, 'SELECT') ORDER BY c.oid, a.attnum";
enum {
    COLUMN_BASE_TYPE = QR_COLUMN_FIELDS,
    COLUMN_CATEGORY,
    COLUMN_LABELS
};

/* A foreign key on a partition, or to one, counts as the partitioned table's. */
static const char keys_sql[] =
    "SELECT id, kind, place, name, nspname, relname, parent_name FROM ("
    " SELECT i.indrelid AS id, i.indexrelid AS key,"
    "  CASE WHEN i.indisprimary THEN 'primary' ELSE 'unique' END AS kind, part.place,"
    "  a.attname AS name, NULL::name AS nspname, NULL::name AS relname, NULL::name AS parent_name"
    " FROM pg_index i CROSS JOIN unnest(i.indkey) WITH ORDINALITY AS part(number, place)"
    " LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (i.indrelid, part.number)"
    " WHERE i.indisunique AND i.indisvalid AND i.indpred IS NULL AND part.place <= i.indnkeyatts"
    "  AND i.indrelid >= 16384"
    " UNION ALL"
    " SELECT coalesce(pg_partition_root(k.conrelid)::oid, k.conrelid), k.oid, 'foreign', "
    "part.place,"
    "  a.attname, n.nspname, parent.relname, b.attname"
    " FROM pg_constraint k"
    " CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part(number, parent_number, place)"
    " JOIN pg_attribute a ON (a.attrelid, a.attnum) = (k.conrelid, part.number)"
    " JOIN pg_attribute b ON (b.attrelid, b.attnum) = (k.confrelid, part.parent_number)"
    " JOIN pg_class parent ON parent.oid = coalesce(pg_partition_root(k.confrelid)::oid, "
    "k.confrelid)"
    " JOIN pg_namespace n ON n.oid = parent.relnamespace"
    " WHERE k.contype = 'f' AND k.conparentid = 0"
    ") AS parts ORDER BY id, key, place";

/* Views' queries (with no column) and generation expressions, but for those that would wait for a
 * lock. */
static const char definitions_sql[] =
    "WITH locked AS (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation "
    "IS NOT NULL"
    "  AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))"
    " SELECT r.ev_class, NULL, CASE WHEN NOT EXISTS (SELECT FROM pg_depend d WHERE"
    "  (d.classid, d.objid) = (r.tableoid, r.oid) AND d.refobjid IN (TABLE locked))"
    "  THEN rtrim(ltrim(pg_get_viewdef(r.ev_class)), ';') END"
    " FROM pg_rewrite r WHERE r.ev_class = ANY ($1::oid[]) AND r.rulename = '_RETURN'"
    " UNION ALL"
    " SELECT adrelid, attname, CASE WHEN adrelid NOT IN (TABLE locked) THEN pg_get_expr(adbin, "
    "adrelid) END"
    " FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)"
    " WHERE adrelid = ANY ($1::oid[]) AND attgenerated <> ''";
enum {
    DEFINED_COLUMN = 1,
    DEFINITION
};

static const char search_path_sql[] =
    "SELECT name FROM unnest(current_schemas(false)) AS name WHERE NOT starts_with(name, 'pg_')";

/* Those of extensions are trusted as the server's own are. */
static const char functions_sql[] =
    "SELECT DISTINCT proname FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace"
    " WHERE p.oid >= 16384 AND n.nspname = ANY (current_schemas(false)) AND p.oid NOT IN"
    "  (SELECT objid FROM pg_depend WHERE deptype = 'e' AND classid = 'pg_proc'::regclass)"
    " ORDER BY 1";

static void read_type(qr_arena *arena, const qr_value *row, qr_column *column)
{
    char category = *row[COLUMN_CATEGORY].text;
    column->type = qr_postgres_type(NULL, strtoul(row[COLUMN_BASE_TYPE].text, NULL, 10));
    /* Shapes, ranges and the like arrive as text, but text functions do not apply to them. */
    if (column->type == QR_TYPE_TEXT && category != 'S' && category != 'E')
        column->type = category == 'A' ? QR_TYPE_ARRAY : QR_TYPE_UNKNOWN;
    if (!row[COLUMN_LABELS].text)
        return;
    qr_arena *scratch = qr_arena_child(arena);
    const json_t *labels = qr_json_keep(scratch, json_loads(row[COLUMN_LABELS].text, 0, NULL));
    for (size_t i = 0; i < json_array_size(labels); i++)
        QR_PUSH(arena, column->labels,
                qr_copy(arena, json_string_value(json_array_get(labels, i))));
    qr_arena_release(scratch);
}

static bool has_definitions(const qr_table *table)
{
    QR_EACH (column, table->columns)
        if (column->generation)
            return true;
    return table->kind != QR_TABLE;
}

static void read_definition(qr_arena *arena, const qr_value *row, qr_progress progress,
                            qr_table *table)
{
    const char *definition = qr_copy(arena, row[DEFINITION].text);
    if (!definition) {
        qr_progress_notice(progress, "Skipped the definition of %s.%s: a table is locked.",
                           table->schema, table->name);
        return;
    }
    if (!row[DEFINED_COLUMN].text)
        table->definition = definition;
    QR_EACH (column, table->columns)
        if (qr_equal(column->name, row[DEFINED_COLUMN].text))
            column->generation = definition;
}

static bool read_definitions(qr_call *call, const qr_map *tables, qr_progress progress,
                             qr_error *err)
{
    qr_strings ids = {0};
    for (size_t i = 0; i < tables->capacity; i++)
        if (tables->slots[i].key && has_definitions(tables->slots[i].value))
            QR_PUSH(call->scratch, ids, tables->slots[i].key);

    for (size_t i = 0; i < ids.count; i += DEFINITIONS_PER_TRANSACTION) {
        qr_strings some = {ids.items + i, QR_MIN(ids.count - i, DEFINITIONS_PER_TRANSACTION)};
        const char *array = qr_format(call->scratch, "{%s}", qr_join(call->scratch, some, ","));
        qr_result definitions;
        if (!qr_postgres_list(call, definitions_sql, array, &definitions, err))
            return false;
        QR_EACH (row, definitions.rows)
            read_definition(call->arena, *row, progress, qr_map_get(tables, (*row)->text));
    }
    return true;
}

/* Whether the server would find, for the bare name of one of this schema's tables, something that
 * is not described. Names like those of system tables are always printed with their schema. */
static bool is_shadowed(const qr_call *call, const qr_result *listed, const qr_map *tables,
                        const char *schema)
{
    qr_map found = {0};
    QR_EACH (row, listed->rows)
        if (qr_map_get(tables, (*row)->text) && qr_equal((*row)[TABLE_IS_VISIBLE].text, "true"))
            *qr_map_at(call->scratch, &found, (*row)[QR_TABLE_NAME].text) = *row;
    QR_EACH (row, listed->rows) {
        const qr_table *table = qr_map_get(tables, (*row)->text);
        if (table && qr_equal(table->schema, schema) && !qr_map_get(&found, table->name) &&
            !qr_starts_with(table->name, qr_dialect_postgres.system_prefix))
            return true;
    }
    return false;
}

bool qr_postgres_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    qr_listings listings = {.read_type = read_type};
    qr_result path = {0}, functions = {0};
    const qr_postgres_statement statements[] = {
        /* Statistics on the catalogs are stale just after many tables were made. */
        {"SET LOCAL enable_nestloop = off"},
        {search_path_sql, &(qr_rows){call->arena, &path}},
        {functions_sql, &(qr_rows){call->arena, &functions}},
        {tables_sql, &(qr_rows){call->scratch, &listings.tables}},
        {columns_sql, &(qr_rows){call->scratch, &listings.columns}},
        {keys_sql, &(qr_rows){call->scratch, &listings.keys}},
    };
    if (!qr_postgres_run(call, statements, QR_COUNT(statements), err))
        return false;
    qr_map tables = qr_listings_read(call, &listings, progress, schema);
    QR_EACH (row, listings.tables.rows) {
        qr_table *table = qr_map_get(&tables, (*row)->text);
        if (table)
            table->partly_readable = !qr_equal((*row)[TABLE_IS_GRANTED_WHOLE].text, "true");
    }
    QR_EACH (row, functions.rows)
        QR_PUSH(call->arena, schema->functions, (*row)->text);
    QR_EACH (row, path.rows) {
        if (is_shadowed(call, &listings.tables, &tables, (*row)->text))
            break;
        QR_PUSH(call->arena, schema->search_path, (*row)->text);
    }
    return read_definitions(call, &tables, progress, err);
}
