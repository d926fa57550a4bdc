/* mysql.h: what the files of the MySQL and MariaDB driver share. */
#pragma once

#include "db/server.h"

#include <mysql.h>
#include <pthread.h>

typedef struct {
    MYSQL *handle;
    MYSQL_RES *result; /* being read */
    int socket;        /* a duplicate, which stays ours when the library closes its own */
    bool is_mariadb;
    atomic_bool has_hung_up;
    struct {
        bool is_running;
        pthread_t thread;
        int pipe[2];
        qr_stop stop;
    } watch;
} qr_mysql;

/* watch.c */

/* Makes the library's present or next read fail. */
void qr_mysql_hang_up(qr_mysql *self);
/* Hangs up once `stop` is due, unless qr_mysql_unwatch or another watch comes first. */
void qr_mysql_watch(qr_mysql *self, qr_stop stop);
void qr_mysql_unwatch(qr_mysql *self);

/* connection.c */

/* Gives up early on a server that says nothing for `greeting_ms`, unless that is 0. */
QR_CHECKED bool qr_mysql_connect(qr_call *call, double greeting_ms, qr_error *err);
void qr_mysql_disconnect(void *connection);
/* Runs one statement. `rows` may be NULL when it gives none. */
QR_CHECKED bool qr_mysql_run(qr_call *call, const char *sql, qr_rows *rows, qr_error *err);
/* The same, with all its rows going into `call->scratch`. */
QR_CHECKED bool qr_mysql_list(qr_call *call, const char *sql, qr_result *result, qr_error *err);

/* options.c */

/* Applies the URL's parameters to a handle that is not yet connected. */
QR_CHECKED bool qr_mysql_configure(MYSQL *handle, const qr_address *address, bool *needs_tls,
                                   qr_error *err);

/* values.c */

qr_type qr_mysql_type(const MYSQL_FIELD *field);
/* `value` is as it came; `spelling` holds the text of one that MySQL does not spell as we do. */
qr_value qr_mysql_value(const MYSQL_FIELD *field, qr_value value, qr_buffer *spelling);

/* describe.c */

QR_CHECKED bool qr_mysql_describe(qr_call *call, qr_progress progress, qr_schema *schema,
                                  qr_error *err);
