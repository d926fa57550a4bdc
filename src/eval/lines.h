/* lines.h: files that hold one JSON object a line, each with its own "id". */
#pragma once

#include "base/json.h"
#include "base/map.h"

typedef struct {
    json_t *object;
    const char *id;
    const char *place; /* "PATH line N", for messages */
} qr_line;

typedef struct {
    QR_LIST(qr_line) in_order;
    qr_map by_id;       /* to the line's object */
    size_t whole_bytes; /* of a run file, up to the end of its last complete line */
} qr_lines;

typedef enum {
    QR_WRITTEN_BY_ANYONE,
    QR_WRITTEN_BY_EVAL, /* a last line that a crash cut short is dropped, and so are all rows */
} qr_lines_origin;

QR_CHECKED bool qr_lines_read(qr_arena *arena, const char *path, qr_lines_origin origin,
                              qr_lines *lines, qr_error *err);
/* Parses one line of a run, without its rows. */
QR_CHECKED bool qr_record_parse(qr_arena *arena, const char *bytes, size_t length,
                                const char *place, json_t **record, qr_error *err);
