/* rows.c: say, as a CTE for each restricted table, which of its rows are visible.
 *
 *   qr_1 AS (SELECT id, region FROM main.customers WHERE region = 'north'),
 *   qr_2 AS (SELECT id, customer_id FROM main.orders AS qr_row
 *            WHERE EXISTS (SELECT 1 FROM qr_1 WHERE qr_1.id = qr_row.customer_id))
 *
 * A parent is written once, however many paths lead to it. Rules read the tables as they are
 * stored, hidden parts included.
 */
#include "sql/bind.h"
#include "sql/check.h"
#include "sql/parse.h"
#include "sql/policy/parts.h"

#define CHILD_ALIAS QR_OWN_PREFIX "row"

static bool bind_rule(const qr_policy *policy, qr_node *query, qr_error *err)
{
    qr_binding binding = {.schema = policy->stored, .row_ids = true};
    if (!qr_bind(policy->arena, query, &binding, err))
        return false;
    if (!binding.quoted_strings.count)
        return true;
    /* As a string, a misspelt "column" <> 'x' would be true of every row. */
    qr_fail(err, QR_ERR_POLICY, "\"%s\" is no column", binding.quoted_strings.items[0]->text);
    return qr_hint(err, "Write text in single quotes.");
}

static bool compile_rule(const qr_policy *policy, qr_entry *entry, qr_pairs attributes,
                         qr_strings functions, qr_error *err)
{
    qr_arena *arena = policy->arena;
    const qr_schema *schema = policy->stored;
    qr_node *condition, *culprit;
    if (!qr_parse_expression(arena, schema->dialect, entry->rule_text, &condition, err))
        return false;
    if (condition->kind == QR_NODE_BOOLEAN && qr_equal(condition->text, "TRUE"))
        return true;

    qr_node *table = qr_node_table(arena, entry->stored->schema, entry->stored->name, NULL);
    qr_node *query = qr_select_from(arena, (qr_strings){0}, table, condition);
    if (!bind_rule(policy, query, err) ||
        !qr_fill_attributes(arena, schema->dialect, query, attributes, err) ||
        !qr_check(arena, schema, functions, query, &culprit, err))
        return false;
    qr_qualify_tables(arena, query);
    entry->rule = QR_CHILD(QR_CHILD(query, QR_QUERY_BODY), QR_SELECT_WHERE);
    entry->restricted = true;
    return true;
}

static bool follows_keys(const qr_entry *entry)
{
    return !entry->rule_text && entry->stored->kind == QR_TABLE;
}

/* Spreads `restricted` from the tables with rules to all that refer to them. */
static void restrict_descendants(const qr_policy *policy, qr_entries ruled)
{
    size_t count = policy->stored->tables.count;
    qr_entries *children = QR_NEW_ARRAY(policy->arena, qr_entries, count);
    for (qr_entry *entry = policy->entries; entry < policy->entries + count; entry++)
        QR_EACH (key, entry->stored->foreign_keys) {
            const qr_entry *parent = qr_entry_parent(policy, key);
            /* An inferred key counts here so that it is found, and refused, when it matters. */
            if (parent && follows_keys(entry))
                QR_PUSH(policy->arena, children[parent - policy->entries], entry);
        }
    for (size_t next = 0; next < ruled.count; next++) {
        qr_entry *parent = ruled.items[next];
        parent->rows_name = qr_format(policy->arena, QR_OWN_PREFIX "%zu", next + 1);
        QR_EACH (child, children[parent - policy->entries]) {
            if (*child == parent)
                continue;
            QR_PUSH(policy->arena, (*child)->needs, parent);
            if (!(*child)->restricted)
                QR_PUSH(policy->arena, ruled, *child);
            (*child)->restricted = true;
        }
    }
}

static bool ask_for_rule(const qr_entry *entry, qr_error *err)
{
    return qr_hint(err, "Give \"%s\" a rule of its own under `rows`; `true` shows all its rows.",
                   entry->stored->name);
}

static bool check_keys(const qr_policy *policy, const qr_entry *entry, qr_error *err)
{
    QR_EACH (key, entry->stored->foreign_keys) {
        const qr_entry *parent = qr_entry_parent(policy, key);
        const char *problem = NULL;
        if (!parent && !key->inferred)
            problem = "refers to \"%s\", which cannot be read and may lead to a restricted table";
        else if (parent && parent != entry && parent->restricted && key->inferred)
            problem = "seems to refer to the restricted table \"%s\", but declares no foreign key";
        if (problem) {
            qr_fail(err, QR_ERR_POLICY, "\"%s\" %s", entry->stored->name,
                    qr_format(policy->arena, problem, key->parent_table));
            return ask_for_rule(entry, err);
        }
    }
    return true;
}

static qr_node *parent_is_visible(qr_arena *arena, const qr_foreign_key *key, const char *parent)
{
    qr_node *match = NULL;
    /* The parent's column comes first, so that its collation decides, as it does for the key. */
    for (size_t i = 0; i < key->columns.count; i++)
        match = qr_node_and(arena, match,
                            QR_NODE(arena, QR_NODE_COMPARE, "=",
                                    qr_node_column(arena, parent, key->parent_columns.items[i]),
                                    qr_node_column(arena, CHILD_ALIAS, key->columns.items[i])));
    qr_node *from = qr_node_table(arena, NULL, parent, NULL);
    return QR_NODE(arena, QR_NODE_EXISTS, NULL,
                   qr_select_from(arena, (qr_strings){0}, from, match));
}

qr_node *qr_visible_rows(qr_arena *arena, const qr_policy *policy, const qr_entry *entry)
{
    const qr_table *table = entry->stored;
    qr_node *condition = entry->rule;
    QR_EACH (key, table->foreign_keys) {
        const qr_entry *parent = qr_entry_parent(policy, key);
        if (!entry->rule && parent != entry && parent && parent->restricted)
            condition =
                qr_node_and(arena, condition, parent_is_visible(arena, key, parent->rows_name));
    }
    qr_node *from =
        qr_node_table(arena, table->schema, table->name, entry->rule ? NULL : CHILD_ALIAS);
    qr_node *cte =
        qr_inline_cte(arena, policy->stored->dialect, entry->rows_name,
                      qr_select_from(arena, qr_column_names(arena, table), from, condition));
    if (cte->flags && entry->weight > QR_MAX_INLINE_WEIGHT)
        cte->flags = QR_FLAG_MATERIALIZED;
    return cte;
}

static void weigh(qr_entry *entry)
{
    entry->weight = 1;
    QR_EACH (parent, entry->needs)
        entry->weight += (*parent)->weight > QR_MAX_INLINE_WEIGHT ? 1 : (*parent)->weight;
}

/* Hidden tables matter only where a visible one depends on them. */
static bool follow_keys(const qr_policy *policy, qr_error *err)
{
    qr_entries roots = {0};
    for (size_t i = 0; i < policy->stored->tables.count; i++)
        if (!policy->entries[i].hidden && policy->entries[i].stored->kind == QR_TABLE)
            QR_PUSH(policy->arena, roots, &policy->entries[i]);
    const qr_entry *cycle;
    qr_entries order = qr_entries_in_order(policy, roots, &cycle);

    QR_EACH (entry, order)
        if (follows_keys(*entry) && !check_keys(policy, *entry, err))
            return false;
    if (cycle) {
        qr_fail(err, QR_ERR_POLICY, "the foreign keys of the restricted table \"%s\" form a cycle",
                cycle->stored->name);
        return ask_for_rule(cycle, err);
    }
    QR_EACH (entry, order)
        weigh(*entry);
    return true;
}

bool qr_policy_restrict_rows(qr_policy *policy, qr_pairs attributes, qr_strings extra_functions,
                             qr_error *err)
{
    qr_entries ruled = {0};
    for (size_t i = 0; i < policy->stored->tables.count; i++) {
        qr_entry *entry = &policy->entries[i];
        if (entry->rule_text && !compile_rule(policy, entry, attributes, extra_functions, err)) {
            qr_error cause = *err;
            qr_fail(err, QR_ERR_POLICY, "in the rule for \"%s\": %s", entry->stored->name,
                    cause.message);
            return qr_hint(err, "%s", cause.hint);
        }
        if (entry->restricted)
            QR_PUSH(policy->arena, ruled, entry);
    }
    if (!ruled.count)
        return true;
    restrict_descendants(policy, ruled);
    return follow_keys(policy, err);
}
