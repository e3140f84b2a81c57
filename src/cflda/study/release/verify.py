"""Checking that the published report came from this code."""

import math
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import fmean

from cflda.errors import CfldaError
from cflda.study.jobs.origin import arithmetic
from cflda.study.plan.config import ROOT, Config, ConfigError
from cflda.study.plan.protocols import F1S, SMOOTHING_METRICS
from cflda.study.plan.study import Study
from cflda.study.release.differences import first_difference
from cflda.study.release.parts import Provenance, published_datasets, read_provenance
from cflda.study.release.remeasure import EVIDENCE, Figures
from cflda.study.release.retrain import retrain
from cflda.study.release.sample import sample
from cflda.study.report.render import ARTICLE, ARTICLE_SOURCE, draw_figures, render, typeset
from cflda.study.steps.collect import CHECKED, TABLES, evidence_checksums, sha256
from cflda.study.steps.download import DownloadError
from cflda.study.steps.rows import read_rows

PUBLISHED = ROOT / "config" / "published.csv"
COMPARED = (*SMOOTHING_METRICS, "average_precision", "ranking_loss", "macro_auc", "ceiling")
WEIGHT_TOLERANCE = 1e-9  # relative; no sampling is involved
EQUAL: Config = {"tolerance": 0, "mean_tolerance": 0}
# Counts and their ratios, where only the last of six decimals may be rounded otherwise.
UNSAMPLED: Config = {"evidence/word-weights": {"tolerance": 1.5e-6, "mean_tolerance": 1.5e-6}}
SHOWN = 20


def verify(reports: Path, config: Config, *, require_data: bool = False) -> bool:
    """Render the published report and article again, and train a part of the study again."""
    if not (reports / "scores.csv").is_file():
        raise CfldaError(f"There is no report in {reports}. Run ./run and ./run publish first.")
    provenance = read_provenance(reports)
    problems = check_checksums(reports, provenance) + check_rendering(reports)
    passed = _tell("Rendering the report again", problems)
    print("Training again ...", flush=True)
    try:
        problems = check_training(reports, provenance, config, published_datasets(reports))
    except DownloadError as error:
        print(f"{error}\nTraining again: NOT CHECKED, for want of the data.")
        if require_data:
            print("In CI that is a failure.")
        return passed and not require_data
    return _tell("Training again", problems) and passed


def check_checksums(reports: Path, provenance: Provenance) -> list[str]:
    """Which tables of scores or of evidence have changed since the study wrote them."""
    then = {name: provenance.get(key) for name, key in CHECKED.items()}
    now = {name: sha256(reports / name) for name in CHECKED if (reports / name).is_file()}
    then, now = then | provenance["evidence_sha256"], now | evidence_checksums(reports)
    return [
        f"{name} is not the file that the study wrote: its checksum differs."
        for name in then | now
        if then.get(name) != now.get(name)
    ]


def check_rendering(reports: Path) -> list[str]:
    """How the published files differ from what this code makes of the published scores."""
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rendered = render(reports, PUBLISHED, scratch, figures=False)
        draw_figures(reports, PUBLISHED, scratch)
        rendered += [path.relative_to(scratch) for path in sorted(scratch.glob("figures/*"))]
        if Path(ARTICLE_SOURCE) in rendered:
            typeset(scratch, scratch / ARTICLE)
            rendered.append(Path(ARTICLE))
        for name in rendered:
            if not (reports / name).is_file():
                problems.append(f"{name} is missing.")
            elif difference := first_difference(reports / name, scratch / name):
                problems.append(f"{name} differs from what the code renders:\n{difference}")
    for pattern in ("tables/[!.]*", "figures/[!.]*", "article.*"):
        for path in sorted(reports.glob(pattern)):
            if (name := path.relative_to(reports)) not in rendered:
                problems.append(f"{name} is not a file that the code renders.")
    return problems


def check_training(
    reports: Path, provenance: Provenance, config: Config, datasets: Collection[str]
) -> list[str]:
    """How the published scores of these data sets differ from those of models trained now."""
    if "verify" not in config:
        raise ConfigError("", "it has no verify section.")
    tables = {name: keys for name, (keys, _) in TABLES.items()} | EVIDENCE
    published = {
        name: {tuple(row[key] for key in keys): row for row in read_rows(reports / f"{name}.csv")}
        for name, keys in tables.items()
    }
    study = Study(config | {"splits": provenance["splits"]})
    problems = [
        f"The study has {key} {provenance[key]}, but the config has {config[key]}."
        for key in ("seed", "train_share")
        if provenance[key] != config[key]
    ]
    calls = {}
    for dataset in datasets:
        if dataset in study.datasets:
            calls[dataset] = list(sample(study, published, dataset))
            problems += _eta_problems(study, dataset, published["scores"])
        else:
            print(f"  {dataset} is not in the config, and is left out.")

    retrained = retrain(study, calls)
    problems += _weight_problems(retrained.mean_weights, provenance["mean_weights"])
    is_same = provenance.get("arithmetic") == [arithmetic()]
    if is_same:
        print("  The study had this processor and these libraries, so its figures must be equal.")
    for name in [name for name in tables if retrained.tables.get(name)] or ["scores"]:
        bounds = EQUAL if is_same else UNSAMPLED.get(name) or config["verify"]
        problems += _score_problems(name, retrained.tables.get(name, {}), published[name], bounds)
    return problems


def _eta_problems(
    study: Study, dataset: str, scores: dict[tuple[str, ...], dict[str, str]]
) -> Iterator[str]:
    """At the config's η, Table 7 has the main run itself. That holds on any processor."""
    for cell in study.cells[dataset]:
        if cell.eta and cell.run.name == cell.method:
            rows = (key for key in scores if key[:4] == (dataset, cell.method, "", cell.eta))
            pairs = ((scores[key], scores.get((*key[:3], "", *key[4:]))) for key in rows)
            if any(main and row[f1] != main[f1] for row, main in pairs for f1 in F1S):
                yield (
                    f"{cell.method} now has η = {cell.eta}, but its published scores on {dataset} "
                    "are not those of Table 7 at that η."
                )


def listed(problems: list[str]) -> str:
    """The first problems, one to a line."""
    more = [f"  ... and {len(problems) - SHOWN} more."] if len(problems) > SHOWN else []
    return "\n".join([f"  - {problem}" for problem in problems[:SHOWN]] + more)


def _weight_problems(retrained: dict[str, float], published: dict[str, float]) -> list[str]:
    return [
        f"The mean class-frequency weight on {dataset} is {mean:.9f}, "
        f"but the study's was {published.get(dataset, math.nan):.9f}."
        for dataset, mean in retrained.items()
        if not math.isclose(mean, published.get(dataset, math.nan), rel_tol=WEIGHT_TOLERANCE)
    ]


def _score_problems(
    table: str,
    retrained: Figures,
    published: dict[tuple[str, ...], dict[str, str]],
    settings: Config,
) -> list[str]:
    problems, gaps = [], []
    for key, figures in retrained.items():
        place = _place(table, key)
        if key not in published:
            problems.append(f"{place}: {table}.csv has no such row.")
            continue
        for metric in figures if table in EVIDENCE else filter(figures.__contains__, COMPARED):
            now, then = float(f"{figures[metric]:.6f}"), float(published[key].get(metric) or "inf")
            # Not every table has every measure, and one can be undefined both times.
            if then == math.inf or (math.isnan(now) and math.isnan(then)):
                continue
            gaps.append(abs(now - then))
            if not gaps[-1] <= settings["tolerance"]:
                problems.append(f"{place}: {metric} is {now:.6f}, but {then:.6f} was published.")
    if not gaps:
        return [*problems, "No score was compared. See the config's verify section."]
    print(
        f"  {len(gaps)} figures of {table}.csv compared. Largest difference {max(gaps):.6f} "
        f"(allowed: {settings['tolerance']}), "
        f"mean {fmean(gaps):.6f} ({settings['mean_tolerance']})."
    )
    if not fmean(gaps) <= settings["mean_tolerance"]:
        problems.append(f"The figures of {table}.csv differ by {fmean(gaps):.6f} on average.")
    return problems


def _place(table: str, key: tuple[str, ...]) -> str:
    if table in EVIDENCE:
        return f"{table}.csv, row {', '.join(key)}"
    if table == "scores":
        dataset, method, variant, eta, split, cutoff = key
        detail = f"(η {eta})" if eta else variant
    elif table == "smoothing":
        (dataset, method, beta, split), cutoff = key, "proportional"
        detail = f"(β {beta})"
    elif table == "protocols":
        dataset, method, stage, training, beta, prior, cutoff, split = key
        detail = f"({stage}: {training}, β {beta}, β′ {prior})"
    else:
        dataset, method, samples, log_base, min_documents, cutoff, split = key
        detail = f"(samples {samples}, base {log_base}, min_documents {min_documents})"
    return f"{method} {detail}".strip() + f" on {dataset}, split {split}, {cutoff}"


def _tell(check: str, problems: list[str]) -> bool:
    print(f"{check}: {'FAILED' if problems else 'passed'}.", flush=True)
    if problems:
        print(listed(problems))
    return not problems
