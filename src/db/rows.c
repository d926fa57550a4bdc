/* rows.c: collecting a result under its row and byte caps. */
#include "db/driver.h"

#include <string.h>

static char *copy_as_utf8(qr_arena *arena, const char *bytes, size_t length)
{
    char *copy = qr_copy_bytes(arena, bytes, length);
    qr_utf8_scrub(copy, length);
    return copy;
}

void qr_rows_add_column(qr_rows *rows, const char *name, qr_type type)
{
    qr_result_column column = {copy_as_utf8(rows->arena, name, strlen(name)), type};
    QR_PUSH(rows->arena, rows->result->columns, column);
}

bool qr_rows_add(qr_rows *rows, const qr_value *values)
{
    qr_result *result = rows->result;
    size_t count = result->columns.count;
    /* Each value counts for more than its text, or NULLs could fill the memory. */
    size_t bytes = count * sizeof *values;
    for (size_t i = 0; i < count; i++)
        bytes += values[i].text ? values[i].length : 0;

    rows->used_bytes += bytes;
    if ((rows->limits.max_rows && result->rows.count == rows->limits.max_rows) ||
        (rows->limits.max_bytes && rows->used_bytes > rows->limits.max_bytes)) {
        result->truncated = true;
        return false;
    }
    qr_value *row = QR_NEW_ARRAY(rows->arena, qr_value, count);
    for (size_t i = 0; i < count; i++) {
        row[i].type = values[i].type;
        if (!values[i].text)
            continue;
        row[i].text = copy_as_utf8(rows->arena, values[i].text, values[i].length);
        row[i].length = values[i].length;
    }
    QR_PUSH(rows->arena, result->rows, row);
    return true;
}

static qr_type type_of_values(const qr_result *result, size_t column)
{
    qr_type common = QR_TYPE_UNKNOWN;
    QR_EACH (row, result->rows) {
        qr_value value = (*row)[column];
        if (!value.text || value.type == common)
            continue;
        if (common == QR_TYPE_UNKNOWN)
            common = value.type;
        else if (qr_type_is_number(common) && qr_type_is_number(value.type))
            common = QR_TYPE_FLOAT;
        else
            return QR_TYPE_UNKNOWN;
    }
    return common;
}

void qr_rows_settle_types(qr_result *result)
{
    for (size_t i = 0; i < result->columns.count; i++)
        if (result->columns.items[i].type == QR_TYPE_UNKNOWN)
            result->columns.items[i].type = type_of_values(result, i);
}
