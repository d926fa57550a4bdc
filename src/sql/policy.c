/* policy.c: a database as one caller sees it. */
#include "sql/policy.h"

bool qr_view_make(qr_arena *arena, const qr_schema *schema, const qr_role *role,
                  qr_pairs attributes, qr_strings extra_functions, qr_view *view, qr_error *err)
{
    (void)arena;
    (void)attributes;
    if (role)
        return qr_fail(err, QR_ERR_POLICY, "role \"%s\" cannot be enforced", role->name);
    *view = (qr_view){.schema = schema, .extra_functions = extra_functions, .key = ""};
    return true;
}

bool qr_view_filters(const qr_view *view, const qr_table *table)
{
    (void)table;
    return view->policy != NULL;
}
