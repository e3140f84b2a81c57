"""The search for the paper's figures: what it may see, and what it finds."""

import csv
import json

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.report_folder import PUBLISHED, read_csv, write_csv

import cflda
from cflda.metrics.cutoffs import proportional
from cflda.study.plan.config import DEFAULT_CONFIG, ROOT, ConfigError, overlaid, read_config
from cflda.study.plan.protocols import BASELINES, FITTED, Protocol
from cflda.study.plan.study import Study
from cflda.study.reconstruction.choose import choose
from cflda.study.reconstruction.fits import Method, protocol_split
from cflda.study.reconstruction.search import search
from cflda.study.reconstruction.smoothing import smoothing_rows
from cflda.study.reconstruction.threshold import fix_threshold
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.split import draw_split
from cflda.study.steps.store import Data, write_corpus

CONFIG = read_config(DEFAULT_CONFIG)
PLAN = Study(CONFIG).reconstruction
# On much shorter documents, expected counts and the sampler disagree about Dep-LDA at β = 1.
CORPUS = generate_corpus(documents=900, words=1500, labels=16, cardinality=2, length=80, seed=3)
AVERAGES = ("micro", "macro")
DATA = Data("generated", CORPUS, seed=5)


def test_the_search_is_told_no_figure_of_the_other_five_methods(tmp_path):
    def told(change):
        rows = [row | {"mean": "0.123"} if change(row) else row for row in read_csv(PUBLISHED)]
        write_csv(tmp_path / "published.csv", rows)
        return PLAN.targets(tmp_path / "published.csv", FITTED)

    targets = told(lambda row: False)
    assert told(lambda row: row["method"] not in FITTED) == targets
    assert told(lambda row: row["method"] == "dep-lda") != targets
    assert targets["enron"] == [
        {"method": "l-lda", "micro_f1": "0.381", "macro_f1": "0.094"},
        {"method": "dep-lda", "micro_f1": "0.514", "macro_f1": "0.113"},
    ]
    # That is the rules' only way to the paper's figures.
    rules = (ROOT / "workflow/rules/reconstruct.smk").read_text("utf-8")
    assert "as_json(TARGETS)" in rules
    assert "PUBLISHED" not in rules


# Two protocols can give nearly the same four figures, and then either may be found: 34% at β = 1
# looks here like 100 documents under true-count, and under top-k 34% looks like 66%. These can be
# told apart from the others in their grids.
@pytest.mark.parametrize(
    "planted",
    [
        Protocol("random-34", 1, "each", "proportional"),
        Protocol("documents-100", 0.01, "each", "top-k"),
        Protocol("documents-100", 0.01, "each", "true-count"),
    ],
    ids=str,
)
def test_it_finds_a_protocol_that_was_planted_in_generated_data(tmp_path, planted):
    corpus, found, kept = (tmp_path / name for name in ("made.npz", "found.csv", "kept.json"))
    write_corpus(corpus, CORPUS)
    choices = {"training": ["random-66", planted.training], "beta": [0.01, 1]}
    choices["topic_label_prior"] = ["each"]
    methods = [PLAN.method(name) for name in (*FITTED, *BASELINES)]
    search(Data.read(corpus, seed=7), methods, choices, planted._asdict(), 2, found)
    choose([found], {}, {}, "made", kept)
    by_baselines = list(Protocol(planted.training))
    expected = {"all-sets": list(planted), "own-set": list(planted), "by-baselines": by_baselines}
    assert json.loads(kept.read_text()) == expected
    rows = list(csv.DictReader(found.read_text().splitlines()))
    assert sum(row["stage"] == "search" for row in rows) == 16 * 2 * 2


def test_a_weighted_model_is_cut_where_its_plain_form_gives_the_published_figures(tmp_path):
    splits = [draw_split(900, 0.66, 5, index) for index in range(2)]
    truths = [CORPUS.Y[test].toarray() for _, test in splits]
    random, theta = np.random.default_rng(0), {}
    for name, scale in {"l-lda": 0.2, "dep-lda": 0.5, "wd-lda": 0.9}.items():
        theta[name] = [scale * (0.4 * y + 0.6 * random.random(y.shape)) for y in truths]
        np.savez(tmp_path / name, scores_0=theta[name])

    def figures(name, threshold):
        return [
            {f"{mean}_f1": f1_score(y, scores > threshold, average=mean) for mean in AVERAGES}
            for y, scores in zip(truths, theta[name], strict=True)
        ]

    planted = {"l-lda": 0.11, "dep-lda": 0.26}
    published = [{"method": m} | row for m, at in planted.items() for row in figures(m, at)]
    cells, runs = [[name, "", name, 0] for name in theta], list(tmp_path.iterdir())
    data, output = DATA._replace(splits=splits), tmp_path / "part.json"
    fix_threshold(data, runs, cells, tmp_path / "none.csv", {"generated": published}, output)
    rows = json.loads(output.read_text())["fixed-threshold"]
    assert {row["method"]: row["threshold"] for row in rows} == planted | {"wd-lda": 0.26}
    for row, expected in zip(rows[-2:], figures("wd-lda", 0.26), strict=True):
        assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_each_kind_of_training_part():
    sizes = {"random-66": 594, "random-34": 306, "documents-100": 100, "documents-1000": 594}
    for training, size in sizes.items():
        train, test = protocol_split(DATA, training, 1)
        assert (len(train), sorted([*train, *test])) == (size, list(range(900)))
    assert np.array_equal(protocol_split(DATA, "random-66", 1)[0], draw_split(900, 0.66, 5, 1)[0])
    assert (
        protocol_split(DATA, "first-66", 0)[0].tolist()
        == protocol_split(DATA, "first-66", 9)[0].tolist()
    )
    assert protocol_split(DATA, "first-66", 0)[0].tolist() == list(range(594))


def test_a_protocol_reaches_only_the_parameters_that_a_method_has():
    protocol = Protocol(beta=1, topic_label_prior="total")
    under = {
        name: Method(name, name, {}).under(protocol, 45) for name in ("wd-lda", "l-lda", "svm")
    }
    assert under == {
        "wd-lda": {"label_word_prior": 1, "topic_label_prior": 10 / 45},
        "l-lda": {"label_word_prior": 1},
        "svm": {},
    }


SETTINGS = {"beta": [0.3], "sampler_beta": [0.3], "sampler_splits": 1}
SPLIT = draw_split(900, 0.66, 5, 0)
ON_SPLIT = DATA._replace(splits=[SPLIT])


def library_f1(**params):
    (train, test), Y = SPLIT, CORPUS.Y
    model = cflda.make_model("l-lda", threshold=0.5, label_word_prior=0.3, random_state=5, **params)
    theta = model.fit(CORPUS.X[train], Y[train]).transform(CORPUS.X[test]).astype("float32")
    return f1_score(Y[test].toarray(), proportional(theta, Y[train]), average="micro")


def test_a_smoothed_score_is_what_the_library_gives():
    [row] = smoothing_rows(ON_SPLIT, Method(*PLAN.method("l-lda")), SETTINGS, 0)
    expected = [library_f1(inference="expected"), library_f1()]
    assert [float(row[4]), float(row[8])] == pytest.approx(expected, abs=1e-6)


def test_the_flat_weight_has_the_mean_of_the_papers_over_the_training_tokens():
    X, Y = CORPUS.X[SPLIT[0]].toarray(), CORPUS.Y[SPLIT[0]].toarray()
    frequency = ((X.T > 0) @ (Y > 0)).sum(axis=1)
    mean = np.average(2 * np.log(16 / frequency.clip(1)) + 0.01, weights=X.sum(axis=0))
    [row] = smoothing_rows(ON_SPLIT, Method(*PLAN.method("l-lda-flat")), SETTINGS, 0)
    expected = library_f1(inference="expected", weighting=np.full(1500, mean))
    assert float(row[4]) == pytest.approx(expected, abs=1e-6)


def test_the_scores_that_choose_beta_see_no_test_document():
    method, (train, test) = Method(*PLAN.method("wl-lda-g")), SPLIT
    [whole], [other] = (
        smoothing_rows(DATA._replace(splits=[(train, part)]), method, SETTINGS, 0)
        for part in (test, test[:50])
    )
    assert whole[6:8] == other[6:8]
    assert whole[4:6] != other[4:6]


@pytest.mark.parametrize(
    ("overlay", "expected"),
    [
        ({"only_datasets": "enron,ohsumed"}, ["enron"]),
        ({"paper_only": True}, []),
        ({"main_only": True}, []),
        ({"only_methods": "l-lda,dep-lda"}, []),
    ],
)
def test_it_runs_only_in_a_study_that_has_all_of_the_papers_methods(overlay, expected):
    assert list(Study(overlaid(CONFIG, overlay)).reconstruction.datasets) == expected


def test_a_real_set_that_the_paper_lacks_is_refused():
    overlay = {"reconstruction": {"datasets": ["rcv1subset1-repaired"]}}
    overlay["datasets"] = {"rcv1subset1-repaired": {"main_only": False}}
    with pytest.raises(ConfigError, match="the paper has no rcv1subset1-repaired"):
        Study(overlaid(CONFIG, overlay)).reconstruction.targets(PUBLISHED, FITTED)
