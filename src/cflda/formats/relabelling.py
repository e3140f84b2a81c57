"""New names for labels, given as the documents are read or as a model's tags are written."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from cflda.formats.documents import Document, Documents, RowError, clean_label
from cflda.formats.notes import Alert, listed, shown
from cflda.formats.small_tables import Rows, SmallFile
from cflda.formats.source import Named, Source
from cflda.formats.tables.grid import TITLE_LINES
from cflda.formats.tables.names import header_key
from cflda.label_tree import Parents, joined
from cflda.labels import LabelSet, label_key, shared_keys

_NOUN = "(label|name|tag|category|class)"
_OLD = re.compile(f"(old|from|current|original|source|before)(_?{_NOUN})*|{_NOUN}")
_NEW = re.compile(f"(new|to|(rename|map|merge)_?(to|into)|replacement|target|after)(_?{_NOUN})*")
_REMARK = re.compile(r"[\d.,%/:-]*|.*\s.*", re.DOTALL)  # a blank, a number, a date or some words
Pairs = Iterable[tuple[int | None, Any, Any]]  # a line, an old name and its new one


class Relabelling:
    """New names for labels, from a dict or a file. A label with an empty new name is dropped."""

    def __init__(self, given: Any) -> None:
        origin = Named("relabel" if isinstance(given, Mapping) else os.fspath(given))
        self.origin, self.names = origin.name, dict[str, str]()
        for line, old, new in _pairs(given):
            with origin.at(line):
                if isinstance(new, list | dict | tuple | set):
                    raise RowError(f"{shown(old)} must get one new name, or none")
                new = "" if new is None else clean_label(str(new))
                if self.names.setdefault(clean_label(str(old)), new) != new:
                    raise RowError(f"{shown(old)} already has another new name")
        self._old = LabelSet.of(self.names)
        self._apart = shared_keys(self.names)  # keys whose spellings are labels of their own
        self._spelled: dict[str, str] = {}  # by key, how the labels that keep their names are

    def labels(self, labels: Collection[str]) -> list[str]:
        """The new names for a document's or a model's labels, whose spellings are remembered."""
        self._apart |= shared_keys(labels)
        self._spelled |= {label_key(name): name for name in labels if not self._old_name(name)}
        return list(self.tags(dict.fromkeys(labels, 0)))

    def tags(self, tags: Mapping[str, float]) -> dict[str, float]:
        """Labels that are merged have the best of their scores."""
        merged: dict[str, float] = {}
        for label, score in tags.items():
            if name := self._new_name(label):
                merged[name] = max(score, merged.get(name, score))
        return merged

    def parents(self, parents: Parents) -> dict[str, list[str]]:
        """A tree under the new names. A dropped label passes its children to its parents."""

        def above(label: str) -> list[str]:
            return [n for up in parents.get(label, ()) for n in self.labels([up]) or above(up)]

        renamed = ((new, old) for old in parents for new in self.labels([old]))
        return joined(*({new: [up for up in above(old) if up != new]} for new, old in renamed))

    def _old_name(self, label: str) -> str | None:
        """The label as the list of old names spells it, if it is there."""
        old = label if label_key(label) in self._apart else self._old.name(label)
        return old if old in self.names else None

    def _new_name(self, label: str) -> str:
        if (old := self._old_name(label)) is None:
            return label
        new, key = self.names[old], label_key(self.names[old])
        return new if key in self._apart else self._spelled.setdefault(key, new)

    def unused(self, labels: Collection[str]) -> list[str]:
        """A notice of the old names that are none of these labels, as they may be misspelled."""
        names = listed(sorted(self.names.keys() - set(map(self._old.name, labels))), 3)
        return [Alert(f"{self.origin} has labels that don't occur: {names}.")] if names else []

    def apply(self, documents: Documents, known: Collection[str]) -> None:
        """Rename the labels of a stream as it is read. `known` are a model's labels."""
        self._apart |= documents.apart_keys() | shared_keys(known)
        seen, uris = set(documents.label_names), documents.label_uris
        documents.label_names = self.labels(documents.label_names)
        renamed = {new: uri for old, uri in uris.items() for new in self.labels([old])}
        documents.label_uris = {name: uris.get(name, uri) for name, uri in renamed.items()}
        documents.label_parents = self.parents(documents.label_parents)

        def relabelled(rows: Iterator[Document]) -> Iterator[Document]:
            for row in self._with_foresight(rows):
                seen.update(row.labels or ())
                yield row._replace(labels=tuple(self.labels(row.labels))) if row.labels else row
            documents.notices.extend(self.unused(seen))

        documents.rows = relabelled(documents.rows)

    def _with_foresight(self, rows: Iterator[Document]) -> Iterator[Document]:
        """Before renaming another spelling of an old name, see if a later document has both."""
        for row in rows:
            if any(self._old_name(label) not in (None, label) for label in row.labels or ()):
                rest = [row, *rows]
                self._apart.update(*(shared_keys(later.labels or ()) for later in rest))
                yield from rest
            else:
                yield row


def _pairs(given: Any) -> Pairs:
    if isinstance(given, Mapping):
        return [(None, old, new) for old, new in given.items()]
    with SmallFile(given) as file:
        if file.lines and file.lines[0][1].lstrip().startswith("{"):
            # As pairs, so that a name that stands twice is seen.
            return [(None, old, new) for old, new in file.json(object_pairs_hook=list)]
        return _table_pairs(file.rows(), file)


def _table_pairs(rows: Rows, source: Source) -> Pairs:
    """From the columns that a header names, and else from the first two."""
    old, new = 0, 1
    if header := _header(rows):
        place, old, new = header
        names, width = rows[place][1], max(n for n, name in enumerate(rows[place][1], 1) if name)
        rows = [(line, cells) for line, cells in rows[place:] if cells != names]
    else:
        while rows and not any(cells[0] for _, cells in rows):  # an empty margin
            rows = [(line, cells[1:]) for line, cells in rows]
        width = len(rows[0][1]) if _has_remarks(rows) else 2
    for line, cells in rows:
        if any(cells[width:]) or len(cells) <= max(old, new) or not cells[old]:
            raise source.error(
                "expected a label, a comma or tab, and its new name, or none to drop it; "
                "a title or further columns need a header with old and new",
                line,
            )
    return [(line, cells[old], cells[new]) for line, cells in rows]


def _header(rows: Rows) -> tuple[int, int, int] | None:
    """Its place among the rows, and the columns of the old names and the new."""
    for place, (line, cells) in enumerate(rows[:TITLE_LINES]):
        keys = list(map(header_key, cells))
        old = [column for column, key in enumerate(keys) if _OLD.fullmatch(key)]
        new = [column for column, key in enumerate(keys) if _NEW.fullmatch(key)]
        # Below other pairs, old and new are labels.
        has_title = sum(map(bool, rows[0][1])) == 1 or line > rows[place - 1][0] + 1
        if old and new and (place == 0 or has_title):
            return place, old[0], new[0]
    return None


def _has_remarks(rows: Rows) -> bool:
    """Whether all rows have further columns, which can't be further labels."""
    further = [cell for _, cells in rows[1:] for cell in cells[2:]]
    is_even = len({len(cells) for _, cells in rows}) == 1
    return is_even and any(further) and all(map(_REMARK.fullmatch, further))
