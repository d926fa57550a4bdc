/* model.c: the commands model pull, model list and model remove. */
#include "cli/cli.h"

#include "model/library.h"
#include "model/model.h"

static json_t *file_json(qr_arena *arena, const qr_model_file *file)
{
    return json_pack("{sO sO sI sb}", "name", qr_json_string(arena, file->name), "path",
                     qr_json_string(arena, file->path), "bytes", (json_int_t)file->bytes, "default",
                     file->is_default);
}

static qr_result list_models(qr_arena *arena, const json_t *report)
{
    qr_result listing = qr_listing_make(arena, (const char *[]){"name", "size", "default", NULL});
    const json_t *model;
    size_t i;
    json_array_foreach (json_object_get(report, "models"), i, model)
        qr_listing_add(
            arena, &listing,
            (const char *[]){qr_json_text(model, "name"),
                             qr_format(arena, "%.0f MB",
                                       json_number_value(json_object_get(model, "bytes")) / 1e6),
                             json_is_true(json_object_get(model, "default")) ? "yes" : NULL});
    return listing;
}

static bool show_files(qr_cli *cli, qr_model_files files)
{
    json_t *models = qr_json_keep(cli->arena, json_array());
    QR_EACH (file, files)
        qr_json_append(models, file_json(cli->arena, file));
    return qr_show_report(cli, qr_json_keep(cli->arena, json_pack("{sO}", "models", models)),
                          list_models);
}

static bool pull(qr_cli *cli, const char *spec, qr_error *err)
{
    if (!spec)
        spec = qr_setting_text(qr_engine_settings(cli->engine), "model");
    if (spec && qr_model_is_hosted(spec)) {
        qr_fail(err, QR_ERR_INPUT, "%s is a hosted model, so there is nothing to fetch", spec);
        return qr_hint(err, "Use it with --model, or name a local model.");
    }
    cli->console->logs_tasks = true;
    qr_model_file file;
    return qr_library_fetch(cli->arena, spec, cli->request.stop, cli->request.sink.progress, &file,
                            err) &&
           show_files(cli, (qr_model_files){&file, 1});
}

static bool remove_model(qr_cli *cli, const char *spec, qr_error *err)
{
    if (!qr_library_remove(cli->arena, spec, err))
        return false;
    json_t *message = qr_json_string(cli->arena, qr_format(cli->arena, "Removed %s.", spec));
    return qr_show_report(
        cli, qr_json_keep(cli->arena, json_pack("{ss sO}", "status", "ok", "message", message)),
        NULL);
}

static bool run_model(qr_cli *cli, qr_error *err)
{
    const char *action = cli->arguments.items[0];
    const char *spec = cli->arguments.count > 1 ? cli->arguments.items[1] : NULL;
    qr_model_files files = {0};
    if (qr_equal(action, "pull"))
        return pull(cli, spec, err);
    if (qr_equal(action, "list") && !spec)
        return qr_library_list(cli->arena, &files, err) && show_files(cli, files);
    if (qr_equal(action, "remove") && spec)
        return remove_model(cli, spec, err);
    return qr_cli_fail_usage(cli, err, "expected pull [MODEL], list or remove MODEL");
}

const qr_command qr_command_model = {
    .name = "model",
    .arguments = "pull [MODEL] | list | remove MODEL",
    .summary = "Fetch, list or remove local models",
    .details = "MODEL is hf:OWNER/REPO[/FILE], a .gguf file, or a safetensors folder, which is\n"
               "imported and quantised once. Without it, pull fetches the one that the settings\n"
               "name, or the default. A stopped download resumes. Only querent's own copies are\n"
               "ever removed.\n",
    .least_arguments = 1,
    .most_arguments = 2,
    .run = run_model,
};
