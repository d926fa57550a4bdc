/* url.h: a database URL cut into its parts, as written. Parts that are absent are NULL. */
#pragma once

#include "db/driver.h"

typedef struct {
    const char *start;  /* "postgresql+psycopg://"; NULL when the text is not a URL */
    const char *scheme; /* "postgresql" */
    const char *user, *password;
    const char *place; /* "host:5432/shop", or a path */
    QR_LIST(qr_parameter) parameters;
} qr_url;

qr_url qr_url_split(qr_arena *arena, const char *text);
/* Decodes %XX; any other % stays as it is. */
char *qr_url_decode(qr_arena *arena, const char *text);
/* Escapes what would end a path, or be decoded. */
char *qr_url_encode_path(qr_arena *arena, const char *path);
/* Whether text that is not a URL looks like a mistyped one, and so may hold a password. */
bool qr_url_is_garbled(const char *text);
