"""`cflda study`."""

from functools import partial
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from cflda.cli.output.files import Kind, Outputs
from cflda.cli.output.messages import say
from cflda.cli.verbs import StudyInit
from cflda.errors import InputError
from cflda.study.launch import run_standalone
from cflda.study.project import ROOT


def start_study(options: StudyInit) -> None:
    """Write a small working study."""
    starter = files("cflda.study").joinpath("starter")
    sources = [starter / "study.yaml", starter / "mine.py", ROOT / "examples" / "tickets.csv"]
    outputs, texts = Outputs(map(str, sources), force=options.force), []
    for source in sources:
        text = source.read_text("utf-8")
        kind = Kind("a study's first file", partial(_holds, text), streams=False)
        texts.append((outputs.claim(str(Path(options.folder, source.name)), kind), text))
    for output, text in texts:
        with output.open() as stream:
            stream.write(text)
    say(f"Wrote {', '.join(source.name for source in sources)}.")
    say(f"Run it with: cflda study run {Path(options.folder, 'study.yaml')}")


def _holds(text: str, path: Path) -> bool:
    return path.read_text("utf-8") == text


def run_study(file: str, options: list[str]) -> NoReturn:
    """Hand over to Snakemake."""
    if not all(map(find_spec, ("snakemake", "matplotlib", "pandas", "typst"))):
        raise InputError("A study needs more packages: pip install 'cflda[study]'")
    run_standalone(Path(file), options)
