/* stars.c: the columns that * stands for. The star itself stays in the tree. */
#include "sql/binder/binder.h"

typedef struct {
    const qr_output *output;
    const qr_node *join; /* that merged it */
} candidate;
typedef QR_LIST(candidate) candidates;

static void move_merged_first(qr_binder *binder, candidates *all, size_t first, const qr_node *join)
{
    candidates rest = {0};
    size_t end = first;
    for (size_t i = first; i < all->count; i++) {
        if (all->items[i].join == join)
            all->items[end++] = all->items[i];
        else
            QR_PUSH(binder->arena, rest, all->items[i]);
    }
    binder->steps += rest.count;
    QR_EACH (other, rest)
        all->items[end++] = *other;
}

/* Adds the columns of a FROM tree, whose first item is *next. */
static void gather(qr_binder *binder, const qr_node *from, const qr_from_item **next,
                   candidates *all)
{
    if (from->kind == QR_NODE_JOIN) {
        size_t first = all->count;
        gather(binder, QR_CHILD(from, QR_JOIN_LEFT), next, all);
        gather(binder, QR_CHILD(from, QR_JOIN_RIGHT), next, all);
        if ((QR_CHILD(from, QR_JOIN_USING) || (from->flags & QR_FLAG_NATURAL)) &&
            qr_binder_has(binder, QR_HAS_USING_FIRST) && all->count <= QR_MAX_COLUMNS)
            move_merged_first(binder, all, first, from);
        return;
    }
    const qr_from_item *source = (*next)++;
    for (size_t i = 0; i < source->relation->outputs.count; i++) {
        qr_merge merge = source->merges ? source->merges[i] : (qr_merge){0};
        const qr_output *output = &source->relation->outputs.items[i];
        if (!merge.dropped)
            QR_PUSH(binder->arena, *all,
                    (candidate){merge.giver ? merge.given : output, merge.join});
    }
}

static bool gather_qualified(qr_binder *binder, const qr_scope *scope, qr_node *star,
                             candidates *all)
{
    qr_node *table = QR_CHILD(star, QR_STAR_TABLE);
    const char *schema = qr_node_text(QR_CHILD(star, QR_STAR_SCHEMA));
    qr_same_name *same = qr_scope_knows(binder, scope, schema, table->text);
    if (!same)
        return qr_fail_no_qualifier(binder, scope, star, table->text);
    size_t namesakes = 0;
    for (; scope && !star->source; scope = scope->outer) {
        QR_EACH (source, scope->sources) {
            namesakes += same(source->name, table->text);
            if (!qr_source_is(source, schema, table->text, same))
                continue;
            star->source = source->node;
            QR_EACH (output, source->relation->outputs)
                QR_PUSH(binder->arena, *all, (candidate){output});
        }
    }
    if (qr_binder_has(binder, QR_HAS_CASED_ALIASES) && star->source)
        table->text = qr_node_source_name(star->source);
    if (namesakes == 1)
        QR_CHILD(star, QR_STAR_SCHEMA) = NULL;
    return true;
}

/* Applies EXCLUDE's names or REPLACE's items. */
static bool amend(qr_binder *binder, const qr_scope *scope, const qr_node *changes, candidates *all)
{
    qr_nodes list = qr_node_children(changes);
    QR_EACH (change, list) {
        qr_output *replacement = NULL;
        if ((*change)->kind == QR_NODE_ITEM) {
            if (!qr_bind_expression(binder, scope, QR_CHILD(*change, 0)))
                return false;
            replacement = QR_NEW(binder->arena, qr_output);
            *replacement = (qr_output){(*change)->text, QR_CHILD(*change, 0)->type};
        }
        bool found = false;
        QR_EACH (column, *all) {
            if (column->output && qr_equal_caseless(column->output->name, (*change)->text)) {
                column->output = replacement;
                found = true;
            }
        }
        if (!found)
            return qr_fail_no_column(binder, scope, *change);
        if (!qr_binder_spend(binder, *change, all->count))
            return false;
    }
    return true;
}

bool qr_bind_star(qr_binder *binder, const qr_scope *scope, qr_node *star)
{
    candidates all = {0};
    const qr_from_item *next = scope->sources.items;
    if (QR_CHILD(star, QR_STAR_TABLE)) {
        if (!gather_qualified(binder, scope, star, &all))
            return false;
    } else if (scope->from) {
        gather(binder, scope->from, &next, &all);
    }
    if (!amend(binder, scope, QR_CHILD(star, QR_STAR_EXCLUDE), &all) ||
        !amend(binder, scope, QR_CHILD(star, QR_STAR_REPLACE), &all))
        return false;

    qr_relation *relation = QR_NEW(binder->arena, qr_relation);
    QR_EACH (column, all)
        if (column->output)
            qr_relation_add(binder, relation, *column->output);
    star->outputs = &relation->outputs;
    return qr_binder_spend(binder, star, 0);
}
