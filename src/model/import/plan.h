/* plan.h: all that the GGUF file will hold, worked out and checked before any of it is written. */
#pragma once

#include "model/import/import.h"

#define QR_MAX_LAYERS 256 /* llama.cpp aborts on many more */

/* How much a tensor suffers from rounding. */
typedef enum {
    QR_TENSOR_ORDINARY,
    QR_TENSOR_SENSITIVE,
    QR_TENSOR_OUTPUT,
    QR_TENSOR_EXACT, /* as every vector is */
} qr_tensor_role;

typedef struct {
    const char *name;   /* in GGUF */
    const char *source; /* in the checkpoint; NULL for a computed vector */
    int rows, columns;  /* `rows` is 0 for a vector */
    qr_tensor_role role;
    int head_rows; /* unless 0, each run of this many rows has its two halves interleaved */
    const float *computed;
    qr_stored_tensor stored;
} qr_planned_tensor;

typedef struct {
    qr_checkpoint *checkpoint;
    json_t *metadata; /* integers become u32 (i32 in arrays) and reals f32 */
    QR_LIST(qr_planned_tensor) tensors;
    qr_weights usual_weights;
} qr_plan;

/* Adds the members of an object, and takes the reference. */
void qr_plan_metadata(qr_plan *plan, json_t *members);
/* Adds tensors, with a prefix for each of their two names. */
QR_CHECKED bool qr_plan_tensors(qr_plan *plan, const char *name_prefix, const char *source_prefix,
                                const qr_planned_tensor *tensors, size_t count, qr_error *err);
/* A positive number from a config object, or `usual`. */
double qr_plan_real(const json_t *object, const char *key, double usual);

QR_CHECKED bool qr_plan_llama(qr_plan *plan, qr_error *err);
QR_CHECKED bool qr_plan_bert(qr_plan *plan, qr_error *err);
/* The vocabulary, padded to `size` tokens, with its special tokens and chat template. */
QR_CHECKED bool qr_plan_tokenizer(qr_plan *plan, int size, qr_error *err);

/* In llama/gguf_writer.c. */
QR_CHECKED bool qr_plan_write(const qr_plan *plan, const qr_import_job *job, qr_error *err);
