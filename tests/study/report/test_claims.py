from pathlib import Path

import pytest
from support.report_folder import (
    ALL_RUNS,
    PUBLISHED,
    SIZES,
    WEIGHTED,
    read_csv,
    write_csv,
    write_study,
)

from cflda.study.report.claims import CLAIMS, VARIATIONS
from cflda.study.report.findings.results import mean_ranks
from cflda.study.report.scores import Run, read_published
from cflda.study.report.significance import Verdict
from cflda.study.report.study import read_study

CLAIM = {claim.name: claim for claim in CLAIMS}
VARIATION = {variation.title: variation for variation in VARIATIONS}
FIVE_SETS = ["yahoo-arts", "enron", "rcv1subset1", "bibtex", "bookmarks"]


def as_the_paper_claims(dataset, method, eta, **_):
    gain = {"wl-lda-g": 0.05, "wl-lda-v": 0.1, "wd-lda": 0.15}.get(method, 0)
    if method == "wd-lda" and int(SIZES[dataset]["labels"]) > 100:
        gain += 0.05
    return gain - (0.04 * abs(eta - 2.5) if eta else 0)


@pytest.mark.parametrize(("sign", "expected"), [(1, Verdict.HOLDS), (-1, Verdict.FAILS)])
def test_every_claim_follows_a_planted_effect(tmp_path, sign, expected):
    def level(**row):
        return 0.5 + sign * as_the_paper_claims(**row)

    study = write_study(tmp_path, level, datasets=FIVE_SETS, runs=ALL_RUNS)
    assert {c.name: c.judge(study).verdict for c in CLAIMS} == dict.fromkeys(CLAIM, expected)


def test_equal_methods_show_nothing_but_that_they_are_competitive(tmp_path):
    study = write_study(tmp_path, datasets=FIVE_SETS, runs=ALL_RUNS)
    expected = dict.fromkeys(CLAIM, Verdict.NOT_SHOWN) | {"wl-lda-is-competitive": Verdict.HOLDS}
    assert {claim.name: claim.judge(study).verdict for claim in CLAIMS} == expected


def test_the_papers_wins_are_those_that_it_counts_itself(tmp_path):
    study = write_study(tmp_path, datasets=list(SIZES), splits=1)
    wins = {claim.name: claim.judge(study).published_wins for claim in CLAIMS}
    assert wins["wl-lda-beats-l-lda"] == 28  # "on all the datasets"
    assert wins["weight-helps-l-lda"] == 14
    assert wins["weight-helps-dep-lda"] == 14
    assert wins["variational-beats-gibbs"] == 6  # "6/7 datasets"
    assert wins["wd-lda-beats-baselines"] == 24  # "12/14", twice
    assert wins["weight-helps-rare-labels"] is None
    assert CLAIM["weight-helps-l-lda"].judge(study).verdict == Verdict.UNTESTED
    assert CLAIM["best-eta"].judge(study).verdict == Verdict.NOT_RUN


def test_a_claim_about_the_weight_is_blind_to_the_kind_of_inference(tmp_path):
    def level(method, **_):
        return 0.4 if method.endswith("-v") else 0.5

    study = write_study(tmp_path, level, datasets=["medical", "enron"], runs=ALL_RUNS)
    for name in ("weight-helps-l-lda", "weight-helps-rare-labels"):
        assert "WL-LDA_V − L-LDA_V" in CLAIM[name].judge(study).titles
        assert CLAIM[name].judge(study).verdict == Verdict.NOT_SHOWN
    assert CLAIM["wl-lda-beats-l-lda"].judge(study).worse == 4


def test_only_the_papers_own_real_sets_enter_a_verdict(tmp_path):
    def level(dataset, method, **_):
        return 0.5 if method != "wd-lda" else 0.6 if dataset == "medical" else 0.4

    datasets = ["medical", "enron", "rcv1subset1-repaired", "mine"]
    study = write_study(tmp_path, level, datasets=datasets, generated=["enron"])
    claim = CLAIM["weight-helps-dep-lda"]
    assert (claim.judge(study).verdict, len(claim.judge(study))) == (Verdict.HOLDS, 2)
    assert (claim.outside(study).worse, claim.outside(study).published_wins) == (6, None)


@pytest.mark.parametrize(
    ("variation", "planted"),
    [
        ("Top-k for all", "top-k"),
        ("True count for all (reads test labels)", "true-count"),
        ("Mulan's Macro-F1", "macro_f1_mulan"),
        ("Weights in training only", "weights-in-training"),
        ("Weights in testing only", "weights-in-testing"),
    ],
)
def test_a_variation_sees_its_own_scores_and_no_other_does(tmp_path, variation, planted):
    def level(**row):
        return 0.6 if row["method"] in WEIGHTED and planted in row.values() else 0.5

    study = write_study(tmp_path, level, datasets=["medical"], runs=ALL_RUNS)
    families = CLAIM["weight-helps-dep-lda"].judge_variations(study)
    assert [key for key, family in families.items() if family.mean > 0.04] == [VARIATION[variation]]


def test_the_better_selector_is_chosen_for_each_data_set(tmp_path):
    better = {"medical": "chi-square", "bibtex": "information-gain"}

    def level(dataset, variant, **_):
        return 0.6 if variant == better[dataset] else 0.5

    study = write_study(tmp_path, level, datasets=list(better), runs=ALL_RUNS, splits=2)
    assert {d: study.scores.resolve(d, Run("svm-selected")).variant for d in better} == better
    assert CLAIM["wd-lda-beats-selection"].judge(study).mean == pytest.approx(-0.1, abs=0.01)


def test_differences_pair_by_split_whatever_the_order_of_the_rows(tmp_path):
    write_study(tmp_path, datasets=["medical"], splits=4)
    header, *lines = (tmp_path / "scores.csv").read_text().splitlines()
    dropped = "medical,dep-lda,,,proportional,1,"
    kept = sorted((line for line in lines if not line.startswith(dropped)), key=lambda s: s[::-1])
    (tmp_path / "scores.csv").write_text("\n".join([header, *kept]))
    rows = [row for row in read_csv(tmp_path / "scores.csv") if row["headline"] == "1"]
    f1 = {(row["method"], int(row["split"])): float(row["micro_f1"]) for row in rows}

    cell = CLAIM["weight-helps-dep-lda"].judge(read_study(tmp_path, PUBLISHED)).cells[0]
    assert cell.contrast.differences == {k: f1["wd-lda", k] - f1["dep-lda", k] for k in (0, 2, 3)}


def test_a_part_of_a_curve_says_nothing_of_its_peak(tmp_path):
    study = write_study(tmp_path, datasets=["enron"], runs=[("wd-lda", "", e) for e in (2, 3, 8)])
    assert CLAIM["best-eta"].judge(study).verdict == Verdict.NOT_RUN
    assert len(CLAIM["large-eta-hurts"].judge(study)) == 1


@pytest.mark.parametrize(("n_worse", "expected"), [(1, "weak"), (2, "weak"), (3, "firm")])
def test_a_verdict_is_firm_only_on_more_than_half_of_its_cells(tmp_path, n_worse, expected):
    def level(dataset, method, **_):
        return 0.4 if method == "wd-lda" and dataset in FIVE_SETS[:n_worse] else 0.5

    study = write_study(tmp_path, level, datasets=FIVE_SETS[:4])
    family = CLAIM["weight-helps-dep-lda"].judge(study)
    assert (family.verdict, family.worse, family.firmness) == (Verdict.FAILS, 2 * n_worse, expected)
    assert family.finding == ["Little evidence", "Leans against", "Does not hold"][n_worse - 1]


def test_more_labels_is_not_testable_without_bookmarks_but_keeps_its_differences(tmp_path):
    study = write_study(tmp_path, lambda **row: 0.5 + as_the_paper_claims(**row))
    family = CLAIM["more-labels-more-gain"].judge(study)
    assert (family.verdict, family.firmness) == (Verdict.NOT_TESTABLE, "not testable")
    assert family.mean == pytest.approx(0.05, abs=0.01)


def test_the_best_eta_is_picked_on_the_other_splits(tmp_path):
    write_study(
        tmp_path, datasets=["enron"], runs=[("wd-lda", "", e) for e in range(1, 9)], splits=3
    )
    # η = 5 is best by its first split alone, and η = 3 by its last.
    scores = {
        "2": [0.6, 0.6, 0.6],
        "3": [0.5, 0.5, 0.9],
        "4": [0.5, 0.5, 0.5],
        "5": [0.9, 0.4, 0.4],
    }
    rows = read_csv(tmp_path / "scores.csv")
    for row in rows:
        row["micro_f1"] = scores.get(row["eta"], [0.1] * 3)[int(row["split"])]
    write_csv(tmp_path / "scores.csv", rows)
    (cell,) = CLAIM["best-eta"].judge(read_study(tmp_path, PUBLISHED)).cells
    assert cell.contrast.differences == pytest.approx({0: 0.5 - 0.5, 1: 0.5 - 0.4, 2: 0.6 - 0.4})


def test_mean_ranks_on_the_papers_figures():
    # WD-LDA, SVM and RAkEL rank 1, 3, 2 on medical and 3, 2, 1 on enron.
    runs = [Run("wd-lda"), Run("svm"), Run("rakel")]
    ranks = mean_ranks(read_published(PUBLISHED)[0], ["medical", "enron"], runs, "micro_f1")
    assert list(ranks.values()) == [2, 2.5, 1.5]


def test_the_docs_give_every_claim_and_verdict():
    text = (Path(__file__).parents[3] / "docs" / "claims.md").read_text(encoding="utf-8")
    for row in [*(claim.statement for claim in CLAIMS), *Verdict]:
        assert f"| {row} |" in text
