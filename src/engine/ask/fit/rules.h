/* rules.h: what the files that find misfits share. Weights were set on Spider's training set. */
#pragma once

#include "engine/ask/fit/fit.h"

void qr_fit_names(qr_fit *fit, const qr_asking *asking, const qr_outline *outline);
void qr_fit_literals(qr_fit *fit, const qr_asking *asking, const qr_outline *outline);
void qr_fit_conditions(qr_fit *fit, const qr_asking *asking, const qr_outline *outline);
/* Gives the words that the query's names and values account for. */
qr_word_set qr_fit_omissions(qr_fit *fit, const qr_asking *asking, const qr_outline *outline);
/* Operations that the wording calls for, or does not, outside the `explained` words. */
void qr_fit_cues(qr_fit *fit, const qr_links *links, const qr_outline *outline,
                 qr_word_set explained);

/* Whether a stored value is, or with `unfinished` starts with, a literal's core. */
bool qr_value_spells(qr_arena *arena, const char *value, const char *core, bool unfinished);
/* The words of the question that a literal repeats. */
qr_word_set qr_literal_words(qr_arena *arena, const qr_asking *asking, const qr_mention *mention);
/* The comparison that the words around a number spell, such as ">=" for "at least 3"; or NULL. */
const char *qr_wording_compares(const qr_links *links, qr_word_set number);
