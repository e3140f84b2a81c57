"""Scoring named tags against true labels, one document at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class LabelScore:
    """How well one label was given."""

    precision: float
    recall: float
    f1: float
    support: int  # documents that have the label
    predicted: int  # documents that were given it


@dataclass(frozen=True)
class Evaluation:
    """Scores over the model's labels and the unseen ones. A ratio of 0 to 0 counts as 0.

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
    """

    documents: int
    micro_f1: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    labels: dict[str, LabelScore]
    unseen_labels: list[str]


def evaluate_tags(
    pairs: Iterable[tuple[Iterable[str], Iterable[str]]], known: list[str]
) -> Evaluation:
    """Score each document's (true labels, given labels), in constant memory."""
    hits, support, predicted = Counter[str](), Counter[str](), Counter[str]()
    documents = 0
    for true_labels, given_labels in pairs:
        true, given = set(true_labels), set(given_labels)
        hits.update(true & given)
        support.update(true)
        predicted.update(given)
        documents += 1
    unseen = sorted(support.keys() - set(known))
    labels = {name: _score(hits[name], support[name], predicted[name]) for name in known + unseen}
    micro = _score(hits.total(), support.total(), predicted.total())
    macro_f1 = sum(score.f1 for score in labels.values()) / len(labels)
    return Evaluation(documents, micro.f1, macro_f1, micro.precision, micro.recall, labels, unseen)


def _score(hits: int, support: int, predicted: int) -> LabelScore:
    f1 = 2 * hits / max(support + predicted, 1)
    return LabelScore(hits / max(predicted, 1), hits / max(support, 1), f1, support, predicted)
