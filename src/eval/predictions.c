/* predictions.c: turns a line of a predictions file into an answer. */
#include "eval/predictions.h"

static qr_value read_value(qr_arena *arena, const json_t *value)
{
    if (json_is_null(value))
        return (qr_value){0};
    if (json_is_string(value))
        return (qr_value){json_string_value(value), json_string_length(value), QR_TYPE_TEXT};
    qr_buffer text = {arena};
    qr_put_json(&text, value);
    qr_type type = json_is_integer(value)   ? QR_TYPE_INTEGER
                   : json_is_real(value)    ? QR_TYPE_FLOAT
                   : json_is_boolean(value) ? QR_TYPE_BOOLEAN
                                            : QR_TYPE_JSON;
    return (qr_value){text.bytes, text.length, type};
}

static bool read_rows(qr_arena *arena, const json_t *prediction, qr_result *result, qr_error *err)
{
    const json_t *columns = json_object_get(prediction, "columns"), *item;
    const json_t *rows = json_object_get(prediction, "rows");
    if (!json_is_array(columns) || !json_is_array(rows))
        return qr_fail(err, QR_ERR_INPUT, "\"columns\" and \"rows\" must both be lists");
    size_t i;
    json_array_foreach (columns, i, item) {
        const char *name =
            json_is_string(item) ? json_string_value(item) : qr_json_text(item, "name");
        QR_PUSH(arena, result->columns, (qr_result_column){name ? name : ""});
    }
    json_array_foreach (rows, i, item) {
        if (!json_is_array(item) || json_array_size(item) != result->columns.count)
            return qr_fail(err, QR_ERR_INPUT, "row %zu is not a list with a value for each column",
                           i + 1);
        qr_value *values = QR_NEW_ARRAY(arena, qr_value, result->columns.count);
        for (size_t column = 0; column < result->columns.count; column++)
            values[column] = read_value(arena, json_array_get(item, column));
        QR_PUSH(arena, result->rows, values);
    }
    result->truncated = json_is_true(json_object_get(prediction, "truncated"));
    return true;
}

static int read_count(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

bool qr_prediction_answer(qr_engine *engine, qr_arena *arena, const qr_request *request,
                          const json_t *prediction, qr_answer *answer, qr_error *err)
{
    const char *error = qr_json_text(prediction, "error");
    *answer = (qr_answer){.sql = qr_json_text(prediction, "sql"), .confidence = -1};
    if (qr_equal(qr_json_text(prediction, "status"), "declined")) {
        answer->status = QR_DECLINED;
    } else if (error) {
        answer->status = QR_FAILED;
        qr_fail(&answer->error, QR_ERR_QUERY, "%s", error);
    } else if (json_object_get(prediction, "rows")) {
        if (!read_rows(arena, prediction, &answer->result, err))
            return false;
    } else if (answer->sql) {
        qr_request run = *request;
        run.text = answer->sql;
        qr_run_sql(engine, arena, &run, answer);
        if (!answer->sql)
            answer->sql = run.text;
    } else {
        return qr_fail(err, QR_ERR_INPUT,
                       "it needs \"sql\", \"error\" or \"status\": \"declined\"");
    }
    answer->model = qr_json_text(prediction, "model");
    answer->prompt = qr_json_text(prediction, "prompt");
    answer->corrections = read_count(prediction, "corrections");
    answer->prompt_tokens = read_count(json_object_get(prediction, "tokens"), "prompt");
    answer->reply_tokens = read_count(json_object_get(prediction, "tokens"), "reply");
    if (qr_json_text(prediction, "reply"))
        QR_PUSH(arena, answer->attempts,
                (qr_attempt){.reply = qr_json_text(prediction, "reply"),
                             .sql = answer->sql,
                             .code = answer->error.code,
                             .error = error});
    return true;
}
