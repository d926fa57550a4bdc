/* hub.h: one repository on the Hugging Face hub, or on the mirror in $HF_ENDPOINT. */
#pragma once

#include "base/http.h"

typedef struct {
    const char *path; /* passes qr_hub_path_is_plain */
    uint64_t bytes;
    const char *sha256; /* NULL for the small files, which the hub gives none for */
} qr_hub_file;
typedef QR_LIST(qr_hub_file) qr_hub_files;

/* Fill the first four members. The connection lasts as long as the arena. */
typedef struct {
    qr_arena *arena;
    const char *repository; /* OWNER/REPO */
    qr_stop stop;
    qr_progress progress;
    qr_http *http;
    qr_hub_files files;
    bool refused; /* the last failure was the hub saying no, which trying again will not change */
} qr_hub;

const char *qr_hub_endpoint(void);
/* Whether a path can go into a URL, a file name and a message as it is. */
bool qr_hub_path_is_plain(const char *path);

/* Connects, and lists the files that have plain paths. */
QR_CHECKED bool qr_hub_open(qr_hub *hub, qr_error *err);
const qr_hub_file *qr_hub_find(const qr_hub *hub, const char *path);
/* Goes on from whatever `target` already holds, and succeeds once that is whole, checked and on
 * disk. */
QR_CHECKED bool qr_hub_download(qr_hub *hub, const qr_hub_file *file, const char *target,
                                qr_error *err);

/* Puts the repository's model into `folder` as GGUF, and gives the name of the file to load.
 * `wanted` is a GGUF file in the repository, or NULL to choose. Downloads go to `workshop`. */
QR_CHECKED bool qr_hub_fetch_model(qr_hub *hub, const char *wanted, const char *workshop,
                                   const char *folder, const char **file, qr_error *err);
