/* mysql.c: MySQL and MariaDB. Each statement is a read-only transaction of its own. */
#include "db/mysql/mysql.h"

#include <stdlib.h>
#include <string.h>

/* Of the server's modes only one stays: most others change how text is read. The two limits would
 * otherwise cut a result short without an error. At the default search depth, planning a join of
 * twenty subqueries, as a role can make, takes many minutes. */
static const char settings_sql[] =
    "SET NAMES utf8mb4, autocommit = 1, sql_auto_is_null = 0, group_concat_max_len = 16777216,"
    " optimizer_search_depth = 0,"
    " sql_mode = IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', '')";
static const char mariadb_settings_sql[] =
    ", tx_read_only = 1, max_recursive_iterations = 4294967295";
static const char mysql_settings_sql[] = ", transaction_read_only = 1";

static bool mysql_driver_connect(qr_call *call, qr_error *err)
{
    if (!qr_mysql_connect(call, 0, err))
        return false;
    const qr_mysql *self = call->connection;
    qr_buffer sql = {call->scratch};
    qr_put(&sql, settings_sql);
    qr_put(&sql, self->is_mariadb ? mariadb_settings_sql : mysql_settings_sql);
    if (call->address->time_zone) {
        /* A server knows zones by name only once its tables of them are loaded. */
        qr_put(&sql, ", time_zone = ");
        qr_put_string(&sql, &qr_dialect_mysql,
                      qr_equal(call->address->time_zone, "UTC") ? "+00:00"
                                                                : call->address->time_zone);
    }
    return qr_mysql_run(call, sql.bytes, NULL, err);
}

static bool mysql_is_usable(void *connection)
{
    return !((qr_mysql *)connection)->has_hung_up;
}

/* A shorter timeout of the server's stays. */
static bool set_limits(qr_call *call, long long max_rows, qr_error *err)
{
    bool is_mariadb = ((qr_mysql *)call->connection)->is_mariadb;
    const char *timer = is_mariadb ? "max_statement_time" : "max_execution_time";
    long left_ms = qr_stop_left_ms(call->stop);
    const char *ours = qr_format(call->scratch, is_mariadb ? "%ld / 1000" : "%ld", left_ms);
    const char *sql =
        qr_format(call->scratch,
                  "SET sql_select_limit = %1$lld, %2$s = IF(%3$s = 0 OR (@@global.%2$s > 0 AND "
                  "@@global.%2$s < %3$s), @@global.%2$s, %3$s)",
                  max_rows, timer, ours);
    return qr_mysql_run(call, sql, NULL, err);
}

/* A read-only transaction still allows SET, KILL and the like. */
static bool check_is_query(const char *sql, qr_error *err)
{
    static const char *const starts[] = {"select", "with", "values"};
    sql += strspn(sql, "( \t\r\n");
    for (size_t i = 0; i < QR_COUNT(starts); i++)
        if (strncasecmp(sql, starts[i], strlen(starts[i])) == 0)
            return true;
    return qr_fail(err, QR_ERR_READ_ONLY, "only reading is allowed");
}

static bool explain(qr_call *call, const char *sql, qr_result *plan, qr_error *err)
{
    return qr_mysql_list(call, qr_format(call->scratch, "EXPLAIN %s", sql), plan, err);
}

/* MySQL's plans have more columns than MariaDB's. */
static const char *plan_field(const qr_result *plan, const qr_value *step, const char *name)
{
    for (size_t i = 0; i < plan->columns.count; i++)
        if (qr_equal(plan->columns.items[i].name, name) && step[i].text)
            return step[i].text;
    return "";
}

/* The steps of one SELECT are nested loops. The server seldom knows how much a condition lets
 * through, so each is taken to let through one row: the work is at least this. */
static bool check_cost(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    qr_result plan;
    if (!explain(call, sql, &plan, err))
        return false;
    double work_rows = 0, input_rows = 0, outer_rows = 1;
    const char *select = NULL;
    QR_EACH (step, plan.rows) {
        const char *id = plan_field(&plan, *step, "id"), *extra = plan_field(&plan, *step, "Extra");
        double step_rows = QR_MAX(strtod(plan_field(&plan, *step, "rows"), NULL), 1);
        outer_rows = qr_equal(id, select) ? outer_rows : 1;
        select = id;
        input_rows += *plan_field(&plan, *step, "table") == '<' ? 0 : step_rows;
        bool is_hashed = strstr(extra, "Using where") && strstr(extra, "hash join");
        bool is_hashed_by_key = qr_starts_with(plan_field(&plan, *step, "type"), "hash");
        work_rows =
            QR_MAX(work_rows, is_hashed || is_hashed_by_key ? step_rows : outer_rows * step_rows);
        outer_rows *= strstr(extra, "Using where") ? 1 : step_rows;
    }
    if (qr_cost_check(work_rows, input_rows, err))
        return true;
    rows->is_cost_doubtful = strcasestr(sql, "limit"); /* which a plan does not show */
    return false;
}

static bool mysql_driver_query(qr_call *call, const char *sql, qr_rows *rows, qr_error *err)
{
    return check_is_query(sql, err) && set_limits(call, qr_rows_to_fetch(rows), err) &&
           (!rows->limits.check_cost || check_cost(call, sql, rows, err)) &&
           qr_mysql_run(call, sql, rows, err);
}

static bool mysql_validate(qr_call *call, const char *sql, qr_error *err)
{
    qr_result plan;
    return check_is_query(sql, err) && set_limits(call, INT64_MAX, err) &&
           explain(call, sql, &plan, err);
}

static bool mysql_describe(qr_call *call, qr_progress progress, qr_schema *schema, qr_error *err)
{
    return set_limits(call, INT64_MAX, err) && qr_mysql_describe(call, progress, schema, err);
}

/* Only SHOW GRANTS includes what the account has through roles. */
static bool mysql_can_write(qr_call *call, bool *can_write, qr_error *err)
{
    static const char *const rights[] = {" ALL PRIVILEGES", " INSERT", " UPDATE",
                                         " DELETE",         " DROP",   " ALTER"};
    qr_result grants;
    if (!set_limits(call, INT64_MAX, err) || !qr_mysql_list(call, "SHOW GRANTS", &grants, err))
        return false;
    QR_EACH (row, grants.rows) {
        const char *on = strstr((*row)->text, " ON ");
        for (size_t i = 0; on && i < QR_COUNT(rights); i++) {
            const char *right = strstr((*row)->text, rights[i]);
            *can_write |= right && right < on;
        }
    }
    return true;
}

const qr_driver qr_driver_mysql = {
    .schemes = {"mysql", "mariadb", "mysql2"},
    .dialect = &qr_dialect_mysql,
    .default_port = "3306",
    .connect = mysql_driver_connect,
    .disconnect = qr_mysql_disconnect,
    .is_usable = mysql_is_usable,
    .describe = mysql_describe,
    .query = mysql_driver_query,
    .validate = mysql_validate,
    .can_write = mysql_can_write,
};
