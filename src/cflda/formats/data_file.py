"""A data file with the way to read it, to be opened when its documents are wanted."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from cflda.checks import check_keywords, check_path
from cflda.formats.documents import Document, Documents
from cflda.formats.notes import note
from cflda.formats.options import AnyPath, LabelUse, ReadOptions
from cflda.formats.reading import open_documents

READ_OPTIONS = tuple(field.name for field in fields(ReadOptions))
_ROWS_PER_REPORT = 200


class DataFile:
    """A file that `Tagger` reads as it goes, so that it can be of any size.

    Parameters
    ----------
    path : str or path
        A file in any of the formats, or "-" for standard input.
    progress : function or None
        Is called now and then with the bytes read so far, and the file's size or None.
    **read_options
        The reading options, as for `load_corpus`.

    Examples
    --------
    >>> tagger = Tagger("svm").fit(DataFile("examples/tickets.csv"))
    >>> [tagged.id for tagged in tagger.stream(DataFile("examples/new-tickets.csv"))]
    ['N1', 'N2', 'N3', 'N4', 'N5']
    """

    def __init__(
        self,
        path: AnyPath,
        *,
        progress: Callable[[int, int | None], object] | None = None,
        **read_options: Any,
    ) -> None:
        check_path("path", path)
        check_keywords("DataFile", "option", read_options, READ_OPTIONS)
        self.path, self.progress, self.options = path, progress, ReadOptions(**read_options)

    @contextmanager
    def open(self, labels: LabelUse, known_labels: Iterable[str] = ()) -> Iterator[Documents]:
        """Yield the documents, and log the reader's guesses: at once, and again at the end."""
        how: dict[str, Any] = {"labels": labels, "known_labels": known_labels}
        with open_documents(self.path, self.options, **how) as documents:
            documents.rows = self._watched(documents, documents.rows)
            _log_notices(documents)
            yield documents
            _log_notices(documents)

    def _watched(self, documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
        for number, document in enumerate(rows):
            if self.progress and number % _ROWS_PER_REPORT == 0:
                self.progress(documents.position(), documents.size)
            yield document

    def __repr__(self) -> str:
        return f"DataFile({self.path!r})"


def _log_notices(documents: Documents) -> None:
    for notice in documents.notices[documents.n_logged :]:
        note(documents.source, notice)
    documents.n_logged = len(documents.notices)
