"""Data files with the way to read them, to be opened when their documents are wanted."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from typing import Any

from cflda.checks import check_keywords, check_path
from cflda.errors import DataError, InputError
from cflda.formats.corrections import Corrections
from cflda.formats.documents import Document, Documents
from cflda.formats.gathering import gathered, joined
from cflda.formats.label_names import LabelNames
from cflda.formats.notes import Alert, note
from cflda.formats.options import AnyPath, LabelUse, ReadOptions, Request
from cflda.formats.reading import open_rows, read_table
from cflda.formats.relabelling import Relabelling
from cflda.formats.tables.frames import frame_columns, frame_table
from cflda.formats.work_file import is_work_file, read_work, rename_labels, unanswered

READ_OPTIONS = tuple(field.name for field in fields(ReadOptions))
_ROWS_PER_REPORT = 200
# Under these options, a header that cflda wrote may not be found.
_LAYOUT_OPTIONS = (
    "format",
    "encoding",
    "delimiter",
    "header",
    "quotes",
    "quote_char",
    "sheet",
    "records",
)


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

    _holds_corrections = False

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
        self,
        labels: LabelUse,
        known_labels: Iterable[str] = (),
        trained_on: Any = None,
        group_column: str | None = None,
    ) -> Iterator[Documents]:
        """Yield the documents, and pass on what the reader guessed.

        A model gives its labels, and the columns of texts and of groups that it was trained on.
        """
        names, known = None, frozenset(known_labels)
        texts = None if trained_on is None else tuple(trained_on)
        request = Request(self.options, labels, known, texts, self.keep_columns, self.on_bad_row)
        holds_out = labels != "ignored" and texts is None and not self._holds_corrections
        request = request._replace(holds_out=holds_out).with_defaults(group_column=group_column)
        if self.options.label_names is not None and labels != "ignored":
            names = self.label_names(known)

        given = _several(self.options.corrections) if labels != "ignored" else []
        corrections = [self._corrections(one, known) for one in given]

        documents = self._documents(request)
        documents.rows = gathered(documents, documents.rows)
        for option in ("label_names", "corrections") * (labels == "ignored"):
            if _several(getattr(self.options, option)):
                idle = f"--{option.replace('_', '-')} has no effect, as no labels are read here."
                documents.file.tell(Alert(f"{idle} To rename tags, give predict --relabel."))
        with reported(documents):
            if names:
                names.apply(documents, has_every_label=not (known or self._holds_corrections))
            for correction in corrections:
                correction.apply(documents)
            if self.options.relabel is not None and labels != "ignored":
                Relabelling(self.options.relabel).apply(documents, known)
            documents.rows = self._watched(documents, documents.rows)
            yield documents

    def label_names(self, known: Iterable[str]) -> LabelNames:
        """What the option of that name gives, for a model with these labels."""
        return LabelNames(self.options.label_names, frozenset(known), self.options.label_language)

    def _documents(self, request: Request) -> Documents:
        """The frame's rows, or those of all files."""
        if self._frame is not None:
            return read_table(frame_table(self._frame), request)
        if len(self.paths) == 1:
            return _open_file(self.paths[0], request)
        works = [read_work(path) for path in self.paths if is_work_file(path)]

        def open_one(path: AnyPath, request: Request) -> Documents:
            documents = _open_file(path, request)
            for work in works if documents.format != "work" else ():
                rename_labels(documents, work)
                documents.rows = unanswered(documents.rows, work)
            return documents

        return joined(self.paths, open_one, request)

    def _corrections(self, given: Any, known: frozenset[str]) -> Corrections:
        """Read them as the data is read, or else by guessing, or else as ids with labels alone."""
        file, faults = DataFile(given), []
        file._holds_corrections = True
        as_data = replace(self.options, corrections=None, relabel=None)
        plain = ReadOptions(label_names=self.options.label_names)
        ways = [as_data, plain]
        columns = self.options.text_columns + self.options.label_columns
        if not self.options.header or any(name[:1].isdecimal() for name in columns):
            ways.reverse()  # numbers fit any table, so a header is looked for first
        id_column = self.options.id_column or "id"
        if self.options.header and not id_column.isdecimal():
            ways.append(replace(as_data, text_columns=()))
            ways.append(replace(as_data, text_columns=(id_column,), id_column=id_column))
        ways.append(replace(plain, text_columns=("id",), id_column="id"))
        for file.options in ways:
            try:
                with file.open("required", known) as opened:
                    rows = list(opened)
            except DataError as fault:
                faults.append(fault)
                continue
            if not opened.is_own and file.options.text_columns == (file.options.id_column,):
                rows = [row._replace(text=None) for row in rows]
            is_work = opened.format == "work" and is_work_file(file.paths[0])
            return Corrections(opened, rows, read_work(file.paths[0]) if is_work else None)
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


def _open_file(path: AnyPath, request: Request) -> Documents:
    return open_rows(path, request._replace(options=_own_options(path, request.options)))


def _own_options(path: AnyPath, options: ReadOptions) -> ReadOptions:
    """The options for this file: for one that cflda wrote, without those of the user's layout.

    Such a file is UTF-8, unless a spreadsheet saved it as it did the user's.
    """
    defaults = {name: getattr(ReadOptions(), name) for name in _LAYOUT_OPTIONS}
    is_plain = all(getattr(options, name) == value for name, value in defaults.items())
    if is_plain or not os.path.isfile(path):  # noqa: PTH113 - Path raises on a long name
        return options
    for encoding in ("utf-8", options.encoding, None) if options.encoding else (None,):
        request = Request(ReadOptions(encoding=encoding), "ignored")
        with suppress(DataError), open_rows(path, request) as documents:
            if not documents.is_own:
                break
            deque(documents, 0)  # a byte of another encoding may come late
            return replace(replace(options, **defaults), encoding=encoding)
    return options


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
