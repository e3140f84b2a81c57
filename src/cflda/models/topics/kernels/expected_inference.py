"""Deterministic inference: Eqs. (12) and (17) to (20), with expected counts in place of draws."""

from typing import NamedTuple

import numpy as np

from cflda.models.topics.kernels.documents import (
    Documents,
    LabelPrior,
    WordTable,
    expand_rows,
    fill,
    most_words,
    normalise,
)
from cflda.models.topics.kernels.mixture import add_rows, dot_rows, set_ratios
from cflda.native.jit import inlined, keep_loops_rolled, kernel
from cflda.native.lanes import WIDTH, load, maximum, multiply_add, spread, store, total
from cflda.native.memory import aligned_zeros


class UpperLevel(NamedTuple):
    """A document's state in Eqs. (18) and (19), for each set of topics, and working space."""

    mass: np.ndarray  # sets × topics: N_d,t + α′
    mixtures: np.ndarray  # sets × labels: the topics, mixed by their mass
    ratios: np.ndarray
    shares: np.ndarray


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
    keep_loops_rolled()
    n_labels, width = table.n_labels, len(table.scale)
    n_sets, _, topic_width = prior.by_label.shape
    most = most_words(documents, start, stop)
    rows, beliefs = aligned_zeros(most, width), aligned_zeros(most, width)
    inverses, vectors = np.empty(most, np.float32), aligned_zeros(4, width)
    alpha, weighted, unweighted = vectors[0], vectors[1], vectors[2]
    upper = UpperLevel(
        aligned_zeros(n_sets, topic_width),
        aligned_zeros(n_sets, width),
        vectors[3],
        aligned_zeros(1, topic_width)[0],
    )

    for d in range(start, stop):
        n_words = expand_rows(documents, d, table, rows)
        fill(beliefs[:n_words], 0.0)
        fill(weighted, 0.0)
        fill(upper.mass, prior.topic_prior)
        _set_prior(prior, upper, 0.0, alpha)
        length = 0.0
        for entry in range(documents.starts[d], documents.starts[d + 1]):
            length += documents.counts[entry]
        for _ in range(n_sweeps):
            _weigh_words(documents, d, rows, alpha, weighted, beliefs, inverses)
            _count_words(documents, d, inverses, beliefs, weighted, unweighted)
            if n_sets:
                _sweep_topics(prior, unweighted, upper)
                _set_prior(prior, upper, length, alpha)
        for c in range(n_labels):
            theta[d, c] = weighted[c] + alpha[c]
        normalise(theta, d)


@inlined()
def _weigh_words(
    documents: Documents,
    d: int,
    rows: np.ndarray,
    alpha: np.ndarray,
    weighted: np.ndarray,
    beliefs: np.ndarray,
    inverses: np.ndarray,
) -> None:
    """Eq. (17) for all words at once, each leaving out one token of its own.

    No word waits for the one before it, so the CPU overlaps them.
    """
    keep_loops_rolled()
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
        inverses[i] = np.float32(1) / total(sums)


@inlined()
def _count_words(
    documents: Documents,
    d: int,
    inverses: np.ndarray,
    beliefs: np.ndarray,
    weighted: np.ndarray,
    unweighted: np.ndarray,
) -> None:
    """Normalise the beliefs, and add them up with and without the words' weights."""
    keep_loops_rolled()
    first, width = documents.starts[d], beliefs.shape[1]
    fill(weighted, 0.0)
    fill(unweighted, 0.0)
    for i in range(documents.starts[d + 1] - first):
        count, inverse = documents.counts[first + i], inverses[i]
        amount = count * documents.weights[documents.words[first + i]]
        for c in range(0, width, WIDTH):
            belief = load(beliefs, i * width + c, WIDTH) * inverse
            store(beliefs, i * width + c, belief)
            store(weighted, c, multiply_add(belief, amount, load(weighted, c, WIDTH)))
            store(unweighted, c, multiply_add(belief, count, load(unweighted, c, WIDTH)))


@inlined()
def _sweep_topics(prior: LabelPrior, label_counts: np.ndarray, upper: UpperLevel) -> None:
    """Eq. (18) on the expected label tokens. Its normalisers are the mixtures of Eq. (19)."""
    n_sets, width, topic_width = prior.by_label.shape
    for topic_set in range(n_sets):
        topics, mass = prior.by_label[topic_set], upper.mass[topic_set]
        fill(upper.shares, 0.0)
        for c in range(0, width, WIDTH):
            set_ratios(label_counts, c, load(upper.mixtures[topic_set], c, WIDTH), upper.ratios)
        for c in range(0, width, WIDTH):
            add_rows(topics, c, upper.ratios, upper.shares)
        for t in range(0, topic_width, WIDTH):
            share = load(upper.shares, t, WIDTH)
            store(mass, t, multiply_add(load(mass, t, WIDTH), share, prior.topic_prior))


@inlined()
def _set_prior(prior: LabelPrior, upper: UpperLevel, length: float, alpha: np.ndarray) -> None:
    """Eq. (19), for a document with `length` tokens in `upper.mass`."""
    n_sets, n_topics, width = prior.by_topic.shape
    fill(alpha, prior.smoothing)
    for topic_set in range(n_sets):
        scale = np.float32(prior.strength / (n_sets * (length + n_topics * prior.topic_prior)))
        for c in range(0, width, WIDTH):
            mixture = dot_rows(prior.by_label[topic_set], c, upper.mass[topic_set])
            store(upper.mixtures[topic_set], c, mixture)
            store(alpha, c, load(alpha, c, WIDTH) + mixture * scale)
