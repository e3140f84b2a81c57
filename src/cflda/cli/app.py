"""The verbs' arguments and help. Each one's work is in the module of its name."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from cflda import __version__
from cflda.cli.options import (
    Data,
    FewLabels,
    Force,
    Jobs,
    Json,
    KeepColumns,
    Model,
    MovedEncoder,
    Reading,
    Rule,
    Training,
    WordOptions,
    option,
    usage_examples,
    with_option_groups,
)
from cflda.cli.repeats import Verb
from cflda.cli.serve_app import serve
from cflda.cli.study_app import study
from cflda.models.registry import MODEL_NAMES
from cflda.tagging import DEFAULT_MODEL

Function = Callable[..., None]
SOME_ROWS_WERE_BAD, A_MODEL_IS_WORSE = 3, 4
SPLITS, TRAIN_SHARE = 10, 0.66
# The paper's Tables 4 and 5, and the model that `train` would use.
COMPARED = list(
    dict.fromkeys(
        ["l-lda", "wl-lda-v", "wl-lda-g", "dep-lda", "wd-lda", "svm", "rakel", DEFAULT_MODEL]
    )
)


app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=usage_examples(
        "cflda train tickets.csv -o tickets.cflda",
        "cflda predict tickets.cflda new-tickets.csv",
        "cflda explain tickets.cflda new-tickets.csv --html why.html",
    ),
)


def _verb(*examples: str) -> Callable[[Function], Function]:
    command = app.command(cls=Verb, epilog=usage_examples(*examples))
    return lambda verb: command(with_option_groups(verb))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cflda {__version__}")
        raise typer.Exit


@app.callback()
def cflda(
    version: Annotated[
        bool,
        option("Show the version and exit.", "--version", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Learn labels from your documents, give them to new ones, and see why.

    Texts come as tables, workbooks, JSON Lines or the exports of labelling tools, and word
    counts as ARFF or SVMlight. Any of them may be compressed.
    """


@_verb(
    "cflda info tickets.csv",
    "cflda info tickets.csv --min-documents 2 --json",
    "cflda info tickets.cflda",
)
def info(data: Data, *, json: Json = False, counting: WordOptions, reading: Reading) -> None:
    """Show how a file is read: its sizes, labels and first documents. Or what a model is."""
    from cflda.cli.commands.info import show_info

    show_info(data, reading, counting, as_json=json)


@_verb(
    "cflda train tickets.csv -o tickets.cflda",
    "cflda train tickets.csv -o tickets.cflda --model wd-lda --set weight_scale=2",
    "cflda train tickets.csv -o tickets.cflda --text-column text --stop-words english",
)
def train(
    data: Annotated[
        list[str] | None,
        typer.Argument(metavar="DATA", help="Labelled documents: a file, several, or -."),
    ] = None,
    *,
    output: Annotated[str, option("Where to save the model.", "-o", "--output", metavar="MODEL")],
    model: Annotated[
        str, option(f"One of {', '.join(MODEL_NAMES)}.", "-m", "--model", metavar="NAME")
    ] = DEFAULT_MODEL,
    precision: Annotated[
        float | None,
        option("Set the thresholds to give this precision, such as 0.95.", metavar="P"),
    ] = None,
    json: Json = False,
    force: Force = False,
    few: FewLabels,
    training: Training,
    counting: WordOptions,
    reading: Reading,
) -> None:
    """Learn from labelled documents or a list of labels, and save the model."""
    if not data and few.descriptions is None:
        raise typer.BadParameter("give DATA, or the labels' --descriptions, or both.")
    from cflda.cli.commands.train import train_and_save

    train_and_save(
        data or [],
        output,
        model,
        precision,
        few,
        training,
        counting,
        reading,
        as_json=json,
        force=force,
    )


@_verb(
    "cflda predict tickets.cflda new-tickets.csv",
    "cflda predict tickets.cflda new-tickets.csv --top-k 2 -o tags.csv",
    "cflda predict tickets.cflda - --csv < new-tickets.csv",
)
def predict(
    model: Model,
    data: Data,
    *,
    output: Annotated[
        str,
        option("Write here, as CSV if the name ends in .csv.", "-o", "--output", metavar="FILE"),
    ] = "-",
    csv: Annotated[bool, option("Write CSV.", "--csv")] = False,
    json: Annotated[bool, option("Write JSON Lines, which is the default.", "--json")] = False,
    keep: KeepColumns = None,
    force: Force = False,
    on_error: Annotated[
        Literal["stop", "report"],
        option("At a bad row: stop, or report it in the output, go on, and exit with status 3."),
    ] = "stop",
    rule: Rule,
    jobs: Jobs = None,
    encoder: MovedEncoder = None,
    reading: Reading,
) -> None:
    """Tag documents: one line each, with id, labels and scores."""
    if csv and json:
        raise typer.BadParameter("give --csv or --json, not both.")
    from cflda.cli.commands.predict import Output, write_tags

    as_csv = csv or (output.lower().endswith(".csv") and not json)
    wanted = Output(output, as_csv, keep or [], reports_errors=on_error == "report", force=force)
    if write_tags(model, data, wanted, rule, reading, jobs, encoder):
        raise typer.Exit(SOME_ROWS_WERE_BAD)


@_verb(
    "cflda evaluate tickets.cflda tickets.csv",
    "cflda evaluate tickets.cflda tickets.csv --top-k 1 --json",
)
def evaluate(
    model: Model,
    data: Data,
    *,
    json: Json = False,
    rule: Rule,
    jobs: Jobs = None,
    encoder: MovedEncoder = None,
    reading: Reading,
) -> None:
    """Score a model on labelled documents.

    Use documents that it wasn't trained on. Labels that it has never seen count as misses.
    """
    from cflda.cli.commands.evaluate import show_evaluation

    show_evaluation(model, data, rule, reading, jobs, encoder, as_json=json)


@_verb(
    "cflda explain tickets.cflda new-tickets.csv",
    "cflda explain tickets.cflda new-tickets.csv --id N2 --top-k 3",
    "cflda explain tickets.cflda new-tickets.csv --limit 100 --html why.html",
)
def explain(
    model: Model,
    data: Data,
    *,
    html: Annotated[
        str | None, option("Write a page with the words highlighted.", metavar="FILE")
    ] = None,
    json: Annotated[bool, option("Write JSON Lines, for scripts.", "--json")] = False,
    ids: Annotated[
        list[str] | None, option("Only this document. Can be repeated.", "--id", metavar="ID")
    ] = None,
    limit: Annotated[int | None, option("Only the first N documents.", metavar="N", min=1)] = None,
    words: Annotated[int, option("Words to list for each label.", metavar="N", min=1)] = 6,
    why_not: Annotated[
        list[str] | None,
        option("Say why this label isn't given. Can be repeated.", metavar="LABEL"),
    ] = None,
    force: Force = False,
    rule: Rule,
    jobs: Jobs = None,
    encoder: MovedEncoder = None,
    reading: Reading,
) -> None:
    """Show the words for and against each predicted label."""
    if html is not None and json:
        raise typer.BadParameter("give --html or --json, not both.")
    from cflda.cli.commands.explain import Selection, show_explanations

    selection = Selection(ids or [], limit, words, why_not or [])
    show_explanations(
        model, data, selection, rule, reading, jobs, encoder, html=html, as_json=json, force=force
    )


@_verb(
    "cflda review tickets.cflda tickets.csv",
    "cflda review tickets.cflda tickets.csv --limit 20 --csv to-correct.csv --html review.html",
)
def review(
    model: Model,
    data: Data,
    *,
    limit: Annotated[
        int | None, option("The length of each list: 10 here, or else 100.", metavar="N", min=1)
    ] = None,
    html: Annotated[
        str | None, option("Write a page with the words highlighted.", metavar="FILE")
    ] = None,
    csv: Annotated[str | None, option("Write a table to correct.", metavar="FILE")] = None,
    json: Json = False,
    force: Force = False,
    training: Annotated[
        bool | None,
        option(
            "Whether the model learned from DATA; it usually knows.", "--training/--no-training"
        ),
    ] = None,
    jobs: Jobs = None,
    encoder: MovedEncoder = None,
    reading: Reading,
) -> None:
    """Find a model's surest mistakes, the labels it confuses, and labels that look wrong.

    Give it test documents for the first, training documents for the last, or both.
    """
    from cflda.cli.commands.review import Forms, show_review

    show_review(model, data, reading, Forms(html, csv, json, force), limit, training, jobs, encoder)


@_verb(
    "cflda pick tickets.cflda new-tickets.csv -n 3 -o to-label.csv",
    "cflda pick tickets.cflda new-tickets.csv -n 3 -o tasks.json --labelling-config config.xml",
)
def pick(
    model: Model,
    pool: Annotated[list[str], typer.Argument(metavar="POOL", help="Unlabelled texts.")],
    *,
    n: Annotated[int, option("How many to pick.", "-n", metavar="N", min=1)] = 100,
    output: Annotated[
        str,
        option("Write here, as tasks if the name ends in .json.", "-o", "--output", metavar="FILE"),
    ] = "-",
    tasks: Annotated[bool, option("Write Label Studio's tasks.", "--label-studio")] = False,
    labelling_config: Annotated[
        str | None, option("Also write Label Studio's labelling config.", metavar="FILE")
    ] = None,
    keep: KeepColumns = None,
    force: Force = False,
    jobs: Jobs = None,
    encoder: MovedEncoder = None,
    reading: Reading,
) -> None:
    """Choose the texts that are most worth labelling next.

    Fill in the table, or annotate the tasks, and give the result to train.
    """
    from cflda.cli.commands.pick import Forms, write_picks

    as_tasks = tasks or output.lower().endswith(".json")
    forms = Forms(output, as_tasks, labelling_config, keep or [], force)
    write_picks(model, pool, n, forms, reading, jobs, encoder)


_verb(
    "cflda serve tickets.cflda",
    "CFLDA_TOKEN=$(cat token) cflda serve tickets.cflda --host 0.0.0.0 --port 8080",
)(serve)


@_verb("cflda topics tickets.cflda", "cflda topics tickets.cflda --words 20 --json")
def topics(
    model: Model,
    *,
    words: Annotated[int, option("Words to list for each label.", metavar="N", min=1)] = 10,
    label_topics: Annotated[
        bool,
        option("List Dependency-LDA's groups of labels instead.", "--label-topics"),
    ] = False,
    json: Json = False,
) -> None:
    """List each label's top words."""
    from cflda.cli.commands.topics import show_label_topics, show_top_words

    (show_label_topics if label_topics else show_top_words)(model, words, as_json=json)


@_verb(
    "cflda compare tickets.csv --models l-lda,wl-lda-g,svm --train-share 0.8",
    "cflda compare tickets.csv --models dep-lda,wd-lda --proportional --plot scores.png",
    "cflda compare tickets.csv --models tickets.cflda,tickets.cflda --fail-if-worse",
)
def compare(
    data: Data,
    *,
    models: Annotated[
        list[str] | None,
        option(
            f"Model files, or names, separated by commas. By default {', '.join(COMPARED)}.",
            *("-m", "--model", "--models"),
            metavar="NAMES",
        ),
    ] = None,
    splits: Annotated[int, option("Random splits to average.", metavar="N", min=1)] = SPLITS,
    train_share: Annotated[
        float, option("The share of documents to train on.", metavar="X", min=0, max=1)
    ] = TRAIN_SHARE,
    proportional: Annotated[
        bool,
        option(
            "Ignore the models' thresholds, and give each label as often as in training.",
            "--proportional",
        ),
    ] = False,
    plot: Annotated[
        str | None, option("Draw the scores in a .png, .svg or .pdf file.", metavar="FILE")
    ] = None,
    fail_if_worse: Annotated[
        bool,
        option("Exit with status 4 if a later file is worse than the first.", "--fail-if-worse"),
    ] = False,
    csv: Annotated[
        str | None, option("Write the documents that the files tag differently.", metavar="FILE")
    ] = None,
    json: Json = False,
    force: Force = False,
    encoder: MovedEncoder = None,
    training: Training,
    counting: WordOptions,
    reading: Reading,
) -> None:
    """Compare saved models on the same documents, or kinds of model on random splits of them."""
    names = [name.strip() for given in models or COMPARED for name in given.split(",")]
    if files := [name for name in names if _is_model_file(name)]:
        own = (splits, train_share, proportional, plot, replace(training, seed=0, jobs=None))
        if len(files) < max(len(names), 2):
            raise typer.BadParameter("give two or more model files, or only names to train.")
        if (*own, counting) != (SPLITS, TRAIN_SHARE, False, None, Training(), WordOptions()):
            raise typer.BadParameter("saved models take no options for training, splits or plots.")
        from cflda.cli.commands.compare_saved import show_saved_comparison

        worse = show_saved_comparison(
            data, files, training, reading, encoder, csv=csv, as_json=json, force=force
        )
        if fail_if_worse and worse:
            raise typer.Exit(A_MODEL_IS_WORSE)
        return
    if fail_if_worse or csv or encoder:
        raise typer.BadParameter("--fail-if-worse, --csv and --encoder are for model files.")
    from cflda.cli.commands.compare import Design, show_comparison

    design = Design(list(dict.fromkeys(names)), splits, train_share, proportional)
    show_comparison(data, design, training, counting, reading, plot=plot, as_json=json, force=force)


def _is_model_file(name: str) -> bool:
    return name not in MODEL_NAMES and (name.endswith(".cflda") or Path(name).is_file())


app.add_typer(study, name="study")
