"""Tiny safetensors models with seeded random weights, and a reader for the GGUF made of them."""

import json
import random
import string
import struct
from array import array

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def weights(name, shape):
    """Multiples of 1/256, which every number format holds exactly."""
    count = shape[0] * shape[-1] if len(shape) == 2 else shape[0]
    return [(byte - 128) / 256 for byte in random.Random(name).randbytes(count)]


def pack(values, dtype):
    if dtype == "F16":
        return struct.pack(f"<{len(values)}e", *values)
    data = array("f", values).tobytes()
    return array("H", data)[1::2].tobytes() if dtype == "BF16" else data


def write_safetensors(path, shapes, dtype):
    table, data = {}, b""
    for name, shape in shapes.items():
        packed = pack(weights(name, shape), dtype)
        table[name] = {
            "dtype": dtype,
            "shape": shape,
            "data_offsets": [len(data), len(data) + len(packed)],
        }
        data += packed
    header = json.dumps(table).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + data)


def write_model(folder, files, shapes, dtype="F32", shards=1):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    if shards == 1:
        write_safetensors(folder / "model.safetensors", shapes, dtype)
        return folder
    index = {name: f"model-{i % shards}.safetensors" for i, name in enumerate(shapes)}
    for shard in set(index.values()):
        write_safetensors(
            folder / shard, {name: shapes[name] for name in shapes if index[name] == shard}, dtype
        )
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
    return folder


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def tokenizer(special, pieces, model, **stages):
    return {
        "added_tokens": [
            {"id": i, "content": text, "special": True} for i, text in enumerate(special)
        ],
        "model": {"vocab": {text: i for i, text in enumerate(special + pieces)}, **model},
        **stages,
    }


def byte_pairs():
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    alphabet = [chr(code) for code in shown + list(range(256, 256 + 256 - len(shown)))]
    model = {"type": "BPE", "merges": [["Ġ", "t"], ["h", "e"], ["Ġt", "he"]]}
    return tokenizer(
        ["<|im_start|>", "<|im_end|>"],
        alphabet + ["Ġt", "he", "Ġthe"],
        model,
        pre_tokenizer={"type": "ByteLevel", "add_prefix_space": False},
    )


def sentence_pieces():
    pieces = [f"<0x{byte:02X}>" for byte in range(256)] + list("▁abc") + ["ab", "bc"]
    model = {"type": "BPE", "byte_fallback": True, "unk_token": "<unk>", "merges": ["b c", "a b"]}
    return tokenizer(["<|im_start|>", "<|im_end|>", "<unk>"], pieces, model)


def llama(folder, dtype="F32", shards=1, vocabulary=byte_pairs, **changes):
    config = {
        "model_type": "llama",
        "architectures": ["LlamaForCausalLM"],
        "vocab_size": 272,
        "hidden_size": 32,
        "intermediate_size": 256,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
    } | changes
    shapes = {"model.embed_tokens.weight": [272, 32], "model.norm.weight": [32]}
    if not config.get("tie_word_embeddings"):
        shapes["lm_head.weight"] = [272, 32]
    layer = {
        "input_layernorm": [32],
        "post_attention_layernorm": [32],
        "self_attn.q_proj": [32, 32],
        "self_attn.k_proj": [16, 32],
        "self_attn.v_proj": [16, 32],
        "self_attn.o_proj": [32, 32],
        "mlp.gate_proj": [256, 32],
        "mlp.up_proj": [256, 32],
        "mlp.down_proj": [32, 256],
    }
    shapes |= {f"model.layers.{i}.{name}.weight": layer[name] for i in range(2) for name in layer}
    files = {
        "config.json": config,
        "tokenizer.json": vocabulary(),
        "tokenizer_config.json": {
            "eos_token": "<|im_end|>",
            "chat_template": CHATML,
            "model_max_length": 10**30,
        },
    }
    return write_model(folder, files, shapes, dtype, shards)


def bert(folder, window=16, early=False):
    letters = list(string.ascii_lowercase)
    words = tokenizer(
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
        letters + [f"##{letter}" for letter in letters],
        {"type": "WordPiece", "unk_token": "[UNK]"},
        normalizer={"type": "BertNormalizer", "lowercase": True},
    )
    config = {
        "model_type": "bert",
        "vocab_size": 64,
        "max_position_embeddings": 256,
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    shapes = {
        f"embeddings.{name}_embeddings.weight": [rows, 32]
        for name, rows in [("word", 64), ("position", 256), ("token_type", 2)]
    }
    layer = "encoder.layer.0."
    for name in ["embeddings", f"{layer}attention.output", f"{layer}output"]:
        shapes |= {f"{name}.LayerNorm.weight": [32], f"{name}.LayerNorm.bias": [32]}
    attention = [
        f"attention.{name}" for name in ["self.query", "self.key", "self.value", "output.dense"]
    ]
    for name in [*attention, "intermediate.dense", "output.dense"]:
        shapes |= {f"{layer}{name}.weight": [32, 32], f"{layer}{name}.bias": [32]}
    if early:
        del words["model"]["type"]
        shapes = {
            "bert."
            + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): shape
            for name, shape in shapes.items()
        }
    files = {
        "config.json": config,
        "tokenizer.json": words,
        "1_Pooling/config.json": {"pooling_mode_mean_tokens": True},
        "sentence_bert_config.json": {"max_seq_length": window},
    }
    return write_model(folder, files, shapes)


class Gguf:
    SCALARS = {4: "I", 5: "i", 6: "f", 7: "?"}
    TYPES = {0: "F32", 1: "F16", 2: "Q4_0", 6: "Q5_0", 8: "Q8_0", 12: "Q4_K", 14: "Q6_K"}

    def __init__(self, path):
        self.bytes, self.at = path.read_bytes(), 8
        tensors, keys = self.read("Q"), self.read("Q")
        self.metadata = {self.value(8): self.value(self.read("I")) for _ in range(keys)}
        self.types, self.offsets = {}, {}
        for _ in range(tensors):
            name = self.value(8)
            self.read(f"{self.read('I')}Q")
            self.types[name], self.offsets[name] = self.TYPES[self.read("I")], self.read("Q")
        self.data = self.bytes[-(-self.at // 32) * 32 :]

    def read(self, form):
        value = struct.unpack_from(f"<{form}", self.bytes, self.at)[0]
        self.at += struct.calcsize(f"<{form}")
        return value

    def value(self, kind):
        if kind == 8:
            return self.read(f"{self.read('Q')}s").decode()
        if kind == 9:
            kind = self.read("I")
            return [self.value(kind) for _ in range(self.read("Q"))]
        return self.read(self.SCALARS[kind])

    def floats(self, name, count):
        return list(struct.unpack_from(f"<{count}f", self.data, self.offsets[name]))
