/* cost.c: telling a runaway query from a big one.
 *
 * A total over a billion rows is honest: its work is in proportion to what it reads. A join that
 * lost its condition multiplies its inputs instead.
 */
#include "db/driver.h"

/* About a minute of an engine's time. Less than this is left to the timeout. */
#define HARMLESS_ROWS 1e9
#define MAX_WORK_PER_INPUT_ROW 1000

bool qr_cost_check(double work_rows, double input_rows, qr_error *err)
{
    if (work_rows <= HARMLESS_ROWS || work_rows <= input_rows * MAX_WORK_PER_INPUT_ROW)
        return true;
    /* No figures: under a role they would tell how many rows are hidden. */
    qr_fail(err, QR_ERR_TOO_COSTLY,
            "the database expects this query to combine more than a billion rows");
    return qr_hint(err, "Join each table on its key, or filter the tables first.");
}
