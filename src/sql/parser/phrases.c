/* phrases.c: the keywords, and where each is one.
 *
 * A word is a keyword only where a name would make no sense, so that columns called "end", "rows"
 * or "order" work in every dialect. The printer quotes what the engine reserves.
 */
#include "grammar.h"

const char qr_time_units[] =
    " centuries century day day_hour day_microsecond day_minute day_second days decade decades "
    "hour hour_microsecond hour_minute hour_second hours microsecond microseconds millennium "
    "millisecond milliseconds minute minute_microsecond minute_second minutes month months quarter "
    "quarters second second_microsecond seconds week weeks year year_month years ";

#define FLAGGED(flag) QR_NODE_WORD, .flags = (flag)
#define JOIN(words, flags)                                 \
    {                                                      \
        words, T_JOIN, QR_INFIX, QR_NODE_JOIN, NULL, flags \
    }
#define ASOF(words, flags)                                                                    \
    {                                                                                         \
        "ASOF " words, T_JOIN, QR_INFIX, QR_NODE_JOIN, NULL, QR_FLAG_ASOF | (flags), FRIENDLY \
    }
#define SET(words, terminal, text)                      \
    {                                                   \
        words, terminal, QR_ANYWHERE, QR_NODE_SET, text \
    }
#define IS(words, terminal, text, flags)                   \
    {                                                      \
        words, terminal, QR_INFIX, QR_NODE_IS, text, flags \
    }
#define KEY(words, place, functions)                              \
    {                                                             \
        words, T_KEY, place, QR_NODE_KEYED, .inside = (functions) \
    }
#define TYPED(words)                                                        \
    {                                                                       \
        words, T_TYPED, QR_PREFIX, QR_NODE_CAST, NULL, QR_FLAG_LITERAL, "'" \
    }
#define IN_WINDOW(words, terminal, place, kind)          \
    {                                                    \
        words, terminal, place, kind, .inside = " over " \
    }
#define FLAT .needs = QR_FEATURE(FLAT_PREDICATES)
#define FRIENDLY .needs = QR_FEATURE(FRIENDLY_SQL)
#define MYSQL_ONLY .needs = QR_FEATURE(UNIT_ARGUMENTS)
#define FULL (QR_FLAG_LEFT | QR_FLAG_RIGHT)
#define LETTER(letter, ...)                \
    [(letter) - 'A'] = (const qr_phrase[]) \
    {                                      \
        __VA_ARGS__,                       \
        {                                  \
            NULL                           \
        }                                  \
    }

/* By first letter. The first that fits is taken, so longer phrases come before their beginnings.
 * NOT before an infix predicate is handled by the caller. */
// clang-format off
static const qr_phrase *const phrases['Z' - 'A' + 1] = {
    LETTER('A',
        {"AS MATERIALIZED", T_AS, QR_ANYWHERE, FLAGGED(QR_FLAG_MATERIALIZED), .before = "("},
        {"AS NOT MATERIALIZED", T_AS, QR_ANYWHERE, FLAGGED(QR_FLAG_NOT_MATERIALIZED)},
        {"AS", T_AS, QR_ANYWHERE, QR_NODE_WORD},
        {"AND", T_AND, QR_ANYWHERE, QR_NODE_AND},
        {"ASC", T_DIRECTION, QR_INFIX, FLAGGED(QR_FLAG_ASCENDING)},
        {"ALL", T_QUANTIFIER, QR_PREFIX, QR_NODE_QUANTIFIED, .before = "("},
        {"ALL", T_ALL, QR_PREFIX, QR_NODE_WORD},
        {"ANY", T_QUANTIFIER, QR_PREFIX, QR_NODE_QUANTIFIED, .before = "("},
        {"ARRAY", T_ARRAY, QR_PREFIX, .before = "["},
        {"ARRAY", T_ARRAY, QR_PREFIX, .before = "("},
        {"AT TIME ZONE", T_ZONE, QR_INFIX, QR_NODE_BINARY},
        {"ANTI JOIN", T_JOIN, QR_INFIX, QR_NODE_JOIN, NULL,
         QR_FLAG_SEMI | QR_FLAG_NEGATED, FRIENDLY},
        ASOF("JOIN", 0), ASOF("INNER JOIN", 0),
        ASOF("LEFT JOIN", QR_FLAG_LEFT), ASOF("LEFT OUTER JOIN", QR_FLAG_LEFT),
        ASOF("RIGHT JOIN", QR_FLAG_RIGHT), ASOF("RIGHT OUTER JOIN", QR_FLAG_RIGHT),
        ASOF("FULL JOIN", FULL), ASOF("FULL OUTER JOIN", FULL),
        {"ASOF", T_RESERVED, QR_INFIX, FRIENDLY}),
    LETTER('B',
        {"BETWEEN SYMMETRIC", T_BETWEEN, QR_INFIX, QR_NODE_BETWEEN, NULL, QR_FLAG_SYMMETRIC,
         .needs = QR_FEATURE(FOLDED_NAMES)},
        {"BETWEEN", T_BETWEEN, QR_INFIX, QR_NODE_BETWEEN},
        IN_WINDOW("BETWEEN", T_FRAME_BETWEEN, QR_PREFIX, QR_NODE_LIST),
        KEY("BOTH FROM", QR_PREFIX, " trim "),
        KEY("BOTH", QR_PREFIX, " trim "),
        {"BINARY", T_SIGN, QR_PREFIX, QR_NODE_UNARY, MYSQL_ONLY},
        {"BIT VARYING", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        TYPED("BIGINT"), TYPED("BOOLEAN")),
    LETTER('C',
        {"CASE", T_CASE, QR_PREFIX},
        {"CAST", T_CAST, QR_PREFIX, QR_NODE_WORD, .before = "("},
        {"COLLATE", T_COLLATE, QR_INFIX},
        {"CONVERT", T_CONVERT, QR_PREFIX, .before = "(", MYSQL_ONLY},
        JOIN("CROSS JOIN", QR_FLAG_CROSS),
        {"CUBE", T_GROUPS, QR_PREFIX, QR_NODE_WORD, .before = "("},
        IN_WINDOW("CURRENT ROW", T_EDGE, QR_PREFIX, QR_NODE_BOUND),
        {"CHARACTER VARYING", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        {"CHAR VARYING", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        {"CHARACTER SET", T_CHARSET, QR_INFIX, .inside = " cast convert "},
        {"CHARSET", T_CHARSET, QR_INFIX, .inside = " cast convert "}),
    LETTER('D',
        {"DESC", T_DIRECTION, QR_INFIX, FLAGGED(QR_FLAG_DESCENDING)},
        {"DISTINCT ON", T_DISTINCT_ON, QR_PREFIX},
        {"DISTINCT", T_DISTINCT, QR_PREFIX, FLAGGED(QR_FLAG_DISTINCT)},
        {"DISTINCTROW", T_DISTINCT, QR_PREFIX, FLAGGED(QR_FLAG_DISTINCT), MYSQL_ONLY},
        {"DIV", T_MULTIPLY, QR_INFIX, QR_NODE_BINARY, MYSQL_ONLY},
        {"DOUBLE PRECISION", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        TYPED("DATE"), TYPED("DATETIME"), TYPED("DECIMAL"), TYPED("DOUBLE")),
    LETTER('E',
        {"ELSE", T_ELSE},
        {"END", T_END, QR_INFIX, .inside = " case "},
        {"EXISTS", T_EXISTS, QR_PREFIX},
        {"ESCAPE", T_ESCAPE, QR_INFIX},
        SET("EXCEPT ALL", T_UNION, NULL),
        SET("EXCEPT DISTINCT", T_UNION, "EXCEPT"),
        SET("EXCEPT", T_UNION, NULL),
        IN_WINDOW("EXCLUDE CURRENT ROW", T_EXCLUSION, QR_INFIX, QR_NODE_WORD),
        IN_WINDOW("EXCLUDE GROUP", T_EXCLUSION, QR_INFIX, QR_NODE_WORD),
        IN_WINDOW("EXCLUDE NO OTHERS", T_EXCLUSION, QR_INFIX, QR_NODE_WORD),
        IN_WINDOW("EXCLUDE TIES", T_EXCLUSION, QR_INFIX, QR_NODE_WORD),
        {"EXCLUDE", T_EXCLUDE, QR_INFIX, FRIENDLY}),
    LETTER('F',
        KEY("FROM", QR_ANYWHERE, " extract overlay substr substring trim mid "),
        {"FROM", T_FROM},
        KEY("FOR", QR_INFIX, " overlay substr substring mid "),
        {"FALSE", T_CONSTANT, QR_PREFIX, QR_NODE_BOOLEAN},
        {"FETCH FIRST", T_FETCH},
        {"FETCH NEXT", T_FETCH},
        {"FILTER", T_FILTER, QR_INFIX, .before = "("},
        IN_WINDOW("FOLLOWING", T_BOUND, QR_INFIX, QR_NODE_BOUND),
        JOIN("FULL JOIN", FULL),
        JOIN("FULL OUTER JOIN", FULL)),
    LETTER('G',
        {"GROUP BY", T_GROUP_BY},
        {"GROUPING SETS", T_GROUPS, QR_PREFIX, QR_NODE_WORD, .before = "("},
        IN_WINDOW("GROUPS", T_FRAME, QR_ANYWHERE, QR_NODE_FRAME),
        {"GLOB", T_LIKE, QR_INFIX, QR_NODE_LIKE}),
    LETTER('H', {"HAVING", T_HAVING}),
    LETTER('I',
        KEY("IN", QR_INFIX, " position "),
        {"IN", T_IN, QR_ANYWHERE, QR_NODE_IN},
        JOIN("INNER JOIN", 0),
        {"IS NOT DISTINCT FROM", T_EQUAL, QR_INFIX, QR_NODE_IS, "IS DISTINCT FROM",
         QR_FLAG_NEGATED, FLAT},
        {"IS DISTINCT FROM", T_EQUAL, QR_INFIX, QR_NODE_IS, FLAT},
        {"IS NOT", T_EQUAL, QR_INFIX, QR_NODE_IS, "IS", QR_FLAG_NEGATED, FLAT},
        {"IS", T_EQUAL, QR_INFIX, QR_NODE_IS, FLAT},
        IS("IS NOT DISTINCT FROM", T_IS, "IS DISTINCT FROM", QR_FLAG_NEGATED),
        IS("IS DISTINCT FROM", T_IS, NULL, 0),
        IS("IS NOT NULL", T_IS_VALUE, "IS", QR_FLAG_NEGATED),
        IS("IS NOT TRUE", T_IS_VALUE, "IS", QR_FLAG_NEGATED),
        IS("IS NOT FALSE", T_IS_VALUE, "IS", QR_FLAG_NEGATED),
        IS("IS NOT UNKNOWN", T_IS_VALUE, "IS", QR_FLAG_NEGATED),
        IS("IS NULL", T_IS_VALUE, "IS", 0),
        IS("IS TRUE", T_IS_VALUE, "IS", 0),
        IS("IS FALSE", T_IS_VALUE, "IS", 0),
        IS("IS UNKNOWN", T_IS_VALUE, "IS", 0),
        IS("ISNULL", T_IS_VALUE, "IS", 0),
        {"ILIKE", T_LIKE, QR_INFIX, QR_NODE_LIKE},
        {"IGNORE NULLS", T_NULL_TREATMENT, QR_INFIX, FLAGGED(QR_FLAG_IGNORE_NULLS)},
        SET("INTERSECT ALL", T_INTERSECT, NULL),
        SET("INTERSECT DISTINCT", T_INTERSECT, "INTERSECT"),
        SET("INTERSECT", T_INTERSECT, NULL),
        {"INTERVAL", T_INTERVAL_TEXT, QR_PREFIX, .before = "'"},
        {"INTERVAL", T_INTERVAL, QR_PREFIX, .before = "0"},
        {"INTERVAL", T_INTERVAL, QR_PREFIX, .before = "(", .needs = QR_FEATURE(INTERVAL_AMOUNTS)},
        {"INTERVAL", T_INTERVAL, QR_PREFIX, MYSQL_ONLY},
        TYPED("INET"), TYPED("INT"), TYPED("INTEGER")),
    LETTER('J', JOIN("JOIN", 0), TYPED("JSON"), TYPED("JSONB")),
    LETTER('L',
        {"LIMIT", T_LIMIT},
        {"LIKE", T_LIKE, QR_INFIX, QR_NODE_LIKE},
        JOIN("LEFT JOIN", QR_FLAG_LEFT),
        JOIN("LEFT OUTER JOIN", QR_FLAG_LEFT),
        {"LATERAL", T_LATERAL, QR_PREFIX},
        KEY("LEADING FROM", QR_PREFIX, " trim "),
        KEY("LEADING", QR_PREFIX, " trim "),
        {"LAMBDA", T_LAMBDA, QR_PREFIX, FRIENDLY}),
    LETTER('M',
        {"MATCH", T_LIKE, QR_INFIX, QR_NODE_LIKE, .before = "'"},
        {"MATCH", T_LIKE, QR_INFIX, QR_NODE_LIKE, .before = "("},
        {"MOD", T_MULTIPLY, QR_INFIX, QR_NODE_BINARY, "%", MYSQL_ONLY}),
    LETTER('N',
        IS("NOT NULL", T_IS_VALUE, "IS", QR_FLAG_NEGATED),
        {"NOT", T_NOT, QR_ANYWHERE, QR_NODE_NOT},
        IS("NOTNULL", T_IS_VALUE, "IS", QR_FLAG_NEGATED),
        {"NULL", T_CONSTANT, QR_PREFIX, QR_NODE_NULL},
        {"NULLS FIRST", T_NULLS, QR_INFIX, FLAGGED(QR_FLAG_NULLS_FIRST)},
        {"NULLS LAST", T_NULLS, QR_INFIX, FLAGGED(QR_FLAG_NULLS_LAST)},
        JOIN("NATURAL JOIN", QR_FLAG_NATURAL),
        JOIN("NATURAL INNER JOIN", QR_FLAG_NATURAL),
        JOIN("NATURAL LEFT JOIN", QR_FLAG_NATURAL | QR_FLAG_LEFT),
        JOIN("NATURAL LEFT OUTER JOIN", QR_FLAG_NATURAL | QR_FLAG_LEFT),
        JOIN("NATURAL RIGHT JOIN", QR_FLAG_NATURAL | QR_FLAG_RIGHT),
        JOIN("NATURAL RIGHT OUTER JOIN", QR_FLAG_NATURAL | QR_FLAG_RIGHT),
        JOIN("NATURAL FULL JOIN", QR_FLAG_NATURAL | FULL),
        JOIN("NATURAL FULL OUTER JOIN", QR_FLAG_NATURAL | FULL),
        TYPED("NUMERIC")),
    LETTER('O',
        {"ON", T_ON},
        {"OR", T_OR, QR_ANYWHERE, QR_NODE_OR},
        {"ORDER BY", T_ORDER_BY},
        {"OFFSET", T_OFFSET, QR_INFIX},
        {"OVER", T_OVER, QR_INFIX},
        {"OVERLAPS", T_OTHER, QR_INFIX, QR_NODE_BINARY}),
    LETTER('P',
        IN_WINDOW("PARTITION BY", T_PARTITION_BY, QR_ANYWHERE, QR_NODE_LIST),
        IN_WINDOW("PRECEDING", T_BOUND, QR_INFIX, QR_NODE_BOUND),
        KEY("PLACING", QR_INFIX, " overlay ")),
    LETTER('Q', {"QUALIFY", T_QUALIFY, QR_INFIX}),
    LETTER('R',
        JOIN("RIGHT JOIN", QR_FLAG_RIGHT),
        JOIN("RIGHT OUTER JOIN", QR_FLAG_RIGHT),
        IN_WINDOW("RANGE", T_FRAME, QR_ANYWHERE, QR_NODE_FRAME),
        IN_WINDOW("ROWS", T_FRAME, QR_ANYWHERE, QR_NODE_FRAME),
        {"ROWS ONLY", T_ROWS_ONLY, QR_ANYWHERE, QR_NODE_WORD},
        {"ROW ONLY", T_ROWS_ONLY, QR_ANYWHERE, QR_NODE_WORD},
        {"ROWS WITH TIES", T_ROWS_ONLY, QR_ANYWHERE, FLAGGED(QR_FLAG_WITH_TIES)},
        {"ROW WITH TIES", T_ROWS_ONLY, QR_ANYWHERE, FLAGGED(QR_FLAG_WITH_TIES)},
        {"ROWS", T_ROWS, QR_INFIX},
        {"ROW", T_ROWS, QR_INFIX},
        {"ROW", T_ROW, QR_PREFIX, .before = "("},
        {"ROLLUP", T_GROUPS, QR_PREFIX, QR_NODE_WORD, .before = "("},
        {"REGEXP", T_LIKE, QR_INFIX, QR_NODE_LIKE},
        {"RLIKE", T_LIKE, QR_INFIX, QR_NODE_LIKE, "REGEXP"},
        {"REPLACE", T_REPLACE, QR_INFIX, .before = "(", FRIENDLY},
        {"RESPECT NULLS", T_NULL_TREATMENT, QR_INFIX, QR_NODE_WORD},
        TYPED("REAL")),
    LETTER('S',
        {"SELECT ALL", T_SELECT},
        {"SELECT", T_SELECT},
        {"SOME", T_QUANTIFIER, QR_PREFIX, QR_NODE_QUANTIFIED, "ANY", .before = "("},
        {"SEPARATOR", T_SEPARATOR, QR_INFIX, .inside = " group_concat "},
        {"SIMILAR TO", T_LIKE, QR_INFIX, QR_NODE_LIKE},
        {"SOUNDS LIKE", T_LIKE, QR_INFIX, QR_NODE_LIKE},
        {"SEMI JOIN", T_JOIN, QR_INFIX, QR_NODE_JOIN, NULL, QR_FLAG_SEMI, FRIENDLY},
        {"STRAIGHT_JOIN", T_JOIN, QR_INFIX, QR_NODE_JOIN, MYSQL_ONLY},
        {"SIGNED INTEGER", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        {"SIGNED INT", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD}),
    LETTER('T',
        {"THEN", T_THEN},
        {"TRUE", T_CONSTANT, QR_PREFIX, QR_NODE_BOOLEAN},
        {"TRY_CAST", T_CAST, QR_PREFIX, FLAGGED(QR_FLAG_TRY), .before = "("},
        KEY("TRAILING FROM", QR_PREFIX, " trim "),
        KEY("TRAILING", QR_PREFIX, " trim "),
        TYPED("TIMESTAMP WITH TIME ZONE"), TYPED("TIMESTAMP WITHOUT TIME ZONE"), TYPED("TIMESTAMP"),
        TYPED("TIMESTAMPTZ"), TYPED("TIME"), TYPED("TEXT")),
    LETTER('U',
        {"UNION ALL BY NAME", T_UNION, QR_ANYWHERE, QR_NODE_SET, FRIENDLY},
        {"UNION BY NAME", T_UNION, QR_ANYWHERE, QR_NODE_SET, FRIENDLY},
        SET("UNION ALL", T_UNION, NULL),
        SET("UNION DISTINCT", T_UNION, "UNION"),
        SET("UNION", T_UNION, NULL),
        {"USING", T_USING},
        IN_WINDOW("UNBOUNDED PRECEDING", T_EDGE, QR_PREFIX, QR_NODE_BOUND),
        IN_WINDOW("UNBOUNDED FOLLOWING", T_EDGE, QR_PREFIX, QR_NODE_BOUND),
        {"UNSIGNED INTEGER", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        {"UNSIGNED INT", T_TYPE_NAME, QR_EVEN_AS_NAME, QR_NODE_WORD},
        TYPED("UUID")),
    LETTER('V',
        {"VALUES", T_VALUES, QR_ANYWHERE, .before = "("},
        {"VALUES", T_VALUES, QR_ANYWHERE, .before = "ROW"},
        TYPED("VARCHAR")),
    LETTER('W',
        {"WHERE", T_WHERE},
        {"WHEN", T_WHEN},
        {"WITH ROLLUP", T_WITH_ROLLUP, QR_INFIX, FLAGGED(QR_FLAG_WITH_ROLLUP)},
        {"WITH ORDINALITY", T_ORDINALITY, QR_INFIX},
        {"WITH TIME ZONE", T_TYPE_SUFFIX, QR_INFIX, QR_NODE_WORD},
        {"WITHOUT TIME ZONE", T_TYPE_SUFFIX, QR_INFIX, QR_NODE_WORD},
        {"WITH RECURSIVE", T_WITH, QR_PREFIX, QR_NODE_WITH, NULL, QR_FLAG_RECURSIVE},
        {"WITH", T_WITH, QR_ANYWHERE, QR_NODE_WITH},
        {"WITHIN GROUP", T_WITHIN_GROUP, QR_INFIX},
        {"WINDOW", T_WINDOW, QR_INFIX}),
    LETTER('X', {"XOR", T_XOR, QR_INFIX, QR_NODE_BINARY, MYSQL_ONLY}),
};
// clang-format on

static char upper(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

/* How many tokens spell the words; 0 when they do not. */
static size_t spelled(const qr_parser *parser, const char *words)
{
    for (size_t count = 1;; count++, words++) {
        const qr_token *token = qr_parser_peek(parser, count - 1);
        const char *letter = token->text;
        for (; *letter && upper(*letter) == *words; words++)
            letter++;
        if (token->kind != QR_TOKEN_WORD || *letter || (*words && *words != ' '))
            return 0;
        if (!*words)
            return count;
    }
}

static bool is_placed(const qr_parser *parser, const qr_phrase *phrase, bool name_expected)
{
    const qr_nest *nest = &parser->nests.items[parser->nests.count - 1];
    if (phrase->terminal == T_FRAME && !parser->after_operand && parser->previous != '(')
        return false;
    if (phrase->terminal == T_ROWS && nest->clause != T_OFFSET)
        return false;
    if (phrase->inside && !qr_word_listed(phrase->inside, nest->opener))
        return false;
    if (name_expected || phrase->place == QR_EVEN_AS_NAME)
        return phrase->place == QR_EVEN_AS_NAME;
    return phrase->place == QR_ANYWHERE ||
           phrase->place == (parser->after_operand ? QR_INFIX : QR_PREFIX);
}

static bool comes_before(const qr_phrase *phrase, const qr_token *token)
{
    if (!phrase->before)
        return true;
    if (*phrase->before == '\'' || *phrase->before == '0')
        return token->kind == (*phrase->before == '0' ? QR_TOKEN_NUMBER : QR_TOKEN_STRING);
    return qr_token_is(token, phrase->before);
}

const qr_phrase *qr_phrase_at(const qr_parser *parser, bool name_expected, size_t *count)
{
    char letter = upper(qr_parser_peek(parser, 0)->text[0]);
    if (letter < 'A' || letter > 'Z')
        return NULL;
    for (const qr_phrase *phrase = phrases[letter - 'A']; phrase && phrase->words; phrase++)
        if ((*count = spelled(parser, phrase->words)) &&
            !(phrase->needs & ~parser->dialect->features) &&
            is_placed(parser, phrase, name_expected) &&
            comes_before(phrase, qr_parser_peek(parser, *count)))
            return phrase;
    return NULL;
}
