/* words.h: questions and names as comparable words. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *text; /* folded */
    const char *stem;
    qr_span where;
    bool common; /* carries little meaning: "the", "of", "show" */
} qr_word;
typedef QR_LIST(qr_word) qr_words;

/* Splits at spaces, punctuation, underscores, changes of case ("OrderID") and digits. In scripts
 * that put no spaces between words, each character is a word. */
qr_words qr_words_split(qr_arena *arena, const char *text);
/* The same, but quicker: each `stem` is just the text. */
qr_words qr_words_split_unstemmed(qr_arena *arena, const char *text);

/* Words run together, so that "AC/DC", "acdc" and "Ac-Dc" are alike. */
const char *qr_run_together(qr_arena *arena, const qr_word *words, size_t count);

/* qr_fold, and plain letters for those that have no accent to remove: "Tromsø" gives "tromso". */
const char *qr_words_fold(qr_arena *arena, const char *text);

/* A folded word without a regular English plural ending: "cities" gives "city". For comparing, not
 * for showing: "movie" and "movies" both give "movy". */
const char *qr_word_singular(qr_arena *arena, const char *word);
/* Whether a word is common, or one that questions on any subject use: "average", "highest". */
bool qr_word_asks(qr_arena *arena, const qr_word *word);
