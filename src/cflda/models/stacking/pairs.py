"""Matrices with a value for each document and each of its candidates.

The candidates are all labels in their order, where `labels` is None, and else each row's own.
"""

import numpy as np
from scipy.sparse import csr_matrix

Labels = np.ndarray | None  # documents × shortlist, each row sorted


def by_label(values: np.ndarray, labels: Labels) -> np.ndarray:
    """One value a label, in a form that lines up with the pairs."""
    return values if labels is None else values[labels]


def label_sums(values: np.ndarray, labels: Labels, n_labels: int) -> np.ndarray:
    """The total of each label's pairs."""
    return (
        values.sum(axis=0)
        if labels is None
        else np.bincount(labels.ravel(), values.ravel(), n_labels)
    )


def truth_of(Y: csr_matrix, labels: Labels) -> np.ndarray:
    """Whether each pair is true."""
    if labels is None:
        return Y.toarray() > 0
    true = np.repeat(np.arange(Y.shape[0]), np.diff(Y.indptr)) * Y.shape[1] + Y.indices
    return np.isin(np.arange(len(labels))[:, None] * Y.shape[1] + labels, true)


def as_sparse(values: np.ndarray, labels: Labels, n_labels: int) -> csr_matrix:
    """Documents × labels, with 0 off the shortlists."""
    if labels is None:
        return csr_matrix(values)
    ends = np.arange(len(labels) + 1) * labels.shape[1]
    matrix = csr_matrix((values.flatten(), labels.flatten(), ends), (len(labels), n_labels))
    matrix.eliminate_zeros()
    return matrix


def as_dense(values: np.ndarray, labels: Labels, n_labels: int) -> np.ndarray:
    """The same, for those who ask for it."""
    return values if labels is None else as_sparse(values, labels, n_labels).toarray()
