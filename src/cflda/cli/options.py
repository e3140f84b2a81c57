"""The arguments and groups of options that several verbs share."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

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
