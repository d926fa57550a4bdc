/* json.c: Jansson and arenas. */
#include "base/json.h"

#include <stdlib.h>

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

const char *qr_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
