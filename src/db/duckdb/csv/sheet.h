/* sheet.h: one CSV file on its way to Parquet, and the steps that take it there.
 *
 * DuckDB splits the text into fields. What they mean is decided here, from every row, because
 * DuckDB's own guesses rest on a sample and fail silently. Rows are numbered from 1, header
 * included, without the empty ones.
 */
#pragma once

#include "db/duckdb/csv/cell.h"
#include "db/duckdb/session.h"

/* Ends the plain copy. If the reader does not yield it, an open quote has swallowed rows. */
#define QR_SHEET_END "\x1e(end)"
#define QR_SHEET_NO_HEADER SIZE_MAX

typedef enum {
    QR_TOTALS_CHECK,
    QR_TOTALS_SKIP,
    QR_TOTALS_KEEP
} qr_totals;

/* A cell that an error may quote. */
typedef struct {
    size_t row; /* 0 for none */
    const char *text;
} qr_example;

/* How a column fares under one reading. */
typedef struct {
    size_t fits, misfits;
    qr_example misfit;
    bool has_code_misfit; /* such as A17 among numbers */
    unsigned traits;
    int whole_digits, scale, significant_digits; /* the most of each */
    const char *unit;
    double sum, least, greatest;
} qr_tally;

typedef struct {
    const char *name;  /* "" when the header has none */
    size_t values;     /* cells that are not empty */
    unsigned readings; /* still worth trying */
    qr_tally tallies[QR_AS_TEXT];
    qr_example doubt; /* that two readings take differently */

    qr_reading reading; /* the verdict */
    const char *type;   /* to cast to; NULL for text */
    const char *comment;
} qr_sheet_column;

typedef struct {
    qr_arena *arena;
    const qr_address *address;
    const char *path, *name;
    qr_stop stop;
    qr_duckdb duck;

    /* From the address's parameters, else found out. */
    char separator;
    size_t header_row;
    unsigned readings;
    qr_totals totals;
    bool pads_short_rows, ignores_quotes;
    qr_strings missing;

    const char *copy;
    size_t usual_fields, most_fields; /* in the first rows */
    size_t chunk_bytes;               /* the most that QR_DUCKDB_CHUNK_ROWS rows take, roughly */
    const char *rows_sql;             /* yields most_fields + 1 texts, NULL past a row's end */
    size_t data_rows;
    QR_LIST(qr_sheet_column) columns;
    qr_strings notices;
} qr_sheet;

/* options.c */

QR_CHECKED bool qr_sheet_read_options(qr_sheet *sheet, qr_error *err);
bool qr_sheet_wants_text(const qr_sheet *sheet, const char *column);
bool qr_sheet_is_missing(const qr_sheet *sheet, qr_value text);
/* Sets the hint: `advice`, which ends in "add" or "Add", then how to pass `option`. */
bool qr_sheet_suggest(const qr_sheet *sheet, const char *advice, const char *option, qr_error *err);
/* "name=value", encoded for a URL. */
const char *qr_sheet_option(const qr_sheet *sheet, const char *name, const char *value);

/* text.c */

/* Writes sheet->copy in UTF-8 with one kind of line end, and finds the separator and the widths. */
QR_CHECKED bool qr_sheet_copy_text(qr_sheet *sheet, qr_error *err);

/* rows.c */

/* Finds the header and a row of totals, checks the shape of each row, and counts its cells. */
QR_CHECKED bool qr_sheet_survey(qr_sheet *sheet, qr_error *err);

/* columns.c */

qr_example qr_sheet_example(const qr_sheet *sheet, size_t row, qr_value text);
void qr_sheet_count_cell(const qr_sheet *sheet, qr_sheet_column *column, size_t row, qr_value text);
/* Gives each column its reading and its type. */
QR_CHECKED bool qr_sheet_choose_types(qr_sheet *sheet, qr_error *err);
