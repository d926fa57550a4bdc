/* screen.h: text that is safe to show, and how wide it is.
 *
 * Whatever could steer a terminal or reorder what it shows (control characters, direction
 * overrides, bytes that are not UTF-8) becomes an escape such as \n, \x1b or \u202e. Nothing here
 * allocates, so any thread may call it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    size_t length;     /* of the text that it stands for */
    size_t width;      /* in columns */
    int32_t character; /* -1 for a byte that is not UTF-8 */
    bool escaped;
    char shown[8];
} qr_glyph;

/* The first character of a text that is not empty. */
qr_glyph qr_glyph_at(const char *text, size_t length);
/* Stops counting soon after `enough`. */
size_t qr_screen_width(const char *text, size_t length, size_t enough);
/* On one line, ending in an ellipsis if it is wider than `max_width`. Gives the width taken. */
size_t qr_screen_print_within(FILE *file, const char *text, size_t length, size_t max_width);
void qr_screen_print(FILE *file, const char *text);       /* on one line */
void qr_screen_print_lines(FILE *file, const char *text); /* with its line breaks */
void qr_screen_repeat(FILE *file, const char *text, size_t count);

typedef enum {
    QR_STYLE_PLAIN = 0,
    QR_STYLE_BOLD = 1,
    QR_STYLE_FAINT = 2,
    QR_STYLE_RED = 31,
    QR_STYLE_YELLOW = 33,
    QR_STYLE_CYAN = 36,
} qr_style;

/* Standard output or standard error, and what is behind it. */
typedef struct {
    FILE *file;
    bool terminal;
    bool redraws; /* the cursor can be moved */
    bool colour;
    size_t columns, rows; /* 0 unless it is a terminal */
} qr_screen;

qr_screen qr_screen_of(FILE *file);
void qr_screen_style(const qr_screen *screen, qr_style style);
