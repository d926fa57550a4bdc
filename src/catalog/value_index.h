/* value_index.h: stored texts, found by the whole, by a phrase, or by a word that is misspelt.
 * Every call is made inside a transaction on the store. */
#pragma once

#include "catalog/profile.h"
#include "catalog/words.h"

#define QR_MAX_VALUE_WORDS 12

typedef struct {
    const qr_table *table;
    const qr_column *column;
    const char *text;
} qr_hit;
typedef QR_LIST(qr_hit) qr_hits;

/* `sample` is the table's id in the store. */
void qr_index_add(qr_store *store, qr_arena *arena, int64_t sample, const qr_findings *findings);
void qr_index_remove(qr_store *store, int64_t sample);

/* The texts whose words run together give `whole`, or its singular or plural. */
qr_hits qr_index_find(const qr_catalog *catalog, qr_arena *arena, const char *whole);
/* Up to `limit` longer texts that hold these words in a row. */
qr_hits qr_index_find_phrase(const qr_catalog *catalog, qr_arena *arena, const qr_word *words,
                             size_t count, size_t limit);
/* The stored words within `max_edits` of this one; none when it is stored itself. */
qr_strings qr_index_corrections(const qr_catalog *catalog, qr_arena *arena, const char *word,
                                size_t max_edits);

/* synonyms.c: other words for the same place, such as "asia" for "asian" and "french" for "france".
 * Most are not words at all, which does no harm to a search. */
qr_strings qr_place_synonyms(qr_arena *arena, const char *whole);
