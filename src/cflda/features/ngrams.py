"""The view of n-grams: words and signs, their pairs, and runs of characters within words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

from cflda.checks import check_number
from cflda.features.ascii_codes import ascii_codes
from cflda.features.counting import Counting
from cflda.features.excerpts import Stretch, evenly_spaced
from cflda.features.matrices import from_arrays
from cflda.features.ngram_keys import (
    NgramTables,
    count_keys,
    find_keys,
    make_table,
    scale_rows,
)
from cflda.features.tfidf import inverse_document_frequency
from cflda.features.tokenizer import Tokenizer, token_spans
from cflda.features.view import Place, View
from cflda.native.jit import bound
from cflda.state import check_array, stored

NGRAMS = "ngrams"
SHORTEST, LONGEST = 3, 5
# N-grams matter in short texts. Of a long one they would only cost time, so they see its start:
# its share of so many characters in all, within these bounds.
ALL_CHARACTERS, FEWEST_CHARACTERS, MOST_CHARACTERS = 2_000_000, 300, 2000
# They also see evenly spaced passages of the rest, which add this share. Chosen on training parts.
FURTHER_SHARE, SHORTEST_PASSAGE, MOST_PASSAGES = 0.4, 60, 7
MOST_COLUMNS = 2_000_000
_BLOCK = 2000  # texts
_SIGN = re.compile(r"[^\w\s\u0300-\u036f\u200b-\u200f\ufe00-\ufe0f]")


@stored("ngrams")
@dataclass(frozen=True, eq=False)
class NgramView(View):
    """Damped TF-IDF, with the words' n-grams and the characters' each at unit length."""

    tokenizer: Tokenizer
    shortest: int
    longest: int
    most_characters: int
    keys: np.ndarray  # sorted: one for each column
    rarity: np.ndarray
    n_passages: int = 0  # besides the start
    passage_length: int = 0

    fewest_documents: ClassVar[int] = 2

    @classmethod
    def learn(cls, texts: Sequence[str], counting: Counting) -> tuple[Self, csr_matrix]:
        return cls.learn_within(ALL_CHARACTERS, texts, counting)

    @classmethod
    def learn_within(
        cls, all_characters: int, texts: Sequence[str], counting: Counting
    ) -> tuple[Self, csr_matrix]:
        """The options for rare words hold for n-grams too, of which `max_words` keeps ten each."""
        tokenizer = counting.tokenizer
        tokenizer = tokenizer.without_code() if Tokenizer.is_plain(tokenizer) else tokenizer
        length = min(max(all_characters // len(texts), FEWEST_CHARACTERS), MOST_CHARACTERS)
        further = round(FURTHER_SHARE * length)
        n_passages = min(further // SHORTEST_PASSAGE, MOST_PASSAGES)
        passages = n_passages, further // n_passages
        view = cls(tokenizer, SHORTEST, LONGEST, length, np.empty(0), np.empty(0), *passages)
        blocks = [view._codes(block) for block in _blocks(texts)]
        seen = [np.unique(view._keys(*block)[0], return_counts=True) for block in blocks]
        keys, where = np.unique(np.concatenate([keys for keys, _ in seen]), return_inverse=True)
        totals = np.bincount(where, np.concatenate([counts for _, counts in seen]))
        least = max(counting.min_documents, cls.fewest_documents)
        view = replace(view, keys=keys[totals >= least])
        X = vstack([view._matrix(view._counts(*block), None) for block in blocks], format="csr")
        most = min(10 * (counting.max_words or MOST_COLUMNS), MOST_COLUMNS)
        kept = replace(counting, min_documents=least, max_words=most).kept_columns(X)
        X = X[:, kept].sorted_indices()
        view = replace(view, keys=view.keys[kept], rarity=inverse_document_frequency(X))
        scale_rows(X.data, X.indices, X.indptr, view.rarity, view._n_of_words)
        return view, X

    @property
    def n_columns(self) -> int:
        return len(self.keys)

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        parts = [self._matrix(self._counts(*self._codes(b)), self.rarity) for b in _blocks(texts)]
        return parts[0] if len(parts) == 1 else vstack(parts, format="csr")

    def codes_of(self, text: str) -> np.ndarray:
        """The code points of the tokens that are read, each with a space after it."""
        if text.isascii() and self._ascii_codes:
            return self._ascii_codes(text.encode())
        return _as_codes(self._spans(self._excerpt(text)))

    @property
    def tables(self) -> NgramTables:
        """For `ngram_row`."""
        return self.shortest, self.longest, self._table, self.keys, self.rarity, self._n_of_words

    def locate(self, text: str) -> Iterator[Place]:
        """A run of characters stands for its whole word."""
        spans = [
            (token, offset + start, offset + end)
            for offset, stop in self._passages(text)
            for token, start, end in self._spans(text[offset:stop])
        ]
        codes = _as_codes(spans)
        keys, places, _ = self._keys(codes, np.array([len(codes)]))
        tokens = np.flatnonzero(codes == ord(" ")).searchsorted(places)
        columns = self.keys.searchsorted(keys).clip(max=self.n_columns - 1)
        known = np.flatnonzero(self.keys[columns] == keys) if self.n_columns else columns[:0]
        for column, (first, last) in zip(
            columns[known].tolist(), tokens[known].tolist(), strict=True
        ):
            yield Place(column, spans[first][1], spans[last][2])

    def check(self) -> None:
        check_number("longest", self.longest, least=1, most=20)
        check_number("shortest", self.shortest, least=1, most=self.longest)
        check_number("most_characters", self.most_characters, least=1, most=2**20)
        check_number("n_passages", self.n_passages, whole=True, least=0, most=100)
        check_number("passage_length", self.passage_length, whole=True, least=0, most=2**20)
        check_array("keys", self.keys, (self.keys.size,), np.uint64)
        check_array("rarity", self.rarity, self.keys.shape, np.float64, (1, 100))
        # Keys that crowd one part of the table would make building it take hours.
        slots = (self.keys & np.uint64(2**16 - 1)).astype(np.int64)
        if np.bincount(slots, minlength=1).max() > 50 + self.n_columns // 2**12:
            raise ValueError("its n-grams' keys are not evenly spread")

    @cached_property
    def _table(self) -> np.ndarray:
        return make_table(self.keys)

    @cached_property
    def _n_of_words(self) -> int:
        return int(self.keys.searchsorted(np.uint64(2**63)))

    @cached_property
    def _ascii_codes(self) -> Callable[[bytes], np.ndarray] | None:
        if not Tokenizer.keeps_every_token(self.tokenizer):
            return None
        sizes = map(int, (self.most_characters, self.n_passages, self.passage_length))
        return bound(ascii_codes, (self.tokenizer.lowercase, *sizes), (b"",))

    def _codes(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Those of `codes_of` in one array, and where each text's end."""
        each = list(map(self.codes_of, texts))
        ends = np.array(list(accumulate(map(len, each))), np.int64)
        return np.concatenate([np.zeros(0, np.uint32), *each]), ends

    def _passages(self, text: str) -> list[Stretch]:
        start = self.most_characters
        if not (self.n_passages and self.passage_length) or len(text) <= start:
            return [(0, start)]
        spaced = evenly_spaced(text, self.passage_length, self.n_passages + 1)
        return [(0, start), *(passage for passage in spaced if passage[0] >= start)]

    def _excerpt(self, text: str) -> str:
        if len(text) <= self.most_characters:
            return text
        return " ".join([text[start:end] for start, end in self._passages(text)])

    def _spans(self, text: str) -> list[tuple[str, int, int]]:
        """The tokenizer's words and, between them, each sign."""
        words = token_spans(self.tokenizer, text)
        within = {place for _, start, end in words for place in range(start, end)}
        signs = [(s[0], *s.span()) for s in _SIGN.finditer(text) if s.start() not in within]
        spans = ((token.replace(" ", "_"), *at) for token, *at in words + signs if token)
        return sorted(spans, key=lambda span: span[1:])  # type: ignore[arg-type]

    def _keys(self, codes: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
        return find_keys(codes, ends, self.shortest, self.longest)

    def _counts(self, codes: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
        found, _, starts = self._keys(codes, ends)
        return count_keys(found, starts, self._table, self.keys)

    def _matrix(self, arrays: tuple[np.ndarray, ...], rarity: np.ndarray | None) -> csr_matrix:
        counts, columns, ends = arrays
        if rarity is not None:
            scale_rows(counts, columns, ends, rarity, self._n_of_words)
        return from_arrays(counts, columns, ends, self.n_columns)


def _blocks(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[start : start + _BLOCK] for start in range(0, max(len(texts), 1), _BLOCK)]


def _as_codes(spans: list[tuple[str, int, int]]) -> np.ndarray:
    line = "".join([f"{token} " for token, _, _ in spans])
    return np.frombuffer(bytearray(line, "utf-32-le", "surrogatepass"), np.uint32)
