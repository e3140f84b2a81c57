"""Names for labels that a file gives as numbers or URIs."""

import csv
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import Document, Documents, RowError, clean_label
from cflda.formats.lines import Lines
from cflda.formats.notes import Alert, Doubt, listed, shown
from cflda.formats.source import Named, Source


class LabelNames:
    """From a list, which counts from 0, a dict, or a file that holds either."""

    def __init__(self, given: Any) -> None:
        is_file = isinstance(given, str | os.PathLike)
        origin = Named(os.fspath(given) if is_file else "label_names")
        given = _read(given) if is_file else given
        self.origin, self._is_list = origin.name, not isinstance(given, Mapping)
        pairs = enumerate(given) if self._is_list else given.items()
        try:
            names = {clean_label(str(k).strip().strip("<>")): clean_label(str(v)) for k, v in pairs}
        except RowError as fault:
            raise origin.error(str(fault)) from None
        uses = Counter(names.values())
        # Two labels with one name would become one label.
        self.names = {k: v if uses[v] == 1 else f"{v} ({k})" for k, v in names.items() if v}
        if not self.names:
            raise origin.error("it names no label")
        self._unnamed: set[str] = set()
        self._values = set(self.names.values())

    def apply(self, documents: Documents) -> None:
        """Rename the labels of a stream as it is read."""
        try:
            documents.label_names = [self._name(label) for label in documents.label_names]
        except RowError as fault:
            raise documents.file.error(str(fault)) from None
        documents.label_uris = {name: key for key, name in self.names.items() if ":" in key}
        documents.rows = self._renamed(documents, documents.rows)

    def _name(self, label: str) -> str:
        name = self.names.get(label.strip("<>"), label)
        if name not in self._values:
            if self._is_list:
                hint = "its names count from 0, or else give each line a label, a tab and its name"
                raise RowError(f"{self.origin} has no name for {shown(label)}; {hint}")
            self._unnamed.add(label)
        return name

    def _renamed(self, documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
        seen: set[str] = set()
        for document in rows:
            try:
                seen.update(labels := document.labels or ())
                names = tuple(dict.fromkeys(map(self._name, labels)))
            except RowError as fault:
                raise documents.file.error(str(fault), document.line) from None
            yield document._replace(labels=names) if labels else document
        if self._unnamed:
            unnamed = listed(sorted(self._unnamed), 3)
            documents.file.tell(
                Alert(f"These stay as they are, with no name in {self.origin}: {unnamed}.")
            )
        if self._is_list and len(self.names) > 2 and seen == self.names.keys() - {"0"}:
            doubt = f"Every number but 0 occurs. If they count from 1, {self.origin} is off by one."
            documents.file.tell(Doubt(doubt))


def _read(path: Any) -> Any:
    with Source(path) as source:
        lines = Lines(source).peek(10 * limits.MAX_LABELS, limits.MAX_LINE)
        if len(lines) == 10 * limits.MAX_LABELS or sum(map(len, lines)) >= limits.MAX_LINE:
            raise source.error("the file is longer than the limit for a list of labels")
        filled = [line for line in lines if line.strip()]
        try:
            if source.suffix == ".json":
                return _from_json(json.loads("\n".join(lines)), source)
            if filled and all("\t" in line for line in filled):
                return _pairs([line.split("\t") for line in lines], source)
            if (
                source.suffix == ".csv"
                and filled
                and (sign := max(",;", key=filled[0].count)) in filled[0]
            ):
                return _pairs(list(csv.reader(lines, delimiter=sign)), source)
        except (json.JSONDecodeError, RecursionError, csv.Error) as error:
            raise source.error(f"the file can't be parsed ({error})") from None
        while lines and not lines[-1].strip():
            lines.pop()
        if blank := next((n for n, line in enumerate(lines, 1) if not line.strip()), None):
            raise source.error("a blank line leaves the numbers of the later names in doubt", blank)
        return lines


def _from_json(value: Any, source: Source) -> Any:
    if isinstance(value, dict) and value and all(type(item) is int for item in value.values()):
        return {number: name for name, number in value.items()}
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list) or not all(isinstance(item, str) for item in items):
        raise source.error("expected a list of names, or an object of labels and their names")
    return value


def _pairs(rows: list[list[str]], source: Source) -> dict[str, str]:
    """The label and then its name. A header row names a label that never occurs."""
    names: dict[str, str] = {}
    for line, row in enumerate(rows, 1):
        if any(map(str.strip, row)) and (
            len(row) < 2 or names.setdefault(row[0], row[1]) != row[1]
        ):
            raise source.error("expected a label that no line above has, and then its name", line)
    return names
