"""Every later release must open these files, and predict as the first one did."""

import json
from pathlib import Path

import pytest

from cflda import MODEL_NAMES, Tagger

FILES = sorted((Path(__file__).parent / "version_1").glob("*.cflda"))


def test_every_model_has_a_file():
    missing = set(MODEL_NAMES) - {path.stem for path in FILES}
    assert not missing, "Run tests/storage/make_version_1.py."


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_old_file_predicts_as_it_did(path):
    tagger = Tagger.load(path)
    assert tagger.name == path.stem
    for row in map(json.loads, path.with_suffix(".jsonl").read_text().splitlines()):
        assert sorted(tagger.explain([row["text"]])[0].tags) == row["labels"]
        # A sampler's draws may differ a little between processors.
        assert tagger.tag([row["text"]], top_k=6)[0] == pytest.approx(row["scores"], abs=0.005)
