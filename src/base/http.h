/* http.h: HTTP requests through libcurl, which stop as soon as they are told to. */
#pragma once

#include "base/stop.h"
#include "base/text.h"

/* Keeps connections alive between requests. One thread uses it at a time. */
typedef struct qr_http qr_http;

typedef struct {
    const char *method; /* NULL: POST with a body, GET without */
    const char *url;
    qr_strings headers; /* "Name: value" */
    const char *body;
    bool follow_redirects; /* credentials never follow to another host */
    const char *user, *password;
    const char *ca_file; /* NULL: $SSL_CERT_FILE, $CURL_CA_BUNDLE or the system's */
    qr_stop stop;
    long max_silence_s; /* fails when nothing arrives for this long; 0 waits for ever */
    /* Receives a 2xx body as it arrives, with the status. Without it, and for any other status,
     * the body is collected. It may allocate from an arena. */
    bool (*receive)(void *context, long status, const char *bytes, size_t length, qr_error *err);
    void *context;
} qr_http_request;

typedef struct {
    long status;
    qr_buffer body; /* at most 256 MiB */
} qr_http_response;

QR_CHECKED bool qr_http_open(qr_http **http, qr_error *err);
void qr_http_close(qr_http *http);
/* Succeeds whenever a whole response arrived, whatever its status; else QR_ERR_NETWORK. */
QR_CHECKED bool qr_http_send(qr_http *http, qr_arena *arena, const qr_http_request *request,
                             qr_http_response *response, qr_error *err);
/* A header of the last response, or NULL; good until the next call on this client. */
const char *qr_http_header(qr_http *http, const char *name);
