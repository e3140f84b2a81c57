"""Scores for training documents from models that haven't seen them, and what those show."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.features.copies import copy_groups
from cflda.features.corpus import Corpus
from cflda.metrics.f1 import label_f1
from cflda.models.base import MultiLabelClassifier
from cflda.models.thresholds import held_out_folds

# A label with fewer training documents than this is seldom given.
FEWEST_TO_LEARN = 5


@dataclass(frozen=True)
class Estimate:
    """How well a model is likely to do, from training documents that were held out in turn.

    Attributes
    ----------
    documents : int
        How many were held out.
    micro_f1, precision, recall : float
        Over all decisions together.
    macro_f1 : float
        The mean F1 of the labels that those documents have or were given.
    rare_labels : dict
        The labels with too few training documents to learn, and how many each has.
    """

    documents: int
    micro_f1: float
    macro_f1: float
    precision: float
    recall: float
    rare_labels: dict[str, int]


class Fold(NamedTuple):
    """Held-out rows, with their scores and decisions as documents × labels."""

    rows: np.ndarray
    scores: np.ndarray
    given: np.ndarray


def cross_validate(estimator: MultiLabelClassifier, corpus: Corpus, enough: int) -> Iterator[Fold]:
    """Train copies of the estimator on as many of five folds as hold out `enough` documents."""
    X, Y = csr_matrix(corpus.X), csr_matrix(corpus.Y)
    for kept, held in held_out_folds(X.shape[0], enough, 0, copy_groups(X)):
        if Y[kept].nnz and kept[0] not in held:
            model = clone(estimator).fit(X[kept], Y[kept])
            scores = model.label_scores(X[held])
            yield Fold(held, scores, model.margins(scores) > 0)


def estimate(corpus: Corpus, rows: np.ndarray, given: csr_matrix) -> Estimate:
    """From the decisions for these rows of a training corpus."""
    Y = csr_matrix(corpus.Y)
    true, sizes = Y[rows], Y.getnnz(axis=0)
    hits, occurs = true.multiply(given).count_nonzero(), true.getnnz(axis=0) + given.getnnz(axis=0)
    rare = np.flatnonzero(sizes < FEWEST_TO_LEARN)
    return Estimate(
        len(rows),
        2 * hits / max(true.nnz + given.nnz, 1),
        float(label_f1(true, given).sum() / max(np.count_nonzero(occurs), 1)),
        hits / max(given.nnz, 1),
        hits / max(true.nnz, 1),
        {corpus.labels[c]: int(sizes[c]) for c in rare[np.argsort(sizes[rare], kind="stable")]},
    )
