import logging
import pickle

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from support.corpus_files import open_documents

from cflda import load_corpus
from cflda.errors import DataError, InputError
from cflda.features.collect import collect
from cflda.features.counting import Counting
from cflda.features.tokenizer import Tokenizer
from cflda.features.words import WordMatcher, WordView
from cflda.formats.memory import from_texts

TEXTS = ["Wheat, wheat and corn", "", "Corn prices rose; oil oil oil", "Thé and corn"]


def test_counts_agree_with_scikit_learn():
    theirs = CountVectorizer().fit(TEXTS)
    corpus = collect(from_texts(TEXTS, [["b", "a"], [], "10", [9]]), Counting())
    assert corpus.vocabulary == list(theirs.get_feature_names_out())
    np.testing.assert_array_equal(corpus.X.toarray(), theirs.transform(TEXTS).toarray())
    assert corpus.labels == ["9", "10", "a", "b"]
    assert corpus.Y.toarray().tolist() == [[0, 0, 1, 1], [0] * 4, [0, 1, 0, 0], [1, 0, 0, 0]]
    new = ["corn rye corn", "rye", "", "THÉ"]
    ours = pickle.loads(pickle.dumps(WordView(corpus.vocabulary, corpus.tokenizer)))
    np.testing.assert_array_equal(ours.transform(new).toarray(), theirs.transform(new).toarray())


@pytest.mark.parametrize(
    ("bounds", "words"),
    [
        ({"min_count": 3}, ["corn", "oil"]),
        ({"min_documents": 2}, ["and", "corn"]),
        ({"max_words": 3}, ["and", "corn", "oil"]),
    ],
)
def test_rare_words_are_left_out(bounds, words):
    corpus = collect(from_texts(TEXTS), Counting(**bounds))
    assert corpus.vocabulary == words
    assert (WordView(words).transform(TEXTS) != corpus.X).nnz == 0


def test_a_count_files_words_are_matched_by_name(tmp_path):
    names = ["oil", "rye", "Corn", "the\u0301"]
    header = "".join(f"@attribute {name} numeric\n" for name in names)
    (tmp_path / "new.arff").write_text(f"@relation r\n{header}@data\n1,2,3,4\n", "utf-8")
    view = WordView(["corn", "thé", "wheat", "oil"], Tokenizer())
    with open_documents(tmp_path / "new.arff", labels="ignored") as documents:
        matcher = WordMatcher(view, documents.vocabulary)
        assert matcher.n_shared() == 3
        X = matcher.transform(list(documents))
    assert X.toarray().tolist() == [[3, 4, 0, 1]]


def test_matching_follows_a_vocabulary_that_grows(tmp_path):
    (tmp_path / "new.svm").write_text("0 1:1\n0 3:2 9:1\n")
    view = WordView(["3", "1"])
    with open_documents(tmp_path / "new.svm") as documents:
        matcher = WordMatcher(view, documents.vocabulary)
        parts = [matcher.transform(b) for b in documents.batches(1)]
    assert [part.toarray().tolist() for part in parts] == [[[0, 1]], [[2, 0]]]


def test_batches_of_long_documents_are_short():
    assert [len(batch) for batch in from_texts(["w" * 3_000_000] * 3).batches()] == [2, 1]


def test_guesses_and_near_duplicate_labels_are_logged(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("text,labels\nw,Food\nw,food.\nw,art\n")
    with caplog.at_level(logging.INFO, "cflda"):
        load_corpus(tmp_path / "a.csv")
    assert "kept apart: 'Food', 'food.'." in caplog.text


@pytest.mark.parametrize(
    ("texts", "labels"),
    [("one text", None), ([3], None), (["a"], []), (["a"], ["x", "y"]), (["a"], [[0, 1, 0]])],
)
def test_bad_lists(texts, labels):
    with pytest.raises(InputError):
        collect(from_texts(texts, labels), Counting())


@pytest.mark.parametrize(
    ("texts", "cause"), [([], "no documents"), (["", "!"], "no word"), (["a"], "frequent enough")]
)
def test_nothing_to_learn_from(texts, cause):
    with pytest.raises(DataError, match=cause):
        collect(from_texts(texts), Counting(min_count=2))
