/* fixture.c: making, changing and opening the tests' database. */
#include "fixture.h"

#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static void count_step(void *context, const char *task, uint64_t done, uint64_t total)
{
    (void)task, (void)done, (void)total;
    ((fixture *)context)->steps++;
}

static void collect_notice(void *context, const char *text)
{
    qr_putf(&((fixture *)context)->notices, "%s\n", text);
}

int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    char home[] = "/tmp/querent-test-XXXXXX";
    assert_non_null(mkdtemp(home));
    setenv("QUERENT_HOME", home, 1);
    f->arena = qr_arena_make(QR_GIB);
    f->opened = qr_arena_child(&f->arena);
    f->path = qr_format(&f->arena, "%s/test.sqlite", home);
    f->progress = (qr_progress){count_step, collect_notice, f};
    scripted = (script){.prompts = {&f->arena}};
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int tear_down(void **state)
{
    fixture *f = *state;
    qr_arena_release(&f->arena);
    free(f);
    return nftw(qr_env("QUERENT_HOME"), remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void execute(fixture *f, const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(f->path, &db), SQLITE_OK);
    const char *all = qr_format(&f->arena, "PRAGMA synchronous = OFF; BEGIN; %s; COMMIT", sql);
    if (sqlite3_exec(db, all, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(db));
    sqlite3_close(db);
}

static void close_db(void *db)
{
    qr_db_close(db);
}

static void close_catalog(void *catalog)
{
    qr_catalog_close(catalog);
}

void read_schema(fixture *f)
{
    qr_arena_release(f->opened);
    f->steps = 0;
    f->notices = (qr_buffer){&f->arena};
    f->schema = (qr_schema){0};
    assert_ok(qr_db_open(&(qr_db_options){f->path}, (qr_stop){0}, &f->db, &f->err), f->err);
    qr_arena_defer(f->opened, close_db, f->db);
    assert_ok(qr_db_describe(f->db, f->opened, (qr_stop){0}, (qr_progress){0}, &f->schema, &f->err),
              f->err);
    qr_catalog_infer_joins(f->opened, &f->schema);
    assert_ok(qr_view_make(f->opened, &f->schema, f->role, f->attributes, (qr_strings){0}, &f->view,
                           &f->err),
              f->err);
}

bool try_catalog(fixture *f, qr_stop stop)
{
    read_schema(f);
    qr_catalog_options options = {f->db, &f->view, f->embedder, f->refresh};
    if (!qr_catalog_open(&options, stop, f->progress, &f->catalog, &f->err))
        return false;
    qr_arena_defer(f->opened, close_catalog, f->catalog);
    return true;
}

void open_catalog(fixture *f)
{
    assert_ok(try_catalog(f, (qr_stop){0}), f->err);
}

fixture *given(void **state, const char *sql)
{
    execute(*state, sql);
    open_catalog(*state);
    return *state;
}

const qr_table *table_named(const fixture *f, const char *name)
{
    qr_tables namesakes = qr_schema_tables_named(f->view.schema, name);
    assert_int_equal(namesakes.count, 1);
    return namesakes.items[0];
}

const qr_profile *profile_of(const fixture *f, const char *table_name, const char *column)
{
    const qr_table *table = table_named(f, table_name);
    assert_true(!column || qr_table_column(table, column));
    return qr_catalog_profile(f->catalog, table, column ? qr_table_column(table, column) : NULL);
}

const char *matched(fixture *f, const char *question)
{
    qr_matches matches = qr_catalog_match_values(f->catalog, &f->arena, question);
    qr_strings parts = {0};
    QR_EACH (match, matches)
        QR_PUSH(&f->arena, parts,
                qr_format(&f->arena, "%s.%s=%s", match->table->name, match->column->name,
                          match->value));
    return qr_join(&f->arena, parts, "; ");
}

const char *ranked(fixture *f, const char *question, size_t top)
{
    qr_tables tables;
    assert_ok(qr_catalog_rank_tables(f->catalog, &f->arena, question, top, (qr_stop){0},
                                     f->progress, &tables, &f->err),
              f->err);
    qr_strings names = {0};
    QR_EACH (table, tables)
        QR_PUSH(&f->arena, names, (*table)->name);
    return qr_join(&f->arena, names, " ");
}

const char *looked_up(fixture *f, const char *table_name, const char *column, const char *value)
{
    const qr_table *table = table_named(f, table_name);
    qr_lookup lookup;
    assert_ok(qr_catalog_look_up(f->catalog, &f->arena, table, qr_table_column(table, column),
                                 value, (qr_stop){0}, &lookup, &f->err),
              f->err);
    if (lookup.present)
        return "present";
    if (lookup.spelling)
        return qr_format(&f->arena, "spelled %s", lookup.spelling);
    return lookup.near.count
               ? qr_format(&f->arena, "near %s", qr_join(&f->arena, lookup.near, ", "))
               : "absent";
}
