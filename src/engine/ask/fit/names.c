/* names.c: tables and columns that the question does not speak of, or not in that part. */
#include "engine/ask/fit/rules.h"

#include <math.h>

#define UNNAMED_SUBJECT 4.0
#define IDLE_JOIN 3.0
#define STRAY_OUTPUT 4.5 /* each of these three at a link strength of zero */
#define STRAY_COLUMN 2.5
#define STRAY_TABLE 1.5
#define MISPLACED_OUTPUT 3.2
#define IDLE_GROUP 4.0
#define EXTRA_OUTPUT 2.0
#define REUSED_COLUMN 1.5

static bool seen_before(const qr_outline *outline, const qr_mention *mention)
{
    for (const qr_mention *other = outline->mentions.items; other < mention; other++)
        if (other->link == mention->link)
            return true;
    return false;
}

/* Such a key joins nothing that the question names, so it needs words of its own. */
static bool points_at_own_table(const qr_link *link)
{
    QR_EACH (key, link->table->foreign_keys)
        if (qr_equal(key->parent_table, link->table->name) &&
            qr_equal(key->columns.items[0], link->name))
            return true;
    return false;
}

/* "The longest track" is a track, not a length; and a person is not half a name. */
static void judge_subject(qr_fit *fit, const qr_links *links, const qr_outline *outline)
{
    QR_EACH (mention, outline->mentions) {
        if (mention->output && mention->kind == QR_MENTION_KEYWORD &&
            qr_word_listed(" min max ", mention->text))
            qr_fit_add(fit, UNNAMED_SUBJECT, "The result does not say which of %s it is.",
                       links->subject->name);
        if (!mention->output || mention->kind != QR_MENTION_COLUMN)
            continue;
        const qr_column *rest = qr_rest_of_name(fit->arena, links->subject, mention->text);
        QR_EACH (other, outline->mentions)
            rest =
                rest && other->output && qr_equal_caseless(other->text, rest->name) ? NULL : rest;
        if (rest)
            qr_fit_add(fit, UNNAMED_SUBJECT, "The result does not show %s.", rest->name);
    }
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
    } else if (mention->clause != QR_IN_JOIN && (!link->key || points_at_own_table(link)) &&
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
}

static void judge_lists(qr_fit *fit, const qr_links *links, const qr_outline *outline)
{
    int outputs = 1;
    qr_word_set filtered = 0;
    QR_EACH (mention, outline->mentions) {
        if (mention->kind == QR_MENTION_KEYWORD && qr_equal(mention->text, "select") &&
            mention->output)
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
        if (column->link->table_strength < 0.3 && !qr_outline_reads(outline, column))
            qr_fit_add(fit,
                       qr_ends_with(qr_lower(fit->arena, column->text), "name") ? 2 * STRAY_TABLE
                                                                                : STRAY_TABLE / 2,
                       "The question does not mention %s.", column->link->table->name);
    }
}

void qr_fit_names(qr_fit *fit, const qr_asking *asking, const qr_outline *outline)
{
    const qr_links *links = asking->links;
    const char *previous = "";
    QR_EACH (mention, outline->mentions) {
        bool fresh = mention->link && (mention->output || !seen_before(outline, mention));
        if (fresh && mention->kind == QR_MENTION_COLUMN)
            judge_column(fit, links, mention);
        else if (fresh)
            judge_table(fit, asking, outline, mention->link);
        else if (mention->kind == QR_MENTION_KEYWORD &&
                 qr_word_listed(" join left ", mention->text) && !qr_equal(previous, "left"))
            judge_join(fit, links, outline, mention);
        if (mention->kind == QR_MENTION_TABLE && !mention->unfinished &&
            is_read_before(outline, mention, mention->link->table))
            qr_fit_add(fit, IDLE_JOIN, "The query joins %s to itself.", mention->text);
        previous = mention->text;
    }
    if (!links->hinted)
        judge_lists(fit, links, outline);
    if (!links->hinted && links->subject && outline->complete)
        judge_subject(fit, links, outline);
    if (outline->complete) {
        judge_grouping(fit, outline);
        judge_reach(fit, outline);
    }
}
