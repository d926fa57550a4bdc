/* options.c: the parameters with which a person settles what a file leaves open. */
#include "db/duckdb/csv/sheet.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool choose(qr_sheet *sheet, unsigned family, qr_reading reading)
{
    sheet->readings = (sheet->readings & ~family) | QR_AS(reading);
    return true;
}

/* The position of `value` among the words, or -1. */
static int position(const char *value, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (qr_equal_caseless(words[i], value))
            return i;
    return -1;
}
#define POSITION(value, ...) position(value, (const char *const[]){__VA_ARGS__, NULL})

static bool apply(qr_sheet *sheet, const char *name, const char *value)
{
    int at;
    char *end;
    if (qr_equal(name, "dates"))
        return (at = POSITION(value, "ymd", "dmy", "mdy")) >= 0 &&
               choose(sheet, QR_AS_DATES, QR_AS_YMD + at);
    if (qr_equal(name, "decimal"))
        return (at = POSITION(value, "point", "comma")) >= 0 &&
               choose(sheet, QR_AS_NUMBERS, QR_AS_POINT + at);
    if (qr_equal(name, "totals")) {
        at = POSITION(value, "skip", "keep");
        sheet->totals = at ? QR_TOTALS_KEEP : QR_TOTALS_SKIP;
        return at >= 0;
    }
    if (qr_equal(name, "short_rows"))
        return (sheet->pads_short_rows = qr_equal(value, "pad"));
    if (qr_equal(name, "quotes"))
        return (sheet->ignores_quotes = qr_equal(value, "none"));
    if (qr_equal(name, "separator")) {
        value = qr_equal(value, "tab") ? "\t" : value;
        sheet->separator = *value;
        return strlen(value) == 1 && isascii(*value) && !strchr("\"\r\n", *value);
    }
    if (qr_equal(name, "header")) {
        sheet->header_row = qr_equal(value, "none") ? QR_SHEET_NO_HEADER : strtoul(value, &end, 10);
        return qr_equal(value, "none") || (isdigit((unsigned char)*value) && !*end &&
                                           sheet->header_row && sheet->header_row < INT32_MAX);
    }
    if (qr_equal(name, "missing"))
        QR_PUSH(sheet->arena, sheet->missing, value);
    return POSITION(name, "missing", "text", "encoding") >= 0;
}

bool qr_sheet_read_options(qr_sheet *sheet, qr_error *err)
{
    sheet->readings = QR_AS(QR_AS_TEXT) - 1;
    QR_EACH (option, sheet->address->parameters) {
        if (apply(sheet, option->name, option->value))
            continue;
        qr_fail(err, QR_ERR_USAGE, "%s=%s is not an option for CSV files", option->name,
                option->value);
        return qr_hint(
            err, "The options are dates=dmy|mdy|ymd, decimal=point|comma, "
                 "separator=CHARACTER|tab, header=ROW|none, totals=skip|keep, "
                 "short_rows=pad, quotes=none, encoding=NAME, text=COLUMN and missing=VALUE.");
    }
    return true;
}

bool qr_sheet_wants_text(const qr_sheet *sheet, const char *column)
{
    QR_EACH (option, sheet->address->parameters)
        if (qr_equal(option->name, "text") && qr_equal_caseless(option->value, column))
            return true;
    return false;
}

bool qr_sheet_is_missing(const qr_sheet *sheet, qr_value text)
{
    QR_EACH (mark, sheet->missing)
        if (qr_cell_equals(text, *mark))
            return true;
    return qr_cell_is_missing(text);
}

const char *qr_sheet_option(const qr_sheet *sheet, const char *name, const char *value)
{
    qr_buffer out = {sheet->arena};
    qr_putf(&out, "%s=", name);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++)
        qr_putf(&out, isalnum(*at) || *at > 127 || strchr("_-.", *at) ? "%c" : "%%%02X", *at);
    return out.bytes;
}

bool qr_sheet_suggest(const qr_sheet *sheet, const char *advice, const char *option, qr_error *err)
{
    if (sheet->address->parameters.count)
        return qr_hint(err, "%s &%s to the options after the path.", advice, option);
    return qr_hint(err, "%s ?%s to the path, as in '%s?%s'.", advice, option,
                   strrchr(sheet->address->path, '/') + 1, option);
}
