/* fetch.c: choose what to take from a repository: GGUF as it is, or safetensors to import. */
#include "model/hub/hub.h"

#include "base/files.h"
#include "model/import/import.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "[0-9][0-9][0-9][0-9][0-9]"
#define PART_SUFFIX_BYTES (sizeof "-00001-of-00002.gguf" - 1)
#define NAMES_IN_HINT 6

/* A large model comes as NAME-00001-of-00003.gguf and so on. 0 for a whole file. */
static int part_count(const char *path)
{
    return fnmatch("*-" DIGITS "-of-" DIGITS ".gguf", path, 0) == 0
               ? (int)strtol(strrchr(path, '-') + 1, NULL, 10)
               : 0;
}

/* Projectors for images lie beside the model in some repositories. */
static bool starts_model(const char *path)
{
    return qr_ends_with(path, ".gguf") && !strcasestr(path, "mmproj") &&
           (!part_count(path) || strstr(path, "-00001-of-"));
}

/* The best balance of size and accuracy; among equals the shortest name, which has no extras. */
static const char *best_gguf(qr_strings models)
{
    static const char *const preferred[] = {"Q4_K_M", "Q4_K_S", "Q5_K_M", "Q6_K", "Q8_0", "Q4_0"};
    const char *best = NULL;
    for (size_t i = 0; !best && i < QR_COUNT(preferred); i++)
        QR_EACH (path, models)
            if (strcasestr(*path, preferred[i]) && (!best || strlen(*path) < strlen(best)))
                best = *path;
    return best;
}

static bool fail_choice(const qr_hub *hub, qr_strings models, qr_error *err)
{
    if (!models.count)
        return qr_hint(err, "Name a repository with a .gguf file, or with config.json and "
                            "model.safetensors.");
    models.count = QR_MIN(models.count, NAMES_IN_HINT);
    return qr_hint(err, "Use hf:%s/FILE with a file such as %s.", hub->repository,
                   qr_join(hub->arena, models, ", "));
}

static bool download(qr_hub *hub, const char *path, const char *target, qr_error *err)
{
    const qr_hub_file *file = qr_hub_find(hub, path);
    if (file)
        return qr_hub_download(hub, file, target, err);
    qr_fail(err, QR_ERR_MODEL, "%s lacks one of its model's files", hub->repository);
    return qr_hint(err, "Choose another repository.");
}

/* llama.cpp finds the other parts from the first one's name. */
static const char *part_name(qr_arena *arena, const char *stem, int part, int parts)
{
    return parts ? qr_format(arena, "%s-%05d-of-%05d.gguf", stem, part, parts)
                 : qr_format(arena, "%s.gguf", stem);
}

static bool fetch_gguf(qr_hub *hub, const char *path, const char *workshop, const char *folder,
                       const char **file, qr_error *err)
{
    qr_arena *arena = hub->arena;
    int parts = part_count(path);
    const char *stem =
        qr_copy_bytes(arena, path, strlen(path) - (parts ? PART_SUFFIX_BYTES : strlen(".gguf")));
    const char *draft = qr_format(arena, "%s/model", workshop),
               *kept = qr_format(arena, "%s/model", folder);
    for (int part = 1; part <= QR_MAX(parts, 1); part++)
        if (!download(hub, part_name(arena, stem, part, parts),
                      part_name(arena, draft, part, parts), err))
            return false;
    for (int part = 1; part <= QR_MAX(parts, 1); part++)
        if (rename(part_name(arena, draft, part, parts), part_name(arena, kept, part, parts)) != 0)
            return qr_fail_file(err, "write", folder);
    *file = part_name(arena, "model", 1, parts);
    return true;
}

static bool download_safetensors(qr_hub *hub, const char *workshop, qr_error *err)
{
    qr_arena *arena = hub->arena;
    for (const char *const *name = qr_import_files; *name; name++)
        if (qr_hub_find(hub, *name) &&
            !download(hub, *name, qr_format(arena, "%s/%s", workshop, *name), err))
            return false;
    qr_checkpoint checkpoint;
    qr_strings shards;
    if (!qr_checkpoint_open(arena, workshop, hub->repository, &checkpoint, err) ||
        !qr_import_check(&checkpoint, err) || !qr_checkpoint_shards(&checkpoint, &shards, err))
        return false;
    QR_EACH (shard, shards)
        if (!download(hub, *shard, qr_format(arena, "%s/%s", workshop, *shard), err))
            return false;
    return true;
}

static bool fetch_safetensors(qr_hub *hub, const char *workshop, const char *folder,
                              const char **file, qr_error *err)
{
    *file = "model.gguf";
    qr_import_job job = {.folder = workshop,
                         .name = hub->repository,
                         .path = qr_format(hub->arena, "%s/%s", folder, *file),
                         .stop = hub->stop,
                         .progress = hub->progress};
    return download_safetensors(hub, workshop, err) && qr_import(hub->arena, &job, err);
}

bool qr_hub_fetch_model(qr_hub *hub, const char *wanted, const char *workshop, const char *folder,
                        const char **file, qr_error *err)
{
    if (!qr_hub_open(hub, err))
        return false;
    qr_strings models = {0};
    QR_EACH (listed, hub->files)
        if (starts_model(listed->path))
            QR_PUSH(hub->arena, models, listed->path);
    if (wanted && !(qr_ends_with(wanted, ".gguf") && qr_hub_find(hub, wanted))) {
        qr_fail(err, QR_ERR_NOT_FOUND, "%s has no GGUF file %s", hub->repository, wanted);
        return fail_choice(hub, models, err);
    }

    const char *gguf = wanted ? wanted : models.count == 1 ? models.items[0] : best_gguf(models);
    if (gguf)
        return fetch_gguf(hub, gguf, workshop, folder, file, err);
    if (qr_hub_find(hub, "model.safetensors") || qr_hub_find(hub, "model.safetensors.index.json"))
        return fetch_safetensors(hub, workshop, folder, file, err);
    qr_fail(err, QR_ERR_MODEL,
            models.count ? "%s has several models and none of the usual sizes"
                         : "%s has no GGUF or safetensors model",
            hub->repository);
    return fail_choice(hub, models, err);
}
