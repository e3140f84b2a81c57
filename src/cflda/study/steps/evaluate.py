"""Turning a data set's stored scores into F1 under each cutoff, and the ranking measures."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cflda.atomic import write_text
from cflda.study.jobs.job import run_job
from cflda.study.steps.measures import METRICS, Truth
from cflda.study.steps.store import read_corpus, read_splits

KEYS = ("dataset", "method", "variant", "eta", "split", "cutoff")
COLUMNS = (*KEYS, "headline", *METRICS)


def evaluate(corpus: Path, splits: Path, runs: list[Path], cells: list[Any], output: Path) -> None:
    """Write rows for each cell: [method, variant, eta, headline, run, position in its grid]."""
    Y = read_corpus(corpus).Y
    truths = [Truth.of(Y, split) for split in read_splits(splits)]
    paths = {path.stem: path for path in runs}
    rows = []
    for method, variant, eta, headline, run, position in cells:
        with np.load(paths[run]) as stored:
            results = stored[f"scores_{position}"], stored[f"decisions_{position}"]
        for index, (truth, scores, decisions) in enumerate(zip(truths, *results, strict=True)):
            native = decisions if headline == "native" else None
            for cutoff, figures in truth.measure(scores, native):
                key = (corpus.stem, method, variant, eta, index, cutoff, int(cutoff == headline))
                rows.append((*key, *(f"{figures[metric]:.6f}" for metric in METRICS)))
    write_csv(output, COLUMNS, rows)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table atomically, with the same line ends everywhere."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    write_text(path, text.getvalue())


if __name__ == "__main__":
    run_job("evaluate", evaluate)
