/* parse.c: running the lexer and the grammar. */
#include "grammar.h"

#include <string.h>

static bool parse(qr_arena *arena, const qr_dialect *dialect, const char *sql, int goal,
                  qr_node **tree, qr_error *err)
{
    size_t length = strnlen(sql, QR_MAX_SQL_BYTES + 1);
    if (length > QR_MAX_SQL_BYTES) {
        qr_fail(err, QR_ERR_LIMIT, "the query is longer than %zu KiB", QR_MAX_SQL_BYTES / QR_KIB);
        return qr_hint(err, "Split it into smaller queries.");
    }
    if (!qr_utf8_valid(sql, length))
        return qr_fail(err, QR_ERR_INPUT, "the query is not valid UTF-8");

    qr_parser parser = {.arena = arena,
                        .dialect = dialect,
                        .sql = sql,
                        .tokens = qr_lex(arena, dialect, sql),
                        .goal = goal,
                        .err = err};
    QR_PUSH(arena, parser.nests, (qr_nest){.opener = ""});
    if (qr_grammar_parse(&parser) != 0 || parser.failed)
        return false;
    *tree = parser.result;
    return true;
}

bool qr_parse(qr_arena *arena, const qr_dialect *dialect, const char *sql, qr_node **query,
              qr_error *err)
{
    return parse(arena, dialect, sql, T_GOAL_QUERY, query, err);
}

bool qr_parse_expression(qr_arena *arena, const qr_dialect *dialect, const char *sql,
                         qr_node **expression, qr_error *err)
{
    return parse(arena, dialect, sql, T_GOAL_EXPRESSION, expression, err);
}
