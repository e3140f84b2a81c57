"""Changing the labels of documents as they are read: corrections to rows, and new names."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import Document, Documents, RowError, clean_label
from cflda.formats.lines import Lines
from cflda.formats.notes import Alert, listed, shown
from cflda.formats.source import Named, Source
from cflda.labels import LabelSet, label_key, shared_keys

# These number the rows of a file with no ids, so their numbers may not be the data's.
_NUMBERING_FORMATS = ("cflda", "label-studio", "doccano")
_HEADER = re.compile(r"(old|from|label)([ _](label|name))? (new|to)([ _](label|name))?", re.I)


def corrected(
    documents: Documents, rows: Iterable[Document], file: Documents, fixes: list[Document]
) -> Iterator[Document]:
    """Replace labels: by id where both files have ids of their own, and else by text."""
    by_id = documents.has_ids and file.has_ids
    if by_id and file.format in _NUMBERING_FORMATS and all(str(f.id).isdecimal() for f in fixes):
        rows, texts = list(rows), {str(fix.id): _spaced(fix) for fix in fixes}
        agree = [texts[str(row.id)] == _spaced(row) for row in rows if str(row.id) in texts]
        by_id = bool(agree) and all(agree)
    # Among ids that are strings, a number stands in for a blank one.
    kind = str if any(isinstance(fix.id, str) for fix in fixes) else int
    waiting: dict[tuple[str, str], list[Document]] = {}
    for fix in fixes:
        key = ("id", str(fix.id)) if by_id and isinstance(fix.id, kind) else ("text", _spaced(fix))
        waiting.setdefault(key, []).append(fix)
    matched, changed = set[tuple[str, str]](), 0
    for row in rows:
        keys = ("id", str(row.id)), ("text", _spaced(row))
        if found := next((key for key in keys if key[1] and key in waiting), None):
            # Of several rows for one text, the document's own wins, and else the last.
            own = [fix for fix in waiting[found] if str(fix.id) == str(row.id)] or waiting[found]
            matched.add(found)
            changed += set(own[-1].labels or ()) != set(row.labels or ())
            row = row._replace(labels=own[-1].labels)
        yield row
    lost = [fix.line for key, own in waiting.items() if key not in matched for fix in own]
    how = f"Corrections from {file.source}, matched by {'id' if by_id else 'text'}"
    notice = f"{how}: {changed:,} changed, {len(lost):,} matched nothing"
    documents.file.tell(Alert(f"{notice}, as on line {min(lost):,}.") if lost else f"{notice}.")


def _spaced(document: Document) -> str:
    """Its text, but for the spacing, which a spreadsheet may change."""
    return " ".join((document.text or "").split())


class Relabelling:
    """New names for labels, from a dict or a file. A label with an empty new name is dropped."""

    def __init__(self, given: Any) -> None:
        origin = Named("relabel" if isinstance(given, Mapping) else os.fspath(given))
        self.origin, self.names = origin.name, dict[str, str]()
        for line, old, new in _pairs(given) if isinstance(given, Mapping) else _read(given):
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


def _pairs(names: Mapping[Any, Any]) -> Iterator[tuple[int | None, Any, Any]]:
    return ((None, old, new) for old, new in names.items())


def _read(path: Any) -> Iterator[tuple[int | None, Any, Any]]:
    """Each old name and its new one, with their line."""
    with Source(path) as source:
        lines = Lines(source).peek(limits.MAX_LINE, limits.MAX_LINE)
        source.check_size(len(text := "\n".join(lines)), len(lines), "file")
        try:
            if text.lstrip().startswith("{"):
                yield from _pairs(json.loads(text))
                return
            sign = max("\t;,", key=lambda sign: sum(sign in line for line in lines))
            for line, row in enumerate(csv.reader(lines, delimiter=sign, skipinitialspace=True), 1):
                cells = [cell.strip() for cell in row]
                if any(cells[2:]) or (any(cells) and (len(cells) < 2 or not cells[0])):
                    cause = "expected a label, a comma or tab, and its new name, or none to drop it"
                    raise source.error(cause, line)
                if any(cells) and (line > 1 or not _HEADER.fullmatch(" ".join(cells).strip())):
                    yield line, cells[0], cells[1]
        except (json.JSONDecodeError, RecursionError, csv.Error) as error:
            raise source.error(f"the file can't be parsed ({error})") from None
