/* outline.c: one pass over the tokens, tracking clauses. It advises and never guards: whatever it
 * gets wrong costs accuracy, not safety. */
#include "engine/ask/fit/outline.h"

#include "engine/ask/extract.h"
#include "sql/lexer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_DEPTH = 32,
    MAX_ITEMS = 32,
};

/* Words that are part of SQL without being reserved in every dialect. */
static const qr_word_list soft_keywords =
    " select from where group by having order limit offset as on using join inner left right full "
    "outer cross natural union all intersect except distinct and or not in is null like ilike glob "
    "between exists case when then else end asc desc nulls first last with recursive over "
    "partition "
    "rows range preceding following current row unbounded filter within cast extract interval true "
    "false year month day week quarter hour minute second epoch dow date time timestamp integer "
    "int "
    "real float double precision numeric decimal text varchar char signed current_date "
    "current_timestamp escape lateral fetch only values any zone at ";

typedef struct {
    qr_clause clause;
    bool call, nested; /* inside a function's parentheses; inside a subquery */
    bool aggregate;
    uint64_t item, items[MAX_ITEMS];
    size_t item_count;
} level;

typedef struct {
    qr_arena *arena;
    const qr_dialect *dialect;
    const qr_links *links;
    qr_tokens tokens;
    size_t length;
    bool ended;
    level levels[MAX_DEPTH], *at;
    qr_strings aliases;
    bool after_value; /* a name here would be an alias */
    qr_outline outline;
} reader;

static uint64_t mix(uint64_t hash, const char *text, bool caseless)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)(caseless ? tolower((unsigned char)*text) : *text)) *
               0x100000001b3;
    return (hash ^ 0xff) * 0x100000001b3;
}

static bool token_is(const reader *r, size_t i, const char *text)
{
    return i < r->tokens.count && r->tokens.items[i].kind != QR_TOKEN_STRING &&
           qr_equal_caseless(r->tokens.items[i].text, text);
}

static bool is_unfinished(const reader *r, const qr_token *token)
{
    return !r->ended && token->span.end == r->length && token->kind != QR_TOKEN_SYMBOL &&
           token->kind != QR_TOKEN_STRING && token->kind != QR_TOKEN_QUOTED_NAME;
}

static void mention(reader *r, qr_mention_kind kind, const char *text, const qr_link *link,
                    bool unfinished)
{
    QR_PUSH(r->arena, r->outline.mentions,
            {kind, text, link, r->at->clause, r->at->clause == QR_IN_SELECT && !r->at->nested,
             .in_call = r->at->call, .unfinished = unfinished});
    r->outline.meaning = mix(r->outline.meaning, text, kind != QR_MENTION_STRING);
    r->outline.length += !qr_word_listed(" ( ) , ", text);
}

static void end_item(reader *r)
{
    level *at = r->at;
    for (size_t i = 0; at->item && i < at->item_count; i++)
        r->outline.repeats += at->items[i] == at->item;
    if (at->item && at->item_count < MAX_ITEMS && !at->call)
        at->items[at->item_count++] = at->item;
    at->item = 0;
}

/* Whether the table just joined has a key that can be the condition, and no choice between two. */
static bool has_evident_key(const reader *r)
{
    const qr_table *joined = NULL;
    QR_EACH (each, r->outline.mentions) {
        if (each->kind == QR_MENTION_TABLE && each->link->table == joined)
            return false;
        joined = each->kind == QR_MENTION_TABLE ? each->link->table : joined;
    }
    bool related = false;
    QR_EACH (link, r->links->all) {
        if (link->column || !joined)
            continue;
        QR_EACH (key, link->table->foreign_keys) {
            if (link->table != joined && !qr_equal(key->parent_table, joined->name))
                continue;
            for (const qr_foreign_key *other = link->table->foreign_keys.items; other < key;
                 other++)
                if (qr_equal(other->parent_table, key->parent_table))
                    return false;
            related = true;
        }
    }
    return related;
}

static void read_keyword(reader *r, const char *word, bool unfinished)
{
    static const struct {
        qr_word_list words;
        qr_clause clause;
    } starts[] = {
        {" select union intersect except ", QR_IN_SELECT},
        {" from join ", QR_IN_FROM},
        {" on using ", QR_IN_JOIN},
        {" where ", QR_IN_FILTER},
        {" having ", QR_IN_HAVING},
        {" group ", QR_IN_GROUP},
        {" order ", QR_IN_ORDER},
        {" limit offset ", QR_IN_LIMIT},
    };
    word = qr_lower(r->arena, word);
    if (qr_equal(word, "select") && r->at->clause == QR_IN_HAVING && r->at > r->levels)
        mention(r, QR_MENTION_KEYWORD, "group-subquery", NULL, false);
    if (qr_word_listed(" on using ", word) && has_evident_key(r)) {
        r->outline.conditions++;
        r->at->clause = QR_IN_JOIN;
        r->after_value = false;
        return;
    }
    if (qr_dialect_function(r->dialect, word) == QR_FUNCTION_AGGREGATE)
        r->outline.nested_aggregates += r->at->aggregate;
    if (qr_equal(word, "select")) {
        r->outline.subqueries += r->at > r->levels;
        r->at->aggregate = false;
        r->at->nested |= r->at > r->levels;
        r->at->call = false;
    }
    for (size_t i = 0; i < QR_COUNT(starts) && !r->at->call; i++) {
        if (qr_word_listed(starts[i].words, word)) {
            r->at->clause = starts[i].clause;
            r->at->item_count = qr_equal(word, "join") ? r->at->item_count : 0;
        }
    }
    r->after_value = qr_word_listed(" end null as desc asc ", word);
    r->outline.flourishes += qr_equal(word, "as") && !r->at->call;
    if (!qr_word_listed(" as asc inner outer by ", word))
        mention(r, QR_MENTION_KEYWORD, word, NULL, unfinished);
}

static bool can_mean(const char *name, const char *text, bool unfinished)
{
    return unfinished ? strncasecmp(name, text, strlen(text)) == 0 : qr_equal_caseless(name, text);
}

static double standing(const qr_link *link)
{
    return link->strength + 0.01 * link->table_strength;
}

/* The strongest table, or column of `table` (NULL: any), that the text can mean. */
static const qr_link *find_link(const reader *r, const char *text, bool unfinished, bool column,
                                const qr_table *table)
{
    const qr_link *best = NULL;
    QR_EACH (link, r->links->all)
        if (!link->column == !column && (!table || link->table == table) &&
            can_mean(link->name, text, unfinished) && (!best || standing(link) > standing(best)))
            best = link;
    return best;
}

static bool is_alias(const reader *r, const char *text, bool unfinished)
{
    QR_EACH (alias, r->aliases)
        if (can_mean(*alias, text, unfinished))
            return true;
    return false;
}

static bool may_be_schema(const reader *r, const char *text)
{
    QR_EACH (link, r->links->all)
        if (!link->column && can_mean(link->table->schema, text, true))
            return true;
    return false;
}

/* Whether an unfinished word may yet become a keyword, a function or a qualifier. */
static bool may_grow(const reader *r, const char *text)
{
    const char *start = qr_format(r->arena, " %s", qr_lower(r->arena, text));
    return strlen(text) <= 2 || !strpbrk(text, "abcdefghijklmnopqrstuvwxyz") ||
           strstr(soft_keywords, start) || strstr(r->dialect->functions, start) ||
           find_link(r, text, true, false, NULL) || may_be_schema(r, text);
}

static void read_source(reader *r, const char *text, bool unfinished)
{
    const qr_link *table = find_link(r, text, unfinished, false, NULL);
    if (table)
        mention(r, QR_MENTION_TABLE, text, table, unfinished);
    else if (is_alias(r, text, unfinished) || (unfinished && may_be_schema(r, text)))
        mention(r, QR_MENTION_KEYWORD, text, NULL, unfinished);
    else
        mention(r, QR_MENTION_UNKNOWN, text, NULL, unfinished);
}

/* The table that a qualifier stands for, if the text has said so yet. */
static const qr_link *find_owner(const reader *r, const char *qualifier)
{
    const qr_link *owner = find_link(r, qualifier, false, false, NULL);
    for (size_t i = 2; !owner && i < r->tokens.count; i++)
        if (token_is(r, i, qualifier) && !token_is(r, i + 1, "."))
            owner = find_link(r, r->tokens.items[i - 1 - token_is(r, i - 1, "as")].text, false,
                              false, NULL);
    return owner;
}

static void read_column(reader *r, size_t i, const char *text, bool unfinished)
{
    bool qualified = i >= 2 && token_is(r, i - 1, ".");
    const qr_link *owner = qualified ? find_owner(r, r->tokens.items[i - 2].text) : NULL;
    const qr_link *column = owner ? find_link(r, text, unfinished, true, owner->table) : NULL;
    bool owned = column;
    column = column ? column : find_link(r, text, unfinished, true, NULL);
    bool exact = find_link(r, text, false, true, NULL);
    if (is_alias(r, text, unfinished) || (unfinished && !qualified && may_grow(r, text) &&
                                          (!exact || find_link(r, text, true, false, NULL)))) {
        r->outline.qualifiers += unfinished && !column && !is_alias(r, text, true) &&
                                 (islower((unsigned char)*text) || *text == 'T');
        mention(r, QR_MENTION_KEYWORD, qr_format(r->arena, "%s?", text), NULL, unfinished);
    } else {
        mention(r, column ? QR_MENTION_COLUMN : QR_MENTION_UNKNOWN, text, column, unfinished);
        r->outline.mentions.items[r->outline.mentions.count - 1].qualified = owned;
    }
}

static bool is_keyword(const reader *r, size_t i, bool unfinished)
{
    const qr_token *token = &r->tokens.items[i];
    if (token->kind != QR_TOKEN_WORD || (i && token_is(r, i - 1, ".")))
        return false;
    if (qr_dialect_reserves(r->dialect, token->text) || token_is(r, i + 1, "("))
        return !(unfinished && islower((unsigned char)*token->text) &&
                 (find_link(r, token->text, true, true, NULL) ||
                  find_link(r, token->text, true, false, NULL)));
    bool capitals = !strpbrk(token->text, "abcdefghijklmnopqrstuvwxyz");
    bool name = find_link(r, token->text, unfinished, r->at->clause != QR_IN_FROM, NULL);
    return (qr_word_listed(soft_keywords, token->text) ||
            (unfinished && qr_dialect_function(r->dialect, token->text))) &&
           (!name || (capitals && (unfinished || r->after_value)));
}

/* Keywords take several tokens (" H", "AV", "ING"), and the choice is made at the first. Gives the
 * one that an unfinished word in capitals will almost surely become, or NULL. */
static const char *foresee_keyword(const reader *r, size_t i)
{
    static const char *const after_values[] = {
        "FROM",      "WHERE", "GROUP BY", "ORDER BY", "HAVING", "LIMIT",     "JOIN",  "INNER JOIN",
        "LEFT JOIN", "DESC",  "BETWEEN",  "UNION",    "EXCEPT", "INTERSECT", "USING", NULL};
    static const char *const before_values[] = {"COUNT",  "DISTINCT", "AVG",    "SUM",
                                                "SELECT", "NULL",     "EXISTS", NULL};
    const char *text = r->tokens.items[i].text;
    bool in_condition = r->at->clause == QR_IN_FILTER || r->at->clause == QR_IN_HAVING ||
                        r->at->clause == QR_IN_JOIN;
    if (token_is(r, i - 1, "as") || token_is(r, i - 1, ".") ||
        (in_condition && qr_word_listed(" o or i in l ", text)))
        return NULL;
    for (const char *const *keyword = r->after_value ? after_values : before_values; *keyword;
         keyword++)
        if (qr_starts_with(*keyword, text) && (r->after_value || r->at->clause != QR_IN_FROM))
            return *keyword;
    return NULL;
}

/* Repair can spell another dialect's function, but not a made-up one. */
static bool is_invented(const qr_dialect *dialect, const char *function)
{
    const qr_dialect *const dialects[] = {dialect, &qr_dialect_sqlite, &qr_dialect_postgres,
                                          &qr_dialect_mysql};
    for (size_t i = 0; i < QR_COUNT(dialects); i++)
        if (qr_dialect_function(dialects[i], function) ||
            qr_dialect_table_function(dialects[i], function))
            return false;
    return !qr_dialect_reserves(dialect, function) && !qr_word_listed(soft_keywords, function);
}

static void read_name(reader *r, size_t i)
{
    const qr_token *token = &r->tokens.items[i];
    bool unfinished = is_unfinished(r, token);
    const char *foreseen = unfinished ? foresee_keyword(r, i) : NULL;
    if (foreseen) {
        r->outline.foreseen = foreseen + strlen(token->text);
        read_keyword(r,
                     qr_equal(foreseen, "INNER JOIN")
                         ? "join"
                         : qr_copy_bytes(r->arena, foreseen, strcspn(foreseen, " ")),
                     true);
        return;
    }
    if (unfinished && r->at->clause != QR_IN_FROM && qr_equal(token->text, "OR")) { /* or ORDER */
        mention(r, QR_MENTION_KEYWORD, "or?", NULL, true);
        return;
    }
    bool defines_cte = token_is(r, i - 1, "with") || token_is(r, i - 1, "recursive") ||
                       (token_is(r, i + 1, "as") && token_is(r, i + 2, "(")) ||
                       (token_is(r, 0, "with") && r->at == r->levels && token_is(r, i - 1, ",") &&
                        token_is(r, i - 2, ")") && unfinished);
    if (token_is(r, i + 1, ".")) {
        r->outline.qualifiers += r->at->clause != QR_IN_FROM;
        if (r->at->clause == QR_IN_FROM && !may_be_schema(r, token->text))
            mention(r, QR_MENTION_UNKNOWN, token->text, NULL, false);
        r->after_value = false;
    } else if (is_keyword(r, i, unfinished) && !(defines_cte && token_is(r, i + 1, "("))) {
        read_keyword(r, token->text, unfinished);
        if (token_is(r, i + 1, "(") && is_invented(r->dialect, token->text))
            mention(r, QR_MENTION_UNKNOWN, token->text, NULL, false);
    } else if (r->after_value || defines_cte) {
        QR_PUSH(r->arena, r->aliases, token->text);
        r->outline.flourishes += !token_is(r, i - 1, "as") +
                                 (r->tokens.items[i].span.end - r->tokens.items[i].span.start) / 16;
        r->after_value = false;
    } else {
        if (r->at->clause == QR_IN_FROM)
            read_source(r, token->text, unfinished);
        else if (token->kind == QR_TOKEN_QUOTED_NAME && r->at->clause == QR_IN_FILTER &&
                 !find_link(r, token->text, false, true, NULL))
            mention(r, QR_MENTION_STRING, token->text, NULL, false);
        else
            read_column(r, i, token->text, unfinished);
        r->after_value = true;
    }
}

static void read_symbol(reader *r, size_t i)
{
    const char *symbol = r->tokens.items[i].text;
    bool star = qr_equal(symbol, "*") && !r->after_value;
    r->after_value = qr_equal(symbol, ")") || qr_equal(symbol, "::");
    if (qr_equal(symbol, "."))
        return;
    mention(r, QR_MENTION_KEYWORD,
            star && !r->at->call     ? "star"
            : qr_equal(symbol, "!=") ? "<>"
                                     : symbol,
            NULL, false);
    if (qr_equal(symbol, "(") && r->at + 1 < r->levels + MAX_DEPTH) {
        bool call = i && r->tokens.items[i - 1].kind == QR_TOKEN_WORD &&
                    r->tokens.items[i - 1].span.end == r->tokens.items[i].span.start;
        bool aggregate = call && qr_dialect_function(r->dialect, r->tokens.items[i - 1].text) ==
                                     QR_FUNCTION_AGGREGATE;
        r->at[1] = (level){r->at->clause, call || r->at->call, r->at->nested,
                           aggregate || r->at->aggregate};
        r->at++;
    } else if (qr_equal(symbol, ")")) {
        r->outline.unbalanced |= r->at == r->levels;
        r->at -= r->at > r->levels;
    }
}

static void read_token(reader *r, size_t i)
{
    const qr_token *token = &r->tokens.items[i];
    bool separates = token->kind != QR_TOKEN_STRING &&
                     qr_word_listed(" , ) and or select from join where group having order limit "
                                    "union intersect except ",
                                    token->text);
    if (separates)
        end_item(r);
    for (level *each = r->levels; each <= r->at - separates; each++)
        each->item = mix(each->item, token->text, true);

    switch (token->kind) {
    case QR_TOKEN_WORD:
    case QR_TOKEN_QUOTED_NAME:
        read_name(r, i);
        break;
    case QR_TOKEN_SYMBOL:
        read_symbol(r, i);
        break;
    case QR_TOKEN_UNFINISHED:
        if (*token->text == '\'')
            mention(r, QR_MENTION_STRING, token->text + 1, NULL, true);
        else
            mention(r,
                    *token->text == '/' || strlen(token->text) > 64 ? QR_MENTION_UNKNOWN
                                                                    : QR_MENTION_KEYWORD,
                    token->text, NULL, true);
        r->outline.unbalanced |= r->ended;
        break;
    case QR_TOKEN_INVALID:
        mention(r, QR_MENTION_UNKNOWN, token->text, NULL, false);
        break;
    case QR_TOKEN_STRING:
    case QR_TOKEN_NUMBER:
    case QR_TOKEN_BITS:
        mention(r, token->kind == QR_TOKEN_NUMBER ? QR_MENTION_NUMBER : QR_MENTION_STRING,
                token->text, NULL, is_unfinished(r, token));
        r->outline.meaning += token->kind == QR_TOKEN_STRING; /* the closing quote is no style */
        r->after_value = true;
        break;
    }
}

qr_outline qr_outline_read(qr_arena *arena, const qr_dialect *dialect, const qr_links *links,
                           const char *sql, bool ended)
{
    reader *r = QR_NEW(arena, reader);
    r->arena = arena;
    r->dialect = dialect;
    r->links = links;
    r->tokens = qr_lex(arena, dialect, sql);
    r->length = strlen(sql);
    r->ended = ended;
    r->at = r->levels;

    const char *first = r->tokens.count ? r->tokens.items[0].text : "";
    if (qr_word_writes(first)) /* the guard will refuse it, so the rest does not matter */
        return (qr_outline){.meaning = mix(0, first, true), .complete = true, .writes = true};
    for (const char *line = sql; (line = strchr(line, '\n')); line++)
        r->outline.flourishes++;
    size_t last_end = r->tokens.count ? r->tokens.items[r->tokens.count - 1].span.end : 0;
    if (strlen(sql + last_end) > 2 || sql[last_end + strspn(sql + last_end, " \n")])
        mention(r, QR_MENTION_UNKNOWN, "a comment", NULL, false);
    if (r->tokens.count && !can_mean("select", first, true) && !can_mean("with", first, true))
        mention(r, QR_MENTION_UNKNOWN, first, NULL, false);
    size_t i = 0;
    for (; i < r->tokens.count && !token_is(r, i, ";"); i++)
        read_token(r, i);
    r->outline.flourishes += r->after_value && qr_ends_with(sql, " ");
    r->outline.clause = r->levels[0].clause;
    if (ended || i < r->tokens.count) {
        end_item(r);
        r->outline.complete = true;
        r->outline.unbalanced |= r->at != r->levels || !i;
        r->outline.meaning = mix(r->outline.meaning, ";", false);
    }
    return r->outline;
}

bool qr_outline_has(const qr_outline *outline, qr_word_list keywords)
{
    QR_EACH (each, outline->mentions)
        if (each->kind == QR_MENTION_KEYWORD && qr_word_listed(keywords, each->text))
            return true;
    return false;
}

bool qr_outline_reads(const qr_outline *outline, const qr_mention *column)
{
    QR_EACH (table, outline->mentions)
        if (table->kind == QR_MENTION_TABLE && qr_table_column(table->link->table, column->text) &&
            (!column->qualified || table->link->table == column->link->table))
            return true;
    return false;
}
