/* driver.c: Trino. Each query runs in a read-only transaction, under a time limit on the server. */
#include "db/plan.h"
#include "db/trino/client.h"

#include <stdlib.h>

static bool trino_connect(qr_call *call, qr_error *err)
{
    qr_trino *trino = call->connection = calloc(1, sizeof *trino);
    if (!trino)
        qr_out_of_memory();
    return qr_trino_open(trino, call->address, err) && qr_trino_knock(call, err);
}

static void trino_disconnect(void *connection)
{
    qr_trino_close(connection);
    free(connection);
}

/* A node may be a scan, a filter and a projection in one, with an estimate for each. Unknown ones
 * are the string "NaN". */
static double estimated_rows(const json_t *node)
{
    const json_t *estimates = json_object_get(node, "estimates");
    const json_t *last = json_array_get(estimates, json_array_size(estimates) - 1);
    const json_t *rows = json_object_get(last, "outputRowCount");
    return json_number_value(rows);
}

static const qr_plan_format plan_format = {
    .limits = " Limit LimitPartial ",
    .streams =
        " Output Project Filter FilterProject LocalExchange RemoteExchange InnerJoin LeftJoin ",
    .pairs = " CrossJoin ",
    .estimated_rows = estimated_rows,
};

static bool check_cost(const qr_call *call, const char *sql, qr_error *err)
{
    qr_arena *scratch = call->scratch;
    const char *explain = qr_format(scratch, "EXPLAIN (TYPE LOGICAL, FORMAT JSON) %s", sql);
    qr_result result = {0};
    if (!qr_trino_run(call, explain, &(qr_rows){scratch, &result}, err))
        return false;
    qr_value text = result.rows.count && result.columns.count ? **result.rows.items : (qr_value){0};
    json_t *plan;
    return qr_json_parse(scratch, text.text, text.length, "Trino's plan", &plan, err) &&
           qr_plan_check(scratch, &plan_format, plan, err);
}

static bool trino_query(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    return qr_trino_begin(call, err) && (!rows->limits.check_cost || check_cost(call, sql, err)) &&
           qr_trino_run(call, sql, rows, err);
}

static bool trino_validate(qr_call *call, const char *sql, qr_error *err)
{
    return qr_trino_begin(call, err) &&
           qr_trino_run(call, qr_format(call->scratch, "EXPLAIN (TYPE VALIDATE) %s", sql), NULL,
                        err);
}

const qr_driver qr_driver_trino = {
    .schemes = {"trino"},
    .default_port = "8080",
    .dialect = &qr_dialect_trino,
    .connect = trino_connect,
    .disconnect = trino_disconnect,
    .describe = qr_trino_describe,
    .query = trino_query,
    .validate = trino_validate,
    .can_write = qr_trino_can_write,
};
