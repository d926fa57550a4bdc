/* service.h: an HTTP service that speaks OpenAI's protocol, and the profiles that tell them apart.
 */
#pragma once

#include "base/http.h"
#include "base/json.h"
#include "model/provider.h"

typedef struct {
    const char *prefix; /* of the --model argument */
    const char *example_model;
    const char *url, *url_variable;
    const char *key_variable; /* required at the profile's own URL */
    const qr_pair *headers;   /* each with the variable that holds its value; ends with {0} */
} qr_profile;

/* One model of a service. It lives in the arena that opened it. Threads may share it. */
typedef struct {
    const qr_profile *profile;
    const char *model, *name; /* without and with the prefix */
    const char *url, *key;
    qr_strings headers;
    qr_http *_Atomic idle; /* a connection that is kept alive */
} qr_service;

typedef struct {
    const char *path; /* below the service's URL */
    const json_t *body;
    qr_stop stop;
    qr_progress progress;
    /* As in qr_http_request; may be NULL. */
    bool (*receive)(void *context, const char *bytes, size_t length, qr_error *err);
    /* Forgets what was received, before another try; false when it is too late for one. */
    bool (*restart)(void *context);
    void *context;

    qr_buffer reply;       /* when there is no `receive` */
    const char *objection; /* all that the service said, when it rejected the request itself */
} qr_call;

/* Touches no network. */
QR_CHECKED bool qr_service_open(qr_arena *arena, const qr_profile *profile, const char *model,
                                qr_service **service, qr_error *err);
/* Posts, and tries again where that may help. QR_ERR_NETWORK or QR_ERR_PROVIDER on failure. */
QR_CHECKED bool qr_service_call(qr_service *service, qr_arena *arena, qr_call *call, qr_error *err);
/* The error in a reply, whichever shape it has; NULL when there is none. */
const json_t *qr_service_error(const json_t *reply);
/* "NAME failed: WORDS", with the service's words made safe to show. */
bool qr_service_fail(const qr_service *service, qr_arena *arena, const char *words, qr_error *err);
const char *qr_service_words(qr_arena *arena, const json_t *error);

/* What a provider's table needs, for any profile: see openai.c. */
QR_CHECKED bool qr_hosted_open(const qr_profile *profile, const char *model, void **state,
                               qr_model_info *info, qr_error *err);
QR_CHECKED bool qr_hosted_generate(void *state, qr_arena *arena, const qr_prompt *prompt,
                                   qr_reply *reply, qr_error *err);
void qr_hosted_close(void *state);
/* `service` is from qr_service_open. */
QR_CHECKED bool qr_hosted_embed(void *service, qr_arena *arena, qr_strings texts, qr_stop stop,
                                qr_vectors *vectors, qr_error *err);
