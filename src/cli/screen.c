/* screen.c: escaping and measuring characters. */
#include "cli/screen.h"

#include "base/files.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

static bool is_unsafe(int32_t c)
{
    return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

qr_glyph qr_glyph_at(const char *text, size_t length)
{
    if (*text >= ' ' && *text <= '~')
        return (qr_glyph){1, 1, *text, false, {*text}};
    qr_glyph glyph = {0};
    utf8proc_ssize_t step = utf8proc_iterate((const uint8_t *)text, length, &glyph.character);
    int32_t c = glyph.character;
    glyph.length = QR_MAX(step, 1);
    glyph.escaped = is_unsafe(c);
    if (!glyph.escaped)
        memcpy(glyph.shown, text, glyph.length);
    else if (c == '\n' || c == '\r' || c == '\t')
        memcpy(glyph.shown, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t", 2);
    else if (c < 0x80)
        snprintf(glyph.shown, sizeof glyph.shown, "\\x%02x", (unsigned char)*text);
    else
        snprintf(glyph.shown, sizeof glyph.shown, "\\u%04x", (uint16_t)c);
    glyph.width = glyph.escaped ? strlen(glyph.shown) : (size_t)utf8proc_charwidth(c);
    return glyph;
}

size_t qr_screen_width(const char *text, size_t length, size_t enough)
{
    size_t width = 0;
    for (size_t at = 0; at < length && width <= enough;) {
        qr_glyph glyph = qr_glyph_at(text + at, length - at);
        width += glyph.width;
        at += glyph.length;
    }
    return width;
}

size_t qr_screen_print_within(FILE *file, const char *text, size_t length, size_t max_width)
{
    bool cut = max_width != SIZE_MAX && qr_screen_width(text, length, max_width) > max_width;
    size_t width = cut, at = 0, written = 0;
    while (at < length) {
        qr_glyph glyph = qr_glyph_at(text + at, length - at);
        if (width + glyph.width > max_width)
            break;
        if (glyph.escaped) {
            fwrite(text + written, 1, at - written, file);
            fputs(glyph.shown, file);
            written = at + glyph.length;
        }
        width += glyph.width;
        at += glyph.length;
    }
    fwrite(text + written, 1, at - written, file);
    if (cut)
        fputs("…", file);
    return width;
}

void qr_screen_print(FILE *file, const char *text)
{
    qr_screen_print_within(file, text, strlen(text), SIZE_MAX);
}

void qr_screen_print_lines(FILE *file, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        qr_screen_print_within(file, text, length, SIZE_MAX);
        text += length;
        if (*text)
            putc(*text++, file);
    }
}

void qr_screen_repeat(FILE *file, const char *text, size_t count)
{
    while (count--)
        fputs(text, file);
}

qr_screen qr_screen_of(FILE *file)
{
    if (!isatty(fileno(file)))
        return (qr_screen){file};
    struct winsize size = {0};
    ioctl(fileno(file), TIOCGWINSZ, &size);
    bool redraws = !qr_equal(qr_env("TERM"), "dumb");
    return (qr_screen){file,
                       true,
                       redraws,
                       redraws && !qr_env("NO_COLOR"),
                       size.ws_col >= 20 ? size.ws_col : 80,
                       size.ws_row >= 4 ? size.ws_row : 24};
}

void qr_screen_style(const qr_screen *screen, qr_style style)
{
    if (screen->colour)
        fprintf(screen->file, "\033[%dm", style);
}
