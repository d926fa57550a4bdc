/* catalog.h: what querent has learned about a database beyond its schema: typical values,
 * descriptions, and which tables a question needs.
 *
 * A catalog belongs to one caller's view. Everything in it is what could be learned from a copy of
 * the database that holds only what that caller may see. Threads may share a catalog, and whatever
 * it hands out without being given an arena lasts until it is closed.
 */
#pragma once

#include "db/db.h"
#include "model/model.h"
#include "sql/policy.h"

typedef struct qr_catalog qr_catalog;

typedef struct {
    qr_db *db;
    const qr_view *view;  /* both must outlive the catalog */
    const char *embedder; /* opened only when retrieval needs it; NULL for words alone */
    /* For onboarding: sample every table again, however long that takes. Without it, opening spends
     * a moment at most, and the tables that it leaves are sampled when a question needs them. */
    bool refresh;
} qr_catalog_options;

typedef struct {
    qr_strings values;        /* the commonest in the sample first; at most 20 */
    bool complete;            /* `values` is every value that the column had */
    const char *least, *most; /* in the sample; NULL for text */
    const char *date_format;  /* for dates kept as text, such as "DD/MM/YYYY"; or NULL */
    qr_strings json_keys;
    const char *description; /* a person's, else the database's comment, else a model's; or NULL */
    bool drafted;            /* the description is a model's, so it may quote rows */
} qr_profile;

/* Adds the joins that names and types suggest, marked as inferred. Reads no rows. */
void qr_catalog_infer_joins(qr_arena *arena, qr_schema *schema);

/* Loads what is on disk, and learns whatever is missing or outdated. */
QR_CHECKED bool qr_catalog_open(const qr_catalog_options *options, qr_stop stop,
                                qr_progress progress, qr_catalog **catalog, qr_error *err);
void qr_catalog_close(qr_catalog *catalog);
/* Deletes what was learned about a database, by its qr_db_label, for every view. What people wrote
 * about it stays. */
QR_CHECKED bool qr_catalog_forget(qr_arena *arena, const char *label, qr_error *err);

/* For onboarding: computes now the vectors that ranking would need. An embedder that cannot be had
 * is a notice, not a failure. */
QR_CHECKED bool qr_catalog_embed(qr_catalog *catalog, qr_stop stop, qr_progress progress,
                                 qr_error *err);

/* Has the model describe each table that it has not described yet, and its columns. Each is saved
 * as it is written, so a stopped run resumes. Without `with_values`, it is shown no row values. */
QR_CHECKED bool qr_catalog_describe(qr_catalog *catalog, qr_model *model, bool with_values,
                                    qr_stop stop, qr_progress progress, qr_error *err);
/* The path of the YAML file in which people describe this database. Creates it when missing. */
QR_CHECKED bool qr_catalog_notes_file(const qr_catalog *catalog, qr_arena *arena, const char **path,
                                      qr_error *err);

/* Tables and columns here and below are those of the view's schema. Never NULL. With `column` NULL,
 * the table's own, which has only a description. */
const qr_profile *qr_catalog_profile(const qr_catalog *catalog, const qr_table *table,
                                     const qr_column *column);
const char *qr_catalog_description(const qr_catalog *catalog, const qr_table *table); /* or NULL */

/* A stored value that the question seems to mention. */
typedef struct {
    const qr_table *table;
    const qr_column *column;
    const char *value; /* as stored */
    qr_span words;     /* in the question */
    double score;      /* 1: equal but for case and accents; less for a typo or a part */
} qr_match;
typedef QR_LIST(qr_match) qr_matches;

/* Best first. */
qr_matches qr_catalog_match_values(const qr_catalog *catalog, qr_arena *arena,
                                   const char *question);

typedef struct {
    bool present;         /* the column holds exactly this value */
    const char *spelling; /* else the one stored value equal but for case, accents or padding */
    qr_strings near;      /* else up to five similar ones */
} qr_lookup;

/* Asks the live database, through the view, before calling a value absent. */
QR_CHECKED bool qr_catalog_look_up(const qr_catalog *catalog, qr_arena *arena,
                                   const qr_table *table, const qr_column *column,
                                   const char *value, qr_stop stop, qr_lookup *lookup,
                                   qr_error *err);

/* The `top` tables likeliest to be needed, best first, with those that join them. */
QR_CHECKED bool qr_catalog_rank_tables(qr_catalog *catalog, qr_arena *arena, const char *question,
                                       size_t top, qr_stop stop, qr_progress progress,
                                       qr_tables *tables, qr_error *err);

typedef QR_LIST(const qr_column *) qr_columns;

/* At most `top` columns of a wide table, in table order: its keys and the most relevant. */
qr_columns qr_catalog_pick_columns(const qr_catalog *catalog, qr_arena *arena,
                                   const qr_table *table, const char *question, size_t top);

typedef struct {
    const qr_table *table;
    qr_columns columns; /* those that the model named, and the keys; in table order */
} qr_choice;
typedef QR_LIST(qr_choice) qr_choices;

/* The other linker: the model chooses among `candidates` (from qr_catalog_rank_tables), and the
 * tables that join its choices are added. It is shown names alone. When it names no table, every
 * candidate is returned whole. */
QR_CHECKED bool qr_catalog_choose_tables(qr_catalog *catalog, qr_arena *arena, qr_model *model,
                                         const char *question, qr_tables candidates, qr_stop stop,
                                         qr_choices *choices, qr_error *err);

/* Whether a column is in the table's primary key or one of its foreign keys. */
bool qr_is_key(const qr_table *table, const qr_column *column);
