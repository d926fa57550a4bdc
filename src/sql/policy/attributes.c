/* attributes.c: put the caller's attributes into a rule, as literals.
 *
 *   region_id = :region AND team IN (:teams)  =>  region_id = 4 AND team IN ('red', 'blue')
 *
 * An attribute takes the type of what it is compared with, and must be a value of that type. Left
 * to the engine, '1abc' would equal 1 in MySQL, and every number would be below 'abc' in SQLite.
 */
#include "base/json.h"
#include "sql/policy/parts.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ATTRIBUTE_BYTES (64 * QR_KIB)
#define DIGITS "0123456789"

/* Moves past a match of `pattern`, in which 9 is any digit and x any hexadecimal one. */
static bool skip(const char **text, const char *pattern)
{
    const char *at = *text;
    for (; *pattern; pattern++, at++) {
        unsigned char c = (unsigned char)*at;
        if (!(*pattern == '9' ? isdigit(c) : *pattern == 'x' ? isxdigit(c) : *at == *pattern))
            return false;
    }
    *text = at;
    return true;
}

static bool skip_digits(const char **text)
{
    size_t count = strspn(*text, DIGITS);
    *text += count;
    return count > 0;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

static bool skip_date(const char **text)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const char *date = *text;
    if (!skip(text, "9999-99-99"))
        return false;
    int year = two_digits(date) * 100 + two_digits(date + 2);
    int month = two_digits(date + 5), day = two_digits(date + 8);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return year >= 1 && month >= 1 && month <= 12 && day >= 1 &&
           day <= days[month - 1] + (leap && month == 2);
}

static bool skip_time(const char **text)
{
    const char *time = *text;
    if (!skip(text, "99:99") || two_digits(time) > 23 || two_digits(time + 3) > 59)
        return false;
    return !skip(text, ":99") ||
           (two_digits(time + 6) <= 59 && (!skip(text, ".") || skip_digits(text)));
}

static bool skip_timestamp(const char **text)
{
    return skip_date(text) && (!(skip(text, " ") || skip(text, "T")) || skip_time(text));
}

static bool is_integer(const char *text)
{
    const char *digits = text + (*text == '-');
    if (!skip_digits(&digits) || *digits)
        return false;
    errno = 0;
    return strtoll(text, NULL, 10) == 0 || errno == 0;
}

static bool is_true(const char *text)
{
    return qr_equal_caseless(text, "true") || qr_equal(text, "1");
}

bool qr_text_fits(qr_type type, const char *text)
{
    switch (type) {
    case QR_TYPE_BOOLEAN:
        return is_true(text) || qr_equal_caseless(text, "false") || qr_equal(text, "0");
    case QR_TYPE_INTEGER:
        return is_integer(text);
    case QR_TYPE_DECIMAL:
    case QR_TYPE_FLOAT:
        skip(&text, "-");
        return skip_digits(&text) && (!skip(&text, ".") || skip_digits(&text)) && !*text;
    case QR_TYPE_DATE:
        return skip_date(&text) && !*text;
    case QR_TYPE_TIME:
        return skip_time(&text) && !*text;
    case QR_TYPE_TIMESTAMP:
        return skip_timestamp(&text) && !*text;
    case QR_TYPE_TIMESTAMP_TZ:
        return skip_timestamp(&text) &&
               (!*text ||
                ((skip(&text, "Z") || skip(&text, "+99:99") || skip(&text, "-99:99")) && !*text));
    case QR_TYPE_UUID:
        return skip(&text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") && !*text;
    case QR_TYPE_UNKNOWN:
    case QR_TYPE_TEXT:
    case QR_TYPE_BYTES:
    case QR_TYPE_INTERVAL:
    case QR_TYPE_JSON:
    case QR_TYPE_ARRAY:
        break;
    }
    return true;
}

typedef struct {
    qr_arena *arena;
    const qr_dialect *dialect;
    qr_pairs attributes;
    qr_error *err;
} filler;

/* What a parameter's place in the rule calls for. */
typedef struct {
    qr_type type;
    bool equals_column; /* it is tested for equality with a plain column */
} place;

static const char *cast_name(qr_type type)
{
    if (type == QR_TYPE_TIMESTAMP_TZ)
        return "timestamp with time zone";
    bool needs_cast = type == QR_TYPE_DATE || type == QR_TYPE_TIME || type == QR_TYPE_TIMESTAMP ||
                      type == QR_TYPE_UUID;
    return needs_cast ? qr_type_name(type) : NULL;
}

static qr_node *literal_of(const filler *f, qr_type type, const char *value)
{
    if (type == QR_TYPE_BOOLEAN)
        return qr_node_make(f->arena, QR_NODE_BOOLEAN, is_true(value) ? "TRUE" : "FALSE");
    if (qr_type_is_number(type)) {
        bool negative = *value == '-';
        qr_node *number =
            qr_node_make(f->arena, QR_NODE_NUMBER, qr_copy(f->arena, value + negative));
        return negative ? QR_NODE(f->arena, QR_NODE_UNARY, "-", number) : number;
    }
    qr_node *string = qr_node_make(f->arena, QR_NODE_STRING, qr_copy(f->arena, value));
    if (!cast_name(type) || qr_dialect_has(f->dialect, QR_HAS_LOOSE_TYPES))
        return string;
    return QR_NODE(f->arena, QR_NODE_CAST, cast_name(type), string);
}

static bool make_literal(const filler *f, const char *name, const char *value, place at,
                         qr_node **literal)
{
    if (at.type == QR_TYPE_UNKNOWN && qr_dialect_has(f->dialect, QR_HAS_LOOSE_TYPES)) {
        if (!at.equals_column) {
            qr_fail(f->err, QR_ERR_POLICY, "the type of :%s is not clear", name);
            return qr_hint(f->err, "Write CAST(:%s AS type).", name);
        }
        if (is_integer(value) && (value[0] != '0' || !value[1]))
            at.type = QR_TYPE_INTEGER;
    }
    if (!qr_text_fits(at.type, value)) {
        qr_fail(f->err, QR_ERR_POLICY, "the attribute \"%s\" is not a valid %s", name,
                qr_type_name(at.type));
        return qr_hint(f->err, "Write numbers in plain digits, and dates as YYYY-MM-DD.");
    }
    *literal = literal_of(f, at.type, value);
    return true;
}

static bool find_value(const filler *f, const char *name, const char **value)
{
    *value = NULL;
    QR_EACH (attribute, f->attributes) {
        if (!qr_equal(attribute->name, name))
            continue;
        if (*value && !qr_equal(*value, attribute->value))
            return qr_fail(f->err, QR_ERR_POLICY, "the attribute \"%s\" has two values", name);
        *value = attribute->value;
    }
    if (!*value) {
        qr_fail(f->err, QR_ERR_POLICY, "the attribute \"%s\" is not set", name);
        return qr_hint(f->err, "Give it with --set %s=VALUE.", name);
    }
    size_t length = strlen(*value);
    if (length > MAX_ATTRIBUTE_BYTES || !qr_utf8_valid(*value, length))
        return qr_fail(f->err, QR_ERR_POLICY, "the attribute \"%s\" is not UTF-8 of at most 64 KiB",
                       name);
    return true;
}

static bool fill_one(const filler *f, qr_node **slot, place at)
{
    const char *value;
    return !*slot || (*slot)->kind != QR_NODE_PARAMETER ||
           (find_value(f, (*slot)->text, &value) &&
            make_literal(f, (*slot)->text, value, at, slot));
}

/* In a list, a value that is a JSON array stands for its members. */
static bool members_of(const filler *f, const char *name, qr_strings *members)
{
    const char *value;
    json_t *array;
    qr_error not_json;
    if (!find_value(f, name, &value))
        return false;
    if (value[0] != '[' ||
        !qr_json_parse(f->arena, value, strlen(value), name, &array, &not_json)) {
        QR_PUSH(f->arena, *members, value);
        return true;
    }
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *member = json_array_get(array, i);
        if (json_is_integer(member))
            QR_PUSH(f->arena, *members,
                    qr_format(f->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(member)));
        else if (json_is_string(member) &&
                 strlen(json_string_value(member)) == json_string_length(member))
            QR_PUSH(f->arena, *members, json_string_value(member));
        else
            return qr_fail(f->err, QR_ERR_POLICY,
                           "the list \"%s\" may hold only strings and integers", name);
    }
    return true;
}

static bool fill_list(const filler *f, qr_node *in, place at)
{
    qr_node *list = QR_CHILD(in, 1);
    qr_nodes written = list->children;
    list->children = (qr_nodes){0};
    QR_EACH (item, written) {
        qr_strings members = {0};
        if ((*item)->kind != QR_NODE_PARAMETER)
            qr_node_append(f->arena, list, *item);
        else if (!members_of(f, (*item)->text, &members))
            return false;
        QR_EACH (member, members) {
            qr_node *literal = NULL;
            if (!make_literal(f, (*item)->text, *member, at, &literal))
                return false;
            qr_node_append(f->arena, list, literal);
        }
    }
    if (!list->children.count)
        *in = *literal_of(f, QR_TYPE_BOOLEAN, in->flags & QR_FLAG_NEGATED ? "true" : "false");
    return true;
}

/* The first operand that is not a parameter decides for those that are. */
static place place_in_comparison(const qr_node *comparison)
{
    bool equality = comparison->kind == QR_NODE_IN || qr_equal(comparison->text, "=");
    QR_EACH (child, comparison->children) {
        const qr_node *operand = *child;
        if (operand && operand->kind == QR_NODE_LIST)
            operand = QR_CHILD(operand, 0);
        if (!operand || operand->kind == QR_NODE_PARAMETER)
            continue;
        qr_type type =
            operand->kind == QR_NODE_QUERY ? operand->outputs->items[0].type : operand->type;
        return (place){type, equality && operand->kind == QR_NODE_COLUMN};
    }
    return (place){QR_TYPE_TEXT};
}

static place place_in(const qr_node *parent)
{
    qr_node_kind kind = parent->kind;
    if (kind == QR_NODE_COMPARE || kind == QR_NODE_BETWEEN || kind == QR_NODE_IN ||
        kind == QR_NODE_IS)
        return place_in_comparison(parent);
    if (kind == QR_NODE_AND || kind == QR_NODE_OR || kind == QR_NODE_NOT || kind == QR_NODE_SELECT)
        return (place){QR_TYPE_BOOLEAN};
    if (kind == QR_NODE_CAST && parent->type != QR_TYPE_UNKNOWN)
        return (place){parent->type};
    bool is_operator = kind == QR_NODE_BINARY || kind == QR_NODE_UNARY;
    if (kind == QR_NODE_INTERVAL || kind == QR_NODE_QUERY ||
        (is_operator && qr_word_listed(" + - * / % div mod & | ", parent->text)))
        return (place){QR_TYPE_DECIMAL};
    return (place){QR_TYPE_TEXT};
}

static qr_walk_step fill_children(qr_node *node, void *context)
{
    const filler *f = context;
    place at = place_in(node);
    QR_EACH (child, node->children)
        if (!fill_one(f, child, at))
            return QR_WALK_STOP;
    if (node->kind == QR_NODE_IN && QR_CHILD(node, 1)->kind == QR_NODE_LIST &&
        !fill_list(f, node, at))
        return QR_WALK_STOP;
    return QR_WALK_INTO;
}

bool qr_fill_attributes(qr_arena *arena, const qr_dialect *dialect, qr_node *tree,
                        qr_pairs attributes, qr_error *err)
{
    return qr_node_walk(tree, fill_children, &(filler){arena, dialect, attributes, err});
}
