/* describe.c: what a MySQL account may read, from information_schema.
 *
 * Its tables are never joined here: MariaDB builds each one anew for every row of the other.
 */
#include "db/mysql/mysql.h"

#include <string.h>

/* Each query has a %s for the condition on table_schema. */
#define TABLE_ID "CONCAT(CHAR_LENGTH(table_schema), ' ', table_schema, table_name)"

/* These engines show other tables' rows, as materialised views do. */
static const char tables_sql[] =
    "SELECT " TABLE_ID ", table_schema, table_name,"
    " CASE WHEN table_type = 'VIEW' THEN 1"
    "  WHEN engine IN ('MRG_MyISAM', 'FEDERATED', 'CONNECT', 'SPIDER') THEN 2 ELSE 0 END,"
    " IF(table_type = 'VIEW', NULL, table_comment), table_rows"
    " FROM information_schema.tables WHERE %s AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')"
    " ORDER BY CAST(table_schema AS BINARY), CAST(table_name AS BINARY)";

static const char columns_sql[] =
    "SELECT " TABLE_ID
    ", column_name, CAST(column_type AS CHAR), is_nullable = 'NO', CAST(column_comment AS CHAR),"
    " NULLIF(CAST(generation_expression AS CHAR), ''), CAST(data_type AS CHAR)"
    " FROM information_schema.columns WHERE %s AND FIND_IN_SET('select', privileges) ORDER BY "
    "ordinal_position";
enum {
    COLUMN_DATA_TYPE = QR_COLUMN_FIELDS
};

/* A key that is not foreign and not called PRIMARY is unique. */
static const char keys_sql[] =
    "SELECT " TABLE_ID " AS id, CASE WHEN referenced_table_name IS NOT NULL THEN 'foreign'"
    "  WHEN constraint_name = 'PRIMARY' THEN 'primary' ELSE 'unique' END AS kind,"
    " ordinal_position, column_name, referenced_table_schema, referenced_table_name, "
    "referenced_column_name"
    " FROM information_schema.key_column_usage WHERE %s"
    " ORDER BY kind, CAST(constraint_name AS BINARY), ordinal_position";

/* The definition is empty without the right SHOW VIEW. */
static const char views_sql[] =
    "SELECT " TABLE_ID
    ", NULLIF(CAST(view_definition AS CHAR), '') FROM information_schema.views WHERE %s";

/* enum('a','it''s') */
static void read_labels(qr_arena *arena, qr_column *column)
{
    for (const char *at = column->declared_type; (at = strchr(at, '\''));) {
        qr_buffer label = {arena};
        for (at++; *at && (*at != '\'' || at[1] == '\''); at++) {
            bool is_escaped = *at == '\\' && at[1];
            at += is_escaped || *at == '\'';
            qr_put_char(&label, is_escaped && *at == 'n'   ? '\n'
                                : is_escaped && *at == 'r' ? '\r'
                                                           : *at);
        }
        QR_PUSH(arena, column->labels, qr_buffer_text(&label));
        at += *at != '\0';
    }
}

static void read_type(qr_arena *arena, const qr_value *row, qr_column *column)
{
    static const qr_word_list names[] = {
        [QR_TYPE_INTEGER] = " tinyint smallint mediumint int bigint bit year ",
        [QR_TYPE_DECIMAL] = " decimal ",
        [QR_TYPE_FLOAT] = " float double ",
        [QR_TYPE_TEXT] = " char varchar tinytext text mediumtext longtext enum set ",
        [QR_TYPE_BYTES] = " binary varbinary tinyblob blob mediumblob longblob ",
        [QR_TYPE_DATE] = " date ",
        [QR_TYPE_TIME] = " time ",
        [QR_TYPE_TIMESTAMP] = " datetime timestamp ",
        [QR_TYPE_UUID] = " uuid ",
        [QR_TYPE_JSON] = " json ",
    };
    for (size_t type = 0; type < QR_COUNT(names); type++)
        if (qr_word_listed(names[type], row[COLUMN_DATA_TYPE].text))
            column->type = (qr_type)type;
    if (qr_equal(row[COLUMN_DATA_TYPE].text, "enum"))
        read_labels(arena, column);
}

/* The chosen schemas, or else the URL's database, or else all but the server's own. */
static const char *schema_condition(const qr_call *call)
{
    if (!call->address->schemas.count)
        return call->address->database ? "table_schema = DATABASE()"
                                       : "table_schema NOT IN ('information_schema', 'mysql', "
                                         "'performance_schema', 'sys')";
    qr_buffer out = {call->scratch};
    QR_EACH (schema, call->address->schemas) {
        qr_put(&out, out.length ? ", " : "table_schema IN (");
        qr_put_string(&out, &qr_dialect_mysql, *schema);
    }
    qr_put(&out, ")");
    return out.bytes;
}

static bool list(qr_call *call, const char *sql, qr_result *result, qr_error *err)
{
    return qr_mysql_list(call, qr_format(call->scratch, sql, schema_condition(call)), result, err);
}

static const char *without_backticks(qr_arena *arena, const char *text)
{
    qr_buffer out = {arena};
    for (; *text; text++)
        if (*text != '`')
            qr_put_char(&out, *text);
    return qr_buffer_text(&out);
}

/* The server lists neither the columns that an account cannot read nor their keys. Only SHOW GRANTS
 * tells which tables may have some, for information_schema leaves out what roles grant:
 *
 *   GRANT SELECT (`id`, `name`) ON `hr`.`staff` TO `ann`@`%`
 */
static void mark_partly_readable(qr_call *call, const qr_result *grants, qr_schema *schema)
{
    qr_strings of_columns = {0};
    QR_EACH (row, grants->rows)
        if (strstr((*row)->text, "SELECT ("))
            QR_PUSH(call->scratch, of_columns, without_backticks(call->scratch, (*row)->text));
    QR_EACH (table, schema->tables) {
        const char *object = without_backticks(
            call->scratch, qr_format(call->scratch, " ON %s.%s TO ", table->schema, table->name));
        QR_EACH (grant, of_columns)
            table->partly_readable |= strstr(*grant, object) != NULL;
        if (table->partly_readable)
            QR_PUSH(call->arena, table->foreign_keys, qr_unreadable_key("(unknown)"));
    }
}

bool qr_mysql_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    qr_listings listings = {.read_type = read_type};
    qr_result views, current, grants;
    if (!list(call, tables_sql, &listings.tables, err) ||
        !list(call, columns_sql, &listings.columns, err) ||
        !list(call, keys_sql, &listings.keys, err) || !list(call, views_sql, &views, err) ||
        !qr_mysql_list(call, "SHOW GRANTS", &grants, err) ||
        !qr_mysql_list(call, "SELECT DATABASE()", &current, err))
        return false;
    if (current.rows.items[0]->text)
        QR_PUSH(call->arena, schema->search_path,
                qr_copy(call->arena, current.rows.items[0]->text));

    qr_map tables = qr_listings_read(call, &listings, progress, schema);
    mark_partly_readable(call, &grants, schema);
    QR_EACH (row, views.rows) {
        qr_table *view = qr_map_get(&tables, (*row)->text);
        if (view)
            view->definition = qr_copy(call->arena, (*row)[1].text);
    }
    return true;
}
