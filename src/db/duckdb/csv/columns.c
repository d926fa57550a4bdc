/* columns.c: one type for each column, from all of its cells.
 *
 * Each cell is tried under every reading. A reading that fits them all wins. Where two do, and
 * disagree, the file's other columns decide, or else the person must.
 */
#include "db/duckdb/csv/sheet.h"

#include <string.h>

#define EXAMPLE_BYTES 60
#define HOPELESS_MISFITS 100
#define BIGINT_DIGITS 18
#define DECIMAL_DIGITS 38
#define DOUBLE_DIGITS 17
/* Longer fractions come from printing floats, and would leave products no room. */
#define MAX_EXACT_SCALE 9
/* A spreadsheet's day numbers for 1954 to 2064. */
#define FIRST_SERIAL_DAY 20000
#define LAST_SERIAL_DAY 60000

qr_example qr_sheet_example(const qr_sheet *sheet, size_t row, qr_value text)
{
    char *copy = qr_copy_bytes(sheet->arena, text.text, QR_MIN(text.length, 2 * EXAMPLE_BYTES));
    copy[qr_utf8_prefix(copy, EXAMPLE_BYTES)] = '\0';
    return (qr_example){row, copy};
}

/* A17, 12b, PC 17599 and 5+ are; "about 3", "unknown" and #DIV/0! are not. */
static bool looks_like_code(qr_value text)
{
    bool has_digit = false, has_space = false, has_lower = false;
    for (size_t i = 0; i < text.length; i++) {
        has_digit |= text.text[i] >= '0' && text.text[i] <= '9';
        has_lower |= text.text[i] >= 'a' && text.text[i] <= 'z';
        has_space |= text.text[i] == ' ';
    }
    return has_digit && !(has_space && has_lower) && text.text[text.length - 1] != '!';
}

static void count_fit(qr_tally *tally, const qr_cell *cell)
{
    tally->least = tally->fits ? QR_MIN(tally->least, cell->number) : cell->number;
    tally->greatest = QR_MAX(tally->greatest, cell->number);
    tally->sum += cell->number;
    tally->fits++;
    tally->traits |= cell->traits;
    tally->whole_digits = QR_MAX(tally->whole_digits, cell->whole_digits);
    tally->scale = QR_MAX(tally->scale, cell->scale);
    tally->significant_digits = QR_MAX(tally->significant_digits, cell->significant_digits);
    tally->unit = cell->unit ? cell->unit : tally->unit;
}

static void count_misfit(const qr_sheet *sheet, qr_tally *tally, size_t row, qr_value text)
{
    if (!tally->misfits++)
        tally->misfit = qr_sheet_example(sheet, row, text);
    tally->has_code_misfit = tally->has_code_misfit || looks_like_code(text);
}

void qr_sheet_count_cell(const qr_sheet *sheet, qr_sheet_column *column, size_t row, qr_value text)
{
    column->values++;
    if (!column->readings || qr_sheet_is_missing(sheet, text))
        return;
    qr_cell cells[2];
    const qr_cell *last = NULL; /* that fitted */
    for (qr_reading reading = 0; reading < QR_AS_TEXT; reading++) {
        if (!(column->readings & QR_AS(reading)))
            continue;
        qr_tally *tally = &column->tallies[reading];
        qr_cell *next = &cells[last == cells];
        bool fits = last && last->readings & QR_AS(reading);
        if (!fits && (fits = qr_cell_read(text, reading, next))) {
            if (last && !column->doubt.row &&
                (last->length != next->length || memcmp(last->text, next->text, last->length) != 0))
                column->doubt = qr_sheet_example(sheet, row, text);
            last = next;
        }
        if (fits && (!last->unit || !tally->unit || last->unit == tally->unit))
            count_fit(tally, last);
        else
            count_misfit(sheet, tally, row, text);
        if (tally->misfits > HOPELESS_MISFITS + 4 * tally->fits)
            column->readings &= ~QR_AS(reading);
    }
}

static bool holds_codes(const qr_tally *tally)
{
    return tally->traits & QR_CELL_CODE || (tally->traits & QR_CELL_SPACED && !tally->scale);
}

/* The readings that fit every cell. */
static unsigned perfect_readings(const qr_sheet_column *column)
{
    unsigned readings = 0;
    for (qr_reading reading = 0; reading < QR_AS_TEXT; reading++) {
        const qr_tally *tally = &column->tallies[reading];
        readings |= tally->fits && !tally->misfits && !holds_codes(tally) ? QR_AS(reading) : 0;
    }
    return readings;
}

static bool is_single(unsigned readings)
{
    return readings && !(readings & (readings - 1));
}

static bool fail_cell(const qr_sheet *sheet, const qr_sheet_column *column, qr_example cell,
                      const char *problem, qr_error *err)
{
    return qr_fail(err, QR_ERR_INPUT, "%s, row %zu, column \"%s\": \"%s\" %s", sheet->name,
                   cell.row, column->name, cell.text, problem);
}

static void notice(qr_sheet *sheet, const qr_sheet_column *column, const char *remark)
{
    QR_PUSH(sheet->arena, sheet->notices,
            qr_format(sheet->arena, "%s: column \"%s\" %s.", sheet->name, column->name, remark));
}

/* No reading fits. As text, amounts and dates would sort and compare wrongly, so a stray cell among
 * them is an error. Whole numbers beside the likes of A17 are codes. */
static bool check_text(qr_sheet *sheet, const qr_sheet_column *column, qr_error *err)
{
    const qr_tally *best = column->tallies;
    for (const qr_tally *tally = best; tally < column->tallies + QR_AS_TIME; tally++)
        best = tally->fits > best->fits ? tally : best;
    if (!best->misfits || best->fits < best->misfits || holds_codes(best))
        return true;
    bool is_number = best <= &column->tallies[QR_AS_COMMA];
    if (is_number && !best->scale && !best->unit && best->has_code_misfit) {
        notice(
            sheet, column,
            qr_format(sheet->arena, "is text, because row %zu is not a number", best->misfit.row));
        return true;
    }
    fail_cell(sheet, column, best->misfit,
              is_number ? "is not a number like the others" : "is not a date like the others", err);
    const char *advice = qr_format(
        sheet->arena, "%s it, or read it as no value with %s. To keep the column as text, add",
        best->misfit.row == sheet->header_row + 1 ? "If this row is the header, use header=ROW; if "
                                                    "it holds units, remove it. Else correct"
                                                  : "Correct",
        qr_sheet_option(sheet, "missing", best->misfit.text));
    return qr_sheet_suggest(sheet, advice, qr_sheet_option(sheet, "text", column->name), err);
}

static bool fail_doubt(const qr_sheet *sheet, const qr_sheet_column *column, unsigned readings,
                       qr_error *err)
{
    if (readings & QR_AS_NUMBERS) {
        fail_cell(sheet, column, column->doubt, "may have decimals or thousands", err);
        return qr_sheet_suggest(sheet, "Name the decimal mark (point or comma): add",
                                "decimal=point", err);
    }
    fail_cell(sheet, column, column->doubt, "can be read as more than one date", err);
    return qr_sheet_suggest(sheet, "Give the order of day, month and year (dmy, mdy or ymd): add",
                            "dates=dmy", err);
}

/* `proven` holds the readings that alone fit some column of the file. */
static bool choose_reading(qr_sheet *sheet, qr_sheet_column *column, unsigned proven, qr_error *err)
{
    unsigned readings = perfect_readings(column);
    column->reading = QR_AS_TEXT;
    if (!readings)
        return check_text(sheet, column, err);
    if (column->doubt.row && !is_single(readings)) {
        if (is_single(readings & proven))
            readings &= proven;
        else if (readings & QR_AS_NUMBERS && sheet->separator == ',' &&
                 !strchr(column->doubt.text, ','))
            readings = QR_AS(QR_AS_POINT);
        else
            return fail_doubt(sheet, column, readings, err);
    }
    column->reading = __builtin_ctz(readings);
    return true;
}

static const char *number_type(qr_arena *arena, const qr_tally *tally)
{
    /* Tools that lack whole numbers with gaps write 12 as 12.0. */
    int scale = tally->scale == 1 && !(tally->traits & QR_CELL_FRACTION) ? 0 : tally->scale;
    if (tally->traits & QR_CELL_FLOAT)
        return "DOUBLE";
    if (tally->whole_digits + scale > DECIMAL_DIGITS)
        return scale ? "DOUBLE" : NULL;
    if (scale > MAX_EXACT_SCALE && tally->significant_digits <= DOUBLE_DIGITS)
        return "DOUBLE";
    if (!scale && tally->whole_digits <= BIGINT_DIGITS)
        return "BIGINT";
    /* DuckDB parses narrow decimals a hundred times faster, but lets their products overflow. */
    if (tally->whole_digits + scale <= BIGINT_DIGITS)
        return qr_format(arena, "DECIMAL(18, %d)::DECIMAL(38, %d)", scale, scale);
    return qr_format(arena, "DECIMAL(38, %d)", scale);
}

static bool holds_day_numbers(qr_arena *arena, const char *column, const qr_tally *tally)
{
    const char *name = qr_lower(arena, column);
    return (qr_starts_with(name, "date") || qr_ends_with(name, "date") ||
            qr_ends_with(name, "_on") || qr_ends_with(name, "_at")) &&
           tally->least >= FIRST_SERIAL_DAY && tally->greatest <= LAST_SERIAL_DAY;
}

static void type_numbers(qr_sheet *sheet, qr_sheet_column *column, const qr_tally *tally)
{
    column->type = number_type(sheet->arena, tally);
    if (!column->type) {
        column->reading = QR_AS_TEXT;
    } else if (tally->unit) {
        column->comment = qr_format(sheet->arena, "in %s", tally->unit);
    } else if (holds_day_numbers(sheet->arena, column->name, tally)) {
        column->comment = "days since 1899-12-30";
        notice(sheet, column, "holds numbers that look like a spreadsheet's days since 1899-12-30");
    }
}

static bool type_dates(qr_sheet *sheet, qr_sheet_column *column, unsigned traits, qr_error *err)
{
    if (traits & QR_CELL_LOCAL_TIME && traits & QR_CELL_ZONED_TIME) {
        qr_fail(err, QR_ERR_INPUT, "%s, column \"%s\": only some of the times have a time zone",
                sheet->name, column->name);
        return qr_sheet_suggest(sheet, "Give all or none a zone. To keep the column as text, add",
                                qr_sheet_option(sheet, "text", column->name), err);
    }
    if (traits & QR_CELL_SHORT_YEAR)
        notice(sheet, column, "has two-digit years, which are read as 1969 to 2068");
    column->type = traits & QR_CELL_ZONED_TIME   ? "TIMESTAMPTZ"
                   : traits & QR_CELL_LOCAL_TIME ? "TIMESTAMP"
                                                 : "DATE";
    return true;
}

bool qr_sheet_choose_types(qr_sheet *sheet, qr_error *err)
{
    unsigned proven = 0;
    QR_EACH (column, sheet->columns) {
        /* Between commas, 10.100.200.101 is an address rather than ten billion. */
        qr_tally *as_comma = &column->tallies[QR_AS_COMMA];
        if (sheet->separator == ',' && !as_comma->scale &&
            as_comma->fits > column->tallies[QR_AS_POINT].fits &&
            sheet->readings & QR_AS(QR_AS_POINT))
            as_comma->traits |= QR_CELL_CODE;
        proven |= is_single(perfect_readings(column)) ? perfect_readings(column) : 0;
    }
    if ((proven & QR_AS_NUMBERS) == QR_AS_NUMBERS) {
        qr_fail(err, QR_ERR_INPUT,
                "%s has decimal points in one column and decimal commas in another", sheet->name);
        return qr_sheet_suggest(sheet, "Name the decimal mark (point or comma): add",
                                "decimal=point", err);
    }
    QR_EACH (column, sheet->columns) {
        if (!choose_reading(sheet, column, proven, err))
            return false;
        if (QR_AS(column->reading) & QR_AS_NUMBERS)
            type_numbers(sheet, column, &column->tallies[column->reading]);
        else if (column->reading == QR_AS_TIME || column->reading == QR_AS_BOOLEAN)
            column->type = column->reading == QR_AS_TIME ? "TIME" : "BOOLEAN";
        else if (column->reading != QR_AS_TEXT &&
                 !type_dates(sheet, column, column->tallies[column->reading].traits, err))
            return false;
    }
    return true;
}
