"""Gibbs sampling of test documents: Eqs. (12) and (13), and (17) to (20)."""

from typing import Any, NamedTuple

import numpy as np

from cflda.kernels.categorical import TEST_CHAINS, accumulate_rows, draw_from_rows, draw_in_chains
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
from cflda.kernels.lanes import (
    WIDTH,
    fold,
    lane_numbers,
    load,
    multiply_add,
    spread,
    store,
    total,
    where,
)
from cflda.kernels.random import derive_key, uniform


class Tokens(NamedTuple):
    """One document's tokens. A fractional count ends in a partial token, of size below 1."""

    row: np.ndarray
    size: np.ndarray
    weight: np.ndarray  # size × the word's weight
    label: np.ndarray  # tokens × chains: z, which is also c′
    topic: np.ndarray  # tokens × chains: z′


class UpperLevel(NamedTuple):
    """The chains' state in Eqs. (18) and (19), and their working space."""

    counts: np.ndarray  # chains × topics: N_d,t
    sets: np.ndarray  # each chain's set of topics
    topic_sums: np.ndarray  # sets × labels
    mixture: np.ndarray
    row_starts: np.ndarray
    cumulative: np.ndarray
    targets: np.ndarray
    scratch: np.ndarray


@kernel()
def sample_documents(
    documents: Documents,
    start: int,
    stop: int,
    table: WordTable,
    prior: LabelPrior,
    n_chains: int,
    n_sweeps: int,
    burn_in: int,
    seed: int,
    theta: np.ndarray,
) -> None:
    """Write θ of documents `start` to `stop`, averaged over chains and the sweeps after burn-in.

    The average is of each token's conditional probabilities rather than of its draws. Both have
    the same expectation, and the first has far less variance.
    """
    n_labels, width = table.n_labels, len(table.scale)
    n_sets = len(prior.by_topic)
    tokens = _allocate_tokens(documents, start, stop)
    rows = aligned_zeros(most_words(documents, start, stop), width)
    alpha = aligned_zeros(width, TEST_CHAINS)
    mass = aligned_zeros(width, TEST_CHAINS)  # SN_d,c + α_d,c
    expected = aligned_zeros(width, WIDTH)
    upper = _allocate_upper_level(prior)
    fill(alpha, prior.smoothing)

    for d in range(start, stop):
        expand_rows(documents, d, table, rows)
        n_tokens, length, key = _read_tokens(documents, d, seed, tokens)
        for c in range(n_labels):
            theta[d, c] = 0.0
        for first_chain in range(0, n_chains, TEST_CHAINS):
            live = lane_numbers(spread(0, TEST_CHAINS)) < n_chains - first_chain
            shares = where(live, spread(1.0, TEST_CHAINS), 0.0)  # of each lane in the average
            if n_sets:
                for chain in range(TEST_CHAINS):
                    upper.sets[chain] = (first_chain + chain) % n_sets
                fill(upper.counts, 0.0)
                _set_prior(prior, upper, 0.0, alpha)
            for sweep in range(n_sweeps):
                key = derive_key(key, 0)
                placed, kept = sweep > 0, sweep >= burn_in
                _recount(tokens, n_tokens if placed else 0, alpha, mass)
                if kept:
                    fill(expected, 0.0)
                _sweep_labels(
                    tokens,
                    n_tokens,
                    rows,
                    n_labels,
                    prior,
                    placed,
                    kept,
                    shares,
                    key,
                    mass,
                    expected,
                )
                if n_sets:
                    key = derive_key(key, 0)
                    _sweep_topics(tokens, n_tokens, prior, placed, key, upper)
                    _set_prior(prior, upper, length, alpha)
                if kept:
                    _add_sample(expected, alpha, shares, theta[d])
        normalise(theta, d)


@inlined()
def _sweep_labels(
    tokens: Tokens,
    n_tokens: int,
    rows: np.ndarray,
    n_labels: int,
    prior: LabelPrior,
    placed: bool,
    kept: bool,
    shares: Any,
    key: int,
    mass: np.ndarray,
    expected: np.ndarray,
) -> None:
    """Eqs. (12) and (17). The first sweep places each token given those before it."""
    floor = np.float32(prior.smoothing)
    for n in range(n_tokens):
        weight = tokens.weight[n]
        if placed:
            for chain in range(TEST_CHAINS):
                old = tokens.label[n, chain]
                mass[old, chain] = max(mass[old, chain] - weight, floor)
        uniforms = uniform(key, n * TEST_CHAINS, spread(0, TEST_CHAINS))
        row, weights = tokens.row[n], shares * weight
        # A constant `kept` gives each of the two its own loop.
        if kept:
            drawn = draw_in_chains(rows, row, mass, n_labels, uniforms, True, weights, expected)
        else:
            drawn = draw_in_chains(rows, row, mass, n_labels, uniforms, False, weights, expected)
        store(tokens.label, n * TEST_CHAINS, where(drawn < n_labels, drawn, n_labels - 1))
        for chain in range(TEST_CHAINS):
            mass[tokens.label[n, chain], chain] += weight


@inlined()
def _sweep_topics(
    tokens: Tokens,
    n_tokens: int,
    prior: LabelPrior,
    placed: bool,
    key: int,
    upper: UpperLevel,
) -> None:
    """Eq. (18), with one label token for each word token, whatever the word's weight."""
    _, n_rows, width = prior.by_label.shape
    n_topics, counts = prior.by_topic.shape[1], upper.counts
    for n in range(n_tokens):
        size = tokens.size[n]
        if placed:
            for chain in range(TEST_CHAINS):
                old = tokens.topic[n, chain]
                counts[chain, old] = max(counts[chain, old] - size, np.float32(0))
        for chain in range(TEST_CHAINS):
            upper.row_starts[chain] = (upper.sets[chain] * n_rows + tokens.label[n, chain]) * width
        accumulate_rows(
            prior.by_label, upper.row_starts, counts, prior.topic_prior, upper.cumulative
        )
        store(upper.targets, 0, uniform(key, n * TEST_CHAINS, spread(0, TEST_CHAINS)))
        draw_from_rows(upper.cumulative, n_topics, upper.targets, upper.scratch, tokens.topic[n])
        for chain in range(TEST_CHAINS):
            counts[chain, tokens.topic[n, chain]] += size


@inlined()
def _set_prior(prior: LabelPrior, upper: UpperLevel, length: float, alpha: np.ndarray) -> None:
    """Eq. (19). The part of θ′ that α′ gives is in `topic_sums`, so unused topics are skipped."""
    _, n_topics, width = prior.by_topic.shape
    topic_sums, counts, mixture = upper.topic_sums, upper.counts, upper.mixture
    scale = np.float32(prior.strength / (length + n_topics * prior.topic_prior))
    smoothing = np.float32(prior.smoothing)
    for chain in range(TEST_CHAINS):
        topic_set = upper.sets[chain]
        for c in range(0, width, WIDTH):
            store(mixture, c, load(topic_sums, topic_set * width + c, WIDTH) * prior.topic_prior)
        for t in range(n_topics):
            count = counts[chain, t]
            if count > 0:
                row = (topic_set * n_topics + t) * width
                for c in range(0, width, WIDTH):
                    topic = load(prior.by_topic, row + c, WIDTH)
                    store(mixture, c, multiply_add(topic, count, load(mixture, c, WIDTH)))
        for c in range(width):
            alpha[c, chain] = mixture[c] * scale + smoothing


@inlined()
def _recount(tokens: Tokens, n_tokens: int, alpha: np.ndarray, mass: np.ndarray) -> None:
    """Count afresh before each sweep, so that rounding errors don't build up."""
    for at in range(0, mass.size, WIDTH):
        store(mass, at, load(alpha, at, WIDTH))
    for n in range(n_tokens):
        weight = tokens.weight[n]
        for chain in range(TEST_CHAINS):
            mass[tokens.label[n, chain], chain] += weight


@inlined()
def _add_sample(expected: np.ndarray, alpha: np.ndarray, shares: Any, theta: np.ndarray) -> None:
    """The numerator of Eqs. (13) and (20), summed over the chains that were asked for."""
    for c in range(len(theta)):
        priors = fold(load(alpha, c * TEST_CHAINS, TEST_CHAINS) * shares)
        theta[c] += total(load(expected, c * WIDTH, WIDTH) + priors)


@inlined()
def _read_tokens(documents: Documents, d: int, key: int, tokens: Tokens) -> tuple[int, float, int]:
    """Lay out the tokens. Return their number, their total size, and a key made from the words."""
    n, length = 0, 0.0
    for entry in range(documents.starts[d], documents.starts[d + 1]):
        word, count = documents.words[entry], documents.counts[entry]
        whole = int(np.ceil(count))
        key = derive_key(derive_key(key, np.int64(word)), whole)
        length += count
        for repeat in range(whole):
            tokens.row[n] = entry - documents.starts[d]
            tokens.size[n] = min(count - repeat, 1.0)
            tokens.weight[n] = tokens.size[n] * documents.weights[word]
            n += 1
    return n, length, key


@kernel()
def _allocate_tokens(documents: Documents, start: int, stop: int) -> Tokens:
    most = 0
    for d in range(start, stop):
        n_tokens = 0
        for entry in range(documents.starts[d], documents.starts[d + 1]):
            n_tokens += int(np.ceil(documents.counts[entry]))
        most = max(most, n_tokens)
    return Tokens(
        np.empty(most, np.uint32),
        np.empty(most, np.float32),
        np.empty(most, np.float32),
        np.empty((most, TEST_CHAINS), np.uint32),
        np.empty((most, TEST_CHAINS), np.uint32),
    )


@kernel()
def _allocate_upper_level(prior: LabelPrior) -> UpperLevel:
    n_sets, n_topics, width = prior.by_topic.shape
    topic_sums = aligned_zeros(n_sets, width)
    for topic_set in range(n_sets):
        for t in range(n_topics):
            for c in range(width):
                topic_sums[topic_set, c] += prior.by_topic[topic_set, t, c]
    return UpperLevel(
        aligned_zeros(TEST_CHAINS, prior.by_label.shape[2]),
        np.zeros(TEST_CHAINS, np.int64),
        topic_sums,
        aligned_zeros(1, width)[0],
        np.zeros(TEST_CHAINS, np.int64),
        aligned_zeros(TEST_CHAINS, prior.by_label.shape[2]),
        aligned_zeros(1, TEST_CHAINS)[0],
        aligned_zeros(TEST_CHAINS, WIDTH),
    )
