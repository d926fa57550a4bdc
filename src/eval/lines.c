/* lines.c: reads JSON Lines, naming the line at fault. */
#include "eval/lines.h"

#include "base/files.h"

#include <string.h>

#define MAX_FILE_BYTES QR_GIB

bool qr_record_parse(qr_arena *arena, const char *bytes, size_t length, const char *place,
                     json_t **record, qr_error *err)
{
    /* Rows may hold integers of any length, which Jansson reads only as reals. */
    json_error_t problem;
    *record = json_loadb(bytes, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &problem);
    if (*record)
        qr_json_keep(arena, *record);
    if (!json_is_object(json_object_get(*record, "score")))
        return qr_fail(err, QR_ERR_INPUT, "%s was not written by querent eval", place) ||
               qr_hint(err, "A run is the file that `querent eval CASES --out RUN` writes.");
    json_object_del(*record, "rows");
    json_object_del(*record, "trace");
    return true;
}

static bool parse_line(qr_arena *arena, const char *bytes, size_t length, qr_lines_origin origin,
                       qr_line *line, qr_error *err)
{
    if (origin == QR_WRITTEN_BY_EVAL) {
        if (!qr_record_parse(arena, bytes, length, line->place, &line->object, err))
            return false;
    } else if (!qr_json_parse(arena, bytes, length, line->place, &line->object, err) ||
               (!json_is_object(line->object) &&
                !qr_fail(err, QR_ERR_INPUT, "%s is not a JSON object", line->place))) {
        return qr_hint(err, "Write one whole JSON object on each line.");
    }
    const json_t *id = json_object_get(line->object, "id");
    line->id = json_is_integer(id) ? qr_format(arena, "%lld", (long long)json_integer_value(id))
                                   : json_string_value(id);
    if (!line->id || !*line->id)
        return qr_fail(err, QR_ERR_INPUT, "%s has no \"id\"", line->place) ||
               qr_hint(err, "Give each line a name of its own, such as \"id\": \"q1\".");
    return true;
}

static bool is_torn_record(const char *bytes, size_t length)
{
    static const char opening[] = "{\"status\":\"";
    return !strncmp(bytes, opening, QR_MIN(length, sizeof opening - 1));
}

bool qr_lines_read(qr_arena *arena, const char *path, qr_lines_origin origin, qr_lines *lines,
                   qr_error *err)
{
    *lines = (qr_lines){0};
    qr_buffer raw = {arena};
    const char *text = NULL;
    /* A run may end in the middle of a character. */
    if (origin == QR_WRITTEN_BY_EVAL ? !qr_file_read(path, MAX_FILE_BYTES, &raw, err)
                                     : !qr_file_read_text(arena, path, MAX_FILE_BYTES, &text, err))
        return false;
    if (!text)
        text = qr_buffer_text(&raw);

    size_t number = 0;
    for (const char *start = text; *start; start = text + lines->whole_bytes) {
        size_t length = strcspn(start, "\n");
        bool complete = start[length] == '\n';
        if (!complete && origin == QR_WRITTEN_BY_EVAL && is_torn_record(start, length))
            break;
        lines->whole_bytes += length + complete;
        qr_line line = {.place = qr_format(arena, "%s line %zu", path, ++number)};
        if (strspn(start, " \t\r") >= length)
            continue;
        if (!parse_line(arena, start, length, origin, &line, err))
            return false;
        void **slot = qr_map_at(arena, &lines->by_id, line.id);
        if (*slot)
            return qr_fail(err, QR_ERR_INPUT, "%s repeats the id \"%s\"", line.place, line.id) ||
                   qr_hint(err, "Give each line a name of its own.");
        *slot = line.object;
        QR_PUSH(arena, lines->in_order, line);
    }
    return true;
}
