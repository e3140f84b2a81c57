"""Collapsed Gibbs sampling of Dependency-LDA's topics over labels: Eq. (15)."""

import numpy as np

from cflda.models.topics.kernels.categorical import draw_from_row
from cflda.native.jit import kernel
from cflda.native.lanes import WIDTH, load, spread, store
from cflda.native.memory import aligned_zeros
from cflda.native.random import derive_key, uniform


@kernel()
def sample_topics(
    label_starts: np.ndarray,
    labels: np.ndarray,
    n_labels: int,
    n_topics: int,
    document_prior: float,
    label_prior: float,
    n_sweeps: int,
    key: int,
    topics: np.ndarray,
) -> None:
    """Advance `topics`, which holds z′ for each label of each document, by `n_sweeps` sweeps."""
    width = (n_topics + WIDTH - 1) // WIDTH * WIDTH
    label_counts = aligned_zeros(n_labels, width)  # N_t,c
    vectors = aligned_zeros(5, width)
    totals, inverse, own = vectors[0], vectors[1], vectors[2]  # N_t, 1 / (N_t + Cβ′), N_d,t
    row, uniforms, sums = vectors[3], vectors[4], aligned_zeros(1, width + WIDTH)[0]
    prior_sum = n_labels * label_prior
    for i in range(len(labels)):
        label_counts[labels[i], topics[i]] += 1
        totals[topics[i]] += 1
    for t in range(n_topics):
        inverse[t] = 1 / (totals[t] + prior_sum)

    for sweep in range(n_sweeps):
        sweep_key = derive_key(key, sweep)
        for d in range(len(label_starts) - 1):
            for i in range(label_starts[d], label_starts[d + 1]):
                own[topics[i]] += 1
            for i in range(label_starts[d], label_starts[d + 1]):
                if i % WIDTH == 0:
                    store(uniforms, 0, uniform(sweep_key, i, spread(0, WIDTH)))
                label, topic = labels[i], topics[i]
                own[topic] -= 1
                label_counts[label, topic] -= 1
                totals[topic] -= 1
                inverse[topic] = 1 / (totals[topic] + prior_sum)
                for t in range(0, width, WIDTH):
                    count = load(label_counts, label * width + t, WIDTH)
                    store(row, t, (count + label_prior) * load(inverse, t, WIDTH))
                drawn = draw_from_row(row, own, document_prior, uniforms[i % WIDTH], sums)
                topic = min(drawn, n_topics - 1)
                topics[i] = topic
                own[topic] += 1
                label_counts[label, topic] += 1
                totals[topic] += 1
                inverse[topic] = 1 / (totals[topic] + prior_sum)
            for i in range(label_starts[d], label_starts[d + 1]):
                own[topics[i]] = 0
