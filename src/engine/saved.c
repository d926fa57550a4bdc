/* saved.c: reading and replacing databases.json. */
#include "engine/saved.h"

#include "base/files.h"
#include "base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define MAX_FILE_BYTES (16 * QR_MIB)
#define LOCK_POLL_MS 2
#define LOCK_WAIT_MS 10000

static const char *saved_path(qr_arena *arena)
{
    return qr_path(arena, QR_FOLDER_STATE, "databases.json");
}

static bool read_databases(qr_arena *arena, const json_t *root, qr_saved *saved)
{
    const json_t *databases = json_object_get(root, "databases"), *entry, *schema;
    size_t i, j;
    json_array_foreach (databases, i, entry) {
        qr_saved_database database = {qr_json_text(entry, "name"), qr_json_text(entry, "url"),
                                      qr_json_text(entry, "password"),
                                      qr_json_text(entry, "label")};
        if (!database.name || !database.url || !database.label)
            return false;
        json_array_foreach (json_object_get(entry, "schemas"), j, schema) {
            if (!json_is_string(schema))
                return false;
            QR_PUSH(arena, database.schemas, json_string_value(schema));
        }
        QR_PUSH(arena, saved->databases, database);
    }
    saved->default_name = qr_json_text(root, "default");
    return json_is_array(databases);
}

bool qr_saved_read(qr_arena *arena, qr_saved *saved, qr_error *err)
{
    *saved = (qr_saved){0};
    const char *path = saved_path(arena);
    qr_buffer text = {arena};
    if (!qr_file_read(path, MAX_FILE_BYTES, &text, err))
        return err->code == QR_ERR_NOT_FOUND;
    json_t *root;
    if (qr_json_parse(arena, text.bytes, text.length, path, &root, err) &&
        read_databases(arena, root, saved))
        return true;
    /* The parser's own message quotes the text, which may be a password. */
    qr_fail(err, QR_ERR_SETTINGS, "the list of saved databases, %s, is damaged", path);
    return qr_hint(err, "Repair it, or delete it and add the databases again.");
}

static void close_lock(void *descriptor)
{
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
}

bool qr_saved_lock(qr_arena *arena, qr_stop stop, qr_error *err)
{
    const char *path = qr_path(arena, QR_FOLDER_STATE, "databases.lock");
    if (!qr_file_make_parents(path, err))
        return false;
    int *descriptor = QR_NEW(arena, int);
    *descriptor = -1;
    qr_arena_defer(arena, close_lock, descriptor);
    if ((*descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return qr_fail_file(err, "create", path);
    qr_stop patience = qr_stop_within(stop, LOCK_WAIT_MS);
    while (flock(*descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return qr_fail_file(err, "lock", path);
        if (!qr_stop_sleep(patience, LOCK_POLL_MS, err)) {
            qr_explain(err, err->code, "another querent is changing the saved databases");
            return qr_hint(err, "Try again when it has finished.");
        }
    }
    return true;
}

bool qr_saved_write(qr_arena *arena, const qr_saved *saved, qr_error *err)
{
    json_t *databases = qr_json_keep(arena, json_array());
    QR_EACH (database, saved->databases)
        qr_json_append(databases, json_pack("{ss ss ss* sO sO}", "name", database->name, "url",
                                            database->url, "password", database->password, "label",
                                            qr_json_string(arena, database->label), "schemas",
                                            qr_json_strings(arena, database->schemas)));
    qr_buffer text = {arena};
    qr_put_json(&text, qr_json_keep(arena, json_pack("{ss? sO}", "default", saved->default_name,
                                                     "databases", databases)));
    qr_put_char(&text, '\n');
    return qr_file_write(saved_path(arena), text.bytes, text.length, err);
}

qr_saved_database *qr_saved_find(const qr_saved *saved, const char *name)
{
    QR_EACH (database, saved->databases)
        if (qr_equal(database->name, name))
            return database;
    return NULL;
}
