"""Deterministic inference: Eqs. (12) and (17) to (20), with expected counts in place of draws."""

import numpy as np

from cflda.kernels.documents import (
    Documents,
    LabelPrior,
    WordTable,
    aligned_zeros,
    expand_rows,
    fill,
    most_words,
    normalise,
)
from cflda.kernels.jit import inlined, kernel
from cflda.kernels.lanes import WIDTH, load, maximum, multiply_add, spread, store, total
from cflda.kernels.mixture import TILE, share_out


@kernel()
def expect_documents(
    documents: Documents,
    start: int,
    stop: int,
    table: WordTable,
    prior: LabelPrior,
    n_sweeps: int,
    theta: np.ndarray,
) -> None:
    """Write θ of documents `start` to `stop`.

    Each word holds a distribution over the labels. With several sets of topics, each set has its
    own θ′, and the document's prior is the mean of theirs.
    """
    n_labels, width = table.n_labels, len(table.scale)
    n_sets, _, topic_width = prior.by_label.shape
    most = most_words(documents, start, stop)
    rows, beliefs = aligned_zeros(most, width), aligned_zeros(most, width)
    vectors = aligned_zeros(4, width)
    alpha, weighted, unweighted = vectors[0], vectors[1], vectors[2]
    first_alpha, ratios = vectors[3], aligned_zeros(1, TILE)[0]
    topic_mass = aligned_zeros(n_sets, topic_width)  # N_d,t + α′
    shares = aligned_zeros(1, topic_width)[0]

    fill(topic_mass, prior.topic_prior)
    _update_prior(prior, unweighted, 0.0, topic_mass, ratios, shares, first_alpha)
    for d in range(start, stop):
        n_words = expand_rows(documents, d, table, rows)
        fill(beliefs[:n_words], 0.0)
        fill(weighted, 0.0)
        fill(topic_mass, prior.topic_prior)
        length = 0.0
        for entry in range(documents.starts[d], documents.starts[d + 1]):
            length += documents.counts[entry]
        for c in range(width):
            alpha[c] = first_alpha[c]
        for _ in range(n_sweeps):
            _sweep_words(documents, d, rows, alpha, beliefs, weighted, unweighted)
            if n_sets:
                _update_prior(prior, unweighted, length, topic_mass, ratios, shares, alpha)
        for c in range(n_labels):
            theta[d, c] = weighted[c] + alpha[c]
        normalise(theta, d)


@inlined()
def _sweep_words(
    documents: Documents,
    d: int,
    rows: np.ndarray,
    alpha: np.ndarray,
    beliefs: np.ndarray,
    weighted: np.ndarray,
    unweighted: np.ndarray,
) -> None:
    """Eq. (17) for all words at once, each leaving out one token of its own.

    No word waits for the one before it, so the CPU overlaps them.
    """
    first, width = documents.starts[d], rows.shape[1]
    n_words = documents.starts[d + 1] - first
    for i in range(n_words):
        count = documents.counts[first + i]
        own = min(count, np.float32(1)) * documents.weights[documents.words[first + i]]
        sums = spread(0.0, WIDTH)
        for c in range(0, width, WIDTH):
            at = i * width + c
            others = multiply_add(load(beliefs, at, WIDTH), -own, load(weighted, c, WIDTH))
            belief = load(rows, at, WIDTH) * (maximum(others, 0.0) + load(alpha, c, WIDTH))
            store(beliefs, at, belief)
            sums += belief
        inverse = np.float32(1) / total(sums)
        for c in range(0, width, WIDTH):
            store(beliefs, i * width + c, load(beliefs, i * width + c, WIDTH) * inverse)
    fill(weighted, 0.0)
    fill(unweighted, 0.0)
    for i in range(n_words):
        count = documents.counts[first + i]
        amount = count * documents.weights[documents.words[first + i]]
        for c in range(0, width, WIDTH):
            belief = load(beliefs, i * width + c, WIDTH)
            store(weighted, c, multiply_add(belief, amount, load(weighted, c, WIDTH)))
            store(unweighted, c, multiply_add(belief, count, load(unweighted, c, WIDTH)))


@inlined()
def _update_prior(
    prior: LabelPrior,
    label_counts: np.ndarray,
    length: float,
    topic_mass: np.ndarray,
    ratios: np.ndarray,
    shares: np.ndarray,
    alpha: np.ndarray,
) -> None:
    """Eq. (18) on the expected label tokens, then Eq. (19)."""
    n_sets, n_labels, topic_width = prior.by_label.shape
    n_topics = prior.by_topic.shape[1]
    fill(alpha, prior.smoothing)
    for topic_set in range(n_sets):
        topics, mass = prior.by_label[topic_set], topic_mass[topic_set]
        share_out(topics, n_labels, label_counts, mass, ratios, shares)
        for t in range(0, topic_width, WIDTH):
            share = load(shares, t, WIDTH)
            store(mass, t, multiply_add(load(mass, t, WIDTH), share, prior.topic_prior))
        scale = np.float32(prior.strength / (n_sets * (length + n_topics * prior.topic_prior)))
        for c in range(n_labels):
            dot = spread(0.0, WIDTH)
            for t in range(0, topic_width, WIDTH):
                topic = load(topics, c * topic_width + t, WIDTH)
                dot = multiply_add(topic, load(mass, t, WIDTH), dot)
            alpha[c] += scale * total(dot)
