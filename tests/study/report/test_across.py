"""Tables and tests across data sets."""

import json

import numpy as np
import pytest
from scipy import stats
from support.report_folder import PUBLISHED, read_csv, write_csv, write_study

from cflda.study.report.render import render

METHODS = ("svm", "rakel", "l-lda")


def report(folder, n_datasets, *, figures=False, headlines=None):
    """The SVM is best on every set, and the other two take turns."""

    def level(dataset, method, metric, **_):
        turn = 0.02 * (int(dataset[3:]) % 2 == METHODS.index(method) % 2)
        merit = 0.1 + 0.01 * int(dataset[3:]) if method == "svm" else turn
        return 0.5 + (-merit if metric == "ranking_loss" else merit)

    datasets = [f"set{n}" for n in range(n_datasets)]
    write_study(folder, level, datasets=datasets, runs=[(m, "", "") for m in METHODS], splits=3)
    rows = read_csv(folder / "scores.csv")
    for row in rows:
        if cutoff := (headlines or {}).get(row["method"]):
            row["headline"] = int(row["cutoff"] == cutoff)
    write_csv(folder / "scores.csv", rows)
    claims = {
        name: {"better": "svm", "than": than, "datasets": datasets, "metrics": [metric]}
        for name, than, metric in [
            ("ranks", "l-lda", "ranking_loss"),
            ("sets", "l-lda", "micro_f1"),
            ("alike", "rakel", "micro_f1"),
        ]
    }
    facts = json.loads((folder / "provenance.json").read_text()) | {"own": True, "splits": 3}
    facts |= {"comparisons": claims, "runs": {"svm": {"model": "svm", "params": {}, "cutoff": ""}}}
    (folder / "provenance.json").write_text(json.dumps(facts))
    render(folder, PUBLISHED, folder, figures=figures)
    return (folder / "README.md").read_text("utf-8")


@pytest.fixture(scope="module")
def eight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("across")
    return folder, report(folder, 8, figures=True)


@pytest.mark.parametrize("measure", ["micro_f1", "ranking_loss"])
def test_the_tests_across_data_sets_agree_with_scipys(eight, measure):
    folder, _ = eight
    rows = [row for row in read_csv(folder / "scores.csv") if row["headline"] == "1"]
    means = [
        np.reshape([float(r[measure]) for r in rows if r["method"] == m], (8, 3)).mean(axis=1)
        for m in METHODS
    ]
    table = read_csv(folder / f"tables/across-{measure}.csv")
    assert [float(row["set5"]) for row in table] == pytest.approx([m[5] for m in means], abs=1e-6)
    assert [float(row["mean rank"]) for row in table] == [1, 2.5, 2.5]

    pairs = read_csv(folder / f"tables/wilcoxon-{measure}.csv")
    raw = [stats.wilcoxon(means[a], means[b]).pvalue for a, b in [(0, 1), (0, 2), (1, 2)]]
    assert [float(row["p"]) for row in pairs] == pytest.approx(raw, abs=1e-6)
    # Winning all eight has p = 2 / 2⁸, and Holm triples the least.
    assert [float(row["p_holm"]) for row in pairs] == pytest.approx([6 / 256] * 2 + raw[2:], 1e-4)
    assert [row["significant"] for row in pairs] == ["1", "1", "0"]
    friedman = stats.friedmanchisquare(*means).pvalue
    assert float(pairs[0]["friedman_p"]) == pytest.approx(friedman, abs=1e-6)


def test_each_measure_has_its_latex_table_and_its_diagram(eight):
    folder, text = eight
    for measure in ("micro_f1", "macro_f1", "ranking_loss"):
        assert r"SVM & \textbf{" in (folder / f"tables/across-{measure}.tex").read_text()
        assert "(2.50) " in (folder / f"figures/ranks-{measure}.svg").read_text("utf-8")
    assert "Ranking loss (lower is better)" in text
    assert "too few" not in text


def test_a_latex_caption_names_its_measure_and_its_deviation(eight):
    tables = eight[0] / "tables"
    for name in ("across-ranking_loss", "wilcoxon-ranking_loss"):
        assert r"\caption{Ranking loss: " in (tables / f"{name}.tex").read_text()
    caption = r"Scores on set3. On random splits or folds, the mean $\pm$ the standard deviation"
    assert caption in (tables / "scores-set3.tex").read_text()


def test_the_diagram_says_when_it_can_tell_nothing_apart(eight, tmp_path):
    # Winning all six has p = 2 / 2⁶, which three pairs triple to 0.094. With seven it is 0.047.
    report(tmp_path, 6, figures=True)
    six, more = (
        (f / "figures/ranks-micro_f1.svg").read_text("utf-8") for f in (tmp_path, eight[0])
    )
    assert "3 methods need at least 7 sets" in six
    assert "need at least" not in more
    assert "not that the methods are equal" in more


def test_one_cell_of_many_against_a_users_claim_is_little_evidence(tmp_path):
    report(tmp_path, 5)
    rows = read_csv(tmp_path / "scores.csv")
    svm = {
        (r["dataset"], r["split"]): float(r["micro_f1"])
        for r in rows
        if r["method"] == "svm" and r["headline"] == "1"
    }
    for row in rows:
        if row["method"] == "rakel":
            row["micro_f1"] = svm[row["dataset"], row["split"]] + 0.1 * (row["dataset"] == "set0")
    write_csv(tmp_path / "scores.csv", rows)
    render(tmp_path, PUBLISHED, tmp_path)
    assert "| Little evidence | weak |" in (tmp_path / "README.md").read_text("utf-8")
    assert "Little evidence (weak)" in (tmp_path / "summary.txt").read_text("utf-8")


def test_with_too_few_sets_the_report_says_so(tmp_path):
    assert "That takes 6 on which every\nmethod ran, and this study has 5." in report(tmp_path, 5)
    assert not list(tmp_path.glob("tables/wilcoxon*"))


def test_a_verdict_names_different_cutoffs_and_one_that_reads_the_test_labels(eight, tmp_path):
    def caveats(folder):
        return [row["caveat"] for row in read_csv(folder / "tables/verdicts.csv")]

    assert caveats(eight[0]) == ["", "different cutoffs: native against proportional", ""]
    assert "SVM beats L-LDA (different cutoffs: native against proportional) | **✓" in eight[1]
    report(tmp_path, 1, headlines={"svm": "true-count", "rakel": "true-count"})
    assert caveats(tmp_path)[2] == "reads the test labels"
    assert "reads the test labels" in (tmp_path / "summary.txt").read_text("utf-8")
