"""What other programs write, we read back."""

import bz2
import csv
import gzip
import io
import json
import lzma

import arff
import numpy as np
import pandas
import polars
import pyarrow
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file
from support.corpus_files import as_parquet, as_workbook, label_studio_tasks, read, rows

from cflda import load_corpus

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
characters = st.characters(exclude_categories=["Cs", "Cc", "Cf"]) | st.sampled_from(",;|\"'\\\n {%")
texts = st.text(characters, max_size=30).map(str.strip)
names = st.text("abé北=<'", min_size=1, max_size=4)
documents = st.lists(
    st.tuples(texts, st.lists(names, unique=True).map(tuple)), min_size=1, max_size=6
)
savers = st.builds(
    lambda encoding, compress: lambda text: compress(text.encode(encoding)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(
        [bytes, gzip.compress, bz2.compress, lambda data: lzma.compress(data, preset=0)]
    ),
)
tables = st.lists(
    st.tuples(
        st.lists(st.sampled_from([0, 0, 1, 7, 0.25, 1e-7]), min_size=3, max_size=3),
        st.lists(st.sampled_from([0, 1]), min_size=2, max_size=2),
    ),
    min_size=1,
    max_size=6,
)


def named(table, words, labels):
    return [
        (
            {word: count for word, count in zip(words, counts, strict=True) if count},
            tuple(label for label, mark in zip(labels, marks, strict=True) if mark),
        )
        for counts, marks in table
    ]


@seeded
@given(
    documents,
    savers,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["|".join, ", ".join, json.dumps, repr, lambda labels: repr(list(labels))]),
)
def test_tables(documents, save, delimiter, quoting, write_labels):
    if write_labels("ab") == "a, b":  # there, parts that never occur apart are one label
        documents = documents + [("alone", (name,)) for _, labels in documents for name in labels]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
    writer.writerow(["id", "text", "labels"])
    writer.writerows([n, text, write_labels(labels)] for n, (text, labels) in enumerate(documents))
    assert rows(save(file.getvalue())) == documents


@seeded
@given(documents, savers, st.booleans(), st.booleans())
def test_json(documents, save, ensure_ascii, as_array):
    objects = [{"id": -n, "text": t, "labels": labels} for n, (t, labels) in enumerate(documents)]
    lines = [json.dumps(entry, ensure_ascii=ensure_ascii) for entry in objects]
    _, found = read(save("[" + ",\n".join(lines) + "]" if as_array else "\n".join(lines)))
    assert [{"id": d.id, "text": d.text, "labels": d.labels} for d in found] == objects


@seeded
@given(tables, st.lists(names, min_size=5, max_size=5, unique=True), savers, st.booleans())
def test_arff(table, attributes, save, sparse):
    attributes = [f"w {name}" for name in attributes]
    data = [counts + marks for counts, marks in table]
    content = {
        "relation": "generated: -C -2",
        "attributes": list(zip(attributes, ["REAL"] * 3 + [["0", "1"]] * 2, strict=True)),
        "data": [{n: x for n, x in enumerate(row) if x} for row in data] if sparse else data,
    }
    assert rows(save(arff.dumps(content))) == named(table, attributes[:3], attributes[3:])


@seeded
@given(tables.filter(lambda table: any(1 in marks for _, marks in table)), savers, st.booleans())
def test_svmlight(table, save, zero_based):
    X, Y = (np.array(part, float) for part in zip(*table, strict=True))
    file = io.BytesIO()
    dump_svmlight_file(X, Y, file, multilabel=True, zero_based=zero_based, comment="generated")
    expected = named(table, "012" if zero_based else "123", "01")
    assert rows(save(file.getvalue().decode()), "data.svm") == expected


WORDS = st.lists(
    st.sampled_from(["pump", "Öl", "5%", "it's", '"hot"', "a,b", "北京", "=1"]),
    min_size=3,
    max_size=6,
)
NAMES = ("leak", "noise", "überhitzt")
corpora = st.lists(
    st.tuples(WORDS.map(" ".join), st.sets(st.sampled_from(NAMES), min_size=1).map(sorted)),
    max_size=5,
    unique_by=lambda document: document[0],
).map(lambda some: [("a first text", list(NAMES)), *((f"only a {n}", [n]) for n in NAMES), *some])


def as_csv(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def as_lines(objects):
    return "\n".join(map(json.dumps, objects))


def every_form(corpus):
    """Each file's name and contents, or a frame, with the options that it needs."""
    texts, labels = map(list, zip(*corpus, strict=True))
    joined = [(text, "|".join(own)) for text, own in corpus]
    marks = {name: [int(name in own) for own in labels] for name in NAMES}
    uris = {"label_names": {f"urn:{n}": n for n in NAMES}}
    numbered = list(enumerate(corpus))
    yield "a.csv", as_csv([("text", "labels"), *joined]), {}
    yield "a.tsv", as_csv(joined, "\t"), {"header": False}
    yield "a.csv", as_csv([("text", *marks), *zip(texts, *marks.values(), strict=True)]), {}
    yield (
        "a.csv",
        as_csv([("id", "text", "label"), *((i, t, n) for i, (t, own) in numbered for n in own)]),
        {},
    )
    yield (
        "a.csv",
        as_csv([("id", "text", "label"), *((i, t, "#".join(own)) for i, (t, own) in numbered)]),
        {},
    )
    yield "a.jsonl", as_lines({"text": t, "labels": own} for t, own in corpus), {}
    yield (
        "a.jsonl",
        as_lines({"text": t, "cats": {n: float(n in own) for n in NAMES}} for t, own in corpus),
        {},
    )
    yield (
        "a.jsonl",
        as_lines(
            {"text": t, "label": n, "answer": "accept" if n in own else "reject"}
            for n in NAMES
            for t, own in corpus
        ),
        {},
    )
    yield "a.json", json.dumps(label_studio_tasks(corpus)), {}
    yield (
        "a.txt",
        "\n".join(" ".join([*(f"__label__{n}" for n in own), t]) for t, own in corpus),
        {},
    )
    yield (
        "a.tsv",
        "\n".join(t + "\t" + " ".join(f"<urn:{n}>" for n in own) for t, own in corpus),
        uris,
    )
    yield "a.xlsx", as_workbook([("Our export",), ("text", "labels"), *joined]), {}
    yield "a.parquet", as_parquet({"text": texts, "labels": labels}), {}
    yield "a.parquet.gz", gzip.compress(as_parquet({"text": texts, **marks})), {}
    attributes = [*((name, ["0", "1"]) for name in NAMES), ("text", "STRING")]
    data = list(zip(*marks.values(), texts, strict=True))
    yield "a.arff", arff.dumps({"relation": "r: -C 3", "attributes": attributes, "data": data}), {}
    for frame in (pandas.DataFrame, polars.DataFrame, pyarrow.table, dict):
        for columns in ({"labels": labels}, {"labels": [cell for _, cell in joined]}, marks):
            yield None, frame({"text": texts, **columns}), {}


@settings(seeded, max_examples=15)
@given(corpora)
def test_one_corpus_in_every_format_and_frame(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("forms")
    for name, data, options in every_form(corpus):
        if name:
            (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        found = load_corpus(folder / name if name else data, **options)
        labels = [sorted(found.labels[c] for c in row) for row in found.Y.tolil().rows]
        assert list(zip(found.texts, labels, strict=True)) == corpus, data
