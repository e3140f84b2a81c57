"""What other programs write, we read back."""

import bz2
import csv
import gzip
import io
import json
import lzma

import arff
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file
from support.corpus_files import read, rows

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
