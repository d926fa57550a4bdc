/* profile.c: counting a column's values, and keeping the result as JSON. */
#include "catalog/profile.h"

#include <math.h>
#include <stdlib.h>

#define MAX_SHOWN_VALUES 20
#define MAX_VALUE_BYTES 120 /* anything longer is prose, which nobody quotes whole */
#define MAX_JSON_DOCUMENTS 200
#define MAX_JSON_KEYS 40

typedef struct {
    const qr_value *value;
    size_t count, first_row;
} tally;
typedef QR_LIST(tally *) tallies;

static int commonest_first(const void *a, const void *b)
{
    const tally *left = *(tally *const *)a, *right = *(tally *const *)b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return left->first_row < right->first_row ? -1 : 1;
}

static tallies count_values(qr_arena *arena, const qr_sample *sample, size_t at)
{
    qr_map by_text = {0};
    tallies all = {0};
    for (size_t row = 0; row < sample->rows.count; row++) {
        const qr_value *value = &sample->rows.items[row][at];
        if (!value->text)
            continue;
        tally **slot = (tally **)qr_map_at(arena, &by_text, value->text);
        if (!*slot) {
            *slot = QR_NEW(arena, tally);
            **slot = (tally){value, 0, row};
            QR_PUSH(arena, all, *slot);
        }
        (*slot)->count++;
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, commonest_first);
    return all;
}

static bool is_short(const qr_value *value)
{
    return value->type != QR_TYPE_BYTES && value->length <= MAX_VALUE_BYTES &&
           strlen(value->text) == value->length;
}

static bool is_moment(qr_type type)
{
    return type == QR_TYPE_DATE || type == QR_TYPE_TIME || type == QR_TYPE_TIMESTAMP ||
           type == QR_TYPE_TIMESTAMP_TZ;
}

static void find_range(qr_profile *profile, const qr_column *column, tallies all)
{
    bool numeric = qr_type_is_number(all.items[0]->value->type);
    if (!numeric && !is_moment(column->type))
        return;
    long double least = 0, most = 0;
    QR_EACH (item, all) {
        const qr_value *value = (*item)->value;
        long double number = numeric ? strtold(value->text, NULL) : 0;
        if (qr_type_is_number(value->type) != numeric || isnan(number) || !*value->text ||
            !is_short(value))
            continue;
        if (!profile->least || (numeric ? number < least : strcmp(value->text, profile->least) < 0))
            profile->least = value->text, least = number;
        if (!profile->most || (numeric ? number > most : strcmp(value->text, profile->most) > 0))
            profile->most = value->text, most = number;
    }
}

static void add_json_key(qr_arena *arena, qr_strings *keys, const char *key)
{
    if (keys->count < MAX_JSON_KEYS && strlen(key) <= MAX_VALUE_BYTES && !qr_is_among(*keys, key))
        QR_PUSH(arena, *keys, key);
}

/* Top-level keys, and those one level down as "outer.inner". */
static qr_strings find_json_keys(qr_arena *arena, tallies all)
{
    qr_strings keys = {0};
    for (size_t i = 0; i < QR_MIN(all.count, MAX_JSON_DOCUMENTS); i++) {
        const qr_value *value = all.items[i]->value;
        json_t *document, *member, *inner_member;
        const char *key, *inner_key;
        qr_error ignored;
        if (value->text[0] != '{' ||
            !qr_json_parse(arena, value->text, value->length, "", &document, &ignored))
            continue;
        json_object_foreach (document, key, member) {
            add_json_key(arena, &keys, key);
            json_object_foreach (member, inner_key, inner_member)
                add_json_key(arena, &keys, qr_format(arena, "%s.%s", key, inner_key));
        }
    }
    return keys;
}

/* `texts` receives the short values that are text. */
static qr_profile profile_column(qr_arena *arena, const qr_sample *sample, size_t at,
                                 qr_strings *texts)
{
    const qr_column *column = sample->columns.items[at];
    tallies all = count_values(arena, sample, at);
    qr_profile profile = {0};
    QR_EACH (item, all) {
        const qr_value *value = (*item)->value;
        if (!is_short(value))
            continue;
        if (profile.values.count < MAX_SHOWN_VALUES)
            QR_PUSH(arena, profile.values, value->text);
        if (value->type == QR_TYPE_TEXT && value->length)
            QR_PUSH(arena, *texts, value->text);
    }
    profile.complete = sample->whole && profile.values.count == all.count;
    if (all.count)
        find_range(&profile, column, all);
    profile.date_format = qr_date_format(arena, *texts);
    profile.json_keys = find_json_keys(arena, all);
    return profile;
}

static qr_strings strings_from_json(qr_arena *arena, const json_t *array)
{
    qr_strings strings = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            QR_PUSH(arena, strings, qr_copy(arena, json_string_value(json_array_get(array, i))));
    return strings;
}

static json_t *profile_to_json(qr_arena *arena, const qr_profile *profile)
{
    return json_pack("{s:O, s:b, s:s*, s:s*, s:s*, s:O}", "values",
                     qr_json_strings(arena, profile->values), "complete", profile->complete,
                     "least", profile->least, "most", profile->most, "date_format",
                     profile->date_format, "json_keys", qr_json_strings(arena, profile->json_keys));
}

qr_profile qr_profile_from_json(qr_arena *arena, const json_t *json)
{
    return (qr_profile){
        .values = strings_from_json(arena, json_object_get(json, "values")),
        .complete = json_is_true(json_object_get(json, "complete")),
        .least = qr_copy(arena, qr_json_text(json, "least")),
        .most = qr_copy(arena, qr_json_text(json, "most")),
        .date_format = qr_copy(arena, qr_json_text(json, "date_format")),
        .json_keys = strings_from_json(arena, json_object_get(json, "json_keys")),
    };
}

qr_findings qr_profile_sample(qr_arena *arena, qr_arena *scratch, const qr_table *table,
                              const qr_sample *sample, size_t max_texts)
{
    qr_findings findings = {0};
    json_t *profiles = qr_json_keep(scratch, json_array());
    for (size_t place = 0, at = 0; place < table->columns.count; place++) {
        const qr_column *column = &table->columns.items[place];
        qr_profile profile = {0};
        qr_strings texts = {0};
        if (at < sample->columns.count && sample->columns.items[at] == column)
            profile = profile_column(scratch, sample, at++, &texts);
        if (json_array_append_new(profiles, profile_to_json(scratch, &profile)) != 0)
            qr_out_of_memory();

        if (column->labels.count)
            texts = column->labels;
        else if (profile.date_format || profile.json_keys.count)
            continue;
        for (size_t i = 0; i < QR_MIN(texts.count, max_texts); i++)
            QR_PUSH(arena, findings.texts, {place, qr_copy(arena, texts.items[i])});
    }
    qr_buffer json = {arena};
    qr_put_json(&json, profiles);
    findings.profiles = json.bytes;
    return findings;
}
