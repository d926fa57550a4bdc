/* cell.h: what the text of one cell may mean. Nothing here allocates. */
#pragma once

#include "db/db.h"

/* A way to read a whole column. */
typedef enum {
    QR_AS_POINT, /* 1,234.5 */
    QR_AS_COMMA, /* 1.234,5 */
    QR_AS_YMD,
    QR_AS_DMY,
    QR_AS_MDY,
    QR_AS_TIME,
    QR_AS_BOOLEAN,
    QR_AS_TEXT, /* when none of those fits */
} qr_reading;

/* Sets of readings. */
#define QR_AS(reading) (1U << (reading))
#define QR_AS_NUMBERS (QR_AS(QR_AS_POINT) | QR_AS(QR_AS_COMMA))
#define QR_AS_DATES (QR_AS(QR_AS_YMD) | QR_AS(QR_AS_DMY) | QR_AS(QR_AS_MDY))

enum {
    QR_CELL_FRACTION = 1 << 0,   /* not a whole number */
    QR_CELL_FLOAT = 1 << 1,      /* infinite, or too large or small for a decimal */
    QR_CELL_CODE = 1 << 2,       /* 00501, +4930123456: digits that are no quantity */
    QR_CELL_SPACED = 1 << 3,     /* 555 123 456: thousands, or a telephone number */
    QR_CELL_LOCAL_TIME = 1 << 4, /* a date with a time */
    QR_CELL_ZONED_TIME = 1 << 5, /* a date with a time and its offset */
    QR_CELL_SHORT_YEAR = 1 << 6, /* 69 to 99 are in the 1900s, the rest in the 2000s */
};

typedef struct {
    char text[128]; /* as DuckDB's casts take it */
    size_t length;
    unsigned traits;
    unsigned readings; /* all that give this same value */
    /* Of a number: */
    int whole_digits, scale, significant_digits;
    const char *unit; /* such as "$", "%" or "kg", as a constant; else NULL */
    double number;    /* roughly */
} qr_cell;

/* Without the spaces around it. NULL stays NULL. */
qr_value qr_cell_trim(qr_value text);
bool qr_cell_equals(qr_value text, const char *word); /* apart from ASCII case */
/* Whether this is how some program writes "no value", such as NA. */
bool qr_cell_is_missing(qr_value text);
/* False when the trimmed text cannot be read that way. */
bool qr_cell_read(qr_value text, qr_reading reading, qr_cell *cell);
