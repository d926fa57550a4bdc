/* test.h: cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Fails the test with the error's own message. */
#define assert_ok(call, err)                                             \
    do {                                                                 \
        if (!(call))                                                     \
            fail_msg("%s: %s", qr_code_name((err).code), (err).message); \
    } while (0)

#define assert_fails(call, err, expected_code)                                      \
    do {                                                                            \
        assert_false(call);                                                         \
        assert_string_equal(qr_code_name((err).code), qr_code_name(expected_code)); \
    } while (0)
