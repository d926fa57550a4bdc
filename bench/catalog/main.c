/* main.c: the catalog's benchmarks, each in a fresh QUERENT_HOME. */
#include "bench.h"

#include "base/files.h"

#include <ftw.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: bench_catalog retrieval DATA [EMBEDDER|none]\n"
                            "       bench_catalog values DATA [dev|train]\n"
                            "       bench_catalog joins DATA\n"
                            "       bench_catalog scale EMBEDDER|none\n"
                            "       bench_catalog onboard URL\n";

qr_error failure;
static char home[] = "/tmp/querent-bench-XXXXXX";

void must(bool ok)
{
    if (ok)
        return;
    fprintf(stderr, "%s\n", failure.message);
    exit(1);
}

static void close_db(void *db)
{
    qr_db_close(db);
}

static void close_catalog(void *catalog)
{
    qr_catalog_close(catalog);
}

static void print_notice(void *context, const char *text)
{
    (void)context;
    fprintf(stderr, "%s\n", text);
}

const qr_progress with_notices = {.notice = print_notice};

database *open_database(qr_arena *arena, const char *url)
{
    database *base = QR_NEW(arena, database);
    must(qr_db_open(&(qr_db_options){url}, (qr_stop){0}, &base->db, &failure));
    qr_arena_defer(arena, close_db, base->db);
    must(qr_db_describe(base->db, arena, (qr_stop){0}, with_notices, &base->schema, &failure));
    return base;
}

void open_catalog(qr_arena *arena, database *base, const char *embedder, bool refresh)
{
    qr_catalog_infer_joins(arena, &base->schema);
    must(qr_view_make(arena, &base->schema, NULL, (qr_pairs){0}, (qr_strings){0}, &base->view,
                      &failure));
    qr_catalog_options options = {base->db, &base->view,
                                  qr_equal(embedder, "none") ? NULL : embedder, refresh};
    must(qr_catalog_open(&options, (qr_stop){0}, with_notices, &base->catalog, &failure));
    qr_arena_defer(arena, close_catalog, base->catalog);
}

const char *make_sqlite(qr_arena *arena, const char *name, const char *script)
{
    const char *path = qr_format(arena, "%s/%s.sqlite", home, name);
    sqlite3 *db;
    must((sqlite3_open(path, &db) == SQLITE_OK &&
          sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK) ||
         qr_fail(&failure, QR_ERR_FILE, "cannot make %s: %s", path, sqlite3_errmsg(db)));
    sqlite3_close(db);
    return path;
}

json_t *read_lines(qr_arena *arena, const char *path)
{
    const char *text;
    must(qr_file_read_text(arena, path, QR_GIB, &text, &failure));
    json_t *lines = qr_json_keep(arena, json_array()), *line;
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        must(qr_json_parse(arena, text, length, path, &line, &failure));
        json_array_append(lines, line);
    }
    return lines;
}

static int ascending(const void *a, const void *b)
{
    const double *left = a, *right = b;
    return (*left > *right) - (*left < *right);
}

void print_timings(const char *what, timings all_ms)
{
    qsort(all_ms.items, all_ms.count, sizeof *all_ms.items, ascending);
    printf("%s: median %.2f ms, 95th percentile %.2f ms\n", what, all_ms.items[all_ms.count / 2],
           all_ms.items[all_ms.count * 95 / 100]);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_home(void)
{
    nftw(home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(qr_arena *, char **);
    } benchmarks[] = {{"retrieval", bench_retrieval},
                      {"values", bench_values},
                      {"joins", bench_joins},
                      {"scale", bench_scale},
                      {"onboard", bench_onboard}};
    for (size_t i = 0; argc >= 3 && i < QR_COUNT(benchmarks); i++) {
        if (!qr_equal(argv[1], benchmarks[i].name))
            continue;
        must(mkdtemp(home) || qr_fail_file(&failure, "create", home));
        atexit(remove_home);
        setenv("QUERENT_HOME", home, 1);
        qr_arena arena = qr_arena_make(8 * QR_GIB);
        benchmarks[i].run(&arena, argv + 2);
        qr_arena_release(&arena);
        return 0;
    }
    fputs(usage, stderr);
    return 2;
}
