/* vectors.c: scoring tables by how near their meaning is to a question's.
 *
 * A table is embedded as "sales order line: order id, quantity, unit price", with what people wrote
 * about it. No row value is in that text, as the embedder may be hosted. A stored vector is found
 * by a digest of the embedder's name and the text, so changing either has it computed again.
 */
#include "catalog/ranking.h"

#include "model/embedder.h"

#include <math.h>

#define MAX_EMBEDDED_COLUMNS 40
#define MAX_DESCRIPTION_BYTES 300
#define BATCH_TABLES 64
#define LANES 8

struct qr_meanings {
    qr_embedder *embedder;
    size_t dimensions;
    float *vectors;       /* one for each table */
    float *group_lengths; /* of the sum of each group's vectors */
};

typedef struct {
    const char *text, *digest;
    float *vector;
    bool known;
} wanted;

typedef struct {
    const qr_catalog *catalog;
    qr_arena *scratch;
    qr_meanings *meanings;
    wanted *tables;
    QR_LIST(wanted *) missing;
    size_t saved, computed; /* of the missing */
    qr_strings obsolete;
} embedding;

/* In separate sums, which the compiler turns into vector instructions. */
static float dot(const float *a, const float *b, size_t count)
{
    float sums[LANES] = {0}, total = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        total += a[i] * b[i];
    for (size_t lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

static void put_words(qr_buffer *out, const char *name)
{
    qr_words words = qr_words_split_unstemmed(out->arena, name);
    QR_EACH (word, words) {
        qr_put(out, out->length ? " " : "");
        qr_put(out, word->text);
    }
}

static const char *table_text(qr_arena *arena, const qr_schema *schema, const qr_entry *entry)
{
    const qr_table *table = entry->table;
    qr_buffer out = {arena};
    if (!qr_is_among(schema->search_path, table->schema))
        put_words(&out, table->schema);
    put_words(&out, table->name);
    for (size_t i = 0; i < QR_MIN(table->columns.count, MAX_EMBEDDED_COLUMNS); i++) {
        qr_put(&out, i ? "," : ":");
        put_words(&out, table->columns.items[i].name);
    }
    const char *description = qr_describe(entry, NULL, NULL).text;
    if (description)
        qr_putf(&out, ". %.*s", (int)qr_utf8_prefix(description, MAX_DESCRIPTION_BYTES),
                description);
    return qr_buffer_text(&out);
}

static bool load_vectors(void *context, qr_error *err)
{
    (void)err;
    embedding *job = context;
    qr_store *store = job->catalog->store;
    size_t bytes = job->meanings->dimensions * sizeof(float);
    qr_map by_digest = {0};
    for (size_t i = 0; i < job->catalog->table_count; i++)
        *qr_map_at(job->scratch, &by_digest, job->tables[i].digest) = &job->tables[i];

    sqlite3_stmt *rows = qr_store_query(store, "SELECT digest, vector FROM vectors", "");
    while (qr_store_next(store, rows)) {
        wanted *table = qr_map_get(&by_digest, qr_store_text(rows, 0));
        if (!table) {
            QR_PUSH(job->scratch, job->obsolete, qr_copy(job->scratch, qr_store_text(rows, 0)));
        } else if ((size_t)sqlite3_column_bytes(rows, 1) == bytes) {
            memcpy(table->vector, sqlite3_column_blob(rows, 1), bytes);
            table->known = true;
        }
    }
    return true;
}

static bool save_vectors(void *context, qr_error *err)
{
    (void)err;
    embedding *job = context;
    qr_store *store = job->catalog->store;
    while (job->obsolete.count)
        qr_store_run(store, "DELETE FROM vectors WHERE digest = ?", "s",
                     job->obsolete.items[--job->obsolete.count]);
    for (; job->saved < job->computed; job->saved++) {
        const wanted *table = job->missing.items[job->saved];
        qr_store_run(store, "REPLACE INTO vectors VALUES (?, ?)", "sb", table->digest,
                     table->vector, job->meanings->dimensions * sizeof(float));
    }
    return true;
}

/* The first call learns how long the embedder's vectors are, and later ones hold it to that. */
static bool embed(const qr_meanings *meanings, qr_arena *arena, qr_strings texts, qr_stop stop,
                  qr_vectors *vectors, qr_error *err)
{
    return qr_embed(meanings->embedder, arena, texts, stop, vectors, err) &&
           (!meanings->dimensions || vectors->dimensions == meanings->dimensions ||
            qr_fail(err, QR_ERR_PROVIDER, "the embedder's vectors changed in length"));
}

static bool embed_missing(embedding *job, qr_stop stop, qr_progress progress, qr_error *err)
{
    qr_arena *arena = qr_arena_child(job->scratch);
    while (job->computed < job->missing.count) {
        qr_progress_step(progress, "Embedding tables", job->computed, job->missing.count);
        qr_strings texts = {0};
        while (texts.count < QR_MIN(BATCH_TABLES, job->missing.count - job->computed))
            QR_PUSH(arena, texts, job->missing.items[job->computed + texts.count]->text);
        qr_vectors batch;
        if (!embed(job->meanings, arena, texts, stop, &batch, err))
            return false;
        for (size_t i = 0; i < texts.count; i++)
            memcpy(job->missing.items[job->computed++]->vector, batch.values + i * batch.dimensions,
                   batch.dimensions * sizeof(float));
        if (!qr_store_write(job->catalog->store, save_vectors, job, err))
            return false;
        qr_arena_release(arena);
    }
    return true;
}

static void list_wanted(embedding *job)
{
    const qr_catalog *catalog = job->catalog;
    job->tables = QR_NEW_ARRAY(job->scratch, wanted, catalog->table_count);
    qr_arena *arena = qr_arena_child(job->scratch);
    for (size_t i = 0; i < catalog->table_count; i++) {
        const qr_entry *entry = &catalog->entries[i];
        const char *text = table_text(arena, catalog->view->schema, entry);
        const char *key = qr_format(arena, "%s\n%s\n%s\n%s", catalog->embedder_name,
                                    entry->table->schema, entry->table->name, text);
        job->tables[i] = (wanted){qr_copy(job->scratch, text), qr_digest_text(job->scratch, key),
                                  job->meanings->vectors + i * job->meanings->dimensions};
        qr_arena_release(arena);
    }
}

static void measure_groups(qr_meanings *meanings, const qr_graph *graph, qr_arena *scratch)
{
    size_t dimensions = meanings->dimensions;
    float *sums = QR_NEW_ARRAY(scratch, float, graph->group_count *dimensions);
    for (size_t table = 0; table < graph->table_count; table++)
        for (size_t i = 0; i < dimensions; i++)
            sums[graph->group[table] * dimensions + i] += meanings->vectors[table * dimensions + i];
    for (size_t group = 0; group < graph->group_count; group++) {
        const float *sum = sums + group * dimensions;
        meanings->group_lengths[group] = sqrtf(dot(sum, sum, dimensions));
    }
}

static void close_embedder(void *embedder)
{
    qr_embedder_close(embedder);
}

bool qr_meanings_make(qr_arena *arena, const qr_catalog *catalog, const qr_graph *graph,
                      size_t max_missing, qr_stop stop, qr_progress progress, qr_meanings **made,
                      qr_error *err)
{
    qr_meanings *meanings = QR_NEW(arena, qr_meanings);
    if (!qr_embedder_open(catalog->embedder_name, stop, progress, &meanings->embedder, err))
        return false;
    qr_arena_defer(arena, close_embedder, meanings->embedder);
    embedding job = {catalog, qr_arena_child(arena), meanings};
    qr_vectors probe;
    if (!embed(meanings, job.scratch, (qr_strings){(const char *[]){"table"}, 1}, stop, &probe,
               err))
        return false;
    meanings->dimensions = probe.dimensions;
    meanings->vectors = QR_NEW_ARRAY(arena, float, catalog->table_count *probe.dimensions);
    meanings->group_lengths = QR_NEW_ARRAY(arena, float, graph->group_count);

    list_wanted(&job);
    if (!qr_store_read(catalog->store, load_vectors, &job, err))
        return false;
    for (size_t i = 0; i < catalog->table_count; i++)
        if (!job.tables[i].known)
            QR_PUSH(job.scratch, job.missing, &job.tables[i]);
    if (job.missing.count > max_missing)
        return qr_fail(err, QR_ERR_LIMIT,
                       "%zu tables have yet to be embedded, which `querent add` and "
                       "`querent refresh` do",
                       job.missing.count);
    if (!embed_missing(&job, stop, progress, err))
        return false;
    measure_groups(meanings, graph, job.scratch);
    qr_arena_release(job.scratch);
    *made = meanings;
    return true;
}

/* A group's score is the cosine to the mean of its vectors. */
bool qr_meanings_score(const qr_meanings *meanings, const qr_graph *graph, qr_arena *arena,
                       const char *question, qr_stop stop, qr_scores *scores, qr_error *err)
{
    qr_vectors asked;
    if (!embed(meanings, arena, (qr_strings){&question, 1}, stop, &asked, err))
        return false;
    *scores = (qr_scores){QR_NEW_ARRAY(arena, float, graph->table_count),
                          QR_NEW_ARRAY(arena, float, graph->group_count)};
    for (size_t i = 0; i < graph->table_count; i++) {
        float length = meanings->group_lengths[graph->group[i]];
        scores->tables[i] =
            dot(asked.values, meanings->vectors + i * asked.dimensions, asked.dimensions);
        scores->groups[graph->group[i]] += length > 0 ? scores->tables[i] / length : 0;
    }
    return true;
}
