"""Toy GGUF models that say what a script says.

A script gives, for each word, the probabilities of the next: {START: {"a": 0.7, "b": 0.3}, ...}.
Each word is a token, and any other token counts as START. With `noise` the layers take part too, so
that the probabilities depend a little on everything that came before.
"""

import math
import os
import random
import struct
from array import array

import pytest
from tiny import CHATML, byte_pairs

START, END = "", "<|im_end|>"
WIDTH = 32
NORMAL, CONTROL, USER_DEFINED = 1, 3, 4


@pytest.fixture(autouse=True, scope="module")
def one_core():
    """llama.cpp's threads spin while they wait for each other, which a busy machine makes slow."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def saying(*words):
    return {word: {after: 1} for word, after in zip([START, *words], [*words, END], strict=True)}


def kind_of(value):
    return {int: 4, float: 6, bool: 7, str: 8, list: 9, array: 9}[type(value)]


def encode(value):
    if isinstance(value, str):
        return struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, array):
        return struct.pack("<IQ", 5, len(value)) + value.tobytes()
    if isinstance(value, list):
        return struct.pack("<IQ", kind_of(value[0]), len(value)) + b"".join(map(encode, value))
    return struct.pack({int: "<I", float: "<f", bool: "?"}[type(value)], value)


def pad(data):
    return data + bytes(-len(data) % 32)


def write_gguf(path, metadata, tensors):
    head, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)), b""
    for key, value in metadata.items():
        head += encode(key) + encode(kind_of(value)) + encode(value)
    for name, (shape, values) in tensors.items():
        head += encode(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(data))
        data += pad(array("f", values).tobytes())
    path.write_bytes(pad(head) + data)
    return path


NORM, SQUARE = [WIDTH], [WIDTH, WIDTH]
FEED = {"ffn_norm": NORM, "ffn_gate": SQUARE, "ffn_up": SQUARE, "ffn_down": SQUARE}
ATTENTION = {"attn_norm": NORM} | {f"attn_{part}": SQUARE for part in ["q", "k", "v", "output"]}
STATE = {
    "attn_norm": NORM,
    "ssm_in": [WIDTH, 4 * WIDTH],
    "ssm_conv1d": [4, 2 * WIDTH],
    "ssm_conv1d.bias": [2 * WIDTH],
    "ssm_x": [2 * WIDTH, 3 * 16],
    "ssm_dt": [16, 2 * WIDTH],
    "ssm_dt.bias": [2 * WIDTH],
    "ssm_a": [16, 2 * WIDTH],
    "ssm_d": [2 * WIDTH],
    "ssm_out": [2 * WIDTH, WIDTH],
}
STATE_NORMS = {f"ssm_{part}_norm": [16] for part in ["dt", "b", "c"]}
# Each architecture's layers, and the key heads of each.
ARCHITECTURES = {
    "llama": ([ATTENTION | FEED], [1]),
    "mamba": ([STATE], [0]),
    "jamba": ([STATE | STATE_NORMS | FEED, ATTENTION | FEED], [0, 1]),
}


def layer_tensors(layers, noise):
    tensors = {}
    for i, layer in enumerate(layers):
        for part, shape in layer.items():
            scale = noise if part in ("attn_output", "ffn_down", "ssm_out") else 0.3
            dice = random.Random(part)
            values = [dice.uniform(-scale, scale) for _ in range(math.prod(shape))]
            ending = "" if part in ("ssm_a", "ssm_d") or part.endswith(".bias") else ".weight"
            values = [-abs(value) for value in values] if part == "ssm_a" else values
            tensors[f"blk.{i}.{part}{ending}"] = (shape, values)
    return tensors


def toy(path, script, architecture="llama", template=CHATML, context=2048, noise=0):
    plain = list(byte_pairs()["model"]["vocab"])
    words = {word for choices in script.values() for word in choices}
    tokens = plain + sorted(words - set(plain))
    types = (
        [CONTROL] * 2 + [NORMAL] * (len(plain) - 2) + [USER_DEFINED] * (len(tokens) - len(plain))
    )
    states = [*script, *[None] * (WIDTH - len(script))]
    layers, key_heads = ARCHITECTURES[architecture]
    sizes = {
        "context_length": context,
        "embedding_length": WIDTH,
        "feed_forward_length": WIDTH,
        "block_count": len(layers),
        "attention.head_count": max(key_heads),
        "attention.head_count_kv": array("i", key_heads),
        "attention.layer_norm_rms_epsilon": 1e-9,
        "ssm.conv_kernel": 4,
        "ssm.inner_size": 2 * WIDTH,
        "ssm.state_size": 16,
        "ssm.time_step_rank": 16,
    }
    metadata = {f"{architecture}.{key}": value for key, value in sizes.items()} | {
        "general.architecture": architecture,
        "tokenizer.chat_template": template,
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "gpt-2",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": array("i", types),
        "tokenizer.ggml.merges": ["Ġ t", "h e", "Ġt he"],
        "tokenizer.ggml.bos_token_id": 0,
        "tokenizer.ggml.eos_token_id": 1,
    }
    # A token's vector names its state, and the output matrix is the script's table of logarithms.
    vectors = [state == (t if t in script else START) for t in tokens for state in states]
    table = [math.log(script.get(state, {}).get(t, 1e-12)) for t in tokens for state in states]
    tensors = {
        "token_embd.weight": ([WIDTH, len(tokens)], vectors),
        "output_norm.weight": (NORM, [WIDTH**-0.5] * WIDTH),
        "output.weight": ([WIDTH, len(tokens)], table),
    }
    return write_gguf(path, metadata, tensors | layer_tensors(layers, noise))
