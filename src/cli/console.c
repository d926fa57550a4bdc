/* console.c: progress, streamed SQL, notices and the password prompt. */
#include "cli/console.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

#define REDRAW_MS 50
#define BAR_WIDTH 20
#define MAX_PASSWORD_BYTES 4096
/* Steps do not say what they count, but only bytes come in such numbers. */
#define LEAST_BYTE_TOTAL 2000000

qr_console qr_console_make(void)
{
    return (qr_console){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void wipe(qr_console *console)
{
    if (console->drawn_lines > 1)
        fprintf(stderr, "\033[%zuA", console->drawn_lines - 1);
    if (console->drawn_lines)
        fputs("\r\033[J", stderr);
    console->drawn_lines = 0;
}

/* Breaks the SQL into lines itself, so that it knows how many to wipe. Prints those from
 * `first_line` on, and gives the number of all. */
static size_t lay_out_sql(const qr_console *console, size_t columns, size_t first_line)
{
    size_t line = 0, width = 0;
    for (size_t at = 0; at < console->sql_length;) {
        qr_glyph glyph = qr_glyph_at(console->sql + at, console->sql_length - at);
        at += glyph.length;
        if (glyph.character == '\n' || width + glyph.width >= columns) {
            if (line++ >= first_line)
                putc('\n', stderr);
            width = 0;
        }
        if (glyph.character == '\n')
            continue;
        if (line >= first_line)
            fputs(glyph.shown, stderr);
        width += glyph.width;
    }
    if (width && line++ >= first_line)
        putc('\n', stderr);
    return line;
}

static void draw_status(const qr_console *console, size_t columns)
{
    uint64_t total = console->total, done = QR_MIN(console->done, total);
    char gauge[96] = "…";
    if (total) {
        char bar[BAR_WIDTH + 1] = {0};
        memset(bar, ' ', BAR_WIDTH);
        memset(bar, '#', (size_t)((double)done / (double)total * BAR_WIDTH));
        uint64_t unit = total >= LEAST_BYTE_TOTAL ? 1000000 : 1;
        snprintf(gauge, sizeof gauge, " [%s] %" PRIu64 "/%" PRIu64 "%s", bar, done / unit,
                 total / unit, unit > 1 ? " MB" : "");
    }
    size_t room = columns - 1, gauge_room = QR_MIN(strlen(gauge), room * 2 / 3);
    room -= qr_screen_print_within(stderr, console->task, strlen(console->task), room - gauge_room);
    qr_screen_print_within(stderr, gauge, strlen(gauge), room);
}

static void redraw(qr_console *console, const qr_screen *screen)
{
    wipe(console);
    size_t lines = lay_out_sql(console, screen->columns, SIZE_MAX);
    size_t shown_lines = QR_MIN(lines, screen->rows - 2);
    qr_screen_style(screen, QR_STYLE_CYAN);
    lay_out_sql(console, screen->columns, lines - shown_lines);
    qr_screen_style(screen, QR_STYLE_PLAIN);
    qr_screen_style(screen, QR_STYLE_FAINT);
    draw_status(console, screen->columns);
    qr_screen_style(screen, QR_STYLE_PLAIN);
    fflush(stderr);
    console->drawn_lines = shown_lines + 1;
    console->drawn_ms = qr_now_ms();
}

static void on_step(void *context, const char *task, uint64_t done, uint64_t total)
{
    qr_console *console = context;
    pthread_mutex_lock(&console->lock);
    bool new_task = strncmp(console->task, task, sizeof console->task - 1) != 0;
    snprintf(console->task, sizeof console->task, "%s", task);
    console->done = done;
    console->total = total;
    if (new_task || qr_now_ms() - console->drawn_ms >= REDRAW_MS) {
        qr_screen screen = qr_screen_of(stderr);
        console->drawn_ms = qr_now_ms();
        if (screen.redraws) {
            redraw(console, &screen);
        } else if (new_task && (console->logs_tasks || screen.terminal)) {
            qr_screen_print(stderr, task);
            putc('\n', stderr);
        }
    }
    pthread_mutex_unlock(&console->lock);
}

static void on_sql_text(void *context, int attempt, const char *text, size_t length)
{
    qr_console *console = context;
    qr_screen screen = qr_screen_of(stderr);
    if (!screen.redraws)
        return;
    pthread_mutex_lock(&console->lock);
    if (attempt != console->attempt)
        console->sql_length = 0;
    console->attempt = attempt;
    size_t added = QR_MIN(length, sizeof console->sql);
    size_t kept = QR_MIN(console->sql_length, sizeof console->sql - added);
    memmove(console->sql, console->sql + console->sql_length - kept, kept);
    memcpy(console->sql + kept, text + length - added, added);
    console->sql_length = kept + added;
    redraw(console, &screen);
    pthread_mutex_unlock(&console->lock);
}

void qr_console_clear(qr_console *console)
{
    pthread_mutex_lock(&console->lock);
    wipe(console);
    fflush(stderr);
    console->task[0] = '\0';
    console->sql_length = 0;
    pthread_mutex_unlock(&console->lock);
}

void qr_console_say(qr_console *console, qr_style style, const char *label, const char *text)
{
    qr_screen screen = qr_screen_of(stderr);
    pthread_mutex_lock(&console->lock);
    bool was_drawn = console->drawn_lines;
    wipe(console);
    qr_screen_style(&screen, style);
    fprintf(stderr, "%s:", label);
    qr_screen_style(&screen, QR_STYLE_PLAIN);
    putc(' ', stderr);
    qr_screen_print(stderr, text);
    putc('\n', stderr);
    if (was_drawn)
        redraw(console, &screen);
    pthread_mutex_unlock(&console->lock);
}

static void on_notice(void *context, const char *text)
{
    qr_console_say(context, QR_STYLE_YELLOW, "note", text);
}

/* A plain read would miss a Ctrl-C that came just before it. poll fails on macOS's /dev/tty. */
static bool await_line(int terminal, qr_stop stop)
{
    while (!qr_stop_due(stop)) {
        fd_set watched;
        FD_ZERO(&watched);
        FD_SET(terminal, &watched);
        if (select(terminal + 1, &watched, NULL, NULL,
                   &(struct timeval){.tv_usec = QR_STOP_POLL_MS * 1000L}) > 0)
            return true;
    }
    return false;
}

/* From the terminal itself, because standard input may hold the question. */
static const char *ask_password(void *context, qr_arena *arena, const char *database, qr_stop stop)
{
    char *password = qr_alloc(arena, MAX_PASSWORD_BYTES + 1, 1);
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return NULL;
    struct termios usual;
    ssize_t length = 0;
    if (tcgetattr(terminal, &usual) == 0) {
        struct termios silent = usual;
        silent.c_lflag &= ~ECHO;
        tcsetattr(terminal, TCSAFLUSH, &silent);
        qr_console_clear(context);
        fputs("Password for ", stderr);
        qr_screen_print(stderr, database);
        fputs(": ", stderr);
        fflush(stderr);
        if (await_line(terminal, stop))
            length = read(terminal, password, MAX_PASSWORD_BYTES);
        tcsetattr(terminal, TCSAFLUSH, &usual);
        putc('\n', stderr);
    }
    close(terminal);
    password[strcspn(password, "\n")] = '\0';
    return length > 0 && *password ? password : NULL;
}

qr_sink qr_console_sink(qr_console *console)
{
    bool attended = isatty(STDERR_FILENO);
    return (qr_sink){{on_step, on_notice, console},
                     attended && isatty(STDOUT_FILENO) ? on_sql_text : NULL,
                     attended ? ask_password : NULL};
}
