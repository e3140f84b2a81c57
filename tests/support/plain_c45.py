"""C4.5 with J48's defaults, written for plainness: dense, recursive, and skipping nothing."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

SMALL = 1e-6


@dataclass
class Node:
    rows: np.ndarray
    word: int = -1
    threshold: float = 0.0
    children: tuple = ()


class PlainC45:
    """Fits on construction. The counters tell a test which rules its data reached."""

    def __init__(self, X, classes):
        self.X, self.classes = X, classes
        self.n_classes = classes.max() + 1
        self.n_raised = self.n_pruned = self.n_below_average = 0
        self.root = self.grow(np.arange(len(X)))
        self.collapse(self.root)
        self.prune(self.root)

    def preorder(self, node=None):
        """(word, threshold, class sizes) for each node."""
        node = node or self.root
        yield node.word, node.threshold, self.sizes(node.rows).tolist()
        for child in node.children:
            yield from self.preorder(child)

    def sizes(self, rows):
        return np.bincount(self.classes[rows], minlength=self.n_classes)

    def parts(self, node, rows):
        right = self.X[rows, node.word] - node.threshold >= SMALL
        return rows[~right], rows[right]

    def grow(self, rows):
        splits = [self.best_cut(rows, word) for word in range(self.X.shape[1])]
        splits = [split for split in splits if split]
        if not splits:
            return Node(rows)
        average = np.mean([gain for gain, *_ in splits])
        best_ratio = 0.0
        for gain, ratio, word, midpoint in splits:
            if gain >= average - 1e-3 and ratio > best_ratio + SMALL:
                column = self.X[:, word]
                best_ratio, node = ratio, Node(rows, word, column[column < midpoint + SMALL].max())
        self.n_below_average += any(ratio > best_ratio + SMALL for _, ratio, *_ in splits)
        node.children = tuple(self.grow(part) for part in self.parts(node, rows))
        return node

    def best_cut(self, rows, word):
        n = len(rows)
        least = min(max(0.1 * n / self.n_classes, 2), 25) - SMALL
        rows = rows[np.argsort(self.X[rows, word])]
        values = self.X[rows, word]
        cuts = np.flatnonzero(values[:-1] + 1e-5 < values[1:]) + 1
        cuts = cuts[(cuts > least) & (n - cuts > least)]
        below = np.eye(self.n_classes)[self.classes[rows]].cumsum(axis=0)
        left, whole = below[cuts - 1], below[-1]
        gains = entropy(whole) - (cuts * entropy(left) + (n - cuts) * entropy(whole - left)) / n
        gain, best = 0.0, None
        for cut, candidate in zip(cuts, gains, strict=True):
            if candidate > gain + SMALL:
                gain, best = candidate, cut
        if best is None or (gain := gain - math.log2(len(cuts)) / n) < SMALL:
            return None
        ratio = gain / entropy(np.array([best, n - best]))
        return gain, ratio, word, (values[best - 1] + values[best]) / 2

    def wrong(self, rows):
        return len(rows) - self.sizes(rows).max()

    def summed(self, measure, node, rows):
        """The sum of `measure` over the leaves, if `rows` were sent down from `node`."""
        if not node.children:
            return measure(rows)
        pairs = zip(node.children, self.parts(node, rows), strict=True)
        return sum(self.summed(measure, child, part) for child, part in pairs)

    def collapse(self, node):
        if self.summed(self.wrong, node, node.rows) >= self.wrong(node.rows):
            node.word, node.threshold, node.children = -1, 0.0, ()
        for child in node.children:
            self.collapse(child)

    def estimate(self, rows):
        n, wrong, z = len(rows), self.wrong(rows), NormalDist().inv_cdf(0.75)
        if wrong == 0:
            return n * (1 - 0.25 ** (1 / n))
        f = (wrong + 0.5) / n
        root = math.sqrt(f / n - f**2 / n + z**2 / (4 * n**2))
        return n * (f + z**2 / (2 * n) + z * root) / (1 + z**2 / n)

    def prune(self, node):
        if not node.children:
            return
        for child, part in zip(node.children, self.parts(node, node.rows), strict=True):
            child.rows = part
            self.prune(child)
        larger = max(reversed(node.children), key=lambda child: len(child.rows))
        as_tree = self.summed(self.estimate, node, node.rows)
        as_branch = self.summed(self.estimate, larger, node.rows)
        if self.estimate(node.rows) < min(as_tree, as_branch) + 0.1 + SMALL:
            self.n_pruned += 1
            node.word, node.threshold, node.children = -1, 0.0, ()
        elif as_branch < as_tree + 0.1 + SMALL:
            self.n_raised += 1
            node.word, node.threshold = larger.word, larger.threshold
            node.children = larger.children
            self.prune(node)


def entropy(sizes):
    shares = sizes / sizes.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)
