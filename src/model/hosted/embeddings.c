/* embeddings.c: vectors from a service, in batches that every known service accepts. */
#include "model/hosted/service.h"

#define BATCH_TEXTS 32
#define MAX_TEXT_BYTES 8000 /* a token is at least a byte, and OpenAI takes 8,192 */
#define MAX_DIMENSIONS 16384

static json_t *body_for(const qr_service *service, qr_arena *arena, qr_strings texts)
{
    json_t *inputs = qr_json_keep(arena, json_array());
    QR_EACH (text, texts) {
        const char *start = qr_copy_bytes(arena, *text, qr_utf8_prefix(*text, MAX_TEXT_BYTES));
        /* An empty text is an error there. */
        qr_json_append(inputs, json_incref(qr_json_string(arena, *start ? start : " ")));
    }
    return qr_json_keep(arena, json_pack("{s:s, s:O, s:s}", "model", service->model, "input",
                                         inputs, "encoding_format", "float"));
}

static size_t dimensions_in(const json_t *data)
{
    return json_array_size(json_object_get(json_array_get(data, 0), "embedding"));
}

/* Items may come in any order. */
static bool read_vectors(const json_t *data, size_t count, size_t dimensions, float *values)
{
    bool seen[BATCH_TEXTS] = {0};
    size_t i, column;
    json_t *item, *number;
    json_array_foreach (data, i, item) {
        const json_t *index = json_object_get(item, "index"),
                     *vector = json_object_get(item, "embedding");
        size_t row = index ? (size_t)json_integer_value(index) : i;
        if (row >= count || seen[row] || json_array_size(vector) != dimensions)
            return false;
        seen[row] = true;
        json_array_foreach (vector, column, number)
            values[row * dimensions + column] = (float)json_number_value(number);
    }
    return json_array_size(data) == count;
}

static bool request(qr_service *service, qr_arena *arena, qr_strings texts, qr_stop stop,
                    const json_t **data, qr_error *err)
{
    qr_call call = {.path = "embeddings", .body = body_for(service, arena, texts), .stop = stop};
    json_t *reply;
    if (!qr_service_call(service, arena, &call, err))
        return false;
    if (!qr_json_parse(arena, call.reply.bytes, call.reply.length, "its answer", &reply, err))
        return qr_service_fail(service, arena, "its answer is not JSON", err);
    *data = json_object_get(reply, "data");
    return !qr_service_error(reply) ||
           qr_service_fail(service, arena, qr_service_words(arena, qr_service_error(reply)), err);
}

bool qr_hosted_embed(void *service, qr_arena *arena, qr_strings texts, qr_stop stop,
                     qr_vectors *vectors, qr_error *err)
{
    qr_arena *scratch = qr_arena_child(arena);
    for (size_t done = 0; done < texts.count; done += BATCH_TEXTS) {
        qr_strings batch = {texts.items + done, QR_MIN(BATCH_TEXTS, texts.count - done)};
        const json_t *data = NULL;
        if (!request(service, scratch, batch, stop, &data, err))
            return false;
        if (!done) {
            vectors->dimensions = QR_MIN(dimensions_in(data), MAX_DIMENSIONS);
            vectors->values = qr_alloc(arena, texts.count, vectors->dimensions * sizeof(float));
        }
        if (!vectors->dimensions || !read_vectors(data, batch.count, vectors->dimensions,
                                                  vectors->values + done * vectors->dimensions))
            return qr_service_fail(service, scratch, "it did not give one vector for each text",
                                   err);
        qr_arena_release(scratch);
    }
    return true;
}
