/* library.h: the part of DuckDB's C interface that querent uses, loaded when first needed.
 *
 * It is declared here so that querent builds without DuckDB. Handles are void pointers, and
 * functions that return int give 0 for success.
 */
#pragma once

#include "base/arena.h"

#define QR_DUCKDB_CHUNK_ROWS 2048

typedef struct {
    void *opaque[6];
} qr_duckdb_result;

typedef struct {
    uint64_t offset, length;
} qr_duckdb_list;

typedef struct {
    int32_t months, days;
    int64_t microseconds;
} qr_duckdb_interval;

/* Up to 12 bytes stand in the value itself. */
typedef union {
    struct {
        uint32_t length;
        char bytes[12];
    } near;
    struct {
        uint32_t length;
        char prefix[4];
        const char *bytes;
    } far;
} qr_duckdb_string;

enum {
    QR_DUCKDB_SELECT = 1, /* a kind of statement */
    QR_DUCKDB_UBIGINT = 9,
    QR_DUCKDB_FLOAT = 10,
    QR_DUCKDB_DOUBLE = 11,
    QR_DUCKDB_INTERVAL = 15,
    QR_DUCKDB_VARCHAR = 17,
    QR_DUCKDB_BLOB = 18,
    QR_DUCKDB_LIST = 24,
    QR_DUCKDB_STRUCT = 25,
    QR_DUCKDB_MAP = 26,
    QR_DUCKDB_ARRAY = 33,
};

typedef void qr_duckdb_scalar(void *info, void *input_chunk, void *output_vector);

/* clang-format off */
#define QR_DUCKDB_FUNCTIONS(X)                                                                    \
    X(void, free, (void *memory))                                                                 \
    X(int, create_config, (void **config))                                                        \
    X(int, set_config, (void *config, const char *name, const char *value))                       \
    X(void, destroy_config, (void **config))                                                      \
    X(int, open_ext, (const char *path, void **database, void *config, char **problem))           \
    X(void, close, (void **database))                                                             \
    X(int, connect, (void *database, void **connection))                                          \
    X(void, disconnect, (void **connection))                                                      \
    X(void, interrupt, (void *connection))                                                        \
    X(int, query, (void *connection, const char *sql, qr_duckdb_result *result))                  \
    X(int, prepare, (void *connection, const char *sql, void **statement))                        \
    X(const char *, prepare_error, (void *statement))                                             \
    X(void, destroy_prepare, (void **statement))                                                  \
    X(int, prepared_statement_type, (void *statement))                                            \
    X(uint64_t, prepared_statement_column_count, (void *statement))                               \
    X(char *, prepared_statement_column_name, (void *statement, uint64_t column))                 \
    X(void *, prepared_statement_column_logical_type, (void *statement, uint64_t column))         \
    X(int, execute_prepared_streaming, (void *statement, qr_duckdb_result *result))               \
    X(const char *, result_error, (qr_duckdb_result *result))                                     \
    X(void, destroy_result, (qr_duckdb_result *result))                                           \
    X(void *, fetch_chunk, (qr_duckdb_result result))                                             \
    X(void, destroy_data_chunk, (void **chunk))                                                   \
    X(uint64_t, data_chunk_get_size, (void *chunk))                                               \
    X(void *, data_chunk_get_vector, (void *chunk, uint64_t column))                              \
    X(void *, vector_get_data, (void *vector))                                                    \
    X(uint64_t *, vector_get_validity, (void *vector))                                            \
    X(void, vector_ensure_validity_writable, (void *vector))                                      \
    X(void, validity_set_row_invalid, (uint64_t *validity, uint64_t row))                         \
    X(void, vector_assign_string_element_len,                                                     \
      (void *vector, uint64_t row, const char *bytes, uint64_t length))                           \
    X(void *, list_vector_get_child, (void *vector))                                              \
    X(void *, struct_vector_get_child, (void *vector, uint64_t field))                            \
    X(void *, create_logical_type, (int id))                                                      \
    X(void, destroy_logical_type, (void **type))                                                  \
    X(int, get_type_id, (void *type))                                                             \
    X(char *, logical_type_get_alias, (void *type))                                               \
    X(void *, list_type_child_type, (void *type))                                                 \
    X(void *, array_type_child_type, (void *type))                                                \
    X(void *, map_type_key_type, (void *type))                                                    \
    X(void *, map_type_value_type, (void *type))                                                  \
    X(uint64_t, struct_type_child_count, (void *type))                                            \
    X(char *, struct_type_child_name, (void *type, uint64_t field))                               \
    X(void *, struct_type_child_type, (void *type, uint64_t field))                               \
    X(void *, create_scalar_function, (void))                                                     \
    X(void, destroy_scalar_function, (void **function))                                           \
    X(void, scalar_function_set_name, (void *function, const char *name))                         \
    X(void, scalar_function_add_parameter, (void *function, void *type))                          \
    X(void, scalar_function_set_return_type, (void *function, void *type))                        \
    X(void, scalar_function_set_function, (void *function, qr_duckdb_scalar *run))                \
    X(int, register_scalar_function, (void *connection, void *function))
/* clang-format on */

/* Each function under its name without "duckdb_". */
typedef struct {
#define QR_DUCKDB_MEMBER(returns, name, parameters) returns(*name) parameters;
    QR_DUCKDB_FUNCTIONS(QR_DUCKDB_MEMBER)
#undef QR_DUCKDB_MEMBER
} qr_duckdb_library;

/* The library then stays loaded. QR_ERR_UNSUPPORTED says how to get it. */
QR_CHECKED bool qr_duckdb_load(qr_arena *scratch, qr_duckdb_library *library, qr_error *err);
