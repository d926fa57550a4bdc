/* hub.c: listing a repository, and downloads that resume and are checked. */
#include "model/hub/hub.h"

#include "base/files.h"
#include "base/json.h"
#include "model/retry.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#define MAX_PAGES 100 /* of 1,000 files */
#define MAX_PATH_BYTES 240
#define MAX_SILENCE_S 60

const char *qr_hub_endpoint(void)
{
    return qr_env("HF_ENDPOINT") ? qr_env("HF_ENDPOINT") : "https://huggingface.co";
}

bool qr_hub_path_is_plain(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+=@,";
    if (strlen(path) > MAX_PATH_BYTES)
        return false;
    for (;; path++) {
        size_t length = strspn(path, plain);
        if (!length || *path == '.')
            return false;
        if (*(path += length) != '/')
            return !*path;
    }
}

static qr_http_request request_for(const qr_hub *hub, const char *path)
{
    const char *endpoint = qr_hub_endpoint();
    qr_http_request request = {
        .url =
            qr_format(hub->arena, "%s%s%s", endpoint, qr_ends_with(endpoint, "/") ? "" : "/", path),
        .follow_redirects = true,
        .stop = hub->stop,
        .max_silence_s = MAX_SILENCE_S,
    };
    if (qr_env("HF_TOKEN"))
        QR_PUSH(hub->arena, request.headers,
                qr_format(hub->arena, "Authorization: Bearer %s", qr_env("HF_TOKEN")));
    return request;
}

/* `status` is 0 unless the hub answered with a failure. */
static bool send_once(qr_hub *hub, const qr_http_request *request, qr_http_response *response,
                      long *status, qr_error *err)
{
    *status = 0;
    if (!qr_http_send(hub->http, hub->arena, request, response, err)) {
        if (err->code != QR_ERR_NETWORK)
            return false;
        qr_explain(err, QR_ERR_NETWORK, "cannot download %s", hub->repository);
        return qr_hint(err, "Check the network, HTTPS_PROXY and HF_ENDPOINT, and try again: the "
                            "download goes on where it stopped. Or use --model FILE.gguf.");
    }
    if (response->status / 100 == 2)
        return true;
    *status = response->status;
    hub->refused =
        *status == 401 || *status == 403 || *status == 404 || *status == 410 || *status == 451;
    if (!hub->refused) {
        qr_fail(err, QR_ERR_DOWNLOAD, "cannot download %s: the hub failed with HTTP %ld",
                hub->repository, *status);
        return qr_hint(err, "Try again later: the download goes on where it stopped.");
    }
    qr_fail(err, QR_ERR_DOWNLOAD, "the hub does not offer %s (HTTP %ld)", hub->repository, *status);
    return qr_hint(err, "Check the name. For a private or gated model, accept its terms on the hub "
                        "and set HF_TOKEN.");
}

static bool try_again(qr_hub *hub, long status, int *retries, qr_error *err)
{
    return (status || err->code == QR_ERR_NETWORK) &&
           qr_retry(hub->http, status, retries, hub->stop, hub->progress, err);
}

static bool read_page(qr_hub *hub, const char *query, qr_error *err)
{
    qr_http_request request = request_for(
        hub, qr_format(hub->arena, "api/models/%s/tree/main%s", hub->repository, query));
    qr_http_response response;
    long status;
    for (int retries = 0; !send_once(hub, &request, &response, &status, err);)
        if (!try_again(hub, status, &retries, err))
            return false;

    json_t *page, *item;
    if (!qr_json_parse(hub->arena, response.body.bytes, response.body.length, "", &page, err) ||
        !json_is_array(page)) {
        qr_fail(err, QR_ERR_DOWNLOAD, "the hub's answer for %s is not a list of files",
                hub->repository);
        return qr_hint(err, "Check HF_ENDPOINT, and whether the network wants you to sign in.");
    }
    size_t i;
    json_array_foreach (page, i, item) {
        const char *path = qr_json_text(item, "path");
        json_int_t bytes = json_integer_value(json_object_get(item, "size"));
        if (qr_equal(qr_json_text(item, "type"), "file") && path && qr_hub_path_is_plain(path) &&
            bytes > 0)
            QR_PUSH(hub->arena, hub->files,
                    {path, bytes, qr_json_text(json_object_get(item, "lfs"), "oid")});
    }
    return true;
}

/* Only the link's query is used, so that the token goes to no other address. */
static const char *next_query(const qr_hub *hub)
{
    const char *link = qr_http_header(hub->http, "link");
    const char *query = link && strstr(link, "rel=\"next\"") ? strchr(link, '?') : NULL;
    return query ? qr_copy_bytes(hub->arena, query, strcspn(query, ">")) : NULL;
}

static void close_http(void *http)
{
    qr_http_close(http);
}

bool qr_hub_open(qr_hub *hub, qr_error *err)
{
    if (!qr_http_open(&hub->http, err))
        return false;
    qr_arena_defer(hub->arena, close_http, hub->http);
    int pages = 0;
    for (const char *query = "?recursive=true"; query; query = next_query(hub)) {
        if (++pages > MAX_PAGES)
            return qr_fail(err, QR_ERR_LIMIT, "%s lists more than %d pages of files",
                           hub->repository, MAX_PAGES);
        if (!read_page(hub, query, err))
            return false;
    }
    return true;
}

const qr_hub_file *qr_hub_find(const qr_hub *hub, const char *path)
{
    QR_EACH (file, hub->files)
        if (qr_equal(file->path, path))
            return file;
    return NULL;
}

typedef struct {
    qr_hub *hub;
    const qr_hub_file *file;
    const char *target, *task;
    int descriptor;
    uint64_t done;
    bool answered; /* the response in progress has begun */
} download;

static bool receive(void *context, long status, const char *bytes, size_t length, qr_error *err)
{
    download *d = context;
    if (!d->answered && status != 206) /* a server that knows no ranges sends it all */
        d->done = 0;
    d->answered = true;
    if (length > d->file->bytes - d->done) {
        qr_fail(err, QR_ERR_DOWNLOAD, "the hub sent more of %s than it listed", d->file->path);
        return qr_hint(err, "Try again later, or check HF_ENDPOINT.");
    }
    for (ssize_t count; length; bytes += count, length -= count, d->done += count)
        if ((count = pwrite(d->descriptor, bytes, length, (off_t)d->done)) < 0)
            return qr_fail_file(err, "write", d->target);
    if (d->file->sha256)
        qr_progress_step(d->hub->progress, d->task, d->done, d->file->bytes);
    return true;
}

static bool transfer(download *d, qr_error *err)
{
    qr_hub *hub = d->hub;
    uint64_t farthest = d->done;
    for (int retries = 0; d->done < d->file->bytes;) {
        qr_http_request request = request_for(
            hub, qr_format(hub->arena, "%s/resolve/main/%s", hub->repository, d->file->path));
        if (d->done)
            QR_PUSH(hub->arena, request.headers,
                    qr_format(hub->arena, "Range: bytes=%" PRIu64 "-", d->done));
        request.receive = receive;
        request.context = d;
        d->answered = false;
        qr_http_response response;
        long status;
        if (send_once(hub, &request, &response, &status, err)) {
            if (d->done == d->file->bytes)
                break;
            qr_fail(err, QR_ERR_NETWORK, "the download of %s ended early", d->file->path);
            qr_hint(err, "Try again: the download goes on where it stopped.");
        }
        if (d->done > farthest) { /* a shaky connection that still advances gets there */
            farthest = d->done;
            retries = 0;
        }
        if (!try_again(hub, status, &retries, err))
            return false;
    }
    return true;
}

static bool verify(const download *d, bool *sound, qr_error *err)
{
    *sound = !d->file->sha256;
    if (*sound)
        return true;
    const char *task = qr_format(d->hub->arena, "Checking %s", d->file->path);
    unsigned char chunk[64 * QR_KIB], digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_state hash;
    crypto_hash_sha256_init(&hash);
    uint64_t done = 0;
    for (ssize_t count; (count = pread(d->descriptor, chunk, sizeof chunk, (off_t)done)) != 0;) {
        if (count < 0)
            return qr_fail_file(err, "read", d->target);
        if (!qr_stop_check(d->hub->stop, err))
            return false;
        crypto_hash_sha256_update(&hash, chunk, count);
        qr_progress_step(d->hub->progress, task, done += count, d->file->bytes);
    }
    crypto_hash_sha256_final(&hash, digest);
    char hex[2 * sizeof digest + 1];
    *sound =
        qr_equal_caseless(sodium_bin2hex(hex, sizeof hex, digest, sizeof digest), d->file->sha256);
    return true;
}

static bool complete(void *context, qr_error *err)
{
    download *d = context;
    uint64_t held = lseek(d->descriptor, 0, SEEK_END);
    /* What was held may be damaged or from an older revision; only a checksum can tell. */
    for (d->done = d->file->sha256 && held <= d->file->bytes ? held : 0;; d->done = 0) {
        bool resumed = d->done, sound;
        if (ftruncate(d->descriptor, (off_t)d->done) != 0)
            return qr_fail_file(err, "write", d->target);
        if (!transfer(d, err) || !verify(d, &sound, err))
            return false;
        if (sound)
            return fsync(d->descriptor) == 0 || qr_fail_file(err, "write", d->target);
        if (!resumed)
            break;
    }
    unlink(d->target);
    qr_fail(err, QR_ERR_DOWNLOAD, "%s from %s does not match its checksum", d->file->path,
            d->hub->repository);
    return qr_hint(err, "It was discarded. Try again, or check the proxy and HF_ENDPOINT.");
}

bool qr_hub_download(qr_hub *hub, const qr_hub_file *file, const char *target, qr_error *err)
{
    download d = {hub, file, target, qr_format(hub->arena, "Downloading %s", file->path)};
    if (!qr_file_make_parents(target, err))
        return false;
    if ((d.descriptor = open(target, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return qr_fail_file(err, "write", target);
    bool ok = qr_protect(complete, &d, err);
    close(d.descriptor);
    return ok;
}
