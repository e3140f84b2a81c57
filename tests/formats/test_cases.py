"""Files as other tools export them, read through the command."""

import json
from pathlib import Path

import pytest
from support.command import cflda, refusal
from support.corpus_files import (
    ARFF,
    CASES,
    PUMPS,
    assert_refused,
    label_sets,
    label_studio_tasks,
    read,
    rows,
    sizes,
)

from cflda import Tagger, load_corpus

ANSWERS = """{"text": "one", "label": "a", "answer": "accept"}
{"text": "two", "label": "a", "answer": "reject"}
{"text": "one", "label": "b", "answer": "accept"}
{"text": "three", "label": "b", "answer": "ignore"}"""


@pytest.mark.parametrize(
    "name",
    [
        "annif.csv",
        "annif.jsonl",
        "annif.tsv",
        "doccano-hash.csv",
        "fasttext.txt",
        "jira-labels.csv",
        "labelstudio.csv",
        "long-form.csv",
        "spacy-cats.jsonl",
        "stackexchange-angle.csv",
    ],
)
def test_an_export_needs_no_option(name):
    assert sizes(CASES / name) == (6, 3, 1.5)
    corpus = load_corpus(CASES / name)
    assert label_sets(corpus) == PUMPS
    assert corpus.texts[1].startswith("Motor hums and the casing gets hot")
    cflda("train", CASES / name, "-o", "m", "-m", "svm", "--set", "cost=8")
    assert cflda("evaluate", "m", CASES / name, "--json").records[0]["micro_f1"] == 1


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("prodigy-reject.jsonl", (6, 1, 0.5)),
        ("prodigy-reject.jsonl --label-column label --format jsonl", (6, 1, 0.5)),
        ("annif.csv --label-column subject_uris", (6, 3, 1.5)),
        ("goemotions.tsv --no-header", (6, 3, 1.5)),
        ("goemotions.tsv --no-header --text-column 1 --label-column 2 --id-column 3", (6, 3, 1.5)),
        ("tsv-open-quote.tsv", (3, 3, 1)),
        ("mldr-character.rda", (3, 2, 1.33)),
        ("annif.tsv --format annif", (6, 3, 1.5)),
        ("annif.csv --format annif", (6, 3, 1.5)),
        ("fasttext.txt --format fasttext", (6, 3, 1.5)),
        ("doccano-hash.csv --format doccano", (6, 3, 1.5)),
        ("labelstudio.csv --format label-studio", (6, 3, 1.5)),
        ("spacy-cats.jsonl --format spacy", (6, 3, 1.5)),
        ("long-form.csv --no-long-form", (9, 3, 1)),
    ],
)
def test_the_other_cases(line, expected):
    name, *options = line.split()
    assert sizes(CASES / name, *options) == expected


def test_keywords_are_not_taken_for_ids():
    _, documents = read((CASES / "wos.txt").read_bytes(), "wos.txt", labels="ignored")
    assert [document.id for document in documents] == [1, 2, 3, 4, 5, 6]


LATE = '{"text": "w"}\n' * 1000 + '{"text": "w", "tags": ["a"]}'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,index,b\nu,1,0\nv,1,1\n", [("u", ("index",)), ("v", ("index", "b"))]),
        ("index,text,b\n0,u,1\n1,v,0\n", [("u", ("b",)), ("v", ())]),
        ("text,labels\nu,NA\nv,NA|EU\n", [("u", ("NA",)), ("v", ("NA", "EU"))]),
        ('[{"text": "u", "intents": ["a"]}, {"text": "v"}]', [("u", ("a",)), ("v", ())]),
        ("id,text,labels\n1,some words,a\n2,others\n", [("some words", ("a",)), ("others", ())]),
        ("text,a,b\nu v,x,\nw,x\n", [("u v", ("a",)), ("w", ("a",))]),
        (
            'text\tlabels\n"a\tb\nc"\td\na 5" x\te\n',
            [('"a', ("b",)), ('c"', ("d",)), ('a 5" x', ("e",))],
        ),
        ("text,tag1,tag2\nu,a,b\nv,b,\n", [("u", ("a", "b")), ("v", ("b",))]),
        ("text,Labels,Labels.1\nu,a,b\n", [("u", ("a", "b"))]),
        ("id,text,label\n1,u,C#\n2,v,C\n", [("u", ("C#",)), ("v", ("C",))]),
        ("id,data,label,Comments\n1,u,a#b c,\n", [("u", ("a", "b c"))]),
        ("text,tags\nu,<s>\n", [("u", ("<s>",))]),
        ("text,tags,urgent,open\nu,a,1,0\n", [("u", ("a",))]),
        ("u v __label__a\nw __label__b __label__a\n", [("u v", ("a",)), ("w", ("b", "a"))]),
        ("text,labels\nu,__label__a\n", [("u", ("__label__a",))]),
        ("text,subject_uris\nu,http://a/1 http://a/2\n", [("u", ("http://a/1", "http://a/2"))]),
        ('{"title": "u", "labels": [{"id": 7, "name": "bug"}]}', [("u", ("bug",))]),
        (ANSWERS, [("one", ("a", "b")), ("two", ())]),
        ("text,label,answer\nu,a,accept\nv,a,reject\n", [("u", ("a",)), ("v", ())]),
        (
            '{"text": "u", "accept": ["a", "b"], "answer": "accept"}\n'
            '{"text": "v", "accept": ["a"], "answer": "reject"}',
            [("u", ("a", "b"))],
        ),
        (
            json.dumps(
                [
                    *label_studio_tasks([("u", ["Food, Drink"]), ("v", [])]),
                    {"id": 3, "data": {"text": "not done"}, "annotations": []},
                ]
            ),
            [("u", ("Food, Drink",)), ("v", ())],
        ),
        (
            "annotation_id,annotator,id,text,mood\n1,1,7,u,a\n2,2,7,u,b\n3,3,7,u,a\n,,8,v,\n",
            [("u", ("a",))],
        ),
        ('[{"id": 1, "text": "u", "t": [{"taxonomy": [["a", "b"]]}]}]', [("u", ("a > b",))]),
        (ARFF + "@attribute n numeric\n@data\n1,'a text here',3\n", [("a text here", ("a",))]),
        (
            ARFF + "@data\n1,'a\\u001Eb'\n0\t'C:\\data'\n1,c,\n",
            [("a\x1eb", ("a",)), ("C:\\data", ()), ("c", ("a",))],
        ),
        (
            ARFF.replace("s string", "w integer [0,10]") + "@data\n{0 1,1 2,}\n",
            [({"w": 2}, ("a",))],
        ),
    ],
    ids=lambda value: str(value)[:24].encode().hex(),
)
def test_each_kind_of_fault(content, expected):
    assert rows(content, labels="required") == expected


def test_a_key_that_comes_late_is_refused_and_can_be_asked_for():
    assert_refused(LATE, 1001, "lack 'tags'; give --label-column tags")
    assert rows(LATE, label_columns="tags")[-2:] == [("w", ()), ("w", ("a",))]
    assert_refused(LATE, None, "no object has the key 'tag'", label_columns="tag")


def test_a_columns_name_wins_over_a_number():
    assert rows("text,1,x\nu,v,w\n", text_columns=1, label_columns=3) == [("v", ("w",))]


def test_several_files_are_one_corpus(model):
    Path("a.csv").write_text('text,labels\nu,"Food, Drink|Art"\n')
    Path("b.jsonl").write_text('{"text": "v", "labels": "Food, Drink"}')
    assert label_sets(load_corpus(["a.csv", "b.jsonl"])) == [
        {"Food, Drink", "Art"},
        {"Food, Drink"},
    ]
    assert [record["id"] for record in cflda("predict", model, "a.csv", "b.jsonl").records] == [
        1,
        2,
    ]
    Path("a.svm").write_text("0 3:1\n")
    Path("b.svm").write_text("1 1:2 5:1\n")
    assert load_corpus(["a.svm", "b.svm"]).X.toarray()[:, 1::2].tolist() == [[0, 1, 0], [2, 0, 1]]
    assert "b.svm: it holds counts" in refusal("info", "a.csv", "b.svm")


def test_plain_text_has_one_document_a_line(model):
    lines = ["My parcel, is late", "", "Summary", '"Password" lost, again']
    Path("new.txt").write_text("\n".join(lines))
    for outcome in (
        cflda("predict", model, "new.txt", "--top-k", 1),
        cflda("predict", model, "-", "--top-k", 1, stdin=Path("new.txt").read_bytes()),
    ):
        expected = Tagger.load(model).tag(lines, top_k=1)
        assert [record["labels"] for record in outcome.records] == list(map(list, expected))
    assert len(cflda("predict", model, "-", "--format", "text", stdin=b"text\nmore\n").records) == 2
    assert "--no-header" in refusal("predict", model, "-", stdin=b"a late parcel\tx\nan app\ty\n")
