/* model.c: the registry of providers. */
#include "model/provider.h"

#include <stdlib.h>
#include <string.h>

struct qr_model {
    const qr_provider *provider;
    void *state;
    qr_model_info info;
};

static const qr_provider *const hosted_providers[] = {&qr_provider_openai};

static const qr_provider *find_provider(const char *spec)
{
    for (size_t i = 0; spec && i < QR_COUNT(hosted_providers); i++)
        if (qr_starts_with(spec, hosted_providers[i]->prefix))
            return hosted_providers[i];
    return &qr_provider_local;
}

bool qr_model_is_hosted(const char *spec)
{
    return find_provider(spec) != &qr_provider_local;
}

bool qr_model_open(const char *spec, qr_stop stop, qr_progress progress, qr_model **model,
                   qr_error *err)
{
    qr_model opened = {find_provider(spec)};
    const char *name = opened.provider->prefix ? spec + strlen(opened.provider->prefix) : spec;
    if (!opened.provider->open(name, stop, progress, &opened.state, &opened.info, err))
        return false;
    *model = malloc(sizeof **model);
    if (!*model) {
        opened.provider->close(opened.state);
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    }
    **model = opened;
    return true;
}

void qr_model_close(qr_model *model)
{
    if (model)
        model->provider->close(model->state);
    free(model);
}

const qr_model_info *qr_model_describe(const qr_model *model)
{
    return &model->info;
}

bool qr_model_generate(qr_model *model, qr_arena *arena, const qr_prompt *prompt, qr_reply *reply,
                       qr_error *err)
{
    *reply = (qr_reply){.text = ""};
    return qr_stop_check(prompt->stop, err) &&
           model->provider->generate(model->state, arena, prompt, reply, err);
}
