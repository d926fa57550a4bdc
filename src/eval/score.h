/* score.h: judges one answer against its case's references. */
#pragma once

#include "engine/source.h"
#include "eval/cases.h"

/* The difficulty of the case's first reference, 1 to 5; 0 when it has none that the guard accepts.
 */
int qr_case_level(const qr_source *source, const qr_case *item);

/* Adds the marks of summary.h to `score`. Fails when a reference cannot be run in full: the case
 * is then neither right nor wrong. */
QR_CHECKED bool qr_score(qr_source *source, const qr_case *item, const qr_answer *answer,
                         json_t *score, qr_error *err);
