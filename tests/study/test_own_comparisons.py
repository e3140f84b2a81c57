"""Measures, folds, the search of parameters, and our tagger as a method."""

import sys

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn import metrics
from support.command import TICKETS

import cflda
from cflda.errors import CfldaError
from cflda.features.corpus import Corpus
from cflda.study.plan import fingerprint
from cflda.study.plan.config import ROOT, overlaid, read_config
from cflda.study.plan.search import Search
from cflda.study.plan.study import Study
from cflda.study.steps.bootstrap import gain
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.measures import Outcome, Truth
from cflda.study.steps.prepare_texts import Files, prepare_texts
from cflda.study.steps.split import split, stratified_folds
from cflda.study.steps.store import Data, read_corpus, read_splits, write_corpus
from cflda.study.steps.train import Fold
from cflda.study.steps.train_searched import choose

CORPUS = generate_corpus(documents=203, words=60, labels=8, cardinality=1.7, length=20, seed=0)
THEIRS = '''
import numpy as np
from sklearn.metrics import jaccard_score

SEEN = []

def jaccard(Y, scores, given):
    return jaccard_score(Y, given, average="micro")

def agreement(Y, scores, given):
    return (Y == given).mean()

def broken(Y, scores, given):
    return Y.sum(axis=0)

class Spy:
    """The first word's count is a document's number, and the others are its labels."""
    def __init__(self, noise=0):
        self.noise = noise
    def fit(self, X, Y):
        SEEN.extend(X[:, 0].toarray().ravel())
    def decision_function(self, X):
        SEEN.extend(X[:, 0].toarray().ravel())
        clean = X[:, 1:].toarray() - 0.5
        return clean + self.noise * np.random.default_rng(0).normal(size=clean.shape)
'''


@pytest.fixture
def theirs(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text(THEIRS)
    monkeypatch.setenv("CFLDA_CODE_FOLDERS", str(tmp_path))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    sys.modules.pop("theirs", None)  # another file's tests have a module of that name
    yield tmp_path / "theirs.py"
    sys.modules.pop("theirs", None)
    fingerprint._read.cache_clear()


def plan(**config):
    base = read_config(ROOT / "config/standalone.yaml")
    return Study(overlaid(base | {"datasets": {"medical": {}}, "methods": {"svm": {}}}, config))


def outcome(seed, skill=1.0):
    truth = Truth(CORPUS.Y[:100], CORPUS.Y[100:].toarray() > 0)
    truth.test[:3] = False
    noise = np.random.default_rng(seed).normal(size=truth.test.shape)
    scores = (skill * truth.test + noise).round(1)  # with ties
    return Outcome(truth, scores, scores > 0.8)


def test_the_measures_agree_with_scikit_learns(theirs):
    found = outcome(0)
    Y, scores, given = found.truth.test, found.scores, found.given
    expected = {
        "hamming_loss": metrics.hamming_loss(Y, given),
        "subset_accuracy": metrics.accuracy_score(Y, given),
        "ranking_loss": metrics.label_ranking_loss(Y, scores),
        "mine": metrics.jaccard_score(Y, given, average="micro"),
    }
    expected |= {f"ndcg_at_{k}": metrics.ndcg_score(Y, scores, k=k) for k in (1, 3, 20)}
    expected["precision_at_1"] = metrics.dcg_score(Y, scores, k=1)
    # It has no P@k. Its DCG gains 1 / log2(place + 1) at each place, which gives the hits there.
    dcg = [0, *(metrics.dcg_score(Y, scores, k=k) for k in (1, 2, 3))]
    expected["precision_at_3"] = np.diff(dcg) @ np.log2([2, 3, 4]) / 3
    further = dict.fromkeys(expected) | {"mine": "theirs:jaccard"}
    figures = dict(found.truth.measure(scores, given, further))["native"]
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_a_measure_that_gives_no_number_is_named(theirs):
    with pytest.raises(CfldaError, match="theirs:broken: a measure must give a finite number"):
        outcome(0).value("mine", "theirs:broken")


@pytest.mark.parametrize(
    "metric", ["rare_macro_f1", "macro_f1_mulan", "hamming_loss", "ranking_loss", "ndcg_at_3"]
)
def test_on_a_fixed_split_the_better_method_gains_in_every_kind_of_measure(metric):
    good, poor = outcome(0, skill=3), outcome(1, skill=0)
    found = gain(good, poor, metric, None, seed=0)
    assert found["difference"] == pytest.approx(abs(good.value(metric) - poor.value(metric)))
    assert 0 < found["low"] < found["difference"] < found["high"]
    assert found["p"] < 0.01
    assert gain(good, good, metric, None, seed=0)["p"] == 1


def test_their_measure_gets_the_interval_that_the_same_one_of_ours_does(theirs):
    pair = outcome(0, skill=1.5), outcome(1)
    ours = gain(*pair, "hamming_loss", None, seed=0)
    found = gain(*pair, "mine", "theirs:agreement", seed=0)
    # Three standard errors of a p near 0.17 from 1,000 resamples.
    assert found.pop("p") == pytest.approx(ours.pop("p"), abs=0.04)
    assert found == pytest.approx(ours, abs=0.005)


def test_folds_test_each_document_once_and_share_out_each_label(tmp_path):
    write_corpus(tmp_path / "corpus.npz", CORPUS)
    split(tmp_path / "corpus.npz", 5, 0.8, 0, tmp_path / "splits.npz", folds=5)
    folds = read_splits(tmp_path / "splits.npz")
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(203))
    assert all(sorted([*train, *test]) == list(range(203)) for train, test in folds)
    counts = np.array([CORPUS.Y[test].getnnz(axis=0) for _, test in folds])
    assert np.ptp(counts, axis=0).max() <= 2
    with pytest.raises(CfldaError, match="3 documents are too few for 5 folds"):
        stratified_folds(CORPUS.Y[:3], 5, 0)


def test_folds_get_the_t_tests_correction_for_their_overlap():
    config = plan(folds=4).config
    assert (config["splits"], (1 - config["train_share"]) / config["train_share"]) == (4, 1 / 3)


@pytest.mark.parametrize(
    ("measure", "reference"), [("micro_f1", None), ("hamming_loss", None), ("j", "theirs:jaccard")]
)
def test_a_search_finds_the_best_value_and_never_sees_a_test_document(theirs, measure, reference):
    X = csr_matrix(np.column_stack([np.arange(1, 204), CORPUS.Y.toarray()]))
    train, test = stratified_folds(CORPUS.Y, 4, 0)[0]
    fold = Fold.of(Data("a", Corpus(X, CORPUS.Y, [], CORPUS.labels)), 0, (train, test))
    search = Search({"noise": [2, 0.1, 1]}, measure, reference, "native")
    assert choose(fold, "theirs:Spy", {}, search) == {"noise": 0.1}
    assert set(sys.modules["theirs"].SEEN) == set(train + 1)


def test_a_search_judges_under_the_methods_cutoff_and_a_variant_fixes_what_it_sets():
    method = {"model": "l-lda", "search": {"label_word_prior": ["1e-2", 1], "n_sweeps": [4]}}
    method |= {"headline": "top-k", "search_by": "P@3"}
    method["variants"] = {"short": {"params": {"n_sweeps": 2}, "headline": "global"}}
    runs = plan(methods={"tuned": method}).runs("medical")
    values = {"label_word_prior": [0.01, 1]}
    assert runs["tuned"].search == (values | {"n_sweeps": [4]}, "precision_at_3", None, "top-k")
    assert runs["tuned.short"].search == (values, "precision_at_3", None, "global")


def test_adding_a_measure_beside_a_model_changes_no_training_job(theirs):
    def jobs(**config):
        fingerprint._read.cache_clear()
        methods = {"spy": {"model": "theirs:Spy", "search": {"noise": [1, 2]}}}
        return [(run, run.code) for run in plan(methods=methods, **config).distinct_runs()]

    before = jobs()
    theirs.write_text(f"import math\n{THEIRS}\ndef added(Y, scores, given):\n    return math.pi\n")
    assert jobs(measures={"added": "theirs:added", "hamming_loss": None}) == before
    theirs.write_text(THEIRS.replace("- 0.5", "- agreement(X, X, X)"))
    using = jobs()
    theirs.write_text(theirs.read_text().replace("(Y == given)", "(Y != given)"))
    assert before != using != jobs()


def test_our_data_comes_by_name_with_its_checksums_and_preparation():
    study = plan(datasets={"enron": None, "ohsumed": {"sample": 500}}, methods={"rakel": {}})
    assert set(study.downloads) == {
        *("medical.arff", "medical.xml", "enron.arff", "enron.xml", "ohsumed.rda")
    }
    assert study.downloads["medical.arff"].checksum.startswith("sha256:ad0630a9")
    assert [study.preparation(n) for n in ("enron", "ohsumed")] == [
        {"drop_empty": True},
        {"sample": 500},
    ]
    assert "rakel" in study.runs("ohsumed")


CLAIM = {"better": "svm", "than": "l-lda"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"datasets": {"medcal": {}}}, "no data set of ours 'medcal'. Did you mean 'medical'"),
        ({"comparisons": {"c": CLAIM | {"metrics": ["haming_loss"]}}}, "Did you mean 'hamming"),
        ({"measures": {"micro_f1": "a:b"}}, "that name is taken"),
        ({"measures": {"mine": "nowhere:f"}}, "nowhere is neither beside the config"),
        ({"methods": {"svm": {"search": {"cots": [1]}}}}, "Did you mean 'cost'"),
        ({"methods": {"svm": {"search": {"cost": [1]}, "search_by": "f"}}}, "no measure 'f'"),
        ({"methods": {"tagger": {}}}, "medical has only word counts"),
        ({"methods": {"a": {"model": "a:b", "input": "text"}}}, "medical has only word counts"),
        ({"methods": {"svm": {"input": "text"}}}, "svm takes only counts"),
        ({"methods": {"tagger": {"input": "counts"}}}, "tagger takes only text"),
        ({"methods": {"tagger": {"params": {"ngram": False}}}}, "ngram"),
    ],
)
def test_a_mistake_is_named(config, message):
    with pytest.raises(CfldaError, match=message):
        plan(**config)


def test_the_tagger_as_a_method_is_the_tagger_on_the_same_texts(tmp_path):
    prepare_texts(Files({"sample": 90}, 0, [TICKETS], []), tmp_path / "corpus.npz")
    corpus, whole = read_corpus(tmp_path / "corpus.npz"), cflda.load_corpus(TICKETS)
    rows = [whole.texts.index(text) for text in corpus.texts]
    assert (whole.Y[rows] != corpus.Y).nnz == 0

    train, test = stratified_folds(corpus.Y, 3, 0)[0]
    scores, given = Fold.of(Data("a", corpus, seed=4), 0, (train, test)).score("tagger", {})
    texts, names = np.array(corpus.texts, object), np.array(corpus.labels)
    labels = [names[row].tolist() for row in corpus.Y[train].toarray() > 0]
    tags = cflda.Tagger(random_state=4).fit(texts[train], labels).tag(texts[test])
    ours = [dict(zip(names[g], s[g], strict=True)) for s, g in zip(scores, given, strict=True)]
    assert ours == [pytest.approx(each, abs=1e-5) for each in tags]
