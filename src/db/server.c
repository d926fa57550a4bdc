/* server.c: waiting on a server, and turning its listings into a schema. */
#include "db/server.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

int qr_socket_wait(int socket, int events, qr_stop stop)
{
    struct pollfd watched = {socket, (short)events};
    while (!qr_stop_due(stop))
        if (poll(&watched, 1, QR_STOP_POLL_MS) > 0)
            return watched.revents;
    return 0;
}

long qr_stop_left_ms(qr_stop stop)
{
    if (stop.deadline_ms == 0)
        return 0;
    return lround(fmin(fmax(stop.deadline_ms - qr_now_ms(), 0) + 1, INT32_MAX));
}

long long qr_rows_to_fetch(const qr_rows *rows)
{
    size_t cap = rows->limits.max_rows;
    return cap && cap < INT64_MAX ? (long long)cap + 1 : INT64_MAX;
}

static const char *copy_unless_empty(qr_arena *arena, qr_value value)
{
    return value.length ? qr_copy(arena, value.text) : NULL;
}

static void read_column(qr_arena *arena, const qr_listings *listings, const qr_value *row,
                        qr_table *table)
{
    qr_column column = {
        .name = qr_copy(arena, row[QR_COLUMN_NAME].text),
        .declared_type = qr_copy(arena, row[QR_COLUMN_TYPE].text),
        .not_null = qr_equal(row[QR_COLUMN_NOT_NULL].text, "1"),
        .comment = copy_unless_empty(arena, row[QR_COLUMN_COMMENT]),
        .generation = qr_copy(arena, row[QR_COLUMN_GENERATION].text),
    };
    listings->read_type(arena, row, &column);
    QR_PUSH(arena, table->columns, column);
}

static void read_key_part(qr_arena *arena, const qr_value *row, qr_table *table)
{
    bool is_first = qr_equal(row[QR_KEY_POSITION].text, "1");
    /* A part that is an expression has no name, which drops its key later. */
    const char *column = row[QR_KEY_COLUMN].text ? qr_copy(arena, row[QR_KEY_COLUMN].text) : "";
    if (qr_equal(row[QR_KEY_KIND].text, "primary")) {
        QR_PUSH(arena, table->primary_key, column);
    } else if (qr_equal(row[QR_KEY_KIND].text, "unique")) {
        if (is_first || !table->unique_keys.count)
            QR_PUSH(arena, table->unique_keys, (qr_strings){0});
        QR_PUSH(arena, table->unique_keys.items[table->unique_keys.count - 1], column);
    } else {
        if (is_first || !table->foreign_keys.count)
            QR_PUSH(
                arena, table->foreign_keys,
                (qr_foreign_key){.parent_schema = qr_copy(arena, row[QR_KEY_PARENT_SCHEMA].text),
                                 .parent_table = qr_copy(arena, row[QR_KEY_PARENT_TABLE].text)});
        qr_foreign_key *key = &table->foreign_keys.items[table->foreign_keys.count - 1];
        QR_PUSH(arena, key->columns, column);
        QR_PUSH(arena, key->parent_columns, qr_copy(arena, row[QR_KEY_PARENT_COLUMN].text));
    }
}

static qr_table read_table(qr_arena *arena, const qr_value *row)
{
    return (qr_table){
        .schema = qr_copy(arena, row[QR_TABLE_SCHEMA].text),
        .name = qr_copy(arena, row[QR_TABLE_NAME].text),
        .kind = (qr_table_kind)strtol(row[QR_TABLE_KIND].text, NULL, 10),
        .comment = copy_unless_empty(arena, row[QR_TABLE_COMMENT]),
        .row_estimate = row[QR_TABLE_ROWS].text ? strtoll(row[QR_TABLE_ROWS].text, NULL, 10) : -1,
    };
}

qr_map qr_listings_read(const qr_call *call, const qr_listings *listings, qr_progress progress,
                        qr_schema *schema)
{
    qr_map with_columns = {0};
    QR_EACH (row, listings->columns.rows)
        *qr_map_at(call->scratch, &with_columns, (*row)->text) = *row;
    qr_strings ids = {0};
    QR_EACH (row, listings->tables.rows) {
        qr_table table = read_table(call->arena, *row);
        if (!qr_address_wants(call->address, table.schema, table.name))
            continue;
        if (!qr_map_get(&with_columns, (*row)->text)) {
            qr_progress_notice(progress, "Skipped %s.%s: it has no readable columns.", table.schema,
                               table.name);
            continue;
        }
        QR_PUSH(call->arena, schema->tables, table);
        QR_PUSH(call->scratch, ids, (*row)->text);
    }

    qr_map tables = {0};
    for (size_t i = 0; i < ids.count; i++)
        *qr_map_at(call->scratch, &tables, ids.items[i]) = &schema->tables.items[i];
    QR_EACH (row, listings->columns.rows) {
        qr_table *table = qr_map_get(&tables, (*row)->text);
        if (table)
            read_column(call->arena, listings, *row, table);
    }
    QR_EACH (row, listings->keys.rows) {
        qr_table *table = qr_map_get(&tables, (*row)->text);
        if (table)
            read_key_part(call->arena, *row, table);
    }
    return tables;
}
