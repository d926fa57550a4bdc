/* revise.c: hill climbing over edits of the tree. Each edit is made in place, printed, judged and
 * undone. */
#include "engine/ask/revise.h"

#include "engine/ask/repair/repair.h"
#include "sql/print.h"

#include <math.h>
#include <string.h>

/* What an edit must gain, in the units of fit.h. */
#define REMOVE 2.0
#define FLIP 1.8
#define SWAP 3.2
#define ADD 2.6

enum {
    MAX_EDITS = 3,
    MAX_BYTES = 1000, /* a longer query is past a small model's reach, and slow to climb from */
};

typedef struct {
    const qr_asking *asking;
    qr_arena *arena, *scratch;
    qr_node *tree;
    double surcharge; /* on each edit, the surer the model was */
    const char *best;
    double best_total, best_cost;
    double style; /* the part that penalty_of last left out */
} climb;

static double penalty_of(climb *c, const char *sql)
{
    qr_outline outline =
        qr_outline_read(c->scratch, c->asking->schema->dialect, c->asking->links, sql, true);
    qr_fit fit = qr_fit_judge(c->scratch, c->asking, &outline);
    c->style = fit.style;
    return fit.penalty - fit.style;
}

static void consider(climb *c, double cost)
{
    qr_arena_release(c->scratch);
    const char *sql = qr_print(c->scratch, c->asking->schema->dialect, c->tree);
    double total = penalty_of(c, sql) + cost + c->surcharge;
    if (total < c->best_total) {
        c->best = qr_copy(c->arena, sql);
        c->best_total = total;
        c->best_cost = cost + c->surcharge;
    }
}

static void try_child(climb *c, qr_node **slot, qr_node *other, double cost)
{
    qr_node *old = *slot;
    *slot = other;
    consider(c, cost);
    *slot = old;
}

static void try_text(climb *c, qr_node *node, const char *text, double cost)
{
    const char *old = node->text;
    node->text = text;
    consider(c, cost);
    node->text = old;
}

static void try_flags(climb *c, qr_node *node, uint32_t flags)
{
    uint32_t old = node->flags;
    node->flags = flags;
    consider(c, FLIP);
    node->flags = old;
}

/* A new list: the old one without `dropped`, and with `added`. Either may be NULL. */
static qr_node *relist(climb *c, const qr_node *list, const qr_node *dropped, qr_node *added)
{
    qr_node *edited = NULL;
    qr_nodes items = qr_node_children(list);
    QR_EACH (item, items)
        if (*item != dropped)
            edited = qr_node_append(c->arena, edited, *item);
    return added ? qr_node_append(c->arena, edited, added) : edited;
}

static qr_node *refilter(climb *c, qr_node *condition, const qr_node *dropped, qr_node *added)
{
    qr_node *edited = NULL;
    qr_nodes parts = qr_conjuncts(c->arena, condition);
    QR_EACH (part, parts)
        if (*part != dropped)
            edited = qr_node_and(c->arena, edited, *part);
    return qr_node_and(c->arena, edited, added);
}

static qr_node *column_for(climb *c, const qr_table *table, const qr_column *column)
{
    return qr_node_column(c->arena, c->asking->links->namesakes ? table->name : NULL, column->name);
}

static const qr_link *link_named(const climb *c, const char *name)
{
    const qr_link *best = NULL;
    QR_EACH (link, c->asking->links->all)
        if (link->column && qr_equal_caseless(link->name, name) &&
            (!best || link->strength > best->strength))
            best = link;
    return best;
}

static bool can_stand_in(const climb *c, const qr_link *link, const qr_node *column)
{
    const qr_link *old = link_named(c, column->text);
    return !old || ((!link->key || old->key) && !old->valued &&
                    qr_type_is_number(old->column->type) == qr_type_is_number(link->column->type) &&
                    (link->table == old->table || link->table_strength >= 0.5));
}

static bool is_candidate(const qr_link *link)
{
    return link->column && link->strength >= 0.5 && link->words;
}

static void edit_outputs(climb *c, qr_node *select)
{
    qr_node **items = &QR_CHILD(select, QR_SELECT_ITEMS);
    const qr_dialect *dialect = c->asking->schema->dialect;
    qr_nodes old = qr_node_children(*items);
    QR_EACH (item, old) {
        qr_node *value = QR_CHILD(*item, 0);
        bool labels_groups = old.count == 2 && QR_CHILD(select, QR_SELECT_GROUP) &&
                             !qr_is_aggregate(dialect, value) &&
                             qr_is_aggregate(dialect, QR_CHILD(old.items[item == old.items], 0));
        if (old.count > 1 && !labels_groups && value->kind != QR_NODE_BINARY &&
            !((*item)->text && qr_node_find(c->tree, QR_NODE_SORT)))
            try_child(c, items, relist(c, *items, *item, NULL), REMOVE);
        if (value->kind != QR_NODE_CALL || !qr_word_listed(" avg min max sum ", value->text))
            continue;
        for (const char *const *name = (const char *[]){"AVG", "MIN", "MAX", NULL}; *name; name++) {
            qr_node *call = qr_node_copy(c->arena, value);
            call->text = *name;
            try_child(c, items,
                      relist(c, *items, NULL, QR_NODE(c->arena, QR_NODE_ITEM, NULL, call)), ADD);
        }
    }
    bool aggregated = qr_node_find(*items, QR_NODE_CALL);
    qr_nodes keys = qr_node_children(QR_CHILD(select, QR_SELECT_GROUP));
    QR_EACH (key, keys)
        if ((*key)->kind == QR_NODE_COLUMN && link_named(c, (*key)->text) &&
            !link_named(c, (*key)->text)->key)
            try_child(c, items,
                      relist(c, *items, NULL, QR_NODE(c->arena, QR_NODE_ITEM, NULL, *key)),
                      ADD / 2);
    QR_EACH (link, c->asking->links->all) {
        if (aggregated || !is_candidate(link) || !(link->words & c->asking->links->outputs))
            continue;
        qr_node *item =
            QR_NODE(c->arena, QR_NODE_ITEM, NULL, column_for(c, link->table, link->column));
        try_child(c, items, relist(c, *items, NULL, item), ADD + 0.5);
    }
    qr_nodes sorts = qr_node_children(QR_CHILD(c->tree, QR_QUERY_ORDER));
    if (sorts.count && QR_CHILD(sorts.items[0], 0)->kind == QR_NODE_CALL)
        try_child(c, items,
                  relist(c, *items, NULL,
                         QR_NODE(c->arena, QR_NODE_ITEM, NULL, QR_CHILD(sorts.items[0], 0))),
                  ADD / 2);
    try_flags(c, select, select->flags | QR_FLAG_DISTINCT);
}

/* Shows the rows that the question asks for by their whole name. */
static void edit_subject(climb *c, qr_node *select, const qr_table *subject)
{
    qr_node **items = &QR_CHILD(select, QR_SELECT_ITEMS), *value = QR_CHILD(QR_CHILD(*items, 0), 0);
    const qr_column *rest =
        value->kind == QR_NODE_COLUMN ? qr_rest_of_name(c->arena, subject, value->text) : NULL;
    if (rest) {
        qr_node *added = QR_NODE(c->arena, QR_NODE_ITEM, NULL, column_for(c, subject, rest));
        qr_node *edited = strcasestr(rest->name, "first") ? relist(c, NULL, NULL, added)
                                                          : relist(c, *items, NULL, added);
        for (size_t i = 0; strcasestr(rest->name, "first") && i < (*items)->children.count; i++)
            qr_node_append(c->arena, edited, QR_CHILD(*items, i));
        try_child(c, items, edited, 0);
    }
    if ((*items)->children.count > 1 || value->kind != QR_NODE_CALL ||
        !qr_word_listed(" min max ", value->text) || !QR_CHILD(value, QR_CALL_ARGUMENTS) ||
        QR_CHILD(select, QR_SELECT_GROUP) || QR_CHILD(c->tree, QR_QUERY_ORDER))
        return;
    qr_node *sort =
        QR_NODE(c->arena, QR_NODE_SORT, NULL, QR_CHILD(QR_CHILD(value, QR_CALL_ARGUMENTS), 0));
    qr_node *limit = QR_CHILD(c->tree, QR_QUERY_LIMIT);
    sort->flags = qr_equal_caseless(value->text, "max") ? QR_FLAG_DESCENDING : 0;
    QR_CHILD(c->tree, QR_QUERY_ORDER) = relist(c, NULL, NULL, sort);
    QR_CHILD(c->tree, QR_QUERY_LIMIT) = qr_node_make(c->arena, QR_NODE_NUMBER, "1");
    QR_EACH (link, c->asking->links->all)
        if (link->label && link->table == subject)
            try_child(
                c, items,
                relist(c, NULL, NULL,
                       QR_NODE(c->arena, QR_NODE_ITEM, NULL, column_for(c, subject, link->column))),
                1);
    QR_CHILD(c->tree, QR_QUERY_ORDER) = NULL;
    QR_CHILD(c->tree, QR_QUERY_LIMIT) = limit;
}

static bool states_a_value(climb *c, qr_node *condition)
{
    for (qr_node_kind kind = QR_NODE_NUMBER; kind <= QR_NODE_STRING; kind++) {
        qr_nodes literals = qr_nodes_of(c->arena, condition, kind, QR_ALL_QUERIES);
        QR_EACH (literal, literals) {
            const char *core = qr_literal_core(c->arena, (*literal)->text);
            bool elsewhere = false; /* then it is the other use that the question means */
            qr_nodes all = qr_nodes_of(c->arena, c->tree, kind, QR_ALL_QUERIES);
            QR_EACH (other, all)
                elsewhere |= *other != *literal && qr_equal((*other)->text, (*literal)->text);
            if (!elsewhere && qr_is_said(c->asking->links, core, false))
                return true;
        }
    }
    return false;
}

static void edit_conditions(climb *c, qr_node *select)
{
    for (const int *slot = (const int[]){QR_SELECT_WHERE, QR_SELECT_HAVING, -1}; *slot >= 0;
         slot++) {
        qr_node **condition = &QR_CHILD(select, *slot);
        qr_nodes parts = qr_conjuncts(c->arena, *condition);
        QR_EACH (part, parts)
            if (!states_a_value(c, *part) && !qr_node_find(*part, QR_NODE_QUERY))
                try_child(c, condition, refilter(c, *condition, *part, NULL), REMOVE + 2);
    }
    qr_node **where = &QR_CHILD(select, QR_SELECT_WHERE);
    QR_EACH (match, c->asking->matches) {
        qr_node *test =
            QR_NODE(c->arena, QR_NODE_COMPARE, "=", column_for(c, match->table, match->column),
                    qr_node_make(c->arena, QR_NODE_STRING, match->value));
        if (match->score >= 0.8 && !qr_wording_has(c->arena, c->asking->links, QR_WORDING_NEGATES))
            try_child(c, where, refilter(c, *where, NULL, test),
                      ADD + 1.2 - 0.1 * qr_match_rank(c->asking->links, match));
    }
}

/* Limits a date column to the period that the question names, in place of what the model made of
 * it. */
static void edit_period(climb *c, qr_node *select, const qr_period *period)
{
    qr_node **where = &QR_CHILD(select, QR_SELECT_WHERE);
    QR_EACH (link, c->asking->links->all) {
        if (!link->column || !qr_type_is_dated(link->column->type))
            continue;
        qr_node *edited = NULL;
        bool replaces = false;
        qr_nodes parts = qr_conjuncts(c->arena, *where);
        QR_EACH (part, parts) {
            const qr_node *column = qr_node_find(*part, QR_NODE_COLUMN);
            bool same = column && qr_equal_caseless(column->text, link->name);
            replaces |= same;
            edited = same ? edited : qr_node_and(c->arena, edited, *part);
        }
        for (int end = 0; end < 2; end++) {
            const char *day = qr_date_text(c->arena, end ? period->after : period->first);
            edited = qr_node_and(c->arena, edited,
                                 QR_NODE(c->arena, QR_NODE_COMPARE,
                                         end ? "<" : ">=", column_for(c, link->table, link->column),
                                         qr_node_make(c->arena, QR_NODE_STRING, day)));
        }
        try_child(c, where, edited, replaces ? 1 : ADD - link->table_strength);
    }
}

/* Groups dates by month or year. Repair spells strftime in the database's own dialect. */
static void edit_buckets(climb *c, qr_node *select)
{
    bool monthly = qr_wording_has(c->arena, c->asking->links, QR_WORDING_MONTHLY);
    qr_nodes keys = qr_node_children(QR_CHILD(select, QR_SELECT_GROUP));
    if (!keys.count || keys.items[0]->kind != QR_NODE_COLUMN ||
        (!monthly && !qr_wording_has(c->arena, c->asking->links, QR_WORDING_YEARLY)))
        return;
    qr_node *original = c->tree;
    c->tree = qr_node_copy(c->arena, original);
    select = QR_CHILD(c->tree, QR_QUERY_BODY);
    qr_node *lists[] = {QR_CHILD(select, QR_SELECT_ITEMS), QR_CHILD(select, QR_SELECT_GROUP),
                        QR_CHILD(c->tree, QR_QUERY_ORDER)};
    for (size_t i = 0; i < QR_COUNT(lists); i++) {
        qr_nodes entries = qr_node_children(lists[i]);
        QR_EACH (entry, entries) {
            qr_node **slot = (*entry)->kind == QR_NODE_ITEM || (*entry)->kind == QR_NODE_SORT
                                 ? &QR_CHILD(*entry, 0)
                                 : entry;
            if ((*slot)->kind != QR_NODE_COLUMN ||
                !qr_equal_caseless((*slot)->text, keys.items[0]->text))
                continue;
            qr_node *format = qr_node_make(c->arena, QR_NODE_STRING, monthly ? "%Y-%m" : "%Y");
            *slot = QR_NODE(c->arena, QR_NODE_CALL, "strftime",
                            QR_NODE(c->arena, QR_NODE_LIST, NULL, format, *slot));
        }
    }
    consider(c, FLIP);
    c->tree = original;
}

static void edit_joins(climb *c, qr_node *select)
{
    qr_node **from = &QR_CHILD(select, QR_SELECT_FROM);
    if (*from && (*from)->kind == QR_NODE_JOIN && !QR_CHILD(*from, QR_JOIN_ON) &&
        !QR_CHILD(*from, QR_JOIN_USING))
        try_child(c, from, QR_CHILD(*from, QR_JOIN_LEFT), REMOVE + 1.3);
    QR_EACH (link, c->asking->links->all)
        if (*from && !link->column && link->strength >= 0.5)
            try_child(c, from,
                      QR_NODE(c->arena, QR_NODE_JOIN, NULL, *from,
                              qr_node_table(c->arena, NULL, link->name, NULL)),
                      ADD + 0.8 - 0.5 * link->strength);
}

static void edit_order(climb *c, qr_node *query)
{
    qr_nodes sorts = qr_node_children(QR_CHILD(query, QR_QUERY_ORDER));
    QR_EACH (sort, sorts)
        try_flags(c, *sort, ((*sort)->flags ^ QR_FLAG_DESCENDING) & ~QR_FLAG_ASCENDING);
    if (sorts.count) {
        qr_node *limit = QR_CHILD(query, QR_QUERY_LIMIT);
        QR_CHILD(query, QR_QUERY_LIMIT) = NULL;
        try_child(c, &QR_CHILD(query, QR_QUERY_ORDER), NULL, limit ? REMOVE + 2 : REMOVE);
        QR_CHILD(query, QR_QUERY_LIMIT) = limit;
    }
    if (QR_CHILD(query, QR_QUERY_LIMIT))
        try_child(c, &QR_CHILD(query, QR_QUERY_LIMIT), NULL, REMOVE);
    else if (sorts.count)
        try_child(c, &QR_CHILD(query, QR_QUERY_LIMIT), qr_node_make(c->arena, QR_NODE_NUMBER, "1"),
                  ADD + 1);
}

static void edit_operations(climb *c)
{
    qr_nodes nodes = qr_nodes_of(c->arena, c->tree, QR_NODE_COMPARE, QR_ALL_QUERIES);
    QR_EACH (node, nodes)
        for (const char *const *symbol = (const char *[]){">", ">=", "<", "<=", NULL}; *symbol;
             symbol++)
            if (QR_CHILD(*node, 1)->kind == QR_NODE_NUMBER)
                try_text(c, *node, *symbol, FLIP);
    nodes = qr_nodes_of(c->arena, c->tree, QR_NODE_CALL, QR_ALL_QUERIES);
    QR_EACH (node, nodes) {
        bool star = qr_node_find(*node, QR_NODE_STAR);
        if (!star && qr_word_listed(" avg min max sum ", (*node)->text))
            for (const char *const *name = (const char *[]){"AVG", "MIN", "MAX", "SUM", NULL};
                 *name; name++)
                try_text(c, *node, *name, SWAP);
        if (!star && qr_equal_caseless((*node)->text, "count"))
            try_flags(c, *node, (*node)->flags | QR_FLAG_DISTINCT);
    }
}

/* One use of a column, or all of them, becomes a column that the question does speak of. */
static void edit_columns(climb *c)
{
    qr_nodes columns = qr_nodes_of(c->arena, c->tree, QR_NODE_COLUMN, QR_ALL_QUERIES);
    qr_node *saved = QR_NEW_ARRAY(c->arena, qr_node, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        saved[i] = *columns.items[i];
    QR_EACH (link, c->asking->links->all) {
        for (size_t i = 0; i < columns.count && is_candidate(link); i++) {
            if (!can_stand_in(c, link, &saved[i]))
                continue;
            qr_node *other = column_for(c, link->table, link->column);
            *columns.items[i] = *other;
            consider(c, SWAP);
            size_t uses = 0;
            for (size_t j = i + 1; j < columns.count; j++) {
                if (qr_equal_caseless(saved[j].text, saved[i].text)) {
                    *columns.items[j] = *other;
                    uses++;
                }
            }
            if (uses)
                consider(c, SWAP - 0.01);
            for (size_t j = i; j < columns.count; j++)
                *columns.items[j] = saved[j];
        }
    }
}

/* Only binding would tell that "Paris" is no column. */
static void take_quoted_as_text(climb *c)
{
    qr_nodes columns = qr_nodes_of(c->arena, c->tree, QR_NODE_COLUMN, QR_ALL_QUERIES);
    QR_EACH (column, columns)
        if ((*column)->flags & QR_FLAG_DOUBLE_QUOTED && !link_named(c, (*column)->text))
            **column = *qr_node_make(c->arena, QR_NODE_STRING, (*column)->text);
}

static void try_all(climb *c)
{
    qr_node *body = QR_CHILD(c->tree, QR_QUERY_BODY);
    if (body->kind == QR_NODE_SELECT) {
        edit_outputs(c, body);
        edit_conditions(c, body);
        edit_joins(c, body);
        edit_buckets(c, body);
        if (c->asking->links->subject)
            edit_subject(c, body, c->asking->links->subject);
        if (c->asking->periods.count == 1)
            edit_period(c, body, c->asking->periods.items);
    }
    edit_order(c, c->tree);
    edit_operations(c);
    edit_columns(c);
}

qr_offer qr_revise(const qr_asking *asking, qr_offer reply)
{
    const qr_dialect *dialect = asking->schema->dialect;
    climb c = {asking, asking->arena, qr_arena_child(asking->arena),
               .surcharge = 1.5 * exp(reply.log_probability)};
    qr_offer revised = {NULL, reply.log_probability};
    qr_error unparsed;
    const char *sql = reply.text;
    if (!qr_setting_flag(asking->settings, "ask.revise") || !asking->links->english ||
        asking->links->hinted || strlen(sql) > MAX_BYTES)
        return revised;
    for (int edits = 0; edits < MAX_EDITS && qr_parse(c.arena, dialect, sql, &c.tree, &unparsed);
         edits++) {
        c.best = NULL;
        take_quoted_as_text(&c);
        c.best_total = penalty_of(&c, sql);
        revised.log_probability -= edits ? 0 : c.style;
        if (c.best_total > FLIP)
            try_all(&c);
        if (!c.best)
            break;
        revised.text = sql = c.best;
        revised.log_probability -= c.best_cost;
    }
    /* An edit earns nothing by its style: the score keeps the cost of the reply's own. */
    if (revised.text) {
        penalty_of(&c, revised.text);
        revised.log_probability += c.style;
    }
    qr_arena_release(c.scratch);
    return revised;
}
