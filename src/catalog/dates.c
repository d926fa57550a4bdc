/* dates.c: recognising dates and times that are kept as text. */
#include "catalog/profile.h"

#include <ctype.h>
#include <strings.h>

#define MAX_EXAMINED 1000

/* Where two fit, both are reported. */
static const char *const dates[] = {
    "YYYY-MM-DD",  "YYYY/MM/DD",    "YYYY.MM.DD",     "YYYYMMDD",    "DD/MM/YYYY",
    "MM/DD/YYYY",  "DD-MM-YYYY",    "MM-DD-YYYY",     "DD.MM.YYYY",  "DD/MM/YY",
    "MM/DD/YY",    "DD-Mon-YYYY",   "DD-Mon-YY",      "DD Mon YYYY", "Mon DD, YYYY",
    "Mon DD YYYY", "DD Month YYYY", "Month DD, YYYY", "YYYY-MM",
};
static const char *const times[] = {"",       " HH:MI:SS", "THH:MI:SS",   " HH:MI",
                                    "THH:MI", " HH:MI AM", " HH:MI:SS AM"};

/* Each reader takes its part from the front of `*text`, or returns false. */
static bool read_number(const char **text, size_t min_digits, size_t max_digits, int least,
                        int most)
{
    size_t digits = 0;
    int number = 0;
    for (; digits < max_digits && isdigit((unsigned char)**text); digits++)
        number = number * 10 + *(*text)++ - '0';
    return digits >= min_digits && number >= least && number <= most;
}

static bool read_month_name(const char **text, size_t max_letters)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (size_t i = 0; i < QR_COUNT(names); i++) {
        size_t length = QR_MIN(strlen(names[i]), max_letters);
        if (strncasecmp(*text, names[i], length) == 0) {
            *text += length;
            return true;
        }
    }
    return false;
}

static bool skip(const char **text, const char *prefix)
{
    bool found = qr_starts_with(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool read_seconds(const char **text)
{
    bool ok = read_number(text, 2, 2, 0, 60);
    *text += strspn(*text, "0123456789.:+-Z"); /* a fraction and a zone */
    return ok;
}

static bool read_part(const char **format, const char **text, size_t min_digits)
{
    if (skip(format, "YYYY"))
        return read_number(text, 4, 4, min_digits > 1 ? 1900 : 1000, min_digits > 1 ? 2100 : 9999);
    if (skip(format, "YY"))
        return read_number(text, 2, 2, 0, 99);
    if (skip(format, "MM"))
        return read_number(text, min_digits, 2, 1, 12);
    if (skip(format, "Month"))
        return read_month_name(text, SIZE_MAX);
    if (skip(format, "Mon"))
        return read_month_name(text, 3);
    if (skip(format, "DD"))
        return read_number(text, min_digits, 2, 1, 31);
    if (skip(format, "HH"))
        return read_number(text, 1, 2, 0, 24);
    if (skip(format, "MI"))
        return read_number(text, 2, 2, 0, 59);
    if (skip(format, "SS"))
        return read_seconds(text);
    if (skip(format, "AM"))
        return skip(text, "AM") || skip(text, "PM");
    return *(*format)++ == **text && *(*text)++;
}

static bool read_format(const char *format, const char **text)
{
    /* Without separators only the widths and a likely year tell a date from any other number. */
    size_t min_digits = qr_equal(format, "YYYYMMDD") ? 2 : 1;
    while (*format)
        if (!read_part(&format, text, min_digits))
            return false;
    return true;
}

static size_t count_misfits(qr_strings texts, const char *date, const char *time, size_t limit)
{
    size_t misfits = 0;
    for (size_t i = 0; i < texts.count && misfits <= limit; i++) {
        const char *rest = texts.items[i];
        misfits += !(read_format(date, &rest) && read_format(time, &rest) && !*rest);
    }
    return misfits;
}

const char *qr_date_format(qr_arena *arena, qr_strings texts)
{
    texts.count = QR_MIN(texts.count, MAX_EXAMINED);
    size_t fewest = texts.count / 10; /* there may be a few such as "unknown" */
    size_t with_digits = 0;
    QR_EACH (text, texts)
        with_digits += strpbrk(*text, "0123456789") != NULL;
    if (!with_digits || with_digits + fewest < texts.count)
        return NULL;

    qr_strings best = {0};
    for (size_t d = 0; d < QR_COUNT(dates); d++) {
        for (size_t t = 0; t < QR_COUNT(times); t++) {
            size_t misfits = count_misfits(texts, dates[d], times[t], fewest);
            if (misfits < fewest)
                best.count = 0, fewest = misfits;
            if (misfits == fewest)
                QR_PUSH(arena, best, qr_format(arena, "%s%s", dates[d], times[t]));
        }
    }
    return best.count ? qr_join(arena, best, " or ") : NULL;
}
