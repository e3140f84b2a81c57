"""The samplers against distributions that are small enough to enumerate."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import gammaln, softmax
from support.corpora import tokens_of

from cflda import DependencyLDA, LabeledLDA
from cflda.models.topics.kernels.gibbs_topics import sample_topics
from cflda.models.topics.training import GibbsSampler, TrainingSet

X = np.array([[2.0, 1, 0], [0, 1, 1], [1, 0, 2]])
Y = np.array([[1, 1, 0], [1, 1, 1], [0, 0, 1]])
BETA = 0.4


def log_marginal(counts, prior):
    """Dirichlet-multinomial probability of each row's sequence, up to a constant."""
    prior = np.broadcast_to(prior, counts.shape)
    return gammaln(counts + prior).sum() - gammaln((counts + prior).sum(axis=1)).sum()


def training_posterior(document_priors):
    """Every assignment of the tokens, as positions in their label sets, and its probability."""
    tokens = [(d, word) for d in range(len(X)) for word, _ in tokens_of(X[d])]
    own = [np.flatnonzero(row) for row in Y]
    states = list(itertools.product(*(range(len(own[d])) for d, _ in tokens)))
    logs, tables = [], []
    for state in states:
        by_document, by_label = np.zeros(Y.shape), np.zeros((Y.shape[1], X.shape[1]))
        for (d, word), position in zip(tokens, state, strict=True):
            by_document[d, own[d][position]] += 1
            by_label[own[d][position], word] += 1
        documents = gammaln(by_document + document_priors[:, None])[Y == 1].sum()
        logs.append(documents + log_marginal(by_label, BETA))
        tables.append(by_label)
    return states, softmax(logs), np.array(tables)


def distance(seen, states, probabilities):
    """Total variation between observed and exact distributions."""
    observed = np.array([seen[state] for state in states]) / seen.total()
    return np.abs(observed - probabilities).sum() / 2


@pytest.mark.parametrize("priors", [np.full(3, 0.7), 1.5 / Y.sum(axis=1)], ids=["8", "14"])
def test_training_chains_visit_states_as_the_posterior_says(priors):
    states, probabilities, _ = training_posterior(priors)
    training = TrainingSet(csr_matrix(X), csr_matrix(Y), np.ones(3))
    sampler, seen = GibbsSampler(training, priors, BETA, key=1), Counter()
    for _ in range(20_000):
        sampler.sweep()
        seen.update(map(tuple, sampler.chains.assignments.T.tolist()))
    drawn = [state[: training.n_drawn_tokens] for state in states]
    assert distance(seen, drawn, probabilities) < 0.015


@pytest.mark.parametrize(
    ("model", "priors"),
    [
        (LabeledLDA(doc_label_prior=0.7, n_chains=11), np.full(3, 0.7)),
        (DependencyLDA(prior_strength=1.5), 1.5 / Y.sum(axis=1)),
    ],
    ids=["l-lda", "dep-lda"],
)
def test_trained_counts_are_the_posterior_mean(model, priors):
    _, probabilities, tables = training_posterior(priors)
    model.set_params(label_word_prior=BETA, n_sweeps=10_000, threshold=0.5, random_state=0)
    counts = np.tensordot(probabilities, tables, 1)
    model.fit(X, Y)
    np.testing.assert_allclose(model.word_label_counts_.toarray().T, counts, atol=0.02)
    phi = (counts + BETA) / (counts + BETA).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.components_, phi, atol=0.005)


@pytest.mark.parametrize(("n_topics", "labels"), [(2, [0, 1, 0, 2, 1]), (19, [0, 1])])
def test_topic_chain_visits_states_as_the_posterior_says(n_topics, labels):
    starts = np.array([0, 2, len(labels)])
    labels, documents = np.array(labels, np.int32), np.repeat([0, 1], np.diff(starts))
    states = list(itertools.product(range(n_topics), repeat=len(labels)))
    logs = []
    for state in states:
        by_document, by_topic = np.zeros((2, n_topics)), np.zeros((n_topics, 3))
        np.add.at(by_document, (documents, state), 1)
        np.add.at(by_topic, (state, labels), 1)
        logs.append(log_marginal(by_document, 0.3) + log_marginal(by_topic, 0.5))
    topics, seen = np.zeros(len(labels), np.int64), Counter()
    for key in range(150_000):
        sample_topics(starts, labels, 3, n_topics, 0.3, 0.5, 1, key, topics)
        seen[tuple(topics.tolist())] += 1
    assert distance(seen, states, softmax(logs)) < 0.025


@pytest.mark.parametrize("n_labels", [1, 2, 3, 9, 14])
def test_inference_reaches_the_posterior_mean_of_theta(n_labels):
    random = np.random.default_rng(n_labels)
    model = LabeledLDA(doc_label_prior=0.3, label_word_prior=0.2, threshold=0.5, random_state=0)
    model.set_params(n_test_sweeps=20_000, n_test_chains=20)
    model.fit(random.poisson(2, (n_labels, 3)) + np.eye(n_labels, 3) + 0.1, np.eye(n_labels))
    words = [0, 0, 2]
    states = np.array(list(itertools.product(range(n_labels), repeat=len(words))))
    counts = np.eye(n_labels)[states].sum(axis=1)
    logs = np.log(model.components_[states, words]).sum(axis=1) + gammaln(counts + 0.3).sum(axis=1)
    theta = softmax(logs) @ (counts + 0.3) / (len(words) + 0.3 * n_labels)
    np.testing.assert_allclose(model.transform([[2, 0, 1]])[0], theta, atol=0.003)


def stationary_theta(phi, tokens, weights, topics, strength, smoothing, topic_prior):
    """θ of Eq. (20) in the long run of Eqs. (17) to (19), from the cycle's transition matrix."""
    n_labels, n_topics, n = len(phi), len(topics), len(tokens)
    sizes = np.array([size for _, size in tokens])
    amounts = sizes * [weights[word] for word, _ in tokens]
    states = list(itertools.product(*[range(n_labels)] * n, *[range(n_topics)] * n))
    number = {state: i for i, state in enumerate(states)}

    def alpha(state):
        mix = np.bincount(state[n:], sizes, n_topics) + topic_prior
        return strength * (mix / mix.sum()) @ topics + smoothing

    def conditional(state, i):
        others = np.arange(n) != i % n
        if i < n:
            counts = np.bincount(state[:n], amounts * others, n_labels)
            return phi[:, tokens[i][0]] * (counts + alpha(state))
        return topics[:, state[i - n]] * (
            np.bincount(state[n:], sizes * others, n_topics) + topic_prior
        )

    cycle = np.eye(len(states))
    for i in range(2 * n):
        step = np.zeros_like(cycle)
        for state in states:
            odds = conditional(state, i)
            for value, odd in enumerate(odds):
                step[number[state], number[(*state[:i], value, *state[i + 1 :])]] = odd / odds.sum()
        cycle = cycle @ step
    thetas = np.array([np.bincount(s[:n], amounts, n_labels) + alpha(s) for s in states])
    return np.linalg.matrix_power(cycle, 512)[0] @ (thetas / thetas.sum(axis=1, keepdims=True))


WEIGHTED = pytest.mark.parametrize(
    ("weights", "document"),
    [([1, 1, 1], [1, 0, 1]), ([3, 1, 0.2], [1, 0, 1]), ([0.5, 4, 1], [0, 1.4, 0])],
    ids=["unit", "weighted", "partial token"],
)


@WEIGHTED
def test_weighted_inference_follows_equations_12_and_13(weights, document):
    model = LabeledLDA(weighting=weights, doc_label_prior=0.5, label_word_prior=BETA)
    model.set_params(n_test_sweeps=20_000, threshold=0.5, random_state=0).fit(X, Y)
    no_topics = np.ones((1, 3))
    theta = stationary_theta(model.components_, tokens_of(document), weights, no_topics, 0, 0.5, 1)
    np.testing.assert_allclose(model.transform([document])[0], theta, atol=0.003)


@WEIGHTED
@pytest.mark.parametrize("n_topics", [2, 9])
def test_fast_inference_follows_equations_17_to_20(weights, document, n_topics):
    model = DependencyLDA(weighting=weights, label_word_prior=BETA, threshold=0.5, random_state=0)
    model.set_params(n_topics=n_topics, n_topic_chains=2, n_test_sweeps=30_000)
    model.set_params(test_prior_strength=4, test_label_prior_sum=0.6, test_topic_prior_sum=0.9)
    model.fit(X, Y)
    sets = np.random.default_rng(0).dirichlet([0.7] * 3, (2, n_topics))
    model.topic_sets_ = sets.astype(np.float32)
    thetas = [
        stationary_theta(
            model.components_, tokens_of(document), weights, topics, 4, 0.2, 0.9 / n_topics
        )
        for topics in sets
    ]
    np.testing.assert_allclose(model.transform([document])[0], np.mean(thetas, axis=0), atol=0.003)


@pytest.mark.parametrize(
    ("model", "priors"),
    [
        (LabeledLDA(doc_label_prior=0.7), np.full(3, 0.7)),
        (DependencyLDA(prior_strength=1.5), 1.5 / Y.sum(axis=1)),
    ],
    ids=["l-lda", "dep-lda"],
)
def test_the_last_state_of_training_is_a_draw_from_the_posterior(model, priors):
    _, probabilities, tables = training_posterior(priors)
    exact = Counter()
    for table, probability in zip(tables, probabilities, strict=True):
        exact[tuple(table.ravel())] += probability
    model.set_params(estimate="last-state", label_word_prior=BETA, n_sweeps=12, threshold=0.5)
    seen = Counter()
    for seed in range(1000):
        counts = model.set_params(n_chains=1, random_state=seed).fit(X, Y).word_label_counts_
        seen[tuple(counts.toarray().T.ravel())] += 1
    assert set(seen) <= set(exact)
    assert distance(seen, list(exact), np.array(list(exact.values()))) < 0.1
    counts = model.set_params(n_chains=4003).fit(X, Y).word_label_counts_.toarray().T
    np.testing.assert_allclose(counts, np.tensordot(probabilities, tables, 1), atol=0.04)


def test_the_last_states_of_inference_are_draws_from_the_posterior():
    model = LabeledLDA(doc_label_prior=0.3, label_word_prior=BETA, threshold=0.5, random_state=0)
    model.set_params(estimate="last-state", n_test_sweeps=20, n_test_chains=20_000).fit(X, Y)
    words, exact = [0, 0, 2], Counter()
    for state in itertools.product(range(3), repeat=3):
        counts = np.bincount(state, minlength=3)
        chance = model.components_[state, words].prod() * np.exp(gammaln(counts + 0.3).sum())
        exact[tuple(counts)] += chance
    counts = model.last_states([[2, 0, 1]])[:, 0] * 3.9 - 0.3
    np.testing.assert_allclose(counts, counts.round(), atol=1e-5)
    seen = Counter(map(tuple, counts.round()))
    assert distance(seen, list(exact), np.array(list(exact.values())) / exact.total()) < 0.015


@WEIGHTED
def test_last_states_follow_equations_17_to_20(weights, document):
    model = DependencyLDA(weighting=weights, label_word_prior=BETA, threshold=0.5, random_state=0)
    model.set_params(estimate="last-state", n_topics=2, n_topic_chains=1, n_test_chains=100_000)
    model.set_params(test_prior_strength=4, test_label_prior_sum=0.6, test_topic_prior_sum=0.9)
    model.fit(X, Y)
    tokens, topics = tokens_of(document), model.topic_label_
    theta = stationary_theta(model.components_, tokens, weights, topics, 4, 0.2, 0.45)
    np.testing.assert_allclose(model.transform([document])[0], theta, atol=0.003)
