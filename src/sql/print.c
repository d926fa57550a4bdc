/* print.c: writing a tree as SQL.
 *
 * Operands get parentheses by the dialect's levels, and also wherever engines disagree or a reader
 * would hesitate. Binary operators have spaces around them and signs never touch, so no two tokens
 * can fuse into a comment or another operator.
 */
#include "sql/print.h"

typedef struct {
    qr_buffer out;
    const qr_dialect *dialect;
} printer;

static void print(printer *p, const qr_node *node);

static bool has(const printer *p, qr_feature feature)
{
    return qr_dialect_has(p->dialect, feature);
}

static void put(printer *p, const char *text)
{
    qr_put(&p->out, text);
}

static void put_if(printer *p, const qr_node *node, uint32_t flag, const char *text)
{
    if (node->flags & flag)
        put(p, text);
}

static void put_name(printer *p, const char *name)
{
    qr_put_name(&p->out, p->dialect, name);
}

static void print_within(printer *p, const char *before, const qr_node *node, const char *after)
{
    if (!node)
        return;
    put(p, before);
    print(p, node);
    put(p, after);
}

/* A level so loose that the node is in parentheses whenever it is an operand. */
#define LOOSE QR_LEVEL_NONE

static qr_level level_of(const printer *p, const qr_node *node)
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
static void print_operand(printer *p, const qr_node *node, qr_level least)
{
    if (level_of(p, node) < least || node->kind == QR_NODE_QUERY)
        print_within(p, "(", node, ")");
    else
        print(p, node);
}

static void print_value(printer *p, const char *before, const qr_node *node)
{
    if (!node)
        return;
    put(p, before);
    print_operand(p, node, LOOSE);
}

static void print_children(printer *p, const qr_node *node, const char *between, qr_level least)
{
    QR_EACH (child, node->children) {
        if (child > node->children.items)
            put(p, between);
        print_operand(p, *child, least);
    }
}

static void print_list(printer *p, const char *before, const qr_node *node, const char *after)
{
    put(p, before);
    print_children(p, node, ", ", LOOSE);
    put(p, after);
}

static void print_limits(printer *p, const qr_node *query)
{
    const qr_node *limit = QR_CHILD(query, QR_QUERY_LIMIT),
                  *offset = QR_CHILD(query, QR_QUERY_OFFSET);
    if (limit && (query->flags & QR_FLAG_WITH_TIES)) {
        print_value(p, " OFFSET ", offset);
        put(p, offset ? " ROWS FETCH FIRST " : " FETCH FIRST ");
        print_operand(p, limit, QR_LEVEL_ATOM);
        put(p, " ROWS WITH TIES");
    } else if (has(p, QR_HAS_OFFSET_FIRST)) {
        print_value(p, " OFFSET ", offset);
        print_value(p, " LIMIT ", limit);
    } else {
        if (offset && !limit && p->dialect->no_limit)
            qr_putf(&p->out, " LIMIT %s", p->dialect->no_limit);
        print_value(p, " LIMIT ", limit);
        print_value(p, " OFFSET ", offset);
    }
}

static void print_enclosed_arm(printer *p, const qr_node *arm)
{
    print_within(p, has(p, QR_HAS_FLAT_SETS) ? "SELECT * FROM (" : "(", arm, ")");
}

static void print_query(printer *p, const qr_node *query)
{
    const qr_node *body = QR_CHILD(query, QR_QUERY_BODY);
    print_within(p, "", QR_CHILD(query, QR_QUERY_WITH), " ");
    if (body->kind == QR_NODE_QUERY)
        print_enclosed_arm(p, body);
    else
        print(p, body);
    print_within(p, " ORDER BY ", QR_CHILD(query, QR_QUERY_ORDER), "");
    print_limits(p, query);
}

static void print_set(printer *p, const qr_node *set)
{
    bool binds_tighter = *set->text == 'I' && !has(p, QR_HAS_FLAT_SETS);
    QR_EACH (arm, set->children) {
        bool is_first = arm == set->children.items;
        if (!is_first)
            qr_putf(&p->out, " %s ", set->text);
        if ((*arm)->kind == QR_NODE_QUERY ||
            ((*arm)->kind == QR_NODE_SET && (!is_first || (binds_tighter && *(*arm)->text != 'I'))))
            print_enclosed_arm(p, *arm);
        else
            print(p, *arm);
    }
}

static void print_cte(printer *p, const qr_node *cte)
{
    put_name(p, cte->text);
    print_within(p, "(", QR_CHILD(cte, QR_CTE_COLUMNS), ")");
    put(p, " AS ");
    put_if(p, cte, QR_FLAG_MATERIALIZED, "MATERIALIZED ");
    put_if(p, cte, QR_FLAG_NOT_MATERIALIZED, "NOT MATERIALIZED ");
    print_within(p, "(", QR_CHILD(cte, QR_CTE_QUERY), ")");
}

static void print_select(printer *p, const qr_node *select)
{
    put(p, "SELECT ");
    put_if(p, select, QR_FLAG_DISTINCT, "DISTINCT ");
    print_within(p, "ON (", QR_CHILD(select, QR_SELECT_DISTINCT_ON), ") ");
    print(p, QR_CHILD(select, QR_SELECT_ITEMS));
    print_within(p, " FROM ", QR_CHILD(select, QR_SELECT_FROM), "");
    print_value(p, " WHERE ", QR_CHILD(select, QR_SELECT_WHERE));
    print_within(p, " GROUP BY ", QR_CHILD(select, QR_SELECT_GROUP), "");
    put_if(p, select, QR_FLAG_WITH_ROLLUP, " WITH ROLLUP");
    print_value(p, " HAVING ", QR_CHILD(select, QR_SELECT_HAVING));
    print_within(p, " WINDOW ", QR_CHILD(select, QR_SELECT_WINDOWS), "");
    print_value(p, " QUALIFY ", QR_CHILD(select, QR_SELECT_QUALIFY));
}

static void print_window(printer *p, const qr_node *window)
{
    static const char *const leads[] = {"", "PARTITION BY ", "ORDER BY ", ""};
    if (window->text) {
        put_name(p, window->text);
        put(p, " AS ");
    }
    put(p, "(");
    size_t start = p->out.length;
    for (size_t slot = 0; slot < QR_COUNT(leads); slot++) {
        if (QR_CHILD(window, slot) && p->out.length > start)
            put(p, " ");
        print_within(p, leads[slot], QR_CHILD(window, slot), "");
    }
    put(p, ")");
}

static void print_source(printer *p, const qr_node *source)
{
    put_if(p, source, QR_FLAG_LATERAL, "LATERAL ");
    if (source->kind == QR_NODE_TABLE) {
        print_within(p, "", QR_CHILD(source, QR_FROM_CATALOG), ".");
        print_within(p, "", QR_CHILD(source, QR_FROM_SCHEMA), ".");
        put_name(p, source->text);
    }
    print_value(p, "", QR_CHILD(source, QR_FROM_BODY));
    put_if(p, source, QR_FLAG_ORDINALITY, " WITH ORDINALITY");
    print_within(p, " AS ", QR_CHILD(source, QR_FROM_ALIAS), "");
    print_within(p, "(", QR_CHILD(source, QR_FROM_COLUMNS), ")");
}

static bool has_condition(const qr_node *join)
{
    return QR_CHILD(join, QR_JOIN_ON) || QR_CHILD(join, QR_JOIN_USING);
}

static void put_join_words(printer *p, const qr_node *join)
{
    static const char *const sides[] = {" ", " LEFT ", " RIGHT ", " FULL "};
    bool is_comma = (join->flags & QR_FLAG_COMMA) && !has_condition(join);
    put_if(p, join, QR_FLAG_NATURAL, " NATURAL");
    put_if(p, join, QR_FLAG_ASOF, " ASOF");
    put_if(p, join, QR_FLAG_SEMI, join->flags & QR_FLAG_NEGATED ? " ANTI" : " SEMI");
    if ((join->flags & QR_FLAG_CROSS) || is_comma)
        put(p, " CROSS");
    put(p, sides[!!(join->flags & QR_FLAG_LEFT) + 2 * !!(join->flags & QR_FLAG_RIGHT)]);
    put(p, "JOIN ");
}

/* Where a comma binds more loosely than JOIN, it can be written only at the top of FROM. */
static void print_join(printer *p, const qr_node *join, bool comma_fits)
{
    bool flat = has(p, QR_HAS_FLAT_JOINS);
    bool is_comma = (join->flags & QR_FLAG_COMMA) && (comma_fits || flat) && !has_condition(join);
    const qr_node *left = QR_CHILD(join, QR_JOIN_LEFT), *right = QR_CHILD(join, QR_JOIN_RIGHT);
    if (left->kind == QR_NODE_JOIN)
        print_join(p, left, is_comma);
    else
        print(p, left);
    if (is_comma)
        put(p, ", ");
    else
        put_join_words(p, join);
    if (right->kind == QR_NODE_JOIN) {
        bool enclosed = flat || !is_comma;
        put(p, enclosed ? "(" : "");
        print_join(p, right, false);
        put(p, enclosed ? ")" : "");
    } else {
        print(p, right);
    }
    print_value(p, " ON ", QR_CHILD(join, QR_JOIN_ON));
    print_within(p, " USING (", QR_CHILD(join, QR_JOIN_USING), ")");
}

static void print_predicate(printer *p, const qr_node *node)
{
    const char *not = node->flags & QR_FLAG_NEGATED ? " NOT" : "";
    const qr_node *right = QR_CHILD(node, 1);
    /* MySQL takes no arithmetic as a pattern. */
    qr_level least = node->kind == QR_NODE_LIKE && has(p, QR_HAS_LOGIC_SYMBOLS) ? QR_LEVEL_COLLATE
                                                                                : QR_LEVEL_OTHER;
    print_operand(p, QR_CHILD(node, 0), QR_LEVEL_OTHER);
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
        print_operand(p, right, least);
    if (node->children.count > 2 && QR_CHILD(node, 2)) {
        put(p, node->kind == QR_NODE_BETWEEN ? " AND " : " ESCAPE ");
        print_operand(p, QR_CHILD(node, 2), least);
    }
}

static void print_binary(printer *p, const qr_node *node)
{
    qr_level level = qr_dialect_level(p->dialect, node->text);
    /* Engines disagree on how these rank against their neighbours. */
    bool strict = level == QR_LEVEL_ZONE || level_of(p, node) == LOOSE;
    const qr_node *left = QR_CHILD(node, 0);
    bool chained = left->kind == QR_NODE_BINARY && level_of(p, left) == level && level;
    print_operand(p, left, strict && !chained ? QR_LEVEL_ATOM : level);
    put(p, " ");
    put(p, node->text);
    put(p, " ");
    print_operand(p, QR_CHILD(node, 1), strict ? QR_LEVEL_ATOM : level + 1);
}

static void print_case(printer *p, const qr_node *node)
{
    put(p, "CASE");
    print_value(p, " ", QR_CHILD(node, QR_CASE_OPERAND));
    QR_EACH (when, QR_CHILD(node, QR_CASE_WHENS)->children)
        print_within(p, " ", *when, "");
    print_value(p, " ELSE ", QR_CHILD(node, QR_CASE_ELSE));
    put(p, " END");
}

static void print_cast(printer *p, const qr_node *cast)
{
    const qr_node *operand = QR_CHILD(cast, 0);
    if ((cast->flags & QR_FLAG_LITERAL) && operand->kind == QR_NODE_STRING) {
        put(p, cast->text);
        print_value(p, " ", operand);
    } else if ((cast->flags & QR_FLAG_POSTFIX) && has(p, QR_HAS_POSTFIX_CASTS)) {
        print_operand(p, operand, QR_LEVEL_ATOM);
        put(p, "::");
        put(p, cast->text);
    } else {
        print_value(p, cast->flags & QR_FLAG_TRY ? "TRY_CAST(" : "CAST(", operand);
        qr_putf(&p->out, " AS %s)", cast->text);
    }
}

static void print_interval(printer *p, const qr_node *interval)
{
    const qr_node *amount = QR_CHILD(interval, 0);
    bool constant = amount->kind == QR_NODE_STRING || amount->kind == QR_NODE_NUMBER;
    print_within(p, constant ? "INTERVAL " : "INTERVAL (", amount, constant ? "" : ")");
    if (interval->text)
        qr_putf(&p->out, " %s", interval->text);
}

static void print_arguments(printer *p, const qr_node *list)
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
        print_operand(p, node, before_key ? QR_LEVEL_OTHER : is_arrow ? QR_LEVEL_OR : LOOSE);
    }
}

static void print_call(printer *p, const qr_node *call)
{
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
    print_value(p, " SEPARATOR ", QR_CHILD(call, QR_CALL_SEPARATOR));
    put_if(p, call, nulls_inside ? QR_FLAG_IGNORE_NULLS : 0, " IGNORE NULLS");
    put(p, ")");
    print_within(p, " WITHIN GROUP (ORDER BY ", within_group ? order : NULL, ")");
    if (QR_CHILD(call, QR_CALL_FILTER)) {
        print_value(p, " FILTER (WHERE ", QR_CHILD(call, QR_CALL_FILTER));
        put(p, ")");
    }
    put_if(p, call, nulls_inside ? 0 : QR_FLAG_IGNORE_NULLS, " IGNORE NULLS");
    print_within(p, " OVER ", QR_CHILD(call, QR_CALL_OVER), "");
}

static void print_lambda(printer *p, const qr_node *lambda)
{
    const qr_node *names = QR_CHILD(lambda, 0);
    if (has(p, QR_HAS_FRIENDLY_SQL))
        print_within(p, "lambda ", names, ": ");
    else if (names->children.count > 1)
        print_within(p, "(", names, ") -> ");
    else
        print_within(p, "", names, " -> ");
    print_value(p, "", QR_CHILD(lambda, 1));
}

static void print_struct(printer *p, const qr_node *node)
{
    QR_EACH (member, node->children) {
        put(p, member == node->children.items ? "{" : ", ");
        qr_put_string(&p->out, p->dialect, (*member)->text);
        print_value(p, ": ", QR_CHILD(*member, 0));
    }
    put(p, "}");
}

/* A subscript or a field. */
static void print_access(printer *p, const qr_node *node)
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
    print_value(p, "", QR_CHILD(node, 1));
    if (node->children.count > 2) {
        put(p, ":");
        print_value(p, "", QR_CHILD(node, 2));
    }
    put(p, "]");
}

static void print_star(printer *p, const qr_node *star)
{
    print_within(p, "", QR_CHILD(star, QR_STAR_SCHEMA), ".");
    print_within(p, "", QR_CHILD(star, QR_STAR_TABLE), ".");
    put(p, "*");
    print_within(p, " EXCLUDE (", QR_CHILD(star, QR_STAR_EXCLUDE), ")");
    print_within(p, " REPLACE (", QR_CHILD(star, QR_STAR_REPLACE), ")");
}

static void print_sort(printer *p, const qr_node *sort)
{
    print_value(p, "", QR_CHILD(sort, 0));
    put_if(p, sort, QR_FLAG_ASCENDING, " ASC");
    put_if(p, sort, QR_FLAG_DESCENDING, " DESC");
    put_if(p, sort, QR_FLAG_NULLS_FIRST, " NULLS FIRST");
    put_if(p, sort, QR_FLAG_NULLS_LAST, " NULLS LAST");
}

static void print(printer *p, const qr_node *node)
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
        print_query(p, node);
        break;
    case QR_NODE_WITH:
        print_list(p, node->flags & QR_FLAG_RECURSIVE ? "WITH RECURSIVE " : "WITH ", node, "");
        break;
    case QR_NODE_CTE:
        print_cte(p, node);
        break;
    case QR_NODE_SET:
        print_set(p, node);
        break;
    case QR_NODE_VALUES:
        print_list(p, "VALUES ", node, "");
        break;
    case QR_NODE_SELECT:
        print_select(p, node);
        break;
    case QR_NODE_ITEM:
        print_value(p, "", first);
        if (node->text) {
            put(p, " AS ");
            put_name(p, node->text);
        }
        break;
    case QR_NODE_STAR:
        print_star(p, node);
        break;
    case QR_NODE_SORT:
        print_sort(p, node);
        break;
    case QR_NODE_GROUPS:
        put(p, node->text);
        print_list(p, " (", node, ")");
        break;
    case QR_NODE_WINDOW:
        print_window(p, node);
        break;
    case QR_NODE_FRAME:
        put(p, node->text);
        print_within(p, QR_CHILD(node, 1) ? " BETWEEN " : " ", first, "");
        print_within(p, " AND ", QR_CHILD(node, 1), "");
        print_within(p, " ", QR_CHILD(node, 2), "");
        break;
    case QR_NODE_BOUND:
        if (first) {
            print_operand(p, first, QR_LEVEL_OTHER);
            put(p, " ");
        }
        put(p, node->text);
        break;
    case QR_NODE_TABLE:
    case QR_NODE_DERIVED:
    case QR_NODE_TABLE_FUNCTION:
        print_source(p, node);
        break;
    case QR_NODE_JOIN:
        print_join(p, node, true);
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
        print_operand(p, first, QR_LEVEL_EQUAL);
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
        print_operand(p, first, QR_LEVEL_ATOM);
        break;
    case QR_NODE_COLLATE:
        print_operand(p, first, QR_LEVEL_ATOM);
        put(p, " COLLATE ");
        put_name(p, node->text);
        break;
    case QR_NODE_CASE:
        print_case(p, node);
        break;
    case QR_NODE_WHEN:
        print_value(p, "WHEN ", first);
        print_value(p, " THEN ", QR_CHILD(node, 1));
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
        print_operand(p, first, QR_LEVEL_OTHER);
        break;
    case QR_NODE_NAMED:
        put_name(p, node->text);
        print_value(p, " => ", QR_CHILD(node, 0));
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
    printer p = {{arena}, dialect};
    print(&p, node);
    return qr_buffer_text(&p.out);
}
