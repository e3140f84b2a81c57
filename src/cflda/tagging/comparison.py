"""Training and scoring several models on the same random splits of one corpus."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.errors import InputError
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.metrics import cutoffs, f1
from cflda.models.base import MultiLabelClassifier


class Split(NamedTuple):
    """Two parts of a corpus, in the words of the first."""

    train_X: csr_matrix
    train_Y: csr_matrix
    test_X: csr_matrix
    test_Y: csr_matrix


class Run(NamedTuple):
    """One model's result on one split."""

    micro_f1: float
    macro_f1: float
    seconds: float  # to train and to predict


def random_splits(
    corpus: Corpus,
    n_splits: int,
    train_share: float,
    seed: int,
    counting: Counting,
) -> Iterator[Split]:
    """Yield seeded splits. Words are chosen on the training part alone."""
    n_documents = corpus.X.shape[0]
    n_train = round(train_share * n_documents) if 0 < train_share < 1 else 0
    if not 0 < n_train < n_documents:
        raise InputError(
            f"A training share of {train_share:g} of {n_documents} documents leaves a part empty."
        )
    random = np.random.RandomState(seed)
    for _ in range(n_splits):
        train, test = map(np.sort, np.split(random.permutation(n_documents), [n_train]))
        X = corpus.X[:, counting.kept_columns(corpus.X[train])]
        yield Split(X[train], corpus.Y[train], X[test], corpus.Y[test])


def run_model(estimator: MultiLabelClassifier, split: Split, *, proportional: bool) -> Run:
    """Train a copy of the estimator, and score its own decisions or the proportional cutoff."""
    start = time.perf_counter()
    model = clone(estimator).fit(split.train_X, split.train_Y)
    if proportional:
        given = cutoffs.proportional(model.label_scores(split.test_X), split.train_Y)
    else:
        given = model.predict(split.test_X)
    seconds = time.perf_counter() - start
    return Run(f1.micro_f1(split.test_Y, given), f1.macro_f1(split.test_Y, given), seconds)
