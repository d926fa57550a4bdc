/* yaml.c: building a tree from libyaml's events. */
#include "base/yaml.h"

#include "base/files.h"
#include "base/map.h"

#include <string.h>
#include <yaml.h>

#define MAX_DEPTH 32

typedef struct {
    qr_arena *arena;
    const char *path, *text;
    yaml_parser_t parser;
    yaml_event_t event;
    qr_map anchors;
} reader;

static bool read_node(reader *file, int depth, qr_yaml *node, qr_error *err);

static void close_reader(void *context)
{
    reader *file = context;
    yaml_event_delete(&file->event);
    yaml_parser_delete(&file->parser);
}

static bool refuse(const reader *file, const char *problem, const char *hint, qr_error *err)
{
    qr_fail(err, QR_ERR_INPUT, "%s:%zu: %s", file->path, file->event.start_mark.line + 1, problem);
    return qr_hint(err, "%s", hint);
}

static bool advance(reader *file, qr_error *err)
{
    yaml_event_delete(&file->event);
    if (yaml_parser_parse(&file->parser, &file->event))
        return true;
    if (file->parser.error == YAML_MEMORY_ERROR)
        qr_out_of_memory();
    file->event.start_mark =
        file->parser.error == YAML_READER_ERROR ? file->parser.mark : file->parser.problem_mark;
    const char *hint =
        strstr(file->text, "\u00a0")
            ? "The file holds no-break spaces, as pasted text often does. Retype them as plain "
              "ones."
            : "Indent with spaces, and put quotes around a value that holds \": \" or braces, "
              "or starts with a symbol.";
    return refuse(file, qr_format(file->arena, "not valid YAML: %s", file->parser.problem), hint,
                  err);
}

static bool read_scalar(reader *file, qr_yaml *node, qr_error *err)
{
    const char *text = (const char *)file->event.data.scalar.value;
    if (strlen(text) != file->event.data.scalar.length)
        return refuse(file, "a value holds a NUL character", "Remove it.", err);
    bool null = file->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                (!*text || qr_equal(text, "~") || qr_equal_caseless(text, "null"));
    node->kind = null ? QR_YAML_NULL : QR_YAML_TEXT;
    node->text = qr_copy(file->arena, text);
    return true;
}

static bool read_list(reader *file, int depth, qr_yaml *list, qr_error *err)
{
    list->kind = QR_YAML_LIST;
    while (advance(file, err)) {
        if (file->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        qr_yaml item;
        if (!read_node(file, depth + 1, &item, err))
            return false;
        QR_PUSH(file->arena, list->items, item);
    }
    return false;
}

static bool read_key(reader *file, int depth, qr_map *seen, qr_yaml *key, qr_error *err)
{
    if (!read_node(file, depth + 1, key, err))
        return false;
    if (!key->text || !*key->text)
        return refuse(file, "a key is not a name", "Write each entry as \"name: value\".", err);
    void **earlier = qr_map_at(file->arena, seen, key->text);
    if (*earlier)
        return refuse(file, qr_format(file->arena, "\"%s\" is given twice", key->text),
                      "Merge the two entries, or remove one.", err);
    *earlier = seen;
    return true;
}

static bool read_map(reader *file, int depth, qr_yaml *map, qr_error *err)
{
    map->kind = QR_YAML_MAP;
    qr_map seen = {0};
    while (advance(file, err)) {
        if (file->event.type == YAML_MAPPING_END_EVENT)
            return true;
        qr_yaml key, value;
        if (!read_key(file, depth, &seen, &key, err) || !advance(file, err) ||
            !read_node(file, depth + 1, &value, err))
            return false;
        value.key = key.text;
        value.line = key.line;
        QR_PUSH(file->arena, map->items, value);
    }
    return false;
}

/* An anchor is known only once its node is complete, so that no node can contain itself. */
static bool read_alias(reader *file, qr_yaml *node, qr_error *err)
{
    const qr_yaml *target = qr_map_get(&file->anchors, (const char *)file->event.data.alias.anchor);
    if (!target)
        return refuse(file, "an alias has no anchor before it",
                      "Put quotes around a value that starts with *.", err);
    *node = *target;
    return true;
}

/* Reads the node that starts at the current event. */
static bool read_node(reader *file, int depth, qr_yaml *node, qr_error *err)
{
    const yaml_event_t *event = &file->event;
    *node = (qr_yaml){.line = event->start_mark.line + 1};
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(file, node, err);
    if (depth > MAX_DEPTH)
        return refuse(file, "lists and maps are nested too deeply", "Check the brackets.", err);

    /* Scalars, lists and maps all start with their anchor and tag. */
    const char *anchor = qr_copy(file->arena, (const char *)event->data.scalar.anchor);
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !qr_starts_with(tag, "tag:yaml.org,2002:"))
        return refuse(file, "tags are not supported",
                      "Put quotes around a value that starts with !.", err);
    bool ok = event->type == YAML_SCALAR_EVENT           ? read_scalar(file, node, err)
              : event->type == YAML_SEQUENCE_START_EVENT ? read_list(file, depth, node, err)
                                                         : read_map(file, depth, node, err);
    if (ok && anchor) {
        qr_yaml *kept = QR_NEW(file->arena, qr_yaml);
        *kept = *node;
        *qr_map_at(file->arena, &file->anchors, anchor) = kept;
    }
    return ok;
}

static bool read_stream(reader *file, qr_yaml *root, qr_error *err)
{
    *root = (qr_yaml){.kind = QR_YAML_NULL, .line = 1};
    while (advance(file, err)) {
        if (file->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (file->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        qr_yaml document;
        if (!advance(file, err) || !read_node(file, 0, &document, err))
            return false;
        if (document.kind == QR_YAML_NULL)
            continue;
        file->event.start_mark.line = document.line - 1;
        if (root->kind != QR_YAML_NULL)
            return refuse(file, "a second document starts here", "Remove the --- above it.", err);
        *root = document;
    }
    return false;
}

bool qr_yaml_read(qr_arena *arena, const char *path, size_t max_bytes, qr_yaml *root, qr_error *err)
{
    const char *text;
    if (!qr_file_read_text(arena, path, max_bytes, &text, err))
        return false;
    reader *file = QR_NEW(arena, reader);
    *file = (reader){.arena = arena, .path = path, .text = text};
    if (!yaml_parser_initialize(&file->parser))
        qr_out_of_memory();
    qr_arena_defer(arena, close_reader, file);
    yaml_parser_set_input_string(&file->parser, (const unsigned char *)text, strlen(text));
    return read_stream(file, root, err);
}
