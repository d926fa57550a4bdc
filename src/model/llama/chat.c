/* chat.c: between text and tokens.
 *
 * Control tokens come from the model's chat template alone. Questions, names and values are
 * tokenised as plain text, so they cannot forge a turn. Where a model's turns are marked by
 * ordinary text, such as "<|user|>" or "[INST]", that text is broken up in messages.
 */
#include "model/llama/loaded.h"

#include <string.h>

/* Stands for each message's text while the template is applied. */
#define PLACEHOLDER "\x1f@\x1f"

typedef enum {
    AS_TEXT,
    AS_TEMPLATE,
} reading;

static void tokenize(const qr_runtime *runtime, qr_arena *arena, const char *text, reading kind,
                     qr_token_ids *tokens)
{
    int32_t length = strlen(text), room = length + 8;
    qr_token_id *found = QR_NEW_ARRAY(arena, qr_token_id, room);
    int32_t count =
        llama_tokenize(runtime->vocab, text, length, found, room, false, kind == AS_TEMPLATE);
    if (count < 0) {
        found = QR_NEW_ARRAY(arena, qr_token_id, -count);
        count =
            llama_tokenize(runtime->vocab, text, length, found, -count, false, kind == AS_TEMPLATE);
    }
    for (int32_t i = 0; i < count; i++)
        QR_PUSH(arena, *tokens, found[i]);
}

void qr_runtime_tokenize(const qr_runtime *runtime, qr_arena *arena, const char *text,
                         qr_token_ids *tokens)
{
    tokenize(runtime, arena, text, AS_TEXT, tokens);
}

void qr_runtime_put_piece(const qr_runtime *runtime, qr_buffer *out, qr_token_id token)
{
    char piece[512];
    /* Some models mark their thinking with control tokens, which the reader has to see. */
    int32_t length = llama_token_to_piece(runtime->vocab, token, piece, sizeof piece, 0, true);
    if (length > 0)
        qr_put_bytes(out, piece, strnlen(piece, length));
}

bool qr_runtime_is_end(const qr_runtime *runtime, qr_token_id token)
{
    return llama_vocab_is_eog(runtime->vocab, token);
}

/* Adds a part of the template. Its plain text joins `pending`, to be tokenised together with the
 * neighbouring message exactly as in training. */
static void put_template(const qr_runtime *runtime, const char *part, qr_buffer *pending,
                         qr_token_ids *tokens)
{
    qr_token_ids found = {0};
    tokenize(runtime, pending->arena, part, AS_TEMPLATE, &found);
    QR_EACH (token, found) {
        const char *spelling = llama_vocab_get_text(runtime->vocab, *token);
        const char *at = strstr(part, spelling);
        if (!at || !llama_vocab_is_control(runtime->vocab, *token))
            continue;
        qr_put_bytes(pending, part, at - part);
        tokenize(runtime, pending->arena, pending->bytes, AS_TEXT, tokens);
        qr_buffer_cut(pending, 0);
        QR_PUSH(pending->arena, *tokens, *token);
        part = at + strlen(spelling);
    }
    qr_put(pending, part);
}

static char *apply_template(const qr_runtime *runtime, qr_arena *arena, qr_messages messages,
                            qr_chat_ending ending)
{
    static const char *const roles[] = {
        [QR_SYSTEM] = "system", [QR_USER] = "user", [QR_ASSISTANT] = "assistant"};
    llama_chat_message *turns = QR_NEW_ARRAY(arena, llama_chat_message, messages.count);
    for (size_t i = 0; i < messages.count; i++)
        turns[i] = (llama_chat_message){roles[messages.items[i].speaker], PLACEHOLDER};
    const char *template = llama_model_chat_template(runtime->model, NULL);
    bool reply = ending != QR_CHAT_UNFINISHED;
    int32_t length = llama_chat_apply_template(template, turns, messages.count, reply, NULL, 0);
    if (length < 0)
        return NULL;
    char *text = qr_alloc(arena, length + 1U, 1);
    llama_chat_apply_template(template, turns, messages.count, reply, text, length + 1);
    if (ending == QR_CHAT_REPLY_AT_ONCE && runtime->reasons)
        return qr_format(arena, "%s<think>\n\n</think>\n\n", text);
    return text;
}

/* The template's bracketed markers that plain text could spell. */
static qr_strings find_open_markers(const qr_runtime *runtime, qr_arena *arena)
{
    qr_message sample[] = {{QR_SYSTEM}, {QR_USER}, {QR_ASSISTANT}, {QR_USER}};
    const char *text =
        apply_template(runtime, arena, (qr_messages){sample, QR_COUNT(sample)}, QR_CHAT_REPLY);
    qr_strings markers = {0};
    for (const char *at = text; (at = strpbrk(at, "<[")); at++) {
        size_t length = 1 + strcspn(at + 1, "<>[] \n" PLACEHOLDER);
        if (at[length] != '>' && at[length] != ']')
            continue;
        const char *marker = qr_copy_bytes(arena, at, length + 1);
        qr_token_ids tokens = {0};
        tokenize(runtime, arena, marker, AS_TEMPLATE, &tokens);
        if (tokens.count != 1 || !llama_vocab_is_control(runtime->vocab, tokens.items[0]))
            QR_PUSH(arena, markers, marker);
    }
    return markers;
}

/* "<|user|>" => "< |user|>" */
static void put_message(qr_buffer *pending, const char *text, qr_strings markers)
{
    for (; *text; text++) {
        bool marks = false;
        QR_EACH (marker, markers)
            marks |= qr_starts_with(text, *marker);
        qr_put_char(pending, *text);
        if (marks)
            qr_put_char(pending, ' ');
    }
}

bool qr_runtime_chat(const qr_runtime *runtime, qr_arena *arena, qr_messages messages,
                     qr_chat_ending ending, qr_token_ids *tokens, qr_error *err)
{
    char *part = apply_template(runtime, arena, messages, ending);
    if (!part) {
        qr_fail(err, QR_ERR_MODEL, "this llama.cpp does not know the model's chat format");
        return qr_hint(err, "Serve it with llama-server or Ollama, and use --model openai:NAME.");
    }
    *tokens = (qr_token_ids){0};
    qr_strings markers = find_open_markers(runtime, arena);
    qr_buffer pending = {arena};
    QR_EACH (message, messages) {
        char *gap = strstr(part, PLACEHOLDER);
        if (!gap)
            return qr_fail(err, QR_ERR_MODEL, "the model's chat format drops messages");
        *gap = '\0';
        put_template(runtime, part, &pending, tokens);
        put_message(&pending, message->text, markers);
        part = gap + strlen(PLACEHOLDER);
    }
    put_template(runtime, part, &pending, tokens);
    tokenize(runtime, arena, pending.bytes, AS_TEXT, tokens);

    qr_token_id start = llama_vocab_bos(runtime->vocab);
    if (llama_vocab_get_add_bos(runtime->vocab) && (!tokens->count || tokens->items[0] != start)) {
        QR_PUSH(arena, *tokens, start);
        memmove(tokens->items + 1, tokens->items, (tokens->count - 1) * sizeof start);
        tokens->items[0] = start;
    }
    return true;
}
