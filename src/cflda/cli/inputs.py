"""Reading data files for the verbs, with progress and a word on whatever was guessed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from cflda.cli.messages import say
from cflda.cli.options import Counting, Reading
from cflda.cli.terminal import progress_bar
from cflda.corpus.collect import collect
from cflda.corpus.corpus import Corpus
from cflda.corpus.documents import Document, Documents
from cflda.corpus.options import LabelUse, ReadOptions
from cflda.corpus.reading import open_documents
from cflda.corpus.tokenizer import Tokenizer, read_stop_words
from cflda.errors import DataError

ROWS_PER_REPORT = 200


@contextmanager
def open_data(data: str, reading: Reading, **how: Any) -> Iterator[Documents]:
    """Open a data file, and report the reader's guesses, at once and again at the end."""
    with open_documents(data, ReadOptions(**asdict(reading)), **how) as documents:
        early = list(documents.notices)
        for notice in early:
            say(f"Note: {notice}")
        yield documents
        for notice in documents.notices[len(early) :]:
            say(f"Note: {notice}")


def read_corpus(data: str, reading: Reading, counting: Counting, *, labels: LabelUse) -> Corpus:
    """Read a whole file into memory."""
    tokenizer = Tokenizer(
        lowercase=not counting.keep_case,
        strip_accents=counting.strip_accents,
        keep_numbers=not counting.drop_numbers,
        stop_words=() if counting.stop_words is None else read_stop_words(counting.stop_words),
    )
    with (
        open_data(data, reading, labels=labels) as documents,
        progress_bar("Reading", documents.size) as update,
    ):
        documents.rows = _watched(documents.rows, lambda: update(completed=documents.position()))
        if documents.kind == "counts" and tokenizer != Tokenizer():
            raise DataError(
                documents.source,
                "this file's words are counted already, so --stop-words, --keep-case, "
                "--strip-accents and --drop-numbers can't apply",
            )
        return collect(
            documents,
            tokenizer=tokenizer,
            min_count=counting.min_count,
            min_documents=counting.min_documents,
            max_words=counting.max_words,
        )


def _watched(rows: Iterator[Document], report: Callable[[], None]) -> Iterator[Document]:
    for number, document in enumerate(rows):
        if number % ROWS_PER_REPORT == 0:
            report()
        yield document
