/* error.c: filling a qr_error. */
#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *qr_code_name(qr_code code)
{
    static const char *const names[] = {
#define QR_CODE_NAME(constant, name) name,
        QR_CODES(QR_CODE_NAME)};
    return names[code];
}

enum {
    TEXT_BYTES = sizeof((qr_error){0}.message)
};

static void write_text(char *target, const char *format, va_list arguments)
{
    char text[TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    qr_utf8_scrub(text, strlen(text));
    memcpy(target, text, sizeof text);
}

static void fill(qr_error *err, qr_code code, qr_span where, const char *format, va_list arguments)
{
    write_text(err->message, format, arguments);
    err->code = code;
    err->where = where;
    err->hint[0] = '\0';
}

bool qr_fail(qr_error *err, qr_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(err, code, (qr_span){0}, format, arguments);
    va_end(arguments);
    return false;
}

bool qr_fail_at(qr_error *err, qr_code code, qr_span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(err, code, where, format, arguments);
    va_end(arguments);
    return false;
}

bool qr_hint(qr_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_text(err->hint, format, arguments);
    va_end(arguments);
    return false;
}

bool qr_explain(qr_error *err, qr_code code, const char *format, ...)
{
    qr_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    write_text(err->message, format, arguments);
    va_end(arguments);
    qr_fail_at(err, code, cause.where, "%s: %s", err->message, cause.message);
    return qr_hint(err, "%s", cause.hint);
}
