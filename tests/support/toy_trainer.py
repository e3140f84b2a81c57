"""A toy trainer, as docs/architecture.md says to write one.

A label is the mean of its documents' unit-length word counts, and a score is the cosine.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

import cflda
from cflda.core.predictors.base import Predictor
from cflda.core.trainers.base import Trained, Trainer
from cflda.models.stacking.decision_rule import Scored
from cflda.state import check_array

THRESHOLD = 0.5


def unit_rows(matrix):
    matrix = sparse.csr_matrix(matrix, dtype=np.float64)
    lengths = np.sqrt(np.asarray(matrix.multiply(matrix).sum(axis=1))).ravel()
    return sparse.csr_matrix(sparse.diags(1 / np.where(lengths > 0, lengths, 1)) @ matrix)


@cflda.stored("centroids")
@dataclass(frozen=True, eq=False)
class CentroidPredictor(Predictor):
    centroids: np.ndarray  # labels by words, each row of unit length

    @property
    def width(self):
        return len(self.centroids)

    def decide(self, views, n_jobs):
        scores = unit_rows(views["words"]) @ self.centroids.T
        return Scored.of(scores, THRESHOLD)

    def credits(self, texts, views, labels):
        for row, wanted in zip(unit_rows(views["words"]), labels, strict=True):
            credit = row.data[:, None] * self.centroids[wanted][:, row.indices].T
            yield [cflda.WordCredit(row.indices, credit)]

    def check(self, n_labels):
        check_array("centroids", self.centroids, (n_labels, self.words.n_columns), np.float64)


class CentroidTrainer(Trainer):
    name = "centroids"
    predictor = CentroidPredictor

    def fit(self, training_set):
        sums = training_set.Y.T @ unit_rows(training_set.X)
        return Trained(CentroidPredictor(training_set.words, {}, unit_rows(sums).toarray()))
