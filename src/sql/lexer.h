/* lexer.h: SQL text as tokens, by one dialect's rules for quotes, escapes and comments. */
#pragma once

#include "sql/dialect.h"

typedef enum {
    QR_TOKEN_WORD,        /* a keyword or a plain name, in its writer's case */
    QR_TOKEN_QUOTED_NAME, /* text: without quotes or escapes */
    QR_TOKEN_STRING,      /* the same */
    QR_TOKEN_NUMBER,
    QR_TOKEN_BITS,       /* X'1F', B'01' */
    QR_TOKEN_SYMBOL,     /* an operator or punctuation */
    QR_TOKEN_UNFINISHED, /* a string, quoted name or comment still open at the end; text: raw */
    QR_TOKEN_INVALID,    /* text: what is wrong */
} qr_token_kind;

typedef struct {
    qr_token_kind kind;
    qr_span span;
    const char *text;
} qr_token;
typedef QR_LIST(qr_token) qr_tokens;

/* Takes any text, such as the start of a query. Spaces and comments give no token. */
qr_tokens qr_lex(qr_arena *arena, const qr_dialect *dialect, const char *sql);
