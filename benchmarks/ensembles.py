"""RAkEL beside the same ensemble of scikit-learn's trees and of Weka's J48, on one thread.

The peers would take from many minutes to hours for all 2C trees, so each is compared on the first
few label sets. Our time includes TF-IDF and sorting the columns, which the whole ensemble would
share, so a whole ensemble's ratio is higher.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import cflda
from benchmarks import peers, trees
from benchmarks.data import SPEED_SETS, Task, study_split
from benchmarks.harness import Contender, Row, alternate, timed
from cflda.metrics.f1 import micro_f1

SKLEARN_TREES = 8
J48_TREES = 1


def measure(rounds: int) -> Iterator[Row]:
    """J48 runs in one round only, being slow."""
    for dataset in SPEED_SETS:
        contenders: dict[str, Contender] = {
            "rakel": partial(run_ours, dataset, SKLEARN_TREES),
            "scikit-learn trees": partial(
                run_peer, dataset, SKLEARN_TREES, trees.fit_sklearn_trees
            ),
        }
        yield from alternate(contenders, rounds, dataset=dataset, trees=SKLEARN_TREES)
        if peers.available("weka"):
            contenders = {
                "rakel": partial(run_ours, dataset, J48_TREES),
                "J48": partial(run_peer, dataset, J48_TREES, trees.fit_j48),
            }
            yield from alternate(contenders, 1, dataset=dataset, trees=J48_TREES)


def run_ours(dataset: str, n_trees: int) -> Row:
    """A whole fit with this many label sets."""
    task = study_split(dataset)
    model = cflda.make_model("rakel", n_label_sets=n_trees, random_state=0)
    model.fit(task.X[:20], task.Y[:20])
    _, seconds = timed(model.fit, task.X, task.Y)
    return _row(task, model, seconds, model.predict(task.X_test))


def run_peer(dataset: str, n_trees: int, fit: Any) -> Row:
    """The peer's trees for the same label sets."""
    task = study_split(dataset)
    model = cflda.make_model("rakel", n_label_sets=n_trees, random_state=0).fit(task.X, task.Y)
    ensemble = fit(model, task.X, task.Y, task.X_test)
    row = _row(task, model, ensemble.seconds, ensemble.predictions)
    return row | ({"peak_mb": np.nan} if fit is trees.fit_j48 else {})  # Java's isn't measured


def _row(task: Task, model: Any, seconds: float, predicted: np.ndarray) -> Row:
    covered = np.unique(model.label_sets_)
    return {"fit_s": seconds, "micro_f1": micro_f1(task.Y_test[:, covered], predicted[:, covered])}
