/* sample.h: the bundled shop database, whose orders run up to today. */
#pragma once

#include "base/text.h"

#define QR_SAMPLE_NAME "sample"

const char *qr_sample_path(qr_arena *arena);
/* Generates the file unless today's is there. Readers see the old one or the new one. */
QR_CHECKED bool qr_sample_prepare(qr_arena *arena, qr_error *err);
