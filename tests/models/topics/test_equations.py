"""The kernels against plain NumPy readings of the paper's equations."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import digamma
from support.corpora import small_corpus, tokens_of

from cflda import DependencyLDA, LabeledLDA
from cflda.models.topics import training
from cflda.models.topics.training import GibbsSampler, TrainingSet


@pytest.fixture(scope="module")
def data():
    X, Y = small_corpus(documents=30, words=25, labels=11)
    random = np.random.default_rng(0)
    X = X[:, X.any(axis=0)]
    fractional = X * np.where(random.random(X.shape) < 0.3, 0.75, 1)
    return fractional, Y, random.choice([0.01, 0.4, 1.3, 7.0], X.shape[1])


def normalised(values, axis):
    return values / values.sum(axis=axis, keepdims=True)


@pytest.mark.parametrize("shared_prior", [False, True], ids=["8", "14"])
def test_each_training_draw_has_the_weighted_conditional(data, shared_prior):
    """Replay one sweep of one chain, and add up the conditional of every token on the way."""
    X, Y, weights = data
    priors, beta = (50 / Y.sum(axis=1) if shared_prior else np.full(len(X), 0.8)), 0.01
    training = TrainingSet(csr_matrix(X), csr_matrix(Y), weights)
    sampler = GibbsSampler(training, priors, beta, key=3)
    for _ in range(50):
        sampler.sweep()
    before = sampler.chains.assignments[:, 0].copy()
    sampler.sweep(n_kept=1)
    after = sampler.chains.assignments[:, 0]

    single = Y.sum(axis=1) == 1
    by_label, by_document = Y[single].T @ (X[single] * weights), np.zeros(Y.shape)
    tokens = [(d, *token) for d in np.flatnonzero(~single) for token in tokens_of(X[d])]

    def count(d, word, size, position):
        label = np.flatnonzero(Y[d])[position]
        by_label[label, word] += size * weights[word]
        by_document[d, label] += size * weights[word]

    for token, position in zip(tokens, before, strict=True):
        count(*token, position)
    expected = np.zeros_like(by_label)
    for (d, word, size), old, new in zip(tokens, before, after, strict=True):
        count(d, word, -size, old)
        odds = Y[d] * (by_document[d] + priors[d]) * (by_label[:, word] + beta)
        odds /= by_label.sum(axis=1) + X.shape[1] * beta
        expected[:, word] += size * weights[word] * odds / odds.sum()
        count(d, word, size, new)
    found = training.weighted_counts(sampler.expected).toarray().T
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=1e-5)


def test_counts_neither_drift_nor_go_negative(data):
    X, Y, weights = data
    training = TrainingSet(csr_matrix(X * 0.37), csr_matrix(Y), weights)
    sampler = GibbsSampler(training, np.full(len(X), 0.1), 0.01, key=0)
    for _ in range(3000):
        sampler.sweep()
    chains = sampler.chains
    assert min(chains.cell_counts.min(), chains.label_totals.min()) >= 0
    np.testing.assert_allclose(
        chains.label_totals.sum(axis=0), (X @ weights).sum() * 0.37, rtol=1e-3
    )
    np.testing.assert_allclose(chains.cell_counts.sum(axis=0), X.sum() * 0.37, rtol=1e-3)


def test_variational_training_follows_equations_5_to_7(data, monkeypatch):
    X, Y, weights = data
    alpha, beta, outer, inner = 0.6, 0.05, 4, 7
    monkeypatch.setattr(training, "MAX_DOCUMENT_ITERATIONS", inner)
    monkeypatch.setattr(training, "DOCUMENT_TOLERANCE", 0.0)
    model = LabeledLDA(algorithm="variational", weighting=weights, n_sweeps=outer, threshold=0.5)
    model.set_params(doc_label_prior=alpha, label_word_prior=beta).fit(X, Y)

    amounts = X * weights
    beta_hat = beta + normalised(Y, 1).T @ amounts
    for _ in range(outer):
        log_phi = digamma(beta_hat) - digamma(beta_hat.sum(axis=1, keepdims=True))
        beta_hat = np.full_like(beta_hat, beta)
        for amount, labels in zip(amounts, Y == 1, strict=True):
            alpha_hat = np.full(labels.sum(), alpha + amount.sum() / labels.sum())
            for _ in range(inner):
                theta_hat = normalised(np.exp(digamma(alpha_hat)[:, None] + log_phi[labels]), 0)
                alpha_hat = alpha + theta_hat @ amount
            beta_hat[labels] += theta_hat * amount
    np.testing.assert_allclose(model.components_, normalised(beta_hat, 1), rtol=1e-4)


@pytest.mark.parametrize("alpha", [0.003, 0.05, 1.0, 40.0])
@pytest.mark.parametrize("n_iterations", [1, 12])
def test_variational_inference_follows_equations_10_and_11(data, alpha, n_iterations):
    X, Y, weights = data
    model = LabeledLDA(algorithm="variational", weighting=weights, doc_label_prior=alpha)
    model.set_params(n_test_sweeps=n_iterations, threshold=0.5).fit(X, Y)
    for amount, theta in zip(X * weights, model.transform(X), strict=True):
        alpha_hat = np.full(Y.shape[1], alpha + amount.sum() / Y.shape[1])
        for _ in range(n_iterations):
            theta_hat = normalised(model.components_ * np.exp(digamma(alpha_hat))[:, None], 0)
            alpha_hat = alpha + theta_hat @ amount
        np.testing.assert_allclose(theta, normalised(alpha_hat, 0), rtol=2e-3, atol=1e-6)


@pytest.mark.parametrize("model", [LabeledLDA(), DependencyLDA(n_topics=11, n_topic_chains=3)])
def test_expected_inference_puts_expectations_in_the_same_equations(data, model):
    X, Y, weights = data
    model.set_params(weighting=weights, inference="expected", n_test_sweeps=6, threshold=0.5)
    model.set_params(random_state=0).fit(X, Y)
    sets, n_labels = getattr(model, "topic_sets_", None), Y.shape[1]

    def prior(mass):
        if sets is None:
            return np.full(n_labels, 50 / n_labels)
        return 100 * np.einsum("st,stc->c", normalised(mass, 1), sets) / 3 + 1 / n_labels

    for counts, theta in zip(X, model.transform(X), strict=True):
        beliefs, mass = np.zeros((n_labels, len(counts))), np.full((3, 11), 1 / 11)
        for _ in range(6):
            others = (beliefs @ (counts * weights))[:, None] - beliefs * counts.clip(0, 1) * weights
            beliefs = normalised(model.components_ * (others + prior(mass)[:, None]), 0)
            if sets is not None:
                mass = normalised(sets * mass[:, :, None], 1) @ (beliefs @ counts) + 1 / 11
        expected = normalised(beliefs @ (counts * weights) + prior(mass), 0)
        np.testing.assert_allclose(theta, expected, rtol=1e-3)
