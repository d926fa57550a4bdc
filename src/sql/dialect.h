/* dialect.h: how each engine spells SQL, as data. Shared code asks what a dialect can do, never
 * which one it is. */
#pragma once

#include "base/text.h"

typedef struct qr_dialect {
    const char *name; /* as people and models know it: "SQLite", "PostgreSQL", ... */
} qr_dialect;

extern const qr_dialect qr_dialect_sqlite, qr_dialect_postgres, qr_dialect_mysql, qr_dialect_duckdb,
    qr_dialect_trino;

/* A name, quoted only where the dialect needs it. */
void qr_put_name(qr_buffer *out, const qr_dialect *dialect, const char *name);
/* A string literal. */
void qr_put_string(qr_buffer *out, const qr_dialect *dialect, const char *text);
