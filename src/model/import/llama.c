/* llama.c: the Llama architecture, which Mistral, SmolLM and TinyLlama share. */
#include "model/import/plan.h"

#include <math.h>

#define MAX_ATTENTION_WIDTH (1 << 20)

typedef struct {
    int vocabulary, context, width, hidden, layers, heads, key_heads, head_size;
} shape;

static bool read_shape(const qr_checkpoint *model, shape *s, qr_error *err)
{
    int window;
    if (!qr_checkpoint_size(model, "vocab_size", 0, &s->vocabulary, err) ||
        !qr_checkpoint_size(model, "max_position_embeddings", 2048, &s->context, err) ||
        !qr_checkpoint_size(model, "sliding_window", s->context, &window, err) ||
        !qr_checkpoint_size(model, "hidden_size", 0, &s->width, err) ||
        !qr_checkpoint_size(model, "intermediate_size", 0, &s->hidden, err) ||
        !qr_checkpoint_size(model, "num_hidden_layers", 0, &s->layers, err) ||
        !qr_checkpoint_size(model, "num_attention_heads", 0, &s->heads, err) ||
        !qr_checkpoint_size(model, "num_key_value_heads", s->heads, &s->key_heads, err) ||
        !qr_checkpoint_size(model, "head_dim", s->width / s->heads, &s->head_size, err))
        return false;
    s->context = QR_MIN(s->context, window); /* within which sliding changes nothing */
    if (s->layers > QR_MAX_LAYERS || s->heads % s->key_heads || s->head_size % 2 ||
        (int64_t)s->heads * s->head_size > MAX_ATTENTION_WIDTH)
        return qr_checkpoint_damaged(model, err, "the sizes in config.json do not fit together");
    if (json_is_true(json_object_get(model->config, "attention_bias")) ||
        json_is_true(json_object_get(model->config, "mlp_bias")))
        return qr_checkpoint_unsupported(model, err, "architecture", "Llama with biases");
    return true;
}

/* Llama 3 slows the long waves by `factor`, keeps the short ones, and blends those between. */
static void plan_llama3_waves(qr_plan *plan, const json_t *scaling, double base, int head_size)
{
    double factor = qr_plan_real(scaling, "factor", 8);
    double low = qr_plan_real(scaling, "low_freq_factor", 1);
    double high = qr_plan_real(scaling, "high_freq_factor", 4);
    double trained = qr_plan_real(scaling, "original_max_position_embeddings", 8192);
    float *divisors = QR_NEW_ARRAY(plan->checkpoint->arena, float, head_size / 2);
    for (int i = 0; i < head_size / 2; i++) {
        double turns = trained / (2 * M_PI * pow(base, 2.0 * i / head_size));
        double kept = turns >= high ? 1 : turns <= low ? 0 : (turns - low) / (high - low);
        divisors[i] = (float)(1 / ((1 - kept) / factor + kept));
    }
    QR_PUSH(plan->checkpoint->arena, plan->tensors,
            {.name = "rope_freqs.weight", .columns = head_size / 2, .computed = divisors});
}

static bool plan_rotation(qr_plan *plan, int head_size, qr_error *err)
{
    const json_t *config = plan->checkpoint->config;
    const json_t *scaling = json_object_get(config, "rope_scaling");
    if (!json_is_object(scaling))
        scaling = json_object_get(config, "rope_parameters"); /* since transformers 5 */
    const char *type = qr_json_text(scaling, "rope_type");
    type = type ? type : qr_json_text(scaling, "type");
    double base = qr_plan_real(scaling, "rope_theta", qr_plan_real(config, "rope_theta", 10000));

    qr_plan_metadata(plan, json_pack("{s:f, s:i}", "llama.rope.freq_base", base,
                                     "llama.rope.dimension_count", head_size));
    if (qr_equal(type, "llama3"))
        plan_llama3_waves(plan, scaling, base, head_size);
    else if (qr_equal(type, "linear"))
        qr_plan_metadata(plan, json_pack("{s:s, s:f}", "llama.rope.scaling.type", "linear",
                                         "llama.rope.scaling.factor",
                                         qr_plan_real(scaling, "factor", 1)));
    else if (type && !qr_equal(type, "default"))
        return qr_checkpoint_unsupported(plan->checkpoint, err, "rope scaling", type);
    return true;
}

static bool plan_layer(qr_plan *plan, const shape *s, int layer, qr_error *err)
{
    /* What makes Q4_K "M": the first and last eighth of the layers, and every third between. */
    int eighth = s->layers / 8;
    bool finer = layer < eighth || layer >= 7 * s->layers / 8 || (layer - eighth) % 3 == 2;
    qr_tensor_role role = finer ? QR_TENSOR_SENSITIVE : QR_TENSOR_ORDINARY;
    int queries = s->heads * s->head_size, keys = s->key_heads * s->head_size;
    const qr_planned_tensor tensors[] = {
        {"attn_norm.weight", "input_layernorm.weight", 0, s->width},
        /* transformers rotates a head's two halves against each other; llama.cpp, neighbours. */
        {"attn_q.weight", "self_attn.q_proj.weight", queries, s->width, .head_rows = s->head_size},
        {"attn_k.weight", "self_attn.k_proj.weight", keys, s->width, .head_rows = s->head_size},
        {"attn_v.weight", "self_attn.v_proj.weight", keys, s->width, role},
        {"attn_output.weight", "self_attn.o_proj.weight", s->width, queries},
        {"ffn_norm.weight", "post_attention_layernorm.weight", 0, s->width},
        {"ffn_gate.weight", "mlp.gate_proj.weight", s->hidden, s->width},
        {"ffn_up.weight", "mlp.up_proj.weight", s->hidden, s->width},
        {"ffn_down.weight", "mlp.down_proj.weight", s->width, s->hidden, role},
    };
    qr_arena *arena = plan->checkpoint->arena;
    return qr_plan_tensors(plan, qr_format(arena, "blk.%d.", layer),
                           qr_format(arena, "model.layers.%d.", layer), tensors, QR_COUNT(tensors),
                           err);
}

static bool plan_ends(qr_plan *plan, const shape *s, qr_error *err)
{
    bool tied = json_is_true(json_object_get(plan->checkpoint->config, "tie_word_embeddings"));
    const qr_planned_tensor tensors[] = {
        {"token_embd.weight", "model.embed_tokens.weight", s->vocabulary, s->width,
         tied ? QR_TENSOR_OUTPUT : QR_TENSOR_ORDINARY},
        {"output_norm.weight", "model.norm.weight", 0, s->width},
        {"output.weight", "lm_head.weight", s->vocabulary, s->width, QR_TENSOR_OUTPUT},
    };
    return qr_plan_tensors(plan, "", "", tensors, QR_COUNT(tensors) - tied, err);
}

bool qr_plan_llama(qr_plan *plan, qr_error *err)
{
    shape s;
    if (!read_shape(plan->checkpoint, &s, err))
        return false;
    plan->usual_weights = QR_WEIGHTS_Q4_K_M;
    /* clang-format off */
    qr_plan_metadata(plan, json_pack("{s:s, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:f}",
        "general.architecture", "llama",
        "llama.vocab_size", s.vocabulary,
        "llama.context_length", s.context,
        "llama.embedding_length", s.width,
        "llama.feed_forward_length", s.hidden,
        "llama.block_count", s.layers,
        "llama.attention.head_count", s.heads,
        "llama.attention.head_count_kv", s.key_heads,
        "llama.attention.key_length", s.head_size,
        "llama.attention.value_length", s.head_size,
        "llama.attention.layer_norm_rms_epsilon",
            qr_plan_real(plan->checkpoint->config, "rms_norm_eps", 1e-6)));
    /* clang-format on */
    if (!plan_rotation(plan, s.head_size, err) || !plan_ends(plan, &s, err))
        return false;
    for (int layer = 0; layer < s.layers; layer++)
        if (!plan_layer(plan, &s, layer, err))
            return false;
    const char *beyond =
        qr_format(plan->checkpoint->arena, "model.layers.%d.input_layernorm.weight", s.layers);
    if (qr_map_get(&plan->checkpoint->tensors, beyond))
        return qr_checkpoint_damaged(plan->checkpoint, err,
                                     "it has more layers than config.json says");
    return qr_plan_tokenizer(plan, s.vocabulary, err);
}
