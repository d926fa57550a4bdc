/* embedding.c: vectors from a local model, several short texts to a batch. */
#include "model/import/import.h"
#include "model/library.h"
#include "model/llama/backend.h"
#include "model/provider.h"

#include <llama.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* llama_decode is deprecated, but unlike its successor it is in every build that users have. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
    MIN_WINDOW = 8,
    MAX_WINDOW = 2048,
    BATCH_TOKENS = 128, /* attention spans the whole batch, so a larger one is slower */
    BATCH_TEXTS = 32,
    BYTES_PER_TOKEN = 32, /* more than any text averages */
};

typedef struct {
    struct llama_model *model;
    struct llama_context *context;
    int window;
    pthread_mutex_t lock; /* held for one batch, so that a question can slip in between two */
} encoder;

typedef struct {
    struct llama_batch tokens;
    llama_seq_id numbers[BATCH_TEXTS];
    int texts;
} batch;

static void release(void *state)
{
    encoder *self = state;
    llama_free(self->context);
    llama_model_free(self->model);
    pthread_mutex_destroy(&self->lock);
}

static int window_of(const struct llama_model *model)
{
    char text[16];
    long window = llama_model_n_ctx_train(model);
    if (llama_model_meta_val_str(model, QR_WINDOW_KEY, text, sizeof text) > 0)
        window = QR_MIN(window, strtol(text, NULL, 10));
    return (int)QR_MIN(window, MAX_WINDOW);
}

static struct llama_context *make_context(const encoder *self)
{
    struct llama_context_params options = llama_context_default_params();
    options.n_ctx = options.n_batch = options.n_ubatch = QR_MAX(self->window, BATCH_TOKENS);
    options.n_seq_max = BATCH_TEXTS;
    options.kv_unified = true;
    options.embeddings = true;
    options.n_threads = options.n_threads_batch = qr_llama_threads();
    return llama_init_from_model(self->model, options);
}

static bool local_open(qr_arena *arena, const char *name, qr_stop stop, qr_progress progress,
                       void **state, qr_error *err)
{
    qr_model_file file;
    if (!qr_library_fetch(arena, name, stop, progress, &file, err))
        return false;
    encoder *self = *state = QR_NEW(arena, encoder);
    pthread_mutex_init(&self->lock, NULL);
    qr_arena_defer(arena, release, self);
    if (!qr_llama_load(file.path, stop, &self->model, err))
        return false;
    self->window = window_of(self->model);
    if (!(self->context = make_context(self)))
        return qr_fail(err, QR_ERR_MODEL, "cannot start the embedder %s: %s", name,
                       qr_llama_last_error());
    enum llama_pooling_type pooling = llama_pooling_type(self->context);
    if (pooling != LLAMA_POOLING_TYPE_NONE && pooling != LLAMA_POOLING_TYPE_RANK &&
        self->window >= MIN_WINDOW)
        return true;
    qr_fail(err, QR_ERR_MODEL, "%s is not an embedding model", name);
    return qr_hint(err, "Choose one such as %s.", QR_DEFAULT_EMBEDDER);
}

/* `tokens` has room for two tokens a byte, more than any tokenizer makes. */
static int tokenize(const encoder *self, const char *text, llama_token *tokens, int room)
{
    const struct llama_vocab *vocab = llama_model_get_vocab(self->model);
    int length = (int)qr_utf8_prefix(text, self->window * BYTES_PER_TOKEN);
    int count = llama_tokenize(vocab, text, length, tokens, room, true, false);
    if (count <= 0) {
        tokens[0] = QR_MAX(llama_vocab_eos(vocab), 0);
        return 1;
    }
    if (count > self->window) /* the closing token stays */
        tokens[self->window - 1] = tokens[count - 1];
    return QR_MIN(count, self->window);
}

static batch make_batch(qr_arena *arena, int capacity)
{
    return (batch){{.token = QR_NEW_ARRAY(arena, llama_token, capacity),
                    .pos = QR_NEW_ARRAY(arena, llama_pos, capacity),
                    .n_seq_id = QR_NEW_ARRAY(arena, int32_t, capacity),
                    .seq_id = QR_NEW_ARRAY(arena, llama_seq_id *, capacity),
                    .logits = QR_NEW_ARRAY(arena, int8_t, capacity)}};
}

static void add_text(batch *pending, const llama_token *tokens, int count)
{
    llama_seq_id *number = &pending->numbers[pending->texts];
    *number = pending->texts++;
    for (int position = 0; position < count; position++) {
        int at = pending->tokens.n_tokens++;
        pending->tokens.token[at] = tokens[position];
        pending->tokens.pos[at] = position;
        pending->tokens.n_seq_id[at] = 1;
        pending->tokens.seq_id[at] = number;
        pending->tokens.logits[at] = true;
    }
}

/* Empties the batch into the vectors that end before the text numbered `end`. */
static bool flush(encoder *self, batch *pending, size_t end, qr_vectors *vectors, qr_error *err)
{
    pthread_mutex_lock(&self->lock);
    llama_memory_clear(llama_get_memory(self->context), false);
    bool ok = llama_decode(self->context, pending->tokens) == 0;
    for (int i = 0; ok && i < pending->texts; i++) {
        const float *vector = llama_get_embeddings_seq(self->context, i);
        ok = vector != NULL;
        if (ok)
            memcpy(vectors->values + (end - pending->texts + i) * vectors->dimensions, vector,
                   vectors->dimensions * sizeof *vector);
    }
    pthread_mutex_unlock(&self->lock);
    pending->texts = pending->tokens.n_tokens = 0;
    return ok || qr_fail(err, QR_ERR_MODEL, "the embedder failed: %s", qr_llama_last_error());
}

static bool embed_all(encoder *self, qr_arena *scratch, qr_strings texts, qr_stop stop,
                      qr_vectors *vectors, qr_error *err)
{
    int room = 2 * self->window * BYTES_PER_TOKEN + MIN_WINDOW;
    llama_token *tokens = QR_NEW_ARRAY(scratch, llama_token, room);
    batch pending = make_batch(scratch, QR_MAX(self->window, BATCH_TOKENS));
    for (size_t i = 0; i < texts.count; i++) {
        int count = tokenize(self, texts.items[i], tokens, room);
        bool full = pending.texts == BATCH_TEXTS || pending.tokens.n_tokens + count > BATCH_TOKENS;
        if (!qr_stop_check(stop, err) ||
            (full && pending.texts && !flush(self, &pending, i, vectors, err)))
            return false;
        add_text(&pending, tokens, count);
    }
    return !pending.texts || flush(self, &pending, texts.count, vectors, err);
}

static bool local_embed(void *state, qr_arena *arena, qr_strings texts, qr_stop stop,
                        qr_vectors *vectors, qr_error *err)
{
    encoder *self = state;
    vectors->dimensions = llama_model_n_embd_out(self->model);
    vectors->values = qr_alloc(arena, texts.count, vectors->dimensions * sizeof(float));
    qr_arena *scratch = qr_arena_child(arena);
    bool ok = embed_all(self, scratch, texts, stop, vectors, err);
    qr_arena_release(scratch);
    return ok;
}

const qr_embedding_provider qr_embedding_local = {.open = local_open, .embed = local_embed};
