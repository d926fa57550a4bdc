/* sqlite.h: what the files of the SQLite driver share. */
#pragma once

#include "db/driver.h"

#include <sqlite3.h>

/* sqlite.c */

/* The statement is finalised with `call->scratch`. `rest` may be NULL. */
QR_CHECKED bool qr_sqlite_prepare(qr_call *call, const char *sql, sqlite3_stmt **statement,
                                  const char **rest, qr_error *err);
/* Reports the connection's last error. */
bool qr_sqlite_fail(const qr_call *call, qr_error *err);
qr_type qr_sqlite_type(const char *declared_type);

/* describe.c */

QR_CHECKED bool qr_sqlite_describe(qr_call *call, qr_progress progress, qr_schema *schema,
                                   qr_error *err);

/* ddl.c */

/* Adds what only the CREATE statement tells: comments, generation expressions, a view's query. */
void qr_sqlite_read_ddl(qr_arena *arena, const char *ddl, qr_table *table);
