/* values.c: text that a column is compared with, checked against the data.
 *
 *   country = 'france'  =>  country = 'France'
 *   country = 'Atlantis' stays, and the answer says that no row has it.
 */
#include "engine/ask/repair/repair.h"

#define LOOK_UP_MS 2000
#define SAME_MEANING 0.84 /* a match that is a plural or an adjective of the value, not a typo */

typedef struct {
    qr_node *column, *literal;
} comparison;
typedef QR_LIST(comparison) comparisons;

static void consider(qr_arena *arena, comparisons *found, qr_node *column, qr_node *literal)
{
    if (column->kind == QR_NODE_COLUMN && column->column && literal->kind == QR_NODE_STRING)
        QR_PUSH(arena, *found, {column, literal});
}

static comparisons find_comparisons(qr_arena *arena, qr_node *tree)
{
    comparisons found = {0};
    qr_nodes nodes = qr_nodes_of(arena, tree, QR_NODE_COMPARE, QR_ALL_QUERIES);
    QR_EACH (node, nodes)
        if (qr_word_listed(" = <> ", (*node)->text))
            consider(arena, &found, QR_CHILD(*node, 0), QR_CHILD(*node, 1));
    nodes = qr_nodes_of(arena, tree, QR_NODE_IN, QR_ALL_QUERIES);
    QR_EACH (node, nodes)
        if (QR_CHILD(*node, 1)->kind == QR_NODE_LIST)
            QR_EACH (value, QR_CHILD(*node, 1)->children)
                consider(arena, &found, QR_CHILD(*node, 0), *value);
    return found;
}

/* The question's own words for this literal, as some column stores them; its own column first. */
static const qr_match *find_match(const qr_repair *repair, comparison compared)
{
    const qr_asking *asking = repair->asking;
    const char *written = qr_fold(repair->arena, compared.literal->text);
    const qr_match *best = NULL;
    double best_rank = 0;
    QR_EACH (match, asking->matches) {
        const char *said = qr_copy_bytes(repair->arena, asking->request->text + match->words.start,
                                         match->words.end - match->words.start);
        bool same =
            qr_equal(written, qr_fold(repair->arena, match->value)) ||
            (match->score >= SAME_MEANING && qr_equal(written, qr_fold(repair->arena, said)));
        double rank = qr_match_rank(asking->links, match) +
                      10 * (match->column == compared.column->column) +
                      (match->table == compared.column->table);
        if (same && rank > best_rank) {
            best = match;
            best_rank = rank;
        }
    }
    return best;
}

/* The value is in the data after all: in another form, or in another column. */
static bool use_match(qr_repair *repair, comparison compared)
{
    const qr_match *match = find_match(repair, compared);
    qr_node *column = compared.column;
    if (!match ||
        (match->column == column->column && qr_equal(match->value, compared.literal->text)))
        return false;
    if (match->column != column->column) {
        /* "The city France" asks for what is not there. */
        if (!qr_is_key(column->table, column->column) &&
            qr_link_strength(repair->asking->links, column->table, column->column) > 0.9 &&
            qr_link_strength(repair->asking->links, match->table, match->column) < QR_LINKED)
            return false;
        *column = *qr_node_column(repair->arena, match->table->name, match->column->name);
    }
    qr_repair_note(repair, 1, "found '%s' in %s.%s", match->value, match->table->name,
                   match->column->name);
    compared.literal->text = match->value;
    return true;
}

static void report_absent(qr_repair *repair, comparison compared, qr_strings near)
{
    const qr_node *column = compared.column;
    qr_buffer out = {repair->arena};
    qr_putf(&out, "No row of %s has the %s '%s'.", column->table->name, column->column->name,
            compared.literal->text);
    if (near.count)
        qr_putf(&out, " The nearest: '%s'.", qr_join(repair->arena, near, "', '"));
    QR_PUSH(repair->arena, repair->absent, out.bytes);
}

bool qr_repair_values(qr_repair *repair)
{
    const qr_asking *asking = repair->asking;
    qr_stop stop = qr_stop_within(asking->request->stop, LOOK_UP_MS);
    comparisons found = find_comparisons(repair->arena, repair->tree);
    repair->absent.count = 0;
    QR_EACH (compared, found) {
        const qr_node *column = compared->column;
        const char *text = compared->literal->text;
        qr_lookup lookup = {0};
        qr_error ignored;
        if (column->column->type != QR_TYPE_TEXT) {
            if (asking->steered && qr_type_is_number(column->column->type) &&
                use_match(repair, *compared))
                return true;
            continue;
        }
        if (!*text ||
            !qr_catalog_look_up(asking->catalog, repair->arena, column->table, column->column, text,
                                stop, &lookup, &ignored) ||
            lookup.present)
            continue;
        if (lookup.spelling) {
            qr_repair_note(repair, 0, "spelled '%s' as it is stored", text);
            compared->literal->text = lookup.spelling;
        } else if (asking->steered && use_match(repair, *compared)) {
            return true;
        } else {
            report_absent(repair, *compared, lookup.near);
        }
    }
    return false;
}
