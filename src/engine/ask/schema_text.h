/* schema_text.h: tables, names and values as the prompt writes them. */
#pragma once

#include "engine/ask/asking.h"

/* A name in the spelling that takes the fewest tokens and still means it. */
const char *qr_spell_name(const qr_asking *asking, const char *name);
/* With its schema, where the name alone would mean another table or none. */
const char *qr_spell_table(const qr_asking *asking, const qr_table *table);
const char *qr_spell_value(const qr_asking *asking, const qr_column *column, const char *value);

/* "column = 'value'", with the table where that is needed to tell. */
const char *qr_spell_match(const qr_asking *asking, const qr_table *table, const qr_column *column,
                           const char *value);

void qr_put_table(qr_buffer *out, const qr_asking *asking, const qr_shown_table *shown);
/* What a text costs, near enough for any tokeniser. */
size_t qr_estimate_tokens(size_t bytes);
