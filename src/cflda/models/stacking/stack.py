"""A trained stack: a proposer, scorers, the decision stage and the decision rule."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cflda.checks import check_choice
from cflda.features.tfidf import COUNTINGS, recount
from cflda.features.view import LENGTHS, WORDS, View, ViewNames, Views, named, rows_of
from cflda.models.credit import Credit
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import DecisionRule, Scored
from cflda.models.stacking.logits import document_facts
from cflda.models.stacking.proposers import Proposer
from cflda.models.stacking.scorer import ProposingScorer, Scorer
from cflda.models.stacking.stage import Evidence, Stage
from cflda.native.threads import map_threads
from cflda.state import Upgradable, check_array, stored

PAIRS_PER_BLOCK = 2**15


@stored("panel")
@dataclass(frozen=True, eq=False)
class Panel(Upgradable):
    """Scorers that learned from the same documents, and what the stage is told of those."""

    proposer: Proposer
    scorers: list[Scorer]
    views: list[ViewNames]  # what each scorer reads
    label_share: np.ndarray  # of the documents; 0 for a label that can't be given
    known_words: np.ndarray  # 1 for each word that they hold, and else 0
    counting: str  # how a document's length is counted
    # Each word's IDF, or 0. With it, the stage is told how much of a text the scorers know.
    rarity: np.ndarray | None = None

    @property
    def n_scores(self) -> int:
        """For each pair: the proposer's come first."""
        return self.proposer.n_scores + len(self.scorers)

    def evidence(self, views: Views) -> Evidence:
        """Score some documents."""
        inputs = [(s, named(views, name)) for s, name in zip(self.scorers, self.views, strict=True)]
        further = (s.propose(X) for s, X in inputs if isinstance(s, ProposingScorer))
        candidates, found = self.proposer.propose(views[WORDS], further)
        scores = np.array(found + [candidates.scores(scorer, X) for scorer, X in inputs])
        share = np.empty(scores.shape[1:])
        share[:] = candidates.by_label(self.label_share)
        return Evidence(scores, share, self.facts(views), candidates)

    def facts(self, views: Views) -> np.ndarray:
        """Facts × documents: the length in known words, and the known share of the text's IDF."""
        X = views[WORDS]
        words = X.indptr, X.indices, X.data, recount(X.data, self.counting), self.known_words
        if self.rarity is None:
            return document_facts(*words, self.known_words, np.zeros(X.shape[0]), 0.0)[:1]
        return document_facts(*words, self.rarity, np.asarray(views[LENGTHS], float), self._rarest)

    @cached_property
    def _rarest(self) -> float:
        return 0.0 if self.rarity is None else float(self.rarity.max())

    def restricted(self, n_scorers: int) -> Self:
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
        self.proposer.check(widths[WORDS], n_labels)
        if not self.n_scores:
            raise ValueError("it has no scorers")
        for scorer, name in zip(self.scorers, self.views, strict=True):
            scorer.check(named(widths, name), n_labels)


class OffTopicFilter(ABC):
    """Knows what a model's texts are about."""

    @abstractmethod
    def shares(self, views: Views) -> np.ndarray:
        """By document: how much of its probabilities it keeps, which off the topic is none."""

    @abstractmethod
    def check(self, widths: Mapping[str, int]) -> None: ...


@stored("stack")
@dataclass(frozen=True, eq=False)
class Stack(Upgradable):
    """All that is needed to decide on labels."""

    panel: Panel
    stage: Stage
    rule: DecisionRule
    off_topic: OffTopicFilter | None = None

    @property
    def width(self) -> int:
        """How many scores a document gets, or about so many where scorers propose more."""
        return self.panel.proposer.width

    def probabilities(self, views: Views, n_jobs: int | None) -> tuple[np.ndarray, Candidates]:
        """Of each document's candidates, which come with them."""
        n_documents, size = views[WORDS].shape[0], max(PAIRS_PER_BLOCK // self.width, 64)

        def block(part: Views) -> tuple[np.ndarray, Candidates]:
            evidence = self.panel.evidence(part)
            chances = self.stage.probabilities(evidence)
            if self.off_topic is not None:
                chances = chances * self.off_topic.shares(part)[:, None]
            return chances, evidence.candidates

        if n_documents <= size:
            return block(views)
        starts = range(0, n_documents, size)
        parts = map_threads(lambda at: block(rows_of(views, slice(at, at + size))), starts, n_jobs)
        chances, (first, *others) = zip(*parts, strict=True)
        return np.vstack(chances), first.followed_by(others)

    def decide(self, views: Views, n_jobs: int | None) -> Scored:
        """The probabilities, and which labels they earn."""
        starts = views[WORDS].indptr
        return self.rule.decide(*self.probabilities(views, n_jobs), starts[1:] > starts[:-1])

    def credits(
        self,
        texts: Sequence[str],
        views: Views,
        trained: Mapping[str, View],
        labels: Sequence[np.ndarray],
    ) -> Iterator[list[Credit]]:
        """For each text and its `labels`: the scorers' credits, by their share in the log-odds."""
        panel, slopes = self.panel, self.stage.slopes(self.panel.n_scores).clip(0)
        slopes = slopes if slopes.any() else np.ones(len(slopes))
        shape = (len(slopes), len(self.rule.thresholds))
        slopes = np.broadcast_to(slopes.reshape(len(slopes), -1), shape)
        for row, (text, wanted) in enumerate(zip(texts, labels, strict=True)):
            found: list[Credit | None] = []
            if len(wanted):
                own = rows_of(views, slice(row, row + 1))
                found += panel.proposer.credits(own[WORDS], wanted)
                for scorer, name in zip(panel.scorers, panel.views, strict=True):
                    found.append(
                        scorer.explain(text, named(own, name), named(trained, name), wanted)
                    )
            pairs = zip(found, slopes[:, np.asarray(wanted, int)], strict=False)
            yield [each._replace(credit=s * each.credit) for each, s in pairs if s.any() and each]

    def check(self, widths: Mapping[str, int], n_labels: int) -> None:
        """Raise `ValueError` unless the parts fit each other, and views of these widths."""
        self.rule.check(n_labels)
        self.stage.check(self.panel.n_scores, 1 + (self.panel.rarity is not None), n_labels)
        self.panel.check(widths, n_labels)
        if self.off_topic is not None:
            self.off_topic.check(widths)

    def check_for_counts(self, n_words: int, n_labels: int) -> None:
        """The same for a stack that must need no text."""
        self.check({WORDS: n_words}, n_labels)
        if self.panel.rarity is not None:
            raise ValueError("its stack over counts asks for texts")
