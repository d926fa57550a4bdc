/* service.c: requests, retries, and failures in words that never include the key. */
#include "model/hosted/service.h"

#include "base/files.h"
#include "model/retry.h"

#include <string.h>

#define MAX_SILENCE_S 600 /* a reasoning model may think this long before its first word */
#define MAX_WORDS_BYTES 300
#define MIN_SECRET_BYTES 8 /* local servers are given keys such as "none" */

static void close_idle(void *service)
{
    qr_http_close(((qr_service *)service)->idle);
}

static const char *variable(qr_arena *arena, const char *name)
{
    return qr_env(name) ? qr_trim(arena, qr_env(name)) : NULL;
}

bool qr_service_open(qr_arena *arena, const qr_profile *profile, const char *model,
                     qr_service **service, qr_error *err)
{
    if (!*model || !qr_utf8_valid(model, strlen(model))) {
        qr_fail(err, QR_ERR_USAGE, "the name of a model must follow \"%s\"", profile->prefix);
        return qr_hint(err, "For example: %s%s", profile->prefix, profile->example_model);
    }
    const char *url = variable(arena, profile->url_variable),
               *key = variable(arena, profile->key_variable);
    if (!url && !key) {
        qr_fail(err, QR_ERR_SETTINGS, "%s%s needs a key, and %s is not set", profile->prefix, model,
                profile->key_variable);
        return qr_hint(err, "Set it, or set %s to a server that needs none.",
                       profile->url_variable);
    }
    if (url && !qr_starts_with(url, "http://") && !qr_starts_with(url, "https://")) {
        qr_fail(err, QR_ERR_SETTINGS, "%s does not start with http:// or https://",
                profile->url_variable);
        return qr_hint(err, "Write it like %s.", profile->url);
    }

    qr_service *opened = *service = QR_NEW(arena, qr_service);
    *opened = (qr_service){profile, qr_copy(arena, model),
                           qr_format(arena, "%s%s", profile->prefix, model),
                           url ? url : profile->url, key};
    QR_PUSH(arena, opened->headers, "Content-Type: application/json");
    QR_PUSH(arena, opened->headers, "Expect:"); /* saves libcurl a round trip on long prompts */
    if (key)
        QR_PUSH(arena, opened->headers, qr_format(arena, "Authorization: Bearer %s", key));
    for (const qr_pair *header = profile->headers; header && header->name; header++)
        if (qr_env(header->value))
            QR_PUSH(arena, opened->headers,
                    qr_format(arena, "%s: %s", header->name, variable(arena, header->value)));
    qr_arena_defer(arena, close_idle, opened);
    return true;
}

/* {"error": {"message": ...}}, the same within an array, or {"error": "..."}. */
const json_t *qr_service_error(const json_t *reply)
{
    const json_t *error =
        json_object_get(json_is_array(reply) ? json_array_get(reply, 0) : reply, "error");
    return json_is_object(error) || json_string_length(error) ? error : NULL;
}

const char *qr_service_words(qr_arena *arena, const json_t *error)
{
    const char *words =
        json_is_string(error) ? json_string_value(error) : qr_json_text(error, "message");
    if (words)
        return words;
    qr_buffer whole = {arena};
    qr_put_json(&whole, error);
    return qr_buffer_text(&whole);
}

bool qr_service_fail(const qr_service *service, qr_arena *arena, const char *words, qr_error *err)
{
    size_t key_bytes = service->key ? strlen(service->key) : 0;
    qr_buffer safe = {arena};
    while (*words && safe.length < MAX_WORDS_BYTES) {
        bool secret = key_bytes >= MIN_SECRET_BYTES && qr_starts_with(words, service->key);
        if (secret)
            qr_put(&safe, "***");
        else
            qr_put_char(&safe, (unsigned char)*words < ' ' || *words == '\x7F' ? ' ' : *words);
        words += secret ? key_bytes : 1;
    }
    qr_fail(err, QR_ERR_PROVIDER, "%s failed: %s", service->name, qr_buffer_text(&safe));
    return qr_hint(err, "Try again later, or choose another model with --model.");
}

static bool out_of_credit(long status, const char *body)
{
    return status == 402 || (status == 429 && strstr(body, "insufficient_quota"));
}

static bool fail_status(const qr_service *service, qr_arena *arena,
                        const qr_http_response *response, qr_error *err)
{
    const qr_profile *profile = service->profile;
    long status = response->status;
    const char *body = qr_buffer_text(&response->body), *words = body;
    json_t *reply;
    if (qr_json_parse(arena, body, response->body.length, "", &reply, err))
        words = qr_service_words(arena, qr_service_error(reply) ? qr_service_error(reply) : reply);
    else if (!*body || *qr_trim(arena, body) == '<')
        words = "no reason given";
    qr_service_fail(service, arena, qr_format(arena, "HTTP %ld: %s", status, words), err);
    if (out_of_credit(status, body))
        return qr_hint(err, "The account has no credit left: check its billing.");
    if (status == 401 || status == 403)
        return qr_hint(err, "Check %s, and that the key may use this model.",
                       profile->key_variable);
    if (status == 404 || status / 100 == 3)
        return qr_hint(err, "Check the model's name, and that %s looks like %s.",
                       profile->url_variable, profile->url);
    if (status == 400 || status == 413 || status == 422)
        return qr_hint(err, "Check the model's name, or choose another model with --model.");
    return false;
}

typedef struct {
    qr_service *service;
    qr_arena *arena;
    qr_call *call;
    qr_http *http;
} exchange;

static bool pass_on(void *context, long status, const char *bytes, size_t length, qr_error *err)
{
    (void)status;
    const exchange *e = context;
    return e->call->receive(e->call->context, bytes, length, err);
}

/* The service's URL may end in a slash or a query. */
static const char *url_for(const exchange *e)
{
    const char *base = e->service->url, *query = base + strcspn(base, "?");
    return qr_format(e->arena, "%.*s/%s%s", (int)(query - base - (query[-1] == '/')), base,
                     e->call->path, query);
}

static bool post(void *context, qr_error *err)
{
    exchange *e = context;
    qr_call *call = e->call;
    qr_buffer body = {e->arena};
    qr_put_json(&body, call->body);
    qr_http_request request = {.url = url_for(e),
                               .headers = e->service->headers,
                               .body = body.bytes,
                               .stop = call->stop,
                               .max_silence_s = MAX_SILENCE_S,
                               .receive = call->receive ? pass_on : NULL,
                               .context = e};
    for (int retries = 0;;) {
        qr_http_response response;
        long status = 0;
        if (qr_http_send(e->http, e->arena, &request, &response, err)) {
            call->reply = response.body;
            if ((status = response.status) / 100 == 2)
                return true;
            fail_status(e->service, e->arena, &response, err);
        } else if (err->code == QR_ERR_NETWORK) {
            qr_explain(err, QR_ERR_NETWORK, "cannot reach %s", e->service->name);
            qr_hint(err, "Check the network and %s, and that the server is running.",
                    e->service->profile->url_variable);
        } else
            return false;
        const char *said = qr_buffer_text(&response.body);
        call->objection = status == 400 || status == 422 ? said : NULL;
        if (out_of_credit(status, said) || (call->restart && !call->restart(call->context)) ||
            !qr_retry(e->http, status, &retries, call->stop, call->progress, err))
            return false;
    }
}

bool qr_service_call(qr_service *service, qr_arena *arena, qr_call *call, qr_error *err)
{
    exchange e = {service, arena, call, atomic_exchange(&service->idle, NULL)};
    if (!e.http && !qr_http_open(&e.http, err))
        return false;
    bool ok = qr_protect(post, &e, err);
    qr_http_close(atomic_exchange(&service->idle, e.http));
    return ok;
}
