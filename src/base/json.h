/* json.h: Jansson values whose lifetime is an arena's. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* Gives the reference to the arena. NULL, from a constructor that failed, unwinds. */
json_t *qr_json_keep(qr_arena *arena, json_t *value);
/* `source` names the text in the error, which is QR_ERR_INPUT. */
QR_CHECKED bool qr_json_parse(qr_arena *arena, const char *bytes, size_t length, const char *source,
                              json_t **value, qr_error *err);
void qr_put_json(qr_buffer *buffer, const json_t *value); /* compact */
/* A JSON string, with invalid UTF-8 mended. The bytes may hold NUL. */
void qr_put_json_string(qr_buffer *buffer, const char *bytes, size_t length);
/* The same as a value that the arena owns, or null for NULL. */
json_t *qr_json_string(qr_arena *arena, const char *text);
json_t *qr_json_strings(qr_arena *arena, qr_strings texts);
/* Gives the reference to the array. NULL, from a constructor that failed, unwinds. */
void qr_json_append(json_t *array, json_t *value);
/* The string member `key`, or NULL. `object` may be NULL. */
const char *qr_json_text(const json_t *object, const char *key);
