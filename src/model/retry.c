/* retry.c: two more tries, after the wait that the server asks for or a growing one. */
#include "model/retry.h"

#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define MAX_RETRIES 2
#define FIRST_WAIT_MS 500
#define LONG_WAIT_MS 3000
#define MAX_WAIT_MS 120000

static bool may_pass(qr_http *http, long status)
{
    const char *advice = status ? qr_http_header(http, "x-should-retry") : NULL;
    if (qr_equal(advice, "true") || qr_equal(advice, "false"))
        return qr_equal(advice, "true");
    return status == 0 || status == 408 || status == 409 || status == 429 || status >= 500;
}

/* Not positive when the server names no wait. */
static double wait_asked_ms(qr_http *http)
{
    const char *text = qr_http_header(http, "retry-after-ms");
    if (text)
        return strtod(text, NULL);
    if (!(text = qr_http_header(http, "retry-after")))
        return 0;
    char *end;
    double seconds = strtod(text, &end);
    return 1000 * (*end ? difftime(curl_getdate(text, NULL), time(NULL)) : seconds);
}

bool qr_retry(qr_http *http, long status, int *retries, qr_stop stop, qr_progress progress,
              qr_error *err)
{
    if (*retries >= MAX_RETRIES || !may_pass(http, status))
        return false;
    double wait_ms = status ? wait_asked_ms(http) : 0;
    if (!(wait_ms > 0)) /* the clock's last digits keep clients from returning all at once */
        wait_ms = (FIRST_WAIT_MS << *retries) * (1 - fmod(qr_now_ms(), 1) / 4);
    if (wait_ms > MAX_WAIT_MS || (stop.deadline_ms && qr_now_ms() + wait_ms > stop.deadline_ms))
        return false;
    if (wait_ms > LONG_WAIT_MS)
        qr_progress_notice(progress, "The server is busy. Trying again in %.0f s.", wait_ms / 1000);
    ++*retries;
    return qr_stop_sleep(stop, wait_ms, err);
}
