/* parts.h: what the files of this folder share.
 *
 * Making a view (view.c) works out, once, what the role does to each table: names.c reads the role,
 * attributes.c fills its rules in, rows.c follows foreign keys, and views.c reads definitions.
 * Applying it (rewrite.c) replaces each reference to a table, once prepare.c has seen to the
 * names around it; harmless.c says whether it needs a barrier, and narrow.c which comparisons may
 * cross that barrier.
 */
#pragma once

#include "sql/policy.h"

/* Starts each name that the rewrite makes up. */
#define QR_OWN_PREFIX "qr_"
#define QR_MAX_VIEW_DEPTH 200
/* Past this many tables, computing a CTE once beats planning it again on every path to it. */
#define QR_MAX_INLINE_WEIGHT 64

typedef struct qr_entry qr_entry;
typedef QR_LIST(qr_entry *) qr_entries;

/* What the role does to one table or view. */
struct qr_entry {
    const qr_table *stored;
    bool hidden;
    bool trusted;         /* the role shows it as it is stored */
    bool *hidden_columns; /* one for each of stored's; NULL when it hides none */
    bool *trusted_columns;

    const char *rule_text; /* NULL when it has no rule of its own */
    qr_node *rule;         /* NULL too when that is just `true` */
    bool restricted;       /* by its own rule or by its parents */
    const char *rows_name; /* of the CTE that holds its visible rows, when it is restricted */
    size_t weight;         /* how many tables an engine reads when it inlines that CTE */

    /* A view that is computed from what is visible. */
    qr_node *definition;
    qr_strings defined_columns;
    size_t depth;
    bool can_fail;   /* reading a row of it may raise an error */
    bool reads_part; /* it is restricted, or made from something that is */

    qr_entries needs; /* its restricted parents, or the views in its definition */
};

typedef struct qr_policy {
    qr_arena *arena; /* only while the view is being made */
    const qr_schema *stored;
    const qr_role *role;           /* the same */
    qr_entry *entries;             /* one for each of stored's tables */
    qr_strings functions;          /* the administrator's, as far as the role names them */
    qr_schema visible;             /* what the caller sees, */
    qr_entries entries_of_visible; /* and an entry for each of its tables */
} qr_policy;

static inline qr_entry *qr_entry_of_stored(const qr_policy *policy, const qr_table *table)
{
    return &policy->entries[table - policy->stored->tables.items];
}

static inline qr_entry *qr_entry_of_visible(const qr_policy *policy, const qr_table *table)
{
    return policy->entries_of_visible.items[table - policy->visible.tables.items];
}

/* entries.c */

bool qr_entry_hides(const qr_entry *entry, const char *column);
void qr_entry_hide(qr_arena *arena, qr_entry *entry, const qr_column *column);
/* The entry's table without its hidden columns. Its keys are as they were. */
qr_table qr_entry_table(qr_arena *arena, const qr_entry *entry);
/* NULL when the key leads out of the schema. */
qr_entry *qr_entry_parent(const qr_policy *policy, const qr_foreign_key *key);
/* `roots` and all that they need, each after what it needs. `cycle` is one entry that needs itself,
 * or NULL. */
qr_entries qr_entries_in_order(const qr_policy *policy, qr_entries roots, const qr_entry **cycle);

/* shapes.c */

/* SELECT columns FROM from WHERE where, as a QUERY. With no columns, it selects 1. */
qr_node *qr_select_from(qr_arena *arena, qr_strings columns, qr_node *from, qr_node *where);
qr_strings qr_column_names(qr_arena *arena, const qr_table *table);
/* A CTE that the engine is to read as if it were written out at each use. */
qr_node *qr_inline_cte(qr_arena *arena, const qr_dialect *dialect, const char *name,
                       qr_node *query);
/* The FROM item that holds the visible rows of an entry that has no definition. */
qr_node *qr_entry_rows(qr_arena *arena, const qr_entry *entry);
/* Puts `query` in the place of a TABLE node, under the same name. */
void qr_turn_into_subquery(qr_arena *arena, qr_node *table, qr_node *query);
/* Writes the schema of every table in a bound tree, so that no CTE can take its place. */
void qr_qualify_tables(qr_arena *arena, qr_node *tree);

/* names.c: marks what the role hides, shows and gives a rule. */
QR_CHECKED bool qr_policy_read_role(qr_policy *policy, qr_strings extra_functions, qr_error *err);

/* attributes.c */

/* Whether `text` spells a value of this type, in a way that every engine reads alike. */
bool qr_text_fits(qr_type type, const char *text);
/* Replaces each parameter of a bound tree with a literal of the type that its place calls for. */
QR_CHECKED bool qr_fill_attributes(qr_arena *arena, const qr_dialect *dialect, qr_node *tree,
                                   qr_pairs attributes, qr_error *err);

/* rows.c: sets `rule`, `restricted`, `rows_name` and `weight`, and the `needs` of tables. */
QR_CHECKED bool qr_policy_restrict_rows(qr_policy *policy, qr_pairs attributes,
                                        qr_strings extra_functions, qr_error *err);
/* The CTE of a restricted entry that has no definition. It reads those of the entry's needs. */
qr_node *qr_visible_rows(qr_arena *arena, const qr_policy *policy, const qr_entry *entry);

/* views.c: gives each view a definition, or leaves it as it is stored, or hides it. */
QR_CHECKED bool qr_policy_settle_views(qr_policy *policy, qr_error *err);

/* harmless.c */

/* Whether it is certain that running this bound query raises no error, on any row. */
bool qr_is_harmless(const qr_policy *policy, const qr_node *query);
/* The same for a whole statement, whose totals are taken last of all. */
bool qr_is_harmless_statement(const qr_policy *policy, const qr_node *query);
/* Whether `value` is a constant that a column of this type is compared with and never fails. */
bool qr_is_safe_operand(const qr_dialect *dialect, qr_type type, const qr_node *value);
/* The same for a time worked out from the clock, which is safe only outside a list. */
bool qr_is_safe_bound(const qr_dialect *dialect, qr_type type, const qr_node *value);
/* The same for two columns. */
bool qr_are_comparable(const qr_dialect *dialect, qr_type a, qr_type b);
/* The same for a LIKE node. */
bool qr_is_safe_pattern(const qr_node *like);

/* attach.c: `ctes` come each after those that it reads, and are not changed. */
void qr_attach_ctes(qr_arena *arena, const qr_dialect *dialect, qr_nodes ctes, qr_node *query);

/* prepare.c */

/* The columns that a query may read, by name. */
typedef struct {
    bool all;
    qr_map names;
} qr_usage;

/* Readies a bound query for having its tables replaced. `name_count` numbers the names made up. */
qr_usage qr_prepare_query(qr_arena *arena, const qr_schema *schema, qr_node *query,
                          size_t *name_count);

/* narrow.c */

/* A test on one column, which cannot fail, and which every row that matters passes. */
typedef struct {
    size_t column;   /* its position */
    qr_node *test;   /* with a PARAMETER for the column */
    bool keeps_null; /* NULL may pass it */
    bool correlated; /* it reads a row of an outer query, so it cannot move any further */
    bool pinpoints;  /* it is an equality, likely to leave few rows */
    size_t size;     /* in nodes */
    int hops;        /* how many joins it has come through */
} qr_narrowing;
typedef QR_LIST(qr_narrowing) qr_narrowings;

/* A FROM item other than a join. */
typedef struct {
    qr_node *item;
    qr_narrowings narrowings;
} qr_input;
typedef QR_LIST(qr_input) qr_inputs;

typedef enum {
    QR_NARROW_NOT,        /* there are no barriers to cross */
    QR_NARROW_EACH_ROW,   /* the SELECT runs anew for each row of the query around it, if any */
    QR_NARROW_MEMBERSHIP, /* it is the subquery of EXISTS or IN */
} qr_narrow_mode;

/* A SELECT's inputs, narrowed by its own conditions and by `wanted`, which tests its results. */
qr_inputs qr_narrow_inputs(qr_arena *arena, const qr_policy *policy, const qr_node *select,
                           qr_narrowings wanted, qr_narrow_mode mode);
/* The tests as one condition on the columns of `table`; NULL when there are none. */
qr_node *qr_narrowings_condition(qr_arena *arena, qr_narrowings narrowings, const qr_table *table);
