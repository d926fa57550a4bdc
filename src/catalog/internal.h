/* internal.h: the catalog's own record, shared by the files of this layer. */
#pragma once

#include "base/json.h"
#include "catalog/catalog.h"
#include "catalog/store.h"

#define QR_CATALOG_BYTES (4 * QR_GIB)

typedef enum {
    QR_UNSAMPLED,
    QR_OUTDATED,
    QR_CURRENT,
} qr_freshness;

typedef struct {
    const qr_table *table;
    const char *shape;   /* names the table, as it is now, in the store */
    const json_t *notes; /* what people wrote about it, or NULL */
    _Atomic qr_freshness freshness;
    /* One for each column, then the table's own; NULL until they are read from the store. */
    const qr_profile *_Atomic profiles;
} qr_entry;

struct qr_catalog {
    /* These do not change once the catalog is open. */
    qr_arena arena;
    qr_db *db;
    const qr_view *view;
    const char *embedder_name;
    const char *data_version;
    qr_entry *entries; /* in the order of the schema's tables */
    size_t table_count;
    size_t text_column_count;
    qr_map by_shape;
    qr_store *store;

    /* Written only inside the store's transactions. */
    qr_arena *loaded;
    struct qr_names *names;

    /* Written only under `ranking_lock`, which is taken before the store's. */
    pthread_mutex_t ranking_lock;
    qr_arena *ranking_arena;
    struct qr_ranking *ranking;
};

static inline size_t qr_table_number(const qr_catalog *catalog, const qr_table *table)
{
    return table - catalog->view->schema->tables.items;
}

static inline qr_entry *qr_entry_of(const qr_catalog *catalog, const qr_table *table)
{
    return &catalog->entries[qr_table_number(catalog, table)];
}

typedef struct {
    const char *text; /* or NULL */
    bool drafted;
} qr_description;

/* catalog.c: of a column, or with NULL of the table: the entry's notes, else the comment, else
 * `draft`, which may be NULL. Notes and drafts are {"description": TEXT, "columns": {NAME: TEXT}}.
 */
qr_description qr_describe(const qr_entry *entry, const json_t *draft, const qr_column *column);

/* learn.c: finds what the store already knows, and samples as qr_catalog_options.refresh says. */
QR_CHECKED bool qr_learn_at_open(qr_catalog *catalog, bool refresh, qr_stop stop,
                                 qr_progress progress, qr_error *err);
/* Spends a moment at most on those of `tables` that opening left. */
QR_CHECKED bool qr_learn_tables(qr_catalog *catalog, qr_arena *arena, qr_tables tables,
                                qr_stop stop, qr_progress progress, qr_error *err);

/* notes.c: gives each entry what people wrote about it. */
QR_CHECKED bool qr_notes_read(qr_catalog *catalog, qr_error *err);
