/* values.c: one spelling for each kind of value, whichever engine it came from. */
#include "base/json.h"
#include "db/driver.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_zeros(qr_buffer *out, int count)
{
    for (; count > 0; count--)
        qr_put_char(out, '0');
}

/* Lays out printf's "-1.2500e+02" as "-125.0", whatever the locale's decimal point. */
static void put_scientific(qr_buffer *out, const char *scientific)
{
    char digits[DBL_DECIMAL_DIG + 1] = "";
    int count = 0;
    const char *at = scientific;
    for (; *at != 'e'; at++)
        if (isdigit((unsigned char)*at))
            digits[count++] = *at;
    while (count > 1 && digits[count - 1] == '0')
        digits[--count] = '\0';
    int exponent = (int)strtol(at + 1, NULL, 10);

    qr_put(out, *scientific == '-' ? "-" : "");
    if (exponent < -6 || exponent > 20) {
        qr_putf(out, "%c%s%se%+d", digits[0], count > 1 ? "." : "", digits + 1, exponent);
    } else if (exponent < 0) {
        qr_put(out, "0.");
        put_zeros(out, -exponent - 1);
        qr_put(out, digits);
    } else {
        int whole = QR_MIN(count, exponent + 1);
        qr_put_bytes(out, digits, whole);
        put_zeros(out, exponent + 1 - whole);
        qr_put_char(out, '.');
        qr_put(out, whole < count ? digits + whole : "0");
    }
}

static double read_double(const char *text)
{
    return strtod(text, NULL);
}

static double read_float(const char *text)
{
    return strtof(text, NULL);
}

static void put_shortest(qr_buffer *out, double number, int digits, double (*read)(const char *))
{
    if (!isfinite(number)) {
        qr_put(out, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
        return;
    }
    char text[40];
    do
        snprintf(text, sizeof text, "%.*e", digits - 1, number);
    while (read(text) != number && digits++ < DBL_DECIMAL_DIG);
    put_scientific(out, text);
}

/* Any decimal of DBL_DIG digits survives in a normal double, so shorter ones need no try. */
void qr_put_double(qr_buffer *out, double number)
{
    put_shortest(out, number, isnormal(number) ? DBL_DIG : 1, read_double);
}

void qr_put_float(qr_buffer *out, float number)
{
    put_shortest(out, number, isnormal(number) ? FLT_DIG : 1, read_float);
}

void qr_put_hex(qr_buffer *out, const void *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    qr_put(out, "\\x");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        qr_put_bytes(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
}

void qr_put_iso_time(qr_buffer *out, const char *text, size_t length)
{
    const char *end = text + length;
    bool in_time = false;
    for (const char *at = text; at < end;) {
        size_t digits = 0;
        while (at + 1 + digits < end && isdigit((unsigned char)at[1 + digits]))
            digits++;
        const char *next = at + 1 + digits;
        in_time |= *at == ':';
        if (*at == '.') {
            while (digits && at[digits] == '0')
                digits--;
            qr_put_bytes(out, at, digits ? 1 + digits : 0);
        } else {
            qr_put_char(out, *at == ' ' && digits && !in_time ? 'T' : *at);
            qr_put_bytes(out, at + 1, digits);
        }
        if (in_time && (*at == '+' || *at == '-') && digits == 2 && (next == end || *next != ':'))
            qr_put(out, ":00");
        at = next;
    }
}

static bool is_bare_json(qr_value value)
{
    if (qr_type_is_number(value.type)) /* NaN and Infinity are no JSON numbers */
        return value.length && isdigit((unsigned char)value.text[value.length - 1]);
    return value.type == QR_TYPE_BOOLEAN || value.type == QR_TYPE_JSON ||
           value.type == QR_TYPE_ARRAY;
}

void qr_put_json_value(qr_buffer *out, qr_value value)
{
    if (!value.text) {
        qr_put(out, "null");
    } else if (is_bare_json(value)) {
        qr_put_bytes(out, value.text, value.length);
    } else {
        char *text = qr_copy_bytes(out->arena, value.text, value.length);
        qr_utf8_scrub(text, value.length);
        qr_put_json(out, qr_json_keep(out->arena, json_stringn(text, value.length)));
    }
}

void qr_put_json_member(qr_buffer *out, qr_value key, qr_value value)
{
    qr_put_json_value(out, (qr_value){key.text, key.length, QR_TYPE_TEXT});
    qr_put_char(out, ':');
    qr_put_json_value(out, value);
}

static void put_interval_part(qr_buffer *out, long long count, char unit)
{
    if (count)
        qr_putf(out, "%lld%c", count, unit);
}

void qr_put_interval(qr_buffer *out, int64_t months, int64_t days, int64_t microseconds)
{
    const int64_t second = 1000000, minute = 60 * second, hour = 60 * minute;
    qr_put_char(out, 'P');
    put_interval_part(out, months / 12, 'Y');
    put_interval_part(out, months % 12, 'M');
    put_interval_part(out, days, 'D');
    if (!microseconds) {
        qr_put(out, months || days ? "" : "T0S");
        return;
    }
    qr_put_char(out, 'T');
    put_interval_part(out, microseconds / hour, 'H');
    put_interval_part(out, microseconds % hour / minute, 'M');
    long long rest = llabs(microseconds % minute);
    if (rest) {
        char seconds[32];
        int length = snprintf(seconds, sizeof seconds, "%s%lld.%06lldS",
                              microseconds < 0 ? "-" : "", rest / second, rest % second);
        qr_put_iso_time(out, seconds, length);
    }
}
