"""The mathematics of learning from few examples, against plain versions."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_matrix
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from cflda.features.sentences import SENTENCES
from cflda.models.likeness import learners
from cflda.models.likeness.examples import Examples
from cflda.models.likeness.familiar import learn_filter
from cflda.models.likeness.few_examples import Regression, fit_few
from cflda.models.likeness.merging import filled_up, grouped, prototypes
from cflda.models.likeness.scorers import gaussian
from cflda.models.likeness.solvers import Softmax
from cflda.models.likeness.stages import SmallStage
from cflda.models.splitter import Split, Splitter

RANDOM = np.random.default_rng(0)
CENTRES = RANDOM.normal(size=(4, 16))


def unit(rows):
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return rows.astype(np.float16).astype(np.float32)


def generated(n, noise=0.8, seed=0):
    labels = np.arange(n) % 4
    rows = CENTRES[labels] + noise * np.random.default_rng(seed).normal(size=(n, 16))
    return unit(rows), np.eye(4, dtype=bool)[labels]


NAMES = {SENTENCES: Examples.of(generated(4, 1.5, 9)[0])}


def folds(n):
    return Splitter.of_documents(n).folds(n, 0, 10)


@pytest.mark.parametrize("one_label", [True, False])
def test_holding_out_is_training_without(one_label):
    X, Y = generated(16)
    fold = Split(kept=np.arange(8), held=np.arange(8, 12))  # as with dates, some are in neither
    whole = Regression({SENTENCES: X}, Y, NAMES, one_label)
    [scorer] = Regression({SENTENCES: X[:8]}, Y[:8], NAMES, one_label).scorers()
    scores = whole.solver.kernel[fold.held] @ whole.weights_of(fold)
    assert scores == pytest.approx(scorer.scores(X[fold.held]), abs=1e-3)


def test_a_label_with_no_example_is_not_drowned_by_the_others(monkeypatch):
    (X, Y), (new, truth) = generated(40), generated(400, seed=1)
    rows = ~Y[:, 3]

    def recall():
        fit = fit_few(
            {SENTENCES: X[rows]}, csr_matrix(Y[rows]), NAMES, {SENTENCES: X[:0]}, [], True, 0
        )
        scores = np.array([scorer.scores(new[truth[:, 3]]) for scorer in fit.scorers])
        return np.mean(fit.stage.chances(scores).argmax(axis=1) == 3)

    ours = recall()
    monkeypatch.setattr("cflda.models.likeness.few_examples.LONE_NAME_TRUST", 1)
    assert ours > recall()


def test_the_softmax_is_scikit_learns_logistic_regression():
    X, Y = generated(40, noise=2)
    solver = Softmax(X @ X.T, Y, np.zeros(Y.shape), np.ones(40), penalty=0.5, scale=4)
    peer = LogisticRegression(C=4 / 0.5, fit_intercept=False, tol=1e-6).fit(X, Y.argmax(axis=1))
    assert np.allclose(4 * solver.weights.T @ X, peer.coef_, atol=0.02)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 100, 101])
def test_each_text_is_in_one_group_of_three_or_more(n):
    X = unit(np.hstack([3 * np.eye(4)[np.arange(n) % 4], 2 * np.eye(n)]))
    X = np.vstack([X, np.zeros((2, n + 4), np.float32)])
    X = np.vstack([X, X[:2]])  # after the blank texts come two copies
    groups = grouped(X).toarray()
    assert len(groups) == n // 3
    assert (groups.sum(axis=1) >= 3).all()
    assert groups.sum(axis=0).tolist() == [n >= 3] * n + [0] * 4
    kinds = [len(set(np.flatnonzero(group) % 4)) for group in groups]
    assert sum(count > 1 for count in kinds) <= 4  # only what is left over of each kind


def test_a_sparse_prototype_has_only_what_members_share():
    rows = csr_matrix([[1.0, 1, 0, 0], [2, 0, 1, 0], [0, 3, 0, 1]])
    assert prototypes(grouped(rows), rows).toarray()[0] == pytest.approx([0.6, 0.8, 0, 0])


def test_small_groups_are_filled_up_with_like_texts():
    X, _ = generated(24, noise=0.1)
    members = [[0], [1, 5], [2, 6, 10, 14], []]
    groups = csr_matrix([np.isin(np.arange(24), own) for own in members], dtype=np.float32)
    filled = [set(row.indices) for row in filled_up(groups, X, 0)]
    assert list(map(len, filled)) == [3, 3, 4, 0]
    for kind, (own, now) in enumerate(zip(members, filled, strict=True)):
        assert set(own) <= now <= set(range(kind, 24, 4))


def test_the_filters_bar_holds_for_texts_that_are_in_no_prototype():
    off_topic = learn_filter(SENTENCES, [generated(300)[0]], NAMES[SENTENCES], 0)
    assert np.mean(off_topic.shares({SENTENCES: generated(2000, seed=1)[0]}) == 1) > 0.98
    assert np.mean(off_topic.shares({SENTENCES: generated(2000, 100, seed=1)[0]}) == 1) < 0.7


def test_the_kernel_learner_is_near_scikit_learns_ridge():
    (X, Y), (others, _) = generated(300), generated(8, seed=1)

    def kernel(rows):
        return gaussian(rows @ X.T, learners.SHARPNESS) + learners.LINEAR_SHARE * rows @ X.T

    peer = KernelRidge(alpha=learners.PENALTY, kernel="precomputed").fit(kernel(X), Y)
    scorer = learners.KernelLearner().fit(X, csr_matrix(Y), 0, None)
    assert len(scorer.examples) <= len(X) / 3
    # Prototypes only approximate the kernel, so the best labels agree and the scores nearly.
    scores, expected = scorer.scores(others), peer.predict(kernel(others))
    assert np.array_equal(scores.argmax(axis=1), expected.argmax(axis=1))
    assert np.abs(scores - expected).mean() < 0.06
    # On its own features it is exact: the errors' gradient balances the linear part's penalty.
    gradient = X.T @ (Y - scorer.scores(X))
    penalty = learners.PENALTY / learners.LINEAR_SHARE + 1e-3
    assert gradient == pytest.approx(penalty * scorer.linear, abs=1e-3)
    rise = scorer.scores(others[:1]) - gaussian(np.zeros(1), scorer.sharpness) * sum(scorer.weights)
    assert others[:1] @ scorer.slopes(others[:1], np.arange(4)) == pytest.approx(rise, abs=1e-5)


@pytest.mark.parametrize("one_label", [True, False])
def test_the_stages_gradient(one_label):
    scores, (_, truth) = np.random.default_rng(0).normal(size=(2, 20, 4)), generated(20)

    def loss(numbers):
        return SmallStage(numbers[:2], one_label, *numbers[2:])._loss(scores, truth)

    numbers = np.array([1.0, -0.5, 0.3, 0.2])
    expected = approx_fprime(numbers, lambda at: loss(at)[0])
    assert loss(numbers)[1] == pytest.approx(expected, abs=1e-4)


def test_unlabelled_texts_help_and_leak_no_label():
    # With seed 0 the examples' noise would be the centres themselves, which leaves little to gain.
    (X, Y), (pool, _) = generated(4, 1.2, seed=3), generated(600, seed=1)
    test, truth = generated(400, seed=2)

    def accuracy(unlabelled):
        others = {SENTENCES: unlabelled}
        fit = fit_few({SENTENCES: X}, csr_matrix(Y), NAMES, others, folds(4), True, 0)
        chances = fit.stage.chances(np.array([scorer.scores(test) for scorer in fit.scorers]))
        return np.mean(chances.argmax(axis=1) == truth.argmax(axis=1))

    assert accuracy(pool) > accuracy(pool[:0]) + 0.03
    # Random labels can't be predicted, even where each document is among the unlabelled texts.
    (X, _), noise = generated(200, 10), np.eye(4)[np.random.default_rng(0).integers(4, size=200)]
    pool = {SENTENCES: np.repeat(X, 6, axis=0)}
    fit = fit_few({SENTENCES: X}, csr_matrix(noise), NAMES, pool, folds(200), True, 0)
    assert np.mean(fit.held_out.argmax(axis=1) == noise[fit.rows].argmax(axis=1)) < 0.35
