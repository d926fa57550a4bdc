/* names.c: find what a role's entries name.
 *
 * Names are written without quotes and may hold dots, so every way to split one is tried. What
 * hides applies to all that it could mean; what opens must mean one thing. A name that means
 * nothing is an error, since a misspelt restriction would restrict nothing.
 */
#include "sql/parse.h"
#include "sql/policy/parts.h"

#include <string.h>

typedef struct {
    qr_entry *entry;
    const qr_column *column; /* NULL for the whole table */
} target;
typedef QR_LIST(target) targets;

static void add_tables(const qr_policy *policy, const char *schema, const char *name,
                       const char *column_name, targets *found)
{
    qr_tables namesakes = qr_schema_tables_named(policy->stored, name);
    QR_EACH (table, namesakes) {
        if (schema && !qr_equal_caseless(schema, (*table)->schema))
            continue;
        qr_entry *entry = qr_entry_of_stored(policy, *table);
        if (!column_name)
            QR_PUSH(policy->arena, *found, {entry});
        QR_EACH (column, (*table)->columns)
            if (qr_equal_caseless(column->name, column_name))
                QR_PUSH(policy->arena, *found, {entry, column});
    }
}

/* `name` is "table" or "schema.table". */
static void add_targets(const qr_policy *policy, const char *name, const char *column,
                        targets *found)
{
    add_tables(policy, NULL, name, column, found);
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        add_tables(policy, qr_copy_bytes(policy->arena, name, dot - name), dot + 1, column, found);
}

static targets find_tables(const qr_policy *policy, const char *name)
{
    targets found = {0};
    add_targets(policy, name, NULL, &found);
    return found;
}

static targets find_tables_and_columns(const qr_policy *policy, const char *name)
{
    targets found = find_tables(policy, name);
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        add_targets(policy, qr_copy_bytes(policy->arena, name, dot - name), dot + 1, &found);
    return found;
}

static bool fail_unknown(const char *list, const char *name, const char *what, qr_error *err)
{
    qr_fail(err, QR_ERR_POLICY, "\"%s\" under `%s` is no %s of this database", name, list, what);
    return qr_hint(err, "Correct the name in the role, or refresh the database if it is new.");
}

static bool is_spelled(const qr_policy *policy, target candidate, const char *name)
{
    const qr_table *table = candidate.entry->stored;
    const char *plain = candidate.column
                            ? qr_format(policy->arena, "%s.%s", table->name, candidate.column->name)
                            : table->name;
    return qr_equal(name, plain) ||
           qr_equal(name, qr_format(policy->arena, "%s.%s", table->schema, plain));
}

/* Between names that differ in case, the exact spelling decides. */
static bool pick_one(const qr_policy *policy, targets found, const char *name, target *picked,
                     qr_error *err)
{
    size_t count = 0;
    QR_EACH (candidate, found)
        if (found.count == 1 || is_spelled(policy, *candidate, name)) {
            *picked = *candidate;
            count++;
        }
    if (count == 1)
        return true;
    const qr_table *first = found.items[0].entry->stored;
    qr_fail(err, QR_ERR_POLICY, "\"%s\" could mean several tables", name);
    return qr_hint(err, "Give it its schema, as in \"%s.%s\".", first->schema, first->name);
}

static bool read_rule(qr_policy *policy, qr_pair rule, qr_error *err)
{
    targets found = find_tables(policy, rule.name);
    target table = {0};
    if (!found.count)
        return fail_unknown("rows", rule.name, "table", err);
    if (!pick_one(policy, found, rule.name, &table, err))
        return false;
    if (table.entry->rule_text) {
        qr_fail(err, QR_ERR_POLICY, "\"%s\" has two rules", rule.name);
        return qr_hint(err, "Join them with AND or OR.");
    }
    table.entry->rule_text = rule.value ? rule.value : "";
    return true;
}

static bool read_hidden(qr_policy *policy, const char *name, qr_error *err)
{
    targets found = find_tables_and_columns(policy, name);
    QR_EACH (hidden, found)
        if (hidden->column)
            qr_entry_hide(policy->arena, hidden->entry, hidden->column);
        else
            hidden->entry->hidden = true;
    return found.count || fail_unknown("hide", name, "table or column", err);
}

static bool read_shown(qr_policy *policy, const char *name, qr_strings functions, qr_error *err)
{
    QR_EACH (function, functions)
        if (qr_equal_caseless(*function, name)) {
            QR_PUSH(policy->arena, policy->functions, *function);
            return true;
        }
    targets found = find_tables_and_columns(policy, name);
    target shown = {0};
    if (!found.count)
        return fail_unknown("show", name, "view, column or allowed function", err);
    if (!pick_one(policy, found, name, &shown, err))
        return false;

    qr_entry *entry = shown.entry;
    if (shown.column ? !shown.column->generation : entry->stored->kind == QR_TABLE) {
        qr_fail(err, QR_ERR_POLICY, "\"%s\" under `show` is no view or generated column", name);
        return qr_hint(err,
                       "Tables are shown unless hidden; the rule `true` opens all their rows.");
    }
    if (!shown.column) {
        entry->trusted = true;
        return true;
    }
    if (!entry->trusted_columns)
        entry->trusted_columns = QR_NEW_ARRAY(policy->arena, bool, entry->stored->columns.count);
    entry->trusted_columns[shown.column - entry->stored->columns.items] = true;
    return true;
}

static qr_walk_step stop_at_hidden_column(qr_node *node, void *entry)
{
    bool may_be_name = node->kind == QR_NODE_COLUMN || node->kind == QR_NODE_NAME;
    return may_be_name && qr_entry_hides(entry, node->text) ? QR_WALK_STOP : QR_WALK_INTO;
}

static bool may_reveal_hidden(const qr_policy *policy, qr_entry *entry, const char *generation)
{
    qr_node *expression;
    qr_error unreadable;
    return !qr_parse_expression(policy->arena, policy->stored->dialect, generation, &expression,
                                &unreadable) ||
           !qr_node_walk(expression, stop_at_hidden_column, entry);
}

/* Repeats, because one generated column may be made from another. */
static void hide_generated_columns(const qr_policy *policy, qr_entry *entry)
{
    for (bool again = entry->hidden_columns; again;) {
        again = false;
        for (size_t i = 0; i < entry->stored->columns.count; i++) {
            const char *generation = entry->stored->columns.items[i].generation;
            bool trusted = entry->trusted_columns && entry->trusted_columns[i];
            if (generation && !trusted && !entry->hidden_columns[i] &&
                may_reveal_hidden(policy, entry, generation))
                again = entry->hidden_columns[i] = true;
        }
    }
}

bool qr_policy_read_role(qr_policy *policy, qr_strings extra_functions, qr_error *err)
{
    QR_EACH (rule, policy->role->rows)
        if (!read_rule(policy, *rule, err))
            return false;
    QR_EACH (name, policy->role->hide)
        if (!read_hidden(policy, *name, err))
            return false;
    QR_EACH (name, policy->role->show)
        if (!read_shown(policy, *name, extra_functions, err))
            return false;
    for (size_t i = 0; i < policy->stored->tables.count; i++) {
        qr_entry *entry = &policy->entries[i];
        hide_generated_columns(policy, entry);
        if (entry->hidden_columns && !qr_entry_table(policy->arena, entry).columns.count)
            entry->hidden = true;
    }
    return true;
}
