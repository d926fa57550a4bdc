/* prompt.c: filling the prompt file.
 *
 * What rarely changes comes first (instructions, a whole schema, examples), so that a provider can
 * cache it. The date, matched values and the question come last.
 */
#include "engine/ask/prompt.h"

#include "engine/ask/schema_text.h"

#include <string.h>

#define MIN_MATCH_SCORE 0.6

static const char *schema_text(const qr_asking *asking)
{
    qr_buffer out = {asking->arena};
    QR_EACH (shown, asking->shown)
        qr_put_table(&out, asking, shown);
    return qr_trim(asking->arena, qr_buffer_text(&out));
}

/* A small model copies whatever it is shown, so it gets one column for each phrase. */
static bool is_outranked(const qr_asking *asking, const qr_match *match)
{
    double own = qr_match_rank(asking->links, match);
    QR_EACH (other, asking->matches) {
        double rank = qr_match_rank(asking->links, other);
        if (other->words.start < match->words.end && match->words.start < other->words.end &&
            (rank > own || (rank == own && other < match)))
            return true;
    }
    return false;
}

static const char *values_text(const qr_asking *asking)
{
    qr_strings conditions = {0};
    QR_EACH (match, asking->matches) {
        if (!asking->shares_values || match->score < MIN_MATCH_SCORE || conditions.count == 12 ||
            (asking->steered && is_outranked(asking, match)))
            continue;
        QR_PUSH(asking->arena, conditions,
                qr_spell_match(asking, match->table, match->column, match->value));
    }
    return qr_join(asking->arena, conditions, ", ");
}

static const char *periods_text(const qr_asking *asking)
{
    qr_arena *arena = asking->arena;
    qr_strings ranges = {0};
    QR_EACH (period, asking->periods)
        QR_PUSH(arena, ranges,
                qr_format(arena, "%.*s is >= '%s' AND < '%s'",
                          (int)(period->words.end - period->words.start),
                          asking->request->text + period->words.start,
                          qr_date_text(arena, period->first), qr_date_text(arena, period->after)));
    return qr_join(arena, ranges, "; ");
}

/* A small model puts any date that it is shown into a condition. */
static bool needs_today(const qr_asking *asking)
{
    bool has_dates = false;
    QR_EACH (link, asking->links->all)
        has_dates |= link->column &&
                     (qr_type_is_dated(link->column->type) || strcasestr(link->name, "date"));
    QR_EACH (word, asking->links->words)
        if (has_dates &&
            qr_word_listed(
                " ago now current currently overdue upcoming tonight since until recently old "
                "weekend spring summer autumn fall winter expired ",
                word->text))
            return true;
    return !asking->links->english;
}

/* The rules themselves may name hidden columns, so only their effect is told. */
static const char *restriction_text(const qr_asking *asking)
{
    if (!*asking->source.view->key)
        return "";
    return "The asker's access is restricted. The tables hold only the rows that the asker may "
           "see, so add no condition for that.";
}

static qr_pairs make_variables(const qr_asking *asking)
{
    qr_arena *arena = asking->arena;
    const char *schema = schema_text(asking), *hint = asking->request->hint;
    const qr_pair known[] = {
        {"dialect", asking->schema->dialect->name},
        {"schema", asking->whole_schema ? schema : ""},
        {"tables", asking->whole_schema ? "" : schema},
        {"restriction", restriction_text(asking)},
        {"today", qr_date_text(arena, asking->today)},
        {"today_if_needed", needs_today(asking) ? qr_date_text(arena, asking->today) : ""},
        {"periods", periods_text(asking)},
        {"values", values_text(asking)},
        {"hint", hint ? qr_trim(arena, hint) : ""},
        {"question", qr_trim(arena, asking->request->text)},
    };
    qr_pairs variables = {0};
    for (size_t i = 0; i < QR_COUNT(known); i++)
        QR_PUSH(arena, variables, known[i]);
    qr_add_example_names(asking, &variables);
    return variables;
}

static bool add_message(const qr_asking *asking, qr_conversation *conversation, qr_speaker speaker,
                        const char *template, qr_pairs variables, qr_error *err)
{
    const char *missing, *text = qr_template_fill(asking->arena, template, variables, &missing);
    if (!text) {
        qr_fail(err, QR_ERR_SETTINGS, "the prompt uses {{%s}}, which has no value there", missing);
        return qr_hint(err, "docs/prompts.md lists the variables.");
    }
    QR_PUSH(asking->arena, conversation->messages, {speaker, text});
    return true;
}

static void add_example(qr_arena *arena, qr_conversation *conversation, const char *question,
                        const char *reply)
{
    if (!question || !reply)
        return; /* this database has nothing to show it with */
    QR_PUSH(arena, conversation->messages, {QR_USER, question});
    QR_PUSH(arena, conversation->messages, {QR_ASSISTANT, reply});
}

bool qr_conversation_start(qr_asking *asking, qr_conversation *conversation, qr_error *err)
{
    qr_arena *arena = asking->arena;
    const char *name = qr_setting_text(asking->settings, "ask.prompt");
    name = name ? name : asking->steered ? "few-shot" : "zero-shot";
    *conversation = (qr_conversation){.variables = make_variables(asking)};
    const qr_template *template = &conversation->template;
    qr_pairs variables = conversation->variables, similar;
    if (!qr_template_load(arena, name, &conversation->template, err) ||
        !qr_find_similar_cases(asking, &similar, err) ||
        !add_message(asking, conversation, QR_SYSTEM, template->system, variables, err))
        return false;
    QR_EACH (example, template->examples)
        add_example(arena, conversation, qr_template_fill(arena, example->name, variables, NULL),
                    qr_template_fill(arena, example->value, variables, NULL));
    conversation->stable_count = conversation->messages.count;
    QR_EACH (example, similar)
        add_example(arena, conversation, example->name, example->value);
    return add_message(asking, conversation, QR_USER, template->question, variables, err);
}

bool qr_conversation_correct(const qr_asking *asking, qr_conversation *conversation,
                             const char *reply, const char *problem, qr_error *err)
{
    qr_pairs variables = conversation->variables;
    QR_PUSH(asking->arena, variables, {"error", problem});
    QR_PUSH(asking->arena, conversation->messages, {QR_ASSISTANT, reply});
    return add_message(asking, conversation, QR_USER, conversation->template.correction, variables,
                       err);
}

const char *qr_conversation_text(qr_arena *arena, const qr_conversation *conversation)
{
    static const char *const headings[] = {
        [QR_SYSTEM] = "system", [QR_USER] = "user", [QR_ASSISTANT] = "assistant"};
    qr_buffer out = {arena};
    qr_putf(&out, "== version\n%s\n", conversation->template.version);
    QR_EACH (message, conversation->messages)
        qr_putf(&out, "== %s\n%s\n", headings[message->speaker], message->text);
    return out.bytes;
}
