/* state.h: the inside of an engine, for its own files. */
#pragma once

#include "engine/source.h"
#include "engine/target.h"

struct qr_engine {
    qr_arena arena; /* not allocated from once the engine is open */
    qr_config config;
    qr_shelf *models;
    qr_shelf *databases;    /* connections, schemas, views and catalogs */
    atomic_uint generation; /* raised to have schemas and catalogs read again */
};

typedef struct {
    qr_db *db;
    const char *typed_password; /* what the person gave when asked, or NULL */
    double opened_ms;
} qr_connection;

struct qr_opened {
    qr_target target;
    const qr_connection *connection;
    qr_loan view, catalog; /* the second only once it is asked for */
    const char *view_key;
    const char *data_version;
};

/* qr_source_open, for a database that has been found already. */
QR_CHECKED bool qr_source_open_target(qr_engine *engine, qr_arena *arena, const qr_request *request,
                                      const qr_target *target, qr_source *source, qr_error *err);
/* The request's stop, with the time limit for one query. */
qr_stop qr_source_stop(const qr_source *source);
/* qr_source_catalog, learning everything afresh. */
QR_CHECKED bool qr_source_learn(qr_source *source, qr_catalog **catalog, qr_error *err);
