/* company.h: a small database, a role, and the copy that the role should seem to be using.
 *
 * Which rows the copy keeps is worked out in C, with no help from the code under test. Every row
 * that it leaves out has the largest integer as its `amount`, so `abs(-amount - 1)` fails if it is
 * ever evaluated there.
 */
#pragma once

#include "sql/policy.h"

typedef enum {
    WHOLE_DATABASE,
    FILTERED_COPY
} company_part;

/* A table or view of the copy. Columns called "name" hold text, and all others integers. */
typedef struct {
    const char *name;
    const char *columns[6];
} company_relation;

extern const company_relation company_relations[];
extern const size_t company_relation_count;

qr_role company_role(qr_arena *arena);
qr_pairs company_attributes(qr_arena *arena);

/* The statements that make it, in SQL that every engine takes. */
qr_strings company_statements(qr_arena *arena, company_part part, bool with_keys);
/* For an engine that has no keys of its own. */
void company_add_keys(qr_arena *arena, qr_schema *schema);
