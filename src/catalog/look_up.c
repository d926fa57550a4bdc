/* look_up.c: asking the live database whether a column holds a value, or something like it. */
#include "catalog/value_index.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_DISTINCT 20000
#define MAX_NEAR 5

typedef struct {
    const char *text;
    double distance; /* 0: equal but for case, accents or padding; 1: nothing alike */
} candidate;

typedef struct {
    const qr_catalog *catalog;
    qr_arena *arena;
    const char *column, *table; /* as SQL */
    const char *value, *folded, *whole;
    qr_strings synonyms;
    qr_stop stop;
    QR_LIST(candidate) candidates;
    qr_map seen;
} search;

static const char *literal(const search *job, const char *text)
{
    qr_buffer out = {job->arena};
    qr_put_string(&out, job->catalog->view->schema->dialect, text);
    return out.bytes;
}

static const char *plain_form(qr_arena *arena, const char *text)
{
    return qr_words_fold(arena, qr_trim(arena, text));
}

static const char *whole_form(qr_arena *arena, const char *text)
{
    qr_words words = qr_words_split_unstemmed(arena, text);
    return qr_run_together(arena, words.items, words.count);
}

static double distance_to(const search *job, qr_arena *scratch, const char *stored)
{
    const char *folded = plain_form(scratch, stored);
    if (qr_equal(folded, job->folded))
        return 0;
    size_t length = strlen(folded), sought_length = strlen(job->folded);
    double longer = QR_MAX(length, sought_length), shorter = QR_MIN(length, sought_length);
    const char *whole = whole_form(scratch, stored);
    if (*whole &&
        (qr_is_among(job->synonyms, whole) ||
         qr_equal(qr_word_singular(scratch, whole), qr_word_singular(scratch, job->whole))))
        return 0.01;
    size_t max_edits = (size_t)((shorter + 1) / 4);
    size_t edits = qr_edit_distance(folded, job->folded, max_edits);
    if (edits <= max_edits)
        return edits / longer;
    if (shorter >= 3 && (strstr(folded, job->folded) || strstr(job->folded, folded)))
        return 0.9 - 0.5 * shorter / longer;
    /* A code, such as "F" for "female". */
    return length && length < 3 && qr_starts_with(job->folded, folded) ? 0.95 : 1;
}

/* Considers the column's values that meet `condition`; `all` says that none was left out. */
static bool consider(search *job, const char *condition, bool *all, qr_error *err)
{
    const char *sql = qr_format(job->arena, "SELECT DISTINCT %s FROM %s WHERE %s", job->column,
                                job->table, condition);
    qr_arena *scratch = qr_arena_child(job->arena);
    qr_result result;
    if (!qr_sample_query(job->catalog, scratch, sql, MAX_DISTINCT, job->stop, &result, err))
        return false;
    QR_EACH (row, result.rows) {
        double distance = (*row)->text ? distance_to(job, scratch, (*row)->text) : 1;
        if (distance >= 1 || qr_map_get(&job->seen, (*row)->text))
            continue;
        char *text = qr_copy(job->arena, (*row)->text);
        *qr_map_at(job->arena, &job->seen, text) = text;
        QR_PUSH(job->arena, job->candidates, {text, distance});
    }
    *all = !result.truncated;
    qr_arena_release(scratch);
    return true;
}

/* A condition for values that hold these bytes of the folded value. Whatever may carry an accent in
 * the stored value, or be special to LIKE, matches any character. */
static const char *holds(const search *job, size_t start, size_t end)
{
    qr_buffer pattern = {job->arena};
    qr_put_char(&pattern, '%');
    for (const char *c = job->folded + start; c < job->folded + end; c++)
        if ((*c & 0xC0) != 0x80)
            qr_put_char(&pattern, isalnum((unsigned char)*c) && !strchr("aeiouycn", *c) ? *c : '_');
    qr_put_char(&pattern, '%');
    return qr_format(job->arena, "LOWER(%s) LIKE %s", job->column, literal(job, pattern.bytes));
}

/* In a column with too many values to compare, ever narrower conditions. One slip leaves one half
 * of the value as it was. */
static bool gather_candidates(search *job, qr_error *err)
{
    size_t length = strlen(job->folded), half = qr_utf8_prefix(job->folded, length / 2);
    const char *conditions[] = {
        qr_format(job->arena, "%s IS NOT NULL", job->column),
        qr_format(job->arena, "%s OR %s", holds(job, 0, half), holds(job, half, length)),
        holds(job, 0, length),
        qr_format(job->arena, "LOWER(TRIM(%s)) = LOWER(%s)", job->column,
                  literal(job, qr_trim(job->arena, job->value))),
    };
    bool all = false;
    for (size_t i = 0; !all && i < QR_COUNT(conditions); i++)
        if (!consider(job, conditions[i], &all, err))
            return false;
    return true;
}

static int nearest_first(const void *a, const void *b)
{
    const candidate *left = a, *right = b;
    if (left->distance != right->distance)
        return left->distance < right->distance ? -1 : 1;
    return strcmp(left->text, right->text);
}

static qr_lookup conclude(const search *job)
{
    qr_lookup lookup = {.present = qr_map_get(&job->seen, job->value)};
    size_t count = job->candidates.count;
    candidate *candidates = job->candidates.items;
    if (lookup.present || !count)
        return lookup;
    qsort(candidates, count, sizeof *candidates, nearest_first);
    if (candidates[0].distance == 0 && (count == 1 || candidates[1].distance > 0))
        lookup.spelling = candidates[0].text;
    for (size_t i = 0; !lookup.spelling && i < QR_MIN(count, MAX_NEAR); i++)
        QR_PUSH(job->arena, lookup.near, candidates[i].text);
    return lookup;
}

static bool find_equal(const search *job, bool *present, qr_error *err)
{
    const char *sql = qr_format(job->arena, "SELECT 1 FROM %s WHERE %s = %s", job->table,
                                job->column, literal(job, job->value));
    qr_result result;
    if (!qr_sample_query(job->catalog, job->arena, sql, 1, job->stop, &result, err))
        return false;
    *present = result.rows.count;
    return true;
}

bool qr_catalog_look_up(const qr_catalog *catalog, qr_arena *arena, const qr_table *table,
                        const qr_column *column, const char *value, qr_stop stop, qr_lookup *lookup,
                        qr_error *err)
{
    search job = {.catalog = catalog,
                  .arena = arena,
                  .column = qr_sql_name(arena, catalog->view, column->name),
                  .table = qr_sql_table(arena, catalog->view, table),
                  .value = value,
                  .folded = plain_form(arena, value),
                  .whole = whole_form(arena, value),
                  .stop = stop};
    job.synonyms = qr_place_synonyms(arena, job.whole);
    *lookup = (qr_lookup){0};
    /* Comparing an enum with a text that is not one of its labels is an error in some engines. */
    bool comparable = !column->labels.count || qr_is_among(column->labels, value);
    if (comparable && !find_equal(&job, &lookup->present, err))
        return false;
    if (lookup->present || (column->type != QR_TYPE_TEXT && column->type != QR_TYPE_UNKNOWN))
        return true;
    if (!gather_candidates(&job, err))
        return false;
    *lookup = conclude(&job);
    return true;
}
