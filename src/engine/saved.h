/* saved.h: the databases that `querent add` remembers, in a private file of querent's own. */
#pragma once

#include "base/stop.h"
#include "base/text.h"

typedef struct {
    const char *name;
    const char *url;      /* may hold a password; a file's path is absolute */
    const char *password; /* typed at the prompt, or NULL */
    const char *label;    /* qr_db_label: what its catalog is kept under */
    qr_strings schemas;
} qr_saved_database;

typedef struct {
    const char *default_name;             /* or NULL */
    QR_LIST(qr_saved_database) databases; /* in the order in which they were added */
} qr_saved;

QR_CHECKED bool qr_saved_read(qr_arena *arena, qr_saved *saved, qr_error *err);
/* Keeps other processes and threads from changing the file until `arena` is released. Readers need
 * no lock. */
QR_CHECKED bool qr_saved_lock(qr_arena *arena, qr_stop stop, qr_error *err);
QR_CHECKED bool qr_saved_write(qr_arena *arena, const qr_saved *saved, qr_error *err);
qr_saved_database *qr_saved_find(const qr_saved *saved, const char *name); /* or NULL */
