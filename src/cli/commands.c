/* commands.c: the list of commands, and the options that several share. */
#include "cli/cli.h"

extern const qr_command qr_command_ask, qr_command_sql, qr_command_schema, qr_command_health,
    qr_command_add, qr_command_list, qr_command_use, qr_command_refresh, qr_command_remove,
    qr_command_model, qr_command_eval;

const qr_command *const qr_commands[] = {
    &qr_command_ask,   &qr_command_sql,  &qr_command_schema,  &qr_command_add,
    &qr_command_list,  &qr_command_use,  &qr_command_refresh, &qr_command_remove,
    &qr_command_model, &qr_command_eval, &qr_command_health,  NULL,
};

const qr_option *const qr_common_options[] = {
    &(qr_option){"format", "FORMAT", "table (the default), json, csv or markdown"},
    &(qr_option){"model", "MODEL", "a .gguf file or model folder, hf:OWNER/REPO or openai:NAME",
                 "model"},
    &(qr_option){"max-rows", "N", "the most rows in a result (default 1000)", "max_rows"},
    &(qr_option){"timeout", "SECONDS", "the time limit for each query (default 30)", "timeout"},
    &(qr_option){"role", "ROLE", "see only what this role may see"},
    &(qr_option){"set", "NAME=VALUE", "an attribute for the role's rules; repeat it for more"},
    &(qr_option){"config", "FILE", "read the settings from this file"},
    &(qr_option){"option", "NAME=VALUE", "override any setting; see \"querent help settings\""},
    &(qr_option){"help", NULL, "show this help", .letter = 'h'},
    &(qr_option){"version", NULL, "show the version"},
    NULL,
};

const qr_option qr_option_database = {"database", "DB", "a saved name, a file or a URL",
                                      .letter = 'd'};
const qr_option qr_option_effort = {
    "effort", "LEVEL", "low, normal or high: slower, but more often right", "ask.effort"};
const qr_option qr_option_hint = {"hint", "TEXT", "a fact that helps, such as what a term means"};

bool qr_command_find(qr_arena *arena, const char *name, const qr_command **command, qr_error *err)
{
    qr_strings names = {0};
    for (size_t i = 0; (*command = qr_commands[i]); i++) {
        if (qr_equal((*command)->name, name))
            return true;
        QR_PUSH(arena, names, (*command)->name);
    }
    qr_fail(err, QR_ERR_USAGE, "there is no command \"%.80s\"", qr_url_shown(arena, name));
    const char *nearest = qr_nearest(name, names);
    return nearest
               ? qr_hint(err, "Did you mean \"querent %s\"?", nearest)
               : qr_hint(err, "To ask a question: querent ask \"...\". See \"querent --help\".");
}
