"""Files as other tools export them, read through the command."""

import json
import os
import shlex
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from support.command import TICKETS, attempt, cflda, refusal
from support.corpus_files import (
    CASES,
    as_parquet,
    as_workbook,
    assert_refused,
    label_studio_tasks,
    read,
    rows,
)

from cflda import Tagger, load_corpus

PUMPS = [{"leak"}, {"noise", "heat"}, {"noise"}, {"leak", "heat"}, {"heat"}, {"leak", "noise"}]
ARFF = "@relation 'r: -C 1'\n@attribute a {0,1}\n@attribute s string\n"
ANSWERS = """{"text": "one", "label": "a", "answer": "accept"}
{"text": "two", "label": "a", "answer": "reject"}
{"text": "one", "label": "b", "answer": "accept"}
{"text": "three", "label": "b", "answer": "ignore"}"""


def sizes(*arguments):
    [info] = cflda("info", *arguments, "--json").records
    return info["documents"], info["labels"], round(info["cardinality"], 2)


def label_sets(corpus):
    return [{corpus.labels[c].rpartition("/")[2] for c in row} for row in corpus.Y.tolil().rows]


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


def test_enron_reads_the_same_from_both_formats():
    if not (folder := os.environ.get("CFLDA_DATA_MIRROR")):
        pytest.skip("CFLDA_DATA_MIRROR is not set")
    rda, arff = (load_corpus(Path(folder, f"enron.{suffix}")) for suffix in ("rda", "arff"))
    assert (rda.labels, rda.vocabulary) == (arff.labels, arff.vocabulary)
    assert (rda.X != arff.X).nnz == (rda.Y != arff.Y).nnz == 0


LATE = '{"text": "w"}\n' * 1000 + '{"text": "w", "tags": ["a"]}'
TWO_SETS = """annotation_id,annotator,text,mood,kind
1,1,w,"{""choices"": [""a"", ""b""]}","{""choices"": [""c"", ""d"", ""e""]}"
"""


@pytest.mark.parametrize(
    ("content", "advice", "expected"),
    [
        (
            CASES / "disaster-genre.csv",
            "--label-column leak --label-column noise --label-column heat",
            (6, 3, 1.5),
        ),
        (CASES / "disaster-genre.csv", "--label-column genre", (6, 2, 1)),
        (CASES / "headerless-label-question.tsv", "--no-header", (6, 3, 1)),
        (CASES / "goemotions.tsv", "--no-header", (6, 3, 1.5)),
        (CASES / "wos.txt", "--label-column DE", (6, 3, 1.5)),
        ("text,topic,a,b,c,d\nw,n,1,0,1,0\nv,m,0,1,0,1\n", "--label-column 3-6", (2, 4, 2)),
        ("text,tags,topics\nw,a|b,c\n", "--label-column tags", (1, 2, 2)),
        ("text,intent,spam\nw,a,1\nv,b,0\n", "--label-column intent", (2, 2, 1)),
        ("id,left,right,labels\n1,aa,bb,c\n", "--text-column left", (1, 1, 1)),
        ("text,Text,labels\na,b,c\n", "--text-column Text", (1, 1, 1)),
        ("id,ID,text,labels\n1,2,b,c\n", "--id-column ID", (1, 1, 1)),
        ("foo bar baz,tags\nsome more words,tags\n", "--text-column 1", (1, 1, 1)),
        ("text,labels\nu,a\nv,b\nw,a b\n", "--label-separator ' '", (3, 2, 1.33)),
        ("text,labels\nu,a\nv,b\nw,a b\n", "--label-separator ''", (3, 3, 1)),
        ("text,labels\nu,a\nv,b\nw,a#b\n", "--label-separator '#'", (3, 2, 1.33)),
        ("text,labels\nu,a|b\nv,a;b\n", "--label-separator '|'", (2, 3, 1.5)),
        ("text,labels\n" + "w,<a>\n" * 1000 + "w,<a><b>\n", "--label-separator '<>'", (1001, 2, 1)),
        ("text,labels\n" + "w,NA\n" * 1000 + "w,NA|EU\n", "--label-separator '|'", (1001, 2, 1)),
        ("text,label\nu,a\nv,a\nu,b\nv,c\n", "--long-form", (2, 3, 2)),
        ("text,label\nu,a\nv,a\nu,b\nv,c\n", "--no-long-form", (4, 3, 1)),
        ("id,text,label\n1,u,a\n1,u,b\n1,v,a\n", "--no-long-form", (3, 2, 1)),
        ('text,labels\n"open,a\nw,b\n', "--no-quotes", (2, 2, 1)),
        ('text,labels\n"Yes" she said,a\n', "--no-quotes", (1, 1, 1)),
        (
            '{"text": "w", "label": "a"}\n{"text": "v", "tags": ["b"]}',
            "--label-column label --label-column tags",
            (2, 2, 1),
        ),
        (
            '{"text": "w", "a": 1}\n' * 1000 + '{"text": "w", "b": 1}',
            "--label-column a --label-column b",
            (1001, 2, 1),
        ),
        (TWO_SETS, "--label-column kind", (1, 3, 3)),
        (as_workbook([["Notes"]], [["text", "labels"], ["w", "a"]]), "--sheet 'Part 2'", (1, 1, 1)),
    ],
    ids=lambda value: value.name if isinstance(value, Path) else str(value)[:20].encode().hex(),
)
def test_a_refusals_advice_reads_the_file(content, advice, expected):
    if not isinstance(path := content, Path):
        (path := Path("data")).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    assert advice in refusal("train", path, "-o", "m")
    assert sizes(path, *shlex.split(advice)) == expected
    cflda("train", path, "-o", "m", "-m", "svm", *shlex.split(advice))


def test_advice_may_take_two_steps():
    path, texts = CASES / "zotero.csv", "--text-column Title --text-column 'Abstract Note'"
    assert texts in refusal("info", path)
    labels = "--label-column 'Manual Tags'"
    assert f"give {labels} ('leak', 'noise; heat')" in refusal(
        "train", path, "-o", "m", *shlex.split(texts)
    )
    [info] = cflda("info", path, *shlex.split(f"{texts} {labels} --json")).records
    assert (info["labels"], info["cardinality"]) == (3, 1.5)
    assert info["first_documents"][0]["text"].startswith("Note 1\nThe pump")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,index,b\nu,1,0\nv,1,1\n", [("u", ("index",)), ("v", ("index", "b"))]),
        ("index,text,b\n0,u,1\n1,v,0\n", [("u", ("b",)), ("v", ())]),
        ("text,labels\nu,NA\nv,NA|EU\n", [("u", ("NA",)), ("v", ("NA", "EU"))]),
        ('[{"text": "u", "intents": ["a"]}, {"text": "v"}]', [("u", ("a",)), ("v", ())]),
        ("id,text,labels\n1,some words,a\n2,others\n", [("some words", ("a",)), ("others", ())]),
        ("text,a,b\nu v,x,\nw,x\n", [("u v", ("a",)), ("w", ("a",))]),
        ('text\tlabels\n"a\tb\nc"\td\n', [("a\tb\nc", ("d",))]),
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


def test_a_key_that_comes_late_is_told_of_and_can_be_asked_for():
    assert "The key 'tags' first appears on line 1,001, and is not used." in read(LATE)[0].notices
    assert rows(LATE, label_columns="tags")[-2:] == [("w", ()), ("w", ("a",))]
    assert_refused(LATE, None, "no object has the key 'tag'", label_columns="tag")


def test_which_arff_attributes_are_labels():
    body = "\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute c {0,1}\n@data\n1,0,1\n"
    assert_refused("@relation 'vitamin -C 2'" + body, None, "nothing says which")
    assert rows("@relation 'vitamin -C 2: -C -1'" + body) == [({"a": 1}, ("c",))]
    xml = {"set.xml": '<labels><label name="c"/></labels>'}
    assert rows("@relation r" + body, "set-test-sparse.arff", beside=xml) == [({"a": 1}, ("c",))]


def test_hashed_features_are_only_those_that_occur():
    indices = np.random.default_rng(0).choice(2**20, (100, 10), replace=False)
    lines = [f"{n % 3} " + " ".join(f"{i}:1" for i in sorted(row)) for n, row in enumerate(indices)]
    Path("d.svm").write_text("\n".join(lines))
    cflda("train", "d.svm", "-o", "m", "-m", "svm", "--set", "cost=8")
    assert sorted(map(int, Tagger.load("m").vocabulary)) == sorted(indices.flat)
    assert cflda("evaluate", "m", "d.svm", "--json").records[0]["micro_f1"] == 1


def test_no_reader_needs_a_package_called_arff():
    Path("a.arff").write_text(ARFF + "@data\n1,'w'\n")
    script = "import sys; sys.modules['arff'] = None; import cflda; cflda.load_corpus('a.arff')"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["text,labels", *(f"word,id{n}" for n in range(30))], "Nearly every label occurs once"),
        (["text,labels", "a,x&y", "b,y&z", "c,x&z", "d,x"], "give --label-separator '&'"),
        (["text,labels,story", "Hi,a," + "a long tale " * 4], "give --text-column story"),
        (["text,label", *(f"t{n % 1100},l{n // 1100}" for n in range(1400))], "give --long-form"),
    ],
    ids=range(4),
)
def test_data_that_looks_misread_is_told_of_before_training(lines, words, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Tagger, "fit", stop)
    Path("d.csv").write_text("\n".join(lines))
    said = attempt("train", "d.csv", "-o", "m").err.splitlines()
    assert [line for line in said if line.startswith("Warning: d.csv: ") and words in line]


def test_clean_data_gets_no_warning_and_info_shows_it():
    outcome = cflda("info", TICKETS)
    assert "Warning" not in outcome.err
    assert "T001 billing I was charged twice" in " ".join(outcome.out.split())
    assert outcome.out.endswith("cflda train would take this.\n")


@pytest.mark.parametrize(
    "content", ["text,date\nw,1 May\n", "text,labels\nw,\n", ARFF + "@data\n1,w\n?,v\n", " 1:2\n"]
)
def test_info_says_when_train_would_refuse(content):
    Path("data").write_text(content)
    assert "cflda train would refuse this: " in cflda("info", "data").out
    assert refusal("train", "data", "-o", "m")


def test_a_columns_name_wins_over_a_number():
    assert rows("text,1,x\nu,v,w\n", text_columns=1, label_columns=3) == [("v", ("w",))]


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


@pytest.mark.parametrize(
    ("name", "module"), [("a.xlsx", "openpyxl"), ("a.parquet", "pyarrow.parquet")]
)
def test_a_missing_extra_gives_the_install_command(name, module, monkeypatch):
    Path("a.xlsx").write_bytes(as_workbook([["text"], ["w"]]))
    Path("a.parquet").write_bytes(as_parquet({"text": ["w"]}))
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install 'cflda[" in refusal("info", name)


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
    ("train", "test", "options", "expected"),
    [
        (
            "goemotions/dev.tsv",
            "goemotions/test.tsv",
            "--no-header --label-names goemotions/labels.txt",
            (5427, "joy"),
        ),
        ("banking77/train.csv", "banking77/test.csv", "", (3080, "card_arrival")),
        ("nlupp-banking/fold1?.json", "nlupp-banking/fold[01].json", "", (209, "pin")),
        (
            "archaeology/train.tsv",
            "archaeology/test.tsv",
            "--label-names archaeology/subjects.tsv",
            (1404, "arkeologia"),
        ),
    ],
)
def test_real_corpora_as_they_are_shipped(train, test, options, expected):
    if not (folder := os.environ.get("CFLDA_TEXT_DATA")):
        pytest.skip("CFLDA_TEXT_DATA is not set")
    options = [Path(folder, word) if "/" in word else word for word in options.split()]
    cflda(
        "train",
        *sorted(Path(folder).glob(train)),
        "-o",
        "m",
        "-m",
        "svm",
        "--set",
        "cost=1",
        *options,
    )
    [result] = cflda("evaluate", "m", *sorted(Path(folder).glob(test)), *options, "--json").records
    assert result["documents"] == expected[0]
    assert result["labels"][expected[1]]["f1"] > 0.1
