/* omissions.c: what the question mentions and a finished query leaves out. */
#include "engine/ask/fit/rules.h"

#define MISSED_NAME 3.0 /* in quotes or capitals, whether the data has it or not */
#define MISSED_VALUE 4.0
#define MISSED_NUMBER 4.0
#define MISSED_WORD 2.5
#define MISSED_OUTPUT 2.0

typedef struct {
    qr_word_set names, outputs, literals;
    qr_word_set period_ends; /* the words of periods whose end the query tests */
    bool shows_all;
} coverage;

static coverage find_coverage(qr_arena *arena, const qr_asking *asking, const qr_outline *outline)
{
    coverage covered = {0};
    QR_EACH (mention, outline->mentions) {
        if (mention->kind == QR_MENTION_STRING || mention->kind == QR_MENTION_NUMBER)
            covered.literals |= qr_literal_words(arena, asking, mention);
        QR_EACH (period, asking->periods)
            if (qr_equal(mention->text, qr_date_text(arena, period->after)))
                covered.period_ends |= qr_words_within(asking->links, period->words);
        covered.shows_all |= mention->output && qr_equal(mention->text, "star");
        if (!mention->link || mention->clause == QR_IN_JOIN)
            continue;
        covered.names |= mention->link->words;
        if (mention->output || !mention->link->column || mention->clause == QR_IN_FILTER)
            covered.outputs |= mention->link->words;
        /* A column that FROM lacks brings its table along, since repair will join it. */
        QR_EACH (link, asking->links->all) {
            if (!link->column && link->table == mention->link->table &&
                !qr_outline_reads(outline, mention)) {
                covered.names |= link->words;
                covered.outputs |= link->words;
            }
        }
    }
    return covered;
}

static void judge_omissions(qr_fit *fit, const qr_asking *asking, coverage covered)
{
    const qr_links *links = asking->links;
    qr_word_set done = covered.literals;
    QR_EACH (period, asking->periods) {
        qr_word_set words = qr_words_within(links, period->words);
        if (!(words & done) || !(covered.period_ends & words))
            qr_fit_add(fit, links->hinted ? MISSED_VALUE / 2 : MISSED_VALUE + 1,
                       "The query may not be limited to the dates from %s.",
                       qr_date_text(fit->arena, period->first));
        done |= words;
    }
    QR_EACH (match, asking->matches) {
        qr_word_set words = qr_words_within(links, match->words);
        if (match->score < 0.75 || words & done || words & covered.names & links->naming)
            continue;
        qr_fit_add(fit, MISSED_VALUE * match->score, "The query does not use '%s'.", match->value);
        done |= words;
    }
    QR_EACH (each, asking->stated.numbers)
        if (!(each->words & (done | covered.names)) && !qr_equal(each->text, "one"))
            qr_fit_add(fit, MISSED_NUMBER, "The query does not use the number %s.", each->text);
    qr_word_set unused = links->english ? asking->stated.comparable & ~done & ~covered.names : 0;
    QR_EACH (each, asking->stated.numbers)
        unused &= ~each->words;
    QR_EACH (match, asking->matches)
        unused &= ~qr_words_within(links, match->words);
    if (unused)
        qr_fit_add(fit, MISSED_NAME, "The query does not use \"%s\".",
                   links->words.items[__builtin_ctzll(unused)].text);
    for (size_t i = 0; i < links->words.count; i++) {
        qr_word_set word = (qr_word_set)1 << i & links->naming & ~done;
        const qr_word *text = &links->words.items[i];
        bool vague = qr_word_asks(fit->arena, text) && !qr_equal(text->stem, "name");
        if (word & ~covered.names && !(covered.shows_all && word & links->outputs))
            qr_fit_add(fit,
                       vague                            ? MISSED_WORD / 4
                       : qr_ends_with(text->text, "ed") ? MISSED_WORD / 2
                                                        : MISSED_WORD,
                       "The query does not seem to use \"%s\".", text->text);
        else if (word & links->outputs & ~covered.outputs && !covered.shows_all && !vague)
            qr_fit_add(fit, MISSED_OUTPUT, "The result does not seem to show \"%s\".", text->text);
    }
}

qr_word_set qr_fit_omissions(qr_fit *fit, const qr_asking *asking, const qr_outline *outline)
{
    coverage covered = find_coverage(fit->arena, asking, outline);
    judge_omissions(fit, asking, covered);
    return (covered.names & asking->links->naming) | covered.literals;
}
