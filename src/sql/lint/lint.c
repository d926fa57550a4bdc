/* lint.c: the walk, and the checks that look at one expression. */
#include "sql/lint/linter.h"
#include "sql/print.h"

#define MAX_WARNINGS 32
#define MAX_QUOTE_BYTES 80

void qr_warn(const qr_linter *linter, qr_warning_kind kind, qr_node *node, const char *message)
{
    if (linter->warnings->count < MAX_WARNINGS)
        QR_PUSH(linter->arena, *linter->warnings, {kind, node, message});
}

const char *qr_lint_quote(const qr_linter *linter, const qr_node *node)
{
    if (linter->warnings->count >= MAX_WARNINGS)
        return "";
    const char *text = qr_print(linter->arena, linter->dialect, node);
    size_t length = qr_utf8_prefix(text, MAX_QUOTE_BYTES);
    return text[length] ? qr_format(linter->arena, "%.*s...", (int)length, text) : text;
}

static void check_equals_null(const qr_linter *linter, qr_node *compare)
{
    bool is_equal = qr_equal(compare->text, "=");
    if ((is_equal || qr_equal(compare->text, "<>")) &&
        (QR_CHILD(compare, 0)->kind == QR_NODE_NULL || QR_CHILD(compare, 1)->kind == QR_NODE_NULL))
        qr_warn(linter, QR_WARN_EQUALS_NULL, compare,
                qr_format(linter->arena, "%s is never true. Use %s.",
                          qr_lint_quote(linter, compare), is_equal ? "IS NULL" : "IS NOT NULL"));
}

/* Division */

static bool reads_rows(qr_node *expression)
{
    return qr_node_find(expression, QR_NODE_COLUMN) || qr_node_find(expression, QR_NODE_STAR);
}

/* Dividing by a constant is how people make buckets and whole units, so only ratios count. */
static void check_division(const qr_linter *linter, qr_node *node)
{
    if (node->kind == QR_NODE_BINARY && qr_equal(node->text, "/") &&
        QR_CHILD(node, 0)->type == QR_TYPE_INTEGER && QR_CHILD(node, 1)->type == QR_TYPE_INTEGER &&
        reads_rows(QR_CHILD(node, 1)))
        qr_warn(linter, QR_WARN_INTEGER_DIVISION, node,
                qr_format(linter->arena,
                          "%s divides integers, which drops the fraction. Multiply by 1.0 first.",
                          qr_lint_quote(linter, node)));
}

static bool wants_whole_number(const qr_node *node)
{
    return (node->kind == QR_NODE_CAST && node->type == QR_TYPE_INTEGER) ||
           (node->kind == QR_NODE_CALL && qr_word_listed(" floor trunc truncate ", node->text));
}

/* NOT IN */

static bool is_field(const qr_node *node, qr_field field)
{
    qr_field other = node ? qr_field_of(node) : (qr_field){0};
    return other.item == field.item && other.output == field.output;
}

static bool rejects_null(const qr_linter *linter, qr_node *condition, qr_field field)
{
    qr_nodes conjuncts = qr_conjuncts(linter->arena, condition);
    QR_EACH (conjunct, conjuncts) {
        const qr_node *test = *conjunct;
        bool negated = test->flags & QR_FLAG_NEGATED;
        if (test->kind == QR_NODE_NOT) {
            test = QR_CHILD(test, 0);
            negated = !(test->flags & QR_FLAG_NEGATED);
        }
        qr_node_kind kind = test->kind;
        bool is_strict = kind == QR_NODE_COMPARE || kind == QR_NODE_LIKE || kind == QR_NODE_IN ||
                         kind == QR_NODE_BETWEEN ||
                         (kind == QR_NODE_IS && negated && QR_CHILD(test, 1)->kind == QR_NODE_NULL);
        if (is_strict && (is_field(QR_CHILD(test, 0), field) || is_field(QR_CHILD(test, 1), field)))
            return true;
    }
    return false;
}

static bool is_declared_nullable(const qr_output *output)
{
    if (!output->column || output->column->not_null || output->table->kind != QR_TABLE)
        return false;
    QR_EACH (name, output->table->primary_key)
        if (qr_equal(*name, output->column->name))
            return false;
    return true;
}

typedef enum {
    ELSEWHERE,
    NEVER_NULL,
    MAYBE_NULL
} nullability;

/* Of the field, in the rows that this part of a FROM clause yields. */
static nullability nullability_in(const qr_linter *linter, qr_node *from, qr_field field)
{
    if (from->kind != QR_NODE_JOIN) {
        if (from != field.item)
            return ELSEWHERE;
        return is_declared_nullable(field.output) ? MAYBE_NULL : NEVER_NULL;
    }
    nullability left = nullability_in(linter, QR_CHILD(from, QR_JOIN_LEFT), field);
    nullability right = nullability_in(linter, QR_CHILD(from, QR_JOIN_RIGHT), field);
    nullability below = QR_MAX(left, right);
    if (below == ELSEWHERE)
        return ELSEWHERE;
    if (from->flags & (left == ELSEWHERE ? QR_FLAG_LEFT : QR_FLAG_RIGHT))
        return MAYBE_NULL;
    if (from->flags & (QR_FLAG_LEFT | QR_FLAG_RIGHT))
        return below;
    qr_equalities equalities = qr_equalities_of(linter->arena, from);
    QR_EACH (equal, equalities)
        if (equal->left.output == field.output || equal->right.output == field.output)
            return NEVER_NULL;
    return rejects_null(linter, QR_CHILD(from, QR_JOIN_ON), field) ? NEVER_NULL : below;
}

/* The name of what may be NULL among these values; NULL when nothing is known to be. */
static const char *nullable_in(const qr_linter *linter, qr_node *values)
{
    if (values->kind == QR_NODE_NULL)
        return "the list";
    if (values->kind == QR_NODE_QUERY)
        return nullable_in(linter, QR_CHILD(values, QR_QUERY_BODY));
    if (values->kind == QR_NODE_LIST ||
        (values->kind == QR_NODE_SET && qr_starts_with(values->text, "UNION"))) {
        const char *name = NULL;
        for (size_t i = 0; !name && i < values->children.count; i++)
            name = nullable_in(linter, QR_CHILD(values, i));
        return name;
    }
    qr_node *from = values->kind == QR_NODE_SELECT ? QR_CHILD(values, QR_SELECT_FROM) : NULL;
    qr_nodes items = qr_from_items(linter->arena, from);
    if (!from || items.count > QR_MAX_INSPECTED_ITEMS)
        return NULL;
    qr_field field = qr_result_field(values, items, 0);
    bool nullable = field.item && nullability_in(linter, from, field) == MAYBE_NULL &&
                    !rejects_null(linter, QR_CHILD(values, QR_SELECT_WHERE), field);
    return nullable ? field.output->name : NULL;
}

static void check_not_in(const qr_linter *linter, qr_node *in)
{
    const char *name = nullable_in(linter, QR_CHILD(in, 1));
    if (name)
        qr_warn(linter, QR_WARN_NOT_IN_NULLABLE, in,
                qr_format(linter->arena,
                          "NOT IN matches no row if %s holds a NULL. Leave the NULLs out, or use "
                          "NOT EXISTS.",
                          name));
}

/* The walk */

typedef struct {
    qr_linter linter;
    const qr_node *rounded; /* the operand of the last cast or call that wants a whole number */
    const qr_node *negated; /* that of the last NOT */
} walker;

static qr_walk_step check_node(qr_node *node, void *context)
{
    walker *w = context;
    const qr_linter *linter = &w->linter;
    if (node->kind == QR_NODE_QUERY)
        qr_lint_joins(linter, QR_CHILD(node, QR_QUERY_BODY), QR_CHILD(node, QR_QUERY_ORDER));
    if (node->kind == QR_NODE_SET)
        QR_EACH (arm, node->children)
            qr_lint_joins(linter, *arm, NULL);
    if (node->kind == QR_NODE_COMPARE)
        check_equals_null(linter, node);
    if (node->kind == QR_NODE_NOT)
        w->negated = QR_CHILD(node, 0);
    if (node->kind == QR_NODE_IN && !(node->flags & QR_FLAG_NEGATED) == (node == w->negated))
        check_not_in(linter, node);
    if (wants_whole_number(node)) {
        w->rounded = QR_CHILD(node, 0);
        if (w->rounded && w->rounded->kind == QR_NODE_LIST)
            w->rounded = QR_CHILD(w->rounded, 0);
    }
    if (node != w->rounded && qr_dialect_has(linter->dialect, QR_HAS_INTEGER_DIVISION))
        check_division(linter, node);
    return QR_WALK_INTO;
}

void qr_lint(qr_arena *arena, const qr_schema *schema, qr_node *query, qr_warnings *warnings)
{
    qr_node_walk(query, check_node, &(walker){{arena, schema->dialect, warnings}});
}
