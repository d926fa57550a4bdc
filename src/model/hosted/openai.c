/* openai.c: OpenAI, and any compatible server that $OPENAI_BASE_URL names. */
#include "model/hosted/service.h"

#define PREFIX "openai:"

static const qr_profile openai = {
    .prefix = PREFIX,
    .example_model = "gpt-4.1-mini",
    .url = "https://api.openai.com/v1",
    .url_variable = "OPENAI_BASE_URL",
    .key_variable = "OPENAI_API_KEY",
    .headers = (const qr_pair[]){{"OpenAI-Organization", "OPENAI_ORG_ID"},
                                 {"OpenAI-Project", "OPENAI_PROJECT_ID"},
                                 {0}},
};

static bool open_chat(const char *name, qr_stop stop, qr_progress progress, void **state,
                      qr_model_info *info, qr_error *err)
{
    (void)stop, (void)progress;
    return qr_hosted_open(&openai, name, state, info, err);
}

static bool open_embedder(qr_arena *arena, const char *name, qr_stop stop, qr_progress progress,
                          void **state, qr_error *err)
{
    (void)stop, (void)progress;
    qr_service *service = NULL;
    bool ok = qr_service_open(arena, &openai, name, &service, err);
    *state = service;
    return ok;
}

const qr_provider qr_provider_openai = {
    .prefix = PREFIX,
    .open = open_chat,
    .generate = qr_hosted_generate,
    .close = qr_hosted_close,
};

const qr_embedding_provider qr_embedding_openai = {
    .prefix = PREFIX,
    .open = open_embedder,
    .embed = qr_hosted_embed,
};
