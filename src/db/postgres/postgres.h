/* postgres.h: what the files of the PostgreSQL driver share. */
#pragma once

#include "db/server.h"

#include <libpq-fe.h>

typedef struct {
    Oid array, element;
    char delimiter;
} qr_postgres_array_type;

typedef struct {
    PGconn *handle;
    bool is_broken;
    qr_arena arena;
    const char *search_path; /* as it was on connecting, with temporary tables last */
    QR_LIST(qr_postgres_array_type) array_types;
} qr_postgres;

/* transaction.c */

typedef struct {
    const char *sql;
    qr_rows *rows;                 /* NULL to ignore the result */
    const char *const *parameters; /* NULL, or ends with NULL */
} qr_postgres_statement;

/* Runs the statements in one round trip, in a read-only transaction of their own. */
QR_CHECKED bool qr_postgres_run(qr_call *call, const qr_postgres_statement *statements,
                                size_t count, qr_error *err);
/* The same for one statement, whose rows go into `call->scratch`. `parameter` may be NULL. */
QR_CHECKED bool qr_postgres_list(qr_call *call, const char *sql, const char *parameter,
                                 qr_result *result, qr_error *err);
/* The first line of libpq's last message. */
const char *qr_postgres_message(const qr_call *call);

/* values.c */

/* Types that are not built in are text. */
qr_type qr_postgres_type(const qr_postgres *self, Oid type);
/* `spelling` holds the text of a value that PostgreSQL does not spell as we do. */
qr_value qr_postgres_value(const qr_postgres *self, Oid type, const char *text,
                           qr_buffer *spelling);

/* describe.c */

QR_CHECKED bool qr_postgres_describe(qr_call *call, qr_progress progress, qr_schema *schema,
                                     qr_error *err);
