/* answer_json.c: the answer object, on one line.
 *
 * Rows are written as text rather than built as a tree, because Jansson's numbers are doubles and
 * would lose the database's digits.
 */
#include "engine/engine.h"

#include <string.h>

#define DIGITS "0123456789"

/* Respells a number as JSON needs it, keeping its digits: "+007.50" => 7.50, ".5" => 0.5. False for
 * anything else, such as NaN. */
static bool put_number(qr_buffer *out, const char *text)
{
    const char *whole = text + (*text == '-' || *text == '+');
    size_t whole_length = strspn(whole, DIGITS);
    const char *point = whole + whole_length;
    size_t fraction_length = *point == '.' ? strspn(point + 1, DIGITS) : 0;
    const char *exponent = point + (*point == '.') + fraction_length, *end = exponent;
    if (*exponent == 'e' || *exponent == 'E') {
        const char *power = exponent + 1 + (exponent[1] == '-' || exponent[1] == '+');
        end = strspn(power, DIGITS) ? power + strspn(power, DIGITS) : exponent;
    }
    if (*end || whole_length + fraction_length == 0)
        return false;
    whole += strspn(whole, "0");
    qr_put(out, *text == '-' ? "-" : "");
    qr_put_bytes(out, whole < point ? whole : "0", whole < point ? (size_t)(point - whole) : 1);
    qr_put_bytes(out, point, fraction_length ? fraction_length + 1 : 0);
    qr_put(out, exponent);
    return true;
}

/* Puts valid JSON in as it is, apart from the blanks between its parts. */
static bool put_embedded(qr_buffer *out, qr_value value)
{
    json_t *parsed = json_loadb(value.text, value.length,
                                JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (!parsed)
        return false;
    json_decref(parsed);
    bool in_string = false;
    for (const char *c = value.text; *c; c++) {
        if (*c == '\\')
            qr_put_char(out, *c++);
        else if (*c == '"')
            in_string = !in_string;
        if (in_string || !strchr(" \t\r\n", *c))
            qr_put_char(out, *c);
    }
    return true;
}

static void put_value(qr_buffer *out, qr_value value)
{
    if (!value.text)
        qr_put(out, "null");
    else if (value.type == QR_TYPE_BOOLEAN &&
             (qr_equal(value.text, "true") || qr_equal(value.text, "false")))
        qr_put(out, value.text);
    else if (!(qr_type_is_number(value.type) && put_number(out, value.text)) &&
             !((value.type == QR_TYPE_JSON || value.type == QR_TYPE_ARRAY) &&
               put_embedded(out, value)))
        qr_put_json_string(out, value.text, value.length);
}

static void put_text(qr_buffer *out, const char *text)
{
    if (text)
        qr_put_json_string(out, text, strlen(text));
    else
        qr_put(out, "null");
}

static void put_text_member(qr_buffer *out, const char *key, const char *text)
{
    qr_putf(out, ",\"%s\":", key);
    put_text(out, text);
}

static void put_member(qr_buffer *out, const char *key, const json_t *value)
{
    qr_put_char(out, ',');
    put_text(out, key);
    qr_put_char(out, ':');
    qr_put_json(out, value);
}

static void put_result(qr_buffer *out, const qr_result *result)
{
    qr_put(out, ",\"columns\":[");
    QR_EACH (column, result->columns) {
        qr_put(out, column == result->columns.items ? "{\"name\":" : ",{\"name\":");
        put_text(out, column->name);
        qr_putf(out, ",\"type\":\"%s\"}", qr_type_name(column->type));
    }
    qr_put(out, "],\"rows\":[");
    QR_EACH (row, result->rows) {
        qr_put(out, row == result->rows.items ? "[" : ",[");
        for (size_t i = 0; i < result->columns.count; i++) {
            qr_put(out, i ? "," : "");
            put_value(out, (*row)[i]);
        }
        qr_put_char(out, ']');
    }
    qr_putf(out, "],\"row_count\":%zu", result->rows.count);
    put_member(out, "truncated", json_boolean(result->truncated));
}

static void put_error(qr_buffer *out, const qr_error *error)
{
    bool any = error->code != QR_OK;
    put_text_member(out, "error_code", any ? qr_code_name(error->code) : NULL);
    put_text_member(out, "error", any ? error->message : NULL);
    put_text_member(out, "hint", any && *error->hint ? error->hint : NULL);
    if (any && error->where.end)
        qr_putf(out, ",\"error_span\":[%u,%u]", error->where.start, error->where.end);
    else
        qr_put(out, ",\"error_span\":null");
}

static void put_effort(qr_buffer *out, const qr_answer *answer)
{
    qr_putf(out, ",\"corrections\":%d,\"tokens\":{\"prompt\":%d,\"cached\":%d,\"reply\":%d}",
            answer->corrections, answer->prompt_tokens, answer->cached_tokens,
            answer->reply_tokens);
    qr_put(out, ",\"timings_ms\":{");
    QR_EACH (timing, answer->timings) {
        qr_put(out, timing == answer->timings.items ? "" : ",");
        put_text(out, timing->stage);
        qr_putf(out, ":%.2f", timing->ms);
    }
    qr_put_char(out, '}');
}

void qr_put_answer(qr_buffer *out, const qr_answer *answer, const json_t *extra)
{
    static const char *const statuses[] = {
        [QR_ANSWERED] = "answered", [QR_DECLINED] = "declined", [QR_FAILED] = "error"};
    qr_putf(out, "{\"status\":\"%s\"", statuses[answer->status]);
    put_text_member(out, "database", answer->database);
    put_text_member(out, "model", answer->model);
    put_text_member(out, "sql", answer->sql);
    put_result(out, &answer->result);
    put_text_member(out, "answer", answer->text);
    qr_put(out, ",\"chart\":null");
    put_member(out, "warnings", qr_json_strings(out->arena, answer->warnings));
    if (answer->confidence >= 0)
        qr_putf(out, ",\"confidence\":%.3f,\"confident\":%s", answer->confidence,
                answer->confident ? "true" : "false");
    else
        qr_put(out, ",\"confidence\":null,\"confident\":null");
    put_member(out, "doubts", qr_json_strings(out->arena, answer->doubts));
    put_error(out, &answer->error);
    put_effort(out, answer);

    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)extra, key, value)
        put_member(out, key, value);
    qr_put_char(out, '}');
}
