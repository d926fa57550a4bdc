/* servers.c: see servers.h. */
#include "db/servers.h"

#include "base/files.h"
#include "db/driver.h"
#include "support/test.h"

#include <libpq-fe.h>
#include <mysql.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct writer {
    sqlite3 *sqlite;
    PGconn *postgres;
    MYSQL *mysql;
};

static void writer_close(void *context)
{
    writer *self = context;
    sqlite3_close(self->sqlite);
    PQfinish(self->postgres);
    mysql_close(self->mysql);
}

writer *writer_open(qr_arena *arena, const char *url)
{
    writer *self = QR_NEW(arena, writer);
    qr_arena_defer(arena, writer_close, self);
    if (qr_starts_with(url, "postgresql://")) {
        self->postgres = PQconnectdb(url);
    } else if (qr_starts_with(url, "mysql://")) {
        qr_address at;
        qr_error err;
        assert_ok(qr_address_parse(arena, &(qr_db_options){url}, &at, &err), err);
        self->mysql = mysql_init(NULL);
        mysql_options(self->mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
        if (!mysql_real_connect(self->mysql, at.host, at.user, at.password, at.database,
                                strtoul(at.port, NULL, 10), NULL, CLIENT_MULTI_STATEMENTS))
            fail_msg("%s", mysql_error(self->mysql));
    } else {
        assert_int_equal(sqlite3_open(url, &self->sqlite), SQLITE_OK);
    }
    return self;
}

void writer_run(writer *self, const char *sql)
{
    if (self->sqlite) {
        if (sqlite3_exec(self->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
            fail_msg("%s", sqlite3_errmsg(self->sqlite));
    } else if (self->postgres) {
        PQclear(PQexec(self->postgres, sql));
        if (*PQerrorMessage(self->postgres))
            fail_msg("%s", PQerrorMessage(self->postgres));
    } else {
        for (int status = mysql_query(self->mysql, sql); status == 0;
             status = mysql_next_result(self->mysql))
            mysql_free_result(mysql_store_result(self->mysql));
        if (mysql_errno(self->mysql))
            fail_msg("%s", mysql_error(self->mysql));
    }
}

void server_load(const char *url, const char *sql)
{
    qr_arena arena = qr_arena_make(QR_MIB);
    writer_run(writer_open(&arena, url), sql);
    qr_arena_release(&arena);
}

bool server_is_there(const char *variable)
{
    if (qr_env(variable))
        return true;
    fprintf(stderr, "%s is not set. Run: eval \"$(scripts/test-servers start)\"\n", variable);
    if (qr_env("CI"))
        exit(EXIT_FAILURE);
    return false;
}

static void run_last_words(void *context)
{
    const char **url_and_sql = context;
    server_load(url_and_sql[0], url_and_sql[1]);
}

static void load_on_release(qr_arena *arena, const char *url, const char *sql)
{
    const char **url_and_sql = QR_NEW_ARRAY(arena, const char *, 2);
    url_and_sql[0] = url;
    url_and_sql[1] = sql;
    qr_arena_defer(arena, run_last_words, url_and_sql);
}

static const char *new_name(qr_arena *arena)
{
    static int count;
    return qr_format(arena, "test_%d_%d", (int)getpid(), ++count);
}

const char *server_database(qr_arena *arena, const char *variable)
{
    if (!server_is_there(variable))
        skip();
    bool is_mysql = qr_equal(variable, MYSQL_SERVER);
    const char *home =
        is_mysql ? qr_env(variable) : qr_format(arena, "%s/postgres", qr_env(POSTGRES));
    const char *name = new_name(arena);
    server_load(home, qr_format(arena, "CREATE DATABASE %s", name));
    load_on_release(arena, home,
                    qr_format(arena, "DROP DATABASE %s %s", name, is_mysql ? "" : "(FORCE)"));
    return qr_format(arena, "%s/%s", qr_env(variable), name);
}

const char *server_account(qr_arena *arena, const char *url, const char **name)
{
    bool is_mysql = qr_starts_with(url, "mysql");
    *name = new_name(arena);
    server_load(url, qr_format(arena, "CREATE USER %s %s 'p@ss/w:rd'", *name,
                               is_mysql ? "IDENTIFIED BY" : "PASSWORD"));
    load_on_release(arena, url,
                    qr_format(arena,
                              is_mysql ? "DROP USER %1$s" : "DROP OWNED BY %1$s; DROP USER %1$s",
                              *name));
    return qr_format(arena, "%s://%s:p@ss/w:rd%s", is_mysql ? "mysql" : "postgresql", *name,
                     strchr(url, '@'));
}
