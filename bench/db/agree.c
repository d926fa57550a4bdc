/* agree.c: real queries give the same rows as written and as printed, and Chinook is the same
 * on three engines. Needs the databases of bench/db/load.
 *
 *   bench_db_agree DATA_FOLDER
 */
#include "base/files.h"
#include "base/json.h"
#include "db/db.h"
#include "sql/guard.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    qr_db *db;
    qr_schema schema;
    qr_view view;
} database;

typedef struct {
    qr_arena arena;
    const char *data;
    qr_map databases; /* by URL */
    size_t checked, differing;
} bench;

/* `~` stands where PostgreSQL's copy has an underscore. */
static const char *const chinook_queries[] = {
    "SELECT * FROM Album",
    "SELECT * FROM Artist",
    "SELECT * FROM Genre",
    "SELECT * FROM Media~Type",
    "SELECT * FROM Playlist~Track",
    "SELECT * FROM Invoice~Line",
    "SELECT Track~Id, Composer, Milliseconds, Bytes, Unit~Price FROM Track",
    "SELECT First~Name, Last~Name, Company, Email FROM Customer",
    "SELECT Billing~Country, round(sum(Total), 2) FROM Invoice GROUP BY 1",
    "SELECT count(*) FROM Invoice WHERE Invoice~Date >= '2023-01-01' AND Invoice~Date < "
    "'2024-01-01'",
    "SELECT e.Last~Name, m.Last~Name FROM Employee e LEFT JOIN Employee m ON e.Reports~To = "
    "m.Employee~Id",
    "SELECT g.Name, count(*) FROM Genre g JOIN Track USING (Genre~Id) GROUP BY g.Name ORDER BY 2 "
    "DESC LIMIT 5",
    "SELECT Customer~Id, rank() OVER (ORDER BY round(sum(Total), 2) DESC) FROM Invoice GROUP BY "
    "Customer~Id",
};

static void close_db(void *db)
{
    qr_db_close(db);
}

static bool open_once(bench *self, const char *url, database **found, qr_error *err)
{
    qr_arena *arena = &self->arena;
    *found = qr_map_get(&self->databases, url);
    if (*found)
        return true;
    database *made = *found = QR_NEW(arena, database);
    *qr_map_at(arena, &self->databases, qr_copy(arena, url)) = made;
    if (!qr_db_open(&(qr_db_options){url}, (qr_stop){0}, &made->db, err))
        return false;
    qr_arena_defer(arena, close_db, made->db);
    return qr_db_describe(made->db, arena, (qr_stop){0}, (qr_progress){0}, &made->schema, err) &&
           qr_view_make(arena, &made->schema, NULL, (qr_pairs){0}, (qr_strings){0}, &made->view,
                        err);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The rows as sorted lines, with 1.50 as 1.5; or what went wrong, after a "!". */
static const char *run(qr_arena *arena, const database *on, const char *sql)
{
    qr_result result;
    qr_error err;
    qr_limits limits = {qr_stop_within((qr_stop){0}, 60000), .check_cost = true};
    if (!qr_db_query(on->db, arena, sql, limits, &result, &err))
        return qr_format(arena, "!%s", err.message);
    qr_strings lines = {0};
    QR_EACH (row, result.rows) {
        qr_buffer line = {arena};
        for (const qr_value *value = *row; value < *row + result.columns.count; value++) {
            if (value->text && qr_type_is_number(value->type))
                qr_putf(&line, "|%.17g", strtod(value->text, NULL));
            else
                qr_putf(&line, "|%s", value->text ? value->text : "NULL");
        }
        QR_PUSH(arena, lines, line.bytes);
    }
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
    return qr_join(arena, lines, "\n");
}

static const char *run_printed(qr_arena *arena, const database *on, const char *sql)
{
    qr_query query;
    qr_error err;
    if (!qr_guard(arena, &on->view, sql, &query, &err))
        return qr_format(arena, "!%s", err.message);
    return run(arena, on, query.run_sql);
}

static void compare(bench *self, const char *sql, const char *expected, const char *found)
{
    self->checked++;
    if (*expected != '!' && qr_equal(expected, found))
        return;
    self->differing++;
    size_t same = 0;
    while (expected[same] && expected[same] == found[same])
        same++;
    same -= QR_MIN(same, 60);
    printf("%s\n  expected: %.120s\n  found:    %.120s\n", sql, expected + same, found + same);
}

static bool check_defog(bench *self, qr_error *err)
{
    qr_arena *arena = &self->arena;
    const char *text;
    if (!qr_file_read_text(arena, qr_format(arena, "%s/defog/questions.jsonl", self->data),
                           64 * QR_MIB, &text, err))
        return false;
    for (char *rest = qr_trim(arena, text), *line; (line = strsep(&rest, "\n"));) {
        json_t *question;
        database *on;
        if (!qr_json_parse(arena, line, strlen(line), "a question", &question, err) ||
            !open_once(self,
                       qr_format(arena, "%s/%s", qr_env("QUERENT_TEST_POSTGRES"),
                                 qr_json_text(question, "database")),
                       &on, err))
            return false;
        const json_t *references = json_object_get(question, "sql");
        for (size_t i = 0; i < json_array_size(references); i++) {
            char *sql = qr_trim(arena, json_string_value(json_array_get(references, i)));
            if (qr_ends_with(sql, ";"))
                *strrchr(sql, ';') = '\0';
            compare(self, sql, run(arena, on, sql), run_printed(arena, on, sql));
        }
    }
    return true;
}

static const char *spell(qr_arena *arena, const char *pattern, const char *separator)
{
    qr_strings parts = {0};
    for (char *rest = qr_copy(arena, pattern); rest;)
        QR_PUSH(arena, parts, strsep(&rest, "~"));
    return qr_join(arena, parts, separator);
}

static bool check_chinook(bench *self, qr_error *err)
{
    qr_arena *arena = &self->arena;
    database *sqlite, *postgres, *mariadb;
    if (!open_once(self, qr_format(arena, "%s/chinook/databases/chinook.sqlite", self->data),
                   &sqlite, err) ||
        !open_once(self, qr_format(arena, "%s/chinook", qr_env("QUERENT_TEST_POSTGRES")), &postgres,
                   err) ||
        !open_once(self, qr_format(arena, "%s/Chinook", qr_env("QUERENT_TEST_MYSQL")), &mariadb,
                   err))
        return false;
    for (size_t i = 0; i < QR_COUNT(chinook_queries); i++) {
        const char *sql = spell(arena, chinook_queries[i], ""),
                   *snake = spell(arena, chinook_queries[i], "_");
        const char *expected = run_printed(arena, sqlite, sql);
        compare(self, snake, expected, run_printed(arena, postgres, snake));
        compare(self, sql, expected, run_printed(arena, mariadb, sql));
    }
    return true;
}

static bool report(bench *self, const char *name)
{
    printf("%s: %zu of %zu agree\n", name, self->checked - self->differing, self->checked);
    self->checked = self->differing = 0;
    return true;
}

static bool check_all(void *self, qr_error *err)
{
    return check_defog(self, err) && report(self, "Defog, printed against written") &&
           check_chinook(self, err) && report(self, "Chinook, each server against SQLite");
}

int main(int argc, char **argv)
{
    if (argc != 2 || !qr_env("QUERENT_TEST_POSTGRES") || !qr_env("QUERENT_TEST_MYSQL")) {
        fputs("Usage: eval \"$(scripts/test-servers start)\" && bench_db_agree DATA_FOLDER\n",
              stderr);
        return 2;
    }
    bench self = {qr_arena_make(4 * QR_GIB), argv[1]};
    qr_error err;
    bool ok = qr_protect(check_all, &self, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    qr_arena_release(&self.arena);
    return !ok;
}
