"""Labels in the shapes that programs hold them."""

import numpy as np
import pytest
from sklearn.exceptions import DataConversionWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import KNeighborsClassifier

from cflda import LabeledLDA, Tagger
from cflda.errors import InputError

TEXTS = ["late parcel", "lost parcel", "wrong invoice", "unpaid invoice"]


def fitted(first, second, **params):
    return Tagger("l-lda", random_state=0, **params).fit(TEXTS, [first, first, second, second])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"cats": {"a": 1, "b": 0}}, {"cats": {"a": 0.0, "b": True}}, "ab"),
        ({"topic": "a"}, {"topic": "b"}, "ab"),
        ({"tags": ["a"]}, {"tags": ["b"]}, "ab"),
        ({"label": 0}, {"label": 2}, "02"),
        ({"a": np.True_, "b": np.False_}, {"a": np.int64(0), "b": np.int64(1)}, "ab"),
    ],
)
def test_the_labels_within_dicts(first, second, expected):
    tagger = fitted(first, second)
    assert tagger.labels == list(expected)
    tags = tagger.tag(["parcel", "invoice"], top_k=1)
    assert [list(best) for best in tags] == [[name] for name in expected]


@pytest.mark.parametrize("labels", [{"topic": "a", "mood": "glad"}, {"cats": {"a": 0.9, "b": 0.1}}])
def test_dicts_whose_labels_are_unclear_are_refused(labels):
    with pytest.raises(InputError, match=r"labels\[0\]: can't tell which labels"):
        fitted(labels, labels)


@pytest.mark.parametrize(
    ("first", "second", "params"),
    [("a", "A", {}), (["a", "b"], ["a", "b"], {}), (["a"], None, {"blank_labels": "unknown"})],
)
def test_training_needs_counter_examples(first, second, params):
    with pytest.raises(InputError, match=r"Every training document has 'a'.* counter-examples"):
        fitted(first, second, **params)


def test_documents_with_no_label_are_counter_examples():
    assert fitted(["a"], [], blank_labels="none").labels == ["a"]


@pytest.mark.parametrize("classes", [[0, 0, 1, 1], [10, 10, 2, 2]])
def test_one_column_of_classes_is_read_as_scikit_learn_reads_it(classes):
    y, X = np.array(classes)[:, None], CountVectorizer().fit_transform(TEXTS)
    models = [(KNeighborsClassifier(1), X), (Tagger("l-lda"), TEXTS)]
    if max(classes) > 1:  # to an estimator, a column of 0 and 1 is a matrix of one label
        models.append((LabeledLDA(), X))
    for model, documents in models:
        with pytest.warns(DataConversionWarning):
            model.fit(documents, y)
        assert model.classes_.tolist() == sorted(set(classes))
        assert model.predict(documents).tolist() == classes
