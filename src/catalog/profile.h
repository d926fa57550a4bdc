/* profile.h: what a sample says about each column. */
#pragma once

#include "catalog/sample.h"

/* A value that a question might mention. */
typedef struct {
    size_t place; /* of its column in the table */
    const char *text;
} qr_text;

typedef struct {
    const char *profiles; /* JSON: an item for each column of the table */
    QR_LIST(qr_text) texts;
} qr_findings;

/* Works in `scratch`; the findings are in `arena`. Keeps the `max_texts` commonest of a column. */
qr_findings qr_profile_sample(qr_arena *arena, qr_arena *scratch, const qr_table *table,
                              const qr_sample *sample, size_t max_texts);
/* From one item of the findings' JSON, which may be NULL. */
qr_profile qr_profile_from_json(qr_arena *arena, const json_t *json);

/* dates.c: the format that nearly all of these texts are dates or times in, or NULL. Where day and
 * month cannot be told apart, both formats with " or " between them. */
const char *qr_date_format(qr_arena *arena, qr_strings texts);
