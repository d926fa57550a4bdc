/* escapes.c: decoding backslash escapes. A bad one gives NUL, which the lexer refuses. */
#include "sql/parser/escapes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static char translate(char c, const char *from, const char *to)
{
    const char *found = strchr(from, c);
    return found ? to[found - from] : c;
}

const char *qr_unescape_simple(const char *at, qr_buffer *out)
{
    if (*at == '%' || *at == '_') /* these stay escaped, for LIKE */
        qr_put_char(out, '\\');
    qr_put_char(out, translate(*at, "bnrtZ0", "\b\n\r\t\x1a"));
    return at + 1;
}

static const char *read_digits(const char *at, size_t most, int base, unsigned long *value)
{
    char digits[9] = "";
    size_t count = 0;
    for (; count < most && isxdigit((unsigned char)at[count]); count++)
        digits[count] = at[count];
    char *end;
    *value = strtoul(digits, &end, base);
    return at + (end - digits);
}

const char *qr_unescape_numeric(const char *at, qr_buffer *out)
{
    unsigned long value;
    if (*at == 'u' || *at == 'U') {
        size_t digits = *at == 'u' ? 4 : 8;
        const char *end = read_digits(at + 1, digits, 16, &value);
        bool valid = end == at + 1 + digits && value <= 0x10FFFF;
        uint8_t bytes[4];
        qr_put_bytes(out, (char *)bytes, utf8proc_encode_char(valid ? (int32_t)value : 0, bytes));
        return end;
    }
    if (*at == 'x' && isxdigit((unsigned char)at[1]))
        at = read_digits(at + 1, 2, 16, &value);
    else if (*at >= '0' && *at <= '7')
        at = read_digits(at, 3, 8, &value);
    else
        value = (unsigned char)translate(*at++, "bfnrt", "\b\f\n\r\t");
    qr_put_char(out, (char)value);
    return at;
}
