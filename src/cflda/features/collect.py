"""A stream of documents gathered into a `Corpus`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from numbers import Integral
from typing import Any

from cflda.errors import DataError, InputError
from cflda.features.corpus import Corpus, Origin
from cflda.features.counting import Counting
from cflda.features.counts import collect_counts
from cflda.features.matrices import LabelRows
from cflda.features.words import WordView
from cflda.formats.documents import Document, Documents, RowError, clean_label
from cflda.formats.source import listed
from cflda.formats.tables.columns import header_key


def collect(documents: Documents, counting: Counting) -> Corpus:
    """Read every document, in one pass."""
    if documents.kind == "text":
        corpus = _collect_texts(documents, counting)
    elif (corpus := collect_counts(documents)).vocabulary and not counting.keeps_all:
        kept = counting.kept_columns(corpus.X)
        corpus = replace(
            corpus, X=corpus.X[:, kept], vocabulary=[corpus.vocabulary[c] for c in kept]
        )
    if not corpus.vocabulary and not counting.keeps_all:
        raise DataError(documents.source, "no word is frequent enough for the minimum counts")
    _note_similar_labels(corpus.labels, documents.notices)
    return corpus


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


def checked_texts(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"Expected a list of texts, not one {type(texts).__name__}.")
    for place, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"texts[{place}] is of type {type(text).__name__}, not a string.")
        yield text


def _collect_texts(documents: Documents, counting: Counting) -> Corpus:
    texts: list[str] = []
    labels, last = LabelRows(documents.label_names), Document(0, 0, None)

    def fail(cause: str, _: int = 0) -> DataError:
        return DataError(documents.source, cause, last.line)

    def read() -> Iterator[str]:
        nonlocal last
        for last in documents:
            try:
                labels.add(last.labels)
            except RowError as fault:
                raise fail(str(fault)) from None
            texts.append(last.text or "")
            yield texts[-1]

    view, X = WordView.learn(read(), counting, fail)
    if not texts:
        raise DataError(documents.source, "there are no documents")
    if not view.vocabulary and counting.keeps_all:
        raise DataError(documents.source, "no document has any words")
    Y, names = labels.finish()
    return Corpus(X, Y, view.vocabulary, names, counting.tokenizer, Origin(X, texts, counting))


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


def _note_similar_labels(labels: list[str], notices: list[str]) -> None:
    keys = {name: header_key(name).strip(".,;") for name in labels}
    spellings = Counter(keys.values())
    if similar := [name for name in labels if spellings[keys[name]] > 1]:
        names = listed(sorted(similar, key=keys.__getitem__))
        notices.append(f"These labels are spelled almost alike, and are kept apart: {names}.")
