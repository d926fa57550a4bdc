/* show.c: answers, errors and listings.
 *
 * In a pipe, standard output gets the result alone, and all else goes to standard error. A terminal
 * gets the SQL above the result and a sentence below it.
 */
#include "cli/cli.h"

#include <string.h>

/* Of the line of SQL around an error, on each side. */
#define EXCERPT_BYTES 36

qr_result qr_listing_make(qr_arena *arena, const char *const *headings)
{
    qr_result listing = {0};
    for (; *headings; headings++)
        QR_PUSH(arena, listing.columns, {*headings, QR_TYPE_TEXT});
    return listing;
}

void qr_listing_add(qr_arena *arena, qr_result *listing, const char *const *cells)
{
    qr_value *row = QR_NEW_ARRAY(arena, qr_value, listing->columns.count);
    for (size_t i = 0; i < listing->columns.count; i++) {
        const char *text = cells[i] ? cells[i] : "";
        row[i] = (qr_value){text, strlen(text), QR_TYPE_TEXT};
    }
    QR_PUSH(arena, listing->rows, row);
}

void qr_show_rows(qr_cli *cli, const qr_result *rows)
{
    qr_console_clear(cli->console);
    qr_screen screen = qr_screen_of(stdout);
    if (cli->format == QR_AS_CSV)
        qr_print_csv(&screen, rows);
    else if (cli->format == QR_AS_MARKDOWN)
        qr_print_markdown(&screen, rows);
    else if (qr_print_table(&screen, cli->arena, rows))
        puts("(Long values are shortened to fit. Other formats, and pipes, get them whole.)");
}

bool qr_show_report(qr_cli *cli, const json_t *report,
                    qr_result (*list)(qr_arena *arena, const json_t *report))
{
    qr_console_clear(cli->console);
    if (cli->format == QR_AS_JSON) {
        qr_buffer json = {cli->arena};
        qr_put_json(&json, report);
        qr_print_json(stdout, &json);
    } else if (list) {
        qr_result listing = list(cli->arena, report);
        qr_screen whole = {stdout};
        /* Unlike data, a listing is short lines that matter to their ends. */
        if (cli->format == QR_AS_TABLE)
            qr_print_table(&whole, cli->arena, &listing);
        else
            qr_show_rows(cli, &listing);
    } else {
        qr_screen_print(stdout, qr_json_text(report, "message"));
        putchar('\n');
    }
    return true;
}

static void show_sql(const qr_screen *screen, const char *sql)
{
    qr_screen_style(screen, QR_STYLE_CYAN);
    qr_screen_print_lines(screen->file, sql);
    qr_screen_style(screen, QR_STYLE_PLAIN);
    putc('\n', screen->file);
}

/*   line 1: SELECT totl FROM invoices
 *                  ^^^^ */
static void show_position(const char *sql, qr_span where)
{
    size_t line = 1, from = 0;
    for (size_t at = 0; at < where.start; at++) {
        if (sql[at] == '\n') {
            line++;
            from = at + 1;
        }
    }
    if (where.start - from > EXCERPT_BYTES)
        from += qr_utf8_prefix(sql + from, where.start - from - EXCERPT_BYTES);
    const char *fault = sql + where.start;
    size_t rest = QR_MIN(strcspn(fault, "\r\n"), qr_utf8_prefix(fault, EXCERPT_BYTES));
    size_t indent = fprintf(stderr, "  line %zu: ", line);
    indent += qr_screen_print_within(stderr, sql + from, where.start - from, SIZE_MAX);
    qr_screen_print_within(stderr, fault, rest, SIZE_MAX);
    size_t marks = qr_screen_width(fault, QR_MIN(where.end - where.start, rest), SIZE_MAX);
    putc('\n', stderr);
    qr_screen_repeat(stderr, " ", indent);
    qr_screen_repeat(stderr, "^", QR_MAX(marks, 1));
    putc('\n', stderr);
}

static void show_error(qr_cli *cli, const qr_answer *answer)
{
    const qr_error *error = &answer->error;
    const char *label = answer->status == QR_DECLINED ? "declined" : "error";
    if (error->code != QR_OK)
        label = qr_format(cli->arena, "%s [%s]", label, qr_code_name(error->code));
    qr_screen screen = qr_screen_of(stderr);
    if (answer->sql && answer->model)
        show_sql(&screen, answer->sql);
    qr_console_say(cli->console, QR_STYLE_RED, label,
                   *error->message || !answer->text ? error->message : answer->text);
    if (answer->sql && error->where.end && error->where.start <= strlen(answer->sql))
        show_position(answer->sql, error->where);
    if (*error->hint)
        qr_console_say(cli->console, QR_STYLE_BOLD, "hint", error->hint);
}

static void show_summary(const qr_screen *screen, const qr_answer *answer)
{
    if (answer->text) {
        qr_screen_print(stdout, answer->text);
        putchar(' ');
    }
    qr_screen_style(screen, QR_STYLE_FAINT);
    fputs("(database: ", stdout);
    qr_screen_print(stdout, answer->database);
    putchar(')');
    qr_screen_style(screen, QR_STYLE_PLAIN);
    putchar('\n');
}

static void show_result(qr_cli *cli, const qr_answer *answer)
{
    qr_screen screen = qr_screen_of(stdout);
    bool framed = screen.terminal && cli->format == QR_AS_TABLE;
    if (framed || (cli->request.check_only && screen.terminal))
        show_sql(&screen, answer->sql);
    else if (cli->request.check_only)
        puts(answer->sql);
    if (framed && answer->result.rows.count)
        putchar('\n');
    if (!cli->request.check_only && (answer->result.rows.count || !framed))
        qr_show_rows(cli, &answer->result);
    if (screen.terminal) {
        putchar('\n');
        show_summary(&screen, answer);
    }
}

static void show_doubts(qr_cli *cli, const qr_answer *answer)
{
    QR_EACH (warning, answer->warnings)
        qr_console_say(cli->console, QR_STYLE_YELLOW, "warning", *warning);
    if (answer->confidence >= 0 && !answer->confident)
        qr_console_say(
            cli->console, QR_STYLE_YELLOW, "doubt",
            qr_format(cli->arena, "This may be wrong (about %.0f%% sure). Check the SQL%s.",
                      answer->confidence * 100,
                      qr_screen_of(stdout).terminal ? "" : ", which --format json gives"));
    QR_EACH (doubt, answer->doubts)
        qr_console_say(cli->console, QR_STYLE_YELLOW, "doubt", *doubt);
}

void qr_show_answer(qr_cli *cli, const qr_answer *answer)
{
    qr_console_clear(cli->console);
    if (cli->format == QR_AS_JSON) {
        qr_buffer json = {cli->arena};
        qr_put_answer(&json, answer, NULL);
        qr_print_json(stdout, &json);
    } else if (answer->status == QR_ANSWERED) {
        show_result(cli, answer);
        show_doubts(cli, answer);
    } else {
        show_error(cli, answer);
    }
    size_t count = answer->result.rows.count;
    if (answer->result.truncated)
        qr_console_say(cli->console, QR_STYLE_YELLOW, "warning",
                       qr_format(cli->arena,
                                 "The result is cut (truncated) after %zu %s. To get more, raise "
                                 "--max-rows, or the setting max_result_mib for large values.",
                                 count, count == 1 ? "row" : "rows"));
}
