/* search.h: writing a local model's reply, token by token, as guide.h describes. */
#pragma once

#include "model/runtime.h"

/* The most tokens that a search holds in the runtime, beyond the prompt's. */
size_t qr_search_room(const qr_prompt *prompt);
/* Adds to the reply's text, token count and times. */
QR_CHECKED bool qr_search(qr_runtime *runtime, qr_arena *arena, const qr_prompt *prompt,
                          qr_token_ids tokens, qr_reply *reply, qr_error *err);
