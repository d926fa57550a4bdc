/* check.c: one walk that holds each node against the dialect's lists.
 *
 * A construct that an engine lacks is refused here rather than left for the engine, which might
 * read it as something else: to SQLite, DATE '2020' is a column and its alias.
 */
#include "sql/check.h"

#include "sql/lexer.h"

#include <string.h>

typedef struct {
    qr_arena *arena;
    const qr_schema *schema;
    const qr_dialect *dialect;
    qr_strings extra_functions;
    const qr_node *table_call; /* the CALL of the latest TABLE_FUNCTION */
    qr_map user_functions;
    qr_map types; /* already allowed */
    qr_node *culprit;
    qr_error *err;
} checker;

#define ANY_FLAGS 0
#define ANY_SLOT (-1)

/* What a node needs of its dialect, when it has these flags and this slot is filled. */
static const struct {
    qr_node_kind kind;
    uint32_t flags;
    int slot;
    qr_feature feature;
    const char *what, *hint;
} needs[] = {
    {QR_NODE_CAST, QR_FLAG_POSTFIX, ANY_SLOT, QR_HAS_POSTFIX_CASTS,
     "::", "Use CAST(value AS type)."},
    {QR_NODE_CAST, QR_FLAG_TRY, ANY_SLOT, QR_HAS_TRY_CAST, "TRY_CAST", "Use CAST."},
    {QR_NODE_CAST, QR_FLAG_LITERAL, ANY_SLOT, QR_HAS_TYPED_LITERALS, "a type before a string",
     "Write the string by itself."},
    {QR_NODE_INTERVAL, ANY_FLAGS, ANY_SLOT, QR_HAS_INTERVALS, "INTERVAL",
     "Use a modifier, as in date(value, '-7 days')."},
    {QR_NODE_KEYED, ANY_FLAGS, ANY_SLOT, QR_HAS_KEYED_ARGUMENTS, "keywords between arguments",
     "Separate the arguments with commas."},
    {QR_NODE_NAMED, ANY_FLAGS, ANY_SLOT, QR_HAS_ARRAYS, "named arguments", "Give them in order."},
    {QR_NODE_ARRAY, ANY_FLAGS, ANY_SLOT, QR_HAS_ARRAYS, "arrays", "Use IN (...) or a JSON array."},
    {QR_NODE_SUBSCRIPT, ANY_FLAGS, ANY_SLOT, QR_HAS_ARRAYS, "subscripts", "Use json_extract."},
    {QR_NODE_FIELD, ANY_FLAGS, ANY_SLOT, QR_HAS_FIELDS, "(value).field",
     "Name a column as table.column."},
    {QR_NODE_STRUCT, ANY_FLAGS, ANY_SLOT, QR_HAS_FRIENDLY_SQL, "{...}", "Build a JSON object."},
    {QR_NODE_QUANTIFIED, ANY_FLAGS, ANY_SLOT, QR_HAS_QUANTIFIERS, "ANY and ALL",
     "Use IN, or compare with the subquery's MIN or MAX."},
    {QR_NODE_GROUPS, ANY_FLAGS, ANY_SLOT, QR_HAS_GROUPING_SETS,
     "ROLLUP (...), CUBE and GROUPING SETS", "Combine one query for each grouping with UNION ALL."},
    {QR_NODE_SELECT, QR_FLAG_WITH_ROLLUP, ANY_SLOT, QR_HAS_UNIT_ARGUMENTS, "WITH ROLLUP",
     "Add the totals with UNION ALL."},
    {QR_NODE_SELECT, ANY_FLAGS, QR_SELECT_DISTINCT_ON, QR_HAS_DISTINCT_ON, "DISTINCT ON",
     "Number the rows with row_number() in a subquery, and keep the first."},
    {QR_NODE_SELECT, ANY_FLAGS, QR_SELECT_QUALIFY, QR_HAS_FRIENDLY_SQL, "QUALIFY",
     "Compute the window function in a subquery, and filter with WHERE."},
    {QR_NODE_DERIVED, QR_FLAG_LATERAL, ANY_SLOT, QR_HAS_LATERAL, "LATERAL",
     "Use a correlated subquery."},
    {QR_NODE_TABLE_FUNCTION, QR_FLAG_LATERAL, ANY_SLOT, QR_HAS_LATERAL, "LATERAL", "Leave it out."},
    {QR_NODE_JOIN, QR_FLAG_LEFT | QR_FLAG_RIGHT, ANY_SLOT, QR_HAS_FULL_JOIN, "FULL JOIN",
     "Combine a LEFT JOIN and a RIGHT JOIN with UNION."},
    {QR_NODE_CALL, ANY_FLAGS, QR_CALL_FILTER, QR_HAS_FILTER, "FILTER",
     "Put CASE WHEN condition THEN value END inside the aggregate."},
    {QR_NODE_CALL, ANY_FLAGS, QR_CALL_SEPARATOR, QR_HAS_UNIT_ARGUMENTS, "SEPARATOR",
     "Give the separator as the second argument."},
    {QR_NODE_SORT, QR_FLAG_NULLS_FIRST, ANY_SLOT, QR_HAS_NULLS_ORDER, "NULLS FIRST",
     "Sort by value IS NOT NULL first."},
    {QR_NODE_SORT, QR_FLAG_NULLS_LAST, ANY_SLOT, QR_HAS_NULLS_ORDER, "NULLS LAST",
     "Sort by value IS NULL first."},
};

static bool refuse_construct(checker *c, const qr_node *node, const char *what, const char *hint)
{
    qr_fail_at(c->err, QR_ERR_UNSUPPORTED, node->span, "%s cannot be used in %s", what,
               c->dialect->name);
    return qr_hint(c->err, "%s", hint);
}

static bool check_needs(checker *c, const qr_node *node)
{
    for (size_t i = 0; i < QR_COUNT(needs); i++)
        if (needs[i].kind == node->kind && (node->flags & needs[i].flags) == needs[i].flags &&
            (needs[i].slot == ANY_SLOT || QR_CHILD(node, needs[i].slot)) &&
            !qr_dialect_has(c->dialect, needs[i].feature))
            return refuse_construct(c, node, needs[i].what, needs[i].hint);
    return true;
}

static bool is_extra(const checker *c, const char *name)
{
    QR_EACH (extra, c->extra_functions)
        if ((strchr(name, '"') ? qr_equal : qr_equal_caseless)(*extra, name))
            return true;
    return false;
}

/* The lists vouch for the engine's functions, not for a user's function of the same name.
 *
 *   age(id)  =>  pg_catalog.age(id)
 */
static bool avoid_overloads(checker *c, qr_node *call)
{
    qr_nodes arguments = qr_node_children(QR_CHILD(call, QR_CALL_ARGUMENTS));
    bool is_overloaded = qr_map_get(&c->user_functions, call->text);
    /* To the engine these are syntax, which takes no schema; only DuckDB's macros can replace it.
     */
    bool is_syntax =
        (call->flags & QR_FLAG_BARE) ||
        qr_word_listed(" coalesce greatest grouping least nullif trim ", call->text) ||
        (arguments.count && arguments.items[arguments.count - 1]->kind == QR_NODE_KEYED);
    if (!is_overloaded || (is_syntax && !qr_dialect_has(c->dialect, QR_HAS_FRIENDLY_SQL)))
        return true;
    if (is_syntax || !c->dialect->builtin_schema) {
        qr_fail_at(c->err, QR_ERR_FUNCTION, call->span,
                   "function %s cannot be told from one that this database defines", call->text);
        return qr_hint(c->err,
                       "Use another function. An administrator can allow it in the settings.");
    }
    call->flags |= QR_FLAG_SPELLED;
    return true;
}

static bool is_available(const checker *c, const char *name)
{
    return qr_dialect_function(c->dialect, name) != QR_FUNCTION_REFUSED &&
           (!c->schema->builtins || qr_word_listed(c->schema->builtins, name));
}

static bool check_call(checker *c, qr_node *call)
{
    bool in_from = call == c->table_call;
    if (is_extra(c, call->text))
        return true;
    if (in_from ? qr_dialect_table_function(c->dialect, call->text) != NULL
                : is_available(c, call->text))
        return avoid_overloads(c, call);
    if (qr_equal_caseless(call->text, "top"))
        return refuse_construct(c, call, "TOP", "Put LIMIT n at the end of the query.");
    qr_fail_at(c->err, QR_ERR_FUNCTION, call->span,
               "function %s is not among those allowed %sin %s", call->text,
               in_from ? "as a table " : "", c->dialect->name);
    if (qr_word_listed(" date_format date_part date_trunc day extract month to_char year ",
                       call->text) &&
        qr_dialect_function(c->dialect, "strftime"))
        return qr_hint(c->err, "Use strftime.");
    return qr_hint(
        c->err, "Use one of %s's own functions. An administrator can allow more in the settings.",
        c->dialect->name);
}

static bool is_column_type(const checker *c, const char *type)
{
    const char *unqualified = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
    QR_EACH (table, c->schema->tables) {
        QR_EACH (column, table->columns) {
            const char *declared = column->declared_type;
            if (column->labels.count &&
                (qr_equal_caseless(declared, type) ||
                 (qr_equal_caseless(declared, unqualified) && qr_starts_with(type, table->schema) &&
                  type + strlen(table->schema) + 1 == unqualified)))
                return true;
        }
    }
    return false;
}

static bool is_listed_type(const checker *c, const char *type)
{
    qr_tokens tokens = qr_lex(c->arena, c->dialect, type);
    for (size_t i = 0; i < tokens.count; i++) {
        const qr_token *token = &tokens.items[i];
        /* The n of ROW(n INTEGER). */
        bool is_field = i && i + 1 < tokens.count && token[1].kind == QR_TOKEN_WORD &&
                        token[-1].kind == QR_TOKEN_SYMBOL && strchr("(,", *token[-1].text);
        /* DuckDB writes "json" in the definitions of views. */
        bool is_word =
            token->kind == QR_TOKEN_WORD || (token->kind == QR_TOKEN_QUOTED_NAME &&
                                             qr_dialect_has(c->dialect, QR_HAS_FRIENDLY_SQL));
        bool fits = is_word ? qr_word_listed(c->dialect->types, token->text)
                            : token->kind == QR_TOKEN_NUMBER ||
                                  (token->kind == QR_TOKEN_SYMBOL && *token->text != '.');
        if (!fits && !is_field)
            return false;
    }
    return true;
}

/* A cast can look a name up (regclass), list a table's columns, or run a domain's checks. */
static bool check_type(checker *c, const qr_node *node, const char *type)
{
    if (!c->dialect->types || qr_map_get(&c->types, type))
        return true;
    size_t length = strlen(type) - (qr_ends_with(type, "[]") ? 2 : 0);
    if (is_listed_type(c, type) || is_extra(c, type) ||
        is_column_type(c, qr_copy_bytes(c->arena, type, length))) {
        *qr_map_at(c->arena, &c->types, type) = c;
        return true;
    }
    qr_fail_at(c->err, QR_ERR_FUNCTION, node->span, "type %s is not among those allowed in %s",
               type, c->dialect->name);
    return qr_hint(
        c->err, "Cast to one of the built-in types%s.",
        qr_word_listed(c->dialect->types, "unsigned") ? ", such as CHAR, SIGNED or DECIMAL" : "");
}

static bool check_matcher(checker *c, const qr_node *node)
{
    char *word = qr_copy(c->arena, node->text);
    if (strchr(word, ' '))
        *strchr(word, ' ') = '_';
    return qr_word_listed(c->dialect->matchers, word) ||
           refuse_construct(c, node, node->text, "Use LIKE, with lower() to ignore case.");
}

/* With its conditions out of place, a chain of joins might nest another way on the engine. */
static bool check_join(checker *c, const qr_node *join)
{
    bool has_condition = QR_CHILD(join, QR_JOIN_ON) || QR_CHILD(join, QR_JOIN_USING);
    bool lenient = qr_dialect_has(c->dialect, QR_HAS_BARE_JOINS);
    bool is_outer = join->flags & (QR_FLAG_LEFT | QR_FLAG_RIGHT);
    bool takes_none =
        (join->flags & QR_FLAG_NATURAL) || (!lenient && (join->flags & QR_FLAG_CROSS));
    if (has_condition && takes_none)
        return qr_fail_at(c->err, QR_ERR_SYNTAX, join->span,
                          "this kind of join takes no condition");
    if (has_condition || takes_none || (join->flags & QR_FLAG_COMMA) ||
        (lenient && (!is_outer || qr_dialect_has(c->dialect, QR_HAS_FLAT_JOINS))))
        return true;
    qr_fail_at(c->err, QR_ERR_SYNTAX, join->span, "this join has no condition");
    return qr_hint(c->err, "Put ON and a condition straight after the joined table.");
}

static bool check_node(checker *c, qr_node *node)
{
    if (!check_needs(c, node))
        return false;
    switch (node->kind) {
    case QR_NODE_TABLE_FUNCTION:
        c->table_call = QR_CHILD(node, QR_FROM_BODY);
        return true;
    case QR_NODE_JOIN:
        return check_join(c, node);
    case QR_NODE_CALL:
        return check_call(c, node);
    case QR_NODE_CAST:
        return check_type(c, node, node->text);
    case QR_NODE_NAME:
        return !node->children.count || check_type(c, node, QR_CHILD(node, 0)->text);
    case QR_NODE_KEYED:
        return !qr_equal(node->text, "USING") || check_type(c, node, QR_CHILD(node, 0)->text);
    case QR_NODE_LIKE:
        return check_matcher(c, node);
    case QR_NODE_BINARY:
        return qr_dialect_level(c->dialect, node->text) ||
               refuse_construct(c, node, node->text, "Use a function instead.");
    case QR_NODE_COMPARE:
        return !qr_equal(node->text, "<=>") || qr_dialect_has(c->dialect, QR_HAS_LOGIC_SYMBOLS) ||
               refuse_construct(c, node, node->text, "Use IS NOT DISTINCT FROM.");
    case QR_NODE_COLLATE:
        return !c->dialect->collations || qr_word_listed(c->dialect->collations, node->text) ||
               is_extra(c, node->text) ||
               refuse_construct(c, node, "that collation", "Try NOCASE.");
    case QR_NODE_WORD:
        return !qr_equal(node->text, "ALL") || qr_dialect_has(c->dialect, QR_HAS_FRIENDLY_SQL) ||
               refuse_construct(c, node, "BY ALL", "List the columns.");
    default:
        return true;
    }
}

static qr_walk_step visit(qr_node *node, void *context)
{
    checker *c = context;
    if (check_node(c, node))
        return QR_WALK_INTO;
    c->culprit = node;
    return QR_WALK_STOP;
}

bool qr_check(qr_arena *arena, const qr_schema *schema, qr_strings extra_functions, qr_node *tree,
              qr_node **culprit, qr_error *err)
{
    checker c = {
        arena,     schema, schema->dialect, extra_functions, .user_functions.caseless = true,
        .err = err};
    QR_EACH (name, schema->functions)
        *qr_map_at(arena, &c.user_functions, *name) = &c;
    bool ok = qr_node_walk(tree, visit, &c);
    *culprit = c.culprit;
    return ok;
}
