/* print.c: writing a tree as SQL.
 *
 * Operands get parentheses by the dialect's levels, and also wherever engines disagree or a reader
 * would hesitate. Binary operators have spaces around them and signs never touch, so no two tokens
 * can fuse into a comment or another operator.
 */
#include "sql/print.h"

#include "sql/printer/printer.h"

/* A level so loose that the node is in parentheses whenever it is an operand. */
#define LOOSE QR_LEVEL_NONE

static qr_level level_of(const qr_printer *p, const qr_node *node)
{
    switch (node->kind) {
    case QR_NODE_QUERY:
    case QR_NODE_LAMBDA:
        return LOOSE;
    case QR_NODE_OR:
        return QR_LEVEL_OR;
    case QR_NODE_AND:
        return QR_LEVEL_AND;
    case QR_NODE_NOT:
        return QR_LEVEL_NOT;
    case QR_NODE_COMPARE:
    case QR_NODE_IS:
    case QR_NODE_LIKE:
    case QR_NODE_BETWEEN:
    case QR_NODE_IN:
        return QR_LEVEL_EQUAL;
    case QR_NODE_BINARY:
        if (p->dialect->loose_operators && qr_word_listed(p->dialect->loose_operators, node->text))
            return LOOSE;
        return QR_CHILD(node, 1)->kind == QR_NODE_QUANTIFIED
                   ? QR_LEVEL_EQUAL
                   : qr_dialect_level(p->dialect, node->text);
    case QR_NODE_UNARY:
        return *node->text == '~' && qr_dialect_level(p->dialect, "~") ? LOOSE : QR_LEVEL_SIGN;
    case QR_NODE_COLLATE:
        return QR_LEVEL_COLLATE;
    default:
        return QR_LEVEL_ATOM;
    }
}

/* In parentheses unless it binds at least as tightly as `least`. */
void qr_print_operand(qr_printer *p, const qr_node *node, qr_level least)
{
    if (level_of(p, node) < least || node->kind == QR_NODE_QUERY)
        print_within(p, "(", node, ")");
    else
        qr_print_node(p, node);
}

void qr_print_value(qr_printer *p, const char *before, const qr_node *node)
{
    if (!node)
        return;
    put(p, before);
    qr_print_operand(p, node, LOOSE);
}

static void print_children(qr_printer *p, const qr_node *node, const char *between, qr_level least)
{
    QR_EACH (child, node->children) {
        if (child > node->children.items)
            put(p, between);
        qr_print_operand(p, *child, least);
    }
}

static void print_list(qr_printer *p, const char *before, const qr_node *node, const char *after)
{
    put(p, before);
    print_children(p, node, ", ", LOOSE);
    put(p, after);
}

static void print_predicate(qr_printer *p, const qr_node *node)
{
    const char *not = node->flags & QR_FLAG_NEGATED ? " NOT" : "";
    const qr_node *right = QR_CHILD(node, 1);
    /* MySQL takes no arithmetic as a pattern. */
    qr_level least = node->kind == QR_NODE_LIKE && has(p, QR_HAS_LOGIC_SYMBOLS) ? QR_LEVEL_COLLATE
                                                                                : QR_LEVEL_OTHER;
    qr_print_operand(p, QR_CHILD(node, 0), QR_LEVEL_OTHER);
    if (node->kind == QR_NODE_IS) {
        qr_putf(&p->out, " IS%s%s ", not, node->text + 2);
    } else {
        put(p, not );
        put(p, " ");
        put(p, node->kind == QR_NODE_IN        ? "IN"
               : node->kind == QR_NODE_BETWEEN ? "BETWEEN"
                                               : node->text);
        put(p, node->flags & QR_FLAG_SYMMETRIC ? " SYMMETRIC " : " ");
    }
    if (node->kind == QR_NODE_IN)
        print_within(p, "(", right, ")");
    else
        qr_print_operand(p, right, least);
    if (node->children.count > 2 && QR_CHILD(node, 2)) {
        put(p, node->kind == QR_NODE_BETWEEN ? " AND " : " ESCAPE ");
        qr_print_operand(p, QR_CHILD(node, 2), least);
    }
}

static void print_binary(qr_printer *p, const qr_node *node)
{
    qr_level level = qr_dialect_level(p->dialect, node->text);
    /* Engines disagree on how these rank against their neighbours. */
    bool strict = level == QR_LEVEL_ZONE || level_of(p, node) == LOOSE;
    const qr_node *left = QR_CHILD(node, 0);
    bool chained = left->kind == QR_NODE_BINARY && level_of(p, left) == level && level;
    qr_print_operand(p, left, strict && !chained ? QR_LEVEL_ATOM : level);
    put(p, " ");
    put(p, node->text);
    put(p, " ");
    qr_print_operand(p, QR_CHILD(node, 1), strict ? QR_LEVEL_ATOM : level + 1);
}

static void print_case(qr_printer *p, const qr_node *node)
{
    put(p, "CASE");
    qr_print_value(p, " ", QR_CHILD(node, QR_CASE_OPERAND));
    QR_EACH (when, QR_CHILD(node, QR_CASE_WHENS)->children)
        print_within(p, " ", *when, "");
    qr_print_value(p, " ELSE ", QR_CHILD(node, QR_CASE_ELSE));
    put(p, " END");
}

static void print_cast(qr_printer *p, const qr_node *cast)
{
    const qr_node *operand = QR_CHILD(cast, 0);
    if ((cast->flags & QR_FLAG_LITERAL) && operand->kind == QR_NODE_STRING) {
        put(p, cast->text);
        qr_print_value(p, " ", operand);
    } else if ((cast->flags & QR_FLAG_POSTFIX) && has(p, QR_HAS_POSTFIX_CASTS)) {
        qr_print_operand(p, operand, QR_LEVEL_ATOM);
        put(p, "::");
        put(p, cast->text);
    } else {
        qr_print_value(p, cast->flags & QR_FLAG_TRY ? "TRY_CAST(" : "CAST(", operand);
        qr_putf(&p->out, " AS %s)", cast->text);
    }
}

static void print_interval(qr_printer *p, const qr_node *interval)
{
    const qr_node *amount = QR_CHILD(interval, 0);
    bool constant = amount->kind == QR_NODE_STRING || amount->kind == QR_NODE_NUMBER;
    print_within(p, constant ? "INTERVAL " : "INTERVAL (", amount, constant ? "" : ")");
    if (interval->text)
        qr_putf(&p->out, " %s", interval->text);
}

static void print_arguments(qr_printer *p, const qr_node *list)
{
    qr_nodes arguments = qr_node_children(list);
    QR_EACH (argument, arguments) {
        const qr_node *node = *argument;
        if (argument > arguments.items)
            put(p, node->kind == QR_NODE_KEYED ? " " : ", ");
        bool before_key =
            argument + 1 < arguments.items + arguments.count && argument[1]->kind == QR_NODE_KEYED;
        /* Bare, a JSON arrow would read as a lambda. */
        bool is_arrow = node->kind == QR_NODE_BINARY && qr_equal(node->text, "->");
        qr_print_operand(p, node, before_key ? QR_LEVEL_OTHER : is_arrow ? QR_LEVEL_OR : LOOSE);
    }
}

static void print_call(qr_printer *p, const qr_node *call)
{
    if (call->flags & QR_FLAG_SPELLED)
        qr_putf(&p->out, "%s.", p->dialect->builtin_schema);
    put(p, call->text);
    if (call->flags & QR_FLAG_BARE)
        return;
    const qr_node *order = QR_CHILD(call, QR_CALL_ORDER);
    bool within_group = call->flags & QR_FLAG_WITHIN_GROUP;
    bool nulls_inside = has(p, QR_HAS_FRIENDLY_SQL) && QR_CHILD(call, QR_CALL_ARGUMENTS);
    put(p, "(");
    put_if(p, call, QR_FLAG_DISTINCT, "DISTINCT ");
    print_arguments(p, QR_CHILD(call, QR_CALL_ARGUMENTS));
    print_within(p, " ORDER BY ", within_group ? NULL : order, "");
    qr_print_value(p, " SEPARATOR ", QR_CHILD(call, QR_CALL_SEPARATOR));
    put_if(p, call, nulls_inside ? QR_FLAG_IGNORE_NULLS : 0, " IGNORE NULLS");
    put(p, ")");
    print_within(p, " WITHIN GROUP (ORDER BY ", within_group ? order : NULL, ")");
    if (QR_CHILD(call, QR_CALL_FILTER)) {
        qr_print_value(p, " FILTER (WHERE ", QR_CHILD(call, QR_CALL_FILTER));
        put(p, ")");
    }
    put_if(p, call, nulls_inside ? 0 : QR_FLAG_IGNORE_NULLS, " IGNORE NULLS");
    print_within(p, " OVER ", QR_CHILD(call, QR_CALL_OVER), "");
}

static void print_lambda(qr_printer *p, const qr_node *lambda)
{
    const qr_node *names = QR_CHILD(lambda, 0);
    if (has(p, QR_HAS_FRIENDLY_SQL))
        print_within(p, "lambda ", names, ": ");
    else if (names->children.count > 1)
        print_within(p, "(", names, ") -> ");
    else
        print_within(p, "", names, " -> ");
    qr_print_value(p, "", QR_CHILD(lambda, 1));
}

static void print_struct(qr_printer *p, const qr_node *node)
{
    QR_EACH (member, node->children) {
        put(p, member == node->children.items ? "{" : ", ");
        qr_put_string(&p->out, p->dialect, (*member)->text);
        qr_print_value(p, ": ", QR_CHILD(*member, 0));
    }
    put(p, "}");
}

/* A subscript or a field. */
static void print_access(qr_printer *p, const qr_node *node)
{
    const qr_node *base = QR_CHILD(node, 0);
    bool bare = base->kind == QR_NODE_SUBSCRIPT || base->kind == QR_NODE_FIELD ||
                (base->kind == QR_NODE_COLUMN &&
                 (node->kind == QR_NODE_SUBSCRIPT || (node->flags & QR_FLAG_BARE)));
    print_within(p, bare ? "" : "(", base, bare ? "" : ")");
    if (node->kind == QR_NODE_FIELD) {
        put(p, ".");
        put_name(p, node->text);
        return;
    }
    put(p, "[");
    qr_print_value(p, "", QR_CHILD(node, 1));
    if (node->children.count > 2) {
        put(p, ":");
        qr_print_value(p, "", QR_CHILD(node, 2));
    }
    put(p, "]");
}

void qr_print_node(qr_printer *p, const qr_node *node)
{
    const qr_node *first = node->children.count ? QR_CHILD(node, 0) : NULL;
    switch (node->kind) {
    case QR_NODE_LIST:
        print_list(p, "", node, "");
        break;
    case QR_NODE_NAME:
        put_name(p, node->text);
        print_within(p, " ", first, "");
        break;
    case QR_NODE_VERBATIM:
    case QR_NODE_NUMBER:
    case QR_NODE_BITS:
    case QR_NODE_BOOLEAN:
    case QR_NODE_WORD:
        put(p, node->text);
        break;
    case QR_NODE_QUERY:
        qr_print_query(p, node);
        break;
    case QR_NODE_WITH:
        print_list(p, node->flags & QR_FLAG_RECURSIVE ? "WITH RECURSIVE " : "WITH ", node, "");
        break;
    case QR_NODE_CTE:
        qr_print_cte(p, node);
        break;
    case QR_NODE_SET:
        qr_print_set(p, node);
        break;
    case QR_NODE_VALUES:
        print_list(p, "VALUES ", node, "");
        break;
    case QR_NODE_SELECT:
        qr_print_select(p, node);
        break;
    case QR_NODE_ITEM:
        qr_print_value(p, "", first);
        if (node->text) {
            put(p, " AS ");
            put_name(p, node->text);
        }
        break;
    case QR_NODE_STAR:
        qr_print_star(p, node);
        break;
    case QR_NODE_SORT:
        qr_print_sort(p, node);
        break;
    case QR_NODE_GROUPS:
        put(p, node->text);
        print_list(p, " (", node, ")");
        break;
    case QR_NODE_WINDOW:
        qr_print_window(p, node);
        break;
    case QR_NODE_FRAME:
        put(p, node->text);
        print_within(p, QR_CHILD(node, 1) ? " BETWEEN " : " ", first, "");
        print_within(p, " AND ", QR_CHILD(node, 1), "");
        print_within(p, " ", QR_CHILD(node, 2), "");
        break;
    case QR_NODE_BOUND:
        if (first) {
            qr_print_operand(p, first, QR_LEVEL_OTHER);
            put(p, " ");
        }
        put(p, node->text);
        break;
    case QR_NODE_TABLE:
    case QR_NODE_DERIVED:
    case QR_NODE_TABLE_FUNCTION:
        qr_print_source(p, node);
        break;
    case QR_NODE_JOIN:
        qr_print_join(p, node, true);
        break;
    case QR_NODE_COLUMN:
        print_within(p, "", QR_CHILD(node, QR_COLUMN_SCHEMA), ".");
        print_within(p, "", QR_CHILD(node, QR_COLUMN_TABLE), ".");
        put_name(p, node->text);
        break;
    case QR_NODE_STRING:
        qr_put_string(&p->out, p->dialect, node->text);
        break;
    case QR_NODE_NULL:
        put(p, "NULL");
        break;
    case QR_NODE_PARAMETER:
        qr_putf(&p->out, ":%s", node->text);
        break;
    case QR_NODE_OR:
        print_children(p, node, " OR ", QR_LEVEL_NOT);
        break;
    case QR_NODE_AND:
        print_children(p, node, " AND ", QR_LEVEL_NOT);
        break;
    case QR_NODE_NOT:
        put(p, "NOT ");
        qr_print_operand(p, first, QR_LEVEL_EQUAL);
        break;
    case QR_NODE_COMPARE:
    case QR_NODE_IS:
    case QR_NODE_LIKE:
    case QR_NODE_BETWEEN:
    case QR_NODE_IN:
        print_predicate(p, node);
        break;
    case QR_NODE_EXISTS:
        print_within(p, "EXISTS (", first, ")");
        break;
    case QR_NODE_QUANTIFIED:
        put(p, node->text);
        print_within(p, " (", first, ")");
        break;
    case QR_NODE_BINARY:
        print_binary(p, node);
        break;
    case QR_NODE_UNARY:
        put(p, node->text);
        put(p, node->text[1] ? " " : "");
        qr_print_operand(p, first, QR_LEVEL_ATOM);
        break;
    case QR_NODE_COLLATE:
        qr_print_operand(p, first, QR_LEVEL_ATOM);
        put(p, " COLLATE ");
        put_name(p, node->text);
        break;
    case QR_NODE_CASE:
        print_case(p, node);
        break;
    case QR_NODE_WHEN:
        qr_print_value(p, "WHEN ", first);
        qr_print_value(p, " THEN ", QR_CHILD(node, 1));
        break;
    case QR_NODE_CAST:
        print_cast(p, node);
        break;
    case QR_NODE_INTERVAL:
        print_interval(p, node);
        break;
    case QR_NODE_CALL:
        print_call(p, node);
        break;
    case QR_NODE_KEYED:
        put(p, node->text);
        put(p, " ");
        qr_print_operand(p, first, QR_LEVEL_OTHER);
        break;
    case QR_NODE_NAMED:
        put_name(p, node->text);
        qr_print_value(p, " => ", QR_CHILD(node, 0));
        break;
    case QR_NODE_LAMBDA:
        print_lambda(p, node);
        break;
    case QR_NODE_ROW:
        print_list(p, node->flags & QR_FLAG_SPELLED ? "ROW(" : "(", node, ")");
        break;
    case QR_NODE_ARRAY:
        if (node->flags & QR_FLAG_OF_QUERY)
            print_within(p, "ARRAY(", first, ")");
        else
            print_list(p, node->flags & QR_FLAG_SPELLED ? "ARRAY[" : "[", node, "]");
        break;
    case QR_NODE_STRUCT:
        print_struct(p, node);
        break;
    case QR_NODE_SUBSCRIPT:
    case QR_NODE_FIELD:
        print_access(p, node);
        break;
    }
}

const char *qr_print(qr_arena *arena, const qr_dialect *dialect, const qr_node *node)
{
    qr_printer p = {{arena}, dialect};
    qr_print_node(&p, node);
    return qr_buffer_text(&p.out);
}
