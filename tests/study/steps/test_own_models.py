"""A researcher's classifiers and weights."""

import sys

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from support.command import read_sample
from support.corpora import small_corpus

from cflda import Tagger, make_model
from cflda.features.weights import idf_weight
from cflda.study.plan import fingerprint, own_code
from cflda.study.plan.fingerprint import own_code_hash
from cflda.study.plan.own_code import OwnCodeError
from cflda.study.steps.own_models import own_weight, score_own

X, Y = map(csr_matrix, small_corpus())
MODULE = """
import numpy as np

class Plain:
    def fit(self, X, y):
        self.means = X.T @ y / y.sum(axis=0)
    def decision_function(self, X):
        return X @ self.means

class Short(Plain):
    def decision_function(self, X):
        return (X @ self.means)[1:]

class Undefined(Plain):
    def decision_function(self, X):
        return X @ self.means * np.nan

def broken():
    return 1 / 0

def nothing():
    return None

def negative(X, Y):
    return -np.ones(X.shape[1])

def too_few(X, Y):
    return np.ones(3)

def undefined(X, Y):
    return np.full(X.shape[1], np.nan)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text(MODULE)
    monkeypatch.setenv(own_code.FOLDERS_VARIABLE, str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "theirs", raising=False)
    return tmp_path


def test_a_classifier_of_one_label_is_wrapped_and_one_of_several_is_not():
    scores, given = score_own("sklearn.linear_model:LogisticRegression", {"C": 2}, 0, X, Y, X)
    expected = OneVsRestClassifier(LogisticRegression(C=2)).fit(X, Y)
    np.testing.assert_allclose(scores, expected.decision_function(X), atol=1e-3)
    assert np.array_equal(given, expected.predict(X).toarray())
    scores, _ = score_own(
        "sklearn.ensemble:RandomForestClassifier", {"n_estimators": 5}, 7, X, Y, X
    )
    forest = RandomForestClassifier(5, random_state=7).fit(X, Y.toarray())
    np.testing.assert_allclose(scores, np.array(forest.predict_proba(X))[..., 1].T, rtol=1e-6)


def test_fit_and_one_way_of_scoring_are_enough_and_an_unseen_label_is_never_given():
    labels = csr_matrix(np.c_[Y.toarray(), np.zeros(Y.shape[0])])
    scores, given = score_own("theirs:Plain", {}, 0, X, labels, X[:9])
    assert given[:, :-1].all()
    assert not given[:, -1].any()
    assert scores[:, -1].max() < scores[:, :-1].min()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Short", r"decision_function gave the shape \(149, 6\), and not \(150, 6\)"),
        ("Undefined", "decision_function gave NaN"),
        ("broken", r"\(theirs.py, line 19\): ZeroDivisionError"),
        ("nothing", "a classifier needs fit"),
        ("absent", "has no attribute 'absent'"),
    ],
)
def test_a_classifiers_mistake_is_named(name, words):
    with pytest.raises(OwnCodeError, match=f"Error in theirs:{name}.*{words}"):
        score_own(f"theirs:{name}", {}, 0, X, Y, X)


@pytest.mark.parametrize(
    ("name", "words"),
    [("negative", "is -1.0"), ("too_few", r"shape \(3,\)"), ("undefined", "is nan")],
)
def test_a_weights_mistake_is_named(name, words):
    with pytest.raises(OwnCodeError, match=f"Error in theirs:{name}.*{words}"):
        make_model("l-lda", weighting=own_weight(f"theirs:{name}")).fit(X, Y)


def test_the_hash_follows_their_imports_and_not_their_comments(folder):
    def hashed(**files):
        for name, text in files.items():
            (folder / f"{name}.py").write_text(text)
        fingerprint._read.cache_clear()
        return own_code_hash("first:f")

    before = hashed(first="import numpy, second", second="x = 1", third="")
    assert hashed(second="x = 1  # one", third="y = 2") == before != hashed(second="x = 2")
    assert own_code_hash("sklearn.svm:LinearSVC").startswith("scikit-learn==")
    with pytest.raises(OwnCodeError, match=r"second.py, line 1"):
        hashed(second="x = = 1")
    with pytest.raises(OwnCodeError, match="neither beside the config nor installed"):
        own_code_hash("no_such_module:f")


@pytest.mark.parametrize("name", ["l-lda", "dep-lda", "fused"])
def test_a_function_as_the_weight_is_stored_as_its_weights(name, tmp_path):
    texts, labels = read_sample()
    smoothing = 0.01

    def weight(X, Y):
        return idf_weight(X, smoothing)

    tagger = Tagger(name, weighting=weight, random_state=0).fit(texts, labels)
    if name != "fused":
        named = Tagger(name, weighting="idf", random_state=0).fit(texts, labels)
        assert tagger.tag(texts) == named.tag(texts)
    tagger.save(tmp_path / "m")
    loaded = Tagger.load(tmp_path / "m")
    assert loaded.tag(texts) == tagger.tag(texts)
    assert loaded.estimator.weighting.shape == (len(tagger.vocabulary),)
