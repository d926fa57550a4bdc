/* schema_finish.c: making the keys of a described schema agree with its tables.
 *
 * SQLite keeps foreign keys as they were typed, and on a server a key may name a table or a column
 * that this account cannot read. A key to a table that exists but is left out stays, because roles
 * must know that its rows depend on something unseen. For the same reason, a key through a column
 * that cannot be read stays, as one that leads to no listed table and has no columns.
 */
#include "db/driver.h"

/* Spells each name as its column does; false when one is missing. */
static bool respell(const qr_table *table, qr_strings names)
{
    QR_EACH (name, names) {
        const qr_column *column = qr_table_column(table, *name);
        if (!column)
            return false;
        *name = column->name;
    }
    return names.count > 0;
}

static bool same_names(qr_strings a, qr_strings b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!qr_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static void finish_unique_keys(qr_table *table)
{
    if (!respell(table, table->primary_key))
        table->primary_key = (qr_strings){0};
    size_t kept = 0;
    QR_EACH (key, table->unique_keys) {
        bool is_wanted = respell(table, *key) && !same_names(*key, table->primary_key);
        for (size_t i = 0; i < kept; i++)
            is_wanted &= !same_names(*key, table->unique_keys.items[i]);
        if (is_wanted)
            table->unique_keys.items[kept++] = *key;
    }
    table->unique_keys.count = kept;
}

static const qr_table *find_parent(const qr_schema *schema, const qr_foreign_key *key)
{
    const qr_table *parent = qr_schema_table(schema, key->parent_schema, key->parent_table);
    qr_tables namesakes = qr_schema_tables_named(schema, key->parent_table);
    QR_EACH (table, namesakes)
        if (!parent && qr_equal_caseless((*table)->schema, key->parent_schema))
            parent = *table;
    return parent;
}

static bool resolve(const qr_address *address, const qr_schema *schema, const qr_table *table,
                    qr_foreign_key *key)
{
    const qr_table *parent = find_parent(schema, key);
    bool may_exist =
        !address->path || !qr_address_wants(address, key->parent_schema, key->parent_table);
    if (!parent) {
        key->parent_columns = key->parent_columns.count ? key->parent_columns : key->columns;
        return may_exist && key->columns.count == key->parent_columns.count &&
               respell(table, key->columns);
    }
    key->parent_schema = parent->schema;
    key->parent_table = parent->name;
    if (!key->parent_columns.count)
        key->parent_columns = parent->primary_key;
    return key->columns.count == key->parent_columns.count && respell(table, key->columns) &&
           respell(parent, key->parent_columns);
}

qr_foreign_key qr_unreadable_key(const char *parent_table)
{
    return (qr_foreign_key){.parent_schema = "", .parent_table = parent_table};
}

static bool same_foreign_key(const qr_foreign_key *a, const qr_foreign_key *b)
{
    return qr_equal(a->parent_table, b->parent_table) &&
           qr_equal(a->parent_schema, b->parent_schema) && same_names(a->columns, b->columns) &&
           same_names(a->parent_columns, b->parent_columns);
}

static void finish_foreign_keys(const qr_address *address, const qr_schema *schema, qr_table *table)
{
    size_t kept = 0;
    QR_EACH (key, table->foreign_keys) {
        bool is_wanted = resolve(address, schema, table, key);
        /* In a file every column can be read, so a key that does not resolve is a broken one. */
        if (!is_wanted && !address->path && find_parent(schema, key) != table) {
            *key = qr_unreadable_key(key->parent_table);
            is_wanted = true;
        }
        for (size_t i = 0; i < kept; i++)
            is_wanted &= !same_foreign_key(key, &table->foreign_keys.items[i]);
        if (is_wanted)
            table->foreign_keys.items[kept++] = *key;
    }
    table->foreign_keys.count = kept;
}

void qr_schema_finish(const qr_call *call, qr_schema *schema)
{
    qr_schema_index(call->arena, schema);
    QR_EACH (table, schema->tables)
        finish_unique_keys(table);
    QR_EACH (table, schema->tables)
        finish_foreign_keys(call->address, schema, table);
}
