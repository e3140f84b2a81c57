"""A blank, which nobody filled in, is told from a statement that a document has no label."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.corpus_files import label_sets, read

from cflda import load_corpus
from cflda.formats.memory import from_texts

# In each, the first document has a label, the second is blank, and the third has none.
FILES = {
    "names.csv": "text,labels\nrain,a\nsnow,\nhail,[]\n",
    "from-r.csv": "text,labels\nrain,a\nsnow,NA\nhail,[]\n",
    "marks.csv": "text,a,b\nrain,1,0\nsnow,,\nhail,0,0\n",
    "two-columns.csv": "text,tag1,tag2\nrain,a,b\nsnow,,\nhail,[],\n",
    "long.csv": "id,text,label\n1,rain,a\n2,snow,\n3,hail,\n1,rain,b\n3,hail,[]\n",
    "key.jsonl": '{"text":"rain","labels":["a"]}\n{"text":"snow"}\n{"text":"hail","labels":[]}\n',
    "one-line.json": '[{"text":"rain","labels":["a"]},{"text":"snow","labels":null},'
    '{"text":"hail","labels":[]}]',
    "cats.jsonl": '{"text":"rain","cats":{"a":1}}\n{"text":"snow","cats":null}\n'
    '{"text":"hail","cats":{"a":0}}\n',
}


@pytest.mark.parametrize("name", FILES)
def test_a_corpus_knows_its_blank_rows(name):
    Path(name).write_text(FILES[name])
    corpus = load_corpus(name)
    assert corpus.Y.getnnz(axis=1).astype(bool).tolist() == [True, False, False]
    assert corpus.blank_rows.tolist() == [False, True, False]
    assert corpus.take(np.array([1, 2])).blank_rows.tolist() == [True, False]


def test_a_corpus_without_blanks_has_none():
    assert load_corpus({"text": ["rain", "snow"], "labels": [["a"], []]}).blank_rows is None


def test_blanks_in_memory():
    labels = [["a"], None, float("nan"), "", [""], [], (), set(), {"a": 0}]
    documents = from_texts(["rain"] * len(labels), labels)
    assert [row.is_blank for row in documents] == [False] + [True] * 4 + [False] * 4
    marks = pd.DataFrame({"a": [1, None, 0], "b": [0, None, None]})
    assert [row.is_blank for row in from_texts(["rain"] * 3, marks)] == [False, True, False]


def test_an_annotators_empty_answer_is_no_blank():
    export = "id,annotation_id,annotator,text,kind\n1,1,7,rain all day,a\n2,2,7,snow all day,\n"
    _, documents = read(export, "a.csv")
    assert [(row.labels, row.is_blank) for row in documents] == [(("a",), False), ((), False)]


def test_piped_corrections_tell_a_blank_from_no_label(monkeypatch):
    Path("a.csv").write_text("id,text,labels\n1,rain,a\n2,snow,b\n3,hail,\n4,fog,\n")
    piped = b"id,text,labels\n1,rain,\n2,snow,[]\n3,hail,[]\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    corpus = load_corpus("a.csv", corrections="-")
    assert label_sets(corpus) == [{"a"}, set(), set(), set()]
    assert corpus.blank_rows.tolist() == [False, False, False, True]
