"""Thresholds that keep a target precision on new documents."""

from typing import Any, NamedTuple

import numpy as np

# In standard errors, chosen on training parts. A cut passes its target by the first. To promise a
# target for all labels, some cut must pass it by the second, since the luckiest of many is taken.
MARGIN, MARGIN_TO_PROMISE = 1.0, 1.5
NEVER = 1.0  # a threshold that no probability passes


class Cut(NamedTuple):
    threshold: float
    best_precision: float  # the highest target that these pairs would promise


def sure_precision(hits: Any, n_given: Any, standard_errors: float) -> Any:
    """The share of right tags with one mistake more than were made, less a margin for chance."""
    share = hits / (n_given + 1)
    return share - standard_errors * np.sqrt(share * (1 - share) / (n_given + 1))


def precision_cut(
    probabilities: np.ndarray, truth: np.ndarray, precision: float, to_promise: float = MARGIN
) -> Cut:
    """The lowest cut that gives this precision, or `NEVER` if none surely does."""
    order = np.argsort(-probabilities, kind="stable")
    ranked, hits = probabilities[order], np.cumsum(truth[order])
    below = np.append(ranked[1:], 0.0)
    # A cut can't part equal scores.
    promised, likely = (
        sure_precision(hits, np.arange(1, len(order) + 1), margin) * (ranked > below)
        for margin in (to_promise, MARGIN)
    )
    best = float(promised.max(initial=0))
    if best < precision:
        return Cut(NEVER, best)
    last = np.flatnonzero(likely >= precision)[-1]
    return Cut(float(ranked[last] + below[last]) / 2, best)
