"""Rounds of labelling and correcting, beside a file whose columns must be named."""

import csv
import gzip
import os
from pathlib import Path

import pytest
from support.command import TICKETS, attempt, cflda, read_sample, refusal

from cflda import Tagger

TEXT_COLUMNS = ["vulnerabilityName", "shortDescription"]
NAMED = ["--text-column", TEXT_COLUMNS[0], "--text-column", TEXT_COLUMNS[1]]
NAMED += ["--label-column", "cwes", "--id-column", "cveID"]


def read_rows(path):
    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(params=["generated", "vulnerabilities"])
def catalogue(request):
    """A file to train on, and a pool."""
    if request.param == "vulnerabilities":
        if "CFLDA_TEXT_DATA" not in os.environ:
            pytest.skip("CFLDA_TEXT_DATA is not set")
        folder = Path(os.environ["CFLDA_TEXT_DATA"], "vulnerabilities")
        return folder / "train.csv.gz", folder / "test.csv.gz"
    rows = [
        {
            "cveID": f"CVE-{number}",
            "vulnerabilityName": " ".join(text.split()[:3]),
            "shortDescription": text,
            "notes": f"A longer remark, which nobody should take for the text: {text[::-1]}",
            "cwes": ", ".join(labels),
        }
        for number, (text, labels) in enumerate(zip(*read_sample(), strict=True))
    ]
    return write_rows("train.csv", rows[::2]), write_rows("pool.csv", rows[1::2])


def test_train_pick_fill_in_and_train_again(catalogue):
    data, pool = catalogue
    train = ["train", *NAMED, "-m", "l-lda", "-o", "m.cflda", "--json", data]
    [first] = cflda(*train).records
    pick = ["pick", "m.cflda", pool, *NAMED, "-n", 10, "--keep-column", "cwes", "-o", "picks.csv"]
    cflda(*pick)
    picks, sources = read_rows("picks.csv"), {row["cveID"]: row for row in read_rows(pool)}
    assert all(row["cwes"] == sources[row["id"]]["cwes"] for row in picks)
    for row, answer in zip(picks, ["new-a|new-b", "new-a", "[]"], strict=False):
        row["labels ([] for none)"] = answer
    write_rows("picks.csv", picks)

    [second] = cflda(*train, "picks.csv").records
    assert second["documents"] == first["documents"] + 3
    [before], [after] = (
        cflda("info", data, *more, *NAMED, "--json").records for more in ([], ["picks.csv"])
    )
    assert after["label_counts"] == before["label_counts"] | {"new-a": 2, "new-b": 1}
    assert "--force" in refusal(*pick)
    cflda(*pick[:-1], "next.csv")
    assert not {row["id"] for row in picks[:3]} & {row["id"] for row in read_rows("next.csv")}


def test_unlabelled_texts_come_from_the_named_columns(catalogue, monkeypatch):
    data, pool = catalogue
    given = []

    def fit(_, corpus, *, unlabelled, **options):
        given.extend(unlabelled)
        raise KeyboardInterrupt

    monkeypatch.setattr(Tagger, "fit", fit)
    attempt("train", data, *NAMED, "--unlabelled", pool, "-o", "m.cflda")
    expected = [" ".join(row[name] for name in TEXT_COLUMNS) for row in read_rows(pool)]
    assert [text.split() for text in given] == [text.split() for text in expected]


def test_a_question_about_unlabelled_texts_has_an_answer_that_works(tmp_path):
    texts = read_sample()[0]
    rows = [{"a": text, "b": other} for text, other in zip(texts, texts[::-1], strict=True)]
    pool = write_rows(tmp_path / "pool.csv", rows)
    command = ["train", TICKETS, "--unlabelled", pool, "-o", tmp_path / "m.cflda"]
    assert "don't reach --unlabelled: save its texts as a CSV" in refusal(*command)
    write_rows(pool, [{"text": text} for text in texts])
    cflda(*command)


def test_tags_with_a_kept_column_are_replaced_by_tags_without(catalogue):
    data, pool = catalogue
    cflda("train", data, *NAMED, "-m", "l-lda", "-o", "m.cflda")
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("a late parcel")
    for texts, column in [(pool, "notes"), ("texts", "text")]:
        cflda("predict", "m.cflda", texts, "-o", "tags.csv", "--keep-column", column)
        cflda("predict", "m.cflda", texts, "-o", "tags.csv")
        assert list(read_rows("tags.csv")[0]) == ["id", "labels", "scores"]


def test_corrections_add_up():
    rows = read_rows(TICKETS)
    write_rows("a.csv", [rows[0] | {"labels": "first"}])
    write_rows("b.csv", [rows[1] | {"labels": "second"}])
    both = ["--corrections", "a.csv", "--corrections", "b.csv"]
    [info] = cflda("info", TICKETS, *both, "--json").records
    assert [row["labels"] for row in info["first_documents"][:2]] == [["first"], ["second"]]
    assert "also an input" in refusal("train", TICKETS, *both, "-o", "a.csv", "--force")
