/* sample.c: the queries that sample a table.
 *
 * The first rows of a big table are its oldest, and say little about the rest. So when a table does
 * not fit in one sample, short slices are read from evenly spaced points of its integer key:
 *
 *   SELECT a, b FROM t WHERE id >= 500000 AND id < 1000000 ORDER BY id LIMIT 1000
 *
 * Without the ORDER BY, a planner expects matches early in the table, and scans it.
 */
#include "catalog/sample.h"

#include "catalog/words.h"
#include "sql/guard.h"

#include <inttypes.h>

#define MAX_RESULT_BYTES (32 * QR_MIB)
#define SLICES 20
#define MAX_SPREAD_MS 1500

const char *qr_sql_name(qr_arena *arena, const qr_view *view, const char *name)
{
    qr_buffer out = {arena};
    qr_put_name(&out, view->schema->dialect, name);
    return qr_buffer_text(&out);
}

const char *qr_sql_table(qr_arena *arena, const qr_view *view, const qr_table *table)
{
    return qr_format(arena, "%s.%s", qr_sql_name(arena, view, table->schema),
                     qr_sql_name(arena, view, table->name));
}

static bool run(const qr_catalog *catalog, qr_arena *arena, const char *sql, qr_limits limits,
                qr_result *result, qr_error *err)
{
    qr_query query;
    *result = (qr_result){0};
    return qr_guard(arena, catalog->view, sql, &query, err) &&
           qr_db_query(catalog->db, arena, query.run_sql, limits, result, err);
}

static const char *limited(qr_arena *arena, const char *sql, size_t max_rows)
{
    return qr_format(arena, "%s LIMIT %zu", sql, max_rows + 1); /* one more shows the cut */
}

bool qr_sample_query(const qr_catalog *catalog, qr_arena *arena, const char *sql, size_t max_rows,
                     qr_stop stop, qr_result *result, qr_error *err)
{
    return run(catalog, arena, limited(arena, sql, max_rows),
               (qr_limits){stop, max_rows, MAX_RESULT_BYTES}, result, err);
}

const char *qr_sample_filter(qr_arena *arena, const qr_view *view, const qr_table *table)
{
    const char *sql = qr_format(arena, "SELECT * FROM %s", qr_sql_table(arena, view, table));
    qr_query query;
    qr_error ignored;
    return qr_guard(arena, view, sql, &query, &ignored) ? query.run_sql : "";
}

static bool is_worth_reading(qr_arena *arena, const qr_column *column)
{
    qr_words words = qr_words_split_unstemmed(arena, column->name);
    QR_EACH (word, words)
        if (qr_word_listed(" passwd password pwd secret ", word->text))
            return false;
    return column->type != QR_TYPE_BYTES;
}

typedef struct {
    const qr_catalog *catalog;
    qr_arena *arena;
    const qr_table *table;
    const char *select; /* the query for every row */
    size_t max_rows;
    qr_stop stop;
} sampling;

static bool add_rows(const sampling *job, const char *sql, size_t parts, qr_sample *sample,
                     qr_error *err)
{
    size_t max_rows = job->max_rows / parts;
    qr_result result;
    if (!run(job->catalog, job->arena, limited(job->arena, sql, max_rows),
             (qr_limits){job->stop, max_rows, MAX_RESULT_BYTES / parts}, &result, err))
        return false;
    QR_EACH (row, result.rows)
        QR_PUSH(job->arena, sample->rows, *row);
    sample->whole = sample->whole && !result.truncated;
    return true;
}

/* The first column of the primary key, as SQL, if it has this type; else NULL. */
static const char *leading_key(const sampling *job, qr_type type)
{
    const qr_table *table = job->table;
    const qr_column *key =
        table->primary_key.count ? qr_table_column(table, table->primary_key.items[0]) : NULL;
    return key && key->type == type ? qr_sql_name(job->arena, job->catalog->view, key->name) : NULL;
}

static bool has_row_id(const sampling *job)
{
    const qr_view *view = job->catalog->view;
    return job->table->kind == QR_TABLE && !view->policy &&
           qr_word_listed(view->schema->dialect->row_ids, "rowid");
}

static bool key_end(const sampling *job, const char *function, const char *key, int64_t *end,
                    qr_error *err)
{
    const char *sql = qr_format(job->arena, "SELECT %s(%s) FROM %s", function, key,
                                qr_sql_table(job->arena, job->catalog->view, job->table));
    qr_result result;
    if (!qr_sample_query(job->catalog, job->arena, sql, 1, job->stop, &result, err) ||
        !result.rows.count || result.rows.items[0]->type != QR_TYPE_INTEGER ||
        !result.rows.items[0]->text)
        return false;
    *end = strtoimax(result.rows.items[0]->text, NULL, 10);
    return true;
}

static bool read_slices(const sampling *job, const char *key, qr_sample *sample)
{
    int64_t first, last;
    qr_error err;
    if (!key_end(job, "MIN", key, &first, &err) || !key_end(job, "MAX", key, &last, &err))
        return false;
    uint64_t width = ((uint64_t)last - (uint64_t)first) / SLICES;
    for (size_t i = 0; i < SLICES; i++) {
        uint64_t start = (uint64_t)first + i * width;
        qr_buffer sql = {job->arena};
        qr_putf(&sql, "%s WHERE %s >= %" PRId64, job->select, key, (int64_t)start);
        if (i + 1 < SLICES)
            qr_putf(&sql, " AND %s < %" PRId64, key, (int64_t)(start + width));
        qr_putf(&sql, " ORDER BY %s", key);
        if (!add_rows(job, sql.bytes, SLICES, sample, &err))
            return false;
    }
    return true;
}

static bool read_spread(const sampling *job, qr_sample *sample)
{
    const char *integer = leading_key(job, QR_TYPE_INTEGER), *uuid = leading_key(job, QR_TYPE_UUID);
    if (integer || has_row_id(job))
        return read_slices(job, integer ? integer : "rowid", sample);
    qr_error err; /* the order of random keys is a shuffle */
    return uuid && add_rows(job, qr_format(job->arena, "%s ORDER BY %s", job->select, uuid), 1,
                            sample, &err);
}

/* The first rows stay when nothing better can be had in time, or when keys are so bunched that the
 * slices come back thin. */
static void spread_out(const sampling *job, qr_sample *sample)
{
    qr_sample spread = {.columns = sample->columns};
    if (read_spread(job, &spread) && spread.rows.count >= sample->rows.count / 4)
        *sample = spread;
}

bool qr_sample_table(const qr_catalog *catalog, qr_arena *arena, const qr_table *table,
                     size_t max_rows, qr_stop stop, qr_sample *sample, qr_error *err)
{
    *sample = (qr_sample){.whole = true};
    qr_strings names = {0};
    QR_EACH (column, table->columns) {
        if (!is_worth_reading(arena, column))
            continue;
        QR_PUSH(arena, sample->columns, column);
        QR_PUSH(arena, names, qr_sql_name(arena, catalog->view, column->name));
    }
    if (!names.count)
        return true;

    const char *select = qr_format(arena, "SELECT %s FROM %s", qr_join(arena, names, ", "),
                                   qr_sql_table(arena, catalog->view, table));
    sampling job = {catalog, arena, table, select, max_rows, stop};
    if (!add_rows(&job, select, 1, sample, err))
        return false;
    job.stop = qr_stop_within(stop, MAX_SPREAD_MS);
    if (!sample->whole)
        spread_out(&job, sample);
    return true;
}
