/* fixture.h: a folder, an arena and a database for each test, all gone afterwards. */
#pragma once

#include "base/files.h"
#include "db/db.h"
#include "support/test.h"

#include <string.h>

typedef struct {
    qr_arena arena;
    char folder[256]; /* QUERENT_HOME is inside it */
    qr_db *db;
    qr_error err;
    qr_buffer notices; /* of fixture_describe, one a line */
} fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

const char *fixture_path(fixture *f, const char *name);
/* Gives the file's path. */
const char *fixture_write(fixture *f, const char *name, const char *text);
/* Closes the database that was open. Its time zone is UTC. */
bool fixture_open(fixture *f, const char *url);
qr_schema fixture_describe(fixture *f);
bool fixture_query(fixture *f, const char *sql, qr_limits limits, qr_result *result);
/* The rows, one a line, with " | " between values. */
const char *fixture_rows(fixture *f, const char *sql);
/* One value, as "type: text". */
const char *fixture_value(fixture *f, const char *expression);

/* Each line of the file is a query that gives the same rows as written and as the guard prints it.
 */
void fixture_compare_with_guard(fixture *f, const char *file);

#define assert_contains(text, part)                      \
    do {                                                 \
        if (!strstr(text, part))                         \
            fail_msg("\"%s\" lacks \"%s\"", text, part); \
    } while (0)
