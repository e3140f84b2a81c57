"""Copying a finished study's report to the folder that is committed."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cflda.errors import CfldaError
from cflda.study.jobs.supervisor import SNAKEMAKE
from cflda.study.plan.config import DEFAULT_CONFIG, Config, overlaid, read_config
from cflda.study.plan.own_code import look_in
from cflda.study.release.parts import merge_parts, published_datasets, read_provenance
from cflda.study.release.verify import PUBLISHED, check_checksums, check_training, listed
from cflda.study.report.render import ARTICLE, ARTICLE_SOURCE, render, typeset

KEPT = "benchmarks"  # `./run bench` writes this folder
UP_TO_DATE = "Nothing to be done"
# These pick a part of a study, and so must not narrow what the other parts are checked with.
PICKS = (
    *("only_datasets", "skip_datasets", "only_methods"),
    *("main_only", "paper_only", "reconstruction_only"),
)


def publish(results: Path, reports: Path, *, replace: bool = False, add: bool = False) -> list[str]:
    """Publish a finished and up-to-date study, and keep the data sets that it didn't run.

    With `add`, keep every run that it lacks. What is kept must still verify. Return its data sets.
    """
    config, report = _finished_config(results), results / "report"
    # Such a study has no scores, which mustn't replace those that are there.
    add = add or bool(config.get("reconstruction_only"))
    new = [] if add else published_datasets(report)
    kept = [] if replace else [name for name in published_datasets(reports) if name not in new]
    if kept:
        _check_kept(reports, kept, config)
    # The whole copy is made first, so that a full disk leaves the old report alone.
    with tempfile.TemporaryDirectory(dir=reports.parent, prefix=".publish-") as scratch:
        staged = Path(scratch, "new")
        if kept:
            merge_parts(reports, report, config, staged, add=add)
            if Path(ARTICLE_SOURCE) in render(staged, PUBLISHED, staged, figures=True):
                typeset(staged, staged / ARTICLE)
        else:
            shutil.copytree(report, staged, ignore=shutil.ignore_patterns(".*"))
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
    return kept


def _check_kept(reports: Path, kept: list[str], config: Config) -> None:
    provenance = read_provenance(reports)
    problems = check_checksums(reports, provenance)
    problems += [f"The config has no data set {n}." for n in kept if n not in config["datasets"]]
    if provenance["splits"] != config["splits"]:
        problems.append(
            f"They have {provenance['splits']} splits, and this study {config['splits']}."
        )
    if not problems:
        print(f"Verifying {', '.join(kept)}, which stay as they were published ...", flush=True)
        whole = {key: value for key, value in config.items() if key not in PICKS}
        problems = check_training(reports, provenance, whole, kept)
    if problems:
        raise CfldaError(
            f"The published results of {', '.join(kept)} can't be kept:\n{listed(problems)}\n"
            "Nothing was published. Run them again too, or drop them with ./run publish --replace."
        )


def _finished_config(results: Path) -> Config:
    overrides = results / "overrides.json"
    if not (overrides.is_file() and (results / "report" / "provenance.json").is_file()):
        raise CfldaError(f"There is no finished study in {results}. Run ./run first.")
    if read_provenance(results / "report")["generated"]:
        raise CfldaError(f"The study in {results} uses generated data, so it isn't published.")
    options = json.loads(overrides.read_bytes())
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump(options | {"results": results.as_posix()}, config)
        config.flush()
        snakemake = [sys.executable, *SNAKEMAKE]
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
    look_in(options.get("code_folders", []))
    return overlaid(read_config(DEFAULT_CONFIG), options)
