/* provider.h: what each kind of model implements. */
#pragma once

#include "model/embedder.h"
#include "model/model.h"

typedef struct {
    const char *prefix; /* of the --model argument, such as "openai:"; NULL for the local one */
    /* `name` is the argument without the prefix. `info` may point into the state. */
    bool (*open)(const char *name, qr_stop stop, qr_progress progress, void **state,
                 qr_model_info *info, qr_error *err);
    bool (*generate)(void *state, qr_arena *arena, const qr_prompt *prompt, qr_reply *reply,
                     qr_error *err);
    void (*close)(void *state);
} qr_provider;

extern const qr_provider qr_provider_local, qr_provider_openai;

typedef struct {
    const char *prefix;
    /* The state lives in the arena, which also releases whatever it holds. */
    bool (*open)(qr_arena *arena, const char *name, qr_stop stop, qr_progress progress,
                 void **state, qr_error *err);
    /* Vectors of any length. */
    bool (*embed)(void *state, qr_arena *arena, qr_strings texts, qr_stop stop, qr_vectors *vectors,
                  qr_error *err);
} qr_embedding_provider;

extern const qr_embedding_provider qr_embedding_local, qr_embedding_openai;
