/* transaction.c: one read-only transaction in one round trip, cancelled when it must stop.
 *
 * Nothing is kept in the session, which behind PgBouncer is another one for each transaction.
 */
#include "db/postgres/postgres.h"

#include <poll.h>
#include <pthread.h>
#include <string.h>

#define CANCEL_AGAIN_MS 100

/* The first two make the server read text as the printer meant it; the next make it write values as
 * values.c expects. Compiling a plan cannot be interrupted. A shorter timeout of the server's
 * stays. */
static const char settings_sql[] =
    "SELECT set_config('standard_conforming_strings', 'on', true),"
    " set_config('transform_null_equals', 'off', true),"
    " set_config('DateStyle', 'ISO', true), set_config('IntervalStyle', 'iso_8601', true),"
    " set_config('extra_float_digits', '3', true), set_config('bytea_output', 'hex', true),"
    " set_config('jit', 'off', true),"
    " set_config('statement_timeout', coalesce(least(nullif($1::int, 0), nullif(1000 *"
    "  extract(epoch FROM current_setting('statement_timeout')::interval), 0)), 0)::int::text, "
    "true),"
    " set_config('search_path', coalesce(nullif($2, ''), current_setting('search_path')), true),"
    " set_config('TimeZone', coalesce(nullif($3, ''), current_setting('TimeZone')), true)";

typedef struct {
    qr_call *call;
    qr_postgres *self;
    PGresult *result; /* the latest */
    qr_value *values;
    qr_buffer *spellings;
    bool has_failed;
} exchange;

const char *qr_postgres_message(const qr_call *call)
{
    const char *message = PQerrorMessage(((qr_postgres *)call->connection)->handle);
    return qr_copy_bytes(call->scratch, message, strcspn(message, "\n"));
}

static bool fail_lost(const qr_call *call, qr_error *err)
{
    qr_fail(err, QR_ERR_CONNECTION, "the connection to PostgreSQL was lost: %s",
            qr_postgres_message(call));
    return qr_hint(err, "Check that the server is running, and try again.");
}

/* Leaves out the parts that quote the query or guess at names: those may be hidden by a role. */
static bool fail_statement(const exchange *talk, qr_error *err)
{
    const char *state = PQresultErrorField(talk->result, PG_DIAG_SQLSTATE);
    if (!state || qr_starts_with(state, "57P0") || PQstatus(talk->self->handle) == CONNECTION_BAD)
        return fail_lost(talk->call, err);
    qr_code code = qr_equal(state, "57014") || qr_equal(state, "55P03") ? QR_ERR_TIMEOUT
                   : qr_equal(state, "25006")                           ? QR_ERR_READ_ONLY
                                                                        : QR_ERR_QUERY;
    qr_fail(err, code, "%s", PQresultErrorField(talk->result, PG_DIAG_MESSAGE_PRIMARY));
    const char *hint = PQresultErrorField(talk->result, PG_DIAG_MESSAGE_HINT);
    return hint && !qr_equal(state, "42703") && qr_hint(err, "%s", hint);
}

static void clear_result(void *context)
{
    exchange *talk = context;
    PQclear(talk->result);
    talk->result = NULL;
}

/* Sets talk->result, which is NULL between statements. False when stopped or disconnected. */
static bool receive(exchange *talk, qr_stop stop)
{
    PGconn *handle = talk->self->handle;
    clear_result(talk);
    while (PQisBusy(handle)) {
        int unsent = PQflush(handle);
        if (unsent < 0 ||
            !qr_socket_wait(PQsocket(handle), POLLIN | (unsent ? POLLOUT : 0), stop) ||
            !PQconsumeInput(handle))
            return false;
    }
    talk->result = PQgetResult(handle);
    return talk->result || PQstatus(handle) == CONNECTION_OK;
}

static bool receive_end(exchange *talk, qr_stop stop)
{
    while (receive(talk, stop))
        if (PQresultStatus(talk->result) == PGRES_PIPELINE_SYNC)
            return true;
    return false;
}

static void *send_cancel(void *request)
{
    char ignored[256];
    PQcancel(request, ignored, sizeof ignored);
    PQfreeCancel(request);
    return NULL;
}

/* PQcancel blocks for as long as the server is silent, so it gets a thread. A request that arrives
 * between two statements does nothing, so it is repeated; one that is late could hit the next
 * query, so the connection is not used again. */
static void cancel(exchange *talk)
{
    talk->self->is_broken = true;
    for (int waited_ms = 0; waited_ms < QR_CANCEL_GRACE_MS; waited_ms += CANCEL_AGAIN_MS) {
        PGcancel *request = PQgetCancel(talk->self->handle);
        pthread_t thread;
        if (!request || pthread_create(&thread, NULL, send_cancel, request) != 0) {
            PQfreeCancel(request);
            return;
        }
        pthread_detach(thread);
        if (receive_end(talk, qr_stop_within((qr_stop){0}, CANCEL_AGAIN_MS)))
            return;
    }
}

/* False once the rows are full. */
static bool take_rows(exchange *talk, qr_rows *rows)
{
    const PGresult *result = talk->result;
    int count = PQnfields(result);
    if (!rows->result->columns.count) {
        talk->values = QR_NEW_ARRAY(talk->call->scratch, qr_value, count);
        talk->spellings = QR_NEW_ARRAY(talk->call->scratch, qr_buffer, count);
        for (int i = 0; i < count; i++) {
            qr_rows_add_column(rows, PQfname(result, i),
                               qr_postgres_type(talk->self, PQftype(result, i)));
            talk->spellings[i].arena = talk->call->scratch;
        }
    }
    for (int row = 0; row < PQntuples(result); row++) {
        for (int i = 0; i < count; i++) {
            const char *text = PQgetisnull(result, row, i) ? NULL : PQgetvalue(result, row, i);
            talk->values[i] =
                qr_postgres_value(talk->self, PQftype(result, i), text, &talk->spellings[i]);
        }
        if (!qr_rows_add(rows, talk->values))
            return false;
    }
    return true;
}

/* False when the exchange cannot go on: stopped, disconnected, or with more to come than fits. */
static bool receive_statement(exchange *talk, qr_rows *rows, qr_error *err)
{
    if (rows)
        PQsetSingleRowMode(talk->self->handle);
    while (receive(talk, talk->call->stop)) {
        if (!talk->result)
            return true;
        ExecStatusType status = PQresultStatus(talk->result);
        if (status == PGRES_FATAL_ERROR && !talk->has_failed)
            talk->has_failed = !fail_statement(talk, err);
        bool has_rows = rows && (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK);
        /* Past the row cap nothing more comes, because the query has that LIMIT. */
        if (has_rows && !take_rows(talk, rows) &&
            (long long)rows->result->rows.count + 1 < qr_rows_to_fetch(rows))
            return false;
    }
    talk->has_failed = talk->has_failed || !fail_lost(talk->call, err);
    return false;
}

static bool send_statement(PGconn *handle, qr_postgres_statement statement)
{
    int count = 0;
    while (statement.parameters && statement.parameters[count])
        count++;
    return PQsendQueryParams(handle, statement.sql, count, NULL, statement.parameters, NULL, NULL,
                             0);
}

static bool run_exchange(exchange *talk, const qr_postgres_statement *statements, size_t count,
                         qr_error *err)
{
    PGconn *handle = talk->self->handle;
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok = ok && send_statement(handle, statements[i]);
    if (!ok || !PQpipelineSync(handle))
        return fail_lost(talk->call, err);

    for (size_t i = 0; i < count; i++)
        ok = ok && receive_statement(talk, statements[i].rows, err);
    if (!ok || !receive_end(talk, talk->call->stop))
        cancel(talk);
    return !talk->has_failed;
}

bool qr_postgres_run(qr_call *call, const qr_postgres_statement *statements, size_t count,
                     qr_error *err)
{
    qr_postgres *self = call->connection;
    const char *settings[] = {
        qr_format(call->scratch, "%ld", qr_stop_left_ms(call->stop)),
        self->search_path ? self->search_path : "",
        call->address->time_zone ? call->address->time_zone : "",
        NULL,
    };
    const qr_postgres_statement rollback = {"ROLLBACK"};
    QR_LIST(qr_postgres_statement) all = {0};
    QR_PUSH(call->scratch, all, (qr_postgres_statement){"BEGIN READ ONLY"});
    QR_PUSH(call->scratch, all, (qr_postgres_statement){settings_sql, NULL, settings});
    for (size_t i = 0; i < count; i++)
        QR_PUSH(call->scratch, all, statements[i]);
    QR_PUSH(call->scratch, all, rollback);

    exchange *talk = QR_NEW(call->scratch, exchange);
    *talk = (exchange){call, self};
    qr_arena_defer(call->scratch, clear_result, talk);
    if (run_exchange(talk, all.items, all.count, err))
        return true;

    /* The server skipped all that followed the error. */
    qr_error ignored;
    talk->has_failed = false;
    if (err->code != QR_ERR_CONNECTION && !self->is_broken)
        run_exchange(talk, &rollback, 1, &ignored);
    return false;
}

bool qr_postgres_list(qr_call *call, const char *sql, const char *parameter, qr_result *result,
                      qr_error *err)
{
    *result = (qr_result){0};
    qr_postgres_statement statement = {sql, &(qr_rows){call->scratch, result},
                                       (const char *[]){parameter, NULL}};
    return qr_postgres_run(call, &statement, 1, err);
}
