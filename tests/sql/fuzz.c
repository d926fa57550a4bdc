/* fuzz.c: a libFuzzer target. In every dialect, no text may crash the front end, and whatever it
 * prints must print as itself. docs/sql.md says how to run it. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static qr_arena schemas = {.limit_bytes = QR_MIB};
    static qr_view views[DIALECT_COUNT];
    qr_arena arena = qr_arena_make(QR_GIB);
    const char *sql = qr_copy_bytes(&arena, (const char *)bytes, length);
    for (size_t i = 0; i < DIALECT_COUNT; i++) {
        if (!views[i].schema)
            views[i] = shop_view(&schemas, all_dialects[i]);
        qr_error err;
        if (!check_fixed_point(&arena, &views[i], sql, &err)) {
            (void)fprintf(stderr, "%s: %s\n", all_dialects[i]->name, err.message);
            abort();
        }
    }
    qr_arena_release(&arena);
    return 0;
}
