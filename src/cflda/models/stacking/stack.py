"""A trained stack: scorers, and the decision stage that turns their scores into probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.features.tfidf import COUNTINGS, recounted
from cflda.features.view import WORDS
from cflda.models.stacking.scorer import Scorer
from cflda.models.stacking.stage import DecisionStage, Evidence
from cflda.native.threads import map_threads
from cflda.state import check_array, stored

PAIRS_PER_BLOCK = 2**16

Views = Mapping[str, csr_matrix]  # the same documents, by the name of each view


def rows_of(views: Views, rows: np.ndarray | slice) -> Views:
    """Some of the documents, in every view."""
    return {name: X[rows] for name, X in views.items()}


@stored("panel")
@dataclass(frozen=True, eq=False)
class Panel:
    """Scorers that learned from the same documents, and what the stage is told of those."""

    scorers: list[Scorer]
    views: list[str]  # the one that each scorer reads
    label_share: np.ndarray  # of the documents
    known_words: np.ndarray  # 1 for each word that they hold, and else 0
    counting: str  # how a document's length is counted

    def evidence(self, views: Views) -> Evidence:
        """Score some documents."""
        pairs = zip(self.scorers, self.views, strict=True)
        scores = np.array([scorer.scores(views[name]) for scorer, name in pairs])
        length = recounted(views[WORDS], self.counting) @ self.known_words
        return Evidence(scores, np.broadcast_to(self.label_share, scores.shape[1:]), length)

    def first(self, n_scorers: int) -> Self:
        """The panel without its later scorers."""
        return replace(self, scorers=self.scorers[:n_scorers], views=self.views[:n_scorers])

    def check(self, widths: Mapping[str, int], n_labels: int) -> None:
        """Raise `ValueError` unless the parts fit views of these widths."""
        check_choice("counting", self.counting, COUNTINGS)
        check_array("label_share", self.label_share, (n_labels,), np.float64, (0, 1))
        check_array("known_words", self.known_words, (widths[WORDS],), np.float64, (0, 1))
        if not self.scorers or not set(self.views) <= widths.keys():
            raise ValueError("its scorers don't fit its views")
        for scorer, name in zip(self.scorers, self.views, strict=True):
            scorer.check(widths[name], n_labels)


@stored("stack")
@dataclass(frozen=True, eq=False)
class Stack:
    """All that is needed to decide on labels."""

    panel: Panel
    stage: DecisionStage
    thresholds: np.ndarray  # by label, on the probabilities

    def probabilities(self, views: Views, n_jobs: int | None) -> np.ndarray:
        """Documents × labels."""
        size = max(PAIRS_PER_BLOCK // len(self.thresholds), 64)

        def block(start: int) -> np.ndarray:
            evidence = self.panel.evidence(rows_of(views, slice(start, start + size)))
            return self.stage.probabilities(evidence)

        return np.vstack(map_threads(block, range(0, views[WORDS].shape[0], size), n_jobs))

    def check(self, widths: Mapping[str, int], n_labels: int) -> None:
        """Raise `ValueError` unless the parts fit each other, and views of these widths."""
        check_array("thresholds", self.thresholds, (n_labels,), np.float64)
        self.stage.check(len(self.panel.scorers), n_labels)
        self.panel.check(widths, n_labels)
