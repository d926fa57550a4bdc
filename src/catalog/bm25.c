/* bm25.c: scoring tables by the words that they share with a question (BM25F).
 *
 * A group scores each word as its best table does, so it gains from words spread over its tables.
 * Neighbouring words also count as one, which finds "zip_code" and "zipcode" for "zip code".
 */
#include "catalog/ranking.h"

#include <ctype.h>
#include <math.h>

#define SATURATION 1.2F    /* BM25's k1 */
#define WIDTH_PENALTY 0.3F /* BM25's b */
#define IN_TABLE_NAME 3.0F /* a word in a column's name counts 1 */
#define IN_SCHEMA_NAME 1.0F
#define IN_TABLE_DESCRIPTION 0.5F
#define IN_COLUMN_DESCRIPTION 0.2F
#define PAIR_WEIGHT 0.5F
#define VALUE_WEIGHT 0.6F
#define WHOLE_NAME_WEIGHT 0.3F
#define MAX_NAME_WORDS 3

typedef struct {
    uint32_t table;
    float frequency;
} posting;
typedef QR_LIST(posting) postings;
typedef QR_LIST(postings *) terms;

struct qr_bm25 {
    qr_map postings; /* by stem */
};

typedef struct {
    qr_arena *arena, *scratch;
    const qr_catalog *catalog;
    qr_bm25 *index;
    qr_map terms_of; /* names repeat, so each is split once */
    qr_map drafts;   /* by shape */
} indexing;

static bool is_term(const qr_word *word)
{
    return !word->common && !isdigit((unsigned char)word->text[0]);
}

static const char *joined_term(qr_arena *arena, const qr_word *words, size_t count)
{
    const char *together = qr_run_together(arena, words, count);
    qr_words again = qr_words_split(arena, together);
    return again.count == 1 ? again.items->stem : together;
}

static const char *whole_name_term(qr_arena *arena, const qr_word *words, size_t count)
{
    return qr_format(arena, "=%s", joined_term(arena, words, count));
}

static postings *postings_of(indexing *job, const char *term)
{
    postings *list = qr_map_get(&job->index->postings, term);
    if (!list) {
        list = QR_NEW(job->arena, postings);
        *qr_map_at(job->arena, &job->index->postings, qr_copy(job->arena, term)) = list;
    }
    return list;
}

static const terms *terms_of(indexing *job, const char *text)
{
    terms *found = qr_map_get(&job->terms_of, text);
    if (found)
        return found;
    *qr_map_at(job->scratch, &job->terms_of, text) = found = QR_NEW(job->scratch, terms);
    qr_words words = qr_words_split(job->scratch, text);
    QR_EACH (word, words) {
        if (is_term(word))
            QR_PUSH(job->scratch, *found, postings_of(job, word->stem));
        if (word > words.items)
            QR_PUSH(job->scratch, *found, postings_of(job, joined_term(job->scratch, word - 1, 2)));
    }
    return found;
}

static void add_text(indexing *job, size_t table, const char *text, float weight)
{
    if (!text)
        return;
    const terms *all = terms_of(job, text);
    QR_EACH (term, *all) {
        postings *list = *term;
        if (!list->count || list->items[list->count - 1].table != table)
            QR_PUSH(job->arena, *list, {table, 0});
        list->items[list->count - 1].frequency += weight;
    }
}

static void add_table(indexing *job, size_t number, float usual_width)
{
    const qr_entry *entry = &job->catalog->entries[number];
    const qr_table *table = entry->table;
    const json_t *draft = qr_map_get(&job->drafts, entry->shape);
    float dilution = 1 - WIDTH_PENALTY + WIDTH_PENALTY * table->columns.count / usual_width;
    qr_words name = qr_words_split_unstemmed(job->scratch, table->name);
    postings *namesakes = postings_of(job, whole_name_term(job->scratch, name.items, name.count));
    QR_PUSH(job->arena, *namesakes, {number, IN_TABLE_NAME});
    add_text(job, number, table->schema, IN_SCHEMA_NAME);
    add_text(job, number, table->name, IN_TABLE_NAME);
    add_text(job, number, qr_describe(entry, draft, NULL).text, IN_TABLE_DESCRIPTION);
    QR_EACH (column, table->columns) {
        add_text(job, number, column->name, 1 / dilution);
        add_text(job, number, qr_describe(entry, draft, column).text,
                 IN_COLUMN_DESCRIPTION / dilution);
    }
}

static bool read_drafts(void *context, qr_error *err)
{
    (void)err;
    indexing *job = context;
    sqlite3_stmt *rows = qr_store_query(job->catalog->store, "SELECT shape, json FROM drafts", "");
    while (qr_store_next(job->catalog->store, rows)) {
        const char *shape = qr_copy(job->scratch, qr_store_text(rows, 0));
        json_t *draft = qr_store_json(job->scratch, rows, 1);
        *qr_map_at(job->scratch, &job->drafts, shape) = draft;
    }
    return true;
}

bool qr_bm25_make(qr_arena *arena, const qr_catalog *catalog, qr_bm25 **index, qr_error *err)
{
    indexing job = {arena, qr_arena_child(arena), catalog, QR_NEW(arena, qr_bm25)};
    if (!qr_store_read(catalog->store, read_drafts, &job, err))
        return false;
    size_t columns = 1;
    QR_EACH (table, catalog->view->schema->tables)
        columns += table->columns.count;
    for (size_t i = 0; i < catalog->table_count; i++)
        add_table(&job, i, (float)columns / catalog->table_count);
    qr_arena_release(job.scratch);
    *index = job.index;
    return true;
}

float qr_rarity(size_t holders, size_t count)
{
    return logf(1 + (count - holders + 0.5F) / (holders + 0.5F));
}

typedef struct {
    const qr_bm25 *index;
    const qr_graph *graph;
    qr_arena *arena;
    qr_scores scores;
    float *best_in_group; /* all zero between terms */
    qr_map counted;
} scoring;

static void add_postings(scoring *job, postings list, float weight)
{
    weight *= qr_rarity(list.count, job->graph->table_count);
    QR_EACH (item, list) {
        float score = weight * item->frequency / (item->frequency + SATURATION);
        size_t group = job->graph->group[item->table];
        job->scores.tables[item->table] += score;
        if (score > job->best_in_group[group]) {
            job->scores.groups[group] += score - job->best_in_group[group];
            job->best_in_group[group] = score;
        }
    }
    QR_EACH (item, list)
        job->best_in_group[job->graph->group[item->table]] = 0;
}

static void add_term(scoring *job, const char *term, float weight)
{
    postings *list = qr_map_get(&job->index->postings, term);
    if (!list || qr_map_get(&job->counted, term))
        return;
    *qr_map_at(job->arena, &job->counted, term) = list;
    add_postings(job, *list, weight);
}

/* "artists" means the table artist more than it means artist_tag. */
static void add_whole_names(scoring *job, qr_words words)
{
    for (size_t count = 1; count <= MAX_NAME_WORDS; count++)
        for (size_t first = 0; first + count <= words.count; first++)
            if (count > 1 || !qr_word_asks(job->arena, &words.items[first]))
                add_term(job, whole_name_term(job->arena, words.items + first, count),
                         WHOLE_NAME_WEIGHT);
}

/* Words that match a value are a term of each table that holds it. */
static void add_values(scoring *job, const qr_catalog *catalog, const char *question)
{
    qr_matches matches = qr_catalog_match_values(catalog, job->arena, question);
    bool *used = QR_NEW_ARRAY(job->arena, bool, matches.count);
    for (size_t i = 0; i < matches.count; i++) {
        qr_numbers holders = {0};
        postings list = {0};
        for (size_t j = i; j < matches.count; j++) {
            size_t table = qr_table_number(catalog, matches.items[j].table);
            if (used[j] || matches.items[j].words.start != matches.items[i].words.start)
                continue;
            used[j] = true;
            if (qr_numbers_have(holders, table))
                continue;
            QR_PUSH(job->arena, holders, table);
            QR_PUSH(job->arena, list, {table, IN_TABLE_NAME});
        }
        add_postings(job, list, VALUE_WEIGHT * matches.items[i].score);
    }
}

qr_scores qr_bm25_score(const qr_bm25 *index, const qr_catalog *catalog, const qr_graph *graph,
                        qr_arena *arena, const char *question)
{
    scoring job = {index,
                   graph,
                   arena,
                   {QR_NEW_ARRAY(arena, float, graph->table_count),
                    QR_NEW_ARRAY(arena, float, graph->group_count)},
                   QR_NEW_ARRAY(arena, float, graph->group_count)};
    qr_words words = qr_words_split(arena, question);
    QR_EACH (word, words)
        if (is_term(word))
            add_term(&job, word->stem, qr_word_asks(arena, word) ? QR_ASKING_WEIGHT : 1);
    for (size_t i = 1; i < words.count; i++)
        if (!words.items[i - 1].common || !words.items[i].common)
            add_term(&job, joined_term(arena, &words.items[i - 1], 2), PAIR_WEIGHT);
    add_whole_names(&job, words);
    add_values(&job, catalog, question);
    return job.scores;
}
