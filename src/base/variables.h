/* variables.h: the environment and a .env file, for ${VARIABLE} in settings.
 *
 * Only the .env beside the settings file is read, never one in the working folder, and only
 * providers' keys and addresses pass from it to the process. So a folder that someone else
 * prepared can neither redirect querent nor make it load code.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"

typedef struct {
    const char *path; /* of the .env file, which need not exist */
    qr_map values;    /* from that file; the environment wins over them */
} qr_variables;

/* Reads the .env file in `folder`. It changes the environment: call it before starting threads. */
QR_CHECKED bool qr_variables_load(qr_arena *arena, const char *folder, qr_variables *variables,
                                  qr_error *err);

/* Replaces ${NAME} and ${NAME:-FALLBACK}; $${ stands for ${. What a variable holds is not expanded
 * again, and an empty one counts as unset, which is QR_ERR_NOT_FOUND. */
QR_CHECKED bool qr_variables_expand(const qr_variables *variables, qr_arena *arena,
                                    const char *text, const char **expanded, qr_error *err);
