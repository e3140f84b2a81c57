"""The map of texts: a place for each on a plane, and for the categories' names."""

from typing import NamedTuple

import numpy as np
from sklearn.manifold import TSNE

from cflda.discovery.clusters import group_means
from cflda.models.likeness.examples import Examples, sample

WIDTH, HEIGHT, MARGIN = 1000, 680, 30
MOST_DOTS, LANDMARKS, PERPLEXITY = 3000, 600, 15
NEAREST, JITTER = 3, 5
LETTER_WIDTH, LINE_HEIGHT = 8.3, 16


class Dot(NamedTuple):
    x: float
    y: float
    category: int  # or -1
    text: str


class Caption(NamedTuple):
    x: float
    y: float
    category: int
    has_room: bool  # for its name, and not only its number


def dots(texts: list[str], vectors: np.ndarray, categories: np.ndarray, seed: int) -> list[Dot]:
    """t-SNE places a few hundred texts, and each other one lies among its nearest of those."""
    rows = sample(len(texts), MOST_DOTS, seed)
    landmarks, random = vectors[sample(len(texts), LANDMARKS, seed)], np.random.default_rng(seed)
    perplexity = min(PERPLEXITY, len(landmarks) / 4)
    t_sne = TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=seed)
    places = t_sne.fit_transform(landmarks) if len(landmarks) > 2 else np.eye(2)[: len(landmarks)]
    nearest, likeness = Examples(landmarks).nearest(vectors[rows], NEAREST)
    weights = (1.001 - likeness.clip(max=1)) ** -2
    points = np.einsum("tn,tnc->tc", weights / weights.sum(axis=1)[:, None], places[nearest])
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    points = MARGIN + points * (WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN)
    points += random.normal(0, JITTER, points.shape)
    return [
        Dot(round(x, 1), round(y, 1), int(categories[row]), texts[row])
        for row, (x, y) in zip(rows, points.tolist(), strict=True)
    ]


def captions(dots: list[Dot], names: list[str]) -> list[Caption]:
    """At the dot nearest to each category's middle. A name is left off where it would cover one."""
    points, categories = np.array([dot[:2] for dot in dots]), np.array([d.category for d in dots])
    shown, groups = np.unique(categories, return_inverse=True)
    distances = np.linalg.norm(points - group_means(points, groups)[groups], axis=1)
    middles = {
        int(category): points[np.where(groups == group, distances, np.inf).argmin()].tolist()
        for group, category in enumerate(shown)
        if category >= 0
    }
    half_widths, found = dict.fromkeys(middles, LETTER_WIDTH), []
    for category, (x, y) in middles.items():
        half = LETTER_WIDTH * (len(names[category]) + 3) / 2
        inside = min(max(x, half), WIDTH - half)
        has_room = not any(
            abs(y - other_y) < LINE_HEIGHT and abs(inside - other_x) < half + half_widths[other]
            for other, (other_x, other_y) in middles.items()
            if other != category
        )
        if has_room:
            half_widths[category], middles[category][0] = half, inside
        found.append(Caption(round(middles[category][0], 1), y, category, has_room))
    return found
