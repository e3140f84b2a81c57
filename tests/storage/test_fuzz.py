"""A mutated file is refused with our own error, or else gives a model that works.

CFLDA_FUZZ_ROUNDS sets the number of mutants of each kind for each model.
"""

import io
import json
import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.command import sample_tagger
from support.model_files import npy_bytes, pack, unpack

from cflda import MODEL_NAMES, ModelFileError, Tagger

ROUNDS = int(os.environ.get("CFLDA_FUZZ_ROUNDS", 40))
TEXTS = ["the late parcel and a refund for my faulty app", ""]
OLD_FILES = ["version_1/fused.cflda", "version_1/wd-lda.cflda", "version_3/fused.cflda"]
ODD_VALUES = [None, True, 0, -1, 3, 2**70, 0.5, -1e308, float("nan"), "", "auto", "\ud800", [], {}]
ARRAY_EDITS = [
    lambda array: array[:-1],
    lambda array: array[..., :0],
    lambda array: array[::-1],
    lambda array: array.T,
    lambda array: array[None],
    lambda array: np.concatenate([array, array]),
    lambda array: np.asfortranarray(array),
    lambda array: array.astype(array.dtype.newbyteorder(">")),
    lambda array: array.astype(np.float16),
    lambda array: array.astype(bool),
    lambda array: array.astype(str),
    lambda array: np.zeros_like(array),
]


def mutate_bytes(content, chance):
    # Headers are at the start, and a zip's index at the end.
    size = len(content)
    at = chance.choice(
        [chance.randrange(size), chance.randrange(100), size - chance.randrange(400)]
    )
    return (
        content[:at] + chance.randbytes(chance.randrange(3)) + content[at + chance.randrange(3) :]
    )


def places(value):
    """Every (container, key) within a JSON value, but only the start of a long list."""
    keys = value if isinstance(value, dict) else range(len(value))[:2]
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutate_manifest(manifest, members, chance):
    everywhere = list(places(manifest))
    (container, key), (other, other_key) = chance.choices(everywhere, k=2)
    if chance.random() < 0.2:
        del container[key]
    else:
        container[key] = json.loads(json.dumps(chance.choice([*ODD_VALUES, other[other_key]])))


def mutate_member(manifest, members, chance):
    name = chance.choice(list(members))
    members[name] = mutate_bytes(members[name], chance)


def mutate_array(manifest, members, chance):
    name = chance.choice(list(members))
    array = np.load(io.BytesIO(members[name]))
    if chance.random() < 0.5 and array.size:
        value = chance.choice([-1, 0, 1, 7, 10**6, -(10**6), 1e300, np.nan, np.inf])
        with np.errstate(all="ignore"):
            array.flat[chance.randrange(array.size)] = np.array(value).astype(array.dtype)
    else:
        array = chance.choice(ARRAY_EDITS)(np.atleast_1d(array))
    members[name] = npy_bytes(array)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_damage_never_changes_a_prediction(name, tmp_path):
    tagger, path, chance = sample_tagger(name), tmp_path / "m", random.Random(name)
    tagger.save(path)
    original, refusals = path.read_bytes(), 0
    for _ in range(ROUNDS):
        path.write_bytes(mutate_bytes(original, chance))
        try:
            loaded = Tagger.load(path)
        except ModelFileError:
            refusals += 1
        else:
            assert loaded.tag(TEXTS, top_k=6) == tagger.tag(TEXTS, top_k=6)
    assert refusals


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("mutate", [mutate_manifest, mutate_member, mutate_array])
@pytest.mark.parametrize("name", [*MODEL_NAMES, *OLD_FILES])
def test_wrong_contents_with_right_checksums(name, mutate, tmp_path):
    if name in MODEL_NAMES:
        sample_tagger(name).save(tmp_path / "original")
    else:
        shutil.copy(Path(__file__).parent / name, tmp_path / "original")
    refusals = 0
    for seed in range(ROUNDS):
        manifest, members = unpack(tmp_path / "original")
        mutate(manifest, members, random.Random(f"{name} {seed}"))
        try:
            loaded = Tagger.load(pack(tmp_path / "mutant", manifest, members))
        except ModelFileError:
            refusals += 1
            continue
        assert np.isfinite(loaded.scores(TEXTS)).all()
        try:  # A stack's estimators are built, and checked in full, on first use.
            whys, top = loaded.explain(TEXTS) + loaded.explain(TEXTS, top_k=6), loaded.top_words()
            has_topics = hasattr(loaded.estimator, "topic_label_")
        except ModelFileError:
            assert loaded.card["trainer"] == "stack"
            continue
        assert all(np.isfinite(list(why.tags.values())).all() for why in whys)
        assert list(top) == loaded.labels
        if has_topics:
            assert loaded.label_topics()
    assert refusals
