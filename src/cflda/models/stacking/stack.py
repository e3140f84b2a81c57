"""A trained stack: scorers, and the decision stage that turns their scores into probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.features.tfidf import COUNTINGS, recount
from cflda.features.view import LENGTHS, WORDS
from cflda.models.base import WordCredit
from cflda.models.stacking.logits import known_totals
from cflda.models.stacking.pairs import Labels
from cflda.models.stacking.scorer import CreditingScorer, Scorer
from cflda.models.stacking.shortlisting import Shortlist
from cflda.models.stacking.stage import DecisionStage, Evidence
from cflda.native.threads import map_threads
from cflda.state import check_array, stored

PAIRS_PER_BLOCK = 2**16
SHORTLISTS_PER_BLOCK = 250

# The same documents by the name of each view and, if they are texts, their `LENGTHS`.
Views = Mapping[str, csr_matrix]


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
    # Each word's IDF, or 0. With it, the stage is told how much of a text the scorers know.
    rarity: np.ndarray | None = None
    shortlist: Shortlist | None = None

    @property
    def n_scores(self) -> int:
        """For each pair: the shortlist's come first."""
        return len(self.scorers) + (Shortlist.N_SCORES if self.shortlist else 0)

    def evidence(self, views: Views) -> Evidence:
        """Score some documents."""
        pairs = zip(self.scorers, self.views, strict=True)
        if self.shortlist is None:
            scores = np.array([scorer.scores(views[name]) for scorer, name in pairs])
            return Evidence(
                scores, np.broadcast_to(self.label_share, scores.shape[1:]), self.facts(views)
            )
        labels, found = self.shortlist.propose(views[WORDS])
        found += [scorer.shortlist_scores(views[name], labels) for scorer, name in pairs]
        return Evidence(np.array(found), self.label_share[labels], self.facts(views), labels)

    def credits(
        self, views: Views, row: int, labels: np.ndarray
    ) -> list[tuple[str, WordCredit | None]]:
        """For each score, its view and what that view's columns add to it, if that is known."""
        found: list[tuple[str, WordCredit | None]] = []
        if self.shortlist is not None:
            found += [(WORDS, each) for each in self.shortlist.credits(views[WORDS][row], labels)]
        for scorer, name in zip(self.scorers, self.views, strict=True):
            found.append(
                (
                    name,
                    scorer.credit(views[name][row], labels)
                    if isinstance(scorer, CreditingScorer)
                    else None,
                )
            )
        return found

    def facts(self, views: Views) -> np.ndarray:
        """Facts × documents: the length in known words, and the known share of the text's IDF."""
        X = views[WORDS]
        counted = recount(X.data, self.counting)
        rarity = self.known_words if self.rarity is None else self.rarity
        length, tokens, known = known_totals(
            X.indptr, X.indices, X.data, counted, self.known_words, rarity
        )
        if self.rarity is None:
            return np.log1p(length)[None]
        unknown = (views[LENGTHS] - tokens) * self._rarest
        return np.array([np.log1p(length), known / np.maximum(known + unknown, 1)])

    @cached_property
    def _rarest(self) -> float:
        return 0.0 if self.rarity is None else float(self.rarity.max())

    def for_counts(self, n_scorers: int) -> Self:
        """The panel without its later scorers, and without what needs a text."""
        return replace(
            self, scorers=self.scorers[:n_scorers], views=self.views[:n_scorers], rarity=None
        )

    def check(self, widths: Mapping[str, int], n_labels: int) -> None:
        """Raise `ValueError` unless the parts fit views of these widths."""
        check_choice("counting", self.counting, COUNTINGS)
        check_array("label_share", self.label_share, (n_labels,), np.float64, (0, 1))
        check_array("known_words", self.known_words, (widths[WORDS],), np.float64, (0, 1))
        if self.rarity is not None:
            check_array("rarity", self.rarity, (widths[WORDS],), np.float64, (0, 100))
        if self.shortlist is not None:
            self.shortlist.check(widths[WORDS], n_labels)
        if not self.n_scores or not set(self.views) <= widths.keys():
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

    def probabilities(self, views: Views, n_jobs: int | None) -> tuple[np.ndarray, Labels]:
        """Of all labels, or of the shortlists, which then come with them."""
        n_documents = views[WORDS].shape[0]
        size = (
            SHORTLISTS_PER_BLOCK
            if self.panel.shortlist
            else max(PAIRS_PER_BLOCK // len(self.thresholds), 64)
        )

        def block(start: int) -> tuple[np.ndarray, Any]:
            part = rows_of(views, slice(start, start + size)) if n_documents > size else views
            evidence = self.panel.evidence(part)
            return self.stage.probabilities(evidence), evidence.labels

        if n_documents <= size:
            return block(0)
        chances, labels = zip(*map_threads(block, range(0, n_documents, size), n_jobs), strict=True)
        return np.vstack(chances), np.vstack(labels) if self.panel.shortlist else None

    def check(self, widths: Mapping[str, int], n_labels: int) -> None:
        """Raise `ValueError` unless the parts fit each other, and views of these widths."""
        check_array("thresholds", self.thresholds, (n_labels,), np.float64)
        self.stage.check(self.panel.n_scores, 1 + (self.panel.rarity is not None), n_labels)
        self.panel.check(widths, n_labels)
