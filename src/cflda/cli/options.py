"""The arguments and groups of options that several verbs share."""

from dataclasses import MISSING, dataclass, field
from functools import partial
from typing import Any

from cflda.features.word_limits import WordLimits
from cflda.models.registry import DEFAULT_MODEL, MODEL_NAMES
from cflda.option import flag, input_file, option


def argument(help: str, metavar: str, default: Any = MISSING) -> Any:
    """An input that is given by its place on the command line."""
    return input_file(help, metavar, default=default, positional=True)


def output_option(help: str, metavar: str = "FILE", default: Any = "-") -> Any:
    return option(help, metavar, "-o", "--output", default=default)


data_argument = partial(
    argument, "A file or folder, several as one corpus, or - for standard input.", "DATA"
)
model_argument = partial(argument, "A file from cflda train.", "MODEL")
json_flag = partial(flag, "Write JSON, for scripts.")
force_flag = partial(flag, "Replace an output that would otherwise be kept.")
html_option = partial(option, "Write a page with the words highlighted.", "FILE")
words_option = partial(option, "Words to list for each label.", "N", min=1)
jobs_option = partial(option, "Threads. They change no result.", "N", min=1, show_default="all")
keep_option = partial(
    option, "Copy this column to the output. Can be repeated.", "NAME", "--keep-column"
)
seed_option = partial(
    option, "The same seed gives the same result.", "N", default=0, min=0, max=2**32 - 1
)
port_option = partial(option, "0 takes any free one.", "N", min=0, max=65535)
allow_host_option = partial(
    option, "A name by which it is reached, such as a proxy's. Repeat it.", "NAME"
)
labelled_option = partial(input_file, "Labelled documents to learn from too. Repeat it.", "DATA")
encoder_option = partial(
    input_file, "A sentence encoder: minilm, minilm-8bit, a Hugging Face name or a folder.", "NAME"
)
moved_encoder_option = partial(input_file, "Where the model's sentence encoder now is.", "FOLDER")


@dataclass(frozen=True)
class SavedModel:
    """The model that a verb tags with."""

    path: str = model_argument()
    jobs: int | None = jobs_option()
    encoder: str | None = moved_encoder_option()


@dataclass(frozen=True)
class Training:
    """How models are set up."""

    settings: list[str] | None = option(
        "Set a model's parameter. Can be repeated.", "NAME=VALUE", "--set"
    )
    optimize: str | None = option(
        "The F1 that a calibrated model's thresholds aim at.", "micro|macro"
    )
    ngrams: bool = flag("Read words alone.", default=True)
    seed: int = seed_option()
    jobs: int | None = jobs_option()


@dataclass(frozen=True)
class FewLabels:
    """What else a model can learn from, when labelled documents are few."""

    encoder: str | None = encoder_option()
    descriptions: str | None = input_file(
        "A table of label, description, parent and precision; SKOS; or one label a line. "
        "DATA is then optional."
    )
    unlabelled: list[str] | None = input_file(
        "Texts of the same kind, with unknown labels. Can be repeated."
    )
    blank_labels: str | None = option(
        "Whether a blank means no label, or not labelled yet.", "none|unknown"
    )
    one_label: bool | None = flag(
        "Give each text its best label, or all that apply.",
        "--one-label/--many-labels",
        default=None,
    )


@dataclass(frozen=True)
class WordOptions:
    """How words are found and chosen."""

    stop_words: str | None = input_file("Words to leave out, one a line.", "english|FILE")
    limits: WordLimits = field(default_factory=WordLimits)
    keep_case: bool = flag("Tell Apple from apple.")
    strip_accents: bool = flag("Read café as cafe.")
    drop_numbers: bool = flag("Leave out numbers.")


@dataclass(frozen=True, kw_only=True)
class NewTagger:
    """The tagger that a verb trains."""

    model: str = option(
        f"One of {', '.join(MODEL_NAMES)}.", "NAME", "-m", "--model", default=DEFAULT_MODEL
    )
    trainer: str | None = option(
        "The way to train, such as stack or few-examples.", "NAME", show_default="chosen"
    )
    precision: float | None = option(
        "Set the thresholds to give this precision, such as 0.95.", "P"
    )
    few: FewLabels
    training: Training
    counting: WordOptions
