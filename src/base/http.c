/* http.c: one transfer at a time, on libcurl's multi interface so that a stop is seen at once. */
#include "base/http.h"

#include "base/files.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BODY_BYTES (256 * QR_MIB)
#define CONNECT_TIMEOUT_S 15L

struct qr_http {
    CURL *easy;
    CURLM *multi;
};

typedef struct {
    CURL *easy;
    const qr_http_request *request;
    qr_http_response *response;
    const char *bytes;
    size_t length;
    qr_error *err;
    bool refused; /* err says why the body was not taken */
} transfer;

bool qr_http_open(qr_http **http, qr_error *err)
{
    *http = calloc(1, sizeof **http);
    if (*http && ((*http)->easy = curl_easy_init()) && ((*http)->multi = curl_multi_init()))
        return true;
    qr_http_close(*http);
    *http = NULL;
    return qr_fail(err, QR_ERR_MEMORY, "cannot start libcurl");
}

void qr_http_close(qr_http *http)
{
    if (!http)
        return;
    curl_easy_cleanup(http->easy);
    curl_multi_cleanup(http->multi);
    free(http);
}

static bool take_chunk(void *context, qr_error *err)
{
    const transfer *t = context;
    long status = 0;
    curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &status);
    if (t->request->receive && status / 100 == 2)
        return t->request->receive(t->request->context, status, t->bytes, t->length, err);
    if (t->response->body.length + t->length > MAX_BODY_BYTES)
        return qr_fail(err, QR_ERR_LIMIT, "the server's reply is larger than %zu MiB",
                       MAX_BODY_BYTES / QR_MIB);
    qr_put_bytes(&t->response->body, t->bytes, t->length);
    return true;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    transfer *t = context;
    t->bytes = bytes;
    t->length = size * count;
    t->refused = !qr_protect(take_chunk, t, t->err);
    return t->refused ? 0 : t->length;
}

static void configure(transfer *t, const struct curl_slist *headers, char *problem)
{
    const qr_http_request *request = t->request;
    const char *ca_file = request->ca_file ? request->ca_file : qr_env("SSL_CERT_FILE");
    ca_file = ca_file ? ca_file : qr_env("CURL_CA_BUNDLE");
    curl_easy_reset(t->easy);
    curl_easy_setopt(t->easy, CURLOPT_URL, request->url);
    curl_easy_setopt(t->easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(t->easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(t->easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(t->easy, CURLOPT_USERAGENT, "querent/" QR_VERSION);
    curl_easy_setopt(t->easy, CURLOPT_FOLLOWLOCATION, (long)request->follow_redirects);
    curl_easy_setopt(t->easy, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(t->easy, CURLOPT_USERNAME, request->user);
    curl_easy_setopt(t->easy, CURLOPT_PASSWORD, request->password);
    curl_easy_setopt(t->easy, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl_easy_setopt(t->easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(t->easy, CURLOPT_LOW_SPEED_TIME, request->max_silence_s);
    curl_easy_setopt(t->easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(t->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(t->easy, CURLOPT_ERRORBUFFER, problem);
    curl_easy_setopt(t->easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(t->easy, CURLOPT_WRITEDATA, t);
    if (request->body)
        curl_easy_setopt(t->easy, CURLOPT_POSTFIELDS, request->body);
    if (ca_file)
        curl_easy_setopt(t->easy, CURLOPT_CAINFO, ca_file);
    if (qr_env("SSL_CERT_DIR"))
        curl_easy_setopt(t->easy, CURLOPT_CAPATH, qr_env("SSL_CERT_DIR"));
}

static CURLcode perform(qr_http *http, qr_stop stop)
{
    CURLcode result = CURLE_ABORTED_BY_CALLBACK;
    curl_multi_add_handle(http->multi, http->easy);
    int running = 1, queued;
    while (!qr_stop_due(stop) && curl_multi_perform(http->multi, &running) == CURLM_OK && running)
        curl_multi_poll(http->multi, NULL, 0, QR_STOP_POLL_MS, NULL);
    const CURLMsg *message = curl_multi_info_read(http->multi, &queued);
    if (message)
        result = message->data.result;
    curl_multi_remove_handle(http->multi, http->easy);
    return result;
}

bool qr_http_send(qr_http *http, qr_arena *arena, const qr_http_request *request,
                  qr_http_response *response, qr_error *err)
{
    *response = (qr_http_response){.body = {arena}};
    /* libcurl only reads the list, so it can live in the arena. */
    struct curl_slist *headers = NULL;
    for (size_t i = request->headers.count; i-- > 0;) {
        if (strpbrk(request->headers.items[i], "\r\n"))
            return qr_fail(err, QR_ERR_INPUT, "the value for the header %.*s holds a line break",
                           (int)strcspn(request->headers.items[i], ":\r\n"),
                           request->headers.items[i]);
        struct curl_slist *header = QR_NEW(arena, struct curl_slist);
        *header = (struct curl_slist){qr_copy(arena, request->headers.items[i]), headers};
        headers = header;
    }

    char problem[CURL_ERROR_SIZE] = "";
    transfer t = {.easy = http->easy, .request = request, .response = response, .err = err};
    configure(&t, headers, problem);
    CURLcode result = perform(http, request->stop);
    curl_easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_setopt(http->easy, CURLOPT_ERRORBUFFER, NULL);
    if (result == CURLE_OK)
        return true;
    if (t.refused || !qr_stop_check(request->stop, err))
        return false;
    return qr_fail(err, QR_ERR_NETWORK, "%s", *problem ? problem : curl_easy_strerror(result));
}

const char *qr_http_header(qr_http *http, const char *name)
{
    struct curl_header *header;
    bool found = curl_easy_header(http->easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? header->value : NULL;
}
