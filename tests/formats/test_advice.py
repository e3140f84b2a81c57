"""What the command says of a file that it can't read, or may have misread."""

import shlex
import sys
from pathlib import Path

import pytest
from support.command import TICKETS, attempt, cflda, refusal
from support.corpus_files import ARFF, CASES, as_parquet, as_workbook, sizes

from cflda import Tagger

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
        ("text,labels,story\nHi,a," + "a long tale " * 4, "--text-column story", (1, 1, 1)),
        (
            "text,label\n" + "".join(f"t{n % 1100},l{n // 1100}\n" for n in range(1400)),
            "--long-form",
            (1100, 2, 1.27),
        ),
        ('text\tlabels\n"a\tb\nc"\td\n', """--quote-char '"'""", (1, 1, 1)),
        ('text\tlabels\n"a\tb\nc"\td\n', "--no-quotes", (2, 2, 1)),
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
    ("lines", "words"),
    [
        (["text,labels", *(f"word,id{n}" for n in range(30))], "Nearly every label occurs once"),
        (["text,labels", "a,x&y", "b,y&z", "c,x&z", "d,x"], "give --label-separator '&'"),
    ],
    ids=range(2),
)
def test_data_that_looks_misread_is_told_of_before_training(lines, words, monkeypatch):
    def stop(*_, **__):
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


@pytest.mark.parametrize(
    ("name", "module"), [("a.xlsx", "openpyxl"), ("a.parquet", "pyarrow.parquet")]
)
def test_a_missing_extra_gives_the_install_command(name, module, monkeypatch):
    Path("a.xlsx").write_bytes(as_workbook([["text"], ["w"]]))
    Path("a.parquet").write_bytes(as_parquet({"text": ["w"]}))
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install 'cflda[" in refusal("info", name)
