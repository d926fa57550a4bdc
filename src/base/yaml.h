/* yaml.h: a YAML file as a tree whose nodes know their lines. */
#pragma once

#include "base/text.h"

typedef enum {
    QR_YAML_NULL,
    QR_YAML_TEXT, /* numbers and flags too: what a value means is up to the reader */
    QR_YAML_LIST,
    QR_YAML_MAP,
} qr_yaml_kind;

typedef struct qr_yaml qr_yaml;

/* An alias shares its anchor's items, so the tree may be larger than the file, but is finite. */
struct qr_yaml {
    qr_yaml_kind kind;
    const char *key; /* in a map */
    size_t line;     /* from 1; the key's, in a map */
    const char *text;
    QR_LIST(qr_yaml) items; /* in the file's order */
};

/* Reads a file of one document. Refuses whatever would otherwise be dropped in silence: a repeated
 * key, a second document, a tag. Errors in the content are QR_ERR_INPUT, as "PATH:LINE: what". */
QR_CHECKED bool qr_yaml_read(qr_arena *arena, const char *path, size_t max_bytes, qr_yaml *root,
                             qr_error *err);
