/* schema.h: what a database holds, as plain data. Drivers fill it; everything above reads it. */
#pragma once

#include "base/map.h"
#include "sql/dialect.h"

/* The family of a column or a value, the same on every engine. */
typedef enum {
    QR_TYPE_UNKNOWN,
    QR_TYPE_BOOLEAN,
    QR_TYPE_INTEGER,
    QR_TYPE_DECIMAL,
    QR_TYPE_FLOAT,
    QR_TYPE_TEXT, /* enums too */
    QR_TYPE_BYTES,
    QR_TYPE_DATE,
    QR_TYPE_TIME,
    QR_TYPE_TIMESTAMP,
    QR_TYPE_TIMESTAMP_TZ,
    QR_TYPE_INTERVAL,
    QR_TYPE_UUID,
    QR_TYPE_JSON,
    QR_TYPE_ARRAY,
} qr_type;

typedef struct {
    const char *name;
    const char *declared_type; /* as the database spells it; may be "" */
    qr_type type;
    bool not_null;
    const char *comment;    /* or NULL */
    const char *generation; /* a generated column's expression ("" when unreadable), or NULL */
    qr_strings labels;      /* of an enum */
} qr_column;

typedef struct {
    qr_strings columns;
    const char *parent_schema, *parent_table; /* spelled as the parent's qr_table spells them */
    qr_strings parent_columns;                /* as many as `columns` */
    bool inferred;                            /* guessed from names and types, not declared */
} qr_foreign_key;

typedef enum {
    QR_TABLE, /* a partitioned table is one table; its partitions are not listed */
    QR_VIEW,
    QR_MATERIALISED_VIEW,
} qr_table_kind;

typedef struct {
    const char *schema; /* never NULL: "main" in SQLite, the database's name in MySQL */
    const char *name;
    qr_table_kind kind;
    const char *comment;    /* or NULL */
    const char *definition; /* a view's query, without CREATE VIEW; NULL when unreadable */
    int64_t row_estimate;   /* -1 when unknown */
    QR_LIST(qr_column) columns;
    bool partly_readable; /* it may have other columns, which the account cannot read */
    qr_strings primary_key;
    QR_LIST(qr_strings) unique_keys; /* other than the primary key */
    QR_LIST(qr_foreign_key) foreign_keys;
} qr_table;

typedef struct {
    const qr_dialect *dialect;
    const char *catalog;    /* that may stand before a schema's name; NULL in most engines */
    qr_strings search_path; /* schemas that an unqualified table name is looked up in, in order */
    qr_strings functions;   /* that users have defined, and that a bare name could reach */
    qr_word_list builtins;  /* every function of this version of the engine; NULL when unknown */
    QR_LIST(qr_table) tables;
    qr_map by_name; /* built by qr_schema_index */
} qr_schema;

const char *qr_type_name(qr_type type); /* "integer", "timestamptz", ... */
bool qr_type_is_number(qr_type type);

/* Call once the tables are complete, before any look-up. */
void qr_schema_index(qr_arena *arena, qr_schema *schema);
/* Every table whose name matches apart from ASCII case, in any schema. */
typedef QR_LIST(const qr_table *) qr_tables;
qr_tables qr_schema_tables_named(const qr_schema *schema, const char *name);
/* By exact spelling; NULL when there is none. */
const qr_table *qr_schema_table(const qr_schema *schema, const char *schema_name, const char *name);
/* By exact spelling, else apart from ASCII case; NULL when there is none. */
const qr_column *qr_table_column(const qr_table *table, const char *name);
