/* tokenizer.c: tokenizer.json in llama.cpp's terms.
 *
 * llama.cpp has a fixed set of tokenizers, so this finds the one that behaves as the file says,
 * and refuses when there is none: a near miss would silently feed the model the wrong tokens.
 */
#include "model/import/plan.h"

#include "base/files.h"

#include <string.h>

#define MAX_TEMPLATE_BYTES QR_MIB
#define WORD_START "\xE2\x96\x81" /* U+2581 */

typedef enum {
    NORMAL = 1, /* GGUF's numbers */
    UNKNOWN,
    CONTROL,
    USER_DEFINED,
    UNUSED,
    BYTE,
} token_type;

typedef struct {
    const char *text;
    token_type type;
    double score;
} token;

typedef struct {
    qr_plan *plan;
    const qr_checkpoint *checkpoint;
    qr_arena *arena;
    json_t *file, *model, *settings;
    token *tokens;
    int count;
    qr_map by_text;
} tokenizer;

static token *find(const tokenizer *t, const char *text)
{
    return text ? qr_map_get(&t->by_text, text) : NULL;
}

static bool add_token(tokenizer *t, const char *text, const json_t *id, token_type type,
                      qr_error *err)
{
    json_int_t number = json_is_integer(id) ? json_integer_value(id) : -1;
    if (!text || !*text || number < 0)
        return qr_checkpoint_damaged(t->checkpoint, err, "tokenizer.json has a malformed token");
    if (number >= t->count) /* an added token that the weights never learnt is harmless */
        return type != NORMAL ||
               qr_checkpoint_damaged(t->checkpoint, err,
                                     "tokenizer.json has more tokens than the weights");
    t->tokens[number] = (token){text, type};
    *qr_map_at(t->arena, &t->by_text, text) = &t->tokens[number];
    return true;
}

static bool read_tokens(tokenizer *t, qr_error *err)
{
    const char *text;
    json_t *value;
    size_t i;
    json_object_foreach (json_object_get(t->model, "vocab"), text, value)
        if (!add_token(t, text, value, NORMAL, err))
            return false;
    if (!t->by_text.count)
        return qr_checkpoint_damaged(t->checkpoint, err, "tokenizer.json has no vocabulary");
    json_array_foreach (json_object_get(t->file, "added_tokens"), i, value)
        if (!add_token(t, qr_json_text(value, "content"), json_object_get(value, "id"),
                       json_is_true(json_object_get(value, "special")) ? CONTROL : USER_DEFINED,
                       err))
            return false;
    return true;
}

/* The steps of a stage such as "normalizer", which is null, one step or a sequence of them. */
static json_t *steps_of(const tokenizer *t, const char *stage, const char *list)
{
    json_t *step = json_object_get(t->file, stage), *steps = json_object_get(step, list);
    return steps ? steps
                 : qr_json_keep(t->arena, json_pack("[O*]", json_is_object(step) ? step : NULL));
}

static json_t *step_of_type(const json_t *steps, const char *type)
{
    size_t i;
    json_t *step;
    json_array_foreach (steps, i, step)
        if (qr_equal(qr_json_text(step, "type"), type))
            return step;
    return NULL;
}

/* Each merge as "left right", which is how older files write them. */
static bool read_merges(const tokenizer *t, json_t **merges, qr_error *err)
{
    *merges = qr_json_keep(t->arena, json_array());
    size_t i;
    json_t *merge;
    json_array_foreach (json_object_get(t->model, "merges"), i, merge) {
        const char *left, *right;
        if (json_unpack(merge, "[ss!]", &left, &right) == 0)
            qr_json_append(*merges, json_sprintf("%s %s", left, right));
        else if (json_is_string(merge) && strchr(json_string_value(merge), ' '))
            qr_json_append(*merges, json_incref(merge));
        else
            return qr_checkpoint_damaged(t->checkpoint, err,
                                         "tokenizer.json has a malformed merge");
    }
    return true;
}

/* How text is cut into words, spelt out so that it can be compared. */
static const char *describe_splitting(const tokenizer *t)
{
    qr_buffer out = {t->arena};
    size_t i;
    json_t *step;
    json_array_foreach (steps_of(t, "normalizer", "normalizers"), i, step)
        if (!qr_equal(qr_json_text(step, "type"), "NFC")) /* which nearly all text already is */
            qr_put(&out, "normalised; ");
    json_array_foreach (steps_of(t, "pre_tokenizer", "pretokenizers"), i, step) {
        const char *type = qr_json_text(step, "type");
        const char *pattern = qr_json_text(json_object_get(step, "pattern"), "Regex");
        if (json_is_true(json_object_get(step, "add_prefix_space")))
            qr_put(&out, "leading space; ");
        if (pattern)
            qr_putf(&out, "%s; ", pattern);
        else if (json_is_true(json_object_get(step, "individual_digits")))
            qr_put(&out, "each digit; ");
        else if (!qr_equal(type, "ByteLevel"))
            qr_put(&out, "other; ");
        else
            qr_put(&out,
                   json_is_false(json_object_get(step, "use_regex")) ? "bytes" : "GPT-2 words");
    }
    return qr_buffer_text(&out);
}

#define WORDS_WITH_DIGITS(digits)                                              \
    "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}" digits \
    "| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+; bytes"

static bool plan_byte_pairs(tokenizer *t, qr_error *err)
{
    static const struct {
        const char *name, *splitting;
    } known[] = {
        {"gpt-2", "GPT-2 words"},
        {"smollm", "each digit; GPT-2 words"},
        {"llama-bpe", WORDS_WITH_DIGITS("{1,3}")},
        {"qwen2", WORDS_WITH_DIGITS("")},
    };
    json_t *merges;
    if (!read_merges(t, &merges, err))
        return false;
    const char *splitting = describe_splitting(t);
    for (size_t i = 0; i < QR_COUNT(known); i++)
        if (qr_equal(known[i].splitting, splitting)) {
            qr_plan_metadata(t->plan, json_pack("{s:s, s:s, s:O}", "tokenizer.ggml.model", "gpt2",
                                                "tokenizer.ggml.pre", known[i].name,
                                                "tokenizer.ggml.merges", merges));
            return true;
        }
    return qr_checkpoint_unsupported(t->checkpoint, err, "tokenizer",
                                     "BPE with an unknown way to split words");
}

/* SentencePiece joins the pair whose result scores best, so an earlier merge is a higher score. */
static void score_by_merges(const tokenizer *t, const json_t *merges)
{
    size_t count = json_array_size(merges);
    for (int id = 0; id < t->count; id++)
        t->tokens[id].score = -(double)count;
    qr_buffer joined = {t->arena};
    for (size_t rank = count; rank-- > 0;) {
        const char *merge = json_string_value(json_array_get(merges, rank));
        const char *space = strchr(merge, ' ');
        qr_buffer_cut(&joined, 0);
        qr_putf(&joined, "%.*s%s", (int)(space - merge), merge, space + 1);
        token *result = find(t, qr_buffer_text(&joined));
        if (result)
            result->score = -(double)rank;
    }
}

static bool plan_sentence_pieces(tokenizer *t, qr_error *err)
{
    json_t *merges;
    if (!read_merges(t, &merges, err))
        return false;
    score_by_merges(t, merges);
    for (int byte = 0; byte < 256; byte++) {
        token *found = find(t, qr_format(t->arena, "<0x%02X>", byte));
        if (!found)
            return qr_checkpoint_unsupported(t->checkpoint, err, "tokenizer",
                                             "SentencePiece without a token for each byte");
        found->type = BYTE;
    }
    const json_t *marker = step_of_type(steps_of(t, "pre_tokenizer", "pretokenizers"), "Metaspace");
    bool leading_space = step_of_type(steps_of(t, "normalizer", "normalizers"), "Prepend") ||
                         (marker && !qr_equal(qr_json_text(marker, "prepend_scheme"), "never"));
    qr_plan_metadata(t->plan, json_pack("{s:s, s:b}", "tokenizer.ggml.model", "llama",
                                        "tokenizer.ggml.add_space_prefix", leading_space));
    return true;
}

static void name_special(const tokenizer *t, const char *role, const token *special)
{
    if (special)
        qr_plan_metadata(t->plan,
                         json_pack("{s:i}", qr_format(t->arena, "tokenizer.ggml.%s_token_id", role),
                                   (int)(special - t->tokens)));
}

/* WordPiece marks where a word goes on ("##ing"); llama.cpp, where one starts. */
static bool plan_word_pieces(tokenizer *t, qr_error *err)
{
    const json_t *normalizer =
        step_of_type(steps_of(t, "normalizer", "normalizers"), "BertNormalizer");
    if (!normalizer)
        return qr_checkpoint_unsupported(t->checkpoint, err, "tokenizer",
                                         "WordPiece, but not BERT's");
    bool lowercase = json_is_true(json_object_get(normalizer, "lowercase"));
    const json_t *strip = json_object_get(normalizer, "strip_accents");
    const token *first = find(t, "[CLS]"), *last = find(t, "[SEP]");
    if (!first || !last || !find(t, qr_json_text(t->model, "unk_token")))
        return qr_checkpoint_damaged(t->checkpoint, err, "tokenizer.json lacks a special token");
    for (token *piece = t->tokens; piece < t->tokens + t->count; piece++)
        if (piece->type == NORMAL)
            piece->text = qr_starts_with(piece->text, "##") && piece->text[2]
                              ? piece->text + 2
                              : qr_format(t->arena, WORD_START "%s", piece->text);
    name_special(t, "bos", first);
    name_special(t, "seperator", last); /* GGUF's spelling */
    name_special(t, "padding", find(t, "[PAD]"));
    name_special(t, "mask", find(t, "[MASK]"));
    qr_plan_metadata(t->plan, json_pack("{s:s, s:b, s:b}", "tokenizer.ggml.model", "bert",
                                        "tokenizer.ggml.normalizer.lowercase", lowercase,
                                        "tokenizer.ggml.normalizer.strip_accents",
                                        json_is_boolean(strip) ? json_is_true(strip) : lowercase));
    return true;
}

static const token *named_in_settings(const tokenizer *t, const char *key)
{
    const json_t *value = json_object_get(t->settings, key);
    return find(t,
                json_is_object(value) ? qr_json_text(value, "content") : json_string_value(value));
}

/* Where config.json lists several, the last is the one that ends a turn. */
static const token *numbered_in_config(const tokenizer *t, const char *key)
{
    const json_t *value = json_object_get(t->checkpoint->config, key);
    if (json_is_array(value))
        value = json_array_get(value, json_array_size(value) - 1);
    json_int_t id = json_is_integer(value) ? json_integer_value(value) : -1;
    return id >= 0 && id < t->count ? &t->tokens[id] : NULL;
}

static bool plan_chat_template(const tokenizer *t, qr_error *err)
{
    const json_t *templates = json_object_get(t->settings, "chat_template");
    const char *text = json_string_value(templates);
    size_t i;
    json_t *named;
    json_array_foreach (templates, i, named)
        if (qr_equal(qr_json_text(named, "name"), "default"))
            text = qr_json_text(named, "template");
    const char *path = qr_checkpoint_path(t->checkpoint, "chat_template.jinja");
    if (path && !qr_file_read_text(t->arena, path, MAX_TEMPLATE_BYTES, &text, err))
        return false;
    qr_plan_metadata(t->plan, json_pack("{s:s*}", "tokenizer.chat_template", text));
    return true;
}

static bool plan_conversation(const tokenizer *t, qr_error *err)
{
    const token *start = named_in_settings(t, "bos_token"),
                *end = named_in_settings(t, "eos_token");
    const token *other_end = numbered_in_config(t, "eos_token_id");
    start = start ? start : numbered_in_config(t, "bos_token_id");
    end = end ? end : other_end;
    if (!end)
        return qr_checkpoint_damaged(t->checkpoint, err, "it names no token that ends a reply");
    name_special(t, "bos", start);
    name_special(t, "eos", end);
    name_special(t, "eot", other_end != end ? other_end : NULL);

    const json_t *frame =
        step_of_type(steps_of(t, "post_processor", "processors"), "TemplateProcessing");
    bool framed =
        json_object_get(json_array_get(json_object_get(frame, "single"), 0), "SpecialToken");
    qr_plan_metadata(t->plan, json_pack("{s:b}", "tokenizer.ggml.add_bos_token", start && framed));
    return plan_chat_template(t, err);
}

static bool plan_vocabulary(const tokenizer *t, qr_error *err)
{
    token *unknown = find(t, qr_json_text(t->model, "unk_token"));
    name_special(t, "unknown", unknown);
    json_t *texts = json_array(), *types = json_array(), *scores = json_array();
    qr_plan_metadata(t->plan, json_pack("{s:o, s:o, s:o}", "tokenizer.ggml.tokens", texts,
                                        "tokenizer.ggml.token_type", types, "tokenizer.ggml.scores",
                                        scores));
    qr_map seen = {0};
    for (int id = 0; id < t->count; id++) {
        token *next = &t->tokens[id];
        if (!next->text)
            *next = (token){qr_format(t->arena, "<|unused %d|>", id), UNUSED, next->score};
        void **slot = qr_map_at(t->arena, &seen, next->text);
        if (*slot) /* llama.cpp would abort */
            return qr_checkpoint_damaged(t->checkpoint, err, "tokenizer.json repeats token %d", id);
        *slot = next;
        qr_json_append(texts, json_string(next->text));
        qr_json_append(types, json_integer(next == unknown ? UNKNOWN : next->type));
        qr_json_append(scores, json_real(next->score));
    }
    return true;
}

bool qr_plan_tokenizer(qr_plan *plan, int size, qr_error *err)
{
    tokenizer t = {.plan = plan,
                   .checkpoint = plan->checkpoint,
                   .arena = plan->checkpoint->arena,
                   .count = size};
    if (!qr_checkpoint_json(t.checkpoint, "tokenizer.json", &t.file, err) ||
        !qr_checkpoint_json(t.checkpoint, "tokenizer_config.json", &t.settings, err))
        return false;
    if (!t.file)
        return qr_checkpoint_damaged(t.checkpoint, err, "tokenizer.json is missing");
    t.model = json_object_get(t.file, "model");
    const char *type = qr_json_text(t.model, "type");
    if (!type) /* early files do not say */
        type = json_object_get(t.model, "merges") ? "BPE" : "WordPiece";
    bool word_pieces = qr_equal(type, "WordPiece");
    if (!word_pieces && !qr_equal(type, "BPE"))
        return qr_checkpoint_unsupported(t.checkpoint, err, "tokenizer", type);

    t.tokens = QR_NEW_ARRAY(t.arena, token, size);
    if (!read_tokens(&t, err))
        return false;
    if (word_pieces)
        return plan_word_pieces(&t, err) && plan_vocabulary(&t, err);
    bool sentence_pieces = json_is_true(json_object_get(t.model, "byte_fallback"));
    return (sentence_pieces ? plan_sentence_pieces(&t, err) : plan_byte_pairs(&t, err)) &&
           plan_conversation(&t, err) && plan_vocabulary(&t, err);
}
