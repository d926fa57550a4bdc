/* completion.h: reads a chat completion as it arrives, as a stream of events or as one object. */
#pragma once

#include "model/hosted/service.h"

/* Fill the first four members. */
typedef struct {
    qr_arena *arena;
    const qr_service *service;
    const qr_prompt *listener; /* whose on_text gets the reply; may be NULL */
    size_t max_text_bytes;     /* past it the reply counts as having hit its limit */

    qr_reply reply;
    enum {
        QR_STILL_OPEN,
        QR_ENDED_NATURALLY,
        QR_ENDED_AT_LIMIT,
        QR_ENDED_OTHERWISE,
    } end;
    bool reasoned; /* some of the limit went on thinking */
    bool streamed;
    qr_buffer text, refusal, unread, event;
    size_t total_bytes;
} qr_completion;

/* For qr_call.receive. Past max_text_bytes it fails with QR_ERR_CUT_OFF, to end the transfer. */
QR_CHECKED bool qr_completion_receive(void *completion, const char *bytes, size_t length,
                                      qr_error *err);
/* Fills `reply` from what arrived, whether or not the connection held. */
QR_CHECKED bool qr_completion_finish(qr_completion *completion, qr_error *err);
