"""Training one model on each split of a corpus, and storing its scores for the test documents."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import InputError
from cflda.features.weights import class_frequency_weight
from cflda.models.registry import make_model
from cflda.study.plan.own_code import is_reference
from cflda.study.plan.tagger import TAGGER, TEXT
from cflda.study.steps.own_models import own_weight, score_own
from cflda.study.steps.store import Data, Split, as_tokens, stacked, write_arrays
from cflda.study.steps.text_tagger import FoldTexts, score_texts


class Fold(NamedTuple):
    """One split of a corpus, as all the fits on it see it."""

    X: csr_matrix
    Y: csr_matrix
    X_test: csr_matrix
    values: str  # what the model gets: counts, tfidf or text
    seed: int
    frequency: np.ndarray | None
    texts: FoldTexts | None = None

    @classmethod
    def of(cls, data: Data, index: int, split: Split | None = None) -> "Fold":
        """The data's split with this number, or another `split` with that one's seed.

        All methods get one vocabulary: the words of the labelled training documents.
        """
        frequency = None if split or data.frequencies is None else data.frequencies[index]
        corpus, (train, test) = data.corpus, split or data.splits[index]
        texts = FoldTexts.of(corpus.texts, (train, test), corpus.labels) if corpus.texts else None
        matrices = corpus.X[train], corpus.Y[train], corpus.X[test]
        return cls(*matrices, data.values, data.seed + index, frequency, texts).without_rare_words(
            1
        )

    def within_training(self, split: Split) -> "Fold":
        """A split of the training documents, which holds nothing of the test documents."""
        train, held = split
        texts = self.texts and FoldTexts.of(self.texts.train, split, self.texts.labels)
        inner = Fold(
            self.X[train], self.Y[train], self.X[held], self.values, self.seed, None, texts
        )
        return inner.without_rare_words(1)

    def without_rare_words(self, min_documents: int) -> "Fold":
        """With only the words that so many labelled training documents have."""
        kept = self.X[self.Y.getnnz(axis=1) > 0].getnnz(axis=0) >= min_documents
        X, X_test = (counts.multiply(kept).tocsr() for counts in (self.X, self.X_test))
        return self._replace(X=X, X_test=X_test)

    def fit(self, model: str, params: dict[str, Any]) -> tuple[Any, csr_matrix]:
        """A fitted model, and the test documents in the form that it takes."""
        if is_reference(params.get("weighting")):
            params = params | {"weighting": own_weight(params["weighting"])}
        estimator = make_model(model, **params, random_state=self.seed, n_jobs=1)
        settings, X, X_test = estimator.get_params(deep=False), self.X, self.X_test
        if self.values == "tfidf":
            if estimator.takes_tfidf:
                estimator.set_params(tfidf=False)
            else:
                X, X_test = as_tokens(X), as_tokens(X_test)
        if self.frequency is not None:
            scale, smoothing = settings["weight_scale"], settings["weight_smoothing"]
            weights = class_frequency_weight(self.frequency, self.Y.shape[1], scale, smoothing)
            estimator.set_params(weighting=weights)
        return estimator.fit(X, self.Y), X_test

    def score(self, model: str, params: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        """Scores and the model's own decisions for the test documents."""
        if model == TAGGER or self.values == TEXT:
            if self.texts is None:
                raise InputError(f"{model} reads raw texts, and the data set has only word counts.")
            if model == TAGGER:
                return score_texts(params, self.seed, self.texts, self.Y)
            return score_own(model, params, self.seed, self.texts.train, self.Y, self.texts.test)
        if is_reference(model):
            return score_own(model, params, self.seed, self.X, self.Y, self.X_test)
        estimator, X_test = self.fit(model, params)
        scores = estimator.label_scores(X_test)
        return scores.astype(np.float32), estimator.margins(scores) > 0


def train(data: Data, model: str, grid: list[dict[str, Any]], output: Path) -> None:
    """For each set of parameters in `grid`, write the scores and the model's own decisions."""

    def results(fold: Fold) -> Iterator[tuple[str, np.ndarray]]:
        for position, params in enumerate(grid):
            names = f"scores_{position}", f"decisions_{position}"
            yield from zip(names, fold.score(model, params), strict=True)

    write_splits(results, data, output)


def write_splits(
    results: Callable[[Fold], Iterator[tuple[str, np.ndarray]]], data: Data, output: Path
) -> None:
    """Store each named result as an array of splits × test documents × labels."""
    arrays: dict[str, Any] = defaultdict(list)
    for k in range(len(data.splits)):
        print(f"{output.stem}, split {k}", file=sys.stderr, flush=True)
        try:
            for name, array in results(Fold.of(data, k)):
                arrays[name].append(array)
        except InputError as error:
            raise InputError(f"{output.stem} on {data.name}, split {k}: {error}") from None
    write_arrays(output, compress=False, **{name: stacked(arrays[name]) for name in arrays})
