"""What the study measures of one matrix of scores."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.metrics import cutoffs, f1
from cflda.metrics.ranking import Ranking
from cflda.study.steps.store import Split

F1_METRICS = ("micro_f1", "macro_f1", "macro_f1_mulan", "rare_macro_f1", "frequent_macro_f1")
RANKING_METRICS = ("average_precision", "ranking_loss", "macro_auc")
METRICS = (*F1_METRICS, *RANKING_METRICS)

Figures = dict[str, float]


class Truth(NamedTuple):
    """The labels of a split."""

    train: csr_matrix
    test: np.ndarray

    @classmethod
    def of(cls, Y: csr_matrix, split: Split) -> "Truth":
        return cls(Y[split[0]], Y[split[1]].toarray().astype(bool))

    def label_sets(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """What each cutoff makes of the scores."""
        k = max(int(self.train.nnz / self.train.shape[0] + 0.5), 1)
        return {
            "proportional": cutoffs.proportional(scores, self.train),
            "global": cutoffs.global_cut(scores, self.train),
            "top-k": cutoffs.top_k(scores, k),
            "true-count": cutoffs.true_count(scores, self.test),
        }

    def measure(
        self, scores: np.ndarray, native: np.ndarray | None = None
    ) -> Iterator[tuple[str, Figures]]:
        """Yield each cutoff with its METRICS and the ceiling."""
        ranking = Ranking(self.test, scores)
        uncut = {name: getattr(ranking, name)() for name in (*RANKING_METRICS, "ceiling")}
        by_frequency = np.argsort(self.train.getnnz(axis=0), kind="stable")
        half = len(by_frequency) // 2
        rare, frequent = by_frequency[: max(half, 1)], by_frequency[half:]
        label_sets = ({} if native is None else {"native": native}) | self.label_sets(scores)
        for cutoff, predicted in label_sets.items():
            each = f1.label_f1(self.test, predicted)
            micro, mulan = f1.micro_f1(self.test, predicted), f1.macro_f1(self.test, predicted, 1.0)
            figures = micro, each.mean(), mulan, each[rare].mean(), each[frequent].mean()
            yield cutoff, dict(zip(F1_METRICS, figures, strict=True)) | uncut
