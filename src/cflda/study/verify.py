"""Checking that the published report came from this code."""

import csv
import difflib
import json
import math
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from cflda.errors import CfldaError, DataError
from cflda.study.config import ROOT, Config, ConfigError
from cflda.study.plan import Study
from cflda.study.report.render import render
from cflda.study.retrain import Retrained, retrain
from cflda.study.steps.download import DownloadError, file_checksum
from cflda.study.steps.evaluate import KEYS

PUBLISHED = ROOT / "config" / "published.csv"
COMPARED = ("micro_f1", "macro_f1")
WEIGHT_TOLERANCE = 1e-9  # relative; no sampling is involved
SHOWN = 20


def verify(reports: Path, config: Config, *, require_data: bool = False) -> bool:
    """Render the published report again, and train a part of the study again."""
    if not (reports / "scores.csv").is_file():
        raise CfldaError(f"There is no report in {reports}. Run ./run and ./run publish first.")
    provenance = _read_provenance(reports / "provenance.json")
    passed = _tell("Rendering the report again", check_rendering(reports, provenance))
    print("Training again ...", flush=True)
    try:
        problems = check_training(reports, provenance, config)
    except DownloadError as error:
        print(f"{error}\nTraining again: NOT CHECKED, for want of the data.")
        if require_data:
            print("In CI that is a failure.")
        return passed and not require_data
    return _tell("Training again", problems) and passed


def check_rendering(reports: Path, provenance: dict[str, Any]) -> list[str]:
    """How the published files differ from what this code makes of the published scores."""
    problems = []
    if file_checksum(reports / "scores.csv") != f"sha256:{provenance['scores_sha256']}":
        problems.append("scores.csv is not the file that the study wrote: its checksum differs.")
    with tempfile.TemporaryDirectory() as scratch:
        rendered = render(reports, PUBLISHED, Path(scratch), figures=False)
        for name in rendered:
            if not (reports / name).is_file():
                problems.append(f"{name} is missing.")
            elif difference := _first_difference(reports / name, Path(scratch, name)):
                problems.append(f"{name} differs from what the code renders:\n{difference}")
    for path in sorted(reports.glob("tables/[!.]*")):
        if (name := path.relative_to(reports)) not in rendered:
            problems.append(f"{name} is not a file that the code renders.")
    return problems


def check_training(reports: Path, provenance: dict[str, Any], config: Config) -> list[str]:
    """How the published scores differ from those of models that are trained now."""
    if "verify" not in config:
        raise ConfigError("", "it has no verify section.")
    with (reports / "scores.csv").open(encoding="utf-8", newline="") as file:
        published = {tuple(row[key] for key in KEYS): row for row in csv.DictReader(file)}
    present = {key[0] for key in published}
    problems = [
        f"The study has {key} {provenance[key]}, but the config has {config[key]}."
        for key in ("seed", "train_share")
        if provenance[key] != config[key]
    ]
    study, settings = Study(config), config["verify"]
    wanted = {
        dataset: [(method, split) for method in study.methods for split in splits]
        for dataset, splits in settings["every_method"].items()
    }
    for dataset, method in settings["one_method"].items():
        wanted.setdefault(dataset, [(method, 0)])
    for dataset in list(wanted):
        wanted[dataset] = [pair for pair in wanted[dataset] if pair[1] < provenance["splits"]]
        if dataset not in present or dataset not in study.datasets:
            print(f"  {dataset} is not in the report, and is left out.")
            del wanted[dataset]

    retrained = retrain(study, wanted)
    problems += _weight_problems(retrained, provenance["mean_weights"])
    return problems + _score_problems(retrained, published, settings)


def _weight_problems(retrained: Retrained, published: dict[str, float]) -> list[str]:
    return [
        f"The mean class-frequency weight on {dataset} is {mean:.9f}, "
        f"but the study's was {published.get(dataset, math.nan):.9f}."
        for dataset, mean in retrained.mean_weights.items()
        if not math.isclose(mean, published.get(dataset, math.nan), rel_tol=WEIGHT_TOLERANCE)
    ]


def _score_problems(
    retrained: Retrained, published: dict[tuple[str, ...], dict[str, str]], settings: Config
) -> list[str]:
    problems, gaps = [], []
    for key, figures in retrained.figures.items():
        dataset, method, variant, _, split, cutoff = key
        place = f"{' '.join(filter(None, (method, variant)))} on {dataset}, split {split}, {cutoff}"
        if key not in published:
            problems.append(f"{place}: scores.csv has no such row.")
            continue
        for metric in COMPARED:
            now, then = round(figures[metric], 6), float(published[key][metric])
            gaps.append(abs(now - then))
            if not gaps[-1] <= settings["tolerance"]:
                problems.append(f"{place}: {metric} is {now:.4f}, but {then:.4f} was published.")
    if not gaps:
        return [*problems, "No score was compared. See the config's verify section."]
    print(
        f"  {len(gaps)} scores compared. Largest difference {max(gaps):.4f} (allowed: "
        f"{settings['tolerance']}), mean {fmean(gaps):.4f} ({settings['mean_tolerance']})."
    )
    if not fmean(gaps) <= settings["mean_tolerance"]:
        problems.append(f"The scores differ by {fmean(gaps):.4f} on average.")
    return problems


def _read_provenance(path: Path) -> dict[str, Any]:
    try:
        provenance = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DataError(path, str(error)) from None
    for key in ("scores_sha256", "mean_weights", "seed", "splits", "train_share"):
        if not isinstance(provenance, dict) or key not in provenance:
            raise DataError(path, f"it has no {key!r}.")
    return provenance


def _first_difference(published: Path, rendered: Path) -> str:
    if published.read_bytes() == rendered.read_bytes():
        return ""
    old, new = (path.read_text("utf-8", "replace").splitlines() for path in (published, rendered))
    lines = list(difflib.unified_diff(old, new, "published", "rendered", lineterm="", n=0))
    return "\n".join(f"      {line[:160]}" for line in lines[:7]) or "      only in its line ends"


def _tell(check: str, problems: list[str]) -> bool:
    print(f"{check}: {'FAILED' if problems else 'passed'}.", flush=True)
    for problem in problems[:SHOWN]:
        print(f"  - {problem}")
    if len(problems) > SHOWN:
        print(f"  ... and {len(problems) - SHOWN} more.")
    return not problems
