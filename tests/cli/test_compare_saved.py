"""`cflda compare` on model files."""

import csv
from pathlib import Path

import pytest
from support.command import TICKETS, attempt, cflda, read_sample, refusal, write_jsonl

import cflda as library


@pytest.fixture(autouse=True)
def _files(_empty_folder):
    texts, labels = read_sample()
    for name, own in (("good", labels[:80]), ("bad", labels[1:81])):
        library.Tagger("svm", random_state=0).fit(texts[:80], own).save(f"{name}.cflda")
    rows = zip(texts[80:], labels[80:], strict=True)
    write_jsonl(Path("test.jsonl"), [{"text": f"=\x1b[31m{t}", "labels": own} for t, own in rows])


def compare(models, *options):
    return attempt("compare", "test.jsonl", "--models", models, *options)


def test_the_exit_status_says_whether_a_later_model_is_worse():
    assert compare("good.cflda,bad.cflda").status == 0
    assert compare("bad.cflda,good.cflda", "--fail-if-worse").status == 0
    assert compare("good.cflda,good.cflda", "--fail-if-worse").status == 0
    outcome = compare("good.cflda,good.cflda,bad.cflda", "--fail-if-worse")
    assert outcome.status == 4
    assert "bad.cflda (3) against good.cflda (1) on 40 documents: worse." in outcome.out
    assert "\x1b" not in outcome.out


def test_the_json_has_evaluates_scores_and_the_table_keeps_text_as_text():
    [found] = compare("good.cflda,bad.cflda", "--json", "--csv", "changes.csv").records
    for name, own in found["models"].items():
        [alone] = cflda("evaluate", name, "test.jsonl", "--json").records
        assert [own["micro_f1"], own["macro_f1"]] == pytest.approx(
            [alone["micro_f1"], alone["macro_f1"]]
        )
    with Path("changes.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    changed = found["differences"]["bad.cflda"]["changed"]
    assert [row["text"] for row in rows] == [f"'{each['text']}" for each in changed] != []


def test_training_documents_get_a_warning():
    said = cflda("compare", TICKETS, "--models", "good.cflda,bad.cflda").err
    assert said.count("was trained on 80 of these 120") == 2
    assert len(set(said.splitlines())) == len(said.splitlines())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["good.cflda"], "two or more"),
        (["good.cflda,svm"], "two or more"),
        (["good.cflda,gone.cflda"], "gone.cflda"),
        (["good.cflda,bad.cflda", "--splits", "3"], "take no options"),
        (["svm,l-lda", "--fail-if-worse"], "for model files"),
    ],
)
def test_what_is_refused(options, cause):
    assert cause in refusal("compare", "test.jsonl", "--models", *options)
