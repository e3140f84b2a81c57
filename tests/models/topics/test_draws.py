"""Inference against a plain NumPy sampler that is given the same random numbers.

The sizes lie on both sides of each place where the kernels change their way or pad a vector.
"""

import numba
import numpy as np
import pytest
from support.corpora import tokens_of

from cflda import DependencyLDA, LabeledLDA
from cflda.models.topics.kernels import label_sweeps
from cflda.native import lanes
from cflda.native.random import derive_key, uniform

DOCUMENT = [2, 0, 1, 1.5, 0, 1]
WEIGHTS = [1, 2, 0.5, 3, 1, 0.01]
SWEEPS, CHAINS = 4, 5


@numba.njit
def uniforms(key, token):
    out = np.empty(16, np.float32)
    lanes.store(out, 0, uniform(key, 16 * token, lanes.spread(0, 16)))
    return out


def plain_chain(model, chain):
    """θ from the conditionals of the later sweeps, and θ from the last state."""
    words, sizes = map(np.array, zip(*tokens_of(DOCUMENT), strict=True))
    amounts, phi = sizes * model.word_weights_[words], model.components_
    n_labels, key = len(phi), model.seed_
    for word in np.flatnonzero(DOCUMENT):
        key = derive_key(derive_key(key, word), int(np.ceil(DOCUMENT[word])))
    has_topics = isinstance(model, DependencyLDA)
    topics = model.topic_sets_[chain % 2] if has_topics else np.zeros((1, n_labels))
    topics = topics[np.argsort(np.arange(len(topics)) % 8, kind="stable")]
    # Unplaced tokens stand in a last bin, which is cut off.
    z, upper = np.full(len(words), n_labels), np.full(len(words), len(topics))

    def counts(state, by, size):
        return np.bincount(state, by, size + 1)[:size]

    def alpha():
        mix = counts(upper, sizes, len(topics)) + 2 / len(topics)
        return 5 * (mix / mix.sum()) @ topics + 1 / n_labels

    def draw(odds, n):
        return np.searchsorted(odds.cumsum(), uniforms(key, n)[chain] * odds.sum())

    averaged = np.zeros(n_labels)
    for sweep in range(SWEEPS):
        key, prior, expected = derive_key(key, 0), alpha(), np.zeros(n_labels)
        for n, word in enumerate(words):
            z[n] = n_labels
            odds = phi[:, word] * (counts(z, amounts, n_labels) + prior)
            z[n] = draw(odds, n)
            expected += amounts[n] * odds / odds.sum()
        if has_topics:
            key = derive_key(key, 0)
            for n in range(len(words)):
                upper[n] = len(topics)
                mix = counts(upper, sizes, len(topics)) + 2 / len(topics)
                upper[n] = draw(topics[:, z[n]] * mix, n)
        if sweep >= SWEEPS // 2:
            averaged += expected + alpha()
    last = counts(z, amounts, n_labels) + alpha()
    return averaged / averaged.sum(), last / last.sum()


@pytest.mark.parametrize(
    ("n_labels", "n_topics"),
    [(c, 0) for c in (2, 7, 48, 49, 64, 161)]
    + [(3, 1), (9, 4), (5, 5), (26, 20), (33, 48), (6, 49), (53, 128), (70, 129), (159, 300)],
)
def test_each_draw_is_that_of_a_running_sum(n_labels, n_topics):
    random = np.random.default_rng(n_labels)
    model = LabeledLDA(doc_label_prior=1 / n_labels)
    if n_topics:
        model = DependencyLDA(n_topics=n_topics, test_prior_strength=5, test_topic_prior_sum=2)
    model.set_params(weighting=WEIGHTS, threshold=0.5, random_state=0)
    model.set_params(n_test_sweeps=SWEEPS, n_test_chains=CHAINS)
    model.fit(random.poisson(2, (n_labels, 6)) + 0.5, np.eye(n_labels))
    if n_topics:
        model.topic_sets_ = random.dirichlet([0.5] * n_labels, (2, n_topics)).astype(np.float32)
    averaged, last = zip(*(plain_chain(model, chain) for chain in range(CHAINS)), strict=True)
    # A longer document first leaves its state behind, which must not matter.
    X = [[9, 4, 0, 3, 5, 1], DOCUMENT]
    np.testing.assert_allclose(model.transform(X)[1], np.mean(averaged, axis=0), atol=1e-6)
    np.testing.assert_allclose(model.last_states(X)[:, 1], last, atol=1e-6)
    for n in (1, 4):
        model.set_params(estimate="last-state", n_test_chains=n)
        np.testing.assert_allclose(model.transform(X)[1], np.mean(last[:n], axis=0), atol=1e-6)


@pytest.mark.parametrize("kept", [False, True])
def test_a_draw_within_rounding_of_a_boundary_is_that_of_one_running_sum(kept):
    """Stored models were scored by that sum, and another order of adding would move some draws."""
    n_labels, width, random = 26, 32, np.random.default_rng(0)
    phi = np.pad(random.random(n_labels, np.float32), (0, width - n_labels))
    for key in range(100):
        # Powers of two keep the products exact, so that it doesn't matter whether they are fused.
        masses = np.ones((width, 16), np.float32) * 2.0 ** random.integers(-3, 3, (width, 1))
        masses, share, edge = masses.astype(np.float32), uniforms(key, 0), random.integers(1, 25)
        odds = masses[:, 0] * phi
        # The first chain's target falls on the edge before that label.
        phi[edge:] *= odds[:edge].sum() * (1 / share[0] - 1) / odds[edge:].sum()
        odds = masses[:, 0] * phi
        norm = odds.reshape(-1, 4).cumsum(axis=1)[:, -1].cumsum()[-1]
        expected = [(np.append(-norm * each, odds).cumsum()[1:] < 0).sum() for each in share]
        assert drawn_once(n_labels, masses.ravel(), phi, key, kept).tolist() == expected
        phi[:n_labels] = random.random(n_labels, np.float32)


@numba.njit
def drawn_once(n_labels, masses, phi, key, kept):
    def space():
        return np.zeros(len(masses), np.float32)

    places, starts = np.zeros(16, np.uint32), np.zeros(32, np.uint32)
    arrays = space(), space(), masses, space(), space(), space()
    level = label_sweeps.LabelLevel(n_labels, 0.0, places, places.copy(), *arrays, starts)
    norm = label_sweeps.weigh_labels(level, phi, 0)
    label_sweeps.draw_label(level, phi, 0, 1.0, 0, norm, label_sweeps.Sweep(1, False, kept, key))
    return places // 16
