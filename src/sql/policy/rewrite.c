/* rewrite.c: narrow each table to the rows and columns that this caller may read.
 *
 *   SELECT abs(total) FROM orders o WHERE id = 7
 *   => WITH qr_2 AS (<the visible orders>)
 *      SELECT abs(total) FROM (SELECT id, total FROM qr_2 WHERE id = 7 OFFSET 0) o WHERE id = 7
 *
 * Filtering at the table keeps outer joins and subqueries meaning what they meant. OFFSET is a
 * barrier: no engine moves the caller's expressions through it, to where an error would tell of a
 * hidden row. A query in which nothing can fail needs none, and keeps every plan that it had.
 */
#include "sql/bind.h"
#include "sql/policy/parts.h"
#include "sql/print.h"

#define MAX_VIEW_COPIES 1000

/* One of the caller's CTEs, whose tables can be narrowed when it is read in one place only. */
typedef struct {
    size_t count;
    qr_narrowings wanted;
} cte_uses;

typedef struct {
    qr_arena *arena;
    const qr_policy *policy;
    const qr_dialect *dialect;
    bool needs_barriers;
    qr_nodes ctes;  /* ours, each after those that it reads */
    qr_map added;   /* the same, by what they hold */
    qr_map uses;    /* cte_uses, by name */
    qr_usage usage; /* of the query or definition being rewritten */
    size_t name_count, view_copies;
    qr_error *err;
} rewriter;

static bool rewrite(rewriter *r, qr_node *node, qr_narrowings wanted, qr_narrow_mode mode);

static void add_visible_rows(rewriter *r, const qr_entry *entry)
{
    if (!entry->restricted || entry->definition || qr_map_get(&r->added, entry->rows_name))
        return;
    qr_node *cte = qr_visible_rows(r->arena, r->policy, entry);
    *qr_map_at(r->arena, &r->added, entry->rows_name) = cte;
    QR_EACH (parent, entry->needs)
        add_visible_rows(r, *parent);
    QR_PUSH(r->arena, r->ctes, cte);
}

static cte_uses *uses_of(rewriter *r, const char *name)
{
    void **slot = qr_map_at(r->arena, &r->uses, name);
    if (!*slot)
        *slot = QR_NEW(r->arena, cte_uses);
    return *slot;
}

static qr_walk_step count_use(qr_node *node, void *context)
{
    if (node->kind == QR_NODE_TABLE && !node->table)
        uses_of(context, node->text)->count++;
    return QR_WALK_INTO;
}

static bool bind_copy(rewriter *r, const qr_node *query, qr_node **copy)
{
    *copy = qr_node_copy(r->arena, query);
    return qr_bind(r->arena, *copy, &(qr_binding){.schema = &r->policy->visible}, r->err);
}

static bool rewrite_whole(rewriter *r, qr_node *query, qr_narrowings wanted)
{
    qr_usage outer = r->usage;
    r->usage = qr_prepare_query(r->arena, &r->policy->visible, query, &r->name_count);
    qr_node_walk(query, count_use, r);
    bool ok = rewrite(r, query, wanted, QR_NARROW_EACH_ROW);
    r->usage = outer;
    return ok;
}

/* Views */

static qr_node *add_cte(rewriter *r, qr_node *query)
{
    const char *name = qr_format(r->arena, QR_OWN_PREFIX "view%zu", ++r->name_count);
    qr_node *cte = qr_inline_cte(r->arena, r->dialect, name, query);
    QR_PUSH(r->arena, r->ctes, cte);
    return cte;
}

/* The same tests, by the positions that their columns have in the view's definition. */
static qr_narrowings for_definition(const rewriter *r, const qr_table *view, qr_narrowings wanted)
{
    const qr_strings names = qr_entry_of_visible(r->policy, view)->defined_columns;
    qr_narrowings moved = {0};
    QR_EACH (narrowing, wanted)
        for (size_t i = 0; i < names.count; i++)
            if (qr_equal(names.items[i], view->columns.items[narrowing->column].name)) {
                QR_PUSH(r->arena, moved, *narrowing);
                moved.items[moved.count - 1].column = i;
            }
    return moved;
}

/* NULL when the query has these names already: MariaDB cannot rename a subquery's columns. */
static qr_node *new_column_names(const rewriter *r, const qr_node *query, qr_strings names)
{
    qr_node *list = NULL;
    bool differs = false;
    for (size_t i = 0; i < names.count; i++) {
        const qr_output *output = &query->outputs->items[i];
        const qr_node *item = output->item;
        bool is_named = !item || item->text || QR_CHILD(item, 0)->kind == QR_NODE_COLUMN;
        differs |= !is_named || !qr_equal(output->name, names.items[i]);
        list = qr_node_append(r->arena, list, qr_node_name(r->arena, names.items[i]));
    }
    return differs ? list : NULL;
}

static bool add_view(rewriter *r, const qr_table *view, qr_narrowings wanted, qr_node **cte)
{
    const qr_entry *entry = qr_entry_of_visible(r->policy, view);
    if (++r->view_copies > MAX_VIEW_COPIES) {
        qr_fail(r->err, QR_ERR_LIMIT, "the query reads more than %d views", MAX_VIEW_COPIES);
        return qr_hint(r->err, "Ask for less in one query.");
    }
    qr_node *query;
    if (!bind_copy(r, entry->definition, &query) ||
        !rewrite_whole(r, query, for_definition(r, view, wanted)))
        return false;
    *cte = add_cte(r, query);
    QR_CHILD(*cte, QR_CTE_COLUMNS) = new_column_names(r, query, entry->defined_columns);
    if (entry->rule) {
        qr_node *all_rows = qr_node_table(r->arena, NULL, (*cte)->text, view->name);
        *cte = add_cte(r, qr_select_from(r->arena, entry->defined_columns, all_rows, entry->rule));
    }
    return true;
}

/* References that want the same rows of a view share one copy of its definition. */
static bool read_view(rewriter *r, const qr_table *view, qr_narrowings wanted, qr_node **rows)
{
    qr_node *tests = qr_narrowings_condition(r->arena, wanted, view);
    const char *key = qr_format(r->arena, "%td %s", view - r->policy->visible.tables.items,
                                tests ? qr_print(r->arena, r->dialect, tests) : "");
    qr_node *cte = qr_map_get(&r->added, key);
    if (!cte && !add_view(r, view, wanted, &cte))
        return false;
    *qr_map_at(r->arena, &r->added, key) = cte;
    *rows = qr_node_table(r->arena, NULL, cte->text, NULL);
    return true;
}

/* Tables */

static qr_node *select_visible(const rewriter *r, const qr_table *table, qr_node *rows)
{
    qr_strings names = {0};
    QR_EACH (column, table->columns)
        if (r->usage.all || qr_map_get(&r->usage.names, column->name))
            QR_PUSH(r->arena, names, column->name);
    if (!names.count && table->columns.count)
        QR_PUSH(r->arena, names, table->columns.items[0].name);
    return qr_select_from(r->arena, names, rows, NULL);
}

static void add_barrier(const rewriter *r, qr_node *query, const qr_table *table,
                        qr_narrowings narrowings)
{
    /* A view's columns may be expressions, which can fail where a stored value cannot. */
    if (table->kind != QR_VIEW)
        QR_CHILD(QR_CHILD(query, QR_QUERY_BODY), QR_SELECT_WHERE) =
            qr_narrowings_condition(r->arena, narrowings, table);
    if (r->dialect->barrier_limit)
        QR_CHILD(query, QR_QUERY_LIMIT) =
            qr_node_make(r->arena, QR_NODE_NUMBER, r->dialect->barrier_limit);
    QR_CHILD(query, QR_QUERY_OFFSET) = qr_node_make(r->arena, QR_NODE_NUMBER, "0");
}

static bool replace_table(rewriter *r, qr_input input)
{
    qr_node *node = input.item, *rows;
    const qr_table *table = node->table;
    const qr_entry *entry = qr_entry_of_visible(r->policy, table);
    if (entry->definition) {
        if (!read_view(r, table, input.narrowings, &rows))
            return false;
    } else {
        rows = qr_entry_rows(r->arena, entry);
    }

    bool needs_barrier = entry->restricted && r->needs_barriers;
    if (!needs_barrier && !entry->hidden_columns && !table->partly_readable) {
        QR_CHILD(node, QR_FROM_ALIAS) = qr_node_name(r->arena, qr_node_source_name(node));
        node->text = rows->text;
        QR_CHILD(node, QR_FROM_SCHEMA) = QR_CHILD(rows, QR_FROM_SCHEMA);
        return true;
    }
    qr_node *query = select_visible(r, table, rows);
    if (needs_barrier)
        add_barrier(r, query, table, input.narrowings);
    qr_turn_into_subquery(r->arena, node, query);
    return true;
}

/* The walk */

static bool rewrite_input(rewriter *r, qr_input input)
{
    qr_node *item = input.item;
    if (item->kind != QR_NODE_TABLE)
        return rewrite(r, QR_CHILD(item, QR_FROM_BODY), input.narrowings, QR_NARROW_EACH_ROW);
    if (item->table)
        return replace_table(r, input);
    uses_of(r, item->text)->wanted = input.narrowings;
    return true;
}

static bool rewrite_select(rewriter *r, qr_node *select, qr_narrowings wanted, qr_narrow_mode mode)
{
    qr_inputs inputs = qr_narrow_inputs(r->arena, r->policy, select, wanted,
                                        r->needs_barriers ? mode : QR_NARROW_NOT);
    /* These come first, because the tests that go into a view may read a neighbour's rows. */
    QR_EACH (input, inputs)
        if (input->item->kind == QR_NODE_TABLE && input->item->table)
            add_visible_rows(r, qr_entry_of_visible(r->policy, input->item->table));
    QR_EACH (input, inputs)
        if (!rewrite_input(r, *input))
            return false;
    return true;
}

static bool rewrite_ctes(rewriter *r, const qr_node *with)
{
    /* Last first, so that a CTE's readers have said what they want of it. */
    for (size_t i = qr_node_children(with).count; i-- > 0;) {
        const qr_node *cte = QR_CHILD(with, i);
        const cte_uses *uses = uses_of(r, cte->text);
        if (!rewrite(r, QR_CHILD(cte, QR_CTE_QUERY),
                     uses->count == 1 ? uses->wanted : (qr_narrowings){0}, QR_NARROW_EACH_ROW))
            return false;
    }
    return true;
}

/* Arms may differ in type and collation, and a test may then mean something else in each. */
static qr_narrowings for_arms(const rewriter *r, const qr_node *set, qr_narrowings wanted)
{
    qr_narrowings kept = {0};
    QR_EACH (narrowing, wanted) {
        bool all_integers = true;
        QR_EACH (arm, set->children)
            all_integers &= narrowing->column < (*arm)->outputs->count &&
                            (*arm)->outputs->items[narrowing->column].type == QR_TYPE_INTEGER;
        if (all_integers)
            QR_PUSH(r->arena, kept, *narrowing);
    }
    return kept;
}

static qr_narrowings wanted_of_child(const rewriter *r, const qr_node *node, size_t slot,
                                     qr_narrowings wanted)
{
    if (node->kind == QR_NODE_SET)
        return for_arms(r, node, wanted);
    bool is_all_of_it = node->kind == QR_NODE_QUERY && slot == QR_QUERY_BODY &&
                        !QR_CHILD(node, QR_QUERY_LIMIT) && !QR_CHILD(node, QR_QUERY_OFFSET);
    return is_all_of_it ? wanted : (qr_narrowings){0};
}

static qr_narrow_mode mode_of_children(const qr_node *node, qr_narrow_mode mode)
{
    if (node->kind == QR_NODE_EXISTS || node->kind == QR_NODE_IN ||
        node->kind == QR_NODE_QUANTIFIED)
        return QR_NARROW_MEMBERSHIP;
    return node->kind == QR_NODE_QUERY ? mode : QR_NARROW_EACH_ROW;
}

/* `wanted` tests the results of `node`, when that is a query. */
static bool rewrite(rewriter *r, qr_node *node, qr_narrowings wanted, qr_narrow_mode mode)
{
    if (!node)
        return true;
    qr_node_kind kind = node->kind;
    if (kind == QR_NODE_TABLE || kind == QR_NODE_DERIVED || kind == QR_NODE_TABLE_FUNCTION)
        return true; /* their SELECT has seen to them */
    if (kind == QR_NODE_WITH)
        return rewrite_ctes(r, node);
    if (kind == QR_NODE_SELECT && !rewrite_select(r, node, wanted, mode))
        return false;
    /* Last first, which leaves a query's WITH until after its readers. */
    for (size_t slot = node->children.count; slot-- > 0;)
        if (!rewrite(r, QR_CHILD(node, slot), wanted_of_child(r, node, slot, wanted),
                     mode_of_children(node, mode)))
            return false;
    return true;
}

bool qr_policy_apply(qr_arena *arena, const qr_view *view, const qr_node *query,
                     qr_node **rewritten, qr_error *err)
{
    rewriter r = {arena, view->policy, view->schema->dialect, .err = err};
    if (!bind_copy(&r, query, rewritten))
        return false;
    r.needs_barriers = !qr_is_harmless_statement(r.policy, *rewritten);
    if (!rewrite_whole(&r, *rewritten, (qr_narrowings){0}))
        return false;
    qr_attach_ctes(arena, r.dialect, r.ctes, *rewritten);
    return true;
}
