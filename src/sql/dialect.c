/* dialect.c: reading a dialect's tables, and quoting by them. The tables are in dialects/. */
#include "sql/dialect.h"

#include <string.h>

/* Keywords that could be mistaken for a name by some engine or by our own grammar. */
static const char reserved_everywhere[] =
    " all and array as between both case cast cross current_date current_time current_timestamp "
    "distinct else except exists false from full group having in inner intersect into is join "
    "lateral leading left limit materialized natural not null on or order right select then "
    "trailing true unbounded union using values when where with ";

static const char functions_everywhere[] =
    " abs acos asin atan atan2 ceil ceiling coalesce concat concat_ws cos current_date "
    "current_time current_timestamp degrees exp floor length ln log log10 lower ltrim mod nullif "
    "pi pow power radians replace round rtrim sign sin sqrt substr substring tan trim upper ";
static const char aggregates_everywhere[] = " avg count max min sum ";
static const char window_functions_everywhere[] =
    " cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank "
    "row_number ";

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

bool qr_word_listed(qr_word_list list, const char *word)
{
    char padded[64] = " ";
    size_t length = 1;
    for (; *word; word++) {
        if (*word == ' ' || length + 2 >= sizeof padded)
            return false;
        padded[length++] = is_upper(*word) ? (char)(*word + 'a' - 'A') : *word;
    }
    padded[length] = ' ';
    return list && strstr(list, padded);
}

bool qr_dialect_reserves(const qr_dialect *dialect, const char *word)
{
    return qr_word_listed(reserved_everywhere, word) || qr_word_listed(dialect->reserved, word);
}

qr_level qr_dialect_level(const qr_dialect *dialect, const char *symbol)
{
    if (qr_equal(symbol, "AT TIME ZONE"))
        symbol = "at_time_zone";
    for (qr_level level = QR_LEVEL_ATOM - 1; level > QR_LEVEL_NONE; level--)
        if (dialect->operators[level] && qr_word_listed(dialect->operators[level], symbol))
            return level;
    return QR_LEVEL_NONE;
}

qr_function_kind qr_dialect_function(const qr_dialect *dialect, const char *name)
{
    if (qr_word_listed(aggregates_everywhere, name) || qr_word_listed(dialect->aggregates, name))
        return QR_FUNCTION_AGGREGATE;
    if (qr_word_listed(functions_everywhere, name) || qr_word_listed(dialect->functions, name))
        return QR_FUNCTION_SCALAR;
    if (qr_word_listed(window_functions_everywhere, name) ||
        qr_word_listed(dialect->window_functions, name))
        return QR_FUNCTION_WINDOW;
    return QR_FUNCTION_REFUSED;
}

const qr_table_function *qr_dialect_table_function(const qr_dialect *dialect, const char *name)
{
    for (const qr_table_function *known = dialect->table_functions; known->name; known++)
        if (qr_equal_caseless(known->name, name))
            return known;
    return NULL;
}

static bool is_plain(const qr_dialect *dialect, const char *name)
{
    bool any_case = !qr_dialect_has(dialect, QR_HAS_FOLDED_NAMES);
    /* MySQL reads _latin1 and the like as the start of a string. */
    if (!*name || (*name == '_' && qr_dialect_has(dialect, QR_HAS_DOUBLE_QUOTE_TEXT)))
        return false;
    for (const char *c = name; *c; c++)
        if (!((*c >= 'a' && *c <= 'z') || *c == '_' || (any_case && is_upper(*c)) ||
              (c > name && *c >= '0' && *c <= '9')))
            return false;
    return !qr_dialect_reserves(dialect, name);
}

/* Doubles each byte of `doubled`, whose first is the quote. */
static void put_quoted(qr_buffer *out, const char *text, const char *doubled)
{
    qr_put_char(out, doubled[0]);
    for (size_t run; text[run = strcspn(text, doubled)]; text += run + 1) {
        qr_put_bytes(out, text, run + 1);
        qr_put_char(out, text[run]);
    }
    qr_put(out, text);
    qr_put_char(out, doubled[0]);
}

void qr_put_name(qr_buffer *out, const qr_dialect *dialect, const char *name)
{
    if (is_plain(dialect, name))
        qr_put(out, name);
    else
        put_quoted(out, name, (char[]){dialect->name_quote, '\0'});
}

/* Drivers pin the settings that change what a backslash means. */
void qr_put_string(qr_buffer *out, const qr_dialect *dialect, const char *text)
{
    put_quoted(out, text, qr_dialect_has(dialect, QR_HAS_BACKSLASH_ESCAPES) ? "'\\" : "'");
}
