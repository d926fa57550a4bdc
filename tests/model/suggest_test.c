/* suggest_test.c: the suggested model grows with the machine. */
#include "model/suggest.h"
#include "support/test.h"

#include <string.h>

static bool suggests(uint64_t memory_gib, uint64_t gpu_gib, const char *size)
{
    const qr_suggested_model *model = qr_model_suggest(
        (qr_hardware){.memory_bytes = memory_gib * QR_GIB, .gpu_bytes = gpu_gib * QR_GIB});
    return size ? model && strstr(model->spec, size) : !model;
}

static void the_best_model_that_fits_is_suggested(void **state)
{
    (void)state;
    assert_true(suggests(2, 0, NULL));
    assert_true(suggests(4, 0, "-1.5B-"));
    assert_true(suggests(8, 0, "-4B-"));
    assert_true(suggests(16, 0, "-7B-"));
    assert_true(suggests(8, 8, "-7B-"));
    assert_true(suggests(16, 2, "-7B-"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_best_model_that_fits_is_suggested)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
