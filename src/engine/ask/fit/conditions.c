/* conditions.c: conditions that nobody asked for, or that compare the wrong way. */
#include "engine/ask/fit/rules.h"

#include <math.h>
#include <stdlib.h>

#define IDLE_CONDITION 2.5 /* when the question has no value left for it */
#define WRONG_HOLDER 2.0
#define WRONG_COMPARISON 4.0
#define REUSED_VALUE 2.5

static double value_of(const qr_asking *asking, qr_word_set words)
{
    QR_EACH (each, asking->stated.numbers)
        if (each->words == words)
            return each->value;
    return NAN;
}

static bool holds(qr_arena *arena, const qr_asking *asking, const qr_link *column, const char *text,
                  bool *held_anywhere)
{
    bool held = false;
    QR_EACH (match, asking->matches) {
        if (match->score >= 0.75 &&
            qr_value_spells(arena, match->value, qr_literal_core(arena, text), false)) {
            *held_anywhere = true;
            held |= qr_equal_caseless(match->column->name, column->name);
        }
    }
    return held;
}

/* Conditions that nobody asked for are the commonest way for a small model to go on too long. */
void qr_fit_conditions(qr_fit *fit, const qr_asking *asking, const qr_outline *outline)
{
    qr_arena *arena = fit->arena;
    qr_word_set comparable = asking->stated.comparable, used = 0;
    bool open_ended = qr_wording_has(arena, asking->links, QR_WORDING_FILTERS), between = false;
    const qr_link *compared = NULL;
    QR_EACH (mention, outline->mentions) {
        if (mention->clause != QR_IN_FILTER && mention->clause != QR_IN_HAVING)
            continue;
        if (mention->kind == QR_MENTION_COLUMN) {
            compared = mention->link;
        } else if (mention->kind == QR_MENTION_KEYWORD) {
            bool adds = qr_word_listed(" and or ", mention->text) && !between;
            between =
                qr_equal(mention->text, "between") || (between && !qr_equal(mention->text, "and"));
            if ((adds || qr_equal(mention->text, "where")) && !(comparable & ~used) &&
                !(adds && asking->periods.count))
                qr_fit_add(fit, IDLE_CONDITION * (open_ended && !adds ? 0.2 : 1),
                           "The query may have a condition that was not asked for.%s", "");
        } else if (mention->kind != QR_MENTION_UNKNOWN &&
                   !(mention->unfinished && mention->kind == QR_MENTION_STRING)) {
            qr_word_set words = qr_literal_words(arena, asking, mention);
            bool held_anywhere = false;
            const char *symbol = mention[-1].text;
            const char *wanted = words && mention->kind == QR_MENTION_NUMBER
                                     ? qr_wording_compares(asking->links, words)
                                     : NULL;
            if (wanted && qr_word_listed(" = < <= > >= ", symbol) && !qr_equal(symbol, wanted) &&
                strtod(mention->text, NULL) == value_of(asking, words))
                qr_fit_add(fit, WRONG_COMPARISON, "The question seems to mean %s.", wanted);
            if (words && !(words & ~used) &&
                !(words & (words - 1) && mention->kind == QR_MENTION_NUMBER) &&
                !outline->subqueries)
                qr_fit_add(fit, REUSED_VALUE, "The query uses %s twice.", mention->text);
            if (mention->kind == QR_MENTION_STRING && compared && !compared->key &&
                !holds(arena, asking, compared, mention->text, &held_anywhere) && held_anywhere)
                qr_fit_add(fit, WRONG_HOLDER, "The model looked for '%s' in the wrong column.",
                           mention->text);
            used |= words;
        }
    }
}
