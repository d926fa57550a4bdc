/* completion.h: reads a chat completion as it arrives, as a stream of events or as one object. */
#pragma once

#include "model/hosted/service.h"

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
    enum {
        QR_FORM_UNKNOWN,
        QR_FORM_OBJECT,
        QR_FORM_EVENTS,
    } form;
    qr_buffer text, refusal, unread, event;
    size_t events, total_bytes;
} qr_completion;

qr_completion qr_completion_make(qr_arena *arena, const qr_service *service,
                                 const qr_prompt *listener, size_t max_text_bytes);
/* For qr_call. Past max_text_bytes, receiving fails with QR_ERR_CUT_OFF to end the transfer. */
QR_CHECKED bool qr_completion_receive(void *completion, const char *bytes, size_t length,
                                      qr_error *err);
bool qr_completion_restart(void *completion);
/* Fills `reply` from what arrived, whether or not the connection held. */
QR_CHECKED bool qr_completion_finish(qr_completion *completion, qr_error *err);
