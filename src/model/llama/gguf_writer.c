/* gguf_writer.c: write a planned model, quantising a few rows at a time on every core.
 *
 * The tensors are those that llama_model_quantize would make. That call cannot be stopped,
 * reports no progress, and needs a second copy of the whole model on disk.
 */
#include "base/files.h"
#include "model/import/plan.h"
#include "model/llama/backend.h"

#include <fcntl.h>
#include <gguf.h>
#include <llama.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define SLICE_VALUES (256 * 1024)

typedef struct {
    enum llama_ftype label;
    enum ggml_type by_role[QR_TENSOR_EXACT];
} recipe;

static const recipe recipes[] = {
    [QR_WEIGHTS_Q4_K_M] = {LLAMA_FTYPE_MOSTLY_Q4_K_M,
                           {GGML_TYPE_Q4_K, GGML_TYPE_Q6_K, GGML_TYPE_Q6_K}},
    [QR_WEIGHTS_Q4_0] = {LLAMA_FTYPE_MOSTLY_Q4_0, {GGML_TYPE_Q4_0, GGML_TYPE_Q4_0, GGML_TYPE_Q6_K}},
    [QR_WEIGHTS_Q8_0] = {LLAMA_FTYPE_MOSTLY_Q8_0, {GGML_TYPE_Q8_0, GGML_TYPE_Q8_0, GGML_TYPE_Q8_0}},
    [QR_WEIGHTS_F16] = {LLAMA_FTYPE_MOSTLY_F16, {GGML_TYPE_F16, GGML_TYPE_F16, GGML_TYPE_F16}},
    [QR_WEIGHTS_F32] = {LLAMA_FTYPE_ALL_F32, {GGML_TYPE_F32, GGML_TYPE_F32, GGML_TYPE_F32}},
};

/* Some rows of a tensor: one piece of work. */
typedef struct {
    const qr_planned_tensor *tensor;
    enum ggml_type type;
    int first_row, rows;
    uint64_t offset; /* after the header */
    uint64_t bytes;
} slice;

typedef struct {
    const qr_plan *plan;
    const qr_import_job *job;
    qr_arena *arena;
    QR_LIST(slice) slices;
    size_t most_values;
    uint64_t header_bytes, data_bytes;
    int descriptor;
    atomic_size_t next_slice;
    atomic_bool failed; /* whoever sets it fills err */
    qr_error *err;
} writer;

typedef struct {
    writer *shared;
    const char *task; /* set for the one worker that reports progress */
    void *stored, *packed;
    float *values;
    pthread_t thread;
} worker;

static enum ggml_type type_of(const qr_planned_tensor *tensor, const recipe *chosen)
{
    if (!tensor->rows || tensor->role == QR_TENSOR_EXACT)
        return GGML_TYPE_F32;
    enum ggml_type type = chosen->by_role[tensor->role];
    if (tensor->columns % ggml_blck_size(type)) /* a row must be whole blocks */
        type = type == GGML_TYPE_Q4_K ? GGML_TYPE_Q5_0 : GGML_TYPE_Q8_0;
    return tensor->columns % ggml_blck_size(type) ? GGML_TYPE_F16 : type;
}

static void set_array(qr_arena *arena, struct gguf_context *header, const char *key,
                      const json_t *array)
{
    size_t count = json_array_size(array);
    const char **texts = QR_NEW_ARRAY(arena, const char *, count);
    int32_t *integers = QR_NEW_ARRAY(arena, int32_t, count);
    float *reals = QR_NEW_ARRAY(arena, float, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(array, i);
        texts[i] = json_string_value(item);
        integers[i] = (int32_t)json_integer_value(item);
        reals[i] = (float)json_real_value(item);
    }
    if (json_is_integer(json_array_get(array, 0)))
        gguf_set_arr_data(header, key, GGUF_TYPE_INT32, integers, count);
    else if (json_is_real(json_array_get(array, 0)))
        gguf_set_arr_data(header, key, GGUF_TYPE_FLOAT32, reals, count);
    else
        gguf_set_arr_str(header, key, texts, count);
}

static void set_metadata(const writer *w, struct gguf_context *header)
{
    const char *key;
    json_t *value;
    json_object_foreach (w->plan->metadata, key, value) {
        if (json_is_array(value))
            set_array(w->arena, header, key, value);
        else if (json_is_string(value))
            gguf_set_val_str(header, key, json_string_value(value));
        else if (json_is_integer(value))
            gguf_set_val_u32(header, key, (uint32_t)json_integer_value(value));
        else if (json_is_real(value))
            gguf_set_val_f32(header, key, (float)json_real_value(value));
        else
            gguf_set_val_bool(header, key, json_is_true(value));
    }
}

static void add_tensor(writer *w, struct gguf_context *header, struct ggml_context *shapes,
                       const qr_planned_tensor *tensor, enum ggml_type type)
{
    int rows = QR_MAX(tensor->rows, 1), step = QR_MAX(SLICE_VALUES / tensor->columns, 1);
    gguf_add_tensor(header, ggml_set_name(ggml_new_tensor_2d(shapes, type, tensor->columns, rows),
                                          tensor->name));
    uint64_t offset = gguf_get_tensor_offset(header, gguf_get_n_tensors(header) - 1);
    uint64_t row_bytes = ggml_row_size(type, tensor->columns);
    for (int row = 0; row < rows; row += step) {
        int count = QR_MIN(step, rows - row);
        QR_PUSH(w->arena, w->slices,
                {tensor, type, row, count, offset + row * row_bytes, count * row_bytes});
    }
    w->most_values = QR_MAX(w->most_values, (size_t)step * tensor->columns);
    w->data_bytes = GGML_PAD(offset + rows * row_bytes, GGUF_DEFAULT_ALIGNMENT);
}

static void free_header(void *header)
{
    gguf_free(header);
}

static void free_shapes(void *shapes)
{
    ggml_free(shapes);
}

/* Decides where everything goes, and returns the header's bytes. */
static void *lay_out(writer *w)
{
    const recipe *chosen = &recipes[w->job->weights ? w->job->weights : w->plan->usual_weights];
    struct gguf_context *header = gguf_init_empty();
    qr_arena_defer(w->arena, free_header, header);
    struct ggml_context *shapes = ggml_init((struct ggml_init_params){
        .mem_size = w->plan->tensors.count * ggml_tensor_overhead(), .no_alloc = true});
    qr_arena_defer(w->arena, free_shapes, shapes);

    set_metadata(w, header);
    gguf_set_val_str(header, "general.name", w->job->name);
    gguf_set_val_u32(header, "general.file_type", chosen->label);
    gguf_set_val_u32(header, "general.quantization_version", GGML_QNT_VERSION);
    QR_EACH (tensor, w->plan->tensors)
        add_tensor(w, header, shapes, tensor, type_of(tensor, chosen));

    w->header_bytes = gguf_get_meta_size(header);
    void *bytes = qr_alloc(w->arena, w->header_bytes, 1);
    gguf_get_meta_data(header, bytes);
    return bytes;
}

static bool write_at(const writer *w, const char *bytes, size_t length, uint64_t offset,
                     qr_error *err)
{
    for (ssize_t count; length; bytes += count, length -= count, offset += count)
        if ((count = pwrite(w->descriptor, bytes, length, (off_t)offset)) < 0)
            return qr_fail_file(err, "write", w->job->path);
    return true;
}

static bool read_row(const worker *self, const qr_planned_tensor *tensor, int row, float *values)
{
    if (tensor->head_rows) {
        int within = row % tensor->head_rows;
        row += within / 2 + within % 2 * (tensor->head_rows / 2) - within;
    }
    const qr_stored_tensor *from = &tensor->stored;
    size_t bytes = tensor->columns * from->value_bytes;
    void *target = from->type == QR_STORED_F32 ? values : self->stored;
    if (pread(from->descriptor, target, bytes, (off_t)(from->offset + row * bytes)) !=
        (ssize_t)bytes)
        return false;
    if (from->type == QR_STORED_F16)
        ggml_fp16_to_fp32_row(self->stored, values, tensor->columns);
    if (from->type == QR_STORED_BF16)
        ggml_bf16_to_fp32_row(self->stored, values, tensor->columns);
    return true;
}

static bool write_slice(const worker *self, const slice *part, qr_error *err)
{
    const writer *w = self->shared;
    const qr_planned_tensor *tensor = part->tensor;
    const float *values = tensor->computed ? tensor->computed : self->values;
    for (int row = 0; !tensor->computed && row < part->rows; row++)
        if (!read_row(self, tensor, part->first_row + row, self->values + row * tensor->columns))
            return qr_checkpoint_damaged(w->plan->checkpoint, err, "%s cannot be read",
                                         tensor->source);
    for (int i = 0; i < part->rows * tensor->columns; i++)
        if (!isfinite(values[i]))
            return qr_checkpoint_damaged(w->plan->checkpoint, err,
                                         "%s holds values that are not numbers", tensor->name);
    ggml_quantize_chunk(part->type, values, self->packed, 0, part->rows, tensor->columns, NULL);
    return write_at(w, self->packed, part->bytes, w->header_bytes + part->offset, err);
}

static void *work(void *context)
{
    const worker *self = context;
    writer *w = self->shared;
    for (size_t next; !w->failed && (next = w->next_slice++) < w->slices.count;) {
        const slice *part = &w->slices.items[next];
        if (self->task)
            qr_progress_step(w->job->progress, self->task, part->offset, w->data_bytes);
        qr_error err;
        if (!(qr_stop_check(w->job->stop, &err) && write_slice(self, part, &err)) &&
            !atomic_exchange(&w->failed, true))
            *w->err = err;
    }
    return NULL;
}

static worker *make_workers(writer *w, int count)
{
    worker *workers = QR_NEW_ARRAY(w->arena, worker, count);
    for (int i = 0; i < count; i++)
        workers[i] = (worker){.shared = w,
                              .stored = QR_NEW_ARRAY(w->arena, uint16_t, w->most_values),
                              .values = QR_NEW_ARRAY(w->arena, float, w->most_values),
                              .packed = QR_NEW_ARRAY(w->arena, float, w->most_values)};
    workers->task = qr_format(w->arena, "Importing %s", w->job->name);
    return workers;
}

/* The calling thread is the first worker, and does the share of any that cannot start. */
static bool write_tensors(writer *w, worker *workers, int count)
{
    qr_progress_step(w->job->progress, workers->task, 0, w->data_bytes);
    int started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(workers);
    while (--started)
        pthread_join(workers[started].thread, NULL);
    if (!w->failed)
        qr_progress_step(w->job->progress, workers->task, w->data_bytes, w->data_bytes);
    return !w->failed;
}

bool qr_plan_write(const qr_plan *plan, const qr_import_job *job, qr_error *err)
{
    qr_llama_start();
    writer w = {.plan = plan, .job = job, .arena = plan->checkpoint->arena, .err = err};
    const void *header = lay_out(&w);
    int threads = qr_llama_threads();
    worker *workers = make_workers(&w, threads);

    const char *draft = qr_format(w.arena, "%s.draft", job->path);
    if (!qr_file_make_parents(draft, err))
        return false;
    w.descriptor = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (w.descriptor < 0)
        return qr_fail_file(err, "write", draft);
    bool ok = write_at(&w, header, w.header_bytes, 0, err) && write_tensors(&w, workers, threads);
    if (ok && (ftruncate(w.descriptor, (off_t)(w.header_bytes + w.data_bytes)) != 0 ||
               fsync(w.descriptor) != 0 || rename(draft, job->path) != 0))
        ok = qr_fail_file(err, "write", job->path);
    close(w.descriptor);
    if (!ok)
        unlink(draft);
    return ok;
}
