/* bert.c: BERT encoders, with the pooling and window that sentence-transformers gives them. */
#include "model/import/plan.h"

#include <math.h>

enum {
    POOL_MEAN = 1, /* llama.cpp's numbers */
    POOL_FIRST_TOKEN = 2,
};

typedef struct {
    int vocabulary, positions, segments, width, hidden, layers, heads;
} shape;

static bool read_shape(const qr_checkpoint *model, shape *s, qr_error *err)
{
    if (!qr_checkpoint_size(model, "vocab_size", 0, &s->vocabulary, err) ||
        !qr_checkpoint_size(model, "max_position_embeddings", 512, &s->positions, err) ||
        !qr_checkpoint_size(model, "type_vocab_size", 2, &s->segments, err) ||
        !qr_checkpoint_size(model, "hidden_size", 0, &s->width, err) ||
        !qr_checkpoint_size(model, "intermediate_size", 0, &s->hidden, err) ||
        !qr_checkpoint_size(model, "num_hidden_layers", 0, &s->layers, err) ||
        !qr_checkpoint_size(model, "num_attention_heads", 0, &s->heads, err))
        return false;
    if (s->layers > QR_MAX_LAYERS || s->width % s->heads)
        return qr_checkpoint_damaged(model, err, "the sizes in config.json do not fit together");
    const char *positions = qr_json_text(model->config, "position_embedding_type");
    return !positions || qr_equal(positions, "absolute") ||
           qr_checkpoint_unsupported(model, err, "position encoding", positions);
}

/* Without sentence-transformers' files, it is the mean over the whole window. */
static bool plan_pooling(qr_plan *plan, int positions, qr_error *err)
{
    const qr_checkpoint *model = plan->checkpoint;
    json_t *modules, *pooling, *settings, *module;
    if (!qr_checkpoint_json(model, "modules.json", &modules, err) ||
        !qr_checkpoint_json(model, "1_Pooling/config.json", &pooling, err) ||
        !qr_checkpoint_json(model, "sentence_bert_config.json", &settings, err))
        return false;
    size_t i;
    json_array_foreach (modules, i, module) {
        const char *type = qr_json_text(module, "type");
        if (type && !qr_ends_with(type, ".Transformer") && !qr_ends_with(type, ".Pooling") &&
            !qr_ends_with(type, ".Normalize"))
            return qr_checkpoint_unsupported(model, err, "extra module", type);
    }
    const char *mode = qr_json_text(pooling, "pooling_mode");
    bool first =
        qr_equal(mode, "cls") || json_is_true(json_object_get(pooling, "pooling_mode_cls_token"));
    bool mean = !pooling || qr_equal(mode, "mean") ||
                json_is_true(json_object_get(pooling, "pooling_mode_mean_tokens"));
    if (first == mean)
        return qr_checkpoint_unsupported(model, err, "pooling", "neither mean nor first-token");
    /* GGUF's context length is also the height of the position table, so the window goes apart. */
    int window = (int)fmin(qr_plan_real(settings, "max_seq_length", positions), positions);
    qr_plan_metadata(plan, json_pack("{s:i, s:i}", "bert.pooling_type",
                                     first ? POOL_FIRST_TOKEN : POOL_MEAN, QR_WINDOW_KEY, window));
    return true;
}

static bool plan_layer(qr_plan *plan, const shape *s, const char *prefix, int layer, qr_error *err)
{
    const qr_planned_tensor tensors[] = {
        {"attn_q.weight", "attention.self.query.weight", s->width, s->width},
        {"attn_q.bias", "attention.self.query.bias", 0, s->width},
        {"attn_k.weight", "attention.self.key.weight", s->width, s->width},
        {"attn_k.bias", "attention.self.key.bias", 0, s->width},
        {"attn_v.weight", "attention.self.value.weight", s->width, s->width},
        {"attn_v.bias", "attention.self.value.bias", 0, s->width},
        {"attn_output.weight", "attention.output.dense.weight", s->width, s->width},
        {"attn_output.bias", "attention.output.dense.bias", 0, s->width},
        {"attn_output_norm.weight", "attention.output.LayerNorm.weight", 0, s->width},
        {"attn_output_norm.bias", "attention.output.LayerNorm.bias", 0, s->width},
        {"ffn_up.weight", "intermediate.dense.weight", s->hidden, s->width},
        {"ffn_up.bias", "intermediate.dense.bias", 0, s->hidden},
        {"ffn_down.weight", "output.dense.weight", s->width, s->hidden},
        {"ffn_down.bias", "output.dense.bias", 0, s->width},
        {"layer_output_norm.weight", "output.LayerNorm.weight", 0, s->width},
        {"layer_output_norm.bias", "output.LayerNorm.bias", 0, s->width},
    };
    qr_arena *arena = plan->checkpoint->arena;
    return qr_plan_tensors(plan, qr_format(arena, "blk.%d.", layer),
                           qr_format(arena, "%sencoder.layer.%d.", prefix, layer), tensors,
                           QR_COUNT(tensors), err);
}

static bool plan_embeddings(qr_plan *plan, const shape *s, const char *prefix, qr_error *err)
{
    const qr_planned_tensor tensors[] = {
        {"token_embd.weight", "embeddings.word_embeddings.weight", s->vocabulary, s->width},
        {"position_embd.weight", "embeddings.position_embeddings.weight", s->positions, s->width,
         QR_TENSOR_EXACT},
        {"token_types.weight", "embeddings.token_type_embeddings.weight", s->segments, s->width,
         QR_TENSOR_EXACT},
        {"token_embd_norm.weight", "embeddings.LayerNorm.weight", 0, s->width},
        {"token_embd_norm.bias", "embeddings.LayerNorm.bias", 0, s->width},
    };
    return qr_plan_tensors(plan, "", prefix, tensors, QR_COUNT(tensors), err);
}

bool qr_plan_bert(qr_plan *plan, qr_error *err)
{
    shape s;
    if (!read_shape(plan->checkpoint, &s, err))
        return false;
    plan->usual_weights = QR_WEIGHTS_F16;
    /* clang-format off */
    qr_plan_metadata(plan, json_pack("{s:s, s:i, s:i, s:i, s:i, s:i, s:i, s:b, s:f}",
        "general.architecture", "bert",
        "tokenizer.ggml.token_type_count", s.segments,
        "bert.context_length", s.positions,
        "bert.embedding_length", s.width,
        "bert.feed_forward_length", s.hidden,
        "bert.block_count", s.layers,
        "bert.attention.head_count", s.heads,
        "bert.attention.causal", false,
        "bert.attention.layer_norm_epsilon",
            qr_plan_real(plan->checkpoint->config, "layer_norm_eps", 1e-12)));
    /* clang-format on */
    bool under_head =
        qr_map_get(&plan->checkpoint->tensors, "bert.embeddings.word_embeddings.weight");
    const char *prefix = under_head ? "bert." : "";
    if (!plan_pooling(plan, s.positions, err) || !plan_embeddings(plan, &s, prefix, err))
        return false;
    for (int layer = 0; layer < s.layers; layer++)
        if (!plan_layer(plan, &s, prefix, layer, err))
            return false;
    return qr_plan_tokenizer(plan, s.vocabulary, err);
}
