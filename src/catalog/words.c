/* words.c: splitting, folding and stemming. */
#include "catalog/words.h"

#include "sql/dialect.h"

#include <libstemmer.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* In alphabetical order. */
static const char *const common_words[] = {
    "a",        "about",   "above",   "across",  "after", "all",    "along",     "also",
    "am",       "among",   "an",      "and",     "any",   "are",    "as",        "at",
    "be",       "because", "been",    "before",  "being", "below",  "between",   "both",
    "but",      "by",      "can",     "could",   "d",     "did",    "different", "display",
    "distinct", "do",      "does",    "done",    "down",  "during", "each",      "either",
    "ever",     "every",   "find",    "for",     "from",  "get",    "give",      "had",
    "has",      "have",    "having",  "he",      "her",   "here",   "hers",      "him",
    "his",      "how",     "i",       "if",      "in",    "into",   "is",        "it",
    "its",      "just",    "least",   "less",    "let",   "list",   "ll",        "m",
    "many",     "may",     "me",      "might",   "more",  "most",   "much",      "must",
    "my",       "neither", "no",      "nor",     "not",   "of",     "off",       "on",
    "once",     "only",    "or",      "other",   "our",   "out",    "over",      "per",
    "please",   "provide", "re",      "return",  "s",     "same",   "shall",     "she",
    "should",   "show",    "so",      "some",    "such",  "t",      "tell",      "than",
    "that",     "the",     "their",   "them",    "then",  "there",  "these",     "they",
    "this",     "those",   "through", "to",      "too",   "under",  "until",     "up",
    "us",       "ve",      "very",    "was",     "we",    "were",   "what",      "when",
    "where",    "whether", "which",   "while",   "who",   "whom",   "whose",     "why",
    "will",     "with",    "within",  "without", "would", "you",    "your",
};

static const qr_word_list asking_words =
    " according alphabetical alphabetically amount ascending associated average avg based belong "
    "best biggest bottom calculate called combined compare compute contain containing "
    "corresponding count currently data descending detail difference earliest end ending equal "
    "exactly fewer fewest first five following four greater greatest group higher highest "
    "identify include including indicate information larger largest last latest letter like "
    "listed located longer longest lower lowest made make maximum mean median minimum name "
    "named never next number older oldest one order ordered overall people percent percentage "
    "previous rank ratio recent record related result second several shorter shortest smaller "
    "smallest sort sorted start starting substring sum ten third three time top total two "
    "unique used using value well worst younger youngest ";

typedef enum {
    GAP,
    LOWER, /* letters that have no case too */
    UPPER,
    DIGIT,
    MARK, /* belongs to the character before it */
    LONE, /* a word by itself */
} character_kind;

typedef struct {
    character_kind kind;
    size_t length;
} character;

static bool is_unspaced(int32_t code)
{
    return (code >= 0x0E00 && code <= 0x0EFF) || /* Thai, Lao */
           (code >= 0x3040 && code <= 0x9FFF) || (code >= 0x20000 && code <= 0x3FFFF); /* CJK */
}

static character_kind kind_of(int32_t code)
{
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT:
        return UPPER;
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
        return is_unspaced(code) ? LONE : LOWER;
    case UTF8PROC_CATEGORY_ND:
        return DIGIT;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
        return MARK;
    default:
        return GAP;
    }
}

static character character_at(const char *text)
{
    int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, strnlen(text, 4), &code);
    return length > 0 ? (character){kind_of(code), length} : (character){GAP, 1};
}

/* Whether the last capital of a run starts a word, as in "XMLFile" but not in "IDs". */
static bool starts_word(const char *after_capital)
{
    if (character_at(after_capital).kind != LOWER)
        return false;
    return *after_capital != 's' || character_at(after_capital + 1).kind == LOWER;
}

static const char *word_end(const char *start)
{
    character first = character_at(start);
    character_kind last = first.kind;
    for (const char *at = start + first.length;;) {
        character next = character_at(at);
        bool continues = next.kind == MARK || (last == UPPER && next.kind == LOWER) ||
                         (next.kind == last && last != LONE &&
                          (last != UPPER || !starts_word(at + next.length)));
        if (!continues)
            return at;
        last = next.kind == MARK ? last : next.kind;
        at += next.length;
    }
}

const char *qr_words_fold(qr_arena *arena, const char *text)
{
    static const char *const letters[][2] = {
        {"æ", "ae"}, {"đ", "d"}, {"ð", "d"},  {"ı", "i"},
        {"ł", "l"},  {"ø", "o"}, {"œ", "oe"}, {"þ", "th"},
    };
    char *folded = qr_fold(arena, text), *out = folded;
    for (const char *in = folded; *in;) {
        size_t i = (unsigned char)*in < 0x80 ? QR_COUNT(letters) : 0;
        while (i < QR_COUNT(letters) && !qr_starts_with(in, letters[i][0]))
            i++;
        if (i == QR_COUNT(letters)) {
            *out++ = *in++;
            continue;
        }
        in += strlen(letters[i][0]);
        for (const char *plain = letters[i][1]; *plain; plain++)
            *out++ = *plain;
    }
    *out = '\0';
    return folded;
}

static int compare_word(const void *word, const void *entry)
{
    return strcmp(word, *(const char *const *)entry);
}

qr_words qr_words_split_unstemmed(qr_arena *arena, const char *text)
{
    qr_words words = {0};
    for (const char *at = text; *at;) {
        character first = character_at(at);
        if (first.kind == GAP || first.kind == MARK) {
            at += first.length;
            continue;
        }
        const char *end = word_end(at);
        const char *folded = qr_words_fold(arena, qr_copy_bytes(arena, at, end - at));
        bool common = bsearch(folded, common_words, QR_COUNT(common_words), sizeof *common_words,
                              compare_word);
        QR_PUSH(arena, words, (qr_word){folded, folded, {at - text, end - text}, common});
        at = end;
    }
    return words;
}

qr_words qr_words_split(qr_arena *arena, const char *text)
{
    qr_words words = qr_words_split_unstemmed(arena, text);
    /* Room comes first, so that nothing unwinds while the stemmer is held. */
    QR_EACH (word, words)
        word->stem = qr_copy(arena, word->text);

    struct sb_stemmer *stemmer = sb_stemmer_new("english", NULL);
    if (!stemmer)
        qr_out_of_memory();
    QR_EACH (word, words) {
        size_t length = strlen(word->text);
        const sb_symbol *stem = sb_stemmer_stem(stemmer, (const sb_symbol *)word->text, length);
        size_t stem_length = sb_stemmer_length(stemmer);
        if (stem && stem_length <= length)
            ((char *)memcpy((char *)word->stem, stem, stem_length))[stem_length] = '\0';
    }
    sb_stemmer_delete(stemmer);
    return words;
}

const char *qr_run_together(qr_arena *arena, const qr_word *words, size_t count)
{
    qr_buffer out = {arena};
    for (size_t i = 0; i < count; i++)
        qr_put(&out, words[i].text);
    return qr_buffer_text(&out);
}

const char *qr_word_singular(qr_arena *arena, const char *word)
{
    static const struct {
        const char *ending, *singular;
    } rules[] = {
        {"ies", "y"},   {"ie", "y"},        {"sses", "ss"}, {"uses", "us"}, {"use", "us"},
        {"ches", "ch"}, {"che", "ch"},      {"shes", "sh"}, {"xes", "x"},   {"oes", "o"},
        {"oe", "o"},    {"women", "woman"}, {"ss", "ss"},   {"us", "us"},   {"s", ""},
    };
    size_t length = strlen(word);
    for (size_t i = 0; length > 3 && i < QR_COUNT(rules); i++) {
        if (!qr_ends_with(word, rules[i].ending))
            continue;
        char *singular = qr_copy(arena, word);
        memcpy(singular + length - strlen(rules[i].ending), rules[i].singular,
               strlen(rules[i].singular) + 1);
        return singular;
    }
    return word;
}

bool qr_word_asks(qr_arena *arena, const qr_word *word)
{
    return word->common || qr_word_listed(asking_words, qr_word_singular(arena, word->text));
}
