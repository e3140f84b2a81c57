"""How long a user waits on Reuters: beside the last release, and fastText for one story."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import corpora, peers, release
from benchmarks.harness import Row, timed
from benchmarks.tables import Table
from benchmarks.text_peers import fasttext_lines, fasttext_text, fit_fasttext

RELEASE = "b67f505"
STORIES, TURNS, STARTS = 1000, 15, 3


def measure(rounds: int) -> Iterator[Row]:
    """One thread each. The first answer is that of a new process, with its kernels compiled."""
    if not (folder := corpora.folder("reuters")) or not release.unpack_release(RELEASE):
        return
    train, test = corpora.parts("reuters")
    stories = [text for text in test.texts if text][:STORIES]
    worker = [sys.executable, Path(__file__).with_name("latency_worker.py"), folder]
    given = json.dumps({"stories": stories, "few": _three_examples_a_label()})
    line = json.dumps({"text": stories[0]}) + "\n"
    peer = peers.available("fasttext") and fit_fasttext(
        fasttext_lines(train), loss="ova", epoch=25, lr=0.5
    )
    with TemporaryDirectory() as work:
        models = {name: Path(work, f"{name}.cflda") for name in (RELEASE, "now")}
        options = {name: {"env": release.environment(name), "text": True} for name in models}
        for _ in range(rounds):
            rows = {}
            for name, model in models.items():
                row = subprocess.check_output([*worker, model], input=given, **options[name])
                predict = [sys.executable, "-m", "cflda", "predict", model, "-"]
                waits = [_first_answer(predict, line, options[name]) for _ in range(STARTS)]
                rows[name] = {"contender": name, **json.loads(row), "first_answer_s": median(waits)}
            for name, seconds in _single_stories(models, options, stories).items():
                yield rows[name] | {"story_ms": 1000 * seconds}
            if peer:
                yield {"contender": "fastText", "story_ms": 1000 * _fasttexts_time(peer, stories)}


def _fasttexts_time(peer: Any, stories: list[str]) -> float:
    def tag(text: str) -> object:
        return peer.f.predict(fasttext_text(text), 90, 0.5, "strict")

    return median(timed(tag, story)[1] for story in stories * TURNS)


def _single_stories(models: dict, options: dict, stories: list[str]) -> dict[str, float]:
    """Both stay loaded and take short turns, since the machine's speed changes within seconds."""
    worker = [sys.executable, Path(__file__).with_name("story_worker.py")]
    pipes, times = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}, {n: [] for n in models}
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(subprocess.Popen([*worker, model], **pipes, **options[name]))
            for name, model in models.items()
        }
        for _ in range(TURNS):
            for name, process in workers.items():
                print(json.dumps(stories), file=process.stdin, flush=True)
                times[name].append(float(process.stdout.readline()))
    return {name: median(own) for name, own in times.items()}


def _three_examples_a_label() -> list | None:
    """Of banking77: texts and their labels, and the same for its test part."""
    if not corpora.folder("banking77"):
        return None
    train, test = corpora.parts("banking77")
    few = train.take(np.sort([row for own in train.Y.T.tolil().rows for row in own[:3]]))
    return [[part.texts, corpora.label_sets(part)] for part in (few, test)]


def _first_answer(command: list, line: str, options: dict) -> float:
    """Seconds until the first line of output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as run:
        with run.stdin:
            run.stdin.write(line)
        json.loads(run.stdout.readline())
        return time.perf_counter() - start


def table(rows: pd.DataFrame) -> Table:
    """The median of each contender's rounds. The release is only in the records."""
    ours = rows[rows.contender != RELEASE].replace({"contender": {"now": "cflda"}})
    medians = ours.groupby("contender", sort=False).median()
    measures = {
        "One story, ms": ("story_ms", ".2f"),
        "The command's first answer, s": ("first_answer_s", ".2f"),
        "Training, s": ("fit_s", ".1f"),
        "Training and tagging, s": ("seconds", ".1f"),
        "Micro-F1": ("micro_f1", ".3f"),
        "Three examples a label of banking77: training, s": ("few_s", ".2f"),
        "Its Micro-F1": ("few_micro_f1", ".3f"),
    }
    lines: Table = [["Reuters", *medians.index]]
    for title, (key, form) in measures.items():
        if key in medians:
            lines.append([title, *("–" if np.isnan(x) else format(x, form) for x in medians[key])])
    return lines
