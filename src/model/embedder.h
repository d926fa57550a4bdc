/* embedder.h: text as vectors of unit length, from a local or a hosted model. */
#pragma once

#include "base/stop.h"
#include "base/text.h"

#define QR_DEFAULT_EMBEDDER "hf:sentence-transformers/all-MiniLM-L6-v2"

typedef struct qr_embedder qr_embedder;

typedef struct {
    float *values; /* one vector after another, in the order of the texts */
    size_t dimensions;
} qr_vectors;

/* `spec` has the forms that --model takes. */
QR_CHECKED bool qr_embedder_open(const char *spec, qr_stop stop, qr_progress progress,
                                 qr_embedder **embedder, qr_error *err);
void qr_embedder_close(qr_embedder *embedder);
/* A text longer than the model's window is cut. Threads may share an embedder. */
QR_CHECKED bool qr_embed(qr_embedder *embedder, qr_arena *arena, qr_strings texts, qr_stop stop,
                         qr_vectors *vectors, qr_error *err);
