"""The view that every model has: counts of words."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import DataError
from cflda.features.counting import Counting
from cflda.features.matrices import UNKNOWN, CountRows, from_arrays
from cflda.features.tokenizer import Tokenizer, first_tokens, token_spans
from cflda.features.view import Place, View
from cflda.formats import limits
from cflda.formats.documents import Document, RowError, check_tokens
from cflda.state import check_names, stored


@stored("words")
@dataclass(frozen=True, eq=False, repr=False)
class WordView(View):
    """A vocabulary, and the tokenizer that made it: None if the words came from a count file."""

    vocabulary: list[str]
    tokenizer: Tokenizer | None = None

    @classmethod
    def learn(
        cls,
        texts: Iterable[str],
        counting: Counting,
        fail: Callable[[str, int], DataError] | None = None,
    ) -> tuple[Self, csr_matrix]:
        """The vocabulary is sorted. `fail` makes the error for a cause and a text's position."""
        index: dict[str, int] = defaultdict(count().__next__)

        rows = CountRows()

        def add(tokens: list[str]) -> None:
            counts = Counter(tokens)
            rows.add(map(index.__getitem__, counts), counts.values())
            if len(index) > limits.MAX_WORDS:
                raise RowError(f"there are more than the limit of {limits.MAX_WORDS:,} words")

        _for_tokens(texts, counting.tokenizer, add, fail)
        vocabulary = sorted(index)
        X = rows.matrix(len(index))[:, [index[word] for word in vocabulary]].sorted_indices()
        if not counting.keeps_all:
            kept = counting.kept_columns(X)
            X, vocabulary = X[:, kept], [vocabulary[column] for column in kept]
        return cls(vocabulary, counting.tokenizer), X

    @property
    def n_columns(self) -> int:
        return len(self.vocabulary)

    def transform(
        self, texts: Iterable[str], fail: Callable[[str, int], DataError] | None = None
    ) -> csr_matrix:
        """Words outside the vocabulary are left out."""
        return self.count(texts, fail)[0]

    def count(
        self, texts: Iterable[str], fail: Callable[[str, int], DataError] | None = None
    ) -> tuple[csr_matrix, np.ndarray]:
        """The matrix, and each text's number of tokens, known or not."""
        lines: list[bytes] = []
        _for_tokens(texts, self._splitter, lambda tokens: lines.append(_line(tokens)), fail)
        codes = np.frombuffer(b"".join(lines), np.uint8)
        counts, columns, ends, lengths = self._counter(codes, len(lines))
        return from_arrays(counts, columns, ends, self.n_columns), lengths

    def check(self) -> None:
        check_names("vocabulary", self.vocabulary)

    @cached_property
    def _splitter(self) -> Tokenizer:
        return self.tokenizer or Tokenizer()

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    @cached_property
    def _counter(self) -> Callable[[np.ndarray, int], tuple[np.ndarray, ...]]:
        # Only reading a corpus needs no numba.
        from cflda.features.ngram_keys import count_words, make_table, word_keys

        keys, _ = word_keys(np.frombuffer(_line(self.vocabulary), np.uint8), 1)
        return partial(count_words, make_table(keys), keys)

    def locate(self, text: str) -> list[Place]:
        return [Place(self.index[w], *at) for w, *at in self.spans(text) if w in self.index]

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """Each token, known or not, with its start and end."""
        return token_spans(self._splitter, text)


class WordMatcher:
    """Moves the counts of a file, whose vocabulary may grow as it is read, to a view's columns."""

    def __init__(self, view: WordView, vocabulary: list[str]) -> None:
        self._view, self._vocabulary = view, vocabulary
        self._columns: list[int] = []

    def n_shared(self) -> int:
        """How many of the file's words the view has."""
        return int(np.count_nonzero(np.array(self._matched()) != UNKNOWN))

    def transform(self, documents: Iterable[Document]) -> csr_matrix:
        columns, rows = self._matched(), CountRows()
        for document in documents:
            counts = document.counts or {}
            rows.add(map(columns.__getitem__, counts), counts.values())
        return rows.matrix(self._view.n_columns)

    def _matched(self) -> list[int]:
        index, tokenizer = self._view.index, self._view.tokenizer
        for word in self._vocabulary[len(self._columns) :]:
            spellings = [word]
            if len(word) <= limits.MAX_LABEL_LENGTH:
                spellings += unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)
            if tokenizer is not None and len(tokens := first_tokens(tokenizer, word, 2)) == 1:
                spellings += tokens
            self._columns.append(next((index[s] for s in spellings if s in index), UNKNOWN))
        return self._columns


def _line(tokens: list[str]) -> bytes:
    """UTF-8 with a 0 after each token, and then the byte 255. Neither is within a token."""
    line = "\0".join([*tokens, ""])
    if line.count("\0") > len(tokens):
        return _line([token.replace("\0", "\udc00") for token in tokens])
    return line.encode("utf-8", "surrogatepass") + b"\xff"


def _for_tokens(
    texts: Iterable[str],
    tokenizer: Tokenizer,
    use: Callable[[list[str]], None],
    fail: Callable[[str, int], DataError] | None,
) -> None:
    """The one routine that splits texts into words, in training and in prediction."""
    for position, text in enumerate(texts):
        try:
            tokens = first_tokens(tokenizer, text, limits.MAX_TOKENS + 1)
            check_tokens(len(tokens))
            use(tokens)
        except RowError as fault:
            if fail is None:
                raise DataError("texts", str(fault), position + 1) from None
            raise fail(str(fault), position) from None
