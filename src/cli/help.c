/* help.c: help, written from the tables of commands, options and settings. */
#include "cli/cli.h"

#include "base/files.h"

void qr_help_program(FILE *file)
{
    fputs("Ask your database a question in plain language. querent only ever reads.\n\n"
          "Usage: querent COMMAND [options] [arguments]\n\nCommands:\n",
          file);
    for (const qr_command *const *command = qr_commands; *command; command++)
        fprintf(file, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fputs("\nTry it on the bundled sample, then on your own data:\n"
          "  querent ask \"How many customers do we have?\"\n"
          "  querent ask -d sales.csv \"What is the total for each region?\"\n"
          "  querent add shop postgresql://reader@localhost/shop\n\n"
          "More help: \"querent COMMAND --help\" and \"querent help settings\".\n"
          "Exit status: 0 done, 1 failed or refused, 2 wrong usage.\n",
          file);
}

static void print_options(qr_arena *arena, const char *title, const qr_option *const *options)
{
    printf("\n%s:\n", title);
    for (; *options; options++) {
        const qr_option *option = *options;
        qr_buffer form = {arena};
        if (option->letter)
            qr_putf(&form, "-%c, ", option->letter);
        qr_putf(&form, "--%s %s", option->name, option->value ? option->value : "");
        printf("  %-19s  %s\n", form.bytes, option->help);
    }
}

void qr_help_command(qr_arena *arena, const qr_command *command)
{
    printf("%s.\n\nUsage: querent %s [options]%s%s\n", command->summary, command->name,
           *command->arguments ? " " : "", command->arguments);
    if (command->details)
        printf("\n%s", command->details);
    if (command->options)
        print_options(arena, "Options", command->options);
    print_options(arena, "Options of every command", qr_common_options);
}

static void print_settings(const char *title, bool database_only)
{
    printf("\n%s:\n", title);
    for (const qr_setting *setting = qr_setting_table;
         setting < qr_setting_table + qr_setting_count; setting++) {
        if (setting->database_only != database_only)
            continue;
        printf("  %s", setting->name);
        if (setting->choices)
            printf(": %s", setting->choices);
        if (setting->usual)
            printf(" (default %s)", setting->usual);
        printf("\n      %s\n", setting->help);
    }
}

bool qr_help_topic(qr_arena *arena, const char *topic, qr_error *err)
{
    if (qr_equal(topic, "settings")) {
        printf("Settings are YAML, in %s\nA value may use ${VARIABLE}, from the environment or "
               "from a .env file beside it.\n",
               qr_path(arena, QR_FOLDER_SETTINGS, QR_SETTINGS_FILE));
        print_settings("At the top, under a database, or with --option NAME=VALUE", false);
        print_settings("Only under \"databases: NAME:\"", true);
        puts("  roles\n      What each role may see: its \"rows\", \"hide\" and \"show\".");
        return true;
    }
    const qr_command *command;
    if (!qr_command_find(arena, topic, &command, err))
        return false;
    qr_help_command(arena, command);
    return true;
}
