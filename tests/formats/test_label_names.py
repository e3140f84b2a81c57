"""Names for labels that a file gives as numbers or URIs."""

from pathlib import Path

import pytest
from support.command import refusal
from support.corpus_files import CASES, PUMPS, label_sets

from cflda import DataFile, load_corpus


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("names.txt", "leak\nnoise\nheat\n\n"),
        ("names.tsv", "2\theat\n0\tleak\n1\tnoise\tmore\n"),
        ("names.csv", "id,name\n2,heat\n0,leak\n1,noise\n"),
        ("names.json", '["leak", "noise", "heat"]'),
        ("names.json", '{"heat": 2, "leak": 0, "noise": 1}'),
    ],
)
def test_label_names(name, content):
    Path(name).write_text(content)
    assert (
        label_sets(load_corpus(CASES / "goemotions.tsv", header=False, label_names=name)) == PUMPS
    )


def test_label_names_that_are_too_few_or_alike():
    Path("names.txt").write_text("leak\nnoise\n")
    line = refusal("info", CASES / "goemotions.tsv", "--no-header", "--label-names", "names.txt")
    assert "line 2: names.txt has no name for '2'" in line
    corpus = load_corpus(CASES / "goemotions.tsv", header=False, label_names={0: "a", 1: "a"})
    assert corpus.labels == ["2", "a (0)", "a (1)"]


def test_named_labels_keep_their_uris():
    Path("a.tsv").write_text("old stones\t<http://e.org/a>\n")
    Path("names.tsv").write_text("<http://e.org/a>\tstones\n<http://e.org/b>\tbones\n")
    with DataFile("a.tsv", label_names="names.tsv").open("required") as documents:
        assert documents.label_uris == {"stones": "http://e.org/a", "bones": "http://e.org/b"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("names.tsv", "<http://e.org/a>\tstones\n<http://e.org/old>\n<http://e.org/b>\tbones\n"),
        ("names.tsv", "<http://e.org/old>\t\n<http://e.org/a>\tstones\n<http://e.org/b>\tbones\n"),
        ("a.csv", "uri,label_en\nhttp://e.org/a,stones\nhttp://e.org/old,\nhttp://e.org/b,bones"),
    ],
)
def test_a_subject_with_only_a_uri_is_withdrawn(name, content):
    Path("a.tsv").write_text("u\t<http://e.org/a> <http://e.org/old>\nv\t<http://e.org/b>\n")
    Path(name).write_text(content)
    assert label_sets(load_corpus("a.tsv", label_names=name)) == [{"stones"}, {"bones"}]


def test_a_line_that_lacks_its_name_is_refused():
    Path("names.tsv").write_text("0\tleak\n1 noise\n2\theat\n")
    line = refusal("info", CASES / "goemotions.tsv", "--no-header", "--label-names", "names.tsv")
    assert "names.tsv, line 2" in line
