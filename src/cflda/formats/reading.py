"""Opening a file of any format as a stream of documents."""

import os
import re
from contextlib import ExitStack
from dataclasses import fields
from itertools import pairwise

from cflda.formats import plain, references, work_file
from cflda.formats.counts import rda, svmlight
from cflda.formats.counts.arff import read_arff
from cflda.formats.documents import Documents
from cflda.formats.folder import read_folder
from cflda.formats.lines import Lines
from cflda.formats.options import FOR_ANY_FILE, TOOLS, AnyPath, ReadOptions, Request
from cflda.formats.source import Source
from cflda.formats.tables import parquet, workbook
from cflda.formats.tables.delimited import read_delimited
from cflda.formats.tables.grid import NO_TABLE
from cflda.formats.tables.jsonl import read_jsonl
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import Table
from cflda.formats.tools import annif, argilla, doccano, fasttext, label_studio, own, prodigy, spacy
from cflda.formats.whole.files import read_whole, whole_format

_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".svmlight", ".svm", ".libsvm"), "svmlight"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".rda", ".rdata"), "rda"),
    ".csv": "csv",
    ".arff": "arff",
    **dict.fromkeys((".yml", ".yaml", ".xml", ".toml", ".bib", ".sql"), "other"),
}
# Each has `recognises(table, request)` and `read(table, request)`.
_TABLE_TOOLS = {
    "cflda": own,
    "argilla": argilla,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "spacy": spacy,
    "annif": annif,
    "doccano": doccano,
}
_ARFF_START = re.compile(r"@(relation|attribute)\s", re.IGNORECASE)
_JSON_START = re.compile(r'\[?\s*\{\s*("|$)|\[$')
_MARKUP_START = re.compile(r"<(\?xml|!doctype|html)|\{\\rtf|@\w+\{", re.IGNORECASE)
_EVERY_FORMAT = ("format", "encoding", "encoding_errors", "label_names", "corrections", "relabel")
_HOLDING_OUT = ("group_column", "date_column", "date_format")
_COLUMNS = ("text_columns", "label_columns", "id_column", "label_separator", "label_threshold")
_ROWS, _CELLS = (*_COLUMNS, "long_form", "header"), ("delimiter", "quotes", "quote_char")
_OPTIONS_OF = {
    **dict.fromkeys(_TABLE_TOOLS, (*_ROWS, *_CELLS, "records", "sheet")),
    **dict.fromkeys(("csv", "tsv"), (*_ROWS, *_CELLS)),
    **dict.fromkeys(("parquet", "ris", "medline"), (*_COLUMNS, "long_form")),
    "jsonl": (*_ROWS, "records"),
    "xlsx": (*_ROWS, "sheet"),
    "text": ("header", "label_columns", "label_separator"),
    "arff": ("id_column", "text_columns", "n_labels", "xml"),
    "fasttext": ("quotes", "long_form"),
    "folder": ("long_form",),
}


def open_rows(path: AnyPath, request: Request) -> Documents:
    """Open a file, a folder, or "-", as far as is needed to know its layout.

    Several answers on one task are still a row each.
    """
    with ExitStack() as on_failure:
        if path != "-" and os.path.isdir(path):  # noqa: PTH112 - Path raises on a long name
            documents = read_folder(path, request)
        else:
            documents = _open(on_failure.enter_context(Source(path)), request)
        if request.labels == "required" and not documents.has_labels:
            raise documents.file.error(documents.unlabelled)
        if request.holds_out and not (documents.columns or documents.is_own):
            for role in ("group", "date"):
                if getattr(request.options, f"{role}_column"):
                    cause = f"this file in {documents.format} format has no columns"
                    raise documents.file.error(f"{cause} for --{role}-column")
        on_failure.pop_all()
    if documents.format in (*TOOLS, "text") and documents.format != request.options.format:
        documents.notices.insert(0, f"Reading this as --format {documents.format}.")
    for option in fields(ReadOptions):
        applies = option.name in (
            *_EVERY_FORMAT,
            *_HOLDING_OUT,
            *FOR_ANY_FILE,
            *_OPTIONS_OF.get(documents.format, ()),
        )
        if not applies and getattr(request.options, option.name) != option.default:
            flag = option.name.replace("_", "-").replace("columns", "column")
            flag = f"--no-{flag}" if option.default is True else f"--{flag}"
            documents.file.tell(f"{flag} has no effect on a file in {documents.format} format.")
    return documents


def read_table(table: Table, request: Request) -> Documents:
    """As the export of the tool that is asked for or recognised, and else as a plain table."""
    if tool := _TABLE_TOOLS.get(request.options.format or ""):
        return tool.read(table, request)
    for tool in _TABLE_TOOLS.values():
        if tool.recognises(table, request):
            return tool.read(table, request)
    return table_documents(table, request)


def _open(source: Source, request: Request) -> Documents:
    if format := whole_format(source, request.options.format):
        return read_whole(source, format, request)
    if not source.head:
        raise source.error("the file is empty")
    options, by_suffix = request.options, _SUFFIXES.get(source.suffix)
    if rda.MAGIC.match(source.head) or (options.format or by_suffix) == "rda":
        return rda.read_rda(source, request)
    if source.head.startswith(work_file.MAGIC):
        return work_file.read(source, request)
    if source.head.startswith(parquet.MAGIC) or options.format == "parquet":
        return read_table(parquet.ParquetTable(source), request.with_options(header=True))
    if source.head.startswith(workbook.MAGIC) or options.format == "xlsx":
        return read_table(workbook.read_workbook(source, options), request)
    lines = Lines(source, options.encoding, options.encoding_errors)
    lines.live = request.labels == "ignored" and source.is_live
    source.on_bad_row = request.on_bad_row
    format = options.format
    if format is None or format in _TABLE_TOOLS:
        format = _guess_format(lines, request, by_suffix)
    lines.live &= format in ("text", "jsonl")
    match format:
        case "arff":
            return read_arff(lines, request)
        case "svmlight":
            return svmlight.read_svmlight(lines, request)
        case "fasttext":
            return fasttext.read(lines, request)
        case "annif":
            return annif.read_lines(lines, request)
        case "text":
            return plain.read(lines)
        case "jsonl":
            return read_table(*read_jsonl(lines, request))
        case "ris" | "medline":
            return references.read(lines, request, format)
        case "other":
            raise source.error(f"{NO_TABLE}, or give --format csv if it is one")
    return read_table(read_delimited(lines, options, format), request)


def _guess_format(lines: Lines, request: Request, by_suffix: str | None) -> str:
    """An unmistakable start wins over the suffix."""
    start = [line[:10_000].strip() for line in lines.peek(1000)]
    start = [line for line in start if line and line[0] not in "%#"] or [""]
    options = request.options
    if _ARFF_START.match(start[0]):
        return "arff"
    if _JSON_START.match(start[0]) or (options.records and start[0].startswith(("{", "["))):
        return "jsonl"
    for format, tag in references.STARTS.items():
        if any(line.startswith(tag) and after[4:5] == "-" for line, after in pairwise(start[:10])):
            return format
    if options.format == "annif" and "subject_uris" not in start[0]:
        return "annif"
    if not (options.format or options.text_columns or options.label_columns):
        if annif.recognises_lines(lines):
            return "annif"
        if fasttext.recognises(lines, request):
            return "fasttext"
    if by_suffix or _MARKUP_START.match(start[0]):
        return by_suffix or "other"
    with_counts = [line for line in start[:20] if ":" in line]
    matching = sum(bool(svmlight.ROW.match(line)) for line in with_counts)
    may_be_header = ":" not in start[0] and any(map(str.isalpha, start[0]))
    if 2 * matching > len(with_counts) and not may_be_header:
        return "svmlight"
    if options.format or not plain.recognises(lines, request):
        return "csv"
    plain.ask_if_wrapped(lines)
    return "text"
