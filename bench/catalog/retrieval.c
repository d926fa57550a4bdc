/* retrieval.c: how often every table that a question needs is among the first fifteen.
 *
 * The pooled schemas have no rows, so they are described in memory beside an empty database. Each
 * is ranked twice: as many schemas, and as one whose tables are named SCHEMA_TABLE. The halves are
 * alternate databases in alphabetical order; the weights were tuned on the first.
 */
#include "bench.h"

#include "model/embedder.h"

#include <string.h>

#define TOP 15

typedef enum {
    MANY_SCHEMAS,
    ONE_SCHEMA,
} layout;

static qr_table named(qr_arena *arena, layout how, const char *schema, const char *name)
{
    return how == ONE_SCHEMA ? (qr_table){"main", qr_format(arena, "%s_%s", schema, name)}
                             : (qr_table){schema, name};
}

static void add_column(qr_arena *arena, layout how, const char *schema, const json_t *column,
                       qr_table *table)
{
    const char *name = qr_json_text(column, "name"), *type = qr_json_text(column, "type");
    QR_PUSH(arena, table->columns,
            {name, type, qr_equal(type, "text") ? QR_TYPE_TEXT : QR_TYPE_DECIMAL});
    if (json_is_true(json_object_get(column, "primary_key")))
        QR_PUSH(arena, table->primary_key, name);
    size_t i;
    const json_t *reference;
    json_array_foreach (json_object_get(column, "references"), i, reference) {
        qr_table parent =
            named(arena, how, schema, json_string_value(json_array_get(reference, 0)));
        qr_foreign_key key = {.parent_schema = parent.schema, .parent_table = parent.name};
        QR_PUSH(arena, key.columns, name);
        QR_PUSH(arena, key.parent_columns, json_string_value(json_array_get(reference, 1)));
        QR_PUSH(arena, table->foreign_keys, key);
    }
}

static void add_tables(qr_arena *arena, layout how, const json_t *lines, qr_schema *schema)
{
    size_t i, j;
    const json_t *line, *column;
    json_array_foreach (lines, i, line) {
        const char *schema_name = qr_json_text(line, "schema");
        qr_table table = named(arena, how, schema_name, qr_json_text(line, "table"));
        json_array_foreach (json_object_get(line, "columns"), j, column)
            add_column(arena, how, schema_name, column, &table);
        QR_PUSH(arena, schema->tables, table);
    }
    qr_schema_index(arena, schema);
}

/* The part of "schema.table" before the dot. */
static const char *schema_of(qr_arena *arena, const json_t *needed)
{
    const char *text = json_string_value(needed);
    return qr_copy_bytes(arena, text, strcspn(text, "."));
}

static const char *database_of(qr_arena *arena, const json_t *question)
{
    return schema_of(arena, json_array_get(json_object_get(question, "tables"), 0));
}

static size_t half_of(qr_arena *arena, const json_t *questions, const json_t *question)
{
    const char *own = database_of(arena, question);
    qr_map earlier = {0};
    for (size_t i = 0; i < json_array_size(questions); i++) {
        const char *other = database_of(arena, json_array_get(questions, i));
        if (strcmp(other, own) < 0)
            qr_map_at(arena, &earlier, other);
    }
    return earlier.count % 2;
}

static bool has_all(qr_arena *arena, layout how, qr_tables ranked, const json_t *needed)
{
    size_t found = 0, i;
    const json_t *item;
    json_array_foreach (needed, i, item) {
        qr_table want =
            named(arena, how, schema_of(arena, item), strchr(json_string_value(item), '.') + 1);
        QR_EACH (table, ranked)
            found += qr_equal((*table)->schema, want.schema) && qr_equal((*table)->name, want.name);
    }
    return ranked.count <= TOP && found == json_array_size(needed);
}

static void measure(qr_arena *arena, const char *stem, layout how, const char *embedder)
{
    database *base = open_database(arena, make_sqlite(arena, "empty", "VACUUM"));
    add_tables(arena, how, read_lines(arena, qr_format(arena, "%s-tables.jsonl", stem)),
               &base->schema);
    open_catalog(arena, base, embedder, false);
    must(qr_catalog_embed(base->catalog, (qr_stop){0}, with_notices, &failure));

    const json_t *questions = read_lines(arena, qr_format(arena, "%s-questions.jsonl", stem)),
                 *question;
    double right[2] = {0}, asked[2] = {0};
    size_t i;
    json_array_foreach (questions, i, question) {
        qr_tables ranked;
        must(qr_catalog_rank_tables(base->catalog, arena, qr_json_text(question, "question"), TOP,
                                    (qr_stop){0}, (qr_progress){0}, &ranked, &failure));
        size_t half = half_of(arena, questions, question);
        right[half] += has_all(arena, how, ranked, json_object_get(question, "tables"));
        asked[half]++;
    }
    printf("%-6s as %-12s  tuning half %.1f%% of %.0f, other half %.1f%% of %.0f, all %.1f%%\n",
           strrchr(stem, '/') + 1, how == ONE_SCHEMA ? "one schema" : "many schemas",
           100 * right[0] / asked[0], asked[0], 100 * right[1] / asked[1], asked[1],
           100 * (right[0] + right[1]) / (asked[0] + asked[1]));
}

void bench_retrieval(qr_arena *arena, char **arguments)
{
    static const char *const sets[] = {"spider", "bird"};
    for (size_t i = 0; i < QR_COUNT(sets); i++) {
        for (layout how = MANY_SCHEMAS; how <= ONE_SCHEMA; how++) {
            measure(arena, qr_format(arena, "%s/retrieval/%s", arguments[0], sets[i]), how,
                    arguments[1] ? arguments[1] : QR_DEFAULT_EMBEDDER);
            qr_arena_release(arena);
        }
    }
}
