import csv
import io
import json
import os
import tracemalloc
from pathlib import Path

import pytest
from support.command import (
    NEW_TICKETS,
    TICKETS,
    cflda,
    read_sample,
    refusal,
    sample_tagger,
    write_jsonl,
)

from cflda import Tagger


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_predict_gives_the_librarys_tags(model):
    records = cflda("predict", model, NEW_TICKETS).records
    assert [record["id"] for record in records] == ["N1", "N2", "N3", "N4", "N5"]
    assert records[0]["labels"] == ["delivery"]
    expected = sample_tagger("l-lda").tag(read_sample(NEW_TICKETS)[0])
    for record, tags in zip(records, expected, strict=True):
        assert record["labels"] == list(tags)
        assert record["scores"] == pytest.approx(tags, rel=1e-5)
    assert cflda("predict", model, "-", stdin=NEW_TICKETS.read_bytes()).records == records


def test_order_and_ids_hold_across_batches(model):
    rows = [{"id": 9000 - n, "text": ["parcel", "password", ""][n % 3]} for n in range(2100)]
    outcome = cflda("predict", model, write_jsonl(Path("d.jsonl"), rows), "--top-k", 1)
    records = outcome.records
    assert [record["id"] for record in records] == [row["id"] for row in rows]
    assert {record["labels"][0] for record in records[::3]} == {"delivery"}
    assert {record["labels"][0] for record in records[1::3]} == {"account"}
    assert "700 documents had no word" in outcome.err


@pytest.mark.parametrize(("top_k", "threshold"), [(2, None), (None, 0.1), (1, 0.6), (99, None)])
def test_top_k_and_threshold_cut_the_ranking(model, top_k, threshold):
    options = ["--top-k", top_k] * bool(top_k) + ["--threshold", threshold] * bool(threshold)
    whole = cflda("predict", model, NEW_TICKETS, "--top-k", 6).records
    cut = cflda("predict", model, NEW_TICKETS, *options).records
    for ranking, record in zip(whole, cut, strict=True):
        scores = ranking["scores"]
        assert list(scores.values()) == sorted(scores.values(), reverse=True)
        above = [label for label, score in scores.items() if score > (threshold or -1)]
        assert record["labels"] == above[:top_k]


def test_csv_holds_what_json_holds(model):
    records = cflda("predict", model, NEW_TICKETS, "--top-k", 2).records
    cflda("predict", model, NEW_TICKETS, "--top-k", 2, "-o", "tags.CSV")
    text = cflda("predict", model, NEW_TICKETS, "--top-k", 2, "--csv").out
    assert Path("tags.CSV").read_text() == text
    for row, record in zip(read_csv(text), records, strict=True):
        assert (row["id"], row["labels"].split("|")) == (record["id"], record["labels"])
        assert list(map(float, row["scores"].split("|"))) == list(record["scores"].values())


def test_formulas_stay_text_in_csv():
    Tagger("svm").fit(["aa", "bb"] * 3, [["=1+1"], ["@cmd"]] * 3).save("m")
    rows = [{"id": "=2+2", "text": "aa"}, {"id": "-1+1", "text": "bb"}]
    text = cflda("predict", "m", write_jsonl(Path("d.jsonl"), rows), "--csv", "--top-k", 1).out
    cells = [(row["id"], row["labels"]) for row in read_csv(text)]
    assert cells == [("'=2+2", "'=1+1"), ("'-1+1", "'@cmd")]


def test_a_label_that_holds_the_separator_makes_lists_json():
    Tagger("l-lda").fit(["aa", "bb"], [["x|y"], ["z"]]).save("m")
    [row] = read_csv(cflda("predict", "m", "-", "--csv", "--top-k", 2, stdin=b"text\naa\n").out)
    assert sorted(json.loads(row["labels"])) == ["x|y", "z"]


def test_arff_words_are_matched_by_name():
    def arff(name, words, rows):
        header = "@relation 'r: -C 2'\n@attribute pet {0,1}\n@attribute car {0,1}\n"
        header += "".join(f"@attribute {word} numeric\n" for word in words)
        Path(name).write_text(header + "@data\n" + "\n".join(rows) + "\n")

    arff("train.arff", ["cat", "van"], ["1,0,5,0", "0,1,0,5"] * 3)
    arff("new.arff", ["van", "other", "cat"], ["1,0,0,9,4", "0,1,4,9,0"])
    cflda("train", "train.arff", "-o", "m", "--model", "l-lda")
    records = cflda("explain", "m", "new.arff", "--top-k", 1, "--json").records
    assert [(r["labels"], list(r["words"][r["labels"][0]])) for r in records] == [
        (["pet"], ["cat"]),
        (["car"], ["van"]),
    ]
    assert "knows 2 of the file's 3 words" in cflda("predict", "m", "new.arff").err
    assert "trained on counts" in cflda("predict", "m", TICKETS).err
    arff("alien.arff", ["other"], ["1,0,4"])
    assert "none of the model's words" in refusal("predict", "m", "alien.arff")
    assert "counted already" in refusal("info", "new.arff", "--stop-words", "english")


def test_numbered_words_are_never_matched_with_a_texts(model):
    Path("d.svm").write_text("0 12:5\n1 50:5\n" * 3)
    cflda("train", "d.svm", "-o", "m", "--model", "l-lda")
    records = cflda("predict", "m", "d.svm", "--top-k", 1).records
    assert [record["labels"] for record in records] == [["0"], ["1"]] * 3
    assert "numbered" in refusal("predict", "m", TICKETS)
    assert "numbered" in refusal("predict", model, "d.svm")


def test_a_broken_row_leaves_the_old_output(model):
    Path("d.jsonl").write_text('{"text": "parcel"}\n' * 1500 + "{oops\n")
    Path("out").write_text("old")
    assert "line 1501" in refusal("predict", model, "d.jsonl", "-o", "out", "--force")
    assert Path("out").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["d.jsonl", "out"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(model):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        cflda("predict", model, NEW_TICKETS, "-o", "pipe")
        assert len(reader.readlines()) == 5
    assert "ordinary file" in refusal("train", TICKETS, "-o", "pipe")
    assert Path("pipe").is_fifo()


def test_memory_does_not_grow_with_the_file():
    sample_tagger("svm").save("m")

    def peak(n_documents):
        text = "my late parcel " + "-" * 400
        rows = ({"id": f"id{n}", "text": f"{text} new{n}"} for n in range(n_documents))
        data = write_jsonl(Path("d.jsonl"), rows)
        tracemalloc.start()
        try:
            cflda("predict", "m", data, "-o", "out")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(12_000) < 1.2 * peak(4_000)


@pytest.mark.parametrize("top_k", [10**30, 10**400], ids=["past int64", "past float"])
def test_any_large_top_k_gives_every_label(model, top_k):
    cflda("predict", model, NEW_TICKETS, "--top-k", top_k, "-o", "many.jsonl")
    cflda("predict", model, NEW_TICKETS, "--top-k", 6, "-o", "all.jsonl")
    assert Path("many.jsonl").read_text() == Path("all.jsonl").read_text()
