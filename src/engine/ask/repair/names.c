/* names.c: a column on the wrong table, or on one that was never joined.
 *
 *   SELECT c.total FROM customers c  =>  SELECT orders.total FROM customers c JOIN orders ON ...
 */
#include "engine/ask/repair/repair.h"

#include <string.h>

static bool has_output(const qr_node *item, const char *name)
{
    if (item->outputs)
        QR_EACH (output, *item->outputs)
            if (qr_equal_caseless(output->name, name))
                return true;
    return false;
}

static void qualify(qr_repair *repair, qr_node *column, const qr_node *item)
{
    QR_CHILD(column, QR_COLUMN_TABLE) = qr_node_name(repair->arena, qr_node_source_name(item));
    QR_CHILD(column, QR_COLUMN_SCHEMA) = NULL;
}

static bool is_in_join_condition(qr_repair *repair, qr_node *select, const qr_node *column)
{
    qr_nodes columns =
        qr_nodes_of(repair->arena, QR_CHILD(select, QR_SELECT_FROM), QR_NODE_COLUMN, QR_THIS_QUERY);
    QR_EACH (each, columns)
        if (*each == column)
            return true;
    return false;
}

/* Among the FROM items that have the column. */
static bool requalify(qr_repair *repair, qr_node *select, qr_node *column)
{
    const char *written = qr_node_text(QR_CHILD(column, QR_COLUMN_TABLE));
    qr_nodes items = qr_from_items(repair->arena, QR_CHILD(select, QR_SELECT_FROM));
    const qr_node *best = NULL;
    size_t holders = 0;
    bool key = true;
    QR_EACH (item, items) {
        if (!has_output(*item, column->text) || !qr_node_source_name(*item))
            continue;
        holders++;
        const qr_table *table = (*item)->table;
        key &= table && qr_table_column(table, column->text) &&
               qr_is_key(table, qr_table_column(table, column->text));
        if (!best || qr_equal_caseless(written, (*item)->text))
            best = *item;
    }
    if (!best || (holders > 1 && !repair->asking->steered) ||
        qr_equal_caseless(written, qr_node_source_name(best)))
        return false;
    /* A capable model that asks for customers.total may mean something that is not there. */
    QR_EACH (item, items)
        if (!repair->asking->steered && qr_equal_caseless(written, qr_node_source_name(*item)))
            return false;
    qr_repair_note(repair, holders > 1 && !key ? 0.7 : 0, "took %s from %s", column->text,
                   qr_node_source_name(best));
    qualify(repair, column, best);
    return true;
}

static const char *squash(qr_arena *arena, const char *name)
{
    qr_buffer out = {arena};
    qr_words words = qr_words_split_unstemmed(arena, name);
    QR_EACH (word, words)
        qr_put(&out, qr_word_singular(arena, word->text));
    return qr_buffer_text(&out);
}

/* singer_name for singer.name, and name for country.country_name. */
static bool rename_column(qr_repair *repair, qr_node *select, qr_node *column)
{
    qr_arena *arena = repair->arena;
    const char *wanted = squash(arena, column->text);
    qr_nodes items = qr_from_items(arena, QR_CHILD(select, QR_SELECT_FROM));
    QR_EACH (item, items) {
        const qr_table *table = (*item)->table;
        const char *written = qr_node_text(QR_CHILD(column, QR_COLUMN_TABLE));
        if (written && !qr_equal_caseless(written, qr_node_source_name(*item)))
            continue;
        const char *owner = table ? squash(arena, table->name) : NULL;
        for (size_t i = 0; table && i < table->columns.count; i++) {
            const char *name = table->columns.items[i].name, *own = squash(arena, name);
            if (qr_equal(own, wanted) || qr_equal(own, qr_format(arena, "%s%s", owner, wanted)) ||
                qr_equal(wanted, qr_format(arena, "%s%s", owner, own))) {
                if (qr_equal_caseless(name, column->text))
                    continue;
                qr_repair_note(repair, 0.5, "read %s as %s", column->text, name);
                column->text = name;
                qualify(repair, column, *item);
                return true;
            }
        }
    }
    return false;
}

static bool join_holder(qr_repair *repair, qr_node *select, qr_node *column)
{
    const qr_asking *asking = repair->asking;
    const char *written = qr_node_text(QR_CHILD(column, QR_COLUMN_TABLE));
    const qr_table *best = NULL;
    double best_score = 0;
    QR_EACH (shown, asking->shown) {
        const qr_table *table = shown->table;
        int distance =
            qr_table_column(table, column->text) ? qr_join_distance(repair, select, table) : -1;
        double score = 10 * qr_equal_caseless(written, table->name) + 5 - distance +
                       1.5 * qr_link_strength(asking->links, table, NULL);
        if (distance > 0 && score > best_score) {
            best = table;
            best_score = score;
        }
    }
    if (!best)
        return false;
    qr_repair_note(repair, 0.3, "joined %s for %s", best->name, column->text);
    qualify(repair, column, qr_join_table(repair, select, best));
    /* "Orders whose payment date is NULL" are those without a payment. */
    qr_nodes tests = qr_nodes_of(repair->arena, select, QR_NODE_IS, QR_THIS_QUERY);
    QR_EACH (test, tests)
        if (QR_CHILD(*test, 0) == column && !((*test)->flags & QR_FLAG_NEGATED))
            QR_CHILD(select, QR_SELECT_FROM)->flags |= QR_FLAG_LEFT;
    return true;
}

/* Whether the qualifier is a table that has the column, and that is not in FROM. */
static bool names_absent_table(qr_repair *repair, qr_node *select, const qr_node *column)
{
    const char *written = qr_node_text(QR_CHILD(column, QR_COLUMN_TABLE));
    qr_tables named =
        written ? qr_schema_tables_named(repair->asking->schema, written) : (qr_tables){0};
    qr_nodes items = qr_from_items(repair->arena, QR_CHILD(select, QR_SELECT_FROM));
    QR_EACH (item, items)
        if (qr_equal_caseless((*item)->text, written))
            return false;
    return named.count == 1 && qr_table_column(named.items[0], column->text);
}

/* A table that was named without the schema that it needs. */
static bool add_schema(qr_repair *repair, qr_node *table)
{
    qr_tables named = qr_schema_tables_named(repair->asking->schema, table->text);
    if (named.count != 1 ||
        (qr_equal(table->text, named.items[0]->name) &&
         qr_equal(qr_node_text(QR_CHILD(table, QR_FROM_SCHEMA)), named.items[0]->schema)) ||
        (QR_CHILD(table, QR_FROM_SCHEMA) && !repair->asking->steered))
        return false;
    qr_repair_note(repair, 0, "read %s as %s.%s", table->text, named.items[0]->schema,
                   named.items[0]->name);
    table->text = named.items[0]->name;
    QR_CHILD(table, QR_FROM_SCHEMA) = qr_node_name(repair->arena, named.items[0]->schema);
    return true;
}

bool qr_repair_name(qr_repair *repair, const qr_binding *binding, qr_code code)
{
    qr_node *node = binding->culprit, *select = binding->culprit_select;
    if (node->kind == QR_NODE_TABLE && code == QR_ERR_NO_TABLE)
        return add_schema(repair, node);
    if (!select || select->kind != QR_NODE_SELECT)
        return false;
    if (!repair->asking->steered)
        return node->kind == QR_NODE_COLUMN && requalify(repair, select, node);
    if (node->kind != QR_NODE_COLUMN || is_in_join_condition(repair, select, node))
        return qr_repair_joins(repair, select, false);
    return (names_absent_table(repair, select, node) && join_holder(repair, select, node)) ||
           requalify(repair, select, node) || rename_column(repair, select, node) ||
           qr_repair_membership(repair, select, node) || join_holder(repair, select, node);
}
