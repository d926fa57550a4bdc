/* target.h: which database a name, a file or a URL stands for, and with which settings. */
#pragma once

#include "engine/engine.h"
#include "engine/saved.h"

typedef enum {
    QR_FROM_SETTINGS,
    QR_FROM_SAVED,
    QR_FROM_SAMPLE,
    QR_FROM_REQUEST, /* a file or a URL */
} qr_origin;

typedef struct {
    const char *name; /* as shown: never a secret */
    qr_origin origin;
    qr_db_options options;
    const qr_settings *settings;
    const qr_database_settings *configured; /* its part of the settings file, or NULL */
} qr_target;

/* Those of the settings file, then the saved ones; the sample alone while there are none. */
typedef struct {
    QR_LIST(qr_target) targets;
    const qr_target *usual; /* the default */
} qr_known;

qr_known qr_targets_known(const qr_config *config, qr_arena *arena, const qr_saved *saved);
/* By name alone; QR_ERR_NOT_FOUND offers the nearest. */
QR_CHECKED bool qr_target_named(const qr_config *config, qr_arena *arena, const qr_known *known,
                                const char *name, qr_target *target, qr_error *err);
/* A saved database, or one that is about to be, with what the settings file adds to it. */
qr_target qr_target_of_saved(const qr_config *config, const qr_saved_database *database);

/* A file or a URL that is also a known database takes that one's settings and roles. */
QR_CHECKED bool qr_target_find(const qr_config *config, qr_arena *arena, const qr_request *request,
                               qr_target *target, qr_error *err);
/* The settings of that database, or the general ones when it cannot be found. */
const qr_settings *qr_target_settings(const qr_config *config, qr_arena *arena,
                                      const qr_request *request);

/* The caller's role, or NULL for an unrestricted caller. Anything else is QR_ERR_POLICY. */
QR_CHECKED bool qr_target_role(const qr_target *target, qr_arena *arena, const qr_caller *caller,
                               const qr_role_settings **role, qr_error *err);
