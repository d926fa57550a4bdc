/* rates.c: querent's prompt and generation rates, against a bare llama.cpp loop.
 *
 *   bench_runtime MODEL.gguf [ROUNDS [REPLY_TOKENS]]
 *
 * The three contenders take turns on the same prompt, and the median round counts. The bare loop
 * has llama.cpp's default context settings, but querent's number of threads and room for the
 * prompt. Each starts its prompt with another letter, so that nothing is reused. The prompt's time
 * runs to the first token, and generation's from there to the last, by the wall clock.
 */
#include "model/llama/backend.h"
#include "model/runtime.h"

#include <llama.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* llama_decode, as in runtime.c */

#define PROMPT_TOKENS 500
#define MAX_ROUNDS 100

typedef enum {
    BARE,
    UNGUIDED,
    GUIDED,
    CONTENDERS,
} contender;

typedef struct {
    qr_arena *arena;
    qr_model *model;
    qr_runtime *tokenizer;
    struct llama_model *weights;
    struct llama_context *context;
    const char *task;
    int reply_tokens;
} bench;

typedef struct {
    double start_ms, first_ms, last_ms;
    int read, written; /* tokens */
} lap;

static qr_messages messages_for(const bench *b, contender who)
{
    qr_messages messages = {0};
    QR_PUSH(b->arena, messages,
            {QR_SYSTEM, qr_format(b->arena, "%c. Be thorough.", 'A' + (int)who)});
    QR_PUSH(b->arena, messages, {QR_USER, b->task});
    return messages;
}

static const char *make_task(const bench *b)
{
    qr_buffer task = {b->arena};
    for (qr_token_ids tokens = {0}; tokens.count < PROMPT_TOKENS - 50;) {
        const char *table =
            qr_format(b->arena, "sales_%zu(id, customer, day, total)\n", tokens.count);
        qr_runtime_tokenize(b->tokenizer, b->arena, table, &tokens);
        qr_put(&task, table);
    }
    qr_put(&task, "Write a long essay on the history of bookkeeping, and how these tables help.");
    return task.bytes;
}

static void mark_token(lap *timed)
{
    timed->last_ms = qr_now_ms();
    timed->first_ms = timed->first_ms ? timed->first_ms : timed->last_ms;
}

static bool run_bare(const bench *b, qr_messages messages, lap *timed, qr_error *err)
{
    qr_token_ids prompt;
    if (!qr_runtime_chat(b->tokenizer, b->arena, messages, QR_CHAT_REPLY, &prompt, err))
        return false;
    llama_memory_clear(llama_get_memory(b->context), false);
    struct llama_sampler *greedy = llama_sampler_init_greedy();
    struct llama_batch batch = llama_batch_get_one(prompt.items, prompt.count);
    llama_token token;
    *timed = (lap){qr_now_ms(), .read = prompt.count};
    while (timed->written < b->reply_tokens && llama_decode(b->context, batch) == 0) {
        token = llama_sampler_sample(greedy, b->context, -1);
        batch = llama_batch_get_one(&token, 1);
        timed->written++;
        mark_token(timed);
    }
    llama_sampler_free(greedy);
    return timed->written == b->reply_tokens ||
           qr_fail(err, QR_ERR_MODEL, "the bare loop failed: %s", qr_llama_last_error());
}

/* A guide that objects to nothing and drafts nothing: what remains is the search's own cost. */
static qr_verdict judge(void *context, const char *text, bool ended)
{
    (void)context;
    qr_verdict verdict = {.meaning = ended};
    for (; *text; text++)
        verdict.meaning = verdict.meaning * 131 + (unsigned char)*text;
    return verdict;
}

static qr_draft draft(void *context, const char *text)
{
    (void)context, (void)text;
    return (qr_draft){0};
}

static bool offer(void *context, qr_offer reply, double *bar, qr_error *err)
{
    (void)context, (void)reply, (void)err;
    *bar = 0;
    return true;
}

static void on_text(void *context, const char *text, size_t length)
{
    (void)text, (void)length;
    mark_token(context);
}

static bool run_querent(const bench *b, qr_messages messages, contender who, lap *timed,
                        qr_error *err)
{
    static const qr_guide guide = {judge, draft, offer};
    qr_prompt prompt = {.messages = messages,
                        .max_tokens = b->reply_tokens,
                        .guide = who == GUIDED ? &guide : NULL,
                        .on_text = on_text,
                        .context = timed};
    qr_reply reply;
    *timed = (lap){qr_now_ms()};
    if (!qr_model_generate(b->model, b->arena, &prompt, &reply, err))
        return false;
    mark_token(timed);
    timed->read = reply.prompt_tokens - reply.cached_tokens;
    timed->written = reply.reply_tokens;
    return reply.reply_tokens > 1 || qr_fail(err, QR_ERR_MODEL, "the model wrote nothing");
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *rates, int count)
{
    qsort(rates, count, sizeof *rates, ascending);
    return (rates[count / 2] + rates[(count - 1) / 2]) / 2;
}

static bool compare(const bench *b, int rounds, qr_error *err)
{
    static const char *const names[] = {"bare llama.cpp", "querent", "querent, guided"};
    double reading[CONTENDERS][MAX_ROUNDS], writing[CONTENDERS][MAX_ROUNDS];
    lap laps[CONTENDERS];
    for (int turn = 0; turn < (rounds + 1) * CONTENDERS; turn++) {
        int round = QR_MAX(turn / CONTENDERS - 1, 0); /* the first only warms up */
        contender who = turn % CONTENDERS;
        qr_messages messages = messages_for(b, who);
        lap *timed = &laps[who];
        if (!(who == BARE ? run_bare(b, messages, timed, err)
                          : run_querent(b, messages, who, timed, err)))
            return false;
        reading[who][round] = 1000 * timed->read / (timed->first_ms - timed->start_ms);
        writing[who][round] = 1000 * (timed->written - 1) / (timed->last_ms - timed->first_ms);
    }
    printf("%s\nMedian of %d rounds\n\n%-16s %7s %9s %6s %7s %9s %6s\n",
           qr_model_hardware(b->arena).description, rounds, "", "prompt", "tokens/s", "ratio",
           "reply", "tokens/s", "ratio");
    for (contender who = BARE; who < CONTENDERS; who++) {
        double read = median(reading[who], rounds), written = median(writing[who], rounds);
        printf("%-16s %7d %9.1f %6.2f %7d %9.1f %6.2f\n", names[who], laps[who].read, read,
               read / median(reading[BARE], rounds), laps[who].written, written,
               written / median(writing[BARE], rounds));
    }
    return true;
}

static bool open_all(bench *b, const char *path, qr_error *err)
{
    qr_model_info info;
    if (!qr_model_open(path, (qr_stop){0}, (qr_progress){0}, &b->model, err) ||
        !qr_runtime_open(path, (qr_stop){0}, &b->tokenizer, &info, err) ||
        !qr_llama_load(path, (qr_stop){0}, &b->weights, err))
        return false;
    struct llama_context_params options = llama_context_default_params();
    options.n_ctx = 2 * PROMPT_TOKENS + b->reply_tokens;
    options.n_threads = options.n_threads_batch = qr_llama_threads();
    b->context = llama_init_from_model(b->weights, options);
    b->task = make_task(b);
    return b->context || qr_fail(err, QR_ERR_MODEL, "no context: %s", qr_llama_last_error());
}

int main(int count, char **arguments)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    int rounds = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 5;
    bench b = {&arena, .reply_tokens = count > 3 ? (int)strtol(arguments[3], NULL, 10) : 64};
    if (count < 2 || rounds < 1 || rounds > MAX_ROUNDS || b.reply_tokens < 2) {
        fputs("usage: bench_runtime MODEL.gguf [ROUNDS [REPLY_TOKENS]]\n", stderr);
        return 2;
    }
    qr_error err;
    bool ok = open_all(&b, arguments[1], &err) && compare(&b, rounds, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    llama_free(b.context);
    llama_model_free(b.weights);
    qr_runtime_close(b.tokenizer);
    qr_model_close(b.model);
    qr_arena_release(&arena);
    return !ok;
}
