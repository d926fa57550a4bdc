/* guard.c: the passes that every query goes through, in order. */
#include "sql/guard.h"

#include "sql/bind.h"
#include "sql/check.h"
#include "sql/lint.h"
#include "sql/print.h"

static void warn_of_quoted_strings(qr_arena *arena, qr_nodes strings, qr_warnings *warnings)
{
    QR_EACH (string, strings) {
        const char *message = qr_format(
            arena, "\"%s\" is not a column, so it was taken as a string", (*string)->text);
        QR_PUSH(arena, *warnings, (qr_warning){QR_WARN_QUOTED_STRING, *string, message});
    }
}

bool qr_guard(qr_arena *arena, const qr_view *view, const char *sql, qr_query *query, qr_error *err)
{
    const qr_schema *schema = view->schema;
    qr_binding binding = {.schema = schema, .row_ids = !view->policy};
    qr_node *tree, *culprit;
    *query = (qr_query){0};
    if (!qr_parse(arena, schema->dialect, sql, &tree, err) ||
        !qr_check(arena, schema, view->extra_functions, tree, &culprit, err) ||
        !qr_bind(arena, tree, &binding, err))
        return false;

    query->tree = tree;
    warn_of_quoted_strings(arena, binding.quoted_strings, &query->warnings);
    qr_lint(arena, schema, tree, &query->warnings);
    query->sql = qr_print(arena, schema->dialect, tree);
    if (view->policy ? !qr_policy_apply(arena, view, tree, &tree, err)
                     : !qr_keep_to_readable(arena, schema, tree, &tree, err))
        return false;
    query->run_sql = tree == query->tree ? query->sql : qr_print(arena, schema->dialect, tree);
    return true;
}
