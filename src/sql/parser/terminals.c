/* terminals.c: turning tokens into the grammar's terminals, by dialect and by what surrounds them.
 *
 * Two facts settle nearly everything: whether an operand has just ended, and what opened the
 * innermost parenthesis.
 */
#include "grammar.h"

#include <string.h>

/* What cannot be an alias without AS: it is a clause that we refuse, or half of one. */
static const char never_bare_aliases[] =
    " all between by case cross distinct exists false fetch for full group inner into is left "
    "natural null order outer pivot procedure right tablesample true unpivot values ";
static const char bare_functions[] = " current_date current_time current_timestamp ";
static const char bare_functions_if_reserved[] =
    " localtime localtimestamp utc_date utc_time utc_timestamp ";
static const char lambda_takers[] =
    " apply array_apply array_filter array_reduce array_transform filter list_apply list_filter "
    "list_reduce list_transform reduce ";

static bool has(const qr_parser *parser, qr_feature feature)
{
    return qr_dialect_has(parser->dialect, feature);
}

static qr_nest *innermost(const qr_parser *parser)
{
    return &parser->nests.items[parser->nests.count - 1];
}

const qr_token *qr_parser_peek(const qr_parser *parser, size_t ahead)
{
    static const qr_token end = {.kind = QR_TOKEN_SYMBOL, .text = ""};
    size_t index = parser->next + ahead;
    return index < parser->tokens.count ? &parser->tokens.items[index] : &end;
}

bool qr_token_is(const qr_token *token, const char *word_or_symbol)
{
    return (token->kind == QR_TOKEN_WORD || token->kind == QR_TOKEN_SYMBOL) &&
           qr_equal_caseless(token->text, word_or_symbol);
}

bool qr_token_is_among(const qr_token *token, qr_word_list words)
{
    return token->kind == QR_TOKEN_WORD && qr_word_listed(words, token->text);
}

/* Gives the terminal a node. */
static int with_node(qr_parser *parser, qr_node **value, int terminal, qr_node_kind kind,
                     const char *text)
{
    *value = qr_node_make(parser->arena, kind, text);
    return terminal;
}

static int name(qr_parser *parser, const qr_token *token, qr_node **value)
{
    const char *text = token->text;
    if (token->kind == QR_TOKEN_WORD && has(parser, QR_HAS_FOLDED_NAMES))
        text = qr_lower(parser->arena, text);
    size_t most = parser->dialect->max_name_bytes;
    if (most && strlen(text) > most)
        text = qr_copy_bytes(parser->arena, text, qr_utf8_prefix(text, most));
    with_node(parser, value, T_NAME, QR_NODE_NAME, text);
    if (parser->sql[token->span.start] == '"')
        (*value)->flags = QR_FLAG_DOUBLE_QUOTED;
    return T_NAME;
}

static bool name_is_expected(const qr_parser *parser)
{
    const qr_nest *nest = innermost(parser);
    switch (parser->previous) {
    case '.':
    case T_AS:
    case T_WITH:
    case T_COLLATE:
    case T_DOUBLE_COLON:
    case T_CHARSET:
    case T_USING:
        return true;
    case ',':
        return nest->clause == T_WITH ||
               (has(parser, QR_HAS_UNIT_ARGUMENTS) && qr_equal_caseless(nest->opener, "convert"));
    default:
        return false;
    }
}

/* The terminal for a keyword in a dialect that ranks it differently from the rest. */
static int ranked(qr_parser *parser, int terminal)
{
    bool flat = has(parser, QR_HAS_FLAT_PREDICATES);
    switch (terminal) {
    case T_IN:
        return flat ? T_FLAT_IN : terminal;
    case T_LIKE:
        return flat ? T_FLAT_LIKE : terminal;
    case T_BETWEEN:
        return flat ? T_FLAT_BETWEEN : terminal;
    case T_INTERSECT:
        return has(parser, QR_HAS_FLAT_SETS) ? T_UNION : terminal;
    case T_AND:
        return innermost(parser)->open_betweens ? T_BETWEEN_AND : terminal;
    default:
        return terminal;
    }
}

/* What `x IS NULL` and its kin compare with. */
static qr_node *truth_value(qr_arena *arena, const char *words)
{
    if (qr_ends_with(words, "TRUE") || qr_ends_with(words, "FALSE"))
        return qr_node_make(arena, QR_NODE_BOOLEAN, strrchr(words, ' ') + 1);
    return qr_node_make(arena, QR_NODE_NULL, NULL);
}

static int keyword(qr_parser *parser, const qr_phrase *phrase, size_t count, qr_node **value)
{
    parser->next += count;
    if (phrase->terminal == T_NOT && parser->after_operand) {
        const qr_phrase *negated = qr_phrase_at(parser, false, &count);
        if (!negated || (negated->terminal != T_IN && negated->terminal != T_LIKE &&
                         negated->terminal != T_BETWEEN))
            return T_RESERVED;
        int terminal = keyword(parser, negated, count, value);
        (*value)->flags |= QR_FLAG_NEGATED;
        return terminal;
    }
    const char *text = phrase->text ? phrase->text : phrase->words;
    switch (phrase->kind) {
    case QR_NODE_LIST:
        return ranked(parser, phrase->terminal);
    case QR_NODE_AND:
    case QR_NODE_OR:
    case QR_NODE_NOT:
    case QR_NODE_IN:
    case QR_NODE_BETWEEN:
    case QR_NODE_NULL:
    case QR_NODE_JOIN:
    case QR_NODE_WITH:
        text = NULL;
        break;
    default:
        break;
    }
    *value = phrase->terminal == T_IS_VALUE ? QR_NODE(parser->arena, QR_NODE_IS, text, NULL,
                                                      truth_value(parser->arena, phrase->words))
                                            : qr_node_make(parser->arena, phrase->kind, text);
    (*value)->flags = phrase->flags;
    return ranked(parser, phrase->terminal);
}

static bool is_unit(const qr_token *token)
{
    return qr_token_is_among(token, qr_time_units);
}

/* DAY, or DAY TO SECOND. */
static const char *unit_text(qr_parser *parser, const qr_token *token)
{
    const char *text = token->text;
    if (qr_token_is(qr_parser_peek(parser, 0), "to") && is_unit(qr_parser_peek(parser, 1))) {
        text = qr_format(parser->arena, "%s TO %s", text, qr_parser_peek(parser, 1)->text);
        parser->next += 2;
    }
    return text;
}

static int unit(qr_parser *parser, const qr_token *token, qr_node **value)
{
    if (parser->before_previous != T_INTERVAL_TEXT)
        innermost(parser)->open_intervals--;
    return with_node(parser, value, T_UNIT, QR_NODE_WORD, unit_text(parser, token));
}

/* The DAY of x::interval DAY, which is no alias. */
static bool is_interval_field(const qr_parser *parser, const qr_token *token)
{
    return (parser->before_previous == T_DOUBLE_COLON || parser->before_previous == T_AS) &&
           qr_token_is(token - 1, "interval") &&
           qr_token_is_among(token, " day hour minute month second year ");
}

static bool is_bare_function(const qr_parser *parser, const char *text)
{
    return (qr_word_listed(bare_functions, text) ||
            (qr_word_listed(bare_functions_if_reserved, text) &&
             qr_dialect_reserves(parser->dialect, text))) &&
           !qr_token_is(qr_parser_peek(parser, 0), "(");
}

static int word(qr_parser *parser, qr_node **value)
{
    const qr_token *token = qr_parser_peek(parser, 0);
    bool only_name = name_is_expected(parser) || qr_token_is(qr_parser_peek(parser, 1), ".");
    size_t count;
    const qr_phrase *phrase = qr_phrase_at(parser, only_name, &count);
    if (phrase)
        return keyword(parser, phrase, count, value);

    parser->next++;
    if (only_name)
        return name(parser, token, value);
    if (parser->after_operand) {
        if ((parser->before_previous == T_INTERVAL_TEXT || innermost(parser)->open_intervals) &&
            is_unit(token))
            return unit(parser, token, value);
        if (is_interval_field(parser, token))
            return with_node(parser, value, T_TYPE_SUFFIX, QR_NODE_WORD, unit_text(parser, token));
        if (qr_word_listed(never_bare_aliases, token->text))
            return T_RESERVED;
    } else if (is_bare_function(parser, token->text)) {
        with_node(parser, value, T_CONSTANT, QR_NODE_CALL, token->text);
        (*value)->flags = QR_FLAG_BARE;
        return T_CONSTANT;
    }
    return name(parser, token, value);
}

static int string(qr_parser *parser, const qr_token *token, qr_node **value)
{
    /* 'a' 'b' is one string on some engines and an alias on others, so it is left to fail. */
    bool is_alias = parser->previous == T_AS || parser->previous == T_COLLATE ||
                    (parser->after_operand && parser->previous != T_STRING);
    if (is_alias && *token->text && has(parser, QR_HAS_TEXT_LABELS))
        return name(parser, token, value);
    return with_node(parser, value, T_STRING, QR_NODE_STRING, token->text);
}

static int prefix_symbol(qr_parser *parser, const qr_token *token, qr_node **value)
{
    const qr_token *next = qr_parser_peek(parser, 0);
    switch (token->text[1] ? '\0' : token->text[0]) {
    case '*':
        return T_STAR;
    case '-':
    case '+':
        return with_node(parser, value, T_SIGN, QR_NODE_UNARY, token->text);
    case '~': /* where it is a binary operator too, it binds as loosely as one */
        return with_node(parser, value,
                         qr_dialect_level(parser->dialect, "~") ? T_LOOSE_SIGN : T_SIGN,
                         QR_NODE_UNARY, token->text);
    case '!':
        return has(parser, QR_HAS_LOGIC_SYMBOLS)
                   ? with_node(parser, value, T_SIGN, QR_NODE_NOT, NULL)
                   : T_RESERVED;
    case ':':
        if (parser->goal != T_GOAL_EXPRESSION || next->kind != QR_TOKEN_WORD ||
            next->span.start != token->span.end)
            return ':';
        parser->next++;
        return with_node(parser, value, T_PARAMETER, QR_NODE_PARAMETER, next->text);
    default:
        return T_RESERVED;
    }
}

static bool is_lambda_arrow(const qr_parser *parser)
{
    const qr_nest *nest = innermost(parser);
    return has(parser, QR_HAS_LAMBDAS) &&
           (!qr_dialect_level(parser->dialect, "->") ||
            (nest->lambda_may_start && qr_word_listed(lambda_takers, nest->opener)));
}

static int infix_symbol(qr_parser *parser, const char *text, qr_node **value)
{
    static const int terminals[] = {
        [QR_LEVEL_NONE] = T_OTHER,  [QR_LEVEL_OTHER] = T_OTHER, [QR_LEVEL_BIT_AND] = T_BIT_AND,
        [QR_LEVEL_SHIFT] = T_SHIFT, [QR_LEVEL_ADD] = T_ADD,     [QR_LEVEL_MULTIPLY] = T_MULTIPLY,
        [QR_LEVEL_POWER] = T_POWER, [QR_LEVEL_ZONE] = T_ZONE,
    };
    if (qr_word_listed(" = == <> != <=> ", text))
        return with_node(parser, value, T_EQUAL, QR_NODE_COMPARE,
                         *text == '=' ? "=" : (*text == '!' ? "<>" : text));
    if (qr_word_listed(" < <= > >= ", text))
        return with_node(parser, value, has(parser, QR_HAS_FLAT_PREDICATES) ? T_LESS : T_EQUAL,
                         QR_NODE_COMPARE, text);
    if (qr_equal(text, "::"))
        return T_DOUBLE_COLON;
    if (qr_word_listed(" => := ", text))
        return T_ARROW;
    if (qr_equal(text, "->") && is_lambda_arrow(parser))
        return T_LAMBDA_ARROW;
    if (has(parser, QR_HAS_LOGIC_SYMBOLS) && qr_word_listed(" || && ", text))
        return *text == '|' ? with_node(parser, value, T_OR, QR_NODE_OR, NULL)
                            : with_node(parser, value, T_AND, QR_NODE_AND, NULL);
    if (qr_word_listed(" ` $ @ ! : ", text))
        return *text == ':' ? ':' : T_RESERVED;
    return with_node(parser, value, terminals[qr_dialect_level(parser->dialect, text)],
                     QR_NODE_BINARY, text);
}

static int read_terminal(qr_parser *parser, qr_node **value)
{
    const qr_token *token = qr_parser_peek(parser, 0);
    if (token->kind == QR_TOKEN_WORD)
        return word(parser, value);
    parser->next++;
    switch (token->kind) {
    case QR_TOKEN_QUOTED_NAME:
        return name(parser, token, value);
    case QR_TOKEN_STRING:
        return string(parser, token, value);
    case QR_TOKEN_NUMBER:
        return with_node(parser, value, T_NUMBER, QR_NODE_NUMBER, token->text);
    case QR_TOKEN_BITS:
        return with_node(parser, value, T_CONSTANT, QR_NODE_BITS, token->text);
    case QR_TOKEN_SYMBOL:
        if (!*token->text)
            return T_END_OF_TEXT;
        if (strchr("()[]{},.;", *token->text))
            return *token->text;
        return parser->after_operand ? infix_symbol(parser, token->text, value)
                                     : prefix_symbol(parser, token, value);
    case QR_TOKEN_WORD:
    case QR_TOKEN_UNFINISHED:
    case QR_TOKEN_INVALID:
        break;
    }
    return T_RESERVED;
}

static bool ends_operand(int terminal)
{
    static const int ends[] = {
        T_NAME,        T_STRING,    T_NUMBER,      ')',          T_CONSTANT,  T_PARAMETER,
        T_STAR,        ']',         '}',           T_END,        T_IS_VALUE,  T_UNIT,
        T_DIRECTION,   T_NULLS,     T_ALL,         T_ROWS,       T_ROWS_ONLY, T_EDGE,
        T_BOUND,       T_TYPE_NAME, T_TYPE_SUFFIX, T_ORDINALITY, T_EXCLUSION, T_NULL_TREATMENT,
        T_WITH_ROLLUP,
    };
    for (size_t i = 0; i < QR_COUNT(ends); i++)
        if (ends[i] == terminal)
            return true;
    return false;
}

static const char *opener_of(const qr_parser *parser, int terminal)
{
    if (terminal != '(')
        return terminal == T_CASE ? "case" : "";
    if (parser->previous == T_OVER ||
        (parser->previous == T_AS && innermost(parser)->clause == T_WINDOW))
        return "over";
    if (parser->previous == T_DISTINCT_ON)
        return "on";
    bool is_call =
        parser->previous == T_NAME || parser->previous == T_CAST || parser->previous == T_CONVERT;
    const char *function = is_call ? parser->tokens.items[parser->first - 1].text : "";
    return qr_word_listed(" case on over ", function) ? "" : function;
}

static void track_nests(qr_parser *parser, int terminal)
{
    qr_nest *nest = innermost(parser);
    switch (terminal) {
    case '(':
    case '[':
    case '{':
    case T_CASE:
        QR_PUSH(parser->arena, parser->nests, (qr_nest){opener_of(parser, terminal)});
        if (parser->nests.count > QR_MAX_DEPTH)
            qr_parser_fail_depth(parser, parser->tokens.items[parser->first].span);
        break;
    case ')':
    case ']':
    case '}':
    case T_END:
        parser->nests.count -= parser->nests.count > 1;
        break;
    case T_BETWEEN:
    case T_FLAT_BETWEEN:
    case T_FRAME_BETWEEN:
        nest->open_betweens++;
        break;
    case T_BETWEEN_AND:
        nest->open_betweens--;
        break;
    case T_INTERVAL:
        nest->open_intervals++;
        break;
    case ',':
    case T_LAMBDA_ARROW:
    case T_LAMBDA:
    case ':':
        nest->lambda_may_start = terminal == ',';
        break;
    case T_WITH:
    case T_SELECT:
    case T_FROM:
    case T_VALUES:
    case T_WINDOW:
    case T_QUALIFY:
    case T_ORDER_BY:
    case T_LIMIT:
    case T_OFFSET:
    case T_UNION:
    case T_INTERSECT:
        nest->clause = terminal;
        break;
    default:
        break;
    }
}

int qr_grammar_lex(qr_node **value, qr_span *span, qr_parser *parser)
{
    *value = NULL;
    *span = (qr_span){0};
    if (parser->failed)
        return T_QR_GRAMMAR_error;
    if (!parser->previous)
        return parser->previous = parser->goal;

    qr_parser_skip_noise(parser);
    parser->first = parser->next;
    int terminal = read_terminal(parser, value);
    if (terminal == T_END_OF_TEXT)
        return terminal;
    *span = (qr_span){parser->tokens.items[parser->first].span.start,
                      parser->tokens.items[parser->next - 1].span.end};
    if (*value)
        (*value)->span = *span;
    /* In count(ALL x) and DISTINCT ON (key) x, the operand is yet to come. */
    bool leads_operand = (terminal == T_ALL && parser->previous == '(') ||
                         (terminal == ')' && qr_equal(innermost(parser)->opener, "on"));
    track_nests(parser, terminal);
    parser->after_operand = ends_operand(terminal) && !leads_operand;
    parser->before_previous = parser->previous;
    return parser->previous = terminal;
}
