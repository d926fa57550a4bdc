/* harmless.c: recognise SQL that cannot fail, and so cannot tell of a hidden row that it meets.
 *
 * Everything is presumed able to fail but for a short list. A constant counts too: an engine may
 * put off evaluating it until some row has passed the other conditions.
 */
#include "sql/policy/parts.h"

#include <string.h>

/* Short enough for every numeric type that it could be converted to. */
#define MAX_DIGITS 18
#define MAX_PATTERN_BYTES 256

static const qr_node *without_sign(const qr_node *node)
{
    return node->kind == QR_NODE_UNARY && qr_equal(node->text, "-") ? QR_CHILD(node, 0) : node;
}

static bool is_number_of(const qr_node *node, const char *characters)
{
    return node->kind == QR_NODE_NUMBER && strlen(node->text) <= MAX_DIGITS + 1 &&
           !node->text[strspn(node->text, characters)];
}

static bool is_count(const qr_node *node)
{
    return is_number_of(node, "0123456789") && qr_text_fits(QR_TYPE_INTEGER, node->text);
}

static bool is_number(const qr_node *node)
{
    return is_number_of(without_sign(node), "0123456789.");
}

static bool is_compound(qr_type type)
{
    return type == QR_TYPE_ARRAY || type == QR_TYPE_JSON;
}

/* Engines with indexes convert these before they read any row, or else never fail to. */
static bool is_literal(const qr_node *node)
{
    if (node->kind == QR_NODE_CAST)
        return QR_CHILD(node, 0)->kind == QR_NODE_STRING && !is_compound(node->type);
    return is_number(node) || node->kind == QR_NODE_STRING || node->kind == QR_NODE_BOOLEAN ||
           node->kind == QR_NODE_NULL || node->kind == QR_NODE_BITS;
}

/* Such as now() - INTERVAL '7 days'. SQLite and MySQL give NULL for a date out of range, and
 * PostgreSQL works it out while it plans a scan. */
static bool is_clock_reading(const qr_node *node)
{
    static const qr_word_list functions = " curdate current_date current_timestamp date date_add "
                                          "date_sub date_trunc datetime now ";
    if (node->kind == QR_NODE_BINARY) {
        const qr_node *step = QR_CHILD(node, 1);
        return qr_word_listed(" + - ", node->text) && step->kind == QR_NODE_INTERVAL &&
               is_clock_reading(QR_CHILD(node, 0)) && is_clock_reading(step);
    }
    if (node->kind == QR_NODE_INTERVAL)
        return is_literal(QR_CHILD(node, 0));
    if (node->kind != QR_NODE_CALL)
        return is_literal(node);
    qr_nodes arguments = qr_node_children(QR_CHILD(node, QR_CALL_ARGUMENTS));
    QR_EACH (argument, arguments)
        if (!is_clock_reading(*argument))
            return false;
    return qr_word_listed(functions, node->text);
}

/* Other engines may convert the column, or the literal when the first row arrives. */
static bool needs_no_conversion(qr_type type, const qr_node *value)
{
    if (value->kind == QR_NODE_CAST) {
        const qr_node *text = QR_CHILD(value, 0);
        bool widens = value->type == QR_TYPE_DATE && type == QR_TYPE_TIMESTAMP;
        return (value->type == type || widens) && type != QR_TYPE_TEXT &&
               text->kind == QR_NODE_STRING && needs_no_conversion(value->type, text);
    }
    if (value->kind == QR_NODE_STRING)
        return (type == QR_TYPE_TEXT || type == QR_TYPE_DATE || type == QR_TYPE_TIMESTAMP ||
                type == QR_TYPE_UUID) &&
               qr_text_fits(type, value->text);
    if (type == QR_TYPE_BOOLEAN)
        return value->kind == QR_NODE_BOOLEAN;
    return type == QR_TYPE_INTEGER ? is_count(without_sign(value))
                                   : type == QR_TYPE_FLOAT && is_number(value);
}

static bool is_moment(qr_type type)
{
    return type == QR_TYPE_DATE || type == QR_TYPE_TIMESTAMP || type == QR_TYPE_TIMESTAMP_TZ;
}

/* Against a literal with a type of its own, PostgreSQL may convert the other side instead: a
 * numeric compared with '1'::float8 overflows, and the error quotes it. */
static bool takes_type(const qr_dialect *dialect, qr_type type, const qr_node *literal)
{
    if (is_compound(type) || !is_literal(literal))
        return false;
    return literal->kind != QR_NODE_CAST || qr_are_comparable(dialect, type, literal->type) ||
           (literal->type == QR_TYPE_DATE && is_moment(type));
}

bool qr_is_safe_operand(const qr_dialect *dialect, qr_type type, const qr_node *value)
{
    if (!qr_dialect_has(dialect, QR_HAS_INDEXES))
        return needs_no_conversion(type, value);
    return takes_type(dialect, type, value);
}

bool qr_is_safe_bound(const qr_dialect *dialect, qr_type type, const qr_node *value)
{
    if (!qr_dialect_has(dialect, QR_HAS_INDEXES) || is_compound(type))
        return false;
    /* Any two kinds of moment have an operator of their own, though a list has one type. */
    return (is_moment(type) || qr_dialect_has(dialect, QR_HAS_LOOSE_TYPES)) &&
           is_clock_reading(value);
}

bool qr_is_safe_pattern(const qr_node *like)
{
    const qr_node *pattern = QR_CHILD(like, 1);
    return qr_word_listed(" like glob ", like->text) && QR_CHILD(like, 0)->type == QR_TYPE_TEXT &&
           !QR_CHILD(like, 2) && pattern->kind == QR_NODE_STRING &&
           strlen(pattern->text) <= MAX_PATTERN_BYTES && !strchr(pattern->text, '\\');
}

bool qr_are_comparable(const qr_dialect *dialect, qr_type a, qr_type b)
{
    if (is_compound(a) || is_compound(b))
        return false;
    return qr_dialect_has(dialect, QR_HAS_LOOSE_TYPES) || (a == b && a != QR_TYPE_UNKNOWN);
}

typedef struct {
    const qr_policy *policy;
    const qr_node *last_items; /* the select list of the outermost query, or NULL */
    bool in_last_items;
} judge;

static bool compares_safely(const judge *j, const qr_node *a, const qr_node *b)
{
    if (b->kind == QR_NODE_LIST) {
        QR_EACH (member, b->children)
            if (!compares_safely(j, a, *member))
                return false;
        return true;
    }
    const qr_dialect *dialect = j->policy->stored->dialect;
    qr_type type = b->kind == QR_NODE_QUERY ? b->outputs->items[0].type : b->type;
    return takes_type(dialect, a->type, b) || takes_type(dialect, type, a) ||
           qr_are_comparable(dialect, a->type, type);
}

/* Otherwise a condition on the whole is moved into an arm together with a conversion. */
static bool arms_agree(const judge *j, const qr_node *set)
{
    const qr_outputs *first = QR_CHILD(set, 0)->outputs;
    QR_EACH (arm, set->children)
        for (size_t i = 0; i < first->count; i++)
            if (i >= (*arm)->outputs->count ||
                !qr_are_comparable(j->policy->stored->dialect, first->items[i].type,
                                   (*arm)->outputs->items[i].type))
                return false;
    return true;
}

static bool operands_compare_safely(const judge *j, const qr_node *node)
{
    for (size_t i = 1; i < node->children.count; i++)
        if (!compares_safely(j, QR_CHILD(node, 0), QR_CHILD(node, i)))
            return false;
    return true;
}

static bool is_safe_call(const judge *j, const qr_node *call)
{
    if (qr_node_children(QR_CHILD(call, QR_CALL_ARGUMENTS)).count != 1)
        return false;
    return qr_word_listed(" count max min ", call->text) ||
           (j->in_last_items && qr_word_listed(" avg sum ", call->text));
}

static bool has_plain_limits(const qr_node *query)
{
    const qr_node *limit = QR_CHILD(query, QR_QUERY_LIMIT);
    const qr_node *offset = QR_CHILD(query, QR_QUERY_OFFSET);
    return (!limit || is_count(limit)) && (!offset || is_count(offset));
}

static bool is_safe_itself(const judge *j, const qr_node *node)
{
    static const bool is_structure[] = {
        [QR_NODE_LIST] = true,   [QR_NODE_NAME] = true,    [QR_NODE_CTE] = true,
        [QR_NODE_SELECT] = true, [QR_NODE_ITEM] = true,    [QR_NODE_STAR] = true,
        [QR_NODE_SORT] = true,   [QR_NODE_DERIVED] = true, [QR_NODE_OR] = true,
        [QR_NODE_AND] = true,    [QR_NODE_NOT] = true,     [QR_NODE_EXISTS] = true,
    };
    qr_node_kind kind = node->kind;
    if (kind == QR_NODE_QUERY)
        return has_plain_limits(node);
    if (kind == QR_NODE_SET)
        return arms_agree(j, node);
    if (kind == QR_NODE_WITH)
        return !(node->flags & QR_FLAG_RECURSIVE);
    if (kind == QR_NODE_TABLE)
        return !node->table || !qr_entry_of_visible(j->policy, node->table)->can_fail;
    /* SQLite 3.40 can refuse a RIGHT or FULL JOIN after flattening subqueries into it. */
    if (kind == QR_NODE_JOIN && node->flags & QR_FLAG_RIGHT)
        return false;
    if (kind == QR_NODE_JOIN)
        return !(node->flags & QR_FLAG_NATURAL || QR_CHILD(node, QR_JOIN_USING)) ||
               qr_dialect_has(j->policy->stored->dialect, QR_HAS_LOOSE_TYPES);
    if (kind == QR_NODE_COLUMN)
        return !(node->flags & QR_FLAG_WHOLE_ROW);
    if (kind == QR_NODE_COMPARE || kind == QR_NODE_IS || kind == QR_NODE_BETWEEN ||
        kind == QR_NODE_IN)
        return operands_compare_safely(j, node);
    if (kind == QR_NODE_LIKE)
        return qr_is_safe_pattern(node);
    if (kind == QR_NODE_CALL)
        return is_safe_call(j, node);
    return kind < QR_COUNT(is_structure) && is_structure[kind];
}

/* Anywhere else a query is a value, and fails when it has two rows. */
static bool holds_rows(const qr_node *parent, size_t slot)
{
    qr_node_kind kind = parent->kind;
    return kind == QR_NODE_QUERY || kind == QR_NODE_CTE || kind == QR_NODE_SET ||
           kind == QR_NODE_DERIVED || kind == QR_NODE_EXISTS || (kind == QR_NODE_IN && slot == 1);
}

static bool is_harmless(judge j, const qr_node *node)
{
    if (is_literal(node))
        return true;
    j.in_last_items = node == j.last_items || (j.in_last_items && node->kind != QR_NODE_QUERY);
    if (!is_safe_itself(&j, node))
        return false;
    for (size_t i = 0; i < node->children.count; i++) {
        const qr_node *child = QR_CHILD(node, i);
        if (child &&
            ((child->kind == QR_NODE_QUERY && !holds_rows(node, i)) || !is_harmless(j, child)))
            return false;
    }
    return true;
}

static bool judge_query(judge j, const qr_node *query)
{
    return qr_dialect_has(j.policy->stored->dialect, QR_HAS_INDEXES) && is_harmless(j, query);
}

bool qr_is_harmless(const qr_policy *policy, const qr_node *query)
{
    return judge_query((judge){policy}, query);
}

bool qr_is_harmless_statement(const qr_policy *policy, const qr_node *query)
{
    const qr_node *body = QR_CHILD(query, QR_QUERY_BODY);
    bool is_select = body->kind == QR_NODE_SELECT;
    return judge_query((judge){policy, is_select ? QR_CHILD(body, QR_SELECT_ITEMS) : NULL}, query);
}
