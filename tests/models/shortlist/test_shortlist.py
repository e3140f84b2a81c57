import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_matrix, hstack
from sklearn.svm import LinearSVC

import cflda
from cflda.models.shortlist import svm
from cflda.models.shortlist.shortlister import Shortlister


def generated(n_documents, n_labels, seed=0):
    """Titles with two labels each, a word of each label's own or at times its name, and noise."""
    random = np.random.default_rng(seed)
    chosen = random.integers(n_labels, size=(n_documents, 2))
    noise = random.zipf(1.3, (n_documents, 4)) % 5000
    kinds = random.choice(["sign", "name"], n_documents, p=[0.9, 0.1])
    texts = [
        " ".join([*(f"{kind}{label}x" for label in own), *(f"noise{word}" for word in words)])
        for own, kind, words in zip(chosen, kinds, noise, strict=True)
    ]
    return texts, [[f"name{label}x" for label in set(own)] for own in chosen]


@pytest.fixture(scope="module")
def tagger():
    return cflda.Tagger(random_state=0, n_jobs=1).fit(*generated(5000, 1200))


@pytest.fixture(scope="module")
def X(tagger):
    return tagger._model.words.transform([*generated(40, 1200, seed=1)[0], ""])


def test_many_labels_are_learned_from_a_shortlist(tagger):
    texts, labels = generated(300, 1200, seed=1)
    assert tagger.evaluate(texts, labels).micro_f1 > 0.9
    assert ((tagger.scores(texts) > 0).sum(axis=1) == 128).all()
    assert tagger.held_out.micro_f1 > 0.9


def test_few_labels_get_none():
    assert [cflda.FusedLDA().proposer(n).width for n in (1000, 1001)] == [1000, 128]


def test_a_labels_name_is_known_though_no_text_had_it(tagger):
    unwritten = sorted(set(tagger.labels) - set(" ".join(generated(5000, 1200)[0]).split()))[:50]
    assert [next(iter(tags)) for tags in tagger.tag(unwritten, top_k=1)] == unwritten


def test_the_proposal_is_the_plain_formula(tagger, X):
    lister: Shortlister = tagger.estimator.stack_.panel.proposer.shortlister
    labels, scores = lister.propose(X)
    for row in range(X.shape[0] - 1):
        words, counts = X[row].indices, 1 + np.log(X[row].data)
        topic = counts @ lister.shares[words].toarray() / np.sqrt(counts.sum())
        name = lister.cover[words].toarray().sum(axis=0).clip(max=1)
        merit = lister.mix[0] * topic + lister.mix[1] * name**3
        np.testing.assert_allclose(np.exp(scores[0, row]), topic[labels[row]] + lister.floor, 1e-4)
        np.testing.assert_allclose(scores[1, row], name[labels[row]], 1e-4)
        assert set(np.flatnonzero(merit > 0.2 * merit.max())) <= set(labels[row])
    assert sorted(labels[-1]) == sorted(lister.commonest)


def test_the_margins_are_a_matrix_product(tagger, X):
    model = tagger.estimator.stack_.panel.proposer.svm
    whole = (model._features(X) @ model.weights).toarray() + model.intercepts
    for size in (2, 128):  # a row is searched or scanned, by its length against the list's
        labels = np.sort(np.argsort(-whole)[:, :size]).astype(np.int32)
        wanted = np.take_along_axis(whole, labels, 1)
        np.testing.assert_allclose(model.margins(X, labels), wanted, atol=1e-5)


def test_each_svm_is_liblinears_on_its_own_documents(monkeypatch):
    for name, value in {"TOLERANCE": 1e-5, "MOST_PASSES": 2000, "LEAST_WEIGHT": 0.0}.items():
        monkeypatch.setattr(svm, name, value)
    random = np.random.default_rng(0)
    X, pairs = csr_matrix(random.poisson(0.5, (80, 15)) * 1.0), random.integers(-1, 2, (3, 80))
    options = {"counting": "damped", "idf": True, "cost": 0.5, "seed": 0, "n_jobs": 1}
    model = svm.ShortlistSvm.train(X, csr_matrix(pairs, dtype=np.int8), None, **options)
    features = hstack([model._features(X), np.ones((80, 1))], "csr")
    for label, signs in enumerate(pairs):
        peer = LinearSVC(C=0.5, fit_intercept=False, tol=1e-8)
        peer.fit(features[signs != 0], signs[signs != 0])
        ours = [*model.weights[:, label].toarray().ravel(), model.intercepts[label]]
        np.testing.assert_allclose(ours, peer.coef_[0], atol=1e-3)


def test_threads_and_the_file_change_nothing(tagger, tmp_path):
    texts = generated(1500, 1200, seed=1)[0]
    cflda.Tagger(random_state=0, n_jobs=3).fit(*generated(5000, 1200)).save(tmp_path / "m.cflda")
    assert cflda.Tagger.load(tmp_path / "m.cflda", n_jobs=3).tag(texts) == tagger.tag(texts)


def test_reasons_are_the_labels_own_words(tagger):
    (why,) = tagger.explain(["noise1 sign5x noise2"], top_k=1, why_not=["name900x"])
    assert next(iter(why.words["name5x"])) == "sign5x"
    assert "name900x" in why.withheld
    assert {"sign5x", "name5x"} >= tagger.top_words(1)["name5x"].keys()


def test_nothing_is_dense_in_the_labels(tagger, tmp_path):
    """Four times the labels add less than a byte for each further pair with a document."""

    def peak(n_labels):
        texts, labels = generated(4000, n_labels)
        tracemalloc.start()
        try:
            model = cflda.Tagger(random_state=0, n_jobs=1, shortlist=16).fit(texts, labels)
            model.evaluate(texts, labels)
            model.review(texts, labels, limit=3)
            model.explain(texts[:3])
            model.top_words(1)
            model.save(tmp_path / "m.cflda")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4400) - peak(1100) < 4000 * 3300


@pytest.mark.parametrize("size", [0, 2.5, "some", True])
def test_a_bad_size_is_refused(size):
    with pytest.raises(cflda.InputError, match="shortlist"):
        cflda.FusedLDA(shortlist=size).fit([[1, 0], [0, 1]], [[1, 0], [0, 1]])
