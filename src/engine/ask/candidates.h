/* candidates.h: trying a model's replies, and choosing the answer among them. */
#pragma once

#include "engine/ask/fit/fit.h"
#include "engine/ask/repair/repair.h"

typedef struct {
    const char *reply;
    const char *sql; /* after repair; NULL when the reply held none */
    bool ran;
    bool reached_rows; /* its error may quote them */
    qr_error error;
    qr_query query;
    qr_result result;
    const char *rows_key; /* equal for equal results */
    qr_repair repair;
    qr_fit fit;
    double log_probability; /* 0 where the model does not say */
    double score;
} qr_candidate;

typedef struct {
    qr_asking *asking;
    QR_LIST(qr_candidate *) all;
    double run_ms; /* spent in the database */
} qr_candidates;

/* Extracts, repairs, guards and runs a reply. A query that fails is a candidate with an error; the
 * call itself fails only when no other query could do better, as after a cancel. */
QR_CHECKED bool qr_candidates_try(qr_candidates *candidates, const char *reply,
                                  double log_probability, qr_error *err);
/* The best of those that ran, by the weight of all that gave the same rows; or NULL. */
const qr_candidate *qr_candidates_best(const qr_candidates *candidates);
/* Whether the result itself suggests a mistake: no rows, or a warning. */
bool qr_candidate_is_suspect(const qr_candidate *candidate);
/* Makes it the answer, with its confidence and doubts. */
void qr_candidates_answer(const qr_candidates *candidates, const qr_candidate *best);
