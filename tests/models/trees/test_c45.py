"""The C4.5 kernels against worked examples and a plain reading of the algorithm."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from support.plain_c45 import PlainC45

from cflda.models.trees.c45 import fit_tree
from cflda.models.trees.kernels.layout import sort_columns


def nodes(X, classes):
    tree = fit_tree(sort_columns(csr_matrix(np.array(X, float))), np.array(classes))
    return list(zip(tree.word, tree.threshold, tree.class_size.tolist(), strict=True))


def test_the_threshold_is_a_training_value():
    X = [[1]] * 3 + [[9]] * 3
    assert nodes(X, [0, 0, 0, 1, 1, 1]) == [(0, 1, [3, 3]), (-1, 0, [3, 0]), (-1, 0, [0, 3])]


def test_the_first_of_equal_words_wins_though_it_is_rarer():
    X = [[0, 1]] * 3 + [[2, 5]] * 3
    assert nodes(X, [0, 0, 0, 1, 1, 1])[0] == (0, 0, [3, 3])


def test_a_leaf_needs_two_documents():
    assert len(nodes([[1]] + [[0]] * 9, [1] + [0] * 9)) == 1
    assert len(nodes([[1]] * 2 + [[0]] * 8, [1] * 2 + [0] * 8)) == 3


@pytest.mark.parametrize(("n", "least"), [(200, 10), (210, 11), (2000, 25)])
def test_a_side_of_a_large_node_needs_a_tenth_of_the_mean_class_up_to_25(n, least):
    for marked, n_nodes in [(least - 1, 1), (least, 3)]:
        classes = (np.arange(n) < marked).astype(int)
        assert len(nodes(classes[:, None], classes)) == n_nodes


def test_values_closer_than_j48s_precision_are_not_parted():
    assert len(nodes([[1]] * 3 + [[1 + 5e-6]] * 3, [0, 0, 0, 1, 1, 1])) == 1
    assert len(nodes([[0]] * 3 + [[5e-6]] * 3, [0, 0, 0, 1, 1, 1])) == 1


@pytest.mark.parametrize("low", [1e17, 1e308])
def test_huge_neighbouring_values_are_parted(low):
    X = [[low]] * 3 + [[np.nextafter(low, np.inf)]] * 3
    assert nodes(X, [0, 0, 0, 1, 1, 1])[0] == (0, low, [3, 3])


def test_no_usable_word_gives_one_leaf():
    assert nodes(np.zeros((5, 2)), [0, 1, 1, 0, 1]) == [(-1, 0, [2, 3])]
    assert nodes([[1]], [0]) == [(-1, 0, [1])]


def generated(kind, seed):
    """Noisy classes, and columns from nearly empty to full."""
    random = np.random.default_rng(seed)
    n, n_words = (1300, 8) if seed == 0 else (random.integers(20, 260), 25)
    shares = random.dirichlet(np.full(random.integers(2, 9), 0.8))
    classes = np.unique(random.choice(len(shares), n, p=shares), return_inverse=True)[1]
    rates = random.gamma(1.5, size=(len(shares), n_words)) * np.geomspace(0.02, 6, n_words)
    X = random.poisson(rates[classes][:, random.permutation(n_words)]).astype(float)
    if kind == "binary":
        X = np.sign(X)
    elif kind == "distinct":
        X *= random.uniform(0.5, 1.5, (n, 1))
    elif kind == "nearly tied":
        X *= random.uniform(1e-4, 3e-4, (n, 1))
    return X, classes


@pytest.mark.parametrize("kind", ["binary", "counts", "distinct", "nearly tied"])
def test_every_node_matches_the_plain_algorithm(kind):
    references = []
    for seed in range(12):
        X, classes = generated(kind, seed)
        references.append(PlainC45(X, classes))
        assert nodes(X, classes) == list(references[-1].preorder()), seed
    for rule in ["n_raised", "n_pruned", "n_below_average"]:
        assert sum(getattr(tree, rule) for tree in references), f"no case reached {rule}"
