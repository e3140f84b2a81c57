"""Gibbs sampling of test documents: Eqs. (12) and (13), and (17) to (20)."""

from typing import Any, NamedTuple

import numpy as np

from cflda.models.topics.kernels.documents import (
    Documents,
    LabelPrior,
    WordTable,
    expand_rows,
    fill,
    normalise,
)
from cflda.models.topics.kernels.label_sweeps import (
    LabelLevel,
    Sweep,
    add_mixture,
    begin_labels,
    draw_label,
    end_labels,
    move_labels,
    recount,
    weigh_labels,
)
from cflda.models.topics.kernels.topic_sweeps import (
    BLOCKS,
    FEW_TOPICS,
    TOPICS_AT_ONCE,
    TopicLevel,
    draw_topic,
    end_topics,
    find_rows,
    lay_out_topics,
    move_topics,
    set_prior,
    weigh_topics,
)
from cflda.native.jit import inlined, kernel
from cflda.native.lanes import spread
from cflda.native.memory import aligned_zeros
from cflda.native.random import derive_key
from cflda.native.tiles import CHAINS


class Schedule(NamedTuple):
    """How long to sample, and what to keep."""

    n_chains: int
    n_sweeps: int
    burn_in: int  # if that is all the sweeps, θ comes from the draws of the last
    seed: int


class Tokens(NamedTuple):
    """One document's tokens. A fractional count ends in a partial token, of size below 1."""

    rows: np.ndarray  # distinct words × labels: φ
    row_starts: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray  # size × the word's weight
    ones: np.ndarray  # by label


class Sampler:
    """A trained model, laid out for sampling. Several threads may use one."""

    def __init__(self, table: WordTable, prior: LabelPrior, schedule: Schedule) -> None:
        self.table, self.prior, self.schedule = table, prior, schedule
        self.topics = lay_out_topics(prior, table.n_labels) if len(prior.by_topic) else None

    def sample(self, documents: Documents, start: int, stop: int, thetas: np.ndarray) -> None:
        """Add θ of documents `start` to `stop` to zeros.

        `thetas` is one matrix or, to keep the chains' last states apart, one for each chain.
        """
        starts, width = documents.starts[start : stop + 1], len(self.table.scale)
        wholes = np.ceil(documents.counts[starts[0] : starts[-1]]).astype(np.int64)
        most = int(np.diff(np.append(0, wholes.cumsum())[starts - starts[0]]).max())
        rows = aligned_zeros(int(np.diff(starts).max()) + 1, width)
        ones = np.ones(width, np.float32)
        tokens = Tokens(rows, np.zeros(most, np.int64), _floats(most), _floats(most), ones)
        labels = LabelLevel(
            n_labels=self.table.n_labels,
            floor=self.prior.smoothing,
            in_masses=_integers(most * CHAINS),
            in_tiles=_integers(most * CHAINS),
            alpha=_floats(width * CHAINS),
            tiles=_floats(width * CHAINS),
            masses=_floats(width * CHAINS),
            shares=_floats(CHAINS),
            expected=_floats(width),
            sums=_floats(width * CHAINS),
            starts=_integers(2 * CHAINS),
        )
        labels.alpha[:] = self.prior.smoothing
        upper = None
        if topics := self.topics:
            upper = TopicLevel(
                prior=self.prior.topic_prior,
                sets=_integers(CHAINS),
                first_rows=_integers(CHAINS),
                in_counts=_integers(most * CHAINS),
                counts=_floats(topics.width * CHAINS + TOPICS_AT_ONCE),
                lanes=_floats(topics.width * CHAINS),
                in_lanes=_integers(most * CHAINS),
                sums=_floats(max(topics.width, 2 * BLOCKS) * CHAINS),
                starts=_integers(2 * CHAINS),
                rows=_integers(CHAINS),
                in_sums=np.arange(CHAINS, dtype=np.uint32) * BLOCKS,
                used=_integers(topics.n_topics),
                amounts=_floats(topics.n_topics),
            )
        model = (self.table, self.topics, self.prior.strength, self.schedule)
        _sample(documents, start, stop, *model, tokens, labels, upper, thetas)


def _floats(size: int) -> np.ndarray:
    return aligned_zeros(1, size)[0]


def _integers(size: int) -> np.ndarray:
    return _floats(size).view(np.uint32)


@kernel(_nrt=False)
def _sample(
    documents: Documents,
    start: int,
    stop: int,
    table: WordTable,
    topics: Any,
    strength: float,
    schedule: Schedule,
    tokens: Tokens,
    labels: LabelLevel,
    upper: TopicLevel | None,
    thetas: np.ndarray,
) -> None:
    """θ is averaged over the chains and the sweeps after burn-in. L-LDA has no topics.

    The average is of each token's conditional probabilities rather than of its draws. Both have
    the same expectation, and the first has far less variance.
    """
    n_chains, n_sweeps, burn_in, seed = schedule
    n_labels = table.n_labels
    for d in range(start, stop):
        expand_rows(documents, d, table, tokens.rows)
        n_tokens, length, key = _read_tokens(documents, d, seed, tokens)
        for first_chain in range(0, n_chains, CHAINS):
            for chain in range(CHAINS):
                labels.shares[chain] = first_chain + chain < n_chains
            if upper is not None:
                for chain in range(CHAINS):
                    upper.sets[chain] = (first_chain + chain) % topics.n_sets
                    upper.first_rows[chain] = upper.sets[chain] * n_labels * topics.width
                fill(upper.counts, 0.0)
                fill(upper.lanes, 0.0 if topics.n_topics <= FEW_TOPICS else upper.prior)
            # Each turn finishes the sweep before it, so there is one more turn than sweeps.
            for sweep in range(n_sweeps + 1):
                if upper is not None:
                    mass = (length if sweep else 0.0) + topics.n_topics * upper.prior
                    set_prior(upper, topics, strength / mass, labels.floor, labels.alpha)
                if sweep > burn_in:
                    add_mixture(labels.alpha, labels.shares, tokens.ones, 0, labels.expected)
                    for c in range(n_labels):
                        thetas[0, d, c] += labels.expected[c]
                    fill(labels.expected, 0.0)
                if sweep == n_sweeps:
                    break
                recount(labels, tokens.weights, n_tokens if sweep else 0)
                key = derive_key(key, 0)
                turn = Sweep(n_tokens, sweep > 0, sweep >= burn_in, key)
                if upper is None:
                    _sweep_labels(labels, tokens, turn)
                else:
                    key = derive_key(key, 0)
                    above = Sweep(n_tokens, sweep > 0, False, key)
                    _sweep_both(labels, upper, topics, tokens, turn, above)
            if burn_in >= n_sweeps:
                recount(labels, tokens.weights, n_tokens)
                for chain in range(min(n_chains - first_chain, CHAINS)):
                    apart = (first_chain + chain) % len(thetas)
                    for c in range(n_labels):
                        thetas[apart, d, c] += labels.masses[c * CHAINS + chain]
        for apart in range(len(thetas)):
            normalise(thetas[apart], d)


@inlined(always=False)
def _sweep_labels(labels: LabelLevel, tokens: Tokens, sweep: Sweep) -> None:
    """Eq. (12)."""
    rows = tokens.rows[0]  # read as if flat
    begin_labels(labels)
    for n in range(sweep.n_tokens):
        move_labels(labels, tokens.weights, n, sweep)
        norm = weigh_labels(labels, rows, tokens.row_starts[n])
        draw_label(labels, rows, tokens.row_starts[n], tokens.weights[n], n, norm, sweep)
    end_labels(labels)


@inlined(always=False)
def _sweep_both(
    labels: LabelLevel, upper: TopicLevel, topics: Any, tokens: Tokens, sweep: Sweep, above: Sweep
) -> None:
    """Eqs. (17) and (18). A token's topic needs only that token's label, so it may follow at once.

    Each step waits for the one before it, and the other level's step fills that time. Many topics
    wait for all the labels: the two levels wouldn't fit in the fastest cache together.
    """
    rows, n_tokens = tokens.rows[0], sweep.n_tokens
    begin_labels(labels)
    norm = topic_norm = spread(0.0, CHAINS)
    lag = 1 if topics.n_topics <= FEW_TOPICS else n_tokens
    for n in range(n_tokens + lag):
        if n < n_tokens:
            move_labels(labels, tokens.weights, n, sweep)
        if n >= lag:
            find_rows(upper, topics, labels.in_masses, n - lag)
            move_topics(upper, topics, tokens.sizes, n - lag, above)
        if n < n_tokens:
            norm = weigh_labels(labels, rows, tokens.row_starts[n])
        if n >= lag:
            topic_norm = weigh_topics(upper, topics)
        if n < n_tokens:
            draw_label(labels, rows, tokens.row_starts[n], tokens.weights[n], n, norm, sweep)
        if n >= lag:
            draw_topic(upper, topics, n - lag, topic_norm, above)
    move_topics(upper, topics, tokens.sizes, n_tokens, above)
    end_labels(labels)
    end_topics(upper, topics)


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
            tokens.row_starts[n] = (entry - documents.starts[d]) * tokens.rows.shape[1]
            tokens.sizes[n] = min(count - repeat, 1.0)
            tokens.weights[n] = tokens.sizes[n] * documents.weights[word]
            n += 1
    return n, length, key
