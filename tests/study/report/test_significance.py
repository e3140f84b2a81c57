import numpy as np
import pytest
from scipy import stats

from cflda.study.report.significance import Verdict, corrected_t_test, holm, verdict

DIFFERENCES = [0.012, -0.004, 0.021, 0.009, 0.015, 0.001, 0.018, 0.007, -0.002, 0.013]


@pytest.mark.parametrize("train_share", [0.66, 0.9, 1.0])
@pytest.mark.parametrize("null", [0.0, -0.02, 0.03])
def test_it_is_scipys_t_test_on_a_sample_spread_out_by_the_correction(train_share, null):
    mean = np.mean(DIFFERENCES)
    stretch = np.sqrt(1 + len(DIFFERENCES) * (1 - train_share) / train_share)
    expected = stats.ttest_1samp(mean + stretch * (DIFFERENCES - mean), null)
    ours = corrected_t_test(DIFFERENCES, train_share, null)
    assert ours.p == pytest.approx(expected.pvalue)
    assert (ours.low, ours.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_a_worked_example():
    # Mean 2 and variance 2, so the error is √(2·(1/2 + 3/2)) = 2. One degree of freedom is Cauchy's
    # distribution, half of which lies beyond ±1.
    estimate = corrected_t_test([1.0, 3.0], train_share=0.4)
    assert estimate.p == pytest.approx(0.5)
    assert estimate.high == pytest.approx(2 + 2 * 12.7062, abs=1e-3)


def test_one_split_gives_no_test():
    assert corrected_t_test([0.1], 0.66) == (0.1, 1, None, None, None)


def test_equal_differences_are_certain_unless_they_are_rounding_error():
    assert corrected_t_test([0.1] * 3, 0.66).p == 0
    assert corrected_t_test([0.1 + 0.2 - 0.3] * 3, 0.66).p == 1


def test_holm_on_a_worked_example():
    # Sorted and multiplied by 5 to 1: .025, .04, .09, .07 (raised to .09), .6
    assert holm([0.01, 0.035, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.9]) == [1, 1]


@pytest.mark.parametrize(
    ("better", "worse", "expected"),
    [
        (7, 0, Verdict.HOLDS),
        (6, 0, Verdict.MIXED),
        (11, 1, Verdict.MIXED),
        (2, 2, Verdict.MIXED),
        (0, 1, Verdict.FAILS),
        (5, 6, Verdict.FAILS),
        (0, 0, Verdict.NOT_SHOWN),
    ],
)
def test_the_verdict_on_twelve_cells(better, worse, expected):
    assert verdict(better, worse, 12) == expected
