/* cli.h: commands, their options, and what a running command has at hand.
 *
 * A command is a constant qr_command and a line in commands.c. By the time it runs, its arguments
 * are checked, the engine is open, and the request holds the caller, the database and Ctrl-C.
 */
#pragma once

#include "cli/console.h"
#include "cli/formats.h"

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its placeholder in help, such as "FILE"; NULL for a switch */
    const char *help;
    const char *setting; /* the one that it overrides, or NULL */
    char letter;         /* of its short form, or 0 */
} qr_option;

typedef struct qr_cli qr_cli;

typedef struct {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *summary;
    const char *details; /* more help, with examples */
    size_t least_arguments, most_arguments;
    bool computes;                   /* may run a local model */
    const qr_option *const *options; /* beside the common ones, up to a NULL; may be NULL */
    /* The error of a failure is shown, unless the command has set cli->reported. */
    bool (*run)(qr_cli *cli, qr_error *err);
} qr_command;

struct qr_cli {
    qr_arena *arena;
    const qr_command *command;
    qr_strings arguments;
    qr_pairs options; /* as given, by long name; a switch has the value "" */
    qr_output_format format;
    qr_engine *engine;
    qr_request request;
    qr_console *console;
    bool reported;
};

/* commands.c */

extern const qr_command *const qr_commands[];      /* up to a NULL */
extern const qr_option *const qr_common_options[]; /* up to a NULL */
extern const qr_option qr_option_database, qr_option_effort, qr_option_hint;

/* Fails with QR_ERR_USAGE, offering the nearest. */
QR_CHECKED bool qr_command_find(qr_arena *arena, const char *name, const qr_command **command,
                                qr_error *err);

/* arguments.c */

/* Fills the command (NULL when none is named), arguments, options and format. */
QR_CHECKED bool qr_cli_parse(qr_cli *cli, qr_strings words, qr_error *err);
/* Fills the request's caller and database, and gives what the engine is opened with. */
QR_CHECKED bool qr_cli_interpret(qr_cli *cli, qr_engine_options *options, qr_error *err);
/* The last value given, or NULL. */
const char *qr_cli_option(const qr_cli *cli, const char *name);
qr_strings qr_cli_option_all(const qr_cli *cli, const char *name);
/* A whole number of at least `least`. Leaves `number` alone when the option is not given. */
QR_CHECKED bool qr_cli_option_number(const qr_cli *cli, const char *name, size_t least,
                                     size_t *number, qr_error *err);
/* Fails with QR_ERR_USAGE and a pointer to the command's help. */
bool qr_cli_fail_usage(const qr_cli *cli, qr_error *err, const char *problem);

/* help.c */

void qr_help_program(FILE *file);
void qr_help_command(qr_arena *arena, const qr_command *command);
QR_CHECKED bool qr_help_topic(qr_arena *arena, const char *topic, qr_error *err);

/* show.c */

/* The result on standard output, and whatever else belongs with it where the format puts it. */
void qr_show_answer(qr_cli *cli, const qr_answer *answer);
/* As JSON or, in the other formats, the rows that `list` makes of it; without `list`, its
 * "message". Returns true. */
bool qr_show_report(qr_cli *cli, const json_t *report,
                    qr_result (*list)(qr_arena *arena, const json_t *report));
/* In a format other than JSON. */
void qr_show_rows(qr_cli *cli, const qr_result *rows);
/* For listings: rows of text under `headings`, which end with a NULL. A NULL cell is empty. */
qr_result qr_listing_make(qr_arena *arena, const char *const *headings);
void qr_listing_add(qr_arena *arena, qr_result *listing, const char *const *cells);
