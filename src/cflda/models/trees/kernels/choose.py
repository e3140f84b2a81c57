"""C4.5's choice of a split: the best gain ratio among the columns of at least average gain.

Few columns are scored exactly. The others' bounds show that they can't win, and that they can't
lift the average above the winner's gain.
"""

import numpy as np

from cflda.models.trees.kernels.gain import score_column
from cflda.models.trees.kernels.layout import AVERAGE_SLACK, SUBROUTINE, TOLERANCE, Columns, Search
from cflda.native.jit import inlined, kernel

# A ratio further than this behind the best can't sway J48's comparisons within TOLERANCE.
CLOSE = 100 * TOLERANCE
NO_SPLIT = -1


@kernel(**SUBROUTINE)
def choose_split(
    data: Columns, classes: np.ndarray, members: np.ndarray, search: Search, n_listed: int, n: int
) -> int:
    """The winner's place among the listed columns, or NO_SPLIT."""
    gain, ratio, exact = search.gain, search.ratio, search.exact
    if n_listed == 0:
        return NO_SPLIT
    favourite = 0
    for slot in range(n_listed):
        if ratio[slot] > ratio[favourite]:
            favourite = slot
    score_column(data, classes, members, search, favourite, n)
    best = ratio[favourite]
    # The short columns come last, and are the cheapest to score.
    for slot in range(n_listed - 1, -1, -1):
        if ratio[slot] >= best - CLOSE:
            score_column(data, classes, members, search, slot, n)
            best = max(best, ratio[slot])

    # The leaders all qualify if the gains, less `level` each, sum to no more than 0.
    level = np.inf
    for slot in range(n_listed):
        if ratio[slot] >= best - CLOSE and gain[slot] > 0:
            level = min(level, gain[slot] + AVERAGE_SLACK * n)
    if level == np.inf:
        return NO_SPLIT
    excess = 0.0
    for slot in range(n_listed):
        excess += _excess(gain[slot], exact[slot], level)
    for slot in range(n_listed - 1, -1, -1):
        if excess <= 0:
            break
        excess -= _excess(gain[slot], exact[slot], level)
        score_column(data, classes, members, search, slot, n)
        excess += _excess(gain[slot], True, level)
    if excess <= 0:
        return _first_best(data.word, search, n_listed, 0.0)

    # Every column has now been scored, so the average is known.
    total, n_valid = 0.0, 0
    for slot in range(n_listed):
        total += gain[slot]
        n_valid += gain[slot] > 0
    return _first_best(data.word, search, n_listed, total / n_valid - AVERAGE_SLACK * n)


@inlined()
def _excess(gain: float, exact: bool, level: float) -> float:
    """The most that a column adds to the sum. One that can't split isn't in the average."""
    if exact:
        return gain - level if gain > 0 else 0.0
    return max(gain - level, 0.0)


@kernel(**SUBROUTINE)
def _first_best(word: np.ndarray, search: Search, n_listed: int, least_gain: float) -> int:
    """Going through the words in order, one takes the lead by beating it by over TOLERANCE."""
    gain, ratio, finalists = search.gain, search.ratio, search.finalists
    best = 0.0
    for slot in range(n_listed):
        if gain[slot] >= least_gain:
            best = max(best, ratio[slot])
    n_finalists = 0
    for slot in range(n_listed):
        if ratio[slot] >= best - CLOSE and gain[slot] >= least_gain:
            finalists[n_finalists] = slot
            n_finalists += 1

    leader, to_beat = NO_SPLIT, TOLERANCE
    while True:
        challenger, earliest = NO_SPLIT, np.iinfo(np.int64).max
        for slot in finalists[:n_finalists]:
            if ratio[slot] > to_beat and word[search.column[slot]] < earliest:
                challenger, earliest = slot, word[search.column[slot]]
        if challenger == NO_SPLIT:
            return leader
        leader, to_beat = challenger, ratio[challenger] + TOLERANCE
