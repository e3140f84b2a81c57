"""Opening a file of any format as a stream of documents."""

import re
from collections.abc import Iterable

from cflda.formats.counts import rda, svmlight
from cflda.formats.counts.arff import read_arff
from cflda.formats.documents import Documents
from cflda.formats.lines import Lines
from cflda.formats.options import AnyPath, LabelUse, ReadOptions, Request
from cflda.formats.source import Source
from cflda.formats.tables.delimited import read_table
from cflda.formats.tables.jsonl import read_jsonl

_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".svmlight", ".svm", ".libsvm"), "svmlight"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".rda", ".rdata"), "rda"),
    ".csv": "csv",
    ".arff": "arff",
}
_ARFF_START = re.compile(r"@(relation|attribute)\s", re.IGNORECASE)
_JSON_START = re.compile(r'\[?\s*\{\s*("|$)|\[$')
_TEXT_OPTIONS = ("text_columns", "label_columns", "id_column", "label_separator")
_OPTIONS_OF = {
    "csv": (*_TEXT_OPTIONS, "delimiter"),
    "tsv": (*_TEXT_OPTIONS, "delimiter"),
    "jsonl": _TEXT_OPTIONS,
    "arff": ("id_column", "n_labels", "xml"),
}


def open_documents(
    path: AnyPath,
    options: ReadOptions | None = None,
    *,
    labels: LabelUse = "optional",
    known_labels: Iterable[str] = (),
) -> Documents:
    """Open a file, or "-" for standard input, and read as far as is needed to know its layout.

    With `labels="required"` a file without labels is an error; with `"ignored"` they aren't read.
    `known_labels`, a model's, help to find label columns and to split label cells.
    """
    request = Request(options or ReadOptions(), labels, frozenset(known_labels))
    source = Source(path)
    try:
        documents = _open(source, request)
        if labels == "required" and not documents.has_labels:
            raise source.error("the file has no labels")
    except BaseException:
        source.close()
        raise
    for option in (*_TEXT_OPTIONS, "delimiter", "n_labels", "xml"):
        is_given = getattr(request.options, option) not in (None, ())
        if is_given and option not in _OPTIONS_OF.get(documents.format, ()):
            flag = "--" + option.replace("_", "-").replace("columns", "column")
            source.notices.append(f"{flag} has no effect on a file in {documents.format} format.")
    return documents


def _open(source: Source, request: Request) -> Documents:
    if not source.head:
        raise source.error("the file is empty")
    suffix = source.plain_path.suffix.lower() if source.plain_path else ""
    format = request.options.format
    if rda.MAGIC.match(source.head) or (format or _SUFFIXES.get(suffix)) == "rda":
        return rda.read_rda(source, request)
    lines = Lines(source, request.options.encoding)
    format = format or _guess_format(lines, _SUFFIXES.get(suffix))
    if format == "arff":
        return read_arff(lines, request)
    if format == "jsonl":
        return read_jsonl(lines, request)
    if format == "svmlight":
        return svmlight.read_svmlight(lines, request)
    return read_table(lines, request, format)


def _guess_format(lines: Lines, by_suffix: str | None) -> str:
    """An unmistakable first line wins over the suffix."""
    start = [line[:10_000].strip() for line in lines.peek(1000)]
    start = [line for line in start if line and line[0] not in "%#"] or [""]
    if _ARFF_START.match(start[0]):
        return "arff"
    if _JSON_START.match(start[0]):
        return "jsonl"
    if by_suffix:
        return by_suffix
    with_counts = [line for line in start[:20] if ":" in line]
    matching = sum(bool(svmlight.ROW.match(line)) for line in with_counts)
    may_be_header = ":" not in start[0] and any(map(str.isalpha, start[0]))
    return "svmlight" if 2 * matching > len(with_counts) and not may_be_header else "csv"
