/* dialect.h: how each engine spells SQL, as data. Shared code asks what a dialect can do, never
 * which one it is. */
#pragma once

#include "base/text.h"

typedef enum {
    /* Text. */
    QR_HAS_BACKTICKS,         /* `name` */
    QR_HAS_BRACKET_NAMES,     /* [name] */
    QR_HAS_DOUBLE_QUOTE_TEXT, /* "text" is a string, never a name */
    QR_HAS_DOUBLE_QUOTE_BOTH, /* "word" is a string when no column has that name */
    QR_HAS_BACKSLASH_ESCAPES, /* in every string */
    QR_HAS_ESCAPE_STRINGS,    /* E'\n' and $$text$$ */
    QR_HAS_HASH_COMMENTS,     /* and `--` needs a space, and comments can be executable */
    QR_HAS_NESTED_COMMENTS,
    QR_HAS_HEX_NUMBERS,
    QR_HAS_BIT_STRINGS, /* B'01' */

    /* Names. */
    QR_HAS_FOLDED_NAMES,       /* unquoted names are lower-cased, and then case matters */
    QR_HAS_CASED_ALIASES,      /* case tells FROM items apart */
    QR_HAS_DEEP_QUALIFIERS,    /* t.x looks past an inner t that has no x */
    QR_HAS_ALIASES_IN_WHERE,   /* select-list aliases, where no column has the name */
    QR_HAS_ALIASES_IN_GROUPS,  /* the same anywhere in GROUP BY and HAVING */
    QR_HAS_ALIASES_IN_SORTS,   /* the same inside ORDER BY's expressions */
    QR_HAS_ALIASES_IN_ITEMS,   /* the same in later items of the select list */
    QR_HAS_ALIASES_IN_WINDOWS, /* the same in their windows */
    QR_HAS_OPEN_WITH,          /* each CTE of a WITH sees them all, RECURSIVE or not */
    QR_HAS_FORWARD_WITH,       /* they do under RECURSIVE */
    QR_HAS_RECURSIVE_ARMS,     /* a CTE sees itself in every arm but the first, not only the last */
    QR_HAS_USING_FIRST,        /* a star puts the columns of USING first */
    QR_HAS_FLAT_JOINS,         /* a comma binds as JOIN does, and ON sees the whole FROM */
    QR_HAS_IMPLICIT_LATERAL,   /* a subquery in FROM sees the items before it */
    QR_HAS_REPEATED_ALIASES,   /* FROM items may share a name, and so may a subquery's columns */
    QR_HAS_WHOLE_ROWS,         /* a FROM item's name is a value */
    QR_HAS_FIELDS,             /* `value.field` is never a function call */
    QR_HAS_TEXT_LABELS,        /* an unnamed result column is called by its text */
    QR_HAS_CALL_LABELS,        /* or by its function */

    /* Grammar. */
    QR_HAS_FLAT_SETS,       /* INTERSECT binds as UNION does; arms take no parentheses */
    QR_HAS_FLAT_PREDICATES, /* IN, LIKE and BETWEEN bind as = does; IS takes any operand */
    QR_HAS_LOGIC_SYMBOLS,   /* ||, && and ! are OR, AND and NOT */
    QR_HAS_OFFSET_FIRST,    /* OFFSET before LIMIT */
    QR_HAS_BARE_JOINS,      /* JOIN without a condition */
    QR_HAS_POSTFIX_CASTS,   /* x::type */
    QR_HAS_TRY_CAST,
    QR_HAS_TYPED_LITERALS, /* DATE '2020-01-01' */
    QR_HAS_INTERVALS,
    QR_HAS_INTERVAL_AMOUNTS, /* INTERVAL n DAY, with any expression */
    QR_HAS_KEYED_ARGUMENTS,  /* SUBSTRING(x FROM 2) */
    QR_HAS_UNIT_ARGUMENTS,   /* TIMESTAMPDIFF(DAY, a, b), CONVERT(x, type), SEPARATOR */
    QR_HAS_ARRAYS,
    QR_HAS_LAMBDAS,
    QR_HAS_QUANTIFIERS, /* = ANY (...) */
    QR_HAS_GROUPING_SETS,
    QR_HAS_DISTINCT_ON,
    QR_HAS_LATERAL,
    QR_HAS_FULL_JOIN,
    QR_HAS_FILTER,
    QR_HAS_NULLS_ORDER,
    QR_HAS_FRIENDLY_SQL, /* QUALIFY, GROUP BY ALL, FROM first, EXCLUDE, structs, ASOF JOIN */

    /* Evaluation. */
    QR_HAS_LOOSE_TYPES,       /* any two values compare, by some conversion that never fails */
    QR_HAS_LEFT_COLLATION,    /* a comparison takes the collation of its left operand */
    QR_HAS_INTEGER_DIVISION,  /* 1 / 2 is 0 */
    QR_HAS_KEY_GROUPING,      /* GROUP BY a primary key covers its table's other columns */
    QR_HAS_LOCAL_VIEW_NAMES,  /* a view's definition looks in the view's own schema first */
    QR_HAS_INDEXES,           /* and converts a literal to its column's type before reading rows */
    QR_HAS_CTE_HINTS,         /* [NOT] MATERIALIZED */
    QR_HAS_CORRELATED_FROM,   /* a subquery in FROM may read the rows of outer queries */
    QR_HAS_FRAGILE_CTES,      /* a CTE cannot stand everywhere that a table can */
    QR_HAS_HASHED_SUBQUERIES, /* a correlated EXISTS or IN can run as a join */
} qr_feature;
#define QR_FEATURE(name) ((uint64_t)1 << QR_HAS_##name)

/* How tightly operators bind, loosest first. */
typedef enum {
    QR_LEVEL_NONE,
    QR_LEVEL_OR,
    QR_LEVEL_XOR,
    QR_LEVEL_AND,
    QR_LEVEL_NOT,
    QR_LEVEL_EQUAL,
    QR_LEVEL_LESS,
    QR_LEVEL_OTHER,
    QR_LEVEL_BIT_AND,
    QR_LEVEL_SHIFT,
    QR_LEVEL_ADD,
    QR_LEVEL_MULTIPLY,
    QR_LEVEL_POWER,
    QR_LEVEL_ZONE,
    QR_LEVEL_COLLATE,
    QR_LEVEL_SIGN,
    QR_LEVEL_ATOM,
} qr_level;

/* Lower-case words, with a space before and after each. */
typedef const char *qr_word_list;

typedef struct {
    const char *name;
    /* Names, with spaces between. "?" is one column, called by the alias or else by `name`; "*" is
     * the same for each argument. */
    const char *columns;
    qr_word_list hidden_columns; /* which a star leaves out; may be NULL */
} qr_table_function;

typedef struct qr_dialect {
    const char *name;  /* as people and models know it: "SQLite", "PostgreSQL", ... */
    uint64_t features; /* a bit for each qr_feature */
    char name_quote;
    size_t max_name_bytes;      /* past which the engine cuts a name short; 0 when it does not */
    size_t max_label_bytes;     /* the same for a result column's name */
    const char *no_limit;       /* the LIMIT to write where OFFSET needs one */
    const char *barrier_limit;  /* the LIMIT that stops the optimiser, where OFFSET 0 does not */
    const char *system_prefix;  /* of tables that the engine finds before the user's, or NULL */
    const char *builtin_schema; /* of the engine's functions, where users can overload them */
    const char *values_prefix;  /* the columns of VALUES are this and a number, */
    int values_base;            /* counted from here */
    qr_word_list operators[QR_LEVEL_ATOM]; /* the binary ones, from XOR and OTHER to ZONE */
    qr_word_list loose_operators; /* whose level cannot be relied on: always in parentheses */
    qr_word_list matchers;        /* LIKE and its kin, with _ for a space */
    qr_word_list reserved, row_ids;
    qr_word_list functions, aggregates, window_functions; /* beyond those of every dialect */
    qr_word_list types, collations;                       /* NULL allows any */
    const qr_table_function *table_functions;             /* ends with a NULL name */
} qr_dialect;

extern const qr_dialect qr_dialect_sqlite, qr_dialect_postgres, qr_dialect_mysql, qr_dialect_duckdb,
    qr_dialect_trino;

static inline bool qr_dialect_has(const qr_dialect *dialect, qr_feature feature)
{
    return dialect->features >> feature & 1;
}

/* Whether `word`, in any case, is on the list, which may be NULL. */
bool qr_word_listed(qr_word_list list, const char *word);

/* Whether a name must be quoted because it is a keyword. */
bool qr_dialect_reserves(const qr_dialect *dialect, const char *word);
/* The level of a binary operator such as "+" or "DIV"; NONE when the dialect lacks it. */
qr_level qr_dialect_level(const qr_dialect *dialect, const char *symbol);

typedef enum {
    QR_FUNCTION_REFUSED,
    QR_FUNCTION_SCALAR,
    QR_FUNCTION_AGGREGATE, /* in SQLite, min and max are scalar with several arguments */
    QR_FUNCTION_WINDOW,
} qr_function_kind;
qr_function_kind qr_dialect_function(const qr_dialect *dialect, const char *name);
/* NULL when the function is not allowed in FROM. */
const qr_table_function *qr_dialect_table_function(const qr_dialect *dialect, const char *name);

/* A name, quoted only where the dialect needs it. */
void qr_put_name(qr_buffer *out, const qr_dialect *dialect, const char *name);
/* A string literal. */
void qr_put_string(qr_buffer *out, const qr_dialect *dialect, const char *text);
