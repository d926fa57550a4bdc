/* manage.c: the commands add, use, refresh and remove. */
#include "cli/cli.h"

#include "engine/databases.h"

static const qr_option option_describe = {"describe", NULL,
                                          "have the model describe the tables and columns"};

/* Takes the database from the first argument, and the options of onboarding. */
static qr_onboarding prepare(qr_cli *cli)
{
    if (cli->arguments.count)
        cli->request.database = cli->arguments.items[0];
    cli->console->logs_tasks = true;
    return (qr_onboarding){cli->arguments.count > 1 ? cli->arguments.items[1] : NULL,
                           qr_cli_option_all(cli, "schema"), qr_cli_option(cli, "describe")};
}

static bool run_add(qr_cli *cli, qr_error *err)
{
    qr_onboarding options = prepare(cli);
    json_t *report;
    return qr_database_add(cli->engine, cli->arena, &cli->request, &options, &report, err) &&
           qr_show_report(cli, report, NULL);
}

static bool run_refresh(qr_cli *cli, qr_error *err)
{
    if (cli->arguments.count && cli->request.database)
        return qr_cli_fail_usage(cli, err, "the database is given twice");
    qr_onboarding options = prepare(cli);
    json_t *report;
    return qr_database_refresh(cli->engine, cli->arena, &cli->request, &options, &report, err) &&
           qr_show_report(cli, report, NULL);
}

static bool run_use(qr_cli *cli, qr_error *err)
{
    prepare(cli);
    json_t *report;
    return qr_database_use(cli->engine, cli->arena, &cli->request, &report, err) &&
           qr_show_report(cli, report, NULL);
}

static bool run_remove(qr_cli *cli, qr_error *err)
{
    prepare(cli);
    json_t *report;
    return qr_database_remove(cli->engine, cli->arena, &cli->request, &report, err) &&
           qr_show_report(cli, report, NULL);
}

const qr_command qr_command_add = {
    .name = "add",
    .computes = true,
    .arguments = "NAME URL",
    .summary = "Connect to a database, learn its tables and save it under a name",
    .details = "URL is a file, a folder of files, or a postgresql://, mysql://, duckdb:// or\n"
               "trino:// address. A password that is needed is asked for, and saved in a file\n"
               "that only you can read. The first database added is the default.\n\n"
               "  querent add shop ./shop.db\n"
               "  querent add hr postgresql://reader@db.example.com/hr --schema people\n",
    .least_arguments = 2,
    .most_arguments = 2,
    .options = (const qr_option *const[]){&(qr_option){"schema", "SCHEMA",
                                                       "use only this schema; repeat it for more"},
                                          &option_describe, NULL},
    .run = run_add,
};

const qr_command qr_command_use = {
    .name = "use",
    .arguments = "NAME",
    .summary = "Make a database the default",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run_use,
};

const qr_command qr_command_refresh = {
    .name = "refresh",
    .computes = true,
    .arguments = "[DB]",
    .summary = "Learn a database's tables and values again",
    .details = "A changed schema is noticed without it. Descriptions that people wrote are kept.\n",
    .most_arguments = 1,
    .options = (const qr_option *const[]){&qr_option_database, &option_describe, NULL},
    .run = run_refresh,
};

const qr_command qr_command_remove = {
    .name = "remove",
    .arguments = "NAME",
    .summary = "Forget a saved database",
    .details = "Its address, its password and the values learned from it are deleted. The\n"
               "database itself is not touched, and descriptions that people wrote are kept.\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run_remove,
};
