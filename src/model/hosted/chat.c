/* chat.c: chat completions, adapted to what each model turns out to accept.
 *
 * Names say little about a model, least of all on a compatible server. So the first request is
 * the standard one, and what the service objects to is changed and remembered.
 */
#include "model/hosted/completion.h"

#include <stdlib.h>
#include <string.h>

#define THINKING_TOKENS 16384
#define LESS_THINKING_TOKENS 2048
#define BYTES_PER_TOKEN 16 /* more than any reply averages: for servers that ignore the limit */

enum {
    NO_TEMPERATURE = 1 << 0,
    OLD_LIMIT_FIELD = 1 << 1,
    NO_STREAM_OPTIONS = 1 << 2,
    NO_STREAM = 1 << 3,
    NO_SYSTEM_ROLE = 1 << 4,
    REASONS = 1 << 5,
    SMALL_WINDOW = 1 << 6,
};

/* The first rule whose words are in the objection, and that changes something, applies. */
static const struct {
    const char *words;
    unsigned quirks;
} rules[] = {
    {"stream_options", NO_STREAM_OPTIONS},
    {"max_completion_tokens", OLD_LIMIT_FIELD},
    {"temperature", NO_TEMPERATURE | REASONS},
    {"output limit was reached", REASONS},
    {"stream", NO_STREAM},
    {"system", NO_SYSTEM_ROLE},
};

typedef struct {
    qr_arena arena;
    qr_service *service;
    atomic_uint quirks;
} hosted_model;

typedef struct {
    hosted_model *self;
    const qr_profile *profile;
    const char *model;
} opening;

static bool open_service(void *context, qr_error *err)
{
    const opening *job = context;
    return qr_service_open(&job->self->arena, job->profile, job->model, &job->self->service, err);
}

bool qr_hosted_open(const qr_profile *profile, const char *model, void **state, qr_model_info *info,
                    qr_error *err)
{
    hosted_model *self = malloc(sizeof *self);
    if (!self)
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    *self = (hosted_model){qr_arena_make(QR_MIB)};
    if (!qr_protect(open_service, &(opening){self, profile, model}, err)) {
        qr_hosted_close(self);
        return false;
    }
    *state = self;
    *info = (qr_model_info){.name = self->service->name, .hosted = true};
    return true;
}

void qr_hosted_close(void *state)
{
    qr_arena_release(&((hosted_model *)state)->arena);
    free(state);
}

static json_t *messages_for(qr_arena *arena, const qr_prompt *prompt, unsigned quirks)
{
    static const char *const roles[] = {
        [QR_SYSTEM] = "system", [QR_USER] = "user", [QR_ASSISTANT] = "assistant"};
    json_t *messages = qr_json_keep(arena, json_array());
    qr_buffer text = {arena};
    QR_EACH (message, prompt->messages) {
        qr_put(&text, message->text);
        if (message->speaker == QR_SYSTEM && quirks & NO_SYSTEM_ROLE) {
            qr_put(&text, "\n\n"); /* it opens the next message */
            continue;
        }
        qr_json_append(messages, json_pack("{s:s, s:O}", "role", roles[message->speaker], "content",
                                           qr_json_string(arena, qr_buffer_text(&text))));
        qr_buffer_cut(&text, 0);
    }
    return messages;
}

/* The limit covers thinking too. */
static int token_limit(const qr_prompt *prompt, unsigned quirks)
{
    int thinking = quirks & SMALL_WINDOW ? LESS_THINKING_TOKENS : THINKING_TOKENS;
    return prompt->max_tokens + (quirks & REASONS ? thinking : 0);
}

static json_t *body_for(const hosted_model *self, qr_arena *arena, const qr_prompt *prompt,
                        unsigned quirks)
{
    json_t *messages = messages_for(arena, prompt, quirks);
    /* clang-format off */
    return qr_json_keep(arena, json_pack("{s:s, s:O, s:i, s:o*, s:o*, s:o*}",
        "model", self->service->model,
        "messages", messages,
        quirks & OLD_LIMIT_FIELD ? "max_tokens" : "max_completion_tokens",
            token_limit(prompt, quirks),
        "temperature", quirks & NO_TEMPERATURE ? NULL : json_real(prompt->temperature),
        "stream", quirks & NO_STREAM ? NULL : json_true(),
        "stream_options", quirks & (NO_STREAM | NO_STREAM_OPTIONS)
            ? NULL : json_pack("{s:b}", "include_usage", true)));
    /* clang-format on */
}

/* Some servers quote the whole request back, so only the message and the field at fault count. */
static const char *gist_of(qr_arena *arena, const char *objection)
{
    json_t *reply, *detail;
    qr_error not_json;
    if (!qr_json_parse(arena, objection, strlen(objection), "", &reply, &not_json))
        return objection;
    const json_t *error = qr_service_error(reply) ? qr_service_error(reply) : reply;
    size_t i;
    json_array_foreach (json_object_get(reply, "detail"), i, detail)
        json_object_del(detail, "input");
    const char *field = qr_json_text(error, "param");
    return qr_format(arena, "%s %s", field ? field : "", qr_service_words(arena, error));
}

static unsigned quirks_shown_by(qr_arena *arena, const char *objection, unsigned known)
{
    const char *gist = gist_of(arena, objection);
    /* These name the limit's field too, but only the room for thinking can be given up. */
    if (strcasestr(gist, "too large") || strcasestr(gist, "context length"))
        return known & REASONS ? SMALL_WINDOW & ~known : 0;
    for (size_t i = 0; i < QR_COUNT(rules); i++)
        if (rules[i].quirks & ~known && strcasestr(gist, rules[i].words))
            return rules[i].quirks;
    return 0;
}

/* `learnt` is what to do differently, when this outcome is not the last word. */
static bool attempt(hosted_model *self, const qr_prompt *prompt, unsigned quirks,
                    qr_completion *completion, unsigned *learnt, qr_error *err)
{
    qr_call call = {.path = "chat/completions",
                    .body = body_for(self, completion->arena, prompt, quirks),
                    .stop = prompt->stop,
                    .progress = prompt->progress,
                    .receive = qr_completion_receive,
                    .restart = qr_completion_restart,
                    .context = completion};
    if (!qr_service_call(self->service, completion->arena, &call, err)) {
        *learnt = call.objection ? quirks_shown_by(completion->arena, call.objection, quirks) : 0;
        bool broke_off =
            completion->text.length && (err->code == QR_ERR_NETWORK || err->code == QR_ERR_CUT_OFF);
        if (!broke_off)
            return false;
    }
    if (!qr_completion_finish(completion, err))
        return false;
    if (completion->reasoned && completion->end == QR_ENDED_AT_LIMIT)
        *learnt = REASONS & ~quirks;
    return true;
}

bool qr_hosted_generate(void *state, qr_arena *arena, const qr_prompt *prompt, qr_reply *reply,
                        qr_error *err)
{
    hosted_model *self = state;
    const qr_prompt *listener = prompt;
    /* Each further round adds a quirk, so there are few. Only what led to a reply is kept. */
    for (unsigned quirks = self->quirks, learnt = 0;; quirks |= learnt, learnt = 0) {
        qr_completion completion = qr_completion_make(
            arena, self->service, listener, (size_t)token_limit(prompt, quirks) * BYTES_PER_TOKEN);
        bool ok = attempt(self, prompt, quirks, &completion, &learnt, err);
        if (ok && !learnt) {
            self->quirks |= quirks;
            *reply = completion.reply;
        }
        if (!learnt)
            return ok;
        if (completion.text.length) /* what was shown cannot be taken back */
            listener = NULL;
    }
}
