/* advice.c: errors about names, with the nearest valid ones. They draw only on the schema being
 * bound against, so they cannot name what the caller may not see. */
#include "sql/binder/binder.h"

#include <string.h>

enum {
    MAX_NEAREST = 3,
    MAX_LISTED_BYTES = 300,
    MAX_CONSIDERED = 200000,
    MAX_COMPARED_BYTES = 255,
    FAR = 100,
};

/* The best few candidates for a wrong name, and as many of the rest as fit a hint. */
typedef struct {
    const char *wrong;
    struct {
        const char *shown;
        size_t distance;
    } best[MAX_NEAREST];
    size_t count, considered;
    qr_buffer all;
    bool more;
} nearest;

static size_t distance(const char *wrong, const char *name)
{
    size_t wrong_length = strnlen(wrong, MAX_COMPARED_BYTES);
    size_t length = strnlen(name, MAX_COMPARED_BYTES);
    if (QR_MAX(wrong_length, length) == MAX_COMPARED_BYTES)
        return FAR;
    size_t limit = 1 + wrong_length / 4;
    size_t edits = qr_edit_distance(wrong, name, limit);
    if (edits <= limit && edits < wrong_length)
        return edits;
    /* "name" for "first_name", and the other way round. */
    if ((wrong_length > 2 && strcasestr(name, wrong)) || (length > 2 && strcasestr(wrong, name)))
        return QR_MIN(limit + QR_MAX(length, wrong_length) - QR_MIN(length, wrong_length), FAR - 1);
    return FAR;
}

/* `qualifier` may be NULL. */
static void consider(nearest *near, const char *qualifier, const char *name)
{
    if (!name || near->considered++ > MAX_CONSIDERED)
        return;
    size_t gap = distance(near->wrong, name);
    near->more |= near->all.length >= MAX_LISTED_BYTES;
    if (gap == FAR && near->more)
        return;
    const char *shown = qualifier ? qr_format(near->all.arena, "%s.%s", qualifier, name) : name;
    if (!near->more)
        qr_putf(&near->all, "%s%s", near->all.length ? ", " : "", shown);
    for (size_t i = 0; i < near->count; i++)
        if (qr_equal(near->best[i].shown, shown))
            return;
    if (gap == FAR || (near->count == MAX_NEAREST && gap >= near->best[near->count - 1].distance))
        return;
    size_t at = near->count < MAX_NEAREST ? near->count++ : near->count - 1;
    for (; at && near->best[at - 1].distance > gap; at--)
        near->best[at] = near->best[at - 1];
    near->best[at].shown = shown;
    near->best[at].distance = gap;
}

/* `kinds` names the candidates, for when none is near: "Its columns are". */
static const char *suggestion(const nearest *near, const char *kinds)
{
    qr_buffer out = {near->all.arena};
    for (size_t i = 0; i < near->count; i++)
        qr_putf(&out, "%s\"%s\"", i ? " or " : "Try ", near->best[i].shown);
    if (near->count)
        qr_put(&out, ".");
    else if (near->all.length)
        qr_putf(&out, "%s %s%s.", kinds, near->all.bytes, near->more ? " and more" : "");
    return qr_buffer_text(&out);
}

/* NULL for the schema that needs no mention. */
static const char *schema_to_show(const qr_schema *schema, const qr_table *table)
{
    bool first = schema->search_path.count && qr_equal(schema->search_path.items[0], table->schema);
    return first ? NULL : table->schema;
}

bool qr_fail_no_table(qr_binder *binder, const qr_scope *scope, qr_node *table)
{
    const qr_schema *schema = binder->binding->schema;
    const char *schema_name = qr_node_text(QR_CHILD(table, QR_FROM_SCHEMA));
    nearest near = {table->text, .all = {binder->arena}};
    for (const qr_with *with = scope->with; with; with = with->outer)
        for (size_t i = 0; i < with->node->children.count; i++)
            if (with->states[i] == QR_CTE_BOUND)
                consider(&near, NULL, QR_CHILD(with->node, i)->text);
    QR_EACH (known, schema->tables)
        consider(&near, schema_to_show(schema, known), known->name);

    if (!schema_name && qr_schema_tables_named(schema, table->text).count)
        qr_binder_fail(binder, QR_ERR_AMBIGUOUS, table, "several schemas have a table \"%s\"",
                       table->text);
    else
        qr_binder_fail(binder, QR_ERR_NO_TABLE, table, "there is no table \"%s%s%s\"",
                       schema_name ? schema_name : "", schema_name ? "." : "", table->text);
    return qr_hint(binder->err, "%s", suggestion(&near, "The tables are"));
}

bool qr_fail_no_qualifier(qr_binder *binder, const qr_scope *scope, qr_node *node,
                          const char *qualifier)
{
    qr_binder_fail(binder, QR_ERR_NO_TABLE, node, "\"%s\" is not in this query's FROM", qualifier);
    nearest near = {qualifier, .all = {binder->arena}};
    for (; scope; scope = scope->outer) {
        QR_EACH (source, scope->sources) {
            if (source->name && qr_equal_caseless(source->node->text, qualifier) &&
                QR_CHILD(source->node, QR_FROM_ALIAS))
                return qr_hint(binder->err, "That table is called \"%s\" here.", source->name);
            consider(&near, NULL, source->name);
        }
    }
    if (qr_schema_tables_named(binder->binding->schema, qualifier).count)
        return qr_hint(binder->err, "Join that table.");
    return qr_hint(binder->err, "%s", suggestion(&near, "FROM has"));
}

static bool is_in_scope(const qr_scope *scope, const qr_table *table)
{
    for (; scope; scope = scope->outer)
        QR_EACH (source, scope->sources)
            if (source->node->table == table)
                return true;
    return false;
}

/* Where else the very name is found, as a sentence with a space after it; or "". */
static const char *found_elsewhere(qr_binder *binder, const qr_scope *scope, const char *name)
{
    const qr_schema *schema = binder->binding->schema;
    qr_strings tables = {0};
    QR_EACH (table, schema->tables) {
        if (tables.count == MAX_NEAREST || !qr_table_column(table, name) ||
            is_in_scope(scope, table))
            continue;
        const char *shown = schema_to_show(schema, table);
        QR_PUSH(binder->arena, tables,
                qr_format(binder->arena, "\"%s%s%s\"", shown ? shown : "", shown ? "." : "",
                          table->name));
    }
    if (!tables.count)
        return "";
    return qr_format(binder->arena, "That column is in %s %s, which %s not in FROM. ",
                     tables.count > 1 ? "tables" : "table", qr_join(binder->arena, tables, " and "),
                     tables.count > 1 ? "are" : "is");
}

static bool is_hidden_alias(qr_binder *binder, const qr_scope *scope, const char *name)
{
    const qr_output *output =
        scope->items ? qr_relation_find(binder, scope->items, name, qr_equal_caseless, NULL) : NULL;
    return output && output->item && output->item->text;
}

bool qr_fail_no_column(qr_binder *binder, const qr_scope *scope, qr_node *node)
{
    const char *qualifier =
        node->kind == QR_NODE_COLUMN ? qr_node_text(QR_CHILD(node, QR_COLUMN_TABLE)) : NULL;
    nearest near = {node->text, .all = {binder->arena}};
    const qr_from_item *owner = NULL, *other = NULL;
    size_t owners = 0;
    for (const qr_scope *level = scope; level; level = level->outer) {
        QR_EACH (source, level->sources) {
            if (qualifier && !qr_equal_caseless(source->name, qualifier)) {
                if (!other && source->name &&
                    qr_relation_find(binder, source->relation, node->text, qr_equal_caseless, NULL))
                    other = source;
                continue;
            }
            owner = owners++ ? owner : source;
            QR_EACH (output, source->relation->outputs)
                consider(&near, !qualifier && level->sources.count > 1 ? source->name : NULL,
                         output->name);
        }
        if (level->aliases_visible && !qualifier)
            QR_EACH (output, level->items->outputs)
                if (level->sorts_result || (output->item && output->item->text))
                    consider(&near, NULL, output->name);
    }

    const char *table = owner && (owners == 1 || qualifier)
                            ? (owner->node->text ? owner->node->text : owner->name)
                            : NULL;
    if (table)
        qr_binder_fail(binder, QR_ERR_NO_COLUMN, node, "table \"%s\" has no column \"%s\"", table,
                       node->text);
    else
        qr_binder_fail(binder, QR_ERR_NO_COLUMN, node, "there is no column \"%s\"", node->text);

    if (other)
        return qr_hint(binder->err, "Try \"%s.%s\".", other->name, node->text);
    if (!qualifier && is_hidden_alias(binder, scope, node->text))
        return qr_hint(binder->err, "%s does not see that alias here. Repeat its expression.",
                       binder->dialect->name);
    bool maybe_text = (node->flags & QR_FLAG_DOUBLE_QUOTED) && !qualifier && !near.count;
    return qr_hint(
        binder->err, "%s",
        qr_trim(binder->arena, qr_format(binder->arena, "%s%s%s",
                                         maybe_text ? "A string takes single quotes. " : "",
                                         found_elsewhere(binder, scope, node->text),
                                         suggestion(&near, "The columns are"))));
}

bool qr_fail_ambiguous(qr_binder *binder, qr_node *node, qr_match match)
{
    const char *first = match.source->name, *second = match.rival->name;
    qr_binder_fail(binder, QR_ERR_AMBIGUOUS, node, "column \"%s\" is ambiguous", node->text);
    if (match.source == match.rival)
        return qr_hint(binder->err, "Give the subquery's columns different aliases.");
    if (!first || !second || qr_equal_caseless(first, second))
        return qr_hint(binder->err, "Give each table its own alias, and qualify the column.");
    return qr_hint(binder->err, "Try \"%s.%s\" or \"%s.%s\".", first, node->text, second,
                   node->text);
}
