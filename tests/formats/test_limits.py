"""Input past a limit is refused before its memory is taken, and streams stay small."""

import gzip
import tracemalloc
import zipfile
from pathlib import Path

import pyarrow
import pytest
from support.corpus_files import as_parquet, assert_refused, open_documents, read

from cflda import load_corpus
from cflda.errors import DataError
from cflda.features.words import WordView
from cflda.formats import limits

ARFF = "@relation 'r: -C 1'\n@attribute a {0,1}\n@attribute w numeric\n@data\n"


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def bomb(start, filler):
    """A gigabyte when decompressed."""
    return gzip.compress(start) + gzip.compress(filler * (2**20 // len(filler))) * 1024


@pytest.mark.parametrize(
    ("start", "filler", "line", "cause"),
    [
        (b"text\n", b"w", 2, "longer than the limit"),
        (b'text\n"', b"w" * 9999 + b"\n", 2, "not closed within the limit"),
        (b"text\n", b" " * 9999 + b"\n", None, "grows more than 500 times"),
    ],
    ids=["one line", "one cell", "many lines"],
)
def test_decompression_bombs(start, filler, line, cause):
    data = bomb(start, filler)
    assert peak_bytes(lambda: assert_refused(data, line, cause)) < 128 * 2**20


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("0 1:1\n0 99999999999:1\n", 2, "past the limit"),
        ("0 1:1\n0 " + "9" * 5000 + ":1\n", 2, "past the limit"),
        ("0 1:1\n0 1:600000 2:600000\n", 2, "1,000,000 tokens"),
        (ARFF + "{99999999999 1}\n", 5, "past the last attribute"),
        (ARFF + "1,1e300\n", 5, "1,000,000 tokens"),
        ("text,labels\nw," + "a" * 2000, 2, "longer than the limit"),
    ],
    ids=range(6),
)
def test_huge_numbers_and_names(content, line, cause):
    assert peak_bytes(lambda: assert_refused(content, line, cause)) < 2**21


def test_too_many_cells_or_labels_in_a_row():
    assert_refused("text,labels\n" + "," * 3_000_000, 2, "2,097,152 cells")
    assert_refused("text,labels\nw," + "a|" * 200_000, 2, "100,000 labels")


@pytest.mark.parametrize(
    ("limit", "line"),
    [
        ("MAX_LABELS", 5),
        ("MAX_WORDS", 3),
        ("MAX_DOCUMENTS", 5),
        ("MAX_ENTRIES", 3),
        ("MAX_TOKENS", 6),
    ],
)
def test_limits_on_a_corpus_in_memory(tmp_path, monkeypatch, limit, line):
    (tmp_path / "a.csv").write_text("text,labels\na b c,k\nd,l\ne,m\nf,n\n北京市,n\n", "utf-8")
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(DataError) as caught:
        load_corpus(tmp_path / "a.csv")
    assert caught.value.line == line


def test_a_document_of_too_many_tokens_is_refused_at_prediction(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOKENS", 1000)
    view, text = WordView(["ab"]), "ab " * 1_000_000
    assert view.transform([text[:3000]])[0, 0] == 1000

    def work():
        with pytest.raises(DataError, match="line 2: the document has more than"):
            view.transform(["ab", text])

    assert peak_bytes(work) < 2**20


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("text,labels\n", '"w{0}, é",a\n'),
        ("", '{{"id": {0}, "text": "w{0}", "labels": ["a"]}}\n'),
        (ARFF, "{{0 1,1 {0}}}\n"),
        ("", "1 1:{0}\n"),
    ],
    ids=["csv", "jsonl", "arff", "svmlight"],
)
def test_memory_does_not_grow_with_the_stream(tmp_path, start, row):
    def stream(count):
        padding = " " * 100
        rows = (row.format(n).replace("\n", padding + "\n") for n in range(count))
        (tmp_path / "data").write_text(start + "".join(rows), "utf-8")

        def work():
            with open_documents(tmp_path / "data") as documents:
                assert sum(map(len, documents.batches(100))) == count

        return peak_bytes(work)

    assert stream(8000) < 1.2 * stream(2000)


def test_a_workbook_or_parquet_file_that_unpacks_to_a_huge_size():
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 150_000_000)
    one_value = pyarrow.DictionaryArray.from_arrays([0] * 5000, ["w " * 1_000_000])
    Path("a.parquet").write_bytes(
        as_parquet({"text": one_value}, compression="zstd", store_schema=False)
    )
    tracemalloc.start()
    try:
        for name in ("a.xlsx", "a.parquet"):
            assert_refused(Path(name).read_bytes(), None, "grows more than 500 times")
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (b"TY  - JOUR\nTI  - a\n", b"KW  - " + b"w" * 9999 + b"\n"),
        (b"PMID- 1\nTI  - a\n", b"      " + b"w" * 9999 + b"\n"),
        (b'{\n"data": [\n', b'{"text": "' + b"w" * 9999 + b'"},\n'),
        (b'"__label__a ', b"w" * 9999 + b"\n"),
    ],
    ids=["ris", "medline", "reply", "fasttext"],
)
def test_a_record_that_never_ends(start, filler):
    data = bomb(start, filler)

    def work():
        with pytest.raises(DataError, match="the limit"):
            read(data)

    assert peak_bytes(work) < 160 * 2**20
