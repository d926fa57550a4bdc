/* postgres.c: PostgreSQL through libpq, which also reads .pgpass, service files and PG* variables.
 */
#include "db/postgres/postgres.h"

#include "base/json.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* The planner's cost for handling one row. */
#define ROW_COST 0.01

static const char search_path_sql[] =
    "SELECT concat(string_agg(quote_ident(name) || ', ', '' ORDER BY place), 'pg_temp')"
    " FROM unnest(current_schemas(false)) WITH ORDINALITY AS path(name, place)"
    " WHERE NOT starts_with(name, 'pg_temp_')";

/* Arrays of rows are left out: there is one for each table. */
static const char array_types_sql[] =
    "SELECT typarray, coalesce(nullif(typbasetype, 0), oid), typdelim FROM pg_catalog.pg_type"
    " WHERE typarray <> 0 AND typtype <> 'c'";

static const char can_write_sql[] =
    "SELECT EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolname = current_user AND rolsuper)"
    " OR EXISTS (SELECT FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p', 'f', 'v')"
    "  AND relnamespace <> 'pg_catalog'::regnamespace AND has_schema_privilege(relnamespace, "
    "'USAGE')"
    "  AND (has_table_privilege(oid, 'DELETE, TRUNCATE')"
    "   OR has_any_column_privilege(oid, 'INSERT, UPDATE')))";

/* The planner takes a table that was never analysed to have at least ten pages. */
static const char has_guessed_size_sql[] =
    "SELECT EXISTS (SELECT FROM pg_catalog.pg_class"
    " WHERE relname IN (SELECT json_array_elements_text($1::json)) AND relkind = 'r'"
    " AND reltuples <= 0 AND pg_relation_size(oid) < 10 * current_setting('block_size')::int)";

static PGconn *start_connecting(const qr_call *call)
{
    const qr_address *address = call->address;
    const qr_parameter parts[] = {
        {"host", address->host},       {"port", address->port},
        {"user", address->user},       {"password", address->password},
        {"dbname", address->database}, {"fallback_application_name", "querent"},
        {"client_encoding", "UTF8"},   {NULL},
    };
    size_t given = address->parameters.count, count = given + QR_COUNT(parts);
    const char **names = QR_NEW_ARRAY(call->scratch, const char *, count);
    const char **values = QR_NEW_ARRAY(call->scratch, const char *, count);
    for (size_t i = 0; i < count; i++) {
        qr_parameter parameter = i < given ? address->parameters.items[i] : parts[i - given];
        names[i] = parameter.name;
        values[i] = parameter.value;
    }
    return PQconnectStartParams(names, values, false);
}

static bool fail_to_connect(const qr_call *call, qr_error *err)
{
    PGconn *handle = ((qr_postgres *)call->connection)->handle;
    const char *all = PQerrorMessage(handle);
    if (PQconnectionNeedsPassword(handle) || strstr(all, " 28P01: ") ||
        (PQconnectionUsedPassword(handle) && strstr(all, "authentication failed"))) {
        qr_fail(err, QR_ERR_LOGIN, "PostgreSQL %s for user \"%s\"",
                PQconnectionNeedsPassword(handle) ? "needs a password" : "refused the password",
                PQuser(handle));
        return qr_hint(err, "Give it in the password setting, PGPASSWORD or ~/.pgpass.");
    }
    qr_fail(err, QR_ERR_CONNECTION, "cannot connect to PostgreSQL: %s", qr_postgres_message(call));
    return qr_hint(err, "Check the URL, and that the server is running and accepts this machine.");
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

static bool learn_session(qr_call *call, qr_error *err)
{
    qr_postgres *self = call->connection;
    qr_result path = {0}, arrays = {0};
    const qr_postgres_statement statements[] = {
        {search_path_sql, &(qr_rows){&self->arena, &path}},
        {array_types_sql, &(qr_rows){call->scratch, &arrays}},
    };
    if (!qr_postgres_run(call, statements, QR_COUNT(statements), err))
        return false;
    self->search_path = path.rows.items[0]->text;
    QR_EACH (row, arrays.rows)
        QR_PUSH(&self->arena, self->array_types,
                (qr_postgres_array_type){strtoul((*row)[0].text, NULL, 10),
                                         strtoul((*row)[1].text, NULL, 10), *(*row)[2].text});
    return true;
}

static bool postgres_connect(qr_call *call, qr_error *err)
{
    qr_postgres *self = call->connection = calloc(1, sizeof *self);
    if (!self)
        qr_out_of_memory();
    self->handle = start_connecting(call);
    if (!self->handle)
        qr_out_of_memory();
    self->arena = qr_arena_make(64 * QR_MIB);
    PQsetNoticeProcessor(self->handle, ignore_notice, NULL);
    PQsetErrorVerbosity(self->handle, PQERRORS_VERBOSE); /* for the code, in any language */

    for (PostgresPollingStatusType status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;
         status = PQconnectPoll(self->handle)) {
        int events = status == PGRES_POLLING_READING ? POLLIN : POLLOUT;
        if (PQstatus(self->handle) == CONNECTION_BAD ||
            !qr_socket_wait(PQsocket(self->handle), events, call->stop))
            return fail_to_connect(call, err);
    }
    if (PQserverVersion(self->handle) < 120000) {
        qr_fail(err, QR_ERR_UNSUPPORTED, "this server speaks PostgreSQL %d, which is not supported",
                PQserverVersion(self->handle) / 10000);
        return qr_hint(err, "Use PostgreSQL 12 or later.");
    }
    PQsetErrorVerbosity(self->handle, PQERRORS_TERSE);
    PQsetnonblocking(self->handle, true);
    PQenterPipelineMode(self->handle);
    return learn_session(call, err);
}

static void postgres_disconnect(void *connection)
{
    qr_postgres *self = connection;
    PQfinish(self->handle);
    qr_arena_release(&self->arena);
    free(self);
}

static bool postgres_is_usable(void *connection)
{
    const qr_postgres *self = connection;
    return !self->is_broken && PQtransactionStatus(self->handle) == PQTRANS_IDLE;
}

static void postgres_complete_address(const qr_call *call, qr_address *address)
{
    PGconn *handle = ((qr_postgres *)call->connection)->handle;
    address->host = address->host ? address->host : PQhost(handle);
    address->port = address->port ? address->port : PQport(handle);
    address->user = PQuser(handle);
    address->database = PQdb(handle);
}

static bool explain(qr_call *call, const char *sql, qr_result *plan, qr_error *err)
{
    return qr_postgres_list(call, qr_format(call->scratch, "EXPLAIN (FORMAT JSON) (%s\n)", sql),
                            NULL, plan, err);
}

static double total_cost(const json_t *node)
{
    return json_number_value(json_object_get(node, "Total Cost"));
}

/* The cost of reading each of the plan's sources once. Collects the names of their tables. */
static double input_cost(const json_t *node, json_t *tables)
{
    const json_t *children = json_object_get(node, "Plans");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(children); i++)
        sum += input_cost(json_array_get(children, i), tables);
    json_array_append(tables, json_object_get(node, "Relation Name"));
    return json_array_size(children) ? sum : total_cost(node);
}

static bool check_cost(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    qr_result result;
    json_t *plans, *tables = qr_json_keep(call->scratch, json_array());
    if (!explain(call, sql, &result, err))
        return false;
    qr_value text = result.rows.items[0][0];
    if (!qr_json_parse(call->scratch, text.text, text.length, "the plan", &plans, err))
        return false;
    const json_t *root = json_object_get(json_array_get(plans, 0), "Plan");
    if (qr_cost_check(total_cost(root) / ROW_COST, input_cost(root, tables) / ROW_COST, err))
        return true;

    qr_buffer names = {call->scratch};
    qr_put_json(&names, tables);
    rows->is_cost_doubtful =
        qr_postgres_list(call, has_guessed_size_sql, names.bytes, &result, err) &&
        qr_equal(result.rows.items[0]->text, "true");
    return false;
}

/* A LIMIT, unlike a cursor, leaves the server free to work in parallel. */
static bool postgres_query(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    qr_postgres_statement statement = {qr_format(call->scratch,
                                                 "SELECT * FROM (%s\n) AS result LIMIT %lld", sql,
                                                 qr_rows_to_fetch(rows)),
                                       rows};
    return (!rows->limits.check_cost || check_cost(call, sql, rows, err)) &&
           qr_postgres_run(call, &statement, 1, err);
}

static bool postgres_validate(qr_call *call, const char *sql, qr_error *err)
{
    qr_result plan;
    return explain(call, sql, &plan, err);
}

static bool postgres_can_write(qr_call *call, bool *can_write, qr_error *err)
{
    qr_result result;
    if (!qr_postgres_list(call, can_write_sql, NULL, &result, err))
        return false;
    *can_write = qr_equal(result.rows.items[0]->text, "true");
    return true;
}

const qr_driver qr_driver_postgres = {
    .schemes = {"postgresql", "postgres", "pgsql"},
    .dialect = &qr_dialect_postgres,
    .default_port = "5432",
    .connect = postgres_connect,
    .disconnect = postgres_disconnect,
    .is_usable = postgres_is_usable,
    .complete_address = postgres_complete_address,
    .describe = qr_postgres_describe,
    .query = postgres_query,
    .validate = postgres_validate,
    .can_write = postgres_can_write,
};
