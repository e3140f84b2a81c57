"""Which attributes of an ARFF file are labels: Mulan's XML, MEKA's `-C n`, or a count."""

import os
import re
from pathlib import Path
from xml.parsers import expat

from cflda.formats import limits
from cflda.formats.documents import RowError, check_label_count, clean_label
from cflda.formats.lines import Lines
from cflda.formats.notes import listed
from cflda.formats.options import AnyPath, Request
from cflda.formats.source import Source

_MEKA_COUNT = re.compile(r"(?:^|[\s:])-[Cc]\s+([-+]?\d{1,9})\b")
# Weka appends each filter to the relation's name, and leaves an earlier -C as it was.
_MOVED_ATTRIBUTES = re.compile(r"weka\.filters\.\w+\.attribute\.(Remove|Reorder)-")
_PART = re.compile(
    r"([-_.](train|test|dev|valid|validation|unlabell?ed|sparse)\d*){1,2}$", re.IGNORECASE
)
_MAX_XML_LINES = 10 * limits.MAX_LABELS
_SAY_WHICH = "give Mulan's XML file with --xml, or a label count with --n-labels"


def find_label_columns(
    source: Source, relation: str, names: list[str], is_flag: list[bool], request: Request
) -> list[int]:
    """Return the positions of the labels among the attributes, of which some are 0 or 1."""
    options, ignored = request.options, request.labels == "ignored"
    if options.n_labels is not None:
        return _counted(source, options.n_labels, len(names))
    xml = options.xml or _xml_beside(source)
    if xml is not None:
        labels = read_label_names(xml)
        columns = _named(names, frozenset(labels))
        if len(columns) < len(labels) and not ignored:
            found = {clean_label(names[column]) for column in columns}
            missing = listed(label for label in labels if label not in found)
            raise source.error(f"{xml} lists labels that are not attributes here: {missing}")
        source.notices.append(f"Labels: the {len(columns):,} attributes listed in {xml}.")
        return columns
    meka = _MEKA_COUNT.search(relation, max(relation.find(":"), 0))
    if meka and ":" not in relation and not _is_block_of_flags(int(meka[1]), is_flag):
        meka = None  # MEKA's options follow a colon, so this is likelier a part of the name
    if meka and not _MOVED_ATTRIBUTES.search(relation, meka.end()):
        count = int(meka[1])
        side = "last" if count < 0 else "first"
        source.notices.append(f"Labels: the {side} {abs(count):,} attributes, as -C {count} says.")
        return _counted(source, count, len(names))
    columns = _named(names, request.known_labels)
    if columns:
        source.notices.append(f"Labels: the {len(columns):,} attributes named as the model's are.")
    elif meka and not ignored:
        raise source.error(
            f"the relation's name says -C {meka[1]}, but also that Weka has moved attributes "
            f"since; {_SAY_WHICH} (negative for the last attributes)"
        )
    elif not ignored:
        raise source.error(f"nothing says which attributes are labels; {_SAY_WHICH}")
    return columns


def read_label_names(path: AnyPath) -> list[str]:
    """Read Mulan's XML. A hierarchy of labels is flattened."""
    names: dict[str, None] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "label":
            name = clean_label(attributes.get("name", ""))
            if not name:
                raise RowError("a label has no name")
            names[name] = None
            check_label_count(len(names))

    def refuse_entity(*_: object) -> None:
        raise RowError("the XML declares an entity, which a list of labels has no need of")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EntityDeclHandler = refuse_entity
    with Source(path) as source:
        text = "\n".join(Lines(source).peek(_MAX_XML_LINES, limits.MAX_LINE))
        if len(text) >= limits.MAX_LINE or text.count("\n") == _MAX_XML_LINES - 1:
            most = f"{limits.MAX_LINE:,} characters or {_MAX_XML_LINES:,} lines"
            raise source.error(f"the XML is longer than the limit of {most}")
        skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
        try:
            parser.Parse(text.lstrip(), True)
        except RowError as fault:
            raise source.error(str(fault), skipped + parser.CurrentLineNumber) from None
        except expat.ExpatError as error:
            cause = f"the XML is not well formed ({expat.ErrorString(error.code)})"
            raise source.error(cause, skipped + error.lineno) from None
        if not names:
            raise source.error('the XML has no <label name="..."> elements')
    return list(names)


def _xml_beside(source: Source) -> Path | None:
    path = source.plain_path
    if path is None:
        return None
    for stem in (path.stem, _PART.sub("", path.stem)):
        for suffix in (".xml", ".XML", ".xml.gz", ".xml.bz2", ".xml.xz"):
            candidate = path.parent / (stem + suffix)
            if os.path.isfile(candidate):  # noqa: PTH113 - Path.is_file raises on a long name
                return candidate
    return None


def _named(names: list[str], labels: frozenset[str]) -> list[int]:
    return [
        column
        for column, name in enumerate(names)
        if len(name) <= limits.MAX_LABEL_LENGTH and clean_label(name) in labels
    ]


def _is_block_of_flags(count: int, is_flag: list[bool]) -> bool:
    """Whether so many attributes at one end are 0 or 1, and the next one isn't."""
    flags = is_flag if count > 0 else is_flag[::-1]
    return all(flags[: abs(count)]) and flags[abs(count) : abs(count) + 1] == [False]


def _counted(source: Source, count: int, width: int) -> list[int]:
    if abs(count) >= width:
        raise source.error(f"{abs(count):,} labels leave no words among {width:,} attributes")
    return list(range(count) if count >= 0 else range(width + count, width))
