/* view.c: a database as one caller sees it: the schema that a copy without the forbidden data would
 * have, and the policy that makes the real database answer as that copy would. */
#include "sql/policy/parts.h"
#include "sql/print.h"

#include <string.h>

static void list_visible_tables(qr_policy *policy)
{
    const qr_schema *stored = policy->stored;
    policy->visible = (qr_schema){.dialect = stored->dialect,
                                  .catalog = stored->catalog,
                                  .search_path = stored->search_path,
                                  .functions = stored->functions,
                                  .builtins = stored->builtins};
    policy->entries_of_visible = (qr_entries){0};
    for (size_t i = 0; i < stored->tables.count; i++) {
        qr_entry *entry = &policy->entries[i];
        if (entry->hidden)
            continue;
        QR_PUSH(policy->arena, policy->visible.tables, qr_entry_table(policy->arena, entry));
        QR_PUSH(policy->arena, policy->entries_of_visible, entry);
    }
    qr_schema_index(policy->arena, &policy->visible);
}

static bool shows_all(const qr_entry *entry, qr_strings columns)
{
    if (!entry || entry->hidden)
        return false;
    QR_EACH (column, columns)
        if (qr_entry_hides(entry, *column))
            return false;
    return true;
}

/* Removes what would tell of hidden rows, columns or tables. */
static void censor(const qr_policy *policy, qr_table *table)
{
    const qr_entry *entry = qr_entry_of_visible(policy, table);
    if (entry->restricted || entry->reads_part)
        table->row_estimate = -1;
    if (!entry->definition)
        table->definition = NULL;
    for (size_t i = 0; entry->hidden_columns && i < table->columns.count; i++)
        if (table->columns.items[i].generation)
            table->columns.items[i].generation = "";

    if (!shows_all(entry, table->primary_key))
        table->primary_key = (qr_strings){0};
    table->unique_keys = (__typeof__(table->unique_keys)){0};
    QR_EACH (key, entry->stored->unique_keys)
        if (shows_all(entry, *key))
            QR_PUSH(policy->arena, table->unique_keys, *key);
    table->foreign_keys = (__typeof__(table->foreign_keys)){0};
    QR_EACH (key, entry->stored->foreign_keys)
        if (shows_all(entry, key->columns) &&
            shows_all(qr_entry_parent(policy, key), key->parent_columns))
            QR_PUSH(policy->arena, table->foreign_keys, *key);
}

static void put_field(qr_buffer *out, char label, const char *text)
{
    qr_putf(out, "%c%zu:%s", label, strlen(text), text);
}

/* Attributes count only through the rules that use them. */
static const char *key_of(const qr_policy *policy)
{
    qr_buffer out = {policy->arena};
    put_field(&out, 'n', policy->role->name);
    QR_EACH (name, policy->role->hide)
        put_field(&out, 'h', *name);
    QR_EACH (name, policy->role->show)
        put_field(&out, 's', *name);
    for (size_t i = 0; i < policy->stored->tables.count; i++) {
        const qr_entry *entry = &policy->entries[i];
        if (!entry->rule_text)
            continue;
        put_field(&out, 'd', entry->stored->schema);
        put_field(&out, 't', entry->stored->name);
        if (entry->rule)
            put_field(&out, 'r', qr_print(policy->arena, policy->stored->dialect, entry->rule));
    }
    return qr_digest(policy->arena, out.bytes, out.length);
}

static bool make_policy(qr_policy *policy, qr_pairs attributes, qr_strings extra_functions,
                        qr_error *err)
{
    size_t count = policy->stored->tables.count;
    policy->entries = QR_NEW_ARRAY(policy->arena, qr_entry, count);
    for (size_t i = 0; i < count; i++) {
        qr_entry *entry = &policy->entries[i];
        entry->stored = &policy->stored->tables.items[i];
        QR_EACH (column, entry->stored->columns)
            entry->can_fail |= column->generation != NULL;
    }
    if (!qr_policy_read_role(policy, extra_functions, err) ||
        !qr_policy_restrict_rows(policy, attributes, extra_functions, err))
        return false;
    list_visible_tables(policy); /* to read the views against */
    if (!qr_policy_settle_views(policy, err))
        return false;
    list_visible_tables(policy);
    QR_EACH (table, policy->visible.tables)
        censor(policy, table);
    return true;
}

bool qr_view_make(qr_arena *arena, const qr_schema *schema, const qr_role *role,
                  qr_pairs attributes, qr_strings extra_functions, qr_view *view, qr_error *err)
{
    if (!role) {
        *view = (qr_view){.schema = schema, .extra_functions = extra_functions, .key = ""};
        return true;
    }
    qr_policy *policy = QR_NEW(arena, qr_policy);
    *policy = (qr_policy){.arena = arena, .stored = schema, .role = role};
    if (!make_policy(policy, attributes, extra_functions, err)) {
        qr_error cause = *err;
        qr_fail(err, QR_ERR_POLICY, "role \"%s\": %s", role->name, cause.message);
        return qr_hint(err, "%s", cause.hint);
    }
    *view = (qr_view){.schema = &policy->visible,
                      .extra_functions = policy->functions,
                      .key = key_of(policy),
                      .policy = policy};
    return true;
}

bool qr_view_filters(const qr_view *view, const qr_table *table)
{
    const qr_entry *entry = view->policy ? qr_entry_of_visible(view->policy, table) : NULL;
    return entry && (entry->restricted || entry->reads_part);
}
