/* sqlite_test.c: SQLite files as they are found in the wild. */
#include "db/servers.h"
#include "db/summary.h"

#include "sql/guard.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static fixture *opened(void **state, const char *sql)
{
    fixture *f = *state;
    server_load(fixture_path(f, "a.db"), sql);
    assert_ok(fixture_open(f, fixture_path(f, "a.db")), f->err);
    return f;
}

static size_t count_files(fixture *f, const char *pattern)
{
    glob_t found;
    size_t count = glob(fixture_path(f, pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void refuses_what_is_no_database(void **state)
{
    fixture *f = *state;
    assert_fails(fixture_open(f, fixture_path(f, "missing.db")), f->err, QR_ERR_NOT_FOUND);
    assert_int_equal(count_files(f, "missing*"), 0);
    assert_fails(fixture_open(f, fixture_write(f, "empty.db", "")), f->err, QR_ERR_NOT_DATABASE);
    assert_fails(fixture_open(f, fixture_write(f, "text.db", qr_format(&f->arena, "%200s", "x"))),
                 f->err, QR_ERR_NOT_DATABASE);
    mkfifo(fixture_path(f, "pipe.db"), 0600);
    assert_fails(fixture_open(f, fixture_path(f, "pipe.db")), f->err, QR_ERR_NOT_DATABASE);

    const char *path = fixture_path(f, "cut.db");
    server_load(path, "CREATE TABLE t (a)");
    assert_int_equal(truncate(path, 200), 0);
    assert_fails(fixture_open(f, path), f->err, QR_ERR_NOT_DATABASE);
}

static void refuses_querents_own_state(void **state)
{
    fixture *f = *state;
    const char *path = fixture_path(f, "state.db");
    server_load(path, qr_format(&f->arena, "PRAGMA application_id = %d; CREATE TABLE keys (a)",
                                QR_SQLITE_APPLICATION_ID));
    assert_fails(fixture_open(f, path), f->err, QR_ERR_NOT_DATABASE);
    assert_contains(f->err.message, "own state");
}

static void opens_a_file_with_an_odd_name(void **state)
{
    fixture *f = *state;
    const char *path = fixture_path(f, "50%25 #1?mode=rwc é.db");
    server_load(path, "CREATE TABLE t AS SELECT 1");
    assert_ok(fixture_open(f, path), f->err);
    assert_string_equal(fixture_rows(f, "SELECT * FROM t"), "1");
}

static void allows_nothing_but_reading(void **state)
{
    fixture *f = opened(state, "CREATE TABLE t_node (a)");
    const char *refused[] = {
        qr_format(&f->arena, "ATTACH '%s' AS b", fixture_path(f, "b.db")),
        qr_format(&f->arena, "VACUUM INTO '%s'", fixture_path(f, "b.db")),
        "PRAGMA journal_mode = WAL",
        "CREATE TEMP TABLE u (a)",
        "BEGIN",
        "DELETE FROM t_node RETURNING a",
        "SELECT * FROM pragma_database_list",
        "SELECT load_extension('x')",
        "SELECT fts3_tokenizer('simple')",
        "",
    };
    for (size_t i = 0; i < QR_COUNT(refused); i++) {
        qr_result result;
        if (fixture_query(f, refused[i], (qr_limits){0}, &result))
            fail_msg("ran: %s", refused[i]);
    }
    assert_int_equal(count_files(f, "*.db*"), 1);
}

static void leaves_no_side_files_and_sees_later_writes(void **state)
{
    fixture *f = opened(state, "PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1 AS a");
    const char *path = fixture_path(f, "a.db"), *version = qr_db_data_version(f->db, &f->arena);
    assert_string_equal(fixture_rows(f, "SELECT sum(a) FROM t"), "1");
    assert_int_equal(count_files(f, "a.db*"), 1);
    assert_string_equal(qr_db_data_version(f->db, &f->arena), version);

    writer *other = writer_open(&f->arena, path);
    writer_run(other, "INSERT INTO t VALUES (2)");
    assert_string_equal(fixture_rows(f, "SELECT sum(a) FROM t"), "3");
    assert_string_not_equal(qr_db_data_version(f->db, &f->arena), version);
    writer_run(other, "INSERT INTO t VALUES (4)");
    assert_string_equal(fixture_rows(f, "SELECT sum(a) FROM t"), "7");
}

static void copy_file(fixture *f, const char *from, const char *to)
{
    qr_buffer bytes = {&f->arena};
    assert_ok(qr_file_read(fixture_path(f, from), QR_MIB, &bytes, &f->err), f->err);
    assert_ok(qr_file_write(fixture_path(f, to), bytes.bytes, bytes.length, &f->err), f->err);
    chmod(fixture_path(f, to), 0444);
}

static void reads_a_copied_log_in_a_read_only_folder(void **state)
{
    fixture *f = *state;
    writer_run(writer_open(&f->arena, fixture_path(f, "a.db")),
               "PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 7");
    copy_file(f, "a.db", "copy.db");
    copy_file(f, "a.db-wal", "copy.db-wal");
    chmod(f->folder, 0555);
    assert_ok(fixture_open(f, fixture_path(f, "copy.db")), f->err);
    assert_string_equal(fixture_rows(f, "SELECT * FROM t"), "7");
    assert_ok(fixture_open(f, fixture_path(f, "copy.db")), f->err);
    assert_string_equal(fixture_rows(f, "SELECT * FROM t"), "7");
    assert_int_equal(count_files(f, "copy.db*"), 2);
    chmod(f->folder, 0700);
}

static void follows_a_file_that_is_replaced(void **state)
{
    fixture *f = opened(state, "CREATE TABLE t AS SELECT 1");
    server_load(fixture_path(f, "b.db"), "CREATE TABLE t AS SELECT 2");
    rename(fixture_path(f, "b.db"), fixture_path(f, "a.db"));
    assert_string_equal(fixture_rows(f, "SELECT * FROM t"), "2");
}

static void waits_for_a_lock_only_until_the_deadline(void **state)
{
    fixture *f = opened(state, "CREATE TABLE t (a)");
    writer_run(writer_open(&f->arena, fixture_path(f, "a.db")), "BEGIN EXCLUSIVE");
    qr_result result;
    assert_fails(
        fixture_query(f, "SELECT * FROM t", (qr_limits){qr_stop_within((qr_stop){0}, 50)}, &result),
        f->err, QR_ERR_TIMEOUT);
}

static void skips_what_is_broken(void **state)
{
    fixture *f = opened(
        state, "CREATE TABLE good (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE TABLE gone (a);"
               "CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone; CREATE TABLE "
               "\"caf\xe9\" (a); ANALYZE;"
               "PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES ('table', 'vectors', "
               "'vectors', 0,"
               " 'CREATE VIRTUAL TABLE vectors USING missing_module(a)')");
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "good");
    assert_contains(f->notices.bytes, "Skipped broken: no such table");
    assert_contains(f->notices.bytes, "Skipped vectors: no such module");
    assert_contains(f->notices.bytes, "Skipped caf?");
}

static void reads_virtual_tables_without_their_shadows(void **state)
{
    fixture *f = opened(
        state, "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red fox');"
               "CREATE VIRTUAL TABLE older USING fts4(body); INSERT INTO older VALUES ('blue fox');"
               "CREATE VIRTUAL TABLE spans USING rtree(id, low, high); INSERT INTO spans VALUES "
               "(1, 2, 3)");
    assert_values(f, {"body FROM notes WHERE notes MATCH 'fox'", "text: red fox"},
                  {"body FROM older WHERE older MATCH 'fox'", "text: blue fox"},
                  {"id FROM spans", "integer: 1"}, {"value FROM json_each('[5]')", "integer: 5"});
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_names(f, &schema), "notes older spans");
    assert_string_equal(table_summary(f, table_named(&schema, "notes")), "body unknown");
    assert_int_equal(table_named(&schema, "notes")->kind, QR_MATERIALISED_VIEW);
}

static void the_guard_knows_which_functions_this_version_has(void **state)
{
    fixture *f = opened(state, "CREATE TABLE t (a)");
    qr_schema schema = fixture_describe(f);
    const char *const queries[] = {
        "SELECT concat('a', 'b')",
        "SELECT if(1, 2, 3)",
        "SELECT string_agg(a, ',') FROM t",
        "SELECT unistr('a')",
        "SELECT iif(1, 2, 3), coalesce(1, 2), CURRENT_DATE, rank() OVER ()",
    };
    for (size_t i = 0; i < QR_COUNT(queries); i++) {
        qr_query query;
        qr_result result;
        assert_int_equal(
            qr_guard(&f->arena, &(qr_view){.schema = &schema}, queries[i], &query, &f->err),
            fixture_query(f, queries[i], (qr_limits){0}, &result));
    }
}

static void mends_foreign_keys(void **state)
{
    fixture *f = opened(
        state,
        "CREATE TABLE Parent (Id INTEGER PRIMARY KEY, Code TEXT UNIQUE); CREATE TABLE keyless (a);"
        "CREATE UNIQUE INDEX folded ON Parent (lower(Code));"
        "CREATE TABLE child (a REFERENCES PARENT, b REFERENCES parent (CODE), c REFERENCES nowhere,"
        " d REFERENCES keyless, e REFERENCES parent (missing), FOREIGN KEY (A) REFERENCES parent "
        "(id))");
    qr_schema schema = fixture_describe(f);
    assert_string_equal(table_summary(f, table_named(&schema, "Parent")),
                        "Id integer!, Code text; key Id; unique Code");
    assert_string_equal(strchr(table_summary(f, table_named(&schema, "child")), ';'),
                        "; a -> Parent(Id); b -> Parent(Code)");
}

static void reads_comments_and_definitions(void **state)
{
    fixture *f =
        opened(state, "CREATE TABLE \"a (\" ( -- Lines of an order\n"
                      "  \"unit \"\"price\" DECIMAL(9, 2) DEFAULT ')', -- In euros\n"
                      "  /* Before tax */\n"
                      "  [total] REAL GENERATED ALWAYS AS (round(\"unit \"\"price\" * 2)) STORED,\n"
                      "  plain TEXT,\n"
                      "  UNIQUE (plain) -- Not a column's\n"
                      ");"
                      "CREATE VIEW \"as\" (as_of) AS SELECT plain AS p FROM \"a (\"");
    qr_schema schema = fixture_describe(f);
    const qr_table *table = table_named(&schema, "a (");
    assert_string_equal(table->comment, "Lines of an order");
    assert_string_equal(table->columns.items[0].comment, "In euros");
    assert_string_equal(table->columns.items[1].comment, "Before tax");
    assert_string_equal(table->columns.items[1].generation, "round(\"unit \"\"price\" * 2)");
    assert_null(table->columns.items[2].comment);
    assert_null(table->columns.items[2].generation);
    assert_string_equal(table_named(&schema, "as")->definition, "SELECT plain AS p FROM \"a (\"");
}

static void values_keep_their_own_types(void **state)
{
    fixture *f =
        opened(state, "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1), (1.5), ('n/a'), (x''),"
                      " (CAST(x'61ff0062' AS TEXT)), (9e999)");
    qr_result result;
    assert_ok(fixture_query(f, "SELECT a FROM t", (qr_limits){0}, &result), f->err);
    const qr_value expected[] = {
        {"1", 1, QR_TYPE_INTEGER}, {"1.5", 3, QR_TYPE_FLOAT},  {"n/a", 3, QR_TYPE_TEXT},
        {"\\x", 2, QR_TYPE_BYTES}, {"a?\0b", 4, QR_TYPE_TEXT}, {"Infinity", 8, QR_TYPE_FLOAT},
    };
    for (size_t i = 0; i < QR_COUNT(expected); i++) {
        assert_int_equal(result.rows.items[i]->type, expected[i].type);
        assert_int_equal(result.rows.items[i]->length, expected[i].length);
        assert_memory_equal(result.rows.items[i]->text, expected[i].text, expected[i].length + 1);
    }
    assert_fails(fixture_query(f, "SELECT zeroblob(900000000)", (qr_limits){0}, &result), f->err,
                 QR_ERR_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(refuses_what_is_no_database),
        FIXTURE_TEST(refuses_querents_own_state),
        FIXTURE_TEST(opens_a_file_with_an_odd_name),
        FIXTURE_TEST(allows_nothing_but_reading),
        FIXTURE_TEST(leaves_no_side_files_and_sees_later_writes),
        FIXTURE_TEST(reads_a_copied_log_in_a_read_only_folder),
        FIXTURE_TEST(follows_a_file_that_is_replaced),
        FIXTURE_TEST(waits_for_a_lock_only_until_the_deadline),
        FIXTURE_TEST(skips_what_is_broken),
        FIXTURE_TEST(reads_virtual_tables_without_their_shadows),
        FIXTURE_TEST(the_guard_knows_which_functions_this_version_has),
        FIXTURE_TEST(mends_foreign_keys),
        FIXTURE_TEST(reads_comments_and_definitions),
        FIXTURE_TEST(values_keep_their_own_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
