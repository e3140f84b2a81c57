"""From the command's options to the library's data files and ways of counting."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from cflda.cli import options
from cflda.cli.output.terminal import progress_bar
from cflda.errors import DataError
from cflda.features.collect import collect
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.tokenizer import Tokenizer, read_stop_words
from cflda.formats.data_file import DataFile
from cflda.formats.options import LabelUse


@contextmanager
def watched_file(
    data: str, reading: options.Reading, task: str, *, show_progress: bool = True
) -> Iterator[DataFile]:
    """A data file whose reading moves a progress bar."""
    with progress_bar(task, wanted=show_progress) as update:
        yield DataFile(
            data, progress=lambda done, size: update(completed=done, total=size), **asdict(reading)
        )


def counting_of(given: options.Counting) -> Counting:
    """The library's form of the options for words."""
    tokenizer = Tokenizer(
        lowercase=not given.keep_case,
        strip_accents=given.strip_accents,
        keep_numbers=not given.drop_numbers,
        stop_words=() if given.stop_words is None else read_stop_words(given.stop_words),
    )
    return Counting(tokenizer, given.min_count, given.min_documents, given.max_words)


def read_corpus(
    data: str, reading: options.Reading, counting: Counting, *, labels: LabelUse
) -> Corpus:
    """Read a whole file into memory."""
    with watched_file(data, reading, "Reading") as file, file.open(labels) as documents:
        if documents.kind == "counts" and counting.tokenizer != Tokenizer():
            raise DataError(
                documents.source,
                "this file's words are counted already, so --stop-words, --keep-case, "
                "--strip-accents and --drop-numbers can't apply",
            )
        return collect(documents, counting)
