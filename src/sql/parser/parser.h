/* parser.h: what the parts of the parser share.
 *
 *   lexer.re -> terminals.c (with phrases.c, noise.c) -> grammar.y (with build.c) -> refusal.c
 */
#pragma once

#include "sql/lexer.h"
#include "sql/parse.h"

/* What is known inside one pair of parentheses, brackets or braces, or one CASE. */
typedef struct {
    const char *opener; /* the word before the parenthesis, "case", "on", "over", or "" */
    int clause;         /* the terminal that began the current clause */
    size_t open_betweens, open_intervals;
    bool lambda_may_start;
} qr_nest;

typedef struct qr_parser {
    qr_arena *arena;
    const qr_dialect *dialect;
    const char *sql;
    qr_tokens tokens;
    int goal; /* the terminal that tells the grammar what to expect */

    size_t first, next; /* the tokens of the latest terminal */
    int previous, before_previous;
    bool after_operand;
    QR_LIST(qr_nest) nests;

    qr_span span; /* of the rule being reduced */
    qr_node *result;
    qr_error *err;
    bool failed;
} qr_parser;

/* One or more tokens that the grammar takes as one keyword. */
typedef struct {
    const char *words; /* in capitals, with single spaces */
    int terminal;
    enum {
        QR_ANYWHERE,
        QR_PREFIX,       /* where an operand may start */
        QR_INFIX,        /* after an operand */
        QR_EVEN_AS_NAME, /* anywhere, and where only a name is expected too */
    } place;
    qr_node_kind kind; /* of the terminal's node; LIST when it needs none */
    const char *text;  /* of that node, when it is not `words` */
    uint32_t flags;
    const char *before;  /* the symbol that must follow; ' for any string, 0 for any number */
    qr_word_list inside; /* the openers under which it is a keyword */
    uint64_t needs;      /* features */
} qr_phrase;

extern const char qr_time_units[];

/* The token `ahead` places after the next, or an empty symbol past the end. */
const qr_token *qr_parser_peek(const qr_parser *parser, size_t ahead);
bool qr_token_is(const qr_token *token, const char *word_or_symbol);
bool qr_token_is_among(const qr_token *token, qr_word_list words);
/* Moves past any tokens that have no bearing on the result. */
void qr_parser_skip_noise(qr_parser *parser);
/* The phrase at the next token, and how many tokens it takes; NULL when there is none. */
const qr_phrase *qr_phrase_at(const qr_parser *parser, bool name_expected, size_t *count);
/* The next terminal, with its node if it has one. */
int qr_grammar_lex(qr_node **value, qr_span *span, qr_parser *parser);

/* Keeps the first failure; the parse then ends at the next terminal. */
void qr_parser_fail(qr_parser *parser, qr_code code, qr_span where, const char *message);
void qr_parser_fail_depth(qr_parser *parser, qr_span where);
/* Says why the latest terminal does not fit. */
void qr_parser_refuse(qr_parser *parser);

/* The grammar's actions. Each gives its node the span of the rule. */
qr_node *qr_build(qr_parser *parser, qr_node *node);
qr_node *qr_build_fill(qr_parser *parser, qr_node *node, qr_node *const *children, size_t count);
qr_node *qr_build_append(qr_parser *parser, qr_node *list, qr_node *item);
qr_node *qr_build_chain(qr_parser *parser, qr_node *link, qr_node *left, qr_node *right);
qr_node *qr_build_query(qr_parser *parser, qr_node *with, qr_node *body, qr_node *tail);
qr_node *qr_build_arm(qr_node *query);
qr_node *qr_build_from(qr_parser *parser, qr_node *from);
qr_node *qr_build_select_all(qr_parser *parser, qr_node *from);
qr_node *qr_build_join(qr_parser *parser, qr_node *left, qr_node *join, qr_node *right, qr_node *on,
                       qr_node *names);
qr_node *qr_build_table(qr_parser *parser, qr_node *path, qr_node *alias, qr_node *columns);
qr_node *qr_build_column(qr_parser *parser, qr_node *path);
qr_node *qr_build_star(qr_parser *parser, qr_node *path, qr_node *exclude, qr_node *replace);
qr_node *qr_build_call(qr_parser *parser, qr_node *path, qr_node *call);
qr_node *qr_build_within_group(qr_parser *parser, qr_node *call, qr_node *order);
qr_node *qr_build_lambda(qr_parser *parser, qr_node *parameters, qr_node *body);
qr_node *qr_build_interval(qr_parser *parser, qr_node *amount, qr_node *unit);
/* A WORD that holds the path as it was written, and one that holds these texts joined. */
qr_node *qr_build_spelling(qr_parser *parser, qr_node *path);
qr_node *qr_build_type(qr_parser *parser, const qr_node *type, const char *between,
                       const qr_node *more, const char *after);
