"""The corrected resampled t-test, Holm's correction, and the rule that gives a verdict."""

import math
from collections.abc import Sequence
from enum import StrEnum
from statistics import fmean, variance
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

LEVEL = 0.05
# Stored scores have fewer decimals than this, so anything smaller is rounding error.
_DECIMALS = 12


class Estimate(NamedTuple):
    """A mean difference, its 95% interval and a two-sided p. One split gives only the mean."""

    mean: float
    splits: int
    low: float | None = None
    high: float | None = None
    p: float | None = None


class Sample(NamedTuple):
    """A difference over the random splits of one study."""

    mean: float
    deviation: float
    splits: int
    train_share: float


class Verdict(StrEnum):
    HOLDS = "Holds"
    MIXED = "Mixed"
    NOT_SHOWN = "Not shown"
    FAILS = "Does not hold"
    NOT_TESTABLE = "Not testable"
    UNTESTED = "Too few splits"
    NOT_RUN = "Not run"


def corrected_t_test(
    differences: Sequence[float], train_share: float, null: float = 0.0
) -> Estimate:
    """Test whether the mean of paired differences over random splits is `null`.

    The splits share documents, so the variance of the mean is s²·(1/n + n_test/n_train), not s²/n
    (Nadeau and Bengio, 2003).
    """
    n, mean = len(differences), round(fmean(differences), _DECIMALS)
    if n < 2:
        return Estimate(mean, n)
    error = _corrected_error(variance(differences), n, train_share)
    if error == 0:
        return Estimate(mean, n, mean, mean, float(mean == null))
    reach = float(stdtrit(n - 1, 1 - LEVEL / 2)) * error
    p = 2 * float(stdtr(n - 1, -abs(mean - null) / error))
    return Estimate(mean, n, mean - reach, mean + reach, p)


def two_studies_p(first: Sample, second: Sample) -> float:
    """Welch's two-sided p for equal means in two studies, each with the corrected variance."""
    gap = round(first.mean - second.mean, _DECIMALS)
    parts = [
        (_corrected_error(each.deviation**2, each.splits, each.train_share) ** 2, each.splits - 1)
        for each in (first, second)
    ]
    total = sum(part for part, _ in parts)
    if total == 0:
        return float(gap == 0)
    freedom = total**2 / sum(part**2 / own for part, own in parts)
    return 2 * float(stdtr(freedom, -abs(gap) / math.sqrt(total)))


def _corrected_error(spread: float, splits: int, train_share: float) -> float:
    """The standard error of a mean over splits, from the variance `spread` of their values."""
    return round(math.sqrt(spread * (1 / splits + (1 - train_share) / train_share)), _DECIMALS)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjusted p-values, in the order given."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def verdict(better: int, worse: int, cells: int) -> Verdict:
    """The verdict on "A beats B", from the cells where A is significantly better and worse."""
    if better > cells / 2 and worse == 0:
        return Verdict.HOLDS
    if worse > better:
        return Verdict.FAILS
    return Verdict.MIXED if better else Verdict.NOT_SHOWN


def firmness(verdict: Verdict, better: int, worse: int, cells: int) -> str:
    """Whether more than half of the cells are significant in the verdict's direction."""
    if verdict in (Verdict.UNTESTED, Verdict.NOT_RUN):
        return ""
    if verdict == Verdict.NOT_TESTABLE:
        return "not testable"
    supporting = {Verdict.HOLDS: better, Verdict.FAILS: worse}.get(verdict, 0)
    return "firm" if supporting > cells / 2 else "weak"
