/* tree.h: a query as a tree of uniform nodes.
 *
 * A node has a kind, a text, flags and children. Most kinds keep each child in a fixed slot, which
 * is NULL when that part is absent; kinds shown with "..." take any number. Parentheses leave no
 * node: the printer adds those that the dialect needs. Names and strings are held unquoted, and
 * already folded where the dialect folds them.
 */
#pragma once

#include "sql/schema.h"

typedef enum {
    QR_NODE_LIST,     /* [item...] */
    QR_NODE_NAME,     /* text; a table function's column may have its type as a WORD child */
    QR_NODE_VERBATIM, /* text: SQL printed earlier, to print as it is; never parsed or bound */

    /* Queries. Wherever a whole query stands (the root, a subquery, a CTE), the node is a QUERY. */
    QR_NODE_QUERY,  /* QR_QUERY_* slots; flags WITH_TIES */
    QR_NODE_WITH,   /* [CTE...]; flags RECURSIVE */
    QR_NODE_CTE,    /* text: its name; QR_CTE_* slots; flags MATERIALIZED, NOT_MATERIALIZED */
    QR_NODE_SET,    /* text: "UNION", "UNION ALL", "EXCEPT", ...; [body...], from left to right */
    QR_NODE_VALUES, /* [ROW...] */
    QR_NODE_SELECT, /* QR_SELECT_* slots; flags DISTINCT, WITH_ROLLUP */
    QR_NODE_ITEM,   /* of a select list. text: its alias or NULL; [expression or STAR] */
    QR_NODE_STAR,   /* QR_STAR_* slots */
    QR_NODE_SORT,   /* [expression]; flags ASCENDING, DESCENDING, NULLS_FIRST, NULLS_LAST */
    QR_NODE_GROUPS, /* text: "ROLLUP", "CUBE" or "GROUPING SETS"; [expression or GROUPS...] */
    QR_NODE_WINDOW, /* text: the name that it defines, or NULL; QR_WINDOW_* slots */
    QR_NODE_FRAME,  /* text: "ROWS", "RANGE" or "GROUPS"; [BOUND, BOUND or NULL, WORD or NULL] */
    QR_NODE_BOUND,  /* text: "PRECEDING", "CURRENT ROW", ...; [expression or NULL] */

    /* FROM items. All but JOIN have the QR_FROM_* slots. */
    QR_NODE_TABLE,          /* text: the name of a table, view or CTE */
    QR_NODE_DERIVED,        /* a subquery; flags LATERAL */
    QR_NODE_TABLE_FUNCTION, /* flags LATERAL, ORDINALITY */
    QR_NODE_JOIN,           /* QR_JOIN_* slots; flags LEFT, RIGHT (both: FULL), CROSS, NATURAL... */

    /* Expressions. A QUERY is one too. */
    QR_NODE_COLUMN,     /* text: its name; QR_COLUMN_* slots; flags DOUBLE_QUOTED, WHOLE_ROW */
    QR_NODE_NUMBER,     /* text, without a sign */
    QR_NODE_STRING,     /* text */
    QR_NODE_BITS,       /* text: a literal such as X'1F' or B'01' */
    QR_NODE_BOOLEAN,    /* text: "TRUE" or "FALSE" */
    QR_NODE_NULL,       /* */
    QR_NODE_WORD,       /* text: a keyword in an expression's place, such as EXTRACT's "YEAR" */
    QR_NODE_PARAMETER,  /* text: the name after the colon */
    QR_NODE_OR,         /* [operand...] */
    QR_NODE_AND,        /* [operand...] */
    QR_NODE_NOT,        /* [operand] */
    QR_NODE_COMPARE,    /* text: "=", "<>", "<", "<=", ">", ">=", "<=>"; [left, right] */
    QR_NODE_IS,         /* text: "IS" or "IS DISTINCT FROM"; [left, right]; flags NEGATED */
    QR_NODE_LIKE,       /* text: "LIKE", "GLOB", ...; [value, pattern, escape]; flags NEGATED */
    QR_NODE_BETWEEN,    /* [value, low, high]; flags NEGATED, SYMMETRIC */
    QR_NODE_IN,         /* [value, LIST or QUERY]; flags NEGATED */
    QR_NODE_EXISTS,     /* [QUERY] */
    QR_NODE_QUANTIFIED, /* a right operand. text: "ANY" or "ALL"; [QUERY or array] */
    QR_NODE_BINARY,     /* text: "+", "||", "DIV", "AT TIME ZONE", ...; [left, right] */
    QR_NODE_UNARY,      /* text: "-", "+", "~", "BINARY"; [operand] */
    QR_NODE_COLLATE,    /* text: the collation; [operand] */
    QR_NODE_CASE,       /* QR_CASE_* slots */
    QR_NODE_WHEN,       /* [condition or value, result] */
    QR_NODE_CAST,       /* text: the type, as SQL; [operand]; flags TRY, POSTFIX, LITERAL */
    QR_NODE_INTERVAL,   /* text: the unit, or NULL; [amount] */
    QR_NODE_CALL,       /* text: the function, in its writer's case; QR_CALL_* slots */
    QR_NODE_KEYED,      /* an argument led by a keyword. text: "FROM", "FOR", ...; [value] */
    QR_NODE_NAMED,      /* `name => value`, or a STRUCT's member. text: the name; [value] */
    QR_NODE_LAMBDA,     /* [LIST of NAME, body] */
    QR_NODE_ROW,        /* [value...]; flags SPELLED */
    QR_NODE_ARRAY,      /* [value...]; flags SPELLED, OF_QUERY */
    QR_NODE_STRUCT,     /* [NAMED...] */
    QR_NODE_SUBSCRIPT,  /* [array, index] or, for a slice, [array, low or NULL, high or NULL] */
    QR_NODE_FIELD,      /* text: the field; [structure] */
} qr_node_kind;

/* Slots. Lists are LIST nodes, and NULL rather than empty. */
enum {
    QR_QUERY_WITH,
    QR_QUERY_BODY,  /* SELECT, SET, VALUES, or a QUERY in parentheses */
    QR_QUERY_ORDER, /* of SORT */
    QR_QUERY_LIMIT,
    QR_QUERY_OFFSET,
};
enum {
    QR_CTE_COLUMNS, /* of NAME */
    QR_CTE_QUERY,
};
enum {
    QR_SELECT_ITEMS, /* of ITEM */
    QR_SELECT_FROM,  /* one FROM item; a comma is a JOIN with the flag COMMA */
    QR_SELECT_WHERE,
    QR_SELECT_GROUP, /* of expressions and GROUPS */
    QR_SELECT_HAVING,
    QR_SELECT_WINDOWS, /* of WINDOW */
    QR_SELECT_QUALIFY,
    QR_SELECT_DISTINCT_ON, /* of expressions */
};
enum {
    QR_STAR_TABLE, /* NAME */
    QR_STAR_SCHEMA,
    QR_STAR_EXCLUDE, /* of NAME */
    QR_STAR_REPLACE, /* of ITEM */
};
enum {
    QR_WINDOW_BASE,      /* NAME */
    QR_WINDOW_PARTITION, /* of expressions */
    QR_WINDOW_ORDER,     /* of SORT */
    QR_WINDOW_FRAME,
};
enum {
    QR_FROM_ALIAS,   /* NAME */
    QR_FROM_COLUMNS, /* of NAME: new names for its first columns */
    QR_FROM_BODY,    /* DERIVED: a QUERY. TABLE_FUNCTION: a CALL */
    QR_FROM_SCHEMA,  /* TABLE: a NAME */
    QR_FROM_CATALOG, /* TABLE: a NAME, which the binder removes */
};
enum {
    QR_JOIN_LEFT,
    QR_JOIN_RIGHT,
    QR_JOIN_ON,
    QR_JOIN_USING, /* of NAME */
};
enum {
    QR_COLUMN_TABLE, /* NAME */
    QR_COLUMN_SCHEMA,
};
enum {
    QR_CASE_OPERAND,
    QR_CASE_WHENS, /* of WHEN */
    QR_CASE_ELSE,
};
enum {
    QR_CALL_ARGUMENTS, /* count(*) has a STAR */
    QR_CALL_ORDER,     /* of SORT */
    QR_CALL_SEPARATOR, /* STRING */
    QR_CALL_FILTER,
    QR_CALL_OVER, /* WINDOW, or the NAME of one */
};

enum {
    QR_FLAG_NEGATED = 1 << 0,
    QR_FLAG_DISTINCT = 1 << 1, /* SELECT, CALL */
    QR_FLAG_RECURSIVE = 1 << 2,
    QR_FLAG_MATERIALIZED = 1 << 3,
    QR_FLAG_NOT_MATERIALIZED = 1 << 4,
    QR_FLAG_WITH_TIES = 1 << 5,
    QR_FLAG_WITH_ROLLUP = 1 << 6,
    QR_FLAG_ASCENDING = 1 << 7,
    QR_FLAG_DESCENDING = 1 << 8,
    QR_FLAG_NULLS_FIRST = 1 << 9,
    QR_FLAG_NULLS_LAST = 1 << 10,
    QR_FLAG_LATERAL = 1 << 11,
    QR_FLAG_ORDINALITY = 1 << 12,
    QR_FLAG_LEFT = 1 << 13,  /* the join keeps unmatched rows of its left side */
    QR_FLAG_RIGHT = 1 << 14, /* and this, of its right side */
    QR_FLAG_CROSS = 1 << 15,
    QR_FLAG_COMMA = 1 << 16,
    QR_FLAG_NATURAL = 1 << 17,
    QR_FLAG_DOUBLE_QUOTED = 1 << 18,
    QR_FLAG_WHOLE_ROW = 1 << 19, /* set by the binder: the name is that of a FROM item */
    QR_FLAG_SYMMETRIC = 1 << 20,
    QR_FLAG_TRY = 1 << 21,          /* TRY_CAST */
    QR_FLAG_POSTFIX = 1 << 22,      /* x::type */
    QR_FLAG_LITERAL = 1 << 23,      /* DATE '2020-01-01' */
    QR_FLAG_BARE = 1 << 24,         /* without parentheses: CURRENT_DATE, column.field */
    QR_FLAG_WITHIN_GROUP = 1 << 25, /* where a CALL's ORDER BY is written */
    QR_FLAG_IGNORE_NULLS = 1 << 26, /* CALL */
    QR_FLAG_SPELLED = 1 << 27,      /* ROW, ARRAY, or a CALL's built-in schema is written */
    QR_FLAG_OF_QUERY = 1 << 28,     /* ARRAY(SELECT ...) */
    QR_FLAG_SEMI = 1 << 29,         /* JOIN; with NEGATED, an anti-join */
    QR_FLAG_ASOF = 1 << 30,         /* JOIN */
};

typedef struct qr_node qr_node;
typedef QR_LIST(qr_node *) qr_nodes;

/* One column of a query's result, or of a FROM item. */
typedef struct {
    const char *name; /* NULL for an expression that cannot be referred to */
    qr_type type;
    const qr_table *table; /* with `column`: where the values come from, when they are unchanged */
    const qr_column *column;
    qr_node *item; /* the ITEM that yields it; NULL for a column of a table or function */
} qr_output;
typedef QR_LIST(qr_output) qr_outputs;

struct qr_node {
    qr_node_kind kind;
    uint32_t flags;
    qr_span span; /* empty in a node that was not parsed */
    const char *text;
    qr_nodes children;
    uint32_t height; /* as parsed */

    /* The rest is filled by qr_bind. */
    qr_type type; /* of an expression, where simply known */
    /* COLUMN: its FROM item (for USING, the one that gives its value), the ITEM whose alias it is,
     * or its LAMBDA. TABLE: its CTE, or NULL. STAR with a qualifier: its FROM item. */
    qr_node *source;
    /* TABLE: the table or view, or NULL for a CTE. COLUMN: with `column`, the schema's column,
     * followed through subqueries, CTEs and aliases; NULL for a computed one. */
    const qr_table *table;
    const qr_column *column;
    const qr_output *output; /* COLUMN: which of its source's outputs; may be NULL */
    /* QUERY, SET, VALUES, SELECT, CTE, STAR, and FROM items other than JOIN. */
    const qr_outputs *outputs;
};

/* A node with all of its kind's slots, empty. `text` is not copied. */
qr_node *qr_node_make(qr_arena *arena, qr_node_kind kind, const char *text);
/* The same with its first children: QR_NODE(arena, QR_NODE_COMPARE, "=", left, right). */
#define QR_NODE(arena, kind, text, ...)                         \
    qr_node_with(arena, kind, text, (qr_node *[]){__VA_ARGS__}, \
                 sizeof((qr_node *[]){__VA_ARGS__}) / sizeof(qr_node *))
qr_node *qr_node_with(qr_arena *arena, qr_node_kind kind, const char *text,
                      qr_node *const *children, size_t count);
/* Adds a child and returns the parent; a NULL parent becomes a new LIST. */
qr_node *qr_node_append(qr_arena *arena, qr_node *parent, qr_node *child);

/* A NAME, or NULL when `text` is. */
qr_node *qr_node_name(qr_arena *arena, const char *text);
/* `table`, `schema` and `alias` may be NULL. */
qr_node *qr_node_column(qr_arena *arena, const char *table, const char *name);
qr_node *qr_node_table(qr_arena *arena, const char *schema, const char *name, const char *alias);
/* `left AND right`, extending `left` when it is an AND already. Either may be NULL. */
qr_node *qr_node_and(qr_arena *arena, qr_node *left, qr_node *right);

/* A child, which can be assigned to. */
#define QR_CHILD(node, slot) ((node)->children.items[slot])
/* The children of a node, for QR_EACH; none when it is NULL. */
qr_nodes qr_node_children(const qr_node *node);
/* A node's text, or NULL when there is no node. */
const char *qr_node_text(const qr_node *node);
/* What qualifies the columns of a FROM item: its alias, else its own name, else NULL. */
const char *qr_node_source_name(const qr_node *from_item);

typedef enum {
    QR_WALK_INTO, /* go on to the node's children */
    QR_WALK_PAST, /* skip them */
    QR_WALK_STOP,
} qr_walk_step;
/* Visits parents before children. The visitor may change the node, or overwrite it with another.
 * Returns false when it was stopped. `node` may be NULL. */
bool qr_node_walk(qr_node *node, qr_walk_step (*visit)(qr_node *node, void *context),
                  void *context);

/* A deep copy that shares only texts. It keeps `type`, `table` and `column`; bind it again for
 * the rest. */
qr_node *qr_node_copy(qr_arena *arena, const qr_node *node);
/* Whether two trees say the same, apart from spans, spelling, and the case of all but strings. */
bool qr_node_equal(const qr_node *a, const qr_node *b);
