"""The view that every model has: counts of words."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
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

        for position, text in enumerate(texts):
            with _placed(position, fail):
                add(_tokens(counting.tokenizer, text))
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
        from cflda.features.ngram_keys import count_words  # Only reading a corpus needs no numba.

        lines = [self.line_of(text, position, fail) for position, text in enumerate(texts)]
        codes = np.frombuffer(b"".join(lines), np.uint8)
        counts, columns, ends, lengths = count_words(*self.tables, codes, len(lines))
        return from_arrays(counts, columns, ends, self.n_columns), lengths

    def line_of(
        self, text: str, position: int = 0, fail: Callable[[str, int], DataError] | None = None
    ) -> bytes:
        """A text's tokens, as `word_keys` takes them."""
        is_simple = text.isascii() and "_" not in text and len(text) <= limits.MAX_TOKENS
        if is_simple and self._ascii_table:
            return text.encode().translate(self._ascii_table) + b"\xfe\xff"
        with _placed(position, fail):
            return _line(_tokens(self._splitter, text))

    def check(self) -> None:
        check_names("vocabulary", self.vocabulary)

    @cached_property
    def _splitter(self) -> Tokenizer:
        return self.tokenizer or Tokenizer()

    @cached_property
    def _ascii_table(self) -> bytes | None:
        """Where it is all that the tokenizer does: each letter's case, and 254 between tokens."""
        if not Tokenizer.keeps_every_token(self._splitter):
            return None
        table = bytes(code if chr(code).isalnum() else 254 for code in range(256))
        return table.lower() if self._splitter.lowercase else table

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        """For `count_words`."""
        from cflda.features.ngram_keys import make_table, word_keys

        keys, _ = word_keys(np.frombuffer(_line(self.vocabulary), np.uint8), 1)
        return make_table(keys), keys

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


def _tokens(tokenizer: Tokenizer, text: str) -> list[str]:
    tokens = first_tokens(tokenizer, text, limits.MAX_TOKENS + 1)
    check_tokens(len(tokens))
    return tokens


@contextmanager
def _placed(position: int, fail: Callable[[str, int], DataError] | None) -> Iterator[None]:
    """Say which text is over a limit."""
    try:
        yield
    except RowError as fault:
        if fail is None:
            raise DataError("texts", str(fault), position + 1) from None
        raise fail(str(fault), position) from None
