/* sample.c: running sample/shop.sql into the cache folder. */
#include "engine/sample.h"

#include "base/files.h"

#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define DAY_SECONDS 86400

extern const char qr_sample_script[];

const char *qr_sample_path(qr_arena *arena)
{
    return qr_path(arena, QR_FOLDER_CACHE, "sample/shop.sqlite");
}

/* Says which script made this very file on which day (in UTC, as the script's dates are). */
static const char *stamp(qr_arena *arena, const char *path, time_t now)
{
    struct stat file = {0};
    stat(path, &file);
    return qr_format(arena, "%s %lld %lld\n",
                     qr_digest(arena, qr_sample_script, strlen(qr_sample_script)),
                     (long long)now / DAY_SECONDS, (long long)file.st_size);
}

static bool generate(const char *path, qr_error *err)
{
    sqlite3 *db;
    sqlite3_int64 length = 0;
    unsigned char *bytes = NULL;
    if (sqlite3_open(":memory:", &db) == SQLITE_OK &&
        sqlite3_exec(db, qr_sample_script, NULL, NULL, NULL) == SQLITE_OK)
        bytes = sqlite3_serialize(db, "main", &length, 0);
    bool ok = bytes ? qr_file_write(path, bytes, length, err)
                    : qr_fail(err, QR_ERR_QUERY, "%s", sqlite3_errmsg(db));
    sqlite3_free(bytes);
    sqlite3_close(db);
    return ok;
}

bool qr_sample_prepare(qr_arena *arena, qr_error *err)
{
    const char *path = qr_sample_path(arena), *stamp_path = qr_format(arena, "%s.stamp", path);
    time_t now = time(NULL);
    qr_buffer old = {arena};
    if (qr_file_read(stamp_path, QR_KIB, &old, err) &&
        qr_equal(qr_buffer_text(&old), stamp(arena, path, now)))
        return true;
    if (!generate(path, err))
        return qr_explain(err, err->code, "cannot make the sample database");
    const char *fresh = stamp(arena, path, now);
    return qr_file_write(stamp_path, fresh, strlen(fresh), err);
}
