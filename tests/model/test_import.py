"""Importing safetensors folders. reference/ compares the results with transformers."""

import random
import struct

import pytest
import tiny
from tiny import Gguf


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


def test_number_formats_and_shards_give_the_same_weights(tmp_path, convert):
    forms = [("F32", 1), ("F16", 1), ("BF16", 3)]
    folders = [tiny.llama(tmp_path / dtype, dtype, shards) for dtype, shards in forms]
    assert len({Gguf(convert(folder, "F32")).data for folder in folders}) == 1


def test_each_head_of_keys_has_its_halves_interleaved(folder, convert):
    stored = tiny.weights("model.layers.0.self_attn.k_proj.weight", [16, 32])
    order = [0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]
    written = Gguf(convert(tiny.llama(folder), "F32")).floats("blk.0.attn_k.weight", 16 * 32)
    assert written == [value for row in order for value in stored[row * 32 : row * 32 + 32]]


def test_the_usual_weights_are_q4_k_m(folder, probe):
    types = Gguf(probe.path(tiny.llama(folder))).types
    assert types["blk.0.ffn_down.weight"] == "Q4_K"
    assert types["blk.1.ffn_down.weight"] == "Q6_K"
    assert types["blk.0.ffn_up.weight"] == "Q5_0"  # its rows are shorter than a block
    assert types["output.weight"] == "Q8_0"
    assert types["output_norm.weight"] == "F32"


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("weights", ["Q4_K_M", "Q4_0", "Q8_0", "F16"])
def test_quantised_models_predict_much_as_the_exact_one(folder, probe, convert, weights, tied):
    tiny.llama(folder, tie_word_embeddings=tied)
    exact, rounded = (
        dict(probe("predict", convert(folder, form), texts=["the"])["predictions"][0]["guesses"])
        for form in ("F32", weights)
    )
    assert len(exact.keys() & rounded.keys()) >= 20  # of 32; by chance it would be 4


def test_byte_pairs_merge(folder, probe):
    ids = tiny.byte_pairs()["model"]["vocab"]
    [found] = probe("predict", probe.path(tiny.llama(folder)), texts=["he the"])["predictions"]
    assert found["plain"] == [ids["he"], ids["Ġthe"]]
    assert found["chat"][0] == ids["<|im_start|>"]


def test_sentence_pieces_merge_in_order_and_fall_back_to_bytes(folder, probe):
    ids = tiny.sentence_pieces()["model"]["vocab"]
    path = probe.path(tiny.llama(folder, vocabulary=tiny.sentence_pieces))
    [found] = probe("predict", path, texts=["abc é"])["predictions"]
    assert found["plain"] == [ids[piece] for piece in ["a", "bc", "▁", "<0xC3>", "<0xA9>"]]


def test_llama_3_scaling_slows_only_the_long_waves(folder, convert):
    scaling = {"rope_type": "llama3", "factor": 32, "original_max_position_embeddings": 128}
    divisors = Gguf(convert(tiny.llama(folder, rope_scaling=scaling), "F32")).floats(
        "rope_freqs.weight", 4
    )
    assert divisors == pytest.approx([1, 2.7311, 32, 32], abs=1e-3)


def test_a_template_file_wins_over_the_settings(folder, probe):
    (tiny.llama(folder) / "chat_template.jinja").write_text("[INST]")
    assert Gguf(probe.path(folder)).metadata["tokenizer.chat_template"] == "[INST]"


def test_a_folder_is_imported_once_and_again_when_it_changes(folder, probe):
    [(done, total)] = probe("fetch", tiny.llama(folder))["tasks"].values()
    assert done == total > 0
    assert not probe("fetch", f"{folder}/../model/")["tasks"]
    tiny.llama(folder, rope_theta=500)
    assert Gguf(probe.path(folder)).metadata["llama.rope.freq_base"] == 500
    assert len(probe("list")["files"]) == 1


def test_a_cancelled_import_leaves_nothing(folder, probe):
    probe.fails("cancelled", "fetch", tiny.llama(folder), cancel_at="Importing")
    assert not list(probe.models.rglob("*.gguf*"))


@pytest.mark.parametrize(
    "changes, code, words",
    [
        (
            {"model_type": "gpt2", "architectures": ["GPT2LMHeadModel"]},
            "unsupported",
            "GPT2LMHeadModel",
        ),
        ({"architectures": ["LlamaForSequenceClassification"]}, "unsupported", "Classification"),
        ({"rope_scaling": {"type": "yarn"}}, "unsupported", "yarn"),
        ({"hidden_act": "gelu"}, "unsupported", "gelu"),
        ({"attention_bias": True}, "unsupported", "biases"),
        ({"quantization_config": {}}, "unsupported", "already quantised"),
        ({"hidden_size": "wide"}, "bad_model", "hidden_size"),
        ({"num_attention_heads": 0}, "bad_model", "num_attention_heads"),
        ({"num_key_value_heads": 3}, "bad_model", "do not fit"),
        ({"num_hidden_layers": 3}, "bad_model", "no tensor model.layers.2"),
        ({"num_hidden_layers": 1}, "bad_model", "more layers"),
        ({"vocab_size": 1 << 24}, "bad_model", "shape of model.embed_tokens"),
    ],
)
def test_a_config_that_cannot_be_followed_is_named(folder, probe, changes, code, words):
    assert words in probe.fails(code, "fetch", tiny.llama(folder, **changes))


@pytest.mark.parametrize(
    "file, damage, words",
    [
        ("config.json", None, "no config.json"),
        ("tokenizer.json", None, "tokenizer.json is missing"),
        ("model-1.safetensors", None, "model-1.safetensors is missing"),
        ("config.json", lambda data: data[:20], "not valid JSON"),
        ("model-0.safetensors", lambda data: data[:-1], "cut short"),
        ("model-0.safetensors", lambda data: data[:50], "cut short"),
        ("model-0.safetensors", lambda data: b"", "not a safetensors file"),
        ("model-0.safetensors", lambda data: b"version https://git-lfs", "not a safetensors file"),
        (
            "model-0.safetensors",
            lambda data: data[:-4] + struct.pack("f", float("nan")),
            "not numbers",
        ),
        (
            "model.safetensors.index.json",
            lambda data: data.replace(b"model-0", b"../x"),
            "not a shard",
        ),
        ("tokenizer.json", lambda data: data.replace(b'"he": 259', b'"he": 999'), "more tokens"),
        ("tokenizer_config.json", lambda data: b"{}", "ends a reply"),
    ],
)
def test_damaged_files_are_named(folder, probe, file, damage, words):
    path = tiny.llama(folder, shards=2) / file
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    assert words in probe.fails("bad_model", "fetch", folder)
    assert not probe("list")["files"]


def test_an_unknown_tokenizer_is_refused_not_approximated(folder, probe):
    tiny.edit(
        tiny.llama(folder) / "tokenizer.json",
        lambda file: file.update(pre_tokenizer={"type": "Split", "pattern": {"Regex": "."}}),
    )
    assert "split words" in probe.fails("unsupported", "fetch", folder)


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_changed_digits_never_crash_the_import_or_the_model(folder, probe, file):
    path, chance = tiny.llama(folder) / file, random.Random(file)
    sound = path.read_bytes()
    digits = [i for i, byte in enumerate(sound[:2000]) if chr(byte) in "0123456789"]
    outcomes = set()
    for at in chance.sample(digits, 10):
        path.write_bytes(sound[:at] + chance.choice("01789-").encode() + sound[at + 1 :])
        outcomes.add(probe.attempt("generate", folder, texts=["the"], max_tokens=2).get("error"))
    assert "bad_model" in outcomes
