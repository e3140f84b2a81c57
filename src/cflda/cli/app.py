"""The command line, put together from the verbs' declarations."""

from importlib import import_module
from inspect import Signature
from typing import Annotated, Any

import typer

from cflda.cli import verbs
from cflda.cli.groups import flat_parameters, gathered
from cflda.cli.options import option, usage_examples
from cflda.cli.repeats import Verb
from cflda.cli.study_app import study
from cflda.version import __version__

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


def _add(verb: Any) -> None:
    """Offer one of `verbs`. Its work is imported only when it runs."""
    name = verb.__name__.lower()

    def command(**values: Any) -> None:
        options = gathered(verb, values)
        import_module(f"cflda.cli.commands.{name}").run(options)

    parameters = flat_parameters(verb)
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command(name, cls=Verb, help=verb.__doc__, epilog=usage_examples(*verb.EXAMPLES))(command)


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


for verb in (
    verbs.Info,
    verbs.Train,
    verbs.Predict,
    verbs.Evaluate,
    verbs.Explain,
    verbs.Review,
    verbs.Pick,
    verbs.Serve,
    verbs.Topics,
    verbs.Compare,
):
    _add(verb)
app.add_typer(study, name="study")
