"""Where a stack's candidates come from: all labels, or a shortlist for each document."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_matrix, identity, vstack

from cflda.features.label_words import Lexicon, make_lexicon, name_tokens
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import WORDS
from cflda.models.credit import WordCredit
from cflda.models.shortlist.shortlister import Shortlister
from cflda.models.shortlist.svm import ShortlistSvm
from cflda.models.stacking.candidates import Candidates, Listed
from cflda.models.stacking.scorer import Task
from cflda.models.stacking.topic_scorer import TopicScorer
from cflda.state import stored

# The decision stage learns from this many documents at most, and this many of their pairs.
MOST_HELD_OUT, MOST_HELD_OUT_PAIRS = 20_000, 4_000_000
TRAINING_SIZE = 48  # of the shortlists that give each SVM its negatives
_BLOCK = 20_000  # documents whose shortlists' scores are held at once


def most_held_out(width: int) -> int:
    """The most documents that a stage can learn from, with so many candidates each."""
    return min(MOST_HELD_OUT, max(MOST_HELD_OUT_PAIRS // width, 1))


class Proposer(ABC):
    """Gives each document's candidates, and `n_scores` scores of its own for each."""

    n_scores: ClassVar[int] = 0

    @property
    @abstractmethod
    def width(self) -> int:
        """How many candidates it gives a document."""

    @abstractmethod
    def propose(
        self, X: csr_matrix, further: Iterable[np.ndarray]
    ) -> tuple[Candidates, list[np.ndarray]]:
        """From word counts. The candidates include those that scorers have proposed."""

    def credits(self, document: csr_matrix, labels: np.ndarray) -> list[WordCredit | None]:
        """What each word adds to each of those scores, where words do."""
        return []

    def parts(self, counting: str) -> list[Any]:
        """The models within it."""
        return []

    @abstractmethod
    def check(self, n_words: int, n_labels: int) -> None:
        """Raise `ValueError` unless a proposer from a file fits so many words and labels."""


class ProposerLearner(ABC):
    """How to train a proposer, and what that asks of the rest of training."""

    bytes_per_count: ClassVar[int] = 60
    allows_ngrams: ClassVar[bool] = True  # their SVM is trained for every label on every document

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    def most_held_out(self) -> int:
        """How many documents are enough for the decision stage."""
        return most_held_out(self.width)

    def wanted_words(self, labels: list[str], tokenizer: Tokenizer) -> set[str]:
        """Words that the vocabulary must have, though no training text may."""
        return set()

    def told(self, task: Task) -> Self:
        return self

    @abstractmethod
    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> Proposer: ...


@stored("all-labels")
@dataclass(frozen=True)
class AllLabels(Proposer, ProposerLearner):
    """Proposes every label, and so has nothing to learn."""

    n_labels: int

    @property
    def width(self) -> int:
        return self.n_labels

    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> Proposer:
        return self

    def propose(
        self, X: csr_matrix, further: Iterable[np.ndarray]
    ) -> tuple[Candidates, list[np.ndarray]]:
        return Candidates(self.n_labels), []

    def check(self, n_words: int, n_labels: int) -> None:
        if self.n_labels != n_labels:
            raise ValueError("its labels don't fit its model")


@stored("shortlist")
@dataclass(frozen=True, eq=False)
class Shortlist(Proposer):
    """Proposes a few labels, and gives the stage their three scores from that, and an SVM's."""

    shortlister: Shortlister
    svm: ShortlistSvm

    n_scores = Shortlister.N_SCORES + 1

    @property
    def width(self) -> int:
        return len(self.shortlister.commonest)

    def propose(
        self, X: csr_matrix, further: Iterable[np.ndarray]
    ) -> tuple[Candidates, list[np.ndarray]]:
        labels, scores = self.shortlister.propose(X, further=further)
        return Listed(len(self.svm.intercepts), labels), [*scores, self.svm.margins(X, labels)]

    def credits(self, document: csr_matrix, labels: np.ndarray) -> list[WordCredit | None]:
        own = self.shortlister.credits(document, labels)
        return [*own, None, self.svm.credit(document, labels)]

    def parts(self, counting: str) -> list[Any]:
        return [TopicScorer(self.shortlister.model, counting), self.svm]

    def check(self, n_words: int, n_labels: int) -> None:
        self.parts("raw")[0].check(n_words, n_labels)
        self.shortlister.check(n_words, n_labels)
        self.svm.check(n_words, n_labels)


@dataclass(frozen=True, eq=False)
class ShortlistLearner(ProposerLearner):
    """Each label's name is one more training document, if the words of names are known."""

    topics: Any  # a `TopicLearner`
    size: int
    counting: str
    idf: bool
    cost: float
    lexicon: Lexicon | None = None
    is_described: np.ndarray | bool = False  # by label

    bytes_per_count, allows_ngrams = 300, False
    most_held_out = 6000

    @property
    def width(self) -> int:
        return self.size

    def wanted_words(self, labels: list[str], tokenizer: Tokenizer) -> set[str]:
        return {token for name in name_tokens(labels, tokenizer) for token in name}

    def told(self, task: Task) -> Self:
        words: Any = task.views[WORDS]
        if words.tokenizer is None:
            return self
        lexicon = make_lexicon(
            words, name_tokens(task.labels, words.tokenizer), task.matrices[WORDS]
        )
        is_described = np.array([label in task.descriptions for label in task.labels])
        return replace(self, lexicon=lexicon, is_described=is_described)

    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> Shortlist:
        cover, stems = None, None
        if (lexicon := self.lexicon) is not None:
            # A label that a fold lacks must be unknown to it, as a new label is to the whole.
            is_seen = (Y.getnnz(axis=0) > 0) | self.is_described
            cover = csr_matrix(lexicon.cover.multiply(is_seen), dtype=np.float32)
            cover.eliminate_zeros()
            stems, named = lexicon.stems, np.flatnonzero(lexicon.names.getnnz(axis=1) * is_seen)
            X = vstack([X, lexicon.names[named]], "csr")
            Y = vstack([Y, identity(Y.shape[1], Y.dtype, "csr")[named]], "csr")
        shortlister = Shortlister.of(self.topics.fit(X, Y, seed, n_jobs).model, Y, cover, self.size)
        shorter = replace(shortlister, commonest=shortlister.commonest[:TRAINING_SIZE])
        starts = range(0, X.shape[0], _BLOCK)
        labels = np.vstack([shorter.propose(X[at : at + _BLOCK], n_jobs)[0] for at in starts])
        proposed = Listed(Y.shape[1], labels).sparse(np.ones(labels.shape, np.int8))
        pairs = (2 * Y.astype(np.int8) - proposed).sign().T.tocsr()
        settings: Any = {"counting": self.counting, "idf": self.idf, "cost": self.cost}
        svm = ShortlistSvm.train(X, pairs, stems, seed=seed, n_jobs=n_jobs, **settings)
        return Shortlist(shortlister, svm)
