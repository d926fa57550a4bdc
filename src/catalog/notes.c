/* notes.c: the descriptions that people write. They live in the state folder, where nothing that
 * clears or rebuilds a cache reaches them, and querent never rewrites the file. */
#include "base/files.h"
#include "base/yaml.h"
#include "catalog/internal.h"

#include <unistd.h>

#define MAX_NOTES_BYTES (64 * QR_MIB)

static const char instructions[] =
    "# Describe tables and columns here, for querent to read. What you write wins over the\n"
    "# database's comments and a model's descriptions. A table is NAME or SCHEMA.NAME.\n"
    "#\n"
    "# orders:\n"
    "#   description: One row for each checkout, including abandoned ones.\n"
    "#   columns:\n"
    "#     total: In cents, before tax.\n";

static const char *notes_path(const qr_catalog *catalog, qr_arena *arena)
{
    const char *name = qr_digest_text(arena, qr_db_label(catalog->db));
    return qr_path(arena, QR_FOLDER_STATE, qr_format(arena, "descriptions/%.16s.yaml", name));
}

bool qr_catalog_notes_file(const qr_catalog *catalog, qr_arena *arena, const char **path,
                           qr_error *err)
{
    *path = notes_path(catalog, arena);
    return access(*path, F_OK) == 0 ||
           qr_file_write(*path, instructions, strlen(instructions), err);
}

/* Names nothing from the file, which may speak of what this caller cannot see. */
static bool expect(const char *path, const qr_yaml *node, qr_yaml_kind kind, qr_error *err)
{
    if (node->kind == kind || node->kind == QR_YAML_NULL)
        return true;
    qr_fail(err, QR_ERR_INPUT, "%s:%zu: expected %s", path, node->line,
            kind == QR_YAML_MAP ? "lines of the form NAME: ..." : "a description");
    return qr_hint(err, "Under each table, write \"description: TEXT\", and \"columns:\" with a "
                        "line \"NAME: TEXT\" for each.");
}

static bool read_columns(const char *path, const qr_yaml *node, const qr_table *table,
                         json_t *columns, qr_error *err)
{
    if (!expect(path, node, QR_YAML_MAP, err))
        return false;
    QR_EACH (item, node->items) {
        if (!expect(path, item, QR_YAML_TEXT, err))
            return false;
        const qr_column *column = qr_table_column(table, item->key);
        if (column && item->kind == QR_YAML_TEXT)
            json_object_set_new(columns, column->name, json_string(item->text));
    }
    return true;
}

static bool read_table(qr_catalog *catalog, const char *path, const qr_yaml *node,
                       const qr_table *table, qr_error *err)
{
    json_t *notes = qr_json_keep(&catalog->arena, json_pack("{s:{}}", "columns"));
    qr_entry_of(catalog, table)->notes = notes;
    if (!expect(path, node, QR_YAML_MAP, err))
        return false;
    QR_EACH (item, node->items) {
        if (qr_equal(item->key, "columns")) {
            if (!read_columns(path, item, table, json_object_get(notes, "columns"), err))
                return false;
        } else if (!qr_equal(item->key, "description")) {
            return qr_fail(err, QR_ERR_INPUT, "%s:%zu: expected \"description\" or \"columns\"",
                           path, item->line);
        } else if (!expect(path, item, QR_YAML_TEXT, err)) {
            return false;
        } else if (item->kind == QR_YAML_TEXT) {
            json_object_set_new(notes, "description", json_string(item->text));
        }
    }
    return true;
}

/* A note on a table or column that the view lacks is passed over: it may be hidden, or dropped. */
static bool read_tables(qr_catalog *catalog, qr_arena *arena, const char *path, const qr_yaml *root,
                        qr_error *err)
{
    qr_map by_name = {.caseless = true};
    QR_EACH (node, root->items)
        *qr_map_at(arena, &by_name, node->key) = node;
    QR_EACH (table, catalog->view->schema->tables) {
        const qr_yaml *node =
            qr_map_get(&by_name, qr_format(arena, "%s.%s", table->schema, table->name));
        node = node ? node : qr_map_get(&by_name, table->name);
        if (node && !read_table(catalog, path, node, table, err))
            return false;
    }
    return true;
}

bool qr_notes_read(qr_catalog *catalog, qr_error *err)
{
    qr_arena *scratch = qr_arena_child(&catalog->arena);
    const char *path = notes_path(catalog, scratch);
    qr_yaml root;
    bool ok =
        access(path, F_OK) != 0 ||
        (qr_yaml_read(scratch, path, MAX_NOTES_BYTES, &root, err) &&
         expect(path, &root, QR_YAML_MAP, err) && read_tables(catalog, scratch, path, &root, err));
    qr_arena_release(scratch);
    return ok;
}
