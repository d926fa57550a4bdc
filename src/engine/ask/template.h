/* template.h: prompt files, in the format that docs/prompts.md describes. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *version;
    const char *system, *question, *correction;
    qr_pairs examples; /* a question, then its reply */
} qr_template;

/* `name` is a built-in prompt's, or a file's path. */
QR_CHECKED bool qr_template_load(qr_arena *arena, const char *name, qr_template *template,
                                 qr_error *err);
/* Replaces each {{name}}, once, so that values stay text. A line whose variables are all empty is
 * dropped. Gives NULL when a variable has no value, with its name in `missing` (may be NULL). */
const char *qr_template_fill(qr_arena *arena, const char *text, qr_pairs variables,
                             const char **missing);
