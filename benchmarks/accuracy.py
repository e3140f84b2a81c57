"""Our own models: the choice of a default, and fused beside LibMultiLabel on the ten splits."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

import cflda
from benchmarks import peers
from benchmarks.data import SIX_SETS, Task, config, corpus, holds_tfidf, inner_split, study_split
from benchmarks.harness import Contender, Row, alternate, timed
from cflda.metrics.f1 import macro_f1, micro_f1
from cflda.native.threads import map_threads

CANDIDATES = ("chi-lda", "tuned-lda", "fused")
# The cost-sensitive trainer fits each label 22 times, so the larger sets get fewer splits.
SMALL_SETS, FEWER_SPLITS = ("medical", "enron"), 1


def measure_choice(_: int) -> Iterator[Row]:
    """Each candidate with its own thresholds, on documents held out of one training part."""
    for dataset in SIX_SETS:
        for name in CANDIDATES:
            row = run_ours(dataset, inner_split(dataset), name, 0, n_jobs=-1)
            yield {"dataset": dataset, "contender": name, "micro_f1": row["micro_f1"]}


def measure_peer(_: int) -> Iterator[Row]:
    """Split 0 is timed, with nothing else running. The others give only LibMultiLabel's F1.

    fused's F1 on the same splits is in the study's scores.
    """
    if not peers.available("libmultilabel"):
        return
    for dataset in SIX_SETS:
        contenders: dict[str, Contender] = {
            "fused": partial(run_fused, dataset),
            "LibMultiLabel": partial(run_libmultilabel, dataset, 0, "train_thresholding"),
        }
        yield from alternate(contenders, 1, dataset=dataset, split=0)

    others = [(dataset, split) for dataset in SIX_SETS for split in range(1, config()["splits"])]
    yield from _untimed("train_thresholding", others)


def measure_cost_sensitive(_: int) -> Iterator[Row]:
    """LibMultiLabel's trainer that aims at Micro-F1."""
    if peers.available("libmultilabel"):
        counts = {
            name: config()["splits"] if name in SMALL_SETS else FEWER_SPLITS for name in SIX_SETS
        }
        runs = [(dataset, split) for dataset, count in counts.items() for split in range(count)]
        yield from _untimed("train_cost_sensitive_micro", runs)


def _untimed(trainer: str, runs: list[tuple[str, int]]) -> list[Row]:
    def score(run: tuple[str, int]) -> Row:
        dataset, split = run
        contender = {"LibMultiLabel": partial(run_libmultilabel, dataset, split, trainer)}
        [row] = alternate(contender, 1, dataset=dataset, split=split)
        return {column: value for column, value in row.items() if column != "fit_s"}

    for dataset in SIX_SETS:
        corpus(dataset)  # fetched here, and not by two processes at once
    return map_threads(score, runs, -1)


def run_fused(dataset: str) -> Row:
    """Split 0, once the kernels are loaded."""
    task = study_split(dataset)
    cflda.make_model("fused").fit(task.X[:20], task.Y[:20])
    return run_ours(dataset, task, "fused", config()["seed"], n_jobs=1)


def run_ours(dataset: str, task: Task, name: str, seed: int, n_jobs: int) -> Row:
    """A model given its data as the study gives it."""
    model = cflda.make_model(name, random_state=seed, n_jobs=n_jobs)
    if holds_tfidf(dataset) and "tfidf" in model.get_params():
        model.set_params(tfidf=False)
    elif holds_tfidf(dataset):
        task = task.as_tokens()
    _, seconds = timed(model.fit, task.X, task.Y)
    return _row(task, seconds, model.predict(task.X_test))


def run_libmultilabel(dataset: str, split: int, trainer: str) -> Row:
    """One of its trainers with a bias term, on one thread, on TF-IDF of damped counts."""
    peers.use_python_peers()
    sys.modules["sparsekmeans"] = mock.Mock()  # imported for its label trees, which aren't used
    from libmultilabel.linear import linear

    task = study_split(dataset, split)
    X, X_test = task.X, task.X_test
    if not holds_tfidf(dataset):
        tfidf = TfidfTransformer(sublinear_tf=True).fit(X)
        X, X_test = tfidf.transform(X), tfidf.transform(X_test)
    np.random.seed(split)  # noqa: NPY002 - it draws its folds from NumPy's global state
    with mock.patch.object(linear, "np", _NumPyWithColumnSums()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        options = {"options": "-B 1 -m 1", "verbose": False}
        model, seconds = timed(getattr(linear, trainer), task.Y.astype(int), X, **options)
    return _row(task, seconds, np.asarray(linear.predict_values(model, X_test)) > 0)


class _NumPyWithColumnSums:
    """LibMultiLabel 0.10 calls `np.sum(y, 2)` for the column sums, which current SciPy refuses."""

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)

    def sum(self, values: Any, axis: int | None = None) -> Any:
        return np.sum(values, 0 if axis == 2 else axis)


def _row(task: Task, seconds: float, predicted: np.ndarray) -> Row:
    scores = {f1.__name__: f1(task.Y_test, predicted) for f1 in (micro_f1, macro_f1)}
    return {"fit_s": seconds, **scores}
