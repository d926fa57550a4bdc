/* arguments.c: from the command line to a command, its options and its arguments.
 *
 * Options go anywhere, also before the command. They are never abbreviated, so that a script keeps
 * working when one is added.
 */
#include "cli/cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool qr_cli_fail_usage(const qr_cli *cli, qr_error *err, const char *problem)
{
    qr_fail(err, QR_ERR_USAGE, "%s", problem);
    return cli->command ? qr_hint(err, "See \"querent %s --help\".", cli->command->name) : false;
}

/* SQL that opens with a -- comment is no option, and neither is a negative number. */
static bool looks_like_option(const char *word)
{
    size_t dashes = strspn(word, "-");
    return dashes && dashes <= 2 && isalpha((unsigned char)word[dashes]) &&
           !isspace((unsigned char)word[dashes == 1 ? 2 : strcspn(word, "= \t\r\n")]);
}

static const qr_option *find_in(const qr_option *const *options, const char *word)
{
    size_t length = strcspn(word + 2, "=");
    for (; options && *options; options++)
        if (word[1] == '-' ? strlen((*options)->name) == length &&
                                 strncmp((*options)->name, word + 2, length) == 0
                           : (*options)->letter == word[1] && ((*options)->value || !word[2]))
            return *options;
    return NULL;
}

/* With no command, among those of every command. */
static const qr_option *find_option(const qr_command *command, const char *word)
{
    const qr_option *option = find_in(qr_common_options, word);
    for (const qr_command *const *other = qr_commands; *other && !option; other++)
        if (!command || *other == command)
            option = find_in((*other)->options, word);
    return option;
}

/* The value in --name=VALUE, -xVALUE or -x=VALUE; else NULL. */
static const char *attached_value(const char *word)
{
    if (word[1] != '-')
        return word[2] ? word + 2 + (word[2] == '=') : NULL;
    return strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
}

static bool fail_unknown(const qr_cli *cli, const char *word, qr_error *err)
{
    const char *name = qr_copy_bytes(cli->arena, word, word[1] == '-' ? strcspn(word, "=") : 2);
    qr_strings names = {0};
    const qr_option *const *lists[] = {qr_common_options,
                                       cli->command ? cli->command->options : NULL};
    for (size_t i = 0; i < QR_COUNT(lists); i++)
        for (const qr_option *const *option = lists[i]; option && *option; option++)
            QR_PUSH(cli->arena, names, qr_format(cli->arena, "--%s", (*option)->name));
    qr_cli_fail_usage(cli, err, qr_format(cli->arena, "there is no option %.80s here", name));
    const char *nearest = qr_nearest(name, names);
    return nearest ? qr_hint(err, "Did you mean %s?", nearest) : false;
}

/* Reads the option at words[*at], and steps onto its value if that is the next word. */
static bool read_option(const qr_cli *cli, qr_strings words, size_t *at, qr_pair *given,
                        qr_error *err)
{
    const char *word = words.items[*at], *value = attached_value(word);
    const qr_option *option = find_option(cli->command, word);
    if (!option)
        return fail_unknown(cli, word, err);
    if (option->value && !value && *at + 1 < words.count &&
        !looks_like_option(words.items[*at + 1]))
        value = words.items[++*at];
    if (!option->value != !value)
        return qr_cli_fail_usage(cli, err,
                                 qr_format(cli->arena, "--%s %s", option->name,
                                           value ? "takes no value" : "needs a value"));
    *given = (qr_pair){option->name, value ? value : ""};
    return true;
}

/* Goes on after a fault and reports the first, so that --format applies to that error too. */
static bool read_words(qr_cli *cli, qr_strings words, qr_error *err)
{
    cli->arguments = (qr_strings){0};
    cli->options = (qr_pairs){0};
    bool ok = true, only_arguments = false;
    qr_error later;
    for (size_t at = 0; at < words.count; at++) {
        qr_pair given = {0};
        if (!only_arguments && qr_equal(words.items[at], "--"))
            only_arguments = true;
        else if (only_arguments || !looks_like_option(words.items[at]))
            QR_PUSH(cli->arena, cli->arguments, words.items[at]);
        else if (read_option(cli, words, &at, &given, ok ? err : &later))
            QR_PUSH(cli->arena, cli->options, given);
        else
            ok = false;
    }
    return ok;
}

static bool read_format(qr_cli *cli, qr_error *err)
{
    static const char *const names[] = {[QR_AS_TABLE] = "table",
                                        [QR_AS_JSON] = "json",
                                        [QR_AS_CSV] = "csv",
                                        [QR_AS_MARKDOWN] = "markdown"};
    const char *name = qr_cli_option(cli, "format");
    for (size_t i = 0; name && i < QR_COUNT(names); i++)
        if (qr_equal_caseless(name, names[i])) {
            cli->format = i;
            return true;
        }
    return !name || qr_cli_fail_usage(cli, err, "--format must be table, json, csv or markdown");
}

bool qr_cli_parse(qr_cli *cli, qr_strings words, qr_error *err)
{
    /* The first reading knows every command's options, which is enough to find the command. */
    bool ok = read_words(cli, words, err);
    if (!read_format(cli, err))
        return false;
    if (!cli->arguments.count || qr_equal(cli->arguments.items[0], "help"))
        return ok;
    qr_error unknown;
    if (!qr_command_find(cli->arena, cli->arguments.items[0], &cli->command, ok ? err : &unknown) ||
        !read_words(cli, words, err))
        return false;
    cli->arguments = (qr_strings){cli->arguments.items + 1, cli->arguments.count - 1};
    return true;
}

qr_strings qr_cli_option_all(const qr_cli *cli, const char *name)
{
    qr_strings values = {0};
    QR_EACH (given, cli->options)
        if (qr_equal(given->name, name))
            QR_PUSH(cli->arena, values, given->value);
    return values;
}

const char *qr_cli_option(const qr_cli *cli, const char *name)
{
    qr_strings values = qr_cli_option_all(cli, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

bool qr_cli_option_number(const qr_cli *cli, const char *name, size_t least, size_t *number,
                          qr_error *err)
{
    const char *text = qr_cli_option(cli, name);
    if (!text)
        return true;
    *number = strtoull(text, NULL, 10);
    return (*text && !text[strspn(text, "0123456789")] && *number >= least) ||
           qr_cli_fail_usage(
               cli, err,
               qr_format(cli->arena, "--%s must be a whole number of at least %zu", name, least));
}

static bool split_pair(const qr_cli *cli, qr_pair given, qr_pairs *pairs, qr_error *err)
{
    const char *equals = strchr(given.value, '=');
    if (!equals || equals == given.value)
        return qr_cli_fail_usage(cli, err,
                                 qr_format(cli->arena, "--%s takes NAME=VALUE", given.name));
    QR_PUSH(cli->arena, *pairs,
            {qr_copy_bytes(cli->arena, given.value, equals - given.value), equals + 1});
    return true;
}

/* Any doubt about who is asking is refused, rather than settled by the order of the options. */
static bool check_caller(const qr_cli *cli, qr_error *err)
{
    const qr_caller *caller = &cli->request.caller;
    if (qr_cli_option_all(cli, "role").count > 1)
        return qr_cli_fail_usage(cli, err, "--role is given twice");
    if (caller->attributes.count && !caller->role) {
        qr_fail(err, QR_ERR_USAGE, "--set gives an attribute to a role, but there is no --role");
        return qr_hint(err, "Add --role ROLE. To change a setting, use --option NAME=VALUE.");
    }
    qr_map seen = {0};
    QR_EACH (pair, caller->attributes) {
        if (qr_map_get(&seen, pair->name))
            return qr_cli_fail_usage(cli, err,
                                     qr_format(cli->arena, "--set gives %s twice", pair->name));
        *qr_map_at(cli->arena, &seen, pair->name) = pair;
    }
    return true;
}

static bool check_arguments(const qr_cli *cli, qr_error *err)
{
    const qr_command *command = cli->command;
    size_t count = cli->arguments.count;
    if (count >= command->least_arguments && count <= command->most_arguments)
        return true;
    qr_fail(err, QR_ERR_USAGE, "%s",
            count < command->least_arguments ? "an argument is missing"
                                             : "there are too many arguments");
    return qr_hint(err, "Usage: querent %s [options]%s%s%s", command->name,
                   *command->arguments ? " " : "", command->arguments,
                   command->most_arguments && count > command->most_arguments
                       ? " (put quotes around text with spaces)"
                       : "");
}

bool qr_cli_interpret(qr_cli *cli, qr_engine_options *options, qr_error *err)
{
    *options = (qr_engine_options){qr_cli_option(cli, "config")};
    qr_caller *caller = &cli->request.caller;
    caller->role = qr_cli_option(cli, "role");
    caller->unrestricted = !caller->role;
    cli->request.database = qr_cli_option(cli, "database");
    cli->request.hint = qr_cli_option(cli, "hint");
    QR_EACH (given, cli->options) {
        const char *setting =
            find_option(cli->command, qr_format(cli->arena, "--%s", given->name))->setting;
        if (setting)
            QR_PUSH(cli->arena, options->overrides, {setting, given->value});
        if ((qr_equal(given->name, "option") &&
             !split_pair(cli, *given, &options->overrides, err)) ||
            (qr_equal(given->name, "set") && !split_pair(cli, *given, &caller->attributes, err)))
            return false;
    }
    return check_arguments(cli, err) && check_caller(cli, err);
}
