/* ranking.h: the three indexes that tables are ranked with. Tables are known by their number in the
 * schema. None changes once it is built. */
#pragma once

#include "catalog/internal.h"
#include "catalog/words.h"

typedef QR_LIST(size_t) qr_numbers;

/* graph.c: which tables join, and which belong to one subject. */
typedef struct {
    size_t table_count;
    qr_numbers *neighbours;
    /* A group is a schema; where there is only one, the tables that joins connect. */
    size_t *group;
    size_t group_count;
} qr_graph;

qr_graph qr_graph_make(qr_arena *arena, const qr_catalog *catalog);
/* Adds `table` to `chosen`, after it the tables on a short path to one already there. Of equally
 * short paths, the best by `scores` (may be NULL). A path that would pass `limit` is left out. */
void qr_graph_add_joined(const qr_graph *graph, qr_arena *arena, const float *scores, size_t table,
                         size_t limit, qr_numbers *chosen);
bool qr_numbers_have(qr_numbers numbers, size_t number);

/* How much a word such as "average" counts, beside one that tells what a question is about. */
#define QR_ASKING_WEIGHT 0.3F

/* One way of scoring a question. Zero or less says nothing for a table or group. */
typedef struct {
    float *tables, *groups;
} qr_scores;

/* bm25.c: by the words of names and descriptions, and by the values that were matched. */
typedef struct qr_bm25 qr_bm25;
QR_CHECKED bool qr_bm25_make(qr_arena *arena, const qr_catalog *catalog, qr_bm25 **index,
                             qr_error *err);
qr_scores qr_bm25_score(const qr_bm25 *index, const qr_catalog *catalog, const qr_graph *graph,
                        qr_arena *arena, const char *question);
/* BM25's weight for something that `holders` of `count` have. */
float qr_rarity(size_t holders, size_t count);

/* vectors.c: by meaning. */
typedef struct qr_meanings qr_meanings;
/* Opens the embedder, which closes with the arena, and embeds the tables that the store lacks.
 * QR_ERR_LIMIT when those are more than `max_missing`. */
QR_CHECKED bool qr_meanings_make(qr_arena *arena, const qr_catalog *catalog, const qr_graph *graph,
                                 size_t max_missing, qr_stop stop, qr_progress progress,
                                 qr_meanings **meanings, qr_error *err);
QR_CHECKED bool qr_meanings_score(const qr_meanings *meanings, const qr_graph *graph,
                                  qr_arena *arena, const char *question, qr_stop stop,
                                  qr_scores *scores, qr_error *err);

typedef struct {
    size_t number;
    float score;
} qr_scored;

/* rank.c: all `count`, by score and then by number. */
qr_scored *qr_best_first(qr_arena *arena, const float *scores, size_t count);
/* The catalog's graph, built when first needed. */
QR_CHECKED bool qr_catalog_graph(qr_catalog *catalog, const qr_graph **graph, qr_error *err);
