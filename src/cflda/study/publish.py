"""Copying a finished study's report to the folder that is committed."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cflda.errors import CfldaError
from cflda.study.config import ROOT

KEPT = "benchmarks"  # `./run bench` writes this folder
UP_TO_DATE = "Nothing to be done"


def publish(results: Path, reports: Path) -> None:
    """Replace the published report with that of a finished and up-to-date study."""
    _check_finished(results)
    # The whole copy is made first, so that a full disk leaves the old report alone.
    with tempfile.TemporaryDirectory(dir=reports.parent, prefix=".publish-") as scratch:
        staged = Path(scratch, "new")
        shutil.copytree(results / "report", staged, ignore=shutil.ignore_patterns(".*"))
        if (reports / KEPT).is_dir():
            shutil.copytree(reports / KEPT, staged / KEPT)
        old = Path(scratch, "old")
        try:
            if reports.exists():
                reports.rename(old)
            staged.rename(reports)
        finally:
            if old.exists() and not reports.exists():
                old.rename(reports)


def _check_finished(results: Path) -> None:
    overrides, provenance = results / "overrides.json", results / "report" / "provenance.json"
    if not (overrides.is_file() and provenance.is_file()):
        raise CfldaError(f"There is no finished study in {results}. Run ./run first.")
    if json.loads(provenance.read_bytes())["generated"]:
        raise CfldaError(f"The study in {results} uses generated data, so it isn't published.")
    options = json.loads(overrides.read_bytes())
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump(options | {"results": results.as_posix()}, config)
        config.flush()
        snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
        dry_run = subprocess.run(
            [*snakemake, "--dry-run", "--quiet", "rules", "host", "--configfile", config.name],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    if UP_TO_DATE not in dry_run.stdout or "missing provenance" in dry_run.stdout:
        raise CfldaError(
            f"{dry_run.stdout}\nThe study in {results} is unfinished, or isn't known to come from "
            "this code and config. Run ./run again, with the same options, and then publish."
        )
