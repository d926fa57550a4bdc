/* types.c: the type of an expression, where its operands make that plain. */
#include "sql/binder/binder.h"

#include <string.h>

typedef struct {
    qr_type type;
    qr_word_list names;
} family;

static const family cast_families[] = {
    {QR_TYPE_INTEGER,
     " bigint hugeint int int2 int4 int8 integer signed smallint tinyint unsigned "},
    {QR_TYPE_FLOAT, " double float float4 float8 real "},
    {QR_TYPE_DECIMAL, " dec decimal numeric "},
    {QR_TYPE_TEXT, " bpchar char character string text varchar "},
    {QR_TYPE_BOOLEAN, " bool boolean "},
    {QR_TYPE_DATE, " date "},
    {QR_TYPE_TIME, " time "},
    {QR_TYPE_TIMESTAMP, " datetime timestamp "},
    {QR_TYPE_TIMESTAMP_TZ, " timestamptz "},
    {QR_TYPE_INTERVAL, " interval "},
    {QR_TYPE_UUID, " uuid "},
    {QR_TYPE_JSON, " json jsonb "},
    {0},
};

static const family call_families[] = {
    {QR_TYPE_INTEGER, " char_length count count_if dense_rank instr length ntile rank row_number "},
    {QR_TYPE_FLOAT, " avg cume_dist exp julianday ln percent_rank pow power sqrt total "},
    {QR_TYPE_TEXT, " concat concat_ws date_format group_concat lower ltrim printf replace rtrim "
                   "strftime string_agg substr substring to_char trim upper "},
    {0},
};

static qr_type family_of(const family *families, const char *name)
{
    for (; families->names; families++)
        if (qr_word_listed(families->names, name))
            return families->type;
    return QR_TYPE_UNKNOWN;
}

qr_type qr_common_type(qr_type a, qr_type b)
{
    if (qr_type_is_number(a) && qr_type_is_number(b))
        return QR_MAX(a, b); /* integer, decimal, float */
    return a == b ? a : QR_TYPE_UNKNOWN;
}

/* The type that alternatives share, as in CASE. A NULL among them says nothing. */
typedef struct {
    bool seen;
    qr_type type;
} alternatives;

static void consider(alternatives *all, const qr_node *value)
{
    if (value && value->kind != QR_NODE_NULL)
        *all =
            (alternatives){true, all->seen ? qr_common_type(all->type, value->type) : value->type};
}

static qr_type type_of_cast(const char *text)
{
    char word[16] = "";
    size_t length = strcspn(text, " (");
    if (qr_ends_with(text, "]"))
        return QR_TYPE_ARRAY;
    if (qr_ends_with(text, "WITH TIME ZONE") && strchr("sS", text[QR_MIN(length, 4)]))
        return QR_TYPE_TIMESTAMP_TZ;
    memcpy(word, text, QR_MIN(length, sizeof word - 1));
    return family_of(cast_families, word);
}

static qr_type type_of_call(const qr_node *call)
{
    qr_nodes arguments = qr_node_children(QR_CHILD(call, QR_CALL_ARGUMENTS));
    size_t first = 0, end = arguments.count;
    if (qr_word_listed(" abs any_value first_value lag last_value lead nullif sum ", call->text))
        end = QR_MIN(end, 1);
    else if (qr_word_listed(" if iif ", call->text))
        first = 1;
    else if (!qr_word_listed(" coalesce greatest ifnull least max min ", call->text))
        return family_of(call_families, call->text);
    alternatives all = {0};
    for (size_t i = first; i < end; i++)
        consider(&all, arguments.items[i]);
    return all.type == QR_TYPE_BOOLEAN && qr_equal_caseless(call->text, "sum") ? QR_TYPE_INTEGER
                                                                               : all.type;
}

static qr_type type_of_case(const qr_node *node)
{
    alternatives all = {0};
    QR_EACH (when, QR_CHILD(node, QR_CASE_WHENS)->children)
        consider(&all, QR_CHILD(*when, 1));
    consider(&all, QR_CHILD(node, QR_CASE_ELSE));
    return all.type;
}

static qr_type type_of_binary(const qr_dialect *dialect, const qr_node *node)
{
    qr_type left = QR_CHILD(node, 0)->type, right = QR_CHILD(node, 1)->type;
    if (qr_equal(node->text, "||"))
        return left == QR_TYPE_TEXT || right == QR_TYPE_TEXT ? QR_TYPE_TEXT : QR_TYPE_UNKNOWN;
    if (!qr_type_is_number(left) || !qr_type_is_number(right) ||
        !qr_word_listed(" + - * / % // div ", node->text))
        return QR_TYPE_UNKNOWN;
    qr_type type = qr_common_type(left, right);
    /* A dialect with an operator for whole division keeps the fraction under the plain one. */
    if (type == QR_TYPE_INTEGER && qr_equal(node->text, "/") &&
        (qr_dialect_level(dialect, "//") || qr_dialect_level(dialect, "div")))
        return QR_TYPE_DECIMAL;
    return type;
}

qr_type qr_infer_type(const qr_dialect *dialect, const qr_node *node)
{
    switch (node->kind) {
    case QR_NODE_NUMBER:
        return strpbrk(node->text, ".eE") && !strchr(node->text, 'x') ? QR_TYPE_DECIMAL
                                                                      : QR_TYPE_INTEGER;
    case QR_NODE_STRING:
        return QR_TYPE_TEXT;
    case QR_NODE_BOOLEAN:
    case QR_NODE_OR:
    case QR_NODE_AND:
    case QR_NODE_NOT:
    case QR_NODE_COMPARE:
    case QR_NODE_IS:
    case QR_NODE_LIKE:
    case QR_NODE_BETWEEN:
    case QR_NODE_IN:
    case QR_NODE_EXISTS:
        return QR_TYPE_BOOLEAN;
    case QR_NODE_UNARY:
    case QR_NODE_COLLATE:
        return QR_CHILD(node, 0)->type;
    case QR_NODE_BINARY:
        return type_of_binary(dialect, node);
    case QR_NODE_CASE:
        return type_of_case(node);
    case QR_NODE_CAST:
        return type_of_cast(node->text);
    case QR_NODE_CALL:
        return type_of_call(node);
    case QR_NODE_INTERVAL:
        return QR_TYPE_INTERVAL;
    case QR_NODE_ARRAY:
        return QR_TYPE_ARRAY;
    default:
        return QR_TYPE_UNKNOWN;
    }
}
