/* generate.h: random queries on the company database. */
#pragma once

#include "base/text.h"

typedef struct {
    bool full_joins;
    bool lateral_joins;
    bool inner_withs; /* MariaDB misreads names in these, and can crash */
} sql_features;

/* A query whose rows do not depend on the plan, with `@` for the name of the schema. A few name
 * something hidden. */
const char *generate_query(qr_arena *arena, sql_features features, uint64_t seed);
