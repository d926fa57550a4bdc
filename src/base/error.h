/* error.h: how calls fail.
 *
 * A function that can fail returns bool and fills its last argument. Programs branch on the code,
 * the message says what happened, and the hint offers a next step to a person or to the model.
 * Neither text may hold a secret or a name that is hidden from the caller.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QR_CHECKED __attribute__((warn_unused_result))
#define QR_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Each code with the stable name that users see (docs/errors.md). */
#define QR_CODES(X)                            \
    X(QR_OK, "ok")                             \
    X(QR_ERR_USAGE, "usage")                   \
    X(QR_ERR_INPUT, "bad_input")               \
    X(QR_ERR_SETTINGS, "bad_settings")         \
    X(QR_ERR_NOT_FOUND, "not_found")           \
    X(QR_ERR_FILE, "file_error")               \
    X(QR_ERR_LIMIT, "limit_exceeded")          \
    X(QR_ERR_MEMORY, "out_of_memory")          \
    X(QR_ERR_TIMEOUT, "timeout")               \
    X(QR_ERR_CANCELLED, "cancelled")           \
    X(QR_ERR_NETWORK, "network_error")         \
    X(QR_ERR_UNSUPPORTED, "unsupported")       \
    X(QR_ERR_SYNTAX, "syntax_error")           \
    X(QR_ERR_READ_ONLY, "read_only")           \
    X(QR_ERR_FUNCTION, "function_not_allowed") \
    X(QR_ERR_NO_TABLE, "unknown_table")        \
    X(QR_ERR_NO_COLUMN, "unknown_column")      \
    X(QR_ERR_AMBIGUOUS, "ambiguous_name")      \
    X(QR_ERR_POLICY, "policy_error")           \
    X(QR_ERR_NOT_DATABASE, "not_a_database")   \
    X(QR_ERR_CONNECTION, "connection_failed")  \
    X(QR_ERR_LOGIN, "login_failed")            \
    X(QR_ERR_QUERY, "query_failed")            \
    X(QR_ERR_TOO_COSTLY, "too_costly")         \
    X(QR_ERR_MODEL, "bad_model")               \
    X(QR_ERR_DOWNLOAD, "download_failed")      \
    X(QR_ERR_PROVIDER, "provider_error")       \
    X(QR_ERR_CUT_OFF, "reply_cut_off")         \
    X(QR_ERR_NO_SQL, "no_sql_in_reply")

typedef enum {
#define QR_CODE_CONSTANT(constant, name) constant,
    QR_CODES(QR_CODE_CONSTANT)
#undef QR_CODE_CONSTANT
} qr_code;

/* Byte offsets into the SQL at fault; both zero when there is none. */
typedef struct {
    uint32_t start, end;
} qr_span;

typedef struct {
    qr_code code;
    qr_span where;
    char message[512]; /* inline, so that it survives the arena; always valid UTF-8 */
    char hint[512];
} qr_error;

const char *qr_code_name(qr_code code);

/* These return false, so that `return qr_fail(...)` reads well. qr_fail clears the hint, so call
 * qr_hint after it. Arguments may point into err itself. */
bool qr_fail(qr_error *err, qr_code code, const char *format, ...) QR_PRINTF(3, 4);
bool qr_fail_at(qr_error *err, qr_code code, qr_span where, const char *format, ...)
    QR_PRINTF(4, 5);
bool qr_hint(qr_error *err, const char *format, ...) QR_PRINTF(2, 3);
/* Puts "CONTEXT: " before the message and sets the code; the hint stays. */
bool qr_explain(qr_error *err, qr_code code, const char *format, ...) QR_PRINTF(3, 4);
