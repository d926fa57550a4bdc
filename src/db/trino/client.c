/* client.c: requests, pages, errors and cancelling. */
#include "db/trino/client.h"

#include "base/files.h"

#include <stdio.h>
#include <string.h>

/* For cancelling and rolling back, which must go ahead even when the call's stop is due. */
#define FAREWELL_MS 1000
#define RETRY_MS 100
#define MAX_RETRIES 30

const char *qr_trino_catalog(qr_arena *arena, const qr_address *address)
{
    return qr_copy_bytes(arena, address->database, strcspn(address->database, "/"));
}

const char *qr_trino_schema(const qr_address *address)
{
    const char *slash = strchr(address->database, '/');
    return slash && slash[1] ? slash + 1 : address->schemas.count ? *address->schemas.items : NULL;
}

static bool check_address(const qr_address *address, qr_error *err)
{
    if (!address->host || !address->database || *address->database == '/' ||
        strpbrk(address->host, ",/?#@ ")) {
        qr_fail(err, QR_ERR_INPUT, "a Trino URL needs one host and a catalog");
        return qr_hint(err, "Write it as trino://user@host:8080/catalog/schema.");
    }
    QR_EACH (option, address->parameters) {
        const char *name = option->name, *value = option->value;
        if (qr_equal(name, "sslrootcert") ||
            (qr_equal_caseless(name, "ssl") &&
             (qr_equal(value, "true") || qr_equal(value, "false"))) ||
            (qr_equal(name, "auth") && (qr_equal(value, "token") || qr_equal(value, "password"))))
            continue;
        qr_fail(err, QR_ERR_INPUT, "the Trino URL's option \"%s\" is unknown or has a wrong value",
                name);
        return qr_hint(err, "The options are ssl=true|false, sslrootcert=FILE and auth=token, "
                            "which sends the password as a bearer token.");
    }
    return true;
}

static void add_header(qr_trino *trino, const char *name, const char *value)
{
    if (value)
        QR_PUSH(&trino->arena, trino->request.headers,
                qr_format(&trino->arena, "%s: %s", name, value));
}

static bool choose_origin(qr_trino *trino, const qr_address *address, qr_error *err)
{
    const char *ssl = qr_address_parameter(address, "ssl");
    ssl = ssl ? ssl : qr_address_parameter(address, "SSL"); /* as JDBC spells it */
    trino->request.ca_file = qr_address_parameter(address, "sslrootcert");
    bool uses_tls = ssl ? qr_equal(ssl, "true")
                        : address->password || trino->request.ca_file ||
                              qr_equal(address->port, "443") || qr_equal(address->port, "8443");
    if (address->password && !uses_tls) {
        qr_fail(err, QR_ERR_INPUT, "a password or a token goes to Trino only over TLS");
        return qr_hint(err, "Remove ssl=false, or the password.");
    }
    trino->origin =
        qr_format(&trino->arena, strchr(address->host, ':') ? "%s://[%s]:%s" : "%s://%s:%s",
                  uses_tls ? "https" : "http", address->host,
                  address->port ? address->port
                  : uses_tls    ? "443"
                                : "8080");
    return true;
}

bool qr_trino_open(qr_trino *trino, const qr_address *address, qr_error *err)
{
    trino->arena = qr_arena_make(QR_MIB);
    trino->label = qr_address_label(&trino->arena, address);
    if (!check_address(address, err) || !choose_origin(trino, address, err))
        return false;

    const char *user = address->user;
    if (address->password && qr_equal(qr_address_parameter(address, "auth"), "token")) {
        add_header(trino, "Authorization",
                   qr_format(&trino->arena, "Bearer %s", address->password));
    } else if (address->password) {
        trino->request.user = user;
        trino->request.password = address->password;
        user = NULL; /* the server may map the login to another name */
    } else if (!user) {
        user = qr_env("USER") ? qr_env("USER") : "querent";
    }
    add_header(trino, "X-Trino-User", user);
    add_header(trino, "X-Trino-Source", "querent");
    add_header(trino, "X-Trino-Catalog", qr_trino_catalog(&trino->arena, address));
    add_header(trino, "X-Trino-Schema", qr_trino_schema(address));
    add_header(trino, "X-Trino-Time-Zone", address->time_zone);
    /* Without it, times are rounded to milliseconds. */
    add_header(trino, "X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME");
    add_header(trino, "Content-Type", "text/plain; charset=utf-8");
    return qr_http_open(&trino->http, err);
}

void qr_trino_close(qr_trino *trino)
{
    qr_http_close(trino->http);
    qr_arena_release(&trino->arena);
}

static bool fail_status(const qr_trino *trino, const qr_http_response *response, qr_error *err)
{
    const char *body = qr_buffer_text(&response->body);
    int length = *body == '<' ? 0 : (int)QR_MIN(strcspn(body, "\r\n"), 200);
    bool is_refusal = response->status == 401 || response->status == 403;
    qr_fail(err, is_refusal ? QR_ERR_LOGIN : QR_ERR_CONNECTION, "%s %s (HTTP %ld)%s%.*s",
            trino->label, is_refusal ? "refuses the login" : "refuses the request",
            response->status, length ? ": " : "", length, body);
    return qr_hint(err, is_refusal
                            ? "Check the user, and the password or the token."
                            : "Check that this is a Trino server's port, and the time zone.");
}

/* Gateways in front of Trino ask for patience with these. */
static bool is_busy(long status)
{
    return status == 429 || (status >= 502 && status <= 504);
}

static bool fetch_page(qr_trino *trino, qr_arena *arena, const qr_http_request *request,
                       json_t **page, qr_error *err)
{
    qr_http_response response;
    for (int retries = 0;; retries++) {
        if (!qr_http_send(trino->http, arena, request, &response, err)) {
            if (err->code != QR_ERR_NETWORK)
                return false;
            qr_fail(err, QR_ERR_CONNECTION, "cannot reach %s: %s", trino->label, err->message);
            return qr_hint(err,
                           "Check the host and the port, and the options ssl and sslrootcert.");
        }
        if (!is_busy(response.status) || retries == MAX_RETRIES)
            break;
        if (!qr_stop_sleep(request->stop, RETRY_MS, err))
            return false;
    }
    if (response.status != 200)
        return fail_status(trino, &response, err);
    const char *started = qr_http_header(trino->http, "X-Trino-Started-Transaction-Id");
    if (started)
        snprintf(trino->transaction, sizeof trino->transaction, "%s", started);
    if (qr_json_parse(arena, response.body.bytes, response.body.length, "the reply", page, err) &&
        qr_json_text(*page, "id"))
        return true;
    qr_fail(err, QR_ERR_CONNECTION, "%s does not answer as Trino does", trino->label);
    return qr_hint(err, "Check the host and the port.");
}

static bool fail_query(const json_t *error, qr_error *err)
{
    static const struct {
        const char *name;
        qr_code code;
    } codes[] = {
        {"EXCEEDED_TIME_LIMIT", QR_ERR_TIMEOUT},    {"READ_ONLY_VIOLATION", QR_ERR_READ_ONLY},
        {"SERVER_STARTING_UP", QR_ERR_CONNECTION},  {"SERVER_SHUTTING_DOWN", QR_ERR_CONNECTION},
        {"UNKNOWN_TRANSACTION", QR_ERR_CONNECTION},
    };
    qr_code code = QR_ERR_QUERY;
    for (size_t i = 0; i < QR_COUNT(codes); i++)
        code = qr_equal(codes[i].name, qr_json_text(error, "errorName")) ? codes[i].code : code;
    const char *message = qr_json_text(error, "message");
    /* "line 1:8: " counts in the text as it ran, which the caller has not seen. */
    if (message && qr_starts_with(message, "line ") && strstr(message, ": "))
        message = strstr(message, ": ") + 2;
    return qr_fail(err, code, "%s", message ? message : "Trino failed without giving a reason");
}

/* False once the result is full. */
static bool add_page(qr_arena *arena, const json_t *page, qr_rows *rows)
{
    const json_t *columns = json_object_get(page, "columns"), *data = json_object_get(page, "data");
    if (!rows->result->columns.count) {
        for (size_t i = 0; i < json_array_size(columns); i++) {
            const json_t *column = json_array_get(columns, i);
            const char *name = qr_json_text(column, "name"), *type = qr_json_text(column, "type");
            qr_rows_add_column(rows, name ? name : "", qr_trino_type_named(type));
        }
    }
    qr_value *values = QR_NEW_ARRAY(arena, qr_value, rows->result->columns.count);
    for (size_t row = 0; row < json_array_size(data); row++) {
        for (size_t i = 0; i < rows->result->columns.count; i++)
            values[i] =
                qr_trino_spell(arena, json_object_get(json_array_get(columns, i), "typeSignature"),
                               json_array_get(json_array_get(data, row), i));
        if (!qr_rows_add(rows, values))
            return false;
    }
    return true;
}

/* A statement that the server may still be running. */
typedef struct {
    qr_trino *trino;
    const char *next_url; /* NULL when it is over */
    qr_arena scratch;     /* for cancelling, when other arenas may be exhausted */
} statement;

static bool send_cancel(void *context, qr_error *err)
{
    statement *running = context;
    qr_http_request request = running->trino->request;
    request.method = "DELETE";
    request.url = running->next_url;
    request.stop = qr_stop_within((qr_stop){0}, FAREWELL_MS);
    qr_http_response response;
    return qr_http_send(running->trino->http, &running->scratch, &request, &response, err);
}

/* If this fails, the server's own time limit remains. */
static void cancel(void *context)
{
    statement *running = context;
    if (running->next_url)
        running->trino->is_silent = !qr_protect(send_cancel, running, &(qr_error){0});
    qr_arena_release(&running->scratch);
}

/* Only the path is taken from the server, so that credentials reach no other host. */
static const char *next_url(const qr_trino *trino, qr_arena *arena, const json_t *page)
{
    const char *given = qr_json_text(page, "nextUri");
    if (!given)
        return NULL;
    const char *host = strstr(given, "://"), *path = host ? strchr(host + 3, '/') : NULL;
    return qr_format(arena, "%s%s", trino->origin, path ? path : "/");
}

static qr_http_request first_request(const qr_call *call, qr_arena *arena, const char *sql)
{
    const qr_trino *trino = call->connection;
    qr_http_request request = trino->request;
    request.url = qr_format(arena, "%s/v1/statement", trino->origin);
    request.body = sql;
    request.stop = call->stop;
    request.headers.capacity = request.headers.count; /* so that pushing makes a copy */
    QR_PUSH(arena, request.headers,
            qr_format(arena, "X-Trino-Transaction-Id: %s",
                      *trino->transaction ? trino->transaction : "NONE"));
    if (call->stop.deadline_ms)
        QR_PUSH(arena, request.headers,
                qr_format(arena, "X-Trino-Session: query_max_run_time=%.0fms",
                          QR_MAX(1, call->stop.deadline_ms - qr_now_ms() + 1)));
    return request;
}

static statement *cancel_on_release(qr_arena *arena, qr_trino *trino)
{
    statement *running = QR_NEW(arena, statement);
    *running = (statement){trino, .scratch = qr_arena_make(QR_MIB)};
    qr_arena_defer(arena, cancel, running);
    return running;
}

/* Trino queues a statement only when its second page is asked for. */
bool qr_trino_knock(const qr_call *call, qr_error *err)
{
    qr_trino *trino = call->connection;
    qr_arena *arena = qr_arena_child(call->scratch);
    statement *running = cancel_on_release(arena, trino);
    qr_http_request request = first_request(call, arena, "SELECT 1");
    json_t *page;
    bool ok = fetch_page(trino, arena, &request, &page, err);
    running->next_url = ok ? next_url(trino, arena, page) : NULL;
    qr_arena_release(arena);
    return ok;
}

static bool follow(const qr_call *call, qr_arena *arena, const char *sql, qr_rows *rows,
                   qr_error *err)
{
    qr_trino *trino = call->connection;
    statement *running = cancel_on_release(arena, trino);
    qr_http_request request = first_request(call, arena, sql);
    for (qr_arena *per_page = qr_arena_child(arena); request.url; qr_arena_release(per_page)) {
        json_t *page;
        if (!fetch_page(trino, per_page, &request, &page, err))
            return false;
        request.url = running->next_url = next_url(trino, arena, page);
        request.body = NULL;
        if (json_is_object(json_object_get(page, "error")))
            return fail_query(json_object_get(page, "error"), err);
        if (rows && !add_page(per_page, page, rows))
            break;
    }
    return true;
}

bool qr_trino_run(const qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    qr_arena *arena = qr_arena_child(call->scratch);
    bool ok = follow(call, arena, sql, rows, err);
    qr_arena_release(arena);
    return ok;
}

bool qr_trino_select(const qr_call *call, const char *sql, qr_result *result, qr_error *err)
{
    *result = (qr_result){0};
    return qr_trino_run(call, sql, &(qr_rows){call->arena, result}, err);
}

static bool send_rollback(void *call, qr_error *err)
{
    return qr_trino_run(call, "ROLLBACK", NULL, err);
}

/* If this fails, the server drops the idle transaction after some minutes. */
static void roll_back(void *context)
{
    qr_trino *trino = context;
    qr_arena scratch = qr_arena_make(16 * QR_MIB);
    qr_call call = {NULL, trino, &scratch, &scratch, qr_stop_within((qr_stop){0}, FAREWELL_MS)};
    if (*trino->transaction && !trino->is_silent)
        trino->is_silent = !qr_protect(send_rollback, &call, &(qr_error){0});
    qr_arena_release(&scratch);
    *trino->transaction = '\0';
}

bool qr_trino_begin(const qr_call *call, qr_error *err)
{
    qr_trino *trino = call->connection;
    trino->is_silent = false;
    qr_arena_defer(call->scratch, roll_back, trino);
    return qr_trino_run(call, "START TRANSACTION READ ONLY", NULL, err) &&
           (*trino->transaction ||
            qr_fail(err, QR_ERR_CONNECTION, "%s did not start a transaction", trino->label));
}
