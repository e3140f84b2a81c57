"""The steps between the download and the report, each by itself."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import f1_score
from support.workflow import mulan_files

import cflda
from cflda.errors import DataError, InputError
from cflda.features.corpus import Corpus
from cflda.study.plan.config import DEFAULT_CONFIG, read_config
from cflda.study.plan.measures import F1_METRICS
from cflda.study.plan.study import Study
from cflda.study.steps import store
from cflda.study.steps.evaluate_readings import break_ties
from cflda.study.steps.frequency import count_frequencies
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.measures import Truth
from cflda.study.steps.prepare import prepare
from cflda.study.steps.repair import move_labels_right
from cflda.study.steps.split import draw_split, split
from cflda.study.steps.train import Fold, train

CORPUS = generate_corpus(documents=100, words=60, labels=6, cardinality=1.5, length=8, seed=0)
PART = draw_split(100, 0.66, seed=0, index=0)


def small(X, Y):
    names = [f"w{i}" for i in range(len(X[0]))], [f"l{i}" for i in range(len(Y[0]))]
    return Corpus(csr_matrix(X, dtype=float), csr_matrix(Y), *names)


def prepared(folder, corpus, seed=0, **options):
    for suffix, content in zip(("arff", "xml"), mulan_files(corpus), strict=True):
        (folder / f"a.{suffix}").write_bytes(content)
    prepare(options, seed, folder / "a.npz", folder / "a.arff")
    return store.read_corpus(folder / "a.npz")


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{name}.npz" for name in ("corpus", "splits", "frequencies")]
    store.write_corpus(paths[0], CORPUS)
    split(paths[0], 3, 0.66, 0, paths[1])
    count_frequencies(store.Data.read(*paths[:2]), paths[2])
    return paths


def test_a_corpus_is_stored_whole_and_always_in_the_same_bytes(tmp_path, monkeypatch):
    corpus = prepared(tmp_path, CORPUS)
    assert (corpus.X != CORPUS.X).nnz == (corpus.Y != CORPUS.Y).nnz == 0
    assert (corpus.vocabulary, corpus.labels) == (CORPUS.vocabulary, CORPUS.labels)
    monkeypatch.setattr("time.time", lambda: 1e9)
    store.write_corpus(tmp_path / "b.npz", corpus)
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_a_sample_is_seeded_and_drawn_from_documents_with_words(tmp_path):
    corpus = small([[row] for row in range(30)], [[row % 2, 1] for row in range(30)])
    first, again, other = (
        prepared(tmp_path, corpus, seed, drop_empty=True, sample=20) for seed in (0, 0, 1)
    )
    assert first.X.data.tolist() == again.X.data.tolist() != other.X.data.tolist()
    assert len(set(first.X.data)) == 20
    assert first.Y.toarray()[:, 0].tolist() == (first.X.data % 2).tolist()
    with pytest.raises(DataError, match=r"a\.arff: a sample of 30 can't be drawn from 29"):
        prepared(tmp_path, corpus, drop_empty=True, sample=30)


def test_the_repair_moves_only_the_later_labels():
    broken = small([[0.5, 0.2], [0.3, 1], [0.4, 0]], [[0, 0, 1], [0, 1, 0], [1, 0, 0]])
    repaired = move_labels_right(broken, first_row=1)
    assert repaired.X.toarray().tolist() == [[0.5, 0.2], [0.3, 0], [0.4, 0]]
    assert repaired.Y.toarray().tolist() == [[0, 0, 1], [1, 0, 1], [0, 1, 0]]
    with pytest.raises(InputError, match="aren't one column too far left"):
        move_labels_right(repaired, first_row=1)


def test_splits_are_distinct_partitions_whatever_their_number(files):
    parts = store.read_splits(files[1])
    for rows, others in parts:
        assert len(rows) == 66
        assert sorted([*rows, *others]) == list(range(100))
    assert len({tuple(rows) for rows, _ in parts}) == 3
    np.testing.assert_array_equal(parts[0][0], PART[0])


def test_class_frequency_sees_only_training_documents(files):
    X, Y = CORPUS.X.toarray(), CORPUS.Y.toarray()
    rows, _ = store.read_splits(files[1])[2]
    expected = [Y[rows][X[rows, word] > 0].any(axis=0).sum() for word in range(60)]
    assert np.load(files[2])["frequency"][2].tolist() == expected
    assert expected != [Y[X[:, word] > 0].any(axis=0).sum() for word in range(60)]


def test_training_takes_its_weights_from_the_class_frequency_file(files, tmp_path):
    def scores(frequencies):
        data = store.Data.read(*files[:2], frequencies=frequencies)
        train(data, "wl-lda-g", [{"threshold": 0.5}], output)
        with np.load(output) as stored:
            return stored["scores_0"]

    output = tmp_path / "run.npz"
    counted = scores(files[2])
    np.testing.assert_array_equal(counted, scores(None))
    store.write_arrays(files[2], frequency=np.load(files[2])["frequency"].clip(max=1))
    assert not np.allclose(counted, scores(files[2]))


def test_tfidf_values_reach_the_svm_as_given_and_topic_models_as_tokens():
    corpus = Corpus(CORPUS.X * 0.25, CORPUS.Y, CORPUS.vocabulary, CORPUS.labels)
    for name, X, params in [("svm", corpus.X, {"tfidf": False}), ("l-lda", corpus.X.sign(), {})]:
        model = cflda.make_model(name, random_state=3, **params).fit(X[PART[0]], corpus.Y[PART[0]])
        scores, decisions = Fold.of(store.Data("a", corpus, [PART], "tfidf", 3), 0).score(name, {})
        np.testing.assert_allclose(scores, model.label_scores(X[PART[1]]), rtol=1e-6)
        np.testing.assert_array_equal(decisions, model.predict(X[PART[1]]))


def test_the_metrics_are_scikit_learns():
    random = np.random.default_rng(0)
    Y = random.random((100, 4)) < [0.6, 0.05, 0.4, 0]
    scores = Y[PART[1]] + random.normal(0, 0.5, (34, 4)) - [0, 0, 0, 9]
    true, predicted = Y[PART[1]], scores > 0.5
    figures = dict(Truth.of(csr_matrix(Y), PART).measure(scores, predicted))

    def macro(labels, empty=0):
        return f1_score(true, predicted, labels=labels, average="macro", zero_division=empty)

    micro = f1_score(true, predicted, average="micro")
    expected = (micro, macro(None), macro(None, empty=1), macro([1, 3]), macro([0, 2]))
    assert [figures["native"][metric] for metric in F1_METRICS] == pytest.approx(expected)
    best = scores == scores.max(axis=1, keepdims=True)
    assert figures["top-k"]["micro_f1"] == pytest.approx(f1_score(true, best, average="micro"))


def test_a_tie_breaker_reorders_equal_scores_and_no_others():
    # The one label goes to two of five documents. The first is safe, and three tie for the other.
    truth = Truth(csr_matrix([[1], [1], [0], [0], [0]]), np.array([[0], [0], [1], [0], [1]], bool))
    plain = np.array([[0.9], [0.5], [0.5], [0.5], [0.4999]])
    weighted = np.array([[0.0], [0.1], [0.8], [0.2], [1.0]])
    rows = [row for row in break_ties(truth, plain, weighted) if row["cutoff"] == "proportional"]
    expected = {"plain": 0, "ties-by-weighted": 0.5, "ties-by-truth": 0.5, "weighted": 1}
    assert {row["scores"]: row["micro_f1"] for row in rows} == expected


@pytest.mark.parametrize(
    ("dataset", "name", "documents", "cardinality"),
    [("enron", "enron.arff", 1694, 3.389), ("rcv1subset1-repaired", "rcv1sub1.rda", 6000, 2.895)],
)
def test_the_adjusted_real_sets(tmp_path, dataset, name, documents, cardinality):
    if not (mirror := os.environ.get("CFLDA_DATA_MIRROR")):
        pytest.skip("CFLDA_DATA_MIRROR is not set")
    options = Study(read_config(DEFAULT_CONFIG)).preparation(dataset)
    prepare(options, 0, tmp_path / "a.npz", Path(mirror, name))
    corpus = store.read_corpus(tmp_path / "a.npz")
    assert (corpus.X.shape[0], round(corpus.cardinality, 3)) == (documents, cardinality)
