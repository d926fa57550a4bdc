/* summary.c: see summary.h. */
#include "db/summary.h"

const char *table_summary(fixture *f, const qr_table *table)
{
    qr_arena *arena = &f->arena;
    qr_buffer out = {arena};
    QR_EACH (column, table->columns)
        qr_putf(&out, "%s%s %s%s", out.length ? ", " : "", column->name, qr_type_name(column->type),
                column->not_null ? "!" : "");
    if (table->primary_key.count)
        qr_putf(&out, "; key %s", qr_join(arena, table->primary_key, ","));
    QR_EACH (key, table->unique_keys)
        qr_putf(&out, "; unique %s", qr_join(arena, *key, ","));
    QR_EACH (key, table->foreign_keys)
        qr_putf(&out, "; %s -> %s(%s)", qr_join(arena, key->columns, ","), key->parent_table,
                qr_join(arena, key->parent_columns, ","));
    return out.bytes;
}

const char *table_names(fixture *f, const qr_schema *schema)
{
    qr_strings names = {0};
    QR_EACH (table, schema->tables)
        QR_PUSH(&f->arena, names, table->name);
    return qr_join(&f->arena, names, " ");
}

const qr_table *table_named(const qr_schema *schema, const char *name)
{
    qr_tables namesakes = qr_schema_tables_named(schema, name);
    assert_int_equal(namesakes.count, 1);
    return namesakes.items[0];
}
