import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.stats import chi2_contingency
from sklearn.metrics import f1_score
from support.corpora import small_corpus

import cflda
from cflda.errors import InputError
from cflda.features.weights import class_frequency, class_frequency_weight, shared_documents
from cflda.metrics.cutoffs import best_cut
from cflda.models.splitter import Splitter
from cflda.models.topics.dependency_settings import table_3_settings

X, Y = small_corpus()
each_model = pytest.mark.parametrize("name", ["l-lda", "wl-lda-v", "dep-lda"])


def fit(name, X=X, Y=Y, **params):
    return cflda.make_model(name, **{"threshold": 0.3, "random_state": 0} | params).fit(X, Y)


def test_equation_2_on_a_worked_example():
    counts = [[1, 2, 0, 0], [3, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 9]]
    labels = [[1, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert class_frequency(counts, labels).tolist() == [3, 2, 1, 0]
    expected = [0.01, 2 * np.log(3 / 2) + 0.01, 2 * np.log(3) + 0.01, 0]
    np.testing.assert_allclose(fit("wl-lda-g", counts, labels).word_weights_, expected)
    assert fit("wd-lda", counts, labels).word_weights_[2] == pytest.approx(3 * np.log(3) + 0.01)


def test_a_shared_document_counts_once_however_its_words_are_stored():
    # The first document has word 2 twice, out of order, and a stored zero for word 1.
    counts = csr_matrix(([1.0, 3.0, 2.0, 0.0, 5.0], [2, 0, 2, 1, 2], [0, 4, 5]), (2, 3))
    shared = shared_documents(counts, [[1, 0], [1, 1]])
    assert shared.toarray().tolist() == [[1, 0], [0, 0], [2, 1]]
    assert shared.nnz == 3
    assert counts.indices.tolist() == [2, 0, 2, 1, 2]


def test_the_chi_square_weight_matches_scipy():
    def statistic(word, label):
        table = [[np.sum((word == a) & (label == b)) for a in (0, 1)] for b in (0, 1)]
        trusted = table[1][1] >= 2 and not word.all()
        return chi2_contingency(table, correction=False).statistic if trusted else 0

    raw = [np.sqrt(max(statistic(word, label) for label in Y.T)) + 0.01 for word in X.T > 0]
    expected = np.array(raw) * X.sum() / (X @ raw).sum() * X.any(axis=0)
    np.testing.assert_allclose(fit("l-lda", weighting="chi-square").word_weights_, expected)


def test_the_idf_weight():
    raw = np.log(len(X) / (X > 0).sum(axis=0)) + 0.01
    np.testing.assert_allclose(
        fit("l-lda", weighting="idf").word_weights_, raw * X.sum() / (X @ raw).sum()
    )


@each_model
def test_a_weighted_model_is_the_plain_one_with_a_vector(name):
    plain, ones = (fit(name, weighting=w).transform(X) for w in (None, np.ones(X.shape[1])))
    assert np.array_equal(plain, ones)
    vector = class_frequency_weight(class_frequency(X, Y), Y.shape[1], 5, 0.01)
    named = fit(name, weighting="class-frequency", weight_scale=5).transform(X)
    assert np.array_equal(named, fit(name, weighting=vector).transform(X))
    assert not np.allclose(named, plain, atol=0.01)


def test_weights_in_one_stage_only():
    both, plain = fit("wl-lda-g"), fit("l-lda")
    training, testing = (fit("wl-lda-g", weight_stage=s) for s in ("training", "testing"))
    assert np.array_equal(training.components_, both.components_)
    assert np.array_equal(training.word_weights_, plain.word_weights_)
    assert np.array_equal(testing.components_, plain.components_)
    assert np.array_equal(testing.word_weights_, both.word_weights_)


@each_model
def test_words_outside_labelled_documents_are_dropped(name):
    counts = np.vstack([np.hstack([X, np.zeros((len(X), 1))]), np.full(X.shape[1] + 1, 9)])
    model = fit(name, counts, np.vstack([Y, np.zeros(Y.shape[1])]))
    assert np.array_equal(model.transform(counts[-1:]), fit(name).transform(counts[-1:, :-1]))
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)


@each_model
def test_a_number_as_threshold_is_a_cut_on_theta(name):
    model = fit(name)
    theta = model.transform(X)
    np.testing.assert_allclose(theta.sum(axis=1), 1)
    assert np.array_equal(model.predict(X), theta > 0.3)
    assert np.array_equal(theta, fit(name, threshold="auto").transform(X))


def test_an_empty_document_gets_the_prior():
    empty = np.zeros((1, X.shape[1]))
    np.testing.assert_allclose(fit("l-lda").transform(empty), 1 / 6, rtol=1e-6)
    model = fit("dep-lda")
    alpha = 100 * model.topic_sets_.mean(axis=(0, 1)) + 1 / 6
    np.testing.assert_allclose(model.transform(empty)[0], alpha / 101, rtol=1e-5)


@each_model
def test_credit_shares_out_each_words_weighted_count(name):
    model = fit(name)
    words, credit = next(model.word_credit(X[:1]))
    np.testing.assert_allclose(credit.sum(axis=1), X[0, words] * model.word_weights_[words])
    assert Y[0, credit.sum(axis=0).argmax()]


@pytest.mark.parametrize("name", ["wl-lda-v", "wl-lda-g", "wd-lda"])
@pytest.mark.parametrize("inference", ["auto", "expected"])
def test_a_document_gets_the_same_bits_alone_and_in_a_batch(name, inference):
    """A batch reads φ from a dense table and reuses its buffers; one document does neither."""
    counts, labels = small_corpus(labels=11)
    model = cflda.make_model(name, inference=inference, threshold=0.5, random_state=0)
    model.fit(counts, labels)
    assert len(model._word_table(np.count_nonzero(counts)).dense)
    assert not len(model._word_table(counts.shape[1]).dense)
    alone = [model.transform([document])[0] for document in counts[:30]]
    np.testing.assert_array_equal(model.transform(counts)[:30], alone)


def test_expected_inference_draws_nothing():
    model = fit("dep-lda", inference="expected")
    theta = model.transform(X)
    model.seed_ += 1
    assert np.array_equal(model.transform(X), theta)


@pytest.mark.parametrize("inference", ["auto", "expected"])
@pytest.mark.parametrize("prior", [1e-8, 1e8])
@each_model
def test_extreme_priors_weights_and_counts_leave_theta_a_distribution(name, prior, inference):
    random = np.random.default_rng(0)
    priors = {key: prior for key in cflda.make_model(name).get_params() if "prior" in key}
    weights = random.choice([1e-11, 1e-3, 1e6], X.shape[1])
    counts = X * random.choice([1e-11, 1, 30], (len(X), 1))
    model = fit(name, counts, weighting=weights, inference=inference, **priors)
    theta = model.transform(np.vstack([counts[:20], np.eye(X.shape[1])]))
    assert theta.min() >= 0
    np.testing.assert_allclose(theta.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("n_labels", "row"),
    [
        (2, (20, 1, 1)),
        (38, (20, 1, 1)),
        (39, (100, 10, 10)),
        (130, (100, 10, 10)),
        (131, (200, 10, 10)),
    ],
)
def test_defaults_follow_the_nearest_row_of_table_3(n_labels, row):
    assert table_3_settings(n_labels)[:3] == row
    assert fit("dep-lda", np.eye(n_labels), np.eye(n_labels)).topic_label_.shape == (
        row[0],
        n_labels,
    )


@pytest.mark.parametrize(
    "params",
    [
        {"weighting": "tf"},
        {"weighting": [1, 2]},
        {"weighting": -np.ones(X.shape[1])},
        {"threshold": "best"},
        {"threshold": 1.5},
        {"n_sweeps": 0},
        {"n_test_chains": 2.5},
        {"label_word_prior": 0},
        {"inference": "exact"},
        {"estimate": "mean"},
        {"n_topics": 0},
        {"sweeps": 3},
    ],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        fit("dep-lda", **params)


def test_a_last_state_needs_a_sampler():
    with pytest.raises(InputError, match="needs a Gibbs sampler"):
        fit("wl-lda-v", estimate="last-state")
    with pytest.raises(InputError, match="needs a sampler"):
        fit("dep-lda", inference="expected").last_states(X)


def test_an_endless_document_is_refused():
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        fit("l-lda").transform(X[:1] * 1e12)


def test_best_cut_matches_a_search_over_all_cuts():
    random = np.random.default_rng(0)
    scores = random.random((40, 5)).round(1) + 0.01
    truth = random.random(scores.shape) < scores
    best = max(f1_score(truth, scores >= cut, average="micro") for cut in np.unique(scores))
    assert f1_score(truth, scores > best_cut(scores, truth), average="micro") == pytest.approx(best)


def test_held_out_documents_are_never_trained_on():
    folds = Splitter.of_documents(103).folds(enough=50, seed=0)
    assert len(folds) == 3
    assert all(sorted([*kept, *held]) == list(range(103)) for kept, held in folds)
    assert len(set(np.concatenate([held for _, held in folds]))) == 63
