/* columns.c: cutting a wide table down to the columns that a question may need. */
#include "catalog/ranking.h"

#include <float.h>

#define IN_DESCRIPTION 0.3F
#define MATCHED_VALUE 4.0F
#define ALWAYS_USEFUL 0.01F /* below any word's worth */

bool qr_is_key(const qr_table *table, const qr_column *column)
{
    QR_EACH (key, table->foreign_keys)
        if (qr_is_among(key->columns, column->name))
            return true;
    return qr_is_among(table->primary_key, column->name);
}

/* How well a word fits a name: fully, as an abbreviation or a part ("temp", "zipcode"), or not. */
static float fit(const qr_word *asked, qr_words words)
{
    float best = 0;
    QR_EACH (word, words) {
        bool abbreviated = strlen(word->text) > 2 && qr_starts_with(asked->text, word->text);
        bool inside = strlen(asked->stem) > 2 && strstr(word->text, asked->stem);
        if (qr_equal(word->stem, asked->stem))
            return 1;
        best = abbreviated || inside ? 0.5F : best;
    }
    return best;
}

typedef struct {
    qr_words name, description;
} wording;

static void score_word(qr_arena *arena, const qr_word *asked, const wording *columns, size_t count,
                       float *scores)
{
    float *fits = QR_NEW_ARRAY(arena, float, count);
    size_t holders = 0;
    for (size_t i = 0; i < count; i++) {
        float by_name = fit(asked, columns[i].name);
        /* Of two names that hold the word, the shorter is more nearly what was asked for. */
        fits[i] = by_name > 0 ? by_name * (1 + 1.0F / columns[i].name.count) / 2
                              : IN_DESCRIPTION * fit(asked, columns[i].description);
        holders += fits[i] > 0;
    }
    float weight = qr_rarity(holders, count) * (qr_word_asks(arena, asked) ? QR_ASKING_WEIGHT : 1);
    for (size_t i = 0; i < count; i++)
        scores[i] += weight * fits[i];
}

static float *score_columns(const qr_catalog *catalog, qr_arena *arena, const qr_table *table,
                            const char *question)
{
    size_t count = table->columns.count;
    float *scores = QR_NEW_ARRAY(arena, float, count);
    wording *columns = QR_NEW_ARRAY(arena, wording, count);
    for (size_t i = 0; i < count; i++) {
        const qr_column *column = &table->columns.items[i];
        const char *description = qr_catalog_profile(catalog, table, column)->description;
        columns[i] = (wording){qr_words_split(arena, column->name),
                               qr_words_split(arena, description ? description : "")};
        QR_EACH (word, columns[i].name)
            if (qr_word_listed(" date name title ", word->text))
                scores[i] = ALWAYS_USEFUL / columns[i].name.count;
    }
    qr_words asked = qr_words_split(arena, question);
    QR_EACH (word, asked)
        if (!word->common)
            score_word(arena, word, columns, count, scores);
    qr_matches matches = qr_catalog_match_values(catalog, arena, question);
    QR_EACH (match, matches)
        if (match->table == table)
            scores[match->column - table->columns.items] += MATCHED_VALUE * match->score;
    return scores;
}

/* Keys come first, but where they are many they leave half of the places to the rest. */
static void favour_keys(qr_arena *arena, const qr_table *table, float *scores, size_t top)
{
    size_t count = table->columns.count, places = (top + 1) / 2;
    for (size_t i = 0; i < count; i++)
        if (qr_is_among(table->primary_key, table->columns.items[i].name))
            scores[i] = FLT_MAX;
    const qr_scored *order = qr_best_first(arena, scores, count);
    for (size_t i = 0; i < count && places; i++) {
        if (qr_is_key(table, &table->columns.items[order[i].number])) {
            scores[order[i].number] = FLT_MAX;
            places--;
        }
    }
}

qr_columns qr_catalog_pick_columns(const qr_catalog *catalog, qr_arena *arena,
                                   const qr_table *table, const char *question, size_t top)
{
    size_t count = table->columns.count;
    qr_arena *scratch = qr_arena_child(arena);
    bool *dropped = QR_NEW_ARRAY(scratch, bool, count);
    if (top < count) {
        float *scores = score_columns(catalog, scratch, table, question);
        favour_keys(scratch, table, scores, top);
        const qr_scored *order = qr_best_first(scratch, scores, count);
        for (size_t i = top; i < count; i++)
            dropped[order[i].number] = true;
    }
    qr_columns picked = {0};
    for (size_t i = 0; i < count; i++)
        if (!dropped[i])
            QR_PUSH(arena, picked, &table->columns.items[i]);
    qr_arena_release(scratch);
    return picked;
}
