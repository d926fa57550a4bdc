/* server.h: what the PostgreSQL and MySQL drivers share. */
#pragma once

#include "db/driver.h"

/* How long a stopped query gets to be cancelled before its connection is simply closed. */
#define QR_CANCEL_GRACE_MS 500

/* The poll events that came, or 0 once `stop` is due. */
int qr_socket_wait(int socket, int events, qr_stop stop);
/* For the server's own timer: at least 1, or 0 when there is no deadline. */
long qr_stop_left_ms(qr_stop stop);
/* A row cap as a LIMIT, which must let one more row through to show that there are more. */
long long qr_rows_to_fetch(const qr_rows *rows);

/* A schema as three listings, a query each. Every row starts with an id for its table. */
typedef struct {
    qr_result tables, columns, keys;
    /* Sets a column's type and labels, from its row. */
    void (*read_type)(qr_arena *arena, const qr_value *row, qr_column *column);
} qr_listings;

/* A table's kind is a qr_table_kind. */
enum {
    QR_LISTED_ID,
    QR_TABLE_SCHEMA,
    QR_TABLE_NAME,
    QR_TABLE_KIND,
    QR_TABLE_COMMENT,
    QR_TABLE_ROWS,
    QR_TABLE_FIELDS
};
/* In each table's order. Not null is 0 or 1. */
enum {
    QR_COLUMN_NAME = 1,
    QR_COLUMN_TYPE,
    QR_COLUMN_NOT_NULL,
    QR_COLUMN_COMMENT,
    QR_COLUMN_GENERATION,
    QR_COLUMN_FIELDS
};
/* A row for each column of a key, with positions from 1. Kinds are "primary", "unique" and
 * "foreign". */
enum {
    QR_KEY_KIND = 1,
    QR_KEY_POSITION,
    QR_KEY_COLUMN,
    QR_KEY_PARENT_SCHEMA,
    QR_KEY_PARENT_TABLE,
    QR_KEY_PARENT_COLUMN
};

/* Adds the wanted tables that have columns, and gives them by id. */
qr_map qr_listings_read(const qr_call *call, const qr_listings *listings, qr_progress progress,
                        qr_schema *schema);
