/* fit.h: where a query, or the start of one, does not fit the question.
 *
 * Each misfit has a weight in the units of a model's log probability, so a confident model
 * overrules it. The same misfits steer decoding, rank replies and explain doubt.
 */
#pragma once

#include "engine/ask/asking.h"
#include "engine/ask/fit/outline.h"

typedef struct {
    double weight;
    const char *reason; /* a sentence, with %s for the subject; NULL for a matter of style */
    const char *subject;
} qr_misfit;

typedef struct {
    qr_arena *arena;
    QR_LIST(qr_misfit) misfits;
    double penalty; /* their sum */
    double style;   /* the part of it that is not about meaning */
} qr_fit;

qr_fit qr_fit_judge(qr_arena *arena, const qr_asking *asking, const qr_outline *outline);
void qr_fit_add(qr_fit *fit, double weight, const char *reason, const char *subject);

/* Folded, and without the wildcards of a pattern. */
const char *qr_literal_core(qr_arena *arena, const char *text);
bool qr_is_said(const qr_links *links, const char *core, bool unfinished);

typedef enum {
    QR_WORDING_RANKS, /* "the top", "oldest" */
    QR_WORDING_MONTHLY,
    QR_WORDING_YEARLY,
    QR_WORDING_PART, /* of a text: "starts with", "in the title" */
    QR_WORDING_NEGATES,
    QR_WORDING_LACKS,   /* "do not have", as against "other than" */
    QR_WORDING_WRITES,  /* "delete the..." */
    QR_WORDING_FILTERS, /* a condition that needs no value: "without", "above average" */
} qr_wording;

bool qr_wording_has(qr_arena *arena, const qr_links *links, qr_wording wording);

/* Fills asking->stated, once its links and matches are known. */
void qr_find_stated(qr_asking *asking);
