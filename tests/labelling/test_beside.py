"""The work file beside the files that its labels came from."""

from pathlib import Path

import pytest
from support.command import cflda, write_jsonl

from cflda import DataFile, Tagger, load_corpus
from cflda.formats.work_file import PICKED, SUSPECT
from cflda.labelling.store import Store
from cflda.tagging.descriptions import renamed_tree


def test_descriptions_bring_back_no_name_that_was_changed_in_the_page():
    rows = ["post,parcel,goods", "van,courier,cars", "fee,bank,", "junk,spam,", "app,crash,"]
    Path("c.csv").write_text("\n".join(["label,description,parent", *rows]))
    store = Store("a.db")
    post, van, fee, junk = store.adopt(dict.fromkeys(["post", "van", "fee", "junk"], "")).values()
    store.answer("1", "my parcel is late", [van], PICKED)
    store.answer("2", "the bank took too much", [fee], PICKED)
    store.change_label(post, name="delivery")
    store.change_label(van, merged_into=post)
    store.change_label(junk, is_removed=True)
    cflda("train", "a.db", "--descriptions", "c.csv", "-o", "m")
    params = Tagger.load("m").get_params()
    assert params["descriptions"] == {"delivery": "parcel, courier", "fee": "bank", "app": "crash"}
    assert params["parents"] == {"delivery": ["goods"]}


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ({"c": "x", "b": "y"}, {"x": ["y"], "y": ["a"], "e": ["d"]}),
        ({"a": "a", "c": "a"}, {"b": ["a"], "e": ["d"]}),
        ({"c": "c", "a": "c"}, {"c": ["b"], "e": ["d"]}),
        ({"a": "a", "d": "a"}, {"c": ["b"], "b": ["a"], "e": ["a"]}),
    ],
)
def test_no_merge_makes_a_cycle(names, wanted):
    assert renamed_tree({"c": ["b"], "b": ["a"], "e": ["d"]}, names) == wanted


def test_as_corrections_it_goes_by_text_and_a_skip_confirms_nothing():
    rows = [{"id": f"T{n}", "text": f"text {n}", "labels": ["a"]} for n in range(3)]
    data, store = write_jsonl(Path("d.jsonl"), rows), Store("a.db")
    a, b = store.adopt({"a": "", "b": ""}).values()
    store.answer("1", "text 0", [b], SUSPECT)
    store.answer("2", "text 1", [a], PICKED)
    store.answer("2", "text 1", None, SUSPECT)
    store.change_label(a, name="c")
    with DataFile(data, corrections="a.db").open("required") as documents:
        read = [(row.id, row.labels, row.is_confirmed) for row in documents]
    assert read == [("T0", ("b",), True), ("T1", ("c",), False), ("T2", ("c",), False)]


def test_a_column_for_each_label_follows_a_rename():
    Path("d.csv").write_text("text,a,b\nthe first text,1,0\nthe second text,0,1\n")
    store = Store("a.db")
    a, _ = store.adopt({"a": "", "b": ""}).values()
    store.answer("1", "another text", [a], PICKED)
    store.change_label(a, name="c")
    assert sorted(load_corpus(["d.csv", "a.db"]).labels) == ["b", "c"]
