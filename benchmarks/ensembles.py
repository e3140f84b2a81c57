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
# One J48 tree on all of yahoo-arts takes minutes.
J48_TREES, J48_DOCUMENTS = 2, 1000


def measure(rounds: int) -> Iterator[Row]:
    """J48 runs in one round only, being slow."""
    for dataset in SPEED_SETS:
        sizes = (SKLEARN_TREES, study_split(dataset).X.shape[0])
        yield from _compare(dataset, *sizes, "scikit-learn trees", trees.fit_sklearn_trees, rounds)
        if peers.available("weka"):
            yield from _compare(dataset, J48_TREES, J48_DOCUMENTS, "J48", trees.fit_j48, 1)


def _compare(
    dataset: str, n_trees: int, n_documents: int, peer: str, fit: Any, rounds: int
) -> Iterator[Row]:
    task = study_split(dataset)
    rows = np.linspace(0, task.X.shape[0] - 1, n_documents).round().astype(int)
    task = task._replace(X=task.X[rows], Y=task.Y[rows])
    contenders: dict[str, Contender] = {
        "rakel": partial(run_ours, task, n_trees),
        peer: partial(run_peer, task, n_trees, fit),
    }
    return alternate(contenders, rounds, dataset=dataset, trees=n_trees, documents=n_documents)


def run_ours(task: Task, n_trees: int) -> Row:
    """A whole fit with this many label sets."""
    model = cflda.make_model("rakel", n_label_sets=n_trees, random_state=0)
    model.fit(task.X[:20], task.Y[:20])
    _, seconds = timed(model.fit, task.X, task.Y)
    return _row(task, model, seconds, model.predict(task.X_test))


def run_peer(task: Task, n_trees: int, fit: Any) -> Row:
    """The peer's trees for the same label sets."""
    model = cflda.make_model("rakel", n_label_sets=n_trees, random_state=0).fit(task.X, task.Y)
    ensemble = fit(model, task.X, task.Y, task.X_test)
    row = _row(task, model, ensemble.seconds, ensemble.predictions)
    return row | ({"peak_mb": np.nan} if fit is trees.fit_j48 else {})  # Java's isn't measured


def _row(task: Task, model: Any, seconds: float, predicted: np.ndarray) -> Row:
    covered = np.unique(model.label_sets_)
    return {"fit_s": seconds, "micro_f1": micro_f1(task.Y_test[:, covered], predicted[:, covered])}
