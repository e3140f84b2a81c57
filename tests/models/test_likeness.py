"""The mathematics of learning from few examples, against plain versions."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_matrix
from sklearn.kernel_ridge import KernelRidge

from cflda.features.sentences import SENTENCES
from cflda.models.likeness import learners
from cflda.models.likeness.examples import Examples
from cflda.models.likeness.few_examples import SETTINGS, Ridge, fit_few
from cflda.models.likeness.scorers import gaussian
from cflda.models.likeness.stages import SmallStage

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


def test_leaving_out_is_training_without():
    (X, Y), settings = generated(12), SETTINGS[True, True]
    ridge = Ridge(settings, {SENTENCES: X}, Y, NAMES)
    for row in range(len(X)):
        again = Ridge(settings, {SENTENCES: np.delete(X, row, 0)}, np.delete(Y, row, 0), NAMES)
        [scorer] = again.scorers()
        assert ridge.left_out()[row] == pytest.approx(scorer.scores(X[[row]])[0], abs=1e-5)
    again = Ridge(settings, {SENTENCES: X[3:]}, Y[3:], NAMES)
    assert ridge.without(np.arange(3)) == pytest.approx(
        np.vstack([np.zeros((3, 4)), again.weights]), abs=1e-5
    )


def test_with_every_centre_the_kernel_learner_is_scikit_learns_ridge():
    (X, Y), (others, _) = generated(40), generated(8, seed=1)
    peer = KernelRidge(alpha=learners.PENALTY, kernel="rbf", gamma=learners.SHARPNESS / 2)
    scorer = learners.KernelLearner().fit(X, csr_matrix(Y), 0, None)
    assert scorer.scores(others) == pytest.approx(peer.fit(X, Y).predict(others), abs=0.02)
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
    (X, Y), (pool, _) = generated(4, 1.2), generated(600, seed=1)
    test, truth = generated(400, seed=2)

    def accuracy(unlabelled):
        fit = fit_few({SENTENCES: X}, csr_matrix(Y), NAMES, {SENTENCES: unlabelled}, True, 0)
        chances = fit.stage.chances(np.array([scorer.scores(test) for scorer in fit.scorers]))
        return np.mean(chances.argmax(axis=1) == truth.argmax(axis=1))

    assert accuracy(pool) > accuracy(pool[:0]) + 0.03
    # Random labels can't be predicted, even where each document is among the unlabelled texts.
    (X, _), noise = generated(200, 10), np.eye(4)[np.random.default_rng(0).integers(4, size=200)]
    pool = {SENTENCES: np.repeat(X, 6, axis=0)}
    fit = fit_few({SENTENCES: X}, csr_matrix(noise), NAMES, pool, True, 0)
    assert np.mean(fit.left_out.argmax(axis=1) == noise.argmax(axis=1)) < 0.35
