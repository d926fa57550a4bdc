/* query.c: the commands ask and sql. */
#include "cli/cli.h"

#include "base/files.h"
#include "sql/guard.h"

typedef bool answering(qr_engine *engine, qr_arena *arena, const qr_request *request,
                       qr_answer *answer);

/* Standard input may be a little over the limit, with its last line end: the engine judges. */
static bool read_text(qr_cli *cli, size_t max_bytes, qr_error *err)
{
    const char *text = qr_join(cli->arena, cli->arguments, " ");
    if (qr_equal(text, "-") &&
        !qr_file_read_text(cli->arena, "-", max_bytes + QR_KIB, &text, err)) {
        if (err->code == QR_ERR_LIMIT)
            qr_fail(err, QR_ERR_LIMIT, "standard input is longer than the limit of %zu bytes",
                    max_bytes);
        return false;
    }
    cli->request.text = text;
    return true;
}

static bool answer_with(qr_cli *cli, answering *find_answer, qr_error *err)
{
    qr_answer answer;
    bool answered = find_answer(cli->engine, cli->arena, &cli->request, &answer);
    qr_show_answer(cli, &answer);
    cli->reported = true;
    *err = answer.error;
    return answered;
}

static bool run_ask(qr_cli *cli, qr_error *err)
{
    cli->request.check_only = qr_cli_option(cli, "sql-only");
    if (!read_text(cli, QR_MAX_QUESTION_BYTES, err))
        return false;
    cli->request.text = qr_trim(cli->arena, cli->request.text);
    return qr_question_check(cli->request.text, err) && answer_with(cli, qr_ask, err);
}

static bool run_sql(qr_cli *cli, qr_error *err)
{
    cli->request.check_only = qr_cli_option(cli, "check");
    return read_text(cli, QR_MAX_SQL_BYTES, err) && answer_with(cli, qr_run_sql, err);
}

const qr_command qr_command_ask = {
    .name = "ask",
    .computes = true,
    .arguments = "QUESTION|-",
    .summary = "Answer a question from a database",
    .details =
        "With -, the question is read from standard input. Without -d, it goes to the\n"
        "default database, which is the bundled sample until you add one. The default\n"
        "model runs on this machine, and is downloaded when it is first needed.\n\n"
        "  querent ask \"Which five products sold best last month?\"\n"
        "  querent ask -d shop.db --format csv \"List the customers in Spain\" > spain.csv\n",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .options = (const qr_option *const[]){&qr_option_database,
                                          &(qr_option){"sql-only", NULL,
                                                       "print the SQL instead of its rows"},
                                          &qr_option_hint, &qr_option_effort, NULL},
    .run = run_ask,
};

const qr_command qr_command_sql = {
    .name = "sql",
    .arguments = "SQL|-",
    .summary = "Run your own query, under the same guard and roles",
    .details = "With -, the SQL is read from standard input. Only one query that reads is\n"
               "accepted. No model is used.\n\n"
               "  querent sql -d sample \"SELECT count(*) FROM orders\"\n"
               "  querent sql -d hr --role manager --set department=Sales - < report.sql\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .options =
        (const qr_option *const[]){
            &qr_option_database,
            &(qr_option){"check", NULL, "check the query and print it, without running it"}, NULL},
    .run = run_sql,
};
