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

/* Splits at spaces, punctuation, underscores, changes of case ("OrderID") and digits. */
qr_words qr_words_split(qr_arena *arena, const char *text);
