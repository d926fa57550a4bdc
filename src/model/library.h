/* library.h: the local models on this machine, and how they get here. */
#pragma once

#include "base/stop.h"
#include "base/text.h"

typedef struct {
    const char *name; /* what --model takes */
    const char *path; /* of the GGUF file */
    uint64_t bytes;
    bool is_default;
} qr_model_file;
typedef QR_LIST(qr_model_file) qr_model_files;

/* Turns a .gguf path, a safetensors folder, hf:OWNER/REPO[/FILE] or NULL (the default model) into
 * a GGUF file, downloading and importing only when that has not been done before. */
QR_CHECKED bool qr_library_fetch(qr_arena *arena, const char *spec, qr_stop stop,
                                 qr_progress progress, qr_model_file *file, qr_error *err);
/* The same, but QR_ERR_NOT_FOUND where qr_library_fetch would download or import. */
QR_CHECKED bool qr_library_find(qr_arena *arena, const char *spec, qr_model_file *file,
                                qr_error *err);
QR_CHECKED bool qr_library_list(qr_arena *arena, qr_model_files *files, qr_error *err);
/* Removes querent's own copy, never a file of the user's. */
QR_CHECKED bool qr_library_remove(qr_arena *arena, const char *spec, qr_error *err);
