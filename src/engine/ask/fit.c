/* fit.c: names and values that the question does not speak of, and those that the query leaves
 * out. */
#include "engine/ask/fit.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN_NAME 12.0
#define REPEAT 6.0
#define WRITTEN_JOIN 4.0 /* the program writes a join's condition faster, and right */
#define FLOURISH 1.5
#define IDLE_JOIN 3.0
#define SUBQUERY 0.7 /* the next one costs twice as much, and so on */
#define LENGTH 0.008 /* times the square of the words past the usual */
#define USUAL_LENGTH 16
#define STRAY_OUTPUT 4.5 /* each of these three at a link strength of zero */
#define STRAY_COLUMN 2.5
#define STRAY_TABLE 1.5
#define MISPLACED_OUTPUT 3.2
#define INVENTED_TEXT 5.0
#define STORED_TEXT 1.5 /* not said, but stored: 'F' for "female" */
#define INVENTED_NUMBER 3.5
#define IDLE_CONDITION 2.5 /* when the question has no value left for it */
#define WRONG_HOLDER 2.0
#define WRONG_COMPARISON 4.0
#define MISSED_NAME 3.0 /* in quotes or capitals, whether the data has it or not */
#define IDLE_GROUP 4.0
#define EXTRA_OUTPUT 2.0
#define REUSED_COLUMN 1.5
#define REUSED_VALUE 2.5
#define MISSED_VALUE 4.0
#define MISSED_NUMBER 4.0
#define MISSED_WORD 2.5
#define MISSED_OUTPUT 2.0

void qr_fit_add(qr_fit *fit, double weight, const char *reason, const char *subject)
{
    if (weight <= 0)
        return;
    QR_PUSH(fit->arena, fit->misfits, {weight, reason, subject});
    fit->penalty += weight;
    fit->style += reason ? 0 : weight;
}

static bool seen_before(const qr_outline *outline, const qr_mention *mention)
{
    for (const qr_mention *other = outline->mentions.items; other < mention; other++)
        if (other->link == mention->link)
            return true;
    return false;
}

static void judge_column(qr_fit *fit, const qr_links *links, const qr_mention *mention)
{
    const qr_link *link = mention->link;
    double lack = 1 - link->strength;
    if (mention->output && !(link->key && mention->in_call)) {
        qr_fit_add(fit, STRAY_OUTPUT * lack * lack, "The question does not mention %s.",
                   link->name);
        if (link->strength >= 0.4 && link->words && !(link->words & links->outputs))
            qr_fit_add(fit, MISPLACED_OUTPUT, "The question may not ask to see %s.", link->name);
    } else if (mention->clause != QR_IN_JOIN && !link->key &&
               !(link->valued && mention->clause == QR_IN_FILTER)) {
        qr_fit_add(fit, STRAY_COLUMN * lack * lack, "The question does not mention %s.",
                   link->name);
    }
}

static void judge_table(qr_fit *fit, const qr_asking *asking, const qr_outline *outline,
                        const qr_link *link)
{
    double strength =
        link->table->foreign_keys.count > 1 ? fmax(link->strength, 0.5) : link->strength;
    QR_EACH (other, outline->mentions)
        if (other->kind == QR_MENTION_COLUMN && !other->link->key &&
            qr_table_column(link->table, other->link->name))
            strength = fmax(strength, 0.7);
    QR_EACH (match, asking->matches)
        if (match->table == link->table)
            strength = fmax(strength, match->score * 0.8);
    qr_fit_add(fit, STRAY_TABLE * (1 - strength), "The question does not mention %s.", link->name);
}

static bool is_read_before(const qr_outline *outline, const qr_mention *join, const qr_table *table)
{
    for (const qr_mention *each = join;
         each-- > outline->mentions.items && !qr_equal(each->text, "select");)
        if (each->kind == QR_MENTION_TABLE && each->link->table == table)
            return true;
    return false;
}

/* A join is idle when the tables so far account for all the words that name something. */
static void judge_join(qr_fit *fit, const qr_links *links, const qr_outline *outline,
                       const qr_mention *join)
{
    qr_word_set covered = 0, wanted = links->naming;
    QR_EACH (link, links->all) {
        if (is_read_before(outline, join, link->table) && !link->key)
            covered |= link->words;
        if (link->valued || (!link->column && link->strength >= 0.4))
            wanted |= link->words;
    }
    if (!(wanted & ~covered))
        qr_fit_add(fit, IDLE_JOIN, "The query may join a table that it does not need.%s", "");
    if (join + 1 < outline->mentions.items + outline->mentions.count &&
        join[1].kind == QR_MENTION_TABLE && !join[1].unfinished &&
        is_read_before(outline, join, join[1].link->table))
        qr_fit_add(fit, IDLE_JOIN, "The query joins %s to itself.", join[1].text);
}

const char *qr_literal_core(qr_arena *arena, const char *text)
{
    char *core = qr_fold(arena, text + strspn(text, "%"));
    for (size_t length = strlen(core); length && core[length - 1] == '%'; length--)
        core[length - 1] = '\0';
    return core;
}

static bool spells(qr_arena *arena, const char *value, const char *core, bool unfinished)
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
    if (!*core || mention->in_call || mention->output ||
        qr_is_said(asking->links, core, mention->unfinished) || is_in_period(arena, asking, core))
        return 0;
    QR_EACH (match, asking->matches)
        if (spells(arena, match->value, core, mention->unfinished))
            return STORED_TEXT * (1 - match->score);
    if (no_letters) /* a date is spelled another way, but its year is in the question */
        return strlen(core) < 4 || strstr(asking->links->said, qr_copy_bytes(arena, core, 4))
                   ? 0.5
                   : INVENTED_TEXT;
    if (compared) {
        const qr_profile *profile =
            qr_catalog_profile(asking->catalog, compared->table, compared->column);
        QR_EACH (value, profile->values)
            if (profile->values.count <= 4 && spells(arena, *value, core, mention->unfinished))
                return is_initial(asking->links, compared, core)
                           ? 0
                           : STORED_TEXT + 2 * (1 - compared->strength);
    }
    return INVENTED_TEXT;
}

/* The question's numbers, as "1,500", "2.5" or "three". */
typedef struct {
    double value;
    const char *text;
    qr_word_set words;
} number;
typedef QR_LIST(number) numbers;

static numbers find_numbers(qr_arena *arena, const qr_asking *asking)
{
    numbers found = {0};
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

static double number_weight(const qr_asking *asking, numbers said, const qr_mention *mention)
{
    double value = strtod(mention->text, NULL);
    QR_EACH (each, said)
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

/* The words of the question that a literal repeats. */
static qr_word_set words_of_literal(qr_arena *arena, const qr_asking *asking, numbers said,
                                    const qr_mention *mention)
{
    const char *core = qr_literal_core(arena, mention->text);
    qr_word_set words = 0;
    QR_EACH (each, said)
        if (strstr(core, each->text) ||
            (isdigit((unsigned char)*core) && fabs(each->value - strtod(core, NULL)) <=
                                                  (isalpha((unsigned char)*each->text) ? 1 : 0)))
            words |= each->words;
    QR_EACH (match, asking->matches)
        if (spells(arena, match->value, core, false))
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

/* The words that a condition could compare with: values, numbers, dates, and names in capitals. */
static qr_word_set find_comparable(qr_arena *arena, const qr_asking *asking, numbers said)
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
    QR_EACH (each, said)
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

static double value_of(numbers said, qr_word_set words)
{
    QR_EACH (each, said)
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
            spells(arena, match->value, qr_literal_core(arena, text), false)) {
            *held_anywhere = true;
            held |= qr_equal_caseless(match->column->name, column->name);
        }
    }
    return held;
}

/* Conditions that nobody asked for are the commonest way for a small model to go on too long. */
static void judge_conditions(qr_fit *fit, const qr_asking *asking, const qr_outline *outline,
                             numbers said)
{
    qr_arena *arena = fit->arena;
    qr_word_set comparable = find_comparable(arena, asking, said), used = 0;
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
            if ((adds || qr_equal(mention->text, "where")) && !(comparable & ~used))
                qr_fit_add(fit, IDLE_CONDITION * (open_ended && !adds ? 0.2 : 1),
                           "The query may have a condition that was not asked for.%s", "");
        } else if (mention->kind != QR_MENTION_UNKNOWN &&
                   !(mention->unfinished && mention->kind == QR_MENTION_STRING)) {
            qr_word_set words = words_of_literal(arena, asking, said, mention);
            bool held_anywhere = false;
            const char *symbol = mention[-1].text;
            const char *wanted = words && mention->kind == QR_MENTION_NUMBER
                                     ? qr_wording_compares(asking->links, words)
                                     : NULL;
            if (wanted && qr_word_listed(" = < <= > >= ", symbol) && !qr_equal(symbol, wanted) &&
                strtod(mention->text, NULL) == value_of(said, words))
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

typedef struct {
    qr_word_set names, outputs, literals;
    bool shows_all;
} coverage;

static bool is_in_from(const qr_outline *outline, const qr_mention *column)
{
    QR_EACH (table, outline->mentions)
        if (table->kind == QR_MENTION_TABLE && qr_table_column(table->link->table, column->text) &&
            (!column->qualified || table->link->table == column->link->table))
            return true;
    return false;
}

static coverage find_coverage(qr_arena *arena, const qr_asking *asking, const qr_outline *outline,
                              numbers said)
{
    coverage covered = {0};
    QR_EACH (mention, outline->mentions) {
        if (mention->kind == QR_MENTION_STRING || mention->kind == QR_MENTION_NUMBER)
            covered.literals |= words_of_literal(arena, asking, said, mention);
        covered.shows_all |= mention->output && qr_equal(mention->text, "star");
        if (!mention->link || mention->clause == QR_IN_JOIN)
            continue;
        covered.names |= mention->link->words;
        if (mention->output || !mention->link->column || mention->clause == QR_IN_FILTER)
            covered.outputs |= mention->link->words;
        /* A column that FROM lacks brings its table along, since repair will join it. */
        QR_EACH (link, asking->links->all) {
            if (!link->column && link->table == mention->link->table &&
                !is_in_from(outline, mention)) {
                covered.names |= link->words;
                covered.outputs |= link->words;
            }
        }
    }
    return covered;
}

static void judge_omissions(qr_fit *fit, const qr_asking *asking, numbers said, coverage covered)
{
    const qr_links *links = asking->links;
    qr_word_set done = covered.literals;
    QR_EACH (period, asking->periods) {
        qr_word_set words = qr_words_within(links, period->words);
        if (!(words & done))
            qr_fit_add(fit, MISSED_VALUE / 2, "The query may not be limited to the dates from %s.",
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
    QR_EACH (each, said)
        if (!(each->words & (done | covered.names)) && !qr_equal(each->text, "one"))
            qr_fit_add(fit, MISSED_NUMBER, "The query does not use the number %s.", each->text);
    qr_word_set unused =
        links->english ? find_comparable(fit->arena, asking, said) & ~done & ~covered.names : 0;
    QR_EACH (each, said)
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
        if (word & ~covered.names && !covered.shows_all)
            qr_fit_add(fit, vague ? MISSED_WORD / 4 : MISSED_WORD,
                       "The query does not seem to use \"%s\".", text->text);
        else if (word & links->outputs & ~covered.outputs && !covered.shows_all && !vague)
            qr_fit_add(fit, MISSED_OUTPUT, "The result does not seem to show \"%s\".", text->text);
    }
}

static void judge_lists(qr_fit *fit, const qr_links *links, const qr_outline *outline)
{
    int outputs = 1;
    qr_word_set filtered = 0;
    QR_EACH (mention, outline->mentions) {
        if (mention->kind == QR_MENTION_KEYWORD && qr_equal(mention->text, "select") && mention->output)
            outputs = 1;
        if (mention->kind == QR_MENTION_KEYWORD && mention->output && !mention->in_call &&
            qr_equal(mention->text, ",") && ++outputs > links->most_outputs)
            qr_fit_add(fit, EXTRA_OUTPUT, "The result may show more than was asked for.%s", "");
        if (mention->kind == QR_MENTION_COLUMN && mention->clause == QR_IN_FILTER)
            filtered |= mention->link->words;
        if (mention->kind == QR_MENTION_COLUMN && mention->clause == QR_IN_ORDER &&
            mention->link->words && !(mention->link->words & ~filtered))
            qr_fit_add(fit, REUSED_COLUMN, "The question may not sort by %s.", mention->link->name);
    }
}

/* Counting the rows of one table by its own key counts ones. */
static void judge_grouping(qr_fit *fit, const qr_outline *outline)
{
    const qr_table *table = NULL;
    bool by_key = false;
    QR_EACH (mention, outline->mentions) {
        if (mention->kind == QR_MENTION_TABLE && table)
            return;
        table = mention->kind == QR_MENTION_TABLE ? mention->link->table : table;
        by_key |= table && mention->kind == QR_MENTION_COLUMN && mention->clause == QR_IN_GROUP &&
                  table->primary_key.count == 1 &&
                  qr_equal_caseless(table->primary_key.items[0], mention->text);
    }
    QR_EACH (mention, outline->mentions)
        by_key &=
            mention->kind != QR_MENTION_COLUMN || (table && qr_table_column(table, mention->text));
    if (by_key && qr_outline_has(outline, " count "))
        qr_fit_add(fit, IDLE_GROUP, "Each group has one row of %s.", table->name);
}

/* Repair can join the table of any column, but a table that the question ignores is a bad sign. */
static void judge_reach(qr_fit *fit, const qr_outline *outline)
{
    QR_EACH (column, outline->mentions) {
        if (column->kind != QR_MENTION_COLUMN || column->link->valued)
            continue;
        if (column->link->table_strength < 0.3 && !is_in_from(outline, column))
            qr_fit_add(fit,
                       qr_ends_with(qr_lower(fit->arena, column->text), "name") ? 2 * STRAY_TABLE
                                                                                : STRAY_TABLE / 2,
                       "The question does not mention %s.", column->link->table->name);
    }
}

qr_fit qr_fit_judge(qr_arena *arena, const qr_asking *asking, const qr_outline *outline)
{
    qr_fit fit = {arena};
    qr_fit_add(&fit, UNKNOWN_NAME * outline->unbalanced, "The query is unfinished.%s", "");
    qr_fit_add(&fit, REPEAT * outline->repeats, "The query repeats itself.%s", "");
    QR_EACH (mention, outline->mentions)
        if (mention->kind == QR_MENTION_UNKNOWN)
            qr_fit_add(&fit, UNKNOWN_NAME, "The model wrote %s, which the schema lacks.",
                       mention->text);
    if (outline->writes && !qr_wording_has(arena, asking->links, QR_WORDING_WRITES))
        qr_fit_add(&fit, INFINITY, NULL, NULL);
    if (!outline->mentions.count || !qr_setting_flag(asking->settings, "ask.fit"))
        return fit;

    const qr_links *links = asking->links;
    qr_fit_add(&fit,
               FLOURISH *
                   (outline->flourishes + (links->namesakes ? 0 : QR_MIN(outline->qualifiers, 1))),
               NULL, NULL);
    double excess = fmax((double)outline->length - USUAL_LENGTH, 0);
    if (qr_setting_flag(asking->settings, "ask.repair"))
        qr_fit_add(&fit, WRITTEN_JOIN * outline->conditions, NULL, NULL);
    qr_fit_add(&fit,
               SUBQUERY * outline->subqueries * (outline->subqueries + 1) / 2 +
                   LENGTH * excess * excess,
               NULL, NULL);
    qr_fit_add(&fit, REPEAT * outline->nested_aggregates, "The query nests aggregates.%s", "");
    numbers said = find_numbers(arena, asking);
    const qr_link *compared = NULL;
    QR_EACH (mention, outline->mentions) {
        bool judged =
            links->english && mention->link && (mention->output || !seen_before(outline, mention));
        if (mention->kind == QR_MENTION_COLUMN)
            compared = mention->link;
        if (judged && mention->kind == QR_MENTION_COLUMN)
            judge_column(&fit, links, mention);
        else if (judged)
            judge_table(&fit, asking, outline, mention->link);
        else if (mention->kind == QR_MENTION_KEYWORD &&
                 qr_word_listed(" join left ", mention->text) && links->english &&
                 mention > outline->mentions.items && !qr_equal(mention[-1].text, "left"))
            judge_join(&fit, links, outline, mention);
        else if (mention->kind == QR_MENTION_STRING && links->english)
            qr_fit_add(&fit, text_weight(arena, asking, mention, compared),
                       "The question does not mention '%s'.", mention->text);
        else if (mention->kind == QR_MENTION_NUMBER && links->english)
            qr_fit_add(&fit, number_weight(asking, said, mention),
                       "The question does not mention the number %s.", mention->text);
    }
    if (links->english && !links->hinted)
        {
        judge_conditions(&fit, asking, outline, said);
        judge_lists(&fit, links, outline);
    }
    coverage covered =
        outline->complete ? find_coverage(arena, asking, outline, said) : (coverage){0};
    if (outline->complete) {
        judge_omissions(&fit, asking, said, covered);
        judge_grouping(&fit, outline);
    }
    if (outline->complete && links->english)
        judge_reach(&fit, outline);
    if (links->english)
        qr_fit_cues(&fit, links, outline, (covered.names & links->naming) | covered.literals);
    return fit;
}
