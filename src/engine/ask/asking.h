/* asking.h: one question on its way through the stages, which ask.c lists in order. */
#pragma once

#include "catalog/words.h"
#include "engine/ask/dates.h"
#include "engine/ask/links.h"
#include "engine/source.h"

/* A table as the prompt shows it. */
typedef struct {
    const qr_table *table;
    qr_columns columns;
} qr_shown_table;

/* A number in the question: "1,500", "2.5" or "three". */
typedef struct {
    double value;
    const char *text;
    qr_word_set words;
} qr_number_said;
typedef QR_LIST(qr_number_said) qr_numbers_said;

typedef struct {
    qr_arena *arena;
    const qr_request *request;
    qr_answer *answer;
    qr_source source;
    const qr_settings *settings;
    const qr_schema *schema; /* the caller's view */
    qr_model *model;
    /* A small local model is steered while it writes, and its slips are repaired by guessing.
     * Any other is trusted to say what it means. */
    bool steered;
    bool shares_values; /* whether row values may go into the prompt */

    /* Gathered. */
    qr_catalog *catalog;
    QR_LIST(qr_shown_table) shown;
    bool whole_schema; /* `shown` is the same for every question */
    qr_matches matches;
    qr_date today;
    qr_periods periods;
    const qr_links *links;
    struct {
        qr_numbers_said numbers;
        qr_word_set comparable; /* the words that a condition could compare with */
    } stated;
} qr_asking;

/* overview.c: answers a question about the schema itself. False when it is not one. */
bool qr_answer_overview(qr_asking *asking);
/* gather.c: finds the tables, values and dates that bear on the question. */
QR_CHECKED bool qr_gather(qr_asking *asking, qr_error *err);
