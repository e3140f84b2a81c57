import struct

import numpy as np
import pytest
import rdata
from support.corpus_files import assert_refused, write_mldr

from cflda import load_corpus
from cflda.errors import DataError


@pytest.mark.filterwarnings("ignore:Unknown encoding")
@pytest.mark.parametrize(
    "options",
    [
        {"compression": "xz", "format_version": 2},
        {"compression": "gzip", "format_version": 3},
        {"compression": "bzip2", "factors": True},
        {"compression": None, "encoding": "cp1252"},
    ],
)
def test_agrees_with_the_rdata_package(tmp_path, options):
    random, path = np.random.default_rng(0), tmp_path / "set.rda"
    X, Y = random.poisson(0.3, (30, 12)) / 4, random.random((30, 4)) < 0.3
    write_mldr(path, X, Y, **options)
    frame = rdata.read_rda(path)["generated"]["dataset"]
    corpus = load_corpus(path)
    assert corpus.vocabulary + corpus.labels == list(frame.columns[:-2])
    both = np.hstack([corpus.X.toarray(), corpus.Y.toarray()])
    np.testing.assert_array_equal(both, frame.iloc[:, :-2].astype(float))
    np.testing.assert_array_equal(both, np.hstack([X, Y]))


@pytest.mark.parametrize(
    ("count", "mark", "cause"),
    [(-1, 1, "negative or missing"), (np.nan, 1, "missing"), (1, 2, "0 or 1"), (2e6, 1, "limit")],
)
def test_values_that_are_not_counts_or_labels(tmp_path, count, mark, cause):
    write_mldr(tmp_path / "set.rda", np.array([[count]]), np.array([[mark]]))
    with pytest.raises(DataError, match=cause):
        load_corpus(tmp_path / "set.rda")


def test_other_workspaces(tmp_path):
    rdata.write_rda(tmp_path / "other.rda", {"x": np.arange(3.0)}, compression=None)
    data = (tmp_path / "other.rda").read_bytes()
    assert_refused(data, None, "one mldr data set, but holds 0")
    assert_refused(data[:-9], None, "cut short")
    assert_refused(b"text", None, "cut short", "set.rda")


@pytest.mark.parametrize(
    ("words", "cause"), [((14, 2**31 - 1), "past the limit"), ((19, 1) * 1000, "nested too deeply")]
)
def test_hostile_sizes(words, cause):
    assert_refused(b"RDX2\nX\n" + struct.pack(f">{3 + len(words)}i", 2, 0, 0, *words), None, cause)
