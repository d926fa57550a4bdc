/* schema_text.c: a table as a model reads it best.
 *
 * A small model gets one short line a table, since it loses its way in a long prompt:
 *
 *   orders(id, customer_id -> customers.id, status ('paid', 'new'), total)
 *
 * Any other gets CREATE TABLE, with types, keys, descriptions and values in comments.
 */
#include "engine/ask/schema_text.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_VALUE_BYTES = 60,
    MAX_DESCRIPTION_BYTES = 300,
};

size_t qr_estimate_tokens(size_t bytes)
{
    return bytes / 3;
}

const char *qr_spell_name(const qr_asking *asking, const char *name)
{
    const qr_dialect *dialect = asking->schema->dialect;
    bool humped = false;
    for (const char *c = name; *c && c[1]; c++)
        humped |= islower((unsigned char)c[0]) && isupper((unsigned char)c[1]);
    if (asking->steered && !humped && !qr_dialect_has(dialect, QR_HAS_FOLDED_NAMES))
        name = qr_lower(asking->arena, name);
    qr_buffer out = {asking->arena};
    qr_put_name(&out, dialect, name);
    return out.bytes;
}

const char *qr_spell_table(const qr_asking *asking, const qr_table *table)
{
    const char *name = qr_spell_name(asking, table->name);
    qr_strings path = asking->schema->search_path;
    if (!path.count || !qr_equal(path.items[0], table->schema))
        return qr_format(asking->arena, "%s.%s", qr_spell_name(asking, table->schema), name);
    return name;
}

const char *qr_spell_value(const qr_asking *asking, const qr_column *column, const char *value)
{
    if ((qr_type_is_number(column->type) || column->type == QR_TYPE_BOOLEAN) &&
        (!value[strspn(value, "0123456789.-")] || qr_word_listed(" true false ", value)))
        return value;
    qr_buffer out = {asking->arena};
    qr_put_string(&out, asking->schema->dialect, value);
    return out.bytes;
}

const char *qr_spell_match(const qr_asking *asking, const qr_table *table, const qr_column *column,
                           const char *value)
{
    bool qualified = !asking->steered;
    QR_EACH (shown, asking->shown)
        qualified |= shown->table != table && qr_table_column(shown->table, column->name);
    return qr_format(asking->arena, "%s%s%s = %s", qualified ? qr_spell_table(asking, table) : "",
                     qualified ? "." : "", qr_spell_name(asking, column->name),
                     qr_spell_value(asking, column, value));
}

/* Text from the database stays on its line, so that it cannot pose as part of the prompt. */
static const char *one_line(qr_arena *arena, const char *text)
{
    char *line = qr_copy_bytes(arena, text, qr_utf8_prefix(text, MAX_DESCRIPTION_BYTES));
    for (char *c = line; *c; c++)
        *c = iscntrl((unsigned char)*c) ? ' ' : *c;
    return line;
}

static const char *describe(const qr_asking *asking, const qr_table *table, const qr_column *column)
{
    const qr_profile *profile = qr_catalog_profile(asking->catalog, table, column);
    if (!profile->description || (profile->drafted && !asking->shares_values))
        return NULL;
    return one_line(asking->arena, profile->description);
}

/* All the values when there are at most `all`, else `some` of them. */
static const char *list_values(const qr_asking *asking, const qr_table *table,
                               const qr_column *column, size_t all, size_t some)
{
    const qr_profile *profile = qr_catalog_profile(asking->catalog, table, column);
    bool declared = column->labels.count > 0;
    bool shown = asking->shares_values && qr_setting_flag(asking->settings, "ask.sample_values");
    qr_strings values = declared ? column->labels : shown ? profile->values : (qr_strings){0};
    bool whole = (declared || profile->complete) && values.count <= all;
    qr_strings spelled = {0};
    QR_EACH (value, values)
        if (strlen(*value) <= MAX_VALUE_BYTES && (whole || spelled.count < some))
            QR_PUSH(asking->arena, spelled,
                    one_line(asking->arena, qr_spell_value(asking, column, *value)));
    if (!spelled.count)
        return NULL;
    return qr_format(asking->arena, "%s%s", qr_join(asking->arena, spelled, ", "),
                     whole && spelled.count == values.count ? "" : ", ...");
}

static const char *spell_names(const qr_asking *asking, qr_strings names)
{
    qr_strings spelled = {0};
    QR_EACH (name, names)
        QR_PUSH(asking->arena, spelled, qr_spell_name(asking, *name));
    return qr_join(asking->arena, spelled, ", ");
}

static const qr_table *shown_parent(const qr_asking *asking, const qr_foreign_key *key)
{
    const qr_table *parent = qr_schema_table(asking->schema, key->parent_schema, key->parent_table);
    QR_EACH (shown, asking->shown)
        if (shown->table == parent)
            return parent;
    return NULL;
}

static void put_brief_column(qr_buffer *out, const qr_asking *asking, const qr_table *table,
                             const qr_column *column)
{
    qr_put(out, qr_spell_name(asking, column->name));
    QR_EACH (key, table->foreign_keys) {
        const qr_table *parent = shown_parent(asking, key);
        for (size_t i = 0; parent && i < key->columns.count; i++) {
            if (qr_equal(key->columns.items[i], column->name)) {
                qr_putf(out, " -> %s.%s", qr_spell_table(asking, parent),
                        qr_spell_name(asking, key->parent_columns.items[i]));
                return;
            }
        }
    }
    if (!asking->whole_schema)
        return; /* these tokens are read again for each question */
    const qr_profile *profile = qr_catalog_profile(asking->catalog, table, column);
    const char *values =
        column->type == QR_TYPE_TEXT ? list_values(asking, table, column, 3, 0) : NULL;
    const char *description = describe(asking, table, column);
    if (profile->date_format)
        qr_putf(out, " (%s)", profile->date_format);
    else if (values)
        qr_putf(out, " (%s)", values);
    else if (description && strlen(description) <= MAX_VALUE_BYTES)
        qr_putf(out, " (%s)", description);
}

static void put_brief(qr_buffer *out, const qr_asking *asking, const qr_shown_table *shown)
{
    qr_putf(out, "%s(", qr_spell_table(asking, shown->table));
    QR_EACH (column, shown->columns) {
        qr_put(out, column == shown->columns.items ? "" : ", ");
        put_brief_column(out, asking, shown->table, *column);
    }
    qr_put(out, ")\n");
}

static const char *column_notes(const qr_asking *asking, const qr_table *table,
                                const qr_column *column)
{
    qr_arena *arena = asking->arena;
    const qr_profile *profile = qr_catalog_profile(asking->catalog, table, column);
    bool shares = asking->shares_values && qr_setting_flag(asking->settings, "ask.sample_values");
    const char *description = describe(asking, table, column);
    const char *values =
        profile->least && !column->labels.count ? NULL : list_values(asking, table, column, 12, 3);
    qr_strings notes = {0};
    if (description)
        QR_PUSH(arena, notes, description);
    if (profile->date_format)
        QR_PUSH(arena, notes, qr_format(arena, "written as %s", profile->date_format));
    if (shares && profile->json_keys.count)
        QR_PUSH(arena, notes,
                one_line(arena,
                         qr_format(arena, "keys: %s", qr_join(arena, profile->json_keys, ", "))));
    if (values)
        QR_PUSH(arena, notes, values);
    else if (shares && profile->least && !qr_is_key(table, column))
        QR_PUSH(arena, notes,
                one_line(arena, qr_format(arena, "about %s to %s", profile->least, profile->most)));
    return qr_join(arena, notes, "; ");
}

static void put_full(qr_buffer *out, const qr_asking *asking, const qr_shown_table *shown)
{
    qr_arena *arena = asking->arena;
    const qr_table *table = shown->table;
    qr_pairs lines = {0}; /* each with its comment */
    QR_EACH (column, shown->columns) {
        const char *line = qr_format(arena, "%s %s", qr_spell_name(asking, (*column)->name),
                                     one_line(arena, (*column)->declared_type));
        QR_PUSH(arena, lines, {qr_trim(arena, line), column_notes(asking, table, *column)});
    }
    if (table->primary_key.count)
        QR_PUSH(
            arena, lines,
            {qr_format(arena, "PRIMARY KEY (%s)", spell_names(asking, table->primary_key)), ""});
    QR_EACH (key, table->foreign_keys) {
        const qr_table *parent = shown_parent(asking, key);
        if (parent)
            QR_PUSH(arena, lines,
                    {qr_format(arena, "FOREIGN KEY (%s) REFERENCES %s (%s)",
                               spell_names(asking, key->columns), qr_spell_table(asking, parent),
                               spell_names(asking, key->parent_columns)),
                     key->inferred ? "probably" : ""});
    }

    const char *description = describe(asking, table, NULL);
    qr_putf(out, "CREATE %s %s (%s%s\n", table->kind == QR_TABLE ? "TABLE" : "VIEW",
            qr_spell_table(asking, table), description ? " -- " : "",
            description ? description : "");
    for (size_t i = 0; i < lines.count; i++)
        qr_putf(out, "  %s%s%s%s\n", lines.items[i].name, i + 1 < lines.count ? "," : "",
                *lines.items[i].value ? " -- " : "", lines.items[i].value);
    qr_put(out, ");\n");
}

void qr_put_table(qr_buffer *out, const qr_asking *asking, const qr_shown_table *shown)
{
    (asking->steered ? put_brief : put_full)(out, asking, shown);
}
