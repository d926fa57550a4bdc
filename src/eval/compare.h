/* compare.h: whether an answer's rows are a reference's rows.
 *
 * Rows are multisets, columns may come in any order and under any names, and numbers may differ by
 * one part in a million, though two whole numbers must be the same. Text is never a number.
 */
#pragma once

#include "db/db.h"

/* The rows that an answer is drawn from, in their right order. Rows of equal rank may be exchanged.
 * `ranks` never falls, and is NULL when all rows are tied. */
typedef struct {
    const qr_result *rows;
    size_t width; /* columns past these are not compared */
    const size_t *ranks;
    size_t skipped; /* rows before the answer's first */
} qr_ranking;

/* Whether `answer` is the start of some right ordering of the ranking. */
bool qr_ranking_starts_with(qr_arena *arena, const qr_ranking *ranking, const qr_result *answer);
/* Ranks the rows by the columns `keys`, which they are already sorted on. */
size_t *qr_rank_rows(qr_arena *arena, const qr_result *rows, const size_t *keys, size_t key_count);

typedef enum {
    QR_ANY_ORDER,
    QR_SAME_ORDER,
} qr_row_order;

bool qr_same_rows(qr_arena *arena, const qr_result *reference, const qr_result *answer,
                  qr_row_order order);
