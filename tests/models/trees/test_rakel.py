"""RAkEL's label sets, vote, explanations and checks of loaded state."""

import copy
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.tagged_counts import WORDS_PER_LABEL, tagged_counts

from cflda import RAkEL
from cflda.errors import InputError

X, Y = tagged_counts(n_labels=6)
X_TEST, Y_TEST = tagged_counts(n_labels=6, seed=1)


@pytest.fixture(scope="module")
def model():
    return RAkEL(random_state=0).fit(X, Y)


def walk(model, row, at):
    """The nodes that one document visits."""
    path = [at]
    while (word := model.node_word_[at]) >= 0:
        at = model.node_right_[at] if row[word] > model.node_threshold_[at] + 1e-6 else at + 1
        path.append(at)
    return path


@pytest.mark.parametrize(
    ("n_labels", "shape"),
    [(1, (1, 1)), (2, (1, 2)), (3, (1, 3)), (4, (4, 3)), (6, (12, 3)), (50, (100, 3))],
)
def test_there_are_twice_as_many_distinct_sets_as_labels_or_all(n_labels, shape):
    sets = RAkEL(random_state=0).fit(np.eye(n_labels), np.eye(n_labels)).label_sets_
    assert sets.shape == shape
    assert len(set(map(tuple, sets)) & set(combinations(range(n_labels), shape[1]))) == shape[0]


def test_it_learns(model):
    assert f1_score(Y_TEST, model.predict(X_TEST), average="micro") > 0.8


def test_the_vote_is_hard_and_a_tie_is_positive(model):
    ayes, voters = np.zeros(Y_TEST.shape), np.zeros(6)
    for labels, root in zip(model.label_sets_, model.roots_, strict=True):
        voters[labels] += 1
        for document, row in enumerate(model._features(X_TEST).toarray()):
            ayes[document, labels] += model.node_vote_[walk(model, row, root)[-1]]
    assert (2 * ayes == voters).any()
    np.testing.assert_array_equal(model.label_scores(X_TEST), ayes / voters)
    np.testing.assert_array_equal(model.predict(X_TEST), 2 * ayes >= voters)
    np.testing.assert_array_equal(model.decision_function(X_TEST) > 0, 2 * ayes >= voters)


def test_a_label_in_no_set_is_never_given():
    model = RAkEL(n_label_sets=1, random_state=0).fit(X, np.ones_like(Y))
    expected = np.isin(range(6), model.label_sets_)
    assert expected.sum() == 3
    assert (model.predict(X_TEST) == expected).all()


def test_threads_change_nothing(model):
    threaded = RAkEL(random_state=0, n_jobs=3).fit(X, Y)
    np.testing.assert_array_equal(threaded.node_threshold_, model.node_threshold_)
    np.testing.assert_array_equal(threaded.label_scores(X_TEST), model.label_scores(X_TEST))


def test_credit_is_the_change_in_share_at_each_test_on_a_word(model):
    voters = np.bincount(model.label_sets_.ravel())
    rows = model._features(X_TEST[:20]).toarray()
    for row, (words, credit) in zip(rows, model.word_credit(X_TEST[:20]), strict=True):
        expected = np.zeros((X.shape[1], 6))
        for labels, root in zip(model.label_sets_, model.roots_, strict=True):
            path = walk(model, row, root)
            for at, step in zip(path, np.diff(model.node_share_[path], axis=0), strict=False):
                expected[model.node_word_[at], labels] += step / voters[labels]
        np.testing.assert_array_equal(words, np.flatnonzero(row))
        np.testing.assert_allclose(credit, expected[words], atol=1e-6)


def test_a_labels_top_word_is_one_of_its_own(model):
    top = model.label_word_scores().argmax(axis=1)
    np.testing.assert_array_equal(top // WORDS_PER_LABEL, range(6))


@pytest.mark.parametrize(
    ("name", "index", "value"),
    [
        ("node_right_", 0, 0),
        ("node_right_", 0, -1),
        ("node_right_", 0, 10**9),
        ("node_word_", 0, X.shape[1]),
        ("node_word_", 0, -2),
        ("node_word_", -1, 0),
        ("roots_", 0, -1),
        ("roots_", 1, 1),
        ("roots_", -1, 10**9),
        ("label_sets_", 0, 6),
        ("label_sets_", 0, -1),
        ("node_size_", 0, 0),
        ("node_threshold_", 0, np.nan),
    ],
)
def test_damaged_trees_are_refused(model, name, index, value):
    model.check_state()
    damaged = copy.deepcopy(model)
    getattr(damaged, name)[index] = value
    with pytest.raises(ValueError, match=r"\w+_ "):
        damaged.check_state()


def test_arrays_of_the_wrong_size_or_type_are_refused(model):
    for name in [name for name in vars(model) if name.startswith(("node_", "roots", "word_"))]:
        for change in (lambda array: array[:-1], lambda array: array.astype(np.int8)):
            damaged = copy.copy(model)
            setattr(damaged, name, change(getattr(model, name)))
            with pytest.raises(ValueError, match="is not an array"):
                damaged.check_state()


@pytest.mark.parametrize(
    "params", [{"label_set_size": 0}, {"label_set_size": 17}, {"n_label_sets": 1.5}]
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        RAkEL(**params).fit(X, Y)
