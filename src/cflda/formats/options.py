"""What a user can say about a data file. Whatever is left out is guessed."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, Self

from cflda.errors import DataError, InputError, input_error
from cflda.option import flag, input_file, option

FOR_ANY_FILE = ("skip_unreadable", "keep_html")  # one command may read both files and tables
_LABELLING = ("annif", "argilla", "doccano", "fasttext", "label-studio", "prodigy", "spacy")
TOOLS = (*_LABELLING, "ris", "medline")
WHOLE = ("document", "pdf", "word", "html", "markdown", "mail", "mbox")
_TABLES, _COUNTS = ("csv", "tsv", "jsonl", "parquet", "xlsx"), ("arff", "svmlight", "rda")
FORMATS = (*_TABLES, "text", *WHOLE, *_COUNTS, *TOOLS)

AnyPath = str | os.PathLike[str]
LabelUse = Literal["required", "optional", "ignored"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. docs/formats.md gives each guess."""

    # By name or, failing that, by number from 1.
    text_columns: tuple[str, ...] = option(
        "The column of texts, by name or number. Repeat it to join several.",
        "NAME",
        "--text-column",
        default=(),
        kind=list[str],
    )
    # Columns of names, or of 0 and 1.
    label_columns: tuple[str, ...] = option(
        "The column of labels. For several, repeat it, or give 'tag_*', 4-9 or 3-.",
        "NAME",
        "--label-column",
        default=(),
        kind=list[str],
    )
    id_column: str | None = option("The column of ids.", "NAME")
    group_column: str | None = option("Hold out whole groups, such as threads.", "NAME")
    date_column: str | None = option("Hold out the latest documents.", "NAME")
    date_format: str | None = option("day-first, month-first, or such as %d.%m.%Y.", "FORMAT")
    label_separator: str | None = option(
        "What separates the labels in a cell; '' for nothing.", "TEXT"
    )
    label_names: AnyPath | Sequence[str] | Mapping[Any, str] | None = input_file(
        "Names for labels that DATA gives as numbers or URIs, and any parents. It may be SKOS.",
        kind=str,
    )
    label_language: str | None = option("The language of a vocabulary's names, such as fi.", "CODE")
    # A file, a frame or a list of them.
    corrections: Any = input_file(
        "Rows whose labels replace those in DATA. Can be repeated.", kind=list[str]
    )
    relabel: AnyPath | Mapping[Any, str | None] | None = input_file(
        "Labels to rename, merge or drop: old,new a line.", kind=str
    )
    label_threshold: float | None = option("The least share of votes that gives a label.", "X")
    header: bool = flag("The first row is data.", default=True)
    long_form: bool | None = flag("A document has a row for each of its labels.", default=None)
    format: str | None = option(f"DATA's format: {', '.join(FORMATS)}.", "NAME")
    encoding: str | None = option("DATA's encoding.", "NAME")
    encoding_errors: str | None = option("Read on past bytes that aren't valid.", "replace")
    skip_unreadable: bool = flag("Leave out files that are scanned, locked or broken.")
    keep_html: bool = flag("Read HTML in a table's cells as it is written.")
    delimiter: str | None = option("What separates columns.", "CHAR")
    quotes: bool = flag("Quotation marks are only text.", default=True)
    quote_char: str | None = option("What cells are quoted with.", "CHAR")
    records: str | None = option("JSON: the key, or dotted path, of the documents' list.", "KEY")
    sheet: str | None = option("A workbook's sheet.", "NAME")
    n_labels: int | None = option(
        "ARFF: the first N attributes are labels; negative for the last.", "N"
    )
    xml: AnyPath | None = input_file("ARFF: Mulan's list of labels.", kind=str)

    def __post_init__(self) -> None:
        for name in ("text_columns", "label_columns"):
            given = () if getattr(self, name) is None else getattr(self, name)
            several = isinstance(given, Iterable) and not isinstance(given, str)
            columns = given if several else [given] * (given != "")
            object.__setattr__(self, name, tuple(_name_or_number(name, c) for c in columns))
        for name in ("id_column", "group_column", "date_column", "sheet"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _name_or_number(name, getattr(self, name)))
        for name, (kind, wanted) in _TYPES.items():
            if not isinstance(value := getattr(self, name), kind):
                raise input_error(TypeError, f"{name} must be {wanted}, not {value!r:.60}.")
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        self._check_values()

    def _check_values(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"The delimiter must be one character or tab, not {self.delimiter!r}.")
        if (quote := self.quote_char) and (quote[1:] or quote in f" \t\r\n,;|{self.delimiter}"):
            raise InputError(f"The quote must be one sign that is no delimiter, not {quote!r}.")
        for name, values in (("format", FORMATS), ("encoding_errors", ("strict", "replace"))):
            if (value := getattr(self, name)) not in (None, *values):
                raise InputError(f"The {name} must be one of {', '.join(values)}, not {value!r}.")
        if self.date_format is not None and self.date_column is None:
            raise InputError("A date format needs a date column.")
        if self.n_labels is not None and self.xml is not None:
            raise InputError("Give a label count or an XML file, not both.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(f"{self.encoding!r} is not a known text encoding.") from None


_STRINGS = ("format", "encoding", "delimiter", "label_separator", "records", "quote_char")
_TYPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys((*_STRINGS, "date_format", "label_language"), (str | None, "a string")),
    "label_threshold": (Real | None, "a number"),
    **dict.fromkeys(("header", "quotes", "skip_unreadable", "keep_html"), (bool, "True or False")),
    "long_form": (bool | None, "True, False or None"),
    "n_labels": (Integral | None, "a whole number"),
    "xml": (str | os.PathLike | None, "a file's path"),
    "relabel": (str | os.PathLike | Mapping | None, "a file's path or a dict"),
    "label_names": (os.PathLike | Iterable | None, "a file's path, a list or a dict"),
}


def _name_or_number(name: str, value: Any) -> str:
    if isinstance(value, str) or (isinstance(value, Integral) and int(value) >= 1):
        return str(value)
    raise input_error(TypeError, f"{name} takes names, or numbers from 1, not {value!r:.60}.")


class Request(NamedTuple):
    """The options, with what the caller wants of the labels and which ones it already knows."""

    options: ReadOptions = ReadOptions()
    labels: LabelUse = "optional"
    known_labels: frozenset[str] = frozenset()
    trained_on: tuple[str, ...] | None = None  # a model's text columns; () if it doesn't say
    keep_columns: tuple[str, ...] = ()
    on_bad_row: Callable[[DataError], object] | None = None
    holds_out: bool = False  # so that the columns of groups and dates must be there

    def with_options(self, **options: Any) -> Self:
        return self._replace(options=replace(self.options, **options))

    def with_defaults(self, **defaults: Any) -> Self:
        """With a tool's own options, wherever the user gave none."""
        unsaid = {k: v for k, v in defaults.items() if getattr(self.options, k) in (None, ())}
        return self.with_options(**unsaid)
