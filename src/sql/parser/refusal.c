/* refusal.c: saying why text is not a query. By now it is refused; only the wording is at stake. */
#include "grammar.h"

#include <ctype.h>
#include <string.h>

static const char other_statements[] =
    " abort alter analyse analyze attach backup begin binlog cache call change check checkpoint "
    "checksum close cluster comment commit copy create deallocate declare delete deny desc "
    "describe "
    "detach discard do drop end exec execute explain export fetch flush force grant handler help "
    "import insert install kill listen load lock merge move notify optimize pragma prepare purge "
    "reassign refresh reindex release rename repair replace reset restore revoke rollback "
    "savepoint "
    "security set show shutdown start stop summarize truncate uninstall unlisten unlock update "
    "upsert use vacuum xa ";
static const char changes[] = " alter create delete drop grant insert merge truncate update ";

/* Syntax of other engines, or beyond what we can check, and what to write instead. */
static const struct {
    const char *word, *hint;
} unsupported[] = {
    {"TOP", "Put LIMIT n at the end of the query."},
    {"APPLY", "Use a join or a subquery."},
    {"MINUS", "Use EXCEPT."},
    {"CONNECT", "Use WITH RECURSIVE."},
    {"PIVOT", "Group the rows, and use one SUM(CASE WHEN ... END) for each column."},
    {"UNPIVOT", "Use one SELECT for each column, joined by UNION ALL."},
    {"TABLESAMPLE", "Use ORDER BY a random number, and LIMIT."},
    {"SAMPLE", "Use ORDER BY a random number, and LIMIT."},
    {"INDEXED", "Leave the index hint out."},
    {"INDEX", "Leave the index hint out."},
    {"AGAINST", "Use LIKE."},
    {"OPERATOR", "Write the operator by itself."},
};

void qr_parser_fail(qr_parser *parser, qr_code code, qr_span where, const char *message)
{
    if (!parser->failed)
        qr_fail_at(parser->err, code, where, "%s", message);
    parser->failed = true;
}

void qr_parser_fail_depth(qr_parser *parser, qr_span where)
{
    if (parser->failed)
        return;
    parser->failed = true;
    qr_fail_at(parser->err, QR_ERR_LIMIT, where, "the query is nested more than %d levels deep",
               QR_MAX_DEPTH);
    qr_hint(parser->err, "Move parts of it into a WITH clause.");
}

/* The token `offset` places from the one that did not fit. */
static const qr_token *near(const qr_parser *parser, int offset)
{
    return qr_parser_peek(parser, parser->first + offset - parser->next);
}

static bool refuse_statement(qr_parser *parser, const qr_token *token)
{
    char *verb = qr_copy(parser->arena, token->text);
    for (char *c = verb; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    qr_fail_at(parser->err, QR_ERR_READ_ONLY, token->span,
               "%s is not allowed: querent only reads data", verb);
    return qr_hint(parser->err, "Use a SELECT query.");
}

/* Each of these fails when it has recognised the cause. */

static bool check_statements(qr_parser *parser)
{
    bool at_start = true;
    const qr_token *second = NULL;
    QR_EACH (token, parser->tokens) {
        bool is_end = qr_token_is(token, ";");
        if (at_start && qr_token_is_among(token, other_statements))
            return refuse_statement(parser, token);
        if (at_start && !is_end && !second && token > parser->tokens.items &&
            qr_token_is(token - 1, ";"))
            second = token;
        at_start = is_end || (at_start && qr_token_is(token, "("));
    }
    if (!second || second != near(parser, 0))
        return true;
    qr_fail_at(parser->err, QR_ERR_SYNTAX, second->span, "only one statement can run at a time");
    return qr_hint(parser->err, "Send each query by itself, or combine them with UNION ALL.");
}

static bool check_effects(qr_parser *parser)
{
    const qr_token *token = near(parser, 0), *before = near(parser, -1);
    if (qr_token_is_among(token, changes) ||
        (qr_token_is_among(token, " replace ") && qr_token_is(before, ")")))
        return refuse_statement(parser, token);
    if (qr_token_is_among(before, changes) && token->kind == QR_TOKEN_WORD)
        return refuse_statement(parser, before);
    if (qr_token_is_among(token, " into procedure ")) {
        refuse_statement(parser, token);
        return qr_hint(parser->err, "Leave that clause out.");
    }
    if ((qr_token_is(token, "for") &&
         qr_token_is_among(near(parser, 1), " update share no key ")) ||
        qr_token_is(token, "lock") || qr_token_is(before, "lock") ||
        qr_token_is(near(parser, -2), "lock")) {
        qr_fail_at(parser->err, QR_ERR_READ_ONLY, token->span,
                   "locking clauses are not allowed: querent only reads data");
        return qr_hint(parser->err, "Leave that clause out.");
    }
    return true;
}

static bool check_token(qr_parser *parser)
{
    const qr_token *token = near(parser, 0);
    qr_error *err = parser->err;
    if (token->kind == QR_TOKEN_INVALID)
        return qr_fail_at(err, QR_ERR_SYNTAX, token->span, "%s", token->text);
    if (token->kind == QR_TOKEN_UNFINISHED)
        return qr_fail_at(err, QR_ERR_SYNTAX, token->span, "this %s is never closed",
                          *token->text == '/' ? "comment" : "quote");
    if (token->kind == QR_TOKEN_STRING && qr_token_is_among(near(parser, -1), " from join ")) {
        qr_fail_at(err, QR_ERR_NO_TABLE, token->span, "a string or a file is not a table");
        return qr_hint(err, "Name one of the database's tables, without single quotes.");
    }
    if (token->kind == QR_TOKEN_SYMBOL && qr_word_listed(" ? $ : @ @@ ", token->text)) {
        qr_fail_at(err, QR_ERR_UNSUPPORTED, token->span,
                   "parameters and variables are not allowed");
        return qr_hint(err, "Write the value itself.");
    }
    if (qr_token_is(token, "`") ||
        (qr_token_is(near(parser, -1), "from") && qr_token_is(token, "["))) {
        qr_fail_at(err, QR_ERR_SYNTAX, token->span, "%s does not quote names with %s",
                   parser->dialect->name, token->text);
        return qr_hint(err, "Write %cname%c.", parser->dialect->name_quote,
                       parser->dialect->name_quote);
    }
    return true;
}

static bool check_constructs(qr_parser *parser)
{
    for (int offset = 1; offset >= -1; offset--) {
        const qr_token *token = near(parser, offset);
        for (size_t i = 0; i < QR_COUNT(unsupported); i++) {
            if (qr_token_is(token, unsupported[i].word)) {
                qr_fail_at(parser->err, QR_ERR_UNSUPPORTED, token->span, "%s is not supported",
                           unsupported[i].word);
                return qr_hint(parser->err, "%s", unsupported[i].hint);
            }
        }
    }
    return true;
}

static void refuse_syntax(qr_parser *parser)
{
    const qr_token *token = near(parser, 0), *before = near(parser, -1);
    qr_error *err = parser->err;
    if (!parser->tokens.count) {
        qr_fail(err, QR_ERR_SYNTAX, "there is no SQL to run");
        return;
    }
    if (parser->first >= parser->tokens.count) {
        qr_fail_at(err, QR_ERR_SYNTAX, before->span, "the query ends too soon");
        qr_hint(err, parser->nests.count > 1 ? "Close each parenthesis and each CASE."
                                             : "Finish its last clause.");
        return;
    }
    size_t line = 1, column = 1;
    for (const char *c = parser->sql; c < parser->sql + token->span.start; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xC0) != 0x80);
    }
    const char *raw = parser->sql + token->span.start;
    qr_fail_at(err, QR_ERR_SYNTAX, token->span, "syntax error at \"%.*s\" (line %zu, column %zu)",
               (int)qr_utf8_prefix(raw, QR_MIN(token->span.end - token->span.start, 60)), raw, line,
               column);
    if (qr_token_is(before, ","))
        qr_hint(err, "Remove the comma before it, or add what should follow the comma.");
    else if (!parser->first && parser->goal == T_GOAL_QUERY)
        qr_hint(err, "A query starts with SELECT or WITH.");
    else
        qr_hint(err, "Check the SQL just before it; quote a name that is a keyword or has spaces.");
}

void qr_parser_refuse(qr_parser *parser)
{
    if (parser->failed)
        return;
    parser->failed = true;
    if (check_statements(parser) && check_effects(parser) && check_token(parser) &&
        check_constructs(parser))
        refuse_syntax(parser);
}
