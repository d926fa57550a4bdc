/* lexer.re: cutting text into tokens. re2c turns this file into C. */
#include "sql/lexer.h"

#include "sql/parser/escapes.h"

#include <string.h>

typedef struct {
    qr_arena *arena;
    const qr_dialect *dialect;
    const char *start, *at; /* the token so far */
    qr_token token;
} lexer;

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = lex->at;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    letter = [a-zA-Z_\x80-\xff];
    digit = [0-9];
    word = letter (letter | digit | "$")*;
    number = (digit+ ("." digit*)? | "." digit+) ('e' [+-]? digit+)?;
    operator = "<=" | ">=" | "<>" | "!=" | "==" | "<=>" | "||" | "&&" | "<<" | ">>" | "<<=" | ">>="
             | "->" | "->>" | "@>" | "<@" | "?|" | "?&" | "@?" | "@@" | "&<"
             | "&>" | "-|-" | "<->" | "^@" | "!"? ("~" | "~~") "*"? | "//" | "**" | "::" | ":="
             | "=>" | [-+*/%^&|<>=!?@.,;:(){}\]];
*/

static bool has(const lexer *lex, qr_feature feature)
{
    return qr_dialect_has(lex->dialect, feature);
}

/* These return true when they have made a token, and false when they have skipped something. */

static bool give(lexer *lex, qr_token_kind kind, const char *text)
{
    lex->token = (qr_token){.kind = kind, .text = text};
    return true;
}

static bool give_raw(lexer *lex, qr_token_kind kind)
{
    return give(lex, kind, qr_copy_bytes(lex->arena, lex->start, lex->at - lex->start));
}

static bool give_first_byte(lexer *lex, qr_token_kind kind)
{
    lex->at = lex->start + 1;
    return give_raw(lex, kind);
}

static bool unfinished(lexer *lex)
{
    lex->at += strlen(lex->at);
    return give_raw(lex, QR_TOKEN_UNFINISHED);
}

static bool quoted(lexer *lex, qr_token_kind kind, char quote, qr_unescape *unescape)
{
    const char stops[] = {quote, unescape ? '\\' : '\0', '\0'};
    qr_buffer text = {lex->arena};
    for (;;) {
        size_t run = strcspn(lex->at, stops);
        qr_put_bytes(&text, lex->at, run);
        lex->at += run;
        if (!*lex->at || (*lex->at == '\\' && !lex->at[1]))
            return unfinished(lex);
        if (*lex->at++ != quote)
            lex->at = unescape(lex->at, &text);
        else if (*lex->at == quote && quote != ']')
            qr_put_char(&text, *lex->at++);
        else
            break;
    }
    if (unescape && (strlen(text.bytes) != text.length || !qr_utf8_valid(text.bytes, text.length)))
        return give(lex, QR_TOKEN_INVALID, "an escape in this string gives NUL or invalid UTF-8");
    if (kind == QR_TOKEN_QUOTED_NAME && !text.length &&
        !(quote == '"' && has(lex, QR_HAS_DOUBLE_QUOTE_BOTH)))
        return give(lex, QR_TOKEN_INVALID, "a name cannot be empty");
    return give(lex, kind, text.bytes);
}

static bool string(lexer *lex, char quote)
{
    return quoted(lex, QR_TOKEN_STRING, quote,
                  has(lex, QR_HAS_BACKSLASH_ESCAPES) ? qr_unescape_simple : NULL);
}

static bool dollar_string(lexer *lex)
{
    size_t tag_bytes = lex->at - lex->start;
    const char *body = lex->at;
    for (const char *end = body; (end = strchr(end, '$')); end++) {
        if (strncmp(end, lex->start, tag_bytes) == 0) {
            lex->at = end + tag_bytes;
            return give(lex, QR_TOKEN_STRING, qr_copy_bytes(lex->arena, body, end - body));
        }
    }
    return unfinished(lex);
}

static bool line_comment(lexer *lex)
{
    lex->at += strcspn(lex->at, has(lex, QR_HAS_NESTED_COMMENTS) ? "\r\n" : "\n");
    return false;
}

static bool block_comment(lexer *lex)
{
    if (has(lex, QR_HAS_HASH_COMMENTS) && (*lex->at == '!' || qr_starts_with(lex->at, "M!")))
        return give(lex, QR_TOKEN_INVALID, "executable comments are not allowed");
    for (size_t depth = 1; depth;) {
        if (!*lex->at)
            return unfinished(lex);
        bool closes = lex->at[0] == '*' && lex->at[1] == '/';
        bool opens = lex->at[0] == '/' && lex->at[1] == '*' && has(lex, QR_HAS_NESTED_COMMENTS);
        depth = depth + opens - closes;
        lex->at += opens || closes ? 2 : 1;
    }
    return false;
}

/* Something like 2nd or 1_000. */
static bool number_then_word(lexer *lex)
{
    if (has(lex, QR_HAS_HASH_COMMENTS) && !memchr(lex->start, '.', lex->at - lex->start))
        return give_raw(lex, QR_TOKEN_WORD);
    return give(lex, QR_TOKEN_INVALID, "a name that starts with a digit must be quoted");
}

static bool scan(lexer *lex)
{
    const char *marker;
    /*!re2c
        [ \t\r\n\f\v]+ { return false; }
        "/*"           { return block_comment(lex); }
        "--" {
            if (has(lex, QR_HAS_HASH_COMMENTS) && (unsigned char)*lex->at > ' ')
                return give_first_byte(lex, QR_TOKEN_SYMBOL);
            return line_comment(lex);
        }
        "#" (">" | ">>" | "-")? {
            return has(lex, QR_HAS_HASH_COMMENTS) ? line_comment(lex)
                                                  : give_raw(lex, QR_TOKEN_SYMBOL);
        }

        ('n' | '_utf8' ('mb' [34])?)? "'" { return string(lex, '\''); }
        'e' "'" {
            return has(lex, QR_HAS_ESCAPE_STRINGS)
                       ? quoted(lex, QR_TOKEN_STRING, '\'', qr_unescape_numeric)
                       : give_first_byte(lex, QR_TOKEN_WORD);
        }
        "$" (letter (letter | digit)*)? "$" {
            return has(lex, QR_HAS_ESCAPE_STRINGS) ? dollar_string(lex)
                                                   : give_first_byte(lex, QR_TOKEN_SYMBOL);
        }
        'u&' ['"] { return give(lex, QR_TOKEN_INVALID, "U& escapes are not supported"); }
        'x' "'" [0-9a-fA-F]* "'" { return give_raw(lex, QR_TOKEN_BITS); }
        'b' "'" [01]* "'" {
            return has(lex, QR_HAS_BIT_STRINGS) ? give_raw(lex, QR_TOKEN_BITS)
                                                : give_first_byte(lex, QR_TOKEN_WORD);
        }

        ["] {
            return has(lex, QR_HAS_DOUBLE_QUOTE_TEXT)
                       ? string(lex, '"')
                       : quoted(lex, QR_TOKEN_QUOTED_NAME, '"', NULL);
        }
        "`" {
            return has(lex, QR_HAS_BACKTICKS) ? quoted(lex, QR_TOKEN_QUOTED_NAME, '`', NULL)
                                              : give_raw(lex, QR_TOKEN_SYMBOL);
        }
        "[" {
            return has(lex, QR_HAS_BRACKET_NAMES) ? quoted(lex, QR_TOKEN_QUOTED_NAME, ']', NULL)
                                                  : give_raw(lex, QR_TOKEN_SYMBOL);
        }

        number { return give_raw(lex, QR_TOKEN_NUMBER); }
        "0x" [0-9a-fA-F]+ {
            return has(lex, QR_HAS_HEX_NUMBERS) ? give_raw(lex, QR_TOKEN_NUMBER)
                                                : number_then_word(lex);
        }
        (digit+ ("." digit*)? | "." digit+) word { return number_then_word(lex); }
        word             { return give_raw(lex, QR_TOKEN_WORD); }
        operator | "$"   { return give_raw(lex, QR_TOKEN_SYMBOL); }
        * { return give(lex, QR_TOKEN_INVALID, "this character has no meaning in SQL"); }
    */
}

qr_tokens qr_lex(qr_arena *arena, const qr_dialect *dialect, const char *sql)
{
    qr_tokens tokens = {.capacity = strlen(sql) / 4 + 1};
    tokens.items = QR_NEW_ARRAY(arena, qr_token, tokens.capacity);
    lexer lex = {.arena = arena, .dialect = dialect, .at = sql};
    while (*(lex.start = lex.at)) {
        if (!scan(&lex))
            continue;
        lex.token.span = (qr_span){lex.start - sql, lex.at - sql};
        QR_PUSH(arena, tokens, lex.token);
    }
    return tokens;
}
