"""The part of a stack that picks the few labels which the rest of it sees."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix, identity, vstack

from cflda.features.label_words import Lexicon
from cflda.models.base import WordCredit
from cflda.models.shortlist.shortlister import Shortlister
from cflda.models.shortlist.svm import ShortlistSvm
from cflda.models.stacking.pairs import as_sparse
from cflda.models.stacking.topic_scorer import TopicLearner
from cflda.state import stored

TRAINING_SIZE = 48  # of the shortlists that give each SVM its negatives
_BLOCK = 20_000  # documents whose shortlists' scores are held at once


@stored("shortlist")
@dataclass(frozen=True, eq=False)
class Shortlist:
    """Proposes labels, and gives the stage their three scores from that, and an SVM's."""

    shortlister: Shortlister
    svm: ShortlistSvm

    N_SCORES = Shortlister.N_SCORES + 1

    def propose(self, X: csr_matrix) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each document's sorted labels, and matrices of their scores."""
        labels, scores = self.shortlister.propose(X)
        return labels, [*scores, self.svm.margins(X, labels)]

    def credits(self, document: csr_matrix, labels: np.ndarray) -> list[WordCredit | None]:
        """What each word adds to each of those scores, where words do."""
        return [
            *self.shortlister.credits(document, labels),
            None,
            self.svm.credit(document, labels),
        ]

    def check(self, n_words: int, n_labels: int) -> None:
        self.shortlister.check(n_words, n_labels)
        self.svm.check(n_words, n_labels)


@dataclass(frozen=True, eq=False)
class ShortlistLearner:
    """Each label's name is one more training document, if the words of names are known."""

    topics: TopicLearner
    size: int
    counting: str
    idf: bool
    cost: float

    def fit(
        self, X: csr_matrix, Y: csr_matrix, lexicon: Lexicon | None, seed: int, n_jobs: int | None
    ) -> Shortlist:
        cover, stems, named = None, None, np.zeros(0, int)
        if lexicon is not None:
            # A label that a fold lacks must be unknown to it, as a new label is to the whole.
            is_seen = Y.getnnz(axis=0) > 0
            cover = csr_matrix(lexicon.cover.multiply(is_seen), dtype=np.float32)
            cover.eliminate_zeros()
            stems, named = lexicon.stems, np.flatnonzero(lexicon.names.getnnz(axis=1) * is_seen)
            X = vstack([X, lexicon.names[named]], "csr")
            Y = vstack([Y, identity(Y.shape[1], Y.dtype, "csr")[named]], "csr")
        model = self.topics.fit(X, Y, seed, n_jobs).model
        shortlister = Shortlister.of(model, Y, cover, self.size)
        shorter = replace(shortlister, commonest=shortlister.commonest[:TRAINING_SIZE])
        starts = range(0, X.shape[0], _BLOCK)
        labels = np.vstack([shorter.propose(X[at : at + _BLOCK], n_jobs)[0] for at in starts])
        proposed = as_sparse(np.ones(labels.shape, np.int8), labels, Y.shape[1])
        pairs = (2 * Y.astype(np.int8) - proposed).sign().T.tocsr()
        return Shortlist(
            shortlister,
            ShortlistSvm.train(
                X,
                pairs,
                stems,
                counting=self.counting,
                idf=self.idf,
                cost=self.cost,
                seed=seed,
                n_jobs=n_jobs,
            ),
        )
