"""A simulated user at the labelling page, and `review` on labels that were made wrong."""

import csv
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import requests

import cflda
from benchmarks import corpora
from benchmarks.data import ROOT
from benchmarks.harness import Row, timed
from benchmarks.tables import Table
from cflda.features.sentences import encoding

# Far quicker than a person, so the picks come from a model that lags by more answers.
SECONDS_AN_ANSWER = 0.15
SAVED_AT = (500, 1000)
WRONG_SHARE, DRAWS = 0.05, 3


def measure(rounds: int) -> Iterator[Row]:
    """From banking77's names. Its training part is the pool, and gives the answers."""
    if corpora.folder("banking77"):
        for seed in range(rounds):
            with TemporaryDirectory() as folder:
                yield from simulate(*corpora.parts("banking77"), seed, Path(folder))


def simulate(pool: cflda.Corpus, test: cflda.Corpus, seed: int, folder: Path) -> Iterator[Row]:
    """A row for each model that the page's button saves. A wait is that for the next text."""
    truth, waits, n_training = corpora.label_sets(pool), [], 0
    with (folder / "pool.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(pool.texts)])
    (folder / "names.txt").write_text("\n".join(["label", *pool.labels]))
    with _page(folder, seed) as ask:
        while ask("progress")["learned_from"] is None:
            time.sleep(0.2)
        text = ask("text")["text"]
        for n_answers in range(1, SAVED_AT[-1] + 1):
            time.sleep(SECONDS_AN_ANSWER)
            given = {"key": text["key"], "labels": truth[int(text["id"])]}
            state, seconds = timed(ask, "answer", given | {"replaces": text["answer"]})
            text, progress = state["text"], ask("progress")
            waits.append(seconds)
            n_training += progress["is_training"]
            if n_answers in SAVED_AT:
                ask("save", {})
                progress = ask("progress")
                with encoding(cached=True):
                    score = cflda.Tagger.load(folder / "answers.cflda").evaluate(test)
                yield {
                    "seed": seed,
                    "answers": n_answers,
                    "accuracy": score.precision_at["1"],
                    "random": progress["random"],
                    **{f"curve_{end}": progress["curve"][-1][end] for end in ("low", "high")},
                    "seconds": np.quantile(waits, 0.95),
                    "while_training": n_training / n_answers,
                }


@contextmanager
def _page(folder: Path, seed: int) -> Iterator[Callable[..., Any]]:
    command = [sys.executable, "-m", "cflda", "label", folder / "pool.csv", "--port", "0"]
    command += ["--work", folder / "answers.db", "--descriptions", folder / "names.txt"]
    command += ["--encoder", "minilm", "--seed", str(seed)]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as page,
        requests.Session() as web,
    ):
        address = next(line for line in page.stderr if "http" in line).split()[2].rstrip(".")
        web.trust_env = False

        def ask(route: str, body: dict | None = None) -> Any:
            reply = web.request(
                "GET" if body is None else "POST", f"{address}/api/{route}", json=body
            )
            reply.raise_for_status()
            return reply.json()

        try:
            yield ask
        finally:
            page.terminate()


def table(rows: pd.DataFrame) -> Table:
    """Each seed's figures."""
    header = ["Answers", "Test accuracy", "The page's interval", "Random texts", "Wait, ms"]
    lines: Table = [header]
    for n_answers, own in rows.groupby("answers"):
        runs = list(own.itertuples())
        cells = [
            [f"{run.accuracy:.3f}" for run in runs],
            [f"{run.curve_low:.2f}–{run.curve_high:.2f}" for run in runs],
            [f"{own.random.min()}"],
            [f"{1000 * own.seconds.max():.0f}"],
        ]
        lines.append([f"{n_answers:,}", *map(", ".join, cells)])
    return lines


def measure_review(_: int) -> Iterator[Row]:
    """In a twentieth of the documents, one label is swapped for another at random."""
    for name in filter(corpora.folder, ("banking77", "nlupp-banking")):
        train, _ = corpora.parts(name)
        for seed in range(DRAWS):
            yield _reviewed(name, train, WRONG_SHARE, seed)
    yield _reviewed("the sample of tickets", cflda.load_corpus(ROOT / "examples/tickets.csv"))
    if corpora.folder("archaeology"):
        yield _reviewed("archaeology", corpora.parts("archaeology")[0].take(np.arange(100)))


def _reviewed(name: str, corpus: cflda.Corpus, share: float = 0, seed: int = 0) -> Row:
    labels, random = corpora.label_sets(corpus), np.random.default_rng(seed)
    has_any = [row for row, own in enumerate(labels) if own]
    wrong = set(random.choice(has_any, round(share * len(labels)), replace=False).tolist())
    for row in sorted(wrong):
        others = [label for label in corpus.labels if label not in labels[row]]
        labels[row][random.integers(len(labels[row]))] = others[random.integers(len(others))]
    suspects = (
        cflda.Tagger(random_state=0).fit(corpus.texts, labels).review(corpus.texts, labels).suspects
    )
    found = sum(suspect.id - 1 in wrong for suspect in suspects)
    sizes = {"documents": len(labels), "wrong": len(wrong), "listed": len(suspects)}
    return {"corpus": name, "draw": seed, **sizes, "found": found}


def review_table(rows: pd.DataFrame) -> Table:
    """The mean of the draws."""
    lines: Table = [["", "Documents", "Made wrong", "Listed", "Precision", "Recall"]]
    for name, r in rows.groupby("corpus", sort=False).mean().iterrows():
        shares = [f"{r.found / n:.2f}" if r.wrong else "" for n in (r.listed, r.wrong)]
        lines.append([name, *(f"{n:,.0f}" for n in (r.documents, r.wrong, r.listed)), *shares])
    return lines
