"""A stream of documents gathered into a `Corpus`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, zip_longest
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.corpus import limits
from cflda.corpus.columns import header_key
from cflda.corpus.corpus import Corpus
from cflda.corpus.counts import collect_counts
from cflda.corpus.documents import Document, Documents, RowError, clean_label
from cflda.corpus.matrices import CountRows, LabelRows
from cflda.corpus.source import listed
from cflda.corpus.tokenizer import Tokenizer
from cflda.corpus.vectorizer import bounded_tokens, checked_texts
from cflda.errors import DataError, InputError


def collect(
    documents: Documents,
    *,
    tokenizer: Tokenizer | None = None,
    min_count: int = 1,
    min_documents: int = 1,
    max_words: int | None = None,
) -> Corpus:
    """Read every document, in one pass. Text gets a sorted vocabulary."""
    _check_bounds(min_count, min_documents, max_words)
    if documents.kind == "counts":
        corpus = collect_counts(documents)
    else:
        corpus = _collect_texts(documents, tokenizer or Tokenizer())
    _note_similar_labels(corpus.labels, documents.notices)
    if (min_count, min_documents, max_words) == (1, 1, None):
        return corpus
    kept = frequent_words(corpus.X, min_count, min_documents, max_words)
    if corpus.vocabulary and not len(kept):
        raise DataError(documents.source, "no word is frequent enough for the minimum counts")
    return replace(corpus, X=corpus.X[:, kept], vocabulary=[corpus.vocabulary[c] for c in kept])


def frequent_words(
    X: csr_matrix, min_count: int = 1, min_documents: int = 1, max_words: int | None = None
) -> np.ndarray:
    """Return, in order, the columns that reach both minimums and are among the commonest."""
    _check_bounds(min_count, min_documents, max_words)
    totals = np.bincount(X.indices, X.data, X.shape[1])
    holders = np.bincount(X.indices[X.data > 0], minlength=X.shape[1])
    # A minimum of 1 asks only that the word occurs, though its counts may be fractions.
    kept = np.flatnonzero(((totals >= min_count) | (min_count == 1)) & (holders >= min_documents))
    return np.sort(kept[np.argsort(-totals[kept], kind="stable")[:max_words]])


def from_texts(texts: Iterable[str], labels: Iterable[Any] | None = None) -> Documents:
    """Wrap texts, and for each a list of label names or a single name, as a stream."""

    def rows() -> Iterator[Document]:
        ended = object()
        pairs = zip_longest(checked_texts(texts), () if labels is None else labels, fillvalue=ended)
        for number, (text, names) in enumerate(pairs, 1):
            if not isinstance(text, str) or (labels is not None and names is ended):
                raise InputError("There must be as many sets of labels as there are texts.")
            yield Document(number, number, None if labels is None else _names(names, number), text)

    return Documents(None, "text", "text", labels is not None, rows())


def label_matrix(label_sets: Iterable[Iterable[str] | None], names: Sequence[str]) -> csr_matrix:
    """Return a 0/1 matrix with a column for each of `names`. Other labels are left out."""
    index, rows = {name: column for column, name in enumerate(names)}, CountRows()
    for labels in label_sets:
        columns = {index[name] for name in labels or () if name in index}
        rows.add(columns, [1.0] * len(columns))
    return rows.matrix(len(names)).astype(np.int32)


def _collect_texts(documents: Documents, tokenizer: Tokenizer) -> Corpus:
    index: dict[str, int] = defaultdict(count().__next__)
    counts, labels = CountRows(), LabelRows(documents.label_names)
    for document in documents:
        tokens = Counter(
            bounded_tokens(tokenizer, document.text or "", documents.source, document.line)
        )
        try:
            counts.add(map(index.__getitem__, tokens), tokens.values())
            labels.add(document.labels)
            if len(index) > limits.MAX_WORDS:
                raise RowError(f"there are more than the limit of {limits.MAX_WORDS:,} words")
        except RowError as fault:
            raise DataError(documents.source, str(fault), document.line) from None
    Y, names = labels.finish()
    if Y.shape[0] == 0:
        raise DataError(documents.source, "there are no documents")
    if not index:
        raise DataError(documents.source, "no document has any words")
    vocabulary = sorted(index)
    X = counts.matrix(len(index))[:, [index[word] for word in vocabulary]]
    X.sort_indices()
    return Corpus(X, Y, vocabulary, names, tokenizer)


def _names(names: Any, number: int) -> tuple[str, ...]:
    is_one = isinstance(names, str) or not isinstance(names, Iterable)
    items = [] if names is None else [names] if is_one else list(names)
    if not all(isinstance(item, str | Integral) for item in items):
        raise InputError(f"labels[{number - 1}] must be a name or a list of names, not {names!r}.")
    if len(set(items)) < len(items) and set(items) <= {0, 1}:
        raise InputError(f"labels[{number - 1}] is a row of 0 and 1; give the labels' names.")
    try:
        return tuple(filter(None, dict.fromkeys(clean_label(str(item)) for item in items)))
    except RowError as fault:
        raise InputError(f"labels[{number - 1}]: {fault}.") from None


def _check_bounds(min_count: int, min_documents: int, max_words: int | None) -> None:
    bounds = {"min_count": min_count, "min_documents": min_documents, "max_words": max_words}
    for name, value in bounds.items():
        if (not isinstance(value, Integral) or value < 1) and (name, value) != ("max_words", None):
            raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")


def _note_similar_labels(labels: list[str], notices: list[str]) -> None:
    keys = {name: header_key(name).strip(".,;") for name in labels}
    spellings = Counter(keys.values())
    if similar := [name for name in labels if spellings[keys[name]] > 1]:
        names = listed(sorted(similar, key=keys.__getitem__))
        notices.append(f"These labels are spelled almost alike, and are kept apart: {names}.")
