/* shelf.h: where one model is kept in the models folder.
 *
 *   NAME-DIGEST/about.json   written last: without it the model is not there
 *   NAME-DIGEST/model.gguf
 *   NAME-DIGEST/workshop/    unfinished downloads
 *   NAME-DIGEST.lock         held by whoever changes the rest
 */
#pragma once

#include "model/library.h"

typedef struct {
    const char *name;    /* as --model takes it */
    const char *version; /* when it changes, what is kept is out of date; NULL accepts any */
    const char *folder, *workshop;
} qr_shelf;

qr_shelf qr_shelf_for(qr_arena *arena, const char *name);
/* False unless the model is there, whole and up to date. */
bool qr_shelf_holds(qr_arena *arena, const qr_shelf *shelf, qr_model_file *file);
qr_model_files qr_shelf_list(qr_arena *arena);

/* Waits for other processes and threads. The lock lasts until the arena is released. */
QR_CHECKED bool qr_shelf_lock(qr_arena *arena, const qr_shelf *shelf, qr_stop stop,
                              qr_progress progress, qr_error *err);
/* These need the lock. Committing declares `file` in the folder ready, and clears the workshop. */
QR_CHECKED bool qr_shelf_commit(qr_arena *arena, const qr_shelf *shelf, const char *file,
                                qr_error *err);
QR_CHECKED bool qr_shelf_clear(const qr_shelf *shelf, qr_error *err);
