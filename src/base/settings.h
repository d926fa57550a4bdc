/* settings.h: the user's settings, checked against one table of names, types and defaults.
 *
 * The command line wins over a database's own settings, those over the file's general ones, and
 * those over the defaults.
 */
#pragma once

#include "base/json.h"

#define QR_SETTINGS_FILE "settings.yaml" /* in QR_FOLDER_SETTINGS */

typedef struct qr_settings qr_settings;

/* By dotted name, such as "ask.effort". A name that is not in the table is a programming error. */
const char *qr_setting_text(const qr_settings *settings, const char *name); /* NULL when unset */
double qr_setting_number(const qr_settings *settings, const char *name);
bool qr_setting_flag(const qr_settings *settings, const char *name);
qr_strings qr_setting_list(const qr_settings *settings, const char *name);

typedef struct {
    const char *name;
    qr_pairs rows;
    qr_strings hide, show;
} qr_role_settings;

typedef struct {
    const char *name;
    const qr_settings *settings;
    QR_LIST(qr_role_settings) roles;
    /* Not NULL when a variable that it needs is unset: only this database cannot be used. */
    const qr_error *problem;
} qr_database_settings;

/* Everything that a settings file says. */
typedef struct {
    const char *path;   /* the file need not exist */
    const char *folder; /* absolute: relative paths in the file start here */
    const qr_settings *general;
    QR_LIST(qr_database_settings) databases; /* in the file's order */
} qr_config;

/* `path` NULL is the usual file. Faults in a file are QR_ERR_SETTINGS, with the line, and faults in
 * `overrides` are QR_ERR_USAGE. Reads the .env file too: see variables.h. */
QR_CHECKED bool qr_config_load(qr_arena *arena, const char *path, qr_pairs overrides,
                               qr_config *config, qr_error *err);

typedef enum {
    QR_SETTING_TEXT,
    QR_SETTING_CHOICE,
    QR_SETTING_FLAG,
    QR_SETTING_INTEGER,
    QR_SETTING_NUMBER,
    QR_SETTING_ZONE,
    QR_SETTING_LIST,
} qr_setting_type;

/* A line of the table. */
typedef struct {
    const char *name;
    qr_setting_type type;
    const char *usual; /* the default, or NULL */
    const char *help;
    const char *choices; /* "low|normal|high" */
    double least, most;  /* of a number; no upper bound when `most` is 0 */
    bool database_only;
} qr_setting;

extern const qr_setting qr_setting_table[];
extern const size_t qr_setting_count;

/* New settings, in which whatever is not set comes from `below` (NULL for the defaults). */
qr_settings *qr_settings_make(qr_arena *arena, const qr_settings *below);
/* NULL when the table has no such name. */
const qr_setting *qr_setting_find(const char *name);
/* Checks the value against the table: one text, or any number for a list. */
QR_CHECKED bool qr_settings_set(qr_settings *settings, qr_arena *arena, const qr_setting *setting,
                                qr_strings value, qr_error *err);
