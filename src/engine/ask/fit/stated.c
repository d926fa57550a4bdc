/* stated.c: the numbers and other values that a question states. */
#include "engine/ask/fit/rules.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static qr_numbers_said find_numbers(qr_arena *arena, const qr_asking *asking)
{
    qr_numbers_said found = {0};
    const char *question = asking->request->text;
    size_t length = strlen(question), done = 0;
    QR_EACH (word, asking->links->words) {
        qr_span span = word->where;
        if (span.end > length || span.start < done)
            continue;
        qr_buffer digits = {arena};
        for (span.end = span.start;
             isdigit((unsigned char)question[span.end]) ||
             (digits.length && strchr(".,", question[span.end]) && question[span.end] &&
              isdigit((unsigned char)question[span.end + 1]));
             span.end++)
            if (question[span.end] != ',')
                qr_put_char(&digits, question[span.end]);
        done = span.end;
        int spelled = qr_equal(word->text, "twice") ? 2 : qr_word_number(word->text);
        if (digits.length)
            QR_PUSH(
                arena, found,
                {strtod(digits.bytes, NULL), digits.bytes, qr_words_within(asking->links, span)});
        else if (spelled >= 0)
            QR_PUSH(arena, found,
                    {spelled, word->text, qr_words_within(asking->links, word->where)});
    }
    return found;
}

/* The words that a condition could compare with: values, numbers, dates, and names in capitals. */
static qr_word_set find_comparable(qr_arena *arena, const qr_asking *asking)
{
    const qr_links *links = asking->links;
    const char *question = asking->request->text;
    size_t length = strlen(question);
    qr_word_set words = 0;
    QR_EACH (match, asking->matches)
        words |= qr_words_within(links, match->words) &
                 (match->score < 0.75 ? ~links->naming : ~(qr_word_set)0);
    QR_EACH (period, asking->periods)
        words |= qr_words_within(links, period->words);
    QR_EACH (each, asking->stated.numbers)
        words |= each->words;
    for (size_t i = 1; i < links->words.count && links->words.items[i].where.start < length; i++) {
        const char *start = question + links->words.items[i].where.start;
        qr_word_set word = (qr_word_set)1 << i;
        if (strchr("'\"", start[-1]) ? !links->words.items[i].common
                                     : isupper((unsigned char)*start) && !(word & links->naming) &&
                                           !qr_word_asks(arena, &links->words.items[i]))
            words |= word;
        if (qr_word_listed(" male female males females ", links->words.items[i].text))
            words |= word;
        /* "The 3 largest" is a limit. */
        if (qr_word_number(links->words.items[i].text) > 0 &&
            qr_word_number(links->words.items[i].text) <= 100 &&
            qr_word_listed(" the top first last which what ", links->words.items[i - 1].text) &&
            qr_wording_has(arena, links, QR_WORDING_RANKS))
            words &= ~word;
    }
    return words;
}

void qr_find_stated(qr_asking *asking)
{
    asking->stated.numbers = find_numbers(asking->arena, asking);
    asking->stated.comparable = find_comparable(asking->arena, asking);
}
