"""Names for labels that a file gives as numbers or URIs, and any tree that comes with them."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from cflda.errors import InputError
from cflda.formats.documents import Document, Documents, RowError, clean_label
from cflda.formats.notes import Alert, listed, shown
from cflda.formats.parent_cells import PARENT_HEADINGS, parents_in
from cflda.formats.skos import Concept, read_concepts, syntax_of
from cflda.formats.small_tables import Rows, SmallFile
from cflda.formats.source import Named, Source
from cflda.label_tree import LabelTree, joined
from cflda.labels import LabelSet, label_key, shared_keys

_URI = re.compile(r"<[^<>\s]+:[^<>\s]+>|[a-z][\w+.-]*://\S+|urn:\S+", re.IGNORECASE)


class _Listing(NamedTuple):
    """What a file of names holds."""

    names: Any  # a list, or a dict by label
    parents: Mapping[str, list[str]] = MappingProxyType({})
    concepts: Mapping[str, Concept] = MappingProxyType({})  # if it is SKOS


class LabelNames:
    """From a list, which counts from 0, a dict, or a file that holds either."""

    def __init__(
        self, given: Any, known: frozenset[str] = frozenset(), language: str | None = None
    ) -> None:
        is_file = isinstance(given, str | os.PathLike)
        origin = Named(os.fspath(given) if is_file else "label_names")
        given, parents, self.concepts = (
            _read(given, known, language) if is_file else _Listing(given)
        )
        self.origin, self._is_list = origin.name, not isinstance(given, Mapping)
        names, self._withdrawn = dict[str, str](), set[str]()
        with origin.at(None):
            for label, name in enumerate(given) if self._is_list else given.items():
                key = _key(label)
                if name is not None or not is_file:
                    names[key] = clean_label(str(name))
                elif key not in known:
                    self._withdrawn.add(key)
        uses = Counter(names.values())
        # Two labels with one name would become one label.
        self.names = {k: v if uses[v] == 1 else f"{v} ({k})" for k, v in names.items() if v}
        if not self.names:
            raise origin.error("it names no label")
        self._unnamed, self._dropped = set[str](), set[str]()
        self._labels, self._values = LabelSet.of(self.names), LabelSet.of(self.names.values())
        self.parents = self._named_tree(parents, origin)
        others = [(other, uri) for uri, own in self.concepts.items() for other in own.other_names]
        uses = Counter(label_key(other) for other, _ in set(others))
        self._aliases = {
            label_key(other): uri for other, uri in others if uses[label_key(other)] == 1
        }

    def _named_tree(self, parents: Mapping[str, list[str]], origin: Named) -> dict[str, list[str]]:
        def name(label: str) -> str:
            return self.names.get(self._labels.name(_key(label))) or self._values.name(_key(label))

        with origin.at(None):
            tree = joined(*({name(child): list(map(name, own))} for child, own in parents.items()))
        try:
            LabelTree(tree)
        except InputError as cycle:
            raise origin.error(str(cycle)) from None
        return tree

    def apply(self, documents: Documents, has_every_label: bool) -> None:
        """Rename the labels of a stream as it is read. Data to train on should have every one."""
        is_placed = documents.has_vectors or bool(documents.label_names)
        may_count_from_1 = has_every_label and self._is_list and not is_placed
        with documents.file.at(None):
            documents.label_names = self._names(documents.label_names)
        documents.label_uris = {name: key for key, name in self.names.items() if ":" in key}
        documents.label_parents = self.parents
        documents.listed_apart |= shared_keys(self._values.names)
        documents.rows = self._renamed(documents, documents.rows, may_count_from_1)

    def _names(self, labels: Collection[str]) -> list[str]:
        """The names of a document's or a header's labels, without the withdrawn ones."""
        names, keys = [], self._labels.match([label.strip("<>") for label in labels])
        for label in labels:
            if (key := keys[label.strip("<>")]) in self.names:
                names.append(self.names[key])
            elif key in self._withdrawn:
                self._dropped.add(key)
            else:
                names.append(self._unless_named(label, labels))
        return list(dict.fromkeys(names))

    def _unless_named(self, label: str, beside: Collection[str]) -> str:
        """A label with no name may be a name already, as in a table that a person filled in."""
        if self._values.find(label) is None:
            if (uri := self._aliases.get(label_key(label))) in self.names:
                return self.names[uri]
            if self._is_list:
                hint = "its names count from 0, or else give each line a label, a tab and its name"
                raise RowError(f"{self.origin} has no name for {shown(label)}; {hint}")
            self._unnamed.add(label)
        return self._values.match(beside)[label]

    def _renamed(
        self, documents: Documents, rows: Iterator[Document], may_count_from_1: bool
    ) -> Iterator[Document]:
        seen: set[str] = set()
        for document in rows:
            with documents.file.at(document.line):
                seen.update(map(label_key, labels := document.labels or ()))
                names = tuple(self._names(labels))
            yield document._replace(labels=names) if labels else document
        if dropped := listed(sorted(self._dropped), 3):
            documents.file.tell(Alert(f"Left out, as {self.origin} has withdrawn them: {dropped}."))
        if unnamed := listed(sorted(self._unnamed), 3):
            notice = f"These stay as they are, with no name in {self.origin}: {unnamed}."
            documents.file.tell(Alert(notice))
        if may_count_from_1 and len(self.names) > 2 and seen == self.names.keys() - {"0"}:
            raise documents.file.error(
                f"every number but 0 occurs, so the names in {self.origin} could count from 0 or "
                "from 1; give each line a number, a tab and its name, or in Python a dict"
            )


def _key(label: Any) -> str:
    return clean_label(str(label).strip().strip("<>"))


def _read(path: Any, known: frozenset[str], language: str | None) -> _Listing:
    with SmallFile(path) as file:
        if syntax_of(file):
            concepts = read_concepts(file, language, known)
            parents = {uri: own.parents for uri, own in concepts.items() if own.name}
            return _Listing({uri: own.name for uri, own in concepts.items()}, parents, concepts)
        if file.is_workbook:
            rows = file.rows()
            if not any(cells[1:] for _, cells in rows):
                return _Listing(_numbered([(line, cells[0]) for line, cells in rows], file))
        elif file.lines and file.suffix == ".json":
            return _Listing(_from_json(file.json(), file))
        elif any("\t" in line.strip() for _, line in file.lines):  # Annif quotes nothing
            rows = [(n, [cell.strip() for cell in line.split("\t")]) for n, line in file.lines]
        elif file.lines and file.suffix == ".csv" and re.search("[,;]", file.lines[0][1]):
            rows = file.rows(",;")
        else:
            return _Listing(_numbered(file.lines, file))
        return _table(rows, file, known, language)


def _table(rows: Rows, source: Source, known: frozenset[str], language: str | None) -> _Listing:
    """Any column of parents is taken out first. With no other, the labels are their own names."""
    header = [cell.lower() for cell in rows[0][1]]
    column = next((n for n, cell in enumerate(header) if n and cell in PARENT_HEADINGS), None)
    if column is None:
        return _Listing(_pairs(rows, source, known, language))
    key = header.index("uri") if "uri" in header else 0
    cells = [(row[key], row[column]) for _, row in rows[1:] if row[max(key, column) :]]
    rest = [(line, row[:column] + row[column + 1 :]) for line, row in rows]
    if len(header) == 2:
        rest = [(line, row[:1] * 2) for line, row in rest]
    names = _pairs(rest, source, known, language)
    names.pop(rest[0][1][0], None)
    labels = {*names, *filter(None, names.values())}
    return _Listing(names, joined(*({child: parents_in(cell, labels)} for child, cell in cells)))


def _numbered(filled: list[tuple[int, str]], source: Source) -> list[str]:
    """One name a line, each for its place."""
    if blank := next((n for n, (line, _) in enumerate(filled, 1) if line != n), None):
        raise source.error("a blank line leaves the numbers of the later names in doubt", blank)
    return [name for _, name in filled]


def _from_json(value: Any, source: Source) -> Any:
    if isinstance(value, dict) and value and all(type(item) is int for item in value.values()):
        return {number: name for name, number in value.items()}
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list) or not all(isinstance(item, str) for item in items):
        raise source.error("expected a list of names, or an object of labels and their names")
    return value


def _pairs(
    rows: Rows, source: Source, known: frozenset[str], language: str | None
) -> dict[str, str | None]:
    """The label and then its name. A header row names a label that never occurs.

    Of the columns in Annif's CSV, that of the `language` wins, then a model's own names, and
    then the first.
    A URI with no name in any is withdrawn, and has None.
    """
    names, header = dict[str, str | None](), [cell.lower() for cell in rows[0][1]]
    key, name, languages = 0, 1, [1]
    if "uri" in header and (named := [n for n, cell in enumerate(header) if cell[:5] == "label"]):
        key, rows, languages = header.index("uri"), rows[1:], named
        name = max([*named, 1], key=lambda n: sum(row[n] in known for _, row in rows if row[n:]))
        if language is not None and f"label_{language.lower()}" not in header:
            raise source.error(f"it has no column label_{language}", 1)
        name = name if language is None else header.index(f"label_{language.lower()}")
    for line, row in rows:
        has_name = any(row[n] for n in languages if row[n:])
        if row[key:] and _URI.fullmatch(row[key]) and not has_name:
            names.setdefault(row[key], None)
        elif len(row) <= max(key, name) or names.setdefault(row[key], row[name]) != row[name]:
            raise source.error("expected a label that no line above has, and then its name", line)
    return names
