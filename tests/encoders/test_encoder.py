"""The encoder gives sentence-transformers' vectors, from the model's own files."""

import logging
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.encoders import encoder_copy, needs_encoder

from cflda import Tagger
from cflda.encoders import encoder as module
from cflda.encoders.encoder import Encoder
from cflda.encoders.source import ALIASES
from cflda.errors import InputError

TEXTS = ["Where is my card?", "Ünïcödé 你好 😀 and   spaces ", "word after word, " * 60]
# The first values that sentence-transformers 6.3 gives those texts with all-MiniLM-L6-v2, by the
# pooling, the prompt, whether the prompt is pooled, and the limit on tokens.
REFERENCE = {
    ("mean", "", True, 128): [[-0.00834, 0.0224], [-0.01205, -0.06289], [0.01509, -0.02262]],
    ("cls", "", True, 16): [[-0.02044, 0.03572], [0.01926, -0.02451], [0.01963, -0.02431]],
    ("max", "query: ", True, 32): [[0.05309, 0.06141], [0.05004, 0.01982], [0.07274, 0.04516]],
    ("lasttoken", "", True, 32): [[-0.06577, 0.05166], [0.00617, 0.00361], [0.09258, 0.03366]],
    ("mean", "query: ", False, 32): [[0.01895, 0.04357], [-0.00408, -0.06162], [0.00633, -0.00732]],
}
MODULES = [
    {"type": "sentence_transformers.models.Transformer", "path": ""},
    {"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"},
]


@pytest.fixture(scope="module")
def minilm():
    return Encoder.named("minilm")


@needs_encoder
def test_minilm_agrees_with_sentence_transformers(minilm):
    assert minilm.encode(TEXTS)[:, :2] == pytest.approx(
        np.array(REFERENCE["mean", "", True, 128]), abs=2e-5
    )


@needs_encoder
@pytest.mark.parametrize("case", list(REFERENCE)[1:])
def test_pooling_prompt_and_length_come_from_the_files(case, tmp_path):
    pooling, prompt, is_pooled, limit = case
    modes = {"pooling_mode_cls_token": True} if pooling == "cls" else {"pooling_mode": pooling}
    files = {
        "modules": MODULES,
        "1_Pooling__config": modes | {"include_prompt": is_pooled},
        "sentence_bert_config": {"max_seq_length": limit},
        "config_sentence_transformers": {"prompts": {"q": prompt}, "default_prompt_name": "q"},
    }
    encoder = Encoder.named(encoder_copy(tmp_path, **files))
    assert encoder.encode(TEXTS)[:, :2] == pytest.approx(np.array(REFERENCE[case]), abs=2e-5)
    spans, parts = encoder.word_parts(text := "my card and my dog")
    assert [text[start:end] for start, end in spans] == text.split()
    whole, without, dog = encoder.encode([text, "my card and my", "dog"])
    if pooling == "mean":
        assert (parts @ dog).argmax() == 4
    else:
        assert parts[4] == pytest.approx(whole - without, abs=1e-6)


@needs_encoder
def test_a_vector_depends_on_neither_batch_nor_threads(minilm):
    texts = [*TEXTS, "Where is my cash?", "", "a lone \ud800 surrogate", TEXTS[0]]
    alone = np.vstack([minilm.encode([text]) for text in texts])
    assert minilm.encode(texts, n_jobs=2) == pytest.approx(alone, abs=1e-6)
    assert minilm.encode([]).shape == (0, 384)


@needs_encoder
def test_only_the_start_of_a_long_text_is_read(minilm):
    spans, parts = minilm.word_parts("word " * 10**6)
    assert (len(spans), parts.shape, spans[-1]) == (126, (126, 384), (625, 629))


@needs_encoder
def test_long_work_reports_progress(minilm, monkeypatch, caplog):
    monkeypatch.setattr(module, "BLOCK", 2)
    monkeypatch.setattr(module, "SECONDS_BETWEEN_REPORTS", 0)
    with caplog.at_level(logging.INFO, "cflda"):
        minilm.encode(TEXTS)
    assert "Encoded 2 of 3 texts." in caplog.messages


@needs_encoder
@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"modules": [{"type": "modeling_own.Layer", "path": ""}]}, "never runs a model's code"),
        ({"modules": [{"type": "sentence_transformers.models.LSTM", "path": "2"}]}, "LSTM layer"),
        ({"modules": [{"path": ""}]}, "not a list of modules"),
        ({"tokenizer": {"model": 1}}, "Can't open the encoder"),
    ],
)
def test_what_cannot_be_run_is_refused(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Encoder.named(encoder_copy(tmp_path, **files))


def test_a_wrong_name_or_folder_is_a_clear_error(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="There is no encoder 'minlm'"):
        Encoder.named("minlm")
    (tmp_path / "pytorch_model.bin").write_bytes(b"a pickle")
    with pytest.raises(InputError, match="holds no encoder"):
        Encoder.named(tmp_path)
    (tmp_path / "model.safetensors").touch()
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match="pip install sentence-transformers"):
        Encoder.named(tmp_path)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r"pip install 'cflda\[encoder\]'"):
        Encoder.named("minilm")


@pytest.mark.parametrize(
    "change",
    [
        {"revision": "main"},
        {"name": "../other"},
        {"checksums": {}},
        {"checksums": {"modeling.py": ""}},
        {"checksums": {"../spiece.model": ""}},
    ],
)
def test_a_model_file_can_name_only_an_encoders_files(change):
    ALIASES["minilm"].check()
    with pytest.raises(ValueError, match="its encoder"):
        replace(ALIASES["minilm"], **change).check()


def test_eight_bits_give_a_text_the_same_vector_in_any_batch(tmp_path):
    texts = ["my card is lost", "my dog is old", "her cat can run"]  # of as many tokens
    small = Encoder.named("minilm-8bit")
    vectors = small.encode(texts)
    assert np.array_equal(vectors, np.vstack([small.encode([text]) for text in texts]))
    cosines = (vectors * Encoder.named("minilm").encode(texts)).sum(axis=1)
    assert ((cosines > 0.97) & (cosines < 0.9999)).all()
    Tagger(descriptions={"cards": "", "pets": ""}, encoder="minilm-8bit").fit([], []).save(
        tmp_path / "m"
    )
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.get_params()["encoder"] == "minilm-8bit"
    assert [list(tags) for tags in tagger.tag(texts[:2])] == [["cards"], ["pets"]]
