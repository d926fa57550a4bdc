/* scale.c: onboarding and retrieval on very many tables, and on a very long one. */
#include "bench.h"

#define TABLES 10000
#define QUESTIONS 200

static const char *const words[] = {
    "account",  "address", "asset",    "batch",   "branch",  "budget",    "campaign", "carrier",
    "claim",    "client",  "contract", "course",  "device",  "employee",  "invoice",  "ledger",
    "licence",  "order",   "patient",  "payment", "product", "project",   "region",   "route",
    "shipment", "store",   "supplier", "ticket",  "vehicle", "warehouse",
};

static const char *word(size_t number, size_t digit)
{
    while (digit--)
        number /= QR_COUNT(words);
    return words[number % QR_COUNT(words)];
}

static const char *table_name(qr_arena *arena, size_t number)
{
    return qr_format(arena, "%s_%s_%s", word(number, 0), word(number, 1), word(number, 2));
}

/* Ten columns and a hundred rows each, joined as a tree. */
static const char *many_tables(qr_arena *arena)
{
    qr_buffer script = {arena};
    qr_put(&script, "BEGIN; CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS"
                    " (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) SELECT i FROM n;");
    for (size_t i = 0; i < TABLES; i++) {
        const char *name = table_name(arena, i);
        qr_putf(
            &script,
            "CREATE TABLE %s (id INTEGER PRIMARY KEY, owner INTEGER REFERENCES %s, name TEXT,"
            " status TEXT, %s_code TEXT, created_on TEXT, %s_total REAL, %s_count INTEGER,"
            " is_active INTEGER, remarks TEXT);"
            "INSERT INTO %s SELECT i, i, 'Item ' || hex(i * 7919 + %zu), 'state ' || (i %% 5),"
            " 'C' || i, date('2020-01-01', i || ' days'), i * 1.5, i %% 9, i %% 2, NULL FROM n;",
            name, table_name(arena, i / 8), word(i * 7, 0), word(i * 11, 1), word(i * 13, 0), name,
            i);
    }
    qr_put(&script, "COMMIT");
    return script.bytes;
}

static const char long_table[] =
    "CREATE TABLE events (id INTEGER PRIMARY KEY, day TEXT, kind TEXT, customer TEXT, amount REAL);"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000000)"
    " INSERT INTO events SELECT i, date(2455000 + i / 2000), 'kind ' || (i / 1000000),"
    " 'Customer ' || (i * 7919 % 500000), i % 1000 / 10.0 FROM n";

static database *time_opening(qr_arena *arena, const char *url, const char *embedder, bool refresh,
                              const char *what)
{
    double start_ms = qr_now_ms();
    database *base = open_database(arena, url);
    double described_ms = qr_now_ms();
    open_catalog(arena, base, embedder, refresh);
    printf("%s, %zu tables: schema %.0f ms, catalog %.1f ms\n", what, base->schema.tables.count,
           described_ms - start_ms, qr_now_ms() - described_ms);
    return base;
}

static double time_question(qr_arena *arena, const database *base, size_t number)
{
    qr_arena *scratch = qr_arena_child(arena);
    const char *question =
        qr_format(scratch, "What is the average %s total of each %s %s named Item 3739 last year?",
                  word(number, 0), word(number * 37, 1), word(number * 53, 0));
    qr_tables tables;
    double start_ms = qr_now_ms();
    must(qr_catalog_rank_tables(base->catalog, scratch, question, 15, (qr_stop){0}, with_notices,
                                &tables, &failure));
    qr_arena_release(scratch);
    return qr_now_ms() - start_ms;
}

void bench_onboard(qr_arena *arena, char **arguments)
{
    time_opening(arena, arguments[0], NULL, true, "onboarding");
    const database *base = time_opening(arena, arguments[0], NULL, false, "opening again");
    QR_EACH (table, base->schema.tables)
        QR_EACH (key, table->foreign_keys)
            if (key->inferred)
                printf("inferred %s\n", join_text(arena, table, key));
}

void bench_scale(qr_arena *arena, char **arguments)
{
    const char *path = make_sqlite(arena, "many", many_tables(arena));
    database *base = time_opening(arena, path, NULL, false, "opening, never added");
    printf("its first question: %.0f ms\n", time_question(arena, base, 0));
    base = time_opening(arena, path, arguments[0], true, "onboarding");
    double start_ms = qr_now_ms();
    must(qr_catalog_embed(base->catalog, (qr_stop){0}, with_notices, &failure));
    printf("embedding: %.0f ms\n", qr_now_ms() - start_ms);

    base = time_opening(arena, path, arguments[0], false, "opening again");
    printf("its first question: %.0f ms\n", time_question(arena, base, 0));
    timings all_ms = {0};
    for (size_t i = 1; i <= QUESTIONS; i++)
        QR_PUSH(arena, all_ms, time_question(arena, base, i));
    print_timings("later questions", all_ms);

    time_opening(arena, make_sqlite(arena, "long", long_table), NULL, true,
                 "onboarding 10,000,000 rows");
}
