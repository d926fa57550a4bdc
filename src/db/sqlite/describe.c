/* describe.c: reading a SQLite file's tables, skipping those that cannot be read. */
#include "db/sqlite/sqlite.h"

#include <string.h>

static const char tables_sql[] =
    "SELECT name, type = 'view', sql, rootpage FROM sqlite_schema"
    " WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
    " AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"
    " ORDER BY name";

/* Each of these takes a table's name. */
static const char columns_sql[] = "SELECT name, type, \"notnull\", hidden, pk"
                                  " FROM pragma_table_xinfo(?1) WHERE hidden <> 1";
static const char unique_keys_sql[] =
    "SELECT part.seqno, part.name FROM pragma_index_list(?1) AS list,"
    " pragma_index_info(list.name) AS part WHERE list.\"unique\" AND NOT list.partial";
static const char foreign_keys_sql[] = "SELECT seq, \"table\", \"from\", \"to\""
                                       " FROM pragma_foreign_key_list(?1) ORDER BY id DESC, seq";

typedef struct {
    qr_call *call;
    sqlite3_stmt *columns, *unique_keys, *foreign_keys;
} reader;

typedef void row_reader(qr_arena *arena, sqlite3_stmt *row, qr_table *table);

/* NULL reads as "". */
static char *text_at(qr_arena *arena, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return qr_copy(arena, text ? text : "");
}

static char *utf8_at(qr_arena *arena, sqlite3_stmt *row, int column)
{
    char *text = text_at(arena, row, column);
    qr_utf8_scrub(text, strlen(text));
    return text;
}

static void read_column(qr_arena *arena, sqlite3_stmt *row, qr_table *table)
{
    qr_column column = {
        .name = text_at(arena, row, 0),
        .declared_type = utf8_at(arena, row, 1),
        .not_null = sqlite3_column_int(row, 2),
        .generation = sqlite3_column_int(row, 3) ? "" : NULL,
    };
    column.type = qr_sqlite_type(column.declared_type);
    if (qr_utf8_valid(column.name, strlen(column.name))) /* or no query could name it */
        QR_PUSH(arena, table->columns, column);

    size_t key_position = sqlite3_column_int(row, 4);
    while (table->primary_key.count < key_position)
        QR_PUSH(arena, table->primary_key, "");
    if (key_position)
        table->primary_key.items[key_position - 1] = column.name;
}

static void read_unique_key(qr_arena *arena, sqlite3_stmt *row, qr_table *table)
{
    if (sqlite3_column_int(row, 0) == 0)
        QR_PUSH(arena, table->unique_keys, (qr_strings){0});
    QR_PUSH(arena, table->unique_keys.items[table->unique_keys.count - 1], text_at(arena, row, 1));
}

static void read_foreign_key(qr_arena *arena, sqlite3_stmt *row, qr_table *table)
{
    if (sqlite3_column_int(row, 0) == 0)
        QR_PUSH(arena, table->foreign_keys,
                (qr_foreign_key){.parent_schema = "main", .parent_table = text_at(arena, row, 1)});
    qr_foreign_key *key = &table->foreign_keys.items[table->foreign_keys.count - 1];
    QR_PUSH(arena, key->columns, text_at(arena, row, 2));
    if (sqlite3_column_type(row, 3) != SQLITE_NULL)
        QR_PUSH(arena, key->parent_columns, text_at(arena, row, 3));
}

static bool read_rows(qr_call *call, sqlite3_stmt *statement, row_reader *read, qr_table *table,
                      qr_error *err)
{
    sqlite3_reset(statement);
    sqlite3_bind_text(statement, 1, table->name, -1, SQLITE_STATIC);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        read(call->arena, statement, table);
    return status == SQLITE_DONE || qr_sqlite_fail(call, err);
}

/* A lone INTEGER PRIMARY KEY is the row's id, which is never NULL. Other primary keys can be. */
static void mark_row_id(qr_table *table)
{
    QR_EACH (column, table->columns)
        column->not_null |= table->primary_key.count == 1 &&
                            column->name == table->primary_key.items[0] &&
                            qr_equal_caseless(column->declared_type, "integer");
}

/* A virtual table may show another table's rows, as a materialised view does. */
static qr_table_kind kind_of(sqlite3_stmt *row)
{
    if (sqlite3_column_int(row, 1))
        return QR_VIEW;
    return sqlite3_column_int(row, 3) ? QR_TABLE : QR_MATERIALISED_VIEW;
}

static bool read_table(const reader *self, sqlite3_stmt *row, qr_table *table, qr_error *err)
{
    qr_call *call = self->call;
    if (!qr_utf8_valid(table->name, strlen(table->name)))
        return qr_fail(err, QR_ERR_QUERY, "its name is not UTF-8");
    if (!read_rows(call, self->columns, read_column, table, err) ||
        !read_rows(call, self->unique_keys, read_unique_key, table, err) ||
        !read_rows(call, self->foreign_keys, read_foreign_key, table, err))
        return false;
    if (!table->columns.count)
        return qr_fail(err, QR_ERR_QUERY, "it has no readable columns");
    mark_row_id(table);
    qr_sqlite_read_ddl(call->arena, text_at(call->scratch, row, 2), table);
    return true;
}

/* Only files that were analysed know their sizes without counting. */
static void read_row_estimates(qr_call *call, qr_schema *schema)
{
    qr_error not_analysed;
    sqlite3_stmt *sizes;
    if (!qr_sqlite_prepare(call,
                           "SELECT tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl",
                           &sizes, NULL, &not_analysed))
        return;
    qr_map tables = {0};
    QR_EACH (table, schema->tables)
        *qr_map_at(call->scratch, &tables, table->name) = table;
    while (sqlite3_step(sizes) == SQLITE_ROW) {
        qr_table *table = qr_map_get(&tables, text_at(call->scratch, sizes, 0));
        if (table)
            table->row_estimate = sqlite3_column_int64(sizes, 1);
    }
}

static qr_word_list read_builtins(qr_call *call, sqlite3_stmt *functions)
{
    qr_buffer names = {call->arena};
    while (sqlite3_step(functions) == SQLITE_ROW)
        qr_putf(&names, " %s ", text_at(call->scratch, functions, 0));
    return names.bytes;
}

bool qr_sqlite_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    reader self = {call};
    sqlite3_stmt *tables, *builtins;
    if (!qr_sqlite_prepare(call, tables_sql, &tables, NULL, err) ||
        !qr_sqlite_prepare(call, "PRAGMA function_list", &builtins, NULL, err) ||
        !qr_sqlite_prepare(call, columns_sql, &self.columns, NULL, err) ||
        !qr_sqlite_prepare(call, unique_keys_sql, &self.unique_keys, NULL, err) ||
        !qr_sqlite_prepare(call, foreign_keys_sql, &self.foreign_keys, NULL, err))
        return false;
    schema->builtins = read_builtins(call, builtins);
    QR_PUSH(call->arena, schema->search_path, "main");

    int status;
    while ((status = sqlite3_step(tables)) == SQLITE_ROW) {
        qr_table table = {
            .schema = "main",
            .name = text_at(call->arena, tables, 0),
            .kind = kind_of(tables),
            .row_estimate = -1,
        };
        if (!qr_address_wants(call->address, table.schema, table.name))
            continue;
        if (read_table(&self, tables, &table, err))
            QR_PUSH(call->arena, schema->tables, table);
        else if (qr_stop_check(call->stop, err))
            qr_progress_notice(progress, "Skipped %s: %s.", table.name, err->message);
        else
            return false;
    }
    if (status != SQLITE_DONE)
        return qr_sqlite_fail(call, err);
    read_row_estimates(call, schema);
    return true;
}
