"""Cutting stored scores at one fixed threshold on θ, the same for a model and its weighted forms.

The study's cutoffs adapt to θ's scale, and this one doesn't.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cflda.study.plan.protocols import F1S, FITTED, THRESHOLD_FROM, target_figures
from cflda.study.reconstruction.fits import f1s
from cflda.study.steps.measures import Truth
from cflda.study.steps.rows import Record, read_rows, write_part
from cflda.study.steps.store import Data, unstacked

# Each is about a tenth above the last, since θ's scale falls with the number of labels.
THRESHOLDS = [float(f"{threshold:.2g}") for threshold in np.geomspace(0.01, 0.8, 47)]


def fix_threshold(
    data: Data,
    runs: list[Path],
    cells: list[Any],
    search: Path,
    published: dict[str, Any],
    output: Path,
) -> None:
    """Write each split's F1 for each cell: [method, eta, run, position in its grid].

    `published` has L-LDA's and Dependency-LDA's figures alone, and each chooses a threshold.
    """
    truths = [Truth.of(data.corpus.Y, split) for split in data.splits]
    target = target_figures(published, read_rows(search), data.name)
    paths = {path.stem: path for path in runs}

    def scores_of(run: str, position: int = 0) -> list[np.ndarray]:
        with np.load(paths[run]) as stored:
            return unstacked(stored[f"scores_{position}"], data.splits)

    thresholds = {
        plain: nearest_threshold(truths, scores_of(plain), [target[plain, f1] for f1 in F1S])
        for plain in FITTED
    }
    rows = [
        {"method": method, "eta": eta, "split": index}
        | figures_at(thresholds[THRESHOLD_FROM[method]], truths[index], scores)
        for method, eta, run, position in cells
        for index, scores in enumerate(scores_of(run, position))
    ]
    write_part(output, data.name, {"fixed-threshold": rows})


def nearest_threshold(
    truths: Sequence[Truth], scores: Sequence[np.ndarray], target: Sequence[float]
) -> float:
    """The one whose mean Micro-F1 and Macro-F1 are nearest to `target`; in a tie, the least."""

    def distance(threshold: float) -> float:
        each = [f1s(truth, theta > threshold) for truth, theta in zip(truths, scores, strict=True)]
        return float(np.abs(np.mean(each, axis=0) - target).mean())

    return min(THRESHOLDS, key=distance)


def figures_at(threshold: float, truth: Truth, scores: np.ndarray) -> Record:
    return {"threshold": threshold} | dict(zip(F1S, f1s(truth, scores > threshold), strict=True))
