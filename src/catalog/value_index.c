/* value_index.c: the store's tables `texts`, `phrases` and `vocabulary`.
 *
 * A text's id is its table's id in the high half and a count in the low half, so that a table's
 * texts are one range. A word is in the vocabulary twice, under its first and its last two bytes:
 * one slip of the finger leaves one of them as it was.
 */
#include "catalog/value_index.h"

#include <ctype.h>

#define MAX_HITS 40
#define MIN_CORRECTED_BYTES 4
#define MAX_CORRECTIONS 4
#define SELECT_HITS \
    "SELECT shape, place, text FROM texts JOIN samples ON samples.id = texts.id >> 32 "

static const char *phrase_of(qr_arena *arena, const qr_word *words, size_t count)
{
    qr_strings singulars = {0};
    for (size_t i = 0; i < count; i++)
        QR_PUSH(arena, singulars, qr_word_singular(arena, words[i].text));
    return qr_join(arena, singulars, " ");
}

static bool is_correctable(const char *word)
{
    return strlen(word) >= MIN_CORRECTED_BYTES && !isdigit((unsigned char)word[0]);
}

typedef struct {
    char sides[2][4];
} edges;

static edges edges_of(const char *word)
{
    size_t length = strlen(word);
    return (edges){{{'<', word[0], word[1]}, {'>', word[length - 2], word[length - 1]}}};
}

static void add_word(qr_store *store, const char *word)
{
    edges both = edges_of(word);
    qr_store_run(store, "INSERT OR IGNORE INTO vocabulary VALUES (?1, ?3, ?4), (?2, ?3, ?4)",
                 "ssis", both.sides[0], both.sides[1], (int64_t)strlen(word), word);
}

void qr_index_add(qr_store *store, qr_arena *arena, int64_t sample, const qr_findings *findings)
{
    int64_t id = sample << 32;
    qr_map added = {0};
    QR_EACH (text, findings->texts) {
        qr_words words = qr_words_split_unstemmed(arena, text->text);
        if (!words.count)
            continue;
        const char *whole = qr_run_together(arena, words.items, words.count);
        const char *phrase = words.count > 1 ? phrase_of(arena, words.items, words.count) : NULL;
        qr_store_run(store, "INSERT INTO texts VALUES (?, ?, ?, ?, ?)", "iisss", ++id,
                     (int64_t)text->place, text->text, qr_word_singular(arena, whole), phrase);
        if (phrase)
            qr_store_run(store, "INSERT INTO phrases (rowid, words) VALUES (?, ?)", "is", id,
                         phrase);
        QR_EACH (word, words) {
            if (!is_correctable(word->text) || qr_map_get(&added, word->text))
                continue;
            *qr_map_at(arena, &added, word->text) = word;
            add_word(store, word->text);
        }
    }
}

/* Its words stay in the vocabulary, where they lead to nothing. */
void qr_index_remove(qr_store *store, int64_t sample)
{
    int64_t first = sample << 32, last = first + UINT32_MAX;
    qr_store_run(store,
                 "INSERT INTO phrases (phrases, rowid, words) SELECT 'delete', id, words FROM texts"
                 " WHERE id BETWEEN ? AND ? AND words NOT NULL",
                 "ii", first, last);
    qr_store_run(store, "DELETE FROM texts WHERE id BETWEEN ? AND ?", "ii", first, last);
}

static qr_hits read_hits(const qr_catalog *catalog, qr_arena *arena, sqlite3_stmt *rows)
{
    qr_hits hits = {0};
    while (qr_store_next(catalog->store, rows)) {
        const qr_entry *entry = qr_map_get(&catalog->by_shape, qr_store_text(rows, 0));
        size_t place = sqlite3_column_int64(rows, 1);
        if (entry && place < entry->table->columns.count)
            QR_PUSH(arena, hits,
                    {entry->table, &entry->table->columns.items[place],
                     qr_copy(arena, qr_store_text(rows, 2))});
    }
    return hits;
}

qr_hits qr_index_find(const qr_catalog *catalog, qr_arena *arena, const char *whole)
{
    return read_hits(catalog, arena,
                     qr_store_query(catalog->store, SELECT_HITS "WHERE whole = ? LIMIT ?", "si",
                                    qr_word_singular(arena, whole), (int64_t)MAX_HITS));
}

qr_hits qr_index_find_phrase(const qr_catalog *catalog, qr_arena *arena, const qr_word *words,
                             size_t count, size_t limit)
{
    qr_buffer quoted = {arena};
    qr_put_char(&quoted, '"');
    for (const char *c = phrase_of(arena, words, count); *c; c++)
        qr_put_char(&quoted, *c == '"' ? ' ' : *c);
    qr_put_char(&quoted, '"');
    return read_hits(catalog, arena,
                     qr_store_query(catalog->store,
                                    SELECT_HITS "WHERE texts.id IN"
                                                " (SELECT rowid FROM phrases(?) LIMIT ?)",
                                    "si", quoted.bytes, (int64_t)limit));
}

qr_strings qr_index_corrections(const qr_catalog *catalog, qr_arena *arena, const char *word,
                                size_t max_edits)
{
    qr_strings corrections = {0};
    if (!is_correctable(word))
        return corrections;
    edges both = edges_of(word);
    int64_t length = strlen(word);
    sqlite3_stmt *rows = qr_store_query(
        catalog->store,
        "SELECT word FROM vocabulary WHERE edge IN (?, ?) AND length BETWEEN ? AND ?", "ssii",
        both.sides[0], both.sides[1], length - (int64_t)max_edits, length + (int64_t)max_edits);
    while (qr_store_next(catalog->store, rows)) {
        const char *stored = qr_store_text(rows, 0);
        size_t edits = qr_edit_distance(word, stored, max_edits);
        if (edits == 0)
            return (qr_strings){0};
        if (edits < max_edits)
            corrections.count = 0, max_edits = edits;
        if (edits == max_edits && corrections.count < MAX_CORRECTIONS &&
            !qr_is_among(corrections, stored))
            QR_PUSH(arena, corrections, qr_copy(arena, stored));
    }
    return corrections;
}
