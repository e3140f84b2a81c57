"""RAkEL: random label sets, each learned by a C4.5 tree (Tsoumakas, Katakis and Vlahavas, 2011)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix
from sklearn.utils.validation import check_is_fitted

from cflda.checks import check_number
from cflda.errors import InputError
from cflda.models.base import WordCredit
from cflda.models.discriminative import TfidfClassifier, TfidfState
from cflda.models.trees.c45 import FittedTree, fit_tree
from cflda.models.trees.kernels.layout import LEAF, sort_columns
from cflda.models.trees.kernels.predict import find_leaves
from cflda.native.threads import for_row_blocks, map_threads
from cflda.state import check_array

LARGEST_LABEL_SET = 16
# The most document–tree pairs that a thread holds at once.
PAIRS_PER_BLOCK = 2**18


@dataclass(frozen=True)
class RakelState(TfidfState):
    label_sets: Annotated[np.ndarray, "label_sets_"]
    roots: Annotated[np.ndarray, "roots_"]
    node_word: Annotated[np.ndarray, "node_word_"]
    node_threshold: Annotated[np.ndarray, "node_threshold_"]
    node_right: Annotated[np.ndarray, "node_right_"]
    node_size: Annotated[np.ndarray, "node_size_"]
    node_share: Annotated[np.ndarray, "node_share_"]
    node_vote: Annotated[np.ndarray, "node_vote_"]


@dataclass(kw_only=True, eq=False, repr=False)
class RAkEL(TfidfClassifier):
    """An ensemble of C4.5 trees, each of which predicts a small random set of labels together.

    A label is given if at least half of the trees that hold it vote for it.

    Parameters
    ----------
    label_set_size : int
        Labels in a set, k; all of them if there are fewer.
    n_label_sets : int or None
        Distinct sets to draw, if there are so many. None is twice the number of labels.
    tfidf : bool
        False takes the values of X as they are.
    selector : None, "information-gain" or "chi-square"
        Keep only the words that score best for some label.
    selected_share : float
        The share of the training vocabulary that a selector keeps.
    random_state, n_jobs
        As in scikit-learn. The result is the same for any `n_jobs`.

    Attributes
    ----------
    label_sets_ : array, trees × k
        The labels of each tree. A label that was drawn for no tree is never given.

    Examples
    --------
    >>> X, Y = [[2, 0], [1, 0], [0, 1], [0, 3]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> RAkEL(random_state=0).fit(X, Y).predict([[0, 5]])
    array([[0, 1]])
    """

    State = RakelState

    label_set_size: int = 3
    n_label_sets: int | None = None

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Shares of the vote, less a half. A quarter of a vote more makes a tie positive."""
        return scores - 0.5 + 0.25 / self._n_voters()

    def label_word_scores(self) -> np.ndarray:
        """Labels × words: what a word's higher values add to a label, over the training set."""
        check_is_fitted(self)
        splits = np.flatnonzero(self.node_word_ != LEAF)
        right = self.node_right_[splits]
        share = self.node_size_[right] / self.node_size_[0]
        labels, change = self._step_changes(splits, right)
        scores = np.zeros((len(self.classes_), self.n_features_in_), np.float32)
        np.add.at(scores, (labels, self.node_word_[splits, None]), change * share[:, None])
        return scores

    def check_state(self) -> None:
        self._check_feature_state()
        n_trees, size = np.shape(self.label_sets_)
        n_nodes = len(self.node_word_)
        for name, shape, dtype in [
            ("label_sets_", (n_trees, size), np.int64),
            ("roots_", (n_trees,), np.int64),
            ("node_word_", (n_nodes,), np.int64),
            ("node_threshold_", (n_nodes,), np.float64),
            ("node_right_", (n_nodes,), np.int64),
            ("node_size_", (n_nodes,), np.int64),
            ("node_share_", (n_nodes, size), np.float32),
            ("node_vote_", (n_nodes, size), np.bool_),
        ]:
            check_array(name, getattr(self, name), shape, dtype)
        edges = np.append(self.roots_, n_nodes)
        if not self.label_sets_.size or edges[0] != 0 or (edges[1:] <= edges[:-1]).any():
            raise ValueError("roots_ doesn't divide the nodes into trees")
        if self.label_sets_.min() < 0 or self.label_sets_.max() >= len(self.classes_):
            raise ValueError("label_sets_ names a label that doesn't exist")
        if self.node_word_.min() < LEAF or self.node_word_.max() >= self.n_features_in_:
            raise ValueError("node_word_ names a word that doesn't exist")
        if self.node_size_.min() < 1:
            raise ValueError("node_size_ has an empty node")
        # Both children lie further on in the same tree, so every way down ends at a leaf.
        splits = np.flatnonzero(self.node_word_ != LEAF)
        right, tree_end = self.node_right_[splits], edges[self._tree_of(splits) + 1]
        if ((right <= splits + 1) | (right >= tree_end)).any():
            raise ValueError("node_right_ leads backwards or out of its tree")

    def _defaults(self) -> dict[str, Any]:
        return {"n_label_sets": 2 * len(self.classes_)}

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        check_number(
            "label_set_size", self.label_set_size, whole=True, least=1, most=LARGEST_LABEL_SET
        )
        if self.n_label_sets is not None:
            check_number("n_label_sets", self.n_label_sets, whole=True, least=1)
        if X.nnz >= 2**32 - 1:
            raise InputError(f"X has {X.nnz} non-zeros, but RAkEL takes fewer than 2³².")
        data, by_label = sort_columns(self._fit_features(X, Y)), Y.tocsc()
        self.label_sets_ = draw_label_sets(
            Y.shape[1], self.label_set_size, self._setting("n_label_sets"), self.seed_
        )

        def fit_label_set(labels: np.ndarray) -> tuple[FittedTree, np.ndarray]:
            subsets, classes = label_powerset(by_label, labels)
            return fit_tree(data, classes), subsets

        costs = np.diff(by_label.indptr)[self.label_sets_].sum(axis=1)  # common labels, large trees
        fitted = map_threads(fit_label_set, self.label_sets_, self.n_jobs, costs)
        trees = [tree for tree, _ in fitted]
        self.roots_ = np.cumsum([0] + [len(tree.word) for tree in trees[:-1]])
        self.node_word_ = np.concatenate([tree.word for tree in trees])
        self.node_threshold_ = np.concatenate([tree.threshold for tree in trees])
        self.node_right_ = np.concatenate(
            [tree.right + root for tree, root in zip(trees, self.roots_, strict=True)]
        )
        self.node_size_ = np.concatenate([tree.class_size.sum(axis=1) for tree in trees])
        with_label = np.concatenate([tree.class_size @ subsets for tree, subsets in fitted])
        self.node_share_ = (with_label / self.node_size_[:, None]).astype(np.float32)
        self.node_vote_ = np.concatenate(
            [subsets[tree.class_size.argmax(axis=1)] for tree, subsets in fitted]
        )

    def _scores(self, X: csr_matrix) -> np.ndarray:
        """The share of its trees that vote for each label."""
        features = self._features(X)
        labels = self.label_sets_.ravel()
        ballot = csr_matrix(
            (np.ones(len(labels)), labels, np.arange(len(labels) + 1)),
            shape=(len(labels), len(self.classes_)),
        )
        votes = np.empty((X.shape[0], len(self.classes_)))
        height = max(PAIRS_PER_BLOCK // len(self.roots_), 1)

        def count_votes(start: int, stop: int) -> None:
            for first in range(start, stop, height):
                rows = slice(first, min(first + height, stop))
                leaves = self._leaves(features[rows])
                votes[rows] = self.node_vote_[leaves].reshape(len(leaves), -1) @ ballot

        for_row_blocks(count_votes, features.indptr, self.n_jobs)
        return votes / self._n_voters()

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        """Each test on a word is credited with the change that it makes in a label's share of the
        training documents (Saabas, 2014), averaged over the label's trees."""
        features = self._features(X)
        splits = np.flatnonzero(self.node_word_ != LEAF)
        right = self.node_right_[splits]
        end, splits_on = self._subtree_ends(), self.node_word_[splits]
        by_word = csr_matrix(
            (np.ones(len(splits), bool), (splits_on, np.arange(len(splits)))),
            shape=(self.n_features_in_, len(splits)),
        )
        for document in features:
            words, tests = document.indices, by_word[document.indices].tocoo()
            node = splits[tests.col]
            leaf = self._leaves(document)[0, self._tree_of(node)]
            child = np.where(leaf >= right[tests.col], right[tests.col], node + 1)
            passed = (node < leaf) & (leaf < end[node])
            labels, change = self._step_changes(node[passed], child[passed])
            credit = np.zeros((len(words), len(self.classes_)))
            np.add.at(credit, (tests.row[passed, None], labels), change)
            yield WordCredit(words, credit)

    def _leaves(self, features: csr_matrix) -> np.ndarray:
        leaves = np.empty((features.shape[0], len(self.roots_)), np.int64)
        find_leaves(
            features.indptr.astype(np.int64),
            features.indices.astype(np.int64),
            features.data,
            self.roots_,
            self.node_word_,
            self.node_threshold_,
            self.node_right_,
            np.zeros(self.n_features_in_),
            leaves,
        )
        return leaves

    def _n_voters(self) -> np.ndarray:
        """Trees for each label. One in no tree counts as having lost its only vote."""
        return np.maximum(np.bincount(self.label_sets_.ravel(), minlength=len(self.classes_)), 1)

    def _tree_of(self, nodes: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.roots_, nodes, side="right") - 1

    def _subtree_ends(self) -> np.ndarray:
        """For each node, the one after its last leaf, which is found by going right."""
        last = np.where(self.node_word_ == LEAF, np.arange(len(self.node_word_)), self.node_right_)
        while (last[last] != last).any():
            last = last[last]
        return last + 1

    def _step_changes(self, nodes: np.ndarray, to: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For steps down a tree, its labels and the change in each one's mean share."""
        labels = self.label_sets_[self._tree_of(nodes)]
        return labels, (self.node_share_[to] - self.node_share_[nodes]) / self._n_voters()[labels]


def draw_label_sets(n_labels: int, size: int, count: int, seed: int) -> np.ndarray:
    """Distinct sets of labels, one a row, drawn uniformly."""
    size, random = min(size, n_labels), np.random.default_rng(seed)
    if math.comb(n_labels, size) <= 2 * count:
        return random.permutation(np.array(list(combinations(range(n_labels), size))))[:count]
    drawn: dict[tuple[int, ...], None] = {}
    while len(drawn) < count:
        drawn[tuple(sorted(random.choice(n_labels, size, replace=False)))] = None
    return np.array(list(drawn), np.int64)


def label_powerset(Y: csc_matrix, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The subsets of `labels` that documents have, any empty one first, and each document's."""
    places = 1 << np.arange(len(labels))
    codes = np.zeros(Y.shape[0], np.int64)
    for label, place in zip(labels, places, strict=True):
        codes[Y.indices[Y.indptr[label] : Y.indptr[label + 1]]] += place
    occurs = np.bincount(codes) > 0
    return (np.flatnonzero(occurs)[:, None] & places) != 0, (np.cumsum(occurs) - 1)[codes]
