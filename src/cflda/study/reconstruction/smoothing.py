"""One Gibbs-trained model at each β, the smoothing of the labels' words."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.weights import word_weights
from cflda.metrics.cutoffs import proportional
from cflda.models.registry import make_model
from cflda.study.plan.protocols import FLAT, SMOOTHING_COLUMNS
from cflda.study.reconstruction.fits import EXPECTED, Method, Row, f1s, fold_and_truth
from cflda.study.steps.measures import Truth
from cflda.study.steps.rows import write_csv
from cflda.study.steps.store import Data, Split

# Quarters of the training part are held out in turn, until so many documents have been.
QUARTERS, ENOUGH_HELD_OUT = 4, 600


def smoothing(data: Data, method: list[Any], settings: dict[str, Any], output: Path) -> None:
    """`method` is [name, model, params], and `settings` the config's `smoothing`."""
    rows: list[Row] = []
    for index in range(len(data.splits)):
        rows += smoothing_rows(data, Method(*method), settings, index)
    write_csv(output, SMOOTHING_COLUMNS, rows)


def smoothing_rows(
    data: Data, method: Method, settings: dict[str, Any], index: int
) -> Iterator[Row]:
    """F1 by expected counts: on the test part, and within the training part, which chooses β.

    For some splits and values of β, the sampler also scores the same fit.
    """
    is_flat = method.name in FLAT.values()
    params = method.params | EXPECTED | ({"weighting": _flat_weight(method)} if is_flat else {})
    fold, truth = fold_and_truth(data, data.splits[index], index)
    held_out_splits = [] if is_flat else _held_out(data.splits[index][0], fold.seed)
    inner = [fold_and_truth(data, split, index) for split in held_out_splits]
    for beta in settings["beta"]:
        params["label_word_prior"] = beta
        estimator, X_test = fold.fit(method.model, params)
        tested = _measured(truth, estimator.label_scores(X_test))
        each = [_measured(labels, part.score(method.model, params)[0]) for part, labels in inner]
        held_out = [f"{f1:.6f}" for f1 in np.mean(each, axis=0)] if each else ["", ""]
        sampled = ["", ""]
        if not is_flat and beta in settings["sampler_beta"] and index < settings["sampler_splits"]:
            scores = estimator.set_params(inference="auto").label_scores(X_test)
            sampled = [f"{f1:.6f}" for f1 in _measured(truth, scores)]
        figures = [*(f"{f1:.6f}" for f1 in tested), *held_out, *sampled]
        yield data.name, method.name, f"{beta:g}", index, *figures


def _measured(truth: Truth, scores: np.ndarray) -> tuple[float, float]:
    return f1s(truth, proportional(scores.astype(np.float32), truth.train))


def _held_out(train: np.ndarray, seed: int) -> Iterator[Split]:
    quarters = np.array_split(np.random.RandomState(seed).permutation(train), QUARTERS)
    for held in quarters[: -(-ENOUGH_HELD_OUT // len(quarters[-1]))]:
        yield np.setdiff1d(train, held), np.sort(held)


def _flat_weight(method: Method) -> Any:
    """One weight for all words: the mean of the method's own over the training tokens."""
    model = make_model(method.model, **method.params).get_params()

    def flat(X: csr_matrix, Y: csr_matrix) -> np.ndarray:
        weights = word_weights(
            model["weighting"], X, Y, model["weight_scale"], model["weight_smoothing"]
        )
        return np.full(X.shape[1], (X @ weights).sum() / X.sum())

    return flat
