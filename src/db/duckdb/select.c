/* select.c: a query's rows as exact text.
 *
 * DuckDB spells most values itself, through casts that keep the nesting:
 *
 *   SELECT price, sizes FROM t      -- DECIMAL(38, 2) and INTEGER[3]
 *   => SELECT CAST(#1 AS VARCHAR), CAST(#2 AS VARCHAR[]) FROM (SELECT price, sizes FROM t) LIMIT
 * 1001
 *
 * The LIMIT turns a full sort into a top-N. Lists, structs and maps become JSON here, because
 * DuckDB's to_json rounds decimals.
 */
#include "db/duckdb/session.h"

#include <string.h>

static const struct {
    int id;
    qr_type type;
    const char *name;
} types[] = {
    {1, QR_TYPE_BOOLEAN, "BOOLEAN"},
    {2, QR_TYPE_INTEGER, "TINYINT"},
    {3, QR_TYPE_INTEGER, "SMALLINT"},
    {4, QR_TYPE_INTEGER, "INTEGER"},
    {5, QR_TYPE_INTEGER, "BIGINT"},
    {6, QR_TYPE_INTEGER, "UTINYINT"},
    {7, QR_TYPE_INTEGER, "USMALLINT"},
    {8, QR_TYPE_INTEGER, "UINTEGER"},
    {QR_DUCKDB_UBIGINT, QR_TYPE_INTEGER, "UBIGINT"},
    {QR_DUCKDB_FLOAT, QR_TYPE_FLOAT, "FLOAT"},
    {QR_DUCKDB_DOUBLE, QR_TYPE_FLOAT, "DOUBLE"},
    {12, QR_TYPE_TIMESTAMP, "TIMESTAMP"},
    {13, QR_TYPE_DATE, "DATE"},
    {14, QR_TYPE_TIME, "TIME"},
    {QR_DUCKDB_INTERVAL, QR_TYPE_INTERVAL, "INTERVAL"},
    {16, QR_TYPE_INTEGER, "HUGEINT"},
    {QR_DUCKDB_VARCHAR, QR_TYPE_TEXT, "VARCHAR"},
    {QR_DUCKDB_BLOB, QR_TYPE_BYTES, "BLOB"},
    {19, QR_TYPE_DECIMAL, "DECIMAL"},
    {20, QR_TYPE_TIMESTAMP, "TIMESTAMP_S"},
    {21, QR_TYPE_TIMESTAMP, "TIMESTAMP_MS"},
    {22, QR_TYPE_TIMESTAMP, "TIMESTAMP_NS"},
    {23, QR_TYPE_TEXT, "ENUM"},
    {QR_DUCKDB_LIST, QR_TYPE_ARRAY, "LIST"},
    {QR_DUCKDB_STRUCT, QR_TYPE_JSON, "STRUCT"},
    {QR_DUCKDB_MAP, QR_TYPE_JSON, "MAP"},
    {27, QR_TYPE_UUID, "UUID"},
    {30, QR_TYPE_TIME, "TIME WITH TIME ZONE"},
    {31, QR_TYPE_TIMESTAMP_TZ, "TIMESTAMP WITH TIME ZONE"},
    {32, QR_TYPE_INTEGER, "UHUGEINT"},
    {QR_DUCKDB_ARRAY, QR_TYPE_ARRAY, "ARRAY"},
    {35, QR_TYPE_INTEGER, "BIGNUM"},
    {39, QR_TYPE_TIME, "TIME_NS"},
    {-1, QR_TYPE_JSON, "JSON"}, /* a VARCHAR with this alias */
};

/* A type, reduced to how its values are fetched and spelled. */
typedef struct shape {
    int id;
    qr_type type;
    const char *cast;            /* the type that is fetched */
    const char *name;            /* of a struct's field; "" in a tuple */
    QR_LIST(struct shape) parts; /* the element, the key and the value, or the fields */
} shape;

qr_type qr_duckdb_type_named(const char *name)
{
    if (qr_ends_with(name, "]"))
        return QR_TYPE_ARRAY;
    size_t length = strcspn(name, "(");
    for (size_t i = 0; i < QR_COUNT(types); i++)
        if (strlen(types[i].name) == length && strncmp(types[i].name, name, length) == 0)
            return types[i].type;
    return QR_TYPE_UNKNOWN;
}

static const char *keep_text(const qr_duckdb_library *api, qr_arena *arena, char *text)
{
    qr_arena_defer(arena, api->free, text);
    return text;
}

typedef struct {
    const qr_duckdb_library *api;
    void *handle;
} held_type;

static void drop_type(void *context)
{
    held_type *type = context;
    type->api->destroy_logical_type(&type->handle);
}

static shape shape_of(const qr_duckdb_library *api, qr_arena *arena, void *type);

static void add_fields(const qr_duckdb_library *api, qr_arena *arena, void *type, shape *whole)
{
    qr_buffer cast = {arena};
    for (uint64_t i = 0; i < api->struct_type_child_count(type); i++) {
        shape field = shape_of(api, arena, api->struct_type_child_type(type, i));
        field.name = keep_text(api, arena, api->struct_type_child_name(type, i));
        QR_PUSH(arena, whole->parts, field);
        qr_put(&cast, i ? ", " : "");
        if (*field.name)
            qr_put_name(&cast, &qr_dialect_duckdb, field.name);
        else
            qr_putf(&cast, "field%zu", (size_t)i);
        qr_putf(&cast, " %s", field.cast);
    }
    whole->cast = qr_format(arena, "STRUCT(%s)", qr_buffer_text(&cast));
    whole->type = whole->parts.count && *whole->parts.items->name ? QR_TYPE_JSON : QR_TYPE_ARRAY;
}

/* Takes the type over. */
static shape shape_of(const qr_duckdb_library *api, qr_arena *arena, void *type)
{
    held_type *held = QR_NEW(arena, held_type);
    *held = (held_type){api, type};
    qr_arena_defer(arena, drop_type, held);

    shape made = {api->get_type_id(type), QR_TYPE_TEXT, "VARCHAR"};
    for (size_t i = 0; i < QR_COUNT(types); i++) {
        if (types[i].id != made.id)
            continue;
        made.type = types[i].type;
        if (made.type == QR_TYPE_FLOAT || made.type == QR_TYPE_BYTES ||
            made.type == QR_TYPE_INTERVAL)
            made.cast = types[i].name;
    }
    if (made.type == QR_TYPE_ARRAY) {
        void *element = made.id == QR_DUCKDB_LIST ? api->list_type_child_type(type)
                                                  : api->array_type_child_type(type);
        QR_PUSH(arena, made.parts, shape_of(api, arena, element));
        made.id = QR_DUCKDB_LIST;
        made.cast = qr_format(arena, "%s[]", made.parts.items->cast);
    } else if (made.id == QR_DUCKDB_MAP) {
        QR_PUSH(arena, made.parts, shape_of(api, arena, api->map_type_key_type(type)));
        QR_PUSH(arena, made.parts, shape_of(api, arena, api->map_type_value_type(type)));
        made.cast =
            qr_format(arena, "MAP(%s, %s)", made.parts.items[0].cast, made.parts.items[1].cast);
    } else if (made.id == QR_DUCKDB_STRUCT) {
        add_fields(api, arena, type, &made);
    } else if (qr_equal(keep_text(api, arena, api->logical_type_get_alias(type)), "JSON")) {
        made.type = QR_TYPE_JSON;
    }
    return made;
}

static qr_value spell(const qr_duckdb *duck, qr_arena *arena, const shape *form,
                      qr_duckdb_vector vector, uint64_t row);

static qr_value spell_field(const qr_duckdb *duck, qr_arena *arena, const shape *whole,
                            void *vector, size_t field, uint64_t row)
{
    void *handle = duck->api.struct_vector_get_child(vector, field);
    return spell(duck, arena, &whole->parts.items[field], qr_duckdb_vector_of(duck, handle), row);
}

/* A map is stored as a list of structs, each a key and a value. */
static void put_items(const qr_duckdb *duck, qr_buffer *out, const shape *form,
                      qr_duckdb_vector vector, uint64_t row)
{
    qr_duckdb_list list = ((const qr_duckdb_list *)vector.data)[row];
    qr_duckdb_vector items =
        qr_duckdb_vector_of(duck, duck->api.list_vector_get_child(vector.handle));
    for (uint64_t i = list.offset; i < list.offset + list.length; i++) {
        qr_put(out, i > list.offset ? "," : "");
        if (form->id == QR_DUCKDB_MAP)
            qr_put_json_member(out, spell_field(duck, out->arena, form, items.handle, 0, i),
                               spell_field(duck, out->arena, form, items.handle, 1, i));
        else
            qr_put_json_value(out, spell(duck, out->arena, form->parts.items, items, i));
    }
}

static void put_fields(const qr_duckdb *duck, qr_buffer *out, const shape *form,
                       qr_duckdb_vector vector, uint64_t row)
{
    for (size_t i = 0; i < form->parts.count; i++) {
        const char *name = form->parts.items[i].name;
        qr_value value = spell_field(duck, out->arena, form, vector.handle, i, row);
        qr_put(out, i ? "," : "");
        if (form->type == QR_TYPE_JSON)
            qr_put_json_member(out, (qr_value){name, strlen(name)}, value);
        else
            qr_put_json_value(out, value);
    }
}

/* A DECIMAL(2, 2) comes as ".50", which is no JSON number. */
static void put_decimal(qr_buffer *out, qr_value number)
{
    size_t sign = *number.text == '-';
    qr_put_bytes(out, number.text, sign);
    qr_put(out, number.text[sign] == '.' ? "0" : "");
    qr_put_bytes(out, number.text + sign, number.length - sign);
}

static qr_value spell(const qr_duckdb *duck, qr_arena *arena, const shape *form,
                      qr_duckdb_vector vector, uint64_t row)
{
    qr_buffer out = {arena};
    if (qr_duckdb_is_null(vector, row))
        return (qr_value){NULL, 0, form->type};
    if (form->parts.count) {
        qr_put_char(&out, form->type == QR_TYPE_JSON ? '{' : '[');
        (form->id == QR_DUCKDB_STRUCT ? put_fields : put_items)(duck, &out, form, vector, row);
        qr_put_char(&out, form->type == QR_TYPE_JSON ? '}' : ']');
    } else if (form->id == QR_DUCKDB_FLOAT) {
        qr_put_float(&out, ((const float *)vector.data)[row]);
    } else if (form->id == QR_DUCKDB_DOUBLE) {
        qr_put_double(&out, ((const double *)vector.data)[row]);
    } else if (form->id == QR_DUCKDB_INTERVAL) {
        qr_duckdb_interval span = ((const qr_duckdb_interval *)vector.data)[row];
        qr_put_interval(&out, span.months, span.days, span.microseconds);
    } else {
        qr_value text = qr_duckdb_text(vector, row);
        if (form->type == QR_TYPE_BYTES)
            qr_put_hex(&out, text.text, text.length);
        else if (form->type == QR_TYPE_TIME || form->type == QR_TYPE_TIMESTAMP ||
                 form->type == QR_TYPE_TIMESTAMP_TZ)
            qr_put_iso_time(&out, text.text, text.length);
        else if (form->type == QR_TYPE_DECIMAL)
            put_decimal(&out, text);
        else
            return (qr_value){text.text, text.length, form->type};
    }
    return (qr_value){out.bytes, out.length, form->type};
}

/* False once the result is full. */
static bool add_chunk(const qr_duckdb_cursor *cursor, qr_arena *scratch, const shape *shapes,
                      qr_rows *rows)
{
    size_t count = rows->result->columns.count;
    qr_duckdb_vector *vectors = QR_NEW_ARRAY(scratch, qr_duckdb_vector, count);
    qr_value *values = QR_NEW_ARRAY(scratch, qr_value, count);
    for (size_t i = 0; i < count; i++)
        vectors[i] = qr_duckdb_column(cursor->duck, cursor->chunk, i);
    for (uint64_t row = 0; row < cursor->row_count; row++) {
        for (size_t i = 0; i < count; i++)
            values[i] = spell(cursor->duck, scratch, &shapes[i], vectors[i], row);
        if (!qr_rows_add(rows, values))
            return false;
    }
    return true;
}

bool qr_duckdb_prepare_query(qr_duckdb *duck, qr_arena *scratch, const char *sql,
                             qr_duckdb_cursor **cursor, qr_error *err)
{
    if (!qr_duckdb_prepare(duck, scratch, sql, cursor, err))
        return false;
    return duck->api.prepared_statement_type((*cursor)->statement) == QR_DUCKDB_SELECT ||
           qr_fail(err, QR_ERR_READ_ONLY, "only queries may run: the database is read-only");
}

bool qr_duckdb_collect(const qr_duckdb_cursor *prepared, qr_arena *scratch, const char *sql,
                       qr_rows *rows, qr_error *err)
{
    const qr_duckdb_library *api = &prepared->duck->api;
    void *statement = prepared->statement;
    size_t count = api->prepared_statement_column_count(statement);
    shape *shapes = QR_NEW_ARRAY(scratch, shape, count);
    qr_buffer wrapped = {scratch};
    for (size_t i = 0; i < count; i++) {
        const char *name =
            keep_text(api, scratch, api->prepared_statement_column_name(statement, i));
        shapes[i] =
            shape_of(api, scratch, api->prepared_statement_column_logical_type(statement, i));
        qr_rows_add_column(rows, name ? name : "", shapes[i].type);
        qr_putf(&wrapped, "%sCAST(#%zu AS %s)", i ? ", " : "SELECT ", i + 1, shapes[i].cast);
    }
    qr_putf(&wrapped, " FROM (%s\n)", sql);
    if (rows->limits.max_rows && rows->limits.max_rows < INT32_MAX)
        qr_putf(&wrapped, " LIMIT %zu", rows->limits.max_rows + 1);

    qr_duckdb_cursor *cursor;
    if (!qr_duckdb_start(prepared->duck, scratch, wrapped.bytes, &cursor, err))
        return false;
    for (qr_arena *per_chunk = qr_arena_child(scratch);; qr_arena_release(per_chunk)) {
        if (!qr_duckdb_fetch(cursor, err))
            return false;
        if (!cursor->row_count || !add_chunk(cursor, per_chunk, shapes, rows))
            return true;
    }
}

bool qr_duckdb_select(qr_duckdb *duck, const qr_call *call, const char *sql, qr_result *result,
                      qr_error *err)
{
    *result = (qr_result){0};
    qr_duckdb_cursor *prepared;
    return qr_duckdb_prepare_query(duck, call->scratch, sql, &prepared, err) &&
           qr_duckdb_collect(prepared, call->scratch, sql, &(qr_rows){call->arena, result}, err);
}
