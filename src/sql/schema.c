/* schema.c: looking things up in a schema. */
#include "sql/schema.h"

#include "base/text.h"

const char *qr_type_name(qr_type type)
{
    static const char *const names[] = {
        [QR_TYPE_UNKNOWN] = "unknown",
        [QR_TYPE_BOOLEAN] = "boolean",
        [QR_TYPE_INTEGER] = "integer",
        [QR_TYPE_DECIMAL] = "decimal",
        [QR_TYPE_FLOAT] = "float",
        [QR_TYPE_TEXT] = "text",
        [QR_TYPE_BYTES] = "bytes",
        [QR_TYPE_DATE] = "date",
        [QR_TYPE_TIME] = "time",
        [QR_TYPE_TIMESTAMP] = "timestamp",
        [QR_TYPE_TIMESTAMP_TZ] = "timestamptz",
        [QR_TYPE_INTERVAL] = "interval",
        [QR_TYPE_UUID] = "uuid",
        [QR_TYPE_JSON] = "json",
        [QR_TYPE_ARRAY] = "array",
    };
    return names[type];
}

bool qr_type_is_number(qr_type type)
{
    return type == QR_TYPE_INTEGER || type == QR_TYPE_DECIMAL || type == QR_TYPE_FLOAT;
}

void qr_schema_index(qr_arena *arena, qr_schema *schema)
{
    schema->by_name = (qr_map){.caseless = true};
    QR_EACH (table, schema->tables) {
        void **slot = qr_map_at(arena, &schema->by_name, table->name);
        if (!*slot)
            *slot = QR_NEW(arena, qr_tables);
        qr_tables *namesakes = *slot;
        QR_PUSH(arena, *namesakes, table);
    }
}

qr_tables qr_schema_tables_named(const qr_schema *schema, const char *name)
{
    const qr_tables *namesakes = qr_map_get(&schema->by_name, name);
    return namesakes ? *namesakes : (qr_tables){0};
}

const qr_table *qr_schema_table(const qr_schema *schema, const char *schema_name, const char *name)
{
    qr_tables namesakes = qr_schema_tables_named(schema, name);
    QR_EACH (table, namesakes)
        if (qr_equal((*table)->name, name) && qr_equal((*table)->schema, schema_name))
            return *table;
    return NULL;
}

const qr_column *qr_table_column(const qr_table *table, const char *name)
{
    const qr_column *caseless = NULL;
    QR_EACH (column, table->columns) {
        if (!qr_equal_caseless(column->name, name))
            continue;
        if (qr_equal(column->name, name))
            return column;
        caseless = caseless ? caseless : column;
    }
    return caseless;
}
