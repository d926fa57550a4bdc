/* sample.h: reading a bounded part of a table, always through the caller's view. */
#pragma once

#include "catalog/internal.h"

typedef struct {
    qr_columns columns; /* those that were read: no bytes, and no passwords */
    QR_LIST(qr_value *) rows;
    bool whole; /* these are all the rows */
} qr_sample;

/* About `max_rows` rows, spread over the table where that is cheap. */
QR_CHECKED bool qr_sample_table(const qr_catalog *catalog, qr_arena *arena, const qr_table *table,
                                size_t max_rows, qr_stop stop, qr_sample *sample, qr_error *err);

/* Guards `sql` with the catalog's view and runs it. */
QR_CHECKED bool qr_sample_query(const qr_catalog *catalog, qr_arena *arena, const char *sql,
                                size_t max_rows, qr_stop stop, qr_result *result, qr_error *err);
/* Text that changes whenever the view's rules for this table do. */
const char *qr_sample_filter(qr_arena *arena, const qr_view *view, const qr_table *table);

const char *qr_sql_name(qr_arena *arena, const qr_view *view, const char *name);
const char *qr_sql_table(qr_arena *arena, const qr_view *view, const qr_table *table);
