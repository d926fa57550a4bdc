/* text.c: building, comparing and folding strings. */
#include "base/text.h"

#include <ctype.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

char *qr_copy_bytes(qr_arena *arena, const char *bytes, size_t length)
{
    char *copy = qr_alloc(arena, length + 1, 1);
    if (length)
        memcpy(copy, bytes, length);
    return copy;
}

char *qr_copy(qr_arena *arena, const char *text)
{
    return text ? qr_copy_bytes(arena, text, strlen(text)) : NULL;
}

static void reserve(qr_buffer *buffer, size_t more)
{
    if (buffer->length + more < buffer->capacity)
        return;
    size_t capacity = QR_MAX(buffer->length + more + 1, QR_MAX(buffer->capacity * 2, 64));
    char *bytes = qr_alloc(buffer->arena, capacity, 1);
    if (buffer->length)
        memcpy(bytes, buffer->bytes, buffer->length);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
}

void qr_put_bytes(qr_buffer *buffer, const char *bytes, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void qr_put(qr_buffer *buffer, const char *text)
{
    qr_put_bytes(buffer, text, strlen(text));
}

void qr_put_char(qr_buffer *buffer, char c)
{
    qr_put_bytes(buffer, &c, 1);
}

static void put_formatted(qr_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        qr_out_of_memory();
    reserve(buffer, length);
    buffer->length += vsnprintf(buffer->bytes + buffer->length, length + 1U, format, arguments);
}

void qr_putf(qr_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(buffer, format, arguments);
    va_end(arguments);
}

char *qr_format(qr_arena *arena, const char *format, ...)
{
    qr_buffer out = {arena};
    va_list arguments;
    va_start(arguments, format);
    put_formatted(&out, format, arguments);
    va_end(arguments);
    return out.bytes;
}

void qr_buffer_cut(qr_buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->bytes[length] = '\0';
    }
}

const char *qr_buffer_text(const qr_buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *qr_trim(qr_arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return qr_copy_bytes(arena, text, length);
}

char *qr_join(qr_arena *arena, qr_strings parts, const char *separator)
{
    qr_buffer out = {arena};
    reserve(&out, 0);
    for (size_t i = 0; i < parts.count; i++) {
        qr_put(&out, i ? separator : "");
        qr_put(&out, parts.items[i]);
    }
    return out.bytes;
}

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

bool qr_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool qr_equal_caseless(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return *a == *b;
}

bool qr_is_among(qr_strings texts, const char *text)
{
    QR_EACH (item, texts)
        if (qr_equal(*item, text))
            return true;
    return false;
}

bool qr_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool qr_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *qr_lower(qr_arena *arena, const char *text)
{
    char *copy = qr_copy(arena, text);
    for (char *c = copy; *c; c++)
        *c = lower(*c);
    return copy;
}

static size_t valid_length(const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length) {
        utf8proc_int32_t character;
        utf8proc_ssize_t step =
            (unsigned char)bytes[at] < 0x80
                ? 1
                : utf8proc_iterate((const uint8_t *)bytes + at, length - at, &character);
        if (step < 0)
            break;
        at += step;
    }
    return at;
}

bool qr_utf8_valid(const char *bytes, size_t length)
{
    return valid_length(bytes, length) == length;
}

void qr_utf8_scrub(char *bytes, size_t length)
{
    for (size_t at = 0; (at += valid_length(bytes + at, length - at)) < length;)
        bytes[at] = '?';
}

size_t qr_utf8_prefix(const char *text, size_t max_bytes)
{
    size_t length = strnlen(text, max_bytes);
    while (length && (text[length] & 0xC0) == 0x80)
        length--;
    return length;
}

char *qr_fold(qr_arena *arena, const char *text)
{
    char *plain = qr_lower(arena, text);
    const char *c = plain;
    while (*c && (unsigned char)*c < 0x80)
        c++;
    if (!*c)
        return plain;

    size_t length = strlen(plain);
    qr_utf8_scrub(plain, length);
    utf8proc_option_t options =
        UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK;
    utf8proc_ssize_t count = utf8proc_decompose((uint8_t *)plain, length, NULL, 0, options);
    if (count < 0)
        return plain;
    utf8proc_int32_t *folded = QR_NEW_ARRAY(arena, utf8proc_int32_t, count + 1);
    utf8proc_decompose((uint8_t *)plain, length, folded, count, options);
    utf8proc_reencode(folded, count, options);
    return (char *)folded;
}

size_t qr_edit_distance(const char *a, const char *b, size_t limit)
{
    enum {
        MAX_BYTES = 255
    };
    size_t a_length = strlen(a), b_length = strlen(b);
    if (QR_MAX(a_length, b_length) > MAX_BYTES)
        return qr_equal_caseless(a, b) ? 0 : limit + 1;
    if (QR_MAX(a_length, b_length) - QR_MIN(a_length, b_length) > limit)
        return limit + 1;

    uint16_t rows[3][MAX_BYTES + 1];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        uint16_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        size_t least = row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            int cost = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            cost = QR_MIN(cost, QR_MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1]))
                cost = QR_MIN(cost, two_above[j - 2] + 1);
            row[j] = cost;
            least = QR_MIN(least, row[j]);
        }
        if (least > limit)
            return limit + 1;
    }
    return QR_MIN(rows[a_length % 3][b_length], limit + 1);
}

const char *qr_nearest(const char *name, qr_strings candidates)
{
    const char *nearest = NULL;
    size_t limit = 1 + strlen(name) / 4, least = limit + 1;
    QR_EACH (candidate, candidates) {
        size_t distance = qr_edit_distance(name, *candidate, limit);
        if (distance < least) {
            least = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

char *qr_digest(qr_arena *arena, const void *bytes, size_t length)
{
    unsigned char digest[16];
    crypto_generichash(digest, sizeof digest, bytes, length, NULL, 0);
    char *hex = qr_alloc(arena, 2 * sizeof digest + 1, 1);
    return sodium_bin2hex(hex, 2 * sizeof digest + 1, digest, sizeof digest);
}
