/* views.c: decide what becomes of each view.
 *
 * A stored view reads the whole of its tables, so under a role its definition takes its place, read
 * against what is visible. One that needs something hidden is hidden too, as it would be broken on
 * a copy. One that we cannot read is hidden unless the role names it.
 */
#include "sql/bind.h"
#include "sql/check.h"
#include "sql/parse.h"
#include "sql/policy/parts.h"

typedef struct {
    qr_policy *policy;
    qr_entry *view;
} reading;

static qr_walk_step note_needed_views(qr_node *node, void *context)
{
    const reading *r = context;
    if (node->kind != QR_NODE_TABLE)
        return QR_WALK_INTO;
    const char *schema = qr_node_text(QR_CHILD(node, QR_FROM_SCHEMA));
    qr_tables namesakes = qr_schema_tables_named(r->policy->stored, node->text);
    QR_EACH (table, namesakes) {
        qr_entry *entry = qr_entry_of_stored(r->policy, *table);
        if ((*table)->kind != QR_TABLE && entry != r->view &&
            (!schema || qr_equal_caseless(schema, (*table)->schema)))
            QR_PUSH(r->policy->arena, r->view->needs, entry);
    }
    return QR_WALK_INTO;
}

static void parse_definition(qr_policy *policy, qr_entry *view)
{
    const qr_table *stored = view->stored;
    qr_node *query, *culprit;
    qr_error unreadable;
    if (view->trusted || stored->kind != QR_VIEW || !stored->definition ||
        !qr_parse(policy->arena, policy->stored->dialect, stored->definition, &query,
                  &unreadable) ||
        !qr_check(policy->arena, policy->stored, policy->functions, query, &culprit, &unreadable))
        return;
    view->definition = query;
    qr_node_walk(query, note_needed_views, &(reading){policy, view});
}

static bool binds(const qr_policy *policy, const qr_schema *schema, const qr_entry *view,
                  qr_node *query, size_t *string_count)
{
    qr_schema as_the_view_reads_it = *schema;
    if (qr_dialect_has(schema->dialect, QR_HAS_LOCAL_VIEW_NAMES)) {
        qr_strings path = {0};
        QR_PUSH(policy->arena, path, view->stored->schema);
        QR_EACH (name, schema->search_path)
            QR_PUSH(policy->arena, path, *name);
        as_the_view_reads_it.search_path = path;
    }
    qr_binding binding = {.schema = &as_the_view_reads_it};
    qr_error unbound;
    if (!qr_bind(policy->arena, query, &binding, &unbound))
        return false;
    qr_qualify_tables(policy->arena, query);
    *string_count = binding.quoted_strings.count;
    return true;
}

/* Stops at a table that the view may not be built on. */
static qr_walk_step inherit_from_table(qr_node *node, void *context)
{
    const reading *r = context;
    if (node->kind != QR_NODE_TABLE || !node->table)
        return QR_WALK_INTO;
    const qr_entry *base = qr_entry_of_visible(r->policy, node->table);
    bool unsettled = base->definition && !base->depth;
    if (base->hidden || unsettled || base == r->view || base->depth >= QR_MAX_VIEW_DEPTH)
        return QR_WALK_STOP;
    r->view->depth = QR_MAX(r->view->depth, base->depth);
    r->view->reads_part |= base->restricted || base->reads_part;
    return QR_WALK_INTO;
}

/* A `*` in the definition leaves out what is hidden, and the view loses those columns too. */
static bool name_columns(const qr_policy *policy, qr_entry *view)
{
    const qr_outputs *outputs = view->definition->outputs;
    bool complete = outputs->count == view->stored->columns.count;
    size_t next = 0;
    QR_EACH (column, view->stored->columns) {
        if (complete ||
            (next < outputs->count && qr_equal_caseless(outputs->items[next].name, column->name))) {
            QR_PUSH(policy->arena, view->defined_columns, column->name);
            next++;
        } else {
            qr_entry_hide(policy->arena, view, column);
        }
    }
    return next == outputs->count;
}

/* Stops at a column of the view that its definition no longer yields. */
static qr_walk_step check_rule_column(qr_node *node, void *context)
{
    const qr_entry *view = context;
    if (node->kind != QR_NODE_COLUMN || node->table != view->stored ||
        node->source->kind != QR_NODE_TABLE)
        return QR_WALK_INTO;
    if (!QR_CHILD(node->source, QR_FROM_ALIAS))
        QR_CHILD(node, QR_COLUMN_SCHEMA) = NULL; /* the definition will stand under this name */
    QR_EACH (name, view->defined_columns)
        if (qr_equal(*name, node->text))
            return QR_WALK_INTO;
    return QR_WALK_STOP;
}

/* In SQLite, a hidden "column" in double quotes would be read as a string. */
static bool binds_unchanged(const qr_policy *policy, const qr_entry *view,
                            const qr_node *as_written)
{
    size_t strings, stored_strings = 0;
    return binds(policy, &policy->visible, view, view->definition, &strings) &&
           (!strings || (binds(policy, policy->stored, view,
                               qr_node_copy(policy->arena, as_written), &stored_strings) &&
                         strings == stored_strings));
}

static bool expand(qr_policy *policy, qr_entry *view, const qr_node *as_written)
{
    if (!binds_unchanged(policy, view, as_written) ||
        !qr_node_walk(view->definition, inherit_from_table, &(reading){policy, view}) ||
        !name_columns(policy, view))
        return false;
    view->depth++;
    view->can_fail = !qr_is_harmless(policy, view->definition);
    return true;
}

static bool settle(qr_policy *policy, qr_entry *view, qr_error *err)
{
    qr_node *as_written = qr_node_copy(policy->arena, view->definition);
    if (as_written && expand(policy, view, as_written)) {
        if (qr_node_walk(view->rule, check_rule_column, view))
            return true;
        qr_fail(err, QR_ERR_POLICY,
                "the rule for the view \"%s\" uses a column that is hidden in "
                "the tables beneath it",
                view->stored->name);
        return qr_hint(err, "Put the rule on those tables.");
    }
    size_t strings;
    bool needs_hidden = as_written && binds(policy, policy->stored, view, as_written, &strings);
    view->definition = NULL;
    view->needs.count = 0;
    view->hidden = needs_hidden || !(view->trusted || view->rule_text);
    view->can_fail = true;
    return true;
}

bool qr_policy_settle_views(qr_policy *policy, qr_error *err)
{
    qr_entries views = {0};
    QR_EACH (entry, policy->entries_of_visible)
        if ((*entry)->stored->kind != QR_TABLE) {
            parse_definition(policy, *entry);
            QR_PUSH(policy->arena, views, *entry);
        }
    const qr_entry *cycle; /* its views find one another unsettled, and are hidden */
    qr_entries order = qr_entries_in_order(policy, views, &cycle);
    QR_EACH (view, order) {
        if ((*view)->hidden)
            continue;
        const qr_table *stored = (*view)->stored;
        if (!settle(policy, *view, err))
            return false;
        /* The views built on it must see the columns that it has now. */
        const qr_table *shown = qr_schema_table(&policy->visible, stored->schema, stored->name);
        policy->visible.tables.items[shown - policy->visible.tables.items] =
            qr_entry_table(policy->arena, *view);
    }
    return true;
}
