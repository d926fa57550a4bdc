/* values.c: from Trino's JSON to exact text.
 *
 * Nothing is lost to JSON's numbers: decimals come as strings, a BIGINT fits Jansson's integer, and
 * a DOUBLE is written with digits that read back as itself.
 */
#include "db/trino/client.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#define MICROSECONDS_PER_S 1000000

qr_type qr_trino_type_named(const char *name)
{
    static const struct {
        const char *name;
        qr_type type;
    } types[] = {
        {"boolean", QR_TYPE_BOOLEAN},
        {"tinyint", QR_TYPE_INTEGER},
        {"smallint", QR_TYPE_INTEGER},
        {"integer", QR_TYPE_INTEGER},
        {"bigint", QR_TYPE_INTEGER},
        {"decimal", QR_TYPE_DECIMAL},
        {"real", QR_TYPE_FLOAT},
        {"double", QR_TYPE_FLOAT},
        {"varchar", QR_TYPE_TEXT},
        {"char", QR_TYPE_TEXT},
        {"ipaddress", QR_TYPE_TEXT},
        {"varbinary", QR_TYPE_BYTES},
        {"date", QR_TYPE_DATE},
        {"time", QR_TYPE_TIME},
        {"timestamp", QR_TYPE_TIMESTAMP},
        {"interval", QR_TYPE_INTERVAL},
        {"uuid", QR_TYPE_UUID},
        {"json", QR_TYPE_JSON},
        {"map", QR_TYPE_JSON},
        {"row", QR_TYPE_JSON},
        {"array", QR_TYPE_ARRAY},
    };
    size_t length = name ? strcspn(name, "( ") : 0;
    for (size_t i = 0; length && i < QR_COUNT(types); i++) {
        if (strlen(types[i].name) != length || strncasecmp(types[i].name, name, length) != 0)
            continue;
        bool has_zone = types[i].type == QR_TYPE_TIMESTAMP && qr_ends_with(name, " with time zone");
        return has_zone ? QR_TYPE_TIMESTAMP_TZ : types[i].type;
    }
    return QR_TYPE_UNKNOWN;
}

static const json_t *argument(const json_t *signature, size_t index)
{
    return json_object_get(json_array_get(json_object_get(signature, "arguments"), index), "value");
}

static void put_array(qr_buffer *out, const json_t *signature, const json_t *array)
{
    qr_put_char(out, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        qr_put(out, i ? "," : "");
        qr_put_json_value(
            out, qr_trino_spell(out->arena, argument(signature, 0), json_array_get(array, i)));
    }
    qr_put_char(out, ']');
}

static void put_map(qr_buffer *out, const json_t *signature, const json_t *map)
{
    const char *key, *comma = "";
    json_t *value;
    qr_put_char(out, '{');
    json_object_foreach ((json_t *)map, key, value) {
        qr_put(out, comma);
        qr_put_json_member(out, (qr_value){key, strlen(key)},
                           qr_trino_spell(out->arena, argument(signature, 1), value));
        comma = ",";
    }
    qr_put_char(out, '}');
}

static const char *field_name(const json_t *signature, size_t index)
{
    return qr_json_text(json_object_get(argument(signature, index), "fieldName"), "name");
}

/* An object, or an array if some field has no name. */
static void put_row(qr_buffer *out, const json_t *signature, const json_t *fields)
{
    bool has_names = true;
    for (size_t i = 0; i < json_array_size(fields); i++)
        has_names &= field_name(signature, i) != NULL;
    qr_put_char(out, has_names ? '{' : '[');
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *name = field_name(signature, i);
        const json_t *type = json_object_get(argument(signature, i), "typeSignature");
        qr_value value = qr_trino_spell(out->arena, type, json_array_get(fields, i));
        qr_put(out, i ? "," : "");
        if (has_names)
            qr_put_json_member(out, (qr_value){name, strlen(name)}, value);
        else
            qr_put_json_value(out, value);
    }
    qr_put_char(out, has_names ? '}' : ']');
}

static void put_bytes(qr_buffer *out, const char *base64, size_t length)
{
    unsigned char *bytes = qr_alloc(out->arena, length + 1, 1);
    size_t count;
    if (sodium_base642bin(bytes, length, base64, length, NULL, &count, NULL,
                          sodium_base64_VARIANT_ORIGINAL) == 0)
        qr_put_hex(out, bytes, count);
    else
        qr_put_bytes(out, base64, length);
}

/* Trino sends a region without its offset: "2024-03-01T10:00:00[Europe/Paris]". */
static void put_zoned(qr_buffer *out, const char *text)
{
    const char *zone = strrchr(text, ' ');
    qr_put_iso_time(out, text, zone ? (size_t)(zone - text) : strlen(text));
    if (zone)
        qr_putf(out,
                strchr("+-", zone[1])    ? "%s"
                : qr_equal(zone, " UTC") ? "+00:00"
                                         : "[%s]",
                zone + 1);
}

/* "-1-2" is years and months; "-3 04:05:06.789" is days and a time. */
static void put_interval(qr_buffer *out, const char *text)
{
    int64_t sign = *text == '-' ? -1 : 1, parts[5] = {0};
    size_t count = 0;
    for (char *at = (char *)text; *at && count < QR_COUNT(parts);)
        parts[count++] = sign * strtol(at + !isdigit((unsigned char)*at), &at, 10);
    if (count == 2) {
        qr_put_interval(out, parts[0] * 12 + parts[1], 0, 0);
        return;
    }
    int64_t seconds = (parts[1] * 60 + parts[2]) * 60 + parts[3];
    qr_put_interval(out, 0, parts[0], seconds * MICROSECONDS_PER_S + parts[4] * 1000);
}

static void put_text(qr_buffer *out, qr_type type, const char *text, size_t length)
{
    if (type == QR_TYPE_BYTES)
        put_bytes(out, text, length);
    else if (type == QR_TYPE_TIMESTAMP_TZ)
        put_zoned(out, text);
    else if (type == QR_TYPE_TIME || type == QR_TYPE_TIMESTAMP)
        qr_put_iso_time(out, text, length);
    else if (type == QR_TYPE_INTERVAL)
        put_interval(out, text);
    else
        qr_put_bytes(out, text, length);
}

qr_value qr_trino_spell(qr_arena *arena, const json_t *signature, const json_t *value)
{
    const char *name = qr_json_text(signature, "rawType");
    qr_type type = qr_trino_type_named(name);
    qr_buffer out = {arena};
    if (!value || json_is_null(value))
        return (qr_value){NULL, 0, type};
    if (json_is_string(value))
        put_text(&out, type, json_string_value(value), json_string_length(value));
    else if (type == QR_TYPE_FLOAT) /* a REAL's digits are the shortest for a double too */
        qr_put_double(&out, json_number_value(value));
    else if (json_is_integer(value))
        qr_putf(&out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (type == QR_TYPE_ARRAY)
        put_array(&out, signature, value);
    else if (qr_equal(name, "map"))
        put_map(&out, signature, value);
    else if (qr_equal(name, "row"))
        put_row(&out, signature, value);
    else
        qr_put_json(&out, value);
    return (qr_value){qr_buffer_text(&out), out.length, type};
}
