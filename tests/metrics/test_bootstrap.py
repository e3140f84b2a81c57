"""The paired bootstrap, on generated predictions whose true difference is known."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from cflda.metrics.bootstrap import METRICS, paired_bootstrap

COMMON, RARE = np.full(6, 0.25), np.r_[0.3, 0.2, np.full(30, 0.006)]


def trial(seed, shares, recalls):
    """Two methods that find the same easy labels, and each miss others by chance."""
    random = np.random.default_rng(seed)
    truth, easy = (random.random((200, len(shares))) < chance for chance in (shares, 0.3))
    a, b = (
        truth & (easy | (random.random(truth.shape) < recall))
        | (random.random(truth.shape) < shares / 8)
        for recall in recalls
    )
    return truth, a, b


def rejected(shares, recalls, trials):
    results = [paired_bootstrap(*trial(n, shares, recalls), n, 200) for n in range(trials)]
    return [np.mean([result[metric]["p"] < 0.05 for result in results]) for metric in METRICS]


@pytest.mark.parametrize("shares", [COMMON, RARE], ids=["common", "rare"])
def test_its_level_on_equal_methods(shares):
    # Of 400 trials at 5%, more than 8% or fewer than 1% would be a chance in hundreds.
    assert all(0.01 <= share <= 0.08 for share in rejected(shares, (0.5, 0.5), 400))


def test_its_power_on_unequal_ones():
    assert min(rejected(COMMON, (0.7, 0.45), 50)) > 0.9


def test_its_differences_are_scikit_learns_and_lie_in_their_intervals():
    truth, a, b = trial(0, RARE, (0.8, 0.3))
    for metric, result in paired_bootstrap(truth, a, b, 0).items():
        f1 = [f1_score(truth, x, average=metric[:5], zero_division=0) for x in (a, b)]
        assert result["low"] < result["difference"] == pytest.approx(f1[0] - f1[1])
        assert result["difference"] < result["high"]
    assert paired_bootstrap(truth, a, a, 0)["macro_f1"]["p"] == 1
