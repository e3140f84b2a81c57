"""Each kind of model, generated at a tiny size, against plain NumPy."""

import pickle
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file
from support.encoders import (
    TABLE,
    WORDS,
    tiny_encoder,
    token_rows,
    unit,
    write_json,
    write_modules,
    write_tokenizer,
)

from cflda import Tagger
from cflda.encoders.encoder import Encoder
from cflda.encoders.source import Source
from cflda.errors import InputError
from cflda.features.sentences import SentenceView

TEXTS = ["my card", "my dog barks", "lost my unheard card", "dog"]
MEANS = np.array([token_rows(text).mean(axis=0) for text in TEXTS])
START = [("Transformer", ""), ("Pooling", "1_Pooling")]


def write_dense(folder, n_in, n_out, activation="Tanh", **config):
    random = np.random.default_rng(n_out)
    weight, bias = (random.normal(size=s).astype(np.float32) for s in [(n_out, n_in), n_out])
    name = f"torch.nn.modules.activation.{activation}"
    write_json(folder / "config.json", {"activation_function": name} | config)
    save_file({"linear.weight": weight, "linear.bias": bias}, folder / "model.safetensors")
    return weight, bias


def assert_gives(folder, expected):
    assert Encoder.named(folder).encode(TEXTS) == pytest.approx(unit(expected), abs=1e-5)


@pytest.mark.parametrize("pooling", ["mean", "mean_sqrt_len_tokens"])
def test_dense_layers_follow_the_pooling_in_their_order(pooling, tmp_path):
    later = [("Dense", "2_Dense"), ("Normalize", "3_Normalize"), ("Dense", "4_Dense")]
    write_modules(tiny_encoder(tmp_path), *START, *later)
    write_json(tmp_path / "1_Pooling/config.json", {"pooling_mode": pooling})
    first, first_bias = write_dense(tmp_path / "2_Dense", 6, 5)
    second, second_bias = write_dense(tmp_path / "4_Dense", 5, 3, "Identity")
    lengths = np.array([[len(text.split())] for text in TEXTS])
    pooled = MEANS if pooling == "mean" else MEANS * np.sqrt(lengths)
    assert_gives(tmp_path, unit(np.tanh(pooled @ first.T + first_bias)) @ second.T + second_bias)
    spans, parts = Encoder.named(tmp_path).word_parts("my dog barks")
    assert (len(spans), parts.shape) == (3, (3, 3))


def test_a_changed_dense_layer_is_noticed(tmp_path):
    write_modules(tiny_encoder(tmp_path), *START, ("Dense", "2_Dense"))
    write_dense(tmp_path / "2_Dense", 6, 5)
    source = Encoder.named(tmp_path).source
    source.check()
    write_dense(tmp_path / "2_Dense", 6, 4)
    with pytest.raises(InputError, match=r"2_Dense/model\.safetensors"):
        Encoder.of(source)


def test_a_network_may_pool_by_itself(tmp_path):
    assert_gives(tiny_encoder(tmp_path, pooled_as="sentence_embedding"), MEANS)


@pytest.mark.parametrize("place", ["", "0_StaticEmbedding"])
def test_a_static_embedding(place, tmp_path):
    write_modules(tmp_path, ("StaticEmbedding", place))
    write_tokenizer(tmp_path / place)
    save_file({"embedding.weight": TABLE}, tmp_path / place / "model.safetensors")
    assert_gives(tmp_path, MEANS)
    assert not Encoder.named(tmp_path).encode([""]).any()


@pytest.mark.parametrize("lists_modules", [True, False])
def test_model2vec_with_shared_rows_beside_its_onnx_file(lists_modules, tmp_path):
    tiny_encoder(tmp_path, pooled_as="embeddings", inputs=["input_ids", "offsets"])
    write_json(tmp_path / "config.json", {"model_type": "model2vec"})
    if lists_modules:
        write_modules(tmp_path, ("StaticEmbedding", "."), ("Normalize", "1_Normalize"))
    mapping, weights = np.arange(len(WORDS)) % 4, np.linspace(1, 2, len(WORDS))
    tensors = {"embeddings": TABLE[:4], "mapping": mapping, "weights": weights}
    save_file(tensors, tmp_path / "model.safetensors")
    known = [[WORDS.index(word) for word in text.split() if word in WORDS] for text in TEXTS]
    assert_gives(tmp_path, np.array([sum(weights[n] * TABLE[n % 4] for n in ns) for ns in known]))


def test_a_tagger_with_a_static_encoder_is_saved_and_explains(tmp_path):
    write_modules(folder := tmp_path / "static", ("StaticEmbedding", "0_StaticEmbedding"))
    write_tokenizer(folder / "0_StaticEmbedding")
    save_file({"embedding.weight": TABLE}, folder / "0_StaticEmbedding/model.safetensors")
    tagger = Tagger(encoder=str(folder)).fit(TEXTS, [["bank"], ["pet"], ["bank"], ["pet"]])
    tagger.save(tmp_path / "a.model")
    loaded = Tagger.load(tmp_path / "a.model")
    assert np.array_equal(loaded.predict_proba(TEXTS), tagger.predict_proba(TEXTS))
    assert "dog" in str(loaded.explain(["my dog barks"]))


@pytest.mark.parametrize(
    ("network", "dense", "message"),
    [
        ({"pooled_as": "logits"}, {}, "gives logits in place of vectors, which cflda can't run"),
        ({"inputs": ["input_ids", "task_id"]}, {}, "asks for task_id, which cflda can't run"),
        ({}, {"activation": "Mish"}, "activation Mish, which cflda can't run"),
        ({}, {"use_residual": True}, "residual connection, which cflda can't run"),
        ({}, {"n_in": 7}, "Can't run the encoder"),
    ],
)
def test_what_is_unsupported_is_named(network, dense, message, tmp_path):
    write_modules(tiny_encoder(tmp_path, **network), *START, ("Dense", "2_Dense"))
    write_dense(tmp_path / "2_Dense", **{"n_in": 6, "n_out": 5} | dense)
    with pytest.raises(InputError, match=message):
        Encoder.named(tmp_path).encode(TEXTS)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("e5-small-v2", "query : "),
        ("multilingual-e5-base", "query : "),
        ("models--intfloat--e5-large/snapshots/0a1b", "query : "),
        ("multilingual-e5-large-instruct", ""),
        ("e5-small-trials/other", ""),
        ("base5-small", ""),
    ],
)
def test_e5_gets_its_prefix(name, prefix, tmp_path):
    expected = np.array([token_rows(prefix + text).mean(axis=0) for text in TEXTS])
    assert_gives(tiny_encoder(tmp_path / name), expected)


def test_e5_gets_its_prefix_through_sentence_transformers(tmp_path, monkeypatch):
    seen = []
    model = SimpleNamespace(encode=lambda texts, **_: seen.extend(texts) or np.ones((1, 3)))
    library = SimpleNamespace(__version__="6.0", SentenceTransformer=lambda *_, **__: model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    (folder := tmp_path / "e5-small").mkdir()
    (folder / "model.safetensors").touch()
    Encoder.named(folder).encode(["my card"])
    assert seen == ["query: my card"]


def test_a_stored_encoder_keeps_its_prefix_or_its_lack_of_one(tmp_path):
    new = SentenceView.of(str(folder := tiny_encoder(tmp_path / "e5-small")))
    with_prefix = new.encoder.encode(TEXTS, cached=True)
    renamed = shutil.copytree(folder, tmp_path / "renamed")
    assert np.array_equal(new.moved(renamed).encoder.encode(TEXTS), with_prefix)

    source = object.__new__(Source)  # as a pickle from before the prefix restores it
    vars(source).update(name=str(folder), revision=None, checksums=new.source.checksums)
    old = pickle.loads(pickle.dumps(SentenceView(source, new.centre)))
    for view in (old, old.moved(folder)):
        assert view.encoder.encode(TEXTS, cached=True) == pytest.approx(unit(MEANS), abs=1e-6)
    assert with_prefix != pytest.approx(unit(MEANS), abs=0.01)
