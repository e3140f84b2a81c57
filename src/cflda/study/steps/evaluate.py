"""Turning a data set's stored scores into F1 under each cutoff, and the ranking measures."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cflda.atomic import write_text
from cflda.study.jobs.job import run_job
from cflda.study.plan.measures import METRICS
from cflda.study.steps.measures import Truth
from cflda.study.steps.store import read_corpus, read_splits, unstacked

KEYS = ("dataset", "method", "variant", "eta", "split", "cutoff")
COLUMNS = (*KEYS, "headline", *METRICS)
_RESULTS = ("scores", "decisions")


def evaluate(
    corpus: Path,
    splits: Path,
    runs: list[Path],
    cells: list[Any],
    measures: dict[str, Any],
    output: Path,
) -> None:
    """Write rows for each cell: [method, variant, eta, headline, run, position in its grid].

    The further `measures` get a column each, and so does what a search chose, if there is one.
    """
    Y, parts = read_corpus(corpus).Y, read_splits(splits)
    truths = [Truth.of(Y, split) for split in parts]
    paths = {path.stem: path for path in runs}
    rows = []
    for method, variant, eta, headline, run, position in cells:
        with np.load(paths[run]) as stored:
            results = [unstacked(stored[f"{kind}_{position}"], parts) for kind in _RESULTS]
            chosen = stored.get("chosen", [])
        for index, (truth, scores, decisions) in enumerate(zip(truths, *results, strict=True)):
            native = decisions if headline == "native" else None
            for cutoff, figures in truth.measure(scores, native, measures):
                key = (corpus.stem, method, variant, eta, index, cutoff, int(cutoff == headline))
                row = dict(zip((*KEYS, "headline"), key, strict=True))
                row |= {metric: f"{figures[metric]:.6f}" for metric in METRICS}
                row |= {metric: f"{figures[metric]:.9g}" for metric in measures}
                rows.append(row | ({"chosen": chosen[index]} if len(chosen) else {}))
    write_records(output, COLUMNS, rows)


def write_records(path: Path, columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> None:
    """With these columns, and any others that some row has."""
    every = list(dict.fromkeys([*columns, *(column for row in rows for column in row)]))
    write_csv(path, every, ([row.get(column, "") for column in every] for row in rows))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table atomically, with the same line ends everywhere."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    write_text(path, text.getvalue())


if __name__ == "__main__":
    run_job("evaluate", evaluate)
