/* entries.c: questions about one table under a role, and the order in which to settle tables. */
#include "sql/policy/parts.h"

bool qr_entry_hides(const qr_entry *entry, const char *column)
{
    if (!entry->hidden_columns)
        return false;
    const qr_column *found = qr_table_column(entry->stored, column);
    return found && entry->hidden_columns[found - entry->stored->columns.items];
}

void qr_entry_hide(qr_arena *arena, qr_entry *entry, const qr_column *column)
{
    if (!entry->hidden_columns)
        entry->hidden_columns = QR_NEW_ARRAY(arena, bool, entry->stored->columns.count);
    entry->hidden_columns[column - entry->stored->columns.items] = true;
}

qr_table qr_entry_table(qr_arena *arena, const qr_entry *entry)
{
    qr_table table = *entry->stored;
    if (!entry->hidden_columns)
        return table;
    table.columns = (__typeof__(table.columns)){0};
    for (size_t i = 0; i < entry->stored->columns.count; i++)
        if (!entry->hidden_columns[i])
            QR_PUSH(arena, table.columns, entry->stored->columns.items[i]);
    return table;
}

qr_entry *qr_entry_parent(const qr_policy *policy, const qr_foreign_key *key)
{
    const qr_table *parent = qr_schema_table(policy->stored, key->parent_schema, key->parent_table);
    return parent ? qr_entry_of_stored(policy, parent) : NULL;
}

typedef enum {
    UNSEEN,
    OPEN,
    PLACED
} progress;

typedef struct {
    qr_entry *entry;
    size_t next_need;
} step;

/* Depth first, with a stack of its own: a chain may be as long as the schema. */
qr_entries qr_entries_in_order(const qr_policy *policy, qr_entries roots, const qr_entry **cycle)
{
    progress *states = QR_NEW_ARRAY(policy->arena, progress, policy->stored->tables.count);
    qr_entries order = {0};
    QR_LIST(step) path = {0};
    qr_entry all = {.needs = roots};
    *cycle = NULL;
    QR_PUSH(policy->arena, path, {&all});
    while (path.count) {
        step *last = &path.items[path.count - 1];
        if (last->next_need < last->entry->needs.count) {
            qr_entry *need = last->entry->needs.items[last->next_need++];
            progress *state = &states[need - policy->entries];
            if (*state == OPEN)
                *cycle = need;
            if (*state == UNSEEN) {
                *state = OPEN;
                QR_PUSH(policy->arena, path, {need});
            }
        } else if (--path.count) {
            states[last->entry - policy->entries] = PLACED;
            QR_PUSH(policy->arena, order, last->entry);
        }
    }
    return order;
}
