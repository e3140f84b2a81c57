"""Bibliographies in RIS and in PubMed's MEDLINE format. A tag is a column."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from cflda.formats.documents import Documents
from cflda.formats.lines import Lines
from cflda.formats.options import Request
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record

STARTS = {"ris": "TY  - ", "medline": "PMID- "}
_SYNONYMS = {"TI": "T1", "AB": "N2", "ID": "PMID"}


def read(lines: Lines, request: Request, format: str) -> Documents:
    table = KeyedTable(lines.source, format, _records(lines, format))
    labels = [tag for tag in ("MH", "KW", "OT") if any(table.find(tag).filled)][:1]
    request = request.with_defaults(text_columns=("TI", "AB"), label_columns=labels)
    return table_documents(table, request.with_options(header=True))


def _records(lines: Lines, format: str) -> Iterator[Record]:
    """Hand the library one record at a time, so that the file is a stream."""
    source, held, size, first = lines.source, list[str](), 0, 0
    module, parse = ("rispy", _ris) if format == "ris" else ("Bio.Medline", _medline)
    for line in chain(filter(str.strip, lines), [STARTS[format]]):
        if line.startswith(STARTS[format]):
            if first:
                with source.library(module, "references", f"record on line {first:,}") as library:
                    tags = parse(library, held)
                usual = {tag: tags.pop(own) for tag, own in _SYNONYMS.items() if own in tags}
                yield Record(first, size, {"TI": "", "AB": ""} | usual | tags)
            held, size, first = [], 0, lines.number
        held.append(line)
        size = source.check_size(size + max(len(line), 64), first or 1, "record")


def _ris(rispy: Any, lines: list[str]) -> dict[str, Any]:
    if not all(line[2:5] == "  -" for line in lines[:2]):
        raise ValueError("its second line starts with no tag")
    parser = rispy.RisParser(mapping={own[:2]: own[:2] for own in lines}, delimiter_tags_mapping={})
    if not (found := parser.parse_lines(iter(lines))):
        raise ValueError("no ER line ends it")
    keywords = [word for line in found[0].get("KW", ()) for word in line.split(";")]
    return found[0] | {"KW": keywords or None}


def _medline(medline: Any, lines: list[str]) -> dict[str, Any]:
    """A MeSH heading is a label without its star and its qualifiers, as in *Soil/chemistry."""
    tags = medline.read(lines)
    headings = [re.sub(r"^\*|/.*", "", heading) for heading in tags.get("MH", ())]
    terms = [term.lstrip("*") for term in tags.get("OT", ())]
    return tags | {"MH": headings or None, "OT": terms or None}
