/* warnings.c: how often each warning fires on reference queries, which are mostly right.
 *
 *   bench_policy_warnings CASES.jsonl DATABASES_FOLDER
 *
 * Prints each warning with its query, and then the totals.
 */
#include "base/files.h"
#include "base/json.h"
#include "db/db.h"
#include "sql/guard.h"

#include <stdio.h>
#include <string.h>

static const char *const kind_names[] = {
    [QR_WARN_QUOTED_STRING] = "quoted string",       [QR_WARN_FAN_OUT] = "fan-out",
    [QR_WARN_CROSS_JOIN] = "no condition",           [QR_WARN_EQUALS_NULL] = "= NULL",
    [QR_WARN_INTEGER_DIVISION] = "integer division", [QR_WARN_NOT_IN_NULLABLE] = "NOT IN",
};

typedef struct {
    qr_arena *arena;
    const char *folder;
    qr_map schemas;
    size_t query_count, counts[QR_COUNT(kind_names)];
} survey;

/* NULL when the folder has no such database. */
static const qr_schema *schema_of(survey *s, const char *name)
{
    qr_schema *schema = qr_map_get(&s->schemas, name);
    qr_db_options options = {qr_format(s->arena, "%s/%s.sqlite", s->folder, name)};
    qr_db *db;
    qr_error err;
    if (schema || !qr_db_open(&options, (qr_stop){0}, &db, &err))
        return schema;
    schema = QR_NEW(s->arena, qr_schema);
    bool ok = qr_db_describe(db, s->arena, (qr_stop){0}, (qr_progress){0}, schema, &err);
    qr_db_close(db);
    return *qr_map_at(s->arena, &s->schemas, name) = ok ? schema : NULL;
}

static void survey_case(survey *s, const json_t *item)
{
    const json_t *references = json_object_get(item, "sql");
    const char *sql =
        json_string_value(json_is_array(references) ? json_array_get(references, 0) : references);
    qr_view view = {.schema = schema_of(s, qr_json_text(item, "database"))};
    qr_query query;
    qr_error err;
    if (!sql || !view.schema || !qr_guard(s->arena, &view, sql, &query, &err))
        return;
    s->query_count++;
    bool seen[QR_COUNT(kind_names)] = {false};
    QR_EACH (warning, query.warnings) {
        if (!seen[warning->kind] && warning->kind != QR_WARN_QUOTED_STRING)
            printf("%s\t%s\t%s\t%s\n", kind_names[warning->kind], qr_json_text(item, "id"),
                   warning->message, query.sql);
        s->counts[warning->kind] += !seen[warning->kind];
        seen[warning->kind] = true;
    }
}

static bool survey_file(survey *s, const char *path, qr_error *err)
{
    qr_buffer file = {s->arena};
    if (!qr_file_read(path, QR_GIB, &file, err))
        return false;
    for (const char *line; (line = strsep(&file.bytes, "\n")) && *line;) {
        json_t *item;
        if (!qr_json_parse(s->arena, line, strlen(line), path, &item, err))
            return false;
        survey_case(s, item);
    }
    return true;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        (void)fputs("Usage: bench_policy_warnings CASES.jsonl DATABASES_FOLDER\n", stderr);
        return 2;
    }
    qr_arena arena = qr_arena_make(QR_GIB);
    survey s = {&arena, arguments[2]};
    qr_error err;
    bool ok = survey_file(&s, arguments[1], &err);
    if (!ok)
        (void)fprintf(stderr, "%s\n", err.message);
    for (size_t kind = 0; ok && kind < QR_COUNT(kind_names); kind++)
        printf("total: %-17s %4zu of %zu queries\n", kind_names[kind], s.counts[kind],
               s.query_count);
    qr_arena_release(&arena);
    return !ok;
}
