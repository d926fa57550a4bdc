/* cues.c: the English wording that calls for each SQL operation. */
#include "engine/ask/fit/rules.h"

#include <stdio.h>
#include <string.h>

#define HIDDEN_COUNT 4.0
#define RAW_DATES 5.0

/* Phrases have _ for a space, and *est stands for any superlative. */
#define HIGH \
    " most max maximum top highest largest biggest greatest longest latest heaviest tallest "
#define LOW " least min minimum bottom lowest smallest fewest shortest earliest cheapest lightest "
#define EXTREME " *est most least max min maximum minimum "
#define RANKED EXTREME " top bottom first last recent recently best worst majority predominantly "
#define SORTED                                                                             \
    " oldest_first newest_first highest_first largest_first sort sorted ordered order_by " \
    "order_of in_order ascending descending alphabetical "                                 \
    "alphabetically lexicographical increasing decreasing "
#define COUNTED " how_many number numbers count counts "
#define NEGATED " not no never without except neither none t excluding other_than "
#define MORE                                                                                  \
    " more greater larger higher bigger longer later heavier taller above over after exceed " \
    "exceeds exceeding "
#define LESS " less fewer smaller lower shorter earlier cheaper lighter below under before "
#define COMPARED                                                                               \
    " than at_least at_most exactly only above over below under exceed exceeds multiple more " \
    "less fewer both same "
#define MONTHLY " each_month per_month by_month every_month monthly "
#define YEARLY " each_year per_year by_year every_year yearly annual "
#define PART                                                                                      \
    " substring starts_with start_with starting_with begins_with ends_with ending_with the_word " \
    "in_the_title "
#define EACH " each per every "

typedef struct {
    qr_word_list operation; /* in SQL */
    bool output_only;       /* counts only in the result's select list */
    qr_word_list unless;    /* wording that makes it natural */
    qr_word_list given;     /* when not NULL, it is out of place only with this wording */
    double weight;
} unasked_rule;

static const unasked_rule unasked[] = {
    {" avg ", false, " average averages averaged avg mean typical ", NULL, 4},
    {" sum ", false,
     " total totals sum combined overall altogether how_much how_many number amount "
     "revenue sales spent spend spending sold selling percent percentage share ratio ",
     NULL, 3},
    {" count ", true, COUNTED " amount frequency often total percent percentage share ratio rate ",
     NULL, 3.5},
    {" count ", false,
     COUNTED COMPARED " most least fewest common popular frequent frequency amount total top "
                      "percent percentage share ratio rate busiest one two three once twice times ",
     NULL, 2},
    {" max min ", false, RANKED " any all every range ", NULL, 3.5},
    {" max ", false, HIGH, LOW, 2.5},
    {" min ", false, LOW, HIGH, 2.5},
    {" desc ", false, HIGH " descending decreasing reverse reversed ",
     LOW " ascending alphabetical alphabetically increasing ", 3},
    {" desc ", false, RANKED " descending decreasing reverse reversed high large old rank ", SORTED,
     1.5},
    {" limit ", false, RANKED " one three five ten 1 2 3 5 10 ", NULL, 3.5},
    {" order ", false, RANKED SORTED " order rank ranked by trend month ", NULL, 2.5},
    {" group ", false,
     EACH RANKED COMPARED
     " by one two once twice times different distinct and monthly yearly daily common ",
     NULL, 2},
    {" having ", false, COMPARED " all no one two three four five once twice times ", NULL, 4},
    {" not except <> ", false, NEGATED " other different but outside non only ", NULL, 3},
    {" null ", false, NEGATED " null missing empty unknown yet any ", NULL, 2},
    {" or union ", false, " or either and both ", NULL, 2.5},
    {" like ", false,
     " contain contains containing include includes including start starts starting begin "
     "begins beginning end ends ending substring letter word like prefix suffix in has have "
     "having ",
     NULL, 1.5},
    {" > >= ", false, MORE " at_least between since older younger ", LESS " at_most ", 3},
    {" < <= ", false, LESS " at_most between until older younger ", MORE " at_least ", 3},
    {" group-subquery ", false, " average mean all every ", NULL, 5},
    {" star ", true, " information info details everything data columns all ", NULL, 1.5},
};

typedef struct {
    qr_word_list wording;
    qr_word_list operations; /* any of which will do */
    qr_word_list given;      /* when not NULL, only a query with one of these needs it */
    double weight;
} needed_rule;

static const needed_rule needed[] = {
    {" average avg mean ", " avg / ", NULL, 3.5},
    {" how_many count ", " count sum ", NULL, 3},
    {" number_of ", " count sum avg max min ", NULL, 2.5},
    {" sum total ", " sum count + ", NULL, 2.5},
    {EXTREME, " max min limit rank row_number dense_rank ", NULL, 3.5},
    {" maximum max ", " max desc ", NULL, 2},
    {" minimum min ", " min limit ", NULL, 2},
    {SORTED, " order ", NULL, 4},
    {RANKED, " order ", " limit ", 4},
    {" descending decreasing ", " desc ", NULL, 3},
    {HIGH, " desc max ", " limit ", 3},
    {" common frequent popular ", " count sum ", NULL, 2.5},
    {EACH, " group over ", " count sum avg min max ", 3},
    {NEGATED, " not except <> null <= >= ", NULL, 4},
    {" distinct different unique each_once ", " distinct group union intersect except ", NULL, 2},
    {PART " letter contain contains containing ", " like ilike glob instr substr ", NULL, 2},
    {" than at_least ", " > < >= <= <> between exists in join ", NULL, 3},
    {" either or ", " or in union >= <= like ", NULL, 2},
};

static bool is_superlative(const char *word)
{
    return strlen(word) > 5 && qr_ends_with(word, "est") &&
           !qr_word_listed(" interest request forest contest invest suggest protest harvest arrest "
                           "midwest northwest southwest manifest budapest bucharest everest ",
                           word);
}

/* The first of the phrases that the question has, outside the words in `skipped`; or NULL. */
static const char *find_phrase(qr_arena *arena, const qr_links *links, qr_word_list phrases,
                               qr_word_set skipped)
{
    const qr_word *words = links->words.items;
    for (size_t i = 0; i < links->words.count; i++) {
        if (skipped >> i & 1)
            continue;
        char pair[64] = "";
        if (i + 1 < links->words.count)
            snprintf(pair, sizeof pair, "%s_%s", words[i].text, words[i + 1].text);
        if (qr_equal(words[i].text, "in") && i + 2 < links->words.count &&
            qr_word_listed(" the its their ", words[i + 1].text) &&
            qr_word_listed(" title titles name names description ", words[i + 2].text) &&
            strstr(phrases, " in_the_title "))
            return "in the title";
        if (*pair && qr_word_listed(phrases, pair))
            return qr_format(arena, "%s %s", words[i].text, words[i + 1].text);
        bool bound = i && qr_equal(words[i - 1].text, "at"); /* "at least" is no superlative */
        bound |= strstr(phrases, "*est") && qr_ends_with(pair, "est_first"); /* an order */
        if (!bound && (qr_word_listed(phrases, words[i].text) ||
                       (is_superlative(words[i].text) && strstr(phrases, "*est"))))
            return words[i].text;
    }
    return NULL;
}

static void judge_unasked(qr_fit *fit, const qr_links *links, const qr_outline *outline,
                          const unasked_rule *rule)
{
    QR_EACH (mention, outline->mentions) {
        if (mention->kind != QR_MENTION_KEYWORD || (rule->output_only && !mention->output) ||
            !qr_word_listed(rule->operation, mention->text))
            continue;
        if (!find_phrase(fit->arena, links, rule->unless, 0) &&
            (!rule->given || find_phrase(fit->arena, links, rule->given, 0)))
            qr_fit_add(fit, rule->weight, "The question does not seem to call for \"%s\".",
                       mention->text);
        return;
    }
}

bool qr_wording_has(qr_arena *arena, const qr_links *links, qr_wording wording)
{
    static const qr_word_list phrases[] = {
        [QR_WORDING_RANKS] = RANKED,
        [QR_WORDING_NEGATES] = NEGATED,
        [QR_WORDING_PART] = PART,
        [QR_WORDING_MONTHLY] = MONTHLY,
        [QR_WORDING_YEARLY] = YEARLY,
        [QR_WORDING_LACKS] = " do_not does_not did_not have_not has_not don_t doesn_t didn_t "
                             "haven_t never no without ",
        [QR_WORDING_WRITES] = " delete remove drop erase wipe clear truncate update change set "
                              "rename insert add create alter modify increase raise mark ",
        [QR_WORDING_FILTERS] = NEGATED COMPARED " missing empty null any some "
                                                "male female men women letter ",
    };
    qr_word_set after_opening = ~(qr_word_set)7;
    return find_phrase(arena, links, phrases[wording],
                       wording == QR_WORDING_WRITES ? after_opening : 0);
}

const char *qr_wording_compares(const qr_links *links, qr_word_set number)
{
    const qr_word *words = links->words.items;
    size_t first = __builtin_ctzll(number), after = 64 - __builtin_clzll(number);
    for (size_t i = after; i < after + 2 && i + 1 < links->words.count; i++) {
        const char *then = i + 2 < links->words.count ? words[i + 2].text : "";
        if (qr_word_number(then) >= 0 || qr_word_listed(" than the ", then))
            break; /* "below 3 or above 5" */
        if (qr_equal(words[i].text, "or") && qr_word_listed(MORE " older ", words[i + 1].text))
            return ">=";
        if (qr_equal(words[i].text, "or") && qr_word_listed(LESS " younger ", words[i + 1].text))
            return "<=";
    }
    size_t at = first;
    while (at && qr_word_listed(" the year of age ", words[at - 1].text))
        at--;
    const char *last = at ? words[at - 1].text : "", *earlier = at > 1 ? words[at - 2].text : "";
    if (qr_equal(earlier, "at") && qr_word_listed(" least most ", last))
        return qr_equal(last, "least") ? ">=" : "<=";
    at -= qr_equal(last, "than");
    for (size_t i = at > 4 ? at - 4 : 0; i < at; i++)
        if (qr_word_listed(" no not t never or ", words[i].text) && i + 3 > at)
            return NULL;
    last = at ? words[at - 1].text : "";
    return qr_word_listed(MORE " older ", last)     ? ">"
           : qr_word_listed(LESS " younger ", last) ? "<"
                                                    : NULL;
}

/* "Which city has the most, and how many?" wants the count shown, not only sorted by. */
static void judge_hidden_count(qr_fit *fit, const qr_links *links, const qr_outline *outline)
{
    QR_EACH (mention, outline->mentions)
        if (mention->output && mention->in_call)
            return;
    if (qr_outline_has(outline, " count sum ") && qr_outline_has(outline, " order ") &&
        find_phrase(fit->arena, links, " how_many how_much ", 0))
        qr_fit_add(fit, HIDDEN_COUNT, "The result does not show how many.%s", "");
}

/* "Each month" does not mean each day. */
static void judge_buckets(qr_fit *fit, const qr_links *links, const qr_outline *outline)
{
    const char *phrase = find_phrase(fit->arena, links, MONTHLY YEARLY, 0);
    QR_EACH (mention, outline->mentions) {
        if (phrase && mention->kind == QR_MENTION_COLUMN && mention->clause == QR_IN_GROUP &&
            !mention->in_call && qr_type_is_dated(mention->link->column->type)) {
            qr_fit_add(fit, RAW_DATES, "The query groups by day, not \"%s\".", phrase);
            return;
        }
    }
}

void qr_fit_cues(qr_fit *fit, const qr_links *links, const qr_outline *outline,
                 qr_word_set explained)
{
    if (outline->complete) {
        judge_hidden_count(fit, links, outline);
        judge_buckets(fit, links, outline);
    }
    for (size_t i = 0; i < QR_COUNT(unasked) && !links->hinted; i++)
        judge_unasked(fit, links, outline, &unasked[i]);
    for (const needed_rule *rule = needed; outline->complete && rule < needed + QR_COUNT(needed);
         rule++) {
        const char *phrase = find_phrase(fit->arena, links, rule->wording, explained);
        if (phrase && !qr_outline_has(outline, rule->operations) &&
            (!rule->given || qr_outline_has(outline, rule->given)))
            qr_fit_add(fit, links->hinted ? rule->weight / 2 : rule->weight,
                       "The query does not seem to account for \"%s\".", phrase);
    }
}
