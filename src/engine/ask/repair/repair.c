/* repair.c: runs the passes until the query binds and none has more to do. */
#include "engine/ask/repair/repair.h"

#include "sql/check.h"
#include "sql/print.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_ROUNDS = 40
};

void qr_repair_note(qr_repair *repair, double guesswork, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    QR_PUSH(repair->arena, repair->done, qr_copy(repair->arena, text));
    repair->guesswork += guesswork;
}

typedef struct {
    qr_arena *arena;
    const qr_node *root;
    qr_node_kind kind;
    qr_depth depth;
    qr_nodes found;
} collector;

static qr_walk_step collect(qr_node *node, void *context)
{
    collector *c = context;
    if (node->kind == c->kind)
        QR_PUSH(c->arena, c->found, node);
    bool subquery = node->kind == QR_NODE_QUERY && node != c->root;
    return subquery && c->depth == QR_THIS_QUERY ? QR_WALK_PAST : QR_WALK_INTO;
}

qr_nodes qr_nodes_of(qr_arena *arena, qr_node *node, qr_node_kind kind, qr_depth depth)
{
    collector c = {arena, node, kind, depth};
    qr_node_walk(node, collect, &c);
    return c.found;
}

static bool improve_bound(qr_repair *repair)
{
    if (repair->asking->steered) {
        qr_nodes selects = qr_nodes_of(repair->arena, repair->tree, QR_NODE_SELECT, QR_ALL_QUERIES);
        QR_EACH (select, selects)
            if (qr_repair_joins(repair, *select, true) ||
                qr_repair_membership(repair, *select, NULL))
                return true;
        qr_nodes queries = qr_nodes_of(repair->arena, repair->tree, QR_NODE_QUERY, QR_ALL_QUERIES);
        QR_EACH (query, queries)
            if (qr_repair_groups(repair, *query))
                return true;
        if (qr_repair_values(repair))
            return true;
        QR_EACH (query, queries)
            if (qr_repair_drop_unused(repair, *query) || qr_repair_both(repair, *query) ||
                qr_repair_negation(repair, *query))
                return true;
        return false;
    }
    return qr_repair_values(repair);
}

/* The few-shot prompt has the model leave join conditions out, which not every dialect allows. */
static void mark_bare_joins(qr_repair *repair)
{
    qr_nodes joins = qr_nodes_of(repair->arena, repair->tree, QR_NODE_JOIN, QR_ALL_QUERIES);
    QR_EACH (each, joins) {
        qr_node *join = *each;
        if (!QR_CHILD(join, QR_JOIN_ON) && !QR_CHILD(join, QR_JOIN_USING) &&
            !(join->flags & (QR_FLAG_CROSS | QR_FLAG_COMMA | QR_FLAG_NATURAL)))
            QR_CHILD(join, QR_JOIN_ON) = qr_node_make(repair->arena, QR_NODE_NULL, NULL);
    }
}

/* False when the query is past mending. */
static bool mend(qr_repair *repair)
{
    const qr_view *view = repair->asking->source.view;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        qr_binding binding = {.schema = view->schema, .row_ids = !view->policy};
        qr_node *culprit = NULL;
        qr_error err;
        if (!qr_check(repair->arena, view->schema, view->extra_functions, repair->tree, &culprit,
                      &err)) {
            if (!culprit || !qr_repair_dialect(repair, culprit))
                return false;
        } else if (!qr_bind(repair->arena, repair->tree, &binding, &err)) {
            if (!binding.culprit || !qr_repair_name(repair, &binding, err.code))
                return false;
        } else if (!improve_bound(repair)) {
            return true;
        }
    }
    return false;
}

static bool has_bare_join(const qr_repair *repair)
{
    qr_nodes joins = qr_nodes_of(repair->arena, repair->tree, QR_NODE_JOIN, QR_ALL_QUERIES);
    QR_EACH (join, joins)
        if (QR_CHILD(*join, QR_JOIN_ON) && QR_CHILD(*join, QR_JOIN_ON)->kind == QR_NODE_NULL)
            return true;
    return false;
}

bool qr_repair_sql(const qr_asking *asking, const char **sql, qr_repair *repair, qr_error *err)
{
    const qr_dialect *dialect = asking->schema->dialect;
    qr_repair untouched = {asking, asking->arena};
    qr_error unparsed;
    *repair = untouched;
    if (!qr_setting_flag(asking->settings, "ask.repair") ||
        !qr_parse(asking->arena, dialect, *sql, &repair->tree, &unparsed))
        return true;
    if (asking->steered)
        mark_bare_joins(repair);
    if (!mend(repair) || (asking->steered && has_bare_join(repair)))
        *repair = untouched;
    else if (repair->done.count)
        *sql = qr_print(asking->arena, dialect, repair->tree);
    return qr_stop_check(asking->request->stop, err);
}
