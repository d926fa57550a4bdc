/* cases.h: questions with their reference queries, as a case file gives them. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *id, *question;
    const char *database; /* or NULL */
    const char *hint;     /* or NULL */
    qr_strings sql;       /* matching any one is right; with none, declining is */
    qr_strings tags;
} qr_case;
typedef QR_LIST(qr_case) qr_cases;

/* Refuses the whole file, naming the line, when any case is malformed. */
QR_CHECKED bool qr_cases_read(qr_arena *arena, const char *path, qr_cases *cases, qr_error *err);
/* Keeps `count` cases, in their order. Which ones depends on the seed and the ids alone. */
void qr_cases_sample(qr_arena *arena, qr_cases *cases, size_t count, size_t seed);
