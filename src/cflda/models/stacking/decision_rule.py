"""The decision rule: which labels a document's probabilities earn, and how that is chosen."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_number
from cflda.metrics.cutoffs import best_cut
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.stage import LEAST_PROBABILITY
from cflda.state import check_array, stored

LOWEST_LABEL_THRESHOLD = 0.02
# By so many a precision must be passed. It is wide, since the luckiest of all cuts is taken.
STANDARD_ERRORS = 2.5
# Of rightly tagged texts with one label each, this share may be taken for unknown. So many
# held-out documents make that estimate half trusted.
UNKNOWN_SHARE, HALF_TRUSTED = 0.004, 200


class Aim(NamedTuple):
    """What the rule is chosen for."""

    optimize: str | None  # the F1 that thresholds aim at; with None, no label is cut
    precision: float | None = None  # takes that F1's place
    one_label: bool = False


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

    def decide(
        self, chances: np.ndarray, candidates: Candidates, has_words: np.ndarray | bool = True
    ) -> Scored:
        margins = chances - candidates.by_label(self.thresholds)
        if self.one_label_from is None:
            return Scored(chances, margins, margins > 0, candidates)
        is_known = chances.sum(axis=1) > np.where(has_words, self.one_label_from, 0.5)
        given = _is_best(chances) & is_known[:, None]
        if self.best_must_pass:
            return Scored(chances, margins, given & (margins > 0), candidates)
        return Scored(chances, None, given, candidates)

    def check(self, n_labels: int) -> None:
        check_array("thresholds", self.thresholds, (n_labels,), np.float64)
        check_number("one_label_from", self.one_label_from or 0)


def choose_rule(held: HeldOut, aim: Aim) -> DecisionRule:
    """The rule that meets the aim best on held-out documents."""
    chances, n_labels, least = held.probabilities, held.Y.shape[1], None
    if aim.one_label:
        least = _unknown_below(held)
    if aim.precision is not None:
        eligible = _is_best(chances) if aim.one_label else np.ones(chances.shape, bool)
        cut, _ = precision_cut(chances[eligible], held.truth[eligible], aim.precision)
        return DecisionRule(np.full(n_labels, cut), least, aim.one_label)
    return DecisionRule(
        THRESHOLDS[aim.optimize](held) if aim.optimize else np.zeros(n_labels), least
    )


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


def sure_precision(hits: Any, n_given: Any) -> Any:
    """The share of right tags with one mistake more than were made, less a margin for chance."""
    share = hits / (n_given + 1)
    return share - STANDARD_ERRORS * np.sqrt(share * (1 - share) / (n_given + 1))


def precision_cut(
    probabilities: np.ndarray, truth: np.ndarray, precision: float
) -> tuple[float, bool]:
    """The lowest cut that gives this precision, or else the most precise one, and whether it does.

    A cut counts by `sure_precision`, so that a few lucky tags prove nothing.
    """
    order = np.argsort(-probabilities, axis=None, kind="stable")
    ranked, hits = probabilities.ravel()[order], np.cumsum(truth.ravel()[order])
    below = np.append(ranked[1:], 0.0)
    shares = sure_precision(hits, np.arange(1, len(order) + 1)) * (ranked > below)
    enough = np.flatnonzero(shares >= precision)
    last = enough[-1] if len(enough) else shares.argmax()
    return float(ranked[last] + below[last]) / 2, bool(len(enough))
