/* shelf.c: a model appears all at once, and one process at a time works on it. */
#include "model/shelf.h"

#include "base/files.h"
#include "base/json.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_ABOUT_BYTES (64 * QR_KIB)
#define OPEN_FOLDERS 8

qr_shelf qr_shelf_for(qr_arena *arena, const char *name)
{
    const char *slash = strrchr(name, '/');
    char *label = qr_format(arena, "%.60s-%.12s", slash ? slash + 1 : name,
                            qr_digest(arena, name, strlen(name)));
    for (char *c = label; *c; c++)
        if (!isascii(*c) || !isalnum(*c))
            *c = '-';
    const char *folder = qr_path(arena, QR_FOLDER_MODELS, label);
    return (qr_shelf){
        .name = name, .folder = folder, .workshop = qr_format(arena, "%s/workshop", folder)};
}

static uint64_t weight_bytes(qr_arena *arena, const char *folder)
{
    uint64_t bytes = 0;
    qr_strings paths = qr_folder_paths(arena, folder);
    QR_EACH (path, paths) {
        struct stat status;
        if (qr_ends_with(*path, ".gguf") && stat(*path, &status) == 0)
            bytes += status.st_size;
    }
    return bytes;
}

static const char *about_path(qr_arena *arena, const char *folder)
{
    return qr_format(arena, "%s/about.json", folder);
}

static bool read_about(qr_arena *arena, const char *folder, const char *version,
                       qr_model_file *file)
{
    qr_buffer text = {arena};
    json_t *about;
    json_int_t bytes;
    const char *name, *weights;
    qr_error absent;
    if (!qr_file_read(about_path(arena, folder), MAX_ABOUT_BYTES, &text, &absent) ||
        !qr_json_parse(arena, text.bytes, text.length, "", &about, &absent) ||
        json_unpack(about, "{s:s, s:s, s:I}", "name", &name, "file", &weights, "bytes", &bytes) !=
            0)
        return false;
    *file = (qr_model_file){name, qr_format(arena, "%s/%s", folder, weights), bytes};
    return (!version || qr_equal(version, qr_json_text(about, "version"))) &&
           weight_bytes(arena, folder) == file->bytes;
}

bool qr_shelf_holds(qr_arena *arena, const qr_shelf *shelf, qr_model_file *file)
{
    return read_about(arena, shelf->folder, shelf->version, file);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const qr_model_file *)a)->name, ((const qr_model_file *)b)->name);
}

qr_model_files qr_shelf_list(qr_arena *arena)
{
    qr_model_files files = {0};
    qr_strings folders = qr_folder_paths(arena, qr_path(arena, QR_FOLDER_MODELS, ""));
    QR_EACH (folder, folders) {
        qr_model_file file;
        if (read_about(arena, *folder, NULL, &file))
            QR_PUSH(arena, files, file);
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_name);
    return files;
}

static void unlock(void *descriptor)
{
    close((int)(intptr_t)descriptor);
}

bool qr_shelf_lock(qr_arena *arena, const qr_shelf *shelf, qr_stop stop, qr_progress progress,
                   qr_error *err)
{
    const char *path = qr_format(arena, "%s.lock", shelf->folder);
    if (!qr_file_make_parents(path, err))
        return false;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return qr_fail_file(err, "write", path);
    qr_arena_defer(arena, unlock, (void *)(intptr_t)descriptor);
    for (bool told = false; flock(descriptor, LOCK_EX | LOCK_NB) != 0; told = true) {
        if (errno != EWOULDBLOCK)
            return qr_fail_file(err, "lock", path);
        if (!told)
            qr_progress_notice(progress, "Waiting for another querent that is fetching %s.",
                               shelf->name);
        if (!qr_stop_sleep(stop, QR_STOP_POLL_MS, err))
            return false;
    }
    return true;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool remove_tree(const char *folder, qr_error *err)
{
    return nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           qr_fail_file(err, "remove", folder);
}

bool qr_shelf_commit(qr_arena *arena, const qr_shelf *shelf, const char *file, qr_error *err)
{
    qr_buffer text = {arena};
    qr_put_json(&text,
                qr_json_keep(arena, json_pack("{s:O, s:s*, s:s, s:I}", "name",
                                              qr_json_string(arena, shelf->name), "version",
                                              shelf->version, "file", file, "bytes",
                                              (json_int_t)weight_bytes(arena, shelf->folder))));
    return qr_file_write(about_path(arena, shelf->folder), text.bytes, text.length, err) &&
           remove_tree(shelf->workshop, err);
}

bool qr_shelf_clear(const qr_shelf *shelf, qr_error *err)
{
    return remove_tree(shelf->folder, err);
}
