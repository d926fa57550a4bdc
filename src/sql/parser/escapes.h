/* escapes.h: what follows a backslash in a string. */
#pragma once

#include "base/text.h"

/* Adds what the escape at `at`, just past its backslash, stands for, and returns its end. */
typedef const char *qr_unescape(const char *at, qr_buffer *out);

qr_unescape qr_unescape_simple;  /* MySQL's */
qr_unescape qr_unescape_numeric; /* those of E'...', with octal, hexadecimal and Unicode */
