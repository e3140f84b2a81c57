"""Training a stack. Its stage learns from scores of documents that the scorers never saw."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.view import WORDS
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


class StackTraining:
    """Scorers trained on all documents, with their `evidence` and the `truth` out of fold."""

    def __init__(
        self,
        learners: Sequence[Learner],
        views: Views,
        Y: csr_matrix,
        *,
        counting: str,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        self.learners = [
            learner.tuned(views[learner.view], Y, seed, n_jobs) for learner in learners
        ]
        self.counting, self.seed = counting, seed
        enough = min(MOST_HELD_OUT, max(MOST_HELD_OUT_PAIRS // Y.shape[1], 1))
        folds = [fold for fold in held_out_folds(Y.shape[0], enough, seed) if Y[fold[0]].nnz]

        def score_fold(fold: tuple[np.ndarray, np.ndarray]) -> Evidence:
            kept, held = fold
            return self._panel(rows_of(views, kept), Y[kept], 1).evidence(rows_of(views, held))

        parts = map_threads(score_fold, folds, n_jobs)
        self.panel = self._panel(views, Y, n_jobs)
        truths = [Y[held].toarray() > 0 for _, held in folds]
        n_true = sum((t & (p.label_share > 0)).sum() for t, p in zip(truths, parts, strict=True))
        if n_true < FEWEST_TRUE_PAIRS:
            rows = np.argsort(np.diff(Y.indptr) == 0, kind="stable")[:enough]
            parts, truths = [self.panel.evidence(rows_of(views, rows))], [Y[rows].toarray() > 0]
        self.evidence, self.truth = Evidence.join(parts), np.vstack(truths)

    def stack(self, n_scorers: int, optimize: str | None) -> Stack:
        """The first scorers under a stage of their own. With no F1 to aim at, no label is cut."""
        evidence = self.evidence._replace(scores=self.evidence.scores[:n_scorers])
        stage = fit_stage(evidence, self.truth, self.seed)
        thresholds = np.zeros(self.truth.shape[1])
        if optimize is not None:
            thresholds = THRESHOLDS[optimize](stage.probabilities(evidence), self.truth)
        return Stack(self.panel.first(n_scorers), stage, thresholds)

    def _panel(self, views: Views, Y: csr_matrix, n_jobs: int | None) -> Panel:
        return Panel(
            [learner.fit(views[learner.view], Y, self.seed, n_jobs) for learner in self.learners],
            [learner.view for learner in self.learners],
            Y.getnnz(axis=0) / Y.shape[0],
            np.sign(views[WORDS].getnnz(axis=0)).astype(np.float64),
            self.counting,
        )
