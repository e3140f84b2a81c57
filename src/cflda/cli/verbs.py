"""Each verb's help and options. The module of its name in `commands` runs it, given one of these.

A field is an option, or a dataclass of further options.
"""

from dataclasses import MISSING, dataclass, replace
from pathlib import Path
from typing import Literal

from typer import BadParameter

from cflda.cli.options import (
    NewTagger,
    SavedModel,
    Training,
    WordOptions,
    allow_host_option,
    argument,
    data_argument,
    encoder_option,
    force_flag,
    html_option,
    jobs_option,
    json_flag,
    keep_option,
    labelled_option,
    model_argument,
    moved_encoder_option,
    output_option,
    port_option,
    seed_option,
    words_option,
)
from cflda.formats.options import ReadOptions
from cflda.models.registry import DEFAULT_MODEL, MODEL_NAMES
from cflda.option import flag, input_file, option
from cflda.service_defaults import MAX_BYTES, MAX_QUEUE
from cflda.tagging.cutoff import Cutoff

SPLITS, TRAIN_SHARE = 10, 0.66
# The paper's Tables 4 and 5, and the model that `train` would use.
COMPARED = list(
    dict.fromkeys(
        ["l-lda", "wl-lda-v", "wl-lda-g", "dep-lda", "wd-lda", "svm", "rakel", DEFAULT_MODEL]
    )
)


@dataclass(frozen=True, kw_only=True)
class Info:
    """Show how a file is read: its sizes, labels and first documents. Or what a model is."""

    data: list[str] = data_argument()
    json: bool = json_flag()
    counting: WordOptions
    reading: ReadOptions

    EXAMPLES = (
        "cflda info tickets.csv",
        "cflda info tickets.csv --min-documents 2 --json",
        "cflda info tickets.cflda",
    )


@dataclass(frozen=True, kw_only=True)
class Discover:
    """Propose categories for texts that have no labels.

    Edit the table in a spreadsheet, and give it to label or train as --descriptions.
    """

    texts: list[str] = argument("Unlabelled texts.", "TEXTS")
    n: int | None = option("How many categories.", "N", "-n", min=1, show_default="chosen")
    model: str | None = input_file("List only what this tagger has no label for.", "MODEL")
    encoder: str | None = encoder_option()
    output: str | None = output_option("Write the categories as a table.", default=None)
    html: str | None = option("Write a page with a map of the texts.", "FILE")
    json: bool = json_flag()
    seed: int = seed_option()
    jobs: int | None = jobs_option()
    force: bool = force_flag()
    reading: ReadOptions

    EXAMPLES = (
        "cflda discover tickets.csv -o found.csv --html map.html",
        "cflda discover tickets.csv --model tickets.cflda",
    )


@dataclass(frozen=True, kw_only=True)
class Label:
    """Label texts in a local page, while a model learns from the answers and picks the next."""

    pool: list[str] = argument("Unlabelled texts.", "POOL")
    work: str = option("Keeps the answers. Any verb reads it as DATA.", "FILE", default=MISSING)
    labelled: list[str] | None = labelled_option()
    output: str | None = output_option(
        "Where the page saves the model. By default FILE, ending in .cflda.", "MODEL", default=None
    )
    port: int = port_option(default=8001)
    allow_host: list[str] | None = allow_host_option()
    force: bool = force_flag()
    tagger: NewTagger
    reading: ReadOptions

    EXAMPLES = (
        "cflda label new-tickets.csv --work answers.db --descriptions categories.csv",
        "cflda label new-tickets.csv --work answers.db --labelled tickets.csv -o tickets.cflda",
    )


@dataclass(frozen=True, kw_only=True)
class Distill:
    """Teach a quick tagger that needs no encoder, from another one's tags for many texts."""

    model: SavedModel
    texts: list[str] = argument("Unlabelled texts of the kind that it will tag.", "TEXTS")
    output: str = output_option("Where to save the student.", "MODEL", default=MISSING)
    labelled: list[str] | None = labelled_option()
    precision: float | None = option(
        "A target, which needs --labelled.", "P", show_default="MODEL's"
    )
    json: bool = json_flag()
    force: bool = force_flag()
    reading: ReadOptions

    EXAMPLES = ("cflda distill tickets.cflda tickets.csv -o quick.cflda",)


@dataclass(frozen=True, kw_only=True)
class Train:
    """Learn from labelled documents or a list of labels, and save the model."""

    data: list[str] | None = argument(
        "Labelled documents: a file, several, or -.", "DATA", default=None
    )
    output: str = output_option("Where to save the model.", "MODEL", default=MISSING)
    json: bool = json_flag()
    force: bool = force_flag()
    tagger: NewTagger
    reading: ReadOptions

    EXAMPLES = (
        "cflda train tickets.csv -o tickets.cflda",
        "cflda train tickets.csv -o tickets.cflda --model wd-lda --set weight_scale=2",
        "cflda train tickets.csv -o tickets.cflda --text-column text --stop-words english",
    )

    def __post_init__(self) -> None:
        if not self.data and self.tagger.few.descriptions is None:
            raise BadParameter("give DATA, or the labels' --descriptions, or both.")


@dataclass(frozen=True, kw_only=True)
class Predict:
    """Tag documents: one line each, with id, labels and scores."""

    model: SavedModel
    data: list[str] = data_argument()
    output: str = output_option("Write here, as CSV if the name ends in .csv.")
    csv: bool = flag("Write CSV.")
    json: bool = flag("Write JSON Lines, which is the default.")
    keep: list[str] | None = keep_option()
    force: bool = force_flag()
    on_error: Literal["stop", "report"] = option(
        "At a bad row or file: stop, or report it in the output, go on, and exit with status 3.",
        default="stop",
    )
    passages: bool = flag("Also tag each passage, and give its place. In CSV, each has a row.")
    cutoff: Cutoff
    reading: ReadOptions

    EXAMPLES = (
        "cflda predict tickets.cflda new-tickets.csv",
        "cflda predict tickets.cflda new-tickets.csv --top-k 2 -o tags.csv",
        "cflda predict tickets.cflda - --csv < new-tickets.csv",
    )

    def __post_init__(self) -> None:
        if self.csv and self.json:
            raise BadParameter("give --csv or --json, not both.")


@dataclass(frozen=True, kw_only=True)
class Evaluate:
    """Score a model on labelled documents.

    Use documents that it wasn't trained on. Labels that it has never seen count as misses.
    """

    model: SavedModel
    data: list[str] = data_argument()
    json: bool = json_flag()
    cutoff: Cutoff
    reading: ReadOptions

    EXAMPLES = (
        "cflda evaluate tickets.cflda tickets.csv",
        "cflda evaluate tickets.cflda tickets.csv --top-k 1 --json",
    )


@dataclass(frozen=True, kw_only=True)
class Explain:
    """Show the words for and against each predicted label."""

    model: SavedModel
    data: list[str] = data_argument()
    html: str | None = html_option()
    json: bool = flag("Write JSON Lines, for scripts.")
    ids: list[str] | None = option("Only this document. Can be repeated.", "ID", "--id")
    limit: int | None = option("Only the first N documents.", "N", min=1)
    words: int = words_option(default=6)
    why_not: list[str] | None = option("Say why this label isn't given. Can be repeated.", "LABEL")
    passages: bool = flag("Also tag and explain each passage.")
    force: bool = force_flag()
    cutoff: Cutoff
    reading: ReadOptions

    EXAMPLES = (
        "cflda explain tickets.cflda new-tickets.csv",
        "cflda explain tickets.cflda new-tickets.csv --id N2 --top-k 3",
        "cflda explain tickets.cflda new-tickets.csv --limit 100 --html why.html",
    )

    def __post_init__(self) -> None:
        if self.html is not None and self.json:
            raise BadParameter("give --html or --json, not both.")


@dataclass(frozen=True, kw_only=True)
class Review:
    """Find a model's surest mistakes, the labels it confuses, and labels that look wrong.

    Give it test documents for the first, training documents for the last, or both.
    """

    model: SavedModel
    data: list[str] = data_argument()
    limit: int | None = option("The most in each list.", "N", min=1)
    html: str | None = html_option()
    csv: str | None = option("Write a table to correct.", "FILE")
    json: bool = json_flag()
    force: bool = force_flag()
    training: bool | None = flag(
        "Whether the model learned from DATA; it usually knows.", default=None
    )
    reading: ReadOptions

    EXAMPLES = (
        "cflda review tickets.cflda tickets.csv",
        "cflda review tickets.cflda tickets.csv --limit 20 --csv to-correct.csv --html review.html",
    )


@dataclass(frozen=True, kw_only=True)
class Pick:
    """Choose the texts that are most worth labelling next.

    Fill in the table, or annotate the tasks, and give the result to train.
    """

    model: SavedModel
    pool: list[str] = argument("Unlabelled texts.", "POOL")
    n: int = option("How many to pick.", "N", "-n", default=100, min=1)
    output: str = output_option("Write here, as tasks if the name ends in .json.")
    tasks: bool = flag("Write Label Studio's tasks.", "--label-studio")
    labelling_config: str | None = option("Also write Label Studio's labelling config.", "FILE")
    keep: list[str] | None = keep_option()
    force: bool = force_flag()
    reading: ReadOptions

    EXAMPLES = (
        "cflda pick tickets.cflda new-tickets.csv -n 3 -o to-label.csv",
        "cflda pick tickets.cflda new-tickets.csv -n 3 -o tasks.json --labelling-config config.xml",
    )


@dataclass(frozen=True, kw_only=True)
class Serve:
    """Tag and explain over HTTP, with a page to try texts on.

    A new MODEL file is taken up while it runs. If CFLDA_TOKEN is set, requests need that token.
    """

    model: SavedModel
    host: str = option("The address to listen on.", "ADDRESS", default="127.0.0.1")
    port: int = port_option(default=8000)
    allow_host: list[str] | None = allow_host_option()
    max_bytes: int = option("The largest request.", "N", default=MAX_BYTES, min=1)
    max_queue: int = option(
        "The most requests that may wait for a route.", "N", default=MAX_QUEUE, min=1
    )

    EXAMPLES = (
        "cflda serve tickets.cflda",
        "CFLDA_TOKEN=$(cat token) cflda serve tickets.cflda --host 0.0.0.0 --port 8080",
    )


@dataclass(frozen=True, kw_only=True)
class Topics:
    """List each label's top words."""

    model: str = model_argument()
    words: int = words_option(default=10)
    label_topics: bool = flag("List Dependency-LDA's groups of labels instead.")
    json: bool = json_flag()

    EXAMPLES = ("cflda topics tickets.cflda", "cflda topics tickets.cflda --words 20 --json")


@dataclass(frozen=True, kw_only=True)
class Compare:
    """Compare saved models on the same documents, or kinds of model on random splits of them."""

    data: list[str] = data_argument()
    models: list[str] | None = option(
        f"Model files, or names, separated by commas. By default {', '.join(COMPARED)}.",
        "NAMES",
        *("-m", "--model", "--models"),
    )
    splits: int = option("Random splits to average.", "N", default=SPLITS, min=1)
    train_share: float = option(
        "The share of documents to train on.", "X", default=TRAIN_SHARE, min=0, max=1
    )
    proportional: bool = flag(
        "Ignore the models' thresholds, and give each label as often as in training."
    )
    plot: str | None = option("Draw the scores in a .png, .svg or .pdf file.", "FILE")
    fail_if_worse: bool = flag("Exit with status 4 if a later file is worse than the first.")
    csv: str | None = option("Write the documents that the files tag differently.", "FILE")
    json: bool = json_flag()
    force: bool = force_flag()
    encoder: str | None = moved_encoder_option()
    training: Training
    counting: WordOptions
    reading: ReadOptions

    EXAMPLES = (
        "cflda compare tickets.csv --models l-lda,wl-lda-g,svm --train-share 0.8",
        "cflda compare tickets.csv --models dep-lda,wd-lda --proportional --plot scores.png",
        "cflda compare tickets.csv --models tickets.cflda,tickets.cflda --fail-if-worse",
    )

    def __post_init__(self) -> None:
        if not self.files:
            if self.fail_if_worse or self.csv or self.encoder:
                raise BadParameter("--fail-if-worse, --csv and --encoder are for model files.")
            return
        if len(self.files) < max(len(self.names), 2):
            raise BadParameter("give two or more model files, or only names to train.")
        design = (self.splits, self.train_share, self.proportional, self.plot)
        given = (*design, replace(self.training, seed=0, jobs=None), self.counting)
        if given != (SPLITS, TRAIN_SHARE, False, None, Training(), WordOptions()):
            raise BadParameter("saved models take no options for training, splits or plots.")

    @property
    def names(self) -> list[str]:
        return [name.strip() for given in self.models or COMPARED for name in given.split(",")]

    @property
    def files(self) -> list[str]:
        """Those of the names that are model files."""
        others = [name for name in self.names if name not in MODEL_NAMES]
        return [name for name in others if name.endswith(".cflda") or Path(name).is_file()]


@dataclass(frozen=True, kw_only=True)
class StudyInit:
    """Write a small study that works, to start from."""

    folder: str = option("Where to write it.", "FOLDER", default=".", positional=True)
    force: bool = force_flag()

    EXAMPLES = ("cflda study init my-study",)
