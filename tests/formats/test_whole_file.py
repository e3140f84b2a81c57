"""Labels whose meaning depends on other columns, or on rows however far away."""

import json
import random
import shlex
from pathlib import Path

import pytest
from support.command import refusal
from support.corpus_files import as_parquet, assert_refused, open_documents, read, rows, sizes


def table(header, cells):
    return header + "".join(f"the text number {n},{own}\n" for n, own in enumerate(cells))


def json_lines(objects):
    return "\n".join(map(json.dumps, objects))


LISTS = "id,text,labels\n" + "".join(f"{n},w{n},{'a|b' if n % 2 else 'a'}\n" for n in range(1200))
FEW_UNSURE = table("text,a,b,c\n", ["1,0,0", "0,1,-1", "-1,0,1", "1,1,0", "0,-1,1", "1,0,0"])
SECOND = ["a,b", "b,", "a,", "c,", "b,", "a,c", "c,", "a,"]
STUDIO = (
    "annotation_id,annotator,id,text,label,mood\n1,1,1,u,a,glad\n2,1,2,v,b,glad\n3,1,3,w,a,sad\n"
)


@pytest.mark.parametrize(
    ("content", "given", "advice", "expected"),
    [
        (table("text,label\n", ["EU", "NA", "APAC"]), "", "--label-separator ''", (3, 3, 1)),
        (table("text,label\n", ["NA", "EU|APAC"]), "", "--label-separator '|'", (2, 3, 1.5)),
        (table("text,label\n", ["NA"] * 1100 + ["EU"]), "", "--label-separator ''", (1101, 2, 1)),
        (FEW_UNSURE, "", "--label-threshold 0.5", (6, 3, 1.17)),
        (FEW_UNSURE, "", "--label-separator '|'", (6, 9, 3)),
        (
            table("text,label,also\n", SECOND),
            "",
            "--label-column label --label-column also",
            (8, 3, 1.25),
        ),
        (table("text,label,also\n", SECOND), "", "--label-column label", (8, 3, 1)),
        (table("", SECOND), "--no-header", "--label-column 2 --label-column 3", (8, 3, 1.25)),
        (table("", SECOND * 5), "--no-header", "--label-column 2 --label-column 3", (40, 3, 1.25)),
        (
            table("text,label,also\n", ["a,", "b,"] * 550 + ["a,b"] * 100),
            "",
            "--label-column label --label-column also",
            (1200, 2, 1.08),
        ),
        (LISTS + "0,w0,c\n", "", "--long-form", (1200, 3, 1.5)),
        (LISTS + "0,w0,c\n", "", "--no-long-form", (1201, 3, 1.5)),
        ("id,text,a,b\n1,u,1,0\n2,v,0,1\n1,u,0,1\n", "", "--long-form", (2, 2, 1.5)),
        (
            table("text,labels\n", ["a b"] + ["c"] * 1100 + [*"ab"]),
            "",
            "--label-separator ' '",
            (1103, 3, 1),
        ),
        (
            json_lines(
                [{"text": "u", "label": "a"}] * 1000
                + [{"text": "v", "label": "a", "second_label": "b"}]
            ),
            "",
            "--label-column label --label-column second_label",
            (1001, 2, 1),
        ),
        (
            json_lines(
                [{"title": "u", "label": "a"}] * 1000 + [{"title": "v", "body": "w", "label": "b"}]
            ),
            "",
            "--text-column title --text-column body",
            (1001, 2, 1),
        ),
        (STUDIO, "", "--label-column mood", (3, 2, 1)),
    ],
    ids=range(17),
)
def test_a_refusals_advice_reads_the_file(content, given, advice, expected):
    Path("data").write_text(content)
    assert advice in refusal("info", "data", *shlex.split(given))
    assert sizes("data", *shlex.split(f"{given} {advice}")) == expected


@pytest.mark.parametrize(
    "header",
    [
        "label,second_label",
        "primary_label,label",
        "category,secondary category",
        "Primary topic,Secondary topic",
        "Tag,Other tags",
        "intent,intent (2nd)",
    ],
)
def test_a_first_and_a_second_column_are_both_labels(header):
    expected = [tuple(cells.strip(",").split(",")) for cells in SECOND]
    assert [labels for _, labels in rows(table(f"text,{header}\n", SECOND))] == expected


def test_columns_that_add_no_labels_are_left_out():
    assert rows(table("text,label,predicted\n", SECOND))[0][1] == ("a",)
    assert rows(table("text,labels,lead\n", ["a|b,a", "b,b"]))[0][1] == ("a", "b")
    assert rows(table("text,label,stars\n", ["1,2", "2,3", "3,1"]))[0][1] == ("1",)


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
def test_a_row_for_each_label_in_any_order(form):
    chance = random.Random(0)
    truth = {f"text {n}": chance.sample("abcde", chance.randint(1, 3)) for n in range(1100)}
    pairs = [(text, labels[n]) for n in range(3) for text, labels in truth.items() if labels[n:]]
    objects = [{"id": text[5:], "text": text, "label": label} for text, label in pairs]
    content = {
        "csv": "id,text,label\n" + "\n".join(",".join(one.values()) for one in objects),
        "jsonl": json_lines(objects),
        "parquet": as_parquet({key: [one[key] for one in objects] for key in objects[0]}),
    }[form]
    assert rows(content) == [(text, tuple(labels)) for text, labels in truth.items()]


def test_a_further_row_may_leave_out_the_text():
    assert rows("id,text,label\n1,u,a\n1,,b\n2,v,a\n") == [("u", ("a", "b")), ("v", ("a",))]


def test_a_repeat_names_both_lines_unless_its_labels_agree():
    assert_refused(LISTS + "0,w0,c\n", 1202, "the id and the text of line 2 under other labels")
    assert len(read(LISTS + "1,w1,b|a\n1,another,c\n")[1]) == 1202


def test_aspects_that_show_only_late():
    content = table("text,food,staff\n", ["good,"] * 1000 + ["bad,bad", ",good"] * 200)
    assert rows(content, label_columns="2-3")[0][1] == ("food=good",)


def test_texts_to_tag_are_not_read_ahead():
    Path("a.csv").write_text("id,text,label\n" + '1,w,"a, b"\n' * 3000 + '2,"never closed')
    with open_documents("a.csv", labels="ignored") as documents:
        assert len(next(documents.batches(100))) == 100


def test_a_document_in_two_files_under_other_labels():
    Path("a.csv").write_text("id,text,label\n1,u,a\n2,v,a\n")
    Path("b.csv").write_text("id,text,label\n1,u,b\n2,w,b\n")
    assert "b.csv, line 2: 'a.csv' has this id and text" in refusal("info", "a.csv", "b.csv")
    assert sizes("a.csv", "b.csv", "--long-form") == (3, 2, 1.33)
    assert sizes("a.csv", "b.csv", "--no-long-form") == (4, 2, 1)
