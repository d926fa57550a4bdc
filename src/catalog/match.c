/* match.c: finding the stored values that a question mentions.
 *
 * Every run of words is looked up whole: as written, as a place's other name, and with a word
 * corrected. What that leaves is looked for inside longer values. Ordinary words are often values
 * too ("Total", "Name", "In"), so they count only when the question marks them: by quotes, by a
 * capital, or by naming their column next to them.
 */
#include "catalog/value_index.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_MATCHES 40
#define MAX_CANDIDATES 1000
#define MAX_PLACE_WORDS 4
#define MAX_PART_WORDS 5 /* unless it is quoted */
#define MAX_PARTS 8      /* a phrase that is in more values than this points to none of them */
#define MIN_CODE_DIGITS 5

#define SCORE_EQUAL 1.0
#define SCORE_ALIKE 0.95 /* a plural, or other punctuation */
#define SCORE_SYNONYM 0.85
#define SCORE_CORRECTED 0.8
#define SCORE_PART 0.4 /* and up to SCORE_COVERED more, by how much of the value it is */
#define SCORE_COVERED 0.3
#define DOUBT 0.7 /* scales the score of words that may be meant in their everyday sense */

/* The words of the schema's names, singular. */
struct qr_names {
    qr_map whole, parts;
};

typedef struct {
    bool quoted;  /* inside quotation marks */
    bool capital; /* with a capital that the sentence does not explain */
    bool asking;  /* common, or one of asking_words */
    bool naming;  /* part of a table's or a column's name */
    bool numeric;
    bool matched; /* part of a whole value that was found */
} traits;

typedef struct {
    size_t first, count;
} run;

typedef struct {
    qr_catalog *catalog;
    qr_arena *arena;
    const char *question;
    qr_words words;
    traits *traits;
    qr_matches matches;
} matching;

static const char *name_key(qr_arena *arena, const qr_word *words, size_t count)
{
    return qr_word_singular(arena, qr_run_together(arena, words, count));
}

static void add_name(qr_arena *arena, struct qr_names *names, qr_map *seen, const char *name)
{
    if (qr_map_get(seen, name))
        return;
    *qr_map_at(arena, seen, name) = names;
    qr_words words = qr_words_split_unstemmed(arena, name);
    *qr_map_at(arena, &names->whole, name_key(arena, words.items, words.count)) = names;
    QR_EACH (word, words)
        *qr_map_at(arena, &names->parts, qr_word_singular(arena, word->text)) = names;
}

static struct qr_names *gather_names(qr_arena *arena, const qr_schema *schema)
{
    struct qr_names *names = QR_NEW(arena, struct qr_names);
    qr_map seen = {0};
    QR_EACH (table, schema->tables) {
        add_name(arena, names, &seen, table->name);
        QR_EACH (column, table->columns)
            add_name(arena, names, &seen, column->name);
    }
    return names;
}

static size_t quote_length(const char *text)
{
    static const char *const marks[] = {"\"", "'", "`", "“", "”", "‘", "’", "«", "»", "„"};
    for (size_t i = 0; i < QR_COUNT(marks); i++)
        if (qr_starts_with(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* The text between a word and the one before it, or after the last word. */
static const char *gap_before(const matching *job, size_t at)
{
    const qr_word *words = job->words.items;
    size_t start = at ? words[at - 1].where.end : 0;
    size_t end = at < job->words.count ? words[at].where.start : strlen(job->question);
    return qr_copy_bytes(job->arena, job->question + start, end - start);
}

/* A mark with letters right on both sides is an apostrophe; one that follows a word opens
 * nothing. */
static void mark_quotes(matching *job)
{
    size_t opened = SIZE_MAX;
    for (size_t at = 0; at <= job->words.count; at++) {
        const char *gap = gap_before(job, at);
        if (at && at < job->words.count && quote_length(gap) == strlen(gap) && *gap != '"')
            continue;
        for (const char *c = gap; *c; c++) {
            if (!quote_length(c))
                continue;
            for (size_t i = opened; i < at; i++)
                job->traits[i].quoted = true;
            opened = opened == SIZE_MAX && (c > gap || !at) ? at : SIZE_MAX;
        }
    }
}

static bool has_telling_capital(const matching *job, size_t at)
{
    const qr_word *word = &job->words.items[at];
    const char *written = job->question + word->where.start;
    if (!isupper((unsigned char)written[0]) || qr_equal(word->text, "i"))
        return false;
    return isupper((unsigned char)written[1]) || (at && !strpbrk(gap_before(job, at), ".?!\n"));
}

static void find_traits(matching *job)
{
    job->traits = QR_NEW_ARRAY(job->arena, traits, job->words.count);
    size_t capitals = 0, common = 0;
    for (size_t at = 0; at < job->words.count; at++) {
        const qr_word *word = &job->words.items[at];
        const char *singular = qr_word_singular(job->arena, word->text);
        job->traits[at] = (traits){
            .capital = has_telling_capital(job, at),
            .asking = qr_word_asks(job->arena, word),
            .naming = qr_map_get(&job->catalog->names->parts, singular),
            .numeric = isdigit((unsigned char)word->text[0]),
        };
        common += word->common;
        capitals += word->common && job->traits[at].capital;
    }
    for (size_t at = 0; common > 1 && capitals == common && at < job->words.count; at++)
        job->traits[at].capital = false; /* the whole question is in capitals */
    mark_quotes(job);
}

/* What the words of a run are like, taken together. */
typedef struct {
    size_t telling; /* words that neither ask, nor name, nor count */
    bool quoted, marked, all_numeric, any_asking, all_matched;
} summary;

static summary summarise(const matching *job, run words)
{
    summary all = {.quoted = true, .all_numeric = true, .all_matched = true};
    for (const traits *word = job->traits + words.first;
         word < job->traits + words.first + words.count; word++) {
        all.telling += !word->asking && !word->naming && !word->numeric;
        all.quoted &= word->quoted;
        all.marked |= word->quoted || word->capital;

        all.all_numeric &= word->numeric;
        all.any_asking |= word->asking;
        all.all_matched &= word->matched;
    }
    /* One word of a longer quotation is not itself quoted. */
    size_t end = words.first + words.count;
    if (words.first && job->traits[words.first - 1].quoted)
        all.quoted &= strpbrk(gap_before(job, words.first), "\"'`\xE2\xC2") != NULL;
    if (end < job->words.count && job->traits[end].quoted)
        all.quoted &= strpbrk(gap_before(job, end), "\"'`\xE2\xC2") != NULL;
    return all;
}

static qr_span span_of(const matching *job, run words)
{
    return (qr_span){job->words.items[words.first].where.start,
                     job->words.items[words.first + words.count - 1].where.end};
}

static const char *written(const matching *job, run words)
{
    qr_span span = span_of(job, words);
    return qr_copy_bytes(job->arena, job->question + span.start, span.end - span.start);
}

static bool name_has_word(const matching *job, const char *name, const qr_word *wanted)
{
    qr_words words = qr_words_split_unstemmed(job->arena, name);
    QR_EACH (word, words)
        if (qr_equal(name_key(job->arena, word, 1), name_key(job->arena, wanted, 1)))
            return !word->common;
    return false;
}

/* As in "the sales department" and "status is open". */
static bool is_beside_its_column(const matching *job, run words, const qr_hit *hit)
{
    const qr_word *all = job->words.items;
    size_t before = words.first, after = words.first + words.count;
    if (before > 1 && qr_equal(all[before - 1].text, "is"))
        before--;
    if (before && name_has_word(job, hit->column->name, &all[before - 1]))
        return true;
    return after < job->words.count && (name_has_word(job, hit->column->name, &all[after]) ||
                                        name_has_word(job, hit->table->name, &all[after]));
}

/* How far to believe that these words mean this value: 1, DOUBT or 0. */
static double credence(const matching *job, run words, const qr_hit *hit)
{
    summary all = summarise(job, words);
    const char *text = written(job, words);
    if (all.quoted)
        return !all.all_numeric || qr_equal(text, hit->text);
    if (all.all_numeric)
        return qr_equal(text, hit->text) && strlen(text) >= MIN_CODE_DIGITS;
    size_t stored_count = qr_words_split_unstemmed(job->arena, hit->text).count;
    const qr_word *last = &job->words.items[words.first + words.count - 1];
    if (stored_count < words.count &&
        (qr_equal(last->text, "s") || (all.any_asking && !all.marked)))
        return 0; /* "Bob's" is not the plural of "Bob", nor is "a men" "Amen" */
    if (all.marked && all.any_asking && qr_equal(text, hit->text))
        return 1;
    if (strlen(text) == 1)
        return all.marked && qr_equal(text, hit->text);
    if (all.telling)
        return 1;
    if (all.any_asking) /* "The who" and "US", but not "Total" */
        return all.marked && (words.count > 1 || isupper((unsigned char)text[1])) ? DOUBT : 0;

    const char *key = name_key(job->arena, job->words.items + words.first, words.count);
    if (!qr_map_get(&job->catalog->names->whole, key))
        return all.marked || words.count > 1 || is_beside_its_column(job, words, hit) ? 1 : DOUBT;
    return all.marked || is_beside_its_column(job, words, hit) ? DOUBT : 0;
}

static void add_match(matching *job, run words, const qr_hit *hit, double score)
{
    if (score > 0 && job->matches.count < MAX_CANDIDATES)
        QR_PUSH(job->arena, job->matches,
                {hit->table, hit->column, hit->text, span_of(job, words), score});
}

static bool add_whole_values(matching *job, run words, const char *whole, double score)
{
    size_t before = job->matches.count;
    qr_hits hits = qr_index_find(job->catalog, job->arena, whole);
    QR_EACH (hit, hits) {
        bool equal = qr_equal(qr_words_fold(job->arena, written(job, words)),
                              qr_words_fold(job->arena, qr_trim(job->arena, hit->text)));
        add_match(job, words, hit, (equal ? SCORE_EQUAL : score) * credence(job, words, hit));
    }
    for (size_t i = 0; job->matches.count > before && i < words.count; i++)
        job->traits[words.first + i].matched = true;
    return job->matches.count > before;
}

static void match_whole(matching *job, run words)
{
    const char *whole = qr_run_together(job->arena, job->words.items + words.first, words.count);
    add_whole_values(job, words, whole, SCORE_ALIKE);
    summary all = summarise(job, words);
    if (words.count > MAX_PLACE_WORDS || !(all.marked || (all.telling && !all.any_asking)))
        return;
    qr_strings synonyms = qr_place_synonyms(job->arena, whole);
    QR_EACH (synonym, synonyms)
        add_whole_values(job, words, *synonym, SCORE_SYNONYM);
}

/* Without a dictionary, a word near a value may be just another word: when it is short, starts
 * otherwise, or is a verb, as "directed" is beside "director". */
static bool is_likely_slip(const char *word, const char *stored)
{
    return strlen(word) >= 6 && word[0] == stored[0] &&
           qr_ends_with(word, "ed") == qr_ends_with(stored, "ed") &&
           qr_ends_with(word, "ing") == qr_ends_with(stored, "ing");
}

static void match_corrected(matching *job, size_t at)
{
    const traits *word = &job->traits[at];
    const char *text = job->words.items[at].text;
    if (word->asking || word->naming || word->matched)
        return;
    size_t length = strlen(text), count = job->words.count;
    bool marked = word->quoted || word->capital;
    qr_strings corrections =
        qr_index_corrections(job->catalog, job->arena, text, length >= (marked ? 8 : 11) ? 2 : 1);
    QR_EACH (correction, corrections) {
        bool stands_alone = marked || is_likely_slip(text, *correction);
        job->words.items[at].text = *correction;
        for (size_t first = at - QR_MIN(at, QR_MAX_VALUE_WORDS / 2); first <= at; first++) {
            for (size_t end = at + 1; end <= QR_MIN(count, at + QR_MAX_VALUE_WORDS / 2); end++) {
                run words = {first, end - first};
                summary all = summarise(job, words);
                bool sure = marked || all.telling > 1;
                if (sure || stands_alone)
                    add_whole_values(
                        job, words,
                        qr_run_together(job->arena, job->words.items + first, words.count),
                        SCORE_CORRECTED * (sure ? 1 : DOUBT));
            }
        }
        job->words.items[at].text = text;
    }
}

static bool is_worth_seeking(const matching *job, run words, summary all)
{
    const traits *first = &job->traits[words.first], *last = first + words.count - 1;
    if (all.all_matched)
        return false;
    if (all.quoted)
        return strlen(written(job, words)) > 1;
    if (first->asking || last->asking || !all.telling || words.count > MAX_PART_WORDS)
        return false;
    return words.count > 1 || strlen(written(job, words)) >= (all.marked ? 3 : 5);
}

static void match_part(matching *job, run words)
{
    summary all = summarise(job, words);
    if (!is_worth_seeking(job, words, all))
        return;
    qr_hits hits = qr_index_find_phrase(job->catalog, job->arena, job->words.items + words.first,
                                        words.count, MAX_PARTS + 1);
    bool plain = !all.marked && all.telling < 2;
    if (plain && hits.count > MAX_PARTS)
        return;
    QR_EACH (hit, hits) {
        double covered =
            (double)words.count / qr_words_split_unstemmed(job->arena, hit->text).count;
        if (plain && covered < 0.5)
            continue;
        add_match(job, words, hit, (SCORE_PART + SCORE_COVERED * covered) * (plain ? DOUBT : 1));
        for (size_t i = 0; i < words.count; i++)
            job->traits[words.first + i].matched = true;
    }
}

/* Longest first. */
static void for_each_run(matching *job, void (*visit)(matching *, run))
{
    for (size_t count = QR_MIN(job->words.count, QR_MAX_VALUE_WORDS); count > 0; count--)
        for (size_t first = 0; first + count <= job->words.count; first++)
            visit(job, (run){first, count});
}

static bool find_matches(void *context, qr_error *err)
{
    (void)err;
    matching *job = context;
    if (!job->catalog->names)
        job->catalog->names = gather_names(job->catalog->loaded, job->catalog->view->schema);
    find_traits(job);
    for_each_run(job, match_whole);
    for (size_t at = 0; at < job->words.count; at++)
        match_corrected(job, at);
    for_each_run(job, match_part);
    return true;
}

static int best_first(const void *a, const void *b)
{
    const qr_match *left = a, *right = b;
    if (left->score != right->score)
        return left->score > right->score ? -1 : 1;
    if (left->words.start != right->words.start)
        return left->words.start < right->words.start ? -1 : 1;
    if (left->table->kind != right->table->kind)
        return left->table->kind < right->table->kind ? -1 : 1;
    if (left->table != right->table)
        return left->table < right->table ? -1 : 1;
    if (left->column != right->column)
        return left->column < right->column ? -1 : 1;
    return strcmp(left->value, right->value);
}

/* "York" gives way to "New York". */
static bool is_superseded(const qr_match *match, qr_matches all)
{
    QR_EACH (other, all) {
        qr_span inner = match->words, outer = other->words;
        bool inside = outer.start <= inner.start && inner.end <= outer.end &&
                      outer.end - outer.start > inner.end - inner.start;
        bool same = other->column == match->column && qr_equal(other->value, match->value);
        if (same ? other < match : inside && other->score >= QR_MIN(match->score, SCORE_CORRECTED))
            return true;
    }
    return false;
}

qr_matches qr_catalog_match_values(const qr_catalog *catalog, qr_arena *arena, const char *question)
{
    matching job = {(qr_catalog *)catalog, arena, question,
                    qr_words_split_unstemmed(arena, question)};
    qr_matches best = {0};
    qr_error ignored;
    if (!qr_store_read(catalog->store, find_matches, &job, &ignored) || !job.matches.count)
        return best;
    qsort(job.matches.items, job.matches.count, sizeof *job.matches.items, best_first);
    QR_EACH (match, job.matches)
        if (best.count < MAX_MATCHES && !is_superseded(match, job.matches))
            QR_PUSH(arena, best, *match);
    return best;
}
