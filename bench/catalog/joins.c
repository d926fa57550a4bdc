/* joins.c: inferred joins against declared ones, on Spider's databases with their keys removed.
 * With QUERENT_BENCH_VERBOSE set, each guess that was not declared is printed. */
#include "bench.h"

#include "base/files.h"

#include <glob.h>

const char *join_text(qr_arena *arena, const qr_table *table, const qr_foreign_key *key)
{
    return qr_format(arena, "%s.%s => %s.%s", table->name, key->columns.items[0], key->parent_table,
                     key->parent_columns.items[0]);
}

typedef struct {
    size_t declared, inferred, both;
} totals;

static void measure(qr_arena *arena, const char *path, totals *all)
{
    database *base = open_database(arena, path);
    qr_map declared = {.caseless = true};
    QR_EACH (table, base->schema.tables) {
        QR_EACH (key, table->foreign_keys)
            *qr_map_at(arena, &declared, join_text(arena, table, key)) = key;
        table->foreign_keys.count = 0;
    }
    all->declared += declared.count;
    qr_catalog_infer_joins(arena, &base->schema);
    QR_EACH (table, base->schema.tables) {
        QR_EACH (key, table->foreign_keys) {
            bool right = qr_map_get(&declared, join_text(arena, table, key));
            all->inferred++;
            all->both += right;
            if (!right && qr_env("QUERENT_BENCH_VERBOSE"))
                printf("%s: %s\n", path, join_text(arena, table, key));
        }
    }
}

void bench_joins(qr_arena *arena, char **arguments)
{
    const char *pattern = qr_format(arena, "%s/spider/databases/*.sqlite", arguments[0]);
    glob_t files;
    must(glob(pattern, 0, NULL, &files) == 0 ||
         qr_fail(&failure, QR_ERR_NOT_FOUND, "nothing matches %s", pattern));
    totals all = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        measure(arena, files.gl_pathv[i], &all);
        qr_arena_release(arena);
    }
    printf("%zu databases: %.1f%% of %zu inferred joins were declared; %.1f%% of %zu declared ones "
           "were inferred\n",
           files.gl_pathc, 100.0 * all.both / all.inferred, all.inferred,
           100.0 * all.both / all.declared, all.declared);
    globfree(&files);
}
