/* describe.c: having a model draft descriptions of tables and columns. */
#include "catalog/internal.h"
#include "catalog/listing.h"

#define COLUMNS_A_PROMPT 25
#define TOKENS_A_LINE 40
#define MAX_SHOWN_VALUES 4
#define MAX_DRAFT_BYTES 240

static const char instructions[] =
    "You document a database. Reply with one line for the table and one line for each of its "
    "columns, and nothing else. Each line is the name, a colon, and what it holds in at most "
    "twelve "
    "words. For a table stock with the columns sku and qty, the reply would be:\n"
    "stock: How much of each product is in the warehouse\n"
    "sku: The product's code\n"
    "qty: Units on the shelf";

typedef struct {
    qr_catalog *catalog;
    qr_model *model;
    bool with_values;
    qr_stop stop;
    qr_progress progress;
    qr_arena *arena; /* emptied after each table */
    qr_entry *entry;
    json_t *draft;
    bool drafted_before;
} drafting;

static void put_column(const drafting *job, qr_buffer *out, const qr_column *column)
{
    const qr_table *table = job->entry->table;
    const qr_profile *profile = qr_catalog_profile(job->catalog, table, column);
    qr_putf(out, "- %s (%s", column->name, qr_type_name(column->type));
    QR_EACH (key, table->foreign_keys)
        if (qr_is_among(key->columns, column->name))
            qr_putf(out, ", refers to %s", key->parent_table);
    for (size_t i = 0; job->with_values && i < QR_MIN(profile->values.count, MAX_SHOWN_VALUES);
         i++) {
        qr_put(out, i ? ", " : ", such as ");
        qr_put_json(out, qr_json_keep(job->arena, json_string(profile->values.items[i])));
    }
    qr_put(out, ")\n");
}

static void keep_first(json_t *object, const char *key, const char *text)
{
    if (*text && !json_object_get(object, key))
        json_object_set_new(object, key, json_stringn(text, qr_utf8_prefix(text, MAX_DRAFT_BYTES)));
}

static void keep_lines(const drafting *job, qr_pairs lines)
{
    const qr_table *table = job->entry->table;
    QR_EACH (line, lines) {
        const qr_column *column = qr_table_column(table, line->name);
        if (!column) /* the model may repeat the type: "qty (integer): ..." */
            column =
                qr_table_column(table, qr_bare(job->arena, line->name, strcspn(line->name, "(")));
        if (qr_equal_caseless(line->name, table->name) && (!column || line == lines.items))
            keep_first(job->draft, "description", line->value);
        else if (column)
            keep_first(json_object_get(job->draft, "columns"), column->name, line->value);
    }
}

static bool draft_columns(const drafting *job, size_t first, qr_error *err)
{
    const qr_table *table = job->entry->table;
    size_t count = QR_MIN(table->columns.count - first, COLUMNS_A_PROMPT);
    qr_buffer material = {job->arena};
    qr_putf(&material, "Describe the table %s, whose columns are\n", table->name);
    for (size_t i = 0; i < count; i++)
        put_column(job, &material, &table->columns.items[first + i]);
    qr_pairs lines;
    if (!qr_ask_for_listing(job->model, job->arena, instructions, material.bytes,
                            (int)(count + 1) * TOKENS_A_LINE, job->stop, &lines, err))
        return false;
    keep_lines(job, lines);
    return true;
}

static bool find_draft(void *context, qr_error *err)
{
    (void)err;
    drafting *job = context;
    job->drafted_before = qr_store_run(job->catalog->store, "SELECT 1 FROM drafts WHERE shape = ?",
                                       "s", job->entry->shape);
    return true;
}

static bool save_draft(void *context, qr_error *err)
{
    (void)err;
    const drafting *job = context;
    qr_buffer json = {job->arena};
    qr_put_json(&json, job->draft);
    qr_store_run(job->catalog->store, "REPLACE INTO drafts VALUES (?, ?)", "ss", job->entry->shape,
                 json.bytes);
    job->entry->profiles = NULL;
    return true;
}

static bool lacks_description(const qr_entry *entry)
{
    QR_EACH (column, entry->table->columns)
        if (!qr_describe(entry, NULL, column).text)
            return true;
    return !qr_describe(entry, NULL, NULL).text;
}

static bool draft_table(drafting *job, qr_error *err)
{
    const qr_table *table = job->entry->table;
    if (!qr_store_read(job->catalog->store, find_draft, job, err))
        return false;
    if (job->drafted_before || !lacks_description(job->entry))
        return true;
    if (!qr_learn_tables(job->catalog, job->arena, (qr_tables){&table, 1}, job->stop, job->progress,
                         err))
        return false;

    job->draft = qr_json_keep(job->arena, json_pack("{s:{}}", "columns"));
    for (size_t first = 0; first < table->columns.count; first += COLUMNS_A_PROMPT)
        if (!draft_columns(job, first, err))
            return false;
    if (json_object_get(job->draft, "description") ||
        json_object_size(json_object_get(job->draft, "columns")))
        return qr_store_write(job->catalog->store, save_draft, job, err);
    qr_progress_notice(job->progress, "The model gave no description of %s.%s.", table->schema,
                       table->name);
    return true;
}

static bool draft_all(void *context, qr_error *err)
{
    drafting *job = context;
    for (size_t i = 0; i < job->catalog->table_count; i++) {
        qr_progress_step(job->progress, "Describing tables", i, job->catalog->table_count);
        job->entry = &job->catalog->entries[i];
        if (!qr_stop_check(job->stop, err) || !draft_table(job, err))
            return false;
        qr_arena_release(job->arena);
    }
    return true;
}

bool qr_catalog_describe(qr_catalog *catalog, qr_model *model, bool with_values, qr_stop stop,
                         qr_progress progress, qr_error *err)
{
    qr_arena arena = qr_arena_make(QR_CATALOG_BYTES);
    bool ok = qr_protect(draft_all,
                         &(drafting){catalog, model, with_values, stop, progress, &arena}, err);
    qr_arena_release(&arena);
    return ok;
}
