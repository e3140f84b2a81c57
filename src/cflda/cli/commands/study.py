"""`cflda study`."""

from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from cflda.atomic import write_text
from cflda.cli.output.messages import say
from cflda.errors import InputError
from cflda.study.launch import run_standalone
from cflda.study.project import ROOT


def start_study(folder: str) -> None:
    """Write a small working study, and replace nothing."""
    starter = files("cflda.study").joinpath("starter")
    sources = [starter / "study.yaml", starter / "mine.py", ROOT / "examples" / "tickets.csv"]
    if taken := [source.name for source in sources if Path(folder, source.name).exists()]:
        raise InputError(f"{Path(folder, taken[0])} exists already. Give another folder.")
    for source in sources:
        write_text(Path(folder, source.name), source.read_text("utf-8"))
    say(f"Wrote {', '.join(source.name for source in sources)}.")
    say(f"Run it with: cflda study run {Path(folder, 'study.yaml')}")


def run_study(file: str, options: list[str]) -> NoReturn:
    """Hand over to Snakemake."""
    if not all(map(find_spec, ("snakemake", "matplotlib", "pandas", "typst"))):
        raise InputError("A study needs more packages: pip install 'cflda[study]'")
    run_standalone(Path(file), options)
