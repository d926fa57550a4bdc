/* model.h: a language model, local or hosted, behind one interface. Knows no SQL. */
#pragma once

#include "base/stop.h"
#include "base/text.h"
#include "model/guide.h"

typedef struct qr_model qr_model;

typedef enum {
    QR_SYSTEM,
    QR_USER,
    QR_ASSISTANT,
} qr_speaker;

typedef struct {
    qr_speaker speaker;
    const char *text;
} qr_message;
typedef QR_LIST(qr_message) qr_messages;

typedef struct {
    qr_messages messages;
    size_t stable_count;   /* leading messages that rarely change, which a provider may cache */
    int max_tokens;        /* of the reply; providers add room for a reasoning model's thinking */
    double temperature;    /* 0 for the likeliest reply */
    const qr_guide *guide; /* local models only; the reply is then the first one offered */
    qr_stop stop;
    qr_progress progress;
    /* Receives the reply as it is written, in whole characters. May be NULL. */
    void (*on_text)(void *context, const char *text, size_t length);
    void *context;
} qr_prompt;

typedef struct {
    const char *text;
    bool cut_off; /* the reply did not reach its natural end */
    int prompt_tokens, cached_tokens, reply_tokens;
    double prompt_ms, reply_ms; /* 0 where the provider does not say */
} qr_reply;

typedef struct {
    const char *name;    /* as shown to people */
    bool hosted;         /* prompts leave this process */
    int context_tokens;  /* 0 when unknown */
    uint64_t parameters; /* 0 when unknown */
    bool reasons;        /* known to think before it replies */
} qr_model_info;

/* `spec` is the --model argument, or NULL for the default, which is fetched when missing. */
QR_CHECKED bool qr_model_open(const char *spec, qr_stop stop, qr_progress progress,
                              qr_model **model, qr_error *err);
void qr_model_close(qr_model *model);
const qr_model_info *qr_model_describe(const qr_model *model);
/* Whether `spec` names a hosted model. */
bool qr_model_is_hosted(const char *spec);

typedef struct {
    const char *description; /* the memory, the active CPU features and any GPU, for people */
    uint64_t memory_bytes;   /* that this process may use */
    uint64_t gpu_bytes;      /* of all GPUs with memory of their own */
} qr_hardware;

/* Loads no model. */
qr_hardware qr_model_hardware(qr_arena *arena);

/* Threads may share a model. */
QR_CHECKED bool qr_model_generate(qr_model *model, qr_arena *arena, const qr_prompt *prompt,
                                  qr_reply *reply, qr_error *err);
