/* console.h: what the person sees on standard error while a request runs.
 *
 * On a terminal, the stage and the SQL so far are drawn in an area that is wiped again. Notices
 * stay. Any thread may report.
 */
#pragma once

#include "cli/screen.h"
#include "engine/engine.h"

#include <pthread.h>

typedef struct {
    bool logs_tasks; /* where nothing can be redrawn, print each task once */
    pthread_mutex_t lock;
    size_t drawn_lines;
    double drawn_ms;
    char task[256];
    uint64_t done, total;
    int attempt;
    char sql[4096]; /* its end, when it is longer */
    size_t sql_length;
} qr_console;

qr_console qr_console_make(void);
qr_sink qr_console_sink(qr_console *console);
/* Call it before printing anything else. */
void qr_console_clear(qr_console *console);
/* A line of standard error that stays: "LABEL: text". */
void qr_console_say(qr_console *console, qr_style style, const char *label, const char *text);
