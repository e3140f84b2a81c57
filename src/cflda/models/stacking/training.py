"""Training a stack. Its stage learns from scores of documents that the scorers never saw."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import csr_matrix

from cflda.features.tfidf import inverse_document_frequency
from cflda.features.view import LENGTHS, WORDS
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.stack import Panel, Stack, Views, rows_of
from cflda.models.stacking.stage import Evidence, fit_stage
from cflda.models.stacking.thresholds import THRESHOLDS
from cflda.models.thresholds import held_out_folds
from cflda.native.threads import map_threads

# The decision stage learns from this many documents at most, and this many of their pairs.
MOST_HELD_OUT = 20_000
MOST_HELD_OUT_PAIRS = 4_000_000
# With fewer true pairs out of fold, as when every label occurs once, there is nothing to learn.
FEWEST_TRUE_PAIRS = 5


class Beside(NamedTuple):
    """What a tagger knows beyond the counts and the labels."""

    learners: Sequence[Learner] = ()
    views: Views = MappingProxyType({})
    groups: np.ndarray | None = None  # one number for all copies of a document
    foreign: Views | None = None  # made-up texts that belong to no label
    hold_out_all: bool = False


class HeldOut(NamedTuple):
    """A stack's probabilities for training documents, from scorers that hadn't seen them."""

    rows: np.ndarray
    probabilities: np.ndarray
    truth: np.ndarray


class StackTraining:
    """Scorers trained on all documents, with their evidence and the truth out of fold."""

    def __init__(
        self,
        learners: Sequence[Learner],
        X: csr_matrix,
        Y: csr_matrix,
        beside: Beside,
        *,
        counting: str,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        views = {WORDS: X, **beside.views}
        self.n_own, self.counting, self.seed = len(learners), counting, seed
        originals = slice(None) if beside.groups is None else np.unique(beside.groups)
        self.learners = [
            learner.tuned(views[learner.view][originals], Y[originals], seed, n_jobs)
            for learner in [*learners, *beside.learners]
        ]
        enough = Y.shape[0] if beside.hold_out_all else most_held_out(Y.shape[1])
        folds = held_out_folds(Y.shape[0], enough, seed, beside.groups)
        folds = [fold for fold in folds if Y[fold[0]].nnz]

        def train(number: int) -> tuple[Any, list[Evidence]]:
            """One fold's evidence or, for the last number, the panel of all documents."""
            if number == len(folds):
                return self._panel(views, Y, 1 if is_shared else n_jobs), []
            kept, held = folds[number]
            panel, parts = self._panel(rows_of(views, kept), Y[kept], 1), [rows_of(views, held)]
            if beside.foreign:
                parts.append(rows_of(beside.foreign, slice(number, None, len(folds))))
            return None, [panel.evidence(part) for part in parts if part[WORDS].shape[0]]

        # With the whole as one more fold, two or three threads all stay busy to the end.
        is_shared = len(folds) % effective_n_jobs(n_jobs) > 0 and effective_n_jobs(n_jobs) <= 3
        numbers = range(len(folds) + is_shared)
        results = map_threads(train, numbers, n_jobs, np.array(numbers))
        self.panel: Panel = (results.pop() if is_shared else train(len(folds)))[0]
        self.foreign = [part for _, parts in results for part in parts[1:]]
        self.rows = np.concatenate([np.zeros(0, int), *(held for _, held in folds)])
        self.truth, self.is_out_of_fold = Y[self.rows].toarray() > 0, True
        if results:
            self.evidence = Evidence.join([parts[0] for _, parts in results])
        if not results or (self.truth & (self.evidence.label_share > 0)).sum() < FEWEST_TRUE_PAIRS:
            self.rows = np.argsort(np.diff(Y.indptr) == 0, kind="stable")[:enough]
            self.evidence = self.panel.evidence(rows_of(views, self.rows))
            self.truth, self.is_out_of_fold, self.foreign = Y[self.rows].toarray() > 0, False, []

    def for_counts(self, optimize: str | None) -> tuple[Stack, HeldOut]:
        """The estimator's own scorers under a stage. With no F1 to aim at, no label is cut."""
        scores, share, facts = self.evidence
        evidence = Evidence(scores[: self.n_own], share, facts[:1])
        return self._stack(self.panel.for_counts(self.n_own), evidence, [], optimize)

    def for_texts(self, optimize: str) -> tuple[Stack, HeldOut]:
        """All scorers under a stage that has also seen the foreign texts."""
        return self._stack(self.panel, self.evidence, self.foreign, optimize)

    def _stack(
        self, panel: Panel, evidence: Evidence, foreign: list[Evidence], optimize: str | None
    ) -> tuple[Stack, HeldOut]:
        truth = np.vstack(
            [self.truth, *(np.zeros(part.label_share.shape, bool) for part in foreign)]
        )
        stage = fit_stage(
            Evidence.join([evidence, *foreign]) if foreign else evidence, truth, self.seed
        )
        held_out = HeldOut(self.rows, stage.probabilities(evidence), self.truth)
        thresholds = np.zeros(truth.shape[1])
        if optimize is not None:
            thresholds = THRESHOLDS[optimize](held_out.probabilities, self.truth)
        return Stack(panel, stage, thresholds), held_out

    def _panel(self, views: Views, Y: csr_matrix, n_jobs: int | None) -> Panel:
        rarity = inverse_document_frequency(views[WORDS])
        return Panel(
            [learner.fit(views[learner.view], Y, self.seed, n_jobs) for learner in self.learners],
            [learner.view for learner in self.learners],
            Y.getnnz(axis=0) / Y.shape[0],
            np.sign(rarity),
            self.counting,
            rarity if LENGTHS in views else None,
        )


def most_held_out(n_labels: int) -> int:
    """How many documents are enough for the stage."""
    return min(MOST_HELD_OUT, max(MOST_HELD_OUT_PAIRS // n_labels, 1))
