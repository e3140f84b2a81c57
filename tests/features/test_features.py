"""TF-IDF and feature selection, and the edges of both models that use them."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import mutual_info_score
from support.tagged_counts import tagged_counts

from cflda import LinearSVM, RAkEL
from cflda.errors import InputError
from cflda.features import selection
from cflda.features.tfidf import inverse_document_frequency, weigh_words

X, Y = tagged_counts()
both_models = pytest.mark.parametrize("Model", [LinearSVM, RAkEL])


@pytest.mark.parametrize("scale", [1, 1e-200, 1e300])
def test_tfidf_is_scikit_learns_at_any_scale(scale):
    ours = weigh_words(X * scale, inverse_document_frequency(X), unit_length=True)
    np.testing.assert_allclose(ours.toarray(), TfidfTransformer().fit_transform(X).toarray())


def pearson(word, label):
    table = np.histogram2d(word, label, bins=[[0, 1, 2]] * 2)[0]
    varies = table.sum(axis=0).all() and table.sum(axis=1).all()
    return chi2_contingency(table, correction=False).statistic if varies else 0


def bits(word, label):
    return mutual_info_score(word, label) / np.log(2)


@pytest.mark.parametrize(("name", "score"), [("chi-square", pearson), ("information-gain", bits)])
def test_a_word_gets_its_highest_score_over_all_labels(name, score, monkeypatch):
    monkeypatch.setattr(selection, "PAIRS_PER_BLOCK", 35)
    random = np.random.default_rng(0)
    labels = (random.random((40, 5)) < [0.1, 0.6, 0, 1, 0.3]).astype(int)
    words = (random.random((40, 24)) < np.linspace(0, 1, 24) ** 3).astype(int)
    words[:, 5] = 1 - labels[:, 1]  # It says most about a label that it never meets.
    expected = [max(score(word, label) for label in labels.T) for word in words.T]
    counts = csr_matrix(words * random.integers(1, 5, words.shape))
    found = selection.word_scores(counts, csr_matrix(labels), name)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@both_models
@pytest.mark.parametrize("selector", list(selection.SELECTORS))
def test_a_fifth_of_the_training_vocabulary_is_kept(Model, selector):
    with_unseen = np.hstack([X.toarray(), np.zeros((len(Y), 100))])
    model = Model(selector=selector, random_state=0).fit(with_unseen, Y)
    kept = np.flatnonzero(model.word_weight_)
    assert len(kept) == 11
    assert kept.max() < 15
    alone = Model(random_state=0).fit(X[:, kept], Y)
    np.testing.assert_allclose(model.label_scores(with_unseen), alone.label_scores(X[:, kept]))


@both_models
@pytest.mark.parametrize("tfidf", [True, False])
def test_unseen_words_change_nothing(Model, tfidf):
    train = np.hstack([X.toarray(), np.zeros((len(Y), 1))])
    train[0] = 0
    test = train.copy()
    test[:, -1] = 9
    model = Model(tfidf=tfidf, random_state=0).fit(train, Y)
    np.testing.assert_array_equal(model.label_scores(test), model.label_scores(train))
    assert next(model.word_credit(test)).credit.shape == (0, 5)


@both_models
@pytest.mark.parametrize("selector", [None, "chi-square"])
@pytest.mark.parametrize("counts", [[[0, 0]], [[0.5, 0]], [[0, 0]] * 5, [[1, 2]] * 5])
def test_data_with_nothing_to_learn_gives_the_constant_labels(Model, selector, counts):
    model = Model(selector=selector).fit(counts, [[1, 0]] * len(counts))
    model.check_state()
    assert model.predict([[0, 0], [3, 1]]).tolist() == [[1, 0], [1, 0]]
    assert not model.label_word_scores().any()
    assert not any(credit.any() for _, credit in model.word_credit([[0, 0], [3, 1]]))


@both_models
@pytest.mark.parametrize("params", [{"tfidf": "no"}, {"selector": "gini"}, {"selected_share": 2}])
def test_a_bad_parameter_is_named(Model, params):
    with pytest.raises(InputError, match=next(iter(params))):
        Model(**params).fit(X, Y)
