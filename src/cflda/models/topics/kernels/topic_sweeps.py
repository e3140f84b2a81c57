"""A sweep over a test document's topics z′ in sixteen chains, and its prior: Eqs. (18) and (19).

There is one label token for each word token, whatever the word's weight. As with the labels, the
two sweeps draw the same topics and differ in cost alone.
"""

from typing import Any, NamedTuple

import numpy as np

from cflda.models.topics.kernels.documents import LabelPrior
from cflda.models.topics.kernels.label_sweeps import Sweep
from cflda.native.bits import lowest_one
from cflda.native.jit import inlined
from cflda.native.lanes import (
    WIDTH,
    as_bits,
    join,
    lane_numbers,
    load,
    minimum,
    multiply_add,
    padded,
    sign_bits,
    spread,
    store,
)
from cflda.native.memory import aligned_zeros
from cflda.native.random import uniform
from cflda.native.tiles import CHAINS, add_at, columns, fetch, find_blocks, pass_over

# Up to here, passes over all topics cost less than looking into a block.
FEW_TOPICS = 48
BLOCKS = 16
FOUR_CHAINS = 4 * BLOCKS
# The labels of Eq. (19) that are summed at once, and the topics that are searched at once.
LABELS_AT_ONCE = 4 * WIDTH
TOPICS_AT_ONCE = 32


class Topics(NamedTuple):
    """Eq. (16), laid out for the sweeps. The arrays are flat, and padded with zeros.

    Many topics are cut into sixteen blocks of `depth`. *Across* is the order that has the blocks'
    first topics side by side, then their second ones, and so on, so that lanes sum blocks.
    """

    n_sets: int
    n_topics: int
    depth: int
    width: int  # of a row of topics
    label_width: int
    by_label: np.ndarray  # sets × labels × topics
    by_label_across: np.ndarray
    by_topic: np.ndarray  # sets × topics × labels
    sums: np.ndarray  # sets × labels: over the topics


class TopicLevel(NamedTuple):
    """The chains' state in Eq. (18), and working space. All are flat."""

    prior: float  # α′ of one topic
    sets: np.ndarray  # uint32, by chain: its set of topics
    first_rows: np.ndarray  # uint32, by chain: where its set starts in `by_label`
    drawn: np.ndarray  # uint32 tokens × chains: z′
    counts: np.ndarray  # chains × topics: N_d,t
    lanes: np.ndarray  # few: N_d,t as topics × chains; many: N_d,t + α′ as depth × chains × blocks
    places: np.ndarray  # uint32 tokens × chains: with many, where z′ is in `lanes`
    sums: np.ndarray  # topics × chains, or twice blocks × chains
    starts: np.ndarray  # uint32 3 × chains
    used: np.ndarray  # uint32: where the rows of a chain's topics start
    amounts: np.ndarray  # their counts


def lay_out_topics(prior: LabelPrior, n_labels: int) -> Topics:
    """Topics are renumbered in the order 0, 8, 16, …, 1, 9, …, which a seed's draws depend on."""
    n_sets, n_topics, _ = prior.by_topic.shape
    order = np.argsort(np.arange(n_topics) % WIDTH, kind="stable")
    sets = prior.by_topic[:, order, :n_labels]
    depth = padded(n_topics, BLOCKS) // BLOCKS
    width = depth * BLOCKS
    label_width = padded(n_labels, LABELS_AT_ONCE)
    blocks, steps = np.divmod(np.arange(n_topics), depth)

    def flat(values: np.ndarray, length: int, places: Any) -> np.ndarray:
        rows = values.reshape(-1, values.shape[2])
        # The last row is spare: a block is fetched eight topics at a time, and so past its end.
        result = aligned_zeros(len(rows) + 1, length)
        result[:-1, places] = rows
        return result.ravel()

    by_label = sets.transpose(0, 2, 1)
    return Topics(
        n_sets,
        n_topics,
        depth,
        width,
        label_width,
        flat(by_label, width, slice(n_topics)),
        flat(by_label, width, steps * BLOCKS + blocks),
        flat(sets, label_width, slice(n_labels)),
        flat(sets.sum(axis=1, keepdims=True), label_width, slice(n_labels)),
    )


@inlined(always=False)
def sweep_few_topics(
    level: TopicLevel, topics: Topics, labels: np.ndarray, sizes: np.ndarray, sweep: Sweep
) -> None:
    """One pass sums the odds, and a second counts the sums below the target."""
    n_topics, counts, sums, starts = topics.n_topics, level.lanes, level.sums, level.starts
    zeros = spread(0.0, CHAINS)
    chains, whole = lane_numbers(zeros), padded(n_topics - WIDTH // 2)
    for n in range(sweep.n_tokens):
        if sweep.placed:
            store(starts, 0, load(level.drawn, n * CHAINS, CHAINS) * CHAINS + chains)
            add_at(counts, starts, -sizes[n], 0.0, None, None)
        rows = load(level.first_rows, 0, CHAINS) + load(labels, n * CHAINS, CHAINS) * topics.width
        norm = zeros
        for t in range(0, whole, WIDTH):
            norm = _sum_odds(level, topics.by_label, rows, t, WIDTH, norm)
        if whole < n_topics:
            norm = _sum_odds(level, topics.by_label, rows, whole, WIDTH // 2, norm)
        target, new = norm * uniform(sweep.key, n * CHAINS, norm), spread(0, CHAINS)
        for t in range(0, n_topics, 4):
            for i in range(4):
                new += sign_bits(load(sums, (t + i) * CHAINS, CHAINS) - target)
        store(level.drawn, n * CHAINS, new)
        store(starts, 0, new * CHAINS + chains)
        add_at(counts, starts, sizes[n], None, None, None)
    for t in range(n_topics):
        for chain in range(CHAINS):
            level.counts[np.uintp(chain * topics.width + t)] = counts[np.uintp(t * CHAINS + chain)]


@inlined()
def _sum_odds(level: TopicLevel, table: np.ndarray, rows: Any, t: int, n: int, norm: Any) -> Any:
    """Carry the running sum `norm` over `n` topics from `t`. A constant `n` saves shuffles."""
    store(level.starts, 0, rows + t)
    chances = columns(fetch(table, level.starts, 0))
    for i in range(n):
        at = (t + i) * CHAINS
        norm = multiply_add(load(level.lanes, at, CHAINS) + level.prior, chances[i], norm)
        store(level.sums, at, norm)
    return norm


@inlined(always=False)
def sweep_many_topics(
    level: TopicLevel, topics: Topics, labels: np.ndarray, sizes: np.ndarray, sweep: Sweep
) -> None:
    """One pass sums each chain's sixteen blocks. Each chain then looks into one of them."""
    counts, across, sums, starts = level.counts, level.lanes, level.sums, level.starts
    depth, width, prior, zeros = topics.depth, topics.width, level.prior, spread(0.0, CHAINS)
    n_blocks = padded(topics.n_topics, depth) // depth
    table, chains = topics.by_label_across, lane_numbers(zeros)
    own, in_sums = starts[CHAINS:], starts[2 * CHAINS :]
    store(in_sums, 0, chains * BLOCKS)
    for n in range(sweep.n_tokens):
        if sweep.placed:
            store(starts, 0, chains * width + load(level.drawn, n * CHAINS, CHAINS))
            store(own, 0, load(level.places, n * CHAINS, CHAINS))
            add_at(counts, starts, -sizes[n], 0.0, across, prior)
        rows = load(level.first_rows, 0, CHAINS) + load(labels, n * CHAINS, CHAINS) * width
        store(starts, 0, rows)
        # Four chains at a time, so that no sum waits for its own last addition.
        for i in range(0, CHAINS, 4):
            p, q, r, s = starts[i], starts[i + 1], starts[i + 2], starts[i + 3]
            four = spread(0.0, FOUR_CHAINS)
            for t in range(0, depth * BLOCKS, BLOCKS):
                low = join(load(table, p + t, BLOCKS), load(table, q + t, BLOCKS))
                high = join(load(table, r + t, BLOCKS), load(table, s + t, BLOCKS))
                four = multiply_add(
                    join(low, high), load(across, t * CHAINS + i * BLOCKS, FOUR_CHAINS), four
                )
            store(sums, i * BLOCKS, four)
        norm = zeros
        for half in range(2):
            totals = columns(fetch(sums, in_sums, half * WIDTH))
            for i in range(WIDTH):
                norm += totals[i]
                store(sums, (BLOCKS + half * WIDTH + i) * CHAINS, norm)

        target = norm * uniform(sweep.key, n * CHAINS, norm)
        blocks, running = find_blocks(sums[BLOCKS * CHAINS :], n_blocks, target)
        first, steps = blocks * depth, spread(0, CHAINS)
        for t in range(0, depth, WIDTH):
            store(starts, 0, rows + first + t)
            store(own, 0, chains * width + first + t)
            odds = fetch(topics.by_label, starts, 0) * (fetch(counts, own, 0) + prior)
            running, steps = pass_over(columns(odds), running, steps)
        # Rounding can step past the end of a block, or into the padding.
        new = minimum(first + minimum(steps, depth - 1), topics.n_topics - 1)
        places = (new - blocks * depth) * (CHAINS * BLOCKS) + chains * BLOCKS + blocks
        store(level.drawn, n * CHAINS, new)
        store(level.places, n * CHAINS, places)
        store(starts, 0, chains * width + new)
        store(own, 0, places)
        add_at(counts, starts, sizes[n], None, across, prior)


@inlined(always=False)
def set_prior(
    level: TopicLevel, topics: Topics, scale: float, smoothing: float, alpha: np.ndarray
) -> None:
    """Eq. (19). The part of θ′ that α′ gives is in `topics.sums`, so unused topics are skipped."""
    n_topics, width, used = topics.n_topics, topics.label_width, level.used
    for chain in range(CHAINS):
        topic_set, start, n_used = np.int64(level.sets[chain]), chain * topics.width, 0
        for t in range(0, n_topics, TOPICS_AT_ONCE):
            bits = as_bits(
                spread(0.0, TOPICS_AT_ONCE) < load(level.counts, start + t, TOPICS_AT_ONCE)
            )
            while bits and t + np.int64(lowest_one(bits)) < n_topics:
                topic = t + np.int64(lowest_one(bits))
                used[np.uintp(n_used)] = (topic_set * n_topics + topic) * width
                level.amounts[np.uintp(n_used)] = level.counts[np.uintp(start + topic)]
                n_used += 1
                bits &= bits - np.uint64(1)
        for c in range(0, width, LABELS_AT_ONCE):
            mixture = load(topics.sums, topic_set * width + c, LABELS_AT_ONCE) * level.prior
            for i in range(n_used):
                chances = load(topics.by_topic, used[i] + c, LABELS_AT_ONCE)
                mixture = multiply_add(chances, level.amounts[i], mixture)
            store(level.sums, 0, multiply_add(mixture, scale, smoothing))
            for i in range(0, LABELS_AT_ONCE, WIDTH):
                if (c + i) * CHAINS < len(alpha):
                    store(alpha, (c + i) * CHAINS + chain * WIDTH, load(level.sums, i, WIDTH))
