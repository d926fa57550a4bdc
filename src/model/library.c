/* library.c: from the name of a model to its file. Only a missing model touches the network. */
#include "model/library.h"

#include "base/files.h"
#include "model/hub/hub.h"
#include "model/import/import.h"
#include "model/shelf.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HUB_PREFIX "hf:"

/* Best first. */
static const char *const default_models[] = {
    HUB_PREFIX "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
    HUB_PREFIX "HuggingFaceTB/SmolLM2-1.7B-Instruct",
};

typedef struct {
    enum {
        USERS_FILE,
        USERS_FOLDER,
        HUB,
    } kind;
    qr_shelf shelf;
    const char *repository, *wanted; /* on the hub */
    uint64_t bytes;                  /* of the user's file */
    bool refused;
} source;

static bool parse_hub_name(qr_arena *arena, const char *spec, source *from, qr_error *err)
{
    char *repository = qr_copy(arena, spec + strlen(HUB_PREFIX)), *slash = strchr(repository, '/');
    if (!slash || !qr_hub_path_is_plain(repository)) {
        qr_fail(err, QR_ERR_USAGE, "\"%s\" does not name a model on the hub", spec);
        return qr_hint(err, "Write hf:OWNER/REPO or hf:OWNER/REPO/FILE.gguf.");
    }
    *from = (source){HUB, qr_shelf_for(arena, spec), repository};
    if ((slash = strchr(slash + 1, '/'))) {
        *slash = '\0';
        from->wanted = slash + 1;
    }
    return true;
}

static bool parse(qr_arena *arena, const char *spec, source *from, qr_error *err)
{
    if (qr_starts_with(spec, HUB_PREFIX))
        return parse_hub_name(arena, spec, from, err);
    char absolute[PATH_MAX];
    struct stat status;
    if (!realpath(spec, absolute) || stat(absolute, &status) != 0) {
        int cause = errno;
        /* What was imported outlives the folder that it came from. */
        *from = (source){USERS_FOLDER, qr_shelf_for(arena, spec)};
        if (access(from->shelf.folder, F_OK) == 0)
            return true;
        errno = cause;
        qr_fail_file(err, "read the model", spec);
        return qr_hint(err, "A model is a .gguf file, a safetensors folder, hf:OWNER/REPO or "
                            "openai:NAME.");
    }
    if (S_ISDIR(status.st_mode)) {
        *from = (source){USERS_FOLDER, qr_shelf_for(arena, qr_copy(arena, absolute))};
        from->shelf.version = qr_import_version(arena, absolute);
        return true;
    }
    *from = (source){USERS_FILE, {.name = qr_copy(arena, spec)}, .bytes = status.st_size};
    if (S_ISREG(status.st_mode) && !qr_ends_with(spec, ".safetensors"))
        return true;
    qr_fail(err, QR_ERR_MODEL, "%s is not a GGUF file", spec);
    return qr_hint(err, "Name a .gguf file, or the folder of a safetensors model.");
}

static bool find_default(qr_arena *arena, qr_model_file *file)
{
    for (size_t i = 0; i < QR_COUNT(default_models); i++) {
        qr_shelf shelf = qr_shelf_for(arena, default_models[i]);
        if (qr_shelf_holds(arena, &shelf, file)) {
            file->is_default = true;
            return true;
        }
    }
    return false;
}

static void mark_default(qr_arena *arena, qr_model_file *file)
{
    qr_model_file usual;
    file->is_default = find_default(arena, &usual) && qr_equal(usual.path, file->path);
}

static bool find(qr_arena *arena, const source *from, qr_model_file *file)
{
    if (from->kind == USERS_FILE)
        *file = (qr_model_file){from->shelf.name, from->shelf.name, from->bytes};
    else if (!qr_shelf_holds(arena, &from->shelf, file))
        return false;
    mark_default(arena, file);
    return true;
}

static bool import_folder(qr_arena *arena, const qr_shelf *shelf, qr_stop stop,
                          qr_progress progress, qr_error *err)
{
    qr_import_job job = {.folder = shelf->name,
                         .name = shelf->name,
                         .path = qr_format(arena, "%s/model.gguf", shelf->folder),
                         .stop = stop,
                         .progress = progress};
    return qr_import(arena, &job, err) && qr_shelf_commit(arena, shelf, "model.gguf", err);
}

static bool download(qr_arena *arena, source *from, qr_stop stop, qr_progress progress,
                     qr_error *err)
{
    qr_hub hub = {arena, from->repository, stop, progress};
    const char *file;
    if (qr_hub_fetch_model(&hub, from->wanted, from->shelf.workshop, from->shelf.folder, &file,
                           err))
        return qr_shelf_commit(arena, &from->shelf, file, err);
    from->refused = hub.refused;
    /* Keep what was downloaded only if another try could use it. */
    qr_error lesser;
    if ((err->code == QR_ERR_MODEL || err->code == QR_ERR_UNSUPPORTED) &&
        !qr_shelf_clear(&from->shelf, &lesser))
        qr_progress_notice(progress, "%s", lesser.message);
    return false;
}

static bool fail_absent(qr_error *err, const char *spec)
{
    qr_fail(err, QR_ERR_NOT_FOUND, "querent has no copy of %s", spec ? spec : "the default model");
    return qr_hint(err,
                   "`querent model pull` gets a model; `querent model list` shows those here.");
}

static bool fetch(qr_arena *arena, source *from, qr_stop stop, qr_progress progress,
                  qr_model_file *file, qr_error *err)
{
    if (find(arena, from, file))
        return true;
    qr_arena *locked = qr_arena_child(arena);
    bool ok = qr_shelf_lock(locked, &from->shelf, stop, progress, err);
    if (ok && !find(locked, from, file)) /* whoever held the lock may have done it */
        ok = from->kind == HUB ? download(locked, from, stop, progress, err)
                               : import_folder(locked, &from->shelf, stop, progress, err);
    qr_arena_release(locked);
    return ok && (find(arena, from, file) || fail_absent(err, from->shelf.name));
}

/* The mark of a refusal. Another hub may answer otherwise. */
static const char *refusal_path(qr_arena *arena, const char *name)
{
    const char *hub = qr_hub_endpoint();
    return qr_format(arena, "%s.refused-%.12s", qr_shelf_for(arena, name).folder,
                     qr_digest(arena, hub, strlen(hub)));
}

/* Only a refusal moves on to the next choice: a bad connection must not settle, for good, which
 * model is used. */
static bool fetch_default(qr_arena *arena, qr_stop stop, qr_progress progress, qr_model_file *file,
                          qr_error *err)
{
    size_t last = QR_COUNT(default_models) - 1;
    for (size_t i = 0; i <= last; i++) {
        const char *refusal = refusal_path(arena, default_models[i]);
        if (i < last && access(refusal, F_OK) == 0)
            continue;
        source from;
        if (!parse_hub_name(arena, default_models[i], &from, err))
            return false;
        bool ok = fetch(arena, &from, stop, progress, file, err);
        if (!from.refused)
            return ok;
        if (i == last)
            break;
        qr_progress_notice(progress,
                           "The hub refused %s, so querent uses %s, which is less accurate.",
                           default_models[i], default_models[i + 1]);
        if (!qr_file_write(refusal, "", 0, err))
            return false;
    }
    /* Refusing everything is the doing of a proxy or a stale token, and says nothing of a model. */
    for (size_t i = 0; i < last; i++)
        unlink(refusal_path(arena, default_models[i]));
    return qr_hint(err, "Check HF_TOKEN, HF_ENDPOINT and the proxy, or use --model FILE.gguf.");
}

bool qr_library_fetch(qr_arena *arena, const char *spec, qr_stop stop, qr_progress progress,
                      qr_model_file *file, qr_error *err)
{
    if (!spec)
        return find_default(arena, file) || fetch_default(arena, stop, progress, file, err);
    source from;
    return parse(arena, spec, &from, err) && fetch(arena, &from, stop, progress, file, err);
}

bool qr_library_find(qr_arena *arena, const char *spec, qr_model_file *file, qr_error *err)
{
    source from;
    if (spec && !parse(arena, spec, &from, err))
        return false;
    return (spec ? find(arena, &from, file) : find_default(arena, file)) || fail_absent(err, spec);
}

bool qr_library_list(qr_arena *arena, qr_model_files *files, qr_error *err)
{
    const char *folder = qr_path(arena, QR_FOLDER_MODELS, "");
    if (access(folder, R_OK | X_OK) != 0 && errno != ENOENT)
        return qr_fail_file(err, "read", folder);
    *files = qr_shelf_list(arena);
    QR_EACH (file, *files)
        mark_default(arena, file);
    return true;
}

bool qr_library_remove(qr_arena *arena, const char *spec, qr_error *err)
{
    qr_model_file usual;
    if (!spec && !find_default(arena, &usual))
        return fail_absent(err, NULL);
    source from;
    if (!parse(arena, spec ? spec : usual.name, &from, err))
        return false;
    if (from.kind == USERS_FILE) {
        qr_fail(err, QR_ERR_USAGE, "querent does not remove a model by its file, such as %s", spec);
        return qr_hint(err, "Give a name from `querent model list`.");
    }
    if (access(from.shelf.folder, F_OK) != 0)
        return fail_absent(err, spec);

    qr_arena *locked = qr_arena_child(arena);
    qr_stop at_once = qr_stop_within((qr_stop){0}, QR_STOP_POLL_MS);
    bool ok = qr_shelf_lock(locked, &from.shelf, at_once, (qr_progress){0}, err) &&
              qr_shelf_clear(&from.shelf, err);
    qr_arena_release(locked);
    if (!ok && err->code == QR_ERR_TIMEOUT) {
        qr_fail(err, QR_ERR_FILE, "another querent is fetching %s", from.shelf.name);
        qr_hint(err, "Stop it, or wait until it is done.");
    }
    return ok;
}
