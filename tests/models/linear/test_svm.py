"""The SVM against scikit-learn's liblinear."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC
from support.tagged_counts import WORDS_PER_LABEL, tagged_counts

from cflda import LinearSVM
from cflda.errors import InputError
from cflda.models.linear.solver import COST_GRID, N_FOLDS

# More labels than lanes, so one block is full and one is not.
X, Y = tagged_counts(n_labels=19)
X_TEST, _ = tagged_counts(n_labels=19, seed=1)
TFIDF = TfidfTransformer().fit(X)


def liblinear(features, labels, cost, loss="hinge", tol=1e-6):
    settings = {"C": cost, "loss": loss.replace("-", "_"), "tol": tol, "max_iter": 10**5}
    return [LinearSVC(**settings, random_state=0).fit(features, y) for y in labels.T]


def margins(machines, features):
    return np.column_stack([machine.decision_function(features) for machine in machines])


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
@pytest.mark.parametrize("cost", [2**-5, 1, 32])
def test_the_solution_is_liblinears(loss, cost):
    ours = LinearSVM(cost=cost, loss=loss, tol=1e-4, max_iter=10**5, random_state=0).fit(X, Y)
    theirs = liblinear(TFIDF.transform(X), Y, cost, loss)
    np.testing.assert_allclose(ours.coef_, [machine.coef_[0] for machine in theirs], atol=0.01)
    expected = margins(theirs, TFIDF.transform(X_TEST))
    np.testing.assert_allclose(ours.decision_function(X_TEST), expected, atol=0.01)


def test_the_default_tolerance_gives_liblinears_decisions():
    expected = margins(liblinear(TFIDF.transform(X), Y, 2), TFIDF.transform(X_TEST)) > 0
    assert (LinearSVM(cost=2, random_state=0).fit(X, Y).predict(X_TEST) == expected).mean() > 0.995


def test_without_tfidf_the_values_are_taken_as_given():
    ours = LinearSVM(cost=0.1, tfidf=False, tol=1e-4, max_iter=10**5, random_state=0).fit(X, Y)
    expected = margins(liblinear(X, Y, 0.1), X_TEST)
    np.testing.assert_allclose(ours.decision_function(X_TEST), expected, atol=0.01)


def test_the_search_finds_the_cost_that_cold_starts_find():
    labels = Y[:, :6] ^ (np.random.default_rng(0).random((len(Y), 6)) < 0.1)
    model = LinearSVM(random_state=0).fit(X, labels)
    features = TFIDF.transform(X)
    fold_of = np.random.default_rng(model.seed_).permutation(len(Y)) % N_FOLDS
    f1 = {}
    for cost in COST_GRID:
        given = np.empty_like(labels)
        for held_out in (fold_of == fold for fold in range(N_FOLDS)):
            machines = liblinear(features[~held_out], labels[~held_out], cost, tol=0.01)
            given[held_out] = margins(machines, features[held_out]) > 0
        f1[cost] = f1_score(labels, given, average="micro")
    assert f1[model.cost_] > max(f1.values()) - 0.005
    assert f1[model.cost_] > max(f1[2**-5], f1[32]) + 0.01


def test_threads_change_nothing():
    one, three = (LinearSVM(random_state=0, n_jobs=n_jobs).fit(X, Y) for n_jobs in (1, 3))
    np.testing.assert_array_equal(one.coef_, three.coef_)


def test_a_label_on_no_document_or_on_all_is_constant():
    labels = np.column_stack([Y[:, 0], np.zeros(len(Y)), np.ones(len(Y))])
    model = LinearSVM(random_state=0).fit(X, labels)
    assert (model.decision_function(X_TEST)[:, 1:] == [-1, 1]).all()


def test_credit_and_the_intercept_add_up_to_the_margin():
    model = LinearSVM(cost=1, random_state=0).fit(X, Y)
    totals = [credit.sum(axis=0) + model.intercept_ for _, credit in model.word_credit(X_TEST)]
    np.testing.assert_allclose(totals, model.decision_function(X_TEST), atol=1e-9)
    top = model.label_word_scores().argmax(axis=1)
    np.testing.assert_array_equal(top // WORDS_PER_LABEL, range(19))


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        LinearSVM(cost=32, max_iter=1).fit(X, Y)


def test_values_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="Scale X down"):
        LinearSVM(tfidf=False).fit(X * 1e30, Y)


def test_weights_of_the_wrong_shape_are_refused():
    model = LinearSVM(cost=1).fit(X, Y)
    model.check_state()
    model.coef_ = model.coef_[:, 1:]
    with pytest.raises(ValueError, match="coef_"):
        model.check_state()


@pytest.mark.parametrize(
    "params", [{"cost": 0}, {"cost": "best"}, {"loss": "log"}, {"tol": 0}, {"max_iter": 0}]
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        LinearSVM(**params).fit(X, Y)
