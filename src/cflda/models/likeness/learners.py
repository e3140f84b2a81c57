"""What the labels' names and a sentence encoder add to a full stack."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse

from cflda.features.label_words import name_text
from cflda.features.ngrams import NGRAMS
from cflda.features.sentences import SENTENCES, SentenceView
from cflda.features.view import View
from cflda.labels import LabelSet
from cflda.models.likeness.examples import Examples
from cflda.models.likeness.merging import (
    FEWEST_MEMBERS,
    filled_up,
    grouped,
    lengths,
    prototypes,
    unit_rows,
)
from cflda.models.likeness.scorers import KernelScorer, PrototypeProposer, PrototypeScorer, gaussian
from cflda.models.stacking.ngram_scorer import SparseLinearScorer
from cflda.models.stacking.scorer import Learner, Scorer, Task

# Chosen once, for all corpora, on training parts.
DESCRIPTION_WEIGHT = 0.7  # beside the name, in n-grams
LONE_NAME_WEIGHT = 0.5  # beside name and description as one text, for an encoder
MOST_CENTRES, SHARPNESS, LINEAR_SHARE, PENALTY = 1664, 1.5, 0.3, 0.05
PROPOSED, FREQUENCY_BONUS, NAME_WEIGHT = 64, 0.02, 1.0
PROPOSED_BY_NAME, FEW_NAMES = 16, 2
_NEXT_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")  # as in "LostCard"


def label_texts(labels: LabelSet) -> list[str]:
    """Each label's name as words, and then each one's description. Either may be empty."""
    names = (_NEXT_WORD.sub(" ", name_text(label)) for label in labels.names)
    return [*names, *(labels.descriptions.get(label, "") for label in labels.names)]


def label_rows(view: View, labels: LabelSet) -> Examples:
    """One row a label, from its name and its description."""
    texts, n_labels = label_texts(labels), len(labels.names)
    names, descriptions = texts[:n_labels], texts[n_labels:]
    if isinstance(view, SentenceView):  # It knows from the description what a short name means.
        both = [": ".join(filter(None, pair)) for pair in zip(names, descriptions, strict=True)]
        rows = view.transform([*both, *names])
        return Examples.of(unit_rows(rows[:n_labels] + LONE_NAME_WEIGHT * rows[n_labels:]))
    rows = view.transform(texts)
    return Examples.of(unit_rows(rows[:n_labels] + DESCRIPTION_WEIGHT * rows[n_labels:]))


def set_apart(names: Examples) -> Examples:
    """The labels' vectors less what they have in common. Few labels can't show what that is."""
    rows = names.matrix[is_named := lengths(names.matrix) > 0]
    common = rows.sum(axis=0) / (len(rows) + FEW_NAMES)
    return Examples.of(unit_rows(names.matrix - common * is_named[:, None]))


@dataclass(frozen=True, eq=False)
class NameLearner(Learner):
    """Scores a label by the text's likeness to its name and description.

    On n-grams it also proposes labels, which may have no document for a shortlist to learn from.
    """

    view: str
    names: Any = None

    def told(self, task: Task) -> Self:
        names = label_rows(task.views[self.view], LabelSet(tuple(task.labels), task.descriptions))
        return replace(self, names=names)

    def fit(self, X: Any, Y: csr_matrix, seed: int, n_jobs: int | None) -> Scorer:
        if not issparse(X):
            return PrototypeScorer(self.names)
        return PrototypeProposer(self.names, np.zeros(Y.shape[1], np.float32), PROPOSED_BY_NAME)


@dataclass(frozen=True, eq=False)
class KnownNgramsNameLearner(NameLearner):
    """The same on the n-grams that the SVM reads anyway, where it costs next to nothing."""

    view: str = NGRAMS

    def fit(self, X: Any, Y: csr_matrix, seed: int, n_jobs: int | None) -> Scorer:
        weights = self.names.rows.T.tocsr()
        return SparseLinearScorer(np.ones(X.shape[1]), weights, np.zeros(Y.shape[1], np.float32))


@dataclass(frozen=True, eq=False)
class CentroidLearner(NameLearner):
    """For many labels: proposes those whose documents and name, taken together, are nearest."""

    def fit(self, X: Any, Y: csr_matrix, seed: int, n_jobs: int | None) -> PrototypeProposer:
        # The name is known, so a label's only document could be worked out from their sum.
        documents = prototypes(filled_up(csr_matrix(Y.T, dtype=np.float32), X, seed), X)
        sums = documents + NAME_WEIGHT * self.names.matrix
        bonus = FREQUENCY_BONUS * np.log1p(Y.getnnz(axis=0), dtype=np.float32)
        return PrototypeProposer(Examples.of(unit_rows(sums)), bonus, PROPOSED)


@dataclass(frozen=True)
class KernelLearner(Learner):
    """Ridge regression on the vectors, and on a Gaussian kernel by Nyström's method."""

    view = SENTENCES

    def fit(self, X: Any, Y: csr_matrix, seed: int, n_jobs: int | None) -> KernelScorer:
        from scipy.linalg import block_diag, solve

        centres = _centres(X, Y, seed)
        among = gaussian(centres.likeness(centres.matrix), SHARPNESS)
        system = PENALTY * block_diag(among, np.eye(X.shape[1]) / LINEAR_SHARE)
        system += 1e-3 * np.eye(len(system))  # keeps it solvable where two centres are the same
        targets, start = np.zeros((len(system), Y.shape[1])), 0
        for block in centres.in_blocks(X):
            rows = slice(start, start := start + len(block))
            features = np.hstack([gaussian(block, SHARPNESS), X[rows]], dtype=np.float64)
            system += features.T @ features
            targets += (Y[rows].T @ features).T
        weights = solve(system, targets, assume_a="pos", overwrite_a=True, check_finite=False)
        of_centres, linear = np.split(np.ascontiguousarray(weights, np.float32), [len(centres)])
        return KernelScorer(centres, of_centres, SHARPNESS, linear)


def _centres(X: np.ndarray, Y: csr_matrix, seed: int) -> Examples:
    """Prototypes of like documents, which have the same labels where there are enough."""
    rows = _sample(Y, FEWEST_MEMBERS * MOST_CENTRES, seed)
    vectors = X[rows]
    labels = unit_rows(Y[rows].toarray().astype(np.float32)) * vectors.any(axis=1)[:, None]
    merged = prototypes(grouped(np.hstack([vectors, labels])), vectors)
    return Examples.of(merged if len(merged) else np.zeros((1, X.shape[1])))


def _sample(Y: csr_matrix, most: int, seed: int) -> np.ndarray:
    """Some of the documents, of which those of rare labels are likelier."""
    if Y.shape[0] <= most:
        return np.arange(Y.shape[0])
    chance = np.sqrt(Y @ (1 / Y.getnnz(axis=0).clip(1)) + 1 / Y.shape[0])
    random = np.random.default_rng(seed)
    return np.sort(random.choice(len(chance), most, False, chance / chance.sum()))
