/* values.c: from PostgreSQL's text to ours, under the settings of transaction.c. */
#include "db/postgres/postgres.h"

#include <stdlib.h>
#include <string.h>

#define FLOAT4 700

static const qr_postgres_array_type *find_array(const qr_postgres *self, Oid type)
{
    QR_EACH (known, self->array_types)
        if (known->array == type)
            return known;
    return NULL;
}

qr_type qr_postgres_type(const qr_postgres *self, Oid type)
{
    static const struct {
        Oid oid;
        qr_type type;
    } built_in[] = {
        {25, QR_TYPE_TEXT},        {1043, QR_TYPE_TEXT},         {19, QR_TYPE_TEXT},
        {20, QR_TYPE_INTEGER},     {21, QR_TYPE_INTEGER},        {23, QR_TYPE_INTEGER},
        {26, QR_TYPE_INTEGER},     {1700, QR_TYPE_DECIMAL},      {FLOAT4, QR_TYPE_FLOAT},
        {701, QR_TYPE_FLOAT},      {16, QR_TYPE_BOOLEAN},        {17, QR_TYPE_BYTES},
        {1082, QR_TYPE_DATE},      {1083, QR_TYPE_TIME},         {1266, QR_TYPE_TIME},
        {1114, QR_TYPE_TIMESTAMP}, {1184, QR_TYPE_TIMESTAMP_TZ}, {1186, QR_TYPE_INTERVAL},
        {2950, QR_TYPE_UUID},      {114, QR_TYPE_JSON},          {3802, QR_TYPE_JSON},
    };
    for (size_t i = 0; i < QR_COUNT(built_in); i++)
        if (built_in[i].oid == type)
            return built_in[i].type;
    return self && find_array(self, type) ? QR_TYPE_ARRAY : QR_TYPE_TEXT;
}

/* Reads one element into `element`, and gives what follows it. */
static const char *read_element(const char *at, char delimiter, qr_buffer *element)
{
    bool is_quoted = *at == '"';
    qr_buffer_cut(element, 0);
    for (at += is_quoted; *at && (is_quoted ? *at != '"' : *at != delimiter && *at != '}'); at++) {
        at += *at == '\\' && at[1];
        qr_put_char(element, *at);
    }
    return at + (*at == '"');
}

/* {{1,NULL},{"a b",c}} => [[1,null],["a b","c"]] */
static void put_array(qr_buffer *out, const qr_postgres *self, Oid type, const char *at)
{
    const qr_postgres_array_type *array = find_array(self, type);
    qr_buffer element = {out->arena}, spelling = {out->arena};
    at += strcspn(at, "{"); /* past bounds such as [0:1]= */
    while (*at) {
        if (*at == '{' || *at == '}' || *at == array->delimiter) {
            qr_put_char(out, *at == '{' ? '[' : *at == '}' ? ']' : ',');
            at++;
            continue;
        }
        bool may_be_null = *at != '"';
        at = read_element(at, array->delimiter, &element);
        const char *text = qr_buffer_text(&element);
        text = may_be_null && qr_equal(text, "NULL") ? NULL : text;
        qr_put_json_value(out, qr_postgres_value(self, array->element, text, &spelling));
    }
}

qr_value qr_postgres_value(const qr_postgres *self, Oid type, const char *text, qr_buffer *spelling)
{
    qr_type family = qr_postgres_type(self, type);
    if (!text)
        return (qr_value){.type = family};
    qr_buffer_cut(spelling, 0);
    if (family == QR_TYPE_BOOLEAN)
        qr_put(spelling, *text == 't' ? "true" : "false");
    else if (type == FLOAT4)
        qr_put_float(spelling, strtof(text, NULL));
    else if (family == QR_TYPE_FLOAT)
        qr_put_double(spelling, strtod(text, NULL));
    else if (family >= QR_TYPE_TIME && family <= QR_TYPE_TIMESTAMP_TZ)
        qr_put_iso_time(spelling, text, strlen(text));
    else if (family == QR_TYPE_ARRAY)
        put_array(spelling, self, type, text);
    else
        return (qr_value){text, strlen(text), family};
    return (qr_value){qr_buffer_text(spelling), spelling->length, family};
}
