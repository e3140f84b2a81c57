"""All that a trainer learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.words import WordView
from cflda.labels import LabelSet
from cflda.models.splitter import Splitter

MOST_WITHOUT_LABEL = 0.02  # of the documents, where each of the others has one


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Labelled documents, unlabelled texts, and the labels, of which some may have no document."""

    X: csr_matrix  # documents × words
    Y: csr_matrix  # documents × labels
    words: WordView
    label_set: LabelSet
    texts: list[str] | None  # None where the documents came as word counts
    splitter: Splitter  # knows the documents' groups and dates
    unlabelled: Sequence[str] = ()  # distinct, and none of them among the `texts`

    def take(self, rows: np.ndarray) -> Self:
        """Some of the labelled documents, with the same words, labels and unlabelled texts."""
        texts = None if self.texts is None else [self.texts[row] for row in rows]
        splitter = self.splitter.take(rows)
        return replace(self, X=self.X[rows], Y=self.Y[rows], texts=texts, splitter=splitter)

    @property
    def has_one_label_each(self) -> bool:
        """A few documents with no label don't make the others' labels less exclusive."""
        n_labels = self.Y.getnnz(axis=1)
        return bool(
            (n_labels <= 1).all() and (n_labels == 0).sum() <= MOST_WITHOUT_LABEL * len(self)
        )

    def __len__(self) -> int:
        return self.Y.shape[0]


def widened(matrix: Any, width: int) -> csr_matrix:
    """With empty columns added."""
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
