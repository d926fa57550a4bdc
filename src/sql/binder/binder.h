/* binder.h: what the parts of the binder share.
 *
 * queries.c walks queries and their clauses, sources.c binds FROM, columns.c and stars.c resolve
 * names through relations.c, types.c infers types, and advice.c words the errors.
 */
#pragma once

#include "sql/bind.h"

/* Past this, searches find nothing and the query is refused. */
#define QR_MAX_BIND_STEPS 20000000

/* Columns that can be looked up by name. A node's `outputs` points to one of these. */
typedef struct {
    qr_outputs outputs;
    qr_map index; /* of a wide one: each name's first output */
} qr_relation;

/* What USING and NATURAL did to one column of a FROM item. */
typedef struct {
    bool dropped;        /* it was merged into a column on its left */
    const qr_node *join; /* the last join that merged a column into it */
    qr_node *giver;      /* after a RIGHT JOIN, where its value comes from */
    const qr_output *given;
} qr_merge;

typedef struct {
    qr_node *node;
    const char *name; /* may be NULL */
    qr_relation *relation;
    qr_merge *merges;      /* one for each output, or NULL */
    qr_word_list unlisted; /* names that work although a star leaves them out */
} qr_from_item;
typedef QR_LIST(qr_from_item) qr_from_items;

typedef struct qr_scope {
    const struct qr_scope *outer;
    const struct qr_with *with;
    qr_from_items sources;
    const qr_node *from; /* once all of it is bound */
    qr_relation *items;  /* the select list so far */
    bool aliases_visible;
    bool items_settle_ties; /* an ambiguous name means the selected column of that name */
    bool sorts_result;      /* of a set operation: every column of `items` is as good as an alias */
    qr_node *lambda;
} qr_scope;

typedef struct qr_with {
    const struct qr_with *outer;
    qr_node *node;
    const qr_scope *scope; /* around the query that it belongs to */
    enum {
        QR_CTE_WAITING,
        QR_CTE_BINDING,
        QR_CTE_BOUND
    } * states;
} qr_with;

typedef struct {
    qr_arena *arena;
    const qr_dialect *dialect;
    qr_binding *binding;
    qr_error *err;
    qr_map relations;      /* of tables, by name */
    qr_map guesses;        /* by name, the table functions whose column we take to have it */
    qr_node *select;       /* the innermost being bound */
    size_t steps;          /* spent on searches and copies */
    size_t forward_height; /* of the CTEs that are being bound ahead of their turn */
} qr_binder;

static inline bool qr_binder_has(const qr_binder *binder, qr_feature feature)
{
    return qr_dialect_has(binder->dialect, feature);
}

/* Fails, blaming the node. */
bool qr_binder_fail(qr_binder *binder, qr_code code, qr_node *culprit, const char *format, ...)
    QR_PRINTF(4, 5);
/* Fails once a query has cost more than any real one does. */
QR_CHECKED bool qr_binder_spend(qr_binder *binder, qr_node *node, size_t steps);

/* queries.c */
QR_CHECKED bool qr_bind_query(qr_binder *binder, const qr_scope *outer, qr_node *query);
QR_CHECKED bool qr_bind_cte(qr_binder *binder, const qr_with *with, size_t index);
/* The name that an item without an alias goes by, or NULL. */
const char *qr_item_label(qr_binder *binder, const qr_node *item);

/* sources.c */
QR_CHECKED bool qr_bind_from(qr_binder *binder, qr_scope *scope, qr_node *from);
/* Makes true our guess that a table function's column has this name, before `x.name` relies on it:
 * where x has no such column, PostgreSQL calls the function name(x). */
void qr_confirm_guesses(qr_binder *binder, const char *name);
/* Where ON sees the whole FROM, its conditions wait for this call. */
QR_CHECKED bool qr_bind_late_conditions(qr_binder *binder, const qr_scope *scope, qr_node *from);

/* stars.c */
QR_CHECKED bool qr_bind_star(qr_binder *binder, const qr_scope *scope, qr_node *star);

/* relations.c */
typedef bool qr_same_name(const char *a, const char *b);
/* How the engine compares the names of columns and CTEs. */
qr_same_name *qr_binder_same_name(const qr_binder *binder);
qr_relation *qr_relation_of(const qr_node *node);
/* The first output of that name after `after`, which may be NULL. */
const qr_output *qr_relation_find(qr_binder *binder, qr_relation *relation, const char *name,
                                  qr_same_name *same, const qr_output *after);
void qr_relation_add(qr_binder *binder, qr_relation *relation, qr_output output);
/* With its first columns called by a LIST of NAME, which may be NULL. */
qr_relation *qr_relation_rename(qr_binder *binder, qr_relation *relation, const qr_node *names);

typedef struct {
    qr_from_item *source, *rival; /* a rival makes the name ambiguous */
    const qr_output *output;      /* NULL for an unlisted name */
} qr_match;
/* What an unqualified name means among some FROM items. */
qr_match qr_sources_find(qr_binder *binder, qr_from_items sources, const char *name,
                         qr_same_name *same);
/* Whether the FROM item goes by these qualifiers; `schema` may be NULL. */
bool qr_source_is(const qr_from_item *source, const char *schema, const char *name,
                  qr_same_name *same);
/* The comparison under which some FROM item in scope has these qualifiers; NULL when none has. */
qr_same_name *qr_scope_knows(qr_binder *binder, const qr_scope *scope, const char *schema,
                             const char *name);

/* columns.c */
QR_CHECKED bool qr_bind_expression(qr_binder *binder, const qr_scope *scope, qr_node *node);
/* Binds a lone name to a select item, if one has it as an alias. */
bool qr_bind_alias(qr_binder *binder, const qr_scope *scope, qr_node *column);

/* types.c */
qr_type qr_infer_type(const qr_dialect *dialect, const qr_node *node);
qr_type qr_common_type(qr_type a, qr_type b);

/* advice.c */
bool qr_fail_no_table(qr_binder *binder, const qr_scope *scope, qr_node *table);
bool qr_fail_no_qualifier(qr_binder *binder, const qr_scope *scope, qr_node *node,
                          const char *qualifier);
/* `node` is a COLUMN, or a NAME in USING or EXCLUDE. */
bool qr_fail_no_column(qr_binder *binder, const qr_scope *scope, qr_node *node);
bool qr_fail_ambiguous(qr_binder *binder, qr_node *node, qr_match match);
