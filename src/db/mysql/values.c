/* values.c: from MySQL's text to ours. */
#include "db/mysql/mysql.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BINARY_CHARSET 63

/* MariaDB sends JSON and UUID values as strings, with a note. */
static bool has_note(const MYSQL_FIELD *field, enum mariadb_field_attr_t kind, const char *text)
{
    MARIADB_CONST_STRING note;
    return mariadb_field_attr(&note, field, kind) == 0 && note.length == strlen(text) &&
           memcmp(note.str, text, note.length) == 0;
}

qr_type qr_mysql_type(const MYSQL_FIELD *field)
{
    switch (field->type) {
    case MYSQL_TYPE_NULL:
        return QR_TYPE_UNKNOWN;
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR:
    case MYSQL_TYPE_BIT:
        return QR_TYPE_INTEGER;
    case MYSQL_TYPE_NEWDECIMAL:
        return QR_TYPE_DECIMAL;
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
        return QR_TYPE_FLOAT;
    case MYSQL_TYPE_DATE:
        return QR_TYPE_DATE;
    case MYSQL_TYPE_TIME:
        return QR_TYPE_TIME;
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
        return QR_TYPE_TIMESTAMP;
    case MYSQL_TYPE_JSON:
        return QR_TYPE_JSON;
    default:
        if (has_note(field, MARIADB_FIELD_ATTR_FORMAT_NAME, "json"))
            return QR_TYPE_JSON;
        if (has_note(field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME, "uuid"))
            return QR_TYPE_UUID;
        return field->charsetnr == BINARY_CHARSET ? QR_TYPE_BYTES : QR_TYPE_TEXT;
    }
}

/* A BIT column comes as bytes; MariaDB sends some expressions of that type, such as MAX, as digits.
 */
static void put_bits(qr_buffer *out, const MYSQL_FIELD *field, qr_value value)
{
    if (field->flags & BINARY_FLAG) {
        qr_put_bytes(out, value.text, value.length);
        return;
    }
    uint64_t number = 0;
    for (size_t i = 0; i < value.length; i++)
        number = number << 8 | (unsigned char)value.text[i];
    qr_putf(out, "%" PRIu64, number);
}

qr_value qr_mysql_value(const MYSQL_FIELD *field, qr_value value, qr_buffer *spelling)
{
    if (!value.text)
        return value;
    while (field->flags & ZEROFILL_FLAG && value.text[0] == '0' && value.text[1] >= '0' &&
           value.text[1] <= '9')
        value.text++, value.length--;

    qr_buffer_cut(spelling, 0);
    if (field->type == MYSQL_TYPE_BIT)
        put_bits(spelling, field, value);
    else if (value.type == QR_TYPE_FLOAT)
        qr_put_double(spelling, strtod(value.text, NULL));
    else if (value.type == QR_TYPE_TIME || value.type == QR_TYPE_TIMESTAMP)
        qr_put_iso_time(spelling, value.text, value.length);
    else if (value.type == QR_TYPE_BYTES)
        qr_put_hex(spelling, value.text, value.length);
    else
        return value;
    return (qr_value){qr_buffer_text(spelling), spelling->length, value.type};
}
