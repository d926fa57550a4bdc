/* loaded.h: what the files that implement runtime.h share. */
#pragma once

#include "model/runtime.h"

#include <llama.h>

struct qr_runtime {
    struct llama_model *model;
    const struct llama_vocab *vocab;
    struct llama_context *context; /* made on first use, and again when it must grow */
    qr_token_id *slot_memory;
    qr_token_ids slots[QR_SLOTS];
    qr_stop stop;       /* of the step in progress */
    char identity[128]; /* changes with the model file */
    bool reasons;
};

/* The disk cache of prompt prefixes. A miss or a failed save only costs time. */
bool qr_prefix_load(qr_runtime *runtime, qr_arena *arena, qr_token_ids prefix);
void qr_prefix_save(qr_runtime *runtime, qr_arena *arena, qr_token_ids prefix);
