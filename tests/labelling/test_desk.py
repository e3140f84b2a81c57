"""What is asked next, and what the work file then holds. No model is trained here."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from support.command import ROOT, cflda, refusal, write_jsonl

from cflda import DataError, InputError, load_corpus
from cflda.formats.documents import Document
from cflda.labelling.curve import curve, wilson
from cflda.labelling.desk import AnsweredAlready, Desk
from cflda.labelling.learner import Advice, Suggestion
from cflda.labelling.pool import by_key
from cflda.labelling.store import Store
from cflda.tagging.descriptions import read_descriptions

POOL = by_key(Document(n, n, None, f"text number {n}") for n in range(900))
FROZEN = Path(__file__).with_name("version_1.db")


def open_desk(labelled=(), descriptions=None, seed=0):
    names = {"a": "the first", "b": "the second"} if descriptions is None else descriptions
    return Desk(Store("answers.db"), POOL, list(labelled), names, seed)


def answer(desk, labels, key=None):
    text = desk.shown(key)["text"]
    desk.answer(text["key"], labels, text["answer"])
    return text


def saved(*files):
    corpus = load_corpus(list(files) or "answers.db")
    rows = zip(corpus.texts, corpus.Y.tolil().rows, strict=True)
    return {text: sorted(corpus.labels[column] for column in row) for text, row in rows}


def test_random_texts_are_a_ninth_and_are_kept_from_picking_and_learning():
    desk = open_desk()
    asked = [answer(desk, ["a"]) for _ in range(90)]
    drawn = [text["key"] for text in asked if text["reason"] == "random"]
    assert [text["reason"] == "random" for text in asked] == [n % 9 == 0 for n in range(90)]
    lesson = desk.lesson(1000)
    assert set(drawn) <= desk.trial().keys()
    assert not desk.trial().keys() & {*lesson.answers, *lesson.unlabelled}
    assert len(desk.lesson(0, is_final=True).answers) == 90
    assert open_desk(seed=1).pool.set_aside == desk.pool.set_aside


def test_a_text_from_a_search_counts_as_random_only_once_it_is_drawn():
    desk = open_desk()
    answer(desk, ["a"], desk.pool.set_aside[1])
    assert desk.counts()["random"] == 0
    for _ in range(9):
        answer(desk, ["b"])
    assert desk.pool.set_aside[1] in desk.trial()
    assert desk.pool.set_aside[1] not in desk.lesson(0).answers


def test_a_suggestion_is_no_label_and_follows_a_rename():
    desk = open_desk()
    key = desk.shown()["text"]["key"]
    desk.take(
        Advice([], {key: Suggestion(["a"], {"a": 0.75, "b": 0.25})}, {}), desk.work.in_use, False
    )
    desk.store.change_label(desk.number_of("a"), name="c")
    assert desk.shown()["text"]["suggested"] == ["c"]
    desk.store.change_label(desk.number_of("c"), merged_into=desk.number_of("b"))
    assert desk.shown()["text"]["likeliest"] == [("b", 1.0)]
    answer(desk, None)
    with pytest.raises(DataError, match="no text is labelled yet"):
        saved()


def test_merging_and_renaming_can_be_taken_back_and_outlast_a_restart():
    desk = open_desk()
    texts = [answer(desk, labels)["text"] for labels in (["a"], ["b"], ["a", "b"], [])]
    a, b = map(desk.number_of, "ab")
    desk.store.change_label(a, name=" Café ")
    desk.store.change_label(b, merged_into=a)
    assert list(saved().values()) == [["Café"]] * 3 + [[]]
    desk = open_desk()  # with the same descriptions, which bring no old name back
    assert desk.work.descriptions == read_descriptions("answers.db")
    assert desk.work.descriptions == {"Café": "the first, the second"}
    desk.store.change_label(b, merged_into=None)
    assert saved() == dict(zip(texts, (["Café"], ["b"], ["Café", "b"], []), strict=True))
    for name in ("B", "  "):
        with pytest.raises(InputError):
            desk.store.change_label(a, name=name)


def test_two_programs_on_one_file_see_each_other():
    one, other = open_desk(), open_desk()
    text = other.shown()["text"]
    assert answer(one, ["a"]) == text
    other.store.refresh()
    other.answer(text["key"], ["a"], None)  # the same again
    with pytest.raises(AnsweredAlready):
        other.answer(text["key"], ["b"], None)
    assert len(other.work.answers) == 1
    answer(other, ["b"], text["key"])
    other.undo(other.work.answers[-1].id)
    assert saved() == {text["text"]: ["a"]}


def test_answers_replace_those_of_the_labelled_file_beside_them():
    rows = [{"id": n, "text": f"text number {n}", "labels": ["a"]} for n in (1, 2)]
    data = write_jsonl(Path("d.jsonl"), rows)
    desk = open_desk(Document(n, n, ("a",), row["text"]) for n, row in enumerate(rows))
    assert len(desk.pool.texts) == len(POOL) - 2
    answer(desk, ["b"], list(POOL)[1])
    desk.store.change_label(desk.number_of("a"), name="c")
    wanted = {"text number 1": ["b"], "text number 2": ["c"]}
    assert saved(data, "answers.db") == saved("answers.db", data) == wanted


def test_the_curve_is_of_the_random_answers_alone():
    desk = open_desk()
    asked = [answer(desk, ["a" if n % 2 else "b"]) for n in range(180)]
    a, b = map(desk.number_of, "ab")
    desk.store.add_trial(10, {text["key"]: [a] for text in asked})
    desk.store.add_trial(100, {text["key"]: [a, b] for text in asked})
    first, second = curve(desk.work, open_desk().store.trials, one_label=True)
    assert first == (10, 20, *wilson(0.5, 20))
    assert second.score == 0
    assert curve(desk.work, desk.store.trials, one_label=False)[1].score == pytest.approx(2 / 3)
    for hits, n in [(0, 5), (7, 9), (100, 111)]:
        ends = binomtest(hits, n).proportion_ci(method="wilson")
        assert np.allclose(wilson(hits / n, n)[1:], ends, atol=1e-4)


def test_texts_with_no_label_and_no_tag_neither_raise_f1_nor_narrow_its_interval():
    desk = open_desk()
    asked = [answer(desk, []) for _ in range(180)]
    desk.store.add_trial(10, {text["key"]: [] for text in asked})
    assert curve(desk.work, desk.store.trials, one_label=False) == []
    for text in asked[:45:9]:
        answer(desk, ["a"], text["key"])
    [point] = curve(desk.work, desk.store.trials, one_label=False)
    assert (point.texts, point.score) == (5, 0)
    assert point.high > 0.5
    answer(desk, None)
    assert desk.counts()["random_skipped"] == 1


@pytest.mark.parametrize("name", ["a", "A"])
def test_an_undo_brings_back_a_removed_label(name):
    desk = open_desk()
    text = answer(desk, ["a"])
    answer(desk, ["b"], text["key"])
    desk.store.change_label(desk.number_of("a"), is_removed=True)
    if name == "A":
        desk.store.add_label(name)
    desk.undo(desk.work.answers[-1].id)
    assert set(desk.work.in_use) == {name, "b"}
    assert saved() == {text["text"]: [name]}


def test_an_undone_text_from_a_search_does_not_take_the_place_of_the_next():
    desk = open_desk()
    waiting = desk.shown()["text"]
    answer(desk, ["a"], desk.pool.to_pick_from[-1])
    desk.undo(desk.work.answers[-1].id)
    assert desk.shown()["text"] == waiting


def test_a_restart_renews_a_pages_labels_and_repeats_no_description():
    desk = open_desk()
    assert (
        desk.shown()["label_changes"] != open_desk(descriptions={"c": ""}).shown()["label_changes"]
    )
    desk.store.change_label(desk.number_of("b"), merged_into=desk.number_of("a"))
    again = open_desk(descriptions=read_descriptions("answers.db"))
    assert again.work.descriptions["a"] == "the first, the second"


def test_the_first_version_of_the_file_opens(model):
    wanted = {"Où est mon colis ?": ["delivery"], "Two things": ["billing", "delivery"], "Hi": []}
    Path("a.db").write_bytes(FROZEN.read_bytes())
    Path("a.db.gz").write_bytes(gzip.compress(FROZEN.read_bytes()))
    assert saved("a.db") == saved("a.db.gz") == wanted
    assert [row["id"] for row in cflda("predict", model, "a.db").records] == ["1", "2", "4"]
    assert cflda("train", "a.db", "--descriptions", "a.db", "-o", "m").status == 0
    assert Store("a.db").work.descriptions == {"delivery": "a parcel", "billing": ""}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 2", "needs a later cflda"),
        ("PRAGMA application_id = 0", "not from cflda label"),
        ("CREATE VIEW endless AS SELECT 1", "not from cflda label"),
        ("UPDATE labels SET merged_into = id", "in a circle"),
        ("UPDATE answers SET labels = '[99]'", "a label that the file lacks"),
        ("UPDATE answers SET labels = '{'", "damaged"),
        ("DROP TABLE answers", "damaged"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_and_left_alone(change, cause):
    Path("a.db").write_bytes(FROZEN.read_bytes())
    with closing(sqlite3.connect("a.db", isolation_level=None)) as database:
        database.execute(change)
    before = Path("a.db").read_bytes()
    assert cause in refusal("info", "a.db")
    assert cause in refusal("label", ROOT / "examples/tickets.csv", "--work", "a.db", "--port", 0)
    assert Path("a.db").read_bytes() == before


def test_no_other_file_is_taken_for_the_work_or_replaced_by_the_model():
    pool = write_jsonl(Path("pool.jsonl"), [{"text": "a text"}])
    Path("notes.cflda").write_text("mine")
    assert "not a file from cflda label" in refusal("label", pool, "--work", pool, "--port", 0)
    assert "exists already" in refusal("label", pool, "--work", "notes.db")
    assert "can't share" in refusal("label", pool, "--work", "a.cflda")
    assert sorted(path.name for path in Path().iterdir()) == ["notes.cflda", "pool.jsonl"]


def test_a_model_that_nobody_named_is_kept_and_a_bad_place_gets_a_message(model):
    pool = write_jsonl(Path("pool.jsonl"), [{"text": "a text"}])
    Path("a.cflda").write_bytes(Path(model).read_bytes())
    assert "isn't from these answers" in refusal("label", pool, "--work", "a.db", "--port", 0)
    Path("b.db").symlink_to("gone/b.db")
    assert "can't be used" in refusal("label", pool, "--work", "b.db", "--port", 0)


def test_a_second_look_confirms_a_text_however_it_came_up():
    desk = open_desk([Document(1, 1, ("a",), "text number 1")])
    answer(desk, ["a"], key := list(POOL)[1])
    assert desk.work.confirmed == {key}


def test_unlabelled_texts_that_would_be_ignored_are_refused():
    pool = write_jsonl(Path("pool.jsonl"), [{"text": "a text"}])
    options = "--work", "a.db", "--model", "svm", "--unlabelled", pool
    assert "learns nothing" in refusal("label", pool, *options)
