"""What a user can say about a data file. Whatever is left out is guessed."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Annotated, Any, Literal, NamedTuple, Self

from cflda.errors import DataError, InputError, input_error

_LABELLING = ("annif", "argilla", "doccano", "fasttext", "label-studio", "prodigy", "spacy")
TOOLS = (*_LABELLING, "ris", "medline")
FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "text", "arff", "svmlight", "rda", *TOOLS)

AnyPath = str | os.PathLike[str]
LabelUse = Literal["required", "optional", "ignored"]


class Flag(NamedTuple):
    """How the command offers a reading option."""

    help: str
    metavar: str | None = None
    name: str | None = None  # if it isn't the field's
    takes: Any = None  # the type on a command line, if it is narrower than the field's


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. docs/formats.md gives each guess."""

    text_columns: Annotated[
        tuple[str, ...],
        Flag(
            "The column of texts, by name or number. Repeat it to join several.",
            "NAME",
            "--text-column",
            list[str],
        ),
    ] = ()
    label_columns: Annotated[
        tuple[str, ...],
        Flag(
            "The column of labels. For several, repeat it, or give 'tag_*', 4-9 or 3-.",
            "NAME",
            "--label-column",
            list[str],
        ),
    ] = ()
    id_column: Annotated[str | None, Flag("The column of ids.", "NAME")] = None
    label_separator: Annotated[
        str | None, Flag("What separates the labels in a cell; '' for nothing.", "TEXT")
    ] = None
    label_names: Annotated[
        AnyPath | Sequence[str] | Mapping[Any, str] | None,
        Flag("Names for labels that DATA gives as numbers or URIs.", "FILE", takes=str),
    ] = None
    corrections: Annotated[
        Any,  # a file, a frame or a list of them
        Flag("Rows whose labels replace those in DATA. Can be repeated.", "FILE", takes=list[str]),
    ] = None
    relabel: Annotated[
        AnyPath | Mapping[Any, str | None] | None,
        Flag("Labels to rename, merge or drop: old,new a line.", "FILE", takes=str),
    ] = None
    label_threshold: Annotated[
        float | None, Flag("The least share of votes that gives a label.", "X")
    ] = None
    header: Annotated[bool, Flag("The first row is data.", name=" /--no-header")] = True
    long_form: Annotated[bool | None, Flag("A document has a row for each of its labels.")] = None
    format: Annotated[str | None, Flag(f"DATA's format: {', '.join(FORMATS)}.", "NAME")] = None
    encoding: Annotated[str | None, Flag("DATA's encoding.", "NAME")] = None
    encoding_errors: Annotated[
        str | None, Flag("Read on past bytes that aren't valid.", "replace")
    ] = None
    delimiter: Annotated[str | None, Flag("What separates columns.", "CHAR")] = None
    quotes: Annotated[bool, Flag("Quotation marks are only text.", name=" /--no-quotes")] = True
    quote_char: Annotated[str | None, Flag("What cells are quoted with.", "CHAR")] = None
    records: Annotated[
        str | None, Flag("JSON: the key, or dotted path, of the documents' list.", "KEY")
    ] = None
    sheet: Annotated[str | None, Flag("A workbook's sheet.", "NAME")] = None
    n_labels: Annotated[
        int | None, Flag("ARFF: the first N attributes are labels; negative for the last.", "N")
    ] = None
    xml: Annotated[AnyPath | None, Flag("ARFF: Mulan's list of labels.", "FILE", takes=str)] = None

    def __post_init__(self) -> None:
        for name in ("text_columns", "label_columns"):
            given = () if getattr(self, name) is None else getattr(self, name)
            several = isinstance(given, Iterable) and not isinstance(given, str)
            columns = given if several else [given] * (given != "")
            object.__setattr__(self, name, tuple(_name_or_number(name, c) for c in columns))
        for name in ("id_column", "sheet"):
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
        if self.n_labels is not None and self.xml is not None:
            raise InputError("Give a label count or an XML file, not both.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(f"{self.encoding!r} is not a known text encoding.") from None


_STRINGS = ("format", "encoding", "delimiter", "label_separator", "records", "quote_char")
_TYPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(_STRINGS, (str | None, "a string")),
    "label_threshold": (Real | None, "a number"),
    **dict.fromkeys(("header", "quotes"), (bool, "True or False")),
    "long_form": (bool | None, "True, False or None"),
    "n_labels": (Integral | None, "a whole number"),
    "xml": (str | os.PathLike | None, "a file's path"),
    "relabel": (str | os.PathLike | Mapping | None, "a file's path or a dict"),
    "label_names": (os.PathLike | Iterable | None, "a file's path, a list or a dict"),
}


def _name_or_number(option: str, value: Any) -> str:
    if isinstance(value, str) or (isinstance(value, Integral) and int(value) >= 1):
        return str(value)
    raise input_error(TypeError, f"{option} takes names, or numbers from 1, not {value!r:.60}.")


class Request(NamedTuple):
    """The options, with what the caller wants of the labels and which ones it already knows."""

    options: ReadOptions = ReadOptions()
    labels: LabelUse = "optional"
    known_labels: frozenset[str] = frozenset()
    trained_on: tuple[str, ...] | None = None  # a model's text columns; () if it doesn't say
    keep_columns: tuple[str, ...] = ()
    on_bad_row: Callable[[DataError], object] | None = None

    def with_options(self, **options: Any) -> Self:
        return self._replace(options=replace(self.options, **options))

    def with_defaults(self, **defaults: Any) -> Self:
        """With a tool's own options, wherever the user gave none."""
        unsaid = {k: v for k, v in defaults.items() if getattr(self.options, k) in (None, ())}
        return self.with_options(**unsaid)
