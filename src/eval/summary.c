/* summary.c: adds up records. */
#include "eval/summary.h"

#include "base/map.h"
#include "eval/sort.h"

#include <math.h>
#include <stdlib.h>

#define MARK_KEY(constant, key, label) key,
#define MARK_LABEL(constant, key, label) label,
const char *const qr_mark_keys[] = {QR_MARKS(MARK_KEY)};
const char *const qr_mark_labels[] = {QR_MARKS(MARK_LABEL)};

static json_t *score_of(const json_t *record, const char *key)
{
    return json_object_get(json_object_get(record, "score"), key);
}

static json_t *case_of(const json_t *record, const char *key)
{
    return json_object_get(json_object_get(record, "case"), key);
}

static json_t *count_marks(qr_records records)
{
    json_t *rates = json_object();
    for (size_t mark = 0; mark < QR_MARK_COUNT; mark++) {
        int count = 0, of = 0;
        QR_EACH (record, records) {
            const json_t *value = score_of(*record, qr_mark_keys[mark]);
            count += json_is_true(value);
            of += json_is_boolean(value);
        }
        json_object_set_new(rates, qr_mark_keys[mark],
                            json_pack("{sisi}", "count", count, "of", of));
    }
    return rates;
}

/* The mean of a number at the top of each record or, given `group`, in that object. */
static json_t *mean_of(qr_records records, const char *group, const char *key)
{
    double total = 0;
    QR_EACH (record, records)
        total += json_number_value(
            json_object_get(group ? json_object_get(*record, group) : *record, key));
    return json_real(records.count ? total / (double)records.count : 0);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Interpolates between neighbours, so that the 50th percentile is the usual median. */
static double percentile(const double *sorted, size_t count, double percent)
{
    double place = percent / 100 * (double)(count - 1);
    size_t below = (size_t)place, above = QR_MIN(below + 1, count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

static json_t *latency(qr_arena *arena, qr_records records)
{
    double *seconds = QR_NEW_ARRAY(arena, double, records.count), total = 0;
    size_t count = 0;
    QR_EACH (record, records)
        if (json_is_number(json_object_get(*record, "seconds")))
            total += seconds[count++] = json_number_value(json_object_get(*record, "seconds"));
    if (!count)
        return json_null();
    qsort(seconds, count, sizeof *seconds, compare_doubles);
    return json_pack("{si sf sf sf sf sf}", "count", (int)count, "mean", total / (double)count,
                     "p50", percentile(seconds, count, 50), "p90", percentile(seconds, count, 90),
                     "p99", percentile(seconds, count, 99), "max", seconds[count - 1]);
}

static json_t *figures(qr_arena *arena, qr_records records)
{
    qr_records warm = {0};
    QR_EACH (record, records)
        if (json_is_true(json_object_get(*record, "warm")))
            QR_PUSH(arena, warm, *record);
    json_t *all_seconds = qr_json_keep(arena, latency(arena, records));
    json_t *warm_seconds = qr_json_keep(arena, latency(arena, warm));
    return qr_json_keep(arena, json_pack("{si so s{sOsO} s{sosososo}}", "cases", (int)records.count,
                                         "rates", count_marks(records), "seconds", "all",
                                         all_seconds, "warm", warm_seconds, "mean", "corrections",
                                         mean_of(records, NULL, "corrections"), "prompt_tokens",
                                         mean_of(records, "tokens", "prompt"), "cached_tokens",
                                         mean_of(records, "tokens", "cached"), "reply_tokens",
                                         mean_of(records, "tokens", "reply")));
}

typedef struct {
    qr_map by_name; /* to qr_records */
    qr_strings names;
} groups;

static void add_to_group(qr_arena *arena, groups *all, const char *name, const json_t *record)
{
    void **slot = qr_map_at(arena, &all->by_name, name);
    if (!*slot) {
        *slot = QR_NEW(arena, qr_records);
        QR_PUSH(arena, all->names, name);
    }
    qr_records *members = *slot;
    if (!members->count || members->items[members->count - 1] != record)
        QR_PUSH(arena, *members, record);
}

static json_t *figures_by_group(qr_arena *arena, groups all)
{
    json_t *out = qr_json_keep(arena, json_object());
    qr_sort_texts(all.names);
    QR_EACH (name, all.names)
        json_object_set(out, *name, figures(arena, *(qr_records *)qr_map_get(&all.by_name, *name)));
    return out;
}

json_t *qr_summarise(qr_arena *arena, qr_records records)
{
    json_t *broken = qr_json_keep(arena, json_array());
    qr_records scored = {0};
    groups levels = {0}, tags = {0};
    QR_EACH (record, records) {
        if (score_of(*record, "broken")) {
            json_array_append_new(broken, json_pack("{sOsO}", "id", json_object_get(*record, "id"),
                                                    "error", score_of(*record, "broken")));
            continue;
        }
        QR_PUSH(arena, scored, *record);
        const json_t *level = case_of(*record, "level"), *tag;
        if (json_is_number(level))
            add_to_group(arena, &levels, qr_format(arena, "%g", json_number_value(level)), *record);
        size_t i;
        json_array_foreach (case_of(*record, "tags"), i, tag)
            if (json_is_string(tag))
                add_to_group(arena, &tags, json_string_value(tag), *record);
    }
    json_t *summary = figures(arena, scored);
    json_object_set(summary, "by_level", figures_by_group(arena, levels));
    json_object_set(summary, "by_tag", figures_by_group(arena, tags));
    json_object_set(summary, "broken", broken);
    return summary;
}

double qr_mcnemar_p(size_t gained, size_t lost)
{
    double flips = (double)(gained + lost), tail = 0;
    double log_chance = -flips * M_LN2; /* of k heads in that many tosses */
    for (size_t k = 0; k <= QR_MIN(gained, lost); k++) {
        tail += exp(log_chance);
        log_chance += log((flips - (double)k) / (double)(k + 1));
    }
    return fmin(1, 2 * tail);
}

static json_t *describe_flip(const json_t *before, const json_t *after)
{
    return json_pack("{sO sO? sO? sO?}", "id", json_object_get(before, "id"), "question",
                     case_of(before, "question"), "sql_before", json_object_get(before, "sql"),
                     "sql_after", json_object_get(after, "sql"));
}

static bool is_same_case(const json_t *a, const json_t *b)
{
    return json_equal(case_of(a, "question"), case_of(b, "question")) &&
           json_equal(case_of(a, "database"), case_of(b, "database"));
}

bool qr_compare_runs(qr_arena *arena, qr_records before, qr_records after, json_t **difference,
                     qr_error *err)
{
    qr_map later = {0};
    QR_EACH (record, after)
        if (qr_json_text(*record, "id") && !score_of(*record, "broken"))
            *qr_map_at(arena, &later, qr_json_text(*record, "id")) = record;

    json_t *gained = qr_json_keep(arena, json_array()), *lost = qr_json_keep(arena, json_array());
    qr_records paired_before = {0}, paired_after = {0};
    QR_EACH (record, before) {
        const char *id = qr_json_text(*record, "id");
        const json_t **partner = id ? qr_map_get(&later, id) : NULL;
        if (!partner || score_of(*record, "broken"))
            continue;
        if (!is_same_case(*record, *partner))
            return qr_fail(err, QR_ERR_INPUT, "\"%s\" is a different question in each run", id) ||
                   qr_hint(err, "Compare runs of the same case file.");
        QR_PUSH(arena, paired_before, *record);
        QR_PUSH(arena, paired_after, *partner);
        bool was_right = json_is_true(score_of(*record, "correct"));
        if (was_right != json_is_true(score_of(*partner, "correct")))
            json_array_append_new(was_right ? lost : gained, describe_flip(*record, *partner));
    }
    if (!paired_before.count)
        return qr_fail(err, QR_ERR_INPUT, "the runs have no scored case in common") ||
               qr_hint(err, "Compare runs of the same case file.");

    *difference = qr_json_keep(
        arena, json_pack("{sO sO sO sO sf si}", "before", figures(arena, paired_before), "after",
                         figures(arena, paired_after), "gained", gained, "lost", lost, "p_value",
                         qr_mcnemar_p(json_array_size(gained), json_array_size(lost)), "unpaired",
                         (int)(before.count + after.count - 2 * paired_before.count)));
    return true;
}
