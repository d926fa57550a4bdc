/* runtime.h: a loaded local model, as a function from tokens to likely next tokens.
 *
 * It remembers the sequences that it has read, one in each slot, and reads only what is new.
 * One thread uses it at a time.
 */
#pragma once

#include "model/model.h"

#define QR_GUESSES 32     /* likeliest tokens in a prediction */
#define QR_SLOTS 16       /* sequences remembered */
#define QR_MAX_OUTPUTS 16 /* predictions from one step */

typedef struct qr_runtime qr_runtime;
typedef int32_t qr_token_id;
typedef QR_LIST(qr_token_id) qr_token_ids;

typedef struct {
    qr_token_id token;
    float log_probability;
} qr_guess;

typedef struct {
    qr_guess guesses[QR_GUESSES]; /* likeliest first */
} qr_prediction;

/* Fills all of `info` but its name. */
QR_CHECKED bool qr_runtime_open(const char *path, qr_stop stop, qr_runtime **runtime,
                                qr_model_info *info, qr_error *err);
void qr_runtime_close(qr_runtime *runtime);
/* False for recurrent models, which can neither check drafts nor fork. */
bool qr_runtime_rewinds(const qr_runtime *runtime);

/* Readies slot 0 with `stable`, from memory or disk if it can, and leaves room for `total_tokens`
 * in all slots together. `cached` says how many tokens of `prompt` need no reading. */
QR_CHECKED bool qr_runtime_prepare(qr_runtime *runtime, qr_arena *arena, const qr_prompt *request,
                                   qr_token_ids prompt, size_t stable, size_t total_tokens,
                                   size_t *cached, qr_error *err);
/* Predicts what follows each of the last `outputs` tokens. */
QR_CHECKED bool qr_runtime_predict(qr_runtime *runtime, int slot, qr_token_ids tokens,
                                   size_t outputs, qr_stop stop, qr_prediction *predictions,
                                   qr_error *err);

/* Appends the tokens of plain text: nothing in it can become a control token. */
void qr_runtime_tokenize(const qr_runtime *runtime, qr_arena *arena, const char *text,
                         qr_token_ids *tokens);
void qr_runtime_put_piece(const qr_runtime *runtime, qr_buffer *out, qr_token_id token);
bool qr_runtime_is_end(const qr_runtime *runtime, qr_token_id token);

typedef enum {
    QR_CHAT_UNFINISHED,    /* more messages will follow */
    QR_CHAT_REPLY,         /* the model speaks next */
    QR_CHAT_REPLY_AT_ONCE, /* the same, with a reasoning model's thinking already closed */
} qr_chat_ending;

/* Messages in the model's own chat format. */
QR_CHECKED bool qr_runtime_chat(const qr_runtime *runtime, qr_arena *arena, qr_messages messages,
                                qr_chat_ending ending, qr_token_ids *tokens, qr_error *err);

size_t qr_tokens_shared(qr_token_ids a, qr_token_ids b); /* the length of their common start */
