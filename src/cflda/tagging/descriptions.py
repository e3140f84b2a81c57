"""A list of labels, with or without a text that says what each one means."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cflda.errors import DataError, InputError
from cflda.formats.data_file import DataFile
from cflda.formats.documents import clean_label
from cflda.formats.label_names import LabelNames
from cflda.formats.notes import shown
from cflda.formats.options import AnyPath, ReadOptions, Request
from cflda.formats.parent_cells import PARENT_HEADINGS, parents_in
from cflda.formats.reading import open_rows
from cflda.formats.skos import syntax_of
from cflda.formats.small_tables import Rows, SmallFile
from cflda.formats.source import Source
from cflda.formats.tables.column_profile import is_blank, read_share
from cflda.formats.tables.grid import TITLE_LINES
from cflda.formats.tables.names import header_key
from cflda.formats.work_file import Work, is_work_file, read_work
from cflda.label_tree import LabelTree, Parents, joined
from cflda.labels import LabelSet, label_key

_HEADINGS = ("label", "labels", "category", "categories")
DISCOVERED = ("label", "description", "size", "example")  # how the table from `discover` starts
_TEXT_SUFFIXES = ("", ".txt", ".text")
_HEADER = re.compile(
    r"""(^|[,;|\t])[\s"']*(description|precision|parents?)[\s"']*($|[,;|\t])""", re.IGNORECASE
)
# A colon, a dash or = after the label. Those within names such as dc:title or a-b don't count.
_DESCRIBED = re.compile(r"(.+?)(?::(?:\s|$)|\s[-–—=]\s|[:=](?=[^/\s]+\s)|：)(.*)")
_BULLET = re.compile(r"[-*•]\s+")
_MARKUP = ("```", "# ")  # a fence around a pasted list, and a title or a comment
_HINT = "descriptions are a table headed label and description, or a text file of labels"
Entry = tuple[int, str, str]  # a line, a label and its description


class LabelList(NamedTuple):
    """Every label with its description, and the targets and parents of those that have any."""

    descriptions: dict[str, str]
    targets: dict[str, float]
    parents: dict[str, list[str]]

    def beside(self, work: Work) -> "LabelList":
        """With the labels renamed, merged and removed as they were in the labelling page."""
        names, in_use = work.new_names(work.numbers_of(self.descriptions)), work.in_use
        parts: dict[str, list[str]] = {}
        for label, description in self.descriptions.items():
            if label not in names or names[label] in in_use:
                parts.setdefault(names.get(label, label), []).append(description)
        descriptions = {label: ", ".join(filter(None, own)) for label, own in parts.items()}
        targets = renamed_targets(self.targets, names, descriptions)
        return LabelList(descriptions, targets, renamed_tree(self.parents, names))


def renamed_targets(
    targets: Mapping[str, float], names: Mapping[str, str], labels: Collection[str]
) -> dict[str, float]:
    """For those that are still `labels`. Merged ones keep the highest of their targets."""
    rising = sorted(targets.items(), key=lambda pair: pair[1])
    return {new: target for old, target in rising if (new := names.get(old, old)) in labels}


def renamed_tree(parents: Parents, names: Mapping[str, str]) -> dict[str, list[str]]:
    """Labels with one new name take the place of the first, and the children of all."""
    spelled, firsts = LabelSet.of(names).name, {new: old for old, new in reversed([*names.items()])}
    merged = names.keys() - firsts.values()
    pairs = [(spelled(child), spelled(up)) for child, own in parents.items() for up in own]
    tree: dict[str, list[str]] = {}
    for child, up in sorted(pairs, key=lambda pair: pair[1] in merged):
        new_child, new_up = names.get(child, child), names.get(up, up)
        is_cycle = up in merged and new_child in LabelTree(tree).closed([new_up])
        if child not in merged and not is_cycle:
            tree.setdefault(new_child, []).append(new_up)
    return joined(tree)


def read_descriptions(path: AnyPath) -> dict[str, str]:
    """From a table with the columns `label` and `description`, from SKOS, or from a label a line.

    Each line may go on with a colon and the description.
    """
    return read_label_list(path).descriptions


def is_skos(path: AnyPath) -> bool:
    if is_work_file(path):
        return False
    with SmallFile(path) as source:
        return syntax_of(source) is not None


def read_label_list(path: AnyPath, language: str | None = None) -> LabelList:
    """All that a file of descriptions says."""
    if is_work_file(path):
        return LabelList(read_work(path).descriptions, {}, {})
    if is_skos(path):
        return _from_skos(LabelNames(path, language=language))
    descriptions, targets, above = dict[str, str](), dict[str, float](), list[Entry]()
    discovered, total = dict[str, str](), 0
    for line, label, description, kept in [(*own, {}) for own in _listed(path)] or _rows(path):
        cell = kept.get("precision")
        above += [(line, label, str(kept[k])) for k in PARENT_HEADINGS if not is_blank(kept.get(k))]
        if "size" in kept:
            size = int(re.sub(r"\D", "", str(kept["size"]).removesuffix(".0")) or 0)
            if len(descriptions) > 1 and size == total > 0 and not description:
                continue  # a spreadsheet's row of totals
            label, total = discovered.setdefault(label_key(label), label), total + size
        if "size" in kept and label in descriptions:  # Two categories are merged by their name.
            descriptions[label] = ", ".join(filter(None, [descriptions[label], description]))
        elif descriptions.setdefault(label, description) != description:
            raise DataError(path, f"{shown(label)} has another description above", line)
        if not is_blank(cell):
            target = read_share(cell) if re.search(r"\d", str(cell)) else None
            if target is None or not 0 < target <= 1:
                cause = f"the precision {shown(cell)} is not a share above 0, such as 0.9 or 90%"
                raise DataError(path, cause, line)
            if targets.setdefault(label, target) != target:
                raise DataError(path, f"{shown(label)} has another precision above", line)
    if not descriptions:
        raise DataError(path, "it names no label")
    return LabelList(descriptions, targets, _tree(path, above, descriptions))


def _tree(path: AnyPath, cells: list[Entry], labels: Collection[str]) -> dict[str, list[str]]:
    """From each label's cells of parents."""
    has_numbers = any(label_key(label).isdecimal() for label in labels)
    for line, _, cell in cells:
        if label_key(cell).isdecimal() and not has_numbers:
            cause = f"the parent {shown(cell)} looks like an id; write its label in its place"
            raise DataError(path, cause, line)
    parents = joined(*({label: parents_in(cell, labels)} for _, label, cell in cells))
    try:
        LabelSet.of(labels).under(parents)
    except InputError as cycle:
        raise DataError(path, str(cycle)) from None
    return parents


def _from_skos(vocabulary: LabelNames) -> LabelList:
    """A concept is described by its other names and its definition."""
    descriptions = {
        name: "; ".join([*vocabulary.concepts[uri].other_names, *vocabulary.concepts[uri].notes])
        for uri, name in vocabulary.names.items()
    }
    return LabelList(descriptions, {}, vocabulary.parents)


def _listed(path: AnyPath) -> list[Entry]:
    """The entries of a list, and none for a table with descriptions."""
    with SmallFile(path) as source:
        if source.is_workbook or source.suffix in (".csv", ".tsv"):
            entries = _one_column(source.rows(), source)
        elif source.suffix in _TEXT_SUFFIXES:
            entries = _text_entries(source.lines, source)
        else:
            return []
        cleaned = []
        for line, label, description in entries:
            with source.at(line):
                cleaned.append((line, clean_label(label), description))
        return cleaned


def _one_column(rows: Rows, source: Source) -> list[Entry]:
    """The labels of a table that has nothing else, under a heading or not."""
    rows = [(line, cells) for line, cells in rows if not cells[0].startswith(_MARKUP)]
    if any(sum(map(bool, cells)) > 1 for _, cells in rows):
        return []
    entries = [(line, "".join(cells), "") for line, cells in rows]
    for place, (line, name, _) in enumerate(entries[:TITLE_LINES]):
        is_set_off = place == 0 or line > entries[place - 1][0] + 1
        if name.lower() in _HEADINGS and is_set_off:
            return [entry for entry in entries[place:] if entry[1] != name]
    return _split(entries, source)


def _text_entries(lines: list[tuple[int, str]], source: Source) -> list[Entry]:
    """In a text file, only a tab or a header makes a table: a name may have a comma."""
    entries = [(number, line.strip(), "") for number, line in lines]
    entries = [entry for entry in entries if not entry[1].startswith(_MARKUP)]
    has_header = any(
        _HEADER.search(line) and "label" in line.lower() for _, line in lines[:TITLE_LINES]
    )
    if not entries or has_header or any("\t" in line.replace(":\t", ":") for _, line, _ in entries):
        return []
    if entries[0][1].lower() in _HEADINGS:
        return entries[1:]
    if entries[0][1].lower().removesuffix(":") in _HEADINGS:
        del entries[0]
    if all(_BULLET.match(line) for _, line, _ in entries):
        entries = [(number, line[1:].strip(), "") for number, line, _ in entries]
    return _split(entries, source)


def _split(entries: list[Entry], source: Source) -> list[Entry]:
    """Read lines such as `billing: an invoice`. Names such as `type: bug` share their start."""
    found = {line: parts for line, name, _ in entries if (parts := _DESCRIBED.fullmatch(name))}
    starts = Counter(parts[1] for parts in found.values())
    if not found or 2 * sum(count for count in starts.values() if count > 1) > len(found):
        return entries
    if len(found) == len(entries) and any(" " in parts[2].strip() for parts in found.values()):
        return [(line, parts[1], parts[2].strip()) for line, parts in found.items()]
    line, parts = next(iter(found.items()))
    raise source.error(
        f"{shown(parts[0])} could be a label, or one with its description; if each line is a "
        "label, put the heading label above them, and else use the header label,description",
        line,
    )


def _rows(path: AnyPath) -> Iterator[tuple[int, str, str, dict[str, Any]]]:
    """A table's entries, each with its cells under `precision` and `parent`."""
    options: dict[str, Any] = {
        "label_columns": ["label"],
        "label_separator": "",
        "long_form": False,
    }
    keys, request = set[str](), Request(ReadOptions(text_columns=("label",), **options))
    with suppress(DataError), open_rows(path, request) as documents:  # A fault is raised below.
        keys = set(map(header_key, documents.columns))
    further = keys & {"precision", *PARENT_HEADINGS}
    further |= {"size"} if keys.issuperset(DISCOVERED[:3]) else set()
    is_described = "description" in keys or not further
    text = "description" if is_described else "label"
    table = DataFile(path, text_columns=text, keep_columns=further, **options)
    try:
        with table.open("required") as documents:
            for row in documents:
                description = (row.text or "").strip() if is_described else ""
                kept = dict(row.kept or {})
                filled = [key for key, cell in kept.items() if not is_blank(cell)]
                if not row.labels and (description or filled):
                    what = "description" if description else filled[0]
                    raise DataError(path, f"this {what} has no label", row.line)
                yield from ((row.line, label, description, kept) for label in row.labels or ())
    except DataError as fault:
        raise DataError(fault.source, f"{fault.cause} ({_HINT})", fault.line) from None
