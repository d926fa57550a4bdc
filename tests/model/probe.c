/* probe.c: the model layer as a program for tests: a JSON request in, a JSON report out.
 *
 * "do" names the action and "model" its subject. "timeout_ms" sets a deadline, and "cancel_at"
 * cancels during the task whose name starts so. A failure is reported under "error".
 */
#include "base/files.h"
#include "base/json.h"
#include "model/embedder.h"
#include "model/library.h"
#include "model/runtime.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
    qr_arena *arena;
    json_t *request, *report;
    const char *model;
    atomic_bool cancelled;
    qr_stop stop;
    qr_progress progress;
} probe;

static int number(const probe *p, const char *key, int usual)
{
    const json_t *value = json_object_get(p->request, key);
    return value ? (int)json_integer_value(value) : usual;
}

static void add(const probe *p, const char *list, json_t *item)
{
    if (!json_object_get(p->report, list))
        json_object_set_new(p->report, list, json_array());
    qr_json_append(json_object_get(p->report, list), item);
}

static void on_step(void *context, const char *task, uint64_t done, uint64_t total)
{
    probe *p = context;
    const char *cancel_at = qr_json_text(p->request, "cancel_at");
    if (cancel_at && qr_starts_with(task, cancel_at))
        p->cancelled = true;
    json_object_set_new(json_object_get(p->report, "tasks"), task,
                        json_pack("[II]", (json_int_t)done, (json_int_t)total));
}

static void on_notice(void *context, const char *text)
{
    add(context, "notices", json_string(text));
}

static void on_text(void *context, const char *text, size_t length)
{
    add(context, "pieces", json_stringn(text, length));
}

static bool add_file(const probe *p, const qr_model_file *file)
{
    add(p, "files",
        json_pack("{s:s, s:s, s:I, s:b}", "name", file->name, "path", file->path, "bytes",
                  (json_int_t)file->bytes, "default", file->is_default));
    return true;
}

static bool fetch(probe *p, qr_error *err)
{
    qr_model_file file;
    return qr_library_fetch(p->arena, p->model, p->stop, p->progress, &file, err) &&
           add_file(p, &file);
}

static bool find(probe *p, qr_error *err)
{
    qr_model_file file;
    return qr_library_find(p->arena, p->model, &file, err) && add_file(p, &file);
}

static bool list(probe *p, qr_error *err)
{
    qr_model_files files;
    if (!qr_library_list(p->arena, &files, err))
        return false;
    QR_EACH (file, files)
        add_file(p, file);
    return true;
}

static bool remove_model(probe *p, qr_error *err)
{
    return qr_library_remove(p->arena, p->model, err);
}

static qr_strings texts_of(const probe *p)
{
    qr_strings texts = {0};
    size_t i;
    json_t *text;
    json_array_foreach (json_object_get(p->request, "texts"), i, text)
        QR_PUSH(p->arena, texts, json_string_value(text));
    return texts;
}

typedef struct {
    qr_embedder *embedder;
    qr_arena *arena;
    qr_strings texts;
    qr_stop stop;
    pthread_t thread;
    bool ok;
    qr_vectors vectors;
    qr_error err;
} embedding;

static void *embed_texts(void *context)
{
    embedding *job = context;
    job->ok = qr_embed(job->embedder, job->arena, job->texts, job->stop, &job->vectors, &job->err);
    return NULL;
}

static bool add_vectors(const probe *p, const embedding *job, qr_error *err)
{
    *err = job->err;
    for (size_t row = 0; job->ok && row < job->texts.count; row++) {
        json_t *vector = json_array();
        for (size_t i = 0; i < job->vectors.dimensions; i++)
            qr_json_append(vector,
                           json_real(job->vectors.values[row * job->vectors.dimensions + i]));
        add(p, "vectors", vector);
    }
    return job->ok;
}

/* Each of "threads" embeds all the texts. */
static bool embed(probe *p, qr_error *err)
{
    qr_embedder *embedder;
    if (!qr_embedder_open(p->model, p->stop, p->progress, &embedder, err))
        return false;
    QR_LIST(embedding) jobs = {0};
    for (int i = number(p, "threads", 1); i > 0; i--)
        QR_PUSH(p->arena, jobs, {embedder, qr_arena_child(p->arena), texts_of(p), p->stop});
    QR_EACH (job, jobs)
        pthread_create(&job->thread, NULL, embed_texts, job);
    bool ok = true;
    QR_EACH (job, jobs) {
        pthread_join(job->thread, NULL);
        ok = ok && add_vectors(p, job, err);
    }
    qr_embedder_close(embedder);
    return ok;
}

static qr_messages conversation(const probe *p, const char *text)
{
    qr_messages messages = {0};
    QR_PUSH(p->arena, messages, {QR_SYSTEM, qr_json_text(p->request, "system")});
    QR_PUSH(p->arena, messages, {QR_USER, text});
    return messages;
}

static bool add_reply(probe *p, qr_model *model, const char *text, qr_error *err)
{
    qr_prompt prompt = {.messages = conversation(p, text),
                        .max_tokens = number(p, "max_tokens", 64),
                        .stop = p->stop,
                        .progress = p->progress,
                        .on_text = on_text,
                        .context = p};
    qr_reply reply;
    if (!qr_model_generate(model, p->arena, &prompt, &reply, err))
        return false;
    add(p, "replies",
        json_pack("{s:o, s:b, s:[iii]}", "text", json_string(reply.text), "cut_off", reply.cut_off,
                  "tokens", reply.prompt_tokens, reply.cached_tokens, reply.reply_tokens));
    return true;
}

static bool generate(probe *p, qr_error *err)
{
    qr_model *model = NULL;
    bool ok = qr_model_open(p->model, p->stop, p->progress, &model, err);
    qr_strings texts = texts_of(p);
    QR_EACH (text, texts)
        ok = ok && add_reply(p, model, *text, err);
    qr_model_close(model);
    return ok;
}

static json_t *tokens_json(qr_token_ids tokens)
{
    json_t *array = json_array();
    QR_EACH (token, tokens)
        qr_json_append(array, json_integer(*token));
    return array;
}

/* A text's tokens, as plain text and in a chat, and the likeliest tokens after the chat. */
static bool add_prediction(probe *p, qr_runtime *runtime, const char *text, qr_error *err)
{
    qr_token_ids plain = {0}, chat;
    qr_prediction next;
    size_t cached;
    qr_runtime_tokenize(runtime, p->arena, text, &plain);
    if (!qr_runtime_chat(runtime, p->arena, conversation(p, text), QR_CHAT_REPLY, &chat, err) ||
        !qr_runtime_prepare(runtime, p->arena, &(qr_prompt){0}, chat, 0, chat.count, &cached,
                            err) ||
        !qr_runtime_predict(runtime, 0, chat, 1, p->stop, &next, err))
        return false;
    json_t *guesses = json_array();
    for (const qr_guess *guess = next.guesses; guess < next.guesses + QR_GUESSES; guess++)
        qr_json_append(guesses, json_pack("[if]", guess->token, guess->log_probability));
    add(p, "predictions",
        json_pack("{s:o, s:o, s:o}", "plain", tokens_json(plain), "chat", tokens_json(chat),
                  "guesses", guesses));
    return true;
}

static bool predict(probe *p, qr_error *err)
{
    qr_runtime *runtime = NULL;
    qr_model_info info;
    bool ok = qr_runtime_open(p->model, p->stop, &runtime, &info, err);
    qr_strings texts = texts_of(p);
    QR_EACH (text, texts)
        ok = ok && add_prediction(p, runtime, *text, err);
    qr_runtime_close(runtime);
    return ok;
}

static bool run(void *context, qr_error *err)
{
    static const struct {
        const char *name;
        bool (*run)(probe *p, qr_error *err);
    } actions[] = {{"fetch", fetch},         {"find", find},   {"list", list},
                   {"remove", remove_model}, {"embed", embed}, {"generate", generate},
                   {"predict", predict}};
    probe *p = context;
    qr_buffer input = {p->arena};
    if (!qr_file_read("-", 64 * QR_MIB, &input, err) ||
        !qr_json_parse(p->arena, input.bytes, input.length, "the request", &p->request, err))
        return false;
    p->model = qr_json_text(p->request, "model");
    p->stop = qr_stop_within((qr_stop){&p->cancelled}, number(p, "timeout_ms", 0));
    p->progress = (qr_progress){on_step, on_notice, p};
    for (size_t i = 0; i < QR_COUNT(actions); i++)
        if (qr_equal(actions[i].name, qr_json_text(p->request, "do")))
            return actions[i].run(p, err);
    return qr_fail(err, QR_ERR_USAGE, "no such action");
}

int main(void)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    probe p = {&arena, .report = json_pack("{s:{}, s:[], s:[]}", "tasks", "notices", "files")};
    qr_error err;
    if (!qr_protect(run, &p, &err))
        json_object_update_new(p.report,
                               json_pack("{s:s, s:s, s:s}", "error", qr_code_name(err.code),
                                         "message", err.message, "hint", err.hint));
    json_dumpf(p.report, stdout, JSON_COMPACT);
    json_decref(p.report);
    qr_arena_release(&arena);
    return 0;
}
