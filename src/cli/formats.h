/* formats.h: rows as a table, CSV or Markdown, and JSON that is safe to show. */
#pragma once

#include "cli/screen.h"
#include "db/db.h"

typedef enum {
    QR_AS_TABLE,
    QR_AS_JSON,
    QR_AS_CSV,
    QR_AS_MARKDOWN,
} qr_output_format;

/* Fitted to a terminal's width, and whole anywhere else. Returns whether a value was shortened. */
bool qr_print_table(const qr_screen *screen, qr_arena *arena, const qr_result *result);
/* NULL is an empty field, and empty text is "". Text that a spreadsheet would run as a formula gets
 * an apostrophe in front. */
void qr_print_csv(const qr_screen *screen, const qr_result *result);
void qr_print_markdown(const qr_screen *screen, const qr_result *result);
void qr_print_json(FILE *file, const qr_buffer *json);

/* A column's name, to be printed like its values. */
qr_value qr_heading(const qr_result_column *column);
