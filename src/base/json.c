/* json.c: Jansson and arenas. */
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

static void release_value(void *value)
{
    json_decref(value);
}

json_t *qr_json_keep(qr_arena *arena, json_t *value)
{
    if (!value)
        qr_out_of_memory();
    qr_arena_defer(arena, release_value, value);
    return value;
}

bool qr_json_parse(qr_arena *arena, const char *bytes, size_t length, const char *source,
                   json_t **value, qr_error *err)
{
    json_error_t problem;
    *value = json_loadb(bytes ? bytes : "", length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!*value)
        return qr_fail(err, QR_ERR_INPUT, "%s is not valid JSON: %s", source, problem.text);
    qr_json_keep(arena, *value);
    return true;
}

void qr_put_json(qr_buffer *buffer, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text)
        qr_out_of_memory();
    qr_arena_defer(buffer->arena, free, text);
    qr_put(buffer, text);
}

static json_t *mended_string(qr_arena *arena, const char *bytes, size_t length)
{
    char *copy = qr_copy_bytes(arena, bytes, length);
    qr_utf8_scrub(copy, length);
    return qr_json_keep(arena, json_stringn_nocheck(copy, length));
}

json_t *qr_json_string(qr_arena *arena, const char *text)
{
    return text ? mended_string(arena, text, strlen(text)) : json_null();
}

json_t *qr_json_strings(qr_arena *arena, qr_strings texts)
{
    json_t *array = qr_json_keep(arena, json_array());
    QR_EACH (text, texts)
        qr_json_append(array, json_incref(qr_json_string(arena, *text)));
    return array;
}

void qr_json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        qr_out_of_memory();
}

void qr_put_json_string(qr_buffer *buffer, const char *bytes, size_t length)
{
    /* Most values need no escapes, and a result may have millions. */
    size_t plain = 0;
    while (plain < length && (unsigned char)bytes[plain] >= ' ' && bytes[plain] != '"' &&
           bytes[plain] != '\\')
        plain++;
    if (plain < length || !qr_utf8_valid(bytes, length)) {
        qr_put_json(buffer, mended_string(buffer->arena, bytes, length));
        return;
    }
    qr_put_char(buffer, '"');
    qr_put_bytes(buffer, bytes, length);
    qr_put_char(buffer, '"');
}

const char *qr_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
