/* listing.h: asking a model for a list of "name: text" lines. */
#pragma once

#include "model/model.h"
#include "sql/policy.h"

/* Gives the reply's lines as names with their text ("" when there is none), without thinking,
 * bullets or emphasis, and without a last line that was cut off. */
QR_CHECKED bool qr_ask_for_listing(qr_model *model, qr_arena *arena, const char *instructions,
                                   const char *material, int max_tokens, qr_stop stop,
                                   qr_pairs *lines, qr_error *err);
/* Without the spaces, quotes and Markdown around it. */
const char *qr_bare(qr_arena *arena, const char *text, size_t length);
