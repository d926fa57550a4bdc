/* plan.c: how many rows a plan reads, and how many its busiest step goes through. */
#include "db/plan.h"

#include "db/driver.h"

#include <string.h>

typedef struct {
    qr_arena *scratch;
    const qr_plan_format *format;
    double work_rows, input_rows;
} tally;

/* Gives the rows that the node yields. One that `is_cut_short` by a limit does little work. */
static double visit(tally *sums, const json_t *node, bool is_cut_short)
{
    const qr_plan_format *format = sums->format;
    const char *bare = qr_json_text(node, "name");
    const char *name = qr_format(sums->scratch, " %s ", bare ? bare : "");
    bool pairs = strstr(format->pairs, name), streams = pairs || strstr(format->streams, name);
    bool cuts_short = strstr(format->limits, name) || (streams && is_cut_short);

    const json_t *children = json_object_get(node, "children");
    double product = 1, most = 0;
    for (size_t i = 0; i < json_array_size(children); i++) {
        double rows = visit(sums, json_array_get(children, i), cuts_short && i == 0);
        product *= rows;
        most = QR_MAX(most, rows);
    }
    double rows = format->estimated_rows(node);
    if (rows == 0)
        rows = pairs ? product : streams ? most : 1;
    if (!json_array_size(children))
        sums->input_rows += rows;
    else if (!is_cut_short)
        sums->work_rows = QR_MAX(sums->work_rows, pairs ? product : rows);
    return rows;
}

bool qr_plan_check(qr_arena *scratch, const qr_plan_format *format, const json_t *root,
                   qr_error *err)
{
    tally sums = {scratch, format};
    visit(&sums, root, false);
    return qr_cost_check(sums.work_rows, sums.input_rows, err);
}
