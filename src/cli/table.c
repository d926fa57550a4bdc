/* table.c: rows in aligned columns or, where those cannot fit, a line for each value. */
#include "cli/formats.h"

#include <string.h>

#define GAP 2
/* Text is not shortened below this. */
#define LEAST_WIDTH 20
/* In a pipe, a longer value runs over, rather than having every other row padded to match. */
#define MOST_PADDED_WIDTH 200

typedef struct {
    const qr_screen *screen;
    const qr_result *result;
    size_t *widths;
} layout;

qr_value qr_heading(const qr_result_column *column)
{
    return (qr_value){column->name, strlen(column->name), QR_TYPE_TEXT};
}

static qr_value or_null(qr_value value)
{
    return value.text ? value : (qr_value){"NULL", 4};
}

static size_t width_of(qr_value value, size_t enough)
{
    return qr_screen_width(or_null(value).text, or_null(value).length, enough);
}

static void measure(const layout *table)
{
    size_t most = table->screen->terminal ? table->screen->columns + 1 : MOST_PADDED_WIDTH;
    for (size_t i = 0; i < table->result->columns.count; i++) {
        size_t width = width_of(qr_heading(&table->result->columns.items[i]), most);
        QR_EACH (row, table->result->rows) {
            size_t own = width_of((*row)[i], most);
            width = QR_MAX(width, own);
        }
        table->widths[i] = QR_MIN(width, most);
    }
}

/* A number or a time with its end missing would be a wrong value. */
static size_t capped_width(const layout *table, size_t column, size_t cap)
{
    qr_type type = table->result->columns.items[column].type;
    bool may_shorten = type == QR_TYPE_TEXT || type == QR_TYPE_BYTES || type == QR_TYPE_JSON ||
                       type == QR_TYPE_ARRAY;
    return may_shorten ? QR_MIN(table->widths[column], cap) : table->widths[column];
}

static bool fits(const layout *table, size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < table->result->columns.count; i++)
        total += capped_width(table, i, cap) + (i ? GAP : 0);
    return total <= table->screen->columns;
}

static size_t print_value(const layout *table, qr_value value, size_t max_width)
{
    if (!value.text)
        qr_screen_style(table->screen, QR_STYLE_FAINT);
    size_t width = qr_screen_print_within(table->screen->file, or_null(value).text,
                                          or_null(value).length, max_width);
    if (!value.text)
        qr_screen_style(table->screen, QR_STYLE_PLAIN);
    return width;
}

/* Padding is owed until something follows it, so that no line ends in blanks. */
static void print_row(const layout *table, const qr_value *values)
{
    size_t owed = 0;
    for (size_t i = 0; i < table->result->columns.count; i++) {
        size_t room = table->widths[i], wanted = width_of(values[i], room);
        bool to_right = qr_type_is_number(table->result->columns.items[i].type);
        size_t before = to_right && wanted < room ? room - wanted : 0, taken = 0;
        owed += before;
        if (wanted) {
            qr_screen_repeat(table->screen->file, " ", owed);
            owed = 0;
            taken = print_value(table, values[i], table->screen->terminal ? room : SIZE_MAX);
        }
        owed += room - QR_MIN(before + taken, room) + GAP;
    }
    putc('\n', table->screen->file);
}

static void print_columns(const layout *table, const qr_value *headings)
{
    const qr_screen *screen = table->screen;
    qr_screen_style(screen, QR_STYLE_BOLD);
    print_row(table, headings);
    qr_screen_style(screen, QR_STYLE_PLAIN);
    for (size_t i = 0; i < table->result->columns.count; i++) {
        qr_screen_repeat(screen->file, " ", i ? GAP : 0);
        qr_screen_repeat(screen->file, screen->terminal ? "─" : "-", table->widths[i]);
    }
    putc('\n', screen->file);
    QR_EACH (row, table->result->rows)
        print_row(table, *row);
}

static void print_records(const layout *table, const qr_value *headings)
{
    const qr_screen *screen = table->screen;
    size_t room = 0, most = screen->columns / 2;
    for (size_t i = 0; i < table->result->columns.count; i++)
        room = QR_MIN(QR_MAX(room, width_of(headings[i], most)), most);
    QR_EACH (row, table->result->rows) {
        if (row != table->result->rows.items)
            putc('\n', screen->file);
        for (size_t i = 0; i < table->result->columns.count; i++) {
            qr_screen_style(screen, QR_STYLE_BOLD);
            qr_screen_repeat(screen->file, " ", room - print_value(table, headings[i], room) + GAP);
            qr_screen_style(screen, QR_STYLE_PLAIN);
            print_value(table, (*row)[i], SIZE_MAX);
            putc('\n', screen->file);
        }
    }
}

bool qr_print_table(const qr_screen *screen, qr_arena *arena, const qr_result *result)
{
    size_t count = result->columns.count;
    layout table = {screen, result, QR_NEW_ARRAY(arena, size_t, count)};
    qr_value *headings = QR_NEW_ARRAY(arena, qr_value, count);
    for (size_t i = 0; i < count; i++)
        headings[i] = qr_heading(&result->columns.items[i]);
    measure(&table);

    bool too_wide = screen->terminal && !fits(&table, SIZE_MAX);
    if (too_wide && (result->rows.count <= 1 || !fits(&table, LEAST_WIDTH))) {
        print_records(&table, headings);
        return false;
    }
    if (too_wide) {
        size_t cap = LEAST_WIDTH;
        while (fits(&table, cap + 1))
            cap++;
        for (size_t i = 0; i < count; i++)
            table.widths[i] = capped_width(&table, i, cap);
    }
    print_columns(&table, headings);
    return too_wide;
}
