/* fixture.h: a real SQLite database and its catalog, in a folder of the test's own. */
#pragma once

#include "base/files.h"
#include "catalog/catalog.h"
#include "support/test.h"

#include <string.h>

typedef struct {
    qr_arena arena;
    qr_error err;
    const char *path; /* or a server's URL */
    /* How the next open_catalog opens it. */
    const qr_role *role;
    qr_pairs attributes;
    const char *embedder;
    bool refresh;
    /* What the last one gave. */
    qr_arena *opened;
    qr_schema schema;
    qr_view view;
    qr_db *db;
    qr_catalog *catalog;
    qr_progress progress; /* counts `steps` and collects `notices` */
    size_t steps;
    qr_buffer notices;
} fixture;

int set_up(void **state);
int tear_down(void **state);
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* Changes the database, as its owner would. */
void execute(fixture *f, const char *sql);
/* Connects and reads the schema and the view afresh. */
void read_schema(fixture *f);
bool try_catalog(fixture *f, qr_stop stop);
void open_catalog(fixture *f);
/* execute, then open_catalog. */
fixture *given(void **state, const char *sql);

const qr_table *table_named(const fixture *f, const char *name);
/* `column` may be NULL. */
const qr_profile *profile_of(const fixture *f, const char *table, const char *column);
/* The matches as "table.column=value", best first, with "; " between them. */
const char *matched(fixture *f, const char *question);
/* The ranked tables' names, with spaces between them. */
const char *ranked(fixture *f, const char *question, size_t top);
/* "present", "spelled X", "near X, Y" or "absent". */
const char *looked_up(fixture *f, const char *table, const char *column, const char *value);

#define assert_holds(text, part)                                       \
    do {                                                               \
        const char *whole_text = (text);                               \
        if (!strstr(whole_text, part))                                 \
            fail_msg("\"%s\" does not hold \"%s\"", whole_text, part); \
    } while (0)

/* scripted.c stands in for the model layer. The model gives these replies and then fails; the
 * embedder knows a few synonyms, and fails when its name is "missing". */
typedef struct {
    qr_strings replies;
    bool cut_off;
    qr_buffer prompts;
    size_t generated;
    qr_buffer embedded_texts; /* collected when it has an arena */
} script;
extern script scripted;
