/* files.c: paths and whole-file input and output. */
#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *qr_env(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *user_home(void)
{
    if (qr_env("HOME"))
        return qr_env("HOME");
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : ".";
}

char *qr_path(qr_arena *arena, qr_folder folder, const char *name)
{
    static const struct {
        const char *variable, *usual, *below, *in_querent_home;
    } folders[] = {
        [QR_FOLDER_SETTINGS] = {"XDG_CONFIG_HOME", ".config", "", ""},
        [QR_FOLDER_STATE] = {"XDG_STATE_HOME", ".local/state", "", ""},
        [QR_FOLDER_CACHE] = {"XDG_CACHE_HOME", ".cache", "", "/cache"},
        [QR_FOLDER_MODELS] = {"XDG_CACHE_HOME", ".cache", "/models", NULL},
        [QR_FOLDER_DUCKDB] = {"XDG_CACHE_HOME", ".cache", "/duckdb", NULL},
    };
    const char *querent_home = qr_env("QUERENT_HOME"), *root = qr_env(folders[folder].variable);
    qr_buffer path = {arena};
    if (querent_home && folders[folder].in_querent_home)
        qr_putf(&path, "%s%s", querent_home, folders[folder].in_querent_home);
    else if (root)
        qr_putf(&path, "%s/querent%s", root, folders[folder].below);
    else
        qr_putf(&path, "%s/%s/querent%s", user_home(), folders[folder].usual,
                folders[folder].below);
    if (*name)
        qr_putf(&path, "/%s", name);
    return path.bytes;
}

bool qr_fail_file(qr_error *err, const char *verb, const char *path)
{
    int cause = errno;
    qr_fail(err, cause == ENOENT ? QR_ERR_NOT_FOUND : QR_ERR_FILE, "cannot %s %s: %s", verb, path,
            strerror(cause));
    return qr_hint(err, cause == ENOSPC ? "Free some disk space and try again."
                                        : "Check the path and its permissions.");
}

bool qr_file_make_parents(const char *path, qr_error *err)
{
    char folder[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0700) != 0 && errno != EEXIST)
            return qr_fail_file(err, "create", folder);
    }
    return true;
}

typedef struct {
    int descriptor;
    const char *name;
    size_t max_bytes;
    qr_buffer *out;
} reading;

static bool read_all(void *context, qr_error *err)
{
    const reading *file = context;
    char chunk[16 * QR_KIB];
    size_t total = 0;
    for (ssize_t count; (count = read(file->descriptor, chunk, sizeof chunk)) != 0;) {
        if (count < 0)
            return qr_fail_file(err, "read", file->name);
        if ((total += count) > file->max_bytes)
            return qr_fail(err, QR_ERR_LIMIT, "%s is larger than the limit of %zu bytes",
                           file->name, file->max_bytes);
        qr_put_bytes(file->out, chunk, count);
    }
    return true;
}

static const char *display_name(const char *path)
{
    return qr_equal(path, "-") ? "standard input" : path;
}

bool qr_file_read(const char *path, size_t max_bytes, qr_buffer *out, qr_error *err)
{
    reading file = {qr_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
                    display_name(path), max_bytes, out};
    if (file.descriptor < 0)
        return qr_fail_file(err, "read", file.name);
    bool ok = qr_protect(read_all, &file, err);
    close(file.descriptor);
    return ok;
}

bool qr_file_read_text(qr_arena *arena, const char *path, size_t max_bytes, const char **text,
                       qr_error *err)
{
    qr_buffer content = {arena};
    if (!qr_file_read(path, max_bytes, &content, err))
        return false;
    *text = qr_buffer_text(&content);
    if (strlen(*text) != content.length || !qr_utf8_valid(*text, content.length)) {
        qr_fail(err, QR_ERR_INPUT, "%s is not UTF-8 text", display_name(path));
        return qr_hint(err, "Save it with the UTF-8 encoding.");
    }
    if (qr_starts_with(*text, "\xEF\xBB\xBF"))
        *text += 3;
    return true;
}

bool qr_file_write(const char *path, const void *bytes, size_t length, qr_error *err)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    if (!qr_file_make_parents(path, err))
        return false;
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return qr_fail_file(err, "write", path);
    size_t done = 0;
    for (ssize_t count; done < length &&
                        (count = write(descriptor, (const char *)bytes + done, length - done)) > 0;)
        done += count;
    bool ok = done == length && fsync(descriptor) == 0 && rename(draft, path) == 0;
    if (!ok) {
        qr_fail_file(err, "write", path);
        unlink(draft);
    }
    close(descriptor);
    return ok;
}

static void close_folder(void *folder)
{
    closedir(folder);
}

bool qr_folder_list(qr_arena *arena, const char *folder, qr_strings *paths, qr_error *err)
{
    *paths = (qr_strings){0};
    qr_arena *holder = qr_arena_child(arena);
    DIR *listing = opendir(folder);
    bool ok = listing || errno == ENOENT || qr_fail_file(err, "read", folder);
    if (listing)
        qr_arena_defer(holder, close_folder, listing);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            QR_PUSH(arena, *paths, qr_format(arena, "%s/%s", folder, entry->d_name));
    qr_arena_release(holder);
    return ok;
}

qr_strings qr_folder_paths(qr_arena *arena, const char *folder)
{
    qr_strings paths;
    qr_error unreadable;
    return qr_folder_list(arena, folder, &paths, &unreadable) ? paths : (qr_strings){0};
}

bool qr_files_remove(qr_arena *arena, const char *prefix, qr_error *err)
{
    qr_strings paths;
    if (!qr_folder_list(arena, qr_copy_bytes(arena, prefix, strrchr(prefix, '/') - prefix), &paths,
                        err))
        return false;
    QR_EACH (path, paths)
        if (qr_starts_with(*path, prefix) && unlink(*path) != 0 && errno != ENOENT)
            return qr_fail_file(err, "remove", *path);
    return true;
}

typedef struct {
    const char *path;
    uint64_t bytes;
    time_t modified;
} file_entry;

static int newest_first(const void *a, const void *b)
{
    const file_entry *left = a, *right = b;
    return (left->modified < right->modified) - (left->modified > right->modified);
}

void qr_folder_trim(qr_arena *arena, const char *folder, uint64_t max_bytes)
{
    qr_arena *scratch = qr_arena_child(arena);
    qr_strings paths = qr_folder_paths(scratch, folder);
    QR_LIST(file_entry) files = {0};
    QR_EACH (path, paths) {
        struct stat status;
        if (lstat(*path, &status) == 0 && S_ISREG(status.st_mode))
            QR_PUSH(scratch, files, {*path, status.st_size, status.st_mtime});
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, newest_first);
    uint64_t kept_bytes = 0;
    QR_EACH (file, files)
        if ((kept_bytes += file->bytes) > max_bytes)
            unlink(file->path);
    qr_arena_release(scratch);
}
