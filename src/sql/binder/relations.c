/* relations.c: finding columns and FROM items by name. */
#include "sql/binder/binder.h"

#include <string.h>

enum {
    WIDE = 32 /* columns, from which an index pays */
};

typedef QR_LIST(size_t) positions;

qr_same_name *qr_binder_same_name(const qr_binder *binder)
{
    return qr_binder_has(binder, QR_HAS_FOLDED_NAMES) ? qr_equal : qr_equal_caseless;
}

qr_relation *qr_relation_of(const qr_node *node)
{
    return (qr_relation *)node->outputs;
}

static void index_output(qr_binder *binder, qr_relation *relation, size_t position)
{
    const char *name = relation->outputs.items[position].name;
    if (!name)
        return;
    void **slot = qr_map_at(binder->arena, &relation->index, name);
    if (!*slot)
        *slot = QR_NEW(binder->arena, positions);
    QR_PUSH(binder->arena, *(positions *)*slot, position);
}

static bool is_indexed(const qr_relation *relation)
{
    return relation->index.caseless;
}

void qr_relation_add(qr_binder *binder, qr_relation *relation, qr_output output)
{
    QR_PUSH(binder->arena, relation->outputs, output);
    binder->steps += 10;
    if (is_indexed(relation))
        index_output(binder, relation, relation->outputs.count - 1);
}

const qr_output *qr_relation_find(qr_binder *binder, qr_relation *relation, const char *name,
                                  qr_same_name *same, const qr_output *after)
{
    if (binder->steps > QR_MAX_BIND_STEPS)
        return NULL;
    qr_outputs outputs = relation->outputs;
    size_t first = after ? after - outputs.items + 1 : 0;
    if (outputs.count < WIDE) {
        binder->steps += outputs.count;
        for (size_t i = first; i < outputs.count; i++)
            if (same(outputs.items[i].name, name))
                return &outputs.items[i];
        return NULL;
    }
    if (!is_indexed(relation)) {
        relation->index.caseless = true;
        for (size_t i = 0; i < outputs.count; i++)
            index_output(binder, relation, i);
    }
    binder->steps += strlen(name);
    const positions *namesakes = qr_map_get(&relation->index, name);
    for (size_t i = 0; namesakes && i < namesakes->count; i++, binder->steps++)
        if (namesakes->items[i] >= first && same(outputs.items[namesakes->items[i]].name, name))
            return &outputs.items[namesakes->items[i]];
    return NULL;
}

qr_relation *qr_relation_rename(qr_binder *binder, qr_relation *relation, const qr_node *names)
{
    if (!names)
        return relation;
    qr_relation *renamed = QR_NEW(binder->arena, qr_relation);
    for (size_t i = 0; i < QR_MAX(relation->outputs.count, names->children.count); i++) {
        qr_output output =
            i < relation->outputs.count ? relation->outputs.items[i] : (qr_output){0};
        if (i < names->children.count)
            output.name = QR_CHILD(names, i)->text;
        qr_relation_add(binder, renamed, output);
    }
    return renamed;
}

qr_match qr_sources_find(qr_binder *binder, qr_from_items sources, const char *name,
                         qr_same_name *same)
{
    qr_match match = {0};
    QR_EACH (source, sources) {
        const qr_output *output = NULL;
        while ((output = qr_relation_find(binder, source->relation, name, same, output))) {
            if (source->merges && source->merges[output - source->relation->outputs.items].dropped)
                continue;
            if (match.source) {
                match.rival = source;
                return match;
            }
            match = (qr_match){.source = source, .output = output};
            if (qr_binder_has(binder, QR_HAS_REPEATED_ALIASES))
                break;
        }
    }
    if (match.source)
        return match;
    QR_EACH (source, sources)
        if (source->unlisted && qr_word_listed(source->unlisted, name))
            *(match.source ? &match.rival : &match.source) = source;
    return match;
}

bool qr_source_is(const qr_from_item *source, const char *schema, const char *name,
                  qr_same_name *same)
{
    const qr_node *node = source->node;
    return same(source->name, name) && (!schema || (node->table && !QR_CHILD(node, QR_FROM_ALIAS) &&
                                                    same(node->table->schema, schema)));
}

qr_same_name *qr_scope_knows(qr_binder *binder, const qr_scope *scope, const char *schema,
                             const char *name)
{
    qr_same_name *const ways[] = {qr_equal, qr_equal_caseless};
    for (size_t way = !qr_binder_has(binder, QR_HAS_CASED_ALIASES); way < QR_COUNT(ways); way++) {
        for (const qr_scope *level = scope; level; level = level->outer) {
            binder->steps += level->sources.count + 1;
            QR_EACH (source, level->sources)
                if (qr_source_is(source, schema, name, ways[way]))
                    return ways[way];
        }
    }
    return NULL;
}
