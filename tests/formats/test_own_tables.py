"""The tables that we write for people to edit read back as they were written."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import cflda, write_jsonl
from support.corpus_files import as_workbook, read, rows

from cflda.cli.output.table import editable_writer
from cflda.escaping import guarded, unguarded
from cflda.formats.tools.own import LABELS_TO_FILL

HEADER = ["id", "text", "labels", "suggested", "kind", "surprise", "words"]
TEXTS = ["-1", "=a", "@user", "'=a", "'tis", "007", "1.10", "3-4", "TRUE", "May 1", "9" * 16]


def table(labels):
    write = editable_writer(stream := io.StringIO(), HEADER, labels)
    for text in TEXTS:
        write([text, text, labels[:1] if text == "-1" else labels, [], "mistake", 0.5, ""])
    return stream.getvalue()


def saved(cell):
    """As a spreadsheet keeps a cell of a CSV file."""
    assert not cell.startswith(tuple("=+-@"))
    try:
        return float(cell)
    except ValueError:
        return cell


@pytest.mark.parametrize(
    "labels",
    [
        TEXTS,
        ["-1", "0", "2"],
        ["0", "1"],
        ["Food, Drink"],
        ["NA"],
        ["[a]", "b"],
        ["a", "b", "a b"],
        ["a|b"],
        ["#REF!"],
    ],
    ids=range(9),
)
def test_a_table_reads_back_also_once_a_spreadsheet_has_saved_it(labels):
    cells = list(csv.reader(io.StringIO(written := table(labels))))
    csv.writer(german := io.StringIO(), delimiter=";").writerows(cells)
    book = as_workbook([[*map(saved, row)] for row in cells])
    for content in (written, german.getvalue().encode("utf-8-sig"), book):
        assert [(d.id, d.text, list(d.labels)) for d in read(content)[1]] == [
            (text, text, labels[:1] if text == "-1" else labels) for text in TEXTS
        ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("'=-1.e \ta"))
def test_guarding_is_undone(text):
    assert unguarded(guarded(text)) == text


def test_other_files_keep_their_apostrophes():
    assert rows("text,labels\n'=a,'-1\n") == [("'=a", ("'-1",))]


def test_a_blank_in_a_table_to_fill_is_not_labelled_yet():
    content = f"text,{LABELS_TO_FILL},suggested\nu,,a\nv,[],a\nw,b,a\n"
    assert rows(content) == [("v", ()), ("w", ("b",))]
    assert len(rows(content, labels="ignored")) == 3


def test_the_table_of_review(model, tmp_path):
    given = {"id": "-x", "text": "@user my parcel is late", "labels": ["-1", "=a"]}
    cflda("review", model, write_jsonl(tmp_path / "a.jsonl", [given]), "--csv", "r.csv")
    assert cflda("info", "r.csv", "--json").records[0]["first_documents"] == [given]
