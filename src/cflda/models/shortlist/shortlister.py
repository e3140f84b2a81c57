"""The shortlist, from the topic model's counts, the labels' names, and labels that go together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix, diags

from cflda.checks import check_number
from cflda.errors import InputError
from cflda.features.tfidf import recount
from cflda.models.credit import WordCredit
from cflda.models.fitted import FittedEstimator
from cflda.models.shortlist.proposal import Table, largest_in_rows, propose
from cflda.native.threads import for_row_blocks
from cflda.state import Upgradable, check_array, check_sparse, stored

# Chosen once, for all corpora, on documents held out of training parts.
MIX = (1.0, 0.1, 0.5)
LEADERS = 8
LABELS_OF_A_WORD, LABELS_OF_A_LABEL = 200, 50
WORD_SMOOTHING, LABEL_SMOOTHING = 1.0, 2.0
SHARE_POWER, SIZE_POWER = 0.4, 0.1  # a label that many words hint at beats one that one word names
FLOOR = 1e-3


@stored("shortlister")
@dataclass(frozen=True, eq=False)
class Shortlister(Upgradable):
    """Proposes `size` labels for each document, with three scores each."""

    model: FittedEstimator  # a `DependencyLDA`
    shares: csr_matrix  # words × labels: each word's tokens, as the topic model shared them out
    cover: csr_matrix  # words × labels: how much of each label's name the word is
    company: csr_matrix  # labels × labels: how often the second goes with the first
    mix: np.ndarray  # of the three scores
    n_leaders: int
    commonest: np.ndarray  # as many labels as a shortlist has
    floor: float  # is added before a score's logarithm is taken

    N_SCORES = 3

    @classmethod
    def of(
        cls, fitted: FittedEstimator, Y: csr_matrix, cover: csr_matrix | None, size: int
    ) -> "Shortlister":
        """From a fitted topic model, and the labels that it was fitted on."""
        model = fitted.estimator
        sizes = model.label_frequency_
        tokens = diags(1 / model.word_weights_.clip(1e-12)) @ model.word_label_counts_
        shares = diags(1 / (tokens @ np.ones(Y.shape[1]) + WORD_SMOOTHING)) @ tokens
        shares.data **= SHARE_POWER
        shares = shares @ diags(sizes.clip(1.0) ** -float(SIZE_POWER))
        together = (Y.T @ Y).tocsr()
        together = diags(1 / (sizes + LABEL_SMOOTHING)) @ (
            together - diags(together.diagonal(), dtype=float)
        )
        return cls(
            fitted,
            _pruned(shares, LABELS_OF_A_WORD),
            csr_matrix(shares.shape, dtype=np.float32) if cover is None else cover,
            _pruned(together, LABELS_OF_A_LABEL),
            np.array(MIX, np.float32),
            LEADERS,
            np.argsort(-sizes, kind="stable")[:size].astype(np.int32),
            FLOOR,
        )

    def propose(
        self, X: csr_matrix, n_jobs: int | None = None, further: Iterable[np.ndarray] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each document's sorted labels, with any `further` ones, and three matrices of scores."""
        n_labels, given = (
            self.company.shape[0],
            np.hstack([np.empty((X.shape[0], 0), int), *further]),
        )
        if given.size and not 0 <= given.min() <= given.max() < n_labels:
            raise InputError(f"A scorer proposed a label that is not from 0 to {n_labels - 1}.")
        width = min(len(self.commonest) + given.shape[1], n_labels)
        labels = np.empty((X.shape[0], width), np.int32)
        scores = np.empty((self.N_SCORES, *labels.shape), np.float32)
        documents = X.indptr, X.indices, recount(X.data, "damped")
        tables = arrays(self.shares), arrays(self.cover), arrays(self.company)
        settings = tables, self.mix, self.n_leaders, self.commonest, given.astype(np.int32)

        def block(start: int, stop: int) -> None:
            propose(documents, start, stop, *settings, labels, scores)

        if X.shape[0] > 1000:
            for_row_blocks(block, X.indptr, n_jobs)
        else:
            block(0, X.shape[0])
        for logged in scores[::2]:
            np.log(np.add(logged, self.floor, out=logged), out=logged)
        np.minimum(scores[1], 1, out=scores[1])
        return labels, scores

    def credits(self, document: csr_matrix, labels: np.ndarray) -> list[WordCredit]:
        """What each word adds to the first two scores. The third is the other labels' doing."""
        words, counts = document.indices, recount(document.data, "damped")
        shares = self.shares[words][:, labels].toarray() * (counts / np.sqrt(counts.sum()))[:, None]
        cover = self.cover[words][:, labels].toarray()
        return [
            WordCredit(words, shares / (shares.sum(axis=0) + self.floor)),
            WordCredit(words, cover / cover.sum(axis=0).clip(1)),
        ]

    def check(self, n_words: int, n_labels: int) -> None:
        """Raise `ValueError` unless the tables fit so many words and labels."""
        for name, n_rows in (("shares", n_words), ("cover", n_words), ("company", n_labels)):
            check_sparse(name, getattr(self, name), (n_rows, n_labels), (0, 100))
        check_array("mix", self.mix, (self.N_SCORES,), np.float32, (0, 100))
        size = len(np.unique(self.commonest))
        check_array("commonest", self.commonest, (max(size, 1),), np.int32, (0, n_labels - 1))
        check_number("n_leaders", self.n_leaders, least=1, most=1000)
        check_number("floor", self.floor, least=1e-12, most=1)


def arrays(matrix: csr_matrix) -> Table:
    """A matrix as the kernels take it."""
    return matrix.indptr, matrix.indices, matrix.data


def _pruned(matrix: csr_matrix, most: int) -> csr_matrix:
    matrix = csr_matrix(matrix, dtype=np.float32).sorted_indices()
    matrix.data *= largest_in_rows(arrays(matrix), most)
    matrix.eliminate_zeros()
    return matrix.copy()
