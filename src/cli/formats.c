/* formats.c: CSV, Markdown and JSON, in which a value stays a value. */
#include "cli/formats.h"

#include <ctype.h>
#include <string.h>

static bool is_plain_number(const char *text)
{
    const char *digits = text + (*text == '-');
    return *digits && !digits[strspn(digits, "0123456789.")];
}

static bool looks_like_formula(qr_value value)
{
    if (qr_type_is_number(value.type) || is_plain_number(value.text))
        return false;
    const char *start = value.text + strspn(value.text, " \n");
    return *start && strchr("=+-@\t\r", *start);
}

static void print_field(const qr_screen *screen, qr_value value)
{
    if (!value.text)
        return;
    /* Semicolons and tabs too, because some spreadsheets split at them. */
    bool quoted = !value.length || strcspn(value.text, "\",;\t\r\n") < value.length ||
                  value.text[0] == ' ' || value.text[value.length - 1] == ' ';
    if (quoted)
        putc('"', screen->file);
    if (looks_like_formula(value))
        putc('\'', screen->file);
    for (const char *at = value.text, *end = at + value.length; at < end;) {
        const char *quote = memchr(at, '"', end - at);
        size_t length = (quote ? quote + 1 : end) - at;
        if (screen->terminal)
            qr_screen_print_within(screen->file, at, length, SIZE_MAX);
        else
            fwrite(at, 1, length, screen->file);
        if (quote)
            putc('"', screen->file);
        at += length;
    }
    if (quoted)
        putc('"', screen->file);
}

/* Without `values`, the headings. */
static void print_csv_line(const qr_screen *screen, const qr_result *result, const qr_value *values)
{
    for (size_t i = 0; i < result->columns.count; i++) {
        if (i)
            putc(',', screen->file);
        print_field(screen, values ? values[i] : qr_heading(&result->columns.items[i]));
    }
    putc('\n', screen->file);
}

void qr_print_csv(const qr_screen *screen, const qr_result *result)
{
    print_csv_line(screen, result, NULL);
    QR_EACH (row, result->rows)
        print_csv_line(screen, result, *row);
}

/* Escapes no more than could be read as markup, so that first_name and R&B stay readable. */
static bool is_markup(const char *text, size_t at)
{
    if (text[at] == '_')
        return !at || !isalnum((unsigned char)text[at - 1]) ||
               !isalnum((unsigned char)text[at + 1]);
    if (text[at] != '&')
        return text[at] && strchr("\\|*`~[<", text[at]);
    do
        at++;
    while (isalnum((unsigned char)text[at]) || text[at] == '#');
    return text[at] == ';';
}

static void print_markdown_cell(FILE *file, qr_value value)
{
    if (!value.text)
        fputs("*NULL*", file);
    for (size_t at = 0; value.text && at < value.length;) {
        qr_glyph glyph = qr_glyph_at(value.text + at, value.length - at);
        if (is_markup(value.text, at))
            putc('\\', file);
        fputs(glyph.character == '\n' ? "<br>" : glyph.shown, file);
        at += glyph.length;
    }
}

static void print_markdown_line(FILE *file, const qr_result *result, const qr_value *values)
{
    for (size_t i = 0; i < result->columns.count; i++) {
        fputs(i ? " | " : "| ", file);
        print_markdown_cell(file, values ? values[i] : qr_heading(&result->columns.items[i]));
    }
    fputs(" |\n", file);
}

void qr_print_markdown(const qr_screen *screen, const qr_result *result)
{
    print_markdown_line(screen->file, result, NULL);
    QR_EACH (column, result->columns)
        fputs(qr_type_is_number(column->type) ? "| ---: " : "| --- ", screen->file);
    fputs("|\n", screen->file);
    QR_EACH (row, result->rows)
        print_markdown_line(screen->file, result, *row);
}

/* JSON lets some unsafe characters stand in its strings, where an escape means the same. */
void qr_print_json(FILE *file, const qr_buffer *json)
{
    size_t written = 0;
    for (size_t at = 0; at < json->length;) {
        if (json->bytes[at] >= ' ' && json->bytes[at] <= '~') {
            at++;
            continue;
        }
        qr_glyph glyph = qr_glyph_at(json->bytes + at, json->length - at);
        if (glyph.escaped) {
            fwrite(json->bytes + written, 1, at - written, file);
            fprintf(file, "\\u%04x", (uint16_t)glyph.character);
            written = at + glyph.length;
        }
        at += glyph.length;
    }
    fwrite(json->bytes + written, 1, json->length - written, file);
    putc('\n', file);
}
