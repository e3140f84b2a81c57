"""Corrections to rows, and new names for labels."""

import csv
from pathlib import Path

import pytest
from support.command import NEW_TICKETS, TICKETS, cflda, read_sample, refusal
from support.corpus_files import as_parquet, as_workbook

from cflda import DataFile, load_corpus
from cflda.errors import DataError

OWN = "id,text,labels,suggested,surprise\n"
WITH_IDS = "id,text,labels\n1,u,a\n2,v,a\n3,v,b\n"
NO_IDS = "text,labels\nu,a\nv,a\nw  x,b\n"


def labels(data, **options):
    Path("data.csv").write_text(data)
    with DataFile("data.csv", **options).open("required") as documents:
        return ["|".join(document.labels) for document in documents], documents.notices


@pytest.mark.parametrize(
    ("data", "fixes", "expected", "told"),
    [
        (WITH_IDS, "id,text,labels\n2,v,c\n9,u,c\n", "a c b", "id: 1 changed, 1 matched nothing"),
        (WITH_IDS, "id,labels\n3,c|a\n1,a\n", "a a c|a", "id: 1 changed, 0 matched"),
        (WITH_IDS, "id,labels\n3.0,c\n", "a a c", "id: 1 changed, 0 matched"),
        (WITH_IDS, "text,labels\nv,c\n", "a c c", "text: 2 changed"),
        (WITH_IDS, "id,text,labels\n,v,c\n9,z,c\n", "a c c", "id: 2 changed"),
        (WITH_IDS, OWN + "2,v,c,,1\n", "a c b", "id: 1 changed"),
        (WITH_IDS, OWN + "3,u,c,,1\n", "c a b", "text: 1 changed"),
        (NO_IDS, OWN + "1,w x,c,,1\n", "a a c", "text: 1 changed"),
        (NO_IDS, '{"id": 1, "text": "v", "labels": ["c"]}', "a c b", "text: 1 changed"),
        (NO_IDS + "u,a\n", OWN + "1,u,c,,1\n4,u,d,,1\n", "c a b d", "text: 2 changed"),
        (
            NO_IDS + ",a\n",
            OWN + "1,,c,,1\n",
            "a a b a",
            "0 changed, 1 matched nothing, as on line 2",
        ),
    ],
    ids=range(11),
)
def test_which_rows_are_corrected(data, fixes, expected, told):
    Path("fixes").write_text(fixes)
    found, notices = labels(data, corrections="fixes")
    assert found == expected.split()
    assert told in notices[-1]


def test_corrections_are_read_as_the_data_is_or_else_by_guessing():
    named, numbered = {"text_columns": "t", "label_columns": "k"}, {"header": False}
    numbered |= {"text_columns": 2, "label_columns": 1}
    for data, options, fixes in [
        ("t,k\nu,a\n", named, "t,k,labels\nu,c,x\n"),
        ("t,k\nu,a\n", named, OWN + "1,u,c,,1\n"),
        ("a,u\n", numbered, "c,u\n"),
        ("a,u\n", numbered, OWN + "1,u,c,,1\n"),
    ]:
        Path("fixes").write_text(fixes)
        assert labels(data, corrections="fixes", **options)[0] == ["c"]
    assert labels(NO_IDS, corrections={"text": ["u"], "labels": [[]]})[0] == ["", "a", "b"]
    assert "absent: there is no such file" in refusal("info", TICKETS, "--corrections", "absent")


@pytest.mark.parametrize("columns", [["id", "text", "labels"], ["text", "labels"]], ids=len)
def test_an_edited_review_replaces_labels(model, columns):
    with TICKETS.open(newline="") as source, Path("data.csv").open("w", newline="") as file:
        rows = list(csv.DictReader(source))
        right, rows[4]["labels"] = rows[4]["labels"], "wrong"
        csv.writer(file).writerows([columns, *([row[c] for c in columns] for row in rows)])
    cflda("review", model, "data.csv", "--csv", "r.csv", "--no-training")
    Path("r.csv").write_text(Path("r.csv").read_text().replace('"wrong"', f'"{right}"'))
    outcome = cflda("info", "data.csv", "--corrections", "r.csv", "--json")
    assert "1 changed, 0 matched nothing" in outcome.err
    corpus = load_corpus("data.csv", corrections="r.csv")
    assert (corpus.Y != load_corpus(TICKETS).Y).nnz == 0
    assert "give this file as --corrections" in refusal("info", "data.csv", "r.csv")
    assert "also an input" in refusal("train", "data.csv", "--corrections", "r.csv", "-o", "r.csv")


def test_several_corrections_add_up_and_the_later_wins():
    Path("first.csv").write_text("id,labels\n1,c\n2,c\n")
    later = {"id": [2, 3], "labels": ["d", "d"]}
    assert labels(WITH_IDS, corrections=["first.csv", later])[0] == ["c", "d", "d"]
    assert labels(WITH_IDS, corrections=(later, Path("first.csv")))[0] == ["c", "c", "d"]
    assert labels(WITH_IDS, corrections=[])[0] == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("fixes", "cause"),
    [
        ("id,text,labels\n1,u,c\n2,u,c\n", "line 3: .* the id '2' has the text 'u' here, but 'v'"),
        (OWN + "1,u,c,,1\n2,edited,c,,1\n", "line 3: .* the id '2' has the text 'edited' here"),
        ("id,body,labels\n1,other,c\n", "line 2: .* the id '1' has the text 'other' here"),
        ("id,text,labels\nA7,u,c\n", "line 2: .* the text 'u' has the id 'A7' here, but '1'"),
    ],
)
def test_ids_and_texts_that_disagree_are_refused(fixes, cause):
    Path("fixes.csv").write_text(fixes)
    with pytest.raises(DataError, match=f"fixes.csv, {cause}"):
        labels(WITH_IDS, corrections="fixes.csv")


@pytest.mark.parametrize(
    "fixes",
    [
        "key,kind\nk1,c\n",
        "id,text,labels\nk1,,c\n",
        "id,text,labels\nk1,cafe\u0301  the body,c\n",
        "id,title,labels\nk1,café,c\n",
        "id,labels,comment\nk1,c,this one was plainly wrong\n",
    ],
)
def test_corrections_need_not_repeat_the_whole_text(fixes):
    Path("fixes.csv").write_text(fixes)
    named = {"id_column": "key", "label_columns": "kind", "text_columns": ["title", "body"]}
    data = "key,title,body,kind\nk1,café,the body,a\nk2,u,v,b\n"
    assert labels(data, corrections="fixes.csv", **named)[0] == ["c", "b"]


def test_texts_are_compared_under_any_header():
    Path("fixes.csv").write_text("key,text,kind\nk1,other,c\n")
    named = {"id_column": "key", "label_columns": "kind", "text_columns": "body"}
    with pytest.raises(DataError, match="ids and texts disagree"):
        labels("key,body,kind\nk1,u,a\n", corrections="fixes.csv", **named)


def test_of_documents_with_one_id_the_text_says_which_is_corrected():
    Path("more.csv").write_text("id,text,labels\n1,w,b\n")
    Path("data.csv").write_text(WITH_IDS)
    fixes = {"id": [1], "text": ["w"], "labels": ["c"]}
    with DataFile(["data.csv", "more.csv"], corrections=fixes).open("required") as documents:
        assert [document.labels for document in documents] == [("a",), ("a",), ("b",), ("c",)]


@pytest.mark.parametrize(
    "fixes",
    [
        b"id,text,labels\n1,u,\n2,v,[]\n3,v,c\n",
        b"id;labels\n1; \n2;[ ]\n3;c\n",
        b"id,text,c,d\n1,u,,\n2,v,0,0\n3,v,1,0\n",
        f"{OWN}1,u,,x,1\n2,v,[],x,1\n3,v,c,x,1\n".encode(),
        b'[{"id": 1, "labels": null}, {"id": 2, "labels": []}, {"id": 3, "labels": ["c"]}]',
        as_workbook([["id", "labels"], [1, None], [2, "[]"], [3, "c"]]),
        as_parquet({"id": [1, 2, 3], "labels": [None, [], ["c"]]}),
        {"id": [1, 2, 3], "labels": [float("nan"), "[]", "c"]},
    ],
    ids=range(8),
)
def test_a_blank_changes_nothing_and_an_empty_list_is_no_label(fixes):
    if isinstance(fixes, bytes):
        Path("fixes").write_bytes(fixes)
    found, notices = labels(WITH_IDS, corrections="fixes" if isinstance(fixes, bytes) else fixes)
    assert found == ["a", "", "c"]
    assert "2 changed, 0 matched nothing" in notices[-1]


def test_two_files_that_count_from_1_get_no_warning():
    Path("a.csv").write_text(WITH_IDS)
    Path("b.csv").write_text("id,text,labels\n1,other,b\n")
    assert "Warning" not in cflda("info", "a.csv", "b.csv").err


@pytest.mark.parametrize(
    "given",
    [
        "old,new\na,b\nb,a\nc,a\nd,\n",
        "\ufeffa;b\r\nb;a\r\n\r\nc; a;\r\nd;\r\n",
        "Mapping for 2024\n\nOld label,New label\na,b\nb,a\nc,a\nd,\n",
        "why;new;old\nx;b;a\n;a;b\ny;a;c\nz;;d\n",
        "a,b,12\nb,a,\nc,a,merged in May\nd,,3\n",
        "sep=|\na|b\nb|a\nc|a\nd|\n",
        as_workbook([["Title"], ["from", "to"], ["a", "b"], ["b", "a"], ["c", "a"], ["d"]]),
        "a\tb\nb\ta\nc\ta\nd\t\n",
        '{"a": "b", "b": "a", "c": "a", "d": null}',
        {"a": "b", "b": "a", "c": "a", "d": None},
    ],
    ids=range(10),
)
def test_renaming_merging_and_dropping(given):
    if not isinstance(given, dict):
        Path("map").write_bytes(given.encode() if isinstance(given, str) else given)
    relabel = given if isinstance(given, dict) else "map"
    found, notices = labels("text,labels\nu,a|e\nv,b|c\nw,d\n", relabel=relabel)
    assert (found, notices) == (["b|e", "a", ""], ["Labels are separated by '|'."])
    Path("marks.csv").write_text("text,a,b,c,d\nu,1,0,1,1\n")
    assert sorted(load_corpus("marks.csv", relabel=relabel).labels) == ["a", "b"]


@pytest.mark.parametrize(("content", "line"), [("a,b\nc\n", 2), ("a,b\na,c\n", 2), ("a,b,c\n", 1)])
def test_a_bad_file_of_new_names(content, line):
    Path("map").write_text(content)
    with pytest.raises(DataError, match=f"map, line {line}"):
        labels(NO_IDS, relabel="map")


def test_old_and_new_are_labels_below_other_pairs():
    Path("map").write_text("a,c\nold,new\n")
    assert labels("text,labels\nu,a\nv,old\n", relabel="map")[0] == ["c", "new"]


def test_a_name_that_stands_twice_in_json_is_refused():
    Path("map").write_text('{"a": "b", "a": "c"}')
    with pytest.raises(DataError, match="'a' already has another new name"):
        labels(NO_IDS, relabel="map")


def test_a_label_that_does_not_occur_is_told_of():
    assert "don't occur: 'z'" in labels(NO_IDS, relabel={"z": "c", "A": "c"})[1][-1]


def test_relabelling_in_the_verbs(model):
    Path("map").write_text("billing,money\nreturns,money\napp,\n")
    before, after = (
        cflda("predict", model, NEW_TICKETS, "--top-k", 6, *more).records
        for more in ([], ["--relabel", "map"])
    )
    for old, new in zip(before, after, strict=True):
        scores = old["scores"]
        del scores["app"]
        assert (
            new["scores"] == {"money": max(scores.pop("billing"), scores.pop("returns"))} | scores
        )
        assert list(new["scores"].values()) == sorted(new["scores"].values(), reverse=True)
    cflda("train", TICKETS, "-o", "m", "-m", "svm", "--relabel", "map")
    [result] = cflda("evaluate", "m", TICKETS, "--relabel", "map", "--json").records
    money = sum(bool({"billing", "returns"} & set(own)) for own in read_sample()[1])
    assert (result["labels"]["money"]["support"], result["unseen_labels"]) == (money, [])
    assert (
        "give predict --relabel" in cflda("predict", model, NEW_TICKETS, "--label-names", "map").err
    )
