/* eval_report.c: each report is one listing, so that it is one table in every format. */
#include "cli/eval_report.h"

#include "eval/summary.h"

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* "61.5% (123 of 200)", or NULL when the mark applies to no case. */
static const char *rate_text(qr_arena *arena, const json_t *figures, qr_mark mark)
{
    const json_t *rate = json_object_get(json_object_get(figures, "rates"), qr_mark_keys[mark]);
    double count = number(rate, "count"), of = number(rate, "of");
    return of ? qr_format(arena, "%.1f%% (%.0f of %.0f)", 100 * count / of, count, of) : NULL;
}

static const char *latency_text(qr_arena *arena, const json_t *figures, const char *which)
{
    const json_t *seconds = json_object_get(json_object_get(figures, "seconds"), which);
    return json_is_object(seconds) ? qr_format(arena, "mean %.2f, median %.2f, p90 %.2f, p99 %.2f",
                                               number(seconds, "mean"), number(seconds, "p50"),
                                               number(seconds, "p90"), number(seconds, "p99"))
                                   : NULL;
}

static const char *tokens_text(qr_arena *arena, const json_t *figures)
{
    const json_t *mean = json_object_get(figures, "mean");
    return qr_format(arena, "prompt %.0f (%.0f cached), reply %.0f", number(mean, "prompt_tokens"),
                     number(mean, "cached_tokens"), number(mean, "reply_tokens"));
}

static const char *corrections_text(qr_arena *arena, const json_t *figures)
{
    return qr_format(arena, "%.2f", number(json_object_get(figures, "mean"), "corrections"));
}

/* The second value is dropped from a listing of one run. */
static void add_row(qr_arena *arena, qr_result *listing, const char *label, const char *first,
                    const char *second)
{
    if (first || second)
        qr_listing_add(arena, listing, (const char *[]){label, first, second});
}

/* `b` is NULL, or the figures of a second run. */
static void add_figures(qr_arena *arena, qr_result *listing, const json_t *a, const json_t *b)
{
    for (qr_mark mark = 0; mark < QR_MARK_COUNT; mark++)
        add_row(arena, listing, qr_mark_labels[mark], rate_text(arena, a, mark),
                rate_text(arena, b, mark));
    add_row(arena, listing, "seconds, warm", latency_text(arena, a, "warm"),
            latency_text(arena, b, "warm"));
    add_row(arena, listing, "seconds, all", latency_text(arena, a, "all"),
            latency_text(arena, b, "all"));
    add_row(arena, listing, "tokens a question", tokens_text(arena, a), tokens_text(arena, b));
    add_row(arena, listing, "corrections a question", corrections_text(arena, a),
            corrections_text(arena, b));
}

static void add_groups(qr_arena *arena, qr_result *listing, const char *kind, json_t *groups)
{
    const char *name;
    json_t *figures;
    json_object_foreach (groups, name, figures)
        add_row(arena, listing, qr_format(arena, "right, %s %s", kind, name),
                rate_text(arena, figures, QR_MARK_CORRECT), NULL);
}

qr_result qr_list_summary(qr_arena *arena, const json_t *summary)
{
    qr_result listing = qr_listing_make(arena, (const char *[]){"figure", "value", NULL});
    add_figures(arena, &listing, summary, NULL);
    add_groups(arena, &listing, "level", json_object_get(summary, "by_level"));
    add_groups(arena, &listing, "tag", json_object_get(summary, "by_tag"));
    size_t broken = json_array_size(json_object_get(summary, "broken"));
    if (broken)
        add_row(arena, &listing, "broken cases, left out", qr_format(arena, "%zu", broken), NULL);
    return listing;
}

static void add_flips(qr_arena *arena, qr_result *listing, const json_t *flips, const char *before,
                      const char *after)
{
    size_t i;
    const json_t *flip;
    json_array_foreach (flips, i, flip)
        add_row(arena, listing, qr_json_text(flip, "id"), before, after);
}

qr_result qr_list_difference(qr_arena *arena, const json_t *difference)
{
    qr_result listing = qr_listing_make(arena, (const char *[]){"", "before", "after", NULL});
    const json_t *gained = json_object_get(difference, "gained");
    const json_t *lost = json_object_get(difference, "lost");
    add_flips(arena, &listing, gained, "wrong", "right");
    add_flips(arena, &listing, lost, "right", "wrong");
    add_figures(arena, &listing, json_object_get(difference, "before"),
                json_object_get(difference, "after"));
    add_row(
        arena, &listing, "flipped", NULL,
        qr_format(arena, "%zu gained, %zu lost", json_array_size(gained), json_array_size(lost)));
    add_row(arena, &listing, "McNemar's exact test", NULL,
            qr_format(arena, "p = %.3g", number(difference, "p_value")));
    if (number(difference, "unpaired"))
        add_row(arena, &listing, "lines without a pair, left out", NULL,
                qr_format(arena, "%.0f", number(difference, "unpaired")));
    return listing;
}
