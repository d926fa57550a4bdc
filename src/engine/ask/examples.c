/* examples.c: names from the asker's own schema, for a prompt's examples.
 *
 * Examples about other tables lead a small model to invent those names. These variables let the
 * prompt file speak of two tables joined by a key (a, and b that refers to it) and of one with a
 * number to measure. A variable is left out when the schema has nothing that fits.
 */
#include "engine/ask/prompt.h"

#include "engine/ask/schema_text.h"

#include <string.h>

typedef enum {
    LABEL,   /* text that tells rows apart */
    GROUP,   /* text that rows share */
    MEASURE, /* a number that is no key */
} purpose;

static int suitability(const qr_asking *asking, const qr_table *table, const qr_column *column,
                       purpose use)
{
    const char *name = qr_lower(asking->arena, column->name);
    bool label = strstr(name, "name") || strstr(name, "title");
    if (qr_is_key(table, column) || qr_ends_with(name, "id"))
        return use == LABEL && column->type == QR_TYPE_TEXT ? 1 + 2 * label : 0;
    if (use == MEASURE)
        return qr_type_is_number(column->type) ? 1 + !strstr(name, "year") : 0;
    if (column->type != QR_TYPE_TEXT)
        return 0;
    const qr_profile *profile = qr_catalog_profile(asking->catalog, table, column);
    return use == LABEL ? 2 + 2 * label
           : label      ? 0
                        : 1 + (profile->complete && profile->values.count < 6);
}

static const qr_column *pick(const qr_asking *asking, const qr_table *table, purpose use)
{
    const qr_column *best = NULL;
    int best_score = 0;
    QR_EACH (column, table->columns) {
        int score = suitability(asking, table, column, use);
        if (score > best_score) {
            best = column;
            best_score = score;
        }
    }
    return best;
}

static void define(const qr_asking *asking, qr_pairs *variables, const char *variable,
                   const char *sql, const char *name)
{
    qr_strings words = {0};
    qr_words split = qr_words_split_unstemmed(asking->arena, name);
    QR_EACH (word, split)
        QR_PUSH(asking->arena, words, word->text);
    QR_PUSH(asking->arena, *variables, {variable, sql});
    QR_PUSH(asking->arena, *variables,
            {qr_format(asking->arena, "%s_words", variable), qr_join(asking->arena, words, " ")});
}

static void define_table(const qr_asking *asking, qr_pairs *variables, const char *variable,
                         const qr_table *table)
{
    define(asking, variables, variable, qr_spell_table(asking, table), table->name);
}

/* Qualified when `other`, which it is joined with, has a column of that name too. */
static void define_column(const qr_asking *asking, qr_pairs *variables, const char *variable,
                          const qr_table *table, const qr_column *column, const qr_table *other)
{
    if (!column)
        return;
    const char *sql = qr_spell_name(asking, column->name);
    if (other && qr_table_column(other, column->name))
        sql = qr_format(asking->arena, "%s.%s", qr_spell_name(asking, table->name), sql);
    define(asking, variables, variable, sql, column->name);
}

static void define_value(const qr_asking *asking, qr_pairs *variables, const qr_table *table,
                         const qr_column *column)
{
    qr_strings values = qr_catalog_profile(asking->catalog, table, column)->values;
    if (!asking->shares_values || !values.count || strlen(values.items[0]) > 30)
        return;
    const char *value = qr_spell_value(asking, column, values.items[0]);
    QR_PUSH(asking->arena, *variables, {"a_value", value});
    QR_PUSH(asking->arena, *variables, {"a_value_words", values.items[0]});
    QR_PUSH(asking->arena, *variables,
            {"a_match", qr_spell_match(asking, table, column, values.items[0])});
}

static void define_pair(const qr_asking *asking, qr_pairs *variables)
{
    const qr_table *a = NULL, *b = NULL;
    const qr_foreign_key *key = NULL;
    int best_score = 0;
    QR_EACH (child, asking->schema->tables) {
        QR_EACH (each, child->foreign_keys) {
            const qr_table *parent =
                qr_schema_table(asking->schema, each->parent_schema, each->parent_table);
            const qr_column *label = parent ? pick(asking, parent, LABEL) : NULL;
            if (!label || parent == child || each->columns.count != 1)
                continue;
            int score = suitability(asking, parent, label, LABEL) + !!pick(asking, child, LABEL);
            if (score > best_score) {
                a = parent;
                b = child;
                key = each;
                best_score = score;
            }
        }
    }
    if (!key)
        return;
    const qr_column *detail = pick(asking, b, LABEL);
    define_table(asking, variables, "a", a);
    define_table(asking, variables, "b", b);
    define_column(asking, variables, "a_name", a, pick(asking, a, LABEL), b);
    define_column(asking, variables, "a_key", a, qr_table_column(a, key->parent_columns.items[0]),
                  b);
    define_column(asking, variables, "a_name_alone", a, pick(asking, a, LABEL), NULL);
    define_column(asking, variables, "a_key_alone", a,
                  qr_table_column(a, key->parent_columns.items[0]), NULL);
    define_column(asking, variables, "b_key", b, qr_table_column(b, key->columns.items[0]), NULL);
    define_column(asking, variables, "b_detail", b, detail ? detail : pick(asking, b, MEASURE), a);
    define_value(asking, variables, a, pick(asking, a, LABEL));
}

static void define_measured(const qr_asking *asking, qr_pairs *variables)
{
    const qr_table *best = NULL;
    int best_score = 0;
    QR_EACH (table, asking->schema->tables) {
        int score = 1 + 2 * !!pick(asking, table, MEASURE) + !!pick(asking, table, GROUP) +
                    !!pick(asking, table, LABEL);
        if (score > best_score) {
            best = table;
            best_score = score;
        }
    }
    if (!best)
        return;
    define_table(asking, variables, "measured", best);
    define_column(asking, variables, "measure", best, pick(asking, best, MEASURE), NULL);
    define_column(asking, variables, "group", best, pick(asking, best, GROUP), NULL);
    define_column(asking, variables, "label", best, pick(asking, best, LABEL), NULL);
}

void qr_add_example_names(const qr_asking *asking, qr_pairs *variables)
{
    define_pair(asking, variables);
    define_measured(asking, variables);
}
