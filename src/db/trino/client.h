/* client.h: Trino's HTTP protocol: a statement is posted, and its pages are followed to the end. */
#pragma once

#include "base/http.h"
#include "base/json.h"
#include "db/driver.h"

typedef struct {
    qr_arena arena;
    qr_http *http;
    const char *label;
    const char *origin;      /* such as "https://host:443": the only place that requests go to */
    qr_http_request request; /* what each of them carries */
    char transaction[64];    /* the open one, or "" */
    bool is_silent;          /* a cancel went unanswered, so a rollback would too */
} qr_trino;

/* Sends nothing yet. Close it even on failure. */
QR_CHECKED bool qr_trino_open(qr_trino *trino, const qr_address *address, qr_error *err);
void qr_trino_close(qr_trino *trino);
/* Proves that the server answers and takes the login, without waiting in its queue. */
QR_CHECKED bool qr_trino_knock(const qr_call *call, qr_error *err);
/* Runs one statement on call->connection. One that is stopped, fails here or has more rows than
 * fit is cancelled on the server. `rows` may be NULL. */
QR_CHECKED bool qr_trino_run(const qr_call *call, const char *sql, qr_rows *rows, qr_error *err);
/* The same, keeping every row in call->arena. */
QR_CHECKED bool qr_trino_select(const qr_call *call, const char *sql, qr_result *result,
                                qr_error *err);
/* Starts a read-only transaction, which ends with the call. */
QR_CHECKED bool qr_trino_begin(const qr_call *call, qr_error *err);

/* The parts of "catalog/schema"; the schema may be NULL. */
const char *qr_trino_catalog(qr_arena *arena, const qr_address *address);
const char *qr_trino_schema(const qr_address *address);

/* values.c */

/* The family of a type as Trino spells it. */
qr_type qr_trino_type_named(const char *name);
/* A value of a page, whose column has this "typeSignature". */
qr_value qr_trino_spell(qr_arena *arena, const json_t *signature, const json_t *value);

/* describe.c */

QR_CHECKED bool qr_trino_describe(qr_call *call, qr_progress progress, qr_schema *schema,
                                  qr_error *err);
QR_CHECKED bool qr_trino_can_write(qr_call *call, bool *can_write, qr_error *err);
