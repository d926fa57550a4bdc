/* import_model.c: import a safetensors folder at a chosen precision, for tests and benchmarks. */
#include "base/text.h"
#include "model/import/import.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const char *const names[] = {
        [QR_WEIGHTS_USUAL] = "usual", [QR_WEIGHTS_Q4_K_M] = "Q4_K_M", [QR_WEIGHTS_Q4_0] = "Q4_0",
        [QR_WEIGHTS_Q8_0] = "Q8_0",   [QR_WEIGHTS_F16] = "F16",       [QR_WEIGHTS_F32] = "F32"};
    qr_weights weights = 0;
    while (argc == 4 && weights < QR_COUNT(names) && !qr_equal(names[weights], argv[3]))
        weights++;
    if (argc != 4 || weights == QR_COUNT(names)) {
        fputs("usage: import_model FOLDER FILE.gguf usual|Q4_K_M|Q4_0|Q8_0|F16|F32\n", stderr);
        return 2;
    }

    qr_arena arena = qr_arena_make(QR_GIB);
    qr_import_job job = {.folder = argv[1], .name = argv[1], .path = argv[2], .weights = weights};
    qr_error err;
    bool ok = qr_import(&arena, &job, &err);
    if (!ok)
        fprintf(stderr, "%s: %s\n", qr_code_name(err.code), err.message);
    qr_arena_release(&arena);
    return !ok;
}
