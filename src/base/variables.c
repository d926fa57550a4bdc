/* variables.c: reading a .env file, and expanding ${VARIABLE}. Errors never quote a value. */
#include "base/variables.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILE_BYTES QR_MIB
#define BLANKS " \t"
#define LINE_ENDS "\r\n"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* All that a .env file may pass to the process. */
static const struct {
    const char *key, *address;
} providers[] = {
    {"OPENAI_API_KEY", "OPENAI_BASE_URL"},
    {"HF_TOKEN", NULL},
};

static const char *look_up(const qr_variables *variables, const char *name)
{
    const char *value = qr_env(name) ? qr_env(name) : qr_map_get(&variables->values, name);
    return value && *value ? value : NULL;
}

bool qr_variables_expand(const qr_variables *variables, qr_arena *arena, const char *text,
                         const char **expanded, qr_error *err)
{
    qr_buffer out = {arena};
    while (*text) {
        bool escaped = qr_starts_with(text, "$${");
        if (escaped || !qr_starts_with(text, "${")) {
            qr_put_char(&out, *text);
            text += escaped ? 2 : 1;
            continue;
        }
        const char *name = qr_copy_bytes(arena, text + 2, strspn(text + 2, NAME_CHARACTERS));
        const char *rest = text + 2 + strlen(name), *end = strchr(rest, '}');
        if (!*name || !end || (end != rest && !qr_starts_with(rest, ":-"))) {
            qr_fail(err, QR_ERR_SETTINGS, "\"${\" is not followed by a variable's name and \"}\"");
            return qr_hint(err, "Write ${NAME} or ${NAME:-FALLBACK}, or $${ for a plain ${.");
        }
        const char *value = look_up(variables, name);
        if (!value && end == rest) {
            qr_fail(err, QR_ERR_NOT_FOUND, "the variable %s is not set", name);
            return qr_hint(err, "Set it in the environment or in %s.", variables->path);
        }
        qr_put(&out, value ? value : qr_copy_bytes(arena, rest + 2, end - rest - 2));
        text = end + 1;
    }
    *expanded = qr_buffer_text(&out);
    return true;
}

/* A # starts a comment only after a blank, so that a password may hold one. */
static const char *read_bare(qr_arena *arena, const char **at)
{
    const char *start = *at;
    while (!strchr(LINE_ENDS, **at) && !(**at == '#' && strchr(BLANKS, (*at)[-1])))
        ++*at;
    return qr_trim(arena, qr_copy_bytes(arena, start, *at - start));
}

/* Gives NULL when the quote is never closed. */
static const char *read_quoted(qr_arena *arena, const char **at)
{
    qr_buffer value = {arena};
    const char quote = **at, *c = *at + 1;
    for (; *c && *c != quote; c++) {
        bool escape = quote == '"' && *c == '\\' && c[1] && strchr("\"\\n", c[1]);
        c += escape;
        qr_put_char(&value, escape && *c == 'n' ? '\n' : *c);
    }
    *at = c + (*c == quote);
    return *c ? qr_buffer_text(&value) : NULL;
}

/* Reads `[export] NAME = VALUE`, up to a comment or the line's end. */
static bool read_assignment(qr_arena *arena, const char **at, qr_variables *variables,
                            qr_error *err)
{
    if (qr_starts_with(*at, "export") && strspn(*at + 6, BLANKS))
        *at += 6 + strspn(*at + 6, BLANKS);
    const char *name = qr_copy_bytes(arena, *at, strspn(*at, NAME_CHARACTERS ".-"));
    *at += strlen(name);
    *at += strspn(*at, BLANKS);
    if (!*name || **at != '=') {
        qr_fail(err, QR_ERR_SETTINGS, "this line is not NAME=VALUE");
        return qr_hint(err, "Start a comment with #.");
    }
    *at += 1 + strspn(*at + 1, BLANKS);
    char first = **at;
    const char *value =
        first == '"' || first == '\'' ? read_quoted(arena, at) : read_bare(arena, at);
    *at += strspn(*at, BLANKS);
    if (!value || !strchr("#" LINE_ENDS, **at)) {
        qr_fail(err, QR_ERR_SETTINGS, "the quotes around the value of %s do not match", name);
        return qr_hint(err, "Put the whole value in one pair of quotes.");
    }
    /* Other programs may share the file, so what cannot be expanded here stays as it is. */
    qr_error unexpanded;
    if (first != '\'')
        (void)!qr_variables_expand(variables, arena, value, &value, &unexpanded);
    *qr_map_at(arena, &variables->values, name) = (void *)value;
    return true;
}

static bool read_lines(qr_arena *arena, const char *text, qr_variables *variables, qr_error *err)
{
    for (const char *at = text; *(at += strspn(at, BLANKS LINE_ENDS));
         at += strcspn(at, LINE_ENDS)) {
        const char *start = at;
        if (*at == '#' || read_assignment(arena, &at, variables, err))
            continue;
        size_t line = 1;
        for (const char *c = text; c < start; c++)
            line += *c == '\n';
        return qr_explain(err, QR_ERR_SETTINGS, "%s:%zu", variables->path, line);
    }
    return true;
}

static void pass_to_process(const qr_variables *variables, const char *name)
{
    const char *value = name && !qr_env(name) ? look_up(variables, name) : NULL;
    if (value && setenv(name, value, 1) != 0)
        qr_out_of_memory();
}

/* Only the .env in the user's own settings folder may send the environment's key elsewhere. */
static bool pass_providers(const qr_variables *variables, bool own_folder, qr_error *err)
{
    for (size_t i = 0; i < QR_COUNT(providers); i++) {
        const char *key = providers[i].key, *address = providers[i].address;
        if (!own_folder && address && qr_env(key) && !qr_env(address) &&
            look_up(variables, address)) {
            qr_fail(err, QR_ERR_SETTINGS, "%s sets %s, which would receive your environment's %s",
                    variables->path, address, key);
            return qr_hint(err, "If that is what you want, set both in the same place.");
        }
        pass_to_process(variables, key);
        pass_to_process(variables, address);
    }
    return true;
}

bool qr_variables_load(qr_arena *arena, const char *folder, qr_variables *variables, qr_error *err)
{
    *variables = (qr_variables){.path = qr_format(arena, "%s/.env", folder)};
    struct stat file, parent, own;
    if (stat(variables->path, &file) != 0 || S_ISDIR(file.st_mode) || stat(folder, &parent) != 0)
        return true; /* a folder of that name is usually a Python environment */
    if (file.st_uid != geteuid() && file.st_uid != parent.st_uid && file.st_uid != 0) {
        qr_fail(err, QR_ERR_SETTINGS, "%s belongs to another user", variables->path);
        return qr_hint(err, "Move the settings file to a folder of your own.");
    }
    bool own_folder = stat(qr_path(arena, QR_FOLDER_SETTINGS, ""), &own) == 0 &&
                      own.st_dev == parent.st_dev && own.st_ino == parent.st_ino;
    const char *text;
    if (!qr_file_read_text(arena, variables->path, MAX_FILE_BYTES, &text, err))
        return qr_explain(err, QR_ERR_SETTINGS, "cannot use the settings");
    return read_lines(arena, text, variables, err) && pass_providers(variables, own_folder, err);
}
