/* eval.c: the commands eval and eval compare. */
#include "eval/eval.h"

#include "cli/eval_report.h"

static bool read_levels(const qr_cli *cli, unsigned *levels, qr_error *err)
{
    qr_strings given = qr_cli_option_all(cli, "level");
    QR_EACH (text, given) {
        int level = **text - '0';
        if (level < 1 || level > QR_MAX_LEVEL || (*text)[1])
            return qr_cli_fail_usage(cli, err, "--level is a number from 1 to 5");
        *levels |= 1U << level;
    }
    return true;
}

static void show_record(void *console, const json_t *record, size_t done, size_t total)
{
    const json_t *correct = json_object_get(record, "correct");
    const char *verdict = !json_is_boolean(correct) ? "broken"
                          : json_is_true(correct)   ? "right"
                                                    : "wrong";
    char label[64];
    snprintf(label, sizeof label, "%zu/%zu %s", done, total, verdict);
    qr_console_clear(console);
    qr_console_say(console, json_is_true(correct) ? QR_STYLE_FAINT : QR_STYLE_RED, label,
                   qr_json_text(record, "id"));
}

static void warn_of_broken_cases(qr_cli *cli, const json_t *summary)
{
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(summary, "broken"), i, item)
        qr_console_say(cli->console, QR_STYLE_YELLOW, "warning",
                       qr_format(cli->arena, "Case %s is broken, and left out: %s",
                                 qr_json_text(item, "id"), qr_json_text(item, "error")));
}

static bool run_cases(qr_cli *cli, qr_error *err)
{
    qr_eval_options options = {
        .cases_path = cli->arguments.items[0],
        .databases = qr_cli_option(cli, "databases"),
        .out_path = qr_cli_option(cli, "out"),
        .restart = qr_cli_option(cli, "restart"),
        .predictions_path = qr_cli_option(cli, "predictions"),
        .tags = qr_cli_option_all(cli, "tag"),
        .request = cli->request,
        .on_record = show_record,
    };
    if (options.databases && options.request.database)
        return qr_cli_fail_usage(cli, err, "give -d or --databases, not both");
    json_t *summary;
    if (!read_levels(cli, &options.levels, err) ||
        !qr_cli_option_number(cli, "limit", 1, &options.limit, err) ||
        !qr_cli_option_number(cli, "sample", 1, &options.sample, err) ||
        !qr_cli_option_number(cli, "seed", 0, &options.seed, err) ||
        !qr_eval(cli->engine, cli->arena, &options, &summary, err))
        return false;
    warn_of_broken_cases(cli, summary);
    return qr_show_report(cli, summary, qr_list_summary);
}

static bool run_eval(qr_cli *cli, qr_error *err)
{
    const char **words = cli->arguments.items;
    bool compare = qr_equal(words[0], "compare");
    if (cli->arguments.count != (compare ? 3 : 1))
        return qr_cli_fail_usage(cli, err, "expected one case file, or compare and two runs");
    if (!compare)
        return run_cases(cli, err);
    json_t *difference;
    return qr_eval_compare(cli->arena, words[1], words[2], &difference, err) &&
           qr_show_report(cli, difference, qr_list_difference);
}

const qr_command qr_command_eval = {
    .name = "eval",
    .computes = true,
    .arguments = "CASES.jsonl | compare BEFORE.jsonl AFTER.jsonl",
    .summary = "Measure accuracy and speed on a file of questions",
    .details =
        "An answer is right when its rows are those of a reference query. A case is a line:\n\n"
        "  {\"id\": \"q1\", \"database\": \"sample\", \"question\": \"How many stores are "
        "there?\",\n"
        "   \"sql\": [\"SELECT count(*) FROM stores\"], \"tags\": [\"count\"]}\n\n"
        "Its database is databases/NAME.sqlite beside the file, or else the saved one of\n"
        "that name. With \"sql\": [], declining is right. A run that was stopped continues\n"
        "when the same command is given again.\n\n"
        "  querent eval questions.jsonl --out normal.jsonl\n"
        "  querent eval questions.jsonl --out high.jsonl --effort high\n"
        "  querent eval compare normal.jsonl high.jsonl\n",
    .least_arguments = 1,
    .most_arguments = 3,
    .options =
        (const qr_option *const[]){
            &(qr_option){"databases", "DIR|URL", "a folder, or a path or URL with {} for the name"},
            &qr_option_database,
            &(qr_option){"out", "RUN.jsonl", "keep each answer, with its score and trace"},
            &(qr_option){"restart", NULL, "discard the run in that file instead of continuing it"},
            &(qr_option){"tag", "TAG", "only cases with this tag; repeat it for more"},
            &(qr_option){"level", "N", "only this level, 1 (basic) to 5 (recursive); repeatable"},
            &(qr_option){"sample", "N", "only N cases, drawn at random"},
            &(qr_option){"seed", "N", "which draw (default 0)"},
            &(qr_option){"limit", "N", "only the first N cases"},
            &(qr_option){"predictions", "FILE", "score another system's answers instead of asking"},
            &qr_option_hint, &qr_option_effort, NULL},
    .run = run_eval,
};
