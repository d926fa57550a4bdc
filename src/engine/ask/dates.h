/* dates.h: today, and the days that phrases such as "last month" stand for. */
#pragma once

#include "catalog/words.h"
#include "sql/schema.h"

typedef struct {
    int year, month, day;
} qr_date;

typedef struct {
    qr_span words; /* in the question */
    qr_date first;
    qr_date after; /* the day after the last */
} qr_period;
typedef QR_LIST(qr_period) qr_periods;

/* `time_zone` NULL is this machine's. */
QR_CHECKED bool qr_date_today(qr_arena *arena, const char *time_zone, qr_date *today,
                              qr_error *err);
qr_date qr_date_add(qr_date date, int months, int days);
const char *qr_date_text(qr_arena *arena, qr_date date); /* 2027-01-31 */

bool qr_type_is_dated(qr_type type);

/* English phrases only; in other languages the model works from today's date. `week_start` is a
 * day's name in lower case. */
qr_periods qr_periods_find(qr_arena *arena, const char *question, qr_date today,
                           const char *week_start);
/* The number that a word spells ("three", "12"), or -1. */
int qr_word_number(const char *word);
