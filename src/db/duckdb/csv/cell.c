/* cell.c: numbers, dates, times and truth values, in the spellings of spreadsheets and people. */
#include "db/duckdb/csv/cell.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CELL_BYTES 80
#define MAX_EXPONENT 30
#define MIN_TELEPHONE_DIGITS 7
#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf"

typedef struct {
    const char *at, *end;
} scanner;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool sees_digit(const scanner *s)
{
    return s->at < s->end && is_digit(*s->at);
}

static bool take_char(scanner *s, char c)
{
    bool is_there = s->at < s->end && *s->at == c;
    s->at += is_there;
    return is_there;
}

/* `word` is in lower case, and matches any. */
static bool take(scanner *s, const char *word)
{
    const char *at = s->at;
    for (; *word; word++, at++)
        if (at == s->end || (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *word)
            return false;
    s->at = at;
    return true;
}

static void skip_spaces(scanner *s)
{
    while (s->at < s->end && !is_digit(*s->at) &&
           (take_char(s, ' ') || take_char(s, '\t') || take(s, NO_BREAK_SPACE) ||
            take(s, NARROW_SPACE)))
        ;
}

/* Gives how many digits it took, at most `most`. */
static int take_integer(scanner *s, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && sees_digit(s); count++)
        *value = *value * 10 + *s->at++ - '0';
    return count;
}

static void put(qr_cell *cell, char c)
{
    cell->text[cell->length++] = c;
}

static void put_text(qr_cell *cell, const char *text)
{
    while (*text)
        put(cell, *text++);
}

static void put_pair(qr_cell *cell, const char *before, int value)
{
    put_text(cell, before);
    put(cell, '0' + value / 10);
    put(cell, '0' + value % 10);
}

qr_value qr_cell_trim(qr_value text)
{
    if (!text.text)
        return text;
    scanner s = {text.text, text.text + text.length};
    skip_spaces(&s);
    for (;;) {
        if (s.end > s.at && (s.end[-1] == ' ' || s.end[-1] == '\t'))
            s.end--;
        else if (s.end - s.at >= 2 && memcmp(s.end - 2, NO_BREAK_SPACE, 2) == 0)
            s.end -= 2;
        else
            return (qr_value){s.at, s.end - s.at, text.type};
    }
}

bool qr_cell_equals(qr_value text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.text, word, text.length) == 0;
}

bool qr_cell_is_missing(qr_value text)
{
    static const char *const marks[] = {"NA", "N/A", "#N/A", "NaN", "NULL", "None", "\\N", "-"};
    for (size_t i = 0; i < QR_COUNT(marks) && text.length <= 4 && !is_digit(*text.text); i++)
        if (qr_cell_equals(text, marks[i]))
            return true;
    return false;
}

/* Numbers */

typedef struct {
    char digits[MAX_CELL_BYTES];
    int count, before_point;
} numeral;

static int take_digits(scanner *s, numeral *n)
{
    int before = n->count;
    while (sees_digit(s))
        n->digits[n->count++] = *s->at++;
    return n->count - before;
}

static bool take_minus(scanner *s)
{
    return take_char(s, '-') || take(s, "−");
}

static void take_unit(scanner *s, qr_cell *cell)
{
    static const char *const units[] = {"$", "€", "£", "¥", "₹", "₩", "₽", "%"};
    skip_spaces(s);
    for (size_t i = 0; i < QR_COUNT(units) && !cell->unit && s->at < s->end && !sees_digit(s); i++)
        cell->unit = take(s, units[i]) ? units[i] : NULL;
    skip_spaces(s);
}

/* After a space, so that seat 12G stays a code. */
static void take_unit_word(scanner *s, qr_cell *cell)
{
    static const char *const words[] = {
        "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "kr",  "zł",
        "kg",  "g",   "mg",  "t",   "lb",  "km",  "m",   "cm",  "mm",  "mi",  "ft",
        "l",   "ml",  "h",   "min", "s",   "ms",  "°C",  "°F",  "kWh", "pcs",
    };
    size_t length = s->end - s->at;
    for (size_t i = 0; length && !cell->unit && !is_digit(s->at[-1]) && i < QR_COUNT(words); i++) {
        if (strlen(words[i]) == length && memcmp(words[i], s->at, length) == 0) {
            cell->unit = words[i];
            s->at = s->end;
        }
    }
}

/* Groups have three digits; in India, all but the last have two. */
static bool take_thousands(scanner *s, char mark, numeral *n, qr_cell *cell)
{
    if (n->count < 1 || n->count > 3 || *n->digits == '0')
        return true;
    for (int last = 3;;) {
        scanner next = *s;
        bool is_space = take_char(&next, ' ');
        bool is_marked = is_space || take_char(&next, mark) || take_char(&next, '\'') ||
                         take(&next, NO_BREAK_SPACE) || take(&next, NARROW_SPACE);
        if (!is_marked || !sees_digit(&next))
            return last == 3;
        bool may_be_pair = *s->at == ',';
        *s = next;
        cell->traits |= is_space ? QR_CELL_SPACED : 0;
        last = take_digits(s, n);
        if (last != 3 && !(last == 2 && may_be_pair))
            return false;
    }
}

static int take_exponent(scanner *s)
{
    scanner next = *s;
    int exponent;
    if (!take(&next, "e"))
        return 0;
    bool is_negative = !take_char(&next, '+') && take_char(&next, '-');
    if (!take_integer(&next, 3, &exponent))
        return 0;
    *s = next;
    return is_negative ? -exponent : exponent;
}

static void put_number(qr_cell *cell, const numeral *n, int exponent)
{
    bool is_float = abs(exponent) > MAX_EXPONENT;
    int point = n->before_point + (is_float ? 0 : exponent);
    double divisor = 1;
    for (int i = QR_MIN(point - 1, 0); i < QR_MAX(point, n->count); i++) {
        char digit = i >= 0 && i < n->count ? n->digits[i] : '0';
        if (i == point)
            put(cell, '.');
        put(cell, digit);
        cell->number = cell->number * 10 + (digit - '0');
        divisor *= i >= point ? 10 : 1;
        cell->significant_digits += cell->significant_digits || digit != '0';
        cell->whole_digits += i < point && cell->significant_digits;
        cell->scale += i >= point;
        cell->traits |= i >= point && digit != '0' ? QR_CELL_FRACTION : 0;
    }
    cell->number /= *cell->text == '-' ? -divisor : divisor;
    if (is_float) {
        cell->traits |= QR_CELL_FLOAT | QR_CELL_FRACTION;
        put_text(cell, exponent < 0 ? "e-" : "e+");
        put(cell, '0' + abs(exponent) / 100);
        put_pair(cell, "", abs(exponent) % 100);
    }
}

/* -1,234.5  $-12  -$12  (12)  12-  12 €  12%  1.2E+03  inf */
static bool read_number(scanner *s, qr_reading reading, qr_cell *cell)
{
    const char *start = s->at;
    bool in_brackets = take_char(s, '('), has_plus = take_char(s, '+');
    int minus_signs = in_brackets + take_minus(s);
    take_unit(s, cell);
    minus_signs += take_minus(s);
    if (!sees_digit(s) && (take(s, "infinity") || take(s, "inf"))) {
        put_text(cell, minus_signs ? "-inf" : "inf");
        cell->traits = QR_CELL_FLOAT;
        cell->readings = QR_AS_NUMBERS;
        return !in_brackets;
    }

    numeral n;
    n.count = 0;
    take_digits(s, &n);
    if (!take_thousands(s, reading == QR_AS_POINT ? ',' : '.', &n, cell))
        return false;
    n.before_point = n.count;
    if (take_char(s, reading == QR_AS_POINT ? '.' : ',') && !take_digits(s, &n))
        return false;
    int exponent = take_exponent(s);
    if (!n.count)
        return false;
    take_unit(s, cell);
    take_unit_word(s, cell);
    minus_signs += take_minus(s);
    if (minus_signs + has_plus > 1 || (in_brackets && !take_char(s, ')')))
        return false;

    if ((n.before_point > 1 && *n.digits == '0') ||
        (has_plus && n.count == n.before_point && n.count >= MIN_TELEPHONE_DIGITS))
        cell->traits |= QR_CELL_CODE;
    if (!memchr(start, '.', s->at - start) && !memchr(start, ',', s->at - start))
        cell->readings = QR_AS_NUMBERS;
    put_text(cell, minus_signs ? "-" : "");
    put_number(cell, &n, exponent);
    return true;
}

/* Dates and times */

/* 9:30  09:30:15.25  9:30 PM */
static bool read_time(scanner *s, qr_cell *cell)
{
    int hour, minute, second = 0;
    if (!take_integer(s, 2, &hour) || !take_char(s, ':') || take_integer(s, 2, &minute) != 2 ||
        (take_char(s, ':') && take_integer(s, 2, &second) != 2))
        return false;
    const char *fraction = s->at;
    if (take_char(s, '.') && !sees_digit(s))
        return false;
    while (s->at > fraction && sees_digit(s))
        s->at++;
    const char *fraction_end = s->at;
    skip_spaces(s);
    bool is_pm = take(s, "pm");
    if (is_pm || take(s, "am")) {
        if (hour > 12)
            return false;
        hour = hour % 12 + (is_pm ? 12 : 0);
    }
    put_pair(cell, "", hour);
    put_pair(cell, ":", minute);
    put_pair(cell, ":", second);
    while (fraction < fraction_end)
        put(cell, *fraction++);
    return hour < 24 && minute < 60 && second < 60;
}

/* Z  UTC  +01  +0100  +01:00, or nothing */
static bool read_zone(scanner *s, qr_cell *cell)
{
    int hours = 0, minutes = 0;
    skip_spaces(s);
    bool is_utc = take(s, "z") || take(s, "utc") || take(s, "gmt");
    const char *sign = take_char(s, '+') ? "+" : take_char(s, '-') ? "-" : NULL;
    if (sign && take_integer(s, 2, &hours) != 2)
        return false;
    if (sign && (take_char(s, ':') || sees_digit(s)) && take_integer(s, 2, &minutes) != 2)
        return false;
    cell->traits |= is_utc || sign ? QR_CELL_ZONED_TIME : QR_CELL_LOCAL_TIME;
    if (is_utc || sign) {
        put_pair(cell, sign ? sign : "+", hours);
        put_pair(cell, ":", minutes);
    }
    return hours < 16 && minutes < 60;
}

typedef struct {
    int value, digits; /* no digits in the name of a month */
} date_part;

static bool take_date_part(scanner *s, date_part *part)
{
    static const char *const months[][2] = {
        {"jan", "uary"},   {"feb", "ruary"}, {"mar", "ch"},    {"apr", "il"},
        {"may", ""},       {"jun", "e"},     {"jul", "y"},     {"aug", "ust"},
        {"sep", "tember"}, {"oct", "ober"},  {"nov", "ember"}, {"dec", "ember"},
    };
    part->digits = take_integer(s, 4, &part->value);
    for (size_t i = 0; !part->digits && i < QR_COUNT(months); i++) {
        if (take(s, months[i][0])) {
            take(s, months[i][1]);
            part->value = (int)i + 1;
            return true;
        }
    }
    return part->digits;
}

/* Gives the first character of the separator, or NUL. */
static char take_date_separator(scanner *s)
{
    char mark = s->at < s->end && strchr("-/., ", *s->at) && *s->at ? *s->at++ : '\0';
    if (mark == ',' || mark == '.')
        take_char(s, ' ');
    return mark;
}

/* The order of the parts where their spelling fixes it, else the reading's. */
static qr_reading order_of(const date_part *parts, char mark, qr_reading reading, qr_cell *cell)
{
    qr_reading fixed = parts[0].digits == 4                  ? QR_AS_YMD
                       : !parts[0].digits                    ? QR_AS_MDY
                       : !parts[1].digits                    ? QR_AS_DMY
                       : mark == '.' && parts[2].digits == 4 ? QR_AS_DMY
                                                             : QR_AS_TEXT;
    if (fixed == QR_AS_TEXT)
        return reading;
    cell->readings = QR_AS_DATES;
    return fixed;
}

static int days_in(int year, int month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

/* 2024-01-31  31/01/2024  1/31/24  31.01.2024  31 Jan 2024  January 31, 2024; then maybe a time */
static bool read_date(scanner *s, qr_reading reading, qr_cell *cell)
{
    date_part parts[3];
    char marks[2];
    for (int i = 0; i < 3; i++)
        if (!take_date_part(s, &parts[i]) || (i < 2 && !(marks[i] = take_date_separator(s))))
            return false;
    qr_reading order = order_of(parts, *marks, reading, cell);
    date_part year = parts[order == QR_AS_YMD ? 0 : 2], month = parts[order == QR_AS_MDY ? 0 : 1];
    date_part day = parts[order == QR_AS_YMD ? 2 : order == QR_AS_MDY];
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || !day.digits || day.digits > 2)
        return false;
    if (month.digits && (marks[0] != marks[1] || strchr(", ", *marks)))
        return false;
    if (year.digits == 2) {
        if (*marks == '.' && (month.digits == 1 || day.digits == 1))
            return false; /* a version, such as 1.2.10 */
        year.value += year.value < 69 ? 2000 : 1900;
        cell->traits |= QR_CELL_SHORT_YEAR;
    }
    if (!year.value || month.value < 1 || month.value > 12 || day.value < 1 ||
        day.value > days_in(year.value, month.value))
        return false;
    put_pair(cell, "", year.value / 100);
    put_pair(cell, "", year.value % 100);
    put_pair(cell, "-", month.value);
    put_pair(cell, "-", day.value);
    if (!take(s, "t") && !take(s, ", ") && !take_char(s, ' '))
        return true;
    put(cell, ' ');
    return read_time(s, cell) && read_zone(s, cell);
}

static bool read_boolean(scanner *s, qr_cell *cell)
{
    bool is_true = take(s, "true");
    put_text(cell, is_true ? "true" : "false");
    return is_true || take(s, "false");
}

bool qr_cell_read(qr_value text, qr_reading reading, qr_cell *cell)
{
    scanner s = {text.text, text.text + text.length};
    memset(&cell->length, 0, sizeof *cell - offsetof(qr_cell, length));
    cell->readings = QR_AS(reading);
    if (text.length > MAX_CELL_BYTES)
        return false;
    bool fits = QR_AS(reading) & QR_AS_NUMBERS ? read_number(&s, reading, cell)
                : QR_AS(reading) & QR_AS_DATES ? read_date(&s, reading, cell)
                : reading == QR_AS_TIME        ? read_time(&s, cell)
                                               : read_boolean(&s, cell);
    return fits && s.at == s.end;
}
