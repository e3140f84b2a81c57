"""Small data files for the readers' tests."""

import io
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
import rdata
from support.command import cflda

from cflda.errors import DataError
from cflda.formats.gathering import gathered
from cflda.formats.options import ReadOptions, Request
from cflda.formats.reading import open_rows

CASES = Path(__file__).parents[1] / "formats" / "cases"


def open_documents(path, options=None, *, labels="optional", known_labels=()):
    """As `DataFile` opens one file, but the notices stay with the documents."""
    documents = open_rows(path, Request(options or ReadOptions(), labels, frozenset(known_labels)))
    documents.rows = gathered(documents, documents.rows)
    return documents


PUMPS = [{"leak"}, {"noise", "heat"}, {"noise"}, {"leak", "heat"}, {"heat"}, {"leak", "noise"}]
ARFF = "@relation 'r: -C 1'\n@attribute a {0,1}\n@attribute s string\n"


def read(content, name="data", *, labels="optional", known_labels=(), beside=None, **options):
    """Save `content` as a file and return its stream and its documents."""
    with tempfile.TemporaryDirectory() as folder:
        for file, data in {name: content, **(beside or {})}.items():
            Path(folder, file).write_bytes(data.encode() if isinstance(data, str) else data)
        with open_documents(
            Path(folder, name), ReadOptions(**options), labels=labels, known_labels=known_labels
        ) as documents:
            return documents, list(documents)


def rows(content, name="data", **options):
    """Each document as its text, or its counts by word, with its labels."""
    stream, documents = read(content, name, **options)
    if stream.kind == "text":
        return [(document.text, document.labels) for document in documents]
    return [
        ({stream.vocabulary[word]: count for word, count in d.counts.items()}, d.labels)
        for d in documents
    ]


def assert_refused(content, line, cause, name="data", **options):
    with pytest.raises(DataError, match=cause) as caught:
        read(content, name, **options)
    assert caught.value.line == line


def write_mldr(path, X, Y, *, factors=False, **options):
    """Write a workspace shaped as mldr's are, with the rdata package."""
    words, labels = X.shape[1], Y.shape[1]
    names = [f"wörd{n}" for n in range(words)] + [f"tag{n}" for n in range(labels)]
    frame = pd.DataFrame(np.hstack([X, Y]).astype(float), columns=names)
    if factors:
        for name in names[words:]:
            frame[name] = pd.Categorical(frame[name].astype(int).astype(str), ["1", "0"])
    frame[".labelcount"], frame[".SCUMBLE"] = Y.sum(axis=1).astype(np.int32), 0.5
    for table in (frame, index := pd.DataFrame({"index": np.arange(labels) + words + 1.0})):
        table.index += 1
    dataset = {
        "name": "generated",
        "dataset": frame,
        "attributesIndexes": np.arange(1, words + 1, dtype=np.int32),
        "labels": index,
    }
    rdata.write_rda(path, {"generated": dataset}, **options)


def as_workbook(*sheets):
    book = openpyxl.Workbook()
    for number, cells in enumerate(sheets):
        sheet = book.create_sheet(f"Part {number + 1}") if number else book.active
        for row in cells:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"  # a text that starts with =
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_parquet(columns, **options):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), **options)
    return file.getvalue()


def label_studio_tasks(documents):
    """Label Studio's full JSON, with one annotation a task."""

    def annotation(labels):
        result = {"from_name": "kind", "type": "choices", "value": {"choices": list(labels)}}
        return {"was_cancelled": False, "result": [result] if labels else []}

    return [
        {"id": number, "annotations": [annotation(labels)], "data": {"text": text}}
        for number, (text, labels) in enumerate(documents, 1)
    ]


def sizes(*arguments):
    [info] = cflda("info", *arguments, "--json").records
    return info["documents"], info["labels"], round(info["cardinality"], 2)


def label_sets(corpus):
    return [{corpus.labels[c].rpartition("/")[2] for c in row} for row in corpus.Y.tolil().rows]
