/* rank.c: the tables that a question needs.
 *
 * Tables are ranked by words and by meaning, and the two are fused by reciprocal rank. A table then
 * gains from its best neighbour, since a question seldom names every table that it must join, and
 * from its group's rank. Last, the leading tables are connected along join paths.
 */
#include "catalog/ranking.h"

#include <stdlib.h>

/* The table in place n, from 0, earns weight * half_at / (half_at + n). */
typedef struct {
    float weight, half_at;
} vote;

static const vote table_by_words = {1.5F, 10}, table_by_meaning = {1, 10};
static const vote group_by_words = {1, 3}, group_by_meaning = {0.5F, 3};
#define NEIGHBOUR_SHARE 0.5F
#define JOINED_LEADERS 3

#define MAX_EMBEDDED_UNASKED 2000 /* tables that a question waits to have embedded */
#define RETRY_EMBEDDER_MS 300000

struct qr_ranking {
    qr_graph graph;
    qr_bm25 *words;
    qr_arena *meanings_arena;
    qr_meanings *meanings;
    qr_error embedder_failure;
    double retry_ms;
};

typedef struct {
    qr_catalog *catalog;
    size_t max_missing; /* vectors to compute; 0 when none are wanted */
    qr_stop stop;
    qr_progress progress;
    const struct qr_ranking *ranking;
    const qr_meanings *meanings; /* NULL when there are none */
} preparing;

static void say_words_alone(qr_progress progress, const qr_error *why)
{
    qr_progress_notice(progress, "Tables are found by their words alone, not by meaning: %s.",
                       why->message);
}

static bool prepare_meanings(preparing *job, struct qr_ranking *ranking, qr_error *err)
{
    if (!ranking->meanings && (job->max_missing == SIZE_MAX || qr_now_ms() >= ranking->retry_ms) &&
        !qr_meanings_make(ranking->meanings_arena, job->catalog, &ranking->graph, job->max_missing,
                          job->stop, job->progress, &ranking->meanings,
                          &ranking->embedder_failure)) {
        qr_arena_release(ranking->meanings_arena);
        if (!qr_stop_check(job->stop, err))
            return false;
        ranking->retry_ms = qr_now_ms() + RETRY_EMBEDDER_MS;
    }
    job->meanings = ranking->meanings;
    if (!job->meanings)
        say_words_alone(job->progress, &ranking->embedder_failure);
    return true;
}

static bool prepare_locked(void *context, qr_error *err)
{
    preparing *job = context;
    qr_catalog *catalog = job->catalog;
    if (!catalog->ranking) {
        qr_arena *arena = catalog->ranking_arena;
        struct qr_ranking *ranking = QR_NEW(arena, struct qr_ranking);
        ranking->graph = qr_graph_make(arena, catalog);
        ranking->meanings_arena = qr_arena_child(arena);
        if (!qr_bm25_make(arena, catalog, &ranking->words, err))
            return false;
        catalog->ranking = ranking;
    }
    job->ranking = catalog->ranking;
    return !job->max_missing || !catalog->embedder_name ||
           prepare_meanings(job, catalog->ranking, err);
}

static bool prepare(preparing *job, qr_error *err)
{
    return qr_locked(&job->catalog->ranking_lock, prepare_locked, job, err);
}

bool qr_catalog_embed(qr_catalog *catalog, qr_stop stop, qr_progress progress, qr_error *err)
{
    return prepare(&(preparing){catalog, SIZE_MAX, stop, progress}, err);
}

bool qr_catalog_graph(qr_catalog *catalog, const qr_graph **graph, qr_error *err)
{
    preparing job = {catalog};
    if (!prepare(&job, err))
        return false;
    *graph = &job.ranking->graph;
    return true;
}

static int highest_first(const void *a, const void *b)
{
    const qr_scored *left = a, *right = b;
    if (left->score != right->score)
        return left->score > right->score ? -1 : 1;
    return left->number < right->number ? -1 : 1;
}

qr_scored *qr_best_first(qr_arena *arena, const float *scores, size_t count)
{
    qr_scored *order = QR_NEW_ARRAY(arena, qr_scored, count);
    size_t scored = 0;
    for (size_t i = 0; i < count; i++)
        if (scores[i] > 0)
            order[scored++] = (qr_scored){i, scores[i]};
    qsort(order, scored, sizeof *order, highest_first);
    for (size_t i = 0; i < count; i++)
        if (!(scores[i] > 0))
            order[scored++] = (qr_scored){i, 0};
    return order;
}

/* Equal scores share a place. */
static void add_votes(qr_arena *arena, float *fused, const float *scores, size_t count, vote kind)
{
    const qr_scored *order = qr_best_first(arena, scores, count);
    for (size_t i = 0, place = 0; i < count && order[i].score > 0; i++) {
        place = order[i].score == order[place].score ? place : i;
        fused[order[i].number] += kind.weight * kind.half_at / (kind.half_at + place);
    }
}

static float *fuse(const qr_graph *graph, qr_arena *arena, qr_scores words, qr_scores meaning)
{
    float *own = QR_NEW_ARRAY(arena, float, graph->table_count);
    float *groups = QR_NEW_ARRAY(arena, float, graph->group_count);
    add_votes(arena, own, words.tables, graph->table_count, table_by_words);
    add_votes(arena, groups, words.groups, graph->group_count, group_by_words);
    if (meaning.tables) {
        add_votes(arena, own, meaning.tables, graph->table_count, table_by_meaning);
        add_votes(arena, groups, meaning.groups, graph->group_count, group_by_meaning);
    }
    float *fused = QR_NEW_ARRAY(arena, float, graph->table_count);
    for (size_t table = 0; table < graph->table_count; table++) {
        float best_neighbour = 0;
        QR_EACH (neighbour, graph->neighbours[table])
            best_neighbour = QR_MAX(best_neighbour, own[*neighbour]);
        fused[table] = own[table] + NEIGHBOUR_SHARE * best_neighbour + groups[graph->group[table]];
    }
    return fused;
}

static qr_numbers take_top(const qr_graph *graph, qr_arena *arena, const float *scores, size_t top)
{
    const qr_scored *order = qr_best_first(arena, scores, graph->table_count);
    qr_numbers chosen = {0};
    size_t next = 0;
    for (; next < JOINED_LEADERS && chosen.count < top; next++)
        qr_graph_add_joined(graph, arena, scores, order[next].number, top, &chosen);
    qr_numbers joined = chosen;
    for (; chosen.count < top; next++)
        if (!qr_numbers_have(joined, order[next].number))
            QR_PUSH(arena, chosen, order[next].number);
    return chosen;
}

bool qr_catalog_rank_tables(qr_catalog *catalog, qr_arena *arena, const char *question, size_t top,
                            qr_stop stop, qr_progress progress, qr_tables *tables, qr_error *err)
{
    /* When every table is wanted anyway, their order is not worth an embedder. */
    preparing job = {catalog, top < catalog->table_count ? MAX_EMBEDDED_UNASKED : 0, stop,
                     progress};
    if (!prepare(&job, err))
        return false;
    const qr_graph *graph = &job.ranking->graph;
    qr_arena *scratch = qr_arena_child(arena);
    qr_scores words = qr_bm25_score(job.ranking->words, catalog, graph, scratch, question);
    qr_scores meaning = {0};
    qr_error why;
    if (job.meanings &&
        !qr_meanings_score(job.meanings, graph, scratch, question, stop, &meaning, &why)) {
        if (!qr_stop_check(stop, err))
            return false;
        say_words_alone(progress, &why);
    }

    qr_numbers chosen = take_top(graph, scratch, fuse(graph, scratch, words, meaning),
                                 QR_MIN(top, catalog->table_count));
    *tables = (qr_tables){0};
    QR_EACH (number, chosen)
        QR_PUSH(arena, *tables, catalog->entries[*number].table);
    qr_arena_release(scratch);
    return qr_learn_tables(catalog, arena, *tables, stop, progress, err);
}
