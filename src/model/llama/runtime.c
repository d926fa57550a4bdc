/* runtime.c: loading a model, and stepping it through llama.cpp. */
#include "model/llama/loaded.h"

#include "base/files.h"
#include "model/llama/backend.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* llama_decode is deprecated, but unlike its successor it is in every build that users have. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
    BATCH_TOKENS = 256,
    CONTEXT_STEP = 1024, /* contexts are as small as will do: a large one is slow to clear */
};

static bool should_abort(void *runtime)
{
    return qr_stop_due(((qr_runtime *)runtime)->stop);
}

static bool can_write_text(const struct llama_model *model)
{
    enum llama_vocab_type type = llama_vocab_type(llama_model_get_vocab(model));
    return llama_model_has_decoder(model) && !llama_model_has_encoder(model) &&
           type != LLAMA_VOCAB_TYPE_WPM && type != LLAMA_VOCAB_TYPE_NONE;
}

bool qr_runtime_open(const char *path, qr_stop stop, qr_runtime **runtime, qr_model_info *info,
                     qr_error *err)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return qr_fail_file(err, "read", path);
    struct llama_model *model;
    if (!qr_llama_load(path, stop, &model, err))
        return false;
    if (!can_write_text(model)) {
        llama_model_free(model);
        qr_fail(err, QR_ERR_MODEL, "%s is not a model that writes text", path);
        return qr_hint(err, "Name a chat model with --model.");
    }
    if (!(*runtime = calloc(1, sizeof **runtime))) {
        llama_model_free(model);
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    }

    const char *template = llama_model_chat_template(model, NULL);
    **runtime = (qr_runtime){.model = model,
                             .vocab = llama_model_get_vocab(model),
                             .reasons = template && strstr(template, "<think>")};
    snprintf((*runtime)->identity, sizeof(*runtime)->identity, "%ju %ju %jd %jd",
             (uintmax_t)file.st_dev, (uintmax_t)file.st_ino, (intmax_t)file.st_size,
             (intmax_t)file.st_ctime);
    *info = (qr_model_info){.context_tokens = llama_model_n_ctx_train(model),
                            .parameters = llama_model_n_params(model),
                            .reasons = (*runtime)->reasons};
    return true;
}

static void drop_context(qr_runtime *runtime)
{
    llama_free(runtime->context);
    free(runtime->slot_memory);
    runtime->context = NULL;
    runtime->slot_memory = NULL;
    memset(runtime->slots, 0, sizeof runtime->slots);
}

void qr_runtime_close(qr_runtime *runtime)
{
    if (!runtime)
        return;
    drop_context(runtime);
    llama_model_free(runtime->model);
    free(runtime);
}

bool qr_runtime_rewinds(const qr_runtime *runtime)
{
    return !llama_model_is_recurrent(runtime->model) && !llama_model_is_hybrid(runtime->model);
}

static bool make_room(qr_runtime *runtime, size_t total_tokens, qr_error *err)
{
    if (runtime->context && total_tokens <= runtime->slots[0].capacity)
        return true;
    drop_context(runtime);
    struct llama_context_params options = llama_context_default_params();
    options.n_ctx = (total_tokens / CONTEXT_STEP + 1) * CONTEXT_STEP;
    options.n_batch = options.n_ubatch = BATCH_TOKENS;
    options.n_seq_max = qr_runtime_rewinds(runtime) ? QR_SLOTS : 1;
    options.kv_unified = true; /* so that slots share the prompt */
    options.n_threads = options.n_threads_batch = qr_llama_threads();
    options.abort_callback = should_abort;
    options.abort_callback_data = runtime;
    runtime->context = llama_init_from_model(runtime->model, options);
    runtime->slot_memory = calloc(options.n_ctx, QR_SLOTS * sizeof(qr_token_id));
    if (!runtime->context || !runtime->slot_memory) {
        drop_context(runtime);
        qr_fail(err, QR_ERR_MEMORY, "cannot make room for %zu tokens: %s", total_tokens,
                qr_llama_last_error());
        return qr_hint(err, "Use a smaller model, or lower the setting ask.schema_tokens.");
    }
    for (size_t i = 0; i < QR_SLOTS; i++)
        runtime->slots[i] =
            (qr_token_ids){runtime->slot_memory + i * options.n_ctx, 0, options.n_ctx};
    return true;
}

size_t qr_tokens_shared(qr_token_ids a, qr_token_ids b)
{
    size_t count = 0;
    while (count < a.count && count < b.count && a.items[count] == b.items[count])
        count++;
    return count;
}

/* Keeps at most `count` tokens of a slot. A model that cannot rewind keeps none. */
static void rewind_slot(qr_runtime *runtime, int slot, size_t count)
{
    llama_memory_t memory = llama_get_memory(runtime->context);
    if (count && count >= runtime->slots[slot].count)
        return;
    if (!count || !qr_runtime_rewinds(runtime) || !llama_memory_seq_rm(memory, slot, count, -1)) {
        llama_memory_seq_rm(memory, slot, -1, -1);
        count = 0;
    }
    runtime->slots[slot].count = count;
}

/* Leaves in `slot` the longest start of `tokens` that any slot holds. */
static void reuse_known(qr_runtime *runtime, int slot, qr_token_ids tokens)
{
    int best = slot;
    size_t shared = qr_tokens_shared(runtime->slots[slot], tokens);
    for (int other = 0; other < QR_SLOTS; other++) {
        size_t count = qr_tokens_shared(runtime->slots[other], tokens);
        if (count > shared) {
            best = other;
            shared = count;
        }
    }
    rewind_slot(runtime, slot, best == slot ? shared : 0);
    if (best != slot) {
        llama_memory_seq_cp(llama_get_memory(runtime->context), best, slot, 0, shared);
        memcpy(runtime->slots[slot].items, tokens.items, shared * sizeof(qr_token_id));
        runtime->slots[slot].count = shared;
    }
}

/* Reads one batch of the tokens that the slot lacks. Outputs all fall in the last batch. */
static bool read_batch(qr_runtime *runtime, int slot, qr_token_ids tokens, size_t outputs,
                       qr_stop stop, qr_error *err)
{
    qr_token_ids *known = &runtime->slots[slot];
    size_t count = tokens.count - known->count;
    if (count > BATCH_TOKENS)
        count = QR_MIN(BATCH_TOKENS, count - outputs);
    llama_pos positions[BATCH_TOKENS];
    int32_t ones[BATCH_TOKENS];
    llama_seq_id sequence = slot, *sequences[BATCH_TOKENS];
    int8_t wanted[BATCH_TOKENS];
    for (size_t i = 0; i < count; i++) {
        positions[i] = known->count + i;
        ones[i] = 1;
        sequences[i] = &sequence;
        wanted[i] = known->count + i + outputs >= tokens.count;
    }
    struct llama_batch batch = {.n_tokens = count,
                                .token = tokens.items + known->count,
                                .pos = positions,
                                .n_seq_id = ones,
                                .seq_id = sequences,
                                .logits = wanted};
    runtime->stop = stop;
    if (!qr_stop_check(stop, err))
        return false;
    if (tokens.count > known->capacity || llama_decode(runtime->context, batch) != 0) {
        rewind_slot(runtime, slot, 0);
        return qr_stop_check(stop, err) &&
               qr_fail(err, QR_ERR_MODEL, "the model failed: %s", qr_llama_last_error());
    }
    memcpy(known->items + known->count, batch.token, count * sizeof(qr_token_id));
    known->count += count;
    return true;
}

bool qr_runtime_prepare(qr_runtime *runtime, qr_arena *arena, const qr_prompt *request,
                        qr_token_ids prompt, size_t stable, size_t total_tokens, size_t *cached,
                        qr_error *err)
{
    if (!make_room(runtime, total_tokens, err))
        return false;
    prompt.count--; /* the last token is always read, for its prediction */
    qr_token_ids prefix = {prompt.items, QR_MIN(stable, prompt.count)}, *known = &runtime->slots[0];
    reuse_known(runtime, 0, prompt);
    for (int slot = 1; slot < (int)llama_n_seq_max(runtime->context); slot++)
        rewind_slot(runtime, slot, 0);

    bool ready = known->count >= prefix.count || qr_prefix_load(runtime, arena, prefix);
    *cached = known->count;
    while (known->count < prefix.count) {
        qr_progress_step(request->progress, "Reading the schema", known->count, prefix.count);
        if (!read_batch(runtime, 0, prefix, 0, request->stop, err))
            return false;
    }
    if (!ready) {
        qr_prefix_save(runtime, arena, prefix);
        qr_progress_step(request->progress, "Reading the schema", prefix.count, prefix.count);
    }
    return true;
}

/* False when the numbers are not finite, as damaged weights make them. */
static bool rank_tokens(const float *logits, int32_t count, qr_prediction *prediction)
{
    qr_guess *best = prediction->guesses;
    for (size_t i = 0; i < QR_GUESSES; i++)
        best[i] = (qr_guess){0, -INFINITY};
    for (int32_t token = 0; token < count; token++) {
        if (!(logits[token] > best[QR_GUESSES - 1].log_probability))
            continue;
        size_t at = QR_GUESSES - 1;
        for (; at && logits[token] > best[at - 1].log_probability; at--)
            best[at] = best[at - 1];
        best[at] = (qr_guess){token, logits[token]};
    }
    float top = best[0].log_probability, sum = 0;
    for (int32_t token = 0; token < count; token++)
        if (logits[token] > top - 14) /* the rest add too little to matter */
            sum += expf(logits[token] - top);
    for (size_t i = 0; i < QR_GUESSES; i++)
        best[i].log_probability -= top + logf(sum);
    return isfinite(top);
}

bool qr_runtime_predict(qr_runtime *runtime, int slot, qr_token_ids tokens, size_t outputs,
                        qr_stop stop, qr_prediction *predictions, qr_error *err)
{
    reuse_known(runtime, slot, (qr_token_ids){tokens.items, tokens.count - outputs});
    size_t batch_start = 0;
    while (runtime->slots[slot].count < tokens.count) {
        batch_start = runtime->slots[slot].count;
        if (!read_batch(runtime, slot, tokens, outputs, stop, err))
            return false;
    }
    for (size_t i = 0; i < outputs; i++) {
        const float *logits =
            llama_get_logits_ith(runtime->context, tokens.count - outputs + i - batch_start);
        if (!logits ||
            !rank_tokens(logits, llama_vocab_n_tokens(runtime->vocab), &predictions[i])) {
            qr_fail(err, QR_ERR_MODEL, "the model computes no usable numbers");
            return qr_hint(err, "The file may be damaged: get it again.");
        }
    }
    return true;
}

qr_hardware qr_model_hardware(qr_arena *arena)
{
    qr_llama_start();
    qr_buffer out = {arena};
    qr_hardware hardware = {.memory_bytes = qr_llama_memory()};
    int threads = qr_llama_threads();
    qr_putf(&out, "%.1f GB of memory; %d CPU thread%s:", hardware.memory_bytes / 1e9, threads,
            threads == 1 ? "" : "s");
    ggml_backend_reg_t cpu = ggml_backend_reg_by_name("CPU");
    ggml_backend_get_features_t features =
        cpu ? ggml_backend_reg_get_proc_address(cpu, "ggml_backend_get_features") : NULL;
    for (const struct ggml_backend_feature *feature = features ? features(cpu) : NULL;
         feature && feature->name; feature++)
        qr_putf(&out, " %s", feature->name);
    for (size_t i = 0; i < ggml_backend_dev_count(); i++) {
        ggml_backend_dev_t device = ggml_backend_dev_get(i);
        enum ggml_backend_dev_type type = ggml_backend_dev_type(device);
        if (type == GGML_BACKEND_DEVICE_TYPE_GPU || type == GGML_BACKEND_DEVICE_TYPE_IGPU)
            qr_putf(&out, "; GPU: %s", ggml_backend_dev_description(device));
        if (type == GGML_BACKEND_DEVICE_TYPE_GPU) { /* an integrated one shares main memory */
            size_t free_bytes, total_bytes;
            ggml_backend_dev_memory(device, &free_bytes, &total_bytes);
            hardware.gpu_bytes += total_bytes;
            qr_putf(&out, ", %.1f GB", total_bytes / 1e9);
        }
    }
    hardware.description = out.bytes;
    return hardware;
}
