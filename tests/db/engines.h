/* engines.h: what the conformance suite needs to know about each engine. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name;
    const char *variable; /* that names its server; NULL for files */
    /* The URL of an empty database that lasts as long as the arena. */
    const char *(*create)(qr_arena *arena, const char *variable);
    void (*load)(const char *url, const char *sql); /* one statement */
    const char *bytes_type, *bytes_literal;         /* for the bytes 00 ff */
    const char *timestamp_type, *double_type;
    /* Counts the other queries that the server is running in this database; NULL for files. */
    const char *running_sql;
    bool has_keys, estimates_cost, has_loose_types;
    bool is_slow; /* runs only when it is named */
} engine;

extern const engine engines[];
extern const size_t engine_count;
