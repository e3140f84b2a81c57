"""The clusters for which a tagger has no label."""

import numpy as np

from cflda.core.model import Model
from cflda.discovery.clusters import Clusters, group_means, membership
from cflda.tagging.inputs import text_batches

# Chosen once, for all corpora, on training parts.
# Clusters must be finer than the labels, or a new subject would hide in an old one.
CLUSTERS_A_LABEL, TEXTS_A_CLUSTER = 2.5, 12
SURE = 0.9  # the chance of a text's best label
COVERED_FROM = 0.8  # the mean of that chance in a cluster
MOST_USUAL_DOUBT = 0.3  # the share of unsure texts that is put down to the model's weakness
SAME_SUBJECT = 0.05  # of the smaller cluster's links, if they lead to the other


def fewest_clusters(model: Model, n_texts: int) -> int:
    return max(min(round(CLUSTERS_A_LABEL * len(model.labels)), n_texts // TEXTS_A_CLUSTER), 2)


def gaps(model: Model, texts: list[str], clusters: Clusters) -> list[list[int]]:
    """Groups of clusters whose texts the model is unsure of. The clearest gap comes first."""
    parts = (model.decide(batch.views) for batch in text_batches(model, texts))
    if model.predictor.has_probabilities:
        chances = np.concatenate([part.scores.max(axis=1) for part in parts])
    else:
        chances = np.concatenate([part.given.any(axis=1) for part in parts]) * 1.0
    groups = clusters.of_vectors
    means, doubts = group_means(np.column_stack([chances, chances <= SURE]), groups).T
    usual = min(np.quantile(doubts, 0.25), MOST_USUAL_DOUBT)
    evidence = (doubts - usual) * np.sqrt(np.bincount(groups))

    between = (membership(groups) @ clusters.links @ membership(groups).T).toarray()
    volumes, found = between.sum(axis=1), dict[int, list[int]]()
    is_close = between > SAME_SUBJECT * np.minimum.outer(volumes, volumes)
    for number in np.argsort(-evidence, kind="stable").tolist():
        if means[number] < COVERED_FROM:
            first = next((first for first in found if is_close[first, number]), number)
            found.setdefault(first, []).append(number)
    return list(found.values())
