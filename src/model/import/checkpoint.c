/* checkpoint.c: config files, and safetensors: an 8-byte length, a JSON table, then the values. */
#include "model/import/checkpoint.h"

#include "base/files.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_JSON_BYTES (100 * QR_MIB)
#define MAX_SIZE (1 << 24)

typedef struct {
    const char *name;
    int descriptor;
    uint64_t data_offset, data_bytes;
} shard;

typedef struct {
    const shard *file;
    json_t *description;
} entry;

bool qr_checkpoint_damaged(const qr_checkpoint *checkpoint, qr_error *err, const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    qr_fail(err, QR_ERR_MODEL, "the model %s is damaged: %s", checkpoint->name, cause);
    return qr_hint(err, "Download it again, or choose another with --model.");
}

bool qr_checkpoint_unsupported(const qr_checkpoint *checkpoint, qr_error *err, const char *what,
                               const char *which)
{
    qr_fail(err, QR_ERR_UNSUPPORTED, "cannot import %s: its %s is %s", checkpoint->name, what,
            which);
    return qr_hint(err, "querent imports plain Llama, Mistral and BERT models. For any other, "
                        "use a GGUF version: --model FILE.gguf or --model hf:OWNER/REPO-GGUF.");
}

const char *qr_checkpoint_path(const qr_checkpoint *checkpoint, const char *file)
{
    const char *path = qr_format(checkpoint->arena, "%s/%s", checkpoint->folder, file);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}

static bool parse(const qr_checkpoint *checkpoint, const qr_buffer *text, size_t flags,
                  const char *source, json_t **value, qr_error *err)
{
    json_error_t problem;
    if (!(*value = json_loadb(qr_buffer_text(text), text->length, flags, &problem)))
        return qr_checkpoint_damaged(checkpoint, err, "%s is not valid JSON: %s", source,
                                     problem.text);
    qr_json_keep(checkpoint->arena, *value);
    return true;
}

bool qr_checkpoint_json(const qr_checkpoint *checkpoint, const char *file, json_t **value,
                        qr_error *err)
{
    const char *path = qr_checkpoint_path(checkpoint, file);
    qr_buffer text = {checkpoint->arena};
    /* transformers writes "no length limit" there as a 31-digit integer. */
    size_t flags = qr_equal(file, "tokenizer_config.json") ? JSON_DECODE_INT_AS_REAL : 0;
    *value = NULL;
    return !path || (qr_file_read(path, MAX_JSON_BYTES, &text, err) &&
                     parse(checkpoint, &text, flags, file, value, err));
}

bool qr_checkpoint_open(qr_arena *arena, const char *folder, const char *name,
                        qr_checkpoint *checkpoint, qr_error *err)
{
    *checkpoint = (qr_checkpoint){.arena = arena, .folder = folder, .name = name};
    json_t *config;
    if (!qr_checkpoint_json(checkpoint, "config.json", &config, err))
        return false;
    checkpoint->config = config;
    if (config)
        return true;
    qr_fail(err, QR_ERR_MODEL, "%s is not a safetensors model: it has no config.json", name);
    return qr_hint(err, "Name a .gguf file, or a folder with config.json, tokenizer.json and "
                        "model.safetensors.");
}

bool qr_checkpoint_size(const qr_checkpoint *checkpoint, const char *key, int usual, int *size,
                        qr_error *err)
{
    const json_t *value = json_object_get(checkpoint->config, key);
    json_int_t number = value && !json_is_null(value) ? json_integer_value(value) : usual;
    if (number < 1 || number > MAX_SIZE)
        return qr_checkpoint_damaged(checkpoint, err, "config.json has no usable %s", key);
    *size = (int)number;
    return true;
}

bool qr_checkpoint_shards(const qr_checkpoint *checkpoint, qr_strings *files, qr_error *err)
{
    json_t *index, *file;
    if (!qr_checkpoint_json(checkpoint, "model.safetensors.index.json", &index, err))
        return false;
    *files = (qr_strings){0};
    if (!index)
        QR_PUSH(checkpoint->arena, *files, "model.safetensors");
    qr_map seen = {0};
    const char *tensor;
    json_object_foreach (json_object_get(index, "weight_map"), tensor, file) {
        const char *name = json_string_value(file);
        if (!name || strchr(name, '/') || !qr_ends_with(name, ".safetensors"))
            return qr_checkpoint_damaged(checkpoint, err,
                                         "its index names something that is not a shard");
        void **slot = qr_map_at(checkpoint->arena, &seen, name);
        if (!*slot)
            QR_PUSH(checkpoint->arena, *files, name);
        *slot = file;
    }
    return true;
}

static void close_shard(void *file)
{
    close(((shard *)file)->descriptor);
}

static bool read_table(const qr_checkpoint *checkpoint, shard *file, json_t **table, qr_error *err)
{
    uint64_t length =
        0; /* little-endian, like the values and every CPU that llama.cpp is fast on */
    uint64_t file_bytes = lseek(file->descriptor, 0, SEEK_END);
    if (pread(file->descriptor, &length, sizeof length, 0) != sizeof length ||
        length > MAX_JSON_BYTES)
        return qr_checkpoint_damaged(checkpoint, err, "%s is not a safetensors file", file->name);
    char *text = qr_alloc(checkpoint->arena, length, 1);
    if (pread(file->descriptor, text, length, sizeof length) != (ssize_t)length)
        return qr_checkpoint_damaged(checkpoint, err, "%s is cut short", file->name);
    file->data_offset = sizeof length + length;
    file->data_bytes = file_bytes - file->data_offset;
    return parse(checkpoint, &(qr_buffer){.bytes = text, .length = length}, 0,
                 qr_format(checkpoint->arena, "the header of %s", file->name), table, err);
}

/* Early BERT checkpoints have TensorFlow's names for a norm's two vectors. */
static const char *usual_name(qr_arena *arena, const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *ending = qr_equal(dot, ".gamma")  ? "weight"
                         : qr_equal(dot, ".beta") ? "bias"
                                                  : NULL;
    return ending ? qr_format(arena, "%.*s.%s", (int)(dot - name), name, ending) : name;
}

static bool open_shard(qr_checkpoint *checkpoint, const char *name, qr_error *err)
{
    const char *path = qr_checkpoint_path(checkpoint, name);
    if (!path)
        return qr_checkpoint_damaged(checkpoint, err, "%s is missing", name);
    shard *file = QR_NEW(checkpoint->arena, shard);
    *file = (shard){.name = name, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (file->descriptor < 0)
        return qr_fail_file(err, "read", path);
    qr_arena_defer(checkpoint->arena, close_shard, file);

    json_t *table = NULL, *description;
    if (!read_table(checkpoint, file, &table, err))
        return false;
    const char *tensor;
    json_object_foreach (table, tensor, description) {
        entry *found = QR_NEW(checkpoint->arena, entry);
        *found = (entry){file, description};
        *qr_map_at(checkpoint->arena, &checkpoint->tensors, usual_name(checkpoint->arena, tensor)) =
            found;
    }
    return true;
}

bool qr_checkpoint_open_weights(qr_checkpoint *checkpoint, qr_error *err)
{
    qr_strings files;
    if (!qr_checkpoint_shards(checkpoint, &files, err))
        return false;
    QR_EACH (file, files)
        if (!open_shard(checkpoint, *file, err))
            return false;
    return true;
}

bool qr_checkpoint_tensor(const qr_checkpoint *checkpoint, const char *name, int rows, int columns,
                          qr_stored_tensor *tensor, qr_error *err)
{
    static const char *const types[] = {
        [QR_STORED_F32] = "F32", [QR_STORED_F16] = "F16", [QR_STORED_BF16] = "BF16"};
    const entry *found = qr_map_get(&checkpoint->tensors, name);
    if (!found)
        return qr_checkpoint_damaged(checkpoint, err, "it has no tensor %s", name);
    const char *type_name;
    json_t *shape;
    json_int_t start, end;
    if (json_unpack(found->description, "{s:s, s:o, s:[II]}", "dtype", &type_name, "shape", &shape,
                    "data_offsets", &start, &end) != 0)
        return qr_checkpoint_damaged(checkpoint, err, "%s is not fully described", name);

    qr_stored_type type = 0;
    while (!qr_equal(types[type], type_name))
        if (++type == QR_COUNT(types))
            return qr_checkpoint_unsupported(checkpoint, err, "number format", type_name);
    json_t *expected = rows ? json_pack("[ii]", rows, columns) : json_pack("[i]", columns);
    if (!json_equal(shape, qr_json_keep(checkpoint->arena, expected)))
        return qr_checkpoint_damaged(checkpoint, err, "the shape of %s does not fit config.json",
                                     name);
    size_t value_bytes = type == QR_STORED_F32 ? 4 : 2;
    if (start < 0 || end < start ||
        (uint64_t)(end - start) != (uint64_t)QR_MAX(rows, 1) * columns * value_bytes)
        return qr_checkpoint_damaged(checkpoint, err, "the size of %s does not fit its shape",
                                     name);
    if ((uint64_t)end > found->file->data_bytes)
        return qr_checkpoint_damaged(checkpoint, err, "%s is cut short", found->file->name);
    *tensor = (qr_stored_tensor){found->file->descriptor, found->file->data_offset + start, type,
                                 value_bytes};
    return true;
}
