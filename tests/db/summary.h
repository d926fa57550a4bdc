/* summary.h: schemas as short text, for tests to compare. */
#pragma once

#include "files/fixture.h"

/* "id integer!, name text; key id; unique name; id -> other(id)", where ! is NOT NULL. */
const char *table_summary(fixture *f, const qr_table *table);
/* The names, with spaces between. */
const char *table_names(fixture *f, const qr_schema *schema);
/* The only table of that name. */
const qr_table *table_named(const qr_schema *schema, const char *name);

/* Each pair is an expression and its fixture_value. */
#define assert_values(f, ...)                                                \
    do {                                                                     \
        const char *pairs[][2] = {__VA_ARGS__};                              \
        for (size_t i = 0; i < QR_COUNT(pairs); i++)                         \
            assert_string_equal(fixture_value(f, pairs[i][0]), pairs[i][1]); \
    } while (0)
