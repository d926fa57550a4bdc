/* outline.h: what a query mentions, read from any prefix of it while the model is still writing. */
#pragma once

#include "engine/ask/links.h"

typedef enum {
    QR_IN_SELECT,
    QR_IN_FROM,
    QR_IN_JOIN, /* ON or USING */
    QR_IN_FILTER,
    QR_IN_GROUP,
    QR_IN_HAVING,
    QR_IN_ORDER,
    QR_IN_LIMIT,
} qr_clause;

typedef enum {
    QR_MENTION_KEYWORD, /* a function or an operator too; `text` is in lower case */
    QR_MENTION_TABLE,
    QR_MENTION_COLUMN,
    QR_MENTION_STRING,
    QR_MENTION_NUMBER,
    QR_MENTION_UNKNOWN, /* a name that means nothing here */
} qr_mention_kind;

typedef struct {
    qr_mention_kind kind;
    const char *text;
    const qr_link *link; /* of a table or column: the likeliest that the name can mean */
    qr_clause clause;
    bool output;     /* part of the result's own select list */
    bool qualified;  /* by a table that has it */
    bool in_call;    /* an argument of a function */
    bool unfinished; /* more of it may follow */
} qr_mention;

typedef struct {
    QR_LIST(qr_mention) mentions;
    int repeats;      /* items and conditions that stand twice in one list */
    uint64_t meaning; /* a hash that ignores case, spaces, aliases and qualifiers */
    int conditions;   /* ON, after a table that the program could have joined */
    int qualifiers;
    int flourishes;       /* aliases and line breaks */
    const char *foreseen; /* the rest of a keyword that has been begun, or NULL */
    qr_clause clause;     /* where the outermost query has got to */
    bool writes;
    int subqueries;
    int length; /* in names, values and keywords, without punctuation */
    int nested_aggregates;
    bool complete;
    bool unbalanced;
} qr_outline;

qr_outline qr_outline_read(qr_arena *arena, const qr_dialect *dialect, const qr_links *links,
                           const char *sql, bool ended);
bool qr_outline_has(const qr_outline *outline, qr_word_list keywords);
/* Whether some table that the query reads has this column. */
bool qr_outline_reads(const qr_outline *outline, const qr_mention *column);
