"""The arguments and groups of options that several verbs share."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

from cflda.formats.options import FORMATS

# Marks an option that names files or folders to read, which no output may replace.
READ = "read"


def option(help: str, *names: str, metavar: str | None = None, **settings: Any) -> Any:
    """Declare an option, help first."""
    return Option(*names, help=help, metavar=metavar, **settings)


def output_option(help: str, metavar: str = "FILE") -> Any:
    return option(help, "-o", "--output", metavar=metavar)


def usage_examples(*lines: str) -> str:
    # The backspace keeps the paragraph from being wrapped.
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


Data = Annotated[
    list[str],
    Argument(
        metavar="DATA", help="A file or folder, several as one corpus, or - for standard input."
    ),
    READ,
]
Model = Annotated[str, Argument(metavar="MODEL", help="A file from cflda train."), READ]
Json = Annotated[bool, option("Write JSON, for scripts.", "--json")]
Jobs = Annotated[
    int | None, option("Threads. They change no result.", metavar="N", min=1, show_default="all")
]

Html = Annotated[str | None, option("Write a page with the words highlighted.", metavar="FILE")]
Words = Annotated[int, option("Words to list for each label.", metavar="N", min=1)]
Force = Annotated[bool, option("Replace an output that would otherwise be kept.", "--force")]
KeepColumns = Annotated[
    list[str] | None,
    option("Copy this column to the output. Can be repeated.", "--keep-column", metavar="NAME"),
]
MovedEncoder = Annotated[
    str | None, option("Where the model's sentence encoder now is.", metavar="FOLDER"), READ
]


@dataclass(frozen=True)
class SavedModel:
    """The model that a verb tags with."""

    path: Model
    jobs: Jobs = None
    encoder: MovedEncoder = None


@dataclass(frozen=True)
class Rule:
    """What replaces the model's own thresholds."""

    top_k: Annotated[
        int | None, option("Give each document its K best labels.", metavar="K", min=1)
    ] = None
    threshold: Annotated[
        float | None,
        option("Give the labels that score above X; with --top-k, K at most.", metavar="X"),
    ] = None


@dataclass(frozen=True)
class Training:
    """How models are set up."""

    settings: Annotated[
        list[str] | None,
        option("Set a model's parameter. Can be repeated.", "--set", metavar="NAME=VALUE"),
    ] = None
    optimize: Annotated[
        str | None,
        option("The F1 that a calibrated model's thresholds aim at.", metavar="micro|macro"),
    ] = None
    ngrams: Annotated[bool, option("Read words alone.", " /--no-ngrams", show_default=False)] = True
    seed: Annotated[
        int, option("The same seed gives the same result.", metavar="N", min=0, max=2**32 - 1)
    ] = 0
    jobs: Jobs = None


@dataclass(frozen=True)
class FewLabels:
    """What else a model can learn from, when labelled documents are few."""

    encoder: Annotated[
        str | None,
        option("A sentence encoder: minilm, a Hugging Face name or a folder.", metavar="NAME"),
        READ,
    ] = None
    descriptions: Annotated[
        str | None,
        option(
            "A table of label and description, or one label a line. DATA is then optional.",
            metavar="FILE",
        ),
        READ,
    ] = None
    unlabelled: Annotated[
        list[str] | None,
        option("Texts of the same kind, with unknown labels. Can be repeated.", metavar="FILE"),
        READ,
    ] = None
    blank_labels: Annotated[
        str | None,
        option("Whether a blank means no label, or not labelled yet.", metavar="none|unknown"),
    ] = None
    one_label: Annotated[
        bool | None,
        option("Give each text its best label, or all that apply.", "--one-label/--many-labels"),
    ] = None


@dataclass(frozen=True)
class WordOptions:
    """How words are found and chosen."""

    stop_words: Annotated[
        str | None, option("Words to leave out, one a line.", metavar="english|FILE"), READ
    ] = None
    min_count: Annotated[
        int, option("Leave out words seen fewer than N times.", metavar="N", min=1)
    ] = 1
    min_documents: Annotated[
        int, option("Leave out words in fewer than N documents.", metavar="N", min=1)
    ] = 1
    max_words: Annotated[
        int | None, option("Keep only the N commonest words.", metavar="N", min=1)
    ] = None
    keep_case: Annotated[bool, option("Tell Apple from apple.", "--keep-case")] = False
    strip_accents: Annotated[bool, option("Read café as cafe.", "--strip-accents")] = False
    drop_numbers: Annotated[bool, option("Leave out numbers.", "--drop-numbers")] = False


@dataclass(frozen=True)
class Reading:
    """How to read a data file. Whatever is left out is guessed."""

    text_columns: Annotated[
        list[str] | None,
        option(
            "The column of texts, by name or number. Repeat it to join several.",
            "--text-column",
            metavar="NAME",
        ),
    ] = None
    label_columns: Annotated[
        list[str] | None,
        option(
            "The column of labels. For several, repeat it, or give 'tag_*', 4-9 or 3-.",
            "--label-column",
            metavar="NAME",
        ),
    ] = None
    id_column: Annotated[str | None, option("The column of ids.", metavar="NAME")] = None
    label_separator: Annotated[
        str | None, option("What separates the labels in a cell; '' for nothing.", metavar="TEXT")
    ] = None
    label_names: Annotated[
        str | None,
        option("Names for labels that DATA gives as numbers or URIs.", metavar="FILE"),
        READ,
    ] = None
    corrections: Annotated[
        list[str] | None,
        option("Rows whose labels replace those in DATA. Can be repeated.", metavar="FILE"),
        READ,
    ] = None
    relabel: Annotated[
        str | None, option("Labels to rename, merge or drop: old,new a line.", metavar="FILE"), READ
    ] = None
    label_threshold: Annotated[
        float | None, option("The least share of votes that gives a label.", metavar="X")
    ] = None
    header: Annotated[
        bool, option("The first row is data.", " /--no-header", show_default=False)
    ] = True
    long_form: Annotated[
        bool | None,
        option("A document has a row for each of its labels.", "--long-form/--no-long-form"),
    ] = None
    format: Annotated[
        str | None, option(f"DATA's format: {', '.join(FORMATS)}.", metavar="NAME")
    ] = None
    encoding: Annotated[str | None, option("DATA's encoding.", metavar="NAME")] = None
    encoding_errors: Annotated[
        str | None, option("Read on past bytes that aren't valid.", metavar="replace")
    ] = None
    delimiter: Annotated[str | None, option("What separates columns.", metavar="CHAR")] = None
    quotes: Annotated[
        bool, option("Quotation marks are only text.", " /--no-quotes", show_default=False)
    ] = True
    quote_char: Annotated[str | None, option("What cells are quoted with.", metavar="CHAR")] = None
    records: Annotated[
        str | None, option("JSON: the key, or dotted path, of the documents' list.", metavar="KEY")
    ] = None
    sheet: Annotated[str | None, option("A workbook's sheet.", metavar="NAME")] = None
    n_labels: Annotated[
        int | None,
        option("ARFF: the first N attributes are labels; negative for the last.", metavar="N"),
    ] = None
    xml: Annotated[str | None, option("ARFF: Mulan's list of labels.", metavar="FILE"), READ] = None
