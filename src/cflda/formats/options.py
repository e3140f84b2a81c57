"""What a user can say about a data file. Whatever is left out is guessed."""

import os
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, NamedTuple

from cflda.errors import InputError, input_error

FORMATS = ("csv", "tsv", "jsonl", "arff", "svmlight", "rda")

AnyPath = str | os.PathLike[str]
LabelUse = Literal["required", "optional", "ignored"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. docs/formats.md gives each guess."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()  # one column of names, or several of 0 and 1
    id_column: str | None = None
    label_separator: str | None = None  # "" never splits a cell
    n_labels: int | None = None  # ARFF: the first n attributes, or the last if negative
    xml: AnyPath | None = None  # ARFF: Mulan's list of labels

    def __post_init__(self) -> None:
        for name in ("format", "encoding", "delimiter", "id_column", "label_separator"):
            if not isinstance(value := getattr(self, name), str | None):
                raise input_error(TypeError, f"{name} must be a string, not {value!r:.60}.")
        if not isinstance(self.xml, str | os.PathLike | None):
            raise input_error(TypeError, f"xml must be a file's path, not {self.xml!r:.60}.")
        for name in ("text_columns", "label_columns"):
            given = getattr(self, name) or ()
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        if not all(isinstance(name, str) for name in self.text_columns + self.label_columns):
            raise InputError("Columns are given by name, as strings.")
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"The delimiter must be one character or tab, not {self.delimiter!r}.")
        if self.format is not None and self.format not in FORMATS:
            raise InputError(
                f"The format must be one of {', '.join(FORMATS)}, not {self.format!r}."
            )
        if self.n_labels is not None and not isinstance(self.n_labels, Integral):
            raise InputError(f"The label count must be a whole number, not {self.n_labels!r}.")
        if self.n_labels is not None and self.xml is not None:
            raise InputError("Give a label count or an XML file, not both.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(f"{self.encoding!r} is not a known text encoding.") from None


class Request(NamedTuple):
    """The options, with what the caller wants of the labels and which ones it already knows."""

    options: ReadOptions = ReadOptions()
    labels: LabelUse = "optional"
    known_labels: frozenset[str] = frozenset()
