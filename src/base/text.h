/* text.h: NUL-terminated UTF-8 strings in an arena. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name, *value;
} qr_pair;
typedef QR_LIST(qr_pair) qr_pairs;

char *qr_copy(qr_arena *arena, const char *text); /* NULL stays NULL */
char *qr_copy_bytes(qr_arena *arena, const char *bytes, size_t length);
char *qr_format(qr_arena *arena, const char *format, ...) QR_PRINTF(2, 3);
char *qr_trim(qr_arena *arena, const char *text);
char *qr_join(qr_arena *arena, qr_strings parts, const char *separator);

/* Text under construction: start with `qr_buffer out = {arena}`. */
typedef struct {
    qr_arena *arena;
    char *bytes; /* NULL until something is added; see qr_buffer_text */
    size_t length, capacity;
} qr_buffer;

void qr_put(qr_buffer *buffer, const char *text);
void qr_put_bytes(qr_buffer *buffer, const char *bytes, size_t length);
void qr_put_char(qr_buffer *buffer, char c);
void qr_putf(qr_buffer *buffer, const char *format, ...) QR_PRINTF(2, 3);
void qr_buffer_cut(qr_buffer *buffer, size_t length);
const char *qr_buffer_text(const qr_buffer *buffer);

/* NULL equals only NULL. "Caseless" ignores ASCII case alone, as SQL names do. */
bool qr_equal(const char *a, const char *b);
bool qr_equal_caseless(const char *a, const char *b);
bool qr_is_among(qr_strings texts, const char *text);
bool qr_starts_with(const char *text, const char *prefix);
bool qr_ends_with(const char *text, const char *suffix);
char *qr_lower(qr_arena *arena, const char *text); /* ASCII letters only */

bool qr_utf8_valid(const char *bytes, size_t length);
/* Overwrites each byte that is not valid UTF-8 with '?'. */
void qr_utf8_scrub(char *bytes, size_t length);
/* The length of the longest prefix of whole characters within `max_bytes`. */
size_t qr_utf8_prefix(const char *text, size_t max_bytes);
/* The form in which words are compared: no case, no accents ("Émile" gives "emile"). */
char *qr_fold(qr_arena *arena, const char *text);

/* Edits (insert, delete, replace, swap neighbours) between two strings, ignoring ASCII case.
 * Gives limit + 1 for anything farther than `limit`, and for unequal strings over 255 bytes. */
size_t qr_edit_distance(const char *a, const char *b, size_t limit);
/* The candidate that `name` is likeliest to be a misspelling of, or NULL. */
const char *qr_nearest(const char *name, qr_strings candidates);

/* 32 hexadecimal digits that identify the bytes: for cache keys and change detection. */
char *qr_digest(qr_arena *arena, const void *bytes, size_t length);
