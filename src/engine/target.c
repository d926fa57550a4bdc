/* target.c: from what the person typed to a database's address, settings and role. */
#include "engine/target.h"

#include "engine/sample.h"

#include <string.h>
#include <unistd.h>

const char *qr_url_shown(qr_arena *arena, const char *url)
{
    const char *password;
    return qr_db_url_redact(arena, url, &password);
}

static const qr_database_settings *configured_as(const qr_config *config, const char *name)
{
    QR_EACH (database, config->databases)
        if (qr_equal(database->name, name))
            return database;
    return NULL;
}

static qr_target make_target(const qr_config *config, const char *name, qr_origin origin,
                             const char *url)
{
    const qr_database_settings *configured =
        origin == QR_FROM_REQUEST ? NULL : configured_as(config, name);
    const qr_settings *settings = configured ? configured->settings : config->general;
    qr_db_options options = {
        .url = url,
        .host = qr_setting_text(settings, "host"),
        .port = qr_setting_text(settings, "port"),
        .user = qr_setting_text(settings, "user"),
        .password = qr_setting_text(settings, "password"),
        .database = qr_setting_text(settings, "database"),
        .schemas = qr_setting_list(settings, "schemas"),
        .exclude = qr_setting_list(settings, "exclude"),
        .time_zone = qr_setting_text(settings, "time_zone"),
    };
    return (qr_target){name, origin, options, settings, configured};
}

qr_target qr_target_of_saved(const qr_config *config, const qr_saved_database *database)
{
    qr_target target = make_target(config, database->name, QR_FROM_SAVED, database->url);
    if (!target.options.password)
        target.options.password = database->password;
    if (!target.options.schemas.count)
        target.options.schemas = database->schemas;
    return target;
}

static qr_target sample_target(const qr_config *config, qr_arena *arena)
{
    return make_target(config, QR_SAMPLE_NAME, QR_FROM_SAMPLE, qr_sample_path(arena));
}

static const qr_target *known_as(const qr_known *known, const char *name)
{
    QR_EACH (target, known->targets)
        if (qr_equal(target->name, name))
            return target;
    return NULL;
}

qr_known qr_targets_known(const qr_config *config, qr_arena *arena, const qr_saved *saved)
{
    qr_known known = {0};
    QR_EACH (database, config->databases) {
        const char *url = qr_setting_text(database->settings, "url");
        /* Without a URL, the entry only adds to a database that is saved, or will be. */
        if (url || (database->problem && !qr_saved_find(saved, database->name)))
            QR_PUSH(arena, known.targets,
                    make_target(config, database->name, QR_FROM_SETTINGS,
                                url ? qr_db_url_anchor(arena, url, config->folder) : NULL));
    }
    QR_EACH (database, saved->databases)
        if (!known_as(&known, database->name))
            QR_PUSH(arena, known.targets, qr_target_of_saved(config, database));
    if (!known.targets.count)
        QR_PUSH(arena, known.targets, sample_target(config, arena));
    const qr_target *chosen = known_as(&known, saved->default_name);
    known.usual = chosen ? chosen : known.targets.items;
    return known;
}

static bool fail_without_url(const qr_config *config, const char *name, qr_error *err)
{
    qr_fail(err, QR_ERR_SETTINGS, "the database \"%s\" in %s has no url", name, config->path);
    return qr_hint(err, "Give it one (beside host and user, \"postgresql://\" is enough), or save "
                        "one with \"querent add\".");
}

bool qr_target_named(const qr_config *config, qr_arena *arena, const qr_known *known,
                     const char *name, qr_target *target, qr_error *err)
{
    const qr_target *found = known_as(known, name);
    if (found || qr_equal(name, QR_SAMPLE_NAME)) {
        *target = found ? *found : sample_target(config, arena);
        return true;
    }
    if (configured_as(config, name))
        return fail_without_url(config, name, err);
    qr_strings names = {0};
    QR_EACH (other, known->targets)
        QR_PUSH(arena, names, other->name);
    qr_fail(err, QR_ERR_NOT_FOUND, "there is no database named \"%s\"", qr_url_shown(arena, name));
    const char *nearest = qr_nearest(name, names);
    return nearest
               ? qr_hint(err, "Did you mean \"%s\"?", nearest)
               : qr_hint(err, "\"querent list\" shows the names, and \"querent add\" saves one.");
}

static const qr_role_settings *role_named(const qr_target *target, const char *name)
{
    if (target->configured)
        QR_EACH (role, target->configured->roles)
            if (qr_equal(role->name, name))
                return role;
    return NULL;
}

/* Gives a file or URL the settings of the known database that it is: one with the role, if any. */
static bool adopt_settings(const qr_known *known, qr_arena *arena, const char *role,
                           qr_target *target, qr_error *err)
{
    const char *identity = NULL;
    const qr_target *twin = NULL;
    QR_EACH (other, known->targets) {
        if (!other->options.url || (twin && !role_named(other, role)))
            continue;
        identity = identity ? identity : qr_db_identity(arena, &target->options);
        if (!identity || !qr_equal(identity, qr_db_identity(arena, &other->options)))
            continue;
        if (twin && role_named(twin, role)) {
            qr_fail(err, QR_ERR_POLICY, "%s is both \"%s\" and \"%s\", which each have this role",
                    target->name, twin->name, other->name);
            return qr_hint(err, "Give one of the two names instead.");
        }
        twin = other;
    }
    if (twin) {
        target->settings = twin->settings;
        target->configured = twin->configured;
        target->options.schemas = twin->options.schemas;
        target->options.exclude = twin->options.exclude;
        target->options.time_zone = twin->options.time_zone;
    }
    return true;
}

bool qr_target_find(const qr_config *config, qr_arena *arena, const qr_request *request,
                    qr_target *target, qr_error *err)
{
    qr_saved saved;
    if (!qr_saved_read(arena, &saved, err))
        return false;
    qr_known known = qr_targets_known(config, arena, &saved);
    const char *given = request->database;
    if (!given) {
        /* Settings that describe a database must not lead to answers from the sample. */
        QR_EACH (database, config->databases)
            if (known.usual->origin == QR_FROM_SAMPLE && !qr_equal(database->name, QR_SAMPLE_NAME))
                return fail_without_url(config, database->name, err);
        *target = *known.usual;
        return true;
    }
    if (qr_target_named(config, arena, &known, given, target, err))
        return true;
    if (err->code != QR_ERR_NOT_FOUND || (!strpbrk(given, "/.:") && access(given, F_OK) != 0))
        return false;
    *target = make_target(config, qr_url_shown(arena, given), QR_FROM_REQUEST, given);
    return adopt_settings(&known, arena, request->caller.role, target, err);
}

const qr_settings *qr_target_settings(const qr_config *config, qr_arena *arena,
                                      const qr_request *request)
{
    qr_target target;
    qr_error unfound;
    return qr_target_find(config, arena, request, &target, &unfound) ? target.settings
                                                                     : config->general;
}

bool qr_target_role(const qr_target *target, qr_arena *arena, const qr_caller *caller,
                    const qr_role_settings **role, qr_error *err)
{
    *role = role_named(target, caller->role);
    if (*role || (!caller->role && caller->unrestricted))
        return true;
    if (!caller->role)
        return qr_fail(err, QR_ERR_POLICY, "the caller has no role");
    qr_strings names = {0};
    if (target->configured)
        QR_EACH (other, target->configured->roles)
            QR_PUSH(arena, names, other->name);
    qr_fail(err, QR_ERR_POLICY, "the database \"%s\" has no role \"%s\"", target->name,
            caller->role);
    const char *nearest = qr_nearest(caller->role, names);
    return nearest ? qr_hint(err, "Did you mean \"%s\"?", nearest)
                   : qr_hint(err, "Define it under the database's \"roles\" in the settings file.");
}
