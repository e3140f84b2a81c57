"""Parts as a user would write them. Stored models and pickles name them, so keep the names."""

import re
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from cflda import (
    CreditingScorer,
    Learner,
    ProposingScorer,
    SpanCredit,
    Tokenizer,
    View,
    WordCredit,
    stored,
)
from cflda.features.view import Place
from cflda.state import check_array

CODE = re.compile(r"\w*[A-Z]\w*")


@stored("toy-codes")
@dataclass(frozen=True)
class Codes(View):
    """A dense, signed vector for each word that has a capital letter, added up."""

    size: int

    def learn(self, texts, counting):
        return self, self.transform(texts)

    @property
    def n_columns(self):
        return self.size

    def vector(self, word):
        return np.random.default_rng(crc32(word.encode())).normal(size=self.size) / self.size**0.5

    def transform(self, texts):
        return np.array(
            [sum(map(self.vector, CODE.findall(t)), np.zeros(self.size)) for t in texts]
        )


@stored("toy-likeness")
@dataclass(frozen=True, eq=False)
class Likeness(ProposingScorer):
    """To each label's description."""

    descriptions: np.ndarray
    n_proposed: int

    def scores(self, X):
        return X @ self.descriptions.T

    def propose(self, X):
        return np.argsort(-self.scores(X))[:, : self.n_proposed]

    def explain(self, text, row, view, labels):
        words = list(CODE.finditer(text))
        starts, ends = np.array([word.span() for word in words], int).reshape(-1, 2).T
        vectors = np.reshape([view.vector(word[0]) for word in words], (-1, view.size))
        return SpanCredit(starts, ends, self.scores(vectors)[:, labels])

    def check(self, n_columns, n_labels):
        if self.descriptions.shape != (n_labels, n_columns):
            raise ValueError("its descriptions don't fit")


@stored("toy-likeness-learner")
@dataclass(frozen=True, eq=False)
class LikenessLearner(Learner):
    n_proposed: int
    descriptions: np.ndarray = field(default_factory=lambda: np.empty(0))
    view = "codes"

    def told(self, task):
        texts = [task.descriptions.get(label, "") for label in task.labels]
        return replace(self, descriptions=task.views["codes"].transform(texts))

    def fit(self, X, Y, seed, n_jobs):
        return Likeness(self.descriptions, self.n_proposed)


@stored("toy-capitals")
@dataclass(frozen=True)
class Capitals(View):
    """Capital letters, which the view of words can't see."""

    letters: str

    @classmethod
    def learn(cls, texts, counting):
        view = cls("".join(sorted(set(re.findall("[A-Z]", "".join(texts))))))
        return view, view.transform(texts)

    @property
    def n_columns(self):
        return len(self.letters)

    def transform(self, texts):
        return csr_matrix([[text.count(c) for c in self.letters] for text in texts], dtype=float)

    def locate(self, text):
        return [
            Place(self.letters.find(c), i, i + 1) for i, c in enumerate(text) if c in self.letters
        ]


@stored("toy-centroids")
@dataclass(frozen=True, eq=False)
class Centroids(CreditingScorer):
    means: np.ndarray

    def scores(self, X):
        return X @ self.means

    def credit(self, document, labels):
        means = self.means[document.indices][:, labels]
        return WordCredit(document.indices, document.data[:, None] * means)

    def check(self, n_columns, n_labels):
        check_array("means", self.means, (n_columns, n_labels), np.float64)


class CentroidLearner(Learner):
    view = "capitals"

    def fit(self, X, Y, seed, n_jobs):
        return Centroids((X.T @ Y).toarray() / Y.getnnz(axis=0).clip(1))


class Stemmer(Tokenizer):
    def tokens(self, text):
        return [token.removesuffix("s") for token in super().tokens(text)]


def by_position(X, Y):
    return 1 + np.arange(X.shape[1]) % 3
