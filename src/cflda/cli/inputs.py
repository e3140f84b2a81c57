"""From the command's options to the library's data files and ways of counting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cflda.cli import options
from cflda.cli.groups import input_names
from cflda.cli.output.files import Outputs
from cflda.cli.output.terminal import progress_bar
from cflda.errors import DataError
from cflda.features.collect import collect
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.tokenizer import Tokenizer, read_stop_words
from cflda.formats.data_file import DataFile
from cflda.formats.documents import Documents
from cflda.formats.options import LabelUse, ReadOptions
from cflda.storage.archive import is_model_file

if TYPE_CHECKING:
    from cflda.tagging.tagger import Tagger

_OF_LABELS = (
    *("label_columns", "label_separator", "label_names", "label_threshold", "long_form"),
    *("corrections", "relabel", "group_column", "date_column", "date_format"),
)


def is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return is_model_file(file)


def load_tagger(model: options.SavedModel) -> "Tagger":
    """Load the model. `info` on a data file has no need of this slow import."""
    from cflda.tagging.tagger import Tagger

    return Tagger.load(model.path, n_jobs=model.jobs or -1, encoder=model.encoder)


def outputs_of(verb: Any, *more_inputs: str) -> Outputs:
    """Where a verb with these options may write."""
    return Outputs([*input_names(verb), *more_inputs], force=verb.force)


@contextmanager
def watched_file(
    data: list[str],
    reading: ReadOptions,
    task: str,
    *,
    show_progress: bool = True,
    kind: Callable[..., Any] = DataFile,
) -> Iterator[Any]:
    """A data file, of this `kind`, whose reading moves a progress bar."""
    with progress_bar(task, wanted=show_progress) as update:

        def progress(documents: int, done: int, size: int | None) -> None:
            update(description=f"{task} {documents:,}", completed=done, total=size)

        yield kind(data, progress=progress, **asdict(reading))


def beside_labelled(data: list[str], reading: ReadOptions) -> DataFile:
    """Unlabelled files, with those options of the labelled ones that aren't about labels."""
    return DataFile(data, **{k: v for k, v in asdict(reading).items() if k not in _OF_LABELS})


def counting_of(given: options.WordOptions) -> Counting:
    """The library's form of the options for words."""
    tokenizer = Tokenizer(
        lowercase=not given.keep_case,
        strip_accents=given.strip_accents,
        keep_numbers=not given.drop_numbers,
        stop_words=() if given.stop_words is None else read_stop_words(given.stop_words),
    )
    return Counting(tokenizer, **asdict(given.limits))


@contextmanager
def documents_to_count(
    data: list[str], reading: ReadOptions, counting: Counting, labels: LabelUse
) -> Iterator[Documents]:
    """Open files that are to be read into memory."""
    with watched_file(data, reading, "Reading") as file, file.open(labels) as documents:
        if documents.kind == "counts" and counting.tokenizer != Tokenizer():
            raise DataError(
                documents.source,
                "this file's words are counted already, so --stop-words, --keep-case, "
                "--strip-accents and --drop-numbers can't apply",
            )
        yield documents


def read_corpus(data: list[str], reading: ReadOptions, counting: Counting) -> Corpus:
    """Read labelled files into memory."""
    with documents_to_count(data, reading, counting, "required") as documents:
        return collect(documents, counting)
