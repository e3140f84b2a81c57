"""docs/formats.md says what the readers do."""

import doctest
import re
from pathlib import Path

import pytest

from cflda import load_corpus
from cflda.formats import limits

PATH = Path(__file__).parents[2] / "docs" / "formats.md"
PAGE = PATH.read_text("utf-8")
FILES = re.findall(r"```(csv|jsonl?|arff|svmlight)\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize(("suffix", "content"), FILES, ids=[suffix for suffix, _ in FILES])
def test_every_example_is_the_same_corpus(tmp_path, suffix, content):
    (path := tmp_path / f"example.{suffix}").write_text(content, "utf-8")
    corpus = load_corpus(path)
    assert corpus.X[:, -2:].toarray().tolist() == [[1, 2], [1, 0]]
    assert (corpus.labels, corpus.Y.toarray().tolist()) == (["grain", "weather"], [[1, 1], [0, 1]])


def test_the_python_examples():
    result = doctest.testfile(str(PATH), module_relative=False, encoding="utf-8")
    assert (result.failed, result.attempted > 0) == (0, True)


def test_every_limit_is_stated():
    stated = re.findall(r"[\d,]*\d", PAGE.partition("## Limits")[2])
    bounds = {f"{value:,}" for name, value in vars(limits).items() if name.startswith("MAX_")}
    assert bounds <= set(stated)
