/* extract.h: the SQL in a model's reply. */
#pragma once

#include "sql/dialect.h"

/* What follows the model's thinking. */
const char *qr_reply_body(const char *reply);
/* The statement that the reply offers, or NULL. A write is returned too, for the guard to refuse.
 */
const char *qr_extract_sql(qr_arena *arena, const qr_dialect *dialect, const char *reply);
/* Whether a statement that starts with this word would change something. */
bool qr_word_writes(const char *word);
