"""The decision rule: which labels a document's probabilities earn, and how that is chosen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_number
from cflda.metrics.cutoffs import best_cut
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.stage import LEAST_PROBABILITY
from cflda.models.stacking.targets import MARGIN_TO_PROMISE, Cut, precision_cut
from cflda.native.jit import kernel
from cflda.state import check_array, stored

LOWEST_LABEL_THRESHOLD = 0.02
SIZE_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0)  # the first wins a tie
# Of rightly tagged texts with one label each, this share may be taken for unknown. So many
# held-out documents make that estimate half trusted.
UNKNOWN_SHARE, HALF_TRUSTED = 0.004, 200

Tags = list[tuple[float, int]]  # one document's: minus the score, so that they sort, and the label
RuleTables = tuple[np.ndarray, bool, float]


class Aim(NamedTuple):
    """What the rule is chosen for."""

    optimize: str | None  # the F1 that thresholds aim at; with None, no label is cut
    precision: float | None = None  # takes that F1's place
    one_label: bool = False
    label_precision: Mapping[int, float] = MappingProxyType({})  # targets by column
    label_sizes: np.ndarray = np.zeros(0)  # in training documents

    @property
    def has_target(self) -> bool:
        return self.precision is not None or bool(self.label_precision)


class Scored(NamedTuple):
    """Matrices with a value for each document and each of its candidates."""

    scores: np.ndarray
    margins: np.ndarray | None  # over the thresholds, if it is those that decide
    given: np.ndarray
    candidates: Candidates

    @classmethod
    def of(cls, scores: np.ndarray, thresholds: np.ndarray | float) -> "Scored":
        """From documents × labels. Those above their thresholds are given."""
        margins = scores - thresholds
        return cls(scores, margins, margins > 0, Candidates(scores.shape[1]))

    @classmethod
    def join(cls, parts: list["Scored"]) -> "Scored":
        """The documents of all parts, in order, without margins."""
        scores, _, given, (first, *others) = zip(*parts, strict=True)
        return cls(np.vstack(scores), None, np.vstack(given), first.followed_by(others))


class HeldOut(NamedTuple):
    """A stack's probabilities for training documents, from scorers that hadn't seen them."""

    Y: csr_matrix
    probabilities: np.ndarray
    truth: np.ndarray  # of the same pairs
    candidates: Candidates


@stored("decision-rule")
@dataclass(frozen=True, eq=False)
class DecisionRule:
    """Gives the labels over their thresholds or, where each document has one, its best."""

    thresholds: np.ndarray  # by label
    # With one label a document: below this total probability a text is unknown, and gets none.
    one_label_from: float | None = None
    best_must_pass: bool = False  # whether that one label needs its threshold too
    size_weights: np.ndarray | None = None  # by label: they take back what a large one gains

    def decide(
        self, chances: np.ndarray, candidates: Candidates, has_words: np.ndarray | bool = True
    ) -> Scored:
        if self.size_weights is not None:
            chances = _weighed(chances, candidates, self.size_weights)
        margins = chances - candidates.by_label(self.thresholds)
        if self.one_label_from is None:
            return Scored(chances, margins, margins > 0, candidates)
        is_known = chances.sum(axis=1) > np.where(has_words, self.one_label_from, 0.5)
        given = _is_best(chances) & is_known[:, None]
        if self.best_must_pass:
            return Scored(chances, margins, given & (margins > 0), candidates)
        return Scored(chances, None, given, candidates)

    @property
    def tables(self) -> RuleTables:
        """For `given_labels`."""
        is_cut = self.one_label_from is None or self.best_must_pass
        thresholds = self.thresholds if is_cut else np.full(len(self.thresholds), -np.inf)
        return thresholds, self.one_label_from is not None, float(self.one_label_from or 0)

    def check(self, n_labels: int) -> None:
        check_array("thresholds", self.thresholds, (n_labels,), np.float64)
        check_number("one_label_from", self.one_label_from or 0)
        if self.size_weights is not None:
            check_array("size_weights", self.size_weights, (n_labels,), np.float64, (1, 1e30))


@kernel()
def given_labels(chances: np.ndarray, has_words: bool, tables: RuleTables) -> Tags:
    """`DecisionRule.decide` for one document, where there are no weights."""
    thresholds, one_label, least_total = tables
    best, total = 0, 0.0
    for label, chance in enumerate(chances):
        best, total = label if chance > chances[best] else best, total + chance
    is_known, tags = total > (least_total if has_words else 0.5), []
    for label, chance in enumerate(chances):
        if chance > thresholds[label] and (not one_label or (label == best and is_known)):
            tags.append((-chance, label))
    return tags


def choose_rule(held: HeldOut, aim: Aim) -> DecisionRule:
    """The rule that meets the aim best on held-out documents."""
    least, weights = None, None
    if aim.one_label:
        least = _unknown_below(held)
        if aim.optimize == "macro":
            weights = _size_weights(held, aim.label_sizes)
            held = held._replace(
                probabilities=_weighed(held.probabilities, held.candidates, weights)
            )
    if aim.optimize and not (aim.one_label and aim.has_target):
        thresholds = THRESHOLDS[aim.optimize](held)
    else:
        thresholds = np.zeros(held.Y.shape[1])
    for labels, cut in target_cuts(held, aim):
        thresholds[labels] = cut.threshold
    return DecisionRule(thresholds, least, aim.one_label and aim.has_target, weights)


def target_cuts(held: HeldOut, aim: Aim) -> Iterator[tuple[np.ndarray, Cut]]:
    """The labels that share any overall target and their cut, and then each other target's."""
    if not aim.has_target:
        return
    chances, n_labels = held.probabilities, held.Y.shape[1]
    rows, places = (_is_best(chances) if aim.one_label else chances > 0).nonzero()
    labels = held.candidates.labels_at(rows, places)
    chances, truth = chances[rows, places], held.truth[rows, places]
    others = np.setdiff1d(np.arange(n_labels), list(aim.label_precision))
    if aim.precision is not None and len(others):
        is_shared = np.isin(labels, others)
        shared = chances[is_shared], truth[is_shared]
        yield others, precision_cut(*shared, aim.precision, MARGIN_TO_PROMISE)
    order = np.argsort(labels, kind="stable")
    ends = labels[order].searchsorted(np.arange(n_labels + 1))
    for label, precision in aim.label_precision.items():
        pairs = order[ends[label] : ends[label + 1]]
        yield np.array([label]), precision_cut(chances[pairs], truth[pairs], precision)


def _size_weights(held: HeldOut, sizes: np.ndarray) -> np.ndarray:
    """By label: a power of its size, for the best Macro-F1 if all labels were equally common."""
    Y, rows = held.Y, np.arange(held.Y.shape[0])
    counts = Y.getnnz(axis=0)
    worth = Y @ (1 / counts.clip(1))  # by document, so that each label's add up to 1

    def weights(power: float) -> np.ndarray:
        return (sizes.clip(1) / sizes.max()) ** -power

    def macro_f1(power: float) -> float:
        best = (held.probabilities * held.candidates.by_label(weights(power))).argmax(axis=1)
        labels = held.candidates.labels_at(rows, best)
        given = np.bincount(labels, worth, len(counts))
        hits = np.bincount(labels, worth * held.truth[rows, best], len(counts))
        return float((2 * hits / (given + 1))[counts > 0].sum())

    return weights(max(SIZE_POWERS, key=macro_f1))


def _weighed(chances: np.ndarray, candidates: Candidates, weights: np.ndarray) -> np.ndarray:
    """Each document's total probability, shared out anew."""
    weighed = chances * candidates.by_label(weights)
    totals = chances.sum(axis=1, keepdims=True).clip(max=1 - LEAST_PROBABILITY)
    return weighed * totals / weighed.sum(axis=1, keepdims=True)


def _unknown_below(held: HeldOut) -> float:
    """The total probability below which a text is likely to be on another subject."""
    totals = held.probabilities.sum(axis=1)[(_is_best(held.probabilities) & held.truth).any(axis=1)]
    low = min(float(np.quantile(totals, UNKNOWN_SHARE)), 1) if len(totals) else 0.0
    return low * len(totals) / (len(totals) + HALF_TRUSTED)


def _is_best(chances: np.ndarray) -> np.ndarray:
    return np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]


def micro_thresholds(held: HeldOut) -> np.ndarray:
    """One cut for all labels, which is best for Micro-F1 when probabilities are calibrated."""
    cut = best_cut(held.probabilities, held.truth, held.Y.nnz)
    return np.full(held.Y.shape[1], max(cut, 2 * LEAST_PROBABILITY))


def macro_thresholds(held: HeldOut) -> np.ndarray:
    """Each label's cut is half of its best F1 (Lipton et al., 2014).

    That F1 is the one expected from the probabilities, as a rare label's observed F1 is noise.
    """
    columns = held.candidates.sparse(held.probabilities).tocsc()
    best = np.zeros(held.Y.shape[1])
    for label, n_true in enumerate(held.Y.getnnz(axis=0)):
        hits = np.sort(columns.data[slice(*columns.indptr[label : label + 2])])[::-1].cumsum()
        if len(hits):
            best[label] = (2 * hits / (np.arange(1, len(hits) + 1) + max(hits[-1], n_true))).max()
    return np.maximum(best / 2, LOWEST_LABEL_THRESHOLD)


THRESHOLDS = {"micro": micro_thresholds, "macro": macro_thresholds}
