"""Training one model on each split of a corpus, and storing its scores for the test documents."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from cflda.corpus.corpus import Corpus
from cflda.errors import InputError
from cflda.models.registry import make_model
from cflda.models.weights import class_frequency_weight
from cflda.study.job import run_job
from cflda.study.store import (
    Split,
    as_tokens,
    read_corpus,
    read_frequencies,
    read_splits,
    write_arrays,
)


def train(
    corpus: Path,
    splits: Path,
    model: str,
    grid: list[dict[str, Any]],
    values: str,
    seed: int,
    output: Path,
    frequencies: Path | None = None,
) -> None:
    """For each set of parameters in `grid`, write the scores and the model's own decisions.

    Each is an array of splits × test documents × labels.
    """
    data, parts = read_corpus(corpus), read_splits(splits)
    counted = read_frequencies(frequencies) if frequencies else [None] * len(parts)
    arrays: dict[str, Any] = {}
    for position, params in enumerate(grid):
        results = []
        for k, (part, frequency) in enumerate(zip(parts, counted, strict=True)):
            print(f"{model} {params}, split {k}", file=sys.stderr, flush=True)
            try:
                results.append(score_split(data, part, model, params, values, seed + k, frequency))
            except InputError as error:
                raise InputError(f"{output.stem} on {corpus.stem}, split {k}: {error}") from None
        scores, decisions = map(np.array, zip(*results, strict=True))
        arrays |= {f"scores_{position}": scores, f"decisions_{position}": decisions}
    write_arrays(output, compress=False, **arrays)


def score_split(
    corpus: Corpus,
    split: Split,
    model: str,
    params: dict[str, Any],
    values: str,
    seed: int,
    frequency: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit on the training rows, and return scores and decisions for the test rows."""
    estimator = make_model(model, **params, random_state=seed, n_jobs=1)
    settings, X = estimator.get_params(deep=False), corpus.X
    if values == "tfidf":
        if "tfidf" in settings:
            estimator.set_params(tfidf=False)
        else:
            X = as_tokens(X)
    if frequency is not None:
        scale, smoothing = settings["weight_scale"], settings["weight_smoothing"]
        weights = class_frequency_weight(frequency, len(corpus.labels), scale, smoothing)
        estimator.set_params(weighting=weights)
    train_rows, test_rows = split
    labelled = train_rows[corpus.Y[train_rows].getnnz(axis=1) > 0]
    X = X.multiply(X[labelled].getnnz(axis=0) > 0).tocsr()  # one vocabulary for all methods
    scores = estimator.fit(X[train_rows], corpus.Y[train_rows]).label_scores(X[test_rows])
    return scores.astype(np.float32), estimator.margins(scores) > 0


if __name__ == "__main__":
    run_job("train", train)
