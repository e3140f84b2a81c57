"""`cflda pick`, and what is read from its files."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.command import LABELS, NEW_TICKETS, cflda, refusal, sample_tagger, write_jsonl

import cflda as library

TEXTS = ["=1+1 parcel", "-1", "@user <refund>", "'quoted", "007", 'two\nlines, "quoted"']


def labels_of(path):
    corpus = library.load_corpus(path)
    return dict(
        zip(
            corpus.texts,
            ([corpus.labels[c] for c in r] for r in corpus.Y.tolil().rows),
            strict=True,
        )
    )


def test_the_table_keeps_text_as_text_and_only_what_is_filled_in_is_read(model):
    pool = write_jsonl(Path("pool.jsonl"), [{"text": text} for text in TEXTS])
    assert "Picked 6 texts" in cflda("pick", model, pool, "-n", 6, "-o", "picks.csv").err
    with Path("picks.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "text", "labels ([] for none)", "suggested"]
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "-", "@"))]
    assert any(row[3] for row in rows)
    assert "no row is labelled yet" in refusal("train", "picks.csv", "-o", "m.cflda")

    answers = {1: "app|billing", 2: "[]", 3: "returns", 5: "app", 6: "app"}
    for row in rows:
        row[2] = answers.get(int(row[0]), "")
    with Path("picks.csv").open("w", newline="") as file:
        csv.writer(file).writerows([map(str.title, header), *rows])
    expected = {
        TEXTS[id - 1]: own.strip("[]").replace("|", " ").split() for id, own in answers.items()
    }
    assert labels_of("picks.csv") == expected


def test_label_studios_tasks_are_read_only_once_they_are_annotated(model):
    cflda("pick", model, NEW_TICKETS, "-n", 3, "-o", "tasks.json", "--labelling-config", "c.xml")
    tasks, config = json.loads(Path("tasks.json").read_text()), ElementTree.parse("c.xml")
    assert [choice.get("value") for choice in config.iter("Choice")] == LABELS
    assert tasks == json.loads(cflda("pick", model, NEW_TICKETS, "-n", 3, "--label-studio").out)
    refusal("train", "tasks.json", "-o", "m.cflda")

    confirmed = next(task for task in tasks if task["predictions"][0]["result"])
    for number, task in enumerate(tasks, 1):
        task |= {"id": number, "annotations": task["predictions"] * (task is confirmed)}
    Path("export.json").write_text(json.dumps(tasks))
    choices = confirmed["predictions"][0]["result"][0]["value"]["choices"]
    assert labels_of("export.json") == {confirmed["data"]["text"]: sorted(choices)}


def test_label_studios_sdk_accepts_the_tasks_and_their_predictions():
    sdk = pytest.importorskip("label_studio_sdk.label_interface")
    names = ['R&D <"new">', "billing"]
    library.Tagger("svm").fit(["parcel", "invoice"] * 3, names * 3).save("m.cflda")
    cflda("pick", "m.cflda", NEW_TICKETS, "-o", "tasks.json", "--labelling-config", "c.xml")
    interface = sdk.LabelInterface(Path("c.xml").read_text())
    interface.validate()
    tasks = json.loads(Path("tasks.json").read_text())
    # In release 2.1.6, `validate_task` has a bug that any task with predictions meets.
    assert all(interface.validate_task({"data": task["data"]}) for task in tasks)
    assert all(interface.validate_prediction(task["predictions"][0]) for task in tasks)
    empty = tasks[0]["predictions"][0] | {"result": []}
    assert interface.validate_prediction(empty)
    wrong = next(t["predictions"][0] for t in tasks if t["predictions"][0]["result"])
    wrong["result"][0]["value"]["choices"] = ["no such label"]
    assert not interface.validate_prediction(wrong)


def test_outputs_that_are_refused(model):
    assert "plain CSV" in refusal("pick", model, NEW_TICKETS, "-o", "picks.xlsx")
    assert "also an input" in refusal("pick", model, NEW_TICKETS, "-o", NEW_TICKETS)
    assert "another place" in refusal("pick", model, NEW_TICKETS, "--labelling-config", "-")


def test_kept_columns_follow_the_suggestions_and_are_never_read_as_answers(model):
    row = {"text": "my parcel is late", "url": "=x", "Labels": ["old"], "n": 7}
    pool = write_jsonl(Path("pool.jsonl"), [row])
    keep = ["--keep-column", "url", "--keep-column", "Labels", "--keep-column", "n"]
    header, cells = csv.reader(cflda("pick", model, pool, *keep).out.splitlines())
    assert header[3:] == ["suggested", "url", "input_Labels", "n"]
    assert cells[4:] == ["'=x", '["old"]', "7"]
    with Path("picks.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, [*cells[:2], "app", *cells[3:]]])
    assert labels_of("picks.csv") == {row["text"]: ["app"]}
    [task] = json.loads(cflda("pick", model, pool, *keep, "--label-studio").out)
    kept = {"url": "=x", "input_Labels": ["old"], "n": 7}
    assert task["data"] == {"text": row["text"], "pool_id": 1, **kept}
    assert "nowhere" in refusal("pick", model, pool, "--keep-column", "nowhere")


def test_label_studios_scores_lie_from_0_to_1_in_the_models_order():
    (tagger := sample_tagger("svm")).save("m.cflda")
    texts = ["parcel courier delivery tracking", "late parcel", "app crashes", "charged twice"]
    pool = write_jsonl(Path("pool.jsonl"), [{"text": text} for text in texts])
    tasks = json.loads(cflda("pick", "m.cflda", pool, "--label-studio").out)
    scores = [task["predictions"][0]["score"] for task in tasks]
    raw = [max(tags.values()) for tags in tagger.tag([task["data"]["text"] for task in tasks])]
    assert max(raw) > 1
    assert all(0 <= score <= 1 for score in scores)
    assert sorted(raw) == [score for _, score in sorted(zip(scores, raw, strict=True))]
