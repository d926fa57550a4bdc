/* embed_texts.c: print the vectors of a JSON array of texts, for comparing with a reference. */
#include "base/files.h"
#include "base/json.h"
#include "model/embedder.h"

#include <stdio.h>

static bool embed(qr_arena *arena, qr_embedder *embedder, qr_error *err)
{
    qr_buffer input = {arena};
    json_t *array, *text;
    if (!qr_file_read("-", 64 * QR_MIB, &input, err) ||
        !qr_json_parse(arena, input.bytes, input.length, "the input", &array, err))
        return false;
    qr_strings texts = {0};
    size_t i;
    json_array_foreach (array, i, text)
        QR_PUSH(arena, texts, json_string_value(text));
    qr_vectors vectors;
    if (!qr_embed(embedder, arena, texts, (qr_stop){0}, &vectors, err))
        return false;
    for (i = 0; i < texts.count * vectors.dimensions; i++)
        printf("%.7g%c", vectors.values[i], (i + 1) % vectors.dimensions ? ' ' : '\n');
    return true;
}

int main(int argc, char **argv)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    qr_embedder *embedder;
    qr_error err;
    bool ok = qr_embedder_open(argc > 1 ? argv[1] : NULL, (qr_stop){0}, (qr_progress){0}, &embedder,
                               &err) &&
              embed(&arena, embedder, &err);
    if (!ok)
        fprintf(stderr, "%s: %s\n", qr_code_name(err.code), err.message);
    qr_embedder_close(embedder);
    qr_arena_release(&arena);
    return !ok;
}
