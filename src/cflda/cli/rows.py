"""Pairing a stream's tags with the rows that they are for, with the bad rows in their places."""

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from cflda.cli.kept import KeepingFile
from cflda.errors import DataError
from cflda.formats.documents import Document, Documents
from cflda.formats.limits import MAX_TOKENS
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.tagger import Tagged, Tagger

# No shorter text has too many tokens, even where each character starts several.
SURELY_SHORT = MAX_TOKENS // 4


class PairedFile(KeepingFile):
    """A file that holds each row until its tags come.

    With `report`, that is called for each bad row, once the rows before it have been paired.
    """

    def __init__(
        self,
        paths: Sequence[str],
        *,
        tagger: Tagger,
        report: Callable[[DataError], object] | None,
        **options: Any,
    ) -> None:
        super().__init__(paths, on_bad_row=report and self._found, **options)
        self._tagger, self._report = tagger, report
        self._rows: deque[Document | DataError] = deque()
        self._ahead: list[DataError] = []  # found while guessing the layout, before their turn
        self._n_leading, self._is_open = 0, False

    def pairs(self, cutoff: Cutoff) -> Iterator[tuple[Document, Tagged]]:
        for tagged in self._tagger.stream(self, **asdict(cutoff)):
            document = self._rows.popleft()
            assert isinstance(document, Document)
            yield document, tagged
            self._report_due()

    @contextmanager
    def open(self, *arguments: Any, **options: Any) -> Iterator[Documents]:
        with super().open(*arguments, **options) as documents:
            documents.rows, self._is_open = self._held(documents, documents.rows), True
            yield documents

    def _found(self, error: DataError) -> None:
        if not self._is_open and error.line == self._n_leading + 1:
            # Nothing good has come yet, and a live client may be waiting for this answer.
            self._n_leading += 1
            self._rows.append(error)
            self._report_due()
        else:
            insort(self._ahead, error, key=lambda own: (own.source == error.source, own.line or 0))

    def _held(self, documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
        for document in rows:
            if self._report and len(document.text or "") > SURELY_SHORT:
                document = self._tried(document, documents.source)
            while self._ahead and _is_before(self._ahead[0], document, documents.source):
                self._rows.append(self._ahead.pop(0))
            self._report_due()
            if not document.is_bad:
                self._rows.append(document)
            yield document
        self._rows.extend(self._ahead)
        self._report_due()

    def _tried(self, document: Document, source: str) -> Document:
        """A text that the model refuses would take its whole batch with it."""
        try:
            self._tagger.tag([document.text or ""])
        except DataError as error:
            self._found(DataError(source, error.cause, document.line))
            return document._replace(is_bad=True)
        return document

    def _report_due(self) -> None:
        while self._report and self._rows and isinstance(error := self._rows[0], DataError):
            self._rows.popleft()
            self._report(error)


def _is_before(error: DataError, document: Document, source: str) -> bool:
    return error.source != source or (error.line or 0) <= document.line
