"""What the report makes of the study of smoothing and the search of protocols."""

import itertools

import pytest
from support.report_folder import CUTOFFS, PUBLISHED, WEIGHTED, read_csv, write_csv, write_study

from cflda import DependencyLDA, LabeledLDA
from cflda.study.plan.protocols import F1S, FITTED, METHODS, SMOOTHED
from cflda.study.report.findings import leads, protocols, smoothing
from cflda.study.report.study import read_study
from cflda.study.report.writer import Writer

SETS, SPLITS = ["medical", "enron"], range(4)
PAPER = {
    (row["dataset"], row["method"], row["metric"]): float(row["mean"])
    for row in read_csv(PUBLISHED)
    if row["table"] in "45"
}


def smoothed(dataset, method, beta, split):
    """On test documents β = 1 is best for the weighted models, and held out β = 0.01 is."""
    gain = (0.05 if beta == 1 else -0.04) * (method in WEIGHTED)
    tested = 0.5 - 0.02 * beta + gain + 0.001 * split * (method in WEIGHTED)
    row = {"dataset": dataset, "method": method, "beta": beta, "split": split}
    values = {"": tested, "held_out_": 0.5 - 0.1 * beta, "sampler_": tested + 0.01}
    return row | {kind + metric: value for kind, value in values.items() for metric in F1S}


def under(dataset, method, stage, beta, cutoff, split):
    """β = 1 with top-k gives medical's plain figures, and with global enron's and its SVM's."""
    own = beta == 1 and cutoff == {"medical": "top-k", "enron": "global"}[dataset]
    fits = own and (method in FITTED or (dataset, method) == ("enron", "svm"))
    gap = 0 if fits else 0.04 if cutoff == "global" and beta == 1 else 0.08
    row = {"dataset": dataset, "method": method, "stage": stage, "training": "random-66"}
    row |= {"beta": beta, "topic_label_prior": "each", "cutoff": cutoff, "split": split}
    return row | {metric: PAPER[dataset, method, metric] + gap for metric in F1S}


def cut(dataset, method, eta, split):
    """The paper's figures, but for enron's weighted models, which are 0.1 lower."""
    gap = -0.1 * (dataset == "enron" and method in WEIGHTED) - 0.01 * (eta or 0)
    row = {"dataset": dataset, "method": method, "eta": eta, "split": split, "threshold": 0.2}
    return row | {metric: max(PAPER[dataset, method, metric] + gap, 0) for metric in F1S}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    write_study(folder, lambda **_: 0.9, datasets=SETS, splits=len(SPLITS))
    keys = itertools.product(SETS, SMOOTHED, (0.01, 1), SPLITS)
    write_csv(folder / "smoothing.csv", [smoothed(*key) for key in keys])
    keys = [*itertools.product(SETS, FITTED, ["search"], (0.01, 1), CUTOFFS, [0])]
    keys += itertools.product(SETS, METHODS, ["all-sets"], [1], ["global"], SPLITS)
    for name, cutoff in {"medical": "top-k", "enron": "global"}.items():
        keys += itertools.product([name], METHODS, ["own-set"], [1], [cutoff], SPLITS)
    keys += itertools.product(SETS, METHODS, ["by-baselines"], [1], ["global"], SPLITS)
    write_csv(folder / "protocols.csv", [under(*key) for key in keys])
    keys = [*itertools.product(SETS, METHODS[:5], [""], SPLITS)]
    keys += itertools.product(["enron"], ["wd-lda"], (0.5, 1, 8), SPLITS)
    (folder / "evidence").mkdir(exist_ok=True)
    write_csv(folder / "evidence" / "fixed-threshold.csv", [cut(*key) for key in keys])
    return read_study(folder, PUBLISHED)


def test_beta_is_chosen_on_held_out_documents_and_not_on_the_test_ones(study):
    found = smoothing.findings(study)
    assert found["heavy"]["effect"].mean == pytest.approx(0.0515)
    assert found["chosen"]["effect"].mean == pytest.approx(-0.0385)
    assert found["heavy"]["flat"].mean == 0
    assert found["agreement"]["mean_gap"] == pytest.approx(0.01)
    assert found["agreement"]["gain_gap"] == pytest.approx(0)


def test_each_set_is_shown_under_heavy_smoothing(study):
    found = smoothing.findings(study)["sets"]
    lowest = found["micro_f1"]["by_gap"][0]
    assert (lowest["dataset"], lowest["method"]) == ("medical", "dep-lda")
    gap = 0.48 - PAPER["medical", "dep-lda", "micro_f1"]
    assert (lowest["gap"], lowest["gain"]) == pytest.approx((gap, 0.0515))
    assert "The mean hides gaps that cancel" in Writer(study).say("heavy-sets")


def test_fitted_cells_are_counted_apart_under_each_protocol(study):
    found = protocols.findings(study)
    close = {
        stage: [fit[group]["close"] for group in ("fitted", "unfitted")]
        for stage, fit in found["fits"].items()
    }
    assert close == {"headline": [0, 0], "all-sets": [4, 2], "own-set": [8, 2]}
    assert [(each["cutoff"], each["made_up_as_near"]) for each in found["sets"]] == [
        ("top-k", 0),
        ("global", 0),
    ]
    assert found["far"] == {"medical": 10, "enron": 8}


def test_each_last_lead_is_judged_by_the_methods_that_it_did_not_fit(study):
    training, threshold = leads.findings(study).values()
    assert (training["tested_close_lead"], training["tested_cells"]) == (4, 20)
    assert training["gaps"]["lead"] == pytest.approx(16 * 0.04 / 20)
    assert (threshold["fitted_close_lead"], threshold["tested_close_lead"]) == (8, 6)
    assert (threshold["swept"], threshold["nearer"]) == (["medical"], SETS)
    [curve] = threshold["eta"]["table"].records
    assert (curve["published"], curve["lead"]) == pytest.approx((0.426 - 0.525, -0.07))


def test_the_report_leads_with_the_weight_and_says_that_the_search_is_post_hoc(study):
    text = Writer(study).markdown()
    order = ["**Does the weight help?**", "**Why might the paper", "## Verdicts", "It is post hoc"]
    assert sorted(order, key=text.index) == order
    assert "(β = 1, global), 6 are: 4 fitted, and 2 not." in text
    assert "A program with more smoothing than it states might have seen gains" in text


def test_the_article_states_the_sweeps_and_chains_that_the_models_have(study):
    article = " ".join(Writer(study).typst().split())
    gibbs, variational, dep = LabeledLDA(), LabeledLDA(algorithm="variational"), DependencyLDA()
    for sentence in (
        "L-LDA takes {} training sweeps and {} test sweeps".format(*gibbs._default_sweeps()),
        "and Dep-LDA {} and {}.".format(*dep._default_sweeps()),
        "take {} training and {} test iterations".format(*variational._default_sweeps()),
        f"run {gibbs.n_chains} training chains and {gibbs.n_test_chains} test chains",
        f"run {dep.n_chains} training chains and {dep.n_test_chains} test chains",
        f"take {dep.n_topic_sweeps} sweeps of {dep.n_topic_chains} chains",
    ):
        assert sentence in article
