import csv
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.command import (
    LABELS,
    ROOT,
    TICKETS,
    cflda,
    read_sample,
    refusal,
    sample_tagger,
    write_jsonl,
)

from cflda import Tagger, load_corpus

TEXTS, TRUE = read_sample()
CHANGED = [row for row, own in enumerate(TRUE) if len(own) == 1][::12]
NOISY = [[LABELS[LABELS.index(own[0]) - 3]] if n in CHANGED else own for n, own in enumerate(TRUE)]
SCRIPT = "=1+1<script>alert(1)</script>\x1b[2J"


@pytest.mark.parametrize("name", ["fused", "svm", "chi-lda"])
def test_changed_training_labels_make_up_the_suspects(name):
    tagger = Tagger(name, random_state=0).fit(TEXTS, NOISY)
    review = tagger.review(TEXTS, NOISY)
    assert (review.training_documents, review.new_documents, review.mistakes) == (120, 0, [])
    found = [suspect for suspect in review.suspects if suspect.id - 1 in CHANGED]
    assert len(found) >= len(CHANGED) / 2
    assert len(found) > len(review.suspects) / 2
    assert all(list(suspect.doubted) == NOISY[suspect.id - 1] for suspect in found)


def test_new_documents_give_mistakes_and_confusions_beside_the_suspects():
    Tagger(random_state=0).fit(TEXTS, TRUE).save("m")
    rows = [
        {"id": f"n{n}", "text": f"The courier lost my parcel {word}", "labels": ["app"]}
        for n, word in enumerate(["today", "again", "twice"])
    ]
    new = write_jsonl(Path("new.jsonl"), rows)
    [review] = cflda("review", "m", TICKETS, new, "--json").records
    assert (review["training_documents"], review["new_documents"]) == (120, 3)
    assert {mistake["id"] for mistake in review["mistakes"]} == {"n0", "n1", "n2"}
    assert {"parcel", "courier"} <= set(review["mistakes"][0]["words"]["delivery"])
    assert [review["confusions"][0][key] for key in ("label", "given")] == ["app", "delivery"]
    assert all(suspect["id"][0] == "T" for suspect in review["suspects"])
    assert "app taken for delivery: 3 documents" in cflda("review", "m", new).out


@pytest.mark.parametrize("flags", [[], ["--training"]])
def test_a_part_of_the_training_set_is_not_accused(flags):
    sample_tagger("fused").save("m")
    rows = [{"text": text, "labels": own} for text, own in zip(TEXTS, NOISY, strict=True)]
    outcome = cflda("review", "m", write_jsonl(Path("d.jsonl"), rows[:20]), "--json", *flags)
    [review] = outcome.records
    assert "Only 20 of the model's 120 training texts" in outcome.err
    assert (review["training_documents"], review["suspects"], review["mistakes"]) == (20, [], [])


def test_a_model_of_the_first_release_has_to_be_told():
    old = ROOT / "tests/storage/version_1/fused.cflda"
    assert "give --training" in cflda("review", old, TICKETS, "--json").err
    assert cflda("review", old, TICKETS, "--json", "--training").records[0]["suspects"]


def test_users_text_stays_text_and_the_table_reads_as_data():
    rows = [{"id": SCRIPT, "text": f"{SCRIPT} the courier lost my parcel", "labels": [SCRIPT]}]
    Tagger(random_state=0).fit(TEXTS, TRUE).save("m")
    data = write_jsonl(Path("d.jsonl"), rows)
    cflda("review", "m", data, "--html", "r.html", "--csv", "r.csv")
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(page := Path("r.html").read_text())
    assert "mark" in tags
    assert "script" not in tags
    assert "\x1b" not in page + re.sub(r"\x1b\[[\d;]*m", "", cflda("review", "m", data).out)
    with Path("r.csv").open(newline="") as file:
        [row] = csv.DictReader(file)
    assert all(row[key].startswith("'=1+1") for key in ("id", "text", "labels"))
    assert row["suggested"] == "delivery"
    assert load_corpus("r.csv").Y.shape == (1, 1)
    assert "also an input" in refusal("review", "m", data, "--csv", data)
    assert "another place" in refusal("review", "m", data, "--csv", "-", "--json")


def test_the_table_spells_out_that_a_document_has_no_label(model):
    data = write_jsonl(Path("d.jsonl"), [{"text": "the courier lost my parcel", "labels": []}])
    assert "[] for no label" in cflda("review", model, data, "--csv", "r.csv").err
    with Path("r.csv").open(newline="") as file:
        assert [row["labels"] for row in csv.DictReader(file)] == ["[]"]


def test_an_untouched_table_corrects_nothing(model):
    rows = [
        {"text": "the courier lost my parcel", "labels": []},
        {"text": "refund my invoice", "labels": ["app"]},
    ]
    data = write_jsonl(Path("d.jsonl"), rows)
    cflda("review", model, data, "--csv", "r.csv")
    corrected = cflda("info", data, "--corrections", "r.csv", "--json")
    assert "0 changed" in corrected.err
    assert corrected.out == cflda("info", data, "--json").out


def test_clean_labels_are_left_in_peace():
    review = sample_tagger("fused").review(TEXTS, TRUE)
    assert len(review.suspects) <= 10
    assert not review.unjudged_labels


def test_labels_with_too_few_documents_are_named_and_not_doubted():
    labels = [[f"rare{n // 2}"] if n < 40 else own for n, own in enumerate(TRUE)]
    Tagger(random_state=0).fit(TEXTS, labels).save("m")
    rows = [{"text": text, "labels": own} for text, own in zip(TEXTS, labels, strict=True)]
    data = write_jsonl(Path("d.jsonl"), rows)
    [review] = cflda("review", "m", data, "--json").records
    assert {f"rare{n}" for n in range(20)} <= set(review["unjudged_labels"])
    assert all(suspect["id"] > 40 for suspect in review["suspects"])
    assert "too few examples to judge" in cflda("review", "m", data).out


def test_a_suspects_reasons_are_from_a_model_that_never_saw_it():
    texts = [*TEXTS, "Zyxwv: the courier lost my parcel, and the tracking has stopped"]
    tagger = Tagger(random_state=0).fit(texts, labels := [*TRUE, ["app"]])
    assert "zyxwv" in tagger.explain(texts[-1:], why_not=["app"])[0].words["app"]
    [suspect] = [each for each in tagger.review(texts, labels).suspects if each.id == len(texts)]
    why = suspect.explanation
    assert "zyxwv" not in {*why.words["app"], *why.against["delivery"]}
    assert why.tags == suspect.doubted | suspect.lacking
