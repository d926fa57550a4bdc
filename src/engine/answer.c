/* answer.c: filling an answer, and saying in a sentence no more than its rows show. */
#include "engine/source.h"

#include <string.h>

#define MAX_QUOTED_BYTES 120

/* For an error that brings no more particular hint. */
static const char *usual_hint(qr_code code)
{
    static const char *const hints[] = {
        [QR_ERR_USAGE] = "See \"querent --help\".",
        [QR_ERR_SETTINGS] = "Correct the settings file.",
        [QR_ERR_LIMIT] = "Make it smaller, or ask for less.",
        [QR_ERR_MEMORY] = "Close other programs, or ask for less.",
        [QR_ERR_TIMEOUT] = "Ask for less, or raise --timeout.",
        [QR_ERR_CANCELLED] = "Nothing was changed in the database.",
        [QR_ERR_NETWORK] = "Check the address, and that the server is running.",
        [QR_ERR_CONNECTION] = "Check the address, and that the server is running.",
        [QR_ERR_SYNTAX] = "Write one SELECT query in the database's dialect.",
        [QR_ERR_READ_ONLY] = "Write one SELECT query.",
        [QR_ERR_NO_TABLE] = "\"querent schema\" lists the tables.",
        [QR_ERR_NO_COLUMN] = "\"querent schema\" lists the columns.",
        [QR_ERR_POLICY] = "Check the role in the settings file, and its attributes.",
        [QR_ERR_QUERY] = "Correct the query, or word the question differently.",
    };
    return code < QR_COUNT(hints) && hints[code] ? hints[code] : "Correct this and try again.";
}

bool qr_answer_fail(qr_answer *answer, const qr_error *err)
{
    answer->status = QR_FAILED;
    answer->result = (qr_result){0};
    answer->text = NULL;
    answer->error = *err;
    if (!*err->hint)
        qr_hint(&answer->error, "%s", usual_hint(err->code));
    return false;
}

qr_answer qr_answer_failure(const qr_error *err)
{
    qr_answer answer = {.confidence = -1};
    qr_answer_fail(&answer, err);
    return answer;
}

void qr_answer_time(qr_arena *arena, qr_answer *answer, const char *stage, double start_ms)
{
    double ms = qr_now_ms() - start_ms;
    QR_EACH (timing, answer->timings)
        if (qr_equal(timing->stage, stage)) {
            timing->ms += ms;
            return;
        }
    QR_PUSH(arena, answer->timings, {stage, ms});
}

static const char *single_value_sentence(qr_arena *arena, qr_value value)
{
    if (!value.text)
        return "The result is NULL: nothing matched, or the value is missing.";
    if (value.length > MAX_QUOTED_BYTES || strlen(value.text) != value.length ||
        value.type == QR_TYPE_BYTES)
        return "Found 1 row.";
    return qr_format(arena,
                     value.type == QR_TYPE_TEXT ? "The result is \"%s\"." : "The result is %s.",
                     value.text);
}

static const char *sentence(qr_arena *arena, const qr_result *result)
{
    size_t count = result->rows.count;
    if (!result->columns.count)
        return "The query is valid. It was not run.";
    if (result->truncated && count <= 1)
        return count ? "This is only the first row; there are more."
                     : "Rows matched, but the first is too large to show.";
    if (result->truncated)
        return qr_format(arena, "These are only the first %zu rows; there are more.", count);
    if (count == 0)
        return "Nothing matched.";
    if (count == 1 && result->columns.count == 1)
        return single_value_sentence(arena, result->rows.items[0][0]);
    return qr_format(arena, "Found %zu %s.", count, count == 1 ? "row" : "rows");
}

void qr_answer_set_result(qr_arena *arena, qr_answer *answer, const qr_query *query,
                          const qr_result *result)
{
    answer->status = QR_ANSWERED;
    answer->error = (qr_error){0};
    answer->sql = query->sql;
    answer->result = *result;
    answer->text = sentence(arena, result);
    QR_EACH (warning, query->warnings)
        QR_PUSH(arena, answer->warnings, warning->message);
}
