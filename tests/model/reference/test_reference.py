"""Imported models against the libraries that they were published for. Slow: start it with ./run."""

import json
from pathlib import Path

import huggingface_hub
import pytest
import tiny
import tokenizers
import torch
import transformers
from sentence_transformers import SentenceTransformer

PROMPTS = json.loads(Path(__file__).with_name("prompts.json").read_text())
SYSTEM = "You are a helpful assistant."
REPLY_TOKENS = 32
SPECIAL = ["<|im_start|>", "<|im_end|>", "<unk>"]
LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def folder_of(name):
    patterns = ["*.json", "*.jinja", "model*.safetensors"]
    return (
        name
        if Path(name).is_dir()
        else huggingface_hub.snapshot_download(name, allow_patterns=patterns)
    )


def chat_text(tokenizer, prompt):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)


def test_the_same_tokens_and_greedy_text_as_transformers(request, probe, convert):
    folder = folder_of(request.config.getoption("--model"))
    path = convert(folder, "F32")
    found = probe("predict", path, system=SYSTEM, texts=PROMPTS)["predictions"]
    replies = probe("generate", path, system=SYSTEM, texts=PROMPTS, max_tokens=REPLY_TOKENS)[
        "replies"
    ]
    path.unlink()

    # AutoTokenizer, since version 5, ignores the way that tokenizer.json splits digits.
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    chats = [
        tokenizer.encode(chat_text(tokenizer, prompt), add_special_tokens=False)
        for prompt in PROMPTS
    ]
    assert [item["chat"] for item in found] == chats
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    expected = []
    for chat in chats:
        output = model.generate(torch.tensor([chat]), do_sample=False, max_new_tokens=REPLY_TOKENS)
        expected.append(tokenizer.decode(output[0, len(chat) :], skip_special_tokens=True))
    assert [reply["text"].rstrip("\ufffd?") for reply in replies] == [
        text.rstrip("\ufffd?") for text in expected
    ]


def test_the_same_vectors_as_sentence_transformers(request, probe):
    folder = folder_of(request.config.getoption("--embedder"))
    texts = [*PROMPTS, "", "InvoiceLine.unit_price", " ".join(PROMPTS[:4] + PROMPTS[-1:]) * 9]
    expected = SentenceTransformer(folder, device="cpu").encode(
        texts, convert_to_tensor=True, normalize_embeddings=True
    )
    cosines = (torch.tensor(probe("embed", folder, texts=texts)["vectors"]) * expected).sum(dim=1)
    print(f"least cosine: {cosines.min():.6f}")
    assert {
        text: float(cosine) for text, cosine in zip(texts, cosines, strict=True) if cosine < 0.9999
    } == {}


def byte_pairs(splitting):
    steps = tokenizers.pre_tokenizers
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = steps.Sequence(
        [
            steps.Split(tokenizers.Regex(splitting), "isolated"),
            steps.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=600, special_tokens=SPECIAL, initial_alphabet=steps.ByteLevel.alphabet()
    )
    tokenizer.train_from_iterator(PROMPTS, trainer)
    return tokenizer


def sentence_pieces():
    """As in Llama 2, Mistral and TinyLlama."""
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>", byte_fallback=True))
    steps = tokenizers.normalizers
    tokenizer.normalizer = steps.Sequence([steps.Prepend("▁"), steps.Replace(" ", "▁")])
    special = SPECIAL + [f"<0x{byte:02X}>" for byte in range(256)]
    words = [word for prompt in PROMPTS if prompt.isascii() for word in prompt.split()]
    tokenizer.train_from_iterator(
        words, tokenizers.trainers.BpeTrainer(vocab_size=600, special_tokens=special)
    )
    file = json.loads(tokenizer.to_str())
    del file["added_tokens"][len(SPECIAL) :]
    return tokenizers.Tokenizer.from_str(json.dumps(file))


LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
VARIANTS = {
    "llama 3": (
        lambda: byte_pairs(LLAMA_3_WORDS),
        "llama",
        torch.bfloat16,
        {"rope_parameters": LLAMA_3_ROPE | {"rope_theta": 5e5}, "tie_word_embeddings": True},
    ),
    "linear rope": (
        lambda: byte_pairs(LLAMA_3_WORDS.replace("{1,3}", "")),
        "llama",
        torch.float32,
        {"rope_parameters": {"rope_type": "linear", "factor": 4.0, "rope_theta": 1e4}},
    ),
    "mistral": (sentence_pieces, "mistral", torch.float16, {"head_dim": 32}),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_sharded_random_models_of_each_kind_predict_as_in_transformers(
    tmp_path, probe, convert, variant
):
    make_tokenizer, kind, dtype, settings = VARIANTS[variant]
    plain, folder = make_tokenizer(), tmp_path / "model"
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=plain, eos_token="<|im_end|>", chat_template=tiny.CHATML
    )
    tokenizer.save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=640,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        **settings,
    )
    torch.manual_seed(1)
    transformers.AutoModelForCausalLM.from_config(config).to(dtype).save_pretrained(
        folder, max_shard_size="100KB"
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

    found = probe("predict", convert(folder, "F32"), system=SYSTEM, texts=PROMPTS)["predictions"]
    for prompt, item in zip(PROMPTS, found, strict=True):
        assert item["plain"] == plain.encode(prompt).ids, prompt
        assert item["chat"] == plain.encode(chat_text(tokenizer, prompt)).ids, prompt
        expected = model(torch.tensor([item["chat"]])).logits[0, -1].log_softmax(0).tolist()
        assert item["guesses"] == [
            [token, pytest.approx(expected[token], abs=0.05)] for token, _ in item["guesses"]
        ]


def test_a_cased_bert_with_first_token_pooling_matches_transformers(tmp_path, probe):
    plain, folder = tokenizers.BertWordPieceTokenizer(lowercase=False), tmp_path / "model"
    plain.train_from_iterator(PROMPTS, vocab_size=600, min_frequency=1)
    torch.manual_seed(1)
    config = transformers.BertConfig(
        vocab_size=600,
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.1,
    )
    model = transformers.BertModel(config).eval()
    model.save_pretrained(folder)
    plain.save(str(folder / "tokenizer.json"))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')

    for prompt, vector in zip(
        PROMPTS, probe("embed", folder, texts=PROMPTS)["vectors"], strict=True
    ):
        expected = model(torch.tensor([[2, *plain.encode(prompt).ids, 3]])).last_hidden_state[0, 0]
        assert vector == pytest.approx((expected / expected.norm()).tolist(), abs=2e-3), prompt
