/* scripted.c: a model and an embedder that are linked in place of the real ones. */
#include "fixture.h"

#include "model/embedder.h"

script scripted;

bool qr_model_generate(qr_model *model, qr_arena *arena, const qr_prompt *prompt, qr_reply *reply,
                       qr_error *err)
{
    (void)model, (void)arena;
    if (scripted.generated == scripted.replies.count)
        return qr_fail(err, QR_ERR_PROVIDER, "the script has run out");
    qr_put(&scripted.prompts, prompt->messages.items[prompt->messages.count - 1].text);
    *reply = (qr_reply){scripted.replies.items[scripted.generated++], scripted.cut_off};
    return true;
}

bool qr_embedder_open(const char *spec, qr_stop stop, qr_progress progress, qr_embedder **embedder,
                      qr_error *err)
{
    (void)stop, (void)progress;
    *embedder = NULL;
    return !qr_equal(spec, "missing") || qr_fail(err, QR_ERR_DOWNLOAD, "the hub is out of reach");
}

void qr_embedder_close(qr_embedder *embedder)
{
    (void)embedder;
}

bool qr_embed(qr_embedder *embedder, qr_arena *arena, qr_strings texts, qr_stop stop,
              qr_vectors *vectors, qr_error *err)
{
    static const char *const synonyms[][2] = {{"staff", "employee"}, {"lorr", "vehicle"}};
    (void)embedder;
    size_t dimensions = QR_COUNT(synonyms) + 1;
    *vectors = (qr_vectors){QR_NEW_ARRAY(arena, float, texts.count *dimensions), dimensions};
    for (size_t i = 0; i < texts.count; i++) {
        size_t axis = 0;
        while (axis < QR_COUNT(synonyms) && !strstr(texts.items[i], synonyms[axis][0]) &&
               !strstr(texts.items[i], synonyms[axis][1]))
            axis++;
        vectors->values[i * dimensions + axis] = 1;
        if (scripted.embedded_texts.arena)
            qr_putf(&scripted.embedded_texts, "%s\n", texts.items[i]);
    }
    return qr_stop_check(stop, err);
}
