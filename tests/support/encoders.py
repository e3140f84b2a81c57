"""The real encoder, for the tests that may download it, and tiny generated ones."""

import json
import os

import numpy as np
import pytest

needs_encoder = pytest.mark.skipif(
    not os.environ.get("CFLDA_TEST_DOWNLOADS"),
    reason="set CFLDA_TEST_DOWNLOADS=1 to let tests download minilm from Hugging Face",
)


def encoder_copy(folder, **files):
    """A folder with minilm's files, and other JSON files by name, with "__" for "/"."""
    from cflda.encoders.source import find

    source, original = find("minilm")
    for name in source.checksums:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to((original / name).resolve())
    for name, content in files.items():
        path = folder / f"{name.replace('__', '/')}.json"
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(json.dumps(content))
    return folder


WORDS = ["[UNK]", "a", "query", ":", "card", "dog", "lost", "my", "barks"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def write_tokenizer(folder):
    """It splits at spaces and signs, and numbers the tokens by `WORDS`."""
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    model = {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    unused = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"])
    parts = {"added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    write_json(folder / "tokenizer.json", {"version": "1.0"} | unused | parts)


def write_modules(folder, *kinds_and_paths):
    modules = [
        {"type": f"sentence_transformers.models.{kind}", "path": path}
        for kind, path in kinds_and_paths
    ]
    write_json(folder / "modules.json", modules)


def tiny_encoder(folder, pooled_as=None, inputs=("input_ids",)):
    """An ONNX model whose tokens' vectors are `TABLE`'s rows. `pooled_as` gives only their mean."""
    from onnx import TensorProto, helper, numpy_helper, save

    write_tokenizer(folder)
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])]
    if pooled_as:
        nodes.append(helper.make_node("ReduceMean", ["tokens"], [pooled_as], axes=[1], keepdims=0))
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["n", "m"]) for name in inputs],
        [helper.make_tensor_value_info(pooled_as or "tokens", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(TABLE, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    save(model, folder / "model.onnx")
    return folder


def token_rows(text):
    """The rows of `TABLE` for a text whose tokens have spaces between them."""
    return TABLE[[WORDS.index(word) if word in WORDS else 0 for word in text.split()]]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
