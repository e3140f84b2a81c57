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
from cflda.labels import LabelSet, shared_keys


class LabelNames:
    """From a list, which counts from 0, a dict, or a file that holds either."""

    def __init__(self, given: Any, known: frozenset[str] = frozenset()) -> None:
        is_file = isinstance(given, str | os.PathLike)
        origin = Named(os.fspath(given) if is_file else "label_names")
        given = _read(given, known) if is_file else given
        self.origin, self._is_list = origin.name, not isinstance(given, Mapping)
        pairs = enumerate(given) if self._is_list else given.items()
        with origin.at(None):
            names = {clean_label(str(k).strip().strip("<>")): clean_label(str(v)) for k, v in pairs}
        uses = Counter(names.values())
        # Two labels with one name would become one label.
        self.names = {k: v if uses[v] == 1 else f"{v} ({k})" for k, v in names.items() if v}
        if not self.names:
            raise origin.error("it names no label")
        self._unnamed: set[str] = set()
        self._labels, self._values = LabelSet.of(self.names), LabelSet.of(self.names.values())

    def apply(self, documents: Documents) -> None:
        """Rename the labels of a stream as it is read."""
        with documents.file.at(None):
            documents.label_names = [self._name(label) for label in documents.label_names]
        documents.label_uris = {name: key for key, name in self.names.items() if ":" in key}
        documents.listed_apart |= shared_keys(self._values.names)
        documents.rows = self._renamed(documents, documents.rows)

    def _name(self, label: str) -> str:
        key = self._labels.find(label.strip("<>"))
        name = self._values.find(label) if key is None else self.names[key]
        if name is None:
            if self._is_list:
                hint = "its names count from 0, or else give each line a label, a tab and its name"
                raise RowError(f"{self.origin} has no name for {shown(label)}; {hint}")
            self._unnamed.add(label)
        return name or label

    def _renamed(self, documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
        seen: set[str] = set()
        for document in rows:
            with documents.file.at(document.line):
                seen.update(labels := document.labels or ())
                names = tuple(dict.fromkeys(map(self._name, labels)))
            yield document._replace(labels=names) if labels else document
        if unnamed := listed(sorted(self._unnamed), 3):
            notice = f"These stay as they are, with no name in {self.origin}: {unnamed}."
            documents.file.tell(Alert(notice))
        if self._is_list and len(self.names) > 2 and seen == self.names.keys() - {"0"}:
            doubt = f"Every number but 0 occurs. If they count from 1, {self.origin} is off by one."
            documents.file.tell(Doubt(doubt))


def _read(path: Any, known: frozenset[str]) -> Any:
    with Source(path) as source:
        lines = Lines(source).peek(10 * limits.MAX_LABELS, limits.MAX_LINE)
        if len(lines) == 10 * limits.MAX_LABELS or sum(map(len, lines)) >= limits.MAX_LINE:
            raise source.error("the file is longer than the limit for a list of labels")
        filled = [line for line in lines if line.strip()]
        try:
            if source.suffix == ".json":
                return _from_json(json.loads("\n".join(lines)), source)
            if filled and all("\t" in line for line in filled):
                return _pairs([line.split("\t") for line in lines], source, known)
            sign = max(",;", key="".join(filled[:1]).count)
            if source.suffix == ".csv" and sign in "".join(filled[:1]):
                return _pairs(list(csv.reader(lines, delimiter=sign)), source, known)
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


def _pairs(rows: list[list[str]], source: Source, known: frozenset[str]) -> dict[str, str]:
    """The label and then its name. A header row names a label that never occurs.

    Of the columns in Annif's CSV, a model's own names win, and else the first language.
    """
    names, header, key, name = dict[str, str](), [cell.strip().lower() for cell in rows[0]], 0, 1
    if "uri" in header and (named := [n for n, own in enumerate(header) if own[:5] == "label"]):
        key, rows[0] = header.index("uri"), []
        name = max([*named, 1], key=lambda n: sum(row[n] in known for row in rows if row[n:]))
    for line, row in ((n, row) for n, row in enumerate(rows, 1) if any(map(str.strip, row))):
        if len(row) <= max(key, name) or names.setdefault(row[key], row[name]) != row[name]:
            raise source.error("expected a label that no line above has, and then its name", line)
    return names
