/* steer.c: penalties for misfits, drafts of what the catalog knows, and when to stop searching. */
#include "engine/ask/steer.h"

#include "engine/ask/revise.h"
#include "engine/ask/schema_text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define MAX_OMISSION 2.6
#define MAX_RUN_MS 1000 /* past this much time in the database, the best so far will do */

typedef struct {
    const char *name;
    int budget_tokens;
    double margin; /* how much better than the best reply another must promise to be */
} effort;

static const effort efforts[] = {
    {"low", 0, 0},
    {"normal", 24, 0.5},
    {"high", 160, -3},
};

typedef struct {
    qr_candidates *candidates;
    const qr_asking *asking;
    const effort *effort;
    qr_arena *scratch;
} steering;

static qr_outline read_afresh(const steering *s, const char *text, bool ended)
{
    qr_arena_release(s->scratch);
    return qr_outline_read(s->scratch, s->asking->schema->dialect, s->asking->links, text, ended);
}

static qr_verdict judge(void *context, const char *text, bool ended)
{
    const steering *s = context;
    qr_outline outline = read_afresh(s, text, ended);
    qr_verdict verdict = {qr_fit_judge(s->scratch, s->asking, &outline).penalty, outline.meaning,
                          outline.complete};
    if (outline.complete && !outline.writes) {
        /* A model that may not stop goes on with nonsense. What it left out still counts in full
         * against the finished reply. */
        outline.complete = false;
        double so_far = qr_fit_judge(s->scratch, s->asking, &outline).penalty;
        verdict.penalty =
            fmin(verdict.penalty,
                 so_far + (outline.clause >= QR_IN_ORDER ? MAX_OMISSION / 2 : MAX_OMISSION));
    }
    return verdict;
}

/* Narrows `rest` to what every name that starts with `typed` goes on with. */
static void narrow(qr_arena *arena, const char *name, const char *typed, char **rest)
{
    size_t length = strlen(typed), shared = 0;
    if (strncasecmp(name, typed, length) != 0)
        return;
    if (!*rest)
        *rest = qr_copy(arena, name + length);
    while ((*rest)[shared] && (*rest)[shared] == name[length + shared])
        shared++;
    /* Stop at the end of a word, where tokens end too. */
    while (shared && isalpha((unsigned char)(*rest)[shared]) &&
           isalpha((unsigned char)(*rest)[shared - 1]))
        shared--;
    (*rest)[shared] = '\0';
}

static qr_draft draft(void *context, const char *text)
{
    const steering *s = context;
    if (!*text)
        return (qr_draft){"SELECT"};
    qr_outline outline = read_afresh(s, text, false);
    if (outline.foreseen && *outline.foreseen) {
        const char *keyword = outline.mentions.items[outline.mentions.count - 1].text;
        const char *habit = qr_equal(keyword, "count")             ? "(*"
                            : qr_word_listed(" avg sum ", keyword) ? "("
                                                                   : "";
        return (qr_draft){qr_format(s->scratch, "%s%s", outline.foreseen, habit)};
    }
    const qr_mention *last =
        outline.mentions.count ? &outline.mentions.items[outline.mentions.count - 1] : NULL;
    char *rest = NULL;
    if (!last || !last->unfinished || !qr_ends_with(text, last->text))
        return (qr_draft){0};
    if (last->kind == QR_MENTION_STRING) {
        QR_EACH (match, s->asking->matches)
            narrow(s->scratch, match->value, last->text, &rest);
    } else if (last->link) {
        QR_EACH (link, s->asking->links->all)
            if (!link->column == !last->link->column)
                narrow(s->scratch, qr_spell_name(s->asking, link->name), last->text, &rest);
    }
    return (qr_draft){rest && *rest ? rest : NULL};
}

static bool offer(void *context, qr_offer reply, double *bar, qr_error *err)
{
    const steering *s = context;
    if (!qr_candidates_try(s->candidates, reply.text, reply.log_probability, err))
        return false;
    qr_offer revised = qr_revise(s->asking, reply);
    if (revised.text &&
        !qr_candidates_try(s->candidates, revised.text, revised.log_probability, err))
        return false;
    const qr_candidate *best = qr_candidates_best(s->candidates);
    *bar = !best                                ? -INFINITY
           : s->candidates->run_ms > MAX_RUN_MS ? INFINITY
                                                : best->score + s->effort->margin;
    return true;
}

const qr_guide *qr_steer(qr_candidates *candidates)
{
    const qr_asking *asking = candidates->asking;
    steering *s = QR_NEW(asking->arena, steering);
    *s = (steering){candidates, asking, efforts, qr_arena_child(asking->arena)};
    while (!qr_equal(s->effort->name, qr_setting_text(asking->settings, "ask.effort")))
        s->effort++;
    qr_guide *guide = QR_NEW(asking->arena, qr_guide);
    *guide = (qr_guide){judge, draft, offer, s, s->effort->budget_tokens};
    return guide;
}
