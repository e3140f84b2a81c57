"""How good the model is, on texts that were drawn at random and that it never learned from."""

import math
from typing import NamedTuple

from cflda.formats.work_file import RANDOM, Work
from cflda.labelling.store import Trial

Z = 1.96  # for 95%
FEWEST_TEXTS = 5


class Point(NamedTuple):
    """One model's accuracy or, with several labels a text, its Micro-F1."""

    answers: int  # that had been given when it was trained
    texts: int  # that it is judged on
    score: float
    low: float
    high: float


def curve(work: Work, trials: dict[int, Trial], one_label: bool) -> list[Point]:
    """Earlier models are judged on the later draws too, so the curve's shape has little noise."""
    truth = {
        key: set(work.names(answer.labels or ()))
        for key, answer in work.labelled.items()
        if RANDOM in work.reasons[key]
    }
    points = []
    for n_answers, tags in trials.items():
        pairs = [(true, set(work.names(tags[key]))) for key, true in truth.items() if key in tags]
        if not one_label:  # A text with no label and no tag says nothing about F1.
            pairs = [(true, given) for true, given in pairs if true or given]
        if len(pairs) < FEWEST_TEXTS:
            continue
        if one_label:
            figures = wilson(sum(true == given for true, given in pairs) / len(pairs), len(pairs))
        else:
            # F1 is 2J / (1 + J), for the share J of hits. A text's tags aren't independent, so the
            # interval counts texts.
            hits = sum(len(true & given) for true, given in pairs)
            every = sum(len(true | given) for true, given in pairs)
            figures = [2 * j / (1 + j) for j in wilson(hits / every, len(pairs))]
        points.append(Point(n_answers, len(pairs), *figures))
    return points


def wilson(share: float, n: int) -> list[float]:
    """A share of n trials, and the ends of its interval (Wilson, 1927)."""
    middle = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return [share, max(middle - half, 0), min(middle + half, 1)]
