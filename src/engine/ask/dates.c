/* dates.c: calendar arithmetic, which models get wrong and programs do not. */
#include "engine/ask/dates.h"

#include "base/files.h"
#include "sql/dialect.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static qr_date from_calendar(const struct tm *time)
{
    return (qr_date){time->tm_year + 1900, time->tm_mon + 1, time->tm_mday};
}

static struct tm to_calendar(qr_date date)
{
    struct tm time = {.tm_year = date.year - 1900, .tm_mon = date.month - 1, .tm_mday = date.day};
    timegm(&time);
    return time;
}

/* The C library knows one zone a process, and threads share it, so `date` is asked instead. */
static bool today_in_zone(qr_arena *arena, const char *time_zone, qr_date *today)
{
    char *environment[] = {qr_format(arena, "TZ=%s", time_zone), NULL}, text[16] = "";
    int ends[2];
    if (access(qr_format(arena, "/usr/share/zoneinfo/%s", time_zone), R_OK) != 0 || pipe(ends) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    bool started = posix_spawn(&child, "/bin/date", &actions, NULL,
                               (char *[]){"date", "+%Y-%m-%d", NULL}, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    struct tm time = {0};
    bool ok =
        started && read(ends[0], text, sizeof text - 1) > 0 && strptime(text, "%Y-%m-%d", &time);
    close(ends[0]);
    if (started)
        waitpid(child, NULL, 0);
    *today = from_calendar(&time);
    return ok;
}

bool qr_date_today(qr_arena *arena, const char *time_zone, qr_date *today, qr_error *err)
{
    if (!time_zone) {
        struct tm now;
        *today = from_calendar(localtime_r(&(time_t){time(NULL)}, &now));
        return true;
    }
    if (today_in_zone(arena, time_zone, today))
        return true;
    qr_fail(err, QR_ERR_SETTINGS, "the time zone \"%s\" is unknown here", time_zone);
    return qr_hint(err, "Set time_zone to a name such as Europe/Paris; tzdata must be installed.");
}

qr_date qr_date_add(qr_date date, int months, int days)
{
    /* A month before the 31st of March is the last day of February. */
    int last_day = to_calendar((qr_date){date.year, date.month + months + 1, 0}).tm_mday;
    struct tm time =
        to_calendar((qr_date){date.year, date.month + months, QR_MIN(date.day, last_day) + days});
    return from_calendar(&time);
}

const char *qr_date_text(qr_arena *arena, qr_date date)
{
    return qr_format(arena, "%04d-%02d-%02d", date.year, date.month, date.day);
}

bool qr_type_is_dated(qr_type type)
{
    return type == QR_TYPE_DATE || type == QR_TYPE_TIMESTAMP || type == QR_TYPE_TIMESTAMP_TZ;
}

static int position_in(const char *const *names, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (qr_equal(names[i], word))
            return i;
    return -1;
}

int qr_word_number(const char *word)
{
    static const char *const names[] = {
        "zero",     "one",     "two",     "three",     "four",     "five",     "six",
        "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
        "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"};
    size_t digits = strspn(word, "0123456789");
    if (digits && digits < 5 && !word[digits])
        return (int)strtol(word, NULL, 10);
    return position_in(names, QR_COUNT(names), word);
}

typedef struct {
    const char *name;
    int months, days;
} unit;

static const unit *find_unit(qr_arena *arena, const char *word)
{
    static const unit units[] = {
        {"day", 0, 1}, {"week", 0, 7}, {"month", 1, 0}, {"quarter", 3, 0}, {"year", 12, 0}};
    for (size_t i = 0; i < QR_COUNT(units); i++)
        if (qr_equal(units[i].name, qr_word_singular(arena, word)))
            return &units[i];
    return NULL;
}

static qr_date shift(qr_date date, const unit *by, int count)
{
    return qr_date_add(date, by->months * count, by->days * count);
}

static qr_date start_of(qr_date today, const unit *span, const char *week_start)
{
    static const char *const days[] = {"sunday",   "monday", "tuesday", "wednesday",
                                       "thursday", "friday", "saturday"};
    if (span->months)
        return (qr_date){today.year, today.month - (today.month - 1) % span->months, 1};
    int since = to_calendar(today).tm_wday + 7 - position_in(days, QR_COUNT(days), week_start);
    return qr_date_add(today, 0, -(since % span->days));
}

static const char *word_at(qr_words words, size_t at)
{
    return at < words.count ? words.items[at].text : "";
}

/* "The last week of the course" and "the last month in 2020" are not about today. */
static bool is_anchored(qr_words words, size_t after)
{
    const char *word = word_at(words, after);
    return qr_word_listed(" of before after ", word) ||
           (qr_equal(word, "in") && qr_word_number(word_at(words, after + 1)) >= 1000);
}

/* How many words from `at` on name a period; 0 for none. */
static size_t read_period(qr_arena *arena, qr_words words, size_t at, qr_date today,
                          const char *week_start, qr_period *period)
{
    static const char *const near_days[] = {"yesterday", "today", "tomorrow"};
    const char *word = word_at(words, at), *second = word_at(words, at + 1);
    qr_date tomorrow = qr_date_add(today, 0, 1);
    int day = position_in(near_days, QR_COUNT(near_days), word);
    if (day >= 0) {
        *period = (qr_period){.first = qr_date_add(today, 0, day - 1),
                              .after = qr_date_add(today, 0, day)};
        return 1;
    }
    const unit *span = find_unit(arena, word);
    if (span && qr_equal(second, "to") && qr_equal(word_at(words, at + 2), "date")) {
        *period = (qr_period){.first = start_of(today, span, week_start), .after = tomorrow};
        return 3;
    }
    if (!qr_word_listed(" last past previous this current next ", word))
        return 0;

    int direction = qr_equal(word, "next") ? 1 : qr_word_listed(" this current ", word) ? 0 : -1;
    int count = qr_word_number(second);
    size_t length = count > 0 || qr_equal(second, "calendar") ? 3 : 2;
    span = find_unit(arena, word_at(words, at + length - 1));
    if (!span || (count > 0 && !direction) || is_anchored(words, at + length))
        return 0;
    /* "The last years" is vague, and "the next day" follows some other day. */
    if (count <= 0 && (!qr_equal(word_at(words, at + length - 1), span->name) || span->days == 1))
        return 0;
    if (count > 0 || qr_equal(word, "past")) {
        qr_date far = shift(today, span, direction * QR_MAX(count, 1));
        *period = direction < 0 ? (qr_period){.first = far, .after = tomorrow}
                                : (qr_period){.first = today, .after = qr_date_add(far, 0, 1)};
    } else {
        period->first = shift(start_of(today, span, week_start), span, direction);
        period->after = shift(period->first, span, 1);
    }
    return length;
}

qr_periods qr_periods_find(qr_arena *arena, const char *question, qr_date today,
                           const char *week_start)
{
    qr_words words = qr_words_split_unstemmed(arena, question);
    qr_periods periods = {0};
    for (size_t at = 0; at < words.count; at++) {
        qr_period period;
        size_t length = read_period(arena, words, at, today, week_start, &period);
        if (!length)
            continue;
        period.words =
            (qr_span){words.items[at].where.start, words.items[at + length - 1].where.end};
        QR_PUSH(arena, periods, period);
        at += length - 1;
    }
    return periods;
}
