/* values.c: matched values against the text literals of Spider's reference queries.
 * With QUERENT_BENCH_VERBOSE set, each miss and each needless match is printed. */
#include "bench.h"

#include "base/files.h"

#include <string.h>

typedef struct {
    size_t literals, found, plain_questions, needlessly_matched;
    timings ms;
} totals;

/* Those with a letter, without LIKE's percent signs. */
static qr_strings literals_of(qr_arena *arena, const char *sql)
{
    qr_strings literals = {0};
    for (const char *open, *close;
         (open = strpbrk(sql, "'\"")) && (close = strchr(open + 1, *open)); sql = close + 1) {
        const char *start = open + 1 + (open[1] == '%'), *end = close - (close[-1] == '%');
        const char *text = qr_fold(arena, qr_copy_bytes(arena, start, QR_MAX(end - start, 0)));
        if (strpbrk(text, "abcdefghijklmnopqrstuvwxyz"))
            QR_PUSH(arena, literals, qr_trim(arena, text));
    }
    return literals;
}

static bool is_found(qr_arena *arena, qr_matches matches, const char *literal)
{
    QR_EACH (match, matches)
        if (strstr(qr_fold(arena, match->value), literal))
            return true;
    return false;
}

/* Many references compare with a value that their database lacks, and which nothing could find. */
static bool is_stored(qr_arena *arena, const database *base, const char *literal)
{
    QR_EACH (table, base->schema.tables) {
        QR_EACH (column, table->columns) {
            qr_lookup lookup;
            if (column->type != QR_TYPE_TEXT)
                continue;
            must(qr_catalog_look_up(base->catalog, arena, table, column, literal, (qr_stop){0},
                                    &lookup, &failure));
            if (lookup.present || lookup.spelling)
                return true;
        }
    }
    return false;
}

static void measure(qr_arena *arena, const database *base, const json_t *item, totals *all)
{
    const char *question = qr_json_text(item, "question");
    const char *sql = json_string_value(json_array_get(json_object_get(item, "sql"), 0));
    bool verbose = qr_env("QUERENT_BENCH_VERBOSE");
    double start_ms = qr_now_ms();
    qr_matches matches = qr_catalog_match_values(base->catalog, arena, question);
    all->ms.items[all->ms.count++] = qr_now_ms() - start_ms;

    qr_strings literals = literals_of(arena, sql);
    QR_EACH (literal, literals) {
        bool found = is_found(arena, matches, *literal);
        bool missed = !found && is_stored(arena, base, *literal);
        all->found += found;
        all->literals += found || missed;
        if (verbose && missed)
            printf("missed [%s] in: %s\n", *literal, question);
    }
    if (strpbrk(sql, "'\""))
        return;
    all->plain_questions++;
    all->needlessly_matched += matches.count > 0;
    if (verbose && matches.count)
        printf("needless [%s] %.2f in: %s\n", matches.items->value, matches.items->score, question);
}

void bench_values(qr_arena *arena, char **arguments)
{
    const char *folder = qr_format(arena, "%s/spider", arguments[0]), *name = NULL;
    const json_t *cases = read_lines(
        arena, qr_format(arena, "%s/%s.jsonl", folder, arguments[1] ? arguments[1] : "dev"));
    totals all = {.ms = {QR_NEW_ARRAY(arena, double, json_array_size(cases))}};
    qr_arena *scratch = qr_arena_child(arena);
    database *base = NULL;
    size_t i;
    const json_t *item;
    json_array_foreach (cases, i, item) {
        if (!qr_equal(name, qr_json_text(item, "database"))) {
            name = qr_json_text(item, "database");
            qr_arena_release(scratch);
            base =
                open_database(scratch, qr_format(scratch, "%s/databases/%s.sqlite", folder, name));
            open_catalog(scratch, base, NULL, true);
        }
        measure(scratch, base, item, &all);
    }
    printf("found %.1f%% of %zu stored literals; matched something in %.1f%% of %zu questions that "
           "need none\n",
           100.0 * all.found / all.literals, all.literals,
           100.0 * all.needlessly_matched / all.plain_questions, all.plain_questions);
    print_timings("matching", all.ms);
}
