/* summary.h: the figures of a run, and the difference between two, from their records alone. */
#pragma once

#include "base/json.h"

/* The lines of a run. */
typedef QR_LIST(const json_t *) qr_records;

/* The members of a record's "score" that are true, false, or absent where they do not apply. */
#define QR_MARKS(X)                                                            \
    X(QR_MARK_CORRECT, "correct", "right")                                     \
    X(QR_MARK_TIE_AWARE, "tie_aware", "right, allowing for ties")              \
    X(QR_MARK_VALID_SQL, "valid_sql", "SQL ran")                               \
    X(QR_MARK_FIRST_TRY, "first_try", "SQL ran with no correction")            \
    X(QR_MARK_ERROR, "error", "ended in an error")                             \
    X(QR_MARK_INVENTED_NAME, "invented_name", "tried an invented name")        \
    X(QR_MARK_EXACT, "exact_match", "same SQL as a reference")                 \
    X(QR_MARK_STRUCTURAL, "structural_match", "same structure as a reference") \
    X(QR_MARK_RIGHT_REFUSAL, "right_refusal", "declined, of the unanswerable") \
    X(QR_MARK_WRONG_REFUSAL, "wrong_refusal", "declined, of the answerable")   \
    X(QR_MARK_CONFIDENT, "confident", "marked confident")                      \
    X(QR_MARK_CONFIDENT_RIGHT, "confident_right", "right, of those marked confident")

typedef enum {
#define QR_MARK_CONSTANT(constant, key, label) constant,
    QR_MARKS(QR_MARK_CONSTANT)
#undef QR_MARK_CONSTANT
    QR_MARK_COUNT
} qr_mark;

extern const char *const qr_mark_keys[QR_MARK_COUNT], *const qr_mark_labels[QR_MARK_COUNT];

/* docs/eval.md describes both objects. Broken cases are listed, and count towards no figure. */
json_t *qr_summarise(qr_arena *arena, qr_records records);
/* Pairs the cases that both runs scored; fails when there are none, or an id names two cases. */
QR_CHECKED bool qr_compare_runs(qr_arena *arena, qr_records before, qr_records after,
                                json_t **difference, qr_error *err);

/* McNemar's exact test: the two-sided chance of so uneven a split between equally good systems. */
double qr_mcnemar_p(size_t gained, size_t lost);
