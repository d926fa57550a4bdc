/* servers_test.c: the catalog's queries on PostgreSQL and MariaDB. */
#include "fixture.h"

#include "db/servers.h"

static fixture *given_on(void **state, const char *server, const char *sql)
{
    fixture *f = *state;
    f->path = server_database(&f->arena, server);
    f->opened = qr_arena_child(&f->arena); /* so that it closes before the database is dropped */
    server_load(f->path, sql);
    open_catalog(f);
    return f;
}

static void check_people(fixture *f)
{
    assert_string_equal(qr_buffer_text(&f->notices), "");
    assert_string_equal(matched(f, "is zoe angry"), "Person.Full Name=Zoë; Person.mood=Angry");
    assert_string_equal(profile_of(f, "Person", "extra")->json_keys.items[0], "pet");
    assert_string_equal(profile_of(f, "Person", "born")->least, "1990-05-01");
    assert_string_equal(looked_up(f, "Person", "Full Name", "a\\'b"), "present");
    assert_string_equal(looked_up(f, "Person", "mood", "Calm"), "present");
    assert_string_equal(looked_up(f, "Person", "mood", "calm"), "spelled Calm");
    assert_string_equal(looked_up(f, "Person", "mood", "Clam"), "near Calm");
    assert_string_equal(looked_up(f, "Person", "mood", "Angry"), "absent");
}

static void postgres_is_profiled_and_searched(void **state)
{
    check_people(given_on(
        state, POSTGRES,
        "CREATE TYPE mood AS ENUM ('Calm', 'Angry');"
        "CREATE TABLE \"Person\" (\"Full Name\" text, mood mood, extra jsonb, born date, at point);"
        "INSERT INTO \"Person\" VALUES ('Zoë', 'Calm', '{\"pet\": 1}', '2001-01-01', '(1,2)'),"
        "  ('a\\''b', NULL, NULL, '1990-05-01', NULL)"));
}

static void mariadb_is_profiled_and_searched(void **state)
{
    check_people(given_on(
        state, MYSQL_SERVER,
        "CREATE TABLE Person (`Full Name` text, mood enum('Calm', 'Angry'), extra json, born date);"
        "INSERT INTO Person VALUES ('Zoë', 'Calm', '{\"pet\": 1}', '2001-01-01'),"
        "  ('a\\\\''b', NULL, NULL, '1990-05-01')"));
}

static void long_tables_are_sampled_throughout(void **state)
{
    fixture *f =
        given_on(state, POSTGRES,
                 "CREATE TABLE a AS SELECT i AS id, CASE WHEN i > 25000 THEN 'modern' END AS era"
                 "  FROM generate_series(1, 30000) i;"
                 "CREATE TABLE b AS SELECT md5(id::text)::uuid AS id, era FROM a;"
                 "ALTER TABLE a ADD PRIMARY KEY (id); ALTER TABLE b ADD PRIMARY KEY (id)");
    assert_string_equal(matched(f, "the modern ones"), "a.era=modern; b.era=modern");
}

static void a_locked_table_is_skipped_and_only_new_tables_are_sampled(void **state)
{
    fixture *f = given_on(state, POSTGRES, "CREATE TABLE a AS SELECT 'Oslo' AS city");
    server_load(f->path, "CREATE TABLE b (x text); CREATE TABLE c AS SELECT 'Lima' AS city");
    writer_run(writer_open(&f->arena, f->path), "BEGIN; LOCK TABLE b");
    open_catalog(f);
    assert_holds(qr_buffer_text(&f->notices), "public.b: it is locked or slow");
    open_catalog(f); /* for what the wait left no time for */
    assert_int_equal(f->steps, 1);
    assert_string_equal(matched(f, "Oslo or Lima"), "a.city=Oslo; c.city=Lima");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(postgres_is_profiled_and_searched),
        TEST(mariadb_is_profiled_and_searched),
        TEST(long_tables_are_sampled_throughout),
        TEST(a_locked_table_is_skipped_and_only_new_tables_are_sampled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
