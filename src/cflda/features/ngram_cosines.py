"""N-grams for comparing two texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.counting import Counting
from cflda.features.matrices import from_arrays
from cflda.features.ngram_keys import count_keys
from cflda.features.ngrams import NgramView
from cflda.features.tfidf import recount
from cflda.features.view import Place
from cflda.state import stored

LONG_TEXT_NAMES = "long-text-names"
SHORT_TEXT, LONG_TEXT = 600, 2800  # characters


@stored("ngram-cosines")
@dataclass(frozen=True, eq=False)
class CosineNgramView(NgramView):
    """The product of two rows is the cosine of their texts.

    It keeps the n-grams that occur once, and unknown ones count toward a text's length. So a text
    is as like the examples whether or not it was among them, and leaving one out is a fair trial.
    """

    fewest_documents = 1

    @classmethod
    def learn(cls, texts: Sequence[str], counting: Counting) -> tuple[Self, csr_matrix]:
        view = cls.of(texts, counting)
        return view, view.transform(texts)

    @classmethod
    def of(cls, texts: Sequence[str], counting: Counting) -> Self:
        """`learn`, without the matrix."""
        return super().learn(texts, counting)[0]

    def without_lone_pairs(self, texts: Sequence[str], public: Sequence[str]) -> Self:
        """Without the word pairs that only one text has, by which it could be put together again.

        Those of the `public` texts stay.
        """
        found, places, starts = self._keys(*self._codes(texts))
        counts = count_keys(found, starts, self._table, self.keys)
        is_lone = np.bincount(counts[1], minlength=self.n_columns) < 2
        is_pair = np.isin(self.keys, found[places[:, 0] != places[:, 1]])
        kept = ~(is_lone & is_pair) | (self.transform(public).getnnz(axis=0) > 0)
        return replace(self, keys=self.keys[kept], rarity=self.rarity[kept])

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        found, _, starts = self._keys(*self._codes(texts))
        counts, columns, ends = count_keys(found, starts, self._table, self.keys)
        rows = np.repeat(np.arange(len(texts)), np.diff(ends))
        values = recount(counts, "damped") * self.rarity[columns]
        n_unknown = np.diff(starts) - np.bincount(rows, counts, len(texts))
        squares = np.bincount(rows, values**2, len(texts)) + n_unknown * self._rarest**2
        return from_arrays(values / np.sqrt(squares)[rows], columns, ends, self.n_columns)

    @cached_property
    def _rarest(self) -> float:
        return float(self.rarity.max(initial=1))


@stored("long-text-ngrams")
@dataclass(frozen=True, eq=False)
class LongTextNgramView(CosineNgramView):
    """The same rows for long texts, which fade to nothing for a text of one passage.

    The mean of many passages' vectors blurs the words that give a label away, and these don't.
    """

    @classmethod
    def like(cls, view: CosineNgramView) -> Self:
        return cls(*(getattr(view, field.name) for field in fields(view)))

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        shares = np.interp(list(map(len, texts)), (SHORT_TEXT, LONG_TEXT), (0, 1))
        X = super().transform([text if len(text) > SHORT_TEXT else "" for text in texts])
        X.data *= np.repeat(shares, np.diff(X.indptr))
        return X

    def locate(self, text: str) -> Iterator[Place]:
        return super().locate(text if len(text) > SHORT_TEXT else "")
