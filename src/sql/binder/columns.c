/* columns.c: what each name in an expression refers to.
 *
 * A name is looked for as the engine would. Where case matters and that finds nothing, it is
 * looked for again without case, and respelled.
 */
#include "sql/binder/binder.h"

typedef enum {
    MISSING,
    FOUND,
    FAILED,
} outcome;

static void refer(qr_binder *binder, qr_node *column, qr_node *source, const qr_output *output)
{
    column->source = source;
    column->output = output;
    if (!output)
        return;
    column->type = output->type;
    column->table = output->table;
    column->column = output->column;
    if (qr_binder_has(binder, QR_HAS_FOLDED_NAMES))
        column->text = output->name;

    /* The engine might label the expression otherwise than we do. */
    qr_node *item = output->item;
    if (item && !item->text && QR_CHILD(item, 0)->kind != QR_NODE_COLUMN &&
        qr_equal(qr_item_label(binder, item), output->name))
        item->text = output->name;
}

/* A function's name can serve as an alias; an expression's text cannot. */
static bool is_alias(const qr_binder *binder, const qr_output *output)
{
    const qr_node *item = output->item;
    return !item || item->text ||
           (qr_binder_has(binder, QR_HAS_CALL_LABELS) &&
            QR_CHILD(item, 0)->kind != QR_NODE_COLUMN && QR_CHILD(item, 0)->kind != QR_NODE_STAR);
}

static bool find_alias(qr_binder *binder, const qr_scope *scope, qr_node *column,
                       qr_same_name *same)
{
    const qr_output *output = NULL;
    while ((output = qr_relation_find(binder, scope->items, column->text, same, output))) {
        if (is_alias(binder, output) || scope->sorts_result) {
            /* A copy, because the select list may still grow. */
            qr_output *kept = QR_NEW(binder->arena, qr_output);
            *kept = *output;
            refer(binder, column, output->item, kept);
            return true;
        }
    }
    return false;
}

bool qr_bind_alias(qr_binder *binder, const qr_scope *scope, qr_node *column)
{
    return column->kind == QR_NODE_COLUMN && !QR_CHILD(column, QR_COLUMN_TABLE) &&
           find_alias(binder, scope, column, qr_binder_same_name(binder));
}

/*   SELECT a.id FROM a JOIN b ORDER BY id
 *   => SELECT a.id FROM a JOIN b ORDER BY a.id */
static bool settle_tie(qr_binder *binder, const qr_scope *scope, qr_node *column,
                       qr_same_name *same)
{
    if (find_alias(binder, scope, column, same))
        return true;
    const qr_output *output = qr_relation_find(binder, scope->items, column->text, same, NULL);
    if (!output || qr_relation_find(binder, scope->items, column->text, same, output))
        return false;
    qr_node *source = QR_CHILD(output->item, 0)->source;
    if (!source || !source->outputs || !qr_node_source_name(source))
        return false;
    qr_confirm_guesses(binder, output->name);
    QR_CHILD(column, QR_COLUMN_TABLE) = qr_node_name(binder->arena, qr_node_source_name(source));
    refer(binder, column, source,
          qr_relation_find(binder, qr_relation_of(source), column->text, same, NULL));
    return true;
}

static outcome take(qr_binder *binder, qr_node *column, qr_match match)
{
    if (match.rival) {
        qr_fail_ambiguous(binder, column, match);
        return FAILED;
    }
    const qr_from_item *source = match.source;
    const qr_merge *merge = source->merges && match.output && !QR_CHILD(column, QR_COLUMN_TABLE)
                                ? &source->merges[match.output - source->relation->outputs.items]
                                : NULL;
    if (merge && merge->giver)
        refer(binder, column, merge->giver, merge->given);
    else
        refer(binder, column, source->node, match.output);
    return FOUND;
}

static outcome find_unqualified(qr_binder *binder, const qr_scope *scope, qr_node *column,
                                qr_same_name *same)
{
    for (; scope; scope = scope->outer) {
        binder->steps += scope->sources.count + 1;
        if (scope->lambda) {
            QR_EACH (name, QR_CHILD(scope->lambda, 0)->children) {
                binder->steps++;
                if (same((*name)->text, column->text)) {
                    column->source = scope->lambda;
                    return FOUND;
                }
            }
        }
        qr_match match = qr_sources_find(binder, scope->sources, column->text, same);
        if (match.rival && scope->items_settle_ties && settle_tie(binder, scope, column, same))
            return FOUND;
        if (match.source)
            return take(binder, column, match);
        if (scope->aliases_visible && find_alias(binder, scope, column, same))
            return FOUND;
    }
    return MISSING;
}

static outcome find_qualified(qr_binder *binder, const qr_scope *scope, qr_node *column,
                              qr_same_name *same)
{
    qr_node *table = QR_CHILD(column, QR_COLUMN_TABLE);
    qr_node **schema = &QR_CHILD(column, QR_COLUMN_SCHEMA);
    qr_same_name *same_table = qr_scope_knows(binder, scope, qr_node_text(*schema), table->text);
    size_t namesakes = 0;
    for (; scope && same_table; scope = scope->outer) {
        qr_match match = {0};
        bool named = false;
        QR_EACH (source, scope->sources) {
            namesakes += same_table(source->name, table->text);
            if (!qr_source_is(source, qr_node_text(*schema), table->text, same_table))
                continue;
            named = true;
            qr_from_item whole = *source;
            whole.merges = NULL;
            qr_match found =
                qr_sources_find(binder, (qr_from_items){&whole, 1}, column->text, same);
            if (found.source && !match.source)
                match = (qr_match){source, found.rival ? source : NULL, found.output};
            else if (found.source && !source->merges)
                match.rival = source;
        }
        if (match.source) {
            if (match.output && !match.output->column)
                qr_confirm_guesses(binder, match.output->name);
            if (qr_binder_has(binder, QR_HAS_CASED_ALIASES))
                table->text = match.source->name;
            if (*schema && namesakes == 1)
                *schema = NULL;
            else if (*schema)
                (*schema)->text = match.source->node->table->schema;
            return take(binder, column, match);
        }
        if (named && !qr_binder_has(binder, QR_HAS_DEEP_QUALIFIERS))
            break;
    }
    return MISSING;
}

static bool find_whole_row(qr_binder *binder, const qr_scope *scope, qr_node *column)
{
    for (; scope; scope = scope->outer) {
        QR_EACH (source, scope->sources) {
            if (qr_binder_same_name(binder)(source->name, column->text)) {
                column->source = source->node;
                column->flags |= QR_FLAG_WHOLE_ROW;
                return true;
            }
        }
    }
    return false;
}

static outcome find_column(qr_binder *binder, const qr_scope *scope, qr_node *column);

/* a.b, where a is a column that holds a structure. */
static outcome find_field(qr_binder *binder, const qr_scope *scope, qr_node *column)
{
    const qr_node *table = QR_CHILD(column, QR_COLUMN_TABLE);
    qr_node *schema = QR_CHILD(column, QR_COLUMN_SCHEMA);
    if (qr_scope_knows(binder, scope, qr_node_text(schema), table->text))
        return MISSING;
    qr_node *structure = QR_NODE(binder->arena, QR_NODE_COLUMN, table->text, schema);
    structure->span = column->span;
    outcome result = find_column(binder, scope, structure);
    if (result == FOUND) {
        qr_node *field = QR_NODE(binder->arena, QR_NODE_FIELD, column->text, structure);
        field->span = column->span;
        field->flags = QR_FLAG_BARE;
        *column = *field;
    }
    return result;
}

static outcome find_column(qr_binder *binder, const qr_scope *scope, qr_node *column)
{
    bool qualified = QR_CHILD(column, QR_COLUMN_TABLE);
    outcome (*find)(qr_binder *, const qr_scope *, qr_node *, qr_same_name *) =
        qualified ? find_qualified : find_unqualified;
    outcome result = find(binder, scope, column, qr_binder_same_name(binder));
    if (result == MISSING && qr_binder_has(binder, QR_HAS_FOLDED_NAMES))
        result = find(binder, scope, column, qr_equal_caseless);
    if (result != MISSING)
        return result;
    if (qualified)
        return qr_binder_has(binder, QR_HAS_FIELDS) ? find_field(binder, scope, column) : MISSING;
    return qr_binder_has(binder, QR_HAS_WHOLE_ROWS) && find_whole_row(binder, scope, column)
               ? FOUND
               : MISSING;
}

typedef enum {
    AS_VALUE,
    AS_COMPARED, /* where SQLite's "word" may be a string */
} usage;

static bool bind_column(qr_binder *binder, const qr_scope *scope, qr_node *column, usage role)
{
    outcome result = find_column(binder, scope, column);
    if (result != MISSING)
        return result == FOUND && qr_binder_spend(binder, column, 0);

    const qr_node *table = QR_CHILD(column, QR_COLUMN_TABLE);
    if (!table && role == AS_COMPARED && (column->flags & QR_FLAG_DOUBLE_QUOTED) &&
        qr_binder_has(binder, QR_HAS_DOUBLE_QUOTE_BOTH)) {
        *column = (qr_node){.kind = QR_NODE_STRING,
                            .span = column->span,
                            .text = column->text,
                            .type = QR_TYPE_TEXT};
        QR_PUSH(binder->arena, binder->binding->quoted_strings, column);
        return qr_binder_spend(binder, column, 0);
    }
    if (table && !qr_scope_knows(binder, scope, qr_node_text(QR_CHILD(column, QR_COLUMN_SCHEMA)),
                                 table->text))
        return qr_fail_no_qualifier(binder, scope, column, table->text);
    return qr_fail_no_column(binder, scope, column);
}

static bool is_plain_star(const qr_node *star)
{
    return !QR_CHILD(star, QR_STAR_TABLE) && !QR_CHILD(star, QR_STAR_EXCLUDE) &&
           !QR_CHILD(star, QR_STAR_REPLACE);
}

static bool bind_node(qr_binder *binder, const qr_scope *scope, qr_node *node, usage role)
{
    if (!node)
        return true;
    if (node->kind == QR_NODE_COLUMN)
        return bind_column(binder, scope, node, role);
    if (node->kind == QR_NODE_QUERY)
        return qr_bind_query(binder, scope, node);
    if (node->kind == QR_NODE_STAR && is_plain_star(node))
        return true; /* count(*) */
    if (node->kind == QR_NODE_STAR)
        return qr_bind_star(binder, scope, node);
    if (node->kind == QR_NODE_LAMBDA) {
        qr_scope *inner = QR_NEW(binder->arena, qr_scope);
        *inner = (qr_scope){.outer = scope, .with = scope->with, .lambda = node};
        scope = inner;
    }
    /* MariaDB: SELECT sum(x) AS total, rank() OVER (ORDER BY total) */
    if (node->kind == QR_NODE_WINDOW && scope->items &&
        qr_binder_has(binder, QR_HAS_ALIASES_IN_WINDOWS)) {
        qr_scope *open = QR_NEW(binder->arena, qr_scope);
        *open = *scope;
        open->aliases_visible = true;
        scope = open;
    }
    bool compares =
        node->kind == QR_NODE_COMPARE || node->kind == QR_NODE_IS || node->kind == QR_NODE_LIKE ||
        node->kind == QR_NODE_BETWEEN || node->kind == QR_NODE_IN ||
        (role == AS_COMPARED && (node->kind == QR_NODE_LIST || node->kind == QR_NODE_COLLATE));
    QR_EACH (child, node->children)
        if (!bind_node(binder, scope, *child, compares ? AS_COMPARED : AS_VALUE))
            return false;
    node->type = qr_infer_type(binder->dialect, node);
    return true;
}

bool qr_bind_expression(qr_binder *binder, const qr_scope *scope, qr_node *node)
{
    return bind_node(binder, scope, node, AS_VALUE);
}
