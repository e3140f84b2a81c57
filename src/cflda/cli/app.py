"""The command line, put together from the verbs' declarations."""

from inspect import Signature
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from cflda.cli import verbs
from cflda.cli.groups import flat_parameters, gathered
from cflda.cli.repeats import Verb
from cflda.version import __version__


def _examples(*lines: str) -> str:
    # The backspace keeps the paragraph from being wrapped.
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        "cflda train tickets.csv -o tickets.cflda",
        "cflda predict tickets.cflda new-tickets.csv",
        "cflda explain tickets.cflda new-tickets.csv --html why.html",
    ),
)
study = typer.Typer(
    help="Compare your own methods on your own data, with tests and a report.",
    rich_markup_mode=None,
    epilog=_examples(*verbs.StudyInit.EXAMPLES),
)


def _add(parent: typer.Typer, name: str, verb: Any, work: str) -> None:
    """Offer one of `verbs`. Its `work`, a function in `commands`, is imported only when it runs."""

    def command(**values: Any) -> None:
        options = gathered(verb, values)
        resolve_name(f"cflda.cli.commands.{work}")(options)

    parameters = list(flat_parameters(verb))
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    parent.command(name, cls=Verb, help=verb.__doc__, epilog=_examples(*verb.EXAMPLES))(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cflda {__version__}")
        raise typer.Exit


@app.callback()
def cflda(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Show the version and exit.", callback=_show_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Learn labels from your documents, give them to new ones, and see why.

    Texts come as tables, workbooks, JSON Lines or the exports of labelling tools, and word
    counts as ARFF or SVMlight. Any of them may be compressed.
    """


for verb in (
    verbs.Info,
    verbs.Discover,
    verbs.Label,
    verbs.Train,
    verbs.Predict,
    verbs.Evaluate,
    verbs.Explain,
    verbs.Review,
    verbs.Pick,
    verbs.Distill,
    verbs.Serve,
    verbs.Topics,
    verbs.Compare,
):
    name = verb.__name__.lower()
    _add(app, name, verb, f"{name}:run")
_add(study, "init", verbs.StudyInit, "study:start_study")
app.add_typer(study, name="study")


@study.command(
    "run",
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    epilog=_examples(
        "cflda study run study.yaml",
        "cflda study run study.yaml --dry-run",
        "cflda study run study.yaml --workflow-profile slurm",
    ),
)
def study_run(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The study's config.")],
) -> None:
    """Run what FILE names, and no more than has changed. Further options go to Snakemake."""
    from cflda.cli.commands.study import run_study

    run_study(file, context.args)
