"""Data files with the way to read them, to be opened when their documents are wanted."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

from cflda.checks import check_keywords, check_path
from cflda.errors import DataError, InputError
from cflda.formats.documents import Document, Documents
from cflda.formats.gathering import gathered, joined
from cflda.formats.label_names import LabelNames
from cflda.formats.notes import Alert, note
from cflda.formats.options import AnyPath, LabelUse, ReadOptions, Request
from cflda.formats.reading import open_rows, read_table
from cflda.formats.relabelling import Relabelling, corrected
from cflda.formats.tables.frames import frame_columns, frame_table

READ_OPTIONS = tuple(field.name for field in fields(ReadOptions))
_ROWS_PER_REPORT = 200


class DataFile:
    """A file that `Tagger` reads as it goes, so that it can be of any size.

    Parameters
    ----------
    path : str, path, list of them, or data frame
        A file in any of the formats, a folder, or "-" for standard input. Several are one corpus.
    progress : function or None
        Is called now and then with the documents and the bytes so far, and the file's size or None.
    keep_columns : list of str
        Columns of a table whose cells each document carries along.
    on_bad_row : function or None
        Is given the `DataError` of a fault within one row, and the reading goes on.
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
        path: Any,
        *,
        progress: Callable[[int, int, int | None], object] | None = None,
        keep_columns: Iterable[str] = (),
        on_bad_row: Callable[[DataError], object] | None = None,
        **read_options: Any,
    ) -> None:
        self._frame = frame_columns(path)
        is_several = isinstance(path, Iterable) and not isinstance(path, str | bytes | os.PathLike)
        paths = list(path) if is_several and self._frame is None else [path]
        self.paths: list[Any] = paths if self._frame is None else []
        for one in self.paths:
            check_path("path", one)
        if self._frame is None and not self.paths:
            raise InputError("The list of files is empty.")
        check_keywords("DataFile", "option", read_options, READ_OPTIONS)
        self.progress, self.options = progress, ReadOptions(**read_options)
        self.keep_columns, self.on_bad_row = tuple(keep_columns), on_bad_row

    @contextmanager
    def open(
        self, labels: LabelUse, known_labels: Iterable[str] = (), trained_on: Any = None
    ) -> Iterator[Documents]:
        """Yield the documents, and pass on what the reader guessed.

        A model gives its labels, and the text columns that it was trained on.
        """
        names, known = None, frozenset(known_labels)
        texts = None if trained_on is None else tuple(trained_on)
        request = Request(self.options, labels, known, texts, self.keep_columns, self.on_bad_row)
        if self.options.label_names is not None and labels != "ignored":
            names = LabelNames(self.options.label_names, known)

        given = _several(self.options.corrections) if labels != "ignored" else []
        corrections = [self._corrections(one, known) for one in given]

        def open_one(path: AnyPath, seen: Iterable[str] = ()) -> Documents:
            return open_rows(path, request._replace(known_labels=known.union(seen)))

        if self._frame is not None:
            documents = read_table(frame_table(self._frame), request)
        else:
            documents = joined(self.paths, open_one) if self.paths[1:] else open_one(self.paths[0])
        documents.rows = gathered(documents, documents.rows)
        for option in ("label_names", "corrections") * (labels == "ignored"):
            if _several(getattr(self.options, option)):
                idle = f"--{option.replace('_', '-')} has no effect, as no labels are read here."
                documents.file.tell(Alert(f"{idle} To rename tags, give predict --relabel."))
        with reported(documents):
            if names:
                names.apply(documents)
            for fixes in corrections:
                documents.rows = corrected(documents, documents.rows, *fixes)
            if self.options.relabel is not None and labels != "ignored":
                Relabelling(self.options.relabel).apply(documents, known)
            documents.rows = self._watched(documents, documents.rows)
            yield documents

    def _corrections(self, path: Any, known: frozenset[str]) -> tuple[Documents, list[Document]]:
        """Read them as the data is read, or else by guessing, or else as ids with labels alone."""
        file, faults = DataFile(path), []
        plain = ReadOptions(label_names=self.options.label_names)
        ways = [replace(self.options, corrections=None, relabel=None), plain]
        columns = self.options.text_columns + self.options.label_columns
        if not self.options.header or any(name[:1].isdecimal() for name in columns):
            ways.reverse()  # numbers fit any table, so a header is looked for first
        for file.options in (*ways, replace(plain, text_columns=("id",), id_column="id")):
            try:
                with file.open("required", known) as opened:
                    if opened.format != "cflda" or file.options == plain:
                        return opened, list(opened)
            except DataError as fault:
                faults.append(fault)
        raise faults[0]

    def _watched(self, documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
        number, report = 0, self.progress or (lambda *_: None)
        for number, document in enumerate(rows, 1):
            if number % _ROWS_PER_REPORT == 0:
                report(number, documents.position(), documents.size)
            yield document
        report(number, documents.position(), documents.size)

    def __str__(self) -> str:
        return ", ".join(map(os.fspath, self.paths)) or "the frame"


def _several(given: Any) -> list[Any]:
    """An option's files or frames, of which it may have none, one or a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


@contextmanager
def reported(documents: Documents) -> Iterator[Documents]:
    """Pass on the notices so far and, after the block, any more. Then close the documents."""
    with documents:
        early = list(documents.notices)
        for notice in early:
            note(documents.source, notice)
        yield documents
        for notice in documents.notices[len(early) :]:
            note(documents.source, notice)
