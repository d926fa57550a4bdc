/* overview.c: questions about the schema itself, answered from the whole of it with no model.
 *
 * A question qualifies only when every word of it is about structure or names one table, so
 * "how many tables are booked?" still goes to the model.
 */
#include "engine/ask/asking.h"

#include <string.h>

static const qr_word_list filler =
    " a all an are available can contain contained count data database db do does exist find for "
    "give got has have here how i in inside is it list many me my name number of our please s "
    "schema see show stored tell the there this total us we what which you ";
static const qr_word_list about_tables = " table view ";
static const qr_word_list about_columns = " column field attribute structure describe ";

static const char *squash(qr_arena *arena, qr_words words)
{
    qr_buffer out = {arena};
    QR_EACH (word, words)
        qr_put(&out, qr_word_singular(arena, word->text));
    return qr_buffer_text(&out);
}

static bool is_structural(const char *word)
{
    return qr_word_listed(about_tables, word) || qr_word_listed(about_columns, word);
}

/* The tables whose name is exactly these words. */
static qr_tables tables_called(const qr_asking *asking, qr_words words)
{
    qr_arena *arena = asking->arena;
    const char *wanted = squash(arena, words);
    qr_tables found = {0};
    QR_EACH (table, asking->schema->tables) {
        const char *qualified = qr_format(arena, "%s %s", table->schema, table->name);
        if (qr_equal(wanted, squash(arena, qr_words_split_unstemmed(arena, table->name))) ||
            qr_equal(wanted, squash(arena, qr_words_split_unstemmed(arena, qualified))))
            QR_PUSH(arena, found, table);
    }
    return found;
}

static bool has_word(qr_arena *arena, const char *name, const char *word)
{
    qr_words words = strcasestr(name, word) ? qr_words_split_unstemmed(arena, name) : (qr_words){0};
    QR_EACH (each, words)
        if (qr_equal(qr_word_singular(arena, each->text), word))
            return true;
    return false;
}

/* Whether the data has such things of its own: dining_tables, or videos.view_count. */
static bool is_in_data(const qr_asking *asking, const char *word)
{
    QR_EACH (table, asking->schema->tables) {
        if (table->kind == QR_TABLE && has_word(asking->arena, table->name, word))
            return true;
        QR_EACH (column, table->columns)
            if (qr_type_is_number(column->type) && has_word(asking->arena, column->name, word))
                return true;
    }
    return false;
}

static void add_row(qr_asking *asking, const char *const *texts)
{
    qr_result *result = &asking->answer->result;
    if (result->rows.count >= qr_setting_number(asking->settings, "max_rows")) {
        result->truncated = true;
        return;
    }
    qr_value *row = QR_NEW_ARRAY(asking->arena, qr_value, result->columns.count);
    for (size_t i = 0; i < result->columns.count; i++)
        row[i] =
            (qr_value){texts[i], texts[i] ? strlen(texts[i]) : 0, result->columns.items[i].type};
    QR_PUSH(asking->arena, result->rows, row);
}

static void add_heading(qr_asking *asking, const char *name, qr_type type)
{
    QR_PUSH(asking->arena, asking->answer->result.columns, {name, type});
}

static const char *counted(qr_arena *arena, size_t count, const char *noun)
{
    return qr_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void list_tables(qr_asking *asking, bool only_count, bool views)
{
    qr_arena *arena = asking->arena;
    size_t counts[2] = {0};
    add_heading(asking, only_count ? (views ? "views" : "tables") : "schema",
                only_count ? QR_TYPE_INTEGER : QR_TYPE_TEXT);
    if (!only_count) {
        add_heading(asking, "name", QR_TYPE_TEXT);
        add_heading(asking, "kind", QR_TYPE_TEXT);
    }
    QR_EACH (table, asking->schema->tables) {
        bool view = table->kind != QR_TABLE;
        counts[view]++;
        if (!only_count && (view || !views))
            add_row(asking, (const char *[]){table->schema, table->name, view ? "view" : "table"});
    }
    if (only_count)
        add_row(asking, (const char *[]){qr_format(arena, "%zu", counts[views])});
    asking->answer->text =
        qr_format(arena, "The database has %s and %s.", counted(arena, counts[0], "table"),
                  counted(arena, counts[1], "view"));
}

static void list_columns(qr_asking *asking, qr_tables tables)
{
    qr_arena *arena = asking->arena;
    static const char *const headings[] = {"table", "column", "type", "comment"};
    for (size_t i = 0; i < QR_COUNT(headings); i++)
        add_heading(asking, headings[i], QR_TYPE_TEXT);
    qr_strings sentences = {0};
    QR_EACH (each, tables) {
        const qr_table *table = *each;
        const char *name =
            tables.count > 1 ? qr_format(arena, "%s.%s", table->schema, table->name) : table->name;
        QR_EACH (column, table->columns)
            add_row(asking,
                    (const char *[]){name, column->name, column->declared_type, column->comment});
        QR_PUSH(
            arena, sentences,
            qr_format(arena, "%s has %s.", name, counted(arena, table->columns.count, "column")));
    }
    asking->answer->text = qr_join(arena, sentences, " ");
}

bool qr_answer_overview(qr_asking *asking)
{
    qr_arena *arena = asking->arena;
    qr_words words = qr_words_split_unstemmed(arena, asking->request->text), name = {0};
    qr_buffer said = {arena};
    bool tables = false, columns = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = qr_word_singular(arena, words.items[i].text);
        qr_putf(&said, " %s", word);
        tables |= qr_word_listed(" tables views ", words.items[i].text);
        columns |= qr_word_listed(about_columns, word);
        /* Where the data has a table of fields, the question is about that. */
        if (qr_word_listed(about_columns, word) &&
            tables_called(asking, (qr_words){&words.items[i], 1}).count)
            return false;
        if (is_structural(word) || qr_word_listed(filler, word) ||
            qr_word_listed(filler, words.items[i].text))
            continue;
        name.items = name.items ? name.items : &words.items[i];
        name.count = &words.items[i] - name.items + 1;
    }
    const char *text = qr_buffer_text(&said);
    bool contents = qr_starts_with(text, " what is in ") || qr_starts_with(text, " what s in ");
    if (name.count) {
        qr_tables named = columns || contents ? tables_called(asking, name) : (qr_tables){0};
        if (!named.count)
            return false;
        list_columns(asking, named);
    } else {
        bool database = strstr(text, " database") || strstr(text, " schema") || strstr(text, " db");
        bool views = strstr(text, " view") && !strstr(text, " table");
        bool wanted = tables || strstr(text, " table name")
                          ? !columns && (database || !is_in_data(asking, views ? "view" : "table"))
                          : database && (contents || strstr(text, " describe"));
        if (!wanted)
            return false;
        list_tables(asking,
                    strstr(text, " many") || strstr(text, " number") || strstr(text, " count"),
                    views);
    }
    asking->answer->status = QR_ANSWERED;
    return true;
}
