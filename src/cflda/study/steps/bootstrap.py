"""Paired differences on a fixed split, with their uncertainty over the test documents."""

from pathlib import Path
from typing import Any

import numpy as np

from cflda.metrics.bootstrap import Difference, any_bootstrap, paired_bootstrap
from cflda.study.plan.measures import F1_METRICS, LOSSES
from cflda.study.steps.measures import Outcome, Truth
from cflda.study.steps.rows import write_part
from cflda.study.steps.store import Data

# For a measure that has to be worked out afresh on each resample.
SLOW_RESAMPLES = 1000


def bootstrap(
    data: Data, runs: list[Path], pairs: list[Any], measures: dict[str, Any], output: Path
) -> None:
    """Test each [[run, cutoff], [run, cutoff], metrics], for `gather`."""
    truth = Truth.of(data.corpus.Y, data.splits[0])
    paths = {path.stem: path for path in runs}

    def outcome(run: str, cutoff: str) -> Outcome:
        with np.load(paths[run]) as stored:
            return truth.outcome(stored["scores_0"][0], stored["decisions_0"][0], cutoff)

    rows = [
        {"better": a[0], "than": b[0], "metric": metric}
        | gain(outcome(*a), outcome(*b), metric, measures.get(metric), data.seed)
        for a, b, metrics in pairs
        for metric in metrics
    ]
    write_part(output, data.name, {"bootstrap": rows})


def gain(a: Outcome, b: Outcome, metric: str, reference: str | None, seed: int) -> Difference:
    """How much better `a` is than `b`, by the test that fits the measure."""
    if metric in LOSSES:
        a, b = b, a
    if metric in F1_METRICS:
        columns, empty = a.truth.labels_of(metric), float(metric == "macro_f1_mulan")
        truth, first, second = (each[:, columns] for each in (a.truth.test, a.given, b.given))
        found = paired_bootstrap(truth, first, second, seed=seed, empty=empty)
        return found["micro_f1" if metric == "micro_f1" else "macro_f1"]
    if (ours := a.by_document(metric)) is not None:
        gains = ours - b.by_document(metric)
        return any_bootstrap(lambda rows: gains[rows].mean(), len(gains), seed)

    def difference(rows: np.ndarray) -> float:
        first, second = (each.of_documents(rows).value(metric, reference) for each in (a, b))
        return first - second

    return any_bootstrap(difference, len(a.given), seed, SLOW_RESAMPLES)
