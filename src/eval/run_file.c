/* run_file.c: appends to a run, under a lock. */
#include "eval/run_file.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_file(void *file)
{
    close(((qr_run_file *)file)->descriptor);
}

static bool cut_to(qr_run_file *file, size_t bytes, qr_error *err)
{
    return ftruncate(file->descriptor, (off_t)bytes) == 0 || qr_fail_file(err, "write", file->path);
}

bool qr_run_file_open(qr_arena *arena, const char *path, qr_run_file **file, qr_error *err)
{
    qr_run_file *run = *file = QR_NEW(arena, qr_run_file);
    *run = (qr_run_file){path, -1};
    if (!path)
        return true;
    struct stat status;
    /* Private to the user, since it holds rows. */
    run->descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (run->descriptor < 0)
        return qr_fail_file(err, "write", path);
    qr_arena_defer(arena, close_file, run);
    if (fstat(run->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (flock(run->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return qr_fail(err, QR_ERR_FILE, "another querent eval is writing %s", path) ||
               qr_hint(err, "Wait for it, or name another file with --out.");
    if (!qr_lines_read(arena, path, QR_WRITTEN_BY_EVAL, &run->done, err))
        return qr_hint(err, "Name a new file with --out, or an earlier run to continue.");
    return cut_to(run, run->done.whole_bytes, err);
}

bool qr_run_file_clear(qr_run_file *file, qr_error *err)
{
    bool empty = !file->done.in_order.count;
    file->done = (qr_lines){0};
    return empty || cut_to(file, 0, err);
}

bool qr_run_file_add(qr_run_file *file, const qr_buffer *line, qr_error *err)
{
    for (size_t done = 0; file->path && done < line->length;) {
        ssize_t written = write(file->descriptor, line->bytes + done, line->length - done);
        if (written < 0 && errno != EINTR)
            return qr_fail_file(err, "write", file->path);
        done += QR_MAX(written, 0);
    }
    return true;
}
