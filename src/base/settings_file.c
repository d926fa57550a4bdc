/* settings_file.c: reading a settings file. Every key is either understood or an error. */
#include "base/files.h"
#include "base/settings.h"
#include "base/variables.h"
#include "base/yaml.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_FILE_BYTES (4 * QR_MIB)

typedef struct {
    qr_arena *arena;
    const char *path;
    qr_variables variables;
    qr_pairs overrides;
    qr_database_settings *database; /* the one being read, or NULL */
} loader;

/* One level of settings under construction. */
typedef struct {
    qr_settings *settings;
    qr_map seen;
} level;

/* Adds the node's place to the error. */
static bool blame(const loader *file, const qr_yaml *node, qr_error *err)
{
    return qr_explain(err, QR_ERR_SETTINGS, "%s:%zu", file->path, node->line);
}

static bool refuse(const loader *file, const qr_yaml *node, const char *problem, const char *hint,
                   qr_error *err)
{
    qr_fail(err, QR_ERR_SETTINGS, "\"%s\" %s", node->key, problem);
    qr_hint(err, "%s", hint);
    return blame(file, node, err);
}

static bool expect_map(const loader *file, const qr_yaml *node, const char *hint, qr_error *err)
{
    return node->kind == QR_YAML_MAP ||
           refuse(file, node, "needs entries of the form \"name: value\" indented below it", hint,
                  err);
}

static bool expand(const loader *file, const qr_yaml *node, const char **text, qr_error *err)
{
    if (qr_variables_expand(&file->variables, file->arena, node->text, text, err))
        return true;
    bool only_unset = err->code == QR_ERR_NOT_FOUND;
    blame(file, node, err);
    if (!only_unset || !file->database)
        return false;
    if (!file->database->problem)
        file->database->problem = memcpy(QR_NEW(file->arena, qr_error), err, sizeof *err);
    *text = NULL;
    return true;
}

/* Reads one text, or a list of them. */
static bool read_texts(const loader *file, const qr_yaml *node, qr_strings *texts, qr_error *err)
{
    bool is_list = node->kind == QR_YAML_LIST;
    for (size_t i = 0; i < (is_list ? node->items.count : 1); i++) {
        const qr_yaml *item = is_list ? &node->items.items[i] : node;
        const char *text;
        if (item->kind != QR_YAML_TEXT)
            return refuse(file, node, "has a value that is missing or is not text",
                          "Check the indentation, and put quotes around text that holds \": \".",
                          err);
        if (!expand(file, item, &text, err))
            return false;
        if (text)
            QR_PUSH(file->arena, *texts, text);
    }
    return true;
}

static bool read_rule(const loader *file, const qr_yaml *node, qr_role_settings *role,
                      qr_error *err)
{
    const char *condition = "";
    if (node->kind == QR_YAML_TEXT && !expand(file, node, &condition, err))
        return false;
    if (condition && !*qr_trim(file->arena, condition))
        return refuse(file, node, "needs one condition",
                      "Write it as SQL, such as: Department = :department", err);
    QR_PUSH(file->arena, role->rows, {node->key, condition});
    return true;
}

static bool read_role_part(const loader *file, const qr_yaml *node, qr_role_settings *role,
                           qr_error *err)
{
    if (qr_equal(node->key, "hide"))
        return read_texts(file, node, &role->hide, err);
    if (qr_equal(node->key, "show"))
        return read_texts(file, node, &role->show, err);
    if (!qr_equal(node->key, "rows"))
        return refuse(file, node, "is not part of a role",
                      "A role has \"rows\", \"hide\" and \"show\".", err);
    if (!expect_map(file, node, "Give each table a condition.", err))
        return false;
    QR_EACH (rule, node->items)
        if (!read_rule(file, rule, role, err))
            return false;
    return true;
}

static bool read_roles(const loader *file, const qr_yaml *node, qr_error *err)
{
    if (!expect_map(file, node, "Name each role.", err))
        return false;
    QR_EACH (entry, node->items) {
        qr_role_settings role = {entry->key};
        if (!expect_map(file, entry, "Give it \"rows\" or \"hide\", or {} to show everything.",
                        err))
            return false;
        QR_EACH (part, entry->items)
            if (!read_role_part(file, part, &role, err))
                return false;
        QR_PUSH(file->arena, file->database->roles, role);
    }
    return true;
}

static bool fail_unknown(const loader *file, const char *name, qr_error *err)
{
    const qr_setting *known = qr_setting_find(name);
    if (!file->database && (qr_equal(name, "roles") || (known && known->database_only))) {
        qr_fail(err, QR_ERR_SETTINGS, "\"%s\" is a setting of one database", name);
        return qr_hint(err, "Put it under that database's name, below \"databases:\".");
    }
    qr_strings names = {0};
    QR_PUSH(file->arena, names, file->database ? "roles" : "databases");
    const char *nearest = NULL;
    for (const qr_setting *setting = qr_setting_table;
         setting < qr_setting_table + qr_setting_count; setting++) {
        if (file->database || !setting->database_only)
            QR_PUSH(file->arena, names, setting->name);
        if (qr_ends_with(setting->name, qr_format(file->arena, ".%s", name)))
            nearest = setting->name;
    }
    qr_fail(err, QR_ERR_SETTINGS, "there is no setting \"%s\"", name);
    if (nearest || (nearest = qr_nearest(name, names)))
        return qr_hint(err, "Did you mean \"%s\"?", nearest);
    return qr_hint(err, "Check the indentation. \"querent help settings\" lists the settings.");
}

static bool find_setting(const loader *file, const char *name, const qr_setting **setting,
                         qr_error *err)
{
    *setting = qr_setting_find(name);
    return (*setting && (file->database || !(*setting)->database_only)) ||
           fail_unknown(file, name, err);
}

static bool is_group(qr_arena *arena, const char *name)
{
    const char *prefix = qr_format(arena, "%s.", name);
    for (size_t i = 0; i < qr_setting_count; i++)
        if (qr_starts_with(qr_setting_table[i].name, prefix))
            return true;
    return false;
}

/* Reads the setting, or the group of settings, with this dotted name. */
static bool read_setting(const loader *file, const qr_yaml *node, const char *name, level *into,
                         qr_error *err)
{
    if (is_group(file->arena, name)) {
        if (node->kind != QR_YAML_NULL &&
            !expect_map(file, node, "It is a group of settings.", err))
            return false;
        QR_EACH (item, node->items)
            if (!read_setting(file, item, qr_format(file->arena, "%s.%s", name, item->key), into,
                              err))
                return false;
        return true;
    }
    const qr_setting *setting;
    if (!find_setting(file, name, &setting, err))
        return blame(file, node, err);
    if (qr_map_get(&into->seen, name))
        return refuse(file, node, "is given twice", "Remove one of the two.", err);
    *qr_map_at(file->arena, &into->seen, name) = into;
    if (node->kind == QR_YAML_NULL)
        return true;
    if (node->kind == QR_YAML_LIST && setting->type != QR_SETTING_LIST)
        return refuse(file, node, "takes one value, not a list", setting->help, err);
    qr_strings value = {0};
    return read_texts(file, node, &value, err) &&
           (qr_settings_set(into->settings, file->arena, setting, value, err) ||
            blame(file, node, err));
}

static bool apply_overrides(const loader *file, qr_settings *settings, qr_error *err)
{
    QR_EACH (override, file->overrides) {
        const qr_setting *setting;
        if (!find_setting(file, override->name, &setting, err) ||
            !qr_settings_set(settings, file->arena, setting, (qr_strings){&override->value, 1},
                             err)) {
            err->code = QR_ERR_USAGE;
            return false;
        }
    }
    return true;
}

static bool read_database(loader *file, const qr_yaml *node, qr_config *config, qr_error *err)
{
    level own = {qr_settings_make(file->arena, config->general)};
    QR_PUSH(file->arena, config->databases, {node->key, own.settings});
    file->database = &config->databases.items[config->databases.count - 1];
    if (!expect_map(file, node, "Give it a \"url\".", err))
        return false;
    QR_EACH (item, node->items)
        if (qr_equal(item->key, "roles") ? !read_roles(file, item, err)
                                         : !read_setting(file, item, item->key, &own, err))
            return false;
    return apply_overrides(file, own.settings, err);
}

static bool read_root(loader *file, const qr_yaml *root, qr_config *config, qr_error *err)
{
    if (root->kind != QR_YAML_MAP && root->kind != QR_YAML_NULL) {
        qr_fail(err, QR_ERR_SETTINGS, "this is not a settings file");
        qr_hint(err, "Write each setting as \"name: value\".");
        return blame(file, root, err);
    }
    level general = {qr_settings_make(file->arena, NULL)};
    config->general = general.settings;
    const qr_yaml *databases = NULL;
    QR_EACH (item, root->items)
        if (qr_equal(item->key, "databases"))
            databases = item;
        else if (!read_setting(file, item, item->key, &general, err))
            return false;
    if (!apply_overrides(file, general.settings, err))
        return false;
    if (!databases || databases->kind == QR_YAML_NULL)
        return true;
    if (!expect_map(file, databases, "Name each database.", err))
        return false;
    QR_EACH (item, databases->items)
        if (!read_database(file, item, config, err))
            return false;
    return true;
}

bool qr_config_load(qr_arena *arena, const char *path, qr_pairs overrides, qr_config *config,
                    qr_error *err)
{
    loader file = {
        arena, path ? qr_copy(arena, path) : qr_path(arena, QR_FOLDER_SETTINGS, QR_SETTINGS_FILE),
        .overrides = overrides};
    char resolved[PATH_MAX];
    const char *folder = dirname(qr_copy(arena, file.path));
    *config =
        (qr_config){file.path, qr_copy(arena, realpath(folder, resolved) ? resolved : folder)};

    qr_yaml root = {QR_YAML_NULL};
    bool absent = !path && access(file.path, F_OK) != 0 && errno == ENOENT;
    if (!absent && !qr_yaml_read(arena, file.path, MAX_FILE_BYTES, &root, err)) {
        err->code = QR_ERR_SETTINGS;
        return false;
    }
    return qr_variables_load(arena, config->folder, &file.variables, err) &&
           read_root(&file, &root, config, err);
}
