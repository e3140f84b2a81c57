"""Scoring named tags against true labels, one document at a time."""

import math
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cflda.display.pages import Shown
from cflda.label_tree import LabelTree
from cflda.models.stacking.decision_rule import Scored
from cflda.state import Upgradable

CUTS = (1, 3, 5)
_CUTS, _IDEAL_GAINS = np.array(CUTS), np.cumsum(1 / np.log2(np.arange(max(CUTS)) + 2))


@dataclass(frozen=True)
class LabelScore:
    """How well one label was given."""

    precision: float
    recall: float
    f1: float
    support: int  # documents that have the label
    predicted: int  # documents that were given it


@dataclass(frozen=True)
class Evaluation(Shown, Upgradable):
    """Scores over the model's labels and the unseen ones. A ratio of 0 to 0 counts as 0.

    In a data frame, it has a row for each label.

    Attributes
    ----------
    documents : int
        How many were scored.
    micro_f1, micro_precision, micro_recall : float
        Over all decisions together.
    macro_f1 : float
        The mean of the labels' F1.
    labels : dict
        For each label: `precision`, `recall`, `f1`, `support` and `predicted`.
    unseen_labels : list of str
        The true labels that the model lacks, which are always missed.
    precision_at, ndcg_at : dict
        For "1", "3" and "5": the share of true labels among so many best, and their discounted
        gain over the ideal one. Both are means over the documents, and need no threshold.
    average_precision : float
        The share of true labels at or above a true label. As in scikit-learn, a document with no
        label has 1 here and 0 in `ndcg_at`.
    training_documents, near_copies : int
        How many of the documents the model was trained on, and how many others repeat or quote one.
    hierarchical_precision, hierarchical_recall, hierarchical_f1 : float or None
        For a tree of labels: over all decisions, once tags and true labels have their ancestors.
    levels : list
        The same for each level from the roots down, in the form of `labels`' values.
    most_specific : object or None
        The same for only the labels that are no other one's ancestor in their document.
    """

    documents: int
    micro_f1: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    labels: dict[str, LabelScore]
    unseen_labels: list[str]
    precision_at: dict[str, float] = field(default_factory=dict)
    ndcg_at: dict[str, float] = field(default_factory=dict)
    average_precision: float = math.nan
    training_documents: int = 0
    near_copies: int = 0
    hierarchical_precision: float | None = None
    hierarchical_recall: float | None = None
    hierarchical_f1: float | None = None
    levels: Sequence[LabelScore] = ()
    most_specific: LabelScore | None = None

    def _rows(self) -> Iterator[dict[str, Any]]:
        return ({"label": name} | vars(score) for name, score in self.labels.items())


class Tally:
    """Counts what is right and wrong, a batch at a time and in constant memory."""

    def __init__(self, known: list[str]) -> None:
        self._known, self._column_of = known, {name: column for column, name in enumerate(known)}
        self._hits, self._support, self._predicted = Counter[str](), Counter[str](), Counter[str]()
        self._documents, self._average_precision = 0, 0.0
        self._at_cuts = np.zeros((2, len(CUTS)))

    def add(
        self,
        true: Sequence[Collection[str]],
        given: Sequence[Collection[str]],
        scored: Scored,
    ) -> None:
        """Count some documents' true labels, their tags and their scores."""
        for row, (true_labels, given_labels) in enumerate(zip(true, given, strict=True)):
            self._hits.update(set(true_labels).intersection(given_labels))
            self._support.update(set(true_labels))
            self._predicted.update(set(given_labels))
            self._documents += 1
            self._rank(set(true_labels), scored, row)

    def result(self) -> Evaluation:
        hits, support, predicted = self._hits, self._support, self._predicted
        unseen = sorted(support.keys() - set(self._known))
        labels = {n: label_score(hits[n], support[n], predicted[n]) for n in self._known + unseen}
        micro = label_score(hits.total(), support.total(), predicted.total())
        macro_f1 = sum(score.f1 for score in labels.values()) / len(labels)
        n = max(self._documents, 1)
        at_cuts = [
            dict(zip(map(str, CUTS), row, strict=True)) for row in (self._at_cuts / n).tolist()
        ]
        f1 = micro.f1, macro_f1, micro.precision, micro.recall
        return Evaluation(
            self._documents,
            *f1,
            labels,
            unseen,
            at_cuts[0],
            at_cuts[1],
            self._average_precision / n,
        )

    def _rank(self, true: set[str], scored: Scored, row: int) -> None:
        """A label that the model lacks is never found. In the best few, the earlier wins a tie."""
        columns = sorted(self._column_of[name] for name in true if name in self._column_of)
        if not columns:
            self._average_precision += not true
            return
        n_known, scores = len(columns), scored.scores[row]
        columns = scored.candidates.places(row, columns)
        # Those that are no candidates share the last place.
        self._average_precision += (n_known - len(columns)) * n_known / len(self._known) / len(true)
        own = scores[columns, None]
        shares = (scores[columns] >= own).sum(axis=1) / (scores >= own).sum(axis=1)
        self._average_precision += float(shares.sum()) / len(true)
        earlier = np.arange(len(scores)) < np.array(columns)[:, None]
        places = ((scores > own) | (scores == own) & earlier).sum(axis=1)
        within = places < _CUTS[:, None]
        ideal = _IDEAL_GAINS[np.minimum(_CUTS, len(true)) - 1]
        self._at_cuts += within.sum(axis=1) / _CUTS, within @ (1 / np.log2(places + 2)) / ideal


class TreeTally:
    """Counts what is right and wrong on each level of a tree (Kiritchenko et al., 2005)."""

    def __init__(self, tree: LabelTree) -> None:
        self._tree = tree
        # Each has the hits, the true labels and the tags.
        self._by_level = Counter[int](), Counter[int](), Counter[int]()
        self._most_specific = np.zeros(3, int)

    def add(self, true: Sequence[Collection[str]], given: Sequence[Collection[str]]) -> None:
        tree = self._tree
        for pair in zip(true, given, strict=True):
            right, tags = (set(tree.closed(labels)) for labels in pair)
            for counter, labels in zip(self._by_level, (right & tags, right, tags), strict=True):
                counter.update(map(tree.level, labels))
            right, tags = (set(tree.most_specific(labels)) for labels in pair)
            self._most_specific += len(right & tags), len(right), len(tags)

    def result(self) -> dict[str, Any]:
        """By the names of an `Evaluation`'s fields."""
        whole = label_score(*(counter.total() for counter in self._by_level))
        levels = range(1, max((level for own in self._by_level for level in own), default=0) + 1)
        return {
            "hierarchical_precision": whole.precision,
            "hierarchical_recall": whole.recall,
            "hierarchical_f1": whole.f1,
            "levels": [label_score(*(own[level] for own in self._by_level)) for level in levels],
            "most_specific": label_score(*self._most_specific.tolist()),
        }


def warn_of_known(model: str, n_trained: int, n_near: int, n_documents: int) -> None:
    """Documents that a model has seen say little of new ones."""
    these = f"of these {n_documents:,} documents"
    if n_trained:
        seen = f"{n_trained:,} {these}" + (f", and on near-copies of {n_near:,}" if n_near else "")
    else:
        seen = f"near-copies of {n_near:,} {these}"
    if n_trained or n_near:
        warnings.warn(
            f"{model} was trained on {seen}, which makes its scores too high.", stacklevel=3
        )


def label_score(hits: int, support: int, predicted: int) -> LabelScore:
    f1 = 2 * hits / max(support + predicted, 1)
    return LabelScore(hits / max(predicted, 1), hits / max(support, 1), f1, support, predicted)
