/* extract.c: finding SQL among fences, prose and thinking.
 *
 * Part of a query often runs too, and gives wrong rows. So when in doubt this takes too much, which
 * fails to parse and goes back to the model.
 */
#include "engine/ask/extract.h"

#include "base/json.h"
#include "sql/lexer.h"
#include "sql/parse.h"

#include <ctype.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t\r\n"
#define MAX_TRIES 128 /* passes over the text, so that a long reply stays cheap */

static const qr_word_list clause_words =
    " and cross except fetch from full group having inner intersect join left limit natural offset "
    "on or order qualify right union using where window ";

/* How likely a statement is to be the answer, least first. */
typedef enum {
    NO_QUERY, /* a write, or a line that merely starts like a query */
    IN_SENTENCE,
    SET_APART,
} standing;

typedef struct {
    const char *text;
    const char *tokens; /* without layout, comments and case */
    standing standing;
} offer;

typedef struct {
    qr_arena *arena, *scratch;
    const qr_dialect *dialect;
    QR_LIST(offer) offers;
    int tries;
} reader;

static bool is_in_string(const char *text, const char *at)
{
    bool open = false;
    for (const char *c = at; c > text && c[-1] != '\n'; c--)
        open ^= c[-1] == '\'';
    return open && at[strcspn(at, "'\n")] == '\'';
}

const char *qr_reply_body(const char *reply)
{
    static const qr_pair tags[] = {
        {"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}};
    reply += strspn(reply, BLANKS);
    for (size_t i = 0; i < QR_COUNT(tags); i++) {
        /* Some servers leave the opening tag out. */
        bool opened = qr_starts_with(reply, tags[i].name);
        const char *end = strstr(reply, tags[i].value);
        if (end && (opened || !is_in_string(reply, end)))
            return qr_reply_body(end + strlen(tags[i].value));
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

static bool starts_query(const char *word)
{
    return qr_word_listed(" select with ", word);
}

static bool starts_statement(const char *word)
{
    return starts_query(word) || qr_word_writes(word);
}

static const char *word_at(qr_arena *arena, const char *at)
{
    return qr_copy_bytes(arena, at, strspn(at, LETTERS));
}

/* "With this query" is prose, and "WITH" or "with" is not. */
static bool starts_sentence(const char *text)
{
    return isupper((unsigned char)text[0]) && !isupper((unsigned char)text[1]);
}

static bool parses(reader *r, const char *text)
{
    qr_node *tree;
    qr_error ignored;
    qr_arena_release(r->scratch);
    return r->tries++ < MAX_TRIES && qr_parse(r->scratch, r->dialect, text, &tree, &ignored);
}

static void consider(reader *r, const char *text, standing place)
{
    bool valid = parses(r, text);
    qr_tokens tokens = qr_lex(r->scratch, r->dialect, text);
    qr_buffer spelled = {r->arena};
    QR_EACH (token, tokens)
        if (token->kind != QR_TOKEN_SYMBOL || !qr_equal(token->text, ";"))
            qr_putf(&spelled, " %s ", qr_lower(r->scratch, token->text));
    const char *all = qr_buffer_text(&spelled), *first = word_at(r->arena, all + strspn(all, " ("));
    if (valid || (starts_query(first) && strstr(all, " from ")))
        QR_PUSH(r->arena, r->offers, {qr_trim(r->arena, text), all, place});
    else if (starts_statement(first))
        QR_PUSH(r->arena, r->offers, {qr_trim(r->arena, text), all, NO_QUERY});
}

static void read_fences(reader *r, const char *reply)
{
    const char *fence = strstr(reply, "```") ? "```" : "~~~";
    for (const char *at = reply; r->tries < MAX_TRIES && (at = strstr(at, fence));) {
        at += strspn(at, fence);
        if (!starts_statement(word_at(r->arena, at)))
            at += strspn(at, LETTERS "3"); /* a label: sql, sqlite3 */
        const char *close = strstr(at, fence);
        size_t length = close ? (size_t)(close - at) : strlen(at);
        consider(r, qr_copy_bytes(r->arena, at, length), SET_APART);
        at += length + strspn(at + length, fence);
    }
}

static void read_json(reader *r, const char *reply)
{
    const char *open = strchr(reply, '{'), *close = strrchr(reply, '}');
    json_t *object;
    qr_error ignored;
    if (!open || !close || close < open ||
        !qr_json_parse(r->arena, open, close - open + 1, "the reply", &object, &ignored))
        return;
    const char *sql = qr_json_text(object, qr_json_text(object, "sql") ? "sql" : "query");
    if (sql)
        consider(r, sql, SET_APART);
}

/* The length up to the first semicolon that no more SQL follows. */
static size_t up_to_semicolon(reader *r, const char *text)
{
    qr_arena_release(r->scratch);
    qr_tokens tokens = qr_lex(r->scratch, r->dialect, text);
    for (size_t i = 0; i < tokens.count; i++) {
        const qr_token *token = &tokens.items[i];
        const char *next = i + 1 < tokens.count ? token[1].text : "";
        if (token->kind == QR_TOKEN_SYMBOL && qr_equal(token->text, ";") &&
            (starts_sentence(next) ||
             !(starts_statement(next) || qr_word_listed(clause_words, next))))
            return token->span.start;
    }
    return strlen(text);
}

/* Whether the text from here on is a final full stop, or a new line of prose. */
static bool prose_follows(qr_arena *arena, const char *at)
{
    at += *at == '.';
    if (*at != '\n')
        return !*at;
    const char *line = at + strspn(at, BLANKS "*#-"), *end = line + strcspn(line, "\r\n");
    bool after_gap = memchr(at + 1, '\n', line - at - 1);
    return !*line || (starts_sentence(line) && (after_gap || strchr(".:!?", end[-1])) &&
                      !qr_word_listed(clause_words, word_at(arena, line)));
}

/* The statement that starts here. `mark` is the character before it. */
static const char *cut_statement(reader *r, const char *start, char mark)
{
    const char *close = mark == '`' ? strchr(start, '`') : mark == '>' ? strstr(start, "</") : NULL;
    char *text = close ? qr_copy_bytes(r->arena, start, close - start) : qr_copy(r->arena, start);
    text[up_to_semicolon(r, text)] = '\0';
    if (parses(r, text))
        return text;
    for (const char *at = text; r->tries < MAX_TRIES && *(at += strcspn(at, ".\n")); at++) {
        const char *head =
            prose_follows(r->scratch, at) ? qr_copy_bytes(r->arena, text, at - text) : NULL;
        if (head && parses(r, head))
            return head;
        at += *at == '\n' ? strspn(at, BLANKS) - 1 : 0;
    }
    return text;
}

/* Tells "run SELECT a FROM t" from "run a SELECT statement: ...". */
static bool has_from_in_sentence(const char *text, const char *from)
{
    const char *found = strstr(text, from);
    for (const char *c = text; found && c < found; c++)
        if (strchr(".:`", *c) && isspace((unsigned char)c[1]))
            return false;
    return found;
}

/* The statement that starts at this word, or NULL when the word is prose. */
static const char *statement_at(reader *r, const char *reply, const char *at, standing *place)
{
    char mark = at == reply ? '\n' : at[-1];
    const char *name = at + (*at == '('), *lead = at;
    if (!strchr(BLANKS ":`>", mark) || !isalpha((unsigned char)*name))
        return NULL;
    const char *word = word_at(r->arena, name);
    if (!starts_statement(word))
        return NULL;
    while (lead > reply && strchr(" \t`*", lead[-1]))
        lead--;
    bool own_line = lead == reply || lead[-1] == '\n', capitals = isupper((unsigned char)word[1]);
    *place = own_line || strchr(":>", lead[-1]) ? SET_APART : IN_SENTENCE;
    if (*place == IN_SENTENCE)
        return starts_query(word) && name == at && (capitals || mark == '`') &&
                       has_from_in_sentence(at, capitals ? "FROM" : "from")
                   ? cut_statement(r, at, mark)
                   : NULL;
    const char *text = cut_statement(r, at, mark);
    return capitals || (own_line && !starts_sentence(word)) || parses(r, text) ? text : NULL;
}

static void read_prose(reader *r, const char *reply)
{
    for (const char *at = reply; *at && r->tries < MAX_TRIES;) {
        standing place;
        const char *text = statement_at(r, reply, at, &place);
        if (text)
            consider(r, text, place);
        at += text ? strlen(text) : 1; /* even a broken statement's subqueries are not offers */
    }
}

/* A reply that explains its query, or builds it in steps, quotes parts of it. */
static bool is_part_of_another(const reader *r, const offer *part)
{
    QR_EACH (whole, r->offers)
        if (whole->standing != NO_QUERY && strlen(whole->tokens) > strlen(part->tokens) &&
            strstr(whole->tokens, part->tokens))
            return true;
    return false;
}

const char *qr_extract_sql(qr_arena *arena, const qr_dialect *dialect, const char *reply)
{
    static void (*const forms[])(reader *, const char *) = {read_fences, read_json, read_prose};
    reader r = {arena, qr_arena_child(arena), dialect};
    reply = qr_trim(arena, qr_reply_body(reply));
    if (parses(&r, reply))
        QR_PUSH(arena, r.offers, {reply, "", SET_APART});
    for (size_t i = 0; i < QR_COUNT(forms) && !r.offers.count; i++)
        forms[i](&r, reply);
    qr_arena_release(r.scratch);

    /* The last of the likeliest, since a model that corrects itself ends with its answer. */
    const offer *best = NULL;
    QR_EACH (each, r.offers)
        if ((!best || each->standing >= best->standing) && !is_part_of_another(&r, each))
            best = each;
    return best ? best->text : NULL;
}
