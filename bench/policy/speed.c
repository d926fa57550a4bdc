/* speed.c: the processor time that a role costs, on made-up schemas of growing size. */
#include "sql/guard.h"

#include <stdio.h>
#include <time.h>

#define REPEATS 20000

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Ten columns. Each table refers to the one with half its number, and every tenth is a view. */
static qr_table make_table(qr_arena *arena, size_t number)
{
    qr_table table = {"main", qr_format(arena, "t%zu", number)};
    for (int i = 0; i < 10; i++)
        QR_PUSH(arena, table.columns, {qr_format(arena, "c%d", i), "INTEGER", QR_TYPE_INTEGER});
    if (number % 10 == 0) {
        table.kind = QR_VIEW;
        table.definition = qr_format(arena, "SELECT * FROM t%zu WHERE c2 > 0", number - 1);
        return table;
    }
    QR_PUSH(arena, table.primary_key, "c0");
    size_t parent = number / 2 - (number / 2 % 10 == 0 && number > 1);
    qr_foreign_key key = {.parent_schema = "main",
                          .parent_table = qr_format(arena, "t%zu", parent),
                          .parent_columns = table.primary_key};
    QR_PUSH(arena, key.columns, "c1");
    if (parent)
        QR_PUSH(arena, table.foreign_keys, key);
    return table;
}

static bool time_guard(const qr_view *view, double *us, qr_error *err)
{
    static const char sql[] = "SELECT a.c2, round(avg(b.c3), 2) FROM t3 a JOIN t7 b ON b.c1 = a.c0 "
                              "WHERE a.c4 = 7 AND b.c5 IN (SELECT c0 FROM t2) GROUP BY a.c2";
    double start = now_us();
    bool ok = true;
    for (int i = 0; ok && i < REPEATS; i++) {
        qr_arena arena = qr_arena_make(QR_GIB);
        qr_query query;
        ok = qr_guard(&arena, view, sql, &query, err);
        qr_arena_release(&arena);
    }
    *us = (now_us() - start) / REPEATS;
    return ok;
}

static bool measure(qr_arena *arena, size_t table_count, qr_error *err)
{
    qr_schema schema = {&qr_dialect_sqlite};
    QR_PUSH(arena, schema.search_path, "main");
    for (size_t number = 1; number <= table_count; number++)
        QR_PUSH(arena, schema.tables, make_table(arena, number));
    qr_schema_index(arena, &schema);
    qr_role role = {"reader"};
    QR_PUSH(arena, role.rows, {"t1", "c2 = 5"});
    QR_PUSH(arena, role.hide, "t3.c9");

    qr_view view;
    size_t bytes_before = arena->used_bytes;
    double start = now_us(), open_us, restricted_us;
    if (!qr_view_make(arena, &schema, &role, (qr_pairs){0}, (qr_strings){0}, &view, err))
        return false;
    double making_us = now_us() - start;
    if (!time_guard(&(qr_view){&schema}, &open_us, err) || !time_guard(&view, &restricted_us, err))
        return false;
    printf("%6zu tables: view made in %6.1f ms and %5.1f MB; guard %4.1f us, %4.1f us under it\n",
           table_count, making_us / 1e3, (double)(arena->used_bytes - bytes_before) / 1e6, open_us,
           restricted_us);
    return true;
}

int main(void)
{
    qr_error err;
    bool ok = true;
    for (size_t table_count = 1000; ok && table_count <= 100000; table_count *= 10) {
        qr_arena arena = qr_arena_make(4 * QR_GIB);
        ok = measure(&arena, table_count, &err);
        qr_arena_release(&arena);
    }
    if (!ok)
        (void)fprintf(stderr, "%s\n", err.message);
    return !ok;
}
