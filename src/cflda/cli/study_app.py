"""The arguments and help of `cflda study`."""

from typing import Annotated

import typer

from cflda.cli.options import Force, usage_examples
from cflda.cli.repeats import Verb

study = typer.Typer(
    help="Compare your own methods on your own data, with tests and a report.",
    rich_markup_mode=None,
    epilog=usage_examples("cflda study init my-study"),
)


@study.command("init", cls=Verb)
def study_init(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="Where to write it.")] = ".",
    force: Force = False,
) -> None:
    """Write a small study that works, to start from."""
    from cflda.cli.commands.study import start_study

    start_study(folder, force=force)


@study.command(
    "run",
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    epilog=usage_examples(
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
