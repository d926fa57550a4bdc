/* prompt.h: the messages for a question, and for a correction. */
#pragma once

#include "engine/ask/asking.h"
#include "engine/ask/template.h"

typedef struct {
    qr_template template;
    qr_pairs variables;
    qr_messages messages;
    size_t stable_count;
} qr_conversation;

QR_CHECKED bool qr_conversation_start(qr_asking *asking, qr_conversation *conversation,
                                      qr_error *err);
/* Adds the model's reply, and what was wrong with it. */
QR_CHECKED bool qr_conversation_correct(const qr_asking *asking, qr_conversation *conversation,
                                        const char *reply, const char *problem, qr_error *err);
const char *qr_conversation_text(qr_arena *arena, const qr_conversation *conversation);

/* examples.c: adds the variables with which a prompt's examples speak of this very database. */
void qr_add_example_names(const qr_asking *asking, qr_pairs *variables);
/* similar.c: questions with their SQL, from the case file that ask.examples names. */
QR_CHECKED bool qr_find_similar_cases(qr_asking *asking, qr_pairs *examples, qr_error *err);
