/* text.c: a plain copy of the file for DuckDB's reader, and the separator to give that reader.
 *
 * In its strict mode, the only one that never drops a field, the reader refuses mixed line ends.
 * The copy also holds still between our two passes.
 */
#include "base/files.h"
#include "db/duckdb/csv/sheet.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

#define BLOCK_BYTES QR_MIB
#define SAMPLE_ROWS 200
#define MAX_FIELDS 4000
#define NO_SEPARATOR '\x1f'
#define NO_DECODER ((iconv_t)-1)

typedef struct {
    FILE *in, *out;
    iconv_t decoder;
    char *raw, *decoded;
    size_t pending; /* bytes in `raw` that are not yet decoded */
    bool after_return, in_quotes;
    size_t rows, chunk_bytes;
} copier;

static void close_copier(void *context)
{
    copier *c = context;
    if (c->in)
        fclose(c->in);
    if (c->out)
        fclose(c->out);
    if (c->decoder != NO_DECODER)
        iconv_close(c->decoder);
}

/* Gives the next block of text, empty at the end, or NULL if it is not in the encoding. */
static char *read_block(copier *c, size_t *length)
{
    size_t fresh = fread(c->raw + c->pending, 1, BLOCK_BYTES - c->pending, c->in);
    *length = fresh;
    if (c->decoder == NO_DECODER)
        return c->raw;
    char *from = c->raw, *to = c->decoded;
    size_t room = 4 * BLOCK_BYTES;
    c->pending += fresh;
    if (iconv(c->decoder, &from, &c->pending, &to, &room) == (size_t)-1 &&
        (errno != EINVAL || !fresh))
        return NULL;
    memmove(c->raw, from, c->pending);
    *length = to - c->decoded;
    return c->decoded;
}

static size_t unify_line_ends(copier *c, char *text, size_t length)
{
    if (!c->after_return && !memchr(text, '\r', length))
        return length;
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        bool is_second_half = c->after_return && text[i] == '\n';
        c->after_return = text[i] == '\r';
        if (!is_second_half)
            text[kept++] = c->after_return ? '\n' : text[i];
    }
    return kept;
}

/* A stray quote joins rows here, which errs on the large side. */
static void measure_chunks(qr_sheet *sheet, copier *c, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        c->chunk_bytes++;
        c->in_quotes ^= text[i] == '"' && !sheet->ignores_quotes;
        if (text[i] == '\n' && !c->in_quotes && ++c->rows % QR_DUCKDB_CHUNK_ROWS == 0) {
            sheet->chunk_bytes = QR_MAX(sheet->chunk_bytes, c->chunk_bytes);
            c->chunk_bytes = 0;
        }
    }
    sheet->chunk_bytes = QR_MAX(sheet->chunk_bytes, c->chunk_bytes);
}

static bool copy_blocks(qr_sheet *sheet, copier *c, qr_buffer *head, qr_error *err)
{
    for (size_t length = 1; length;) {
        char *text = read_block(c, &length);
        if (ferror(c->in))
            return qr_fail_file(err, "read", sheet->path);
        if (!text) {
            qr_fail(err, QR_ERR_INPUT, "%s is not in the encoding that was given", sheet->name);
            return qr_hint(err, "Correct the option encoding, or save the file as UTF-8.");
        }
        size_t kept = unify_line_ends(c, text, length);
        measure_chunks(sheet, c, text, kept);
        if (!head->length)
            qr_put_bytes(head, text, kept);
        if (fwrite(text, 1, kept, c->out) != kept)
            return qr_fail_file(err, "write", sheet->copy);
        if (!qr_stop_check(sheet->stop, err))
            return false;
    }
    return (fputs("\n" QR_SHEET_END "\n", c->out) >= 0 && fflush(c->out) == 0) ||
           qr_fail_file(err, "write", sheet->copy);
}

/* How well a separator explains the first rows. */
typedef struct {
    char separator;
    size_t usual_fields, most_fields;
    size_t usual_rows; /* 0 when it does not */
} fit;

/* Counts the fields of the row at `*at`, and moves past it. Gives 0 for an empty row. */
static size_t count_fields(const char **at, const char *end, char separator, bool quotes)
{
    size_t fields = 1;
    bool is_empty = true, is_quoted = false, may_open = true;
    for (; *at < end && (is_quoted || **at != '\n'); (*at)++) {
        char c = **at;
        bool splits = c == separator && !is_quoted;
        fields += splits;
        is_empty &= splits || c == ' ';
        bool is_quote = quotes && c == '"' && (is_quoted || may_open);
        is_quoted ^= is_quote;
        may_open = splits || is_quote || (may_open && c == ' ');
    }
    *at += *at < end;
    return is_empty ? 0 : fields;
}

static fit try_separator(const qr_sheet *sheet, const qr_buffer *head, char separator)
{
    size_t widths[SAMPLE_ROWS], count = 0, first_usual = 0;
    const char *at = qr_buffer_text(head), *end = at + head->length;
    at += qr_starts_with(at, "\xef\xbb\xbf") ? 3 : 0;
    while (at < end && count < SAMPLE_ROWS) {
        widths[count] = count_fields(&at, end, separator, !sheet->ignores_quotes);
        count += widths[count] > 0;
    }
    fit found = {separator, 1, 1};
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t j = i; j < count; j++)
            alike += widths[j] == widths[i];
        found.most_fields = QR_MAX(found.most_fields, widths[i]);
        if (widths[i] > 1 && (alike > found.usual_rows ||
                              (alike == found.usual_rows && widths[i] > found.usual_fields))) {
            found.usual_rows = alike;
            found.usual_fields = widths[i];
            first_usual = i;
        }
    }
    /* Below a first line without it, a few of them are just text in a single column. */
    if (first_usual && *widths == 1 &&
        (found.usual_rows < 2 || 2 * found.usual_rows <= count - first_usual))
        found.usual_rows = 0;
    return found;
}

/* Commas come last, since they occur inside fields the most. */
static fit find_separator(const qr_sheet *sheet, const qr_buffer *head)
{
    fit best = {NO_SEPARATOR, 1, 1};
    for (const char *separator = "\t;|,"; *separator; separator++) {
        fit next = try_separator(sheet, head, *separator);
        if (next.usual_rows > best.usual_rows ||
            (next.usual_rows && next.usual_rows == best.usual_rows &&
             next.usual_fields > best.usual_fields))
            best = next;
    }
    return best;
}

bool qr_sheet_copy_text(qr_sheet *sheet, qr_error *err)
{
    const char *encoding = qr_address_parameter(sheet->address, "encoding");
    copier *c = QR_NEW(sheet->arena, copier);
    c->raw = qr_alloc(sheet->arena, 1, BLOCK_BYTES);
    c->decoded = encoding ? qr_alloc(sheet->arena, 4, BLOCK_BYTES) : NULL;
    c->decoder = NO_DECODER;
    qr_arena_defer(sheet->arena, close_copier, c);
    if (encoding && (c->decoder = iconv_open("UTF-8", encoding)) == NO_DECODER) {
        qr_fail(err, QR_ERR_USAGE, "there is no encoding named \"%s\"", encoding);
        return qr_hint(err, "Try windows-1252 or utf-16; `iconv -l` lists the others.");
    }
    if (!(c->in = fopen(sheet->path, "rb")))
        return qr_fail_file(err, "read", sheet->path);
    if (!(c->out = fopen(sheet->copy, "wb")))
        return qr_fail_file(err, "write", sheet->copy);

    qr_buffer head = {sheet->arena};
    if (!copy_blocks(sheet, c, &head, err))
        return false;
    fit chosen = sheet->separator ? try_separator(sheet, &head, sheet->separator)
                                  : find_separator(sheet, &head);
    sheet->separator = chosen.separator;
    sheet->usual_fields = chosen.usual_fields;
    sheet->most_fields = chosen.most_fields;
    sheet->chunk_bytes += QR_DUCKDB_CHUNK_ROWS * chosen.most_fields * sizeof(qr_duckdb_string);
    if (chosen.most_fields <= MAX_FIELDS)
        return true;
    qr_fail(err, QR_ERR_LIMIT, "%s has more than %d columns", sheet->name, MAX_FIELDS);
    return qr_hint(err, "Keep the columns that you need, or turn columns into rows.");
}
