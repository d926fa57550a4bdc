/* connection.c: connecting to MySQL and running statements, each until its qr_stop. */
#include "db/mysql/mysql.h"

#include <errmsg.h>
#include <fcntl.h>
#include <mysqld_error.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The library runs on a stack of its own, which must hold a TLS handshake and a name look-up. */
#define LIBRARY_STACK_BYTES (512 * QR_KIB)
#define KILL_TIMEOUT_MS 10000
#define MYSQL_QUERY_TIMEOUT 3024

/* Only the non-blocking interface shows the socket before it is connected, so that it can be
 * watched. */
static bool log_in(qr_mysql *self, const qr_address *address, qr_stop stop, double greeting_ms)
{
    MYSQL *connected;
    unsigned port = address->port ? strtoul(address->port, NULL, 10) : 0;
    int status = mysql_real_connect_start(&connected, self->handle, address->host, address->user,
                                          address->password, address->database, port, NULL, 0);
    qr_stop patience = qr_stop_within(stop, greeting_ms);
    for (;;) {
        close(self->socket); /* each of a host's addresses gets another */
        self->socket = fcntl(mysql_get_socket(self->handle), F_DUPFD_CLOEXEC, 0);
        if (!status)
            return connected && self->socket >= 0;
        bool is_ready =
            qr_socket_wait(self->socket, status & MYSQL_WAIT_READ ? POLLIN : POLLOUT, patience);
        patience = status & MYSQL_WAIT_READ ? stop : patience;
        qr_mysql_watch(self, stop);
        status = mysql_real_connect_cont(
            &connected, self->handle, is_ready ? status & ~MYSQL_WAIT_TIMEOUT : MYSQL_WAIT_TIMEOUT);
        qr_mysql_unwatch(self);
    }
}

static bool fail_to_connect(MYSQL *handle, qr_error *err)
{
    unsigned number = mysql_errno(handle);
    if (number == ER_ACCESS_DENIED_ERROR || number == ER_ACCESS_DENIED_NO_PASSWORD_ERROR) {
        qr_fail(err, QR_ERR_LOGIN, "%s", mysql_error(handle));
        return qr_hint(
            err, "Check the user, and give the password in the password setting or MYSQL_PWD.");
    }
    qr_fail(err, QR_ERR_CONNECTION, "cannot connect to MySQL: %s", mysql_error(handle));
    return qr_hint(err, "Check the URL, and that the server is running and accepts this machine.");
}

static void start_library(void)
{
    mysql_library_init(0, NULL, NULL);
}

bool qr_mysql_connect(qr_call *call, double greeting_ms, qr_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    qr_mysql *self = call->connection = calloc(1, sizeof *self);
    if (!self)
        qr_out_of_memory();
    self->socket = -1;
    self->handle = mysql_init(NULL);
    if (!self->handle ||
        mysql_options(self->handle, MYSQL_OPT_NONBLOCK, &(size_t){LIBRARY_STACK_BYTES}) != 0)
        qr_out_of_memory();
    const qr_address *address = call->address;
    bool needs_tls;
    if (!qr_mysql_configure(self->handle, address, &needs_tls, err))
        return false;

    if (!log_in(self, address, call->stop, greeting_ms))
        return fail_to_connect(self->handle, err);
    if (needs_tls && !mysql_get_ssl_cipher(self->handle)) {
        qr_fail(err, QR_ERR_CONNECTION, "the MySQL server does not offer TLS");
        return qr_hint(err, "Turn it on at the server, or leave sslmode out of the URL.");
    }
    self->is_mariadb = mariadb_connection(self->handle);
    return true;
}

void qr_mysql_disconnect(void *connection)
{
    qr_mysql *self = connection;
    qr_mysql_unwatch(self);
    if (self->result) /* freeing it reads all the remaining rows */
        qr_mysql_hang_up(self);
    mysql_free_result(self->result);
    mysql_close(self->handle);
    close(self->socket);
    free(self);
}

static bool fail_statement(qr_mysql *self, qr_error *err)
{
    const char *message = mysql_error(self->handle);
    unsigned number = mysql_errno(self->handle);
    if ((number >= CR_MIN_ERROR && number <= CR_MAX_ERROR) || number == ER_CONNECTION_KILLED ||
        qr_starts_with(mysql_sqlstate(self->handle), "08")) {
        qr_fail(err, QR_ERR_CONNECTION, "the connection to MySQL was lost: %s", message);
        return qr_hint(err, "Check that the server is running, and try again.");
    }
    switch (number) {
    case ER_STATEMENT_TIMEOUT:
    case MYSQL_QUERY_TIMEOUT:
    case ER_LOCK_WAIT_TIMEOUT:
        return qr_fail(err, QR_ERR_TIMEOUT, "%s", message);
    case ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION:
        return qr_fail(err, QR_ERR_READ_ONLY, "%s", message);
    case ER_PARSE_ERROR: {
        /* The message quotes the rest of the query, which may hold a role's rules. */
        const char *near = strstr(message, " near '");
        near = near ? near + strlen(" near '") : "";
        return qr_fail(err, QR_ERR_QUERY, "syntax error at \"%.*s\"", (int)strcspn(near, " '\n"),
                       near);
    }
    default:
        return qr_fail(err, QR_ERR_QUERY, "%s", message);
    }
}

/* Leaves the watch running. */
static bool send_statement(const qr_call *call, const char *sql, qr_error *err)
{
    qr_mysql *self = call->connection;
    qr_mysql_watch(self, call->stop);
    return mysql_query(self->handle, sql) == 0 || fail_statement(self, err);
}

static bool fetch_rows(const qr_call *call, qr_rows *rows, qr_error *err)
{
    qr_mysql *self = call->connection;
    size_t count = mysql_num_fields(self->result);
    const MYSQL_FIELD *fields = mysql_fetch_fields(self->result);
    qr_value *values = QR_NEW_ARRAY(call->scratch, qr_value, count);
    qr_buffer *spellings = QR_NEW_ARRAY(call->scratch, qr_buffer, count);
    for (size_t i = 0; i < count; i++) {
        values[i].type = qr_mysql_type(&fields[i]);
        spellings[i].arena = call->scratch;
        qr_rows_add_column(rows, fields[i].name, values[i].type);
    }
    for (MYSQL_ROW row; (row = mysql_fetch_row(self->result));) {
        const unsigned long *lengths = mysql_fetch_lengths(self->result);
        for (size_t i = 0; i < count; i++)
            values[i] = qr_mysql_value(&fields[i], (qr_value){row[i], lengths[i], values[i].type},
                                       &spellings[i]);
        if (qr_rows_add(rows, values))
            continue;
        /* sql_select_limit ends the rows here, unless the query has a larger LIMIT of its own. */
        qr_mysql_watch(self, qr_stop_within(call->stop, QR_STOP_POLL_MS));
        if (mysql_fetch_row(self->result) || mysql_errno(self->handle))
            qr_mysql_hang_up(self);
        return true;
    }
    if (!qr_stop_check(call->stop, err))
        return false;
    return !mysql_errno(self->handle) || fail_statement(self, err);
}

/* The server does not notice a closed connection until it has rows to send. One that is busy
 * gets time to take the second connection; one that is silent does not. */
static void kill_thread(const qr_call *call, unsigned long thread)
{
    const char *sql = qr_format(call->scratch, "KILL %lu", thread);
    qr_call second = {call->address, .stop = qr_stop_within((qr_stop){0}, KILL_TIMEOUT_MS)};
    qr_error ignored;
    if (qr_mysql_connect(&second, QR_CANCEL_GRACE_MS, &ignored))
        send_statement(&second, sql, &ignored);
    qr_mysql_disconnect(second.connection);
}

bool qr_mysql_run(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    qr_mysql *self = call->connection;
    unsigned long thread = mysql_thread_id(self->handle);
    bool ok = send_statement(call, sql, err);
    self->result = ok ? mysql_use_result(self->handle) : NULL;
    ok = ok && (!self->result || fetch_rows(call, rows, err));
    mysql_free_result(self->result);
    self->result = NULL;
    qr_mysql_unwatch(self);
    /* Not after a lost connection: a restarted server gives the same numbers to other people. */
    if (self->has_hung_up && rows)
        kill_thread(call, thread);
    return ok;
}

bool qr_mysql_list(qr_call *call, const char *sql, qr_result *result, qr_error *err)
{
    *result = (qr_result){0};
    return qr_mysql_run(call, sql, &(qr_rows){call->scratch, result}, err);
}
