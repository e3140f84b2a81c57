"""Any supported file as a `Corpus`."""

from collections.abc import Sequence
from typing import Any

from cflda.checks import check_keywords
from cflda.features.collect import collect
from cflda.features.corpus import Corpus
from cflda.features.counting import COUNT_OPTIONS, Counting
from cflda.features.tokenizer import Tokenizer
from cflda.formats.data_file import READ_OPTIONS, DataFile
from cflda.formats.options import AnyPath


def load_corpus(
    path: AnyPath | Sequence[AnyPath] | DataFile | Any,
    *,
    tokenizer: Tokenizer | None = None,
    min_count: int = 1,
    min_documents: int = 1,
    max_words: int | None = None,
    **read_options: Any,
) -> Corpus:
    """Read a file into memory. One that is broken or ambiguous raises `DataError`.

    Parameters
    ----------
    path : str, path, list of them, data frame or DataFile
        A file in any of the formats, which may be compressed, or "-" for standard input. Several
        files are one corpus. A frame is of pandas, polars or pyarrow, or is a dict of columns.
    tokenizer : Tokenizer or None
        How to split text. A file of counts needs none.
    min_count, min_documents : int
        Leave out words with fewer tokens, or in fewer documents.
    max_words : int or None
        Keep only this many of the commonest words.
    **read_options
        The reading options of docs/formats.md, such as `text_columns` and `label_columns`.
        What is guessed goes to the logger "cflda".

    Examples
    --------
    >>> load_corpus("examples/tickets.csv", min_documents=3)
    Corpus(120 documents, 115 words, 6 labels)
    """
    is_described = isinstance(path, DataFile)
    known = COUNT_OPTIONS if is_described else (*READ_OPTIONS, *COUNT_OPTIONS)
    check_keywords("load_corpus", "option", read_options, known)
    counting = Counting(
        tokenizer or Tokenizer(),
        min_count=min_count,
        min_documents=min_documents,
        max_words=max_words,
    )
    data = path if isinstance(path, DataFile) else DataFile(path, **read_options)
    with data.open("optional") as documents:
        return collect(documents, counting)
