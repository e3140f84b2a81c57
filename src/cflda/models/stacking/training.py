"""Training a stack. Its stage learns from scores of documents that the scorers never saw."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import csr_matrix

from cflda.features.label_words import Lexicon
from cflda.features.tfidf import inverse_document_frequency
from cflda.features.view import LENGTHS, WORDS
from cflda.models.stacking.pairs import truth_of
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.shortlisting import ShortlistLearner
from cflda.models.stacking.stack import Panel, Stack, Views, rows_of
from cflda.models.stacking.stage import Evidence, fit_stage
from cflda.models.stacking.thresholds import THRESHOLDS, HeldOut
from cflda.models.thresholds import held_out_folds
from cflda.native.threads import map_threads

# The decision stage learns from this many documents at most, and this many of their pairs.
MOST_HELD_OUT = 20_000
MOST_HELD_OUT_PAIRS = 4_000_000
SHORTLISTS_HELD_OUT = 6000
# With fewer true pairs out of fold, as when every label occurs once, there is nothing to learn.
FEWEST_TRUE_PAIRS = 5


class Beside(NamedTuple):
    """What a tagger knows beyond the counts and the labels."""

    learners: Sequence[Learner] = ()
    views: Views = MappingProxyType({})
    groups: np.ndarray | None = None  # one number for all copies of a document
    foreign: Views | None = None  # made-up texts that belong to no label
    lexicon: Lexicon | None = None
    hold_out_all: bool = False


class StackTraining:
    """Scorers trained on all documents, with their evidence and the truth out of fold."""

    def __init__(
        self,
        learners: Sequence[Learner],
        X: csr_matrix,
        Y: csr_matrix,
        beside: Beside,
        *,
        shortlist: ShortlistLearner | None,
        counting: str,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        views = {WORDS: X, **beside.views}
        self.n_own, self.counting, self.seed = len(learners), counting, seed
        self.shortlist, self.lexicon = shortlist, beside.lexicon
        originals = slice(None) if beside.groups is None else np.unique(beside.groups)
        self.learners = [
            learner.tuned(views[learner.view][originals], Y[originals], seed, n_jobs)
            for learner in [*learners, *beside.learners]
        ]
        enough = Y.shape[0] if beside.hold_out_all else most_held_out(Y.shape[1], bool(shortlist))
        folds = held_out_folds(Y.shape[0], enough, seed, beside.groups)
        folds = [fold for fold in folds if Y[fold[0]].nnz]

        def train(number: int) -> tuple[Any, list[Evidence]]:
            """One fold's evidence or, for the last number, the panel of all documents."""
            if number == len(folds):
                return self._panel(views, Y, 1 if is_shared else n_jobs), []
            kept, held = folds[number]
            panel, parts = (
                self._panel(rows_of(views, kept), Y[kept], 1 if folds[1:] else n_jobs),
                [rows_of(views, held)],
            )
            if beside.foreign:
                parts.append(rows_of(beside.foreign, slice(number, None, len(folds))))
            return None, [panel.evidence(part) for part in parts if part[WORDS].shape[0]]

        n_threads = effective_n_jobs(n_jobs)
        # With the whole as one more fold, two or three threads all stay busy to the end.
        is_shared = len(folds) % n_threads > 0 and n_threads <= 3 and len(folds) > 1
        numbers = range(len(folds) + is_shared)
        results = map_threads(train, numbers, n_jobs, np.array(numbers))
        self.panel: Panel = (results.pop() if is_shared else train(len(folds)))[0]
        self.foreign = [part for _, parts in results for part in parts[1:]]
        self.rows = np.concatenate([np.zeros(0, int), *(held for _, held in folds)])
        self.Y, self.is_out_of_fold = Y[self.rows], bool(results)
        if results:
            self.evidence = Evidence.join([parts[0] for _, parts in results])
            is_learnable = truth_of(self.Y, self.evidence.labels) & (self.evidence.label_share > 0)
            self.is_out_of_fold = is_learnable.sum() >= FEWEST_TRUE_PAIRS
        if not self.is_out_of_fold:
            self.rows = np.argsort(np.diff(Y.indptr) == 0, kind="stable")[:enough]
            self.evidence = self.panel.evidence(rows_of(views, self.rows))
            self.Y, self.foreign = Y[self.rows], []

    def for_counts(self, optimize: str | None) -> tuple[Stack, HeldOut]:
        """The estimator's own scorers under a stage. With no F1 to aim at, no label is cut."""
        panel, (scores, share, facts, labels) = self.panel.for_counts(self.n_own), self.evidence
        return self._stack(
            panel, Evidence(scores[: panel.n_scores], share, facts[:1], labels), [], optimize
        )

    def for_texts(self, optimize: str) -> tuple[Stack, HeldOut]:
        """All scorers under a stage that has also seen the foreign texts."""
        return self._stack(self.panel, self.evidence, self.foreign, optimize)

    def _stack(
        self, panel: Panel, evidence: Evidence, foreign: list[Evidence], optimize: str | None
    ) -> tuple[Stack, HeldOut]:
        truth, n_labels = truth_of(self.Y, evidence.labels), self.Y.shape[1]
        whole = Evidence.join([evidence, *foreign]) if foreign else evidence
        nothing = np.zeros((len(whole.label_share) - len(truth), truth.shape[1]), bool)
        stage = fit_stage(whole, np.vstack([truth, nothing]), n_labels, self.seed)
        held = HeldOut(self.rows, self.Y, stage.probabilities(evidence), truth, evidence.labels)
        thresholds = np.zeros(n_labels) if optimize is None else THRESHOLDS[optimize](held)
        return Stack(panel, stage, thresholds), held

    def _panel(self, views: Views, Y: csr_matrix, n_jobs: int | None) -> Panel:
        rarity, sizes = inverse_document_frequency(views[WORDS]), Y.getnnz(axis=0)
        shortlist = None
        if self.shortlist is not None:
            shortlist = self.shortlist.fit(views[WORDS], Y, self.lexicon, self.seed, n_jobs)
        return Panel(
            [learner.fit(views[learner.view], Y, self.seed, n_jobs) for learner in self.learners],
            [learner.view for learner in self.learners],
            sizes / Y.shape[0],
            np.sign(rarity),
            self.counting,
            rarity if LENGTHS in views else None,
            shortlist,
        )


def most_held_out(n_labels: int, has_shortlist: bool) -> int:
    """How many documents are enough for the stage."""
    if has_shortlist:
        return SHORTLISTS_HELD_OUT
    return min(MOST_HELD_OUT, max(MOST_HELD_OUT_PAIRS // n_labels, 1))
