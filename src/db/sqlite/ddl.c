/* ddl.c: what SQLite keeps only as the text of a CREATE statement.
 *
 *   CREATE TABLE line (      -- the table's comment
 *     price REAL,            -- a comment on its line is the column's,
 *     -- and so is one above it
 *     total REAL AS (price * 2))
 *
 * SQLite has accepted the text already, so this only needs to find the ends of tokens.
 */
#include "db/sqlite/sqlite.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

static bool is_comment(const char *at)
{
    return qr_starts_with(at, "--") || qr_starts_with(at, "/*");
}

static const char *past(const char *at, const char *ending)
{
    const char *found = strstr(at, ending);
    return found ? found + strlen(ending) : at + strlen(at);
}

static const char *token_end(const char *at)
{
    if (is_comment(at))
        return *at == '-' ? at + strcspn(at, "\n") : past(at + 2, "*/");
    if (*at == '[')
        return past(at, "]");
    if (*at && strchr("'\"`", *at)) {
        const char quote[] = {*at, '\0'};
        while (*at == *quote)
            at = past(at + 1, quote);
        return at;
    }
    if (!is_word_byte(*at))
        return at + (*at != '\0');
    while (is_word_byte(*at))
        at++;
    return at;
}

/* The end of a token, or of all that a parenthesis encloses. */
static const char *item_end(const char *at)
{
    int depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
        at = token_end(at);
    } while (*at && depth > 0);
    return at;
}

static bool is_as(const char *at)
{
    return strncasecmp(at, "as", 2) == 0 && !is_word_byte(at[2]);
}

static const char *copy_trimmed(qr_arena *arena, const char *start, const char *end)
{
    char *text = qr_trim(arena, qr_copy_bytes(arena, start, QR_MAX(end - start, 0)));
    qr_utf8_scrub(text, strlen(text));
    return text;
}

static void add_comment(qr_arena *arena, const char *at, const char **comment)
{
    const char *text = copy_trimmed(arena, at + 2, token_end(at) - (*at == '/' ? 2 : 0));
    if (*text)
        *comment = *comment ? qr_format(arena, "%s %s", *comment, text) : text;
}

static bool names_column(const char *at, const char *name)
{
    const char *end = token_end(at);
    char quote = is_word_byte(*at) ? '\0' : end[-1];
    if (quote)
        at++, end--;
    for (; at < end && *at == *name; name++)
        at += *at == quote ? 2 : 1;
    return at >= end && !*name;
}

/* `at` is just inside the list of columns. */
static void read_columns(qr_arena *arena, const char *at, qr_table *table)
{
    qr_column constraint = {0}, *column = &constraint;
    const char **line_owner = &table->comment, *above = NULL;
    size_t next = 0;
    bool is_between = true, is_after_as = false;

    for (; *at && *at != ')'; at = item_end(at)) {
        if (is_comment(at)) {
            add_comment(arena, at, line_owner ? line_owner : &above);
        } else if (isspace((unsigned char)*at)) {
            line_owner = *at == '\n' && is_between ? NULL : line_owner;
        } else if (is_between) {
            bool is_column =
                next < table->columns.count && names_column(at, table->columns.items[next].name);
            column = is_column ? &table->columns.items[next++] : &constraint;
            column->comment = above;
            line_owner = &column->comment;
            above = NULL;
            is_between = false;
        } else {
            if (is_after_as && *at == '(' && column->generation)
                column->generation = copy_trimmed(arena, at + 1, item_end(at) - 1);
            is_after_as = is_as(at);
            is_between = *at == ',';
        }
    }
}

void qr_sqlite_read_ddl(qr_arena *arena, const char *ddl, qr_table *table)
{
    const char *at = ddl;
    if (table->kind == QR_VIEW) {
        while (*at && !is_as(at))
            at = item_end(at);
        if (*at && qr_utf8_valid(at, strlen(at)))
            table->definition = qr_trim(arena, token_end(at));
    } else if (qr_starts_with(ddl, "CREATE TABLE")) {
        while (*at && *at != '(')
            at = token_end(at);
        read_columns(arena, token_end(at), table);
    }
}
