"""The form in which `fit` was given its labels, so that `predict` can answer in it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from cflda.checks import check_choice
from cflda.errors import InputError
from cflda.formats.tables.frames import frame_columns
from cflda.labels import commonest
from cflda.state import stored


@stored("target-form")
@dataclass(frozen=True)
class TargetForm:
    """Lists of names, a dense or a sparse 0/1 matrix, or one class a document."""

    kind: str = "lists"
    classes: list[Any] = field(default_factory=list)  # as they were given, sorted
    columns: list[int] = field(default_factory=list)  # the label of each class

    @classmethod
    def of(cls, given: Any, Y: csr_matrix) -> "TargetForm":
        """From the labels as they were given, and as they were read."""
        if (frame := frame_columns(given)) is not None:
            if len(frame) == Y.shape[1]:
                return cls("matrix")
            given = next(iter(frame.values()))
        if as_matrix(given) is not None:
            return cls("sparse" if issparse(given) else "matrix")
        values = [] if given is None else list(given)
        is_plain = all(isinstance(value, str | int | float | np.generic) for value in values)
        if not (values and is_plain) or (np.diff(Y.indptr) != 1).any():
            return cls()
        classes, first, counts = np.unique(values, return_index=True, return_counts=True)
        columns, spellings = Y.indices[first], defaultdict[int, dict[str, int]](dict)
        for value, column, count in zip(classes, columns, counts.tolist(), strict=True):
            spellings[column][str(value)] = count
        # Of the values that are one label, such as "Spam" and "spam", one is its class.
        kept = [str(v) == commonest(spellings[c]) for v, c in zip(classes, columns, strict=True)]
        return cls("classes", classes[kept].tolist(), columns[kept].tolist())

    def answer(self, tags: list[dict[str, float]], labels: list[str]) -> Any:
        """For one class a document, each needs exactly one tag."""
        if self.kind == "lists":
            return [list(own) for own in tags]
        column_of = {label: column for column, label in enumerate(labels)}
        columns = np.array([column_of[label] for own in tags for label in own], int)
        if self.kind == "classes":
            place_of = {column: place for place, column in enumerate(self.columns)}
            return np.array(self.classes)[[place_of[column] for column in columns.tolist()]]
        arrays = np.ones(len(columns), int), columns, np.cumsum([0, *map(len, tags)])
        matrix = csr_matrix(arrays, (len(tags), len(labels))).sorted_indices()
        return matrix if self.kind == "sparse" else matrix.toarray()

    def check(self, n_labels: int) -> None:
        check_choice("target_form", self.kind, ("lists", "matrix", "sparse", "classes"))
        if len(self.classes) != len(self.columns) or not set(self.columns) <= set(range(n_labels)):
            raise ValueError("its classes don't fit its labels")


def flattened(labels: Any) -> Any:
    """An array of one column is one class a document, with the warning that scikit-learn gives."""
    if not isinstance(labels, np.ndarray) or labels.shape[1:] != (1,) or labels.dtype == object:
        return labels
    from sklearn.utils import column_or_1d  # tagging needs no scikit-learn

    return column_or_1d(np.asarray(labels), warn=True)


def as_matrix(labels: Any) -> csr_matrix | None:
    """Labels that are a 0/1 matrix with no names for its columns, and else None."""
    if issparse(labels):
        if not np.isin(labels.tocsr().data, (0, 1)).all():
            raise InputError("A sparse matrix of labels must hold only 0 and 1.")
        return csr_matrix(labels != 0)
    rows = list | tuple | np.ndarray
    if not isinstance(labels, rows) or getattr(labels, "ndim", 1) == 0:
        return None
    widths = {len(row) if isinstance(row, rows) else 0 for row in labels}
    if len(widths) != 1 or widths.pop() < 2:
        return None
    matrix = np.asarray(labels, object)
    return csr_matrix(matrix == 1) if ((matrix == 0) | (matrix == 1)).all() else None


def named_rows(matrix: csr_matrix, names: list[str]) -> list[list[str]]:
    """Each row's labels."""
    if matrix.shape[1] != len(names):
        raise InputError(f"labels has {matrix.shape[1]} columns, but the model has {len(names)}.")
    return [[names[column] for column in row] for row in matrix.tolil().rows]
