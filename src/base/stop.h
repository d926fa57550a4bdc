/* stop.h: the deadline and cancel handle that all slow work obeys, and its progress reports. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/* Waiting code looks at its qr_stop at least this often. */
#define QR_STOP_POLL_MS 20

/* Passed by value. A zeroed one never stops. */
typedef struct {
    const atomic_bool *cancelled; /* may be set from a signal handler or another thread */
    double deadline_ms;           /* on qr_now_ms's clock; 0 for none */
} qr_stop;

double qr_now_ms(void);
/* The same handle, ending no later than `timeout_ms` from now (0 adds no limit). */
qr_stop qr_stop_within(qr_stop stop, double timeout_ms);
bool qr_stop_due(qr_stop stop);
/* True while work may go on; otherwise QR_ERR_CANCELLED or QR_ERR_TIMEOUT. */
QR_CHECKED bool qr_stop_check(qr_stop stop, qr_error *err);
QR_CHECKED bool qr_stop_sleep(qr_stop stop, double duration_ms, qr_error *err);

/* Where long work says how it is going. A zeroed one is silent. */
typedef struct {
    /* `total` is 0 when unknown. */
    void (*step)(void *context, const char *task, uint64_t done, uint64_t total);
    /* A sentence that the person should get to read, such as a table that was skipped. */
    void (*notice)(void *context, const char *text);
    void *context;
} qr_progress;

void qr_progress_step(qr_progress progress, const char *task, uint64_t done, uint64_t total);
void qr_progress_notice(qr_progress progress, const char *format, ...) QR_PRINTF(2, 3);
