/* run_file.h: the file that a run is written to, a line at a time, so that it can be continued. */
#pragma once

#include "eval/lines.h"

typedef struct {
    const char *path;
    int descriptor; /* -1 when the run is not kept; closed with the arena */
    qr_lines done;
} qr_run_file;

/* `path` may be NULL. Changes nothing in a file that holds anything but a run. */
QR_CHECKED bool qr_run_file_open(qr_arena *arena, const char *path, qr_run_file **file,
                                 qr_error *err);
QR_CHECKED bool qr_run_file_clear(qr_run_file *file, qr_error *err);
QR_CHECKED bool qr_run_file_add(qr_run_file *file, const qr_buffer *line, qr_error *err);
