/* learn.c: deciding which tables to sample, and saving what their samples say.
 *
 * Sampling happens outside the store's transactions, and is saved in batches, so that a stopped run
 * keeps its work and other readers wait for no database.
 */
#include "catalog/value_index.h"

#include <stdlib.h>
#include <time.h>

/* Shared out among the tables, so that a big schema costs little more than a middling one. */
#define ALL_ROWS 4000000
#define ALL_TEXTS 1000000
#define MIN_ROWS 200
#define MAX_ROWS 20000
#define MAX_CELLS 500000
#define MIN_TEXTS 20
#define MAX_TEXTS 10000

#define MAX_AGE_S (24 * 60 * 60) /* for a database that cannot tell when it changed */
#define MAX_TABLES_UNASKED 500
#define BATCH_MS 250

typedef struct {
    double all_ms; /* no table is begun after this long; 0 for no limit */
    double table_ms;
    bool in_passing; /* there is an older sample, which a slow table keeps without a word */
} patience;

static const patience for_onboarding = {0, 5000};
static const patience for_new_tables = {2000, 2000};
static const patience for_outdated_tables = {300, 300, true};

typedef struct {
    qr_entry *entry;
    qr_findings findings; /* empty for a table that was skipped */
    const char *digest;
} lesson;

typedef struct {
    qr_catalog *catalog;
    qr_arena *arena;
    QR_LIST(lesson) lessons;
} batch;

static size_t share(size_t all, size_t among, size_t least, size_t most)
{
    return QR_MAX(QR_MIN(all / QR_MAX(among, 1), most), least);
}

static const char *digest_of(qr_arena *arena, qr_arena *scratch, const qr_findings *findings)
{
    qr_buffer all = {scratch};
    qr_put(&all, findings->profiles);
    QR_EACH (text, findings->texts) {
        qr_put_bytes(&all, (const char *)&text->place, sizeof text->place);
        qr_put(&all, text->text);
    }
    return qr_digest(arena, all.bytes, all.length);
}

static lesson lesson_from(const batch *job, qr_arena *scratch, qr_entry *entry,
                          const qr_sample *sample)
{
    size_t max_texts = share(ALL_TEXTS, job->catalog->text_column_count, MIN_TEXTS, MAX_TEXTS);
    qr_findings findings = qr_profile_sample(job->arena, scratch, entry->table, sample, max_texts);
    return (lesson){entry, findings, digest_of(job->arena, scratch, &findings)};
}

/* Fails only for what would fail every other table too. */
static bool study(batch *job, qr_entry *entry, patience allowed, qr_stop stop, qr_progress progress,
                  qr_error *err)
{
    const qr_table *table = entry->table;
    qr_arena *scratch = qr_arena_child(job->arena);
    size_t max_rows = share(ALL_ROWS, job->catalog->table_count, MIN_ROWS,
                            share(MAX_CELLS, table->columns.count, MIN_ROWS, MAX_ROWS));
    qr_stop in_time = qr_stop_within(stop, allowed.table_ms);
    qr_sample sample;
    bool sampled = qr_sample_table(job->catalog, scratch, table, max_rows, in_time, &sample, err);
    if (!qr_stop_check(stop, err) ||
        (!sampled && (err->code == QR_ERR_CONNECTION || err->code == QR_ERR_LOGIN)))
        return false;

    if (!sampled && !allowed.in_passing)
        qr_progress_notice(progress, "Skipped the values of %s.%s: %s.", table->schema, table->name,
                           err->code == QR_ERR_TIMEOUT ? "it is locked or slow to read"
                                                       : err->message);
    bool usable = sampled && !(allowed.in_passing && qr_stop_due(in_time));
    QR_PUSH(job->arena, job->lessons,
            usable ? lesson_from(job, scratch, entry, &sample) : (lesson){entry});
    qr_arena_release(scratch);
    return true;
}

static void save_lesson(const qr_catalog *catalog, qr_arena *scratch, const lesson *learned)
{
    qr_store *store = catalog->store;
    const char *shape = learned->entry->shape;
    qr_store_run(store,
                 "INSERT INTO samples (shape, data_version, sampled_at) VALUES (?1, ?2, ?3)"
                 " ON CONFLICT DO UPDATE SET data_version = ?2, sampled_at = ?3",
                 "ssi", shape, catalog->data_version, (int64_t)time(NULL));
    sqlite3_stmt *row =
        qr_store_query(store, "SELECT id, digest FROM samples WHERE shape = ?", "s", shape);
    if (!learned->digest || !qr_store_next(store, row) ||
        qr_equal(qr_store_text(row, 1), learned->digest))
        return;

    int64_t id = sqlite3_column_int64(row, 0);
    if (*qr_store_text(row, 1))
        qr_index_remove(store, id);
    qr_index_add(store, scratch, id, &learned->findings);
    qr_store_run(store, "REPLACE INTO profiles VALUES (?, ?)", "is", id,
                 learned->findings.profiles);
    qr_store_run(store, "UPDATE samples SET digest = ? WHERE id = ?", "si", learned->digest, id);
    learned->entry->profiles = NULL;
}

static bool save_batch(void *context, qr_error *err)
{
    (void)err;
    batch *job = context;
    qr_arena *scratch = qr_arena_child(job->arena);
    QR_EACH (learned, job->lessons) {
        save_lesson(job->catalog, scratch, learned);
        learned->entry->freshness = QR_CURRENT;
        qr_arena_release(scratch);
    }
    return true;
}

static bool learn(qr_catalog *catalog, qr_arena *arena, qr_tables tables, patience allowed,
                  qr_stop stop, qr_progress progress, qr_error *err)
{
    qr_stop enough = qr_stop_within((qr_stop){0}, allowed.all_ms);
    qr_arena *batch_arena = qr_arena_child(arena);
    bool ok = true;
    for (size_t done = 0; ok && done < tables.count && !qr_stop_due(enough);) {
        batch job = {catalog, batch_arena};
        qr_stop full = qr_stop_within(enough, BATCH_MS);
        do {
            qr_progress_step(progress, "Sampling tables", done, tables.count);
            ok = study(&job, qr_entry_of(catalog, tables.items[done++]), allowed, stop, progress,
                       err);
        } while (ok && done < tables.count && !qr_stop_due(full));
        qr_error later;
        ok = qr_store_write(catalog->store, save_batch, &job, ok ? err : &later) && ok;
        qr_arena_release(batch_arena);
    }
    return ok;
}

static qr_tables tables_that_are(const qr_catalog *catalog, qr_arena *arena, qr_tables tables,
                                 qr_freshness freshness)
{
    qr_tables chosen = {0};
    QR_EACH (table, tables)
        if (qr_entry_of(catalog, *table)->freshness == freshness)
            QR_PUSH(arena, chosen, *table);
    return chosen;
}

bool qr_learn_tables(qr_catalog *catalog, qr_arena *arena, qr_tables tables, qr_stop stop,
                     qr_progress progress, qr_error *err)
{
    bool ok = learn(catalog, arena, tables_that_are(catalog, arena, tables, QR_UNSAMPLED),
                    for_new_tables, stop, progress, err) &&
              learn(catalog, arena, tables_that_are(catalog, arena, tables, QR_OUTDATED),
                    for_outdated_tables, stop, progress, err);
    if (ok || err->code != QR_ERR_FILE)
        return ok;
    /* A full disk, or a cache that was cleared meanwhile, is no reason to refuse a question. */
    qr_progress_notice(progress, "Some tables' values are not known: %s.", err->message);
    return true;
}

typedef struct {
    qr_catalog *catalog;
    qr_arena *arena;
    bool refresh;
    QR_LIST(int64_t) obsolete;
    qr_tables outdated; /* the longest unsampled first */
} survey;

static bool survey_store(void *context, qr_error *err)
{
    (void)err;
    survey *job = context;
    const qr_catalog *catalog = job->catalog;
    int64_t oldest = *catalog->data_version ? 0 : time(NULL) - MAX_AGE_S;
    sqlite3_stmt *rows = qr_store_query(
        catalog->store,
        "SELECT id, shape, data_version = ? AND sampled_at >= ? FROM samples ORDER BY sampled_at",
        "si", catalog->data_version, oldest);
    while (qr_store_next(catalog->store, rows)) {
        qr_entry *entry = qr_map_get(&catalog->by_shape, qr_store_text(rows, 1));
        if (entry && sqlite3_column_int(rows, 2) && !job->refresh) {
            entry->freshness = QR_CURRENT;
        } else if (entry && !qr_view_filters(catalog->view, entry->table)) {
            entry->freshness = QR_OUTDATED;
            QR_PUSH(job->arena, job->outdated, entry->table);
        } else { /* it is gone, or its sample may hold rows that have since left the view */
            QR_PUSH(job->arena, job->obsolete, sqlite3_column_int64(rows, 0));
        }
    }
    return true;
}

static bool drop_obsolete(void *context, qr_error *err)
{
    (void)err;
    survey *job = context;
    qr_store *store = job->catalog->store;
    QR_EACH (id, job->obsolete) {
        qr_index_remove(store, *id);
        qr_store_run(store, "DELETE FROM profiles WHERE sample = ?", "i", *id);
        qr_store_run(store, "DELETE FROM samples WHERE id = ?", "i", *id);
    }
    qr_store_run(store, "DELETE FROM drafts WHERE shape NOT IN (SELECT shape FROM samples)", "");
    return true;
}

/* The tables that the store does not know, then those that it knew. Views, which may be slow and
 * mostly repeat what tables hold, come after tables. */
static qr_tables tables_to_sample(const survey *job)
{
    qr_tables tables = {0};
    for (qr_table_kind kind = QR_TABLE; kind <= QR_MATERIALISED_VIEW; kind++)
        QR_EACH (table, job->catalog->view->schema->tables)
            if (table->kind == kind && qr_entry_of(job->catalog, table)->freshness == QR_UNSAMPLED)
                QR_PUSH(job->arena, tables, table);
    QR_EACH (table, job->outdated)
        QR_PUSH(job->arena, tables, *table);
    return tables;
}

bool qr_learn_at_open(qr_catalog *catalog, bool refresh, qr_stop stop, qr_progress progress,
                      qr_error *err)
{
    survey job = {catalog, qr_arena_child(&catalog->arena), refresh};
    bool ok = qr_store_read(catalog->store, survey_store, &job, err) &&
              (!job.obsolete.count || qr_store_write(catalog->store, drop_obsolete, &job, err));
    qr_tables tables = tables_to_sample(&job);
    if (ok && refresh)
        ok = learn(catalog, job.arena, tables, for_onboarding, stop, progress, err);
    else if (ok && tables.count <= MAX_TABLES_UNASKED)
        ok = qr_learn_tables(catalog, job.arena, tables, stop, progress, err);
    qr_arena_release(job.arena);
    return ok;
}
