"""Any supported file as a `Corpus`."""

import logging
from typing import Any

from cflda.corpus.collect import collect
from cflda.corpus.corpus import Corpus
from cflda.corpus.options import AnyPath, ReadOptions
from cflda.corpus.reading import open_documents
from cflda.corpus.tokenizer import Tokenizer

_log = logging.getLogger("cflda")


def load_corpus(
    path: AnyPath,
    *,
    tokenizer: Tokenizer | None = None,
    min_count: int = 1,
    min_documents: int = 1,
    max_words: int | None = None,
    **read_options: Any,
) -> Corpus:
    """Read a CSV, TSV, JSON Lines, ARFF, SVMlight or mldr file into memory.

    Parameters
    ----------
    path : a file, which may be compressed, or "-" for standard input.
    tokenizer : how to split text. A count file needs none.
    min_count, min_documents : leave out words with fewer tokens, or in fewer documents.
    max_words : keep only this many of the commonest words.
    **read_options : the fields of `ReadOptions`, such as `text_columns`, `label_columns`,
        `encoding`, `xml` or `n_labels`. What is guessed is logged to "cflda" at level INFO.

    Raises `DataError`, with the line and the cause, if the file is broken or ambiguous.
    """
    with open_documents(path, ReadOptions(**read_options)) as documents:
        corpus = collect(
            documents,
            tokenizer=tokenizer,
            min_count=min_count,
            min_documents=min_documents,
            max_words=max_words,
        )
    for notice in documents.notices:
        _log.info("%s: %s", documents.source, notice)
    return corpus
