/* eval.h: asks the questions of a case file, and scores the answers by their rows.
 *
 * Both calls allocate, so they need a qr_protect around them. docs/eval.md describes their JSON.
 */
#pragma once

#include "engine/engine.h"

#define QR_MAX_LEVEL 5

typedef struct {
    const char *cases_path;
    const char *databases;        /* a folder, or a path or URL in which {} is the name; or NULL */
    const char *out_path;         /* the run to write, or to continue; or NULL */
    bool restart;                 /* discard what that run holds */
    const char *predictions_path; /* answers to score instead of asking; or NULL */

    /* Cases are chosen in this order. Zero and empty choose all. */
    qr_strings tags; /* any of them */
    unsigned levels; /* bit N for level N */
    size_t sample;
    size_t seed;
    size_t limit;

    /* The caller, stop and sink of every question. Its database replaces that of each case, and
     * its hint is added to each case's. */
    qr_request request;
    /* Told of each case as it is scored, with request.sink's context. May be NULL. */
    void (*on_record)(void *context, const json_t *record, size_t done, size_t total);
} qr_eval_options;

/* Fails, keeping the run so far, when the fault is not the answer's: a database or model that
 * cannot be reached, or a cancelled request. */
QR_CHECKED bool qr_eval(qr_engine *engine, qr_arena *arena, const qr_eval_options *options,
                        json_t **summary, qr_error *err);

QR_CHECKED bool qr_eval_compare(qr_arena *arena, const char *before_path, const char *after_path,
                                json_t **difference, qr_error *err);
