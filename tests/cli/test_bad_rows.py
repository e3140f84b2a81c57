"""`predict --on-error report` and `--keep-column`."""

import csv
import datetime
import io
import json
import subprocess
import threading
from pathlib import Path
from subprocess import PIPE

import pytest
from support.command import PROGRAM, attempt, cflda, refusal, sample_tagger, write_jsonl

from cflda import DataFile, Tagger
from cflda.cli import rows
from cflda.formats import limits

GOOD = json.dumps({"text": "late parcel"})
BAD = {
    '{"text": oops}': "not valid",
    "17": "must be an object",
    '{"txt": "a"}': "has no 'text'",
    '{"text": {"a": 1}}': "must be a string",
}
REPORT = ("--on-error", "report")


def places(records):
    """A good row's number, and a bad row's line as a negative one."""
    return [-record["line"] if "error" in record else record["id"] for record in records]


@pytest.mark.parametrize("n_good", [3, 1100])
def test_each_bad_row_gets_a_record_in_its_place(model, n_good):
    lines = [GOOD, *BAD, *[GOOD] * n_good, *BAD, GOOD, *BAD]
    Path("in.jsonl").write_text("\n".join(lines))
    assert "line 2" in refusal("predict", model, "in.jsonl", "-o", "out")
    assert not Path("out").exists()
    outcome = attempt("predict", model, "in.jsonl", "-o", "out", *REPORT)
    assert (outcome.status, outcome.err.count("12 rows couldn't be read")) == (3, 1)
    assert "no word" not in outcome.err
    records = list(map(json.loads, Path("out").read_text().splitlines()))
    assert places(records) == [n if line == GOOD else -n for n, line in enumerate(lines, 1)]
    for line, record in zip(lines, records, strict=True):
        assert record["labels"] == ["delivery"] if line == GOOD else BAD[line] in record["error"]


def test_training_passes_over_the_rows_that_it_reports():
    write_jsonl(Path("in.jsonl"), [{"text": "a", "labels": "x"}, 17, {"text": "b", "labels": "y"}])
    faults = []
    tagger = Tagger("l-lda").fit(DataFile("in.jsonl", on_bad_row=faults.append))
    assert (tagger.card["documents"], [fault.line for fault in faults]) == (2, [2])


def test_with_no_bad_row_nothing_changes(model):
    Path("in.jsonl").write_text(GOOD)
    assert cflda("predict", model, "in.jsonl", *REPORT) == cflda("predict", model, "in.jsonl")


def test_several_files_keep_their_order(model):
    Path("a.jsonl").write_text(f"{GOOD}\n{GOOD}\n{{bad}}\n")
    Path("b.csv").write_text("text,n\nlate,1,2\nlate parcel,1\nlost parcel,1\nlate,1,2\n")
    records = attempt("predict", model, "a.jsonl", "b.csv", *REPORT).records
    assert places(records) == [1, 2, -3, -2, 5, 6, -5]
    assert [r["file"] for r in records if "error" in r] == ["a.jsonl", "b.csv", "b.csv"]


def test_a_table_goes_on_after_a_bad_line_but_not_after_an_open_quote(model):
    start = 'id,text,labels\nA,=late parcel,x\nB,one, too many,x\nC,"so" late,x\nD,my invoice,y\n'
    Path("in.csv").write_text(start)
    keep = "--keep-column", "text", "--keep-column", "labels"
    outcome = attempt("predict", model, "in.csv", "--csv", *REPORT, *keep)
    table = list(csv.DictReader(io.StringIO(outcome.out)))
    assert [(r["id"], r["text"], r["input_labels"], r["error"][:15]) for r in table] == [
        ("A", "'=late parcel", "x", ""),
        ("", "", "", "in.csv, line 3:"),
        ("", "", "", "in.csv, line 4:"),
        ("D", "my invoice", "y", ""),
    ]
    Path("in.csv").write_text(start + 'E,"late,x\nF,late,x\n')
    assert "line 6" in refusal("predict", model, "in.csv", "-o", "out", *REPORT)


def test_a_text_with_too_many_tokens_costs_only_its_own_row(model, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOKENS", 8)
    monkeypatch.setattr(rows, "SURELY_SHORT", 2)
    data = write_jsonl(Path("in.jsonl"), ({"text": "late " * n} for n in (2, 9, 8)))
    assert places(attempt("predict", model, data, *REPORT).records) == [1, -2, 3]


def test_a_live_client_gets_every_answer_before_it_sends_more(model):
    bursts = [['{"text": oops}'], *([GOOD, bad, bad] for bad in BAD), ["17"], [GOOD]]
    command, records = [*PROGRAM, "predict", model, "-", *REPORT], []
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        try:
            for lines in bursts:
                process.stdin.write("".join(f"{line}\n" for line in lines))
                process.stdin.flush()
                records += [json.loads(process.stdout.readline()) for _ in lines]
            process.stdin.close()
            assert process.wait() == 3
        finally:
            watchdog.cancel()
    sent = [line for lines in bursts for line in lines]
    assert places(records) == [n if line == GOOD else -n for n, line in enumerate(sent, 1)]


def test_kept_cells_keep_their_values(model):
    pa, parquet = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))
    cells = {"day": [datetime.date(2024, 2, 29)], "n": [float("nan")], "to": [[{"k": 1}]]}
    parquet.write_table(pa.table({"text": ["late parcel"], **cells}), "in.parquet")
    keep = [f"--keep-column={name}" for name in cells]
    [record] = cflda("predict", model, "in.parquet", *keep).records
    assert [record[name] for name in cells] == ["2024-02-29", None, [{"k": 1}]]
    assert record["labels"] == list(sample_tagger("l-lda").tag(["late parcel"])[0])
    row = cflda("predict", model, "in.parquet", "--csv", *keep).out.splitlines()[1]
    assert row.endswith(',"2024-02-29","","[{""k"": 1}]"')
    assert "'month'" in refusal("predict", model, "in.parquet", "--keep-column", "month")


def test_plain_text_has_only_its_text_to_keep(model):
    Path("in.txt").write_text("My parcel is late\n")
    [record] = cflda("predict", model, "in.txt", "--keep-column", "text").records
    assert record["text"] == "My parcel is late"
    assert "no column to keep" in refusal("predict", model, "in.txt", "--keep-column", "day")
