"""Our trees against Weka's J48, through the benchmarks' driver."""

import os
from pathlib import Path

import numpy as np
import pytest
from support.tagged_counts import tagged_counts

from benchmarks import trees
from cflda import RAkEL
from cflda.features.counts import load_counts

needs_j48 = pytest.mark.skipif(bool(trees.j48_missing()), reason=str(trees.j48_missing()))


@needs_j48
@pytest.mark.parametrize(("name", "n_label_sets"), [("medical", 8), ("enron", 3)])
def test_trees_agree_with_j48_on_real_data(name, n_label_sets):
    path = Path(os.environ.get("CFLDA_DATA_MIRROR", ""), f"{name}.arff")
    if not path.is_file():
        pytest.skip(f"CFLDA_DATA_MIRROR doesn't name a folder with {path.name}")
    corpus = load_counts(path)
    n = corpus.X.shape[0]
    train, test = np.split(np.random.default_rng(0).permutation(n), [int(0.66 * n)])
    X, Y = corpus.X[train], corpus.Y[train]
    model = RAkEL(n_label_sets=n_label_sets, random_state=0).fit(X, Y)

    ours, j48 = trees.own_trees(model, corpus.X[test]), trees.fit_j48(model, X, Y, corpus.X[test])

    same = (ours.votes == j48.votes).all(axis=2)
    # Most predictions are empty, and agreeing on those alone would prove little.
    given = (ours.votes | j48.votes).any(axis=2)
    print(f"{name}: {same.mean():.2%} of {same.size}; {same[given].mean():.2%} of {given.sum()}")
    assert same.mean() >= 0.98
    assert given.sum() > 100
    assert same[given].mean() >= 0.98


@needs_j48
def test_the_ensemble_is_j48s_on_generated_data(monkeypatch):
    monkeypatch.setattr(trees, "MOST_DENSE_VALUES", 0)
    (X, Y), (X_test, _) = tagged_counts(), tagged_counts(seed=1)
    model = RAkEL(random_state=0).fit(X, Y)
    j48 = trees.fit_j48(model, X, Y, X_test)
    np.testing.assert_array_equal(j48.n_nodes, trees.own_trees(model, X_test).n_nodes)
    np.testing.assert_array_equal(j48.predictions, model.predict(X_test))


def test_scikit_learns_trees_fit_the_same_label_sets():
    (X, Y), (X_test, _) = tagged_counts(), tagged_counts(seed=1)
    model = RAkEL(random_state=0).fit(X, Y)
    theirs = trees.fit_sklearn_trees(model, X, Y, X_test, n_label_sets=4)
    ours = trees.own_trees(model, X_test, n_label_sets=4)
    assert theirs.votes.shape == ours.votes.shape == (240, 4, 3)
    assert (theirs.votes == ours.votes).mean() > 0.85
