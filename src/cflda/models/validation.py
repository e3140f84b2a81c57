"""Checks on the counts and labels that users hand to an estimator."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from cflda.errors import InputError


class Target(NamedTuple):
    """`y` in the one form that the models train on, and how to give predictions back."""

    matrix: csr_matrix
    classes: np.ndarray
    multilabel: bool
    dtype: str


def check_counts(estimator: BaseEstimator, X: Any, *, reset: bool) -> csr_matrix:
    """Return `X` as float64 CSR with sorted indices and no stored zeros. `X` is left as it is."""
    try:
        checked = validate_data(
            estimator, X, reset=reset, accept_sparse="csr", dtype="numeric", ensure_all_finite=False
        )
        counts = csr_matrix(checked, dtype=np.float64)
        counts.check_format()
    except ValueError as error:
        raise InputError(str(error)) from None
    for fault, wrong in [
        ("NaN or infinity", ~np.isfinite(counts.data)),
        ("Negative values", counts.data < 0),
    ]:
        if wrong.any():
            entry = int(wrong.argmax())
            row = np.searchsorted(counts.indptr, entry, side="right") - 1
            raise InputError(
                f"{fault} in data: X must hold word counts, but "
                f"X[{row}, {counts.indices[entry]}] is {counts.data[entry]}."
            )
    return _canonical(counts)


def check_labels(y: Any, *, n_documents: int) -> Target:
    """Read a 0/1 matrix, or a vector with one class a document."""
    if y is None:
        raise InputError("This model requires y to be passed, but the target y is None.")
    try:
        y = check_array(y, accept_sparse="csr", ensure_2d=False, dtype=None, input_name="y")
        labels = _from_matrix(y) if _is_matrix(y) else _from_classes(y)
    except ValueError as error:
        raise InputError(str(error)) from None
    if labels.matrix.shape[0] != n_documents:
        raise InputError(f"X has {n_documents} documents, but y has {labels.matrix.shape[0]}.")
    if labels.matrix.nnz == 0:
        raise InputError("No training document has a label.")
    return labels


def _is_matrix(y: Any) -> bool:
    """One column of zeros and ones is a single label; any other column holds classes."""
    return issparse(y) or (y.ndim == 2 and (y.shape[1] > 1 or bool(np.isin(y, (0, 1)).all())))


def _from_matrix(y: Any) -> Target:
    wanted = "A two-dimensional y must hold only 0 and 1, one column a label"
    if y.dtype.kind in "US":
        raise InputError(f"{wanted}. MultiLabelBinarizer makes one from lists of names.")
    matrix = _canonical(csr_matrix(y.astype(np.float64)))
    if (matrix.data != 1).any():
        raise InputError(f"{wanted}, but it holds {matrix.data[matrix.data != 1][0]:g}.")
    dtype = y.dtype if y.dtype.kind in "biuf" else np.dtype(int)
    return Target(matrix.astype(np.int32), np.arange(y.shape[1]), True, dtype.name)


def _from_classes(y: np.ndarray) -> Target:
    y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    classes, columns = np.unique(y, return_inverse=True)
    matrix = csr_matrix((np.ones(len(y), np.int32), columns, np.arange(len(y) + 1)))
    return Target(matrix, classes, False, "int64")


def _canonical(matrix: csr_matrix) -> csr_matrix:
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix
