/* compare.c: compares results in two steps.
 *
 * First every value becomes a 64-bit code, the same for values that count as equal. Then a search
 * assigns an answer column to each reference column in turn, carrying one running hash a row, and
 * backs up as soon as the answer's partial rows are not among the reference's.
 */
#include "eval/compare.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#define RELATIVE_TOLERANCE 1e-6
#define ABSOLUTE_TOLERANCE 1e-9
/* Columns that differ only in how they combine make the search factorial; past this it says no. */
#define MAX_SEARCH_STEPS 100000

enum {
    NULL_CODE = 1,
    FIRST_NUMBER_CODE,
};

typedef struct {
    double value;
    const char *text;
    size_t whole_length; /* of the digits of a whole number written without an exponent, or 0 */
    uint64_t *code;
} number;
typedef QR_LIST(number) numbers;

/* A result as codes, one column after another. */
typedef struct {
    uint64_t *codes;
    size_t height;
} grid;

static uint64_t hash_bytes(const void *bytes, size_t length)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, bytes, length, key);
    return hash;
}

static bool read_number(const qr_value *value, number *out)
{
    if (!value->text || !qr_type_is_number(value->type))
        return false;
    size_t whole_length = strspn(value->text, "-0123456789");
    const char *fraction = value->text + whole_length;
    *out = (number){.value = strtod(value->text, NULL), .text = value->text};
    if (!fraction[strspn(fraction, ".0")] && out->value != 0)
        out->whole_length = whole_length;
    return isfinite(out->value);
}

static bool differ_as_whole_numbers(const number *a, const number *b)
{
    return a->whole_length && b->whole_length &&
           (a->whole_length != b->whole_length || memcmp(a->text, b->text, a->whole_length));
}

static bool are_close(const number *a, const number *b)
{
    return fabs(a->value - b->value) <=
           fmax(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * fmax(fabs(a->value), fabs(b->value)));
}

static int compare_numbers(const void *left, const void *right)
{
    const number *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return strcmp(a->text, b->text); /* integers too long for a double to tell apart */
}

/* Gives one code to each run of numbers that are close to the run's first. */
static void encode_numbers(numbers all)
{
    if (!all.count)
        return;
    qsort(all.items, all.count, sizeof(number), compare_numbers);
    uint64_t code = FIRST_NUMBER_CODE;
    const number *first = all.items, *whole = all.items;
    QR_EACH (each, all) {
        if (!are_close(first, each) || differ_as_whole_numbers(whole, each)) {
            first = whole = each;
            code++;
        }
        if (each->whole_length)
            whole = each;
        *each->code = code;
    }
}

/* Numbers are left in `pending`, since their codes depend on the other result's numbers. */
static grid encode(qr_arena *arena, const qr_result *result, size_t width, numbers *pending)
{
    grid out = {QR_NEW_ARRAY(arena, uint64_t, width * result->rows.count), result->rows.count};
    for (size_t row = 0; row < out.height; row++) {
        for (size_t column = 0; column < width; column++) {
            const qr_value *value = &result->rows.items[row][column];
            uint64_t *code = &out.codes[column * out.height + row];
            number read;
            if (read_number(value, &read)) {
                read.code = code;
                QR_PUSH(arena, *pending, read);
            } else {
                *code = value->text ? hash_bytes(value->text, value->length) : NULL_CODE;
            }
        }
    }
    return out;
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static uint64_t *column_of(grid table, size_t column)
{
    return table.codes + column * table.height;
}

static uint64_t extend_hash(uint64_t hash, uint64_t code)
{
    const uint64_t pair[] = {hash, code};
    return hash_bytes(pair, sizeof pair);
}

typedef struct {
    size_t width;
    grid reference; /* column c: the sorted hashes of each row's rank and first c + 1 values */
    grid answer;    /* codes */
    grid partial;   /* column c: the hash of each answer row's rank and c assigned values */
    uint64_t *sorted;
    bool *taken;
    size_t *twin; /* the nearest earlier answer column with the same values, or itself */
    size_t steps;
} search;

static void hash_reference_rows(grid reference, size_t width, const size_t *ranks)
{
    for (size_t row = 0; row < reference.height; row++) {
        uint64_t hash = ranks ? ranks[row] : 0;
        for (size_t column = 0; column < width; column++)
            hash = column_of(reference, column)[row] =
                extend_hash(hash, column_of(reference, column)[row]);
    }
    for (size_t column = 0; column < width; column++)
        qsort(column_of(reference, column), reference.height, sizeof(uint64_t), compare_hashes);
}

static size_t *find_twins(qr_arena *arena, grid answer, size_t width)
{
    size_t *twin = QR_NEW_ARRAY(arena, size_t, width);
    for (size_t column = 0; column < width; column++) {
        twin[column] = column;
        for (size_t earlier = 0; earlier < column; earlier++)
            if (!memcmp(column_of(answer, earlier), column_of(answer, column),
                        answer.height * sizeof(uint64_t)))
                twin[column] = earlier;
    }
    return twin;
}

/* Whether, with answer column `column` in place `place`, the partial rows are still a sub-multiset
 * of the reference's. */
static bool column_fits(search *s, size_t place, size_t column)
{
    const uint64_t *wanted = column_of(s->reference, place);
    uint64_t *hashes = column_of(s->partial, place + 1);
    size_t height = s->answer.height;
    for (size_t row = 0; row < height; row++) {
        hashes[row] =
            extend_hash(column_of(s->partial, place)[row], column_of(s->answer, column)[row]);
        if (!bsearch(&hashes[row], wanted, s->reference.height, sizeof *wanted, compare_hashes))
            return false;
    }
    memcpy(s->sorted, hashes, height * sizeof *hashes);
    qsort(s->sorted, height, sizeof *hashes, compare_hashes);
    size_t found = 0;
    for (size_t row = 0; row < s->reference.height && found < height; row++)
        found += wanted[row] == s->sorted[found];
    return found == height;
}

static bool assign_columns(search *s, size_t place)
{
    if (place == s->width)
        return true;
    for (size_t column = 0; column < s->width && s->steps < MAX_SEARCH_STEPS; column++) {
        bool twin_was_tried = s->twin[column] != column && !s->taken[s->twin[column]];
        if (s->taken[column] || twin_was_tried || !column_fits(s, place, column))
            continue;
        s->steps++;
        s->taken[column] = true;
        if (assign_columns(s, place + 1))
            return true;
        s->taken[column] = false;
    }
    return false;
}

bool qr_ranking_starts_with(qr_arena *arena, const qr_ranking *ranking, const qr_result *answer)
{
    size_t width = ranking->width, height = answer->rows.count;
    if (answer->columns.count != width || ranking->skipped + height > ranking->rows->rows.count)
        return false;

    qr_arena *scratch = qr_arena_child(arena);
    numbers pending = {0};
    search s = {.width = width};
    s.reference = encode(scratch, ranking->rows, width, &pending);
    s.answer = encode(scratch, answer, width, &pending);
    encode_numbers(pending);
    hash_reference_rows(s.reference, width, ranking->ranks);

    s.partial = (grid){QR_NEW_ARRAY(scratch, uint64_t, (width + 1) * height), height};
    for (size_t row = 0; ranking->ranks && row < height; row++)
        s.partial.codes[row] = ranking->ranks[ranking->skipped + row];
    s.sorted = QR_NEW_ARRAY(scratch, uint64_t, height);
    s.taken = QR_NEW_ARRAY(scratch, bool, width);
    s.twin = find_twins(scratch, s.answer, width);
    bool found = assign_columns(&s, 0);
    qr_arena_release(scratch);
    return found;
}

static bool same_value(const qr_value *a, const qr_value *b)
{
    number x, y;
    if (read_number(a, &x) && read_number(b, &y))
        return are_close(&x, &y) && !differ_as_whole_numbers(&x, &y);
    return qr_equal(a->text, b->text);
}

size_t *qr_rank_rows(qr_arena *arena, const qr_result *rows, const size_t *keys, size_t key_count)
{
    size_t *ranks = QR_NEW_ARRAY(arena, size_t, rows->rows.count);
    for (size_t row = 1; row < rows->rows.count; row++) {
        const qr_value *first = rows->rows.items[ranks[row - 1]], *current = rows->rows.items[row];
        bool tied = true;
        for (size_t key = 0; key < key_count && tied; key++)
            tied = same_value(&first[keys[key]], &current[keys[key]]);
        ranks[row] = tied ? ranks[row - 1] : row;
    }
    return ranks;
}

bool qr_same_rows(qr_arena *arena, const qr_result *reference, const qr_result *answer,
                  qr_row_order order)
{
    if (reference->rows.count != answer->rows.count)
        return false;
    size_t *ranks = NULL;
    if (order == QR_SAME_ORDER) {
        ranks = QR_NEW_ARRAY(arena, size_t, reference->rows.count);
        for (size_t row = 0; row < reference->rows.count; row++)
            ranks[row] = row;
    }
    qr_ranking ranking = {reference, reference->columns.count, ranks};
    return qr_ranking_starts_with(arena, &ranking, answer);
}
