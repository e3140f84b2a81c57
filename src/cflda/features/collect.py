"""A stream of documents gathered into a `Corpus`."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import DataError
from cflda.features.corpus import Corpus
from cflda.features.corpus_warnings import corpus_warnings
from cflda.features.counting import Counting
from cflda.features.counts import collect_counts
from cflda.features.matrices import LabelRows
from cflda.features.spellings import merge_spellings
from cflda.features.words import WordView
from cflda.formats.dates import read_dates
from cflda.formats.documents import DateCell, Document, Documents, RowError
from cflda.formats.notes import listed, shown

# With more unused indices than this, and ten for each used one, an SVMlight file is hashed.
MOST_UNUSED_INDICES = 10_000


def collect(documents: Documents, counting: Counting, given: Collection[str] = ()) -> Corpus:
    """Read every document, in one pass. "group" or "date" is `given` if the caller has those."""
    if documents.kind == "text":
        corpus = _collect_texts(documents, counting)
    else:
        corpus = collect_counts(documents)
        if not counting.keeps_all or _is_hashed(corpus, documents):
            corpus = corpus.with_words(counting.kept_columns(corpus.X))
    if not corpus.vocabulary and not counting.keeps_all:
        raise DataError(documents.source, "no word is frequent enough for the minimum counts")
    spellings, corpus = corpus.labels, merge_spellings(corpus, documents.apart_keys())
    if rarer := sorted(set(spellings) - set(corpus.labels)):
        documents.file.tell(f"Read as a commoner spelling of the same label: {listed(rarer)}.")
    documents.notices.extend(corpus_warnings(corpus, documents))
    for role, hint in documents.hints.items():
        if role not in given and not getattr(documents, f"{role}_column"):
            documents.file.tell(hint)
    return replace(
        corpus,
        counting=counting,
        text_columns=documents.text_columns,
        label_uris=documents.label_uris,
        label_parents=documents.label_parents or None,
    )


def recounted(corpus: Corpus, counting: Counting) -> Corpus:
    """A corpus that has all its words, counted in another way."""
    if not corpus.texts or counting.tokenizer == corpus.tokenizer:
        return corpus.with_words(counting.kept_columns(csr_matrix(corpus.X)))
    words, X = WordView.learn(corpus.texts, counting)
    return replace(
        corpus, X=X, vocabulary=words.vocabulary, tokenizer=words.tokenizer, counts_checksum=None
    )


def _is_hashed(corpus: Corpus, documents: Documents) -> bool:
    used, width = len(np.unique(corpus.X.indices)), corpus.X.shape[1]
    is_hashed = documents.format == "svmlight" and width - used > max(
        MOST_UNUSED_INDICES, 10 * used
    )
    if is_hashed:
        documents.file.tell(f"Only {used:,} of {width:,} indices occur, so only those are words.")
    return is_hashed


def _collect_texts(documents: Documents, counting: Counting) -> Corpus:
    texts: list[str] = []
    blanks: list[bool] = []
    groups: list[str | None] = []
    dates: list[DateCell | None] = []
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
            blanks.append(last.is_blank)
            groups.append(last.group)
            dates.append(last.date)
            texts.append(last.text or "")
            yield texts[-1]

    view, X = WordView.learn(read(), counting, fail)
    if not texts:
        raise DataError(documents.source, "there are no documents")
    if not view.vocabulary and counting.keeps_all:
        raise DataError(documents.source, "no document has any words")
    Y, names = labels.finish()
    blank_rows = np.array(blanks) if any(blanks) else None
    for column, cells in ((documents.group_column, groups), (documents.date_column, dates)):
        if column and not any(cells):
            raise DataError(documents.source, f"the column {shown(column)} is blank in every row")
    return Corpus(
        X,
        Y,
        view.vocabulary,
        names,
        counting.tokenizer,
        texts,
        blank_rows=blank_rows,
        groups=groups if documents.group_column else None,
        dates=read_dates(dates, documents.date_format) if documents.date_column else None,
        # With no header, a column's number would mean nothing in another file.
        group_column=documents.group_column if documents.text_columns else None,
    )
