/* completion.c: a reply is whole only when the service says that it ended naturally. */
#include "model/hosted/completion.h"

#include <ctype.h>
#include <string.h>

#define MAX_TOTAL_BYTES (32 * QR_MIB)
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

qr_completion qr_completion_make(qr_arena *arena, const qr_service *service,
                                 const qr_prompt *listener, size_t max_text_bytes)
{
    return (qr_completion){arena,
                           service,
                           listener,
                           max_text_bytes,
                           .text = {arena},
                           .refusal = {arena},
                           .unread = {arena},
                           .event = {arena}};
}

bool qr_completion_restart(void *completion)
{
    qr_completion *c = completion;
    if (c->text.length)
        return false;
    *c = qr_completion_make(c->arena, c->service, c->listener, c->max_text_bytes);
    return true;
}

/* A NUL would hide the rest of the reply, and so change what it says. */
static void put_string(qr_buffer *out, const json_t *string)
{
    const char *bytes = json_string_value(string);
    for (size_t i = 0; i < json_string_length(string); i++)
        if (bytes[i])
            qr_put_char(out, bytes[i]);
        else
            qr_put(out, REPLACEMENT_CHARACTER);
}

static void read_message(qr_completion *c, const json_t *message)
{
    size_t before = c->text.length, i;
    json_t *content = json_object_get(message, "content"), *part;
    put_string(&c->text, content);
    json_array_foreach (content, i, part)
        if (qr_equal(qr_json_text(part, "type"), "text"))
            put_string(&c->text, json_object_get(part, "text"));
    put_string(&c->refusal, json_object_get(message, "refusal"));
    if (json_string_length(json_object_get(message, "reasoning")) ||
        json_string_length(json_object_get(message, "reasoning_content")))
        c->reasoned = true;
    if (c->listener && c->listener->on_text && c->text.length > before)
        c->listener->on_text(c->listener->context, c->text.bytes + before, c->text.length - before);
}

static int count_of(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

static void read_usage(qr_completion *c, const json_t *usage)
{
    c->reply.prompt_tokens = count_of(usage, "prompt_tokens");
    c->reply.reply_tokens = count_of(usage, "completion_tokens");
    c->reply.cached_tokens =
        count_of(json_object_get(usage, "prompt_tokens_details"), "cached_tokens");
    if (count_of(json_object_get(usage, "completion_tokens_details"), "reasoning_tokens"))
        c->reasoned = true;
}

static void read_end(qr_completion *c, const char *reason)
{
    static const char *const natural[] = {"stop", "eos", "eos_token", "stop_sequence", "end_turn"};
    if (!reason || !*reason || c->end > QR_ENDED_NATURALLY)
        return;
    c->end = qr_equal_caseless(reason, "length") ? QR_ENDED_AT_LIMIT : QR_ENDED_OTHERWISE;
    for (size_t i = 0; i < QR_COUNT(natural); i++)
        if (qr_equal_caseless(reason, natural[i]))
            c->end = QR_ENDED_NATURALLY;
}

static bool fail_malformed(const qr_completion *c, qr_error *err)
{
    qr_service_fail(c->service, c->arena, "its answer is not a chat completion", err);
    return qr_hint(err, "Check that %s looks like %s.", c->service->profile->url_variable,
                   c->service->profile->url);
}

static bool read_value(qr_completion *c, const json_t *value, qr_error *err)
{
    if (qr_service_error(value))
        return qr_service_fail(c->service, c->arena,
                               qr_service_words(c->arena, qr_service_error(value)), err);
    const json_t *choice = json_array_get(json_object_get(value, "choices"), 0);
    const json_t *message =
        json_object_get(choice, c->form == QR_FORM_EVENTS ? "delta" : "message");
    if (c->form == QR_FORM_OBJECT && !json_is_object(message))
        return fail_malformed(c, err);
    read_message(c, message);
    read_end(c, qr_json_text(choice, "finish_reason"));
    if (json_is_object(json_object_get(value, "usage")))
        read_usage(c, json_object_get(value, "usage"));
    return true;
}

/* Some compatible servers give no reason, and only close the reply properly. */
static void close_reply(qr_completion *c)
{
    if (c->end == QR_STILL_OPEN)
        c->end = QR_ENDED_NATURALLY;
}

typedef struct {
    qr_completion *completion;
    const json_t *value;
} reading;

static bool read_protected(void *context, qr_error *err)
{
    const reading *job = context;
    return read_value(job->completion, job->value, err);
}

/* Events are freed as they go: a long reply has many thousands. */
static bool read_json(qr_completion *c, const qr_buffer *text, qr_error *err)
{
    json_t *value = json_loadb(qr_buffer_text(text), text->length, JSON_ALLOW_NUL, NULL);
    bool ok =
        value ? qr_protect(read_protected, &(reading){c, value}, err) : fail_malformed(c, err);
    json_decref(value);
    return ok;
}

static bool read_event(qr_completion *c, qr_error *err)
{
    if (!c->event.length)
        return true;
    if (qr_starts_with(c->event.bytes, "[DONE]"))
        close_reply(c);
    else if (!read_json(c, &c->event, err))
        return false;
    c->events++;
    qr_buffer_cut(&c->event, 0);
    if (c->text.length <= c->max_text_bytes)
        return true;
    c->end = QR_ENDED_AT_LIMIT;
    return qr_fail(err, QR_ERR_CUT_OFF, "the reply ran past its limit");
}

/* Server-sent events: "data:" lines make up an event, and an empty line ends it. */
static bool read_line(qr_completion *c, qr_error *err)
{
    if (!c->unread.length)
        return read_event(c, err);
    if (qr_starts_with(c->unread.bytes, "data:")) {
        const char *data = c->unread.bytes + strlen("data:");
        qr_put(&c->event, data + (*data == ' '));
    }
    qr_buffer_cut(&c->unread, 0);
    return true;
}

bool qr_completion_receive(void *completion, const char *bytes, size_t length, qr_error *err)
{
    qr_completion *c = completion;
    if ((c->total_bytes += length) > MAX_TOTAL_BYTES)
        return qr_service_fail(c->service, c->arena, "its answer does not end", err);
    for (const char *next = bytes; next < bytes + length; next++) {
        if (c->form == QR_FORM_UNKNOWN && !isspace((unsigned char)*next))
            c->form = *next == '{' || *next == '[' ? QR_FORM_OBJECT : QR_FORM_EVENTS;
        if (c->form == QR_FORM_EVENTS && *next == '\n') {
            if (!read_line(c, err))
                return false;
        } else if (c->form != QR_FORM_UNKNOWN && *next != '\r')
            qr_put_char(&c->unread, *next);
    }
    return true;
}

bool qr_completion_finish(qr_completion *c, qr_error *err)
{
    if (c->form == QR_FORM_OBJECT) {
        if (!read_json(c, &c->unread, err))
            return false;
        close_reply(c);
    } else {
        /* The last event may lack its empty line. If it is half of one, the reply broke off. */
        qr_error of_half;
        if (!(read_line(c, &of_half) && read_event(c, &of_half)) && c->end == QR_STILL_OPEN)
            c->end = QR_ENDED_OTHERWISE;
        if (!c->events)
            return fail_malformed(c, err);
    }
    if (c->refusal.length)
        return qr_service_fail(c->service, c->arena,
                               qr_format(c->arena, "it refused: %s", c->refusal.bytes), err);
    c->reply.text = qr_buffer_text(&c->text);
    c->reply.cut_off = c->end != QR_ENDED_NATURALLY;
    c->reasoned = c->reasoned || !c->text.length || strstr(c->reply.text, "think>");
    return true;
}
