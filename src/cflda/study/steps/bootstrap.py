"""Paired differences in F1 on a fixed split, with their uncertainty over the test documents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.study.jobs.job import run_job
from cflda.study.report.evidence.gather import write_part
from cflda.study.steps.measures import Truth
from cflda.study.steps.store import read_corpus, read_split

RESAMPLES = 4000
CELLS_PER_BLOCK = 2**22
METRICS = ("micro_f1", "macro_f1")


def paired_bootstrap(
    truth: np.ndarray, a: np.ndarray, b: np.ndarray, seed: int, resamples: int = RESAMPLES
) -> dict[str, dict[str, float]]:
    """For each metric, a's F1 less b's, its 95% interval and a two-sided p.

    Both methods are scored on the same resamples of the documents. A resample can't turn round the
    one document of a rare label, which makes Macro-F1 look surer than it is. So that metric's p is
    at least that of a test in which documents swap their two predictions at random.
    """
    n = len(truth)
    # Each has a document's hits by label, and then its true plus its given labels.
    ours, theirs = (
        csr_matrix(np.hstack([truth & x, truth * 1.0 + x]), dtype=float) for x in (a, b)
    )
    observed = (_f1(np.ones((1, n)) @ ours) - _f1(np.ones((1, n)) @ theirs))[:, 0]
    random, resampled, swapped = np.random.default_rng(seed), [], []
    for size in _blocks(resamples, max(CELLS_PER_BLOCK // max(n, ours.shape[1]), 1)):
        times = random.multinomial(n, np.full(n, 1 / n), size)
        resampled.append(_f1(times @ ours) - _f1(times @ theirs))
        moved = (random.random((size, n)) < 0.5) @ (theirs - ours)
        swapped.append(_f1(np.ones(n) @ ours + moved) - _f1(np.ones(n) @ theirs - moved))
    errors = np.hstack(resampled)
    errors -= errors.mean(axis=1, keepdims=True)

    def p(null: np.ndarray, difference: float) -> float:
        return (1 + np.sum(np.abs(null) >= abs(difference) - 1e-12)) / (1 + resamples)

    floors = (0.0, p(np.hstack(swapped)[1], observed[1]))
    return {
        metric: {
            "difference": difference,
            "low": difference - np.quantile(error, 0.975),
            "high": difference - np.quantile(error, 0.025),
            "p": max(p(error, difference), floor),
        }
        for metric, difference, error, floor in zip(METRICS, observed, errors, floors, strict=True)
    }


def _f1(counts: np.ndarray) -> np.ndarray:
    """Micro-F1 and Macro-F1 of each row of counts."""
    hits, sizes = np.hsplit(counts, 2)
    micro = 2 * hits.sum(axis=1) / sizes.sum(axis=1).clip(1)
    return np.array([micro, (2 * hits / sizes.clip(1)).mean(axis=1)])


def _blocks(total: int, size: int) -> Iterator[int]:
    return (min(size, total - start) for start in range(0, total, size))


def bootstrap(
    corpus: Path, splits: Path, runs: list[Path], pairs: list[Any], seed: int, output: Path
) -> None:
    """Test each pair of [run, cutoff], for `gather`."""
    truth = Truth.of(read_corpus(corpus).Y, read_split(splits, 0))
    paths = {path.stem: path for path in runs}

    def given(run: str, cutoff: str) -> np.ndarray:
        with np.load(paths[run]) as stored:
            if cutoff == "native":
                return stored["decisions_0"][0]
            return truth.label_sets(stored["scores_0"][0])[cutoff]

    rows = [
        {"better": a[0], "than": b[0], "metric": metric, **result}
        for a, b in pairs
        for metric, result in paired_bootstrap(truth.test, given(*a), given(*b), seed).items()
    ]
    write_part(output, corpus.stem, {"bootstrap": rows})


if __name__ == "__main__":
    run_job("evidence", bootstrap)
