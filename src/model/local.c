/* local.c: the provider for a model that runs in this process. */
#include "model/library.h"
#include "model/provider.h"
#include "model/search.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THINKING_TOKENS = 4096,
    MIN_REPLY_TOKENS = 64,
};

typedef struct {
    qr_arena arena;
    qr_runtime *runtime;
    qr_model_info info;
    pthread_mutex_t turn; /* one generation at a time */
} local_model;

typedef struct {
    local_model *model;
    const char *spec;
    qr_stop stop;
    qr_progress progress;
} opening;

static bool load(void *context, qr_error *err)
{
    const opening *job = context;
    local_model *model = job->model;
    qr_model_file file;
    if (!qr_library_fetch(&model->arena, job->spec, job->stop, job->progress, &file, err))
        return false;
    qr_progress_step(job->progress, "Loading the model", 0, 0);
    if (!qr_runtime_open(file.path, job->stop, &model->runtime, &model->info, err))
        return false;
    model->info.name = file.name;
    return true;
}

static void local_close(void *state)
{
    local_model *model = state;
    qr_runtime_close(model->runtime);
    qr_arena_release(&model->arena);
    pthread_mutex_destroy(&model->turn);
    free(model);
}

static bool local_open(const char *name, qr_stop stop, qr_progress progress, void **state,
                       qr_model_info *info, qr_error *err)
{
    local_model *model = calloc(1, sizeof *model);
    if (!model)
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    model->arena = qr_arena_make(4 * QR_GIB);
    pthread_mutex_init(&model->turn, NULL);
    if (!qr_protect(load, &(opening){model, name, stop, progress}, err)) {
        local_close(model);
        return false;
    }
    *state = model;
    *info = model->info;
    return true;
}

typedef struct {
    local_model *model;
    qr_arena *arena;
    const qr_prompt *prompt;
    qr_reply *reply;
} generation;

static bool generate(void *context, qr_error *err)
{
    const generation *job = context;
    const qr_model_info *info = &job->model->info;
    qr_runtime *runtime = job->model->runtime;
    qr_prompt prompt = *job->prompt;
    qr_token_ids tokens, stable = {0};
    qr_messages stable_messages = {prompt.messages.items, prompt.stable_count};
    if (!qr_runtime_chat(runtime, job->arena, prompt.messages,
                         prompt.guide ? QR_CHAT_REPLY_AT_ONCE : QR_CHAT_REPLY, &tokens, err) ||
        (prompt.stable_count &&
         !qr_runtime_chat(runtime, job->arena, stable_messages, QR_CHAT_UNFINISHED, &stable, err)))
        return false;

    int room = info->context_tokens - (int)tokens.count;
    if (room < QR_MIN(MIN_REPLY_TOKENS, prompt.max_tokens)) {
        qr_fail(err, QR_ERR_LIMIT, "the prompt has %zu tokens, and the model holds %d",
                tokens.count, info->context_tokens);
        return qr_hint(err, "Shorten the question, or lower the setting ask.schema_tokens.");
    }
    prompt.max_tokens += info->reasons && !prompt.guide ? THINKING_TOKENS : 0;
    prompt.max_tokens = QR_MIN(prompt.max_tokens, room);

    double start_ms = qr_now_ms();
    size_t cached;
    if (!qr_runtime_prepare(runtime, job->arena, &prompt, tokens, qr_tokens_shared(stable, tokens),
                            tokens.count + qr_search_room(&prompt), &cached, err))
        return false;
    job->reply->prompt_tokens = tokens.count;
    job->reply->cached_tokens = cached;
    job->reply->prompt_ms = qr_now_ms() - start_ms;
    return qr_search(runtime, job->arena, &prompt, tokens, job->reply, err);
}

static bool local_generate(void *state, qr_arena *arena, const qr_prompt *prompt, qr_reply *reply,
                           qr_error *err)
{
    local_model *model = state;
    while (pthread_mutex_trylock(&model->turn) != 0)
        if (!qr_stop_sleep(prompt->stop, 2, err))
            return false;
    bool ok = qr_protect(generate, &(generation){model, arena, prompt, reply}, err);
    pthread_mutex_unlock(&model->turn);
    return ok;
}

const qr_provider qr_provider_local = {
    .open = local_open,
    .generate = local_generate,
    .close = local_close,
};
