"""The steps of a sweep over a test document's topics z′, and its prior: Eqs. (18) and (19).

There is one label token for each word token, whatever the word's weight. As with the labels, the
ways for few and for many draw the same topics, and differ in cost alone.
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
from cflda.native.tiles import CHAINS, add_at, add_twice, columns, fetch, find_blocks, pass_over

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
    n_blocks: int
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
    counts: np.ndarray  # chains × topics: N_d,t
    lanes: np.ndarray  # few: N_d,t as topics × chains; many: N_d,t + α′ as depth × chains × blocks
    in_lanes: np.ndarray  # uint32 tokens × chains: where z′ is in `lanes`
    in_counts: np.ndarray  # and, with many topics, in `counts`
    sums: np.ndarray  # topics × chains, or twice blocks × chains
    starts: np.ndarray  # uint32 2 × chains
    rows: np.ndarray  # uint32, by chain: where the row of the token's label starts in `by_label`
    in_sums: np.ndarray  # uint32, by chain: where its blocks start in `sums`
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
        padded(n_topics, depth) // depth,
        width,
        label_width,
        flat(by_label, width, slice(n_topics)),
        flat(by_label, width, steps * BLOCKS + blocks),
        flat(sets, label_width, slice(n_labels)),
        flat(sets.sum(axis=1, keepdims=True), label_width, slice(n_labels)),
    )


@inlined()
def move_topics(level: TopicLevel, topics: Topics, sizes: np.ndarray, n: int, sweep: Sweep) -> None:
    """Count token n − 1 under its new topic, and take token n, if there is one, from its old."""
    if n > 0:
        _count(level, topics, n - 1, sizes[n - 1], None)
    if sweep.placed and n < sweep.n_tokens:
        _count(level, topics, n, -sizes[n], 0.0)


@inlined()
def _count(level: TopicLevel, topics: Topics, n: int, amount: float, floor: Any) -> None:
    lanes, in_lanes = level.lanes, level.in_lanes
    if topics.n_topics <= FEW_TOPICS:
        add_at(lanes, in_lanes, n, amount, floor)
    else:
        add_twice(level.counts, level.in_counts, n, amount, floor, lanes, in_lanes, level.prior)


@inlined()
def find_rows(level: TopicLevel, topics: Topics, label_places: np.ndarray, n: int) -> None:
    """Note the row of Eq. (16) for the label that each chain has given token n."""
    labels = load(label_places, n * CHAINS, CHAINS) / CHAINS
    store(level.rows, 0, load(level.first_rows, 0, CHAINS) + labels * topics.width)


@inlined()
def weigh_topics(level: TopicLevel, topics: Topics) -> Any:
    """Write the running sums of a token's odds: of all if they are few, and else of the blocks."""
    norm = spread(0.0, CHAINS)
    if topics.n_topics <= FEW_TOPICS:
        whole = padded(topics.n_topics - WIDTH // 2)
        for t in range(0, whole, WIDTH):
            norm = _sum_odds(level, topics.by_label, t, WIDTH, norm)
        if whole < topics.n_topics:
            norm = _sum_odds(level, topics.by_label, whole, WIDTH // 2, norm)
        return norm
    across, sums, rows, table = level.lanes, level.sums, level.rows, topics.by_label_across
    # Four chains at a time, so that no sum waits for its own last addition.
    for i in range(0, CHAINS, 4):
        p, q, r, s = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        four = spread(0.0, FOUR_CHAINS)
        for t in range(0, topics.depth * BLOCKS, BLOCKS):
            low = join(load(table, p + t, BLOCKS), load(table, q + t, BLOCKS))
            high = join(load(table, r + t, BLOCKS), load(table, s + t, BLOCKS))
            four = multiply_add(
                join(low, high), load(across, t * CHAINS + i * BLOCKS, FOUR_CHAINS), four
            )
        store(sums, i * BLOCKS, four)
    for half in range(2):
        totals = columns(fetch(sums, level.in_sums, half * WIDTH))
        for i in range(WIDTH):
            norm += totals[i]
            store(sums, (BLOCKS + half * WIDTH + i) * CHAINS, norm)
    return norm


@inlined()
def _sum_odds(level: TopicLevel, table: np.ndarray, t: int, n: int, norm: Any) -> Any:
    """Carry the running sum `norm` over `n` topics from `t`. A constant `n` saves shuffles."""
    chances = columns(fetch(table, level.rows, t))
    for i in range(n):
        at = (t + i) * CHAINS
        norm = multiply_add(load(level.lanes, at, CHAINS) + level.prior, chances[i], norm)
        store(level.sums, at, norm)
    return norm


@inlined()
def draw_topic(level: TopicLevel, topics: Topics, n: int, norm: Any, sweep: Sweep) -> None:
    """Draw z′ of token n. With many topics, each chain looks into one of its blocks."""
    target, steps = norm * uniform(sweep.key, n * CHAINS, norm), spread(0, CHAINS)
    if topics.n_topics <= FEW_TOPICS:
        for t in range(0, topics.n_topics, 4):
            for i in range(4):
                steps += sign_bits(load(level.sums, (t + i) * CHAINS, CHAINS) - target)
        store(level.in_lanes, n * CHAINS, steps * CHAINS + lane_numbers(steps))
        return
    depth, starts, chains = topics.depth, level.starts, lane_numbers(norm)
    blocks, running = find_blocks(level.sums[BLOCKS * CHAINS :], topics.n_blocks, target)
    first = blocks * depth
    store(starts, 0, load(level.rows, 0, CHAINS) + first)
    store(starts, CHAINS, chains * topics.width + first)
    for t in range(0, depth, WIDTH):
        counts = fetch(level.counts, starts[CHAINS:], t)
        odds = fetch(topics.by_label, starts, t) * (counts + level.prior)
        running, steps = pass_over(columns(odds), running, steps)
    # Rounding can step past the end of a block, or into the padding.
    new = minimum(first + minimum(steps, depth - 1), topics.n_topics - 1)
    store(level.in_counts, n * CHAINS, chains * topics.width + new)
    store(level.in_lanes, n * CHAINS, (new - first) * (CHAINS * BLOCKS) + chains * BLOCKS + blocks)


@inlined()
def end_topics(level: TopicLevel, topics: Topics) -> None:
    """Bring `counts` up to date, which with few topics the steps leave alone."""
    for t in range(topics.n_topics if topics.n_topics <= FEW_TOPICS else 0):
        for chain in range(CHAINS):
            count = level.lanes[np.uintp(t * CHAINS + chain)]
            level.counts[np.uintp(chain * topics.width + t)] = count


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
