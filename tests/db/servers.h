/* servers.h: scratch databases on the servers of scripts/test-servers, and a way to write to them.
 * Any error fails the test. */
#pragma once

#include "base/text.h"

#define POSTGRES "QUERENT_TEST_POSTGRES"
#define PGBOUNCER "QUERENT_TEST_PGBOUNCER"
#define MYSQL_SERVER "QUERENT_TEST_MYSQL"

/* Without the variable this is false, and says so; where CI is set it ends the program. */
bool server_is_there(const char *variable);
/* The URL of a new, empty database, which is dropped when the arena is released. Skips the test
 * when the server is not there. */
const char *server_database(qr_arena *arena, const char *variable);
/* The same database for a new account, `*name`, that has no rights yet. Its password is
 * "p@ss/w:rd". */
const char *server_account(qr_arena *arena, const char *url, const char **name);

/* A writable connection to a server's URL or a SQLite file, closed with the arena. */
typedef struct writer writer;
writer *writer_open(qr_arena *arena, const char *url);
/* Runs any number of statements. */
void writer_run(writer *self, const char *sql);
/* All three in one. */
void server_load(const char *url, const char *sql);
