/* describe.c: one catalog's tables, as far as the account may see them. Trino knows no keys. */
#include "db/trino/client.h"

static const char columns_sql[] =
    "SELECT table_schema, table_name, column_name, data_type, is_nullable, comment "
    "FROM information_schema.columns WHERE table_schema = %s ORDER BY table_name, ordinal_position";
enum {
    SCHEMA,
    TABLE,
    COLUMN,
    TYPE,
    NULLABLE,
    REMARK
};

/* What else is known of tables, one kind of fact in each part. */
static const char facts_sql[] =
    "SELECT 'comment', table_name, comment FROM system.metadata.table_comments"
    "  WHERE catalog_name = %1$s AND schema_name = %2$s AND comment IS NOT NULL "
    "UNION ALL SELECT 'view', table_name, view_definition FROM information_schema.views"
    "  WHERE table_schema = %2$s "
    "UNION ALL SELECT 'materialised', name, NULL FROM system.metadata.materialized_views"
    "  WHERE catalog_name = %1$s AND schema_name = %2$s";
enum {
    KIND,
    FACT = TABLE + 1
};

static const char *quote(qr_arena *arena, const char *text)
{
    qr_buffer out = {arena};
    qr_put_string(&out, &qr_dialect_trino, text);
    return out.bytes;
}

/* Those chosen in the settings, else the URL's, else all. Trino's names are in lower case. */
static bool list_schemas(const qr_call *call, qr_strings *names, qr_error *err)
{
    const qr_address *address = call->address;
    QR_EACH (chosen, address->schemas)
        QR_PUSH(call->arena, *names, qr_lower(call->arena, *chosen));
    if (!names->count && qr_trino_schema(address))
        QR_PUSH(call->arena, *names, qr_lower(call->arena, qr_trino_schema(address)));
    qr_result all;
    if (!qr_trino_select(call,
                         "SELECT schema_name FROM information_schema.schemata "
                         "WHERE schema_name <> 'information_schema' ORDER BY 1",
                         &all, err))
        return false;
    qr_map known = {0};
    bool wants_all = !names->count;
    QR_EACH (row, all.rows) {
        *qr_map_at(call->scratch, &known, (*row)->text) = row;
        if (wants_all)
            QR_PUSH(call->arena, *names, (*row)->text);
    }
    QR_EACH (name, *names) {
        if (!qr_map_get(&known, *name)) {
            qr_fail(err, QR_ERR_NOT_FOUND, "the catalog has no schema \"%s\"", *name);
            return qr_hint(err, "Check its spelling, and the account's rights.");
        }
    }
    return true;
}

static void add_column(qr_arena *arena, qr_table *table, const qr_value *row)
{
    qr_column column = {
        .name = row[COLUMN].text,
        .declared_type = row[TYPE].text,
        .type = qr_trino_type_named(row[TYPE].text),
        .not_null = qr_equal(row[NULLABLE].text, "NO"),
        .comment = row[REMARK].text,
    };
    QR_PUSH(arena, table->columns, column);
}

static void add_fact(qr_table *table, const qr_value *row)
{
    if (qr_equal(row[KIND].text, "comment")) {
        table->comment = row[FACT].text;
    } else if (table->kind != QR_MATERIALISED_VIEW) {
        table->kind = qr_equal(row[KIND].text, "view") ? QR_VIEW : QR_MATERIALISED_VIEW;
        table->definition = row[FACT].text;
    }
}

static bool describe_schema(const qr_call *call, const char *name, qr_schema *schema, qr_error *err)
{
    qr_arena *scratch = call->scratch;
    const char *quoted = quote(scratch, name);
    qr_result columns, facts;
    if (!qr_trino_select(call, qr_format(scratch, columns_sql, quoted), &columns, err) ||
        !qr_trino_select(call,
                         qr_format(scratch, facts_sql, quote(scratch, schema->catalog), quoted),
                         &facts, err))
        return false;

    size_t first = schema->tables.count;
    const char *last = NULL;
    QR_EACH (row, columns.rows) {
        if (!qr_address_wants(call->address, name, (*row)[TABLE].text))
            continue;
        if (!qr_equal(last, (*row)[TABLE].text))
            QR_PUSH(call->arena, schema->tables,
                    (qr_table){name, last = (*row)[TABLE].text, .row_estimate = -1});
        add_column(call->arena, &schema->tables.items[schema->tables.count - 1], *row);
    }
    qr_map tables = {0};
    for (size_t i = first; i < schema->tables.count; i++)
        *qr_map_at(scratch, &tables, schema->tables.items[i].name) = &schema->tables.items[i];
    QR_EACH (row, facts.rows) {
        qr_table *table = qr_map_get(&tables, (*row)[TABLE].text);
        if (table)
            add_fact(table, *row);
    }
    return true;
}

/* Outside any transaction, so that one schema's failure does not spoil the next. */
bool qr_trino_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    schema->catalog = qr_lower(call->arena, qr_trino_catalog(call->scratch, call->address));
    qr_strings names = {0};
    if (!list_schemas(call, &names, err))
        return false;
    if (qr_trino_schema(call->address))
        QR_PUSH(call->arena, schema->search_path,
                qr_lower(call->arena, qr_trino_schema(call->address)));
    for (size_t i = 0; i < names.count; i++) {
        qr_progress_step(progress, "Reading schemas", i, names.count);
        if (describe_schema(call, names.items[i], schema, err))
            continue;
        if (err->code != QR_ERR_QUERY || names.count == 1)
            return false;
        qr_progress_notice(progress, "Skipped the schema %s: %s", names.items[i], err->message);
    }
    return true;
}

/* Most connectors list no privileges, so ask whether an insert into one table would be let in. */
bool qr_trino_can_write(qr_call *call, bool *can_write, qr_error *err)
{
    qr_buffer sql = {call->scratch}, table = {call->scratch};
    qr_put(&sql, "SELECT table_schema, table_name FROM information_schema.tables "
                 "WHERE table_type = 'BASE TABLE' AND table_schema <> 'information_schema'");
    if (qr_trino_schema(call->address))
        qr_putf(&sql, " AND table_schema = lower(%s)",
                quote(call->scratch, qr_trino_schema(call->address)));
    qr_put(&sql, " LIMIT 1");
    qr_result found;
    if (!qr_trino_begin(call, err) || !qr_trino_select(call, sql.bytes, &found, err))
        return false;
    if (!found.rows.count)
        return true;
    qr_put_name(&table, &qr_dialect_trino, (*found.rows.items)[SCHEMA].text);
    qr_put_char(&table, '.');
    qr_put_name(&table, &qr_dialect_trino, (*found.rows.items)[TABLE].text);
    const char *probe =
        qr_format(call->scratch, "EXPLAIN (TYPE VALIDATE) INSERT INTO %s SELECT * FROM %s",
                  table.bytes, table.bytes);
    /* The transaction objects only once the account's rights have been checked. */
    *can_write = qr_trino_run(call, probe, NULL, err) || err->code == QR_ERR_READ_ONLY;
    return *can_write || err->code == QR_ERR_QUERY;
}
