/* printer.h: what the two halves of the printer share. */
#pragma once

#include "sql/tree.h"

typedef struct {
    qr_buffer out;
    const qr_dialect *dialect;
} qr_printer;

/* print.c */
void qr_print_node(qr_printer *p, const qr_node *node);
void qr_print_operand(qr_printer *p, const qr_node *node, qr_level least);
void qr_print_value(qr_printer *p, const char *before, const qr_node *node);

/* clauses.c */
void qr_print_query(qr_printer *p, const qr_node *query);
void qr_print_set(qr_printer *p, const qr_node *set);
void qr_print_cte(qr_printer *p, const qr_node *cte);
void qr_print_select(qr_printer *p, const qr_node *select);
void qr_print_window(qr_printer *p, const qr_node *window);
void qr_print_source(qr_printer *p, const qr_node *source);
void qr_print_join(qr_printer *p, const qr_node *join, bool comma_fits);
void qr_print_star(qr_printer *p, const qr_node *star);
void qr_print_sort(qr_printer *p, const qr_node *sort);

static inline bool has(const qr_printer *p, qr_feature feature)
{
    return qr_dialect_has(p->dialect, feature);
}

static inline void put(qr_printer *p, const char *text)
{
    qr_put(&p->out, text);
}

static inline void put_if(qr_printer *p, const qr_node *node, uint32_t flag, const char *text)
{
    if (node->flags & flag)
        put(p, text);
}

static inline void put_name(qr_printer *p, const char *name)
{
    qr_put_name(&p->out, p->dialect, name);
}

static inline void print_within(qr_printer *p, const char *before, const qr_node *node,
                                const char *after)
{
    if (!node)
        return;
    put(p, before);
    qr_print_node(p, node);
    put(p, after);
}
