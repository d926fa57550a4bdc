/* inspect.c: the commands schema, list and health. */
#include "cli/cli.h"

#include "engine/reports.h"

static const char *table_name(qr_arena *arena, const json_t *report, const char *schema,
                              const char *name)
{
    return json_is_true(json_object_get(report, "several_schemas"))
               ? qr_format(arena, "%s.%s", schema, name)
               : name;
}

static const char *key_text(qr_arena *arena, const json_t *report, const json_t *column)
{
    const json_t *parent = json_object_get(column, "references");
    qr_strings parts = {0};
    if (json_is_true(json_object_get(column, "primary_key")))
        QR_PUSH(arena, parts, "primary");
    if (json_is_object(parent))
        QR_PUSH(arena, parts,
                qr_format(arena, "references %s.%s%s",
                          table_name(arena, report, qr_json_text(parent, "schema"),
                                     qr_json_text(parent, "table")),
                          qr_json_text(parent, "column"),
                          json_is_true(json_object_get(parent, "inferred")) ? " (inferred)" : ""));
    return qr_join(arena, parts, ", ");
}

static qr_result list_columns(qr_arena *arena, const json_t *report)
{
    qr_result listing =
        qr_listing_make(arena, (const char *[]){"table", "column", "type", "key", NULL});
    const json_t *tables = json_object_get(report, "tables"), *table, *column;
    size_t i, j;
    json_array_foreach (tables, i, table) {
        const char *name =
            table_name(arena, report, qr_json_text(table, "schema"), qr_json_text(table, "name"));
        json_array_foreach (json_object_get(table, "columns"), j, column)
            qr_listing_add(arena, &listing,
                           (const char *[]){name, qr_json_text(column, "name"),
                                            qr_json_text(column, "declared_type"),
                                            key_text(arena, report, column)});
    }
    return listing;
}

static qr_result list_databases(qr_arena *arena, const json_t *report)
{
    qr_result listing =
        qr_listing_make(arena, (const char *[]){"name", "default", "from", "url", NULL});
    const json_t *database;
    size_t i;
    json_array_foreach (json_object_get(report, "databases"), i, database)
        qr_listing_add(
            arena, &listing,
            (const char *[]){qr_json_text(database, "name"),
                             json_is_true(json_object_get(database, "default")) ? "yes" : NULL,
                             qr_json_text(database, "source"), qr_json_text(database, "url")});
    return listing;
}

static bool run_schema(qr_cli *cli, qr_error *err)
{
    cli->request.text = qr_cli_option(cli, "for");
    size_t top = 0;
    json_t *report;
    return qr_cli_option_number(cli, "top", 1, &top, err) &&
           qr_report_schema(cli->engine, cli->arena, &cli->request, top, &report, err) &&
           qr_show_report(cli, report, list_columns);
}

static bool run_list(qr_cli *cli, qr_error *err)
{
    json_t *report;
    return qr_report_databases(cli->engine, cli->arena, &report, err) &&
           qr_show_report(cli, report, list_databases);
}

static void add_state(qr_arena *arena, qr_result *listing, const char *part, const json_t *state)
{
    const char *detail = qr_json_text(state, "detail"), *code = qr_json_text(state, "error_code");
    if (code)
        detail = qr_format(arena, "[%s] %s. %s", code, detail, qr_json_text(state, "hint"));
    qr_listing_add(
        arena, listing,
        (const char *[]){part, qr_format(arena, "%s: %s (%s)", qr_json_text(state, "name"),
                                         qr_json_text(state, "state"), detail)});
}

/* The setting has a row to itself, so that it can be copied. */
static void add_suggestion(qr_arena *arena, qr_result *listing, const json_t *report)
{
    const json_t *best = json_object_get(report, "suggested_model");
    if (!json_is_object(best) || qr_equal(qr_json_text(best, "name"),
                                          qr_json_text(json_object_get(report, "model"), "name")))
        return;
    qr_listing_add(arena, listing, (const char *[]){"local model", qr_json_text(best, "detail")});
    qr_listing_add(
        arena, listing,
        (const char *[]){"to use it", qr_format(arena, "--model %s", qr_json_text(best, "name"))});
    qr_listing_add(arena, listing,
                   (const char *[]){"or in settings", qr_json_text(best, "setting")});
}

static qr_result list_health(qr_arena *arena, const json_t *report)
{
    qr_result listing = qr_listing_make(arena, (const char *[]){"part", "state", NULL});
    static const char *const facts[] = {"version", "settings", "hardware"};
    for (size_t i = 0; i < QR_COUNT(facts); i++)
        qr_listing_add(arena, &listing, (const char *[]){facts[i], qr_json_text(report, facts[i])});
    add_state(arena, &listing, "model", json_object_get(report, "model"));
    add_suggestion(arena, &listing, report);
    const json_t *database;
    size_t i;
    json_array_foreach (json_object_get(report, "databases"), i, database)
        add_state(arena, &listing, "database", database);
    return listing;
}

static bool run_health(qr_cli *cli, qr_error *err)
{
    json_t *report;
    cli->request.sink.password = NULL;
    if (!qr_report_health(cli->engine, cli->arena, &cli->request, &report, err))
        return false;
    qr_show_report(cli, report, list_health);
    cli->reported = true;
    *err = (qr_error){0};
    return qr_equal(qr_json_text(report, "status"), "ok");
}

const qr_command qr_command_schema = {
    .name = "schema",
    .computes = true,
    .arguments = "",
    .summary = "List a database's tables and columns",
    .details = "  querent schema -d shop.db\n"
               "  querent schema -d warehouse --for \"late deliveries by carrier\" --top 5\n",
    .options =
        (const qr_option *const[]){
            &qr_option_database,
            &(qr_option){"for", "QUESTION", "rank the tables for this question, best first"},
            &(qr_option){"top", "N", "list at most N tables (with --for, default 15)"}, NULL},
    .run = run_schema,
};

const qr_command qr_command_list = {
    .name = "list",
    .arguments = "",
    .summary = "List the databases that have a name",
    .details =
        "These are the saved ones and those of the settings file. Passwords are not shown.\n",
    .run = run_list,
};

const qr_command qr_command_health = {
    .name = "health",
    .arguments = "",
    .summary = "Check the model, the hardware and each database",
    .details = "It also names the best local model that this machine can hold.\n"
               "The exit status is 1 when a database or the model cannot be used.\n",
    .options = (const qr_option *const[]){&qr_option_database, NULL},
    .run = run_health,
};
