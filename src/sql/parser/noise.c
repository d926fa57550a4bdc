/* noise.c: passing over what has no bearing on the result: optimiser hints and trailing commas.
 *
 * A hint is dropped rather than printed, since under a role its table may become a subquery, and
 * an index's name may tell of a hidden column. Each function gives a count of tokens, or 0.
 */
#include "grammar.h"

static bool is_at(const qr_parser *parser, size_t ahead, const char *word_or_symbol)
{
    return qr_token_is(qr_parser_peek(parser, ahead), word_or_symbol);
}

static bool is_any_at(const qr_parser *parser, size_t ahead, qr_word_list words)
{
    return qr_token_is_among(qr_parser_peek(parser, ahead), words);
}

static bool is_name_at(const qr_parser *parser, size_t ahead)
{
    qr_token_kind kind = qr_parser_peek(parser, ahead)->kind;
    return kind == QR_TOKEN_WORD || kind == QR_TOKEN_QUOTED_NAME;
}

static size_t trailing_comma(const qr_parser *parser)
{
    return is_at(parser, 0, ",") &&
           (is_any_at(parser, 1, " from having limit ") || is_at(parser, 1, "]") ||
            is_at(parser, 1, "}") || (is_at(parser, 1, "order") && is_at(parser, 2, "by")));
}

/* INDEXED BY name, or NOT INDEXED. */
static size_t indexed_by(const qr_parser *parser)
{
    if (is_at(parser, 0, "indexed") && is_at(parser, 1, "by") && is_name_at(parser, 2))
        return 3;
    return is_at(parser, 0, "not") && is_at(parser, 1, "indexed") ? 2 : 0;
}

/* FORCE INDEX FOR ORDER BY (name, name), and its kin. */
static size_t index_list(const qr_parser *parser)
{
    if (!is_any_at(parser, 0, " force ignore use ") || !is_any_at(parser, 1, " index key "))
        return 0;
    size_t count = 2;
    if (is_at(parser, 2, "for") && is_any_at(parser, 3, " group join order "))
        count += 2 + is_at(parser, 4, "by");
    if (!is_at(parser, count++, "("))
        return 0;
    while (is_name_at(parser, count) || is_at(parser, count, ","))
        count++;
    return is_at(parser, count, ")") ? count + 1 : 0;
}

static size_t select_option(const qr_parser *parser)
{
    return is_any_at(parser, 0,
                     " high_priority sql_big_result sql_buffer_result sql_cache "
                     "sql_calc_found_rows sql_no_cache sql_small_result straight_join ") &&
           qr_dialect_reserves(parser->dialect, qr_parser_peek(parser, 0)->text);
}

static size_t noise(const qr_parser *parser)
{
    if (parser->previous == T_SELECT || parser->previous == T_DISTINCT)
        return select_option(parser);
    if (!parser->after_operand)
        return 0;
    if (qr_dialect_has(parser->dialect, QR_HAS_FRIENDLY_SQL))
        return trailing_comma(parser);
    if (parser->previous != T_NAME ||
        parser->nests.items[parser->nests.count - 1].clause == T_SELECT)
        return 0;
    size_t count = indexed_by(parser);
    return count ? count : index_list(parser);
}

void qr_parser_skip_noise(qr_parser *parser)
{
    for (size_t count; (count = noise(parser));)
        parser->next += count;
}
