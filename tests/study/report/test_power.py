"""The paper's gaps in our noise, and the test of our gaps against them."""

import numpy as np
import pytest
from scipy import stats
from support.report_folder import PUBLISHED, read_csv, write_study

from cflda.study.report.claims import CLAIMS
from cflda.study.report.findings import power
from cflda.study.report.significance import Sample, two_studies_p
from cflda.study.report.study import read_study
from cflda.study.report.writer import Writer

REPORTS = PUBLISHED.parents[1] / "reports"
PAPER = {
    (row["dataset"], row["method"], row["metric"]): row
    for row in read_csv(PUBLISHED)
    if row["table"] in "45"
}
DEP_CLAIM = next(claim for claim in CLAIMS if claim.name == "weight-helps-dep-lda")


def welch(ours, our_deviation, theirs, their_deviation, splits=10, train_share=0.66):
    """SciPy's test, with each deviation spread out by the correction."""
    our_deviation *= np.sqrt(1 + splits * (1 - train_share) / train_share)
    their_deviation *= np.sqrt(1 + 10 * 0.34 / 0.66)
    return stats.ttest_ind_from_stats(
        ours, our_deviation, splits, theirs, their_deviation, 10, equal_var=False
    ).pvalue


def test_two_studies_are_compared_as_by_scipys_welch_test():
    p = two_studies_p(Sample(-0.01, 0.02, 4, 0.8), Sample(0.02, 0.007, 10, 0.66))
    assert p == pytest.approx(welch(-0.01, 0.02, 0.02, 0.007, 4, 0.8))


def test_a_true_gap_is_ruled_out_in_one_simulated_pair_of_studies_in_twenty():
    """A study's splits share an error, of the size that the correction assumes."""
    rng, trials = np.random.default_rng(0), 4000

    def studies(deviation):
        shared = rng.normal(0, deviation * np.sqrt(0.34 / 0.66), (trials, 1))
        gaps = 0.02 + shared + rng.normal(0, deviation, (trials, 10))
        return [Sample(each.mean(), each.std(ddof=1), 10, 0.66) for each in gaps]

    pairs = list(zip(studies(0.005), studies(0.008), strict=True))
    assert np.mean([two_studies_p(a, b) < 0.05 for a, b in pairs]) == pytest.approx(0.05, abs=0.012)
    as_if_exact = [two_studies_p(a, b._replace(deviation=0)) < 0.05 for a, b in pairs]
    assert np.mean(as_if_exact) > 0.15


@pytest.mark.parametrize(("shift", "counts"), [(0, (0, 0)), (-0.15, (4, 0)), (0.15, (0, 4))])
def test_only_a_gap_that_differs_from_the_papers_is_ruled_out(tmp_path, shift, counts):
    def level(dataset, method, metric, **_):
        published = PAPER.get((dataset, method, metric), {"mean": 0.5})
        return float(published["mean"]) + shift * (method == "wd-lda")

    study = write_study(tmp_path, level, datasets=["yahoo-arts", "bibtex"])
    family = DEP_CLAIM.judge(study)
    planted, against = power.papers_gaps(study, family)
    assert (against.worse, against.better) == counts

    for cell, tested, moved in zip(family.cells, against.cells, planted.cells, strict=True):
        dataset, metric = cell.contrast.datasets[0], cell.contrast.metric
        a, b = (PAPER[dataset, method, metric] for method in ("wd-lda", "dep-lda"))
        ours = np.array(list(cell.contrast.differences.values()))
        deviation = max(np.hypot(float(a["std"]), float(b["std"])), ours.std(ddof=1))
        gap = float(a["mean"]) - float(b["mean"])
        expected = welch(ours.mean(), ours.std(ddof=1), gap, deviation)
        assert tested.estimate.p == pytest.approx(expected, rel=1e-5)
        noise = (ours - ours.mean()) * np.sqrt(1 + 10 * 0.34 / 0.66)
        assert moved.estimate.p == pytest.approx(stats.ttest_1samp(gap + noise, 0).pvalue, rel=1e-5)


def test_gaps_that_are_small_beside_our_noise_would_not_hold(tmp_path):
    study = write_study(tmp_path, datasets=["medical"], splits=2)
    assert power.findings(study)["claims"]["weight-helps-dep-lda"].planted.verdict != "Holds"


def test_the_headline_counts_its_cells_as_one_family():
    """Holm's correction by hand, on the p-values of the two claims' own tables."""
    rows = [
        row
        for name in ("l-lda", "dep-lda")
        for row in read_csv(REPORTS / f"tables/claim-weight-helps-{name}.csv")
        if row["paper_dataset"] == "1"
    ]
    worse = 0
    for rank, row in enumerate(sorted(rows, key=lambda row: float(row["p"]))):
        if float(row["p"]) * (len(rows) - rank) >= 0.05:
            break
        worse += float(row["difference"]) < 0
    assert f"and worse in {worse}." in Writer(read_study(REPORTS, PUBLISHED)).say("weight-answer")
