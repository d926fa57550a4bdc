/* build.c: the grammar's actions. Each returns a sound node even when it records a failure. */
#include "sql/parser/parser.h"

#include <string.h>

enum {
    MAX_TYPE_BYTES = 256
};

static void raise_over(qr_parser *parser, qr_node *node, const qr_node *child)
{
    if (child && child->height >= node->height)
        node->height = child->height + 1;
    if (node->height > QR_MAX_DEPTH)
        qr_parser_fail_depth(parser, parser->span);
}

qr_node *qr_build(qr_parser *parser, qr_node *node)
{
    node->span = parser->span;
    QR_EACH (child, node->children)
        raise_over(parser, node, *child);
    return node;
}

qr_node *qr_build_fill(qr_parser *parser, qr_node *node, qr_node *const *children, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i < node->children.count)
            QR_CHILD(node, i) = children[i];
        else
            qr_node_append(parser->arena, node, children[i]);
    }
    return qr_build(parser, node);
}

qr_node *qr_build_append(qr_parser *parser, qr_node *list, qr_node *item)
{
    list = qr_node_append(parser->arena, list, item);
    list->span = parser->span;
    raise_over(parser, list, item);
    return list;
}

qr_node *qr_build_chain(qr_parser *parser, qr_node *link, qr_node *left, qr_node *right)
{
    if (left->kind == link->kind && qr_equal(left->text, link->text))
        return qr_build_append(parser, left, right);
    return qr_build_fill(parser, link, (qr_node *[]){left, right}, 2);
}

qr_node *qr_build_arm(qr_node *query)
{
    bool is_plain = !QR_CHILD(query, QR_QUERY_WITH) && !QR_CHILD(query, QR_QUERY_ORDER) &&
                    !QR_CHILD(query, QR_QUERY_LIMIT) && !QR_CHILD(query, QR_QUERY_OFFSET);
    return is_plain ? QR_CHILD(query, QR_QUERY_BODY) : query;
}

qr_node *qr_build_query(qr_parser *parser, qr_node *with, qr_node *body, qr_node *tail)
{
    qr_node *query = tail ? tail : qr_node_make(parser->arena, QR_NODE_QUERY, NULL);
    qr_build_fill(parser, query, (qr_node *[]){with, body}, 2);
    return body->kind == QR_NODE_QUERY && qr_build_arm(query) == body ? body : query;
}

qr_node *qr_build_select_all(qr_parser *parser, qr_node *from)
{
    qr_node *star = qr_build_star(parser, NULL, NULL, NULL);
    qr_node *item = qr_build(parser, QR_NODE(parser->arena, QR_NODE_ITEM, NULL, star));
    return qr_build(parser, QR_NODE(parser->arena, QR_NODE_SELECT, NULL,
                                    qr_build_append(parser, NULL, item), from));
}

static bool is_quoted(const qr_parser *parser, const qr_node *name)
{
    return strchr("\"`['", parser->sql[name->span.start]);
}

qr_node *qr_build_from(qr_parser *parser, qr_node *from)
{
    bool is_dual = from->kind == QR_NODE_TABLE && qr_equal_caseless(from->text, "dual") &&
                   qr_dialect_reserves(parser->dialect, "dual") && !is_quoted(parser, from) &&
                   !QR_CHILD(from, QR_FROM_SCHEMA);
    return is_dual ? NULL : from;
}

qr_node *qr_build_join(qr_parser *parser, qr_node *left, qr_node *join, qr_node *right, qr_node *on,
                       qr_node *names)
{
    if (!join) {
        join = qr_node_make(parser->arena, QR_NODE_JOIN, NULL);
        join->flags = QR_FLAG_COMMA;
    }
    /* Most dialects read `a, b JOIN c` as `a, (b JOIN c)`. Parentheses would widen left's span. */
    if (!(join->flags & QR_FLAG_COMMA) && left->kind == QR_NODE_JOIN &&
        (left->flags & QR_FLAG_COMMA) &&
        left->span.end == QR_CHILD(left, QR_JOIN_RIGHT)->span.end &&
        !qr_dialect_has(parser->dialect, QR_HAS_FLAT_JOINS)) {
        qr_node **last = &QR_CHILD(left, QR_JOIN_RIGHT);
        *last = qr_build_fill(parser, join, (qr_node *[]){*last, right, on, names}, 4);
        return qr_build(parser, left);
    }
    return qr_build_fill(parser, join, (qr_node *[]){left, right, on, names}, 4);
}

/* The name `back` places before a path's last, or NULL. */
static qr_node *part(const qr_node *path, size_t back)
{
    return path && back < path->children.count ? QR_CHILD(path, path->children.count - 1 - back)
                                               : NULL;
}

static void limit_parts(qr_parser *parser, const qr_node *path, size_t most)
{
    if (part(path, most))
        qr_parser_fail(parser, QR_ERR_NO_TABLE, path->span, "this name has too many parts");
}

qr_node *qr_build_table(qr_parser *parser, qr_node *path, qr_node *alias, qr_node *columns)
{
    limit_parts(parser, path, 3);
    qr_node *table = qr_build(parser, QR_NODE(parser->arena, QR_NODE_TABLE, part(path, 0)->text,
                                              alias, columns, NULL, part(path, 1), part(path, 2)));
    table->span.start = path->span.start;
    return table;
}

qr_node *qr_build_star(qr_parser *parser, qr_node *path, qr_node *exclude, qr_node *replace)
{
    limit_parts(parser, path, 2);
    return qr_build(parser, QR_NODE(parser->arena, QR_NODE_STAR, NULL, part(path, 0), part(path, 1),
                                    exclude, replace));
}

qr_node *qr_build_column(qr_parser *parser, qr_node *path)
{
    size_t fields = path->children.count - QR_MIN(path->children.count, 3);
    qr_node *name = part(path, fields);
    qr_node *node = qr_build(parser, QR_NODE(parser->arena, QR_NODE_COLUMN, name->text,
                                             part(path, fields + 1), part(path, fields + 2)));
    node->flags = name->flags;
    while (fields--)
        node =
            qr_build(parser, QR_NODE(parser->arena, QR_NODE_FIELD, part(path, fields)->text, node));
    return node;
}

/* Whether the name is unqualified, or qualified by the last parts of the engine's own schema. */
static bool may_be_builtin(const qr_parser *parser, const qr_node *path)
{
    const char *schema = qr_node_text(part(path, 1)), *builtin = parser->dialect->builtin_schema;
    if (!schema || !builtin || part(path, 3))
        return !schema;
    if (part(path, 2))
        return qr_equal(qr_format(parser->arena, "%s.%s", part(path, 2)->text, schema), builtin);
    return qr_equal(schema, strchr(builtin, '.') ? strchr(builtin, '.') + 1 : builtin);
}

qr_node *qr_build_spelling(qr_parser *parser, qr_node *path)
{
    qr_buffer text = {parser->arena};
    qr_nodes names = path->children;
    const char *last = part(path, 0)->text;
    if (names.count > 1 && may_be_builtin(parser, path) &&
        (qr_dialect_function(parser->dialect, last) ||
         qr_word_listed(parser->dialect->types, last)))
        names = (qr_nodes){names.items + names.count - 1, 1};
    QR_EACH (name, names) {
        if (text.length)
            qr_put_char(&text, '.');
        qr_put_bytes(&text, parser->sql + (*name)->span.start,
                     (*name)->span.end - (*name)->span.start);
    }
    return qr_node_make(parser->arena, QR_NODE_WORD, text.bytes);
}

qr_node *qr_build_type(qr_parser *parser, const qr_node *type, const char *between,
                       const qr_node *more, const char *after)
{
    const char *text = type->text;
    if (strlen(text) > MAX_TYPE_BYTES || (more && strlen(more->text) > MAX_TYPE_BYTES))
        qr_parser_fail(parser, QR_ERR_LIMIT, parser->span, "this type's name is too long");
    else
        text = qr_format(parser->arena, "%s%s%s%s", text, between, more ? more->text : "", after);
    return qr_node_make(parser->arena, QR_NODE_WORD, text);
}

static bool is_lone_name(const qr_node *node)
{
    return node->kind == QR_NODE_COLUMN && !QR_CHILD(node, QR_COLUMN_TABLE);
}

static bool takes_keyword_first(const qr_parser *parser, const qr_node *call)
{
    qr_nodes arguments = qr_node_children(QR_CHILD(call, QR_CALL_ARGUMENTS));
    if (arguments.count < 2 || !is_lone_name(arguments.items[0]) ||
        is_quoted(parser, arguments.items[0]))
        return false;
    if (qr_equal_caseless(call->text, "extract"))
        return arguments.items[1]->kind == QR_NODE_KEYED;
    return qr_dialect_has(parser->dialect, QR_HAS_UNIT_ARGUMENTS) &&
           qr_word_listed(" get_format timestampadd timestampdiff ", call->text);
}

qr_node *qr_build_call(qr_parser *parser, qr_node *path, qr_node *call)
{
    const char *name = part(path, 0)->text;
    call->text = qr_build_spelling(parser, path)->text;
    /* Views' definitions have "left"(x, 1) and main."position"(x, 'a'), which bare is syntax. */
    if (parser->dialect->builtin_schema && *call->text == '"' && may_be_builtin(parser, path) &&
        qr_equal(name, qr_lower(parser->arena, name)) && qr_dialect_function(parser->dialect, name))
        call->text = qr_equal(name, "position") ? "strpos" : name;
    if (takes_keyword_first(parser, call)) {
        qr_node **first = &QR_CHILD(QR_CHILD(call, QR_CALL_ARGUMENTS), 0);
        qr_span span = (*first)->span;
        *first = qr_node_make(
            parser->arena, QR_NODE_WORD,
            qr_copy_bytes(parser->arena, parser->sql + span.start, span.end - span.start));
        (*first)->span = span;
    }
    return call;
}

qr_node *qr_build_within_group(qr_parser *parser, qr_node *call, qr_node *order)
{
    if (QR_CHILD(call, QR_CALL_ORDER))
        qr_parser_fail(parser, QR_ERR_SYNTAX, order->span, "this call has two ORDER BY clauses");
    QR_CHILD(call, QR_CALL_ORDER) = order;
    call->flags |= QR_FLAG_WITHIN_GROUP;
    return qr_build(parser, call);
}

qr_node *qr_build_lambda(qr_parser *parser, qr_node *parameters, qr_node *body)
{
    qr_nodes columns = {&parameters, 1};
    if (parameters->kind == QR_NODE_ROW && parameters->children.count)
        columns = parameters->children;
    qr_node *names = NULL;
    QR_EACH (column, columns) {
        if (!is_lone_name(*column))
            qr_parser_fail(parser, QR_ERR_SYNTAX, (*column)->span,
                           "a lambda's parameter must be a name");
        names = qr_build_append(parser, names,
                                qr_node_make(parser->arena, QR_NODE_NAME, (*column)->text));
    }
    return qr_build(parser, QR_NODE(parser->arena, QR_NODE_LAMBDA, NULL, names, body));
}

qr_node *qr_build_interval(qr_parser *parser, qr_node *amount, qr_node *unit)
{
    if (!qr_dialect_has(parser->dialect, QR_HAS_INTERVAL_AMOUNTS)) {
        if (amount->kind == QR_NODE_NUMBER)
            amount->kind = QR_NODE_STRING;
        if (amount->kind != QR_NODE_STRING)
            qr_parser_fail(parser, QR_ERR_SYNTAX, amount->span,
                           "the amount of an interval must be a constant");
    }
    return qr_build(parser, QR_NODE(parser->arena, QR_NODE_INTERVAL, qr_node_text(unit), amount));
}
