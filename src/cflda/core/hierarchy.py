"""What a tree of labels does to a document's labels in training, and to its scores."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix, eye

from cflda.labels import LabelSet
from cflda.models.stacking.candidates import Candidates, Listed
from cflda.models.stacking.decision_rule import Scored
from cflda.models.stacking.stage import LEAST_PROBABILITY

SURE = 0.5  # where a text has one label: the share of its root's probability that a child needs
HEAD_START = 1e-12  # for each level, so that no cut can fall between a parent and an equal child


class Hierarchy:
    """A label set's tree, by column."""

    def __init__(self, labels: LabelSet) -> None:
        self._labels, self._shape = labels, (len(labels.names), len(labels.names))

    def closed(self, Y: csr_matrix) -> csr_matrix:
        """Documents × labels, with each label's ancestors."""
        if not self._labels.parents:
            return Y
        return csr_matrix(Y @ self._at_or_above > 0, dtype=Y.dtype).sorted_indices()

    def most_specific(self, Y: csr_matrix) -> csr_matrix:
        """Documents × labels, without the ancestors of a document's other labels."""
        is_own = (Y > 0) > (Y @ self._above > 0)
        return csr_matrix(is_own, dtype=Y.dtype).sorted_indices()

    def applied(self, scored: Scored, one_label: bool) -> Scored:
        """No parent scores less than its child, or is missing beside it.

        Where a text has one label, a parent's probability is its own plus its descendants'.
        Elsewhere it is the highest of those.
        """
        if not self._labels.parents:
            return scored
        candidates, order, starts = self._gathering(scored)

        def gathered(how: np.ufunc, values: np.ndarray) -> np.ndarray:
            padded = np.append(values, np.zeros(1, values.dtype))
            return how.reduceat(padded[order], starts).reshape(len(values), -1)

        own = scored.scores.astype(np.float64)
        scores = gathered(np.add if one_label else np.maximum, own)
        scores = scores.clip(max=1 - LEAST_PROBABILITY) if one_label else scores
        scores += candidates.by_label(self._head_starts)
        given = gathered(np.logical_or, scored.given)
        if one_label and scored.margins is None:
            given = self._sure_path(scores, candidates) & given.any(axis=1, keepdims=True)
        if scored.margins is None or one_label:
            return Scored(scores, None, given, candidates)
        # A label lacks as little as the nearest of it and its descendants does.
        return Scored(scores, gathered(np.maximum, scored.margins), given, candidates)

    def with_parents(self, given: np.ndarray, candidates: Candidates) -> np.ndarray:
        """Tags with their ancestors, among candidates that `applied` gave."""
        if not self._labels.parents:
            return given
        return candidates.truth(self.closed(candidates.sparse(given)))

    def sources(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """From one document's own scores: for each label, it or the descendant that is highest."""
        branches = (self._at_or_below[label].indices for label in labels)
        return np.array([branch[scores[branch].argmax()] for branch in branches], int)

    def _sure_path(self, scores: np.ndarray, candidates: Candidates) -> np.ndarray:
        """The likeliest label, which is a root, and those of its descendants that are sure."""
        roots = candidates.labels_at(np.arange(len(scores)), scores.argmax(axis=1))
        is_sure = scores > SURE * scores.max(axis=1, keepdims=True)
        return self.with_parents(is_sure & candidates.truth(self._at_or_below[roots]), candidates)

    def _gathering(self, scored: Scored) -> tuple[Candidates, np.ndarray, np.ndarray]:
        """The candidates with their ancestors, and the old pairs that go into each new one.

        The second is flat places among the old pairs, in runs that begin at the third. A shortlist
        is filled up to one width with labels that have the place -1.
        """
        (n_documents, width), n_labels = scored.scores.shape, self._shape[0]
        rows = np.arange(n_documents)[:, None]
        if not isinstance(scored.candidates, Listed):
            below = self._at_or_below
            order, starts = rows * width + below.indices, rows * below.nnz + below.indptr[:-1]
            return scored.candidates, order.ravel(), starts.ravel()
        pairs = self._at_or_above[scored.candidates.labels.ravel()].tocoo()
        keys = pairs.row.astype(np.int64) // width * n_labels + pairs.col
        distinct = np.unique(keys)
        counts = np.bincount(distinct // n_labels, minlength=n_documents)
        spare = rows * n_labels + np.arange(counts.max())
        is_free = ~np.isin(spare, distinct)
        fillers = spare[is_free & (is_free.cumsum(axis=1) <= counts.max() - counts[:, None])]
        keys, places = np.r_[keys, fillers], np.r_[pairs.row, np.full(len(fillers), -1)]
        order = np.argsort(keys, kind="stable")
        distinct, starts = np.unique(keys[order], return_index=True)
        labels = (distinct % n_labels).reshape(n_documents, -1)
        return Listed(n_labels, labels), places[order], starts

    @cached_property
    def _above(self) -> csr_matrix:
        """Labels × their ancestors."""
        names, tree = self._labels.names, self._labels.tree
        column_of = {name: column for column, name in enumerate(names)}
        each = [[column_of[up] for up in tree.ancestors(name)] for name in names]
        columns = np.array([column for own in each for column in own], np.int32)
        ends = np.cumsum([0, *map(len, each)])
        return csr_matrix((np.ones(len(columns), np.int32), columns, ends), self._shape)

    @cached_property
    def _at_or_above(self) -> csr_matrix:
        return csr_matrix(self._above + eye(self._shape[0], dtype=np.int32))

    @cached_property
    def _at_or_below(self) -> csr_matrix:
        return self._at_or_above.T.tocsr()

    @cached_property
    def _head_starts(self) -> np.ndarray:
        """A label with no child has none."""
        levels = np.array(list(map(self._labels.tree.level, self._labels.names)))
        below = self._at_or_below
        return HEAD_START * (np.maximum.reduceat(levels[below.indices], below.indptr[:-1]) - levels)
