"""Local and hosted embedders. reference/ compares real vectors with sentence-transformers."""

import json
import math

import pytest
import tiny
from openai_double import embedding

HOSTED = "openai:text-embedding-3-small"


def unit(vector):
    return pytest.approx([value / math.hypot(*vector) for value in vector], abs=2e-3)


@pytest.fixture
def embed(probe, tmp_path):
    def embed(*texts, window=16):
        return probe("embed", tiny.bert(tmp_path / "bert", window), texts=texts).get("vectors", [])

    return embed


def test_a_text_has_one_vector_whatever_it_is_batched_with(embed):
    texts = ["", "a " * 200, *("abcdefgh"[: i % 8 + 1] + " z" * (i % 3) for i in range(70))]
    together = embed(*texts, window=256)
    assert together == [unit(vector) for vector in embed(*texts[::-1], window=256)[::-1]]
    assert together[40] == unit(embed(texts[40], window=256)[0])
    assert together[40] != unit(together[41])


def test_case_and_accents_are_folded_as_the_tokenizer_says(embed):
    plain, fancy = embed("cafe", "CAFÉ")
    assert fancy == unit(plain)


def test_a_long_text_is_cut_to_the_window(embed):
    shorter, full, long = embed("a " * 13, "a " * 14, "a " * 14 + "b " * 500_000)
    assert long == unit(full) != shorter


def test_no_texts_give_no_vectors(embed, probe, openai):
    assert embed() == []
    assert "vectors" not in probe("embed", HOSTED, texts=[])
    assert not openai.requests


def test_an_embedder_comes_from_the_hub_with_its_window(probe, hub, tmp_path):
    hub.script["sentence-transformers/all-MiniLM-L6-v2"] = {"folder": tiny.bert(tmp_path / "hub")}
    full, long = probe("embed", texts=["a " * 14, "a " * 15])["vectors"]
    assert long == unit(full)


def test_early_checkpoints_with_other_names_work(probe, tmp_path):
    one, other = probe("embed", tiny.bert(tmp_path / "bert", early=True), texts=["a", "b"])[
        "vectors"
    ]
    assert unit(one) == one != unit(other)


def test_threads_share_an_embedder(probe, tmp_path):
    texts = [f"{'abcdefg'[i % 7]} " * (i % 9) for i in range(300)]
    for model in tiny.bert(tmp_path / "bert"), HOSTED:
        alone, shared = (probe("embed", model, texts=texts, threads=count) for count in (1, 4))
        assert shared["vectors"] == alone["vectors"] * 4


def test_other_models_are_not_taken_for_embedders(probe, tmp_path):
    assert "not an embedding model" in probe.fails(
        "bad_model", "embed", tiny.llama(tmp_path / "llama")
    )
    (tmp_path / "bad.gguf").write_bytes(b"GGUF and no more")
    assert "bad.gguf" in probe.fails("bad_model", "embed", tmp_path / "bad.gguf")


def test_pooling_that_would_give_other_vectors_is_refused(probe, tmp_path):
    folder = tiny.bert(tmp_path / "bert")
    (folder / "modules.json").write_text('[{"type": "sentence_transformers.models.Dense"}]')
    assert "Dense" in probe.fails("unsupported", "embed", folder)


def test_hosted_vectors_keep_the_order_of_the_texts(probe, openai):
    texts = [f"table {i}" for i in range(2100)]
    vectors = probe("embed", HOSTED, texts=[*texts, "", "é" * 50_000])["vectors"]
    assert len(vectors) == 2102
    assert vectors[:2100:13] == [unit(embedding(text)) for text in texts[::13]]


@pytest.mark.parametrize(
    "data",
    [
        [],
        [{"embedding": [1]}],
        [{"embedding": [1]}, {"embedding": [1, 2]}],
        [{"index": 1, "embedding": [1]}] * 2,
        [{"index": -1, "embedding": [1]}] * 2,
    ],
)
def test_hosted_answers_without_a_vector_for_each_text_fail(probe, openai, data):
    openai.reset([{"raw": json.dumps({"data": data})}])
    assert "one vector for each" in probe.fails("provider_error", "embed", HOSTED, texts=["a", "b"])
