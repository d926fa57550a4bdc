/* csv.h: a CSV or TSV file, as people save it, converted once to typed Parquet in the cache. */
#pragma once

#include "db/driver.h"

/* How the keys begin under which the Parquet file's metadata holds sentences for the person, and
 * comments on columns (followed by the column's name). Neither quotes a row. */
#define QR_CSV_NOTICE "notice "
#define QR_CSV_COMMENT "comment "

/* Appends what changes with the file, with the address's parameters, and with these rules. */
void qr_csv_put_version(qr_buffer *out, const qr_address *address, const char *path);
/* Finds or makes the conversion. A file that is ambiguous or malformed is QR_ERR_INPUT, with the
 * row and the fix; a wrong parameter is QR_ERR_USAGE. */
QR_CHECKED bool qr_csv_convert(const qr_call *call, qr_arena *arena, const char *path,
                               const char **parquet, qr_error *err);
