/* catalog.c: opening a catalog, and reading its profiles. */
#include "catalog/internal.h"
#include "catalog/profile.h"
#include "catalog/sample.h"

#include <stdlib.h>

static void put_field(qr_buffer *out, const char *text)
{
    qr_put(out, text ? text : "");
    qr_put_char(out, '\0');
}

/* A digest of all that a table's sample depends on, apart from the rows themselves. */
static const char *shape_of(qr_catalog *catalog, qr_arena *scratch, const qr_table *table)
{
    qr_buffer text = {scratch};
    put_field(&text, table->schema);
    put_field(&text, table->name);
    put_field(&text, table->definition);
    QR_EACH (column, table->columns) {
        put_field(&text, column->name);
        put_field(&text, column->declared_type);
        put_field(&text, qr_join(scratch, column->labels, "\n"));
    }
    if (qr_view_filters(catalog->view, table))
        put_field(&text, qr_sample_filter(scratch, catalog->view, table));
    return qr_digest(&catalog->arena, text.bytes, text.length);
}

static void make_entries(qr_catalog *catalog)
{
    qr_arena *scratch = qr_arena_child(&catalog->arena);
    catalog->table_count = catalog->view->schema->tables.count;
    catalog->entries = QR_NEW_ARRAY(&catalog->arena, qr_entry, catalog->table_count);
    QR_EACH (table, catalog->view->schema->tables) {
        qr_entry *entry = qr_entry_of(catalog, table);
        entry->table = table;
        entry->shape = shape_of(catalog, scratch, table);
        *qr_map_at(&catalog->arena, &catalog->by_shape, entry->shape) = entry;
        QR_EACH (column, table->columns)
            catalog->text_column_count += column->type == QR_TYPE_TEXT;
        qr_arena_release(scratch);
    }
}

typedef struct {
    qr_catalog *catalog;
    const qr_catalog_options *options;
    qr_stop stop;
    qr_progress progress;
} opening;

static bool fill_catalog(void *context, qr_error *err)
{
    const opening *job = context;
    qr_catalog *catalog = job->catalog;
    qr_arena *arena = &catalog->arena;
    catalog->loaded = qr_arena_child(arena);
    catalog->ranking_arena = qr_arena_child(arena);
    catalog->embedder_name = qr_copy(arena, job->options->embedder);
    catalog->data_version = qr_db_data_version(catalog->db, arena);
    make_entries(catalog);
    return qr_notes_read(catalog, err) &&
           qr_store_open(arena, qr_db_label(catalog->db), catalog->view->key, job->progress,
                         &catalog->store, err) &&
           qr_learn_at_open(catalog, job->options->refresh, job->stop, job->progress, err);
}

static bool open_once(const qr_catalog_options *options, qr_stop stop, qr_progress progress,
                      qr_catalog **opened, qr_error *err)
{
    qr_catalog *catalog = malloc(sizeof *catalog);
    if (!catalog)
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    *catalog = (qr_catalog){.arena = qr_arena_make(QR_CATALOG_BYTES),
                            .db = options->db,
                            .view = options->view,
                            .ranking_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!qr_protect(fill_catalog, &(opening){catalog, options, stop, progress}, err)) {
        qr_catalog_close(catalog);
        return false;
    }
    *opened = catalog;
    return true;
}

/* Damage that shows only on reading has discarded the file, so a second try starts afresh. */
bool qr_catalog_open(const qr_catalog_options *options, qr_stop stop, qr_progress progress,
                     qr_catalog **opened, qr_error *err)
{
    return open_once(options, stop, progress, opened, err) ||
           (err->code == QR_ERR_FILE && open_once(options, stop, progress, opened, err));
}

void qr_catalog_close(qr_catalog *catalog)
{
    if (!catalog)
        return;
    qr_arena_release(&catalog->arena);
    pthread_mutex_destroy(&catalog->ranking_lock);
    free(catalog);
}

bool qr_catalog_forget(qr_arena *arena, const char *label, qr_error *err)
{
    return qr_store_remove(arena, label, err);
}

static const char *written_for(const json_t *writing, const qr_column *column)
{
    return column ? qr_json_text(json_object_get(writing, "columns"), column->name)
                  : qr_json_text(writing, "description");
}

qr_description qr_describe(const qr_entry *entry, const json_t *draft, const qr_column *column)
{
    const char *note = written_for(entry->notes, column);
    const char *comment = column ? column->comment : entry->table->comment;
    if (note && *note)
        return (qr_description){note};
    if (comment && *comment)
        return (qr_description){comment};
    const char *drafted = written_for(draft, column);
    return (qr_description){drafted, drafted != NULL};
}

typedef struct {
    const qr_catalog *catalog;
    qr_entry *entry;
    const qr_profile *profiles;
} loading;

static const json_t *stored_json(const loading *job, qr_arena *arena, const char *sql)
{
    sqlite3_stmt *row = qr_store_query(job->catalog->store, sql, "s", job->entry->shape);
    return qr_store_next(job->catalog->store, row) ? qr_store_json(arena, row, 0) : NULL;
}

static bool load_profiles(void *context, qr_error *err)
{
    (void)err;
    loading *job = context;
    qr_arena *arena = job->catalog->loaded, *scratch = qr_arena_child(arena);
    const json_t *sampled = stored_json(
        job, scratch, "SELECT json FROM samples JOIN profiles ON sample = id WHERE shape = ?");
    const json_t *draft = stored_json(job, scratch, "SELECT json FROM drafts WHERE shape = ?");

    const qr_table *table = job->entry->table;
    qr_profile *profiles = QR_NEW_ARRAY(arena, qr_profile, table->columns.count + 1);
    for (size_t i = 0; i <= table->columns.count; i++) {
        qr_description description = qr_describe(
            job->entry, draft, i < table->columns.count ? &table->columns.items[i] : NULL);
        profiles[i] = qr_profile_from_json(arena, json_array_get(sampled, i));
        profiles[i].description = qr_copy(arena, description.text);
        profiles[i].drafted = description.drafted;
    }
    qr_arena_release(scratch);
    job->entry->profiles = job->profiles = profiles;
    return true;
}

const qr_profile *qr_catalog_profile(const qr_catalog *catalog, const qr_table *table,
                                     const qr_column *column)
{
    static const qr_profile nothing_known;
    qr_entry *entry = qr_entry_of(catalog, table);
    loading job = {catalog, entry, entry->profiles};
    qr_error ignored;
    if (!job.profiles && !qr_store_read(catalog->store, load_profiles, &job, &ignored))
        return &nothing_known;
    return &job.profiles[column ? (size_t)(column - table->columns.items) : table->columns.count];
}

const char *qr_catalog_description(const qr_catalog *catalog, const qr_table *table)
{
    return qr_catalog_profile(catalog, table, NULL)->description;
}
