"""The tables that we write for people to edit read back as they were written."""

import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import cflda, write_jsonl
from support.corpus_files import as_workbook, read, rows

from cflda import DataFile, load_corpus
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


PICKS = f"id,text,{LABELS_TO_FILL},suggested,kind,title\nk2,café,b|c,a,x,y\nk3,w,,a,x,y\n"
NAMED = {"text_columns": ["title", "body"], "label_columns": "kind", "id_column": "key"}
USERS_FILES = [
    ("key,title,body,kind\nk1,u,v,a\nk2,café,,a\n".encode(), NAMED),
    (
        "key~title~body~kind\nk1~u~v~a\nk2~café~~a\n".encode("cp850"),
        NAMED | {"delimiter": "~", "encoding": "cp850", "label_separator": "+", "quotes": False},
    ),
    (
        "k1\tu\tv\ta\nk2\tcafé\t\ta\n".encode(),
        {"header": False, "text_columns": [2, 3], "label_columns": "4-", "id_column": 1},
    ),
    (
        b'{"key": "k1", "title": "u", "body": "v", "kind": "a"}\n'
        b'{"key": "k2", "title": "caf\\u00e9", "body": "", "kind": "a"}\n',
        NAMED | {"format": "jsonl", "long_form": True},
    ),
]


def label_lists(paths, **options):
    with DataFile(paths, **options).open("required") as documents:
        return [(document.id, "|".join(document.labels)) for document in documents]


@pytest.mark.parametrize(("content", "options"), USERS_FILES, ids=range(4))
def test_picks_are_read_by_their_own_header_beside_any_file(content, options):
    Path("data").write_bytes(content)
    Path("picks.csv").write_text(PICKS.replace("k2,café", "k9,thé"), "utf-8")
    expected = [("k1", "a"), ("k2", "a"), ("k9", "b|c")]
    for paths in (["data", "picks.csv"], ["picks.csv", "data"]):
        assert sorted(label_lists(paths, **options)) == expected
        corpus = load_corpus(paths, **options)
        assert corpus.text_columns == load_corpus("data", **options).text_columns
        assert "thé" in corpus.texts
    Path("picks.csv").write_text(PICKS, "utf-8")
    assert label_lists("data", corrections="picks.csv", **options) == [("k1", "a"), ("k2", "b|c")]


def test_picks_that_a_spreadsheet_saved_in_the_users_encoding():
    Path("picks.csv").write_text(PICKS, "cp850")
    assert load_corpus("picks.csv", encoding="cp850", **NAMED).texts == ["café"]


def test_a_typed_name_with_a_comma_is_known_from_the_suggestions():
    content = f'text,{LABELS_TO_FILL},suggested\nu,"Food, Drink","[""Food, Drink""]"\n'
    assert rows(content) == [("u", ("Food, Drink",))]


def test_the_suggestions_can_be_asked_for():
    assert rows(PICKS, label_columns="suggested") == [("café", ("a",)), ("w", ("a",))]


@pytest.mark.parametrize("form", ["json", "csv"])
def test_label_studios_export_of_picks_beside_a_file_with_named_columns(form):
    result = {"from_name": "labels", "type": "choices", "value": {"choices": ["b"]}}
    data = {"text": "w", "pool_id": "k7", "kind": "x"}
    tasks = json.dumps([{"id": 5, "data": data, "annotations": [{"result": [result]}]}])
    flat = "annotation_id,annotator,id,kind,labels,pool_id,text\n1,1,5,x,b,k7,w\n"
    Path("export").write_text(tasks if form == "json" else flat)
    content, options = USERS_FILES[1]
    Path("data").write_bytes(content)
    corpus = load_corpus(["export", "data"], **options)
    assert (corpus.texts[0], corpus.Y.toarray().tolist()) == ("w", [[0, 1], [1, 0], [1, 0]])
    assert (corpus.labels, corpus.text_columns) == (["a", "b"], ("title", "body"))
