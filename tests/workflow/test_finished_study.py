"""What a run leaves, on a user's own ARFF file with a variant and a method of their own."""

import json
import math

import pytest
from sklearn.metrics import f1_score, label_ranking_average_precision_score
from support.workflow import read_rows

import cflda
from cflda.metrics.cutoffs import global_cut, proportional
from cflda.study.steps.store import read_splits

pytestmark = pytest.mark.xdist_group("finished-study")


def headline(folder, method, variant="", eta="", split="1"):
    wanted = {"method": method, "variant": variant, "eta": eta, "split": split, "headline": "1"}
    rows = read_rows(folder / "results/report/scores.csv")
    (row,) = [row for row in rows if wanted.items() <= row.items()]
    return row


def test_every_cell_has_its_cutoffs_on_every_split(finished):
    rows = read_rows(finished / "results/report/scores.csv")
    ranked = ["proportional", "global", "top-k", "true-count"]
    cells = [("wl-lda-g", "", eta) for eta in ("", "1", "2", "8")]
    cells += [
        ("wl-lda-g", v, "") for v in ("weights-in-training", "weights-in-testing", "smoother")
    ]
    cells += [(method, "", "") for method in ("idf-lda", "svm", "rakel")]
    assert sorted(tuple(row.values())[:6] for row in rows) == sorted(
        ("mine", *cell, split, cutoff)
        for cell in cells
        for split in "01"
        for cutoff in ranked + ["native"] * (cell[0] in ("svm", "rakel"))
    )


@pytest.mark.parametrize(
    ("cell", "model", "params"),
    [
        (("svm",), "svm", {}),
        (("wl-lda-g",), "wl-lda-g", {}),
        (("wl-lda-g", "smoother"), "wl-lda-g", {"weight_smoothing": 0.5}),
        (("wl-lda-g", "", "2"), "wl-lda-g", {}),
        (("wl-lda-g", "", "8"), "wl-lda-g", {"weight_scale": 8}),
        (("idf-lda",), "l-lda", {"weighting": "idf"}),
    ],
)
def test_a_score_is_what_the_library_gives(finished, cell, model, params):
    corpus = cflda.load_corpus(finished / "data/mine.arff")
    train, test = read_splits(finished / "results/splits/mine.npz")[1]
    estimator = cflda.make_model(model, random_state=2018 + 1, **params)
    estimator.fit(corpus.X[train], corpus.Y[train])
    if model == "svm":
        predicted = estimator.predict(corpus.X[test])
    else:
        predicted = proportional(estimator.transform(corpus.X[test]), corpus.Y[train])
    for average in ("micro", "macro"):
        expected = f1_score(corpus.Y[test].toarray(), predicted, average=average, zero_division=0)
        assert float(headline(finished, *cell)[f"{average}_f1"]) == pytest.approx(
            expected, abs=1e-6
        )


@pytest.mark.parametrize(
    ("samples", "log_base", "min_documents"),
    [("averaged", "e", 1), ("averaged", "10", 5), ("1", "e", 1), ("4", "e", 1), ("4", "10", 5)],
)
def test_a_reading_is_what_the_library_gives(finished, samples, log_base, min_documents):
    rows = read_rows(finished / "results/report/readings.csv")
    assert len(rows) == 3 * 2 * 2 * 4 * 2
    key = ["mine", "wl-lda-g", samples, log_base, str(min_documents), "global", "1"]
    (row,) = [row for row in rows if list(row.values())[:7] == key]

    corpus = cflda.load_corpus(finished / "data/mine.arff")
    train, test = read_splits(finished / "results/splits/mine.npz")[1]
    common = corpus.X[train].getnnz(axis=0) >= min_documents
    assert min_documents == 1 or not common.all()
    X, truth = corpus.X.multiply(common).tocsr(), corpus.Y[test].toarray()
    scale = 2 if log_base == "e" else 2 / math.log(10)
    model = cflda.make_model("wl-lda-g", weight_scale=scale, threshold=0.5, random_state=2018 + 1)
    if samples != "averaged":
        model.set_params(estimate="last-state", n_chains=1, n_test_chains=int(samples))
    theta = model.fit(X[train], corpus.Y[train]).transform(X[test]).astype("float32")
    f1 = f1_score(truth, global_cut(theta, corpus.Y[train]), average="micro")
    precision = label_ranking_average_precision_score(truth, theta)
    stored = [float(row[metric]) for metric in ("micro_f1", "average_precision")]
    assert stored == pytest.approx([f1, precision], abs=1e-6)
    assert float(row["ceiling"]) >= f1 - 1e-6


def test_the_data_set_is_described(finished):
    corpus = cflda.load_corpus(finished / "data/mine.arff")
    (row,) = read_rows(finished / "results/report/datasets.csv")
    assert list(row.values()) == ["mine", "150", "80", "6", f"{corpus.Y.sum() / 150:.6f}", "0"]


def test_provenance_has_every_stage_and_no_path(finished):
    text = (finished / "results/report/provenance.json").read_text()
    provenance = json.loads(text)
    assert str(finished) not in text
    assert set(provenance["checksums"]) == {"mine.arff", "mine.xml"}
    assert "bookmarks" in provenance["datasets"]
    jobs = {stage: figures["jobs"] for stage, figures in provenance["stages"].items()}
    once = ("compile", "prepare", "split", "class-frequency", "readings")
    assert jobs == dict.fromkeys(once, 1) | {"train": 8, "evaluate": 2, "evidence": 2}
    assert provenance["invocations"] == 1
    assert 0 < provenance["overhead_share"] < 1


def test_it_shows_progress_and_ends_with_the_results(finished):
    output = (finished / "output.txt").read_text()
    assert output.index("(Rule: compile)") < output.index("Training ")
    assert "steps (100%) done" in output
    assert (finished / "results/report/summary.txt").read_text() in output
    assert "The report is results/report/index.html" in output
