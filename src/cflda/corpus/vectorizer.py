"""Documents as rows of counts over a fixed vocabulary."""

import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from itertools import repeat
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_matrix

from cflda.corpus import limits
from cflda.corpus.documents import Document, Documents, RowError, check_tokens
from cflda.corpus.tokenizer import Tokenizer
from cflda.errors import DataError, InputError

_UNKNOWN = -1


class Vectorizer:
    """A vocabulary, and the tokenizer that made it: None if the words came from a count file."""

    def __init__(self, vocabulary: Sequence[str], tokenizer: Tokenizer | None = None) -> None:
        self.vocabulary, self.tokenizer = list(vocabulary), tokenizer
        self.index = {word: column for column, word in enumerate(self.vocabulary)}
        self._matches: WeakKeyDictionary[Documents, list[int]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple[list[str], Tokenizer | None]]:
        return type(self), (self.vocabulary, self.tokenizer)

    def transform(self, texts: Iterable[str]) -> csr_matrix:
        """Count the words of each text. Words outside the vocabulary are left out."""
        return self._count_texts(enumerate(checked_texts(texts), 1), "texts")

    def transform_documents(self, batch: Sequence[Document], documents: Documents) -> csr_matrix:
        """Count some of an open file's documents. A count file's words are matched by name."""
        if documents.kind == "text":
            return self._count_texts(((d.line, d.text or "") for d in batch), documents.source)
        matches = self._match(documents)
        columns, counts, ends = array("i"), array("d"), [0]
        for document in batch:
            values = document.counts or {}
            columns.extend(map(matches.__getitem__, values))
            counts.extend(values.values())
            ends.append(len(columns))
        return self._matrix(np.asarray(counts), np.asarray(columns), ends)

    def shared_words(self, documents: Documents) -> int:
        """How many of a count file's words, as far as it has been read, are in the vocabulary."""
        matches = self._match(documents)
        return len(matches) - matches.count(_UNKNOWN)

    def _match(self, documents: Documents) -> list[int]:
        matches = self._matches.setdefault(documents, [])
        for word in documents.vocabulary[len(matches) :]:
            spellings = [word]
            if len(word) <= limits.MAX_LABEL_LENGTH:
                spellings += unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)
            if self.tokenizer is not None and len(tokens := self.tokenizer.tokens(word)) == 1:
                spellings += tokens
            matches.append(next((self.index[s] for s in spellings if s in self.index), _UNKNOWN))
        return matches

    def _count_texts(self, texts: Iterable[tuple[int, str]], source: str) -> csr_matrix:
        tokenizer, find = self.tokenizer or Tokenizer(), self.index.get
        columns, ends = array("i"), [0]
        for line, text in texts:
            columns.extend(
                map(find, bounded_tokens(tokenizer, text, source, line), repeat(_UNKNOWN))
            )
            ends.append(len(columns))
        return self._matrix(np.ones(len(columns)), np.asarray(columns), ends)

    def _matrix(self, counts: np.ndarray, columns: np.ndarray, ends: list[int]) -> csr_matrix:
        known = columns != _UNKNOWN
        kept_before = np.concatenate([[0], np.cumsum(known)])
        parts = (counts[known], columns[known], kept_before[ends])
        matrix = csr_matrix(parts, shape=(len(ends) - 1, len(self.vocabulary)))
        matrix.sum_duplicates()
        return matrix


def bounded_tokens(tokenizer: Tokenizer, text: str, source: str, line: int) -> list[str]:
    """Tokenise a document, stopping as soon as it is past the limit."""
    tokens = tokenizer.tokens(text, limits.MAX_TOKENS + 1)
    try:
        check_tokens(len(tokens))
    except RowError as fault:
        raise DataError(source, str(fault), line) from None
    return tokens


def checked_texts(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"Expected a list of texts, not one {type(texts).__name__}.")
    for place, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"texts[{place}] is of type {type(text).__name__}, not a string.")
        yield text
