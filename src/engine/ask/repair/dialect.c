/* dialect.c: another dialect's function, in this one's words.
 *
 *   YEAR(order_date)  =>  CAST(strftime('%Y', order_date) AS INTEGER)
 */
#include "engine/ask/repair/repair.h"

#include "sql/check.h"

#include <stdlib.h>
#include <string.h>

/* The first spelling that the dialect accepts is taken; :a1 is the first argument. */
static const struct {
    qr_word_list functions;
    size_t arguments;
    const char *spellings[3];
} translations[] = {
    {" year ", 1, {"EXTRACT(YEAR FROM :a1)", "CAST(strftime('%Y', :a1) AS INTEGER)"}},
    {" month ", 1, {"EXTRACT(MONTH FROM :a1)", "CAST(strftime('%m', :a1) AS INTEGER)"}},
    {" day dayofmonth ", 1, {"EXTRACT(DAY FROM :a1)", "CAST(strftime('%d', :a1) AS INTEGER)"}},
    {" hour ", 1, {"EXTRACT(HOUR FROM :a1)", "CAST(strftime('%H', :a1) AS INTEGER)"}},
    {" now getdate sysdate ", 0, {"CURRENT_TIMESTAMP"}},
    {" curdate today ", 0, {"CURRENT_DATE"}},
    {" ifnull nvl isnull ", 2, {"coalesce(:a1, :a2)"}},
    {" len char_length ", 1, {"length(:a1)"}},
    {" average mean ", 1, {"avg(:a1)"}},
    {" if iif ", 3, {"CASE WHEN :a1 THEN :a2 ELSE :a3 END"}},
    {" concat ", 2, {"coalesce(:a1, '') || coalesce(:a2, '')"}},
    {" concat ", 3, {"coalesce(:a1, '') || coalesce(:a2, '') || coalesce(:a3, '')"}},
    {" left ", 2, {"substr(:a1, 1, :a2)"}},
    {" string_agg ", 2, {"group_concat(:a1, :a2)"}},
    {" group_concat ", 1, {"string_agg(CAST(:a1 AS TEXT), ',')"}},
    {" datediff ", 2, {"CAST(julianday(date(:a1)) - julianday(date(:a2)) AS INTEGER)"}},
    {" ilike ", 2, {"lower(:a1) LIKE lower(:a2)"}},
    {" strftime:%y ", 1, {"to_char(:a1, 'YYYY')", "date_format(:a1, '%Y')"}},
    {" strftime:%y-%m ", 1, {"to_char(:a1, 'YYYY-MM')", "date_format(:a1, '%Y-%m')"}},
    {" date_trunc:month ", 1, {"strftime('%Y-%m-01', :a1)", "date_format(:a1, '%Y-%m-01')"}},
    {" date_trunc:year ", 1, {"strftime('%Y-01-01', :a1)", "date_format(:a1, '%Y-01-01')"}},
};

/* What the node does and to what. A leading unit or format becomes part of the name. */
static const char *read_operation(qr_arena *arena, const qr_node *node, qr_nodes *arguments)
{
    if (node->kind == QR_NODE_LIKE && !QR_CHILD(node, 2)) {
        *arguments = (qr_nodes){node->children.items, 2};
        return node->text;
    }
    if (node->kind != QR_NODE_CALL || node->flags & QR_FLAG_DISTINCT)
        return NULL;
    for (size_t slot = QR_CALL_ORDER; slot < node->children.count; slot++)
        if (QR_CHILD(node, slot))
            return NULL;
    *arguments = qr_node_children(QR_CHILD(node, QR_CALL_ARGUMENTS));
    if (arguments->count != 2 || !qr_word_listed(" extract strftime date_trunc ", node->text))
        return node->text;
    const qr_node *unit = arguments->items[0], *value = arguments->items[1];
    *arguments =
        value->kind == QR_NODE_KEYED ? value->children : (qr_nodes){arguments->items + 1, 1};
    if (qr_equal_caseless(node->text, "extract"))
        return unit->text;
    /* The list ignores case, and a format does not: %y has two digits, and %M is the minute. */
    if (unit->kind != QR_NODE_STRING || strstr(unit->text, "%y") || strstr(unit->text, "%M"))
        return NULL;
    return qr_format(arena, "%s:%s", node->text, unit->text);
}

static qr_node *spell(qr_repair *repair, const char *spelling, qr_nodes arguments)
{
    const qr_schema *schema = repair->asking->schema;
    qr_node *expression, *culprit;
    qr_error err;
    if (!qr_parse_expression(repair->arena, schema->dialect, spelling, &expression, &err))
        return NULL;
    qr_nodes parameters = qr_nodes_of(repair->arena, expression, QR_NODE_PARAMETER, QR_ALL_QUERIES);
    QR_EACH (parameter, parameters)
        (*parameter)->kind = QR_NODE_NULL; /* the arguments get their own turn */
    if (!qr_check(repair->arena, schema, (qr_strings){0}, expression, &culprit, &err))
        return NULL;
    QR_EACH (parameter, parameters)
        **parameter = *arguments.items[strtol((*parameter)->text + 1, NULL, 10) - 1];
    return expression;
}

bool qr_repair_dialect(qr_repair *repair, qr_node *culprit)
{
    if (culprit->kind == QR_NODE_CAST && culprit->flags & QR_FLAG_LITERAL &&
        qr_word_listed(" date time timestamp datetime ", culprit->text)) {
        *culprit = *QR_CHILD(culprit, 0); /* DATE '2020-01-01', where dates are text */
        qr_repair_note(repair, 0, "wrote a date as text");
        return true;
    }
    qr_nodes arguments = {0};
    const char *name = read_operation(repair->arena, culprit, &arguments);
    for (size_t i = 0; name && i < QR_COUNT(translations); i++) {
        if (translations[i].arguments != arguments.count ||
            !qr_word_listed(translations[i].functions, name))
            continue;
        for (const char *const *spelling = translations[i].spellings; *spelling; spelling++) {
            qr_node *expression = spell(repair, *spelling, arguments);
            if (!expression)
                continue;
            qr_repair_note(repair, 0, "wrote %s in %s", culprit->text,
                           repair->asking->schema->dialect->name);
            bool negated = culprit->flags & QR_FLAG_NEGATED;
            *culprit =
                negated ? *QR_NODE(repair->arena, QR_NODE_NOT, NULL, expression) : *expression;
            return true;
        }
    }
    return false;
}
