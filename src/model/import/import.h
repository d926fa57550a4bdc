/* import.h: a safetensors model, as Hugging Face stores it, turned into one GGUF file. */
#pragma once

#include "base/stop.h"
#include "model/import/checkpoint.h"

/* The metadata key for the most tokens of a text that an embedder should read. */
#define QR_WINDOW_KEY "querent.embedding.window"

typedef enum {
    QR_WEIGHTS_USUAL, /* Q4_K_M for a language model, F16 for an embedder */
    QR_WEIGHTS_Q4_K_M,
    QR_WEIGHTS_Q4_0,
    QR_WEIGHTS_Q8_0,
    QR_WEIGHTS_F16,
    QR_WEIGHTS_F32, /* loses nothing */
} qr_weights;

typedef struct {
    const char *folder;
    const char *name; /* of the model, for people */
    const char *path; /* written all at once or not at all */
    qr_weights weights;
    qr_stop stop;
    qr_progress progress;
} qr_import_job;

/* Holds only a few rows of weights at a time. Fails with QR_ERR_MODEL for damaged files and with
 * QR_ERR_UNSUPPORTED for another architecture. */
QR_CHECKED bool qr_import(qr_arena *arena, const qr_import_job *job, qr_error *err);
/* Judges by config.json alone, so that no weights are downloaded in vain. */
QR_CHECKED bool qr_import_check(const qr_checkpoint *checkpoint, qr_error *err);
/* Changes whenever a file that an import of the folder would read does. */
const char *qr_import_version(qr_arena *arena, const char *folder);

/* What an import reads besides weights, as paths in the folder. Ends with NULL. */
extern const char *const qr_import_files[];
