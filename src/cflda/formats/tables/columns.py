"""Which columns of a table, or keys of JSON objects, hold the text, the labels and the id."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from cflda.formats import limits
from cflda.formats.documents import RowError, clean_label
from cflda.formats.options import ReadOptions, Request
from cflda.formats.source import Source, listed, shown
from cflda.formats.tables.label_cells import read_mark

# fmt: off
_TEXT_NAMES = frozenset({
    "abstract", "article", "body", "comment", "comment_text", "content", "contents", "description",
    "document", "full_text", "headline", "message", "plot", "question", "review", "sentence",
    "subject", "summary", "synopsis", "text", "texts", "title", "tweet",
})
_LABEL_NAMES = frozenset({
    "categories", "category", "class", "classes", "genre", "genres", "keywords", "label", "labels",
    "tag", "tags", "topic", "topics",
})
# fmt: on
_ID_NAMES = ("id", "doc_id", "docid", "document_id", "identifier", "uid", "uuid")
_ROW_NUMBERS = re.compile(r"(unnamed:_\d+|index)?")  # as pandas and R write them


class Columns(NamedTuple):
    """Positions in a row. Labels are in one column of `names`, or in `marks` of 0 and 1."""

    texts: list[int]
    id: int | None
    names: int | None
    marks: dict[int, str]


def header_key(name: str) -> str:
    """Give one spelling to headers that differ only in case, spacing or Unicode form."""
    name = unicodedata.normalize("NFKC", name[: limits.MAX_LABEL_LENGTH]).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", name).strip("_")


def header_evidence(cells: Sequence[str], options: ReadOptions) -> tuple[int, bool]:
    """How many of text, labels and id a row names, and whether that leaves no doubt."""
    keys = {header_key(cell) for cell in cells if len(cell) < 200} - {""}
    roles = (
        (options.text_columns, _TEXT_NAMES),
        (options.label_columns, _LABEL_NAMES),
        ((options.id_column,) if options.id_column else (), _ID_NAMES),
    )
    count = sum(not keys.isdisjoint([*map(header_key, given), *usual]) for given, usual in roles)
    return count, count > 1 or not keys.isdisjoint(["text", *map(header_key, options.text_columns)])


class ColumnChooser:
    """Follows the options, and guesses the rest from the names and a sample of each column."""

    def __init__(
        self,
        source: Source,
        line: int,
        names: list[str],
        sample: Mapping[int, list[Any]],
        request: Request,
    ) -> None:
        self.source, self.line, self.request = source, line, request
        self.names, self.sample = names, sample
        self.keys = [header_key(name) for name in names]
        self._named: set[int] = set()
        self._known_by_key = {header_key(name): name for name in sorted(request.known_labels)}
        self.free = dict.fromkeys(
            c for c, key in enumerate(self.keys) if not _ROW_NUMBERS.fullmatch(key)
        )

    def choose(self) -> Columns:
        options, use = self.request.options, self.request.labels
        texts = self._given(options.text_columns)
        ids = self._given([options.id_column] if options.id_column else [])
        labels = self._given(options.label_columns, may_lack=use == "ignored")
        ids = ids or next(filter(None, (self._take(self._keyed({key})) for key in _ID_NAMES)), [])
        if len(ids) > 1:
            raise self._error(
                f"{self._list(ids)} could each be the id; choose one with --id-column"
            )
        texts = texts or self._guess_text()
        if use == "ignored":
            labels = []
        elif not labels:
            labels = self._guess_labels()
        if not labels and use == "required":
            raise self._error(
                f"found no labels among the columns {self._list(range(len(self.names)))}; "
                "name their column with --label-column"
            )
        columns = Columns(texts, ids[0] if ids else None, *self._label_form(labels))
        if self._is_guess(columns):
            self._tell(columns)
        return columns

    def _given(self, wanted: Sequence[str], may_lack: bool = False) -> list[int]:
        chosen: list[int] = []
        for name in wanted:
            key = header_key(name)
            found = [c for c, own in enumerate(self.names) if own == name]
            found = found or [c for c, own in enumerate(self.keys) if own == key]
            if len(found) > 1:
                raise self._error(f"{len(found)} columns are called {shown(name)}")
            found = found or [c for c in self.free if fnmatchcase(self.keys[c], key)]
            if not found and not may_lack:
                columns = self._list(range(len(self.names)))
                raise self._error(f"there is no column {shown(name)} among {columns}")
            chosen += self._take(found)
        self._named.update(chosen)
        return list(dict.fromkeys(chosen))

    def _guess_text(self) -> list[int]:
        named = self._keyed({"text"}) or [
            c for c in self._keyed(_TEXT_NAMES) if not self._is_marks(c)
        ]
        if len({self.keys[column] for column in named}) < len(named):
            raise self._error(f"two columns have the same name, among {self._list(named)}")
        if named:
            return self._take(named)
        # With no familiar name, the first row might be a document, which must not be lost.
        is_header = header_evidence(self.names, self.request.options)[0] or any(
            self._is_marks(column) and read_mark(self.names[column]) is None for column in self.free
        )
        lengths = {
            column: sum(len(value) for value in self.sample[column] if isinstance(value, str))
            for column in self.free
            if self.keys[column] not in _LABEL_NAMES and not self._is_marks(column)
        }
        longest = max(lengths, key=lengths.__getitem__, default=None)
        if is_header and longest is not None and lengths[longest] >= 0.75 * sum(lengths.values()):
            return self._take([longest])
        raise self._error(
            f"can't tell which of the columns {self._list(range(len(self.names)))} is the text; "
            "name it with --text-column" + ("" if is_header else ", or add a header row")
        )

    def _guess_labels(self) -> list[int]:
        marks = {column for column in self.free if self._is_marks(column)}
        named = self._keyed({"labels"}) or self._keyed(_LABEL_NAMES)
        if named and not (len(marks) > 1 and marks.issuperset(named)):
            if len(named) > 1:
                cause = (
                    f"{self._list(named)} could each hold the labels; choose with --label-column"
                )
                raise self._error(cause)
            return self._take(named)
        # Where blank stands for 0, a rare label's column can be blank throughout the sample.
        if any(map(_is_blank, (value for column in marks for value in self.sample[column]))):
            marks |= {column for column in self.free if all(map(_is_blank, self.sample[column]))}
        known = [c for c in self.free if self.keys[c] in self._known_by_key]
        return self._take(sorted({*marks, *known}))

    def _label_form(self, labels: list[int]) -> tuple[int | None, dict[int, str]]:
        if len(labels) == 1:
            (column,) = labels
            if self.keys[column] in _LABEL_NAMES or not self._is_marks(column):
                return column, {}
        marks = {column: self._label_name(column) for column in labels}
        if len(set(marks.values()) - {""}) < len(marks):
            raise self._error("two label columns have the same name, or one has none")
        if len(marks) > limits.MAX_LABELS:
            raise self._error(f"there are more than the limit of {limits.MAX_LABELS:,} labels")
        return None, marks

    def _is_marks(self, column: int) -> bool:
        """Mostly 0 and 1 is enough: a stray value is then an error, and not a lost label."""
        values = [value for value in self.sample[column] if not _is_blank(value)]
        return 2 * sum(read_mark(value) is not None for value in values) > len(values)

    def _label_name(self, column: int) -> str:
        """A header in another letter case is still the model's label."""
        try:
            name = clean_label(self.names[column])
        except RowError as fault:
            raise self._error(str(fault)) from None
        is_known = name in self.request.known_labels
        return name if is_known else self._known_by_key.get(self.keys[column], name)

    def _is_guess(self, columns: Columns) -> bool:
        """False where each column was named by an option, or is plainly text, labels or id."""
        used = {*columns.texts, columns.id, columns.names, *columns.marks} - self._named
        plain = all(c is None or self.keys[c] in ("text", "labels", "id") for c in used)
        return not plain or (bool(self.free) and self.request.labels != "ignored")

    def _tell(self, columns: Columns) -> None:
        parts = [f"Text: {self._list(columns.texts)}."]
        if columns.names is not None:
            parts.append(f"Labels: {self._list([columns.names])}.")
        elif columns.marks:
            parts.append(f"Labels, as 0 or 1: {self._list(columns.marks)}.")
        if columns.id is not None:
            parts.append(f"Ids: {self._list([columns.id])}.")
        if self.free and self.request.labels != "ignored":
            parts.append(f"Not used: {self._list(self.free)}.")
        self.source.notices.append(" ".join(parts))

    def _keyed(self, keys: Any) -> list[int]:
        return [column for column in self.free if self.keys[column] in keys]

    def _take(self, columns: list[int]) -> list[int]:
        for column in columns:
            self.free.pop(column, None)
        return columns

    def _list(self, columns: Any) -> str:
        return listed(self.names[column] for column in columns)

    def _error(self, cause: str) -> Exception:
        return self.source.error(cause, self.line)


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
