/* embedder.c: pick the kind of embedder, and scale what it gives to unit length. */
#include "model/embedder.h"

#include "model/provider.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct qr_embedder {
    const qr_embedding_provider *provider;
    qr_arena arena;
    void *state;
};

static const qr_embedding_provider *const hosted_providers[] = {&qr_embedding_openai};

typedef struct {
    qr_embedder *embedder;
    const char *name;
    qr_stop stop;
    qr_progress progress;
} opening;

static bool open_state(void *context, qr_error *err)
{
    const opening *job = context;
    qr_embedder *embedder = job->embedder;
    return embedder->provider->open(&embedder->arena, job->name, job->stop, job->progress,
                                    &embedder->state, err);
}

bool qr_embedder_open(const char *spec, qr_stop stop, qr_progress progress, qr_embedder **embedder,
                      qr_error *err)
{
    if (!(*embedder = malloc(sizeof **embedder)))
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    **embedder = (qr_embedder){&qr_embedding_local, qr_arena_make(QR_GIB)};
    spec = spec ? spec : QR_DEFAULT_EMBEDDER;
    opening job = {*embedder, spec, stop, progress};
    for (size_t i = 0; i < QR_COUNT(hosted_providers); i++)
        if (qr_starts_with(spec, hosted_providers[i]->prefix)) {
            (*embedder)->provider = hosted_providers[i];
            job.name = spec + strlen(hosted_providers[i]->prefix);
        }
    if (qr_protect(open_state, &job, err))
        return true;
    qr_embedder_close(*embedder);
    *embedder = NULL;
    return false;
}

void qr_embedder_close(qr_embedder *embedder)
{
    if (embedder)
        qr_arena_release(&embedder->arena);
    free(embedder);
}

static bool normalise(float *vector, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += (double)vector[i] * vector[i];
    if (!isnormal(sum))
        return false;
    double scale = 1 / sqrt(sum);
    for (size_t i = 0; i < dimensions; i++)
        vector[i] = (float)(vector[i] * scale);
    return true;
}

bool qr_embed(qr_embedder *embedder, qr_arena *arena, qr_strings texts, qr_stop stop,
              qr_vectors *vectors, qr_error *err)
{
    *vectors = (qr_vectors){0};
    if (!embedder->provider->embed(embedder->state, arena, texts, stop, vectors, err))
        return false;
    for (size_t i = 0; i < texts.count; i++)
        if (!normalise(vectors->values + i * vectors->dimensions, vectors->dimensions)) {
            qr_fail(err, QR_ERR_MODEL, "the embedder gives no usable numbers");
            return qr_hint(err, "Get the model again, or choose another embedder.");
        }
    return true;
}
