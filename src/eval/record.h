/* record.h: one line of a run: the answer object, with its case, score and trace. */
#pragma once

#include "engine/source.h"
#include "eval/cases.h"

typedef struct {
    const qr_case *item;
    const json_t *prediction; /* NULL when querent is asked */
    qr_answer answer;
    double seconds; /* negative when unknown */
    bool warm;
} qr_trial;

/* Identifies all that the outcome depends on, short of the data: the program, its settings, the
 * caller, the database's address, the case and any prediction. Needs no answer yet. */
const char *qr_trial_fingerprint(const qr_source *source, const qr_trial *trial);

/* Scores the trial and writes its line, with the newline. Fails only when told to stop, or when the
 * database has gone. */
QR_CHECKED bool qr_put_record(qr_buffer *out, qr_source *source, const qr_trial *trial,
                              qr_error *err);

/* Whether an error says nothing about the answer, and would fail the following cases too. */
bool qr_ends_the_run(qr_code code);
