/* files.h: querent's folders, and whole files read or replaced safely. */
#pragma once

#include "base/text.h"

typedef enum {
    QR_FOLDER_SETTINGS, /* $QUERENT_HOME, or $XDG_CONFIG_HOME/querent */
    QR_FOLDER_STATE,    /* $QUERENT_HOME, or $XDG_STATE_HOME/querent */
    QR_FOLDER_CACHE,    /* $QUERENT_HOME/cache, or $XDG_CACHE_HOME/querent; may hold row values */
    QR_FOLDER_MODELS,   /* $XDG_CACHE_HOME/querent/models, wherever QUERENT_HOME points */
    QR_FOLDER_DUCKDB,   /* $XDG_CACHE_HOME/querent/duckdb, likewise */
} qr_folder;

/* The path of `name` in a folder ("" for the folder itself). Creates nothing. */
char *qr_path(qr_arena *arena, qr_folder folder, const char *name);
/* An environment variable, or NULL when it is unset or empty. */
const char *qr_env(const char *name);

/* Reports errno as "cannot VERB PATH: reason", with QR_ERR_NOT_FOUND or QR_ERR_FILE. */
bool qr_fail_file(qr_error *err, const char *verb, const char *path);
/* Creates the folders above `path`, private to the user. */
QR_CHECKED bool qr_file_make_parents(const char *path, qr_error *err);
/* Appends a file ("-" is standard input) to `out`; QR_ERR_LIMIT past `max_bytes`. */
QR_CHECKED bool qr_file_read(const char *path, size_t max_bytes, qr_buffer *out, qr_error *err);
/* The same for UTF-8 text: drops a byte order mark, and refuses NUL bytes and other encodings. */
QR_CHECKED bool qr_file_read_text(qr_arena *arena, const char *path, size_t max_bytes,
                                  const char **text, qr_error *err);
/* Replaces the file all at once or not at all, readable by the user alone. */
QR_CHECKED bool qr_file_write(const char *path, const void *bytes, size_t length, qr_error *err);
/* The paths in a folder, in no order and without hidden ones. A missing folder is empty. */
QR_CHECKED bool qr_folder_list(qr_arena *arena, const char *folder, qr_strings *paths,
                               qr_error *err);
/* The same, where a folder that cannot be read may count as empty too. */
qr_strings qr_folder_paths(qr_arena *arena, const char *folder);
/* Removes each file whose path starts with `prefix`, which includes the folder. */
QR_CHECKED bool qr_files_remove(qr_arena *arena, const char *prefix, qr_error *err);
/* Removes the least recently modified files of a folder until the rest fit in `max_bytes`. */
void qr_folder_trim(qr_arena *arena, const char *folder, uint64_t max_bytes);
