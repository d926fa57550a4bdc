/* fit.c: the kinds of misfit, in order. */
#include "engine/ask/fit/rules.h"

#include <math.h>

#define UNKNOWN_NAME 12.0
#define UNASKED_WRITE 1000.0
#define REPEAT 6.0
#define WRITTEN_JOIN 4.0 /* the program writes a join's condition faster, and right */
#define FLOURISH 1.5
#define SUBQUERY 0.7 /* the next one costs twice as much, and so on */
#define LENGTH 0.008 /* times the square of the words past the usual */
#define USUAL_LENGTH 16

void qr_fit_add(qr_fit *fit, double weight, const char *reason, const char *subject)
{
    if (weight <= 0)
        return;
    QR_PUSH(fit->arena, fit->misfits, {weight, reason, subject});
    fit->penalty += weight;
    fit->style += reason ? 0 : weight;
}

/* What no query should do, whatever the question. */
static void judge_form(qr_fit *fit, const qr_links *links, const qr_outline *outline)
{
    qr_fit_add(fit, UNKNOWN_NAME * outline->unbalanced, "The query is unfinished.%s", "");
    qr_fit_add(fit, REPEAT * outline->repeats, "The query repeats itself.%s", "");
    qr_fit_add(fit, REPEAT * outline->nested_aggregates, "The query nests aggregates.%s", "");
    QR_EACH (mention, outline->mentions)
        if (mention->kind == QR_MENTION_UNKNOWN)
            qr_fit_add(fit, UNKNOWN_NAME, "The model wrote %s, which the schema lacks.",
                       mention->text);
    /* A write is only let through, to be refused, when the question asks for one. */
    if (outline->writes && !qr_wording_has(fit->arena, links, QR_WORDING_WRITES))
        qr_fit_add(fit, UNASKED_WRITE, NULL, NULL);
}

/* Short and plain is faster to write, and more often right. */
static void judge_style(qr_fit *fit, const qr_asking *asking, const qr_outline *outline)
{
    int flourishes = outline->flourishes + (outline->qualifiers && !asking->links->namesakes);
    int conditions = qr_setting_flag(asking->settings, "ask.repair") ? outline->conditions : 0;
    double excess = fmax(outline->length - USUAL_LENGTH, 0);
    qr_fit_add(fit,
               FLOURISH * flourishes + WRITTEN_JOIN * conditions +
                   SUBQUERY * outline->subqueries * (outline->subqueries + 1) / 2 +
                   LENGTH * excess * excess,
               NULL, NULL);
}

qr_fit qr_fit_judge(qr_arena *arena, const qr_asking *asking, const qr_outline *outline)
{
    const qr_links *links = asking->links;
    qr_fit fit = {arena};
    judge_form(&fit, links, outline);
    if (!outline->mentions.count || !qr_setting_flag(asking->settings, "ask.fit"))
        return fit;
    judge_style(&fit, asking, outline);
    qr_word_set explained = outline->complete ? qr_fit_omissions(&fit, asking, outline) : 0;
    if (!links->english)
        return fit;
    qr_fit_names(&fit, asking, outline);
    qr_fit_literals(&fit, asking, outline);
    if (!links->hinted)
        qr_fit_conditions(&fit, asking, outline);
    qr_fit_cues(&fit, links, outline, explained);
    return fit;
}
