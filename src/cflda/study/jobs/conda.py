"""The jobs' environment under --use-conda."""

from pathlib import Path

import yaml

from cflda.atomic import write_text
from cflda.errors import CfldaError
from cflda.study.project import IS_CLONE


def portable_environment(root: Path) -> str:
    """Write environment.yml with no relative path, since Snakemake builds from a copy elsewhere.

    The pins are spelled out, so that a change to them builds the environment again.
    """
    if not IS_CLONE:
        raise CfldaError("--use-conda needs a clone. Here the jobs run in this environment.")
    environment = yaml.safe_load((root / "environment.yml").read_bytes())
    pins = (root / "requirements.txt").read_text("utf-8").splitlines()
    environment["dependencies"][-1] = {"pip": [*pins, f"--editable {root.resolve().as_uri()}"]}
    path, text = Path(".snakemake", "environment.yml").resolve(), yaml.safe_dump(environment)
    if not path.is_file() or path.read_text("utf-8") != text:
        write_text(path, text)
    return str(path)
