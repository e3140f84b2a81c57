"""A tagger as a scikit-learn classifier of raw texts."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix, issparse
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer
from support.command import read_sample, sample_tagger

from cflda import InputError, Tagger

TEXTS, TRUE = read_sample()
Y = MultiLabelBinarizer().fit_transform(TRUE)
NAMES = [own[0] for own in TRUE]
NUMBERS = np.unique(NAMES, return_inverse=True)[1] * 3 - 2  # sorted otherwise as strings


@pytest.mark.parametrize(
    "y",
    [Y, Y.tolist(), csr_matrix(Y), pd.DataFrame(Y), NAMES, pd.Series(NAMES), NUMBERS, Y[:, 0]],
    ids=["matrix", "rows", "sparse", "frame", "names", "series", "numbers", "binary"],
)
def test_predict_answers_in_the_form_that_fit_was_given(y, tmp_path):
    Tagger(ngrams=False, topics=False, random_state=0).fit(TEXTS, y).save(tmp_path / "m")
    tagger, texts = Tagger.load(tmp_path / "m"), [*TEXTS[:-1], "qwfp"]
    predicted, chances = tagger.predict(texts), tagger.predict_proba(texts)
    assert (predicted.shape, issparse(predicted)) == (np.shape(y), issparse(y))
    assert tagger.score(texts, y) == pytest.approx(f1_score(y, predicted, average="micro"))
    assert tagger.score(texts, y) > 0.8
    if predicted.ndim == 1:
        assert np.array_equal(tagger.classes_, np.unique(y))
        assert np.array_equal(tagger.classes_[chances.argmax(axis=1)], predicted)
        np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_lists_of_names_come_back_as_lists():
    tagger = sample_tagger("svm")
    assert tagger.predict(TEXTS) == list(map(list, tagger.tag(TEXTS)))
    assert not hasattr(tagger, "predict_proba")


@pytest.mark.parametrize("y", [Y, NAMES], ids=["matrix", "names"])
def test_a_search_in_a_pipeline(y):
    pipeline = make_pipeline(FunctionTransformer(np.char.lower), Tagger("svm", random_state=0))
    grid = [{"tagger__max_words": [2, None]}, {"tagger__model": ["l-lda"], "tagger__n_sweeps": [2]}]
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(np.array(TEXTS), y)
    few, *others = search.cv_results_["mean_test_score"]
    assert min(others) > few + 0.1
    assert search.predict(np.array(TEXTS)).shape == np.shape(y)
    scores = cross_val_score(Tagger("svm", random_state=0), TEXTS, y, cv=2, scoring="f1_micro")
    assert scores.mean() == pytest.approx(others[0])


def test_parameters():
    tagger = clone(sample_tagger("fused")).set_params(cost=2, min_count=3)
    assert is_classifier(tagger)
    assert repr(tagger) == "Tagger(fused, not fitted)"
    wanted = {"model": "fused", "ngrams": True, "cost": 2, "min_count": 3, "random_state": 0}
    assert tagger.get_params().items() >= wanted.items()
    assert sample_tagger("fused").get_params()["cost"] == 0.5
    with pytest.raises(InputError, match="Did you mean 'min_documents'"):
        tagger.set_params(min_df=2)


@pytest.mark.parametrize("model", ["fused", "svm"])
def test_the_area_under_the_curve(model):
    y = np.where(Y[:, 0], "yes", "no")
    tagger = Tagger(model, random_state=0).fit(TEXTS[::2], y[::2])
    scores = dict(zip(tagger.labels, tagger.scores(TEXTS[1::2]).T, strict=True))
    wanted = roc_auc_score(Y[1::2, 0], scores["yes"] - scores["no"])
    assert get_scorer("roc_auc")(tagger, TEXTS[1::2], y[1::2]) == pytest.approx(wanted)
    assert wanted > 0.7


def test_a_scorer_of_probabilities():
    y = Y[:, 0]
    tagger = Tagger(ngrams=False, random_state=0).fit(TEXTS[::2], y[::2])
    error = np.mean((tagger.predict_proba(TEXTS)[:, 1] - y) ** 2)
    assert get_scorer("neg_brier_score")(tagger, TEXTS, y) == pytest.approx(-error)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function", "tag"])
def test_an_unfitted_tagger(method):
    with pytest.raises(NotFittedError, match="Call fit") as caught:
        getattr(Tagger(), method)(TEXTS)
    assert isinstance(caught.value, InputError)


def test_a_pipeline_that_routes_metadata():
    weights = np.arange(len(TEXTS))
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(Tagger("svm", random_state=0)).fit(TEXTS[::3], Y[::3])
        for given in (None, weights):
            wanted = f1_score(Y, pipeline.predict(TEXTS), average="micro", sample_weight=given)
            assert pipeline.score(TEXTS, Y, sample_weight=given) == pytest.approx(wanted)


def test_predict_withholds_as_tag_does_unless_each_text_must_have_a_class():
    texts = [TEXTS[0], ""]
    lists, classes = (
        Tagger(ngrams=False, random_state=0).fit(TEXTS, y) for y in ([[n] for n in NAMES], NAMES)
    )
    assert lists.tag(texts) == classes.tag(texts)
    assert lists.predict(texts) == list(map(list, lists.tag(texts))) == [NAMES[:1], []]
    assert classes.predict(texts).tolist() == [next(iter(t)) for t in classes.tag(texts, top_k=1)]
