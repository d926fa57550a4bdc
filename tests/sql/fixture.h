/* fixture.h: a small shop's schema in every dialect, and the promise that printing must keep. */
#pragma once

#include "sql/guard.h"

enum {
    DIALECT_COUNT = 5
};
extern const qr_dialect *const all_dialects[DIALECT_COUNT];

qr_view shop_view(qr_arena *arena, const qr_dialect *dialect);

/* Fails when `sql` parses but its printed form does not print as itself, or when the guard
 * accepts it but would change or refuse what it printed. */
QR_CHECKED bool check_fixed_point(qr_arena *arena, const qr_view *view, const char *sql,
                                  qr_error *err);
