/* literals.c: strings and numbers that do not come from the question. */
#include "engine/ask/fit/rules.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INVENTED_TEXT 5.0
#define STORED_TEXT 1.5 /* not said, but stored: 'F' for "female" */
#define INVENTED_NUMBER 3.5

const char *qr_literal_core(qr_arena *arena, const char *text)
{
    char *core = qr_fold(arena, text + strspn(text, "%"));
    for (size_t length = strlen(core); length && core[length - 1] == '%'; length--)
        core[length - 1] = '\0';
    return core;
}

bool qr_value_spells(qr_arena *arena, const char *value, const char *core, bool unfinished)
{
    const char *folded = qr_fold(arena, value);
    return unfinished ? qr_starts_with(folded, core) : qr_equal(folded, core);
}

static bool is_in_period(qr_arena *arena, const qr_asking *asking, const char *core)
{
    QR_EACH (period, asking->periods)
        if (qr_starts_with(qr_date_text(arena, period->first), core) ||
            qr_starts_with(qr_date_text(arena, period->after), core))
            return true;
    return false;
}

/* Whether the question has this text at the start of a word, and as a whole word if it is short. */
static bool has_words(const char *said, const char *core, bool unfinished)
{
    size_t length = strlen(core);
    for (const char *at = said; (at = strstr(at, core)); at++)
        if ((at == said || !isalnum((unsigned char)at[-1])) &&
            (unfinished || length > 3 || !isalnum((unsigned char)at[length])))
            return true;
    return false;
}

bool qr_is_said(const qr_links *links, const char *core, bool unfinished)
{
    return has_words(links->said, core, unfinished);
}

/* 'F', where "female" is what points to the column. */
static bool is_initial(const qr_links *links, const qr_link *column, const char *core)
{
    for (size_t i = 0; i < links->words.count; i++)
        if (column->words >> i & 1 && qr_starts_with(links->words.items[i].text, core))
            return true;
    return false;
}

static double text_weight(qr_arena *arena, const qr_asking *asking, const qr_mention *mention,
                          const qr_link *compared)
{
    const char *core = qr_literal_core(arena, mention->text);
    bool no_letters = true;
    for (const char *c = core; *c; c++)
        no_letters &= !isalpha((unsigned char)*c);
    qr_word_set words = mention->unfinished ? 0 : qr_literal_words(arena, asking, mention);
    if (words && !(words & (asking->stated.comparable | ~asking->links->naming)) &&
        !mention->output)
        return INVENTED_TEXT / 2; /* zip_code = 'zip code' */
    if (!*core || mention->in_call || mention->output ||
        qr_is_said(asking->links, core, mention->unfinished) || is_in_period(arena, asking, core))
        return 0;
    QR_EACH (match, asking->matches)
        if (qr_value_spells(arena, match->value, core, mention->unfinished))
            return STORED_TEXT * (1 - match->score);
    if (no_letters) /* a date is spelled another way, but its year is in the question */
        return strlen(core) < 4 || strstr(asking->links->said, qr_copy_bytes(arena, core, 4))
                   ? 0.5
                   : INVENTED_TEXT;
    if (compared) {
        const qr_profile *profile =
            qr_catalog_profile(asking->catalog, compared->table, compared->column);
        QR_EACH (value, profile->values)
            if (profile->values.count <= 4 &&
                qr_value_spells(arena, *value, core, mention->unfinished))
                return is_initial(asking->links, compared, core)
                           ? 0
                           : STORED_TEXT + 2 * (1 - compared->strength);
    }
    return INVENTED_TEXT;
}

static double number_weight(const qr_asking *asking, const qr_mention *mention)
{
    double value = strtod(mention->text, NULL);
    QR_EACH (each, asking->stated.numbers)
        if (each->value == value ||
            (mention->unfinished && qr_starts_with(each->text, mention->text)))
            return 0;
    if (mention->in_call || mention->output ||
        qr_is_said(asking->links, mention->text, mention->unfinished))
        return 0;
    if (value == 1 && mention->clause == QR_IN_LIMIT)
        return 0;
    return value == 0 || value == 1 ? 1.5 : INVENTED_NUMBER;
}

qr_word_set qr_literal_words(qr_arena *arena, const qr_asking *asking, const qr_mention *mention)
{
    const char *core = qr_literal_core(arena, mention->text);
    qr_word_set words = 0;
    QR_EACH (each, asking->stated.numbers)
        if (strstr(core, each->text) ||
            (isdigit((unsigned char)*core) && fabs(each->value - strtod(core, NULL)) <=
                                                  (isalpha((unsigned char)*each->text) ? 1 : 0)))
            words |= each->words;
    QR_EACH (match, asking->matches)
        if (qr_value_spells(arena, match->value, core, false))
            words |= qr_words_within(asking->links, match->words);
    QR_EACH (period, asking->periods)
        if (strlen(core) >= 4 && qr_starts_with(qr_date_text(arena, period->first), core))
            words |= qr_words_within(asking->links, period->words);
    QR_EACH (word, asking->links->words)
        if (mention->kind == QR_MENTION_STRING &&
            (has_words(core, word->text, false) ||
             (*core && !word->common && qr_starts_with(word->text, core))))
            words |= qr_words_within(asking->links, word->where);
    return words;
}

void qr_fit_literals(qr_fit *fit, const qr_asking *asking, const qr_outline *outline)
{
    const qr_link *compared = NULL;
    QR_EACH (mention, outline->mentions) {
        if (mention->kind == QR_MENTION_COLUMN)
            compared = mention->link;
        else if (mention->kind == QR_MENTION_STRING)
            qr_fit_add(fit, text_weight(fit->arena, asking, mention, compared),
                       "The question does not mention '%s'.", mention->text);
        else if (mention->kind == QR_MENTION_NUMBER)
            qr_fit_add(fit, number_weight(asking, mention),
                       "The question does not mention the number %s.", mention->text);
    }
}
