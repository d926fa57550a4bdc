/* import.c: choose the architecture, plan the file, write it. */
#include "model/import/plan.h"

#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

const char *const qr_import_files[] = {
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "model.safetensors.index.json",
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    NULL,
};

typedef struct {
    const char *model_type, *activation;
    bool (*plan)(qr_plan *plan, qr_error *err);
} architecture;

static const architecture architectures[] = {
    {"llama", "silu", qr_plan_llama},
    {"mistral", "silu", qr_plan_llama},
    {"bert", "gelu", qr_plan_bert},
};

void qr_plan_metadata(qr_plan *plan, json_t *members)
{
    if (json_object_update_new(plan->metadata, members) != 0)
        qr_out_of_memory();
}

bool qr_plan_tensors(qr_plan *plan, const char *name_prefix, const char *source_prefix,
                     const qr_planned_tensor *tensors, size_t count, qr_error *err)
{
    qr_arena *arena = plan->checkpoint->arena;
    for (size_t i = 0; i < count; i++) {
        qr_planned_tensor tensor = tensors[i];
        tensor.name = qr_format(arena, "%s%s", name_prefix, tensor.name);
        tensor.source = qr_format(arena, "%s%s", source_prefix, tensor.source);
        if (!qr_checkpoint_tensor(plan->checkpoint, tensor.source, tensor.rows, tensor.columns,
                                  &tensor.stored, err))
            return false;
        QR_PUSH(arena, plan->tensors, tensor);
    }
    return true;
}

double qr_plan_real(const json_t *object, const char *key, double usual)
{
    double number = json_number_value(json_object_get(object, key));
    return number > 0 ? number : usual;
}

/* NULL, with the error, for a model that cannot be imported. */
static const architecture *find_architecture(const qr_checkpoint *checkpoint, qr_error *err)
{
    const json_t *config = checkpoint->config;
    const char *type = qr_json_text(config, "model_type");
    const char *activation = qr_json_text(config, "hidden_act");
    const char *class =
        json_string_value(json_array_get(json_object_get(config, "architectures"), 0));
    const architecture *found = NULL;
    for (size_t i = 0; i < QR_COUNT(architectures); i++)
        if (qr_equal(architectures[i].model_type, type))
            found = &architectures[i];
    /* Models with code of their own often keep the model_type that they started from. */
    if (found && found->plan == qr_plan_llama && class &&
        !qr_equal_caseless(class, qr_format(checkpoint->arena, "%sForCausalLM", type)))
        found = NULL;

    if (!found) {
        type = type ? type : "not stated";
        qr_checkpoint_unsupported(checkpoint, err, "architecture",
                                  class ? qr_format(checkpoint->arena, "%s (%s)", class, type)
                                        : type);
    } else if (activation && !qr_equal(activation, found->activation))
        qr_checkpoint_unsupported(checkpoint, err, "activation", activation);
    else if (json_is_object(json_object_get(config, "quantization_config")))
        qr_checkpoint_unsupported(checkpoint, err, "checkpoint", "already quantised");
    else
        return found;
    return NULL;
}

bool qr_import_check(const qr_checkpoint *checkpoint, qr_error *err)
{
    return find_architecture(checkpoint, err);
}

static void put_version(qr_buffer *out, const char *folder, const char *file)
{
    struct stat status;
    if (stat(qr_format(out->arena, "%s/%s", folder, file), &status) == 0)
        qr_putf(out, "%s %jd %jd.%ld\n", file, (intmax_t)status.st_size,
                (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

const char *qr_import_version(qr_arena *arena, const char *folder)
{
    qr_buffer out = {arena};
    for (const char *const *file = qr_import_files; *file; file++)
        put_version(&out, folder, *file);
    qr_checkpoint checkpoint = {.arena = arena, .folder = folder, .name = folder};
    qr_strings shards;
    qr_error left_to_import;
    if (qr_checkpoint_shards(&checkpoint, &shards, &left_to_import))
        QR_EACH (shard, shards)
            put_version(&out, folder, *shard);
    return qr_digest(arena, qr_buffer_text(&out), out.length);
}

static bool import(qr_arena *arena, const qr_import_job *job, qr_error *err)
{
    qr_checkpoint checkpoint;
    if (!qr_checkpoint_open(arena, job->folder, job->name, &checkpoint, err))
        return false;
    const architecture *found = find_architecture(&checkpoint, err);
    qr_plan plan = {.checkpoint = &checkpoint, .metadata = qr_json_keep(arena, json_object())};
    return found && qr_checkpoint_open_weights(&checkpoint, err) && found->plan(&plan, err) &&
           qr_plan_write(&plan, job, err);
}

bool qr_import(qr_arena *arena, const qr_import_job *job, qr_error *err)
{
    qr_arena *scratch = qr_arena_child(arena);
    scratch->limit_bytes = QR_GIB;
    bool ok = import(scratch, job, err);
    qr_arena_release(scratch);
    return ok;
}
