/* extract.c: finding SQL among fences, prose and thinking. The parser decides where it ends. */
#include "engine/ask/extract.h"

#include "base/json.h"
#include "sql/lexer.h"
#include "sql/parse.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_TRIES = 64 /* starts, and ends for each, so that a long reply stays cheap */
};

const char *qr_reply_body(const char *reply)
{
    static const char *const tags[][2] = {
        {"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}};
    reply += strspn(reply, " \t\r\n");
    for (size_t i = 0; i < QR_COUNT(tags); i++) {
        /* Some servers leave the opening tag out. Inside a string, a tag is only text. */
        bool opened = qr_starts_with(reply, tags[i][0]);
        const char *end = strstr(reply, tags[i][1]);
        if (end && (opened || end == reply || isspace((unsigned char)end[strlen(tags[i][1])])))
            return qr_reply_body(end + strlen(tags[i][1]));
        if (opened)
            return "";
    }
    return reply;
}

bool qr_word_writes(const char *word)
{
    return qr_word_listed(" alter attach call copy create delete drop grant insert merge pragma "
                          "replace revoke set truncate update vacuum ",
                          word);
}

static bool starts_statement(const char *word)
{
    return qr_word_listed(" select with values ", word) || qr_word_writes(word);
}

/* Whether the text is a statement as far as the grammar can tell, allowed or not. */
static bool parses(qr_arena *arena, const qr_dialect *dialect, const char *text)
{
    qr_arena *scratch = qr_arena_child(arena);
    qr_node *tree;
    qr_error err;
    bool ok = qr_parse(scratch, dialect, text, &tree, &err);
    qr_arena_release(scratch);
    return ok;
}

static bool looks_like_sql(qr_arena *arena, const qr_dialect *dialect, const char *text)
{
    qr_tokens tokens = qr_lex(arena, dialect, text);
    QR_EACH (token, tokens)
        if (!qr_equal(token->text, "("))
            return token->kind == QR_TOKEN_WORD && starts_statement(token->text);
    return false;
}

/* The last fenced query, since a model that corrects itself ends with its answer. */
static const char *from_fences(qr_arena *arena, const qr_dialect *dialect, const char *reply)
{
    const char *found = NULL;
    bool found_parses = false;
    for (const char *open = reply; (open = strstr(open, "```"));) {
        const char *start = open + strspn(open, "`");
        size_t label = strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ3");
        if (!starts_statement(qr_copy_bytes(arena, start, label)))
            start += label;
        const char *close = strstr(start, "```");
        const char *block = qr_trim(
            arena, qr_copy_bytes(arena, start, close ? close - start : (long)strlen(start)));
        bool block_parses = parses(arena, dialect, block);
        if (block_parses || (!found_parses && looks_like_sql(arena, dialect, block))) {
            found = block;
            found_parses = block_parses;
        }
        if (!close)
            break;
        open = close + strspn(close, "`");
    }
    return found;
}

static const char *from_json(qr_arena *arena, const char *reply)
{
    const char *open = strchr(reply, '{'), *close = strrchr(reply, '}');
    json_t *object;
    qr_error ignored;
    if (!open || close < open ||
        !qr_json_parse(arena, open, close - open + 1, "the reply", &object, &ignored))
        return NULL;
    return qr_json_text(object, "sql") ? qr_json_text(object, "sql")
                                       : qr_json_text(object, "query");
}

/* Up to the first semicolon, unless another statement follows it. */
static char *first_statement(qr_arena *arena, const qr_dialect *dialect, const char *text)
{
    qr_tokens tokens = qr_lex(arena, dialect, text);
    for (size_t i = 0; i < tokens.count; i++) {
        if (tokens.items[i].kind != QR_TOKEN_SYMBOL || !qr_equal(tokens.items[i].text, ";"))
            continue;
        const char *next = i + 1 < tokens.count ? tokens.items[i + 1].text : "";
        /* "With this query..." is prose, and "DROP" or "drop" is not. */
        bool sentence = isupper((unsigned char)next[0]) && islower((unsigned char)next[1]);
        if (sentence || !starts_statement(next))
            return qr_copy_bytes(arena, text, tokens.items[i].span.start);
    }
    return qr_trim(arena, text);
}

/* Where a statement may be followed by prose. A line that goes on with the query is never dropped:
 * running half of a query would give wrong rows. */
static bool prose_follows(qr_arena *arena, const qr_dialect *dialect, const char *at)
{
    if (*at != '\n')
        return false;
    at += strspn(at, " \t\r\n*#");
    size_t letters = strspn(at + !!*at, "abcdefghijklmnopqrstuvwxyz") + 1;
    return isupper((unsigned char)at[0]) && letters > 1 &&
           !qr_dialect_reserves(dialect, qr_copy_bytes(arena, at, letters));
}

/* The statement that starts here, or NULL when this is prose that starts with such a word. */
static const char *statement_at(qr_arena *arena, const qr_dialect *dialect, const char *start,
                                char before, bool *valid)
{
    if (before == '`')
        start = qr_copy_bytes(arena, start, strcspn(start, "`"));
    char *text = first_statement(arena, dialect, start);
    for (char *at = text; *at; at++) {
        if (!prose_follows(arena, dialect, at))
            continue;
        const char *shorter = qr_copy_bytes(arena, text, at - text);
        if ((*valid = parses(arena, dialect, shorter)))
            return qr_trim(arena, shorter);
        break;
    }
    *valid = parses(arena, dialect, text);
    return *valid || !islower((unsigned char)text[1]) ? text : NULL;
}

static const char *from_prose(qr_arena *arena, const qr_dialect *dialect, const char *reply)
{
    int tries = 0;
    for (const char *at = reply; *at && tries < MAX_TRIES; at++) {
        char before = at == reply ? '\n' : at[-1];
        if (!isalpha((unsigned char)*at) || !strchr(" \t\n:`>", before))
            continue;
        const char *end = at;
        while (isalpha((unsigned char)*end))
            end++;
        const char *word = qr_copy_bytes(arena, at, end - at);
        bool capitals = isupper((unsigned char)end[-1]);
        if (!starts_statement(word) || (before == ' ' && !capitals && at[-2] != ':'))
            continue;
        tries++;
        bool valid;
        const char *text = statement_at(arena, dialect, at, before, &valid);
        /* A broken statement on its own line is the answer, and its subqueries are not. */
        if (valid || (before == '\n' && (text || islower((unsigned char)*at))))
            return text ? text : first_statement(arena, dialect, at);
    }
    return NULL;
}

const char *qr_extract_sql(qr_arena *arena, const qr_dialect *dialect, const char *reply)
{
    reply = qr_trim(arena, qr_reply_body(reply));
    /* "SELECT a FROM t\n\nDone" parses too, with an alias, so prose is looked for first. */
    bool bare = looks_like_sql(arena, dialect, reply) && parses(arena, dialect, reply);
    if (bare && !isalpha((unsigned char)*reply))
        return reply;
    const char *sql = bare ? NULL : from_fences(arena, dialect, reply);
    sql = sql || bare ? sql : from_json(arena, reply);
    return sql ? sql : from_prose(arena, dialect, reply);
}
