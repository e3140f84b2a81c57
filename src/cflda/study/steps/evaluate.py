"""Turning a data set's stored scores into F1 under each cutoff."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.atomic import write_text
from cflda.metrics import cutoffs, f1
from cflda.study.job import run_job
from cflda.study.store import Split, read_corpus, read_splits

KEYS = ("dataset", "method", "variant", "eta", "split", "cutoff")
METRICS = ("micro_f1", "macro_f1", "macro_f1_mulan", "rare_macro_f1", "frequent_macro_f1")
COLUMNS = (*KEYS, "headline", *METRICS)


def evaluate(corpus: Path, splits: Path, runs: list[Path], cells: list[Any], output: Path) -> None:
    """Write rows for each cell: [method, variant, eta, headline, run, position in its grid]."""
    Y, parts = read_corpus(corpus).Y, read_splits(splits)
    paths = {path.stem: path for path in runs}
    rows = []
    for method, variant, eta, headline, run, position in cells:
        with np.load(paths[run]) as stored:
            results = stored[f"scores_{position}"], stored[f"decisions_{position}"]
        for index, (part, scores, decisions) in enumerate(zip(parts, *results, strict=True)):
            native = decisions if headline == "native" else None
            for cutoff, figures in measure(Y, part, scores, native):
                key = (corpus.stem, method, variant, eta, index, cutoff)
                rows.append((*key, int(cutoff == headline), *(f"{x:.6f}" for x in figures)))
    write_csv(output, COLUMNS, rows)


def measure(
    Y: csr_matrix, split: Split, scores: np.ndarray, native: np.ndarray | None
) -> Iterator[tuple[str, tuple[float, ...]]]:
    """Yield each cutoff with its METRICS."""
    train, true = Y[split[0]], Y[split[1]].toarray().astype(bool)
    label_sets = {} if native is None else {"native": native}
    label_sets["proportional"] = cutoffs.proportional(scores, train)
    label_sets["top-k"] = cutoffs.top_k(scores, max(int(train.nnz / train.shape[0] + 0.5), 1))
    label_sets["true-count"] = cutoffs.true_count(scores, true)

    by_frequency = np.argsort(train.getnnz(axis=0), kind="stable")
    half = len(by_frequency) // 2
    rare, frequent = by_frequency[: max(half, 1)], by_frequency[half:]
    for cutoff, predicted in label_sets.items():
        each = f1.label_f1(true, predicted)
        micro, mulan = f1.micro_f1(true, predicted), f1.macro_f1(true, predicted, empty=1.0)
        yield cutoff, (micro, each.mean(), mulan, each[rare].mean(), each[frequent].mean())


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table atomically, with the same line ends everywhere."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    write_text(path, text.getvalue())


if __name__ == "__main__":
    run_job("evaluate", evaluate)
