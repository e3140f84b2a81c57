import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.corpora import small_corpus

import cflda


def non_negative_blobs(**options):
    X, y = make_blobs(**options)
    return X - X.min(), y


@parametrize_with_checks([cflda.make_model(name) for name in cflda.MODEL_NAMES])
def test_estimator_checks(estimator, check, monkeypatch):
    if check.func is estimator_checks.check_decision_proba_consistency:
        # This check alone ignores the tag that asks for non-negative data.
        monkeypatch.setattr(estimator_checks, "make_blobs", non_negative_blobs)
    check(estimator)


@pytest.mark.parametrize("name", cflda.MODEL_NAMES)
def test_a_pipeline_in_a_grid_search(name):
    X, Y = small_corpus(documents=90)
    texts = [" ".join(f"w{word} " * int(count) for word, count in enumerate(row)) for row in X]
    pipeline = make_pipeline(CountVectorizer(), cflda.make_model(name, random_state=0))
    grid = {"countvectorizer__max_features": [2, None]}
    search = GridSearchCV(pipeline, grid, scoring="f1_micro", cv=2, error_score="raise")
    assert search.fit(texts, Y).best_params_ == {"countvectorizer__max_features": None}
    assert np.array_equal(search.predict(texts), search.decision_function(texts) > 0)
