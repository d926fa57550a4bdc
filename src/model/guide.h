/* guide.h: how a caller steers a local model's reply, and chooses among several.
 *
 * The model follows its likeliest tokens, less the guide's penalties. Each finished reply is
 * offered to the guide, which answers with the score that another reply would have to promise to be
 * worth writing. The search then goes back to the most promising fork, until none is left or the
 * budget is spent. Scores are natural logarithms of probability, minus penalties.
 */
#pragma once

#include "base/error.h"

typedef struct {
    double penalty;   /* of the whole text so far */
    uint64_t meaning; /* equal for texts that differ in style alone, which never fork */
    bool complete;
} qr_verdict;

typedef struct {
    const char *text; /* NULL for none */
    bool firm;        /* taken unless the model objects strongly; otherwise it only saves time */
} qr_draft;

typedef struct {
    const char *text;
    double log_probability;
} qr_offer;

typedef struct {
    /* `ended` says that the model would stop after `text`. */
    qr_verdict (*judge)(void *context, const char *text, bool ended);
    /* What probably comes next. Several known tokens cost less than as many chosen ones. */
    qr_draft (*draft)(void *context, const char *text);
    /* Sets `bar`. Returning false ends the generation with that error. */
    bool (*offer)(void *context, qr_offer offer, double *bar, qr_error *err);
    void *context;
    int budget_tokens; /* for replies after the first */
} qr_guide;
