/* eval_report.h: the summary of a run and the difference between two, as listings. */
#pragma once

#include "cli/cli.h"

qr_result qr_list_summary(qr_arena *arena, const json_t *summary);
qr_result qr_list_difference(qr_arena *arena, const json_t *difference);
