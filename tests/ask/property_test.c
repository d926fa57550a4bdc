/* property_test.c: whatever a model writes, the stages that read it stay sound.
 *
 * The first argument is the number of rounds, for a longer run.
 */
#include "fixture.h"

#include "engine/ask/extract.h"
#include "engine/ask/fit/fit.h"
#include "engine/ask/repair/repair.h"
#include "engine/ask/revise.h"
#include "policy/random.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const questions[] = {
    "How many orders did each customer in France place last year?",
    "Which product has the highest price, except the 'Teapot'?",
    "Wer wohnt in São Paulo?",
};

static const char *const queries[] = {
    "SELECT name , COUNT ( * ) FROM customers JOIN orders GROUP BY name HAVING COUNT ( * ) > 1",
    "SELECT p.name FROM products p JOIN customers c ON p.id = c.id WHERE c.country = 'france'",
    "SELECT name FROM customers WHERE id NOT IN ( SELECT customer_id FROM orders JOIN items )",
    "WITH a AS ( SELECT * FROM orders ) SELECT YEAR ( placed ) , SUM ( total ) FROM a , items",
    "SELECT city FROM customers LEFT JOIN orders USING ( id ) WHERE AVG ( total ) > 2 LIMIT 1",
    "SELECT quantity FROM customers UNION SELECT price FROM ( SELECT * FROM products ) x JOIN "
    "items",
    "SELECT CONCAT ( name , city ) FROM customers WHERE country IN ( 'Paris' , 'x' ) ORDER BY "
    "total",
};

static const char scraps[] =
    "``` ```sql\n ` \n \n\nThis. <think> </think> { } \"sql\": ; ( ) , . ' \" -- /* * = é \xff 1 "
    "NULL 'France' '' SELECT WITH FROM JOIN LEFT NATURAL ON WHERE AND OR AS DISTINCT DELETE "
    "customers orders items products big_orders name id total orders.id c.name items.* weather "
    "COUNT(*) MAX(price) LEN(name) LEN() EXTRACT(YEAR strftime('%Y',placed) ILIKE DATE OVER()";

static long rounds = 2000;

static qr_strings split(qr_arena *arena, const char *text)
{
    qr_strings words = {0};
    for (char *rest = qr_copy(arena, text); rest;)
        QR_PUSH(arena, words, strsep(&rest, " "));
    return words;
}

static const char *mutate(qr_arena *arena, dice *d, const char *query)
{
    qr_strings words = split(arena, query), spare = split(arena, scraps);
    size_t percent = chance(d, 10) ? 100 : roll(d, 12);
    qr_buffer out = {arena};
    QR_EACH (word, words) {
        bool changed = chance(d, percent);
        if (changed && chance(d, 80))
            qr_putf(&out, "%s ", spare.items[roll(d, spare.count)]);
        if (!changed || chance(d, 30))
            qr_putf(&out, "%s ", *word);
    }
    return qr_buffer_text(&out);
}

static void judge(qr_asking *asking, const char *text, bool ended)
{
    qr_outline outline =
        qr_outline_read(asking->arena, asking->schema->dialect, asking->links, text, ended);
    assert_true(isfinite(qr_fit_judge(asking->arena, asking, &outline).penalty));
    if (ended)
        assert_true(isfinite(qr_revise(asking, (qr_offer){text, -1}).log_probability));
}

/* Repair gives back the query, or one that the guard accepts. Returns whether it changed it. */
static bool repair(qr_asking *asking, const char *sql)
{
    const char *mended = sql;
    qr_repair done;
    qr_query query;
    qr_error err;
    assert_ok(qr_repair_sql(asking, &mended, &done, &err), err);
    if (mended != sql && !qr_guard(asking->arena, asking->source.view, mended, &query, &err))
        fail_msg("%s\nbecame %s: %s", sql, mended, err.message);
    return mended != sql;
}

static void any_reply_is_safe_to_read(void **state)
{
    (void)state;
    dice d = {1};
    long repaired = 0;
    for (long round = 0; round < rounds; round++) {
        qr_arena arena = qr_arena_make(16 * QR_MIB);
        qr_asking *asking = ask_shop(&arena, ONE_OF(&d, questions));
        asking->steered = chance(&d, 75);
        const char *reply = mutate(&arena, &d, ONE_OF(&d, queries));
        judge(asking, reply, true);
        judge(asking, qr_copy_bytes(&arena, reply, roll(&d, strlen(reply) + 1)), false);
        const char *sql = qr_extract_sql(&arena, asking->schema->dialect, reply);
        assert_true(!sql || strstr(reply, sql));
        repaired += sql && repair(asking, sql);
        qr_arena_release(&arena);
    }
    assert_true(repaired > rounds / 10);
}

static void a_query_survives_any_wrapping(void **state)
{
    (void)state;
    static const char *const wrappings[] = {"%s", "```sql\n%s\n```",
                                            "Here it is:\n%s\n\nIt reads the tables.",
                                            "Run `%s` now.", "<think>SELECT 1</think>%s"};
    qr_arena arena = qr_arena_make(QR_GIB);
    dice d = {2};
    for (long round = 0; round < rounds; round++) {
        qr_strings words = split(&arena, ONE_OF(&d, queries));
        qr_buffer sql = {&arena};
        QR_EACH (word, words)
            qr_putf(&sql, "%s%s", *word, (const char *[]){" ", " ", "\n", "\n\n  "}[roll(&d, 4)]);
        const char *whole = qr_trim(&arena, sql.bytes);
        const char *reply = qr_format(&arena, ONE_OF(&d, wrappings), whole);
        if (!qr_equal(qr_extract_sql(&arena, &qr_dialect_sqlite, reply), whole))
            fail_msg("%s", reply);
        qr_arena_release(&arena);
    }
}

/* The arena's limit stands in for time: both grow with each pass over the text. */
static void a_long_reply_stays_cheap(void **state)
{
    (void)state;
    static const char *const pieces[] = {"SELECT 1;\nSo ", "```",    "Select a\n\n", "</think>",
                                         "x SELECT y ",    "WITH\n", "a:(",          "\n"};
    for (size_t i = 0; i < QR_COUNT(pieces); i++) {
        qr_arena arena = qr_arena_make(128 * QR_MIB);
        qr_buffer reply = {&arena};
        while (reply.length < 32 * QR_KIB)
            qr_put(&reply, pieces[i]);
        const char *sql = qr_extract_sql(&arena, &qr_dialect_sqlite, reply.bytes);
        assert_true(!sql || strstr(reply.bytes, sql));
        qr_arena_release(&arena);
    }
}

int main(int count, char **arguments)
{
    rounds = count > 1 ? strtol(arguments[1], NULL, 10) : rounds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_reply_is_safe_to_read),
        cmocka_unit_test(a_query_survives_any_wrapping),
        cmocka_unit_test(a_long_reply_stays_cheap),
    };
    return cmocka_run_group_tests(tests, open_shop, close_shop);
}
