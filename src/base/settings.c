/* settings.c: the table of settings, and values checked against it. */
#include "base/settings.h"

#include "base/files.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const qr_setting qr_setting_table[] = {
    {"model", QR_SETTING_TEXT, NULL, "The model that writes SQL, in any form that --model takes."},
    {"embedder", QR_SETTING_TEXT, NULL,
     "The model that helps to find tables in a large schema; none for words alone."},
    {"max_rows", QR_SETTING_INTEGER, "1000", "The most rows in a result.", .least = 1, .most = 1e9},
    {"max_result_mib", QR_SETTING_INTEGER, "32", "The most MiB of values in a result.", .least = 1,
     .most = 256},
    {"timeout", QR_SETTING_NUMBER, "30", "Seconds that each query may take.", .least = 0.001,
     .most = 86400},
    {"schema_check_seconds", QR_SETTING_NUMBER, "30",
     "How often a running querent reads a server's schema again.", .least = 0.001},
    {"time_zone", QR_SETTING_ZONE, NULL,
     "The zone of connections and of \"today\", such as Europe/Paris."},
    {"week_start", QR_SETTING_CHOICE, "monday", "The first day of a week.",
     "monday|tuesday|wednesday|thursday|friday|saturday|sunday"},

    {"ask.effort", QR_SETTING_CHOICE, "normal", "How much time to trade for accuracy.",
     "low|normal|high"},
    {"ask.share_values", QR_SETTING_FLAG, "true",
     "False keeps all row values out of prompts to hosted models."},
    {"ask.prompt", QR_SETTING_TEXT, NULL,
     "few-shot, zero-shot, reasoning or a prompt file; by default chosen for the model."},
    {"ask.examples", QR_SETTING_TEXT, NULL,
     "A case file whose most similar questions are shown to the model."},
    {"ask.corrections", QR_SETTING_INTEGER, "3", "How often an error may go back to the model.",
     .most = 3},
    {"ask.max_tokens", QR_SETTING_INTEGER, NULL, "The most tokens in a reply, besides thinking.",
     .least = 1, .most = 32768},
    {"ask.model_timeout", QR_SETTING_NUMBER, "600", "Seconds that each reply may take.",
     .least = 0.001, .most = 86400},
    {"ask.schema_tokens", QR_SETTING_INTEGER, NULL,
     "The most tokens of schema in a prompt; by default chosen for the model.", .least = 1,
     .most = 1e6},
    {"ask.linker", QR_SETTING_CHOICE, "search", "What picks the tables when not all of them fit.",
     "search|model"},
    {"ask.steer", QR_SETTING_CHOICE, "auto",
     "Whether a local model is steered as it writes; auto means small ones.", "auto|always|never"},
    {"ask.fit", QR_SETTING_FLAG, "true",
     "Steer and rank by how a query fits the question's words."},
    {"ask.match_values", QR_SETTING_FLAG, "true",
     "Look the question's words up among stored values."},
    {"ask.sample_values", QR_SETTING_FLAG, "true", "Show typical values beside columns."},
    {"ask.revise", QR_SETTING_FLAG, "true", "Try small edits that fit the question better."},
    {"ask.repair", QR_SETTING_FLAG, "true", "Mend a query before asking the model to."},

    {"url", QR_SETTING_TEXT, NULL, "A URL, a file or a folder.", .database_only = true},
    {"host", QR_SETTING_TEXT, NULL, "Replaces the URL's host.", .database_only = true},
    {"port", QR_SETTING_INTEGER, NULL, "Replaces the URL's port.", .least = 1, .most = 65535,
     .database_only = true},
    {"user", QR_SETTING_TEXT, NULL, "Replaces the URL's user.", .database_only = true},
    {"password", QR_SETTING_TEXT, NULL, "Replaces the URL's password.", .database_only = true},
    {"database", QR_SETTING_TEXT, NULL, "Replaces the URL's database.", .database_only = true},
    {"schemas", QR_SETTING_LIST, NULL, "The schemas to use, instead of all that can be read.",
     .database_only = true},
    {"exclude", QR_SETTING_LIST, NULL, "Tables to leave out; * is a wildcard.",
     .database_only = true},
    {"functions", QR_SETTING_LIST, NULL, "Functions to allow beside the dialect's own.",
     .database_only = true},
};
const size_t qr_setting_count = QR_COUNT(qr_setting_table);

struct qr_settings {
    qr_strings values[QR_COUNT(qr_setting_table)];
};

qr_settings *qr_settings_make(qr_arena *arena, const qr_settings *below)
{
    qr_settings *settings = QR_NEW(arena, qr_settings);
    if (below)
        *settings = *below;
    return settings;
}

const qr_setting *qr_setting_find(const char *name)
{
    for (size_t i = 0; i < qr_setting_count; i++)
        if (qr_equal(qr_setting_table[i].name, name))
            return &qr_setting_table[i];
    return NULL;
}

qr_strings qr_setting_list(const qr_settings *settings, const char *name)
{
    const qr_setting *setting = qr_setting_find(name);
    assert(setting && "every setting is in the table");
    return settings->values[setting - qr_setting_table];
}

const char *qr_setting_text(const qr_settings *settings, const char *name)
{
    qr_strings value = qr_setting_list(settings, name);
    return value.count ? value.items[0] : qr_setting_find(name)->usual;
}

double qr_setting_number(const qr_settings *settings, const char *name)
{
    const char *text = qr_setting_text(settings, name);
    return text ? strtod(text, NULL) : 0;
}

bool qr_setting_flag(const qr_settings *settings, const char *name)
{
    return qr_equal(qr_setting_text(settings, name), "true");
}

static bool is_one_of(qr_arena *arena, const char *word, const char *choices)
{
    return !strchr(word, '|') &&
           strstr(qr_format(arena, "|%s|", choices), qr_format(arena, "|%s|", word));
}

/* These give the value in its usual spelling, or NULL. */

static const char *as_flag(qr_arena *arena, const char *word)
{
    if (is_one_of(arena, word, "true|yes|on|1"))
        return "true";
    return is_one_of(arena, word, "false|no|off|0") ? "false" : NULL;
}

static const char *as_number(const qr_setting *setting, const char *word)
{
    const char *allowed = setting->type == QR_SETTING_INTEGER ? "+-0123456789" : "+-0123456789.e";
    char *end;
    double number = strtod(word, &end);
    bool valid = *word && !*end && !word[strspn(word, allowed)] && isfinite(number) &&
                 number >= setting->least && (!setting->most || number <= setting->most);
    return valid ? word : NULL;
}

/* The C library takes a zone that it does not know for UTC, and says nothing. */
static const char *as_zone(qr_arena *arena, const char *name)
{
    const char *folder = qr_env("TZDIR") ? qr_env("TZDIR") : "/usr/share/zoneinfo";
    struct stat file;
    bool known = !strchr(name, '.') && stat(qr_format(arena, "%s/%s", folder, name), &file) == 0 &&
                 S_ISREG(file.st_mode);
    return known || !*name ? name : NULL;
}

static const char *checked(qr_arena *arena, const qr_setting *setting, const char *text)
{
    const char *word = qr_lower(arena, qr_trim(arena, text));
    switch (setting->type) {
    case QR_SETTING_CHOICE:
        return is_one_of(arena, word, setting->choices) ? word : NULL;
    case QR_SETTING_FLAG:
        return as_flag(arena, word);
    case QR_SETTING_INTEGER:
    case QR_SETTING_NUMBER:
        return as_number(setting, word);
    case QR_SETTING_ZONE:
        return as_zone(arena, text);
    case QR_SETTING_TEXT:
    case QR_SETTING_LIST:
        break;
    }
    return text;
}

static const char *expectation(qr_arena *arena, const qr_setting *setting)
{
    if (setting->type == QR_SETTING_CHOICE)
        return qr_format(arena, "one of %s", setting->choices);
    if (setting->type == QR_SETTING_FLAG)
        return "true or false";
    if (setting->type == QR_SETTING_ZONE)
        return "the exact name of a time zone";
    const char *kind = setting->type == QR_SETTING_INTEGER ? "a whole number" : "a number";
    return setting->most
               ? qr_format(arena, "%s from %.15g to %.15g", kind, setting->least, setting->most)
               : qr_format(arena, "%s of at least %.15g", kind, setting->least);
}

bool qr_settings_set(qr_settings *settings, qr_arena *arena, const qr_setting *setting,
                     qr_strings value, qr_error *err)
{
    qr_strings kept = {0};
    QR_EACH (text, value) {
        const char *usual_spelling = checked(arena, setting, *text);
        if (!usual_spelling) {
            qr_fail(err, QR_ERR_SETTINGS, "%s must be %s", setting->name,
                    expectation(arena, setting));
            return qr_hint(err, "Correct it. %s", setting->help);
        }
        if (*usual_spelling)
            QR_PUSH(arena, kept, qr_copy(arena, usual_spelling));
    }
    settings->values[setting - qr_setting_table] = kept;
    return true;
}
