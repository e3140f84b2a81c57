"""Running the command within the tests' own process, and the sample that it runs on."""

import csv
import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import cflda as library
from cflda.cli import run

ROOT = Path(__file__).parents[2]
TICKETS = ROOT / "examples" / "tickets.csv"
NEW_TICKETS = ROOT / "examples" / "new-tickets.csv"
LABELS = ["account", "app", "billing", "delivery", "quality", "returns"]
PROGRAM = [sys.executable, "-m", "cflda"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def attempt(*arguments, stdin=b"", terminal=False):
    out, err = (Terminal(), Terminal()) if terminal else (io.StringIO(), io.StringIO())
    source = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", source):
        status = run([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def cflda(*arguments, **how):
    """Run a command line that must succeed."""
    outcome = attempt(*arguments, **how)
    assert outcome.status == 0, outcome.err
    return outcome


def refusal(*arguments, **how):
    """Run a command line that must fail with a short message, and return that."""
    outcome = attempt(*arguments, **how)
    lines = [line for line in outcome.err.splitlines() if not line.startswith("Note: ")]
    assert outcome.status in (1, 2)
    assert 1 <= len(lines) <= 2
    assert lines[0].startswith("Error: ")
    return lines[0]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_sample(path=TICKETS):
    """The texts and their labels, read without cflda."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row.get("labels", "").split(";") for row in rows]


@cache
def sample_tagger(name):
    """The named model, trained on the sample once for all tests. Don't change it."""
    return library.Tagger(name, random_state=0).fit(*read_sample())
