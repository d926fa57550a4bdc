/* choose.c: letting the model say which tables and columns a question needs. */
#include "catalog/listing.h"
#include "catalog/ranking.h"

#define MAX_LISTED_COLUMNS 40
#define MAX_REPLY_TOKENS 300

static const char instructions[] =
    "You choose the tables and columns that a SQL query for the question needs. Reply with one "
    "line for each table that is needed, in the form\n"
    "table: column, column\n"
    "and nothing else.";

static const char *label_of(qr_arena *arena, const qr_schema *schema, const qr_table *table)
{
    return qr_schema_tables_named(schema, table->name).count > 1
               ? qr_format(arena, "%s.%s", table->schema, table->name)
               : table->name;
}

static const char *material(const qr_catalog *catalog, qr_arena *arena, const char *question,
                            qr_tables candidates)
{
    qr_buffer out = {arena};
    QR_EACH (table, candidates) {
        qr_columns columns =
            qr_catalog_pick_columns(catalog, arena, *table, question, MAX_LISTED_COLUMNS);
        qr_put(&out, label_of(arena, catalog->view->schema, *table));
        QR_EACH (column, columns)
            qr_putf(&out, "%s %s", column == columns.items ? ":" : ",", (*column)->name);
        qr_put_char(&out, '\n');
    }
    qr_putf(&out, "\nQuestion: %s", question);
    return out.bytes;
}

/* What the reply says after this table's name; NULL when it does not name it. */
static const char *listed_for(const qr_catalog *catalog, qr_arena *arena, qr_pairs lines,
                              const qr_table *table)
{
    const char *label = label_of(arena, catalog->view->schema, table);
    qr_strings texts = {0};
    QR_EACH (line, lines)
        if (qr_equal_caseless(line->name, label))
            QR_PUSH(arena, texts, line->value);
    return texts.count ? qr_join(arena, texts, ",") : NULL;
}

static bool is_referenced(const qr_catalog *catalog, qr_numbers chosen, const qr_table *table,
                          const qr_column *column)
{
    QR_EACH (number, chosen)
        QR_EACH (key, catalog->entries[*number].table->foreign_keys)
            if (qr_equal(key->parent_table, table->name) &&
                qr_is_among(key->parent_columns, column->name))
                return true;
    return false;
}

/* A table listed with no column that it has is kept whole; one that only joins others keeps its
 * keys. */
static qr_columns chosen_columns(const qr_catalog *catalog, qr_arena *arena, qr_numbers chosen,
                                 const qr_table *table, const char *listed)
{
    qr_strings named = {0};
    for (const char *item = listed; item; item = strchr(item, ',')) {
        item += *item == ',';
        const qr_column *column = qr_table_column(table, qr_bare(arena, item, strcspn(item, ",")));
        if (column)
            QR_PUSH(arena, named, column->name);
    }
    qr_columns columns = {0};
    QR_EACH (column, table->columns)
        if ((listed && !named.count) || qr_is_among(named, column->name) ||
            qr_is_key(table, column) || is_referenced(catalog, chosen, table, column))
            QR_PUSH(arena, columns, column);
    return columns;
}

bool qr_catalog_choose_tables(qr_catalog *catalog, qr_arena *arena, qr_model *model,
                              const char *question, qr_tables candidates, qr_stop stop,
                              qr_choices *choices, qr_error *err)
{
    const qr_graph *graph;
    qr_pairs lines;
    if (!qr_catalog_graph(catalog, &graph, err) ||
        !qr_ask_for_listing(model, arena, instructions,
                            material(catalog, arena, question, candidates), MAX_REPLY_TOKENS, stop,
                            &lines, err))
        return false;

    qr_numbers chosen = {0};
    QR_EACH (table, candidates)
        if (listed_for(catalog, arena, lines, *table))
            qr_graph_add_joined(graph, arena, NULL, qr_table_number(catalog, *table), SIZE_MAX,
                                &chosen);
    *choices = (qr_choices){0};
    QR_EACH (number, chosen) {
        const qr_table *table = catalog->entries[*number].table;
        const char *listed = listed_for(catalog, arena, lines, table);
        QR_PUSH(arena, *choices, {table, chosen_columns(catalog, arena, chosen, table, listed)});
    }
    for (size_t i = 0; !chosen.count && i < candidates.count; i++) {
        const qr_table *table = candidates.items[i];
        QR_PUSH(arena, *choices, {table, chosen_columns(catalog, arena, chosen, table, "")});
    }
    return true;
}
