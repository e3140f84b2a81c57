"""What every named model promises."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import f1_score
from support.corpora import small_corpus

import cflda
from cflda.errors import InputError

X, Y = small_corpus(words=1000)
X = np.hstack([X, np.zeros((len(X), 1))])  # a word that training never sees
X_TRAIN, Y_TRAIN, X_TEST, Y_TEST = X[:110], Y[:110], X[110:], Y[110:]
# Well above the 0.44 that giving every label to every document scores.
LEARNED = 0.55


@pytest.fixture(scope="module", params=cflda.MODEL_NAMES)
def fitted(request):
    return cflda.make_model(request.param, random_state=0, n_jobs=1).fit(X_TRAIN, Y_TRAIN)


@pytest.fixture
def model(fitted):
    return clone(fitted)


def test_it_learns(fitted):
    predicted = fitted.predict(X_TEST)
    assert isinstance(predicted, np.ndarray)
    assert np.array_equal(predicted, fitted.decision_function(X_TEST) > 0)
    assert f1_score(Y_TEST, predicted, average="micro") > LEARNED
    fitted.check_state()


def test_one_seed_gives_one_result_at_any_thread_count(fitted, model):
    scores = model.set_params(n_jobs=3).fit(X_TRAIN, Y_TRAIN).decision_function(X_TEST)
    assert np.array_equal(scores, fitted.decision_function(X_TEST))


def test_a_result_ignores_the_other_documents_and_their_order(fitted):
    together = fitted.decision_function(X_TEST)
    assert np.array_equal(fitted.decision_function(X_TEST[::-1])[::-1], together)
    for d in (0, 7, 39):
        assert np.array_equal(fitted.decision_function(X_TEST[[d]])[0], together[d])


def untidy(dense):
    """CSR with unsorted, repeated and zero entries, and 64-bit indices."""
    tidy = sparse.csr_array(dense)
    rows = [np.tile(row[::-1], 3) for row in np.split(np.arange(tidy.nnz), tidy.indptr[1:-1])]
    shares = np.concatenate([np.repeat([0.5, 0, 0.5], len(row) // 3) for row in rows])
    entries = np.concatenate(rows)
    parts = (tidy.indices[entries].astype(np.int64), 3 * tidy.indptr.astype(np.int64))
    return sparse.csr_array((tidy.data[entries] * shares, *parts), shape=dense.shape)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, untidy, np.ndarray.tolist])
def test_the_form_of_the_input_changes_nothing(fitted, model, form):
    counts = form(X_TRAIN)
    before = pickle.dumps(getattr(counts, "data", counts))
    scores = model.fit(counts, form(Y_TRAIN)).decision_function(form(X_TEST))
    assert np.array_equal(scores, fitted.decision_function(X_TEST))
    assert pickle.dumps(getattr(counts, "data", counts)) == before


def test_a_document_of_unseen_words_is_an_empty_one(fitted):
    documents = np.zeros((2, X.shape[1]))
    documents[1, -1] = 5
    empty, unseen = fitted.decision_function(documents)
    assert np.isfinite(empty).all()
    assert np.array_equal(empty, unseen)


def test_empty_and_unlabelled_training_documents_and_an_unused_label(model):
    counts, labels = X_TRAIN.copy(), np.hstack([Y_TRAIN, np.zeros((len(Y_TRAIN), 1), int)])
    counts[:3], labels[2:6] = 0, 0
    predicted = model.fit(counts, labels).predict(X)
    assert not predicted[:, -1].any()
    assert f1_score(Y_TEST, predicted[110:, :-1], average="micro") > LEARNED


@pytest.mark.parametrize("n_labels", [1, 2])
def test_fewer_than_three_labels(model, n_labels):
    predicted = model.fit(X_TRAIN, Y_TRAIN[:, :n_labels]).predict(X_TEST)
    assert predicted.shape == (len(X_TEST), n_labels)
    assert predicted.any()


@pytest.mark.parametrize("n_documents", [1, 2, 30])
def test_a_tiny_corpus_with_labels_that_occur_once(model, n_documents):
    labels = np.hstack([Y_TRAIN, np.eye(len(Y_TRAIN), 4, dtype=int)])[:n_documents]
    model.fit(X_TRAIN[:n_documents], labels).check_state()
    assert np.isfinite(model.decision_function(X_TEST)).all()


def test_a_corpus_without_words(model):
    model.fit(np.zeros((8, 3)), Y_TRAIN[:8]).check_state()
    assert np.isfinite(model.decision_function(np.eye(3))).all()


def test_fractional_counts(model):
    predicted = model.fit(X_TRAIN * 0.7, Y_TRAIN).predict(X_TEST * 0.7)
    assert f1_score(Y_TEST, predicted, average="micro") > LEARNED


def test_one_label_a_document(model):
    single = Y.sum(axis=1) == 1
    names = np.array(list("abcdef"))[Y[single].argmax(axis=1)]
    predicted = model.fit(X[single][:50], names[:50]).predict(X[single][50:])
    assert predicted.shape == names[50:].shape
    assert (predicted == names[50:]).mean() > 0.6


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_a_bad_count_is_named(fitted, model, value):
    counts = X_TRAIN.copy()
    counts[4, 2] = value
    with pytest.raises(InputError, match=r"X\[4, 2\]"):
        model.fit(counts, Y_TRAIN)
    with pytest.raises(InputError, match=r"X\[4, 2\]"):
        fitted.predict(sparse.csr_matrix(counts))


def test_mismatched_shapes_and_bad_labels_are_named(fitted, model):
    with pytest.raises(InputError, match="110 documents, but y has 109"):
        model.fit(X_TRAIN, Y_TRAIN[1:])
    with pytest.raises(InputError, match="only 0 and 1"):
        model.fit(X_TRAIN, Y_TRAIN * 2)
    with pytest.raises(InputError, match="No training document has a label"):
        model.fit(X_TRAIN, Y_TRAIN * 0)
    with pytest.raises(InputError, match="1000 features"):
        fitted.predict(X_TEST[:, 1:])


def test_credit_goes_to_the_documents_own_words(fitted):
    for counts, (words, credit) in zip(X_TEST, fitted.word_credit(X_TEST), strict=True):
        assert credit.shape == (len(words), Y.shape[1])
        assert counts[words][(credit > 0).any(axis=1)].all()
    assert fitted.label_word_scores().shape == (Y.shape[1], X.shape[1])
