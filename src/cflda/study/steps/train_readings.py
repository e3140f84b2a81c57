"""Training a topic model under the other readings of the paper, and storing its scores."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cflda.models.registry import make_model
from cflda.study.steps.store import Data
from cflda.study.steps.train import Fold, write_splits


def train_readings(
    data: Data, model: str, params: dict[str, Any], fits: list[Any], output: Path
) -> None:
    """For each [log_base, min_documents, samples] of `fits`, write the scores by sample size."""

    def results(fold: Fold) -> Iterator[tuple[str, np.ndarray]]:
        for log_base, min_documents, samples in fits:
            scores = score_reading(fold, model, params, log_base, min_documents, samples)
            for size, array in zip(samples, scores, strict=True):
                yield f"{size}_{log_base}_{min_documents}", array

    write_splits(results, data, output)


def score_reading(
    fold: Fold,
    model: str,
    params: dict[str, Any],
    log_base: str,
    min_documents: int,
    samples: list[str],
) -> list[np.ndarray]:
    """`samples` is ["averaged"], or numbers of test chains, which share one fit and one pass."""
    fold = fold.without_rare_words(min_documents)
    if log_base != "e":
        scale = make_model(model, **params).get_params()["weight_scale"]
        params = params | {"weight_scale": scale / math.log(int(log_base))}
    if samples == ["averaged"]:
        return [fold.score(model, params)[0]]
    sizes = [int(size) for size in samples]
    last_state = {"estimate": "last-state", "n_chains": 1, "n_test_chains": max(sizes)}
    estimator, X_test = fold.fit(model, params | last_state)
    states = estimator.last_states(X_test)
    return [states[:size].mean(axis=0).astype(np.float32) for size in sizes]
