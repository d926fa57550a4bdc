/* cases.c: reads and samples case files. */
#include "eval/cases.h"

#include "eval/lines.h"
#include "eval/sort.h"

#include <string.h>

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

static bool read_string(const qr_line *line, const char *key, const json_t *value,
                        const char **text, qr_error *err)
{
    *text = json_string_value(value);
    if (!is_absent(value) && (!*text || strlen(*text) != json_string_length(value)))
        return qr_fail(err, QR_ERR_INPUT, "%s: \"%s\" must be text", line->place, key);
    if (*text && !(*text)[strspn(*text, " \t\r\n")])
        *text = NULL;
    return true;
}

static bool read_text(const qr_line *line, const char *key, const char **text, qr_error *err)
{
    return read_string(line, key, json_object_get(line->object, key), text, err);
}

/* One string serves as a list of one. */
static bool read_list(qr_arena *arena, const qr_line *line, const char *key, qr_strings *list,
                      qr_error *err)
{
    const json_t *value = json_object_get(line->object, key);
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *text;
        if (!read_string(line, key, json_is_array(value) ? json_array_get(value, i) : value, &text,
                         err))
            return false;
        if (text)
            QR_PUSH(arena, *list, text);
    }
    return true;
}

static bool read_case(qr_arena *arena, const qr_line *line, qr_case *out, qr_error *err)
{
    *out = (qr_case){.id = line->id};
    if (!is_absent(json_object_get(line->object, "conversation")))
        return qr_fail(err, QR_ERR_UNSUPPORTED,
                       "%s is a turn of a conversation, and conversations are not supported",
                       line->place) ||
               qr_hint(err, "Use cases whose questions stand alone.");
    if (!read_text(line, "question", &out->question, err) ||
        !read_text(line, "database", &out->database, err) ||
        !read_text(line, "hint", &out->hint, err) ||
        !read_list(arena, line, "sql", &out->sql, err) ||
        !read_list(arena, line, "tags", &out->tags, err))
        return false;
    if (!out->question)
        return qr_fail(err, QR_ERR_INPUT, "%s has no \"question\"", line->place);
    if (is_absent(json_object_get(line->object, "sql")))
        return qr_fail(err, QR_ERR_INPUT, "%s has no \"sql\"", line->place) ||
               qr_hint(err, "List the reference queries, or [] when declining is right.");
    /* The name goes into a path or a URL, where it must stay one word. */
    if (out->database && strpbrk(out->database, "/\\:?&#@%="))
        return qr_fail(err, QR_ERR_INPUT, "%s: \"database\" must be a plain name", line->place) ||
               qr_hint(err, "Say where the databases are with --databases.");
    return true;
}

bool qr_cases_read(qr_arena *arena, const char *path, qr_cases *cases, qr_error *err)
{
    *cases = (qr_cases){0};
    qr_lines lines;
    if (!qr_lines_read(arena, path, QR_WRITTEN_BY_ANYONE, &lines, err))
        return false;
    QR_EACH (line, lines.in_order) {
        qr_case next;
        if (!read_case(arena, line, &next, err))
            return *err->hint ? false : qr_hint(err, "`querent eval --help` shows a case.");
        QR_PUSH(arena, *cases, next);
    }
    return cases->count || qr_fail(err, QR_ERR_INPUT, "%s holds no cases", path) ||
           qr_hint(err, "`querent eval --help` shows a case.");
}

static const char *lot_of(qr_arena *arena, const qr_case *item, size_t seed)
{
    const char *text = qr_format(arena, "%zu %s", seed, item->id);
    return qr_digest(arena, text, strlen(text));
}

void qr_cases_sample(qr_arena *arena, qr_cases *cases, size_t count, size_t seed)
{
    if (count >= cases->count)
        return;
    qr_strings lots = {0};
    QR_EACH (item, *cases)
        QR_PUSH(arena, lots, lot_of(arena, item, seed));
    qr_sort_texts(lots);
    qr_cases kept = {0};
    QR_EACH (item, *cases)
        if (strcmp(lot_of(arena, item, seed), lots.items[count]) < 0)
            QR_PUSH(arena, kept, *item);
    *cases = kept;
}
