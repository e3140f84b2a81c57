"""The view of n-grams, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from support.command import read_sample

from cflda import Tokenizer
from cflda.features.counting import Counting
from cflda.features.ngrams import NgramView

TEXTS = [*read_sample()[0], "Naïve café?", "naïve CAFÉ!"]
TOKEN = r"\w+|[^\w\s]"


def characters(text):
    words = [f" {word} " for word in Tokenizer().tokens(text) if len(word) > 1]
    return [w[i : i + n] for w in words for n in (3, 4, 5) for i in range(len(w) - n + 1)]


def test_the_matrix_is_scikit_learns_but_for_the_order_of_columns():
    view, X = NgramView.learn(TEXTS, Counting())
    options = {"min_df": 2, "sublinear_tf": True}
    parts = [
        TfidfVectorizer(token_pattern=TOKEN, ngram_range=(1, 2), **options).fit_transform(TEXTS),
        TfidfVectorizer(analyzer=characters, **options).fit_transform(TEXTS),
    ]
    assert view.n_columns == sum(part.shape[1] for part in parts)
    expected = sum(part @ part.T for part in parts).toarray()
    np.testing.assert_allclose((X @ X.T).toarray(), expected, atol=1e-12)
    np.testing.assert_allclose(view.transform(TEXTS).toarray(), X.toarray(), atol=1e-12)


def test_each_counted_column_is_found_at_whole_words():
    view, text = NgramView.learn(TEXTS, Counting())[0], "Parcels, the CAFÉ"
    places = list(view.locate(text))
    assert {place.column for place in places} == set(view.transform([text]).indices)
    assert {text[start:end] for _, start, end in places} == {"Parcels", ",", "the", "CAFÉ"}


@pytest.mark.parametrize(
    ("tokenizer", "other", "is_same"),
    [
        (Tokenizer(), "NAÏVE", True),
        (Tokenizer(lowercase=False), "NAÏVE", False),
        (Tokenizer(), "naive", False),
        (Tokenizer(strip_accents=True), "naive", True),
    ],
)
def test_case_and_accents_follow_the_tokenizer(tokenizer, other, is_same):
    X = NgramView.learn(TEXTS, Counting(tokenizer))[0].transform(["naïve", other])
    assert ((X[0] != X[1]).nnz == 0) == is_same


def test_the_options_for_rare_words_apply():
    assert NgramView.learn(TEXTS, Counting(min_documents=5))[1].getnnz(axis=0).min() == 5
    assert NgramView.learn(TEXTS, Counting(max_words=7))[0].n_columns == 70
