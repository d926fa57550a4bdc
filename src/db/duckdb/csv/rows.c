/* rows.c: which rows are titles, header, data and totals. No row is left out without a notice. */
#include "db/duckdb/csv/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEAD_ROWS 50
/* How far a total may be from the sum of cells that were rounded for show. */
#define TOTAL_TOLERANCE 1e-3

typedef struct {
    qr_value *cells;              /* trimmed */
    size_t fields, filled, reach; /* all cells; those not empty; up to the last of those */
} row;

typedef struct {
    qr_sheet *sheet;
    size_t number; /* of the row last read */
    bool has_ended;

    QR_LIST(row) head; /* read before the header is known */
    bool has_header;
    size_t header_fields, named_fields;

    row labelled; /* the last row, if it says "Total"; not counted until another follows */
    qr_arena *labelled_arena;
    size_t labelled_rows;
} survey;

static row measure(qr_value *cells, size_t count)
{
    row r = {cells};
    for (; r.fields < count && cells[r.fields].text; r.fields++) {
        cells[r.fields] = qr_cell_trim(cells[r.fields]);
        r.filled += cells[r.fields].length > 0;
        r.reach = cells[r.fields].length ? r.fields + 1 : r.reach;
    }
    return r;
}

static row keep(qr_arena *arena, row r)
{
    qr_value *cells = QR_NEW_ARRAY(arena, qr_value, r.fields);
    for (size_t i = 0; i < r.fields; i++)
        cells[i] =
            (qr_value){qr_copy_bytes(arena, r.cells[i].text, r.cells[i].length), r.cells[i].length};
    r.cells = cells;
    return r;
}

static qr_value first_text(row r)
{
    size_t i = 0;
    while (i + 1 < r.fields && !r.cells[i].length)
        i++;
    return r.cells[i];
}

/* The header */

static bool is_value(qr_value text)
{
    qr_cell cell;
    for (qr_reading reading = 0; reading < QR_AS_TIME; reading++)
        if (qr_cell_read(text, reading, &cell))
            return true;
    return false;
}

static bool is_year(qr_value text)
{
    return text.length == 4 && (qr_starts_with(text.text, "19") || qr_starts_with(text.text, "20"));
}

/* Names are words, or years above amounts. Others may be anything once one stands over a value. */
static bool could_be_names(const qr_sheet *sheet, row names, row below)
{
    bool has_value = false;
    for (size_t i = 0; i < names.fields; i++) {
        qr_value name = names.cells[i], under = i < below.fields ? below.cells[i] : (qr_value){""};
        bool is_word = !is_value(name) || (is_year(name) && !is_year(under));
        if (is_word && name.length && !qr_sheet_is_missing(sheet, name) && is_value(under))
            return true;
        has_value |= !is_word;
    }
    return !has_value;
}

/* A title, a note or a row of group names leaves half of the table's width empty, or lacks fields.
 * Only the first column may go unnamed, as an index does. */
static bool is_title(row r, size_t width)
{
    bool lacks_index_name = !r.cells[0].length && r.filled + 1 == width;
    return r.fields < width || (2 * r.filled <= width && !lacks_index_name);
}

static bool find_header(survey *s, qr_error *err)
{
    qr_sheet *sheet = s->sheet;
    size_t width = 0, at = 0;
    QR_EACH (r, s->head)
        width = QR_MAX(width, QR_MIN(r->reach, sheet->usual_fields));
    while (at < s->head.count && is_title(s->head.items[at], width))
        at++;
    row below = at + 1 < s->head.count ? s->head.items[at + 1] : (row){0};
    if (at == s->head.count || !could_be_names(sheet, s->head.items[at], below)) {
        qr_fail(err, QR_ERR_INPUT,
                "%s has no clear header: row %zu does not look like column names", sheet->name,
                QR_MIN(at + 1, s->head.count));
        return qr_sheet_suggest(sheet, "Give the header's row (or \"none\"): add", "header=1", err);
    }
    sheet->header_row = at + 1;
    if (at)
        QR_PUSH(sheet->arena, sheet->notices,
                qr_format(sheet->arena, "%s: row %zu is the header; what is above it is left out.",
                          sheet->name, at + 1));
    return true;
}

static void make_columns(survey *s, row header)
{
    qr_sheet *sheet = s->sheet;
    s->has_header = true;
    s->header_fields = header.fields;
    s->named_fields = header.reach;
    for (size_t i = 0; i < header.fields; i++) {
        const char *name =
            header.cells ? qr_copy_bytes(sheet->arena, header.cells[i].text, header.cells[i].length)
                         : "";
        unsigned readings = qr_sheet_wants_text(sheet, name) ? 0 : sheet->readings;
        QR_PUSH(sheet->arena, sheet->columns, (qr_sheet_column){name, .readings = readings});
    }
}

/* Totals */

static bool says_total(row r)
{
    static const char *const labels[] = {
        "total",  "totals",         "grand total", "subtotal", "sum",           "summe",
        "gesamt", "gesamtergebnis", "totale",      "totaal",   "total général", "total general",
        "Итого",  "合计",           "合計",        "总计",     "합계",
    };
    qr_value label = first_text(r);
    if (!label.length || (*label.text >= '0' && *label.text <= '9'))
        return false;
    label.length -= label.text[label.length - 1] == ':';
    for (size_t i = 0; i < QR_COUNT(labels); i++)
        if (qr_cell_equals(label, labels[i]))
            return true;
    return false;
}

static bool holds_a_sum(const qr_sheet *sheet, row r)
{
    qr_cell cell;
    for (size_t i = 0; i < r.reach; i++) {
        for (qr_reading reading = QR_AS_POINT; reading <= QR_AS_COMMA; reading++) {
            const qr_tally *tally = &sheet->columns.items[i].tallies[reading];
            if (tally->fits > 1 && tally->sum != 0 && qr_cell_read(r.cells[i], reading, &cell) &&
                fabs(cell.number - tally->sum) <= TOTAL_TOLERANCE * fabs(tally->sum))
                return true;
        }
    }
    return false;
}

static void count_row(qr_sheet *sheet, size_t number, row r)
{
    sheet->data_rows++;
    for (size_t i = 0; i < r.reach; i++)
        if (r.cells[i].length)
            qr_sheet_count_cell(sheet, &sheet->columns.items[i], number, r.cells[i]);
}

static bool settle_totals(survey *s, qr_error *err)
{
    qr_sheet *sheet = s->sheet;
    bool is_last = s->labelled.cells, is_alone = s->labelled_rows == 1;
    if (is_last &&
        (sheet->totals == QR_TOTALS_SKIP || (is_alone && holds_a_sum(sheet, s->labelled)))) {
        s->labelled_rows--;
        QR_PUSH(sheet->arena, sheet->notices,
                qr_format(sheet->arena, "%s: the last row holds totals, and is left out.",
                          sheet->name));
    } else if (is_last && is_alone) {
        qr_fail(err, QR_ERR_INPUT,
                "%s ends with a row labelled \"%s\" that is not the sum of the rows above",
                sheet->name, first_text(s->labelled).text);
        return qr_sheet_suggest(sheet, "To leave it out (or \"keep\" it as data), add",
                                "totals=skip", err);
    } else if (is_last) {
        count_row(sheet, s->number, s->labelled);
    }
    if (s->labelled_rows && sheet->totals != QR_TOTALS_KEEP)
        QR_PUSH(sheet->arena, sheet->notices,
                qr_format(sheet->arena,
                          "%s has rows labelled as totals among its data. Sums count "
                          "them too, unless you filter them out.",
                          sheet->name));
    return true;
}

/* Data */

static bool check_shape(const survey *s, size_t number, row r, qr_error *err)
{
    const qr_sheet *sheet = s->sheet;
    bool is_usual = r.fields == sheet->usual_fields && r.fields >= s->named_fields;
    bool is_short = r.fields < s->header_fields;
    if (r.reach <= s->header_fields &&
        (r.fields == s->header_fields || is_usual || (is_short && sheet->pads_short_rows)))
        return true;
    qr_fail(err, QR_ERR_INPUT,
            "%s, row %zu, which starts with \"%s\", has %s fields than the %zu of the header",
            sheet->name, number, qr_sheet_example(sheet, number, first_text(r)).text,
            is_short ? "fewer" : "more", s->header_fields);
    if (!is_short)
        return qr_hint(err, "Put quotes around any value that holds the separator.");
    return qr_sheet_suggest(sheet,
                            "Complete or remove the row. To read absent fields as empty, add",
                            "short_rows=pad", err);
}

static bool check_not_header(const qr_sheet *sheet, size_t number, row r, qr_error *err)
{
    for (size_t i = 0; i < r.reach; i++)
        if (!qr_cell_equals(r.cells[i], sheet->columns.items[i].name))
            return true;
    if (r.filled < 2)
        return true;
    qr_fail(err, QR_ERR_INPUT, "%s, row %zu, repeats the header", sheet->name, number);
    return qr_hint(err, "Remove that row, which is left when files are joined.");
}

static bool add_data(survey *s, size_t number, row r, qr_error *err)
{
    qr_sheet *sheet = s->sheet;
    if (!check_shape(s, number, r, err) || !check_not_header(sheet, number, r, err))
        return false;
    if (s->labelled.cells)
        count_row(sheet, number - 1, s->labelled);
    s->labelled.cells = NULL;
    if (sheet->totals == QR_TOTALS_KEEP || !says_total(r)) {
        count_row(sheet, number, r);
        return true;
    }
    s->labelled_rows++;
    qr_arena_release(s->labelled_arena);
    s->labelled = keep(s->labelled_arena, r);
    return true;
}

static bool settle_head(survey *s, qr_error *err)
{
    qr_sheet *sheet = s->sheet;
    if (!s->head.count) {
        qr_fail(err, QR_ERR_INPUT, "%s is empty", sheet->name);
        return qr_hint(err, "Export it again.");
    }
    if (!sheet->header_row && !find_header(s, err))
        return false;
    if (sheet->header_row == QR_SHEET_NO_HEADER) {
        sheet->header_row = 0;
        make_columns(s, (row){.fields = sheet->usual_fields});
    } else if (sheet->header_row <= s->head.count) {
        make_columns(s, s->head.items[sheet->header_row - 1]);
    } else {
        qr_fail(err, QR_ERR_INPUT, "%s has no row %zu among its first %d to be the header",
                sheet->name, sheet->header_row, HEAD_ROWS);
        return qr_hint(err, "Rows count from 1, without the empty ones.");
    }
    for (size_t i = sheet->header_row; i < s->head.count; i++)
        if (!add_data(s, i + 1, s->head.items[i], err))
            return false;
    return true;
}

static bool add_row(survey *s, row r, qr_error *err)
{
    s->has_ended = r.fields == 1 && qr_cell_equals(*r.cells, QR_SHEET_END);
    if (s->has_ended)
        return true;
    s->number++;
    if (s->has_header)
        return add_data(s, s->number, r, err);
    QR_PUSH(s->sheet->arena, s->head, keep(s->sheet->arena, r));
    return s->head.count < HEAD_ROWS || settle_head(s, err);
}

/* The reader */

/* Fields are NULL only past the end of their row, since no unquoted field is a line break. */
static const char *rows_sql(const qr_sheet *sheet)
{
    qr_arena *arena = sheet->arena;
    qr_buffer sql = {arena};
    const char *quote = sheet->ignores_quotes ? "" : "\"";
    qr_putf(&sql,
            "FROM read_csv(%s, delim = %s, quote = '%s', escape = '%s', auto_detect = false, "
            "header = false, strict_mode = true, null_padding = true, parallel = false, "
            "nullstr = chr(10), allow_quoted_nulls = false, hive_partitioning = false, columns = {",
            qr_duckdb_quote(arena, qr_duckdb_pattern(arena, sheet->copy)),
            qr_duckdb_quote(arena, (char[]){sheet->separator, '\0'}), quote, quote);
    for (size_t i = 0; i <= sheet->most_fields; i++)
        qr_putf(&sql, "c%zu: 'VARCHAR', ", i);
    qr_put(&sql, "}) WHERE false");
    for (size_t i = 0; i <= sheet->most_fields; i++)
        qr_putf(&sql, " OR trim(c%zu) <> ''", i);
    return sql.bytes;
}

static bool fail_quote(const qr_sheet *sheet, const char *place, qr_error *err)
{
    qr_fail(err, QR_ERR_INPUT, "%s, %s: a quote is not closed where its field ends", sheet->name,
            place);
    return qr_sheet_suggest(sheet,
                            "Close it, and double any quote inside a quoted field. If the file "
                            "never quotes fields, add",
                            "quotes=none", err);
}

/* DuckDB's own advice names options that querent does not have. */
static bool explain_reader(const qr_sheet *sheet, qr_error *err)
{
    const char *line = strstr(err->message, "on Line: ");
    if (!line)
        return false;
    const char *place =
        qr_format(sheet->arena, "line %ld", strtol(line + strlen("on Line: "), NULL, 10));
    const char *cause = err->message;
    if (strstr(cause, "unterminated quote"))
        return fail_quote(sheet, place, err);
    if (strstr(cause, "Invalid unicode")) {
        qr_fail(err, QR_ERR_INPUT, "%s, %s, is not UTF-8 text", sheet->name, place);
        return qr_sheet_suggest(sheet, "Save it as UTF-8, or name its encoding (or utf-16): add",
                                "encoding=windows-1252", err);
    }
    qr_fail(err, QR_ERR_INPUT, "%s, %s, %s", sheet->name, place,
            strstr(cause, "Maximum line size") ? "is longer than 2 MB"
                                               : "has more fields than the header");
    return qr_hint(err,
                   "Put quotes around any value that holds the separator, and close each quote.");
}

static bool read_rows(survey *s, qr_error *err)
{
    qr_sheet *sheet = s->sheet;
    size_t count = sheet->most_fields + 1;
    qr_duckdb_vector *vectors = QR_NEW_ARRAY(sheet->arena, qr_duckdb_vector, count);
    qr_value *cells = QR_NEW_ARRAY(sheet->arena, qr_value, count);
    qr_duckdb_cursor *cursor;
    if (!qr_duckdb_start(&sheet->duck, sheet->arena, sheet->rows_sql, &cursor, err))
        return explain_reader(sheet, err);
    while (qr_duckdb_fetch(cursor, err)) {
        if (!cursor->row_count)
            return true;
        for (size_t i = 0; i < count; i++)
            vectors[i] = qr_duckdb_column(&sheet->duck, cursor->chunk, i);
        for (uint64_t at = 0; at < cursor->row_count; at++) {
            for (size_t i = 0; i < count; i++)
                cells[i] = qr_duckdb_text(vectors[i], at);
            if (!add_row(s, measure(cells, count), err))
                return false;
        }
    }
    return explain_reader(sheet, err);
}

bool qr_sheet_survey(qr_sheet *sheet, qr_error *err)
{
    survey s = {sheet, .labelled_arena = qr_arena_child(sheet->arena)};
    sheet->rows_sql = rows_sql(sheet);
    if (!read_rows(&s, err))
        return false;
    if (!s.has_ended)
        return fail_quote(sheet, qr_format(sheet->arena, "near row %zu", QR_MAX(s.number, 1)), err);
    return (s.has_header || settle_head(&s, err)) && settle_totals(&s, err);
}
