/* stop.c: deadlines, cancelling and progress. */
#include "base/stop.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

double qr_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

qr_stop qr_stop_within(qr_stop stop, double timeout_ms)
{
    double deadline_ms = qr_now_ms() + timeout_ms;
    if (timeout_ms > 0 && (stop.deadline_ms == 0 || deadline_ms < stop.deadline_ms))
        stop.deadline_ms = deadline_ms;
    return stop;
}

static bool is_cancelled(qr_stop stop)
{
    return stop.cancelled && atomic_load(stop.cancelled);
}

bool qr_stop_due(qr_stop stop)
{
    return is_cancelled(stop) || (stop.deadline_ms != 0 && qr_now_ms() >= stop.deadline_ms);
}

bool qr_stop_check(qr_stop stop, qr_error *err)
{
    if (!qr_stop_due(stop))
        return true;
    if (is_cancelled(stop))
        return qr_fail(err, QR_ERR_CANCELLED, "cancelled");
    qr_fail(err, QR_ERR_TIMEOUT, "the time limit was reached");
    return qr_hint(err, "Ask for less, or raise --timeout.");
}

bool qr_stop_sleep(qr_stop stop, double duration_ms, qr_error *err)
{
    double end_ms = qr_now_ms() + duration_ms;
    for (double left_ms = duration_ms; left_ms > 0 && !qr_stop_due(stop);
         left_ms = end_ms - qr_now_ms())
        nanosleep(&(struct timespec){0, (long)(QR_MIN(left_ms, QR_STOP_POLL_MS) * 1e6)}, NULL);
    return qr_stop_check(stop, err);
}

void qr_progress_step(qr_progress progress, const char *task, uint64_t done, uint64_t total)
{
    if (progress.step)
        progress.step(progress.context, task, done, total);
}

void qr_progress_notice(qr_progress progress, const char *format, ...)
{
    if (!progress.notice)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    qr_utf8_scrub(text, strlen(text));
    progress.notice(progress.context, text);
}
